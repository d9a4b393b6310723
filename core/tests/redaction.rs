//! Redaction removes private names from reports and links, and does not change a diagnosis.

mod common;

use std::{fs, path::PathBuf};

use common::get_catalog;
use cudafit_core::{
    api::diagnose,
    input::{
        Machine, Query, form, paste,
        report::{self, Report},
        setup::{self, Topic},
    },
    types::{Cause, Status},
};
use proptest::{prelude::*, test_runner::RngSeed};
use rstest::rstest;
use serde_json::{Value, json};

const H100_SMI: &str = include_str!("fixtures/h100/smi.txt");

fn build_report(mut fields: Value) -> Report {
    fields["cudafit_report"] = 1.into();
    report::read(fields.to_string().as_bytes()).unwrap().remove(0)
}

/// Returns the report as the recipient of its link reads it.
fn send_through_link(report: &Report) -> Report {
    let fragment = Query::parse(&format!("report={}", report.packed(get_catalog())));
    report::from_fragment(&fragment).unwrap().remove(0)
}

fn redact_path(path: &str) -> String {
    let report = build_report(json!({ "variables": { "LD_LIBRARY_PATH": path } }));
    send_through_link(&report).variables["LD_LIBRARY_PATH"].clone()
}

fn redact_message(message: &str) -> String {
    let report = build_report(json!({ "problems": [{ "message": message }] }));
    send_through_link(&report).problems.remove(0).message
}

/// The status, each finding's id, status and commands, and the machine's fields
/// with the number of unchecked packages.
type DiagnosisSummary = (Status, Vec<(Cause, Status, Vec<String>)>, Vec<(String, String)>);

fn summarize_diagnosis(reports: &[Report]) -> DiagnosisSummary {
    let mut query = form::collect_machine_fields(get_catalog(), reports).unwrap();
    let diagnosis = diagnose::diagnose(
        get_catalog(),
        reports,
        &Machine::from_query(get_catalog(), &query).unwrap(),
    );
    query.push("unchecked_count", diagnosis.unchecked.len());
    setup::add_report_fields(&mut query, Topic::Module, reports);
    let findings = diagnosis.findings.into_iter().map(|it| (it.cause(), it.status, it.commands));
    let fields = query.pairs().map(|(name, value)| (name.into(), value.into()));
    (diagnosis.status, findings.collect(), fields.collect())
}

fn list_sources(value: &Value) -> Vec<&Value> {
    match value {
        Value::Array(items) => items.iter().flat_map(list_sources).collect(),
        Value::Object(fields) => {
            fields.get("from").into_iter().chain(fields.values().flat_map(list_sources)).collect()
        }
        _ => Vec::new(),
    }
}

fn assert_same_diagnosis(label: &str, reports: &[Report]) {
    let redacted: Vec<_> = reports.iter().map(send_through_link).collect();
    assert_eq!(summarize_diagnosis(&redacted), summarize_diagnosis(reports), "{label}");
    assert_eq!(
        Vec::from_iter(redacted.iter().map(|report| report.redacted(get_catalog()))),
        redacted,
        "{label}"
    );
    assert_eq!(list_sources(&json!(redacted)), list_sources(&json!(reports)), "{label}");
}

#[rstest]
fn fixture_has_the_same_diagnosis_after_redaction(
    #[files("tests/fixtures/**/*.txt")]
    #[files("tests/fixtures/**/*.ipynb")]
    #[files("tests/fixtures/reports/*.json")]
    path: PathBuf,
) {
    let reports = paste::read(get_catalog(), &fs::read(&path).unwrap()).unwrap();
    assert_same_diagnosis(&path.display().to_string(), &reports);
}

#[test]
fn every_known_error_has_the_same_diagnosis_after_redaction() {
    let mut errors = csv::Reader::from_reader(&include_bytes!("fixtures/errors.csv")[..]);
    for record in errors.records() {
        let error = &record.unwrap()[1];
        assert_same_diagnosis(
            error,
            &paste::read(get_catalog(), format!("{H100_SMI}\n{error}").as_bytes()).unwrap(),
        );
        let stored = build_report(json!({ "problems": [{ "message": error }] }));
        assert_same_diagnosis(error, &[stored]);
    }
}

