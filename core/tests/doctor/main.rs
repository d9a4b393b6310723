//! Diagnoses, against the causes and fixes that public threads confirmed.

#[path = "../common/mod.rs"]
mod common;
mod formats;
mod packages;
mod repairs;
mod shards;
mod unexplained;

use std::{
    fs,
    path::{Path, PathBuf},
};

use common::get_catalog;
use cudafit_core::{
    api::{self, diagnose::Diagnosis},
    input::{paste, report::Report},
    render,
    types::{Cause, Status},
};
use rstest::rstest;

fn get_fixture_path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(name)
}

fn read_fixture(name: &str) -> String {
    fs::read_to_string(get_fixture_path(name)).unwrap()
}

fn read_reports(texts: &[&str]) -> Vec<Report> {
    texts.iter().flat_map(|text| paste::read(get_catalog(), text.as_bytes()).unwrap()).collect()
}

fn format_link(report: &Report) -> String {
    render::report::format_link(get_catalog(), "https://example.org/", report)
}

fn diagnose_all(texts: &[&str]) -> Diagnosis {
    api::diagnose::diagnose_reports(get_catalog(), &read_reports(texts)).unwrap()
}

fn diagnose(text: &str) -> Diagnosis {
    diagnose_all(&[text])
}

fn format_machine(gpu: &str, driver: &str) -> String {
    format!("name, driver_version\n{gpu}, {driver}\n")
}

fn diagnose_on(gpu: &str, driver: &str, rest: &str) -> Diagnosis {
    diagnose(&(format_machine(gpu, driver) + rest))
}

fn list_ids(diagnosis: &Diagnosis) -> Vec<String> {
    diagnosis.findings.iter().map(|finding| finding.cause().to_string()).collect()
}

/// Returns the commands of the first finding as one script.
fn get_first_script(diagnosis: &Diagnosis) -> String {
    diagnosis.findings[0].commands.join("\n")
}

#[track_caller]
fn assert_first_finding(diagnosis: &Diagnosis, status: Status, id: &str) {
    assert_eq!((diagnosis.status, list_ids(diagnosis)[0].as_str()), (status, id), "{diagnosis:#?}");
}

#[track_caller]
fn assert_first_script(diagnosis: &Diagnosis, id: &str, script: &str) {
    assert_eq!([&list_ids(diagnosis)[0], &get_first_script(diagnosis)], [id, script]);
}

const NO_KERNEL_IMAGE: &str =
    "CUDA error: no kernel image is available for execution on the device";

#[test]
fn confirmed_cause_is_among_the_first_three() {
    let errors = read_fixture("errors.csv");
    for row in csv::Reader::from_reader(errors.as_bytes()).records().map(Result::unwrap) {
        let (cause, diagnosis) = (&row[0], diagnose(&row[1]));
        if cause == "none" {
            assert!(diagnosis.status.is_usable(), "{row:?} alarms: {diagnosis:?}");
        } else {
            assert!(
                list_ids(&diagnosis).iter().take(3).any(|id| *id == cause),
                "{row:?}: {:?}",
                list_ids(&diagnosis)
            );
            assert_eq!(diagnosis.status, Status::Fails, "{row:?}");
            assert!(!diagnosis.findings[0].fix().is_empty(), "{row:?}");
        }
    }
}

#[rstest]
fn output_of_a_working_machine_never_fails(
    #[files("tests/fixtures/h100/*")]
    #[files("tests/fixtures/reports/h100.json")]
    path: PathBuf,
) {
    let diagnosis = diagnose(&fs::read_to_string(path).unwrap());
    assert_ne!(diagnosis.status, Status::Fails, "{:?}", diagnosis.findings);
}

#[test]
fn concatenated_output_of_a_working_machine_never_fails() {
    let files = fs::read_dir(get_fixture_path("h100")).unwrap();
    let texts: Vec<_> = files.map(|it| fs::read_to_string(it.unwrap().path()).unwrap()).collect();
    assert_eq!(texts.len(), 11);
    let diagnosis = diagnose(&texts.concat());
    assert_ne!(diagnosis.status, Status::Fails, "{:?}", diagnosis.findings);
}

#[test]
fn one_error_has_different_causes_on_different_machines() {
    for (gpu, driver, cause) in [
        ("NVIDIA GeForce GTX 1080 Ti", "550.78", "gpu-dropped"),
        ("NVIDIA GeForce RTX 5080", "580.82.09", "gpu-too-new"),
        ("Orin (nvgpu)", "540.4.0", "platform"),
    ] {
        assert_eq!(list_ids(&diagnose_on(gpu, driver, NO_KERNEL_IMAGE))[0], cause, "{gpu}");
    }
}

