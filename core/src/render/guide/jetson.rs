//! JetPack contains the driver, the toolkit and cuDNN, so one guide covers all three on a Jetson.

use super::{
    context::GuideContext,
    environment,
    linux::APT_UPDATE,
    model::{Guide, Step},
};
use crate::{
    catalog::JetPackRelease,
    input::Machine,
    rules::{self, sources},
    types::{Finding, SetupFinding, Status, Verdict, text::format_list},
};

fn list_supported_jetpacks<'a>(
    context: &GuideContext<'a>,
) -> impl DoubleEndedIterator<Item = &'a JetPackRelease> {
    let gpus = &context.machine.gpus;
    let jetpacks = context.catalog.jetpacks().iter();
    jetpacks.filter(|release| gpus.iter().all(|gpu| release.capabilities.contains(&gpu.capability)))
}

/// Returns a Jetson's JetPack, or the newest that it supports if none was given.
pub(super) fn select_jetpack<'a>(context: &GuideContext<'a>) -> Option<&'a JetPackRelease> {
    match context.machine.jetpack {
        Some(version) => context.catalog.find_jetpack(version),
        None => {
            list_supported_jetpacks(context).next_back().filter(|_| context.machine.is_jetson())
        }
    }
}

pub(super) fn build_guide(context: &GuideContext) -> Guide {
    let Some(release) = select_jetpack(context) else {
        let verdict = rules::check_machine(context.catalog, context.machine);
        return Guide::new("A Jetson gets its driver from JetPack.", verdict)
            .with_findings([Finding::new(Status::Unknown, SetupFinding::UnknownJetPack)]);
    };
    let JetPackRelease { version, cuda, .. } = *release;
    let headline = format!(
        "A Jetson gets its driver from JetPack, never from a desktop package. JetPack {version} includes CUDA {cuda}."
    );
    let guide = Guide::new(headline, check_jetpack(context, release));
    if guide.verdict.status == Status::Fails {
        return guide;
    }
    let supported = format_list(list_supported_jetpacks(context).map(|it| it.version), "or");
    let identify = Step::new("identify", "Check the installed JetPack")
        .with_description(format!("To change the major version, flash the Jetson with NVIDIA's SDK Manager. It supports JetPack {supported}."))
        .with_commands(["cat /etc/nv_tegra_release"])
        .with_expected_output(format!("Release and revision {}, for JetPack {version}.", format_list(&release.l4t, "or")));
    let install = Step::new("install", "Install JetPack's toolkit and cuDNN")
        .with_commands([APT_UPDATE, "sudo apt-get -y install nvidia-jetpack"])
        .with_commands(["/sbin/ldconfig -p | grep libcuda.so"])
        .with_expected_output(
            "apt installs CUDA, cuDNN and TensorRT. Then the path of libcuda.so.1.",
        );
    let variables =
        environment::build_system_step(context.request.dialect, context.machine.platform, cuda);
    guide.with_steps([identify, install, variables])
}

/// Checks the machine with `release` installed.
fn check_jetpack(context: &GuideContext, release: &JetPackRelease) -> Verdict {
    let jetpack = release.version;
    let flashed = Machine { jetpack: Some(jetpack), gcc: None, ..context.machine.clone() };
    let mut verdict =
        context.check_toolkit(&flashed, context.request.exact_toolkit().unwrap_or(release.cuda));
    if context.machine.jetpack.is_none() {
        verdict.extend([Finding::new(Status::Limited, SetupFinding::JetPackAssumed { jetpack })]);
    }
    if let Some(plan) =
        context.plan_frameworks(&flashed).filter(|it| it.verdict.status != Status::Works)
    {
        // The steps still install JetPack, so the plan does not make this guide fail.
        let status = plan.verdict.status.min(Status::Unknown);
        verdict.extend([Finding::new(
            status,
            SetupFinding::JetPackLacksFrameworks { plan_headline: plan.headline },
        )]);
    }
    if !release.upgrades.is_empty() {
        let kind = SetupFinding::JetPackUpgrades { versions: release.upgrades.clone() };
        verdict.extend([Finding::note(kind).with_source(sources::TEGRA)]);
    }
    verdict
}
