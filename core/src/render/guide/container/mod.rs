//! The guide to the nvidia/cuda images.

mod dockerfile;
mod engines;
mod start_check;

use super::{
    context::GuideContext,
    hardware,
    model::{Candidate, Guide, Setting},
};
use crate::{
    catalog::setup::Image,
    input::{
        setup::{ImageFlavour, SetupRequest},
        site::Engine,
    },
    rules::sources,
    types::{Cause, Finding, SetupFinding, Status, Verdict},
};

pub(super) fn build_guide(context: &GuideContext) -> Guide {
    let GuideContext { catalog, machine, request, .. } = *context;
    if let Some(failure) = hardware::check_installed_driver(context) {
        return Guide::new(
            "No image can use the GPU of this machine in its current state.",
            failure,
        );
    }
    if machine.is_jetson() {
        let finding =
            Finding::new(Status::Unknown, SetupFinding::NoJetsonImage).with_source(sources::TEGRA);
        return Guide::new("A Jetson needs an image made for its JetPack.", vec![finding]);
    }
    let flavour = select_flavour(request);
    // Docker needs root access, which the users of a cluster do not have.
    let engine = request
        .site
        .as_ref()
        .map_or(Engine::Docker, |site| site.profile.containers.unwrap_or(Engine::Apptainer));
    let check_image = |image| {
        let tag = format_tag(request, image, flavour);
        let commands = engines::build_run_step(engine, &tag).commands;
        (image, Candidate::new(tag, start_check::check_image(catalog, machine, image), commands))
    };
    let images = context
        .tables()
        .images()
        .iter()
        .filter(|it| !needs_cudnn(request) || it.cudnn_tag.is_some());
    let checked: Vec<_> = images.map(check_image).collect();
    let versions: Vec<_> = checked.iter().map(|(image, _)| image.cuda()).collect();
    let requested = checked.iter().filter(|(image, _)| request.install.allows_cuda(image.cuda()));
    // An image that the driver supports is better than one that only matches the frameworks' CUDA.
    let best = context.select_best(requested, |(image, Candidate { verdict, .. })| {
        let is_start_limited =
            verdict.findings.iter().any(|it| it.cause() == Cause::StartCheck && it.is_problem());
        ((!is_start_limited).then(|| image.cuda()), verdict.status)
    });
    let settings = vec![
        Setting::new("image", "Image", ImageFlavour::list_options(), flavour.name()),
        context.build_toolkit_setting(&versions),
    ];
    let guide = match best {
        Some((image, candidate)) => build_image_guide(context, image, candidate, engine),
        None => {
            let (toolkit, with_cudnn) = (request.install.toolkit, needs_cudnn(request));
            let kind = SetupFinding::UnconfirmedImage { toolkit, with_cudnn, confirmed: versions };
            Guide::new(
                "There is no confirmed image for that toolkit.",
                vec![Finding::new(Status::Unknown, kind)],
            )
        }
    };
    let candidates = checked.into_iter().rev().map(|(_, candidate)| candidate).collect();
    Guide { candidates, settings, ..guide }
}

/// Frameworks install their own cuDNN.
fn needs_cudnn(request: &SetupRequest) -> bool {
    request.install.with_cudnn && !request.has_frameworks()
}

fn select_flavour(request: &SetupRequest) -> ImageFlavour {
    match request.flavour {
        // No base image includes cuDNN.
        Some(ImageFlavour::Base) if needs_cudnn(request) => ImageFlavour::Runtime,
        Some(flavour) => flavour,
        None if request.has_frameworks() => ImageFlavour::Base,
        None => ImageFlavour::Devel,
    }
}

/// Prefers the host's distribution, since Apptainer needs similar glibc versions in host and image.
fn select_base_distro<'a>(request: &SetupRequest, image: &'a Image) -> &'a str {
    let is_host = |id: &&String| request.distro.is_some_and(|host| host.id == **id);
    image.systems.iter().find(is_host).unwrap_or(&image.systems[0])
}

fn format_tag(request: &SetupRequest, image: &Image, flavour: ImageFlavour) -> String {
    let cudnn = image
        .cudnn_tag
        .as_ref()
        .filter(|_| needs_cudnn(request))
        .map_or_default(|tag| format!("{tag}-"));
    format!(
        "nvidia/cuda:{}-{cudnn}{}-{}",
        image.release,
        flavour.name(),
        select_base_distro(request, image)
    )
}

fn build_image_guide(
    context: &GuideContext,
    image: &Image,
    candidate: &Candidate,
    engine: Engine,
) -> Guide {
    let request = context.request;
    let (tag, mut verdict) = (&candidate.name, candidate.verdict.clone());
    if verdict.status == Status::Fails {
        replace_dropped_gpu_fix(context, &mut verdict);
        return Guide::new(format!("{tag} does not work on this machine."), verdict);
    }
    if let Some(site) = request.site.as_ref().filter(|site| site.profile.containers.is_none()) {
        let kind = SetupFinding::EngineAssumed { site_name: site.profile.name.to_string() };
        verdict.extend([Finding::new(Status::Limited, kind)]);
    }
    let mut steps = engines::list_steps(context, engine, tag);
    if request.has_frameworks() {
        let base_distro = context.tables().find_distro(select_base_distro(request, image));
        let plan = dockerfile::plan_in_image(context, base_distro.and_then(|distro| distro.glibc));
        let step = dockerfile::build_frameworks_step(context.catalog, &plan, tag);
        steps.extend(step.map(|step| step.into_optional_if(engine != Engine::Docker)));
        verdict.extend(plan.verdict.findings.into_iter().filter(|it| it.status != Status::Works));
        if verdict.status == Status::Fails {
            return Guide::new(
                "Your frameworks do not work in a container on this machine.",
                verdict,
            );
        }
    } else {
        let tags =
            [ImageFlavour::Devel, ImageFlavour::Runtime].map(|it| format_tag(request, image, it));
        steps.extend(dockerfile::build_own_code_step(context, image, tags));
    }
    let contents = match select_flavour(request) {
        ImageFlavour::Base if request.has_frameworks() => {
            "Your frameworks include their own libraries, so the small base image is enough."
        }
        ImageFlavour::Base => "It contains only the CUDA runtime.",
        ImageFlavour::Runtime => "It contains the maths libraries and NCCL, and no compiler.",
        ImageFlavour::Devel => {
            "It contains nvcc and the headers. The runtime image is enough to run what you build."
        }
    };
    Guide::new(format!("Use {tag}. {contents}"), verdict).with_steps(steps)
}

/// The usual fix for a dropped GPU names an older toolkit, for which there may be no image.
fn replace_dropped_gpu_fix(context: &GuideContext, verdict: &mut Verdict) {
    let oldest = context.tables().images()[0].cuda();
    if !context.check_toolkit(context.machine, oldest).has_cause(Cause::GpuDropped) {
        return;
    }
    let fix = format!(
        "The oldest confirmed image, of CUDA {oldest}, does not support it either. Use an older toolkit outside a container."
    );
    for finding in verdict.findings.iter_mut().filter(|it| it.cause() == Cause::GpuDropped) {
        finding.replace_fix(fix.clone(), Vec::new());
    }
}