/// jhj0517/Whisper-WebUI issue 653: the same release, built for CUDA 12.6.
#[test]
fn repair_keeps_the_version_and_the_installer() {
    let repair =
        |list| get_first_script(&diagnose_on("NVIDIA GeForce GTX 1080 Ti", "570.133.07", list));
    let by_pip = repair("torch 2.8.0+cu128");
    assert!(by_pip.starts_with("pip install --force-reinstall torch==2.8.0+cu126 "), "{by_pip}");
    assert!(
        repair(" + torch==2.8.0").starts_with("uv pip install --reinstall torch==2.8.0+cu126 ")
    );
}

/// autowarefoundation/auto_e2e pull request 27: no build of 2.4.1 has the GPU.
#[test]
fn repair_changes_the_version_only_where_it_must() {
    let diagnosis = diagnose_on("NVIDIA GeForce RTX 5080", "580.82.09", "torch==2.4.1+cu118");
    assert_eq!(list_ids(&diagnosis)[0], "gpu-too-new");
    let commands = get_first_script(&diagnosis);
    assert!(commands.contains(" torch==2.") && !commands.contains("2.4.1"), "{commands}");
}

/// PyLops/pylops pull request 742.
#[test]
fn build_newer_than_the_driver_is_found_without_an_error() {
    let diagnosis = diagnose_on("NVIDIA L40S", "570.195.03", "torch==2.11.0");
    assert_eq!(list_ids(&diagnosis)[0], "driver-too-old");
    let commands = get_first_script(&diagnosis);
    assert!(commands.contains("torch==2.11.0+cu12"), "{commands}");
}

#[test]
fn cpu_build_from_discontinued_channel_moves_to_conda_forge() {
    let diagnosis =
        diagnose_on("Tesla T4", "535.171.04", &read_fixture("pastes/conda-list-cpu.txt"));
    assert_eq!(list_ids(&diagnosis), ["cpu-build", "discontinued-channel"]);
    let commands = &diagnosis.findings[0].commands;
    assert_eq!(commands[0], "conda remove cpuonly pytorch-mutex");
    assert!(commands[1].starts_with("conda install -c conda-forge"), "{commands:?}");
    assert!(commands[1].contains("pytorch=1.11.0=cuda"), "{commands:?}");
}

/// microsoft/onnxruntime issue 23833.
#[test]
fn cpu_wheel_over_a_cuda_wheel_is_removed() {
    let diagnosis = diagnose(&read_fixture("pastes/uv-add-and-lspci.txt"));
    assert_first_finding(&diagnosis, Status::Fails, "cpu-build");
    let restore = "uv pip install --reinstall --no-deps onnxruntime-gpu==1.20.1";
    assert_eq!(diagnosis.findings[0].commands, ["uv pip uninstall onnxruntime", restore]);
}

/// AI-Hypercomputer/maxtext pull request 1509: PyTorch had replaced JAX's cuDNN.
#[test]
fn cudnn_is_checked_from_the_package_list() {
    let list = "jax==0.6.2\njaxlib==0.6.2\njax-cuda12-plugin==0.6.2\nnvidia-cudnn-cu12==9.1.0.70";
    let diagnosis = diagnose_on("NVIDIA A100-SXM4-80GB", "570.133.07", list);
    assert_first_finding(&diagnosis, Status::Fails, "cudnn-mismatch");
    assert!(diagnosis.findings[0].message().contains("9.1.0.70"));
}

/// tensorflow/tensorflow issue 38090.
#[test]
fn build_without_libraries_needs_its_own_toolkit() {
    let rest = "tensorflow 2.1.0\nCuda compilation tools, release 10.2, V10.2.89";
    assert_eq!(list_ids(&diagnose_on("GeForce GTX 1650", "440.64", rest))[0], "toolkit-mismatch");
}

/// pytorch/pytorch issue 140797.
#[test]
fn older_library_on_the_search_path_is_found() {
    let shadows = |version: &str| {
        let report = serde_json::json!({
            "cudafit_report": 1,
            "libraries": [{"name": "nvJitLink", "version": version, "place": "search-path"}],
            "packages": [
                {"name": "torch", "version": "2.5.1"},
                {"name": "nvidia-nvjitlink-cu12", "version": "12.4.127"},
            ],
        });
        let diagnosis = diagnose(&report.to_string());
        list_ids(&diagnosis)[0] == "library-shadowed"
            && get_first_script(&diagnosis) == "unset LD_LIBRARY_PATH"
    };
    assert_eq!(["12.2.140", "12.6.85", "11.8.0"].map(shadows), [true, false, false]);
}

