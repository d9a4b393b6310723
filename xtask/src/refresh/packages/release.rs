//! The graphs of toolkit releases, and the packages that any plan can add: cuDNN and Python.

use std::collections::BTreeSet;

use anyhow::{Context, Result, ensure};
use cudafit_core::{
    catalog::graphs::{CUDA_VERSION_PACKAGE, PackageGroup},
    types::{CudaVersion, GlibcVersion, Host, Platform, PythonVersion, VersionRange},
};
use serde::Deserialize;

use super::{
    Refresh,
    environment::Environment,
    estimate::TEMPLATE_PLATFORM,
    index::PackageSet,
    package::{OLD_TOOLKIT, Spec, get_cuda_pin_name},
    parse_requirements,
    store::GraphHeader,
    tables::is_in_range,
};
use crate::support::read_table;

/// An older Python gets no estimate on a platform whose index lacks it.
const OLDEST_ESTIMATED_PYTHON: PythonVersion = PythonVersion::new(3, 8);
/// The host compiler's sysroot must not be newer than the host's glibc.
const OLDER_GLIBC_VERSIONS: [GlibcVersion; 3] =
    [GlibcVersion::new(2, 17), GlibcVersion::new(2, 28), GlibcVersion::new(2, 34)];

#[derive(Deserialize)]
struct CudnnRow {
    cuda: VersionRange,
    platforms: String,
    versions: String,
}

