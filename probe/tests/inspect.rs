//! `cudafit inspect`. The expected targets are those that cuobjdump lists for the fixtures.

mod common;

use common::{ids, json, run};
use rstest::rstest;
use serde_json::json;

const FIXTURES: &str = "../core/tests/fixtures/binaries";

#[test]
fn json_has_the_fatbin_count_of_each_target() {
    let answer =
        json(&format!("inspect {FIXTURES}/uneven.so --gpu 'RTX 3090' --driver 535.171.04"));
    let file = &answer["files"][0];
    assert_eq!((&file["path"], &file["fatbins"]), (&json!("uneven.so"), &json!(4)));
    assert_eq!(file["targets"], json!({"sm_75": 3, "sm_80": 3, "sm_90a": 1, "sm_120": 1}));
    assert_eq!(answer["status"], "works");
}

#[rstest]
#[case("ptx.so", 1, "ptx-too-new")]
#[case("cuda13.so", 1, "driver-too-old")]
#[case("cpu.so", 1, "cpu-build")]
#[case("build.sh", 3, "unreadable")]
fn exit_code_matches_status(#[case] file: &str, #[case] exit_code: i32, #[case] id: &str) {
    let arguments = format!("inspect {FIXTURES}/{file} --gpu H100 --driver 535");
    assert_eq!(run(&arguments).code, exit_code);
    assert!(ids(&json(&arguments)).contains(&id));
}

#[rstest]
#[case::directory(FIXTURES)]
#[case::missing_file("no-such.whl")]
fn unopenable_path_is_an_input_error(#[case] path: &str) {
    let output = run(&format!("inspect {path} --gpu H100"));
    assert_eq!((output.code, output.stdout.as_str()), (2, ""));
    assert!(output.stderr.contains(&format!("cannot open {path}")), "{}", output.stderr);
}