#[test]
fn compiler_is_named_from_the_message_or_from_the_toolkit() {
    let expected = "export NVCC_PREPEND_FLAGS='-ccbin g++-12'";
    let from_message = diagnose(
        "#error -- unsupported GNU version! gcc versions later than 12 are not supported!",
    );
    assert_first_script(&from_message, "host-compiler", expected);
    let from_toolkit = diagnose(
        "Cuda compilation tools, release 12.1, V12.1.105\ngcc (Ubuntu 13.2.0-23ubuntu4) 13.2.0",
    );
    assert_first_script(&from_toolkit, "host-compiler", expected);
}

/// NVlabs/FoundationPose issue 30.
#[test]
fn nvcc_and_nvidia_smi_may_differ() {
    let diagnosis = diagnose(&read_fixture("pastes/smi-r535-with-nvcc.txt"));
    assert_eq!(diagnosis.status, Status::Works);
    assert!(
        diagnosis.findings[0].message().starts_with("nvcc shows 11.8 and nvidia-smi shows 12.2")
    );
}

/// pytorch/pytorch issues 172629 and 182250.
#[test]
fn gpu_warning_is_verified_against_the_build() {
    let warning = |gpu: &str| {
        diagnose(&format!(
            "Found GPU0 {gpu}.\n Minimum and Maximum cuda capability supported by this version of PyTorch is\n (8.0) - (12.0)"
        ))
    };
    let false_positive = warning("NVIDIA GB10 which is of cuda capability 12.1");
    assert!(
        false_positive.status.is_usable() && list_ids(&false_positive).contains(&"harmless".into())
    );
    assert_eq!(list_ids(&warning("Tesla T4 which is of cuda capability 7.5"))[0], "gpu-dropped");
}

#[test]
fn unknown_error_gives_status_unknown() {
    let diagnosis = diagnose_on(
        "Tesla T4",
        "535.171.04",
        "torch==2.5.1\nRuntimeError: CUDA error: misaligned address",
    );
    assert_first_finding(&diagnosis, Status::Unknown, "unknown-error");
}

#[test]
fn stale_compat_library_is_distinguished_from_a_driver_update() {
    let report = read_fixture("reports/h200-old-compat.json");
    let diagnosis = diagnose(&report);
    assert_eq!(list_ids(&diagnosis)[0], "forward-compat");
    assert!(!list_ids(&diagnosis).contains(&"driver-library-mismatch".into()));
    let list_driver_findings =
        |text: &str| api::diagnose::driver_findings(get_catalog(), &read_reports(&[text])[0]);
    assert_eq!(list_driver_findings(&report)[0].cause(), Cause::ForwardCompat);
    assert_eq!(list_driver_findings(&read_fixture("reports/h200.json")), []);
}

#[rstest]
#[case("nvcc-10.txt", &["gpu", "driver"], "nvidia-smi")]
#[case("smi-wsl-header.txt", &["gpu"], "nvidia-smi -L")]
#[case("smi-fail-no-driver.txt", &["gpu", "driver"], "lspci -nn -d 10de:")]
#[case("smi-r390.txt", &[], "python -m pip list")]
fn one_command_supplies_the_missing_input(
    #[case] name: &str,
    #[case] missing: &[&str],
    #[case] command: &str,
) {
    let diagnosis = diagnose(&read_fixture(&format!("pastes/{name}")));
    assert_eq!(diagnosis.missing, missing);
    assert_eq!(diagnosis.findings.last().unwrap().commands, [command]);
}

#[test]
fn ambiguous_gpu_is_missing_input() {
    let row = "|   1  NVIDIA GeForce ...  Off  | 00000000:02:00.0 Off |";
    let diagnosis = diagnose(&(read_fixture("pastes/smi-r470-fragment.txt") + row));
    assert_eq!(diagnosis.status, Status::Limited);
    assert_first_script(&diagnosis, "missing-input", "nvidia-smi -L");
}

#[test]
fn report_can_be_pasted_as_its_link_or_above_an_error() {
    let report = read_fixture("reports/h200.json");
    let link = format_link(&read_reports(&[&report])[0]);
    assert_eq!(diagnose(&format!("$ cudafit probe --link\n{link}\n")), diagnose(&report));
    assert_eq!(
        list_ids(&diagnose(&(report + "Error 802: system not yet initialized")))[0],
        "fabric-manager"
    );
}

#[test]
fn no_install_is_guessed_for_an_unknown_machine() {
    let error = "AssertionError: Torch not compiled with CUDA enabled";
    assert_first_script(&diagnose(error), "cpu-build", "");
    assert!(
        get_first_script(&diagnose_on("Tesla T4", "535.171.04", error)).starts_with("pip install")
    );
}

