//! A GPU, with the properties that the rules use.

use serde::{Deserialize, Serialize};

use super::{ComputeCapability, DriverVersion};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum GpuClass {
    #[serde(alias = "geforce")]
    GeForce,
    Workstation,
    DataCentre,
    Jetson,
    /// Only the compute capability was given, or the matching GPUs differ.
    #[default]
    #[serde(alias = "")]
    Unknown,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Gpu {
    /// Fits after "the" in a sentence, and resolves to this GPU again.
    pub name: String,
    #[serde(rename = "compute_capability")]
    pub capability: ComputeCapability,
    pub class: GpuClass,
    /// Whether it is sold only with an Arm processor: Jetson and Grace.
    #[serde(skip)]
    pub arm_host: bool,
    /// The first Linux driver known to list it, if that is later than its architecture's first.
    #[serde(skip)]
    pub first_listed: Option<DriverVersion>,
}
