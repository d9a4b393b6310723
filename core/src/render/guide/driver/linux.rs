//! Installing a driver branch on Linux.

use super::{
    check, nvswitch,
    requirements::{DriverRequirements, DriverSource},
};
use crate::{
    catalog::{
        Branch,
        setup::{Distro, DistroFamily, Repository},
    },
    input::{Machine, UnsupportedReason},
    render::guide::{linux::format_enable_debian_component, model::Step},
};

/// The major versions of RHEL whose dnf has module streams.
const RHEL_VERSIONS_WITH_STREAMS: [&str; 2] = ["8", "9"];
const ALTERNATIVE_NOTE: &str = "Use this instead of the install above, never both.";

/// The required steps use the first of `sources`, and the optional ones the others.
pub(super) fn list_steps(
    machine: &Machine,
    requirements: &DriverRequirements,
    distro: &Distro,
    sources: &[DriverSource],
) -> Vec<Step> {
    let build_install_step = |source: &DriverSource| match source {
        DriverSource::DistroArchive(branch) if distro.family == DistroFamily::Ubuntu => {
            build_ubuntu_step(distro, requirements, branch)
        }
        DriverSource::DistroArchive(branch) => build_debian_step(distro, branch),
        DriverSource::NvidiaRepository(repository, branch) => {
            build_repository_step(distro, repository, requirements, branch)
        }
    };
    let build_fabric_manager_step = |source| {
        requirements.nvswitch.map(|model| nvswitch::build_install_step(model, distro, source))
    };
    let uses_nouveau = machine.unsupported_reason == Some(UnsupportedReason::Nouveau);
    let mut steps = vec![
        build_install_step(&sources[0]),
        build_secure_boot_step(distro).into_optional_if(sources[0].is_ubuntu_archive(distro)),
        build_nouveau_step(distro).into_optional_if(!uses_nouveau),
        Step::new("reboot", "Reboot")
            .with_commands(["sudo reboot"])
            .with_expected_output("The machine restarts, and loads the new kernel module."),
        check::build_step(machine.platform, sources[0].branch()),
    ];
    steps.extend(requirements.nvswitch.map(nvswitch::build_detection_step));
    steps.extend(build_fabric_manager_step(&sources[0]));
    for source in &sources[1..] {
        steps.push(build_install_step(source).with_description(ALTERNATIVE_NOTE).into_optional());
        steps.extend(build_fabric_manager_step(source).map(Step::into_optional));
    }
    // The PPA has desktop drivers, which no Fabric Manager matches.
    if requirements.nvswitch.is_none() {
        let archive = sources.iter().find(|source| source.is_ubuntu_archive(distro));
        steps.extend(archive.map(|source| build_ppa_step(distro, requirements, source.branch())));
    }
    steps
}

/// Returns the end of the names of Ubuntu's driver packages.
fn get_module_suffix(requirements: &DriverRequirements, branch: &Branch) -> &'static str {
    if requirements.uses_open_modules(branch) { "-open" } else { "" }
}

fn explain_kernel_modules(requirements: &DriverRequirements, branch: &Branch) -> &'static str {
    match requirements.uses_open_modules(branch) {
        true => {
            "NVIDIA recommends its open kernel modules for Turing and later, and Blackwell and Grace Hopper require them. They are not Nouveau."
        }
        false if requirements.allows_open_modules => {
            "This branch has only the proprietary kernel modules."
        }
        false => {
            "The open kernel modules need Turing or later, so this installs the proprietary ones."
        }
    }
}

fn build_ubuntu_step(distro: &Distro, requirements: &DriverRequirements, branch: &Branch) -> Step {
    let number = branch.number;
    let is_server = requirements.nvswitch.is_some();
    let (option, series) = if is_server { (" --gpgpu", "-server") } else { ("", "") };
    let variant = format!("{number}{series}{}", get_module_suffix(requirements, branch));
    let step = Step::new("ubuntu-drivers", format!("Install driver {number} with ubuntu-drivers"))
        .with_description("Ubuntu's packages are signed, so they load under Secure Boot.")
        .with_description(explain_kernel_modules(requirements, branch))
        .with_commands(distro.format_update_and_install("ubuntu-drivers-common"))
        .with_commands([
            format!("sudo ubuntu-drivers list{option}"),
            format!("sudo ubuntu-drivers install{option} nvidia:{variant}"),
        ])
        .with_expected_output(format!(
            "The list includes nvidia-driver-{variant}, and apt installs it."
        ));
    match is_server {
        true => step
            .with_description("Ubuntu's Fabric Manager matches only its -server drivers. The last line adds nvidia-smi.")
            .with_commands([distro.format_install(&format!("nvidia-utils-{number}-server"))]),
        false => step,
    }
}

