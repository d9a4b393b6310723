//! `cudafit setup`: its flags, its JSON and its exit codes.

mod common;

use std::fs;

use common::{ids, json, run};

#[test]
fn the_json_has_steps_a_status_and_findings() {
    let flags =
        "--gpu 'RTX 4090' --driver 580 --distro ubuntu24.04 --toolkit 12.9.1 --method local";
    let guide = json(&format!("setup toolkit {flags}"));
    assert_eq!(guide["status"], "works");
    assert_eq!(ids(&guide), ["distro-toolkit"]);
    let install = &guide["steps"][2];
    assert_eq!(install["title"], "Install CUDA 12.9.1");
    assert_eq!(install["commands"][0], "sudo apt-get -y install cuda-toolkit-12-9");
    assert!(install["expect"].as_str().unwrap().contains("/usr/local/cuda-12.9"));
    assert!(run(&format!("setup toolkit {flags}")).stdout.contains("\n3. Install CUDA 12.9.1\n"));
}

#[test]
fn the_exit_code_follows_the_status() {
    for (arguments, code) in [
        ("driver --gpu 'GTX 1080'", 0),
        ("build --gpu V100 --driver 580 --toolkit 13.0", 1),
        ("module --site-profile jean-zay --gpu H100 --toolkit 11.8", 1),
        ("toolkit --gpu A100 --driver 580 --distro ubuntu24.04 --toolkit 11.8", 3),
        ("toolkit --gpu A100 --method flatpak", 2),
        ("module --site-profile jean-zay --partition gpu_p99", 2),
        ("module --gpu A100 --modules no-such-file", 2),
    ] {
        let run = run(&format!("setup {arguments}"));
        assert_eq!((run.code, run.stderr.is_empty()), (code, code != 2), "{arguments}");
    }
}

#[test]
fn a_report_gives_the_distribution_the_modules_and_the_nvcc() {
    let directory = tempfile::tempdir().unwrap();
    let report = directory.path().join("node.json");
    let report_json = serde_json::json!({
        "cudafit_report": 1,
        "system": {"distro": {"value": "rocky9.4"}},
        "driver": {"version": {"value": "570.124.06"}},
        "gpus": [{"name": "NVIDIA H100", "compute_capability": "9.0"}],
        "toolkits": [{"cuda": "12.4", "first_on_path": true}],
        "modules": [{"name": "cuda/12.6.3"}, {"name": "cuda/12.8.0;id"}, {"name": "cuda/13.0.2"}],
    });
    fs::write(&report, report_json.to_string()).unwrap();
    let get_headline = |guide: &str| {
        json(&format!("setup {guide} --report '{}'", report.display()))["headline"].to_string()
    };
    assert!(get_headline("toolkit").contains("CUDA 12.8 on Rocky or AlmaLinux 9"));
    assert!(get_headline("module").contains("Load cuda/12.6.3."));
    assert!(get_headline("build").contains("With CUDA 12.4,"));
}

#[test]
fn modules_are_read_from_a_saved_listing() {
    let directory = tempfile::tempdir().unwrap();
    let listing = directory.path().join("modules.txt");
    fs::write(&listing, "$ module avail\r\n--- /opt/modulefiles ---\r\ncuda/11.8  cuda/12.2(default)  gcc/11.3.0\r\n").unwrap();
    let guide =
        json(&format!("setup module --gpu A100 --driver 520 --modules '{}'", listing.display()));
    let statuses = [0, 1]
        .map(|index| [&guide["candidates"][index]["name"], &guide["candidates"][index]["status"]]);
    assert_eq!(statuses, [["cuda/12.2", "fails"], ["cuda/11.8", "works"]]);
}
