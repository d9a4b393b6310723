use cudafit_core::{
    input::setup::Topic::{Build, Container, Driver, Module, Toolkit},
    types::Status,
};
use rstest::rstest;

use crate::{
    assert_commands, assert_finding, get_guide, join_all_commands, list_required_commands,
};

#[rstest]
#[case("ubuntu24.04", "sudo ubuntu-drivers install nvidia:580")]
#[case("debian12", "sudo apt-get -y install cuda-drivers")]
#[case("rocky9", "sudo dnf -y module enable nvidia-driver:580-dkms")]
fn pascal_stays_on_580_with_the_proprietary_modules(#[case] distro: &str, #[case] line: &str) {
    let guide = get_guide(Driver, &format!("gpu=GTX+1080&distro={distro}"));
    assert_commands(&guide, &[line, "sudo reboot", "nvidia-smi"]);
    assert!(!join_all_commands(&guide).contains("-open"), "{distro}");
    assert_finding(&guide, "end-of-life", "2028-06");
    assert_finding(&guide, "end-of-life", "last branch");
}

#[test]
fn blackwell_gets_the_open_modules_on_every_route() {
    let guide = get_guide(Driver, "gpu=RTX+5090&distro=ubuntu24.04");
    assert_commands(&guide, &["sudo ubuntu-drivers install nvidia:580-open"]);
    let all = join_all_commands(&guide);
    assert!(all.contains("ppa:graphics-drivers/ppa") && all.contains("install nvidia-open\n"));
    assert!(!all.contains("cuda-drivers"));
}

#[test]
fn the_toolkit_decides_the_branch_and_the_pin_comes_first() {
    let guide = get_guide(Driver, "gpu=RTX+4090&driver=535&toolkit=13.5&distro=ubuntu24.04");
    assert_eq!(guide.verdict.status, Status::Works);
    assert_commands(
        &guide,
        &[
            "sudo apt-get -y install nvidia-driver-pinning-620",
            "sudo apt-get -y install nvidia-open",
        ],
    );
}

#[test]
fn a_supported_driver_that_fits_is_kept() {
    let guide = get_guide(Driver, "gpu=H100&driver=580.65.06&toolkit=12.9");
    assert!(guide.headline.starts_with("Keep driver 580"));
    assert!(list_required_commands(&guide).iter().all(|line| !line.contains("sudo")));
}

#[test]
fn a_driver_that_has_dropped_the_gpu_is_replaced_by_an_older_one() {
    let guide = get_guide(Driver, "gpu=V100&driver=595&distro=ubuntu22.04");
    assert_commands(&guide, &["sudo ubuntu-drivers install --gpgpu nvidia:580-server"]);
    assert_finding(&guide, "present-driver", "no longer supports the Tesla V100");
}

#[test]
fn kepler_gets_470_with_an_end_of_life_finding() {
    let guide = get_guide(Driver, "gpu=Tesla+K80&distro=ubuntu22.04");
    assert_eq!(guide.verdict.status, Status::Limited);
    assert_commands(&guide, &["sudo ubuntu-drivers install nvidia:470"]);
    assert_eq!(get_guide(Driver, "gpu=Tesla+K80&distro=debian13").verdict.status, Status::Unknown);
}

#[rstest]
#[case("gpu=Tesla+K80&gpu=RTX+5090")]
#[case("gpu=GTX+1080&toolkit=13.0")]
#[case("platform=macos")]
fn request_that_no_driver_supports_gets_no_steps(#[case] query: &str) {
    let guide = get_guide(Driver, query);
    assert_eq!((guide.verdict.status, guide.steps.len()), (Status::Fails, 0), "{query}");
}

#[test]
fn nouveau_is_disabled_before_the_reboot() {
    let guide = get_guide(Driver, "gpu=RTX+3060&driver=nouveau");
    assert_eq!(guide.verdict.status, Status::Works);
    assert_commands(&guide, &["sudo update-initramfs -u", "sudo reboot"]);
}

#[test]
fn wsl_and_jetson_never_get_a_desktop_linux_driver() {
    for query in [
        "gpu=RTX+4090&platform=wsl&driver=472.12",
        "gpu=A100&platform=wsl&driver=536.25&toolkit=13.0",
        "jetpack=6.2",
    ] {
        let all = join_all_commands(&get_guide(Driver, query));
        for package in
            ["nvidia-driver", "nvidia-open", "cuda-drivers", "ubuntu-drivers", "cuda-compat"]
        {
            assert!(!all.is_empty() && !all.contains(package), "{query}: {all}");
        }
    }
    assert_eq!(get_guide(Driver, "gpu=Jetson+AGX+Orin").verdict.status, Status::Limited);
    assert_commands(&get_guide(Driver, "jetpack=6.2"), &["sudo apt-get -y install nvidia-jetpack"]);
}

#[test]
fn cuda_compat_is_only_for_data_centre_gpus() {
    let guide = get_guide(Driver, "gpu=A100&driver=535.171.04&toolkit=13.0&distro=ubuntu22.04");
    assert_eq!(guide.steps[0].id, "cuda-compat");
    assert_commands(
        &guide,
        &[
            "sudo apt-get -y install cuda-compat-13-0",
            r#"export LD_LIBRARY_PATH="/usr/local/cuda-13.0/compat${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}""#,
        ],
    );
    assert!(
        !join_all_commands(&get_guide(Driver, "gpu=RTX+3090&driver=535.171.04&toolkit=13.0"))
            .contains("compat")
    );
    assert!(
        !join_all_commands(&get_guide(Driver, "gpu=V100&driver=535.171.04")).contains("compat-13")
    );
}

