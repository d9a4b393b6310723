//! Lists and downloads wheels with pip, and solves installs with uv.

use std::{cell::RefCell, collections::BTreeMap, fs, process::Command, rc::Rc};

use anyhow::{Context, Result, ensure};
use cudafit_core::{
    input::binary::WheelName,
    types::{GlibcVersion, Platform, PythonVersion},
};

use super::{summary::PackageSummary, wheel};
use crate::{solvers::uv, support::capture_stdout};

/// The minors of glibc 2 that uv can solve for, limited to those that distinguish distributions.
pub const GLIBC_MINORS: [u16; 6] = [17, 28, 31, 34, 35, 39];

#[derive(Default)]
pub struct Pip {
    listings: RefCell<BTreeMap<String, Rc<[WheelName]>>>,
}

fn create_pip_command(arguments: &[&str]) -> Command {
    let mut command = Command::new("pip");
    command.args(arguments).args(["--no-cache-dir", "--disable-pip-version-check"]);
    command
}

impl Pip {
    /// Returns every wheel of `package` that is not yanked. pip's normal output is filtered by
    /// Python and platform, but its verbose log has each file.
    pub fn list_wheels(&self, package: &str) -> Result<Rc<[WheelName]>> {
        if let Some(wheels) = self.listings.borrow().get(package) {
            return Ok(wheels.clone());
        }
        let output = create_pip_command(&["index", "versions", "-vv", package])
            .output()
            .context("cannot start pip")?;
        let wheels: Rc<[WheelName]> = parse_log(&String::from_utf8_lossy(&output.stdout)).into();
        ensure!(!wheels.is_empty(), "pip lists no wheel of {package}");
        self.listings.borrow_mut().insert(package.into(), wheels.clone());
        Ok(wheels)
    }
}

pub fn parse_log(log: &str) -> Vec<WheelName> {
    let lines = log.lines().filter(|line| !line.contains("yanked for reason"));
    lines.flat_map(|line| line.split([' ', '/', '#'])).filter_map(WheelName::parse).collect()
}

pub fn summarize_wheel(wheel: &WheelName) -> Result<PackageSummary> {
    PackageSummary::load_or_download(&wheel.file, |directory| {
        let python = format!("3.{}", wheel.python_minors.start().max(&6));
        let spec = format!("{}==={}", wheel.package, wheel.version);
        let mut download =
            create_pip_command(&["download", &spec, "--no-deps", "--only-binary", ":all:"]);
        download.args(["--ignore-requires-python", "--python-version", &python]);
        download.args(["--abi", &wheel.abi, "--platform", &wheel.platform_tags[0]]);
        capture_stdout(download.arg("--dest").arg(directory))?;
        wheel::summarize_file(
            &fs::read_dir(directory)?.next().context("pip saved nothing")??.path(),
        )
    })
}

/// Whether `specs` can be solved without source distributions. Any other failure is an error.
pub fn is_solvable(
    specs: &str,
    platform: Platform,
    python: u16,
    glibc: GlibcVersion,
) -> Result<bool> {
    let specs: Vec<_> = specs.split(' ').map(String::from).collect();
    Ok(uv::solve(&specs, &[], uv::Host { platform, python: PythonVersion::new(3, python), glibc })?
        .is_ok())
}
