//! The driver and the GPUs.

use serde_json::{Value, json};

use crate::machine::{DRIVER, FakeMachine, pluck_field};

const H100: &str = "NVIDIA H100 80GB HBM3";
const V100: &str = "Tesla V100-SXM2-16GB";

fn add_pci_device(machine: FakeMachine, device_id: &str, module: &str) -> FakeMachine {
    let address = "sys/bus/pci/devices/0000:01:00";
    machine
        .with_file(&format!("{address}.0/vendor"), "0x10de\n")
        .with_file(&format!("{address}.0/class"), "0x030000\n")
        .with_file(&format!("{address}.0/device"), format!("0x{device_id}\n"))
        .with_symlink(&format!("{address}.0/driver"), &format!("../../../bus/pci/drivers/{module}"))
        .with_file(&format!("{address}.1/vendor"), "0x10de\n")
        .with_file(&format!("{address}.1/class"), "0x040300\n")
        .with_file(&format!("{address}.1/device"), "0x10f1\n")
}

fn run_launch(machine: &FakeMachine) -> (Option<i32>, Value) {
    let output = machine.run(&["probe", "--launch", "--json"]);
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    (output.status.code(), pluck_field(&report["gpus"], "launch"))
}

/// Returns the doctor's status, and the id of its first finding.
fn run_doctor(machine: &FakeMachine) -> [Value; 2] {
    let diagnosis: Value =
        serde_json::from_str(&machine.capture_stdout(&["doctor", "--json"])).unwrap();
    [diagnosis["status"].clone(), diagnosis["findings"][0]["id"].clone()]
}

#[test]
fn working_driver_is_read_without_cuinit() {
    let report = FakeMachine::with_h100().with_variable("cuInit", "crash").read_report();
    let h100 = json!({
        "name": H100, "compute_capability": "9.0", "memory": 81559u64 << 20,
        "pci_id": "10de:2330", "mig": false, "from": "NVML",
    });
    assert_eq!(report["gpus"], json!([h100]));
    assert_eq!(report["driver"]["version"], json!({ "value": DRIVER, "from": "NVML" }));
    assert_eq!(report["driver"]["library"]["value"], DRIVER);
    assert_eq!(report["driver"]["cuda"]["value"], "13.0");
    assert_eq!((&report["driver"]["compat"], &report["problems"]), (&Value::Null, &Value::Null));
}

#[test]
fn mixed_gpus_are_all_listed() {
    let report = FakeMachine::with_h100()
        .with_variable("FAKE_GPUS", "2")
        .with_variable("FAKE_MIG", "1")
        .read_report();
    assert_eq!(pluck_field(&report["gpus"], "name"), json!([H100, V100]));
    assert_eq!(pluck_field(&report["gpus"], "compute_capability"), json!(["9.0", "7.0"]));
    assert_eq!(pluck_field(&report["gpus"], "mig"), json!([true, null]));
}

#[test]
fn mismatch_reports_both_versions() {
    let banner =
        "NVRM version: NVIDIA UNIX x86_64 Kernel Module  550.90.07  Fri May 31 09:35:42 UTC 2024";
    let machine =
        FakeMachine::with_h100().with_variable("nvmlInit_v2", "18").with_variable("cuInit", "803");
    let report = add_pci_device(machine, "2204", "nvidia")
        .with_file("proc/driver/nvidia/version", banner)
        .read_report();
    assert_eq!(report["driver"]["version"]["value"], "550.90.07");
    assert_eq!(report["driver"]["library"]["value"], DRIVER);
    assert_eq!(report["driver"]["kernel_module"]["value"], "proprietary");
    assert_eq!(report["driver"]["compat"], Value::Null);
    assert_eq!(pluck_field(&report["problems"], "kind"), json!(["mismatch", "mismatch"]));
    assert_eq!(pluck_field(&report["gpus"], "compute_capability"), json!(["8.6"]));
}

#[test]
fn libcuda_of_an_older_driver_is_initialized() {
    let report = FakeMachine::with_h100()
        .with_libcuda("driver", "510.73.05")
        .with_variable("cuInit", "803")
        .read_report();
    assert_eq!(report["driver"]["library"]["value"], "510.73.05");
    assert_eq!(pluck_field(&report["problems"], "kind"), json!(["mismatch"]));
}

#[test]
fn permission_error_is_not_reported_as_no_gpu() {
    let machine =
        FakeMachine::with_h100().with_variable("nvmlInit_v2", "4").with_variable("cuInit", "100");
    assert_eq!(machine.read_report()["problems"][0]["kind"], "no-permission");
    assert!(!machine.capture_stdout(&["probe"]).contains("srun"));
}

