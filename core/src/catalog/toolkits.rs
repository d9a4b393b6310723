//! Toolkit versions, their releases, and the GPUs that load each target.

use serde::{Deserialize, Serialize};

use super::{
    Catalog,
    drivers::DriverTables,
    source::{TableReader, UnusedCell, check_order, ensure, parse_flag, parse_list},
};
use crate::types::{
    CodeKind, ComputeCapability, CudaVersion, DriverVersion, GlibcVersion, Platform, Target,
    TargetSuffix,
};

/// A major.minor version of the toolkit.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Toolkit {
    pub version: CudaVersion,
    /// The cubin targets of its nvcc, oldest first. Each has a PTX counterpart.
    #[serde(deserialize_with = "parse_list")]
    pub targets: Vec<Target>,
    #[serde(default)]
    pub ptx_isa: String,
    linux_driver: DriverVersion,
    windows_driver: DriverVersion,
    pub gcc_min: Option<u16>,
    pub gcc_max: u16,
    #[serde(default)]
    pub clang_min: String,
    #[serde(default)]
    pub clang_max: String,
    msvc_min: Option<u16>,
    msvc_max: Option<u16>,
    #[serde(default)]
    pub visual_studio: String,
    /// The glibc of the oldest distribution that NVIDIA supports.
    pub glibc: Option<GlibcVersion>,
    /// The newest glibc whose math headers compile with its own. `None` if no clash is known.
    pub glibc_max: Option<GlibcVersion>,
    pub source: String,
}

impl Toolkit {
    /// Returns the first driver that supports this version in full.
    pub fn get_first_driver(&self, platform: Platform) -> DriverVersion {
        if platform.uses_windows_driver() { self.windows_driver } else { self.linux_driver }
    }

    /// The first and last `_MSC_VER` that nvcc accepts.
    pub fn msvc_range(&self) -> Option<(u16, u16)> {
        self.msvc_min.zip(self.msvc_max)
    }

    /// Whether nvcc accepts the GPU's own target.
    pub fn targets_exactly(&self, gpu: ComputeCapability) -> bool {
        !self.has_dropped(gpu) && self.targets.binary_search(&Target::cubin(gpu)).is_ok()
    }

    /// Whether even its oldest target is too new for the GPU.
    pub fn has_dropped(&self, gpu: ComputeCapability) -> bool {
        self.targets.first().is_none_or(|oldest| oldest.capability > gpu)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum ReleaseKind {
    Preview,
}

/// One published update of a toolkit, such as 12.4.1.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Release {
    #[serde(rename = "release")]
    pub version: String,
    pub toolkit: CudaVersion,
    kind: Option<ReleaseKind>,
    /// A day or a month. Empty if no source gives one.
    #[serde(default)]
    pub date: String,
    #[serde(default, deserialize_with = "parse_flag")]
    pub date_is_upper_bound: bool,
    pub branch: u16,
    pub linux_driver: Option<DriverVersion>,
    pub windows_driver: Option<DriverVersion>,
    /// The driver inside the installer, which is part of the installer's file name.
    pub linux_bundled: Option<DriverVersion>,
    pub windows_bundled: Option<DriverVersion>,
    pub source: String,
}

impl Release {
    /// Whether it is a release candidate or a developer preview.
    pub fn is_preview(&self) -> bool {
        self.kind == Some(ReleaseKind::Preview)
    }
}

/// The GPUs that run code for the `f` variant of `target`.
#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Family {
    target: ComputeCapability,
    #[serde(deserialize_with = "parse_list")]
    runs_on: Vec<ComputeCapability>,
    source: UnusedCell,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct ToolkitTables {
    pub toolkits: Vec<Toolkit>,
    releases: Vec<Release>,
    families: Vec<Family>,
}

impl ToolkitTables {
    pub fn read(reader: &mut TableReader, drivers: &DriverTables) -> Self {
        let toolkits = reader.read_checked("nvidia/toolkits.csv", |row: &Toolkit, earlier| {
            ensure(!row.targets.is_empty() && row.targets.is_sorted(), "targets must be in order")?;
            check_order(row, earlier, |toolkit| toolkit.version)
        });
        let families = reader.read_sorted("nvidia/families.csv", |row: &Family| row.target);
        let mut tables = Self { toolkits, releases: Vec::new(), families };
        tables.releases = reader.read_checked("nvidia/releases.csv", |row: &Release, _| {
            tables.check_reference(row.toolkit)?;
            let has_branch = drivers.branches.iter().any(|branch| branch.number == row.branch);
            ensure(has_branch, "nvidia/drivers.csv lacks this branch")
        });
        tables
    }

