//! One repair for a whole environment, with the installer that the environment uses.

mod removal;
mod selection;

use std::{slice, sync::Arc};

use super::Resolution;
use crate::{
    catalog::Framework,
    input::{InstallRequest, report::EnvironmentKind},
    rules::diagnosis::{CandidateFinding, DiagnosisContext, InstalledFramework},
    types::{Ecosystem, Finding, Installer, Requirement, Status},
};

#[derive(Debug, Default)]
pub struct RepairPlan {
    /// In the order in which they must run.
    pub steps: Vec<RepairStep>,
    /// The indices of the findings whose repair depends on an unknown GPU or driver.
    pub deferred_indices: Vec<usize>,
}

#[derive(Debug)]
pub struct RepairStep {
    /// For each repaired framework, the index of its first finding.
    pub finding_indices: Vec<usize>,
    pub installer: Installer,
    /// The packages to uninstall before `action`.
    pub removals: Vec<String>,
    pub action: RepairAction,
}

#[derive(Debug)]
pub enum RepairAction {
    /// Reinstalls one wheel without its dependencies, since the removal deletes its files.
    Restore(Requirement),
    Install(InstallRequest, Box<Resolution>),
}

/// A framework that needs a new install.
struct RepairTarget<'a> {
    framework: &'a Arc<Framework>,
    /// `None` if only an error message names it.
    installed: Option<&'a InstalledFramework<'a>>,
    /// The index of the first of `findings` among all findings.
    first_index: usize,
    findings: Vec<&'a Finding>,
}

/// Returns the steps that resolve the repairable findings among `ranked`.
pub fn plan_repair(context: &DiagnosisContext, ranked: &[CandidateFinding]) -> RepairPlan {
    let mut plan = RepairPlan::default();
    let mut targets = Vec::new();
    let is_machine_known = context.machine.list_missing_fields().is_empty();
    for target in list_targets(context, ranked) {
        if let Some(step) = removal::plan_cpu_wheel_removal(context, &target) {
            plan.steps.push(step);
        } else if target.installed.is_none()
            && !is_machine_known
            && target.findings[0].status == Status::Fails
        {
            // With neither the install nor the machine known, any command would be a guess.
            plan.deferred_indices.push(target.first_index);
        } else {
            targets.push(target);
        }
    }
    plan.steps.extend(plan_installs(context, targets));
    plan
}

fn list_targets<'a>(
    context: &'a DiagnosisContext,
    ranked: &'a [CandidateFinding],
) -> Vec<RepairTarget<'a>> {
    let mut targets: Vec<RepairTarget> = Vec::new();
    for (first_index, candidate) in ranked.iter().enumerate() {
        let Some(framework) = candidate.framework.filter(|_| candidate.is_repairable) else {
            continue;
        };
        match targets.iter_mut().find(|target| target.framework == framework) {
            Some(target) => target.findings.push(&candidate.finding),
            None => {
                let (installed, findings) =
                    (context.find_installed(framework), vec![&candidate.finding]);
                targets.push(RepairTarget { framework, installed, first_index, findings });
            }
        }
    }
    targets
}

/// Returns one step for the conda packages and one for the wheels, since no installer manages both.
fn plan_installs(context: &DiagnosisContext, targets: Vec<RepairTarget>) -> Vec<RepairStep> {
    let (wheel_targets, conda_targets): (Vec<_>, Vec<_>) =
        (targets.into_iter()).partition(|target| {
            find_installer(context, target.installed).ecosystem() == Ecosystem::Pip
        });
    let mut steps = Vec::new();
    let mut planned_frameworks: Vec<String> = Vec::new();
    for targets in [conda_targets, wheel_targets] {
        let Some(first) = targets.first() else { continue };
        let installer = find_installer(context, first.installed);
        let Some((request, resolution, finding_indices)) =
            selection::select_builds(context, installer, &targets)
        else {
            continue;
        };
        let frameworks = resolution.builds.iter().map(|build| &build.framework);
        if frameworks.clone().all(|framework| !planned_frameworks.contains(framework)) {
            planned_frameworks.extend(frameworks.cloned());
            let removals = removal::list_obsolete_packages(context, installer, &resolution);
            let action = RepairAction::Install(request, Box::new(resolution));
            steps.push(RepairStep { finding_indices, installer, removals, action });
        }
    }
    steps
}

/// Returns the installer that the input shows. An environment's manager is used only if it installs
/// the kind of package that `installed` is.
fn find_installer(context: &DiagnosisContext, installed: Option<&InstalledFramework>) -> Installer {
    let reports = installed.map_or(context.reports, |it| slice::from_ref(it.report));
    let manager: Option<Installer> =
        reports.iter().find_map(|it| it.environment.manager.as_ref()?.value.parse().ok());
    let Some(installed) = installed else { return manager.unwrap_or(Installer::Pip) };
    let is_from_uv = installed.packages.iter().any(|it| it.installer.as_deref() == Some("uv"));
    // A venv can see a conda environment's packages, and conda cannot install into it.
    let kind = installed.report.environment.kind.as_ref().map(|kind| kind.value);
    let is_wheel = installed.is_wheel() || kind == Some(EnvironmentKind::Venv);
    match manager {
        Some(manager) if (manager.ecosystem() == Ecosystem::Pip) == is_wheel => manager,
        _ if !is_wheel => Installer::Conda,
        _ if is_from_uv => Installer::Uv,
        _ => Installer::Pip,
    }
}

/// Whether `installer` can apply `resolution` to the active environment.
fn installs_in_place(installer: Installer, resolution: &Resolution) -> bool {
    installer.ecosystem() == Ecosystem::Conda || resolution.conda.is_empty()
}
