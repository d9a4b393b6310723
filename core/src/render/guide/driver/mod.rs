//! The driver guide: which branch, which kernel modules, and how to install them.

mod check;
mod compat;
mod linux;
mod nvswitch;
mod requirements;
mod windows;

use self::requirements::{DriverRequirements, DriverSource};
use super::{
    context::GuideContext,
    hardware, jetson,
    model::{Guide, Step},
};
use crate::{
    catalog::Branch,
    input::Machine,
    rules::{self, sources},
    types::{BranchLifetime, Finding, SetupFinding, Status, Verdict},
};

pub(super) fn build_guide(context: &GuideContext) -> Guide {
    if context.machine.is_jetson() {
        return jetson::build_guide(context);
    }
    if let Some(failure) = hardware::check_hardware(context) {
        return Guide::new("No NVIDIA driver supports this machine.", failure);
    }
    let requirements = DriverRequirements::new(context);
    if context.machine.platform.uses_windows_driver() {
        let branch = requirements.select_any_branch();
        let steps = windows::list_steps(context.machine.platform, branch);
        return assemble_guide(context, &requirements, branch, steps);
    }
    match context.report_unknown_distro() {
        None => build_linux_guide(context, &requirements),
        Some(reason) => build_manual_guide(context, &requirements, reason)
            .with_settings(vec![context.build_distro_setting(None)]),
    }
}

fn build_linux_guide(context: &GuideContext, requirements: &DriverRequirements) -> Guide {
    let distro = context.select_distro(|distro| !requirements.list_sources(distro).is_empty());
    let settings = vec![context.build_distro_setting(Some(distro))];
    let sources = requirements.list_sources(distro);
    let Some(branch) = sources.first().map(DriverSource::branch) else {
        let kind = SetupFinding::NoDriverPackage { distro_title: distro.title.clone() };
        return build_manual_guide(context, requirements, Finding::new(Status::Unknown, kind))
            .with_settings(settings);
    };
    let steps = linux::list_steps(context.machine, requirements, distro, &sources);
    let mut guide = assemble_guide(context, requirements, branch, steps);
    let steps = std::mem::take(&mut guide.steps);
    let compat_step = compat::build_step(context, distro).filter(|_| !steps.is_empty());
    guide
        .with_steps(compat_step.into_iter().chain(steps))
        .with_findings(context.report_assumed_distro(distro))
        .with_settings(settings)
}

/// Names the branch to install where no command for it is confirmed, which `reason` explains.
fn build_manual_guide(
    context: &GuideContext,
    requirements: &DriverRequirements,
    reason: Finding,
) -> Guide {
    let branch = requirements.select_any_branch();
    let install = Step::new("install", format!("Install driver {}", branch.number))
        .with_description(format!(
            "Use your distribution's package of it, or NVIDIA's installer from {}.",
            windows::DRIVER_DOWNLOAD_URL
        ));
    let mut steps = vec![install, check::build_step(context.machine.platform, branch)];
    if let Some(model) = requirements.nvswitch {
        steps.extend([nvswitch::build_detection_step(model), nvswitch::build_manual_step(model)]);
    }
    assemble_guide(context, requirements, branch, steps).with_findings([reason])
}

/// Checks the requested toolkit and frameworks with the driver of `machine`.
fn check_driver(context: &GuideContext, machine: &Machine) -> Vec<Finding> {
    let mut findings = rules::check_machine(context.catalog, machine).findings;
    let machine = Machine { gcc: None, msvc: None, ..machine.clone() };
    if let Some(cuda) = context.request.oldest_toolkit() {
        findings.extend(context.check_toolkit(&machine, cuda).findings);
    }
    if let Some(plan) = context.plan_frameworks(&machine) {
        findings.extend(plan.verdict.findings.into_iter().filter(|it| it.status != Status::Works));
    }
    findings
}

