//! Reads the metadata of wheels from uv's cache, since no output of uv includes it.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use cudafit_core::types::PythonVersion;
use pep440_rs::{Operator, VersionSpecifiers};
use serde::de::IgnoredAny;

use super::environments::OLDEST_PYTHON;
use crate::solvers::uv::{self, Wheel};

/// The directory of uv's cache that holds the metadata of wheels.
const CACHE_BUCKET: &str = "wheels-v8";

#[derive(Clone, Copy)]
pub enum Origin {
    Pypi,
    /// Any other index. A local tag in the version distinguishes their releases.
    OtherIndex,
}

/// The name, version, requirements, Python range, extras and one flag.
type CacheEntry = (String, String, Vec<String>, Option<String>, Vec<String>, IgnoredAny);

pub struct Metadata {
    /// The wheel that it was read from, without its size. `None` if that is for another platform.
    pub wheel: Option<Wheel>,
    /// In PEP 508 syntax.
    pub requirements: Vec<String>,
    /// The lower bound of `Requires-Python`. uv ignores the upper bound.
    pub oldest_python: PythonVersion,
}

/// Returns the metadata of each wheel of the release that a solve has read. It is never empty.
pub fn read_metadata(origin: Origin, name: &str, version: &str) -> Result<Vec<Metadata>> {
    let directory = uv::get_uv_cache_directory()?.join(CACHE_BUCKET);
    let read_all = || {
        let indexes = match origin {
            Origin::Pypi => vec![directory.join("pypi")],
            Origin::OtherIndex => list_paths(&directory.join("index"))?,
        };
        let mut paths = Vec::new();
        for package in indexes.iter().map(|index| index.join(name)).filter(|it| it.exists()) {
            paths.extend(list_paths(&package)?);
        }
        let (prefix, suffix) = (format!("{version}-"), ".msgpack");
        paths.retain(|path| {
            let file_name = path.file_name().unwrap_or_default().to_string_lossy();
            file_name.starts_with(&prefix) && file_name.ends_with(suffix)
        });
        ensure!(!paths.is_empty(), "no file matches {prefix}*{suffix}");
        paths.sort();
        paths.iter().map(|path| read_entry(path, name)).collect::<Result<_>>()
    };
    read_all().with_context(|| {
        let directory = directory.display();
        format!("cannot read {name} {version} in {directory}: uv's cache layout may have changed")
    })
}

fn list_paths(directory: &Path) -> Result<Vec<PathBuf>> {
    fs::read_dir(directory)?.map(|entry| Ok(entry?.path())).collect()
}

fn read_entry(path: &Path, expected_name: &str) -> Result<Metadata> {
    let bytes = fs::read(path)?;
    let mut rest = bytes.as_slice();
    let (name, _, requirements, python_range, ..): CacheEntry = rmp_serde::from_read(&mut rest)?;
    ensure!(name == expected_name, "{} describes {name}", path.display());
    // The HTTP cache policy follows, which includes the wheel's URL.
    let policy = String::from_utf8_lossy(rest);
    let url = policy.split_inclusive(".whl").next().unwrap_or_default();
    let oldest_python = parse_lower_bound(&python_range.unwrap_or_default())?;
    Ok(Metadata { wheel: Wheel::from_url(url, 0), requirements, oldest_python })
}

fn parse_lower_bound(python_range: &str) -> Result<PythonVersion> {
    use Operator::{Equal, EqualStar, GreaterThan, GreaterThanEqual, TildeEqual};
    let specifiers: VersionSpecifiers = python_range.parse()?;
    let bounds = specifiers.iter().filter(|it| {
        matches!(it.operator(), Equal | EqualStar | GreaterThan | GreaterThanEqual | TildeEqual)
    });
    // A bound without a minor version does not parse, and is below `OLDEST_PYTHON`.
    let versions = bounds.filter_map(|it| it.version().to_string().parse().ok());
    Ok(versions.fold(OLDEST_PYTHON, Ord::max))
}
