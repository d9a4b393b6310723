//! A Dockerfile for the requested frameworks, or for one's own code.

use crate::{
    catalog::{Catalog, Libraries, setup::Image},
    input::{InstallRequest, Machine},
    render::{
        Manifest, Plan, Shell,
        guide::{
            compile_flags::CompileTargets,
            context::GuideContext,
            model::{GeneratedFile, Step},
        },
    },
    types::{Ecosystem, GlibcVersion, Installer, Platform},
};

const BUILD_COMMAND: &str = "docker build -t cuda-app .";
const RUN_COMMAND: &str = "docker run --rm --gpus all cuda-app";
/// The image's library path without its toolkit, whose runtime would shadow the frameworks'.
const DRIVER_LIBRARY_PATH: &str = "/usr/local/nvidia/lib:/usr/local/nvidia/lib64";

fn create_step(title: &str, lines: &[String]) -> Step {
    let file = GeneratedFile { name: "Dockerfile", text: lines.join("\n") + "\n" };
    Step { file: Some(file), ..Step::new("dockerfile", title) }
}

/// Plans the frameworks for a Linux image with `glibc`, which has no GPU while it is built.
pub(super) fn plan_in_image(context: &GuideContext, glibc: Option<GlibcVersion>) -> Plan {
    let (host, request) = (context.machine, &context.request.install);
    let platform = if host.platform == Platform::Win64 { Platform::Wsl } else { host.platform };
    let container = Machine {
        platform,
        glibc,
        gcc: None,
        msvc: None,
        cudnn: None,
        compat: None,
        ..host.clone()
    };
    let plan_with = |installer| {
        let request = InstallRequest { installer, no_gpu_here: true, ..request.clone() };
        (context.plan)(context.catalog, &container, &request)
    };
    // uv and micromamba are single binaries, which a Dockerfile can copy from their images.
    let with_uv =
        (request.installer.ecosystem() == Ecosystem::Pip).then(|| plan_with(Installer::Uv));
    with_uv
        .filter(|plan| plan.installer == Installer::Uv)
        .unwrap_or_else(|| plan_with(Installer::Micromamba))
}

/// `None` if `plan` installs nothing.
pub(super) fn build_frameworks_step(catalog: &Catalog, plan: &Plan, tag: &str) -> Option<Step> {
    let Manifest { name, text, command } = plan.file.as_ref()?;
    let channel = &catalog.get_default_channel(Ecosystem::Conda).names[0];
    let mut lines = vec![
        format!("FROM {tag}"),
        "# Some frameworks compile small host programs as they run.".into(),
        "RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates g++ && rm -rf /var/lib/apt/lists/*".into(),
        "WORKDIR /opt/app".into(),
        format!("COPY <<\"END\" {name}\n{text}END"),
    ];
    lines.extend(match plan.installer {
        Installer::Uv => [
            "COPY --from=ghcr.io/astral-sh/uv:latest /uv /bin/".into(),
            format!("RUN UV_PYTHON_INSTALL_DIR=/opt/python UV_NO_CACHE=1 {command}"),
            "ENV PATH=/opt/app/.venv/bin:$PATH".into(),
        ],
        _ => [
            "COPY --from=mambaorg/micromamba:latest /bin/micromamba /bin/".into(),
            format!("RUN {command} --override-channels -c {channel} -y -p /opt/env && micromamba clean --all -y"),
            r#"ENTRYPOINT ["micromamba", "run", "-p", "/opt/env"]"#.into(),
        ],
    });
    let needs_conda_libraries =
        plan.builds().iter().any(|build| build.is_wheel() && build.libraries == Libraries::System);
    let conda_path = if needs_conda_libraries { ":/opt/env/lib" } else { "" };
    lines.push(format!("ENV LD_LIBRARY_PATH={DRIVER_LIBRARY_PATH}{conda_path}"));
    let step = create_step("Build an image with your frameworks", &lines)
        .with_description(&plan.headline)
        .with_commands([BUILD_COMMAND.into(), format!("{RUN_COMMAND} {}", plan.verify)])
        .with_expected_output(
            "The build needs no GPU. The second line then runs a kernel without an error.",
        );
    Some(step)
}

/// Compiles in the devel image, and copies the program into the smaller runtime image.
pub(super) fn build_own_code_step(
    context: &GuideContext,
    image: &Image,
    [devel_tag, runtime_tag]: [String; 2],
) -> Option<Step> {
    let toolkit = context.catalog.find_toolkit(image.cuda())?;
    let flags =
        CompileTargets::new(context.catalog, context.machine, toolkit).format_gencode(Shell::Posix);
    let lines = [
        format!("FROM {devel_tag} AS build"),
        "COPY saxpy.cu /src/".into(),
        format!("RUN nvcc {flags} -o /src/saxpy /src/saxpy.cu\n"),
        format!("FROM {runtime_tag}"),
        "COPY --from=build /src/saxpy /usr/local/bin/".into(),
        r#"CMD ["saxpy"]"#.into(),
    ];
    let step = create_step("Build an image with your own code", &lines)
        .with_commands([BUILD_COMMAND, RUN_COMMAND])
        .with_expected_output("The output of your program.");
    Some(step.into_optional())
}
