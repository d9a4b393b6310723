use cudafit_core::{
    input::{Query, setup::Topic::Toolkit},
    types::Status,
};
use rstest::rstest;

use crate::{assert_commands, assert_finding, get_guide, join_all_commands, try_get_guide};

const MACHINE: &str = "gpu=RTX+4090&driver=620";

/// The lines of NVIDIA's download page for that choice, and the checks that follow them.
#[test]
fn ubuntu_24_04_with_the_local_deb_of_12_9_1() {
    let guide =
        get_guide(Toolkit, &format!("{MACHINE}&distro=ubuntu24.04&toolkit=12.9.1&method=local"));
    assert_eq!(guide.verdict.status, Status::Works);
    assert_eq!(guide.steps[0].id, "host-compiler");
    assert_commands(
        &guide,
        &[
            "wget https://developer.download.nvidia.com/compute/cuda/repos/ubuntu2404/x86_64/cuda-ubuntu2404.pin",
            "sudo mv cuda-ubuntu2404.pin /etc/apt/preferences.d/cuda-repository-pin-600",
            "wget https://developer.download.nvidia.com/compute/cuda/12.9.1/local_installers/cuda-repo-ubuntu2404-12-9-local_12.9.1-575.57.08-1_amd64.deb",
            "sudo dpkg -i cuda-repo-ubuntu2404-12-9-local_12.9.1-575.57.08-1_amd64.deb",
            "sudo cp /var/cuda-repo-ubuntu2404-12-9-local/cuda-*-keyring.gpg /usr/share/keyrings/",
            "sudo apt-get update",
            "sudo apt-get -y install cuda-toolkit-12-9",
            "/usr/local/cuda-12.9/bin/nvcc --version",
            "dpkg -l | grep cuda",
            "nvcc --version",
        ],
    );
}

/// Each name is as public install scripts have it.
#[rstest]
#[case(
    "platform=wsl&toolkit=12.8.1&method=local",
    "12.8.1/local_installers/cuda-repo-wsl-ubuntu-12-8-local_12.8.1-1_amd64.deb"
)]
#[case(
    "distro=rocky9&toolkit=12.8.0&method=local",
    "12.8.0/local_installers/cuda-repo-rhel9-12-8-local-12.8.0_570.86.10-1.x86_64.rpm"
)]
#[case(
    "distro=debian12&toolkit=12.6.3&method=local",
    "12.6.3/local_installers/cuda-repo-debian12-12-6-local_12.6.3-560.35.05-1_amd64.deb"
)]
#[case(
    "distro=ubuntu26.04&toolkit=13.4&method=local",
    "13.4.2/local_installers/cuda-repo-ubuntu2604-13-4-local_13.4.2-1_amd64.deb"
)]
#[case(
    "platform=linux-aarch64&toolkit=13.0.2&method=local",
    "13.0.2/local_installers/cuda-repo-ubuntu2404-13-0-local_13.0.2-580.95.05-1_arm64.deb"
)]
#[case("toolkit=12.4&method=runfile", "12.4.1/local_installers/cuda_12.4.1_550.54.15_linux.run")]
#[case("platform=win-64&toolkit=12.9.1", "12.9.1/local_installers/cuda_12.9.1_576.57_windows.exe")]
#[case(
    "platform=win-64&toolkit=13.5&method=network",
    "13.5.0/network_installers/cuda_13.5.0_windows_x86_64_network.exe"
)]
fn downloads_have_their_published_names(#[case] choice: &str, #[case] file: &str) {
    let all = join_all_commands(&get_guide(Toolkit, &format!("{MACHINE}&{choice}")));
    assert!(
        all.contains(&format!(" https://developer.download.nvidia.com/compute/cuda/{file}\n")),
        "{choice}: {all}"
    );
}

#[test]
fn an_unconfirmed_combination_gets_no_command() {
    for choice in [
        "distro=ubuntu24.04&toolkit=12.4",
        "distro=ubuntu20.04&toolkit=13.0",
        "platform=wsl&toolkit=13.4",
        "distro=fedora42",
    ] {
        let guide = get_guide(Toolkit, &format!("{MACHINE}&{choice}"));
        assert_eq!((guide.verdict.status, guide.steps.len()), (Status::Unknown, 0), "{choice}");
    }
    assert_finding(
        &get_guide(Toolkit, &format!("{MACHINE}&distro=ubuntu24.04&toolkit=12.4")),
        "not-offered",
        "ubuntu22.04",
    );
    let error = try_get_guide(Toolkit, Query::parse("toolkit=12.9.7")).unwrap_err();
    assert!(error.choices.contains(&"12.9.1".into()), "{error}");
}

