//! Collects the facts that the readers find, and merges them into one report.

use std::collections::{BTreeMap, BTreeSet};

use crate::{
    input::{
        DriverSystem, get_driver_system,
        report::{Fact, Gpu, Package, Problem, Report, Toolkit},
    },
    types::{CudaVersion, Platform, text::excerpt},
};

/// The source of a fact that several tools print in the same form.
pub(super) const GENERIC_SOURCE: &str = "the text";

#[derive(Default)]
pub(super) struct ReportBuilder {
    pub report: Report,
    /// Whether the text has a framework's own version line, such as `PyTorch version: 2.8.0`.
    pub has_framework_report: bool,
    /// One list for each tool. They describe the same GPUs.
    gpu_lists: Vec<Vec<Gpu>>,
    /// The index in `report.packages` of each normalized name.
    package_indices: BTreeMap<String, usize>,
}

/// Sets `fact` to `value`, unless an earlier reader has set it.
pub(super) fn set_if_absent<T>(fact: &mut Option<Fact<T>>, value: Option<T>, source: &str) {
    if fact.is_none() {
        *fact = value.map(|value| Fact::new(value, source));
    }
}

pub(super) fn create_gpu(name: &str, source: &str) -> Gpu {
    let name = Some(excerpt(name.trim_matches([' ', '"']))).filter(|name| !name.is_empty());
    Gpu { name, from: source.into(), ..Gpu::default() }
}

pub(super) fn create_package(name: &str, version: &str, source: &str) -> Package {
    let (name, version, from) = (name.into(), version.into(), source.into());
    Package { name, version, from, ..Package::default() }
}

pub(super) fn create_problem(message: String, source: &str) -> Problem {
    Problem { message, from: source.into(), ..Problem::default() }
}

fn has_full_name(gpu: &Gpu) -> bool {
    gpu.name.as_ref().is_some_and(|name| !name.ends_with("...") && !name.ends_with('…'))
}

impl ReportBuilder {
    /// Adds one tool's GPUs. The key is an index or a bus address, and identifies the duplicates
    /// in output that was pasted twice.
    pub fn add_gpu_list<K: Ord>(&mut self, entries: impl IntoIterator<Item = (K, Gpu)>) {
        let mut seen = BTreeSet::new();
        let keep_first = |(key, gpu): (K, Gpu)| seen.insert((key, gpu.name.clone())).then_some(gpu);
        let gpus: Vec<Gpu> = entries.into_iter().filter_map(keep_first).collect();
        if !gpus.is_empty() {
            self.gpu_lists.push(gpus);
        }
    }

    pub fn has_gpus(&self) -> bool {
        !self.gpu_lists.is_empty()
    }

    /// Sets the platform, unless an earlier reader has. WSL replaces Linux, which most tools
    /// report under WSL.
    pub fn set_platform(&mut self, platform: Option<Platform>, source: &str) {
        let current = &mut self.report.system.platform;
        if platform == Some(Platform::Wsl) {
            current.take_if(|fact| fact.value == Platform::Linux64);
        }
        set_if_absent(current, platform, source);
    }

    /// Sets the version of the first nvcc on PATH, unless an earlier reader has.
    pub fn set_nvcc(&mut self, cuda: Option<CudaVersion>, source: &str) {
        if cuda.is_some() && self.report.nvcc().is_none() {
            let from = source.into();
            let toolkit = Toolkit { cuda, first_on_path: true, from, ..Toolkit::default() };
            self.report.toolkits.push(toolkit);
        }
    }

    pub fn add_problem(&mut self, message: String, source: &str) {
        self.report.problems.push(create_problem(message, source));
    }

    /// Adds `package`, and returns the entry of its name. It replaces an entry of another release,
    /// or one that lacks a build string.
    pub fn add_package(&mut self, package: Package) -> &mut Package {
        let packages = &mut self.report.packages;
        let index = *self.package_indices.entry(package.key()).or_insert(packages.len());
        match packages.get_mut(index) {
            None => packages.push(package),
            Some(entry) if entry.release() != package.release() => *entry = package,
            Some(entry) if entry.build.is_none() && package.build.is_some() => *entry = package,
            Some(_) => {}
        }
        &mut packages[index]
    }

    /// Returns the entry of the first of the normalized `names` that has one.
    pub fn find_package(&mut self, names: &[impl AsRef<str>]) -> Option<&mut Package> {
        let index = names.iter().find_map(|name| self.package_indices.get(name.as_ref()))?;
        self.report.packages.get_mut(*index)
    }

    pub fn build(mut self) -> Report {
        self.report.gpus = self.merge_gpu_lists();
        let driver = self.report.driver.version.as_ref().map(|driver| driver.value);
        let is_linux =
            self.report.system.platform.as_ref().is_some_and(|it| it.value == Platform::Linux64);
        if is_linux && driver.and_then(get_driver_system) == Some(DriverSystem::Windows) {
            self.set_platform(Some(Platform::Wsl), "the driver's number");
        }
        self.report
    }

    /// Returns the first of the longest lists, preferring full names, with the compute capabilities
    /// that any list gives.
    fn merge_gpu_lists(&self) -> Vec<Gpu> {
        let get_rank = |gpus: &&Vec<Gpu>| (gpus.len(), gpus.iter().all(has_full_name));
        // `max_by_key` returns the last of equal elements.
        let mut gpus =
            self.gpu_lists.iter().rev().max_by_key(get_rank).cloned().unwrap_or_default();
        let capabilities: BTreeMap<_, _> = (self.gpu_lists.iter().flatten())
            .filter_map(|gpu| Some((gpu.name.as_deref()?, gpu.compute_capability?)))
            .collect();
        for gpu in gpus.iter_mut().filter(|gpu| gpu.compute_capability.is_none()) {
            gpu.compute_capability =
                gpu.name.as_deref().and_then(|name| capabilities.get(name)).copied();
        }
        gpus
    }
}
