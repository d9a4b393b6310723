//! `advise` and `check` on the machines that people really have.

mod common;

use common::{ids, json, run};
use serde_json::Value;

fn find_toolkit<'a>(advice: &'a Value, version: &str) -> &'a Value {
    advice["toolkits"]
        .as_array()
        .unwrap()
        .iter()
        .find(|toolkit| toolkit["version"] == version)
        .unwrap()
}

fn get_command(advice: &Value) -> &str {
    advice["plan"]["commands"][0].as_str().unwrap_or_else(|| panic!("{:#}", advice["plan"]))
}

#[track_caller]
fn assert_check(arguments: &str, status: &str, id: Option<&str>) {
    let verdict = json(&format!("check {arguments}"));
    assert_eq!(verdict["status"], status, "{verdict:#}");
    assert!(id.is_none_or(|id| ids(&verdict).first() == Some(&id)), "{verdict:#}");
}

#[test]
fn rtx_3090_on_driver_535() {
    let advice = json("advise --gpu 'RTX 3090' --driver 535.171.04 --python 3.12 --with-cudnn");
    assert_eq!(advice["recommended_toolkit"], "12.2");
    for (versions, status) in [
        ("11.1 12.2", "works"),
        ("11.0 12.3 12.4 12.5 12.6 12.8 12.9", "limited"),
        ("13.0 13.5", "fails"),
    ] {
        versions.split(' ').for_each(|version| {
            assert_eq!(find_toolkit(&advice, version)["status"], status, "{version}")
        });
    }
    let start = "mamba create -n cuda122 -c conda-forge --override-channels python=3.12 cuda-toolkit=12.2 cudnn=9.10";
    assert!(get_command(&advice).starts_with(start), "{}", get_command(&advice));
    assert!(advice["plan"]["verified"]["date"].is_string(), "micromamba has solved it");
}

#[test]
fn volta_and_pascal_stop_at_12_9_although_nvidia_smi_shows_13() {
    for gpu in ["V100", "'GTX 1080 Ti'"] {
        let machine = format!("--gpu {gpu} --driver 580.65.06");
        let advice = json(&format!("advise {machine} --with-cudnn"));
        assert_eq!(advice["recommended_toolkit"], "12.9");
        assert_eq!(ids(find_toolkit(&advice, "13.0")), ["gpu-dropped"]);
        assert!(get_command(&advice).ends_with("cuda-toolkit=12.9 cudnn=9.10"));
        assert!(!advice["summary"].to_string().contains("would add"));
        assert_check(&format!("{machine} --framework torch"), "fails", Some("gpu-dropped"));
    }
    for machine in
        ["--gpu V100 --driver 580.65.06", "--gpu 'GTX 1060' --driver 581.29 --platform win-64"]
    {
        let advice = json(&format!("advise {machine} --framework torch --installer pip"));
        assert!(get_command(&advice).starts_with("pip install torch==2.14.1+cu126 "));
        assert!(
            get_command(&advice).ends_with(" --index-url https://download.pytorch.org/whl/cu126")
        );
        assert!(ids(&advice["plan"]).contains(&"held-back"));
    }
}

#[test]
fn rtx_5090_needs_12_8() {
    let machine = "--gpu 'RTX 5090' --driver 570.86.16";
    assert_eq!(json(&format!("advise {machine}"))["recommended_toolkit"], "12.8");
    assert_check(&format!("{machine} --framework torch --cuda 12.6"), "fails", Some("gpu-too-new"));
}

#[test]
fn ampere_code_runs_on_ada() {
    assert_check(
        "--gpu 'RTX 4090' --driver 550.163.01 --framework torch==2.4.1 --cuda 12.1",
        "works",
        None,
    );
}

#[test]
fn driver_470_never_gets_cuda_12() {
    for request in [
        "",
        "--installer pip",
        "--framework torch",
        "--framework torch --installer pip",
        "--framework cupy",
    ] {
        let advice = json(&format!("advise --gpu T4 --driver 470.182.03 {request}"));
        assert!(advice["recommended_toolkit"].as_str().unwrap().starts_with("11."), "{request}");
    }
}

