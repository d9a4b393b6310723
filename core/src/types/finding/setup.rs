//! Findings of the set-up guides.

use std::sync::Arc;

use super::{Cause, FindingKind};
use crate::types::{
    ComputeCapability, CudaPin, CudaVersion, GlibcVersion, JetPackVersion, Platform,
};

/// Whether NVIDIA still supports a driver branch. The dates are days or months.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum BranchLifetime {
    SupportedUntil(String),
    EndedOn(String),
    Unknown,
}

/// What an image does on a driver that is older than its CUDA version.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StartCheckResult {
    /// The catalog lacks the image's list of older drivers.
    Unknown,
    Rejected,
    DependsOnBrand,
    /// It starts, but its cuda-compat may not support the GPU.
    CompatMayFail,
    UsesCompat,
}

/// Why a distribution's own toolkit package should not be used.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum DistroToolkitProblem {
    Wsl,
    Finding(Arc<FindingKind>),
}

/// A toolkit that no source confirms for a system, and the combinations that are confirmed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnconfirmedToolkit {
    pub version: Option<String>,
    /// `None` for Windows.
    pub distro_title: Option<String>,
    pub platform: Platform,
    pub method: &'static str,
    pub other_versions: Vec<String>,
    pub other_methods: Vec<&'static str>,
    pub other_distros: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SetupFinding {
    UnknownDistro {
        name: String,
        known_ids: Vec<String>,
    },
    DistroAssumed {
        title: String,
    },

    KernelModuleConflict {
        open_only_gpu: String,
        proprietary_only_gpu: String,
    },
    NoDriverPackage {
        distro_title: String,
    },
    BranchLifetime {
        branch: u16,
        lifetime: BranchLifetime,
        is_last_for_gpus: bool,
    },
    /// A problem with the installed driver, which the steps remove.
    InstalledDriverProblem(Arc<FindingKind>),
    InstalledBranchEnded {
        branch: u16,
        end_of_life: String,
    },
    DriverNeedsAdministrator {
        site_name: String,
    },
    MissingGpu {
        branch: u16,
        oldest_capability: ComputeCapability,
    },
    NvSwitch {
        gpu_name: String,
    },

    UnknownJetPack,
    JetPackAssumed {
        jetpack: JetPackVersion,
    },
    JetPackUpgrades {
        versions: Vec<CudaVersion>,
    },
    JetPackLacksFrameworks {
        plan_headline: String,
    },
    OnlyJetPackToolkit {
        cuda: CudaVersion,
    },

    UnconfirmedToolkit(Box<UnconfirmedToolkit>),
    NoSystemCudnn {
        cuda: CudaVersion,
    },
    ToolkitCannotFixFrameworks {
        plan_headline: String,
    },
    /// `compiler` is the one that the guide installs.
    GccTooNew {
        cuda: CudaVersion,
        gcc: u16,
        compiler: String,
    },
    RepositoryInstallsNewestUpdate {
        cuda: CudaVersion,
        requested_release: String,
    },
    DistroToolkit {
        distro_title: String,
        cuda: CudaVersion,
        problem: Option<DistroToolkitProblem>,
    },
    /// The toolkit that fits the GPUs and the driver does not compile with the system's glibc.
    ToolkitNeedsConda {
        cuda: CudaVersion,
        glibc: GlibcVersion,
    },

    NoUsableModule,
    NoModuleForToolkit {
        toolkit: CudaPin,
    },
    CompilingWithoutModule {
        toolkit: CudaPin,
        newest_usable_module: Option<String>,
    },
    /// `module` is `None` if no module was given. `usable_range` is the first and last toolkit that works.
    UnknownModuleVersion {
        module: Option<String>,
        usable_range: Option<(CudaVersion, CudaVersion)>,
    },
    SiteNote {
        site_name: String,
        text: String,
    },
    PartitionModules {
        partition: String,
        modules: Vec<String>,
    },
    NoPartitionWithGpu {
        site_name: String,
    },
    SiteSource {
        site_name: String,
        source: String,
    },

    NoJetsonImage,
    UnconfirmedImage {
        toolkit: Option<CudaPin>,
        with_cudnn: bool,
        confirmed: Vec<CudaVersion>,
    },
    EngineAssumed {
        site_name: String,
    },
    ImageRequiresCuda {
        cuda: CudaVersion,
    },
    ImageNewerThanDriver {
        cuda: CudaVersion,
        max_cuda: CudaVersion,
        result: StartCheckResult,
    },
}

impl SetupFinding {
    pub(super) fn cause(&self) -> Cause {
        use SetupFinding::*;
        match self {
            UnknownDistro { .. } | UnknownJetPack => Cause::NotInCatalog,
            DistroAssumed { .. } => Cause::DistroAssumed,
            KernelModuleConflict { .. } => Cause::KernelModules,
            NoDriverPackage { .. }
            | OnlyJetPackToolkit { .. }
            | UnconfirmedToolkit(_)
            | NoSystemCudnn { .. }
            | UnconfirmedImage { .. } => Cause::NotOffered,
            BranchLifetime { .. } => Cause::EndOfLife,
            InstalledDriverProblem(_) | InstalledBranchEnded { .. } => Cause::PresentDriver,
            DriverNeedsAdministrator { .. }
            | SiteNote { .. }
            | PartitionModules { .. }
            | NoPartitionWithGpu { .. }
            | EngineAssumed { .. } => Cause::SiteNote,
            MissingGpu { .. } | JetPackAssumed { .. } | UnknownModuleVersion { .. } => {
                Cause::MissingInput
            }
            NvSwitch { .. } => Cause::Nvswitch,
            JetPackUpgrades { .. } => Cause::ForwardCompat,
            JetPackLacksFrameworks { .. } | ToolkitCannotFixFrameworks { .. } => Cause::Frameworks,
            GccTooNew { .. } => Cause::HostCompiler,
            RepositoryInstallsNewestUpdate { .. } => Cause::NewestUpdate,
            DistroToolkit { .. } => Cause::DistroToolkit,
            ToolkitNeedsConda { .. } => Cause::Glibc,
            NoUsableModule | NoModuleForToolkit { .. } | CompilingWithoutModule { .. } => {
                Cause::NoModule
            }
            SiteSource { .. } => Cause::SiteSource,
            NoJetsonImage => Cause::Platform,
            ImageRequiresCuda { .. } | ImageNewerThanDriver { .. } => Cause::StartCheck,
        }
    }
}
