//! Runs the guides' commands through real shells and shellcheck.
//!
//! A test that needs a program other than bash is `#[ignore]` and has `with_PROGRAM` in its name.
//! `cargo xtask test rust` installs the programs and runs those tests.
#![cfg(unix)]

use std::{collections::BTreeSet, fs, process::Command};

use cudafit_core::{
    input::setup::{InstallMethod, Topic},
    render::guide::Guide,
};
use rstest::rstest;

use crate::get_guide;

const MACHINES: [&str; 10] = [
    "gpu=B200",
    "gpu=RTX+5090&driver=nouveau",
    "gpu=RTX+3090&gpu=H100&driver=620&gcc=16&with-cudnn",
    "gpu=A100&driver=535.171.04&toolkit=12.9",
    "gpu=V100&driver=580&image=runtime",
    "gpu=GH200&driver=580&with-cudnn",
    "gpu=RTX+4090&driver=581.15&platform=wsl",
    "jetpack=6.2",
    "site-profile=jean-zay&partition=gpu_p6",
    "site-profile=perlmutter",
];

/// Returns guides that cover every branch that generates a Linux command.
fn generate_guides() -> Vec<Guide> {
    let distros = include_str!("../../../data/setup/distros.csv").lines().skip(1);
    let mut queries = Vec::new();
    for distro in distros.filter_map(|row| row.split(',').next()) {
        for (machine, method) in MACHINES
            .iter()
            .flat_map(|machine| InstallMethod::ALL.iter().map(move |method| (machine, method)))
        {
            queries.push(format!("{machine}&distro={distro}&method={}", method.name()));
        }
    }
    for installer in ["mamba", "conda", "micromamba", "pixi", "pip", "uv"] {
        queries.push(format!("gpu=A100&driver=580&framework=pytorch&installer={installer}"));
    }
    queries
        .iter()
        .flat_map(|query| Topic::ALL.iter().map(|topic| get_guide(*topic, query)))
        .collect()
}

fn extract_command_blocks(guide: &Guide) -> Vec<String> {
    let mut blocks = Vec::new();
    for step in &guide.steps {
        assert!(
            step.commands.is_empty() || !step.expected_output.is_empty(),
            "step {} has commands but no expected output",
            step.id
        );
        blocks.push(step.commands.join("\n"));
        let dockerfile = step.file.iter().flat_map(|file| file.text.lines());
        blocks.extend(dockerfile.filter_map(|line| line.strip_prefix("RUN ")).map(str::to_owned));
    }
    blocks.extend(guide.candidates.iter().map(|candidate| candidate.commands.join("\n")));
    blocks
}

fn collect_unique_blocks() -> BTreeSet<String> {
    let blocks: BTreeSet<_> = generate_guides().iter().flat_map(extract_command_blocks).collect();
    assert!(blocks.len() > 300, "only {} blocks", blocks.len());
    blocks
}

/// Returns the stdout of `command`. Panics if it cannot start or has a non-zero exit status.
fn capture_stdout(command: &mut Command) -> String {
    let program = command.get_program().to_owned();
    let output = command.output().unwrap_or_else(|error| panic!("cannot run {program:?}: {error}"));
    let stdout = String::from_utf8(output.stdout).unwrap();
    assert!(output.status.success(), "{stdout}{}", String::from_utf8_lossy(&output.stderr));
    stdout
}

#[test]
fn command_blocks_parse_with_bash() {
    let script = tempfile::NamedTempFile::new().unwrap();
    fs::write(&script, Vec::from_iter(collect_unique_blocks()).join("\n")).unwrap();
    capture_stdout(Command::new("bash").arg("-n").arg(script.path()));
}

#[test]
#[ignore = "needs shellcheck: run `cargo xtask test rust`"]
fn command_blocks_pass_lint_with_shellcheck() {
    let directory = tempfile::tempdir().unwrap();
    let mut shellcheck = Command::new("shellcheck");
    // SC1091 reports a missing sourced file. An earlier command of the guide creates that file.
    shellcheck.args(["--shell=bash", "--exclude=SC1091"]);
    for (index, block) in collect_unique_blocks().iter().enumerate() {
        let path = directory.path().join(format!("{index}.sh"));
        fs::write(&path, format!("{block}\n")).unwrap();
        shellcheck.arg(path);
    }
    capture_stdout(&mut shellcheck);
}

#[rstest]
#[case::with_bash("bash", "bash")]
#[ignore = "needs zsh: run `cargo xtask test rust`"]
#[case::with_zsh("zsh", "zsh")]
#[ignore = "needs fish: run `cargo xtask test rust`"]
#[case::with_fish("fish", "fish")]
#[ignore = "needs pwsh: run `cargo xtask test rust`"]
#[case::with_pwsh("powershell", "pwsh")]
fn library_path_has_no_empty_entry(#[case] dialect: &str, #[case] program: &str) {
    let guide =
        get_guide(Topic::Toolkit, &format!("gpu=A100&driver=580&toolkit=12.9&shell={dialect}"));
    let commands = &guide.find_step("environment").unwrap().commands;
    let lines = commands.iter().filter(|line| !line.starts_with("nvcc"));
    let script =
        lines.map(|line| format!("{line}\n")).collect::<String>() + "printenv LD_LIBRARY_PATH";
    for (initial_value, expected_suffix) in
        [(None, ""), (Some(""), ""), (Some("/opt/a b:/opt/c"), ":/opt/a b:/opt/c")]
    {
        let mut shell = Command::new(program);
        shell.args(["-c", &script]).env_remove("LD_LIBRARY_PATH");
        shell.envs(initial_value.map(|value| ("LD_LIBRARY_PATH", value)));
        let expected = format!("/usr/local/cuda-12.9/lib64{expected_suffix}\n");
        assert_eq!(capture_stdout(&mut shell), expected, "initial value {initial_value:?}");
    }
}
