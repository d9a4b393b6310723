//! Measures releases on PyPI.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, ensure};
use cudafit_core::{
    catalog::Catalog,
    input::binary::WheelName,
    types::{Ecosystem, GlibcVersion, PackageVersion, Platform, PythonVersion},
};
use pep440_rs::VersionSpecifiers;
use pep508_rs::{MarkerEnvironment, Requirement, VersionOrUrl};

use super::{
    BuildSource,
    pip::{self, GLIBC_MINORS, Pip},
    recipe::Recipe,
    requires::{RequirementSet, SharedPackages},
    row::Row,
    summary::{self, PackageSummary},
};
use crate::refresh::markers::create_marker_environment;

/// The minor of the oldest Python 3 that uv solves for.
const OLDEST_PYTHON: u16 = 6;

pub struct PyPi<'a> {
    catalog: &'a Catalog,
    pub pip: Pip,
    pub shared: SharedPackages,
}

/// A release's own wheels for one Python, and their requirements on other packages.
struct Release<'a> {
    wheels: Vec<WheelName>,
    summaries: Vec<PackageSummary>,
    requires: RequirementSet<'a>,
}

impl<'a> PyPi<'a> {
    pub fn new(catalog: &'a Catalog) -> Result<Self> {
        Ok(Self {
            catalog,
            pip: Pip::default(),
            shared: SharedPackages::load(catalog, Ecosystem::Pip)?,
        })
    }

    fn list_wheels(&self, package: &str, platform: Platform) -> Result<Vec<WheelName>> {
        let mut wheels = self.pip.list_wheels(package)?.to_vec();
        wheels.retain(|wheel| wheel.runs_on(platform) && !wheel.version.any_prerelease());
        Ok(wheels)
    }

    /// Returns the Python minors that a release's tags and metadata allow. An open-ended tag is
    /// limited to the Pythons of NumPy's wheels, which almost every framework needs.
    fn list_python_minors(
        &self,
        recipe: &Recipe,
        platform: Platform,
        version: &PackageVersion,
    ) -> Result<Vec<u16>> {
        let mut wheels = self.list_wheels(&recipe.package, platform)?;
        wheels.retain(|wheel| wheel.version == *version);
        let newest =
            self.list_wheels("numpy", platform)?.iter().map(|it| *it.python_minors.start()).max();
        let mut pythons: Vec<u16> = (OLDEST_PYTHON..=newest.unwrap_or(OLDEST_PYTHON)).collect();
        pythons.retain(|python| wheels.iter().any(|wheel| wheel.python_minors.contains(python)));
        let Some(wheel) = pythons.first().and_then(|first| select_wheel(&wheels, *first)) else {
            return Ok(pythons);
        };
        for range in pip::summarize_wheel(wheel)?.list_metadata("Requires-Python") {
            let range: VersionSpecifiers = range.parse()?;
            pythons
                .retain(|minor| range.contains(&PackageVersion::new([3, u64::from(*minor), 99])));
        }
        Ok(pythons)
    }

    /// Resolves `specs` within the framework's own packages. `None` if one of them has no wheel.
    fn resolve_release(
        &self,
        recipe: &Recipe,
        specs: &str,
        platform: Platform,
        python: u16,
    ) -> Result<Option<Release<'_>>> {
        let (own, markers) = (recipe.compile_own_pattern()?, create_markers(platform, python)?);
        let mut pending: Vec<Requirement> =
            specs.rsplit(' ').map(str::parse).collect::<Result<_, _>>()?;
        let mut selected = BTreeMap::<String, (WheelName, PackageSummary)>::new();
        let mut requires = RequirementSet::new(&self.shared);
        let mut seen = BTreeSet::new();
        while let Some(requirement) = pending.pop() {
            let (name, range) = (requirement.name.to_string(), get_specifiers(&requirement));
            if !own.is_match(&name) {
                let extras = requirement.extras.iter().map(ToString::to_string);
                requires.add_requirement(&name, extras, range.iter().map(ToString::to_string));
                continue;
            }
            if !selected.contains_key(&name) {
                let mut wheels = self.list_wheels(&name, platform)?;
                wheels.retain(|wheel| range.contains(&wheel.version));
                let Some(wheel) = select_wheel(&wheels, python) else { return Ok(None) };
                selected.insert(name.clone(), (wheel.clone(), pip::summarize_wheel(wheel)?));
            }
            if seen.insert((name.clone(), requirement.extras.clone())) {
                pending
                    .splice(0..0, list_dependencies(&selected[&name].1, &requirement, &markers)?);
            }
        }
        let (wheels, summaries) = selected.into_values().unzip();
        Ok(Some(Release { wheels, summaries, requires }))
    }
}

