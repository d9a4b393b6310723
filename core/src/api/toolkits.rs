//! Every toolkit's verdict, and the limits that explain them.

use serde::Serialize;

use crate::{
    catalog::{Branch, Catalog, Toolkit},
    input::Machine,
    render::{self, ToolkitLimits},
    rules,
    types::{CudaVersion, Finding, Status, Target, ToolkitFinding, Verdict},
};

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ToolkitVerdict {
    pub version: CudaVersion,
    pub status: Status,
    /// Never empty: a toolkit that works has a note that says why.
    pub findings: Vec<Finding>,
}

impl ToolkitVerdict {
    /// The first finding in a few words.
    pub fn reason(&self) -> &'static str {
        render::summarize_toolkit_finding(&self.findings[0])
    }
}

/// Returns the verdict on toolkit `cuda`, with its minimum driver if none was given.
pub(super) fn check_toolkit(
    catalog: &Catalog,
    machine: &Machine,
    cuda: CudaVersion,
    targets: &[Target],
) -> Verdict {
    let check = |machine: &Machine| rules::check_toolkit(catalog, machine, cuda, targets);
    let mut verdict = check(machine);
    let get_status = |machine: &Machine| check(machine).status_given_input();
    rules::state_min_driver(catalog, machine, cuda, &mut verdict.findings, &get_status);
    verdict
}

pub(super) fn check_all_toolkits(catalog: &Catalog, machine: &Machine) -> Vec<ToolkitVerdict> {
    let check = |toolkit: &Toolkit| {
        let cuda = toolkit.version;
        let Verdict { status, mut findings } = check_toolkit(catalog, machine, cuda, &[]);
        if status == Status::Works {
            let targets = machine.gpus.iter().map(|gpu| Target::cubin(gpu.capability)).collect();
            findings.insert(
                0,
                Finding::note(ToolkitFinding::Supported { cuda, targets })
                    .with_source(&toolkit.source),
            );
        }
        ToolkitVerdict { version: cuda, status, findings }
    };
    catalog.toolkits().iter().map(check).collect()
}

pub(super) fn list_limits(catalog: &Catalog, machine: &Machine) -> Vec<ToolkitLimits> {
    if rules::check_machine(catalog, machine).status == Status::Fails {
        return Vec::new();
    }
    let mut max_cuda = rules::max_cuda_version(catalog, machine);
    let driver = machine.to_driver_label();
    let mut limits =
        Vec::from_iter(max_cuda.map(|max_cuda| ToolkitLimits::Driver { driver, max_cuda }));
    let native = catalog.toolkits().iter().filter(|toolkit| machine.is_targeted_by(toolkit));
    let native = native.map(|toolkit| toolkit.version);
    if let Some((first, last)) = get_bounds(native.clone()).filter(|_| !machine.gpus.is_empty()) {
        let last =
            Some(last).filter(|last| Some(*last) < catalog.list_toolkit_versions().next_back());
        limits.push(ToolkitLimits::Gpus { gpu_count: machine.gpus.len(), first, last });
    }
    for branch in list_later_branches(catalog, machine) {
        let is_added = |cuda: &CudaVersion| {
            Some(*cuda) > max_cuda
                && *cuda <= branch.max_cuda
                && rules::is_allowed_by_site(machine, *cuda)
        };
        if let Some((first, last)) = get_bounds(native.clone().filter(is_added)) {
            limits.push(ToolkitLimits::LaterDriver { branch: branch.number, first, last });
            max_cuda = Some(branch.max_cuda);
        }
    }
    limits
}

fn get_bounds(
    mut versions: impl DoubleEndedIterator<Item = CudaVersion>,
) -> Option<(CudaVersion, CudaVersion)> {
    let first = versions.next()?;
    Some((first, versions.next_back().unwrap_or(first)))
}

/// Returns the newer branches that NVIDIA still supports, and the last one for the GPUs.
fn list_later_branches<'a>(
    catalog: &'a Catalog,
    machine: &Machine,
) -> impl Iterator<Item = &'a Branch> {
    let own = rules::find_branch(catalog, machine).map_or(u16::MAX, |branch| branch.number);
    let last = rules::get_driver_range(catalog, machine).1.number;
    catalog.branches().iter().filter(move |branch| {
        branch.number > own
            && (branch.number == last
                || (branch.number < last && catalog.is_branch_supported(branch)))
    })
}
