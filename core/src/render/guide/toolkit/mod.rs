//! The guide to a system-wide toolkit and cuDNN.

mod cudnn;
mod linux;
mod offers;
mod windows;

use self::offers::{ToolkitOffer, has_requested_offer, list_offers};
use super::{
    context::GuideContext,
    environment, hardware, jetson,
    model::{Guide, Setting, Step},
    modules,
};
use crate::{
    catalog::setup::Distro,
    input::{
        Machine,
        setup::{InstallMethod, ShellDialect},
        site::Name,
    },
    rules::{self, sources},
    types::{CudaVersion, Finding, Platform, SetupFinding, Status, UnconfirmedToolkit, Verdict},
};

pub(super) fn build_guide(context: &GuideContext) -> Guide {
    let GuideContext { machine, request, .. } = *context;
    if machine.is_jetson() {
        return jetson::build_guide(context).with_findings(report_other_jetson_toolkit(context));
    }
    if let Some(failure) = hardware::check_installed_driver(context) {
        return Guide::new("No toolkit works on this machine in its current state.", failure);
    }
    // The users of a cluster have no root access. Naming a method requests the installer's steps.
    if let Some(site) = &request.site
        && request.method.is_none()
        && site.profile.modules.iter().any(Name::is_toolkit)
    {
        let guide = modules::build_guide(context);
        let headline =
            format!("On {}, the toolkit is a module. {}", site.profile.name, guide.headline);
        return Guide { headline, ..guide };
    }
    if let Some(finding) = context.report_unknown_distro() {
        return Guide::new("There are no confirmed steps for this distribution.", vec![finding])
            .with_settings(vec![context.build_distro_setting(None)]);
    }
    let is_windows = machine.platform == Platform::Win64;
    let method = match request.method {
        // Only the local installers of Windows are confirmed for every release.
        None | Some(InstallMethod::Runfile) if is_windows => InstallMethod::Local,
        method => method.unwrap_or(InstallMethod::Network),
    };
    let distro = (!is_windows)
        .then(|| context.select_distro(|it| has_requested_offer(context, Some(it), method)));
    let offers = list_offers(context, distro, method);
    let requested = offers.iter().copied().filter(|offer| offer.satisfies(request));
    let evaluate_offer = |offer: &ToolkitOffer| {
        (Some(offer.cuda()), check_installed_toolkit(context, distro, offer.cuda()).status)
    };
    let guide = match context.select_best(requested, evaluate_offer) {
        Some(offer) => build_install_guide(context, distro, method, offer),
        None => build_unconfirmed_guide(context, distro, method, &offers),
    };
    guide
        .with_findings(distro.and_then(|distro| context.report_assumed_distro(distro)))
        .with_settings(list_settings(context, distro, method, &offers))
}

/// Returns a finding if the requested toolkit is not that of the Jetson's JetPack.
fn report_other_jetson_toolkit(context: &GuideContext) -> Option<Finding> {
    let cuda = context.catalog.find_jetpack(context.machine.jetpack?)?.cuda;
    let finding = Finding::new(Status::Unknown, SetupFinding::OnlyJetPackToolkit { cuda });
    (!context.request.install.allows_cuda(cuda)).then(|| finding.with_source(sources::TEGRA))
}

/// Returns the machine after the steps, which install an accepted compiler.
fn get_prepared_machine(context: &GuideContext, distro: Option<&Distro>) -> Machine {
    Machine { gcc: None, glibc: context.get_glibc(distro), ..context.machine.clone() }
}

fn check_installed_toolkit(
    context: &GuideContext,
    distro: Option<&Distro>,
    cuda: CudaVersion,
) -> Verdict {
    context.check_toolkit(&get_prepared_machine(context, distro), cuda)
}

fn build_install_guide(
    context: &GuideContext,
    distro: Option<&Distro>,
    method: InstallMethod,
    offer: ToolkitOffer,
) -> Guide {
    let GuideContext { machine, request, .. } = *context;
    let (platform, cuda) = (machine.platform, offer.cuda());
    let system = distro.map_or("Windows", |distro| &distro.title);
    let mut verdict = check_installed_toolkit(context, distro, cuda);
    let conda_toolkit =
        distro.and_then(|distro| suggest_unpackaged_toolkit(context, distro, &mut verdict));
    if verdict.status == Status::Fails {
        let headline = match conda_toolkit.filter(|_| request.install.toolkit.is_none()) {
            Some(cuda) => format!(
                "No system-wide toolkit for {system} works on this machine. Use CUDA {cuda} in a conda environment."
            ),
            None => format!("CUDA {cuda} does not work on this machine."),
        };
        return Guide::new(headline, verdict);
    }
    let mut steps = match distro {
        Some(distro) => {
            verdict.extend(linux::list_findings(context, distro, offer));
            linux::list_steps(context, distro, offer)
        }
        None => windows::list_steps(context.catalog, method, offer),
    };
    steps.push(environment::build_system_step(request.dialect, platform, cuda));
    let with_cudnn = request.install.with_cudnn;
    match cudnn::build_step(context, distro.filter(|_| method == InstallMethod::Network), cuda) {
        Some(step) => steps.push(step.into_optional_if(!with_cudnn)),
        None if with_cudnn => {
            verdict.extend([Finding::new(Status::Unknown, SetupFinding::NoSystemCudnn { cuda })])
        }
        None => {}
    }
    steps.push(environment::build_conda_step(request.dialect, platform, cuda));
    let mut introduction = "You need a system-wide toolkit only to compile CUDA code. Prebuilt frameworks need only the driver.";
    match context.plan_frameworks(machine) {
        Some(plan) if plan.verdict.status.is_usable() => {
            introduction = "You need no system-wide toolkit: your frameworks include their own CUDA libraries.";
            let step = Step::new("no-toolkit", "Stop here unless you compile")
                .with_description(plan.headline)
                .with_description("For the install commands, open Explore or run cudafit advise. They need no toolkit and no root access.");
            steps.insert(0, step);
        }
        Some(plan) => {
            let kind = SetupFinding::ToolkitCannotFixFrameworks { plan_headline: plan.headline };
            verdict.extend([Finding::new(Status::Limited, kind)]);
        }
        None => {}
    }
    let headline = format!(
        "{introduction} To compile your own code, install CUDA {} on {system}.",
        offer.format_version()
    );
    Guide::new(headline, verdict).with_steps(steps)
}

