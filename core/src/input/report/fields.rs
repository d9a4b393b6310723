//! Converts reports to the fields that describe one machine.

use super::format::{
    EnvironmentKind, Fact, Gpu, KernelModule, LibraryLocation, ProblemKind, Report,
};
use crate::{
    catalog::{Catalog, JetPackRelease, ResolvedGpu},
    input::{DriverSystem, MAX_GPUS, Query, get_driver_system},
    types::{
        CudaVersion, DriverVersion, GpuClass, InputError, JetPackVersion, PackageVersion, Platform,
        PythonVersion, ReportError,
    },
};

/// Only empty reports exceed this count within `MAX_FILE_BYTES`.
const MAX_REPORTS: usize = 500;

/// Returns the `Machine::FIELDS` that `reports` give. Several reports are a cluster that needs one
/// plan, so the result has all their GPUs, and the oldest driver, glibc and Python.
pub fn machine_query(catalog: &Catalog, reports: &[Report]) -> Result<Query, InputError> {
    if reports.len() > MAX_REPORTS {
        return Err(ReportError::TooMany { limit: MAX_REPORTS }.into());
    }
    let mut query = Query::default();
    query.set_all("gpu", list_gpu_fields(catalog, reports));
    let jetpack = reports.iter().filter_map(|report| report.find_jetpack(catalog)).min();
    query.set_all("jetpack", jetpack);
    if reports.iter().any(Report::uses_nouveau) {
        query.push("driver", "nouveau");
    } else if jetpack.is_none() {
        // A Jetson's driver is part of JetPack, and its number belongs to no desktop branch.
        set_oldest_driver(catalog, reports, &mut query);
    }
    // A forward-compatibility package applies only if every node with a driver loads one.
    let with_driver = reports.iter().filter(|report| report.get_own_max_cuda(catalog).is_some());
    query.set_all("compat", with_driver.map(|report| report.find_compat(catalog)).min().flatten());
    query.set_all("platform", find_common_platform(reports)?);
    query.set_all("python", reports.iter().filter_map(Report::get_environment_python).min());
    query.set_all("glibc", reports.iter().filter_map(|it| get_value(&it.system.glibc)).min());
    query.set_all("gcc", reports.iter().find_map(|it| get_value(&it.compilers.gcc)));
    query.set_all("msvc", reports.iter().find_map(|it| get_value(&it.compilers.msvc)));
    query.set_all("cudnn", reports.iter().filter_map(Report::find_overriding_cudnn).min());
    Ok(query)
}

fn get_value<T>(fact: &Option<Fact<T>>) -> Option<&T> {
    fact.as_ref().map(|fact| &fact.value)
}

/// Returns one value for each GPU model. Stops at `MAX_GPUS + 1`, which `Machine` rejects.
fn list_gpu_fields(catalog: &Catalog, reports: &[Report]) -> Vec<String> {
    // Each model, with the oldest driver of the nodes that have it.
    let mut models: Vec<(&Gpu, Option<DriverVersion>)> = Vec::new();
    for report in reports {
        let driver = report.driver_version();
        for gpu in &report.gpus {
            match models.iter().position(|(model, _)| model.is_same_model(gpu)) {
                Some(index) => models[index].1 = models[index].1.into_iter().chain(driver).min(),
                None if models.len() <= MAX_GPUS => models.push((gpu, driver)),
                None => {}
            }
        }
    }
    let oldest = reports.iter().filter_map(Report::driver_version).min();
    let format_field = |(gpu, node_driver): (&Gpu, Option<DriverVersion>)| {
        let field = gpu.to_field(catalog)?;
        // The cluster's oldest driver limits the plan, but need not support every GPU.
        Some(match node_driver.zip(oldest) {
            Some((own, oldest)) if own > oldest && is_gpu_newer(catalog, &field, oldest) => {
                format!("{field} on {own}")
            }
            _ => field,
        })
    };
    models.into_iter().filter_map(format_field).collect()
}

/// Whether the GPU that `field` names was released after the branch of `driver`.
fn is_gpu_newer(catalog: &Catalog, field: &str, driver: DriverVersion) -> bool {
    let Ok(ResolvedGpu::Nvidia(gpu)) = catalog.resolve_gpu(field) else { return false };
    let branches = catalog.find_first_branch(gpu.capability).zip(catalog.find_branch(driver));
    gpu.class != GpuClass::Jetson && branches.is_some_and(|(first, own)| first.number > own.number)
}