impl BuildSource for PyPi<'_> {
    fn list_releases(&self, recipe: &Recipe, platform: Platform) -> Result<Vec<PackageVersion>> {
        Ok(self
            .list_wheels(&recipe.package, platform)?
            .into_iter()
            .map(|wheel| wheel.version)
            .collect())
    }

    fn measure_release(
        &self,
        recipe: &Recipe,
        platform: Platform,
        version: &PackageVersion,
    ) -> Result<Vec<Row>> {
        let install = recipe.format_install(version);
        let specs = install.replace("{version}", &version.to_string());
        let pythons = self.list_python_minors(recipe, platform, version)?;
        // The oldest Python has the widest ranges, and is the last for which a dependency is dropped.
        let mut releases =
            pythons.iter().map(|python| self.resolve_release(recipe, &specs, platform, *python));
        let Some(release) = releases.find_map(Result::transpose).transpose()? else {
            return Ok(Vec::new());
        };
        let mut row =
            Row::new_cpu(recipe, platform, release.summaries.iter().map(|it| it.size).sum());
        let builds = summary::list_gpu_builds(
            self.catalog,
            recipe,
            &release.summaries,
            release.requires.find_pinned_toolkit(),
        )?;
        if builds.is_empty() {
            return Ok(vec![row]);
        }
        row.install = install;
        let glibc = release.wheels.iter().filter_map(WheelName::min_glibc).max();
        set_host_limits(&mut row, &pythons, glibc, |python, glibc| {
            pip::is_solvable(&specs, platform, python, glibc)
        })?;
        let create_row = |kernels| row.clone().with_kernels(recipe, kernels, &release.requires);
        Ok(builds.iter().map(create_row).collect())
    }
}

/// Sets the Python range and the glibc of `row`: `pythons` and `own_glibc` of the release's own
/// wheels, narrowed to the values for which its dependencies have wheels too.
pub fn set_host_limits(
    row: &mut Row,
    pythons: &[u16],
    own_glibc: Option<GlibcVersion>,
    is_solvable: impl Fn(u16, GlibcVersion) -> Result<bool>,
) -> Result<()> {
    let glibcs = GLIBC_MINORS.map(|minor| GlibcVersion::new(2, minor));
    let (min_glibc, newest) =
        (own_glibc.unwrap_or(glibcs[0]).max(glibcs[0]), glibcs[glibcs.len() - 1]);
    let is_linux = row.platform != Platform::Win64;
    let first = try_find(pythons.iter().copied(), |python| is_solvable(python, newest))?;
    let Some(first) = first else {
        row.installable = "no".into();
        row.python = format!("3.{} 3.{}", pythons[0], pythons[pythons.len() - 1]);
        row.glibc = is_linux.then_some(min_glibc);
        return Ok(());
    };
    let later = pythons.iter().rev().copied().take_while(|python| *python > first);
    let last = try_find(later, |python| is_solvable(python, newest))?.unwrap_or(first);
    row.installable = "yes".into();
    row.python = format!("3.{first} 3.{last}");
    if is_linux {
        let candidates: Vec<_> = glibcs.into_iter().filter(|glibc| *glibc >= min_glibc).collect();
        let oldest = try_find(candidates.iter().copied(), |glibc| is_solvable(first, glibc))?;
        row.glibc = if oldest.as_ref() == candidates.first() { Some(min_glibc) } else { oldest };
    }
    Ok(())
}

fn try_find<T: Copy>(
    items: impl Iterator<Item = T>,
    predicate: impl Fn(T) -> Result<bool>,
) -> Result<Option<T>> {
    for item in items {
        if predicate(item)? {
            return Ok(Some(item));
        }
    }
    Ok(None)
}

/// Returns the newest of `wheels` for the minor `python`, preferring the oldest glibc.
fn select_wheel(wheels: &[WheelName], python: u16) -> Option<&WheelName> {
    let compatible = wheels.iter().filter(|wheel| wheel.python_minors.contains(&python));
    compatible.max_by_key(|wheel| (&wheel.version, std::cmp::Reverse(wheel.min_glibc())))
}

pub fn get_specifiers(requirement: &Requirement) -> VersionSpecifiers {
    match &requirement.version_or_url {
        Some(VersionOrUrl::VersionSpecifier(range)) => range.clone(),
        _ => VersionSpecifiers::empty(),
    }
}

/// Returns the dependencies of a wheel with the extras of `requirement`.
pub fn list_dependencies(
    summary: &PackageSummary,
    requirement: &Requirement,
    markers: &MarkerEnvironment,
) -> Result<Vec<Requirement>> {
    for extra in &requirement.extras {
        let is_provided = summary
            .list_metadata("Provides-Extra")
            .any(|name| name.parse().ok().as_ref() == Some(extra));
        ensure!(is_provided, "{} has no extra `{extra}`", requirement.name);
    }
    let parse_line =
        |line: &str| line.parse().with_context(|| format!("invalid requirement `{line}`"));
    let mut requirements: Vec<Requirement> =
        summary.list_metadata("Requires-Dist").map(parse_line).collect::<Result<_>>()?;
    requirements.retain(|other| other.evaluate_markers(markers, &requirement.extras));
    Ok(requirements)
}

pub fn create_markers(platform: Platform, python: u16) -> Result<MarkerEnvironment> {
    let python = PythonVersion::new(3, python);
    create_marker_environment(platform, python, &python.to_string())
}