#[test]
fn login_node_uses_the_cuda_version_of_a_compute_node() {
    let login = read_fixture("pastes/micromamba-info-login-node.txt");
    let diagnosis = diagnose_all(&[&login, &format_machine("Tesla T4", "535.171.04")]);
    assert_first_script(&diagnosis, "no-cuda-virtual-package", "export CONDA_OVERRIDE_CUDA=12.2");
}

#[test]
fn each_node_needs_a_driver_for_its_own_gpus_alone() {
    let diagnosis = diagnose_all(&[
        &format_machine("Tesla K80", "470.82.01"),
        &format_machine("NVIDIA H100", "580.82.09"),
    ]);
    assert_eq!(diagnosis.status, Status::Works, "{:?}", diagnosis.findings);
}

#[test]
fn no_text_of_a_report_reaches_a_command() {
    let mut report: serde_json::Value =
        serde_json::from_str(&read_fixture("reports/h200.json")).unwrap();
    report["driver"] = serde_json::json!({"version": {"value": "535.171.04"}});
    fn inject_suffix(value: &mut serde_json::Value, name: &str) {
        match value {
            serde_json::Value::Object(fields) => {
                for (key, field) in fields {
                    match field.as_str().filter(|_| key == name) {
                        Some(text) => *field = format!("{text}+;$(evil) --evil").into(),
                        None => inject_suffix(field, name),
                    }
                }
            }
            serde_json::Value::Array(items) => {
                items.iter_mut().for_each(|item| inject_suffix(item, name))
            }
            _ => {}
        }
    }
    for name in ["name", "version", "installer", "path", "from", "LD_LIBRARY_PATH"] {
        let mut injected = report.clone();
        inject_suffix(&mut injected, name);
        let error = "unsupported GNU version! gcc versions later than $(evil) are not supported. \
                     Torch not compiled with CUDA enabled. Your installed torch==2.8.0+evil does not include kernels for this GPU";
        let diagnosis = diagnose_all(&[&injected.to_string(), error]);
        let commands: Vec<_> =
            diagnosis.findings.iter().flat_map(|finding| &finding.commands).collect();
        assert!(
            !commands.is_empty() && commands.iter().all(|line| !line.contains("evil")),
            "{commands:?}"
        );
    }
}

#[test]
fn build_selects_the_system_cudnn_of_its_own_major() {
    let cudnn = |version: &str| {
        format!(r#"{{"name": "cudnn", "version": "{version}", "place": "system"}}"#)
    };
    let has_mismatch = |versions: &[&str]| {
        let libraries: Vec<_> = versions.iter().copied().map(cudnn).collect();
        let report = format!(
            r#"{{"cudafit_report": 1, "libraries": [{}],
                "packages": [{{"name": "tensorflow", "version": "2.10.0"}}]}}"#,
            libraries.join(",")
        );
        list_ids(&diagnose(&report)).contains(&"cudnn-mismatch".into())
    };
    assert!(has_mismatch(&["9.1.0"]));
    assert!(!has_mismatch(&["9.1.0", "8.9.7"]));
}

#[test]
fn list_of_visible_devices_ends_at_its_first_invalid_entry() {
    let hides = |list: &str| {
        let variables = format!(r#"{{"CUDA_VISIBLE_DEVICES": "{list}"}}"#);
        let report = format!(r#"{{"cudafit_report": 1, "variables": {variables}}}"#);
        list_ids(&diagnose(&report)).contains(&"gpu-not-visible".into())
    };
    assert_eq!(["", "-1", "-1,0", "0,-1"].map(hides), [true, true, true, false]);
}

/// On the machine of this list, `from numba import cuda` stops at NumPy's missing `row_stack`.
#[test]
fn package_outside_a_required_range_gives_unknown() {
    let diagnosis = diagnose_on("NVIDIA H100", "580.178.04", &read_fixture("h100/pip-list.txt"));
    assert_first_finding(&diagnosis, Status::Unknown, "conflict");
    let repair = get_first_script(&diagnosis);
    assert!(repair.contains("numpy<2.5"), "{repair}");
}

/// `pixi add` has no flag for an index, and pixi would undo what pip installed.
#[test]
fn pixi_environment_gets_no_pip_command() {
    let report = r#"{"cudafit_report": 1,
        "gpus": [{"name": "GeForce GTX 1080", "compute_capability": "6.1"}],
        "driver": {"version": {"value": "580.65.06", "from": "NVML"}},
        "environment": {"manager": {"value": "pixi", "from": "PIXI_PROJECT_ROOT"}},
        "packages": [{"name": "torch", "version": "2.14.0", "installer": "conda", "from": "conda-meta", "cpu_only": true}]}"#;
    let finding = &diagnose(report).findings[0];
    assert!(finding.fix().contains("--installer pixi --file"), "{}", finding.fix());
    assert_eq!(finding.commands, [""; 0]);
}
