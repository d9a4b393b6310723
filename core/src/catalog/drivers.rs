//! Driver branches, JetPack releases, minor version compatibility and forward compatibility.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString};

use super::{
    Catalog,
    source::{TableReader, UnusedCell, parse_list},
};
use crate::types::{ComputeCapability, CudaVersion, DriverVersion, JetPackVersion, Platform};

#[derive(Clone, Copy, Debug, Display, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum BranchKind {
    #[serde(rename = "LTS")]
    #[strum(serialize = "LTS")]
    LongTermSupport,
    Production,
    NewFeature,
    Evaluation,
}

#[derive(Clone, Copy, Debug, Display, EnumString, PartialEq, Eq, Serialize, Deserialize)]
#[strum(serialize_all = "lowercase")]
pub enum KernelModules {
    Open,
    Proprietary,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Branch {
    #[serde(rename = "branch")]
    pub number: u16,
    /// The newest CUDA version that it supports, which nvidia-smi's header shows.
    #[serde(rename = "cuda")]
    pub max_cuda: CudaVersion,
    pub oldest_capability: ComputeCapability,
    pub kind: Option<BranchKind>,
    /// A day or a month. Empty if it is unknown.
    #[serde(default)]
    pub end_of_life: String,
    pub latest_linux: Option<DriverVersion>,
    pub latest_windows: Option<DriverVersion>,
    /// The default first.
    #[serde(default, deserialize_with = "parse_list")]
    pub kernel_modules: Vec<KernelModules>,
    pub source: String,
}

impl Branch {
    /// Linux branches are multiples of this, and Windows numbers fill the gaps between them.
    pub const STEP: u16 = 5;
}

/// The first driver that runs every minor version of a CUDA major.
#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct MinorCompatibility {
    major: u16,
    linux_driver: DriverVersion,
    windows_driver: DriverVersion,
    source: UnusedCell,
}

/// A `cuda-compat` package and the driver branches that it works on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ForwardCompatibility {
    pub cuda: CudaVersion,
    /// In NVIDIA's current table.
    #[serde(deserialize_with = "parse_list")]
    pub branches: Vec<u16>,
    /// Accepted by the official image of that release, but removed from the table since.
    #[serde(default, deserialize_with = "parse_list")]
    pub earlier_branches: Vec<u16>,
    pub source: String,
}

impl ForwardCompatibility {
    pub fn supports_branch(&self, branch: u16) -> bool {
        self.branches.contains(&branch) || self.earlier_branches.contains(&branch)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct JetPackRelease {
    pub version: JetPackVersion,
    /// The L4T major.minor versions that `/etc/nv_tegra_release` shows for it.
    #[serde(deserialize_with = "parse_list")]
    pub l4t: Vec<String>,
    /// The CUDA version that it includes, which is also the newest that its driver supports.
    pub cuda: CudaVersion,
    /// The versions that an upgrade package provides.
    #[serde(deserialize_with = "parse_list")]
    pub upgrades: Vec<CudaVersion>,
    /// The Jetson GPUs that it runs on.
    #[serde(deserialize_with = "parse_list")]
    pub capabilities: Vec<ComputeCapability>,
    pub source: String,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct DriverTables {
    pub branches: Vec<Branch>,
    minor: Vec<MinorCompatibility>,
    forward: Vec<ForwardCompatibility>,
    jetpacks: Vec<JetPackRelease>,
}

impl DriverTables {
    pub fn read(reader: &mut TableReader) -> Self {
        Self {
            branches: reader.read_sorted("nvidia/drivers.csv", |row: &Branch| row.number),
            minor: reader
                .read_sorted("nvidia/minor-compatibility.csv", |row: &MinorCompatibility| {
                    row.major
                }),
            forward: reader
                .read_sorted("nvidia/forward-compatibility.csv", |row: &ForwardCompatibility| {
                    row.cuda
                }),
            jetpacks: reader.read_sorted("nvidia/jetpack.csv", |row: &JetPackRelease| row.version),
        }
    }
}

impl Catalog {
    /// Oldest first.
    pub fn branches(&self) -> &[Branch] {
        &self.base.drivers.branches
    }

    /// Returns the last branch that is not above the driver's number, since Windows numbers exceed
    /// their branch's.
    pub fn find_branch(&self, driver: DriverVersion) -> Option<&Branch> {
        self.branches().iter().rfind(|branch| branch.number <= driver.major)
    }

    /// Returns the oldest branch that supports `cuda` in full.
    pub fn find_branch_for_cuda(&self, cuda: CudaVersion) -> Option<&Branch> {
        self.branches().iter().find(|branch| branch.max_cuda >= cuda)
    }

    /// Returns the branch that was released with the GPU's architecture. `None` if the catalog
    /// starts later.
    pub fn find_first_branch(&self, gpu: ComputeCapability) -> Option<&Branch> {
        let toolkit = self.find_first_toolkit(gpu)?;
        self.find_branch_for_cuda(toolkit.version)
            .filter(|_| toolkit.version > self.toolkits()[0].version)
    }

    /// Returns the last branch that supports the GPU.
    pub fn find_last_branch(&self, gpu: ComputeCapability) -> &Branch {
        let branches = self.branches();
        branches.iter().rfind(|branch| branch.oldest_capability <= gpu).unwrap_or(&branches[0])
    }

    /// Whether NVIDIA still supported `branch` on the catalog's date.
    pub fn is_branch_supported(&self, branch: &Branch) -> bool {
        let month = self.date().get(..7).unwrap_or_default();
        branch.end_of_life.as_str() >= month
    }

    /// Returns the CUDA versions that `driver` can report with its own libraries, or `None` if it
    /// is older than the catalog. A branch that the catalog lacks lies between its neighbours.
    pub fn get_own_cuda_range(&self, driver: DriverVersion) -> Option<RangeInclusive<CudaVersion>> {
        let branch = self.find_branch(driver)?;
        let last = if driver.major < branch.number + Branch::STEP {
            branch.max_cuda
        } else {
            let next = self.branches().iter().find(|next| next.number > driver.major);
            next.map_or(CudaVersion::new(u16::MAX, 0), |next| next.max_cuda)
        };
        Some(branch.max_cuda..=last)
    }

    /// Returns the first driver that runs every minor version of CUDA `major`. There is none
    /// before 11.
    pub fn find_minor_compatibility_driver(
        &self,
        major: u16,
        platform: Platform,
    ) -> Option<DriverVersion> {
        let row = self.base.drivers.minor.iter().find(|row| row.major == major)?;
        Some(if platform.uses_windows_driver() { row.windows_driver } else { row.linux_driver })
    }

    pub fn find_forward_compatibility(&self, cuda: CudaVersion) -> Option<&ForwardCompatibility> {
        self.base.drivers.forward.iter().find(|package| package.cuda == cuda)
    }

    /// Oldest first.
    pub fn jetpacks(&self) -> &[JetPackRelease] {
        &self.base.drivers.jetpacks
    }

    pub fn find_jetpack(&self, version: JetPackVersion) -> Option<&JetPackRelease> {
        self.jetpacks().iter().find(|release| release.version == version)
    }
}