#[test]
fn k80_gets_the_old_package_and_an_old_cudnn() {
    let advice = json("advise --gpu K80 --driver 470 --with-cudnn");
    assert!(get_command(&advice).ends_with("cudatoolkit=11.4 cudnn=8.4"));
    assert!(advice["plan"]["findings"].to_string().contains("no nvcc"));
}

#[test]
fn a_driver_that_dropped_the_gpu_fails_everything() {
    let advice = json("advise --gpu 'GTX 1080' --driver 590");
    assert_eq!(
        (&advice["plan"]["status"], &advice["recommended_toolkit"]),
        (&"fails".into(), &Value::Null)
    );
    assert_eq!(advice["plan"]["commands"], serde_json::json!([]));
    assert!(advice["plan"]["findings"][0]["fix"].as_str().unwrap().contains("driver 580"));
    assert!(
        advice["toolkits"].as_array().unwrap().iter().all(|toolkit| toolkit["status"] == "fails")
    );
}

#[test]
fn machines_without_cuda_get_one_plain_reason() {
    for (machine, id) in [
        ("--platform macos", "platform"),
        ("--gpu 3060 --driver nouveau", "nouveau"),
        ("--gpu 'AMD Radeon RX 7900 XTX'", "not-nvidia"),
    ] {
        for request in ["", "--framework torch"] {
            assert_eq!(ids(&json(&format!("advise {machine} {request}"))["plan"]), [id]);
        }
    }
}

#[test]
fn missing_input_is_never_guessed() {
    let verdict = json("check --gpu A100 --toolkit 12.4");
    assert_eq!(
        (&verdict["status"], &verdict["missing"]),
        (&"limited".into(), &serde_json::json!(["driver"]))
    );
    assert!(verdict["findings"][0]["message"].as_str().unwrap().contains("525.60.13"));
    assert_check("--gpu V100 --toolkit 13.0", "fails", Some("gpu-dropped"));
}

#[test]
fn forward_compatibility_is_for_data_centre_gpus() {
    assert_check("--gpu A100 --driver 535 --toolkit 13.0", "fails", Some("driver-too-old"));
    assert_check("--gpu A100 --driver 535 --toolkit 13.0 --compat 13.0", "works", None);
    assert_check(
        "--gpu 3090 --driver 535 --toolkit 13.0 --compat 13.0",
        "fails",
        Some("forward-compat"),
    );
    assert_check(
        "--gpu B200 --driver 580.105.08 --toolkit 12.9 --compat 12.9",
        "fails",
        Some("forward-compat"),
    );
    let fix = |gpu| {
        json(&format!("check --gpu {gpu} --driver 535 --toolkit 13.0"))["findings"][0]["fix"]
            .to_string()
    };
    assert!(fix("A100").contains("cuda-compat-13-0") && !fix("3090").contains("compat"));
}

#[test]
fn jetson_follows_jetpack() {
    assert_eq!(json("advise --gpu 'Jetson AGX Orin' --jetpack 6.2")["recommended_toolkit"], "12.6");
    assert_check(
        "--gpu 'Jetson AGX Orin' --jetpack 5.1 --toolkit 12.2",
        "fails",
        Some("driver-too-old"),
    );
    assert_check(
        "--gpu 'Jetson AGX Orin' --jetpack 5.1 --toolkit 12.2 --compat 12.2",
        "works",
        None,
    );
    assert_check(
        "--gpu 'Jetson AGX Orin' --jetpack 6.2 --toolkit 12.6 --target sm_80",
        "limited",
        Some("platform"),
    );
    assert_check("--gpu 'Jetson Nano' --toolkit 11.8", "fails", None);
}

#[test]
fn host_compilers_have_limits() {
    assert_check(
        "--gpu 3090 --driver 550 --toolkit 12.1 --gcc 13.2",
        "fails",
        Some("host-compiler"),
    );
    assert_check(
        "--gpu 3090 --driver 552.22 --platform win-64 --toolkit 12.3 --msvc 19.40",
        "fails",
        Some("host-compiler"),
    );
    assert_check(
        "--gpu 3090 --driver 552.22 --platform win-64 --toolkit 12.4 --msvc 19.40",
        "works",
        None,
    );
}

