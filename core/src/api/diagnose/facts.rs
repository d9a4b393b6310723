//! What reports say of their machine, as the JSON of a diagnosis gives it.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::{
    catalog::{Catalog, ResolvedGpu},
    input::{
        MAX_GPUS,
        report::{Gpu, Report},
    },
    types::{ComputeCapability, CudaVersion, DriverVersion, JetPackVersion, Platform},
};

/// Of several reports: all their GPUs, packages and modules, and the oldest of their versions.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct MachineFacts {
    pub gpus: Vec<GpuFacts>,
    pub driver: Option<DriverVersion>,
    pub driver_cuda: Option<CudaVersion>,
    pub jetpack: Option<JetPackVersion>,
    pub platform: Option<Platform>,
    pub nvcc: Option<CudaVersion>,
    pub packages: BTreeMap<String, String>,
    pub modules: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct GpuFacts {
    /// As it was printed, which can be truncated.
    pub name: Option<String>,
    pub compute_capability: Option<ComputeCapability>,
}

impl MachineFacts {
    pub(super) fn from_reports(catalog: &Catalog, reports: &[Report]) -> Self {
        let all = || reports.iter();
        let packages =
            all().flat_map(|report| &report.packages).filter(|it| !it.version.is_empty());
        Self {
            gpus: list_gpu_facts(catalog, all().flat_map(|report| &report.gpus)),
            driver: all().filter_map(|it| Some(it.driver.version.as_ref()?.value)).min(),
            driver_cuda: all().filter_map(|it| Some(it.driver.cuda.as_ref()?.value)).min(),
            jetpack: all().filter_map(|report| report.find_jetpack(catalog)).min(),
            platform: all().find_map(|it| Some(it.system.platform.as_ref()?.value)),
            nvcc: all().filter_map(|report| report.nvcc()?.cuda).min(),
            packages: packages.map(|it| (it.name.clone(), it.version.clone())).collect(),
            modules: all().flat_map(|report| &report.modules).map(|it| it.name.clone()).collect(),
        }
    }
}

fn list_gpu_facts<'a>(catalog: &Catalog, gpus: impl Iterator<Item = &'a Gpu>) -> Vec<GpuFacts> {
    // Resolving a name is slow, so results are cached and at most `MAX_GPUS` names are resolved.
    let mut cache = BTreeMap::new();
    let resolve_gpu = |gpu: &Gpu| match catalog.resolve_gpu(&gpu.to_field(catalog)?) {
        Ok(ResolvedGpu::Nvidia(resolved)) => Some(resolved),
        _ => None,
    };
    let to_facts = |gpu: &'a Gpu| {
        let is_within_limit = cache.len() < MAX_GPUS;
        let entry = cache.entry((&gpu.name, &gpu.pci_id));
        let resolved = entry.or_insert_with(|| is_within_limit.then(|| resolve_gpu(gpu))?).as_ref();
        GpuFacts {
            name: gpu.name.clone().or_else(|| resolved.map(|it| it.name.clone())),
            compute_capability: gpu.compute_capability.or(resolved.map(|it| it.capability)),
        }
    };
    gpus.map(to_facts).collect()
}
