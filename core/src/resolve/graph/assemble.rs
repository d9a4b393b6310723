//! Selects from a repository the packages that an installer would select for some requirements.

use std::{
    cell::RefCell,
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
    convert::Infallible,
    fmt,
};

use pubgrub::{Dependencies, DependencyProvider, PackageResolutionStatistics, Ranges};
use wildmatch::WildMatch;

use crate::{
    catalog::{
        Catalog,
        graphs::{PackageEvidence, PackageRecord},
        repository::{Dependency, Repository, StoredRelease, TargetEnvironment},
    },
    types::{Ecosystem, PackageVersion, Requirement},
};

// The solver's versions are indices of a package's releases, or one of these two.
/// The package is needed, and no stored release fits.
const UNMEASURED: usize = usize::MAX - 1;
/// The package is not installed, which satisfies a constraint.
const ABSENT: usize = usize::MAX;

/// The least certain kind of release that one solver run may select.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Tolerance {
    Measured,
    Estimated,
    Unmeasured,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum SolverPackage<'a> {
    Root,
    /// A package's index, and one of its extras or `None` for the package itself.
    Stored(usize, Option<&'a str>),
}

/// The solver requires this for its error reports, which are not shown.
impl fmt::Display for SolverPackage<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{self:?}")
    }
}

struct Provider<'a> {
    repository: &'a Repository,
    environment: &'a TargetEnvironment,
    roots: &'a [Dependency],
    tolerance: Tolerance,
    /// Installers decide packages in the order in which they meet them.
    discovery_order: RefCell<BTreeMap<SolverPackage<'a>, usize>>,
}

/// Returns the packages that satisfy `requirements` in `environment`. A requirement's `build` is
/// conda's build pattern, or the name of a wheel's index.
///
/// Estimated releases are used only if the measured ones give no solution. If those give none
/// either, the packages that are missing are `Unmeasured`.
pub fn assemble_packages(
    catalog: &Catalog,
    ecosystem: Ecosystem,
    requirements: &[Requirement],
    environment: &TargetEnvironment,
) -> Vec<PackageRecord> {
    let repository = catalog.get_repository(ecosystem);
    let convert_root = |requirement| convert_requirement(repository, ecosystem, requirement);
    let roots: Vec<_> = requirements.iter().filter_map(convert_root).collect();
    let solve = |tolerance| {
        let discovery_order = RefCell::default();
        Provider { repository, environment, roots: &roots, tolerance, discovery_order }.solve()
    };
    let tolerances = [Tolerance::Measured, Tolerance::Estimated, Tolerance::Unmeasured];
    let mut packages = tolerances.into_iter().find_map(solve).unwrap_or_default();
    for requirement in requirements {
        let unmeasured =
            PackageRecord::unmeasured(&requirement.name, requirement.range.as_equality(), "");
        match packages.iter_mut().find(|package| package.name == requirement.name) {
            Some(package) if package.size.is_none() => *package = unmeasured,
            Some(_) => {}
            None => packages.push(unmeasured),
        }
    }
    packages.into_iter().map(|package| PackageRecord { ecosystem, ..package }).collect()
}

/// Returns `None` if the repository lacks the package.
fn convert_requirement(
    repository: &Repository,
    ecosystem: Ecosystem,
    requirement: &Requirement,
) -> Option<Dependency> {
    let package_index = repository.find_package_index(&requirement.name)?;
    let default_build = if ecosystem == Ecosystem::Pip { "" } else { "*" };
    let pattern = WildMatch::new(requirement.build.as_deref().unwrap_or(default_build));
    let exact = requirement.range.exact().map(|version| version.clone().without_local());
    let allows_version = |version: PackageVersion| match &exact {
        Some(exact) => version == *exact,
        None => requirement.range.contains(&version),
    };
    let allows = |release: &StoredRelease| {
        pattern.matches(&release.build) && release.version.parse().is_ok_and(allows_version)
    };
    let releases = repository.packages[package_index].releases.iter().enumerate();
    Some(Dependency {
        package_index,
        extras: requirement.extras.clone(),
        range_text: String::new(),
        allowed_runs: releases.filter(|it| allows(it.1)).map(|(index, _)| (index, index)).collect(),
        condition: Default::default(),
        is_constraint: false,
    })
}

impl<'a> Provider<'a> {
    fn solve(&self) -> Option<Vec<PackageRecord>> {
        let solution = pubgrub::resolve(self, SolverPackage::Root, 0_usize).ok()?;
        let mut selected = BTreeMap::<_, BTreeSet<_>>::new();
        for (package, version) in solution {
            if let SolverPackage::Stored(package_index, extra) = package
                && version != ABSENT
            {
                selected.entry((package_index, version)).or_default().insert(extra);
            }
        }
        let create_record = |((package_index, version), extras)| {
            self.create_record(package_index, version, &extras)
        };
        Some(selected.into_iter().map(create_record).collect())
    }

