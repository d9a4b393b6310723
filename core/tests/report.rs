//! The report format: stored reports, invalid ones, links, and the machine that they describe.

mod common;

use std::{
    env, fs,
    path::{Path, PathBuf},
};

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use common::get_catalog;
use cudafit_core::{
    input::{
        Machine, Query,
        report::{self, Report},
    },
    render::report::format_link,
    rules,
    types::Status,
};
use proptest::{prelude::*, test_runner::RngSeed};
use rstest::rstest;
use serde_json::{Value, json};

const H100: &str = include_str!("fixtures/reports/h100.json");

fn parse_report(text: &str) -> Report {
    let [report] = report::read(text.as_bytes()).unwrap().try_into().unwrap();
    report
}

fn build_report(mut fields: Value) -> Report {
    fields["cudafit_report"] = 1.into();
    parse_report(&fields.to_string())
}

fn get_error_message(text: impl AsRef<[u8]>) -> String {
    report::read(text.as_ref()).unwrap_err().message()
}

fn list_fields(reports: &[Report]) -> Vec<String> {
    let query = report::machine_query(get_catalog(), reports).unwrap();
    Machine::from_query(get_catalog(), &query).unwrap();
    query.pairs().map(|(name, value)| format!("{name}={value}")).collect()
}

/// These files are never edited: they represent the reports that users have saved.
#[rstest]
fn stored_report_round_trips(#[files("tests/fixtures/reports/*.json")] path: PathBuf) {
    let text = fs::read_to_string(path).unwrap();
    let stored: Value = serde_json::from_str(&text).unwrap();
    assert_eq!(serde_json::to_value(parse_report(&text).stored()).unwrap(), stored);
}

#[test]
fn published_schema_matches_the_types() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../public/report.schema.json");
    if env::var_os("UPDATE_SCHEMA").is_some() {
        fs::write(&path, report::generate_schema()).unwrap();
    }
    let published: Value = serde_json::from_slice(&fs::read(path).unwrap()).unwrap();
    let current: Value = serde_json::from_str(&report::generate_schema()).unwrap();
    assert!(published == current, "run this test with UPDATE_SCHEMA=1");
}

#[test]
fn unknown_fields_and_enum_values_are_ignored() {
    let report = build_report(
        json!({ "cooling": "water", "problems": [{ "kind": "too-hot", "message": "Hot." }] }),
    );
    assert_eq!(report.problems[0].kind, report::ProblemKind::Other);
}

#[test]
fn encoding_and_surrounding_text_are_ignored() {
    let utf16 = [0xfeff].into_iter().chain(H100.encode_utf16()).flat_map(u16::to_le_bytes);
    for saved in [
        H100.replace('\n', "\r\n").into_bytes(),
        format!("\u{feff}{H100}").into_bytes(),
        format!("$ cudafit probe --json\n{H100}$ ").into_bytes(),
        format!("```json\n{H100}```\n").into_bytes(),
        utf16.collect(),
    ] {
        assert_eq!(report::read(&saved).unwrap(), [parse_report(H100)]);
    }
    assert_eq!(report::read(H100.repeat(3).as_bytes()).unwrap().len(), 3);
}

