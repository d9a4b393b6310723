//! Finds the oldest driver for an answer, by evaluating the answer on each driver branch.

use super::{branches, driver};
use crate::{
    catalog::{Branch, Catalog},
    input::Machine,
    types::{CudaVersion, DriverFinding, DriverVersion, Finding, FindingKind, Status},
};

/// Returns the oldest branch for the GPUs on which `get_status` is `limit` or better.
fn find_oldest_branch<'a>(
    catalog: &'a Catalog,
    machine: &Machine,
    limit: Status,
    get_status: &dyn Fn(&Machine) -> Status,
) -> Option<&'a Branch> {
    let branches = branches::list_supported_branches(catalog, machine);
    // A later driver runs everything that an earlier one does, so the statuses are sorted.
    let is_too_old = |branch: &Branch| get_status(&machine.with_branch(branch)) > limit;
    branches.get(branches.partition_point(is_too_old))
}

/// Returns the oldest branch for the GPUs on which `get_status` is as good as on the newest, and
/// that status. `None` if it is usable on no branch.
pub fn find_oldest_best_branch<'a>(
    catalog: &'a Catalog,
    machine: &Machine,
    get_status: &dyn Fn(&Machine) -> Status,
) -> Option<(&'a Branch, Status)> {
    let newest = branches::list_supported_branches(catalog, machine).last()?;
    let best = Some(get_status(&machine.with_branch(newest))).filter(|it| it.is_usable())?;
    Some((find_oldest_branch(catalog, machine, best, get_status)?, best))
}

/// If `findings` say that no driver was given, replaces those with one that names the oldest driver
/// on which `get_status` gives its best status. `cuda` is the CUDA version in use.
pub fn state_min_driver(
    catalog: &Catalog,
    machine: &Machine,
    cuda: CudaVersion,
    findings: &mut Vec<Finding>,
    get_status: &dyn Fn(&Machine) -> Status,
) {
    let is_missing_driver = |finding: &Finding| {
        matches!(*finding.kind, FindingKind::Driver(DriverFinding::Missing { .. }))
    };
    let Some(index) = findings.iter().position(is_missing_driver) else { return };
    let Some((best, status)) = find_oldest_best_branch(catalog, machine, get_status) else {
        return;
    };
    // The first driver of a branch can be older than the first that runs the CUDA version.
    let oldest = driver::find_oldest_driver(catalog, cuda, machine.platform);
    let get_first_driver = |branch: &Branch| {
        let first = DriverVersion::from_branch(branch.number);
        oldest.map_or(first, |oldest| oldest.max(first))
    };
    let limited = (status == Status::Works)
        .then(|| find_oldest_branch(catalog, machine, Status::Limited, get_status))
        .flatten();
    let kind = FindingKind::Driver(DriverFinding::MinimumRequired {
        recommended: get_first_driver(best),
        limited_from: limited.filter(|limited| limited.number < best.number).map(get_first_driver),
        last_branch: branches::find_final_branch(catalog, machine),
    });
    findings[index].kind = kind.into();
    findings.retain(|finding| !is_missing_driver(finding));
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;
    use crate::{
        rules::check_toolkit,
        test_support::{CatalogBuilder, parse_machine},
    };

    #[rstest]
    #[case::first_with_full_support("gpu=A100", "12.8", Some(570))]
    #[case::first_for_gpu("gpu=RTX 5090", "12.8", Some(570))]
    #[case::dropped_gpu("gpu=V100", "13.0", None)]
    fn finds_oldest_branch_with_best_status(
        #[case] query: &str,
        #[case] cuda: CudaVersion,
        #[case] expected: Option<u16>,
    ) {
        let catalog = CatalogBuilder::new().build();
        let get_status = |machine: &Machine| check_toolkit(&catalog, machine, cuda, &[]).status;
        let found = find_oldest_best_branch(&catalog, &parse_machine(&catalog, query), &get_status);
        assert_eq!(found.map(|(branch, _)| branch.number), expected);
    }
}
