//! The summary of the fatbins of one binary.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::fatbin::Fatbin;
use crate::{
    catalog::Catalog,
    types::{ComputeCapability, CudaVersion, Target, TargetSuffix},
};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct GpuCode {
    /// In the order of their first fatbins.
    pub groups: Vec<FatbinGroup>,
    /// The major and minor of each PTX version, oldest first.
    pub ptx_isa: Vec<(u16, u16)>,
    /// The toolkit version recorded in the first cubin that has one.
    pub toolkit: Option<CudaVersion>,
}

/// The fatbins that have the same targets.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FatbinGroup {
    pub targets: Vec<Target>,
    #[serde(rename = "fatbins")]
    pub fatbin_count: u32,
}

impl FatbinGroup {
    pub fn loads_on(&self, catalog: &Catalog, gpu: ComputeCapability) -> bool {
        self.targets.iter().any(|target| catalog.can_load(*target, gpu))
    }

    /// Whether it has only `a` and `f` targets, whose kernels use features that other GPUs lack.
    pub fn is_gpu_specific(&self) -> bool {
        self.targets.iter().all(|target| target.suffix != TargetSuffix::None)
    }

    fn is_multi_architecture(&self) -> bool {
        let is_mixed = |[first, second]: &[Target; 2]| first.capability != second.capability;
        !self.is_gpu_specific() && self.targets.array_windows().any(is_mixed)
    }
}

impl GpuCode {
    pub(super) fn from_fatbins<'a>(fatbins: impl Iterator<Item = &'a Fatbin>) -> Self {
        let mut code = Self::default();
        let mut group_indices = BTreeMap::new();
        let mut ptx_isa = BTreeSet::new();
        for fatbin in fatbins {
            let index = *group_indices.entry(&fatbin.targets).or_insert_with(|| {
                code.groups.push(FatbinGroup { targets: fatbin.targets.clone(), fatbin_count: 0 });
                code.groups.len() - 1
            });
            code.groups[index].fatbin_count += 1;
            ptx_isa.extend(fatbin.ptx_isa);
            code.toolkit = code.toolkit.or(fatbin.toolkit);
        }
        code.ptx_isa.extend(ptx_isa);
        code
    }

    pub fn fatbin_count(&self) -> u32 {
        self.count_fatbins(|_| true)
    }

    /// Returns the number of fatbins in the groups that match `predicate`.
    pub fn count_fatbins(&self, predicate: impl Fn(&FatbinGroup) -> bool) -> u32 {
        self.groups.iter().filter(|group| predicate(group)).map(|group| group.fatbin_count).sum()
    }

    /// The number of fatbins that have each target.
    pub fn count_fatbins_by_target(&self) -> BTreeMap<Target, u32> {
        let mut counts = BTreeMap::new();
        for group in &self.groups {
            for target in &group.targets {
                *counts.entry(*target).or_default() += group.fatbin_count;
            }
        }
        counts
    }

    /// The targets of the main kernels. A project compiles those for one list of architectures, and
    /// a few other kernels for more or fewer. Static libraries can add as many fatbins again
    /// (torch 1.11), but are linked later. So this is the first multi-architecture group that is
    /// more than half as large as the largest. Without such a group, it is every target.
    pub fn coverage(&self) -> Vec<Target> {
        let mut groups = self.groups.iter().filter(|group| group.is_multi_architecture());
        let max_count = groups.clone().map(|group| group.fatbin_count).max().unwrap_or(0);
        match groups.find(|group| 2 * group.fatbin_count > max_count) {
            Some(group) => group.targets.clone(),
            None => self.count_fatbins_by_target().into_keys().collect(),
        }
    }

    /// Each PTX version as `major.minor`, oldest first.
    pub fn format_ptx_versions(&self) -> Vec<String> {
        self.ptx_isa.iter().map(|(major, minor)| format!("{major}.{minor}")).collect()
    }

    /// Returns the toolkit that compiled it: that of a cubin, or else the first with its PTX version.
    pub fn find_build_cuda(&self, catalog: &Catalog) -> Option<CudaVersion> {
        self.toolkit.or_else(|| self.find_ptx_cuda(catalog))
    }

    /// Returns the CUDA version that the driver must support. Within a major only the PTX version
    /// matters, and clang emits an older one than the ptxas that it calls.
    pub fn find_required_cuda(&self, catalog: &Catalog) -> Option<CudaVersion> {
        let cuda = self.find_build_cuda(catalog)?;
        self.find_ptx_cuda(catalog).filter(|ptx| ptx.major >= cuda.major).or(Some(cuda))
    }

    fn find_ptx_cuda(&self, catalog: &Catalog) -> Option<CudaVersion> {
        let newest = self.format_ptx_versions().pop()?;
        Some(catalog.toolkits().iter().find(|toolkit| toolkit.ptx_isa == newest)?.version)
    }
}

