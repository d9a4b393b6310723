//! Findings of the rules that check one machine against one toolkit or build.

use super::{BuildLabel, Cause, DriverFixes, DriverLabel, DriverUpdate, ReleaseLabel, Subject};
use crate::types::{
    ComputeCapability, CudaVersion, DriverVersion, GlibcVersion, Gpu, JetPackVersion,
    PackageVersion, Platform, PythonRange, PythonVersion, SiteRule, Target, VersionRange,
};

/// About the system, its driver and its GPUs, whatever code runs on them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum HostFinding {
    MacOs,
    OtherVendor {
        vendor: &'static str,
    },
    Nouveau {
        recommended_branch: u16,
    },
    PlatformInferred {
        driver: DriverVersion,
    },
    NotAJetson {
        gpu: Gpu,
    },
    ArmGpuOnOtherPlatform {
        gpu: Gpu,
        platform: Platform,
    },
    GpuTooOldForWsl {
        gpu: Gpu,
        oldest: ComputeCapability,
    },
    GpuNewerThanCatalog {
        capability: ComputeCapability,
    },
    GpuNotListed {
        gpu: Gpu,
        first_listed: DriverVersion,
    },
    JetPackLacksGpu {
        jetpack: JetPackVersion,
        gpu: Gpu,
        supported: Vec<JetPackVersion>,
    },
    /// `last_branch` is `None` if that branch is too old for another of the GPUs.
    DriverDroppedGpu {
        driver: DriverLabel,
        gpu: Gpu,
        oldest: ComputeCapability,
        last_branch: Option<u16>,
    },
    DriverOlderThanGpu {
        driver: DriverLabel,
        gpu: Gpu,
        update: DriverUpdate,
    },
    DriverTooOldForWsl {
        driver: DriverLabel,
        update: DriverUpdate,
    },
    DriverNewerThanCatalog {
        driver: DriverLabel,
        newest_branch: u16,
    },
    NoCommonDriver {
        first_branch: u16,
        last_branch: u16,
    },
    Compat {
        cuda: CudaVersion,
        effect: CompatEffect,
    },
    SitePartitions {
        site_name: String,
        partitions: Vec<String>,
    },
    SiteRule {
        rule: SiteRule,
        is_violated: bool,
    },
}

impl HostFinding {
    pub(super) fn cause(&self) -> Cause {
        match self {
            Self::MacOs
            | Self::NotAJetson { .. }
            | Self::ArmGpuOnOtherPlatform { .. }
            | Self::GpuTooOldForWsl { .. }
            | Self::JetPackLacksGpu { .. } => Cause::Platform,
            Self::OtherVendor { .. } => Cause::NotNvidia,
            Self::Nouveau { .. } => Cause::Nouveau,
            Self::PlatformInferred { .. } => Cause::PlatformInferred,
            Self::GpuNewerThanCatalog { .. } | Self::DriverNewerThanCatalog { .. } => {
                Cause::NewerThanCatalog
            }
            Self::GpuNotListed { .. } => Cause::GpuNotListed,
            Self::DriverDroppedGpu { .. } | Self::NoCommonDriver { .. } => Cause::GpuDropped,
            Self::DriverOlderThanGpu { .. } | Self::DriverTooOldForWsl { .. } => {
                Cause::DriverTooOld
            }
            Self::Compat { .. } => Cause::ForwardCompat,
            Self::SitePartitions { .. } => Cause::SitePartition,
            Self::SiteRule { .. } => Cause::SiteRule,
        }
    }
}

/// What a `cuda-compat` package does on a machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CompatEffect {
    UpgradesDriver,
    UpgradesJetPack,
    SameAsDriver,
    DependsOnBranch,
    DependsOnGpu,
    NewFeatureBranch,
    NotListedForBranch,
    NotListedForJetPack,
    LinuxOnly,
    OlderThanDriver,
    GeForce,
}

/// Whether the driver accepts a CUDA version.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum DriverFinding {
    /// No driver was given. `minimum` is the oldest that runs any code of `cuda`.
    Missing {
        cuda: CudaVersion,
        minimum: Option<DriverVersion>,
    },
    /// No driver was given, and the answer was evaluated on each branch.
    MinimumRequired {
        /// The oldest driver that gives the best status.
        recommended: DriverVersion,
        /// An older driver from which the status is `limited`.
        limited_from: Option<DriverVersion>,
        /// The last branch that supports the GPUs, if later ones have dropped them.
        last_branch: Option<u16>,
    },
    TooOld {
        subject: Subject,
        cuda: CudaVersion,
        /// `None` on a Jetson.
        minimum: Option<DriverVersion>,
        driver: DriverLabel,
        max_cuda: Option<CudaVersion>,
        /// A toolkit that the driver and the GPUs support.
        older_toolkit: Option<CudaVersion>,
        fixes: DriverFixes,
    },
    BelowStatedMinimum {
        build: BuildLabel,
        minimum: DriverVersion,
        driver: DriverLabel,
        update: DriverUpdate,
    },
    MinorCompatibility {
        cuda: CudaVersion,
        max_cuda: CudaVersion,
    },
    /// A build passes PTX of `cuda` to a driver that cannot compile it.
    RuntimePtxTooNew {
        release: ReleaseLabel,
        cuda: CudaVersion,
        max_cuda: CudaVersion,
        affects_all_kernels: bool,
        fixes: DriverFixes,
    },
    MissingJetPack {
        subject: Subject,
        supported: Vec<JetPackVersion>,
    },
    UnknownJetPack {
        jetpack: JetPackVersion,
    },
    NewerThanAnyJetPack {
        subject: Subject,
    },
    OlderThanJetPack {
        subject: Subject,
        jetpack_cuda: CudaVersion,
    },
    UnknownCuda {
        subject: Subject,
    },
}

