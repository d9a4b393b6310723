//! Measures GPU builds on conda-forge, through micromamba.

use std::{collections::BTreeMap, fs::File, path::Path};

use anyhow::{Context, Result};
use cudafit_core::{
    catalog::Catalog,
    input::binary,
    types::{BinaryError, CudaVersion, Ecosystem, GlibcVersion, PackageVersion, Platform},
};
use serde::Deserialize;

use super::{
    BuildSource,
    recipe::Recipe,
    requires::{RequirementSet, SharedPackages},
    row::Row,
    summary::{self, PackageSummary},
};
use crate::{
    solvers::conda::{search, solve},
    support::capture_stdout,
    tools,
};

pub struct CondaForge<'a> {
    catalog: &'a Catalog,
    shared: SharedPackages,
}

#[derive(Clone, Default, Deserialize)]
pub struct Package {
    pub version: String,
    pub build: String,
    pub build_number: u64,
    pub depends: Vec<String>,
    pub url: String,
    pub size: u64,
}

impl Package {
    /// Returns each dependency's name, with its bounds as PEP 440 specifiers.
    pub fn list_dependencies(&self) -> impl Iterator<Item = (&str, Vec<String>)> {
        self.depends.iter().map(|spec| {
            let mut words = spec.split(' ');
            let name = words.next().unwrap_or(spec);
            // Alternatives are rare, and cannot be expressed as a list of bounds.
            let range = words.next().filter(|range| *range != "*" && !range.contains('|'));
            (name, range.into_iter().flat_map(|range| range.split(',')).map(to_pep440).collect())
        })
    }

    /// Returns the major and minor of the highest lower bound on the dependencies `names`.
    fn find_lower_bound(&self, names: &[&str]) -> Option<(u16, u16)> {
        let bounds =
            self.list_dependencies().filter(|it| names.contains(&it.0)).flat_map(|it| it.1);
        let parse_lower_bound = |bound: String| {
            let version = bound.strip_prefix(">=").or(bound.strip_prefix("=="))?;
            let mut parts = version.split('.').map(|part| part.parse().ok());
            Some((parts.next()??, parts.next().flatten().unwrap_or(0)))
        };
        bounds.filter_map(parse_lower_bound).max()
    }

    /// Returns the oldest toolkit that it accepts, or `None` for a CPU build.
    pub fn find_min_cuda(&self) -> Option<CudaVersion> {
        self.find_lower_bound(&["cuda-version", "cudatoolkit"])
            .map(|(major, minor)| CudaVersion::new(major, minor))
    }
}

/// conda ends a range with `<13.0a0` to exclude pre-releases, which PEP 440 does by default.
fn to_pep440(bound: &str) -> String {
    let bound = bound.trim_suffix(".0a0");
    let is_bare = bound.starts_with(|c: char| c.is_ascii_digit());
    if is_bare { format!("=={bound}") } else { bound.into() }
}

/// Returns the oldest glibc for which `package` and its dependencies solve. `None` if there is
/// none, which happens if a mirror lacks a dependency.
fn find_min_glibc(
    recipe: &Recipe,
    platform: Platform,
    package: &Package,
) -> Result<Option<GlibcVersion>> {
    let specs = [format!("{}={}={}", recipe.package, package.version, package.build)];
    let Some(cuda) = package.find_min_cuda() else { return Ok(None) };
    for glibc in [17, 28, 34].map(|minor| GlibcVersion::new(2, minor)) {
        if solve(&specs, platform, glibc, cuda)?.is_ok() {
            return Ok(Some(glibc));
        }
    }
    Ok(None)
}

fn summarize_package(package: &Package) -> Result<PackageSummary> {
    let file = package.url.split_once("conda-forge/").context("not a conda-forge URL")?.1;
    PackageSummary::load_or_download(&file.replace('/', "-"), |directory| {
        // micromamba extracts what it downloads.
        let mut download = tools::MICROMAMBA.create_command()?;
        download
            .args(["create", "--yes", "--no-deps", "--download-only", "--prefix"])
            .arg(directory.join("env"));
        capture_stdout(
            download.arg(&package.url).env("CONDA_PKGS_DIRS", directory.join("packages")),
        )?;
        Ok(PackageSummary {
            size: package.size,
            code: read_gpu_code(&directory.join("packages"))?,
            ..PackageSummary::default()
        })
    })
}