fn set_oldest_driver(catalog: &Catalog, reports: &[Report], query: &mut Query) {
    let ranked = reports.iter().filter_map(|it| Some((it.get_own_max_cuda(catalog)?, it)));
    let Some((_, oldest)) = ranked.min_by_key(|(cuda, report)| (*cuda, report.driver_version()))
    else {
        // Each driver is older than every branch in the catalog.
        return query.set_all("driver", reports.iter().filter_map(Report::driver_version).min());
    };
    let (driver, reported) = (oldest.driver_version(), oldest.get_reported_max_cuda(catalog));
    // If an older libcuda is loaded, its CUDA version is the limit, whatever the driver's number.
    let is_below_driver = (reported.zip(driver.and_then(|it| catalog.get_own_cuda_range(it))))
        .is_some_and(|(reported, range)| reported < *range.start());
    query.set_all("driver", driver.filter(|_| !is_below_driver));
    query.set_all("driver-cuda", reported);
}

fn find_common_platform(reports: &[Report]) -> Result<Option<Platform>, ReportError> {
    let is_reported =
        |platform: &Platform| reports.iter().any(|it| it.infer_platform() == Some(*platform));
    let platforms: Vec<Platform> = Platform::ALL.into_iter().filter(is_reported).collect();
    match platforms.len() {
        ..=1 => Ok(platforms.first().copied()),
        _ => Err(ReportError::MixedPlatforms(platforms)),
    }
}

impl Gpu {
    fn is_same_model(&self, other: &Self) -> bool {
        (&self.name, self.compute_capability, &self.pci_id)
            == (&other.name, other.compute_capability, &other.pci_id)
    }

    /// Returns its value of the `gpu` field. A reported capability overrides the catalog's.
    pub fn to_field(&self, catalog: &Catalog) -> Option<String> {
        let matches_capability = |text: &&String| match catalog.resolve_gpu(text) {
            Ok(ResolvedGpu::Nvidia(known)) => {
                self.compute_capability.is_none_or(|reported| reported == known.capability)
            }
            _ => false,
        };
        let mut names = self.name.iter().chain(&self.pci_id);
        (names.clone().find(matches_capability).cloned())
            .or_else(|| self.compute_capability.map(|it| catalog.format_capability(it)))
            .or_else(|| names.next().cloned())
    }
}

impl Report {
    /// Returns the reported JetPack, or else the newest one with the reported L4T release.
    pub fn find_jetpack(&self, catalog: &Catalog) -> Option<JetPackVersion> {
        get_value(&self.system.jetpack).copied().or_else(|| {
            let l4t = get_value(&self.system.l4t)?;
            let has_l4t = |release: &&JetPackRelease| {
                release.l4t.iter().any(|known| known.split('.').eq(l4t.split('.').take(2)))
            };
            catalog.jetpacks().iter().rfind(has_l4t).map(|release| release.version)
        })
    }

    pub fn driver_version(&self) -> Option<DriverVersion> {
        get_value(&self.driver.version).copied()
    }

    fn has_windows_driver(&self) -> bool {
        self.driver_version().and_then(get_driver_system) == Some(DriverSystem::Windows)
    }

    /// A Linux system with a Windows driver is WSL, or a container on it.
    fn infer_platform(&self) -> Option<Platform> {
        match get_value(&self.system.platform)? {
            Platform::Linux64 if self.has_windows_driver() => Some(Platform::Wsl),
            platform => Some(*platform),
        }
    }

    /// Returns the CUDA version of libcuda, if it is later than the driver's number allows.
    fn find_cuda_above_driver(&self, catalog: &Catalog) -> Option<CudaVersion> {
        let range = catalog.get_own_cuda_range(self.driver_version()?)?;
        get_value(&self.driver.cuda).copied().filter(|cuda| cuda > range.end())
    }

    /// Ignores the system's Python, which does not constrain a new environment.
    fn get_environment_python(&self) -> Option<PythonVersion> {
        let is_system = get_value(&self.environment.kind) == Some(&EnvironmentKind::System);
        get_value(&self.environment.python).copied().filter(|_| !is_system)
    }