    /// Checks that another table's `cuda` is a known toolkit.
    pub fn check_reference(&self, cuda: CudaVersion) -> Result<(), String> {
        let is_known = self.toolkits.iter().any(|toolkit| toolkit.version == cuda);
        ensure(is_known, &format!("nvidia/toolkits.csv lacks CUDA {cuda}"))
    }
}

impl Catalog {
    /// Oldest first.
    pub fn toolkits(&self) -> &[Toolkit] {
        &self.base.toolkits.toolkits
    }

    /// The version of each toolkit, oldest first.
    pub fn list_toolkit_versions(&self) -> impl DoubleEndedIterator<Item = CudaVersion> + Clone {
        self.toolkits().iter().map(|toolkit| toolkit.version)
    }

    pub fn find_toolkit(&self, version: CudaVersion) -> Option<&Toolkit> {
        self.toolkits().iter().find(|toolkit| toolkit.version == version)
    }

    /// Returns the oldest toolkit with the GPU's own target.
    pub fn find_first_toolkit(&self, gpu: ComputeCapability) -> Option<&Toolkit> {
        let target = Target::cubin(gpu);
        self.toolkits().iter().find(|toolkit| toolkit.targets.binary_search(&target).is_ok())
    }

    /// Oldest version first.
    pub fn releases(&self) -> &[Release] {
        &self.base.toolkits.releases
    }

    /// Whether `gpu` can load code for `target`. PTX also needs a driver that knows its version.
    pub fn can_load(&self, target: Target, gpu: ComputeCapability) -> bool {
        let own = target.capability;
        let is_member = |family: &Family| family.target == own && family.runs_on.contains(&gpu);
        match (target.suffix, target.code) {
            (TargetSuffix::Architecture, _) => gpu == own,
            (TargetSuffix::Family, _) => {
                gpu == own || self.base.toolkits.families.iter().any(is_member)
            }
            (TargetSuffix::None, CodeKind::Cubin) => gpu.major == own.major && gpu >= own,
            (TargetSuffix::None, CodeKind::Ptx) => gpu >= own,
        }
    }
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use crate::test_support::CatalogBuilder;

    /// The examples of NVIDIA's programming guide and PTX manual.
    #[rstest]
    #[case("sm_86", "8.9", true)]
    #[case("sm_86", "8.0", false)]
    #[case("sm_90", "10.0", false)]
    #[case("sm_100", "12.0", false)]
    #[case("compute_90", "12.0", true)]
    #[case("compute_90a", "10.0", false)]
    #[case("sm_100a", "10.3", false)]
    #[case("sm_100f", "10.3", true)]
    #[case("compute_100f", "12.0", false)]
    #[case("sm_121f", "12.0", false)]
    fn loading_follows_nvidias_rules(
        #[case] target: &str,
        #[case] gpu: &str,
        #[case] expected: bool,
    ) {
        let families = "target,runs_on\n10.0,10.0 10.3\n12.1,12.1";
        let catalog = CatalogBuilder::new().with_table("nvidia/families.csv", families).build();
        assert_eq!(catalog.can_load(target.parse().unwrap(), gpu.parse().unwrap()), expected);
    }
}