fn read_gpu_code(directory: &Path) -> Result<Vec<(String, binary::GpuCode)>> {
    let mut files = Vec::new();
    for entry in walkdir::WalkDir::new(directory).sort_by_file_name() {
        let entry = entry?;
        if !entry.file_type().is_file() {
            continue;
        }
        // SAFETY: the directory belongs to this process, and the download has finished.
        let bytes = unsafe { memmap2::Mmap::map(&File::open(entry.path())?)? };
        let name = entry.file_name().to_string_lossy().into_owned();
        match binary::read_library(&bytes) {
            Ok(binary) if binary.code.fatbin_count() > 0 => files.push((name, binary.code)),
            Ok(_) | Err(BinaryError::UnknownFormat) => {}
            Err(error) => return Err(error).context(name),
        }
    }
    Ok(files)
}

impl<'a> CondaForge<'a> {
    pub fn new(catalog: &'a Catalog) -> Result<Self> {
        Ok(Self { catalog, shared: SharedPackages::load(catalog, Ecosystem::Conda)? })
    }

    /// Returns `None` if one of the framework's own packages is missing.
    fn measure_package(
        &self,
        recipe: &Recipe,
        platform: Platform,
        package: &Package,
    ) -> Result<Option<Vec<Row>>> {
        let own = recipe.compile_own_pattern()?;
        let mut packages = vec![package.clone()];
        for spec in package
            .depends
            .iter()
            .filter(|spec| own.is_match(spec.split(' ').next().unwrap_or(spec)))
        {
            let Some(part) = search(spec, platform)?.into_iter().max_by_key(Package::find_min_cuda)
            else {
                return Ok(None);
            };
            packages.push(part);
        }
        let mut requires = RequirementSet::new(&self.shared);
        for (name, bounds) in packages.iter().flat_map(Package::list_dependencies) {
            requires.add_requirement(name, [], bounds);
        }
        let summaries: Vec<_> = packages.iter().map(summarize_package).collect::<Result<_>>()?;
        // The Python range is not measured, since a mirror can lack the build for some Pythons.
        let row = Row {
            install: recipe.install.clone(),
            glibc: find_min_glibc(recipe, platform, package)?,
            ..Row::new_cpu(recipe, platform, summaries.iter().map(|summary| summary.size).sum())
        };
        // A build with a `runtime` range accepts toolkits older than the one that compiled it.
        let declared = package.find_min_cuda().filter(|_| recipe.runtime.is_empty());
        let builds = summary::list_gpu_builds(self.catalog, recipe, &summaries, declared)?;
        Ok(Some(
            builds.iter().map(|build| row.clone().with_kernels(recipe, build, &requires)).collect(),
        ))
    }
}

impl BuildSource for CondaForge<'_> {
    fn list_releases(&self, recipe: &Recipe, platform: Platform) -> Result<Vec<PackageVersion>> {
        let packages: Vec<Package> = search(&recipe.package, platform)?;
        let with_cuda = packages.iter().filter(|package| package.find_min_cuda().is_some());
        Ok(with_cuda.filter_map(|package| package.version.parse().ok()).collect())
    }

    /// Measures the latest build for each CUDA version.
    fn measure_release(
        &self,
        recipe: &Recipe,
        platform: Platform,
        version: &PackageVersion,
    ) -> Result<Vec<Row>> {
        let mut packages: Vec<Package> =
            search(&format!("{}=={version}", recipe.package), platform)?;
        packages.sort_by(|a, b| (b.build_number, &b.build).cmp(&(a.build_number, &a.build)));
        let mut rows = BTreeMap::new();
        for package in &packages {
            if let Some(cuda) = package.find_min_cuda().filter(|cuda| !rows.contains_key(cuda)) {
                rows.extend(
                    self.measure_package(recipe, platform, package)?.map(|builds| (cuda, builds)),
                );
            }
        }
        Ok(rows.into_values().flatten().collect())
    }
}