#[test]
fn unexplained_error_is_redacted_and_stays_unknown() {
    for error in [
        "acme.BillingError: no account for jroe in /srv/acme/db",
        "gpu-acme:41:41 [0] NCCL WARN Call to jroe.acme.org<4021> failed",
        "/home/jroe/acme.sh: line 3: 4021 Segmentation fault python acme.py --user=JRoe",
        "Could not find TensorRT acme.BillingError: jroe",
        "Could not find TensorRT ncclAcmeError in jroe",
    ] {
        let reports =
            paste::read(get_catalog(), format!("{H100_SMI}\n{error}").as_bytes()).unwrap();
        assert_eq!(summarize_diagnosis(&reports).0, Status::Unknown, "{error}");
        assert_same_diagnosis(error, &reports);
        let received = json!(send_through_link(&reports[0])).to_string().to_lowercase();
        assert!(!received.contains("acme") && !received.contains("jroe"), "{received}");
    }
}

#[test]
fn home_directory_and_uuid_in_a_paste_are_redacted() {
    let reports =
        paste::read(get_catalog(), include_bytes!("fixtures/redaction/private-paths.txt")).unwrap();
    let received = send_through_link(&reports[0]);
    assert_eq!(received.variables["CUDA_HOME"], "/home/<name1>/cuda");
    assert_eq!(
        received.variables["LD_LIBRARY_PATH"],
        "/home/<name1>/<name2>/lib:/usr/local/cuda/lib64"
    );
    assert!(!json!(received).to_string().contains("8f6c2a1e"));
}

#[test]
fn a_path_keeps_only_public_components() {
    for (path, expected) in [
        ("/mnt/c/Users/Jane Roe/AppData/Local/x", "/mnt/c/Users/<name1>/AppData/Local/<name2>"),
        (r"C:\USERS\jroe\miniconda3\envs\thesis", r"C:\USERS\<name1>\miniconda3\envs\<name2>"),
        (r"C:\\Users\\python\\bin", r"C:\\Users\\<name1>\\bin"),
        ("/home/nvidia/lib:/usr/lib/nvidia", "/home/<name1>/lib:/usr/lib/nvidia"),
        ("/scratch/1048576/gpu-17/10.0.0.7", "/scratch/<name1>/<name2>/<name3>"),
        ("/home/张伟/lib:/home/李娜/lib", "/home/<name1>/lib:/home/<name2>/lib"),
        ("/opt/cuda-12.4-acme/lib64", "/opt/cuda-12.4-<name1>/lib64"),
        ("~/thesis/<user>_env", "~/<name1>/<name2>"),
        ("/a/lib:/b/lib:/a/lib", "/<name1>/lib:/<name2>/lib:/<name1>/lib"),
    ] {
        assert_eq!(redact_path(path), expected);
    }
    for public in [
        "/usr/local/cuda-13.0/targets/x86_64-linux/lib/libcudart.so.13:/usr/lib/wsl/lib",
        "/opt/conda/lib/python3.12/site-packages/nvidia/cuda_runtime/lib",
        r"C:\Program Files\NVIDIA GPU Computing Toolkit\CUDA\v12.4\bin\cudart64_12.dll",
        "/opt/nvidia/hpc_sdk/Linux_x86_64/23.9/cuda/12.2/lib64",
    ] {
        assert_eq!(redact_path(public), public);
    }
}