#[cfg(test)]
impl GpuCode {
    /// Each of `groups` is a fatbin count and targets separated by spaces.
    pub(crate) fn from_groups(groups: &[(u32, &str)]) -> Self {
        let parse_group = |&(fatbin_count, targets): &(u32, &str)| FatbinGroup {
            fatbin_count,
            targets: targets.split(' ').map(|target| target.parse().unwrap()).collect(),
        };
        Self { groups: groups.iter().map(parse_group).collect(), ..Self::default() }
    }
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;
    use crate::test_support::CatalogBuilder;

    const TORCH_1_11: &str = "sm_37 sm_50 sm_60 sm_70";
    const STATIC_LIBRARY: &str = "sm_35 sm_50 sm_60 sm_61 sm_70 sm_75";
    const ONNXRUNTIME_1_32: &str = "sm_75 sm_80 sm_86 sm_89 sm_90a sm_120a";

    /// The first two cases are measured in real wheels, and expect those projects' build lists.
    #[rstest]
    #[case::torch(&[(271, TORCH_1_11), (273, STATIC_LIBRARY), (55, "sm_35")], TORCH_1_11)]
    #[case::onnxruntime(
        &[(48, "sm_80 sm_90a sm_120a"), (292, "sm_90a"), (227, ONNXRUNTIME_1_32)],
        ONNXRUNTIME_1_32
    )]
    #[case::split_by_architecture(&[(9, "sm_90"), (2, "sm_75")], "sm_75 sm_90")]
    fn coverage_is_the_main_target_list(#[case] groups: &[(u32, &str)], #[case] expected: &str) {
        let coverage = GpuCode::from_groups(groups).coverage();
        assert_eq!(coverage.iter().map(Target::to_string).collect::<Vec<_>>().join(" "), expected);
    }

    #[rstest]
    #[case::cubin_only(Some("12.8"), None, Some("12.8"), Some("12.8"))]
    #[case::ptx_only(None, Some((8, 7)), Some("12.8"), Some("12.8"))]
    #[case::older_ptx_in_major(Some("12.8"), Some((8, 2)), Some("12.8"), Some("12.2"))]
    #[case::ptx_of_older_major(Some("13.0"), Some((8, 7)), Some("13.0"), Some("13.0"))]
    #[case::unknown_ptx(None, Some((99, 0)), None, None)]
    fn cuda_version_comes_from_cubins_and_ptx(
        #[case] toolkit: Option<&str>,
        #[case] ptx_isa: Option<(u16, u16)>,
        #[case] expected_build: Option<&str>,
        #[case] expected_required: Option<&str>,
    ) {
        let toolkits = "version,targets,ptx_isa,linux_driver,windows_driver,gcc_max
                        12.2,sm_80,8.2,535,536,12
                        12.8,sm_80,8.7,570,570,14
                        13.0,sm_80,9.0,580,580,15";
        let catalog = CatalogBuilder::new().with_table("nvidia/toolkits.csv", toolkits).build();
        let parse_cuda = |text: Option<&str>| text.map(|text| text.parse().unwrap());
        let ptx_isa = Vec::from_iter(ptx_isa);
        let code = GpuCode { toolkit: parse_cuda(toolkit), ptx_isa, groups: Vec::new() };
        assert_eq!(code.find_build_cuda(&catalog), parse_cuda(expected_build));
        assert_eq!(code.find_required_cuda(&catalog), parse_cuda(expected_required));
    }
}