#[test]
fn the_override_is_written_for_the_platforms_shell() {
    let request = "advise --gpu A100 --driver 570 --framework torch --no-gpu-here";
    assert!(get_command(&json(request)).starts_with("CONDA_OVERRIDE_CUDA=12.8 mamba create "));
    assert!(
        get_command(&json(&format!("{request} --platform win-64")))
            .starts_with("$env:CONDA_OVERRIDE_CUDA=\"12.8\"; mamba create ")
    );
}

#[test]
fn typos_get_the_nearest_matches() {
    for (arguments, suggestion) in [
        ("--gpu 'RTX 3009' --driver 535", "RTX 3090"),
        ("--gpu 3090 --driver 53.171", "535"),
        ("--gpu 3090 --driver 12.2", "535"),
        ("--gpu 3090 --driver 535 --framework pytroch==2.8", "pytorch==2.8"),
    ] {
        let run = run(&format!("advise {arguments}"));
        assert_eq!((run.code, run.stdout.as_str()), (2, ""));
        assert!(run.stderr.contains(suggestion), "{}", run.stderr);
    }
}

#[test]
fn exit_codes_follow_the_status() {
    let code = |question| run(&format!("check --gpu 3090 --driver 535 {question}")).code;
    let questions =
        ["--toolkit 12.2", "--toolkit 12.9", "--toolkit 13.0", "--framework torch==9.9"];
    assert_eq!(questions.map(code), [0, 0, 1, 3]);
}

/// The report is from a real machine whose stale compatibility package gave error 803.
#[test]
fn a_broken_driver_is_never_called_working() {
    let report = "--report ../core/tests/fixtures/reports/h200-old-compat.json";
    assert_check(&format!("{report} --framework torch"), "fails", None);
    assert_eq!(json(&format!("advise {report}"))["plan"]["status"], "fails");
}

#[test]
fn a_site_rule_overrides_what_cuda_itself_allows() {
    let site = "--site-profile jean-zay --partition gpu_p6 --driver 550";
    assert_check("--gpu H100 --driver 550 --toolkit 11.8", "works", None);
    assert_check(&format!("{site} --toolkit 11.8"), "fails", Some("site-rule"));
    assert_eq!(
        json(&format!("advise {site} --toolkit 11.8"))["plan"]["commands"],
        serde_json::json!([])
    );
    assert_eq!(json(&format!("advise {site}"))["recommended_toolkit"], "12.4");
}

#[test]
fn a_login_nodes_report_implies_the_override() {
    let mut login: Value =
        serde_json::from_str(include_str!("../../core/tests/fixtures/reports/h100.json")).unwrap();
    login.as_object_mut().unwrap().retain(|field, _| !["gpus", "driver"].contains(&field.as_str()));
    let file = tempfile::NamedTempFile::new().unwrap();
    serde_json::to_writer(&file, &login).unwrap();
    let reports = format!(
        "--report '{}' --report ../core/tests/fixtures/reports/h100.json",
        file.path().display()
    );
    let advice = json(&format!("advise {reports} --framework torch"));
    assert!(get_command(&advice).starts_with("CONDA_OVERRIDE_CUDA=13.0 "));
    assert_eq!(advice["plan"]["status"], "works");
}

#[test]
fn a_refusal_stays_out_of_the_file() {
    let refused = run("advise --gpu K80 --driver 580 --framework torch --file");
    assert_eq!((refused.code, refused.stdout.as_str()), (1, ""));
    assert!(refused.stderr.contains("[gpu-dropped]"), "{}", refused.stderr);
}

#[test]
fn an_unknown_flag_cannot_control_the_terminal() {
    let refused = run("advise '--\u{202e}gpu'");
    assert_eq!(refused.code, 2);
    assert!(refused.stderr.contains("--\u{fffd}gpu"), "{}", refused.stderr);
}
