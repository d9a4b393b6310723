//! A build: one version of a framework for one CUDA variant, platform and channel.

use serde::{Deserialize, Serialize};

use crate::types::{
    BuildLabel, ComputeCapability, CudaPin, CudaVersion, DriverVersion, Ecosystem, GlibcVersion,
    PackageVersion, Platform, PythonRange, PythonVersion, ReleaseLabel, Requirement, Target,
    VersionRange,
};

/// What a build compiles at run time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Jit {
    #[default]
    None,
    /// It makes cubins itself, so the driver never sees its PTX.
    Cubin,
    /// Some features pass PTX to the driver.
    SomePtx,
    /// Every kernel is passed to the driver as PTX.
    Ptx,
}

/// Where a build's CUDA libraries and compilers come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Libraries {
    /// It depends on those of exactly its own CUDA version.
    Own,
    /// It depends on any within a range, so a plan must pin them.
    Shared,
    /// It depends on none: they come from the system or a conda environment.
    System,
    /// It needs only the driver.
    None,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Evidence {
    /// Read from the package itself.
    Measured,
    #[default]
    Documented,
}

/// Whether a command can install a build. Only `Installable` builds are planned.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Installability {
    #[default]
    #[serde(rename = "yes")]
    Installable,
    /// It is published, but its install takes the steps in its note.
    #[serde(rename = "manual")]
    Manual,
    /// No source confirms that it is published.
    #[serde(rename = "no")]
    Unconfirmed,
}

/// Identifies a build within its catalog.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct BuildId {
    pub(super) framework_index: usize,
    pub(super) build_index: usize,
}

/// `docs/data.md` describes the columns behind these fields.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Build {
    pub id: BuildId,
    /// The framework's name.
    pub framework: String,
    pub(super) framework_title: String,
    pub version: PackageVersion,
    /// Distinguishes the builds of one version: `cu126`, `cuda12`, `cpu`.
    pub variant: String,
    pub platform: Platform,
    /// The channel's index in the catalog. A lower one is preferred.
    pub channel_index: usize,
    pub ecosystem: Ecosystem,
    /// Whether a plain install of this version from this channel selects this build.
    pub is_default: bool,
    pub installability: Installability,
    /// The toolkit that compiled it. `None` for a CPU build.
    pub cuda: Option<CudaVersion>,
    /// The toolkits whose libraries it runs with, oldest first.
    pub toolkits: Vec<CudaVersion>,
    /// The targets that all its kernels have. `None` if they are unknown, and empty if it compiles
    /// everything at run time.
    pub targets: Option<Vec<Target>>,
    /// A minimum that its makers state, whatever the targets are.
    pub min_capability: Option<ComputeCapability>,
    pub jit: Jit,
    pub libraries: Libraries,
    /// The cuDNN versions that it loads. `None` if it uses no cuDNN.
    pub cudnn: Option<VersionRange>,
    pub python: Option<PythonRange>,
    pub glibc: Option<GlibcVersion>,
    pub min_driver: Option<DriverVersion>,
    /// The requirements that make its channel's installer select exactly this build.
    pub install: Vec<Requirement>,
    /// Its ranges on the packages that builds share, with the upper bounds of `install`.
    pub requires: Vec<Requirement>,
    pub evidence: Evidence,
    pub note: String,
    /// The source of `targets`.
    pub source: String,
    pub requires_source: String,
}

impl PartialEq for Build {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl Build {
    pub fn is_installable(&self) -> bool {
        self.installability == Installability::Installable
    }

    pub fn is_wheel(&self) -> bool {
        self.ecosystem == Ecosystem::Pip
    }

    pub fn runs_with(&self, libraries: CudaVersion) -> bool {
        self.toolkits.contains(&libraries)
    }

    pub fn supports_python(&self, python: PythonVersion) -> bool {
        self.python.is_none_or(|range| range.contains(python))
    }

    /// Whether it has no GPU code of its own, so that `cuda` is only the oldest that it accepts.
    fn takes_cuda_from_libraries(&self) -> bool {
        self.targets.as_ref().is_some_and(Vec::is_empty)
            && matches!(self.libraries, Libraries::Shared | Libraries::System)
    }

    /// Returns the CUDA version to report for it beside the toolkit `libraries`.
    pub fn get_effective_cuda(&self, libraries: CudaVersion) -> Option<CudaVersion> {
        if self.takes_cuda_from_libraries() { Some(libraries) } else { self.cuda }
    }

    /// Whether it was compiled against Jetson's libraries, which conda-forge calls `tegra`.
    pub fn is_for_tegra(&self) -> bool {
        self.variant.ends_with("-tegra")
    }

    pub fn to_release_label(&self) -> ReleaseLabel {
        ReleaseLabel { title: self.framework_title.clone(), version: self.version.clone() }
    }

    pub fn to_label(&self) -> BuildLabel {
        let to_pin = |cuda: CudaVersion| CudaPin {
            major: cuda.major,
            minor: (!self.takes_cuda_from_libraries()).then_some(cuda.minor),
        };
        BuildLabel { release: self.to_release_label(), cuda: self.cuda.map(to_pin) }
    }
}
