//! A system-wide toolkit on Linux and WSL.

use super::offers::ToolkitOffer;
use crate::{
    catalog::{
        Release,
        setup::{Distro, DistroFamily, Repository},
    },
    input::Machine,
    render::guide::{
        context::GuideContext,
        environment::format_nvcc_output,
        linux::{
            APT_UPDATE, DOWNLOAD_URL, format_toolkit_directory, format_versioned_package,
            get_uname_architecture,
        },
        model::Step,
    },
    rules::sources,
    types::{CudaVersion, DistroToolkitProblem, Finding, Platform, SetupFinding, Status},
};

/// From this version, no installer or meta-package includes a driver.
const FIRST_WITHOUT_DRIVER: CudaVersion = CudaVersion::new(13, 4);

pub(super) fn list_steps(
    context: &GuideContext,
    distro: &Distro,
    offer: ToolkitOffer,
) -> Vec<Step> {
    let (platform, cuda) = (context.machine.platform, offer.cuda());
    let repository = context
        .tables()
        .find_repository(distro, platform)
        .expect("a distribution with offers has a repository");
    let (package, directory) =
        (format_versioned_package("cuda-toolkit", cuda), format_toolkit_directory(cuda));
    let install = Step::new("install", format!("Install CUDA {}", offer.format_version()));
    let install_packages = (install.clone())
        .with_description(describe_meta_packages(cuda, platform))
        .with_commands([distro.format_install(&package)])
        .with_expected_output(format!(
            "Several gigabytes of packages are installed in {directory}."
        ));
    let mut steps = vec![build_host_compiler_step(distro)];
    let removal_command = match offer {
        ToolkitOffer::Installer(release, file) => {
            steps.push(install
                .with_description("--toolkit does not change the driver, and --silent accepts NVIDIA's licence. Without root access, omit sudo and add --toolkitpath with a directory that you own.")
                .with_commands([format_download(release, file), format!("sudo sh {file} --silent --toolkit")])
                .with_expected_output(format!("No output for some minutes, while it installs into {directory}.")));
            format!("sudo {directory}/bin/cuda-uninstaller")
        }
        ToolkitOffer::LocalRepository(release) => {
            steps.extend([
                build_local_repository_step(distro, repository, release),
                install_packages,
            ]);
            distro.format_removal(&format!("{package} {}", format_local_package(repository, cuda)))
        }
        ToolkitOffer::Repository(_) => {
            let add_repository = Step::new("repository", "Add NVIDIA's repository")
                .with_commands(distro.format_add_repository(repository))
                .with_expected_output(format!(
                    "The package manager lists {}.",
                    repository.format_url()
                ));
            steps.extend([add_repository, install_packages]);
            distro.format_removal(&package)
        }
    };
    let list_command =
        if distro.uses_apt() { "dpkg -l | grep cuda" } else { "rpm -qa | grep cuda" };
    steps.extend([
        Step::new("check", "Check the install")
            .with_description("nvcc is not on PATH yet. nvidia-smi does not show the toolkit: its CUDA version is the newest that the driver supports.")
            .with_commands([format!("{directory}/bin/nvcc --version")])
            .with_commands((!matches!(offer, ToolkitOffer::Installer(..))).then_some(list_command))
            .with_expected_output(format_nvcc_output(cuda)),
        Step::new("side-by-side", "Keep several toolkits side by side")
            .with_description("Each version has its own directory, so install another in the same way. The environment variables select one. /usr/local/cuda is only a symbolic link to one of them.")
            .with_commands(["ls -ld /usr/local/cuda*"])
            .with_expected_output("A directory for each toolkit, and the link.")
            .into_optional(),
        Step::new("remove", format!("Remove CUDA {cuda}"))
            .with_description("Then remove its lines from your shell's start-up file.")
            .with_commands([removal_command])
            .with_expected_output("A list to confirm. The driver should not be on it.")
            .into_optional(),
    ]);
    steps
}

fn build_host_compiler_step(distro: &Distro) -> Step {
    let packages = if distro.uses_apt() { "gcc g++ wget" } else { "gcc gcc-c++ wget tar xz" };
    Step::new("host-compiler", "Install the host compiler")
        .with_description("nvcc uses it to compile everything but the GPU code.")
        .with_commands(distro.format_update_and_install(packages))
        .with_commands(["g++ --version"])
        .with_expected_output(format!("Version {}, which this toolkit accepts.", distro.gcc))
}

