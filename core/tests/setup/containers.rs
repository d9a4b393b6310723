use cudafit_core::{input::setup::Topic::Container, types::Status};
use rstest::rstest;

use crate::{assert_commands, assert_finding, get_guide, join_all_commands};

/// By `NVIDIA_REQUIRE_CUDA` in each image's Dockerfile.
#[rstest]
#[case("gpu=RTX+3090&driver=535.171.04&toolkit=12.8", Status::Fails, "refuses to start")]
#[case("gpu=RTX+3090&driver=535.171.04&toolkit=12.4", Status::Limited, "804")]
#[case("gpu=A100&driver=535.171.04&toolkit=12.8", Status::Limited, "its own cuda-compat")]
#[case("gpu=A100&driver=535.171.04&toolkit=13.0", Status::Limited, "its own cuda-compat")]
#[case("gpu=A100&driver=545.23.08&toolkit=12.8", Status::Fails, "refuses to start")]
#[case("gpu=GH200&driver=535.171.04&toolkit=12.3", Status::Fails, "refuses to start")]
#[case("gpu=8.6&driver=535.171.04&toolkit=12.8", Status::Unknown, "GeForce")]
#[case("gpu=H100&driver=580&toolkit=13.5", Status::Unknown, "lacks")]
fn the_start_check_is_stricter_than_minor_version_compatibility(
    #[case] machine: &str,
    #[case] status: Status,
    #[case] expected_text: &str,
) {
    let guide = get_guide(Container, machine);
    assert_eq!(guide.verdict.status, status, "{machine}");
    assert_finding(&guide, "start-check", expected_text);
}

#[test]
fn the_default_is_the_newest_image_that_the_driver_and_the_gpu_allow() {
    let guide = get_guide(Container, "gpu=RTX+3090&driver=535.171.04");
    assert_commands(
        &guide,
        &["docker run --rm --gpus all nvidia/cuda:12.2.2-devel-ubuntu22.04 nvidia-smi"],
    );
    assert!(
        join_all_commands(&guide)
            .contains("apptainer exec --nv docker://nvidia/cuda:12.2.2-devel-ubuntu22.04 ")
    );
    assert!(
        get_guide(Container, "gpu=V100&driver=580")
            .headline
            .contains("nvidia/cuda:12.9.1-devel-ubuntu24.04")
    );
}

/// By NVIDIA's list of supported tags.
#[rstest]
#[case("11.8", "11.8.0-cudnn8-runtime-ubuntu22.04")]
#[case("12.3", "12.3.2-cudnn9-runtime-ubuntu22.04")]
#[case("12.5", "12.5.1-cudnn-runtime-ubuntu22.04")]
#[case("13.0", "13.0.2-cudnn-runtime-ubuntu24.04")]
fn cudnn_tags_are_spelled_as_published(#[case] toolkit: &str, #[case] tag: &str) {
    let guide = get_guide(
        Container,
        &format!("gpu=A100&driver=580&with-cudnn&image=base&distro=ubuntu24.04&toolkit={toolkit}"),
    );
    assert!(guide.headline.contains(tag), "{}", guide.headline);
}

#[test]
fn a_site_chooses_the_engine() {
    let guide = get_guide(Container, "site-profile=perlmutter&driver=550");
    assert_commands(&guide, &["shifterimg pull nvidia/cuda:12.4.1-devel-ubuntu22.04"]);
    assert!(crate::list_required_commands(&guide).iter().all(|line| !line.contains("docker")));
}

#[rstest]
#[case("mamba")]
#[case("pixi")]
#[case("pip")]
#[case("uv")]
fn dockerfile_installs_the_plan_on_an_image_that_starts(#[case] installer: &str) {
    let guide = get_guide(
        Container,
        &format!("gpu=RTX+3090&driver=535.171.04&framework=pytorch&installer={installer}"),
    );
    let dockerfile = &guide.find_step("dockerfile").unwrap().file.as_ref().unwrap().text;
    assert!(dockerfile.starts_with("FROM nvidia/cuda:12.2.2-base-ubuntu22.04\n"), "{dockerfile}");
    assert!(dockerfile.contains("torch="), "{dockerfile}");
}

#[test]
fn micromamba_ignores_configured_channels() {
    let guide = get_guide(Container, "gpu=A100&driver=580&framework=pytorch");
    let dockerfile = &guide.find_step("dockerfile").unwrap().file.as_ref().unwrap().text;
    let create = dockerfile.lines().find(|line| line.contains(" create ")).unwrap();
    assert_eq!(create.matches("--override-channels").count(), 1, "{create}");
}

#[rstest]
#[case("gpu=Jetson+AGX+Orin&jetpack=6.2&framework=pytorch", Status::Unknown)]
#[case("gpu=V100&driver=580&framework=flash-attn", Status::Fails)]
fn a_jetson_or_a_failing_plan_gets_no_image(#[case] query: &str, #[case] status: Status) {
    let guide = get_guide(Container, query);
    assert_eq!((guide.verdict.status, guide.steps.len()), (status, 0), "{query}");
}

#[test]
fn a_site_without_an_engine_gets_apptainer() {
    let guide = get_guide(Container, "site-profile=jean-zay&driver=570");
    assert_commands(
        &guide,
        &["apptainer exec --nv docker://nvidia/cuda:12.8.1-devel-ubuntu24.04 nvidia-smi"],
    );
    assert!(crate::list_required_commands(&guide).iter().all(|line| !line.contains("sudo")));
}