#[test]
fn a_message_keeps_only_public_words() {
    for (message, expected) in [
        ("acme.BillingError: job failed", "RedactedError: job failed"),
        ("No module named 'acme_billing'", "No module named '<name1>'"),
        (
            "Failed to fetch https://jroe:pw@example.org/a?t=1 twice",
            "Failed to fetch <name1> <name2>",
        ),
        ("node-17:4021 [0] NCCL WARN on gpu01.local", "<name1>:4021 [0] NCCL WARN on <name2>"),
        (
            "connect to 10.2.0.7<4021> or 2001:db8::7 failed",
            "connect to <name1><4021> or <name2> failed",
        ),
        (
            "Permission denied for JRoe (jroe@example.org).",
            "Permission denied for <name1> (<name2>).",
        ),
        ("GPU-8f6c2a1e-1111-2222-3333-444455556666 is busy", "GPU-<uuid> is busy"),
        ("MIG-GPU-8f6c2a1e-1111-2222-3333-444455556666/1/0", "MIG-<uuid>/1/0"),
        ("requires torch==2.8.0+acme.cu128", "requires torch==2.8.0+redacted.cu128"),
        (
            r#"Error loading "C:\Users\Jane Roe\env\Lib\site-packages\torch\lib\c10.dll""#,
            r#"Error loading "C:\Users\<name1> <name2>\env\Lib\site-packages\torch\lib\c10.dll""#,
        ),
        ("/srv/acme.so: undefined symbol: _ZN3c104acme", "undefined symbol: _ZN3c10"),
    ] {
        assert_eq!(redact_message(message), expected);
    }
    for public in [
        "RuntimeError: cuBLAS failed with status CUBLAS_STATUS_NOT_SUPPORTED",
        "ImportError: libcudss.so.0: cannot open shared object file: No such file or directory",
        "ncclSystemError: System call (e.g. socket, malloc) or external library call failed",
        "OSError: [WinError 1114] A dynamic link library (DLL) initialization routine failed.",
        "Failed to initialize NVML: Driver/library version mismatch",
        "Segmentation fault (core dumped)",
        "cuInit err: 999",
        "CUSOLVER_STATUS_ZERO_PIVOT in requirements.txt",
        "NVIDIA GeForce RTX 5070 Ti and A100-SXM4-80GB are not supported",
    ] {
        assert_eq!(redact_message(public), public);
    }
}

#[test]
fn private_packages_keep_their_entries_and_public_ones_their_names() {
    let report = build_report(json!({
        "gpus": [{ "name": "NVIDIA A100-SXM4-80GB" }],
        "packages": [
            { "name": "torch", "version": "2.8.0+acmecu128" },
            { "name": "acme-billing", "version": "1.0+jroe" },
            { "name": "acme-cuda-kernels", "version": "1.0" },
            { "name": "ctranslate2", "version": "4.4.0" },
            { "name": "DeepSpeed", "version": "0.16.0" },
            { "name": "mmcv", "version": "2.2.0" },
            {
                "name": "cupy", "version": "13.6.0", "installer": "conda",
                "build": "py312h2ff76c1_acme_0", "channel": "https://jroe:pw@example.org/acme",
            },
        ],
    }));
    let packages = send_through_link(&report).packages;
    assert_eq!(
        Vec::from_iter(packages.iter().map(|package| package.name.as_str())),
        ["torch", "<name1>", "cuda-<name2>", "ctranslate2", "DeepSpeed", "mmcv", "cupy"]
    );
    assert_eq!(packages[0].local_cuda(), "12.8".parse().ok());
    assert_eq!(packages[1].version, "1.0+redacted");
    assert_eq!(packages[6].build.as_deref(), Some("py312h2ff76c1_redacted_0"));
    assert_eq!(packages[6].channel.as_deref(), Some("<name3>"));
    assert_same_diagnosis("private packages", &[report]);
}

#[test]
fn a_toolkit_module_keeps_the_name_that_loads_it() {
    for (name, expected) in [
        ("devel/cuda/12.4", "devel/cuda/12.4"),
        ("cudatoolkit/23.9_12.2", "cudatoolkit/23.9_12.2"),
        ("cuda/12.2.1-gcc-12.3.0-x4kq7ab", "cuda/12.2.1-gcc-12.3.0-x4kq7ab"),
        ("jroe/cuda/12.4", "<name1>/cuda/12.4"),
        ("cuda/12.4-acme", "cuda/12.4-<name1>"),
        ("acme-solver/1.0", "<name1>/1.0"),
    ] {
        let report = build_report(json!({ "modules": [{ "name": name }] }));
        assert_eq!(send_through_link(&report).modules[0].name, expected);
    }
}