/// Returns the guide whose `steps` install `branch`. They are optional if the installed driver works.
fn assemble_guide(
    context: &GuideContext,
    requirements: &DriverRequirements,
    branch: &Branch,
    steps: Vec<Step>,
) -> Guide {
    let GuideContext { catalog, machine, request, .. } = *context;
    let current_findings = check_driver(context, machine);
    let nvswitch_note = requirements.nvswitch.map(nvswitch::report_requirement);
    let has_no_problem = current_findings.iter().all(|finding| finding.status == Status::Works);
    let installed = rules::find_branch(catalog, machine);
    if let Some(installed) =
        installed.filter(|it| has_no_problem && catalog.is_branch_supported(it))
    {
        let headline = format!(
            "Keep driver {}. It supports up to CUDA {}.",
            installed.number, installed.max_cuda
        );
        let optional_steps =
            steps.into_iter().filter(|step| step.id != check::STEP_ID).map(Step::into_optional);
        return Guide::new(headline, current_findings)
            .with_findings([report_lifetime(context, requirements, installed)])
            .with_findings(nvswitch_note)
            .with_steps(
                [check::build_step(machine.platform, installed)].into_iter().chain(optional_steps),
            );
    }
    let mut verdict = Verdict::from(check_driver(context, &machine.with_branch(branch)));
    verdict.extend([report_lifetime(context, requirements, branch)]);
    verdict.extend(explain_replacement(context, current_findings));
    verdict.extend(nvswitch_note);
    verdict.extend(request.site.iter().map(|site| {
        Finding::new(
            Status::Limited,
            SetupFinding::DriverNeedsAdministrator { site_name: site.profile.name.to_string() },
        )
    }));
    if machine.gpus.is_empty() {
        let kind = SetupFinding::MissingGpu {
            branch: branch.number,
            oldest_capability: branch.oldest_capability,
        };
        verdict.extend([Finding::new(Status::Limited, kind).with_source(sources::MATRIX)]);
    }
    if verdict.status == Status::Fails {
        return Guide::new("No driver makes this work.", verdict);
    }
    let variant = if machine.platform.uses_windows_driver() {
        "for Windows"
    } else if requirements.uses_open_modules(branch) {
        "with the open kernel modules"
    } else {
        "with the proprietary kernel modules"
    };
    let headline = format!(
        "Install driver {} {variant}. It supports up to CUDA {}.",
        branch.number, branch.max_cuda
    );
    Guide::new(headline, verdict).with_steps(steps)
}

fn get_lifetime(context: &GuideContext, branch: &Branch) -> BranchLifetime {
    let date = branch.end_of_life.clone();
    match context.catalog.is_branch_supported(branch) {
        true => BranchLifetime::SupportedUntil(date),
        false if date.is_empty() => BranchLifetime::Unknown,
        false => BranchLifetime::EndedOn(date),
    }
}

fn report_lifetime(
    context: &GuideContext,
    requirements: &DriverRequirements,
    branch: &Branch,
) -> Finding {
    let lifetime = get_lifetime(context, branch);
    let status = if matches!(lifetime, BranchLifetime::EndedOn(_)) {
        Status::Limited
    } else {
        Status::Works
    };
    let is_last_for_gpus =
        branch == requirements.last_branch && Some(branch) != context.catalog.branches().last();
    Finding::new(
        status,
        SetupFinding::BranchLifetime { branch: branch.number, lifetime, is_last_for_gpus },
    )
    .with_source(&branch.source)
}

/// Returns the worst problem with the installed driver as a note, since the steps remove it.
fn explain_replacement(context: &GuideContext, current_findings: Vec<Finding>) -> Option<Finding> {
    if let Some(worst) =
        current_findings.into_iter().filter(Finding::is_problem).max_by_key(|it| it.status)
    {
        return Some(Finding::note(SetupFinding::InstalledDriverProblem(worst.kind)));
    }
    let installed = rules::find_branch(context.catalog, context.machine)?;
    let BranchLifetime::EndedOn(end_of_life) = get_lifetime(context, installed) else {
        return None;
    };
    Some(Finding::note(SetupFinding::InstalledBranchEnded {
        branch: installed.number,
        end_of_life,
    }))
}