/// If no toolkit of `distro` works, makes the first problem's fix name one that does, and where to
/// get it. Returns that toolkit if it comes from conda-forge.
fn suggest_unpackaged_toolkit(
    context: &GuideContext,
    distro: &Distro,
    verdict: &mut Verdict,
) -> Option<CudaVersion> {
    let problem = verdict.findings.iter_mut().find(|finding| finding.is_problem())?;
    let machine = &get_prepared_machine(context, Some(distro));
    let is_working = |cuda: &CudaVersion| {
        context.check_toolkit(machine, *cuda).status_given_input() == Status::Works
    };
    if context.tables().list_distro_toolkits(distro, machine.platform).iter().any(is_working) {
        return None;
    }
    let conda_toolkit = context.list_working_conda_toolkits().next();
    let cuda =
        conda_toolkit.or_else(|| context.catalog.list_toolkit_versions().rfind(is_working))?;
    let reason = match machine
        .glibc
        .filter(|_| rules::find_glibc_clash(context.catalog, machine, cuda).is_some())
    {
        Some(glibc) => format!("a system-wide install of it does not compile with glibc {glibc}"),
        None => format!("no source confirms a package of it for {}", distro.title),
    };
    let alternative = match conda_toolkit {
        Some(_) => format!(
            "Install it in a conda environment. For the command, open Explore or run cudafit advise --toolkit {cuda}."
        ),
        None => "It needs another distribution, on the machine or in a container.".into(),
    };
    let fix = format!("CUDA {cuda} fits the GPU and the driver, but {reason}. {alternative}");
    match problem.status {
        Status::Fails => problem.replace_fix(fix, Vec::new()),
        _ => problem.prefer_fix(fix, Vec::new()),
    }
    conda_toolkit
}

/// For a request that none of `offers` satisfies.
fn build_unconfirmed_guide(
    context: &GuideContext,
    distro: Option<&Distro>,
    method: InstallMethod,
    offers: &[ToolkitOffer],
) -> Guide {
    let requested = context.request.exact_toolkit();
    let same_toolkit = offers.iter().filter(|offer| Some(offer.cuda()) == requested);
    let mut other_versions: Vec<_> = same_toolkit.map(ToolkitOffer::format_version).collect();
    if other_versions.is_empty() {
        other_versions.extend(offers.iter().map(|offer| offer.cuda().to_string()));
    }
    other_versions.dedup();
    let methods =
        InstallMethod::ALL.iter().filter(|other| has_requested_offer(context, distro, **other));
    let distros = (context.tables().distros().iter())
        .filter(|other| distro.is_some() && has_requested_offer(context, Some(other), method));
    let toolkit = UnconfirmedToolkit {
        version: context.request.format_toolkit(),
        distro_title: distro.map(|distro| distro.title.clone()),
        platform: context.machine.platform,
        method: method.name(),
        other_versions,
        other_methods: methods.map(|other| other.name()).collect(),
        other_distros: distros.map(|other| other.id.clone()).collect(),
    };
    let headline = format!("There are no confirmed steps to install {toolkit}.");
    let finding =
        Finding::new(Status::Unknown, SetupFinding::UnconfirmedToolkit(Box::new(toolkit)));
    Guide::new(
        headline,
        requested.map_or_default(|cuda| check_installed_toolkit(context, distro, cuda)),
    )
    .with_findings([finding.with_source(sources::INSTALL)])
}

fn list_settings(
    context: &GuideContext,
    distro: Option<&Distro>,
    method: InstallMethod,
    offers: &[ToolkitOffer],
) -> Vec<Setting> {
    let is_linux = distro.is_some();
    let methods = InstallMethod::list_options()
        .filter(|(name, _)| is_linux || *name != InstallMethod::Runfile.name());
    let settings = [
        is_linux.then(|| context.build_distro_setting(distro)),
        Some(Setting::new("method", "Method", methods, method.name())),
        Some(context.build_toolkit_setting(offers.iter().map(ToolkitOffer::format_version))),
        is_linux.then(|| {
            Setting::new(
                "shell",
                "Shell",
                ShellDialect::list_options(),
                context.request.dialect.name(),
            )
        }),
    ];
    settings.into_iter().flatten().collect()
}