fn build_ppa_step(distro: &Distro, requirements: &DriverRequirements, branch: &Branch) -> Step {
    let package =
        format!("nvidia-driver-{}{}", branch.number, get_module_suffix(requirements, branch));
    Step::new("ppa", "Install from the graphics-drivers PPA")
        .with_description("The PPA gets new releases before Ubuntu's archive does. Its modules are built on your machine, so Secure Boot needs an enrolled key.")
        .with_description(ALTERNATIVE_NOTE)
        .with_commands([distro.format_install("software-properties-common"), "sudo add-apt-repository -y ppa:graphics-drivers/ppa".into()])
        .with_commands(distro.format_update_and_install(&package))
        .with_expected_output(format!("apt installs {package}."))
        .into_optional()
}

fn build_debian_step(distro: &Distro, branch: &Branch) -> Step {
    let packages =
        r#""linux-headers-$(uname -r)" nvidia-kernel-dkms nvidia-driver libcuda1 nvidia-smi"#;
    Step::new("debian-archive", format!("Install driver {} from Debian's archive", branch.number))
        .with_commands(
            ["contrib", "non-free", "non-free-firmware"].map(format_enable_debian_component),
        )
        .with_commands(distro.format_update_and_install(packages))
        .with_expected_output("DKMS builds the nvidia module for your kernel.")
}

fn build_repository_step(
    distro: &Distro,
    repository: &Repository,
    requirements: &DriverRequirements,
    branch: &Branch,
) -> Step {
    let (number, is_open) = (branch.number, requirements.uses_open_modules(branch));
    let prerequisites = if distro.uses_apt() {
        distro.format_update_and_install(r#"wget "linux-headers-$(uname -r)""#)
    } else {
        let epel = format!(
            "https://dl.fedoraproject.org/pub/epel/epel-release-latest-{}.noarch.rpm",
            distro.version()
        );
        vec![
            distro.format_install(r#""kernel-devel-$(uname -r)" kernel-headers"#),
            distro.format_install(&epel),
        ]
    };
    Step::new("nvidia-repository", format!("Install driver {number} from NVIDIA's repository"))
        .with_description(explain_kernel_modules(requirements, branch))
        .with_description(format!("The pin keeps updates on branch {number}. First remove any driver that came from another source."))
        .with_commands(prerequisites)
        .with_commands(distro.format_add_repository(repository))
        .with_commands(format_branch_pin(distro, number, is_open))
        .with_commands([distro.format_install(if is_open { "nvidia-open" } else { "cuda-drivers" })])
        .with_expected_output(format!("Packages of version {number} are installed, and DKMS builds the nvidia module for your kernel."))
}

/// Returns the commands that keep the driver packages on branch `number`.
fn format_branch_pin(distro: &Distro, number: u16, is_open: bool) -> Vec<String> {
    if distro.uses_apt() {
        // apt reads a pin when it starts, so the pin needs a command of its own.
        vec![distro.format_install(&format!("nvidia-driver-pinning-{number}"))]
    } else if RHEL_VERSIONS_WITH_STREAMS.contains(&distro.version()) {
        let variant = if is_open { "open" } else { "dkms" };
        vec![
            "sudo dnf -y module reset nvidia-driver".into(),
            format!("sudo dnf -y module enable nvidia-driver:{number}-{variant}"),
        ]
    } else {
        vec![
            distro.format_install("'dnf-command(versionlock)'"),
            format!("sudo dnf versionlock '*nvidia*{number}*'"),
        ]
    }
}

fn build_secure_boot_step(distro: &Distro) -> Step {
    let key = match distro.family {
        DistroFamily::Ubuntu => "/var/lib/shim-signed/mok/MOK.der",
        _ => "/var/lib/dkms/mok.pub",
    };
    Step::new("secure-boot", "Under Secure Boot, enrol the key that signs the module")
        .with_description("The kernel rejects a module built on this machine until its key is enrolled. At the next boot, choose Enroll MOK and type the password that you set here.")
        .with_commands([distro.format_install("mokutil"), format!("mokutil --sb-state | grep enabled && sudo mokutil --import {key}")])
        .with_expected_output("“SecureBoot enabled” and a password prompt. If Secure Boot is off, no output.")
}

fn build_nouveau_step(distro: &Distro) -> Step {
    Step::new("nouveau", "Disable Nouveau")
        .with_description("Nouveau cannot run CUDA, and prevents NVIDIA's driver from loading. This step is needed if lsmod lists nouveau. It takes effect at the next boot.")
        .with_commands([r"printf 'blacklist nouveau\noptions nouveau modeset=0\n' | sudo tee /etc/modprobe.d/blacklist-nouveau.conf"])
        .with_commands([if distro.uses_apt() { "sudo update-initramfs -u" } else { "sudo dracut --force" }])
        .with_expected_output("The two lines, and a new initial RAM disk.")
}
