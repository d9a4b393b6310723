//! What the command writes, and where.

use std::fs;

use cudafit_core::{
    input::{Query, report},
    render::report::get_site_url,
};
use serde_json::json;

use crate::machine::{FakeMachine, pluck_field};

#[test]
fn report_has_no_user_name_host_name_or_uuid() {
    let machine = FakeMachine::with_h100()
        .with_variable("HOME", "@/home/mwong")
        .with_variable("USER", "mwong")
        .with_file("proc/sys/kernel/hostname", "node-17.lab.example.org\n")
        .with_variable("CUDA_HOME", "@/home/mwong/cuda")
        .with_variable(
            "LD_LIBRARY_PATH",
            "@/driver:/scratch/mwong/lib:/local/node-17/lib:/mnt/c/Users/MWong",
        )
        .with_variable("CUDA_VISIBLE_DEVICES", "0,GPU-8932f937-d72c-4106-c12f-20bd9faed9f6")
        .with_variable("API_TOKEN", "secret")
        .with_variable("VIRTUAL_ENV", "@/scratch/thesis")
        .with_file("scratch/thesis/pyvenv.cfg", "version = 3.12.3\n")
        .with_file(
            "scratch/thesis/lib/python3.12/site-packages/acme_cuda-1.0.dist-info/METADATA",
            "",
        )
        .with_file("scratch/thesis/lib/python3.12/site-packages/mmcv-2.2.0.dist-info/METADATA", "");
    let report = machine.read_report();
    let cuda_home = report["variables"]["CUDA_HOME"].as_str().unwrap();
    assert!(cuda_home.contains("/home/<name") && cuda_home.ends_with(">/cuda"), "{cuda_home}");
    assert_eq!(report["variables"]["CUDA_VISIBLE_DEVICES"], "0,GPU-<uuid>");
    assert_eq!(pluck_field(&report["packages"], "name"), json!(["cuda-<name1>", "mmcv"]));
    for arguments in [&["probe"][..], &["probe", "--json"], &["probe", "-o", "-"]] {
        let stdout = machine.capture_stdout(arguments).to_lowercase();
        for private in ["mwong", "node-17", "8932f937", "secret", "thesis", "acme"] {
            assert!(!stdout.contains(private), "{private} in {stdout}");
        }
    }
    assert!(machine.capture_stdout(&["doctor"]).contains("/home/mwong/cuda"));
}

#[test]
fn the_file_and_the_link_hold_the_same_report() {
    let machine = FakeMachine::with_h100().with_file("report.json", "an older one");
    let link = machine.capture_stdout(&["probe", "-o", "report.json", "--link"]);
    let (url, fragment) = link.trim().split_once('#').unwrap();
    assert_eq!(url, format!("{}?view=diagnose", get_site_url(None).unwrap()));
    let saved = report::read(&fs::read(machine.get_path("report.json")).unwrap()).unwrap();
    assert_eq!(saved[0].gpus.len(), 1);
    assert_eq!(report::from_fragment(&Query::parse(fragment)).unwrap(), saved);
}

#[test]
fn site_flag_overrides_the_variable() {
    let machine = FakeMachine::with_h100().with_variable("CUDAFIT_SITE", "https://example.org/fit");
    assert!(
        machine.capture_stdout(&["probe", "--link"]).starts_with("https://example.org/fit/?view=")
    );
    let link = machine.capture_stdout(&["probe", "--link", "--site", "https://example.com/#old"]);
    assert!(link.starts_with("https://example.com/?view=diagnose#report="));
    assert_eq!(machine.run(&["probe", "--link", "--site", "example.com"]).status.code(), Some(2));
}

#[test]
fn write_error_names_the_file() {
    let output = FakeMachine::with_h100().run(&["probe", "-o", "nowhere/report.json"]);
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8(output.stderr).unwrap().contains("cannot write nowhere/report.json"));
}

#[test]
fn output_symlink_is_preserved() {
    let machine = FakeMachine::with_h100()
        .with_file("real.json", "")
        .with_symlink("report.json", "real.json");
    machine.run(&["probe", "-o", "report.json"]);
    assert!(machine.get_path("report.json").is_symlink());
    assert_eq!(
        fs::read_to_string(machine.get_path("real.json")).unwrap(),
        machine.capture_stdout(&["probe", "-o", "-"])
    );
}

#[test]
fn completions_include_the_flags() {
    let machine = FakeMachine::with_h100();
    for shell in ["bash", "zsh", "fish", "powershell"] {
        assert!(machine.capture_stdout(&["completions", shell]).contains("launch"), "{shell}");
    }
}
