//! The usable machine fields of reports, and the machine of each node.

use std::{collections::BTreeSet, slice};

use crate::{
    catalog::Catalog,
    input::{
        MAX_GPUS, Machine, Query,
        report::{self, Report},
    },
    types::{CudaVersion, InputError},
};

/// Maximum number of GPU names that `list_nodes` resolves, since each lookup is slow.
const MAX_RESOLVED_NAMES: usize = 2 * MAX_GPUS;

/// Returns the machine fields of `reports`, without each value that does not parse. A truncated GPU
/// name then leaves the GPU unknown, and is not an error.
pub fn collect_machine_fields(catalog: &Catalog, reports: &[Report]) -> Result<Query, InputError> {
    let mut usable = Query::default();
    for (name, value) in report::machine_query(catalog, reports)?.pairs() {
        let mut field = Query::default();
        field.push(name, value);
        if Machine::from_query(catalog, &field).is_ok() {
            usable.push(name, value);
        }
    }
    // A CUDA version that only repeats the driver's would contradict a corrected driver.
    let machine = Machine::from_query(catalog, &usable)?;
    if machine.driver_cuda == find_listed_max_cuda(catalog, &machine) {
        usable.remove("driver-cuda");
    }
    Ok(usable)
}

/// Returns the CUDA version that the catalog lists for the JetPack or driver of `machine`.
pub(super) fn find_listed_max_cuda(catalog: &Catalog, machine: &Machine) -> Option<CudaVersion> {
    match machine.is_jetson() {
        true => Some(catalog.find_jetpack(machine.jetpack?)?.cuda),
        false => Some(catalog.find_branch(machine.driver?)?.max_cuda),
    }
}

/// Returns one machine for each distinct combination of driver and GPU models.
pub fn list_nodes(catalog: &Catalog, reports: &[Report]) -> Vec<Machine> {
    let mut seen = BTreeSet::new();
    let mut remaining_names = MAX_RESOLVED_NAMES;
    let is_new = |report: &&Report| {
        let gpus = report.gpus.iter();
        let models: BTreeSet<_> = gpus
            .map(|gpu| (gpu.name.clone(), gpu.pci_id.clone(), gpu.compute_capability))
            .collect();
        let name_count = models.len();
        let is_new =
            name_count <= remaining_names && seen.insert((report.driver_version(), models));
        remaining_names -= if is_new { name_count } else { 0 };
        is_new
    };
    reports.iter().filter(is_new).filter_map(|report| read_node(catalog, report)).collect()
}

/// Returns the machine of `report`, if it has a known GPU.
pub fn read_node(catalog: &Catalog, report: &Report) -> Option<Machine> {
    let fields = collect_machine_fields(catalog, slice::from_ref(report)).ok()?;
    Machine::from_query(catalog, &fields).ok().filter(|machine| !machine.gpus.is_empty())
}

/// Whether `report` describes a machine, and so replaces the previous one. A package list or an
/// error message adds to the previous machine instead.
pub fn describes_machine(report: &Report) -> bool {
    report.probe.is_some() || report.driver.version.is_some() && !report.gpus.is_empty()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        input::report::{Fact, Gpu},
        test_support::CatalogBuilder,
    };

    fn create_report(gpu: &str, driver: &str) -> Report {
        let mut report = Report::default();
        report.gpus.push(Gpu { name: Some(gpu.into()), ..Gpu::default() });
        report.driver.version = Some(Fact::new(driver.parse().unwrap(), "test"));
        report
    }

    #[test]
    fn omits_unknown_gpu_and_redundant_cuda_version() {
        let mut report = create_report("Unlisted", "535");
        report.driver.cuda = Some(Fact::new(CudaVersion::new(12, 2), "test"));
        let fields = collect_machine_fields(&CatalogBuilder::new().build(), &[report]);
        assert_eq!(fields, Ok(Query::parse("driver=535")));
    }

    #[test]
    fn lists_each_kind_of_node_once() {
        let nodes = [("A100", "535"), ("A100", "535"), ("A100", "570"), ("Unlisted", "580")];
        let reports = nodes.map(|(gpu, driver)| create_report(gpu, driver));
        let nodes = list_nodes(&CatalogBuilder::new().build(), &reports);
        assert_eq!(Vec::from_iter(nodes.iter().map(|it| it.driver.unwrap().major)), [535, 570]);
    }
}
