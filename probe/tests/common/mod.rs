//! Runs the binary as a user would.

// Each test file uses only part of this.
#![allow(dead_code)]

use std::process::Command;

use serde_json::Value;

pub struct Run {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

/// Runs `cudafit` with arguments written as in a shell.
pub fn run(arguments: &str) -> Run {
    let words = shlex::split(arguments).expect("balanced quotes");
    let output = Command::new(env!("CARGO_BIN_EXE_cudafit")).args(words).output().unwrap();
    Run {
        code: output.status.code().expect("no signal ended it"),
        stdout: String::from_utf8(output.stdout).unwrap(),
        stderr: String::from_utf8(output.stderr).unwrap(),
    }
}

/// What it prints under `--json`.
pub fn json(arguments: &str) -> Value {
    let run = run(&format!("{arguments} --json"));
    serde_json::from_str(&run.stdout)
        .unwrap_or_else(|_| panic!("cudafit {arguments}: {}", run.stderr))
}

/// The ids of a verdict's findings, worst first.
pub fn ids(verdict: &Value) -> Vec<&str> {
    verdict["findings"]
        .as_array()
        .unwrap()
        .iter()
        .map(|finding| finding["id"].as_str().unwrap())
        .collect()
}
