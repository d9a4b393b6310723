//! cuDNN for a system-wide toolkit.

use crate::{
    catalog::setup::{CudnnArchive, Distro},
    render::guide::{
        context::GuideContext,
        environment::format_windows_toolkit_directory,
        linux::{DOWNLOAD_URL, format_toolkit_directory, get_nvidia_architecture},
        model::Step,
    },
    types::{CudaVersion, Platform},
};

/// Installs a version that supports all the GPUs: as packages if the network repository of `distro`
/// has them, else from an archive.
pub(super) fn build_step(
    context: &GuideContext,
    distro: Option<&Distro>,
    cuda: CudaVersion,
) -> Option<Step> {
    let (tables, platform) = (context.tables(), context.machine.platform);
    let cudnn = tables.find_cudnn_archive(cuda, &context.machine.gpus)?;
    let step = Step::new("cudnn", format!("Install cuDNN {}", cudnn.version)).with_description(format!(
        "No toolkit includes cuDNN. This release supports compute capability {} and later. Newer releases can drop GPUs or need a newer driver.",
        cudnn.oldest_capability
    ));
    let has_packages = |distro: &&Distro| {
        tables
            .find_repository(distro, platform)
            .is_some_and(|it| cudnn.repositories.contains(&it.name))
    };
    Some(match distro.filter(has_packages) {
        Some(distro) => add_package_commands(step, distro, cudnn),
        None => add_archive_commands(step, platform, cuda, cudnn),
    })
}

fn add_package_commands(step: Step, distro: &Distro, cudnn: &CudnnArchive) -> Step {
    let CudnnArchive { cuda_major, version, .. } = cudnn;
    let major = version.split('.').next().unwrap_or(version);
    // apt would install the newest headers unless they are pinned too.
    let (suffixes, separator) = match distro.uses_apt() {
        true => (&["", "-headers", "-dev"][..], '='),
        false => (&["", "-devel"][..], '-'),
    };
    let names: Vec<_> = suffixes
        .iter()
        .map(|suffix| format!("libcudnn{major}{suffix}-cuda-{cuda_major}"))
        .collect();
    let pinned: Vec<_> = names.iter().map(|name| format!("{name}{separator}{version}-1")).collect();
    step.with_commands([distro.format_install(&pinned.join(" "))])
        .with_commands(distro.uses_apt().then(|| format!("sudo apt-mark hold {}", names.join(" "))))
        .with_commands(["/sbin/ldconfig -p | grep libcudnn.so"])
        .with_expected_output(format!("The path of libcudnn.so.{major}."))
}

fn add_archive_commands(
    step: Step,
    platform: Platform,
    cuda: CudaVersion,
    cudnn: &CudnnArchive,
) -> Step {
    let system = if platform == Platform::Win64 { "windows" } else { "linux" };
    let system = format!("{system}-{}", get_nvidia_architecture(platform));
    let name = format!("cudnn-{system}-{}_cuda{}-archive", cudnn.version, cuda.major);
    let url = format!("{DOWNLOAD_URL}/cudnn/redist/cudnn/{system}/{name}");
    if platform == Platform::Win64 {
        let directory = format_windows_toolkit_directory(cuda);
        return step
            .with_description("Run the last line in PowerShell as an administrator.")
            // Expand-Archive is in a script module, which an execution policy can prevent from loading.
            .with_commands([format!("curl.exe -fLO {url}.zip"), format!("tar.exe -xf {name}.zip")])
            .with_commands([format!(
                r#"Copy-Item -Recurse -Force {name}\bin, {name}\include, {name}\lib "{directory}""#
            )])
            .with_expected_output("No output. cuDNN is now in the toolkit's directory.");
    }
    let directory = format_toolkit_directory(cuda);
    step.with_commands([
        format!("wget {url}.tar.xz"),
        format!("tar -xf {name}.tar.xz"),
        format!("sudo cp -P {name}/include/* {directory}/include/"),
        format!("sudo cp -P {name}/lib/* {directory}/lib64/"),
        format!("ls {directory}/lib64/libcudnn.so*"),
    ])
    .with_expected_output("The cuDNN library, in the toolkit's directory.")
}
