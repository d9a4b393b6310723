//! Text from a report, a paste, a profile, a file's name or a flag stays text, in whatever field.

use std::{fs, path::PathBuf, process::Command};

use serde_json::{Value, json};
use tempfile::TempDir;

/// Each piece holds `zq`, so that it can be found in what is printed.
const HOSTILE: &str = "zq$(id)`id`;'\"<b>zq\nzq-forged\x1b[5m\u{9b}\r\u{202e}\u{2066}zq";
const MACHINE: [&str; 4] = ["--gpu", "A100", "--driver", "580"];
const COMMANDS: [&[&str]; 7] = [
    &["advise", "--framework", "torch", "--file"],
    &["check", "--toolkit", "12.4"],
    &["setup", "driver"],
    &["setup", "toolkit"],
    &["setup", "build"],
    &["setup", "module"],
    &["setup", "container"],
];

fn get_repository_path(path: &str) -> PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "..", path].iter().collect()
}

fn append_hostile_text(value: &str) -> [String; 2] {
    [format!("{value}{HOSTILE}"), format!("--zq{value}")]
}

/// Runs with colours on, which tell commands and a guide's files from the rest.
fn assert_stays_text(arguments: &[&[&str]]) -> String {
    let arguments = arguments.concat();
    let mut cudafit = Command::new(env!("CARGO_BIN_EXE_cudafit"));
    cudafit.env_remove("NO_COLOR").env("CLICOLOR_FORCE", "1");
    let output = cudafit.args(&arguments).output().unwrap();
    let [answer, errors] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
    assert!(matches!(output.status.code(), Some(0..=3)), "{arguments:?}: {errors}");
    for steering in ["\x1b[5m", "\u{9b}", "\r", "\u{202e}", "\u{2066}"] {
        assert!(!answer.contains(steering) && !errors.contains(steering), "{arguments:?}");
    }
    let is_file = arguments.contains(&"--file") && output.status.success();
    for line in answer.lines().filter(|line| line.contains("zq")) {
        let is_run = line.starts_with("\x1b[36m") || is_file;
        assert!(!is_run && !line.starts_with("zq-forged"), "{arguments:?}: {line:?}");
    }
    answer
}

/// Calls `check` with the path of a file that holds each text in turn, and with the text's number.
fn for_each_file(texts: impl IntoIterator<Item = String>, check: impl Fn(&str, usize)) {
    let directory = TempDir::new().unwrap();
    let path = directory.path().join("input");
    for (number, text) in texts.into_iter().enumerate() {
        fs::write(&path, text).unwrap();
        check(path.to_str().unwrap(), number);
    }
}

/// The text of JSON or TOML, with each of its strings made hostile in turn.
fn list_hostile_variants(text: &str) -> Vec<String> {
    let pieces: Vec<&str> = text.split('"').collect();
    let values = (1..pieces.len()).step_by(2).filter(|at| !pieces[at + 1].starts_with(':'));
    let spoil = |at: usize| {
        append_hostile_text(pieces[at]).map(|it| {
            format!("{}{}{}", pieces[..at].join("\""), json!(it), pieces[at + 1..].join("\""))
        })
    };
    values.flat_map(spoil).collect()
}

