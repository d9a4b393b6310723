//! What a finding refers to: a build, a driver, a request or a plan, without the catalog.

use super::Status;
use crate::types::{
    CudaPin, CudaVersion, DriverVersion, JetPackVersion, PackageVersion, VersionPin,
};

/// One release of a framework, such as PyTorch 2.8.0.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ReleaseLabel {
    pub title: String,
    pub version: PackageVersion,
}

/// One build of a release.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BuildLabel {
    pub release: ReleaseLabel,
    /// `None` for a CPU build. Only the major for a package without GPU code of its own.
    pub cuda: Option<CudaPin>,
}

/// A framework as it was requested.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RequestLabel {
    pub title: String,
    pub version: Option<VersionPin>,
}

/// The code that a rule checks.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Subject {
    Toolkit(CudaVersion),
    /// The user's own code, compiled with a toolkit.
    OwnCode(CudaVersion),
    /// Any code compiled with a toolkit.
    AnyCode(CudaPin),
    Build(BuildLabel),
    /// A file or package that the catalog lacks, by a name that can start a sentence.
    Named(String),
}

/// What identifies a machine's driver.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DriverLabel {
    Version(DriverVersion),
    JetPack(JetPackVersion),
    /// Only its CUDA version is known.
    Unnamed,
}

/// What a plan installs, and how well that runs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PlanSummary {
    /// Empty for a bare toolkit.
    pub releases: Vec<ReleaseLabel>,
    pub cuda: CudaVersion,
    pub status: Status,
    pub status_given_input: Status,
}

/// A move to driver branch `required` or later.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DriverUpdate {
    pub required: u16,
    /// The last branch that supports the GPUs, if later ones have dropped them.
    pub last_supported: Option<u16>,
    /// The driver to update is that of Windows.
    pub is_wsl: bool,
}

/// The ways to get a driver that supports a CUDA version.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct DriverFixes {
    pub update: Option<DriverUpdate>,
    /// The version of a `cuda-compat` package that works on the machine.
    pub compat: Option<CudaVersion>,
}
