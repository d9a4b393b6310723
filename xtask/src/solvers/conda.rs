//! Searches conda-forge and solves environments with micromamba.

use std::process::Command;

use anyhow::{Context, Result, bail};
use cudafit_core::types::{CudaVersion, GlibcVersion, Platform};
use serde::{
    Deserialize,
    de::{DeserializeOwned, IgnoredAny},
};

use super::{Outcome, Record};
use crate::{
    support::{capture_stdout, get_cache_directory},
    tools::MICROMAMBA,
};

/// The solver selects a sysroot by the host's glibc. A fixed version makes solutions reproducible.
pub const USUAL_GLIBC: GlibcVersion = GlibcVersion::new(2, 36);

/// Returns a non-interactive `subcommand` that uses only conda-forge, whatever the user's settings.
pub fn create_command(subcommand: &str) -> Result<Command> {
    let mut command = MICROMAMBA.create_command()?;
    command.args([subcommand, "--yes", "--json", "--override-channels", "-c", "conda-forge"]);
    Ok(command)
}

/// Like `create_command`, for `platform` and with a separate index cache.
fn create_platform_command(subcommand: &str, platform: Platform) -> Result<Command> {
    let mut command = create_command(subcommand)?;
    command
        .args(["--platform", platform.package_platform().name()])
        .env("MAMBA_ROOT_PREFIX", get_cache_directory()?.join("solves"));
    Ok(command)
}

/// Returns every package in the index that matches `spec`.
pub fn search<T: DeserializeOwned>(spec: &str, platform: Platform) -> Result<Vec<T>> {
    search_all(&[spec], platform)
}

/// Returns every package in the index that matches one of `specs`.
pub fn search_all<T: DeserializeOwned>(specs: &[&str], platform: Platform) -> Result<Vec<T>> {
    #[derive(Deserialize)]
    struct SearchResponse<T> {
        result: SearchResult<T>,
    }
    #[derive(Deserialize)]
    struct SearchResult<T> {
        pkgs: Vec<T>,
    }
    let json = capture_stdout(create_platform_command("search", platform)?.args(specs))?;
    Ok(serde_json::from_str::<SearchResponse<T>>(&json)?.result.pkgs)
}

/// Solves `specs` for a machine with `glibc`, whose driver supports up to `max_cuda`.
pub fn solve(
    specs: &[String],
    platform: Platform,
    glibc: GlibcVersion,
    max_cuda: CudaVersion,
) -> Result<Outcome> {
    let records = parse_records::<Record>(&run_dry_run(specs, platform, glibc, max_cuda)?)?;
    Ok(records.map(|all| all.into_iter().map(|record| (record.name.clone(), record)).collect()))
}

/// Like `solve`. Returns micromamba's JSON, which holds a solution or a conflict.
pub fn run_dry_run(
    specs: &[String],
    platform: Platform,
    glibc: GlibcVersion,
    max_cuda: CudaVersion,
) -> Result<Vec<u8>> {
    let mut create = create_platform_command("create", platform)?;
    create.args(["--dry-run", "-n", "dry-run"]).args(specs);
    create
        .env("CONDA_OVERRIDE_GLIBC", glibc.to_string())
        .env("CONDA_OVERRIDE_CUDA", max_cuda.to_string());
    let output = create.output()?;
    let response = parse_records::<IgnoredAny>(&output.stdout).map(|_| output.stdout);
    response.with_context(|| String::from_utf8_lossy(&output.stderr).trim().to_owned())
}

/// Returns the packages of a dry run's solution, or the description of its conflict.
pub fn parse_records<T: DeserializeOwned>(json: &[u8]) -> Result<Result<Vec<T>, String>> {
    #[derive(Deserialize)]
    struct CreateResponse<T> {
        actions: Option<Actions<T>>,
        solver_problems: Option<Vec<String>>,
    }
    #[derive(Deserialize)]
    struct Actions<T> {
        #[serde(rename = "LINK")]
        link: Vec<T>,
    }
    match serde_json::from_slice(json)? {
        CreateResponse { solver_problems: Some(problems), .. } => Ok(Err(problems.join("\n"))),
        CreateResponse { actions: Some(Actions { link }), .. } => Ok(Ok(link)),
        _ => bail!("micromamba reported neither a solution nor a conflict"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_solver_problems_are_a_conflict() {
        let conflict = br#"{"solver_problems": ["unsupported request"], "success": false}"#;
        assert_eq!(parse_records::<Record>(conflict).unwrap(), Err("unsupported request".into()));
        assert!(parse_records::<Record>(br#"{"log_history": []}"#).is_err());
        assert!(parse_records::<Record>(b"").is_err());
    }
}
