//! Combinations of GPUs that no single driver installation supports.

use super::context::GuideContext;
use crate::{
    input::Machine,
    rules,
    types::{Finding, Status, Verdict},
};

/// Returns the failure that no change of driver removes, with all the GPUs in one machine.
pub(super) fn check_hardware(context: &GuideContext) -> Option<Verdict> {
    check_driver_range(context)
        .or_else(|| Some(vec![rules::find_kernel_module_conflict(context.machine)?].into()))
}

/// Returns the failure of the machine without its driver. The findings on the installed driver
/// would name a branch for one GPU that the other GPU cannot use.
fn check_driver_range(context: &GuideContext) -> Option<Verdict> {
    find_failure(context, &context.machine.with_driver(None))
}

fn find_failure(context: &GuideContext, machine: &Machine) -> Option<Verdict> {
    Some(rules::check_machine(context.catalog, machine)).filter(|it| it.status == Status::Fails)
}

/// Like `check_driver_range`, unless the nodes of a cluster were given drivers of their own.
pub(super) fn check_shared_driver(context: &GuideContext) -> Option<Verdict> {
    context.machine.node_drivers.is_empty().then(|| check_driver_range(context)).flatten()
}

/// Returns the failure that stops a guide which keeps the installed driver. The nodes of a cluster
/// can load different kernel modules.
pub(super) fn check_installed_driver(context: &GuideContext) -> Option<Verdict> {
    let failure =
        if is_cluster(context) { check_shared_driver(context) } else { check_hardware(context) };
    failure.or_else(|| find_failure(context, context.machine))
}

fn is_cluster(context: &GuideContext) -> bool {
    context.machine.is_cluster() || !context.request.modules.is_empty()
}

/// One program can contain code for GPUs that cannot share a machine, so compiling is only `limited`.
pub(super) fn require_separate_machines(context: &GuideContext) -> Option<Finding> {
    let mut conflict =
        rules::require_separate_machines(context.machine).filter(|_| !is_cluster(context))?;
    conflict.replace_fix(
        "The program runs on both GPUs only if they are in different machines.".into(),
        Vec::new(),
    );
    Some(conflict)
}