#[test]
fn failed_query_omits_only_its_field() {
    let machine = FakeMachine::with_h100().with_variable("nvmlDeviceGetMemoryInfo_v2", "4");
    let gpu = &machine.with_variable("nvmlDeviceGetMemoryInfo", "4").read_report()["gpus"][0];
    assert_eq!((&gpu["name"], &gpu["memory"]), (&json!(H100), &Value::Null));
}

#[test]
fn libcuda_supplies_facts_that_old_nvml_lacks() {
    let report = FakeMachine::with_h100()
        .with_nvml(DRIVER, &["-DOLD"])
        .with_variable("FAKE_GPUS", "2")
        .with_variable("cuDeviceTotalMem_v2", "1")
        .read_report();
    assert_eq!(pluck_field(&report["gpus"], "compute_capability"), json!(["9.0", "7.0"]));
    assert_eq!(report["gpus"][1]["memory"], 16384u64 << 20);
    assert_eq!(report["driver"]["cuda"], json!({ "value": "13.0", "from": "libcuda" }));
}

#[test]
fn falls_back_to_libcuda_if_nvml_hangs_or_crashes() {
    for (failure, kind) in [("hang", "timed-out"), ("crash", "crashed")] {
        let report = FakeMachine::with_h100().with_variable("nvmlInit_v2", failure).read_report();
        assert_eq!(pluck_field(&report["problems"], "kind"), json!([kind]));
        assert_eq!(pluck_field(&report["gpus"], "from"), json!(["libcuda"]));
    }
}

#[test]
fn crash_keeps_earlier_facts() {
    let report =
        FakeMachine::with_h100().with_variable("nvmlDeviceGetPciInfo_v3", "crash").read_report();
    assert_eq!(report["driver"]["version"]["value"], DRIVER);
    assert_eq!(pluck_field(&report["gpus"], "name"), json!([H100]));
}

#[test]
fn report_is_written_after_concurrent_timeouts() {
    let report = add_pci_device(FakeMachine::with_h100(), "2330", "nvidia")
        .with_variable("nvmlInit_v2", "hang")
        .with_variable("cuDriverGetVersion", "hang")
        .with_program("bin/nvcc", "exec /bin/sleep 60")
        .with_program("bin/gcc", "exec /bin/sleep 60")
        .with_program("bin/clang", "echo clang version 18.1.3")
        .with_file("sys/module/nvidia/version", DRIVER)
        .read_report();
    assert_eq!(pluck_field(&report["problems"], "from"), json!(["NVML", "gcc", "libcuda", "nvcc"]));
    assert_eq!(report["driver"]["version"]["value"], DRIVER);
    assert_eq!(report["compilers"]["clang"]["value"], "18.1.3");
    assert_eq!(pluck_field(&report["gpus"], "compute_capability"), json!(["9.0"]));
}

#[test]
fn nouveau_gpu_is_identified_by_pci_id() {
    let report = add_pci_device(FakeMachine::without_driver(), "1c03", "nouveau").read_report();
    assert_eq!(pluck_field(&report["gpus"], "compute_capability"), json!(["6.1"]));
    assert!(report["gpus"][0]["name"].as_str().unwrap().contains("GTX 1060"));
    assert_eq!(report["driver"]["kernel_module"]["value"], "nouveau");
}

#[test]
fn a_jetson_needs_no_nvml() {
    let release = "# R36 (release), REVISION: 4.3, GCID: 00000000, BOARD: generic, EABI: aarch64";
    let report = FakeMachine::with_h100()
        .with_variable("nvmlInit_v2", "9")
        .with_file("etc/nv_tegra_release", release)
        .read_report();
    assert_eq!(report["system"]["l4t"]["value"], "36.4.3");
    assert_eq!(pluck_field(&report["gpus"], "from"), json!(["libcuda"]));
    assert_eq!(report["problems"], Value::Null);
}

#[test]
fn compat_library_is_detected_and_initialized() {
    for directory in ["usr/local/cuda-13.2/compat", "driver"] {
        let report = FakeMachine::with_h100()
            .with_libcuda(directory, "595.45.04")
            .with_variable("LD_LIBRARY_PATH", &format!("@/{directory}:@/driver"))
            .with_variable("FAKE_CUDA", "13020")
            .with_variable("cuInit", "804")
            .read_report();
        assert_eq!(report["driver"]["compat"]["value"], "13.2", "{directory}");
        assert_eq!(report["driver"]["library"]["value"], DRIVER);
        assert_eq!(pluck_field(&report["problems"], "kind"), json!(["compat-unsupported"]));
    }
}

