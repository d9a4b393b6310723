//! Findings of the resolver: why no plan exists, and what to know about one that does.

use std::sync::Arc;

use super::{BuildLabel, Cause, FindingKind, PlanSummary, ReleaseLabel, RequestLabel};
use crate::types::{
    ComputeCapability, CudaPin, CudaVersion, Ecosystem, PackageVersion, Platform, PythonRange,
    PythonVersion, VersionRange,
};

/// A disagreement between two builds. Each array holds the first build's value, then the second's.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Conflict {
    /// The toolkits that each runs with.
    Cuda {
        releases: [ReleaseLabel; 2],
        toolkits: [Vec<CudaVersion>; 2],
    },
    Cudnn {
        releases: [ReleaseLabel; 2],
        ranges: [VersionRange; 2],
    },
    Python {
        releases: [ReleaseLabel; 2],
        ranges: [PythonRange; 2],
    },
    Package {
        releases: [ReleaseLabel; 2],
        name: String,
        ranges: [VersionRange; 2],
    },
    /// `dependent` requires another version of `dependency`.
    Dependency {
        dependent: ReleaseLabel,
        required: VersionRange,
        dependency: ReleaseLabel,
    },
}

/// Why a plan does not use the next release of a framework.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum VersionLimit {
    /// It does not run on the machine.
    Finding(Arc<FindingKind>),
    Conflict(Conflict),
    /// It runs only with other toolkits than the one requested.
    Toolkits {
        release: ReleaseLabel,
        toolkits: Vec<CudaVersion>,
    },
    /// It would move another framework's run-time compiler past the driver's CUDA version.
    RuntimeCompiler {
        release: ReleaseLabel,
        max_cuda: CudaVersion,
    },
    NoCommonLibraries {
        release: ReleaseLabel,
    },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum PlanFinding {
    UnknownPython {
        python: PythonVersion,
    },
    AttemptLimit,
    UnknownToolkitMajor,
    ToolkitNotOffered {
        cuda: CudaVersion,
        with_cudnn: bool,
    },
    /// `steps` is the catalog's description of the install.
    ManualInstall {
        build: BuildLabel,
        steps: String,
    },
    LibrariesNotOffered {
        build: BuildLabel,
    },
    CpuTag {
        title: String,
    },
    NoBuildForToolkit {
        request: RequestLabel,
        pin: CudaPin,
        newest: ReleaseLabel,
        toolkits: Vec<CudaVersion>,
        /// A source lists every wheel, so the absence is a fact.
        is_confirmed: bool,
    },
    /// `channel` is the title of the channel that was searched.
    NoBuildInChannel {
        request: RequestLabel,
        cuda: Option<CudaPin>,
        channel: String,
    },
    /// `known` is the oldest and newest release that the catalog has for `platform`.
    NoBuildForPlatform {
        request: RequestLabel,
        platform: Platform,
        known: Option<(PackageVersion, PackageVersion)>,
    },
    CheckedAsOtherPatch {
        request: RequestLabel,
        version: PackageVersion,
    },
    Conflict {
        ecosystem: Ecosystem,
        conflict: Conflict,
    },
    NoCommonLibraries {
        requests: Vec<RequestLabel>,
    },
    TwoEnvironments {
        plans: [PlanSummary; 2],
    },
    HeldBack {
        chosen: ReleaseLabel,
        newest: PackageVersion,
        limit: VersionLimit,
    },
    WheelsInCondaEnvironment,
    LibrariesFromConda,
    NewerInOtherEcosystem {
        ecosystem: Ecosystem,
        releases: Vec<ReleaseLabel>,
    },
    PythonRange {
        range: PythonRange,
    },
    CudnnHeld {
        version: PackageVersion,
        newer: VersionRange,
        minimum: ComputeCapability,
    },
    CudaOverride,
    ToolkitFromJetPack {
        cuda: CudaVersion,
    },
    PartialToolkit {
        cuda: CudaVersion,
    },
    WheelsLackNvcc {
        cuda: CudaVersion,
    },
    CondaPackageLacksNvcc {
        package: String,
        cuda: CudaVersion,
    },
    CondaAvoidsGlibcClash {
        cuda: CudaVersion,
    },
}

impl PlanFinding {
    pub(super) fn cause(&self) -> Cause {
        match self {
            Self::UnknownPython { .. } | Self::PythonRange { .. } => Cause::Python,
            Self::AttemptLimit => Cause::SearchLimit,
            Self::UnknownToolkitMajor
            | Self::NoBuildInChannel { .. }
            | Self::NoBuildForPlatform { .. } => Cause::NotInCatalog,
            Self::ToolkitNotOffered { .. }
            | Self::ManualInstall { .. }
            | Self::LibrariesNotOffered { .. } => Cause::NotOffered,
            Self::CpuTag { .. } => Cause::CpuBuild,
            Self::NoBuildForToolkit { .. } => Cause::ToolkitMismatch,
            Self::CheckedAsOtherPatch { .. } => Cause::SameRelease,
            Self::Conflict { conflict, .. } => match conflict {
                Conflict::Cuda { .. } => Cause::ToolkitMismatch,
                Conflict::Cudnn { .. } => Cause::CudnnMismatch,
                Conflict::Python { .. } => Cause::Python,
                Conflict::Package { .. } | Conflict::Dependency { .. } => Cause::Conflict,
            },
            Self::NoCommonLibraries { .. } => Cause::Conflict,
            Self::TwoEnvironments { .. } => Cause::TwoEnvironments,
            Self::HeldBack { .. } => Cause::HeldBack,
            Self::WheelsInCondaEnvironment
            | Self::LibrariesFromConda
            | Self::NewerInOtherEcosystem { .. } => Cause::OtherRoute,
            Self::CudnnHeld { .. } => Cause::CudnnHeld,
            Self::CudaOverride => Cause::NoCudaVirtualPackage,
            Self::ToolkitFromJetPack { .. } => Cause::Jetpack,
            Self::PartialToolkit { .. } => Cause::PartialToolkit,
            Self::WheelsLackNvcc { .. } | Self::CondaPackageLacksNvcc { .. } => Cause::NoNvcc,
            Self::CondaAvoidsGlibcClash { .. } => Cause::Glibc,
        }
    }
}
