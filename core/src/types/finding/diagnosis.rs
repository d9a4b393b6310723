//! Findings about reports, installed packages and error messages.

use std::sync::Arc;

use super::{BuildLabel, Cause, FindingKind};
use crate::types::{CudaVersion, PackageVersion, Requirement, VersionRange};

/// An installed framework. An error message can name one without its version.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InstalledLabel {
    pub title: String,
    pub version: Option<PackageVersion>,
}

/// An installed package, by its normalized name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PackageLabel {
    pub name: String,
    pub version: PackageVersion,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum DiagnosisFinding {
    /// A row of the table of causes, with its placeholders filled.
    KnownCause {
        cause: Cause,
        explanation: String,
        fix: String,
        detail: Option<CauseDetail>,
    },
    /// Another finding, and what it means for this environment.
    Qualified {
        kind: Arc<FindingKind>,
        qualifier: Qualifier,
    },
    Compatible {
        installed: InstalledLabel,
    },
    BuildNotInCatalog {
        installed: InstalledLabel,
        may_be_jetson_build: bool,
    },
    /// Each requirement of the build, with the installed version that is outside its range.
    UnmetRequirements {
        installed: InstalledLabel,
        unmet: Vec<(Requirement, PackageVersion)>,
    },
    OtherCudaMajorThanBase {
        build: BuildLabel,
        base: InstalledLabel,
        base_cuda: CudaVersion,
    },
    NvccDiffersFromDriver {
        nvcc: CudaVersion,
        max_cuda: CudaVersion,
    },
    NvccDiffersFromFramework {
        nvcc: CudaVersion,
        installed: InstalledLabel,
        cuda: CudaVersion,
    },
    HarmlessMessage {
        message: QuotedMessage,
        /// The same message is a true warning on other machines.
        is_false_positive: bool,
    },
    /// A warning that is sometimes false. `check` is a line of Python that decides it.
    UnverifiedWarning {
        message: QuotedMessage,
        check: Option<String>,
    },
    /// A problem of a report that matches no known message.
    ReportedProblem {
        origin: String,
        message: String,
        effect: ProblemEffect,
    },
    /// `command` prints what is missing. It is `None` if the probe has already tried.
    MissingInput {
        reason: MissingReason,
        command: Option<InspectionCommand>,
        /// `command` fails until the driver is repaired.
        needs_working_driver: bool,
    },
    NoPackageList,
    /// `program` starts cudafit. It is `None` on a platform that has no Slurm.
    NoVisibleGpu {
        program: Option<String>,
        has_scheduler: bool,
    },
}

impl DiagnosisFinding {
    pub(super) fn cause(&self) -> Cause {
        match self {
            Self::KnownCause { cause, .. } => cause.clone(),
            Self::Qualified { kind, qualifier } => match qualifier {
                Qualifier::Observed { .. } | Qualifier::OwnCodeOnly => kind.cause(),
                Qualifier::OptionalDependency { .. } => Cause::Note,
                Qualifier::DriverMaximum => Cause::TwoVersions,
            },
            Self::Compatible { .. } => Cause::Runs,
            Self::BuildNotInCatalog { .. } => Cause::NotInCatalog,
            Self::UnmetRequirements { .. } | Self::OtherCudaMajorThanBase { .. } => Cause::Conflict,
            Self::NvccDiffersFromDriver { .. } | Self::NvccDiffersFromFramework { .. } => {
                Cause::TwoVersions
            }
            Self::HarmlessMessage { .. } => Cause::Harmless,
            Self::UnverifiedWarning { .. } => Cause::UnsettledWarning,
            Self::ReportedProblem { effect, .. } => match effect {
                ProblemEffect::LaunchFailed => Cause::LaunchFailed,
                ProblemEffect::DriverUnresponsive => Cause::DriverSilent,
                ProblemEffect::None => Cause::Note,
            },
            Self::MissingInput { .. } => Cause::MissingInput,
            Self::NoPackageList => Cause::NoPackages,
            Self::NoVisibleGpu { .. } => Cause::NoGpu,
        }
    }
}

impl FindingKind {
    pub fn with_qualifier(self: Arc<Self>, qualifier: Qualifier) -> Arc<Self> {
        Arc::new(DiagnosisFinding::Qualified { kind: self, qualifier }.into())
    }

    /// Returns the finding as it was before an observed message was attributed to it.
    pub fn without_observation(&self) -> &Self {
        match self {
            Self::Diagnosis(DiagnosisFinding::Qualified {
                kind,
                qualifier: Qualifier::Observed { .. },
            }) => kind,
            _ => self,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Qualifier {
    /// It explains an observed message.
    Observed(Attribution),
    /// It is about nvcc, which the installed frameworks do not use.
    OwnCodeOnly,
    /// It is about a dependency that its framework runs without. `note` is from the catalog.
    OptionalDependency { note: String },
    /// It is about the CUDA version in nvidia-smi's header, which is not installed.
    DriverMaximum,
}

/// How a cause ranks among those of one message.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Attribution {
    Certain(QuotedMessage),
    MostLikely(QuotedMessage),
    LessLikely,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct QuotedMessage {
    pub quote: String,
    /// From the table of messages. It can be empty.
    pub meaning: String,
}

/// The facts that show a known cause.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum CauseDetail {
    /// An error in the input.
    Quote(String),
    /// A sentence that a parser stored in the report.
    Statement(String),
    CpuBuild {
        installed: InstalledLabel,
        evidence: CpuEvidence,
    },
    OlderLibraryOnPath {
        name: String,
        found: PackageVersion,
        own: PackageVersion,
    },
    OlderToolkitOnPath {
        nvcc: CudaVersion,
        installed: InstalledLabel,
        cuda: CudaVersion,
    },
    /// Two wheels that install the same files.
    SharedFiles {
        names: [String; 2],
    },
    /// `package` was released with another version of the framework.
    OtherRelease {
        installed: InstalledLabel,
        package: PackageLabel,
        expected: Option<VersionRange>,
        is_certain: bool,
    },
    CpuCompanion {
        companion: PackageLabel,
    },
    CompanionCuda {
        installed: InstalledLabel,
        cuda: CudaVersion,
        companion: PackageLabel,
        companion_cuda: CudaVersion,
        /// The companion has no local tag, so `companion_cuda` is that of its build on PyPI.
        is_inferred: bool,
    },
}

/// What shows that an installed framework runs on the CPU.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CpuEvidence {
    /// The package's name, version or build string.
    Stated,
    /// Only its CPU wheels are listed, which other packages often depend on.
    NoCudaWheel,
    /// Its CPU wheel and its CUDA wheel are both installed.
    BothWheels,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ProblemEffect {
    LaunchFailed,
    DriverUnresponsive,
    None,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum MissingReason {
    /// The probe could not detect these machine fields.
    NotDetected(Vec<&'static str>),
    /// The text lacks these machine fields.
    NotInText(Vec<&'static str>),
    /// A GPU name that matches no GPU, or several.
    AmbiguousGpu(String),
    /// What the rules require of the missing values.
    Requirements(Vec<Arc<FindingKind>>),
}

/// A command whose output gives a missing machine field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InspectionCommand {
    NvidiaSmi,
    ListGpus,
    ListPciDevices,
    ReadTegraRelease,
    ReadDeviceTreeModel,
}
