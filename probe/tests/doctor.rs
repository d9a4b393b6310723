//! `cudafit doctor`.

mod common;

use std::{
    io::Write,
    process::{Command, Output, Stdio},
};

use common::{ids, json, run};
use rstest::rstest;
use serde_json::json;

fn get_fixture_argument(name: &str) -> String {
    format!("'{}/../core/tests/fixtures/{name}'", env!("CARGO_MANIFEST_DIR"))
}

#[test]
fn json_contains_the_machine_the_findings_and_the_missing_flags() {
    let answer =
        json(&format!("doctor {}", get_fixture_argument("pastes/collect-env-windows-cpu.txt")));
    let machine = &answer["machine"];
    let gpu = json!({"name": "NVIDIA GeForce RTX 3060 Laptop GPU", "compute_capability": "8.6"});
    assert_eq!(machine["gpus"], json!([gpu]));
    assert_eq!(
        json!([machine["driver"], machine["driver_cuda"], machine["nvcc"]]),
        json!(["512.78", null, "11.6"])
    );
    assert_eq!(json!([machine["packages"]["torch"], machine["modules"]]), json!(["1.12.1", []]));
    assert_eq!(json!([answer["status"], answer["missing"]]), json!(["fails", []]));
    assert_eq!(ids(&answer)[0], "cpu-build");
}

#[rstest]
#[case("h100/smi.txt", 0)]
#[case("pastes/nvcc-10.txt", 0)]
#[case("pastes/smi-fail-nvml-mismatch.txt", 1)]
#[case("pastes/collect-env-import-failed.txt", 3)]
#[case("diagnoses/uv-flash-attn-isolation.txt", 3)]
#[case("no-such-file", 2)]
fn exit_code_follows_the_status(#[case] name: &str, #[case] expected: i32) {
    assert_eq!(run(&format!("doctor {}", get_fixture_argument(name))).code, expected);
}

#[test]
fn several_files_are_diagnosed_together() {
    let files =
        ["pastes/smi-r580-pascal.txt", "h100/pip-list.txt"].map(get_fixture_argument).join(" ");
    assert_eq!(ids(&json(&format!("doctor {files}")))[0], "gpu-dropped");
}

/// Panics if `cudafit doctor` closes its standard input before the end of `input`.
fn pipe_to_doctor(input: &[u8]) -> Output {
    let mut child = Command::new(env!("CARGO_BIN_EXE_cudafit"))
        .args(["doctor", "-", "--json"])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    child.stdin.take().unwrap().write_all(input).unwrap();
    child.wait_with_output().unwrap()
}

#[test]
fn long_stream_is_drained_and_its_start_and_end_are_diagnosed() {
    let progress = format!("step 1 {}\n", "=".repeat(1000)).repeat(6000);
    let log = format!("GPU 0: Tesla T4\n{progress}Error 802: system not yet initialized\n");
    let utf16 = "\u{feff}".encode_utf16().chain(log.encode_utf16()).flat_map(u16::to_le_bytes);
    for input in [utf16.collect(), log.clone().into_bytes()] {
        let answer: serde_json::Value =
            serde_json::from_slice(&pipe_to_doctor(&input).stdout).unwrap();
        assert_eq!(answer["machine"]["gpus"][0]["name"], "Tesla T4");
        assert_eq!(ids(&answer)[..2], ["fabric-manager", "truncated-input"]);
    }
}

#[test]
fn json_contains_the_repair_and_the_unchecked_packages() {
    let answer = json(&format!("doctor {}", get_fixture_argument("inputs/buildkit.txt")));
    assert_eq!(answer["repair"], json!({"commands": answer["findings"][0]["commands"]}));
    assert_eq!(answer["unchecked"], json!(["numpy"]));
    assert_eq!(
        json(&format!("doctor {}", get_fixture_argument("h100/smi.txt"))).get("repair"),
        Some(&json!(null))
    );
}

#[test]
fn unrecognized_text_gets_an_error_and_no_verdict() {
    let output = pipe_to_doctor(b"It worked yesterday.");
    assert_eq!((output.status.code(), output.stdout.len()), (Some(2), 0));
    assert!(String::from_utf8_lossy(&output.stderr).starts_with("error: Nothing in this text"));
}

#[test]
fn with_no_file_it_reads_this_machine() {
    assert_eq!(json("doctor")["machine"]["platform"], json("probe")["system"]["platform"]["value"]);
}
