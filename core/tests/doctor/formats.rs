//! The same output gives the same diagnosis, however it was logged or wrapped.

use serde_json::json;

use super::*;

/// A GTX 1060 with a build that has dropped it, and an error of unknown cause.
const OUTPUT: &str = "\
| NVIDIA-SMI 580.95.05              Driver Version: 580.95.05      CUDA Version: 13.0     |
|   0  NVIDIA GeForce GTX 1060 6GB    Off |   00000000:01:00.0  On |                  N/A |
Package    Version
---------- -------
numpy      2.1.0
torch      2.9.0+cu128

ValueError: no backend for this device
";

#[test]
fn log_prefix_changes_nothing() {
    let expected = diagnose(OUTPUT);
    assert_eq!(list_ids(&expected)[..2], ["gpu-dropped", "unknown-error"]);
    // `@` stands for a digit that changes from line to line.
    for prefix in [
        "#8 0.41@ ",
        "0.41@ ",
        " => => # ",
        "[rank@]: ",
        "[default@]:",
        "@: ",
        "[1,@]<stdout>:",
        "gpu-node-0@: ",
        "trainer-1  | ",
        "trainer  | ",
        "(VllmWorker rank=@ pid=4242) ",
        "(train) ",
        "[pod/trainer-7d9f/main] ",
        "trainer-7d9f-x2x main ",
        "trainer ",
        "2027-01-08T10:15:0@.123456789Z stdout F ",
        "2027-01-08 10:15:0@,123 - trainer - INFO - ",
        "2027-01-08 10:15:0@.123 | INFO     | __main__:run:12 - ",
        "[2027-01-08 10:15:0@] [INFO] ",
        "INFO 01-08 10:15:0@ [collect.py:12] ",
        "INFO:root:",
        "I0108 10:15:0@.123456 4242 main.cc:12] ",
        "Jan  8 10:15:0@ node1 python[4242]: ",
        "build\tRun tests\t2027-01-08T10:15:0@.1234567Z ",
        "Step #2 - \"build\": ",
        "remote: ",
    ] {
        let add_prefix = |(index, line): (usize, &str)| {
            format!("{}{line}\n", prefix.replace('@', &index.to_string()))
        };
        let text: String = OUTPUT.lines().enumerate().map(add_prefix).collect();
        assert_eq!(diagnose(&text), expected, "{text}");
    }
    assert_eq!(list_ids(&diagnose(&read_fixture("inputs/buildkit.txt")))[0], "gpu-dropped");
}

#[test]
fn json_escaping_changes_nothing() {
    let lines: Vec<&str> = OUTPUT.split_inclusive('\n').collect();
    let record =
        |line: &&str| format!("{}\n", json!({"log": line, "stream": "stdout", "time": "10:15"}));
    let notebook = json!({"cells": [{
        "cell_type": "code",
        "source": ["!pip install jax>=0.4\n", "raise OSError('not output')"],
        "outputs": [
            {"output_type": "stream", "text": lines[..6]},
            {"output_type": "error", "ename": "ValueError", "evalue": "no backend for this device"},
        ],
    }]});
    for text in [
        lines.iter().map(record).collect(),
        json!({"stdout": OUTPUT}).to_string(),
        json!(OUTPUT).to_string(),
        lines.iter().map(|line| format!("    {},\n", json!(line))).collect(),
        format!("{notebook:#}"),
    ] {
        assert_eq!(diagnose(&text), diagnose(OUTPUT), "{text}");
    }
    let saved = diagnose(&read_fixture("inputs/collect-env.ipynb"));
    assert_eq!(saved, diagnose(&read_fixture("h100/collect-env.txt")));
}

#[test]
fn json_package_lists_are_read() {
    let from_pip = diagnose(&read_fixture("inputs/pip-json.txt"));
    assert_eq!(list_ids(&from_pip)[0], "gpu-dropped");
    assert_eq!(from_pip.unchecked, ["numpy"]);
    let from_conda = json!([{
        "base_url": "https://example.org/pytorch", "build_number": 0, "build_string": "py3.8_cpu_0",
        "channel": "pytorch", "name": "pytorch", "platform": "linux-64", "version": "1.11.0",
    }]);
    let indented = format!("{from_conda:#}");
    for text in [indented.lines().map(|line| format!("#8 0.4 {line}\n")).collect(), indented] {
        let diagnosis = diagnose_on("Tesla T4", "535.171.04", &text);
        assert_eq!(list_ids(&diagnosis), ["cpu-build", "discontinued-channel"], "{text}");
    }
}

#[test]
fn error_counts_on_either_side_of_a_report_or_link() {
    assert_eq!(diagnose(&read_fixture("inputs/error-above-report.txt")).status, Status::Fails);
    let report = read_fixture("reports/h200.json");
    let link = format_link(&read_reports(&[&report])[0]);
    let error = "{\"step\": 1}\nKeyError: {'device': 0}";
    for middle in [report, link] {
        for text in [format!("{error}\n{middle}"), format!("{middle}\n{error}")] {
            assert_eq!(list_ids(&diagnose(&text))[0], "unknown-error");
        }
    }
}