impl DriverFinding {
    pub(super) fn cause(&self) -> Cause {
        match self {
            Self::Missing { .. } | Self::MinimumRequired { .. } | Self::MissingJetPack { .. } => {
                Cause::MissingInput
            }
            Self::TooOld { .. }
            | Self::BelowStatedMinimum { .. }
            | Self::NewerThanAnyJetPack { .. } => Cause::DriverTooOld,
            Self::MinorCompatibility { .. } => Cause::MinorCompatibility,
            Self::RuntimePtxTooNew { .. } => Cause::PtxTooNew,
            Self::UnknownJetPack { .. } | Self::UnknownCuda { .. } => Cause::NotInCatalog,
            Self::OlderThanJetPack { .. } => Cause::Platform,
        }
    }
}

/// Whether compiled code holds something that a GPU can load.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum CodeFinding {
    MissingGpu {
        subject: Subject,
        targets: Vec<Target>,
    },
    NoKernelImage {
        subject: Subject,
        gpu: Gpu,
        targets: Vec<Target>,
    },
    /// Only `ptx` loads on `gpu`.
    PtxOnly {
        subject: Subject,
        gpu: Gpu,
        ptx: Target,
        has_other_cubins: bool,
    },
    /// Only `ptx` would load on `gpu`, and the driver cannot compile it.
    PtxTooNew {
        subject: Subject,
        gpu: Gpu,
        ptx: Target,
        cuda: CudaVersion,
        max_cuda: CudaVersion,
        fixes: DriverFixes,
    },
    InexactCubinOnJetson {
        subject: Subject,
        gpu: Gpu,
        cubin: Target,
    },
}

impl CodeFinding {
    pub(super) fn cause(&self) -> Cause {
        match self {
            Self::MissingGpu { .. } => Cause::MissingInput,
            Self::NoKernelImage { gpu, targets, .. }
                if targets.iter().all(|target| target.capability > gpu.capability) =>
            {
                Cause::GpuDropped
            }
            Self::NoKernelImage { .. } | Self::PtxOnly { has_other_cubins: true, .. } => {
                Cause::GpuTooNew
            }
            Self::PtxOnly { .. } => Cause::PtxOnly,
            Self::PtxTooNew { .. } => Cause::PtxTooNew,
            Self::InexactCubinOnJetson { .. } => Cause::Platform,
        }
    }
}

/// Whether toolkit `cuda` compiles for the GPUs on this system.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ToolkitFinding {
    Supported {
        cuda: CudaVersion,
        targets: Vec<Target>,
    },
    NotInCatalog {
        cuda: CudaVersion,
    },
    MissingGpu {
        cuda: CudaVersion,
        oldest: ComputeCapability,
        newest: ComputeCapability,
    },
    DroppedGpu {
        cuda: CudaVersion,
        gpu: Gpu,
        oldest_target: Target,
        /// The driver's CUDA version, if it is `cuda` or later and so could mislead.
        max_cuda: Option<CudaVersion>,
        last_toolkit: Option<CudaVersion>,
    },
    OlderThanGpu {
        cuda: CudaVersion,
        gpu: Gpu,
        usable: Target,
        first_toolkit: Option<CudaVersion>,
    },
    NewerThanDriver {
        cuda: CudaVersion,
        max_cuda: CudaVersion,
        targets: Vec<Target>,
        older_toolkit: Option<CudaVersion>,
        fixes: DriverFixes,
    },
    /// `supported` is the first and last toolkit that has `target`.
    UnsupportedTarget {
        cuda: CudaVersion,
        target: Target,
        supported: Option<(CudaVersion, CudaVersion)>,
    },
    GccTooNew {
        cuda: CudaVersion,
        gcc: u16,
        newest: u16,
        first_toolkit: Option<CudaVersion>,
    },
    GccTooOld {
        cuda: CudaVersion,
        gcc: u16,
        oldest: u16,
        newest: u16,
    },
    MsvcNotInCatalog {
        cuda: CudaVersion,
    },
    /// The versions are values of `_MSC_VER`.
    MsvcUnsupported {
        cuda: CudaVersion,
        msvc: u16,
        oldest: u16,
        newest: u16,
        first_toolkit: Option<CudaVersion>,
    },
    GlibcTooOld {
        cuda: CudaVersion,
        glibc: GlibcVersion,
        oldest: GlibcVersion,
    },
    GlibcTooNew {
        cuda: CudaVersion,
        glibc: GlibcVersion,
        newest: GlibcVersion,
        first_toolkit: Option<CudaVersion>,
    },
}

