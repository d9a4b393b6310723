//! Running an image with Docker, Apptainer and Shifter.

use crate::{
    input::site::Engine,
    render::guide::{context::GuideContext, linux::APT_UPDATE, model::Step},
    types::Platform,
};

const REPOSITORY_URL: &str = "https://nvidia.github.io/libnvidia-container";
const KEYRING_PATH: &str = "/usr/share/keyrings/nvidia-container-toolkit-keyring.gpg";

/// The steps for `engine` are required, and those for the other engines optional.
pub(super) fn list_steps(context: &GuideContext, engine: Engine, tag: &str) -> Vec<Step> {
    let engines = match context.machine.platform {
        Platform::Win64 => &[Engine::Docker][..],
        _ => &[Engine::Docker, Engine::Apptainer, Engine::Shifter],
    };
    let mut steps =
        vec![build_docker_setup_step(context).into_optional_if(engine != Engine::Docker)];
    steps.extend(
        engines.iter().map(|other| build_run_step(*other, tag).into_optional_if(*other != engine)),
    );
    steps.push(build_troubleshooting_step(tag));
    steps
}

pub(super) fn build_run_step(engine: Engine, tag: &str) -> Step {
    let step = match engine {
        Engine::Docker => Step::new("docker", "Run it with Docker")
            .with_description("The host provides the driver, and the image everything else. Add sudo if your user is not in the docker group.")
            .with_commands([format!("docker run --rm --gpus all {tag} nvidia-smi")]),
        Engine::Apptainer => Step::new("apptainer", "Run it with Apptainer")
            .with_description("--nv mounts the host's driver. Run it on a GPU node.")
            .with_commands([format!("apptainer exec --nv docker://{tag} nvidia-smi")]),
        Engine::Shifter => Step::new("shifter", "Run it with Shifter")
            .with_description("Pull it once on a login node, and run it on a GPU node. NERSC's gpu module provides the host's driver.")
            .with_commands([format!("shifterimg pull {tag}"), format!("shifter --image={tag} --module=gpu nvidia-smi")]),
    };
    step.with_expected_output("The host's GPUs and driver, listed from inside the container.")
}

fn build_docker_setup_step(context: &GuideContext) -> Step {
    let step = Step::new("container-toolkit", "Give Docker access to the GPU");
    if context.machine.platform == Platform::Win64 {
        return step.with_description(
            "Install Docker Desktop with its WSL 2 back end, which uses the Windows driver.",
        );
    }
    let distro = context.select_distro(|_| true);
    let add_repository = match distro.uses_apt() {
        true => vec![
            format!(
                "curl -fsSL {REPOSITORY_URL}/gpgkey | sudo gpg --yes --dearmor -o {KEYRING_PATH}"
            ),
            format!(
                "curl -fsSL {REPOSITORY_URL}/stable/deb/nvidia-container-toolkit.list | sed 's#deb https://#deb [signed-by={KEYRING_PATH}] https://#' | sudo tee /etc/apt/sources.list.d/nvidia-container-toolkit.list"
            ),
            APT_UPDATE.into(),
        ],
        false => vec![format!(
            "curl -fsSL {REPOSITORY_URL}/stable/rpm/nvidia-container-toolkit.repo | sudo tee /etc/yum.repos.d/nvidia-container-toolkit.repo"
        )],
    };
    step.with_description("Skip this if docker run --gpus all already works, as it does under Docker Desktop. The last line restarts every container.")
        .with_description(if distro.uses_apt() { "These lines are for Ubuntu and Debian." } else { "These lines are for the RHEL family." })
        .with_commands(add_repository)
        .with_commands([distro.format_install("nvidia-container-toolkit")])
        .with_commands(["sudo nvidia-ctk runtime configure --runtime=docker", "sudo systemctl restart docker"])
        .with_expected_output("nvidia-ctk writes /etc/docker/daemon.json.")
}

fn build_troubleshooting_step(tag: &str) -> Step {
    Step::new("errors-803-804", "If a program stops with error 803 or 804")
        .with_description("Both mean that the wrong libcuda was loaded, usually the image's own in /usr/local/cuda/compat.")
        .with_description("With 803, it does not match the kernel driver. Remove that directory from LD_LIBRARY_PATH, or reboot the host if its driver was just updated.")
        .with_description("With 804, the GPU does not support forward compatibility. No GeForce does. Use an image whose CUDA version the driver supports.")
        .with_commands([format!(r#"docker run --rm --gpus all {tag} sh -c "ldconfig -p | grep libcuda.so; printenv LD_LIBRARY_PATH""#)])
        .with_expected_output("The host's libcuda first, and no compat directory.")
        .into_optional()
}