impl Refresh<'_> {
    /// Returns the releases in the index and those that have recipes.
    pub fn list_releases(&mut self) -> Result<BTreeSet<String>> {
        let toolkit = self.catalog.newest_conda_toolkit_name();
        let builds = self.completer.index.list_builds(TEMPLATE_PLATFORM, toolkit)?;
        ensure!(!builds.is_empty(), "the index has no {toolkit}, so it cannot be conda-forge's");
        let published = builds.iter().map(|build| build.version_text.as_str());
        let releases = published.chain(self.completer.estimator.recipes.list_releases());
        Ok(releases.map(String::from).collect())
    }

    /// Returns the meta-packages, the whole toolkit first.
    fn list_meta_packages(&self, platform: Platform) -> Vec<String> {
        let descriptions = &self.catalog.graph_tables().descriptions;
        let members = descriptions.list_members(PackageGroup::Meta, platform);
        let mut names: Vec<_> = members.map(|it| it.name().to_owned()).collect();
        names.sort_by_key(|name| !self.catalog.is_conda_toolkit_name(name));
        names
    }

    /// Solves each meta-package alone, so that its tree is exactly what installing it brings. One
    /// whose solution conflicts with the release's graph gets a graph of its own.
    pub fn add_release(&mut self, platform: Platform, release: &str) -> Result<()> {
        let cuda = release.parse().ok().with_context(|| format!("{release} is no CUDA release"))?;
        let mut environment = Environment::new(platform, cuda);
        environment.release = Some(release.into());
        let (names, mut is_solved) = (self.list_meta_packages(platform), false);
        for name in &names {
            let spec = format!("{name}={release}");
            let Some(solution) = self.solve_specs(platform, cuda, &spec)? else { continue };
            self.store.add_solution(platform, &spec, &solution);
            is_solved |= self.catalog.is_conda_toolkit_name(name);
            if can_merge(&environment, &solution) {
                solution.values().for_each(|package| environment.add_package(package));
            } else {
                let header = GraphHeader { key: spec.parse()?, platform, cuda, is_solved: true };
                self.store.add_graph(header, &solution);
            }
        }
        let cuda_pin = Spec::new(CUDA_VERSION_PACKAGE, &format!("{cuda}.*"), None)?;
        for name in &names {
            let roots = [cuda_pin.clone(), Spec::new(name, release, None)?];
            self.completer.add_roots(&mut environment, &roots)?;
        }
        let descriptions = &self.catalog.graph_tables().descriptions;
        for name in
            descriptions.list_members(PackageGroup::Standalone, platform).map(|it| it.name())
        {
            // These take their version from CUDA's, yet install beside any toolkit.
            let range = if name.starts_with("cuda-") { format!("{cuda}.*") } else { "*".into() };
            let roots = [Spec::new(name, &range, None)?];
            if range == "*" || self.completer.index.has_matches(TEMPLATE_PLATFORM, &roots)? {
                self.completer.add_roots(&mut environment, &roots)?;
            }
        }
        let header = GraphHeader { key: release.parse()?, platform, cuda, is_solved };
        self.store.add_graph(header, &environment.packages);
        if is_solved { self.add_toolkit_with_each_python(platform, release) } else { Ok(()) }
    }

    /// A plan can pin Python beside the toolkit, whose debugger then needs other builds.
    fn add_toolkit_with_each_python(&mut self, platform: Platform, release: &str) -> Result<()> {
        let (toolkit, cuda) = (self.catalog.newest_conda_toolkit_name(), release.parse()?);
        let pythons = self.catalog.python_versions().iter();
        for python in pythons.filter(|python| **python >= OLDEST_ESTIMATED_PYTHON) {
            let mut environment = Environment::new(platform, cuda);
            environment.release = Some(release.into());
            let roots = parse_requirements(&format!("python={python} {toolkit}={release}"))?;
            self.completer.add_roots(&mut environment, &roots)?;
            self.store.add_packages(&environment.packages);
        }
        Ok(())
    }

    fn list_toolkits(&self, platform: Platform) -> Vec<CudaVersion> {
        let versions = self.catalog.toolkits().iter().map(|toolkit| toolkit.version);
        let host = Host { platform, glibc: None };
        versions.filter(|cuda| self.catalog.find_conda_toolkit(host, *cuda).is_some()).collect()
    }

    /// Adds a graph for each version of the package before CUDA 12.
    pub fn add_old_toolkits(&mut self, platform: Platform) -> Result<()> {
        let mut toolkits = self.list_toolkits(platform);
        toolkits.retain(|cuda| self.catalog.get_conda_toolkit_name(cuda.major) == OLD_TOOLKIT);
        for cuda in toolkits {
            self.add_request(platform, cuda, &format!("{}={cuda}", get_cuda_pin_name(cuda)))?;
            let builds = self.completer.index.list_builds(TEMPLATE_PLATFORM, OLD_TOOLKIT)?.iter();
            let mut versions: BTreeSet<_> = builds.map(|it| it.version_text.clone()).collect();
            versions.retain(|version| version.parse() == Ok(cuda));
            versions.extend(versions.is_empty().then(|| cuda.to_string()));
            for version in versions {
                let spec = format!("{OLD_TOOLKIT}={version}");
                let (packages, is_solved) = self.add_request(platform, cuda, &spec)?;
                if is_solved {
                    self.store.add_solution(platform, &spec, &packages);
                }
                let header = GraphHeader { key: spec.parse()?, platform, cuda, is_solved };
                self.store.add_graph(header, &packages);
            }
        }
        Ok(())
    }

    /// Adds each cuDNN of the catalog, with the newest toolkit that it is for.
    pub fn add_cudnn_versions(&mut self, platform: Platform) -> Result<()> {
        let toolkits = self.list_toolkits(platform);
        for row in read_table::<CudnnRow>("installers/conda-cudnn.csv")? {
            let cuda = toolkits.iter().rfind(|cuda| is_in_range(&row.cuda, **cuda));
            let Some(&cuda) = cuda.filter(|_| row.platforms.contains(platform.name())) else {
                continue;
            };
            for version in row.versions.split(' ') {
                let specs = format!("cudnn=={version} {}={cuda}", get_cuda_pin_name(cuda));
                self.add_request(platform, cuda, &specs)?;
            }
        }
        Ok(())
    }

    /// Adds each Python with pip, which a plan with wheels installs, and the older sysroots.
    pub fn add_host_packages(&mut self, platform: Platform) -> Result<()> {
        let cuda = CudaVersion::new(12, 0);
        for python in self.catalog.python_versions() {
            let specs = format!("python={python} pip");
            if *python >= OLDEST_ESTIMATED_PYTHON {
                self.add_request(platform, cuda, &specs)?;
            } else if let Some(solution) = self.solve_specs(platform, cuda, &specs)? {
                self.store.add_packages(&solution);
            }
        }
        for glibc in OLDER_GLIBC_VERSIONS.iter().filter(|_| platform != Platform::Win64) {
            self.add_request(platform, cuda, &format!("sysroot_{platform}={glibc}"))?;
        }
        Ok(())
    }

    /// Stores the packages of `specs`. Returns them, and whether micromamba selected them.
    fn add_request(
        &mut self,
        platform: Platform,
        cuda: CudaVersion,
        specs: &str,
    ) -> Result<(PackageSet, bool)> {
        let mut environment = Environment::new(platform, cuda);
        let solution = self.solve_specs(platform, cuda, specs)?;
        let is_solved = solution.is_some();
        match solution {
            Some(solution) => environment.packages = solution,
            None => self.completer.add_roots(&mut environment, &parse_requirements(specs)?)?,
        }
        self.store.add_packages(&environment.packages);
        Ok((environment.packages, is_solved))
    }
}

/// Whether `environment` and `solution` have the same build of each name that they share.
fn can_merge(environment: &Environment, solution: &PackageSet) -> bool {
    solution.iter().all(|(name, new)| {
        let old = environment.packages.get(name);
        old.is_none_or(|old| (&old.version, &old.build) == (&new.version, &new.build))
    })
}
