//! Fabric Manager, without which CUDA does not start on a machine with NVSwitch.

use super::requirements::DriverSource;
use crate::{
    catalog::setup::{Distro, NvSwitchModel},
    render::guide::model::Step,
    types::{Finding, SetupFinding},
};

/// From this branch, Fabric Manager is the package `nvidia-fabricmanager-direct`, with its own
/// version numbers (NVIDIA/gpu-driver-container, `ubuntu24.04/install.sh` and `rhel9/install.sh`).
const FIRST_DIRECT_BRANCH: u16 = 620;
/// Expands to the version of the loaded kernel module.
const DRIVER_VERSION: &str = "$(cat /sys/module/nvidia/version)";

pub(super) fn report_requirement(model: &NvSwitchModel) -> Finding {
    Finding::note(SetupFinding::NvSwitch { gpu_name: model.gpu_name.clone() })
        .with_source(&model.source)
}

/// The tests are those of NVIDIA's driver container.
pub(super) fn build_detection_step(model: &NvSwitchModel) -> Step {
    let step = Step::new("nvswitch", "Check for NVSwitch");
    let step = match model.needs_subnet_manager {
        true => step
            .with_description("These switches are managed through InfiniBand devices. On Ubuntu's cloud kernels, the two modules are in the package linux-modules-extra.")
            .with_commands(["sudo modprobe -a mlx5_ib ib_umad", "sudo grep -ls SW_MNG /sys/class/infiniband/*/device/vpd"]),
        false => step.with_commands(["ls /proc/driver/nvidia-nvswitch/devices 2>/dev/null"]),
    };
    step.with_expected_output("One or more devices. If there is no output, the machine has no NVSwitch: skip Fabric Manager, which would fail to start.")
}

/// Installs the Fabric Manager that belongs to the driver of `source`.
pub(super) fn build_install_step(
    model: &NvSwitchModel,
    distro: &Distro,
    source: &DriverSource,
) -> Step {
    let number = source.branch().number;
    let (origin, mut commands) =
        match source {
            DriverSource::DistroArchive(_) => (
                "Ubuntu's archive",
                vec![distro.format_install(&format!(
                    "nvidia-fabricmanager-{number} libnvidia-nscq-{number}"
                ))],
            ),
            DriverSource::NvidiaRepository(..) => {
                ("NVIDIA's repository", list_nvidia_commands(distro, number))
            }
        };
    if model.needs_subnet_manager {
        commands.push(distro.format_install("nvlsm infiniband-diags"));
        commands.push("echo ib_umad | sudo tee /etc/modules-load.d/ib_umad.conf".into());
    }
    Step::new("fabric-manager", format!("With NVSwitch, install Fabric Manager from {origin}"))
        .with_description(format!("This is for driver {number} from {origin}, and no other. Fabric Manager does not start with a driver that it does not match, so update the two together."))
        .with_commands(commands)
        .with_commands(["sudo systemctl enable --now nvidia-fabricmanager", "systemctl is-active nvidia-fabricmanager"])
        .with_expected_output("“active”.")
}

fn list_nvidia_commands(distro: &Distro, branch_number: u16) -> Vec<String> {
    let pin_package = |package: &str| match distro.uses_apt() {
        true => format!(r#""{package}={DRIVER_VERSION}*""#),
        false => format!(r#""{package}-{DRIVER_VERSION}""#),
    };
    let fabric_manager = match branch_number >= FIRST_DIRECT_BRANCH {
        true if distro.uses_apt() => {
            format!("nvidia-fabricmanager-direct {}", pin_package("libnvidia-fmdrv1"))
        }
        true => format!("nvidia-fabricmanager-direct {}", pin_package("libnvidia-fmdrv")),
        false => pin_package("nvidia-fabricmanager"),
    };
    vec![
        distro.format_install(&fabric_manager),
        distro.format_install(&pin_package("libnvidia-nscq")),
    ]
}

/// For a driver whose package source is not known.
pub(super) fn build_manual_step(model: &NvSwitchModel) -> Step {
    let step = Step::new("fabric-manager", "With NVSwitch, install Fabric Manager")
        .with_description("Install it from the same source as the driver, for exactly that driver version, and enable the service nvidia-fabricmanager.");
    match model.needs_subnet_manager {
        true => step.with_description("It also needs NVLink Subnet Manager, the package nvlsm."),
        false => step,
    }
}