#[test]
fn login_node_gets_the_srun_command() {
    let machine = FakeMachine::without_driver().with_program("bin/srun", "exit 1");
    let output = machine.run(&["probe"]);
    let text = String::from_utf8(output.stdout).unwrap();
    assert!(output.status.success());
    assert!(
        text.contains(
            "No NVIDIA GPU is visible on this host. It looks like a cluster's login node."
        )
    );
    assert!(text.contains("srun --gres=gpu:1"));
}

#[test]
fn each_gpu_gets_its_own_launch() {
    let machine = FakeMachine::with_h100().with_variable("FAKE_GPUS", "2");
    assert_eq!(run_launch(&machine), (Some(0), json!([{ "passed": true }, { "passed": true }])));
    let failed = json!({ "passed": false, "error": "the kernel ran, but its results were wrong" });
    let machine = machine.with_variable("FAKE_BROKEN_GPU", "1");
    assert_eq!(run_launch(&machine), (Some(1), json!([{ "passed": true }, failed])));
}

#[test]
fn incomplete_launch_fails() {
    for (function, failure, error) in [
        ("cuModuleLoadData", "222", "cuModuleLoadData failed with error 222"),
        ("cuCtxSynchronize", "crash", "the driver hung or crashed"),
    ] {
        let machine = FakeMachine::with_h100().with_variable(function, failure);
        assert_eq!(run_launch(&machine), (Some(1), json!([{ "passed": false, "error": error }])));
    }
    assert_eq!(run_launch(&FakeMachine::without_driver()), (Some(1), json!([])));
}

#[test]
fn each_error_code_maps_to_its_cause() {
    for (function, code, cause) in [
        ("nvmlInit_v2", "4", "no-permission"),
        ("nvmlInit_v2", "17", "no-permission"),
        ("nvmlDeviceGetHandleByIndex_v2", "15", "gpu-lost"),
        ("cuDriverGetVersion", "34", "library-shadowed"),
        ("cuInit", "802", "fabric-manager"),
    ] {
        let machine = FakeMachine::with_h100().with_variable(function, code);
        assert_eq!(run_doctor(&machine), ["fails", cause], "{function} {code}");
    }
}

fn build_machine_with_failing_second_gpu(failure: &str) -> FakeMachine {
    let machine = FakeMachine::with_h100()
        .with_variable("FAKE_GPUS", "2")
        .with_variable("FAKE_FAILING_GPU", "1");
    machine.with_variable("nvmlDeviceGetHandleByIndex_v2", failure)
}

#[test]
fn inaccessible_gpu_is_ignored_and_lost_gpu_fails() {
    let report = build_machine_with_failing_second_gpu("4").read_report();
    assert_eq!(pluck_field(&report["gpus"], "name"), json!([H100]));
    assert_eq!(report["problems"], Value::Null);
    assert_eq!(run_doctor(&build_machine_with_failing_second_gpu("15")), ["fails", "gpu-lost"]);
}

#[test]
fn libcuda_adds_gpus_that_nvml_omitted() {
    for machine in [
        build_machine_with_failing_second_gpu("999"),
        build_machine_with_failing_second_gpu("crash"),
        build_machine_with_failing_second_gpu("0")
            .with_variable("nvmlDeviceGetPciInfo_v3", "crash"),
    ] {
        assert_eq!(pluck_field(&machine.read_report()["gpus"], "name"), json!([H100, V100]));
    }
}

#[test]
fn libcuda_is_initialized_if_gpus_may_be_hidden() {
    let build_machine_without_devices = |name, value| {
        FakeMachine::with_h100().with_variable("cuInit", "100").with_variable(name, value)
    };
    for list in ["1", "-1,0", "NoDevFiles", "GPU-8932f937"] {
        let machine = build_machine_without_devices("CUDA_VISIBLE_DEVICES", list);
        assert_eq!(run_doctor(&machine), ["fails", "gpu-not-visible"], "{list}");
    }
    assert_eq!(
        run_doctor(&build_machine_without_devices("FAKE_MIG", "1")),
        ["fails", "gpu-not-visible"]
    );
    assert_eq!(
        build_machine_without_devices("CUDA_VISIBLE_DEVICES", "0,7").read_report()["problems"],
        Value::Null
    );
}

#[test]
fn a_launch_that_fails_on_any_mig_instance_fails() {
    for broken in ["0", "1"] {
        let machine =
            build_machine_with_failing_second_gpu("4").with_variable("FAKE_MIG_INSTANCES", "1");
        let (code, launches) = run_launch(&machine.with_variable("FAKE_BROKEN_GPU", broken));
        assert_eq!((code, pluck_field(&launches, "passed")), (Some(1), json!([false])));
    }
}

#[test]
fn test_kernel_runs_with_ptx_jit_disabled() {
    assert_eq!(
        run_launch(&FakeMachine::with_h100().with_variable("CUDA_DISABLE_PTX_JIT", "1")).0,
        Some(0)
    );
}