#[test]
fn in_each_field_of_a_report() {
    let fact = |value| json!({ "value": value });
    let report = json!({
        "cudafit_report": 1,
        "probe": "0.1.0",
        "system": { "os": fact("Ubuntu"), "distro": fact("ubuntu24.04"), "container": fact("docker") },
        "driver": { "version": fact("580.178.04"), "libcuda": fact("/lib/libcuda.so.1") },
        "gpus": [{ "name": "A100", "launch": { "passed": false, "error": "no" } }, { "pci_id": "10de:2330" }],
        "toolkits": [{ "cuda": "12.4", "version": "12.4.131", "path": "/cuda", "first_on_path": true }],
        "compilers": { "gcc": fact("13.3.0"), "msvc": fact("19.40") },
        "libraries": [{ "name": "cudnn", "version": "9.1.0", "path": "/lib", "place": "search-path" }],
        "variables": { "CUDA_HOME": "/cuda" },
        "environment": { "path": "/env", "manager": fact("uv") },
        "packages": [
            { "name": "onnxruntime", "version": "1.22.0", "installer": "pip", "channel": "c", "build": "b" },
            { "name": "onnxruntime-gpu", "version": "1.22.0" },
        ],
        "modules": [{ "name": "cuda/12.4" }],
        "problems": [{ "message": "It failed.", "from": "NVML" }],
    });
    for_each_file(list_hostile_variants(&report.to_string()), |path, number| {
        assert_stays_text(&[&["doctor", path]]);
        assert_stays_text(&[COMMANDS[number % COMMANDS.len()], &["--report", path]]);
        assert_stays_text(&[&["setup", "module", "--report", path]]);
    });
}

#[test]
fn json_keeps_the_text_as_it_was() {
    let report = json!({ "cudafit_report": 1, "modules": [{ "name": HOSTILE }] });
    for_each_file([report.to_string()], |path, _| {
        let answer = assert_stays_text(&[&["doctor", "--json", path]]);
        assert_eq!(
            serde_json::from_str::<Value>(&answer).unwrap()["machine"]["modules"][0],
            HOSTILE
        );
    });
}

#[test]
fn in_each_field_of_a_site_profile() {
    let page = fs::read_to_string(get_repository_path("docs/site-profiles.md")).unwrap();
    let example = page.split("```").find_map(|block| block.strip_prefix("toml")).unwrap();
    for_each_file(list_hostile_variants(example), |path, number| {
        let site = ["--site-profile", path, "--partition", "hopper"];
        assert_stays_text(&[&["setup", "module"], &site]);
        assert_stays_text(&[COMMANDS[number % COMMANDS.len()], &site]);
    });
}

#[test]
fn after_words_of_each_paste() {
    const STRIDE: usize = 37;
    for entry in fs::read_dir(get_repository_path("core/tests/fixtures/h100")).unwrap() {
        let paste = fs::read_to_string(entry.unwrap().path()).unwrap();
        let ends = paste
            .split_whitespace()
            .step_by(STRIDE)
            .take(8)
            .filter_map(|word| Some(paste.find(word)? + word.len()));
        let texts = ends.map(|end| format!("{}{HOSTILE}{}", &paste[..end], &paste[end..]));
        for_each_file(texts, |path, _| drop(assert_stays_text(&[&["doctor", path]])));
    }
}

#[test]
fn in_each_flag_of_a_guide_or_a_plan() {
    let flags = [
        ("gpu", "A100"),
        ("python", "3.12"),
        ("gcc", "13"),
        ("cudnn", "9.1"),
        ("framework", "torch==2.8"),
        ("toolkit", "12.4"),
        ("distro", "ubuntu24.04"),
        ("module", "cuda/12.4"),
    ];
    for (name, value) in flags {
        for flag in append_hostile_text(value).map(|value| format!("--{name}={value}")) {
            for topic in ["toolkit", "module", "container"] {
                assert_stays_text(&[&["setup", topic, &flag], &MACHINE]);
            }
            assert_stays_text(&[&["advise", "--file", "--installer=pixi", &flag], &MACHINE]);
        }
    }
}

#[test]
#[cfg(unix)]
fn in_the_name_of_a_binary() {
    let directory = TempDir::new().unwrap();
    for fixture in ["cuda13.so", "demo-1.0-py3-none-any.whl"] {
        let path = directory.path().join(format!("{HOSTILE}{fixture}"));
        fs::copy(get_repository_path("core/tests/fixtures/binaries").join(fixture), &path).unwrap();
        assert_stays_text(&[&["inspect", path.to_str().unwrap()], &MACHINE]);
    }
}