#[test]
fn error_message_names_its_cause() {
    assert!(get_error_message(&H100[..900]).contains("truncated"));
    assert!(get_error_message(&H100[1..]).contains("start of the report is missing"));
    assert!(get_error_message("").contains("not a cudafit report"));
    assert!(get_error_message(r#"{"name": "another tool's"}"#).contains("not a cudafit report"));
    assert!(
        get_error_message(r#"{"cudafit_report": 2, "gpus": 7}"#)
            .contains("format 2, from a newer cudafit")
    );
    assert!(
        get_error_message(vec![b' '; report::MAX_FILE_BYTES + 1]).contains("the limit is 2.0 MB")
    );
    assert_eq!(
        get_error_message(
            "{\"cudafit_report\": 1,\n\"gpus\": [{\"compute_capability\": \"nine\"}]}"
        ),
        "The report is malformed at line 2: expected a compute capability such as 8.6."
    );
}

#[test]
fn link_is_short_and_allows_line_breaks() {
    let link = format_link(get_catalog(), "https://example.org/cudafit", &parse_report(H100));
    assert!(link.len() < 2_000, "{}", link.len());
    let (start, end) = link.split_once('#').unwrap().1.split_at(80);
    let fragment = Query::parse(&format!("{start}%0A{end}"));
    assert_eq!(
        report::from_fragment(&fragment).unwrap(),
        [parse_report(H100).redacted(get_catalog())]
    );
    assert!(
        report::from_fragment(&Query::parse(start)).unwrap_err().message().contains("truncated")
    );
}

#[test]
fn stored_link_decodes_unchanged() {
    let stored = r#"{"cudafit_report":1,"environment":{"path":"~/thesis/<user>_env"}}"#;
    let packed = miniz_oxide::deflate::compress_to_vec_zlib(stored.as_bytes(), 1);
    let fragment = Query::parse(&format!("report={}", BASE64_URL_SAFE_NO_PAD.encode(packed)));
    let reports = report::from_fragment(&fragment).unwrap();
    assert_eq!(serde_json::to_string(&reports[0].stored()).unwrap(), stored);
}

#[test]
fn size_limit_applies_to_all_reports_of_a_link() {
    let padded = format!("{H100}{}", " ".repeat(report::MAX_FILE_BYTES / 2));
    let packed = miniz_oxide::deflate::compress_to_vec_zlib(padded.as_bytes(), 1);
    let once = format!("report={}&", BASE64_URL_SAFE_NO_PAD.encode(packed));
    assert!(report::from_fragment(&Query::parse(&once)).is_ok());
    let error = report::from_fragment(&Query::parse(&once.repeat(2))).unwrap_err();
    assert!(error.message().contains("too large"));
}

/// The values are those of nvidia-smi and collect_env on that machine.
#[test]
fn h100_report_gives_expected_fields() {
    assert_eq!(
        list_fields(&[parse_report(H100)]),
        [
            "gpu=NVIDIA H100 80GB HBM3",
            "driver=580.178.04",
            "driver-cuda=13.0",
            "platform=linux-64",
            "python=3.12",
            "glibc=2.39",
            "gcc=13.3.0"
        ]
    );
}

#[test]
fn cluster_has_all_gpus_and_the_oldest_versions() {
    let older = build_report(json!({
        "gpus": [{ "name": "Tesla V100-SXM2-16GB" }, { "name": "Tesla V100-SXM2-16GB" }],
        "driver": { "version": { "value": "535.171.04" } },
    }));
    let login = build_report(json!({
        "system": { "glibc": { "value": "2.17" } },
        "environment": { "kind": { "value": "system" }, "python": { "value": "3.6" } },
    }));
    let cluster = list_fields(&[parse_report(H100), older, login]);
    assert_eq!(
        cluster[1..4],
        ["gpu=Tesla V100-SXM2-16GB", "driver=535.171.04", "platform=linux-64"]
    );
    assert_eq!(cluster[4..6], ["python=3.12", "glibc=2.17"]);

    let windows = build_report(json!({ "system": { "platform": { "value": "win-64" } } }));
    let error = report::machine_query(get_catalog(), &[parse_report(H100), windows]).unwrap_err();
    assert!(error.message().contains("Linux x86-64 and Windows"));
}

#[test]
fn newer_gpu_is_checked_against_its_own_nodes_driver() {
    let build_node = |name, driver| {
        build_report(
            json!({ "gpus": [{ "name": name }], "driver": { "version": { "value": driver } } }),
        )
    };
    let get_status = |driver| {
        let cluster =
            [build_node("Tesla V100-SXM2-16GB", "535.171.04"), build_node("NVIDIA B200", driver)];
        let machine = Machine::from_query(
            get_catalog(),
            &report::machine_query(get_catalog(), &cluster).unwrap(),
        )
        .unwrap();
        rules::check_machine(get_catalog(), &machine).status
    };
    assert_eq!(["570.211.01", "550.163.01"].map(get_status), [Status::Works, Status::Fails]);
}

#[test]
fn compat_version_is_not_the_drivers_cuda_version() {
    let driver = json!({
        "version": { "value": "535.171.04" }, "cuda": { "value": "13.0" }, "compat": { "value": "13.0" },
    });
    let node = build_report(json!({ "driver": driver }));
    assert_eq!(list_fields(std::slice::from_ref(&node)), ["driver=535.171.04", "compat=13.0"]);
    let plain = build_report(json!({ "driver": { "version": { "value": "550.90.07" } } }));
    assert_eq!(list_fields(&[node, plain]), ["driver=535.171.04"]);
}

#[test]
fn reported_capability_overrides_the_gpu_name() {
    let gpus = json!([
        { "name": "NVIDIA Graphics Device", "compute_capability": "12.0" },
        { "name": "NVIDIA GeForce RTX 3090", "compute_capability": "8.9" },
    ]);
    assert_eq!(list_fields(&[build_report(json!({ "gpus": gpus }))]), ["gpu=12.0", "gpu=8.9"]);
}

#[test]
fn jetson_has_a_jetpack_and_no_driver_field() {
    let jetson = json!({
        "system": { "l4t": { "value": "36.4.3" } }, "driver": { "version": { "value": "540.4.0" } },
    });
    assert_eq!(list_fields(&[build_report(jetson)]), ["jetpack=6.2"]);
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::with_cases(200)
    })]

    #[test]
    fn corrupt_report_is_rejected_or_round_trips(index in 0..H100.len(), byte: u8) {
        let mut bytes = H100.as_bytes().to_vec();
        bytes[index] = byte;
        for report in report::read(&bytes).unwrap_or_default() {
            let fragment = Query::parse(&format!("report={}", report.packed(get_catalog())));
            prop_assert_eq!(report::from_fragment(&fragment).unwrap(), [report.redacted(get_catalog())]);
        }
    }
}