    fn uses_nouveau(&self) -> bool {
        get_value(&self.driver.kernel_module) == Some(&KernelModule::Nouveau)
    }

    /// Returns the CUDA version of libcuda, unless that library belongs to a forward-compatibility
    /// package or to another driver.
    fn get_reported_max_cuda(&self, catalog: &Catalog) -> Option<CudaVersion> {
        let is_own_library = self.driver.compat.is_none()
            && self.find_cuda_above_driver(catalog).is_none()
            && !self.has_problem(ProblemKind::Mismatch);
        get_value(&self.driver.cuda).copied().filter(|_| is_own_library)
    }

    /// Returns the newest CUDA version that the driver supports with its own libraries.
    fn get_own_max_cuda(&self, catalog: &Catalog) -> Option<CudaVersion> {
        self.get_reported_max_cuda(catalog)
            .or_else(|| Some(catalog.find_jetpack(self.find_jetpack(catalog)?)?.cuda))
            .or_else(|| Some(catalog.find_branch(self.driver_version()?)?.max_cuda))
    }

    /// Returns the CUDA version of the forward-compatibility package that is reported, or that the
    /// driver and its CUDA version imply.
    fn find_compat(&self, catalog: &Catalog) -> Option<CudaVersion> {
        let can_load_compat = !self.infer_platform().is_some_and(Platform::uses_windows_driver)
            && !self.has_windows_driver()
            && self.find_jetpack(catalog).is_none()
            && !self.has_problem(ProblemKind::Mismatch);
        let implied = self.find_cuda_above_driver(catalog).filter(|_| can_load_compat);
        get_value(&self.driver.compat).copied().or(implied)
    }

    /// Returns the cuDNN on the loader's search path, which overrides any that an install provides.
    fn find_overriding_cudnn(&self) -> Option<PackageVersion> {
        let mut on_path =
            self.libraries.iter().filter(|it| it.place == LibraryLocation::SearchPath);
        let cudnn = on_path.find(|library| library.name == "cudnn")?;
        // A major version alone would parse as its first release.
        cudnn.version.as_deref().filter(|version| version.contains('.'))?.parse().ok()
    }
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;
    use crate::test_support::CatalogBuilder;

    /// Parses `GPU,DRIVER` or `GPU,DRIVER,CUDA`.
    fn parse_node(text: &str) -> Report {
        let cells: Vec<_> = text.split(',').collect();
        let mut report = Report::default();
        report.gpus.push(Gpu { name: Some(cells[0].into()), ..Gpu::default() });
        report.driver.version = Some(Fact::new(cells[1].parse().unwrap(), "test"));
        report.driver.cuda = cells.get(2).map(|cuda| Fact::new(cuda.parse().unwrap(), "test"));
        report
    }

    #[rstest]
    #[case::own_library("A100,535,12.2", "gpu=A100&driver=535&driver-cuda=12.2")]
    #[case::newer_library("A100,535,13.0", "gpu=A100&driver=535&compat=13.0")]
    #[case::older_library("A100,580,12.2", "gpu=A100&driver-cuda=12.2")]
    #[case::compat_on_one_node("A100,535,13.0;A100,570", "gpu=A100&driver=535")]
    #[case::oldest_driver("A100,580;V100,535", "gpu=A100&gpu=V100&driver=535")]
    #[case::node_driver("A100,535;RTX 5090,570", "gpu=A100&gpu=RTX 5090 on 570&driver=535")]
    fn merges_nodes(#[case] nodes: &str, #[case] expected: &str) {
        let reports: Vec<_> = nodes.split(';').map(parse_node).collect();
        let query = machine_query(&CatalogBuilder::new().build(), &reports);
        assert_eq!(query, Ok(Query::parse(expected)));
    }

    #[test]
    fn infers_jetpack_from_l4t() {
        let mut report = parse_node("Jetson Orin,540.3.0");
        report.system.l4t = Some(Fact::new("36.3.0".into(), "test"));
        let query = machine_query(&CatalogBuilder::new().build(), &[report]);
        assert_eq!(query, Ok(Query::parse("gpu=Jetson Orin&jetpack=6.0")));
    }
}
