//! Findings about an inspected wheel or library.

use std::sync::Arc;

use std::ops::RangeInclusive;

use super::{Cause, FindingKind};
use crate::types::{BinaryError, GlibcVersion, Platform, PythonVersion};

/// Each `file` is a file name that is safe to display.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum BinaryFinding {
    Unreadable {
        file: String,
        error: BinaryError,
    },
    /// A wheel without a compiled library.
    NoBinaries {
        file: String,
    },
    /// It names a CUDA library, but has no fatbin.
    NoFatbins {
        file: String,
    },
    CpuBuild {
        file: String,
    },
    PlatformMismatch {
        file: String,
        built_for: Platform,
        actual: Platform,
    },
    /// `supported_minors` are the minors of Python 3 that the wheel's tags allow.
    PythonMismatch {
        supported_minors: RangeInclusive<u16>,
        actual: PythonVersion,
    },
    GlibcTooOld {
        required: GlibcVersion,
        actual: GlibcVersion,
    },
    /// The GPU loads the main kernels, but `count` other fatbins have no code for it.
    SomeFatbinsMissing {
        file: String,
        gpu_name: String,
        count: u32,
        total: u32,
    },
    /// The GPU loads `count` fatbins, but not the main kernels.
    MainKernelsMissing {
        file: String,
        gpu_name: String,
        count: u32,
        total: u32,
    },
    /// Libraries of a wheel that fail, and have only `a` and `f` targets.
    LibrariesForOtherGpus {
        files: Vec<String>,
    },
    /// Libraries of a wheel that fail while others run. `reason` is that of the first.
    FailingLibraries {
        files: Vec<String>,
        reason: Arc<FindingKind>,
    },
}

impl BinaryFinding {
    pub(super) fn cause(&self) -> Cause {
        match self {
            Self::Unreadable { .. } => Cause::Unreadable,
            Self::NoBinaries { .. } | Self::NoFatbins { .. } => Cause::NoGpuCode,
            Self::CpuBuild { .. } => Cause::CpuBuild,
            Self::PlatformMismatch { .. } => Cause::Platform,
            Self::PythonMismatch { .. } => Cause::Python,
            Self::GlibcTooOld { .. } => Cause::Glibc,
            Self::SomeFatbinsMissing { .. }
            | Self::MainKernelsMissing { .. }
            | Self::LibrariesForOtherGpus { .. }
            | Self::FailingLibraries { .. } => Cause::PartialCoverage,
        }
    }
}