    fn find_release(&self, package_index: usize, version: usize) -> Option<&'a StoredRelease> {
        self.repository.packages[package_index].releases.get(version)
    }

    fn list_dependencies(
        &self,
        release: &'a StoredRelease,
        extra: Option<&'a str>,
    ) -> impl Iterator<Item = &'a Dependency> + use<'a> {
        let &Self { repository, environment, .. } = self;
        let all = release.dependency_indices.iter().map(|index| &repository.dependencies[*index]);
        all.filter(move |dependency| dependency.condition.holds(environment, extra))
    }

    fn create_record(
        &self,
        package_index: usize,
        version: usize,
        extras: &BTreeSet<Option<&'a str>>,
    ) -> PackageRecord {
        let Repository { packages, estimate_sources, .. } = self.repository;
        let name = &packages[package_index].name;
        let Some(release) = self.find_release(package_index, version) else {
            return PackageRecord::unmeasured(name, None, "");
        };
        let mut ranges = BTreeMap::<String, String>::new();
        for dependency in extras.iter().flat_map(|extra| self.list_dependencies(release, *extra)) {
            if !dependency.is_constraint && dependency.package_index != package_index {
                let range =
                    ranges.entry(packages[dependency.package_index].name.clone()).or_default();
                if !range.contains(&dependency.range_text) {
                    *range += if range.is_empty() { "" } else { ", " };
                    *range += &dependency.range_text;
                }
            }
        }
        let estimate_source = release.estimate_source_index.map(|index| &estimate_sources[index]);
        PackageRecord {
            build: release.build.clone(),
            size: release.find_size(self.environment),
            depends: ranges.keys().cloned().collect(),
            ranges,
            evidence: estimate_source
                .map_or(PackageEvidence::Solved, |_| PackageEvidence::Estimated),
            ..PackageRecord::unmeasured(
                name,
                Some(&release.version),
                estimate_source.map_or("", |it| it),
            )
        }
    }

    /// Returns the versions of `dependency` for its package and for each of its extras.
    fn list_constraints(
        dependency: &'a Dependency,
    ) -> impl Iterator<Item = (SolverPackage<'a>, Ranges<usize>)> {
        let special = (UNMEASURED, if dependency.is_constraint { ABSENT } else { UNMEASURED });
        let runs = dependency.allowed_runs.iter().copied().chain([special]);
        let versions = runs.fold(Ranges::empty(), |all, (first, last)| {
            all.union(&Ranges::from_range_bounds(first..=last))
        });
        let extras = [None].into_iter().chain(dependency.extras.iter().map(|it| Some(it.as_str())));
        extras.map(move |extra| {
            (SolverPackage::Stored(dependency.package_index, extra), versions.clone())
        })
    }

    /// Returns the versions of `package` within `range`, the preferred one first.
    fn list_versions(
        &self,
        package: SolverPackage,
        range: &Ranges<usize>,
    ) -> impl Iterator<Item = usize> {
        let releases = match package {
            SolverPackage::Root => &[][..],
            SolverPackage::Stored(index, _) => &self.repository.packages[index].releases,
        };
        let is_eligible = |(_, release): &(usize, &StoredRelease)| {
            (release.estimate_source_index.is_none() || self.tolerance >= Tolerance::Estimated)
                && release.find_size(self.environment).is_some()
        };
        let stored = releases.iter().enumerate().filter(is_eligible).map(|(index, _)| index);
        let unmeasured = (self.tolerance == Tolerance::Unmeasured).then_some(UNMEASURED);
        [ABSENT]
            .into_iter()
            .chain(stored)
            .chain(unmeasured)
            .filter(|version| range.contains(version))
    }
}

impl<'a> DependencyProvider for Provider<'a> {
    type P = SolverPackage<'a>;
    type V = usize;
    type VS = Ranges<usize>;
    /// Needed packages before those that are only constrained, and then the earliest discovered.
    type Priority = (bool, Reverse<usize>);
    type M = Infallible;
    type Err = Infallible;

    fn prioritize(
        &self,
        package: &Self::P,
        range: &Self::VS,
        _: &PackageResolutionStatistics,
    ) -> Self::Priority {
        let index = self.discovery_order.borrow().get(package).copied().unwrap_or_default();
        (!range.contains(&ABSENT), Reverse(index))
    }

    fn choose_version(
        &self,
        package: &Self::P,
        range: &Self::VS,
    ) -> Result<Option<usize>, Infallible> {
        let root = (*package == SolverPackage::Root).then_some(0);
        Ok(root.or_else(|| self.list_versions(*package, range).next()))
    }