fn describe_meta_packages(cuda: CudaVersion, platform: Platform) -> String {
    let [full, runtime] = ["cuda", "cuda-runtime"].map(|name| format_versioned_package(name, cuda));
    let warning = match platform {
        Platform::Wsl => format!(
            "Never install cuda, {full} or cuda-drivers in WSL: they can install a Linux driver, which overrides the Windows one."
        ),
        _ if cuda < FIRST_WITHOUT_DRIVER => format!(
            "The meta-packages cuda, {full}, {runtime} and cuda-drivers would replace the driver."
        ),
        _ => format!(
            "Nor does {full}. Before {FIRST_WITHOUT_DRIVER}, cuda and its numbered packages replaced the driver, and cuda-drivers and nvidia-open still do."
        ),
    };
    format!(
        "This package stays on {cuda} and does not change the driver. {warning} The unversioned cuda-toolkit follows the newest release. NVIDIA's repositories also contain drivers, so check what a later system upgrade would replace."
    )
}

fn format_local_package(repository: &Repository, cuda: CudaVersion) -> String {
    format_versioned_package(&format!("cuda-repo-{}", repository.name), cuda) + "-local"
}

fn format_download(release: &Release, file: &str) -> String {
    format!("wget {DOWNLOAD_URL}/cuda/{}/local_installers/{file}", release.version)
}

fn build_local_repository_step(
    distro: &Distro,
    repository: &Repository,
    release: &Release,
) -> Step {
    let (name, platform) = (&repository.name, repository.platform);
    let package = format_local_package(repository, release.toolkit);
    let format_version =
        |separator| match release.linux_bundled.filter(|_| platform != Platform::Wsl) {
            Some(driver) => format!("{}{separator}{driver}", release.version),
            None => release.version.clone(),
        };
    let step = Step::new("repository", "Add the local repository")
        .with_description("This download contains every package. It does not install them yet.")
        .with_commands(distro.format_enable_dependencies(platform))
        .with_expected_output(format!(
            "A download of several gigabytes, unpacked into /var/{package}."
        ));
    if !distro.uses_apt() {
        let file =
            format!("{package}-{}-1.{}.rpm", format_version("_"), get_uname_architecture(platform));
        return step.with_commands([
            format_download(release, &file),
            format!("sudo rpm --install {file}"),
        ]);
    }
    let architecture = if platform == Platform::LinuxAarch64 { "arm64" } else { "amd64" };
    let file = format!("{package}_{}-1_{architecture}.deb", format_version("-"));
    let pin_commands = [
        format!("wget {}/cuda-{name}.pin", repository.format_url()),
        format!("sudo mv cuda-{name}.pin /etc/apt/preferences.d/cuda-repository-pin-600"),
    ];
    step.with_commands(pin_commands.into_iter().filter(|_| distro.family == DistroFamily::Ubuntu))
        .with_commands([
            format_download(release, &file),
            format!("sudo dpkg -i {file}"),
            format!("sudo cp /var/{package}/cuda-*-keyring.gpg /usr/share/keyrings/"),
            APT_UPDATE.into(),
        ])
}

/// Returns the findings on the distribution's own package, the machine's gcc and the exact release.
pub(super) fn list_findings(
    context: &GuideContext,
    distro: &Distro,
    offer: ToolkitOffer,
) -> Vec<Finding> {
    let cuda = offer.cuda();
    let mut findings = Vec::from_iter(report_distro_toolkit(context, distro));
    let is_too_new =
        |gcc: &u16| context.catalog.find_toolkit(cuda).is_some_and(|it| *gcc > it.gcc_max);
    if let Some(gcc) = context.machine.gcc.filter(is_too_new) {
        let compiler =
            if distro.uses_apt() { format!("g++-{}", distro.gcc) } else { "/usr/bin/g++".into() };
        let kind = SetupFinding::GccTooNew { cuda, gcc, compiler };
        findings.push(Finding::new(Status::Limited, kind).with_source(sources::INSTALL));
    }
    if let Some(release) = context.request.release.filter(|_| offer.release().is_none()) {
        let requested_release = release.version.clone();
        findings.push(Finding::note(SetupFinding::RepositoryInstallsNewestUpdate {
            cuda,
            requested_release,
        }));
    }
    findings
}

fn report_distro_toolkit(context: &GuideContext, distro: &Distro) -> Option<Finding> {
    let cuda = distro.own_toolkit?;
    let problem = if context.machine.platform == Platform::Wsl {
        Some(DistroToolkitProblem::Wsl)
    } else {
        let verdict =
            context.check_toolkit(&Machine { gcc: None, ..context.machine.clone() }, cuda);
        let problem = verdict.findings.into_iter().find(Finding::is_problem);
        problem.map(|finding| DistroToolkitProblem::Finding(finding.kind))
    };
    let kind = SetupFinding::DistroToolkit { distro_title: distro.title.clone(), cuda, problem };
    Some(Finding::note(kind).with_source(&distro.source))
}
