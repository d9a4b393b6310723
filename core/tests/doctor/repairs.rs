//! One repair for the whole environment.

use super::*;

fn get_script(diagnosis: &Diagnosis) -> String {
    diagnosis.repair.as_ref().expect("a repair").commands.join("\n")
}

#[test]
fn two_problems_get_one_repair() {
    let diagnosis = diagnose(&read_fixture("inputs/two-repairs.txt"));
    let script = get_script(&diagnosis);
    assert_eq!(script.matches("pip install").count(), 1, "{script}");
    for part in
        ["pip uninstall -y cupy-cuda13x\n", "torch==2.11.0+cu12", "cupy-cuda12x[ctk]==14.2.0"]
    {
        assert!(script.contains(part), "{script}");
    }
    let of_findings: Vec<_> =
        diagnosis.findings.iter().flat_map(|it| it.commands.clone()).collect();
    assert_eq!(of_findings.join("\n"), script);
}

#[test]
fn repair_keeps_the_build_of_a_compatible_framework() {
    let diagnosis =
        diagnose_on("NVIDIA A100", "570.133.07", "torch==2.11.0+cu126\ncupy-cuda13x==14.2.0");
    let script = get_script(&diagnosis);
    assert!(script.contains("torch==2.11.0+cu126") && script.contains("cupy-cuda12x"), "{script}");
}

/// tensorflow/tensorflow issue 63362.
#[test]
fn build_with_a_known_issue_is_replaced_by_the_next() {
    let diagnosis = diagnose_on(
        "NVIDIA A100",
        "570.133.07",
        &read_fixture("diagnoses/tf216-pip-libs-not-found.txt"),
    );
    let script = get_script(&diagnosis);
    assert!(script.contains("tensorflow[and-cuda]==2.1") && !script.contains("2.16.1"), "{script}");
}

#[test]
fn library_that_the_framework_does_not_use_gets_no_reinstall() {
    let diagnosis = diagnose(&read_fixture("inputs/ctranslate2-cudnn8.txt"));
    assert_eq!((diagnosis.status, &diagnosis.repair), (Status::Fails, &None));
}

#[test]
fn pixi_fix_sets_the_cuda_version_of_its_platform() {
    let diagnosis =
        diagnose_on("Tesla T4", "535.171.04", "__cuda *, for which no candidates were found.");
    assert_eq!(get_first_script(&diagnosis), "pixi workspace platform edit linux-64 --cuda 12.2");
}

/// PowerShell's default execution policy blocks scripts, which activation runs.
#[test]
fn repair_on_windows_runs_no_script() {
    for packages in ["torch 2.8.0+cpu", "tensorflow 2.16.1", "pytorch 2.5.1 py3.12_cpu_0 pytorch"] {
        let text = format!("OS: Microsoft Windows 11\n{packages}");
        let script =
            get_script(&diagnose_on("NVIDIA GeForce RTX 3060", "581.29", &text)).to_lowercase();
        assert!(!script.contains("activate") && !script.contains(".ps1"), "{script}");
    }
}

/// The pins of a repair's `pip install`, as `pip freeze` would then list them.
fn list_repaired_packages(script: &str) -> String {
    let words = shlex::split(script.lines().last().unwrap()).unwrap();
    let pins = words.iter().filter(|word| !word.contains('*')).filter_map(|it| it.split_once("=="));
    pins.map(|(name, version)| format!("{}=={version}\n", name.split('[').next().unwrap()))
        .collect()
}

#[test]
fn repaired_environment_no_longer_fails() {
    for (gpu, driver, packages) in [
        ("GeForce RTX 3090", "535.171.04", "torch==2.11.0 cupy-cuda13x==14.2.0"),
        ("GeForce GTX 1060", "580.95.05", "torch==2.9.0 triton==3.5.0 cupy-cuda13x==14.2.0"),
        ("GeForce RTX 5090", "580.95.05", "torch==2.4.0 xformers==0.0.27.post2 vllm==0.6.3"),
        ("GeForce RTX 5090", "580.95.05", "torch==2.5.1 torchvision==0.19.0 bitsandbytes==0.44.1"),
        (
            "NVIDIA A100",
            "570.133.07",
            "torch==2.11.0 jax==0.8.0 jaxlib==0.8.0 jax-cuda13-plugin==0.8.0",
        ),
        ("NVIDIA A100", "570.133.07", "torch==2.8.0+cpu tensorflow==2.16.1"),
    ] {
        let before = diagnose_on(gpu, driver, &packages.replace(' ', "\n"));
        assert_eq!(before.status, Status::Fails, "{packages}");
        let script = get_script(&before);
        let repaired = list_repaired_packages(&script);
        let name = |pin: &'static str| pin.split(['=', '-']).next().unwrap();
        for name in packages.split(' ').map(name).filter(|it| !["triton", "jaxlib"].contains(it)) {
            assert!(repaired.contains(name), "{script} lacks {name}");
        }
        let after = diagnose_on(gpu, driver, &repaired);
        assert_ne!(after.status, Status::Fails, "{script}: {:?}", after.findings);
    }
}
