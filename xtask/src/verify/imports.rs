//! Installs each release that PyPI has for linux-64, and imports it. A command that solves can
//! still fail at import, after a new release of a dependency that has no upper bound.

use std::{collections::BTreeSet, path::Path, process::Command};

use anyhow::{Context, Result, ensure};
use cudafit_core::{
    catalog::{Build, Catalog},
    input::{InstallRequest, Machine, PackageRequest, Query},
    resolve::{Resolution, Resolver},
    types::{Cause, CudaPin, Installer, Platform, PythonRange, PythonVersion, VersionPin},
};

use crate::{
    support::{capture_stdout, compile_catalog},
    tools::UV,
};

/// Every build runs on at least one of these.
const MACHINES: [&str; 3] = ["gpu=H100&driver=620", "gpu=A100&driver=580", "gpu=V100&driver=535"];
/// Markers of an import that failed because the driver is missing, or is the toolkit's stub.
const MISSING_DRIVER_MARKERS: [&str; 2] = ["libcuda.so", "cuGetProcAddress"];
/// The builds of one framework share most of their libraries, but all of them exceed a disk.
const INSTALLS_PER_CACHE: usize = 6;
const MAX_ERROR_LINES: usize = 5;

#[derive(clap::Args)]
pub struct Args {
    /// Such as tensorflow or 'jax>=0.6' [default: every framework]
    frameworks: Vec<String>,
    /// Verify only the N newest releases of each framework
    #[arg(long, value_name = "N")]
    newest: Option<usize>,
}

enum ImportResult {
    Passed,
    Skipped(String),
    Failed(String),
}

pub fn run(args: Args) -> Result<()> {
    let catalog = &compile_catalog()?;
    let packages: Vec<PackageRequest> = match args.frameworks.is_empty() {
        true => catalog.frameworks().iter().map(PackageRequest::any).collect(),
        false => (args.frameworks.iter())
            .map(|text| PackageRequest::parse(catalog, text))
            .collect::<Result<_, _>>()?,
    };
    let (mut seen, mut failed_count) = (BTreeSet::new(), 0);
    for package in &packages {
        let resolutions: Vec<Resolution> = list_pypi_builds(catalog, package)
            .filter_map(|build| resolve_from_pypi(catalog, build))
            .filter(|resolution| seen.insert(list_pip_specs(resolution)))
            .take(args.newest.unwrap_or(usize::MAX))
            .collect();
        for batch in resolutions.chunks(INSTALLS_PER_CACHE) {
            let directory = tempfile::tempdir()?;
            for resolution in batch {
                let specs = list_pip_specs(resolution).join(" ");
                match verify_import(catalog, resolution, directory.path())? {
                    ImportResult::Passed => println!("imported  {specs}"),
                    ImportResult::Skipped(reason) => println!("skipped   {specs}\n    {reason}"),
                    ImportResult::Failed(reason) => {
                        println!("FAILED    {specs}\n    {reason}");
                        failed_count += 1;
                    }
                }
            }
        }
    }
    ensure!(failed_count == 0, "{failed_count} installs fail at import");
    Ok(())
}

fn list_pip_specs(resolution: &Resolution) -> Vec<String> {
    resolution.pip.iter().map(ToString::to_string).collect()
}

fn list_pypi_builds<'a>(
    catalog: &'a Catalog,
    package: &PackageRequest,
) -> impl Iterator<Item = &'a Build> {
    catalog.get_builds(&package.framework).iter().filter(|build| {
        build.is_wheel()
            && catalog.get_channel(build).is_default
            && build.platform == Platform::Linux64
            && package.allows_version(build)
    })
}

/// Returns a resolution for the release of `build` whose wheels are all on PyPI. If the best one
/// needs another index, the CUDA version of `build` is pinned.
fn resolve_from_pypi(catalog: &Catalog, build: &Build) -> Option<Resolution> {
    [None, build.cuda.map(CudaPin::from)].into_iter().find_map(|cuda| {
        let version = Some(VersionPin::Series(build.version.clone()));
        let package =
            PackageRequest { version, cuda, ..PackageRequest::any(catalog.get_framework(build)) };
        let request = InstallRequest {
            frameworks: vec![package],
            installer: Installer::Uv,
            ..InstallRequest::default()
        };
        MACHINES.into_iter().find_map(|query| {
            let machine = Machine::from_query(catalog, &Query::parse(query)).ok()?;
            let resolution = Resolver::new(catalog, &machine).resolve(&request).ok();
            resolution.filter(|resolution| resolution.indexed.is_empty())
        })
    })
}

/// Installs `resolution` into a new virtual environment in `directory`, and imports its framework.
fn verify_import(
    catalog: &Catalog,
    resolution: &Resolution,
    directory: &Path,
) -> Result<ImportResult> {
    let run_uv = |arguments: &[&str]| {
        let mut uv = UV.create_command()?;
        uv.args(arguments).args(["--quiet", "--cache-dir", "cache"]).current_dir(directory);
        capture_stdout(&mut uv)
    };
    let range = resolution.get_python_range().context("the wheel has no Python range")?;
    let PythonRange { oldest, newest } = range;
    // The newest Python gets the newest dependencies.
    let mut pythons =
        (oldest.minor..=newest.minor).rev().map(|minor| PythonVersion::new(oldest.major, minor));
    let create_venv = |python: &PythonVersion| {
        run_uv(&["venv", "--clear", "--python", &python.to_string()]).is_ok()
    };
    let Some(python) = pythons.find(create_venv) else {
        return Ok(ImportResult::Skipped(format!("uv finds no Python {range}")));
    };
    let specs = list_pip_specs(resolution);
    let mut install = vec!["pip", "install", "--python", ".venv"];
    install.extend(specs.iter().map(String::as_str));
    // `verify plans` checks whether it solves.
    if let Err(error) = run_uv(&install) {
        return Ok(ImportResult::Skipped(format_error(&error, python)));
    }
    let check = &catalog.get_package(catalog.get_framework(&resolution.builds[0])).check;
    let mut interpreter = Command::new(directory.join(".venv/bin/python"));
    interpreter.args(["-c", &extract_imports(check)]).current_dir(directory);
    let Err(error) = capture_stdout(&mut interpreter) else { return Ok(ImportResult::Passed) };
    let reason = format_error(&error, python);
    // Only the wheels are installed, without any toolkit that the plan or its verdict adds.
    let lacks_toolkit =
        !resolution.conda.is_empty() || resolution.verdict.has_cause(Cause::NoToolkit);
    let is_expected = MISSING_DRIVER_MARKERS.iter().any(|marker| reason.contains(marker))
        || lacks_toolkit && reason.contains("libcudart.so");
    Ok(if is_expected { ImportResult::Skipped(reason) } else { ImportResult::Failed(reason) })
}

/// Returns the import statements of the one-line Python program `check`.
fn extract_imports(check: &str) -> String {
    let is_import =
        |statement: &&str| ["import ", "from "].iter().any(|it| statement.starts_with(it));
    check.split("; ").filter(is_import).collect::<Vec<_>>().join("; ")
}

/// Returns the last `MAX_ERROR_LINES` lines of `error`.
fn format_error(error: &anyhow::Error, python: PythonVersion) -> String {
    let text = error.to_string();
    let lines: Vec<_> = text.lines().filter(|line| !line.trim().is_empty()).collect();
    let last_lines = &lines[lines.len().saturating_sub(MAX_ERROR_LINES)..];
    format!("On Python {python}:\n    {}", last_lines.join("\n    "))
}