#[test]
fn host_and_uuid_in_a_gpu_name_are_redacted() {
    for (name, expected) in [
        (
            "ws01: NVIDIA A100-SXM4-80GB (UUID: GPU-8f6c2a1e-1111)",
            "<name1>: NVIDIA A100-SXM4-80GB (UUID: GPU-<uuid>)",
        ),
        ("NVIDIA GeForce RTX 4060 Lap...", "NVIDIA GeForce RTX 4060 Lap..."),
        ("NVIDIA GeForce RTX 9090", "NVIDIA GeForce RTX 9090"),
    ] {
        let report = build_report(json!({ "gpus": [{ "name": name }] }));
        assert_eq!(send_through_link(&report).gpus[0].name.as_deref(), Some(expected));
    }
}

#[test]
fn every_spelling_of_a_gpu_resolves_to_the_same_gpu_after_redaction() {
    for name in include_str!("fixtures/gpus/spellings.txt").lines() {
        let report = build_report(json!({ "gpus": [{ "name": name }] })).redacted(get_catalog());
        let redacted_name = report.gpus[0].name.as_deref().unwrap();
        if redacted_name != name {
            assert_eq!(
                get_catalog().resolve_gpu(redacted_name).ok(),
                get_catalog().resolve_gpu(name).ok(),
                "{name}"
            );
        }
    }
}

/// Replaces the string at `index`, counted in document order, with the result of `edit`.
fn edit_string(value: &mut Value, index: &mut usize, edit: &impl Fn(&str) -> String) {
    match value {
        Value::String(text) => {
            if *index == 0 {
                *text = edit(text);
            }
            *index = index.wrapping_sub(1);
        }
        Value::Array(items) => items.iter_mut().for_each(|item| edit_string(item, index, edit)),
        Value::Object(fields) => fields.values_mut().for_each(|it| edit_string(it, index, edit)),
        _ => {}
    }
}

#[test]
fn every_text_field_is_redacted() {
    let mut stored: Value =
        serde_json::from_str(include_str!("fixtures/reports/h200-old-compat.json")).unwrap();
    stored["packages"] = json!([{
        "name": "pytorch", "version": "2.5.1", "installer": "conda", "channel": "pytorch",
        "build": "py3.12_0", "targets": { "value": [], "from": "a" }, "from": "conda-meta",
    }]);
    stored["modules"] = json!([{ "name": "cuda/12.4", "from": "MODULEPATH" }]);
    stored["gpus"][0]["launch"] = json!({ "passed": false, "error": "unknown error" });
    stored["variables"]["JROE_TOKEN"] = "1".into();
    let mut edited_count = 0;
    for (index, separator) in (0..100).flat_map(|it| ["", " ", "-", "/", "+"].map(|by| (it, by))) {
        let mut edited = stored.clone();
        edit_string(&mut edited, &mut { index }, &|text| format!("{text}{separator}JRoe"));
        // A typed field such as a driver version rejects the name.
        if let Ok(reports) = report::read(edited.to_string().as_bytes()) {
            let received = json!(reports[0].redacted(get_catalog())).to_string().to_lowercase();
            assert!(!received.contains("jroe"), "{received}");
            edited_count += usize::from(edited != stored);
        }
    }
    assert!(edited_count > 250, "{edited_count}");
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::with_cases(150)
    })]

    #[test]
    fn redaction_is_idempotent(
        text in r"(home|cuda|cu121|GPU-|ab12|jroe|error|lib|12\.4|<name2>|é|C:|[-/\\:;,.+@_ <>]){0,10}"
    ) {
        let redacted = build_report(json!({
            "gpus": [{ "name": text }],
            "variables": { "CUDA_HOME": text, "CUDA_VISIBLE_DEVICES": text },
            "packages": [{ "name": text, "version": text, "channel": text }],
            "modules": [{ "name": text }],
            "problems": [{ "message": text }],
        })).redacted(get_catalog());
        prop_assert!(!json!(redacted).to_string().contains("jroe"));
        prop_assert_eq!(redacted.redacted(get_catalog()), redacted);
    }

    #[test]
    fn distinct_paths_stay_distinct(paths in ["(/(home|cuda|cudadev|lib|ab|AB|1\\.2-x)){1,3}"; 2]) {
        let redacted = redact_path(&paths.join(":"));
        let (first, second) = redacted.split_once(':').unwrap();
        prop_assert_eq!(first == second, paths[0] == paths[1]);
    }
}