#[rstest]
#[case("Ubuntu+24.04.3+LTS", "ubuntu24.04")]
#[case("ubuntu2204", "ubuntu22.04")]
#[case("Debian+GNU/Linux+12+(bookworm)", "debian12")]
#[case("almalinux9.4", "rocky9")]
#[case("Red+Hat+Enterprise+Linux+8.10", "rhel8")]
fn distro_name_is_parsed_in_common_spellings(#[case] written: &str, #[case] id: &str) {
    let [written, id] =
        [written, id].map(|name| get_guide(Toolkit, &format!("{MACHINE}&distro={name}")));
    assert!(!id.steps.is_empty() && written.steps == id.steps, "{}", id.headline);
}

#[test]
fn the_default_is_the_newest_toolkit_that_works() {
    assert_commands(
        &get_guide(Toolkit, "gpu=RTX+3090&driver=535.171.04&distro=ubuntu22.04"),
        &["sudo apt-get -y install cuda-toolkit-12-2"],
    );
    assert_commands(
        &get_guide(Toolkit, "gpu=GTX+1080&driver=580&distro=rhel9"),
        &["sudo dnf -y install cuda-toolkit-12-9"],
    );
    assert!(get_guide(Toolkit, "gpu=GTX+1080&driver=580&toolkit=13.0").steps.is_empty());
}

#[test]
fn first_step_reports_that_no_toolkit_is_needed() {
    let guide = get_guide(Toolkit, &format!("{MACHINE}&framework=pytorch"));
    assert!(guide.headline.starts_with("You need no system-wide toolkit"));
    assert_eq!(guide.steps[0].id, "no-toolkit");
}

#[test]
fn the_distributions_own_package_is_named_with_its_real_version() {
    assert_finding(
        &get_guide(Toolkit, "gpu=RTX+5090&driver=580&distro=ubuntu24.04"),
        "distro-toolkit",
        "CUDA 12.0",
    );
    assert_finding(
        &get_guide(Toolkit, "gpu=RTX+5090&driver=580&distro=ubuntu24.04"),
        "distro-toolkit",
        "Avoid it",
    );
}

#[test]
fn cudnn_is_one_that_still_supports_the_gpu() {
    let volta =
        join_all_commands(&get_guide(Toolkit, "gpu=V100&driver=580&distro=ubuntu22.04&with-cudnn"));
    assert!(volta.contains(" libcudnn9-cuda-12=9.10.2.21-1 "), "{volta}");
    let kepler = join_all_commands(&get_guide(
        Toolkit,
        "gpu=Tesla+K80&driver=470&distro=ubuntu20.04&with-cudnn",
    ));
    assert!(
        kepler.contains("cudnn/linux-x86_64/cudnn-linux-x86_64-8.7.0.84_cuda11-archive.tar.xz"),
        "{kepler}"
    );
}

#[test]
fn a_toolkit_that_the_distribution_lacks_is_offered_through_conda() {
    let pascal = get_guide(Toolkit, "gpu=GTX+1080&driver=580&distro=ubuntu26.04");
    assert_finding(&pascal, "gpu-dropped", "cudafit advise --toolkit 12.9");
    let old_driver = get_guide(Toolkit, "gpu=A100&driver=535&distro=ubuntu24.04");
    assert_finding(&old_driver, "ptx-too-new", "cudafit advise --toolkit 12.2");
}

#[test]
fn a_site_with_modules_needs_no_root_access() {
    let guide = get_guide(Toolkit, "site-profile=jean-zay&gpu=H100&driver=580");
    assert_commands(&guide, &["module load cuda/12.8.0"]);
    assert!(!join_all_commands(&guide).contains("sudo"));
}

/// The default execution policy of Windows clients, Restricted, runs no script, module or profile.
#[test]
fn windows_steps_load_no_powershell_script() {
    let guide = get_guide(Toolkit, "gpu=RTX+4090&driver=581.29&platform=win-64&with-cudnn");
    assert!(join_all_commands(&guide).contains("tar.exe -xf cudnn-windows"));
    for step in &guide.steps {
        let text = format!("{} {}", step.description, step.commands.join(" "));
        assert!(
            [".ps1", "$PROFILE", "Expand-Archive"].iter().all(|word| !text.contains(word)),
            "{text}"
        );
    }
}

#[rstest]
#[case("gpu=GTX+1080+Ti&driver=580&distro=debian13", "12.9", "gpu-dropped", "glibc 2.41")]
#[case("gpu=RTX+4090&driver=570&distro=ubuntu26.04", "12.8", "driver-too-old", "glibc 2.43")]
fn headline_names_the_conda_toolkit_if_no_system_toolkit_works(
    #[case] query: &str,
    #[case] cuda: &str,
    #[case] finding_id: &str,
    #[case] reason: &str,
) {
    let guide = get_guide(Toolkit, query);
    assert!(
        guide.headline.ends_with(&format!("Use CUDA {cuda} in a conda environment.")),
        "{}",
        guide.headline
    );
    assert_finding(&guide, finding_id, reason);
}