#[test]
fn report_is_read_from_mail_and_logs() {
    let report = read_fixture("reports/h100.json");
    let labelled: String = report.lines().map(|line| format!("0: {line}\n")).collect();
    for text in [report.replace(' ', "\u{a0}"), labelled, json!({"log": report}).to_string()] {
        assert_eq!(read_reports(&[&text]), read_reports(&[&report]));
    }
}

#[test]
fn gpu_is_read_from_an_applications_device_line() {
    for line in [
        "Device: cuda:0 NVIDIA GeForce RTX 5090 : cudaMallocAsync",
        "Ultralytics 8.3.0 Python-3.11.9 CUDA:0 (NVIDIA GeForce RTX 5090, 32607MiB)",
        "Created device /device:GPU:0 with 29000 MB memory:  -> device: 0, name: NVIDIA GeForce RTX 5090, pci bus id: 0000:01:00.0",
        "level=INFO msg=\"inference compute\" library=cuda name=\"NVIDIA GeForce RTX 5090\"",
        "You are using a CUDA device ('NVIDIA GeForce RTX 5090') that has Tensor Cores.",
    ] {
        let gpus = diagnose(line).machine.gpus;
        assert_eq!(
            json!(gpus),
            json!([{"name": "NVIDIA GeForce RTX 5090", "compute_capability": "12.0"}]),
            "{line}"
        );
    }
}

#[test]
fn bare_cuda_version_is_the_drivers_unless_it_is_ambiguous() {
    let read_driver_cuda = |text| diagnose(text).machine.driver_cuda.map(|cuda| cuda.to_string());
    for text in ["CUDA Version: 12.4", "cuda version: 12.4", "CUDA Version: 12.4\ntorch==2.5.1"] {
        assert_eq!(read_driver_cuda(text).as_deref(), Some("12.4"), "{text}");
    }
    assert_eq!(read_driver_cuda("PyTorch Version: 2.5.1\nCUDA Version: 11.8"), None);
}

#[test]
fn device_managers_driver_version_is_read() {
    for text in ["32.0.15.6094", "Driver Version: 32.0.15.6094", "NVIDIA driver (32.0.15.6094)"] {
        let machine = json!(diagnose(text).machine);
        assert_eq!([&machine["driver"], &machine["platform"]], ["560.94", "win-64"], "{text}");
    }
}

#[test]
fn windows_driver_under_linux_means_wsl() {
    let diagnosis = diagnose_on("NVIDIA GeForce RTX 4090", "581.29", "platform : linux-64");
    assert_eq!(json!(diagnosis.machine.platform), "wsl");
}

#[test]
fn link_keeps_unrecognized_input() {
    for text in
        ["KeyError: 'secret'", "torch>=2.1", "pip install torch==1.7.0", "Segmentation fault"]
    {
        let reports = read_reports(&[&(format_machine("NVIDIA H100", "580.95.05") + text)]);
        let link = format_link(&reports[0]);
        assert_eq!(diagnose(&link).status, Status::Unknown, "{text}");
    }
}

#[test]
fn framework_is_read_from_any_form_of_list() {
    for text in [
        "demo v0.1.0\n└── torch v2.11.0",
        "Requirement already satisfied: torch>=2 in /env (from demo) (2.11.0)\n\
         Requirement already satisfied: filelock in /env (from torch) (3.1.0)",
        "worker | torch 2.11.0",
        "a.log:13:torch==2.11.0",
        "1/8/2027 10:15:01 AM torch 2.11.0",
        "12.3s 1 numpy 2.1.0\n12.4s 2 torch 2.11.0",
        "time=2027-01-08T10:15:00Z level=info msg=\"torch==2.11.0\"",
        "[{'name': 'torch', 'version': '2.11.0'}]",
        r#"[{"name": "torch", "version": "2.11.0"}, {"name": "tq"#,
        "@EXPLICIT\nhttps://example.org/conda-forge/linux-64/pytorch-2.11.0-cpu_mkl_py312_h1_100.conda",
    ] {
        assert_eq!(diagnose_on("NVIDIA L40S", "570.195.03", text).status, Status::Fails, "{text}");
    }
}

#[test]
fn truncated_stream_is_limited_at_best_and_loses_its_partial_lines() {
    let start = format_machine("NVIDIA H100", "580.95.05") + "torch==2.1";
    let reports =
        paste::read_truncated(get_catalog(), start.as_bytes(), 5_000_000, b"jax==0.4\nepoch 9\n")
            .unwrap();
    let diagnosis = diagnose(&format_link(&reports[0]));
    assert_first_finding(&diagnosis, Status::Limited, "truncated-input");
    assert!(diagnosis.machine.packages.is_empty());
}
