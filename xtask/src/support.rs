//! Paths, subprocesses and CSV input and output, shared by all tasks.

use std::{
    fs,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use anyhow::{Context, Result, anyhow, bail, ensure};
use cudafit_core::{
    api,
    catalog::{Catalog, DataFiles},
};
use serde::{Serialize, de::DeserializeOwned};

pub fn get_workspace_root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is a workspace member")
}

/// Returns the cache of tools and downloads. It is outside the workspace, so clones share it.
pub fn get_cache_directory() -> Result<PathBuf> {
    let directory = std::env::var_os("CUDAFIT_CACHE")
        .map(PathBuf::from)
        .or_else(|| Some(dirs::cache_dir()?.join("cudafit")))
        .context("no user cache directory was found: set CUDAFIT_CACHE")?;
    fs::create_dir_all(&directory)?;
    Ok(directory)
}

/// Removes `directory` and its contents, if it exists.
pub fn remove_directory(directory: &Path) -> Result<()> {
    if directory.exists() {
        fs::remove_dir_all(directory)
            .with_context(|| format!("cannot remove {}", directory.display()))?;
    }
    Ok(())
}

/// Returns the UTC date as `YYYY-MM-DD`.
pub fn get_current_date() -> String {
    jiff::Timestamp::now().strftime("%Y-%m-%d").to_string()
}

/// Runs `command` with inherited stdout and stderr, and fails on a non-zero exit status.
pub fn run_command(command: &mut Command) -> Result<()> {
    let status =
        command.status().with_context(|| format!("cannot start {:?}", command.get_program()))?;
    ensure!(status.success(), "{command:?} failed with {status}");
    Ok(())
}

/// Runs `command` and returns its stdout. On a non-zero exit status, the error contains its stderr
/// and stdout.
pub fn capture_stdout(command: &mut Command) -> Result<String> {
    let output =
        command.output().with_context(|| format!("cannot start {:?}", command.get_program()))?;
    let (stdout, stderr) =
        (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
    ensure!(output.status.success(), "{}\n{}", stderr.trim(), stdout.trim());
    Ok(stdout.into_owned())
}

pub fn create_cargo_command(arguments: &[&str]) -> Command {
    let mut command = Command::new("cargo");
    command.args(arguments).current_dir(get_workspace_root());
    command
}

/// Runs `cargo build` with `arguments` and returns the path of the last executable that it reports.
pub fn build_executable(arguments: &[&str]) -> Result<PathBuf> {
    let mut cargo =
        create_cargo_command(&["build", "--locked", "--message-format=json-render-diagnostics"]);
    let output = cargo.args(arguments).stderr(Stdio::inherit()).output()?;
    ensure!(output.status.success(), "cargo build {} failed", arguments.join(" "));
    let parse_executable = |line: &str| {
        let message: serde_json::Value = serde_json::from_str(line).ok()?;
        message["executable"].as_str().map(PathBuf::from)
    };
    let messages = String::from_utf8(output.stdout)?;
    messages.lines().rev().find_map(parse_executable).context("cargo build reported no executable")
}

/// The name and entry point of a subtask.
pub type Subtask = (&'static str, fn() -> Result<()>);

/// Runs all `subtasks`, continuing after a failure, and fails if any of them failed.
pub fn run_subtasks(subtasks: &[Subtask]) -> Result<()> {
    let mut failed_names = Vec::new();
    for (name, run_subtask) in subtasks {
        if let Err(error) = run_subtask() {
            eprintln!("{name}: {error:#}");
            failed_names.push(*name);
        }
    }
    if !failed_names.is_empty() {
        bail!("failed subtasks: {}", failed_names.join(", "));
    }
    Ok(())
}

/// Validates and compiles `data/` as it is now. The error lists the invalid rows.
pub fn compile_catalog() -> Result<Catalog> {
    let files = DataFiles::from_directory(&get_workspace_root().join("data"))?;
    api::compile_catalog(&files).map_err(|errors| {
        let messages: Vec<_> = errors.iter().map(ToString::to_string).collect();
        anyhow!("the catalog is invalid:\n{}", messages.join("\n"))
    })
}

/// Reads the CSV table at `path`, relative to `data/`. A missing file has no rows.
pub fn read_table<T: DeserializeOwned>(path: &str) -> Result<Vec<T>> {
    let file = get_workspace_root().join("data").join(path);
    if !file.exists() {
        return Ok(Vec::new());
    }
    csv::Reader::from_path(file)?
        .deserialize()
        .collect::<Result<_, _>>()
        .with_context(|| format!("data/{path}"))
}

/// Atomically replaces the CSV table at `path`, relative to `data/`.
pub fn write_table<T: Serialize>(path: &str, rows: &[T]) -> Result<()> {
    let file = get_workspace_root().join("data").join(path);
    fs::create_dir_all(file.parent().context("the table path has no parent directory")?)?;
    let temporary_file = file.with_extension("partial");
    let mut writer = csv::Writer::from_path(&temporary_file)?;
    rows.iter().try_for_each(|row| writer.serialize(row))?;
    writer.flush()?;
    Ok(fs::rename(temporary_file, file)?)
}
