//! What is said of the packages in a list.

use super::*;

fn diagnose_on_h100(packages: &str) -> Diagnosis {
    diagnose_on("NVIDIA H100", "580.95.05", &packages.replace(' ', "\n"))
}

#[test]
fn headline_names_what_was_checked() {
    let diagnosis =
        diagnose_on_h100("torch==2.6.0 triton==3.2.0 ctranslate2==4.5.0 deepspeed==0.16.0");
    assert_eq!(
        diagnosis.summary,
        "No problem found in the driver, torch 2.6.0 or triton 3.2.0. 2 other packages were not checked."
    );
    assert_eq!(diagnosis.unchecked, ["ctranslate2", "deepspeed"]);
    assert_eq!(
        diagnose_on_h100("mmcv==2.1.0").summary,
        "No problem found in the driver. 1 package was not checked."
    );
}

/// The expected values follow each wheel's `Requires-Dist` on torch.
#[test]
fn companion_must_be_built_for_its_framework() {
    for (packages, expected) in [
        ("torch==2.8.0 torchvision==0.20.1", Status::Fails),
        ("torch==2.6.0 torchaudio==2.5.1", Status::Fails),
        ("torch==2.5.1 torchvision==0.23.0", Status::Fails),
        ("torch==2.10.0+cu130 torchvision==0.25.0+cu128", Status::Fails),
        ("torch==2.8.0+cu128 torchvision==0.23.0+cpu", Status::Limited),
        ("torch==2.5.1 torchvision==0.20.0", Status::Unknown),
        ("torch==2.11.0+cu126 torchaudio==2.11.0", Status::Unknown),
        ("torch==2.8.0 torchvision==0.23.0 torchaudio==2.8.0", Status::Works),
        ("torch==2.8.0+cu126 torchvision==0.23.0+cu126", Status::Works),
        ("torch==2.14.0 torchvision==0.29.2 torchaudio==2.11.1", Status::Works),
    ] {
        assert_eq!(diagnose_on_h100(packages).status, expected, "{packages}");
    }
    let diagnosis = diagnose(&read_fixture("inputs/torchvision-mismatch.txt"));
    assert_eq!(list_ids(&diagnosis)[0], "package-mismatch");
    let commands = get_first_script(&diagnosis);
    assert!(commands.contains("torch==2.8.0 torchvision==0.23.0"), "{commands}");
}

#[test]
fn probe_report_shows_a_companion_mismatch() {
    let mut report: serde_json::Value =
        serde_json::from_str(&read_fixture("reports/h100.json")).unwrap();
    report["packages"] = serde_json::json!([
        {"name": "torch", "version": "2.6.0", "cuda": "12.4", "installer": "pip"},
        {"name": "torchaudio", "version": "2.5.1", "installer": "pip"},
    ]);
    assert_eq!(list_ids(&diagnose(&report.to_string()))[0], "package-mismatch");
}

#[test]
fn source_build_of_a_companion_is_not_checked() {
    let diagnosis = diagnose_on_h100("torch==2.6.0 torchvision==0.20.0a0");
    assert_eq!(
        (diagnosis.status, &diagnosis.unchecked[..]),
        (Status::Works, &["torchvision".to_owned()][..])
    );
}

/// MIC-DKFZ/nnUNet issue 2188: PyTorch runs on Pascal with torch.compile off.
#[test]
fn triton_as_a_dependency_gives_only_a_note() {
    let diagnosis = diagnose(&read_fixture("inputs/triton-dependency.txt"));
    assert_eq!((diagnosis.status, &diagnosis.repair), (Status::Works, &None));
    assert!(diagnosis.findings.iter().any(|finding| finding.message().contains("torch.compile")));
    assert_eq!(diagnose_on("GeForce GTX 1060", "580.95.05", "triton==3.5.0").status, Status::Fails);
}

/// NVIDIA/Isaac-GR00T issue 343 has such a build.
#[test]
fn untagged_torch_on_a_jetson_is_not_assumed_to_be_from_pypi() {
    let release = read_fixture("pastes/nv-tegra-release-r36.txt");
    let diagnosis = diagnose(&format!("{release}GPU 0: Orin (nvgpu)\ntorch 2.8.0"));
    assert_first_finding(&diagnosis, Status::Unknown, "not-in-catalog");
    assert_eq!(diagnosis.repair, None);
}

/// vllm-project/vllm issue 52300: PyPI's vLLM 0.21.0 links CUDA 13.
#[test]
fn wheel_needs_a_base_of_its_own_cuda_major() {
    let diagnosis = diagnose_on_h100("torch==2.11.0+cu126 vllm==0.21.0");
    assert_first_finding(&diagnosis, Status::Unknown, "conflict");
    assert!(diagnosis.repair.is_some());
    assert_eq!(diagnose_on_h100("torch==2.11.0+cu130 vllm==0.21.0").status, Status::Works);
}

/// The pairs that work are those that `uv pip compile` selects for `jax[cuda12]`.
#[rstest]
#[case("jax==0.6.2 jaxlib==0.4.30 jax-cuda12-plugin==0.4.30", Status::Fails)]
#[case("jax==0.6.2 jaxlib==0.6.2 jax-cuda12-plugin==0.4.30", Status::Fails)]
#[case("jax==0.7.1 jaxlib==0.7.1 jax-cuda12-plugin==0.7.2", Status::Unknown)]
#[case("jax==0.6.2 jaxlib==0.6.2 jax-cuda12-plugin==0.6.2", Status::Works)]
#[case("jax==0.4.35 jaxlib==0.4.34 jax-cuda12-plugin==0.4.35", Status::Works)]
fn jax_packages_must_be_of_one_release(#[case] packages: &str, #[case] expected: Status) {
    let diagnosis = diagnose_on_h100(packages);
    let is_mismatch = expected != Status::Works;
    assert_first_finding(
        &diagnosis,
        expected,
        if is_mismatch { "package-mismatch" } else { "runs" },
    );
    assert_eq!(get_first_script(&diagnosis).contains("jax[cuda12]==0."), is_mismatch);
}

/// gpustack/gpustack issue 5459.
#[test]
fn second_cupy_wheel_is_reported_and_removed() {
    let diagnosis =
        diagnose_on("Tesla T4", "535.171.04", "cupy-cuda12x==13.3.0\ncupy-cuda13x==13.6.0");
    assert_first_finding(&diagnosis, Status::Unknown, "library-shadowed");
    let commands = diagnosis.repair.unwrap().commands;
    assert_eq!(commands[0], "pip uninstall -y cupy-cuda13x");
    assert!(commands[1].contains("--force-reinstall \"cupy-cuda12x"), "{commands:?}");
}

/// vLLM 0.6.3.post1 requires torch 2.4.0.
#[test]
fn unlisted_release_is_compared_with_its_post_release() {
    let diagnosis = diagnose_on_h100("torch==2.8.0 vllm==0.6.3");
    assert_first_finding(&diagnosis, Status::Unknown, "conflict");
    assert!(diagnosis.findings[0].message().contains("0.6.3.post1 needs torch 2.4.0"));
}