impl ToolkitFinding {
    pub(super) fn cause(&self) -> Cause {
        match self {
            Self::Supported { .. } => Cause::Supported,
            Self::NotInCatalog { .. } => Cause::NotInCatalog,
            Self::MissingGpu { .. } => Cause::MissingInput,
            Self::DroppedGpu { .. } => Cause::GpuDropped,
            Self::UnsupportedTarget { cuda, supported: Some((_, last)), .. } if last < cuda => {
                Cause::GpuDropped
            }
            Self::OlderThanGpu { .. } | Self::UnsupportedTarget { .. } => Cause::GpuTooNew,
            Self::NewerThanDriver { .. } => Cause::PtxTooNew,
            Self::GccTooNew { .. }
            | Self::GccTooOld { .. }
            | Self::MsvcNotInCatalog { .. }
            | Self::MsvcUnsupported { .. } => Cause::HostCompiler,
            Self::GlibcTooOld { .. } | Self::GlibcTooNew { .. } => Cause::Glibc,
        }
    }
}

/// Whether a published build fits the machine. `channel` is a channel's title.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum BuildFinding {
    CpuBuild {
        release: ReleaseLabel,
        channel: String,
        platform: Platform,
    },
    UnknownTargets {
        build: BuildLabel,
    },
    BelowMinCapability {
        build: BuildLabel,
        gpu: Gpu,
        minimum: ComputeCapability,
    },
    /// The toolkit that compiles its kernels lacks the GPU's target.
    CompilerOlderThanGpu {
        release: ReleaseLabel,
        compiler: CudaVersion,
        gpu: Gpu,
        first_toolkit: Option<CudaVersion>,
    },
    OtherPlatform {
        build: BuildLabel,
        platform: Platform,
    },
    ForJetson {
        build: BuildLabel,
    },
    ForArmServers {
        build: BuildLabel,
        channel: String,
    },
    OtherLibraries {
        build: BuildLabel,
        libraries: CudaVersion,
        compiled_with: CudaVersion,
    },
    GlibcTooOld {
        build: BuildLabel,
        glibc: GlibcVersion,
        minimum: GlibcVersion,
    },
    OtherPython {
        build: BuildLabel,
        python: PythonVersion,
        supported: PythonRange,
    },
    DiscontinuedChannel {
        channel: String,
    },
    Unconfirmed {
        build: BuildLabel,
        channel: String,
    },
    NeedsToolkit {
        release: ReleaseLabel,
        libraries: CudaVersion,
    },
    CudnnDroppedGpu {
        build: BuildLabel,
        cudnn: VersionRange,
        minimum: ComputeCapability,
        is_bundled: bool,
    },
    /// An install without a pin gets a cuDNN that needs compute capability `minimum`.
    CudnnUnpinned {
        build: BuildLabel,
        minimum: ComputeCapability,
        pin: VersionRange,
    },
    CudnnNeedsDriver {
        cudnn: VersionRange,
        branch: u16,
    },
    OtherCudnn {
        build: BuildLabel,
        required: VersionRange,
        loaded: PackageVersion,
        is_bundled: bool,
    },
}

impl BuildFinding {
    pub(super) fn cause(&self) -> Cause {
        match self {
            Self::CpuBuild { .. } => Cause::CpuBuild,
            Self::UnknownTargets { .. } => Cause::NotInCatalog,
            Self::BelowMinCapability { .. } | Self::CudnnDroppedGpu { .. } => Cause::GpuDropped,
            Self::CompilerOlderThanGpu { .. } => Cause::GpuTooNew,
            Self::OtherPlatform { .. } | Self::ForJetson { .. } | Self::ForArmServers { .. } => {
                Cause::Platform
            }
            Self::OtherLibraries { .. } => Cause::ToolkitMismatch,
            Self::GlibcTooOld { .. } => Cause::Glibc,
            Self::OtherPython { .. } => Cause::Python,
            Self::DiscontinuedChannel { .. } => Cause::DiscontinuedChannel,
            Self::Unconfirmed { .. } => Cause::UnconfirmedBuild,
            Self::NeedsToolkit { .. } => Cause::NeedsToolkit,
            Self::CudnnUnpinned { .. } | Self::OtherCudnn { .. } => Cause::CudnnMismatch,
            Self::CudnnNeedsDriver { .. } => Cause::CudnnDriver,
        }
    }
}
