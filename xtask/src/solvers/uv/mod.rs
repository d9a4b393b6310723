//! Solves wheel requirements with uv.

mod wheel;

use std::{fs, path::PathBuf, process::Command, sync::OnceLock};

use anyhow::{Context, Result, anyhow};
pub use cudafit_core::catalog::repository::TargetEnvironment as Host;
use cudafit_core::types::{Platform, PythonVersion};
use serde::Deserialize;
pub use wheel::{Wheel, list_preferred_wheels};

use super::{Outcome, Record};
use crate::{
    support::{capture_stdout, get_cache_directory},
    tools::UV,
};

/// The patch release of the Python to solve for. It is late, since packages exclude some early ones.
pub const PYTHON_PATCH: u16 = 99;

#[derive(Deserialize)]
struct Lock {
    packages: Vec<LockedPackage>,
}

#[derive(Deserialize)]
struct LockedPackage {
    name: String,
    version: String,
    wheels: Vec<LockedWheel>,
}

#[derive(Deserialize)]
struct LockedWheel {
    url: String,
    size: Option<u64>,
}

impl LockedPackage {
    fn list_wheels(&self) -> Vec<Wheel> {
        self.wheels.iter().filter_map(|it| Wheel::from_url(&it.url, it.size.unwrap_or(0))).collect()
    }
}

/// Returns the cache that these solves use instead of the user's.
pub fn get_uv_cache_directory() -> Result<PathBuf> {
    Ok(get_cache_directory()?.join("wheel-metadata"))
}

/// Returns the paths of uv and of a Python interpreter. Without the latter, uv searches for one on
/// each run, which takes ten times as long as a solve if `PATH` has pyenv's shims.
fn find_executables() -> Result<&'static (PathBuf, String)> {
    static EXECUTABLES: OnceLock<Result<(PathBuf, String)>> = OnceLock::new();
    let executables = EXECUTABLES.get_or_init(|| {
        let python = capture_stdout(UV.create_command()?.args(["python", "find"]))?;
        Ok((UV.ensure_installed()?, python.trim().into()))
    });
    executables.as_ref().map_err(|error| anyhow!("{error:#}"))
}

/// Runs `uv pip compile` with wheels alone, so that nothing is built. The inner error is a conflict.
fn compile_lock(specs: &[String], options: &[&str]) -> Result<Result<Lock, String>> {
    let file = tempfile::NamedTempFile::new()?;
    fs::write(&file, specs.join("\n"))?;
    let (executable, python) = find_executables()?;
    let mut uv = Command::new(executable);
    uv.args(["pip", "compile", "--only-binary", ":all:", "--format", "pylock.toml"]);
    uv.args(["--no-python-downloads", "--python", python]).args(options);
    match capture_stdout(uv.arg("--cache-dir").arg(get_uv_cache_directory()?).arg(file.path())) {
        Ok(text) => Ok(Ok(toml::from_str(&text)?)),
        Err(error) if error.to_string().contains("No solution found") => Ok(Err(error.to_string())),
        Err(error) => Err(error),
    }
}

/// Solves `specs` for `host`. `options` are additional uv arguments. A record has the size of the
/// wheel that an installer selects, or 0 if its index states none.
pub fn solve(specs: &[String], options: &[String], host: Host) -> Result<Outcome> {
    let target = match host.platform {
        Platform::Win64 => "x86_64-pc-windows-msvc".into(),
        Platform::LinuxAarch64 => format!("aarch64-manylinux_2_{}", host.glibc.minor),
        _ => format!("x86_64-manylinux_2_{}", host.glibc.minor),
    };
    let python = format!("{}.{PYTHON_PATCH}", host.python);
    let mut arguments = vec!["--python-version", &python, "--python-platform", &target];
    arguments.extend(options.iter().map(String::as_str));
    let to_record = |package: LockedPackage| {
        let wheels = package.list_wheels();
        let preferred = list_preferred_wheels(&wheels, host.platform, host.python);
        let selected = preferred.iter().find(|it| it.1.is_none_or(|glibc| glibc <= host.glibc));
        let size = selected.map_or(0, |(wheel, _)| wheel.size);
        let LockedPackage { name, version, .. } = package;
        (name.clone(), Record { name, version, size, ..Record::default() })
    };
    let lock = compile_lock(specs, &arguments)?;
    Ok(lock.map(|lock| lock.packages.into_iter().map(to_record).collect()))
}

/// Returns the name and the wheels of each of `pins`, which have distinct names. Every pin must
/// support `oldest_python`, and wheels for older Pythons are omitted.
pub fn list_wheels(
    pins: &[String],
    options: &[String],
    oldest_python: PythonVersion,
) -> Result<Vec<(String, Vec<Wheel>)>> {
    let python = format!("{oldest_python}.{PYTHON_PATCH}");
    let mut arguments = vec!["--universal", "--no-deps", "--python-version", &python];
    arguments.extend(options.iter().map(String::as_str));
    let lock = compile_lock(pins, &arguments)?.map_err(anyhow::Error::msg);
    let lock = lock.with_context(|| format!("cannot list the wheels of {}", pins.join(" ")))?;
    let list_sized_wheels = |mut package: LockedPackage| {
        for wheel in package.wheels.iter_mut().filter(|wheel| wheel.size.is_none()) {
            wheel.size = Some(request_size(&wheel.url)?);
        }
        Ok((package.name.clone(), package.list_wheels()))
    };
    lock.packages.into_iter().map(list_sized_wheels).collect()
}

/// Returns the `Content-Length` of `url`, for an index that states no sizes.
fn request_size(url: &str) -> Result<u64> {
    let mut curl = Command::new("curl");
    let headers =
        capture_stdout(curl.args(["--head", "--location", "--fail", "--no-progress-meter", url]))?;
    let parse_size =
        |line: &str| line.to_ascii_lowercase().strip_prefix("content-length:")?.trim().parse().ok();
    headers.lines().rev().find_map(parse_size).with_context(|| format!("{url} has no size"))
}
