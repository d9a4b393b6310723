//! The driver branch that a machine has, and those that its GPUs can have.

use crate::{
    catalog::{Branch, Catalog},
    input::Machine,
    types::{CudaVersion, DriverUpdate, Platform},
};

/// Returns the driver's branch, from its version or else from its CUDA version. JetPack has none.
pub fn find_branch<'a>(catalog: &'a Catalog, machine: &Machine) -> Option<&'a Branch> {
    let find_by_cuda = |cuda| catalog.branches().iter().rfind(|branch| branch.max_cuda <= cuda);
    match machine.driver {
        _ if machine.is_jetson() => None,
        Some(driver) => catalog.find_branch(driver),
        None => machine.driver_cuda.and_then(find_by_cuda),
    }
}

/// Returns `max_cuda_version` without any `cuda-compat` package.
pub(super) fn get_own_max_cuda(catalog: &Catalog, machine: &Machine) -> Option<CudaVersion> {
    let jetpack = machine.jetpack.and_then(|jetpack| catalog.find_jetpack(jetpack));
    (jetpack.map(|release| release.cuda))
        .or(machine.driver_cuda)
        .or_else(|| Some(find_branch(catalog, machine)?.max_cuda))
}

/// Returns the first and last branch that support all the GPUs. For a mix of very old and very new
/// GPUs, the first is later than the last.
pub fn get_driver_range<'a>(catalog: &'a Catalog, machine: &Machine) -> (&'a Branch, &'a Branch) {
    let branches = catalog.branches();
    let capabilities = || machine.gpus.iter().map(|gpu| gpu.capability);
    let first = capabilities().filter_map(|gpu| catalog.find_first_branch(gpu));
    let last = capabilities().map(|gpu| catalog.find_last_branch(gpu));
    (
        first.max_by_key(|branch| branch.number).unwrap_or(&branches[0]),
        last.min_by_key(|branch| branch.number).unwrap_or(&branches[branches.len() - 1]),
    )
}

/// Returns the last branch that supports all the GPUs, if later branches have dropped one.
pub(super) fn find_final_branch(catalog: &Catalog, machine: &Machine) -> Option<u16> {
    let last = get_driver_range(catalog, machine).1.number;
    catalog.branches().last().is_some_and(|newest| newest.number > last).then_some(last)
}

/// Returns the branches that support all the GPUs, oldest first.
pub(super) fn list_supported_branches<'a>(catalog: &'a Catalog, machine: &Machine) -> &'a [Branch] {
    let (first, last) = get_driver_range(catalog, machine);
    let branches = catalog.branches();
    let end = branches.partition_point(|branch| branch.number <= last.number);
    &branches[branches.partition_point(|branch| branch.number < first.number).min(end)..end]
}

/// Returns the update of `machine` to branch `required` or later.
pub fn get_driver_update(catalog: &Catalog, machine: &Machine, required: u16) -> DriverUpdate {
    let last_supported = find_final_branch(catalog, machine);
    DriverUpdate { required, last_supported, is_wsl: machine.platform == Platform::Wsl }
}