/// By NVIDIA's announcement of the transition to the open kernel modules.
#[test]
fn gpus_that_need_different_kernel_modules_cannot_share_a_linux_machine() {
    for gpus in [
        "gpu=RTX+5090&gpu=GTX+1080+Ti",
        "gpu=V100&gpu=B200&driver=580",
        "gpu=GH200&gpu=GTX+980&platform=linux-aarch64",
    ] {
        for topic in [Driver, Toolkit, Container] {
            let guide = get_guide(topic, gpus);
            assert_eq!((guide.verdict.status, guide.steps.len()), (Status::Fails, 0), "{gpus}");
            assert_finding(&guide, "kernel-modules", "only one of the two");
        }
        assert_finding(&get_guide(Build, gpus), "kernel-modules", "different machines");
    }
    for gpus in ["gpu=RTX+5090&gpu=GTX+1080+Ti&platform=win-64", "gpu=RTX+4090&gpu=GTX+1080+Ti"] {
        let guide = get_guide(Driver, gpus);
        assert_eq!(guide.verdict.status, Status::Works, "{gpus}");
        assert!(guide.headline.starts_with("Install driver 580"), "{}", guide.headline);
    }
}

#[test]
fn gpus_without_a_common_branch_get_no_branch_recommendation() {
    for driver in ["", "470", "535"] {
        for topic in [Driver, Toolkit, Build, Module, Container] {
            let guide =
                get_guide(topic, &format!("gpu=K80&gpu=H100&driver={driver}&module=cuda/11.8"));
            assert_eq!(guide.verdict.findings.len(), 1, "{:#?}", guide.verdict);
            assert_finding(&guide, "gpu-dropped", "No driver supports all these GPUs");
        }
    }
}

/// By Canonical's guide to installing NVIDIA drivers.
#[test]
fn nvswitch_on_ubuntu_gets_the_server_driver_and_fabric_manager() {
    for gpu in ["H100", "NVIDIA+H100+80GB+HBM3", "A100-SXM4-80GB", "H200"] {
        let guide = get_guide(Driver, &format!("gpu={gpu}&distro=ubuntu24.04"));
        assert_commands(
            &guide,
            &[
                "sudo ubuntu-drivers install --gpgpu nvidia:580-server-open",
                "sudo apt-get -y install nvidia-utils-580-server",
                "sudo reboot",
                "sudo apt-get -y install nvidia-fabricmanager-580 libnvidia-nscq-580",
                "sudo systemctl enable --now nvidia-fabricmanager",
            ],
        );
        assert!(guide.find_step("ppa").is_none(), "{gpu}");
    }
    assert_finding(&get_guide(Driver, "gpu=H100&driver=580"), "nvswitch", "error 802");
    for query in ["gpu=H100+PCIe", "gpu=L40S", "gpu=GH200", "gpu=RTX+4090", "gpu=H100&platform=wsl"]
    {
        assert!(!join_all_commands(&get_guide(Driver, query)).contains("fabricmanager"), "{query}");
    }
}

/// By the install scripts of NVIDIA/gpu-driver-container.
#[test]
fn nvidias_repository_gives_the_fabric_manager_of_its_branch() {
    assert_commands(
        &get_guide(Driver, "gpu=V100-SXM3-32GB&distro=rocky9"),
        &[r#"sudo dnf -y install "nvidia-fabricmanager-$(cat /sys/module/nvidia/version)""#],
    );
    let blackwell = get_guide(Driver, "gpu=B200&distro=ubuntu24.04");
    assert_commands(
        &blackwell,
        &[
            "sudo apt-get -y install nvidia-driver-pinning-620",
            r#"sudo apt-get -y install nvidia-fabricmanager-direct "libnvidia-fmdrv1=$(cat /sys/module/nvidia/version)*""#,
            "sudo apt-get -y install nvlsm infiniband-diags",
        ],
    );
    assert!(blackwell.find_step("ubuntu-drivers").is_none());
}

/// By the READMEs and machine configurations of OE4T/meta-tegra.
#[rstest]
#[case("4.3", "10.0")]
#[case("4.5", "10.2")]
#[case("7.1", "13.0")]
#[case("7.2", "13.2")]
fn each_jetpack_includes_its_own_cuda(#[case] jetpack: &str, #[case] cuda: &str) {
    let guide = get_guide(Driver, &format!("jetpack={jetpack}"));
    assert!(guide.headline.ends_with(&format!("includes CUDA {cuda}.")), "{}", guide.headline);
}

/// vLLM 0.36.0 hands PTX of CUDA 13.2 to the driver, and branch 595 is the first to compile it.
#[rstest]
#[case("")]
#[case("535")]
#[case("580")]
fn the_branch_is_one_on_which_the_plan_works(#[case] driver: &str) {
    let guide = get_guide(
        Driver,
        &format!("gpu=RTX+4090&driver={driver}&framework=vllm==0.36.0&distro=ubuntu24.04"),
    );
    assert_eq!(guide.verdict.status, Status::Works, "{driver}");
    assert_commands(&guide, &["sudo ubuntu-drivers install nvidia:595-open"]);
}
