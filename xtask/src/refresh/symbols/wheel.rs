//! One library's wheel, and the symbols in it.

use std::{
    fmt,
    fs::File,
    path::{Path, PathBuf},
};

use anyhow::{Result, ensure};
use cudafit_core::{
    catalog::releases::{Component, ReleaseShard},
    types::{CudaVersion, PackageVersion},
};
use object::{Object, ObjectSymbol, ReadCache};
use tempfile::TempDir;
use walkdir::WalkDir;

use crate::{support::capture_stdout, tools::UV};

/// NVIDIA published no wheels of its libraries for earlier toolkits.
const FIRST_TOOLKIT_WITH_WHEELS: CudaVersion = CudaVersion::new(11, 7);

pub struct Wheel<'a> {
    pub library: &'a Component,
    pub package: String,
    pub version: &'a PackageVersion,
}

impl fmt::Display for Wheel<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}=={}", self.package, self.version)
    }
}

impl Wheel<'_> {
    /// Returns a temporary directory with its files, or `None` if the index lacks the wheel.
    pub fn download_and_extract(&self) -> Result<Option<TempDir>> {
        let directory = TempDir::new()?;
        match install_wheels(&[&self.to_string()], directory.path()) {
            Ok(()) => Ok(Some(directory)),
            Err(error) if error.to_string().contains("No solution found") => Ok(None),
            Err(error) => Err(error),
        }
    }
}

/// Returns a wheel for each version of `library` that a release contains, newest first.
pub fn list_wheels<'a>(tables: &'a ReleaseShard, library: &'a Component) -> Vec<Wheel<'a>> {
    let find_wheel = |version: &'a PackageVersion| {
        let toolkit = tables.filter_releases(library, |own| own == version).last()?.toolkit;
        let package =
            library.get_wheel_name(toolkit).filter(|_| toolkit >= FIRST_TOOLKIT_WITH_WHEELS)?;
        Some(Wheel { library, package, version })
    };
    tables.list_versions(library).into_iter().rev().filter_map(find_wheel).collect()
}

/// Extracts Linux x86-64 wheels into `directory`, on any host, without caching the download.
pub fn install_wheels(requirements: &[&str], directory: &Path) -> Result<()> {
    let mut uv = UV.create_command()?;
    uv.args(["pip", "install", "--no-cache", "--no-deps", "--only-binary", ":all:"]);
    uv.args(["--python-platform", "x86_64-manylinux_2_28", "--target"]).arg(directory);
    capture_stdout(uv.args(requirements)).map(drop)
}

/// Returns the paths below `directory` whose file names match `predicate`.
pub fn find_paths(directory: &Path, predicate: impl Fn(&str) -> bool) -> Vec<PathBuf> {
    let entries = WalkDir::new(directory).sort_by_file_name().into_iter().flatten();
    let matches = entries.filter(|entry| entry.file_name().to_str().is_some_and(&predicate));
    matches.map(walkdir::DirEntry::into_path).collect()
}

/// Returns what `nm -D --defined-only` lists for the shared libraries in `directory`.
pub fn list_exported_symbols(directory: &Path) -> Result<Vec<String>> {
    let mut names = Vec::new();
    for library in find_paths(directory, |name| name.contains(".so")) {
        let bytes = ReadCache::new(File::open(library)?);
        let elf = object::File::parse(&bytes)?;
        for symbol in elf.dynamic_symbols().filter(|symbol| !symbol.is_undefined()) {
            names.push(symbol.name()?.to_owned());
        }
    }
    ensure!(!names.is_empty(), "it contains no shared library that exports a symbol");
    Ok(names)
}