    fn get_dependencies(
        &self,
        package: &Self::P,
        version: &usize,
    ) -> Result<Dependencies<Self::P, Self::VS, Infallible>, Infallible> {
        let mut constraints = Vec::new();
        match *package {
            SolverPackage::Root => {
                constraints.extend(self.roots.iter().flat_map(Self::list_constraints))
            }
            SolverPackage::Stored(index, extra) => {
                let itself = SolverPackage::Stored(index, None);
                constraints.extend(extra.map(|_| (itself, Ranges::singleton(*version))));
                let dependencies = self
                    .find_release(index, *version)
                    .into_iter()
                    .flat_map(|it| self.list_dependencies(it, extra));
                constraints.extend(dependencies.flat_map(Self::list_constraints));
            }
        }
        constraints.retain(|(other, _)| other != package);
        let mut order = self.discovery_order.borrow_mut();
        for (other, _) in constraints.iter().filter(|(_, range)| !range.contains(&ABSENT)) {
            let next_index = order.len();
            order.entry(*other).or_insert(next_index);
        }
        Ok(Dependencies::Available(constraints.into_iter().collect()))
    }
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;
    use crate::{
        test_support::CatalogBuilder,
        types::{GlibcVersion, Platform, PythonVersion},
    };

    const WHEELS: &str = "name,version,index,files,depends,evidence
        app,2.0,,20;3.13+,lib,
        app,1.0,,10;linux-64 11;win-64,lib<2 gpu==1.0;linux-64 plugin[all];[cuda],
        app,1.0,extra-cu126,15,lib,estimated
        gpu,1.0,,1000,,
        lib,2.0,,2,,
        lib,1.0,,1,,
        orphan,1.0,,5,missing>=1,
        plugin,1.0,,30,gpu;[all],";

    const CONDA: &str = "name,version,build,files,depends,constrains,evidence
        app,1.0,cuda129_0,10,blas * *mkl;cuda-version >=12.9,,
        app,1.0,cpu_0,5,blas,,
        blas,3.9,0_openblas,2,,,
        blas,3.9,0_mkl,3,,zlib <1.3a0,
        cuda-version,13.0,0,1,,,
        cuda-version,12.9,0,1,,,
        zlib,1.3,0,4;glibc2.17,,,
        zlib,1.2.13,0,4,,,";

    /// Returns `name version size` for each package.
    fn assemble(ecosystem: Ecosystem, platform: Platform, requirements: &[Requirement]) -> String {
        let builder = CatalogBuilder::new().with_table("trees/wheels.csv", WHEELS);
        let catalog = builder.with_table("trees/conda.csv", CONDA).build();
        let (python, glibc) = (PythonVersion::new(3, 12), GlibcVersion::new(2, 28));
        let environment = TargetEnvironment { platform, python, glibc };
        let format_package = |it: &PackageRecord| {
            let mark = if it.evidence == PackageEvidence::Estimated { "~" } else { "" };
            format!(
                "{} {} {mark}{}",
                it.name,
                it.version,
                it.size.map_or("?".into(), |size| size.to_string())
            )
        };
        let packages = assemble_packages(&catalog, ecosystem, requirements, &environment);
        packages.iter().map(format_package).collect::<Vec<_>>().join(", ")
    }

    fn parse_requirements(text: &str) -> Vec<Requirement> {
        text.split(' ').map(|it| it.parse().unwrap()).collect()
    }

    #[rstest]
    #[case::markers_on_linux(Platform::Linux64, "app", "app 1.0 10, gpu 1.0 1000, lib 1.0 1")]
    #[case::markers_on_windows(Platform::Win64, "app", "app 1.0 11, lib 1.0 1")]
    #[case::nested_extras(
        Platform::Win64,
        "app[cuda]",
        "app 1.0 11, gpu 1.0 1000, lib 1.0 1, plugin 1.0 30"
    )]
    #[case::backtracking(Platform::Win64, "lib app", "app 1.0 11, lib 1.0 1")]
    #[case::missing_dependency(Platform::Win64, "orphan", "missing * ?, orphan 1.0 5")]
    #[case::missing_roots(Platform::Win64, "lib==3.0 other==1.2", "lib 3.0 ?, other 1.2 ?")]
    fn assembles_wheels(#[case] platform: Platform, #[case] text: &str, #[case] expected: &str) {
        assert_eq!(assemble(Ecosystem::Pip, platform, &parse_requirements(text)), expected);
    }

    #[test]
    fn wheel_of_another_index_is_selected_by_the_index() {
        let requirement =
            Requirement { build: Some("extra-cu126".into()), .."app==1.0+cu126".parse().unwrap() };
        assert_eq!(
            assemble(Ecosystem::Pip, Platform::Win64, &[requirement]),
            "app 1.0 ~15, lib 2.0 2"
        );
    }

    #[rstest]
    #[case::build_pattern("app=1.0=cpu*", "app 1.0 5, blas 3.9 2")]
    #[case::constraint_installs_nothing(
        "app cuda-version=12",
        "app 1.0 10, blas 3.9 3, cuda-version 12.9 1"
    )]
    #[case::constraint_limits_a_version(
        "app zlib",
        "app 1.0 10, blas 3.9 3, cuda-version 13.0 1, zlib 1.2.13 4"
    )]
    fn assembles_conda_packages(#[case] text: &str, #[case] expected: &str) {
        assert_eq!(
            assemble(Ecosystem::Conda, Platform::Linux64, &parse_requirements(text)),
            expected
        );
    }
}
