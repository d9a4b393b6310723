//! The plan of each conda-forge GPU build in the catalog.

use anyhow::Result;
use cudafit_core::{
    api,
    catalog::{Build, Catalog},
    input::{InstallRequest, Machine, PackageRequest},
    resolve::Resolution,
    types::{Ecosystem, Platform, Requirement, VersionPin},
};

use super::{Refresh, environment::Environment, package::Spec, store::GraphHeader};

pub struct BuildPlan {
    /// The spec of its tree, such as `pytorch=2.10.0=cuda129`.
    pub key: String,
    pub resolution: Resolution,
}

impl BuildPlan {
    pub fn build(&self) -> &Build {
        &self.resolution.builds[0]
    }

    /// Returns the specs of its command.
    pub fn format_specs(&self) -> Vec<String> {
        self.resolution.conda.iter().map(Requirement::to_conda_spec).collect()
    }

    pub fn create_environment(&self) -> Environment {
        let mut environment = Environment::new(self.build().platform, self.resolution.cuda);
        environment.builds.clone_from(&self.resolution.builds);
        environment
    }
}

/// Returns the plan of each conda-forge build for `platform` that has one.
pub fn list_plans(catalog: &Catalog, platform: Platform) -> Vec<BuildPlan> {
    let channel = catalog.get_default_channel(Ecosystem::Conda);
    let create_plan = |build: &Build| {
        let key = format!("{}={}={}", build.framework, build.version, build.variant);
        resolve_build(catalog, build).map(|resolution| BuildPlan { key, resolution })
    };
    (catalog.frameworks().iter().flat_map(|framework| catalog.get_builds(framework)))
        .filter(|build| catalog.get_channel(build) == channel && build.platform == platform)
        .filter_map(create_plan)
        .collect()
}

/// Resolves `build` for a driver that supports exactly its CUDA version.
fn resolve_build(catalog: &Catalog, build: &Build) -> Option<Resolution> {
    let machine =
        Machine { driver_cuda: build.cuda, platform: build.platform, ..Machine::default() };
    let package = PackageRequest {
        version: Some(VersionPin::Series(build.version.clone())),
        cuda: Some(build.cuda?.into()),
        ..PackageRequest::any(catalog.get_framework(build))
    };
    let request = InstallRequest { frameworks: vec![package], ..InstallRequest::default() };
    let resolution = api::find_usable_plan(catalog, &machine, &request)?.resolution?;
    (resolution.pip.is_empty() && resolution.builds.first() == Some(build)).then_some(resolution)
}

impl Refresh<'_> {
    /// Stores micromamba's solution of `plan` if there is one. A plan can also pin any Python of its
    /// range, so the packages that are compiled for one Python get estimates for all of them.
    pub fn add_plan(&mut self, plan: &BuildPlan) -> Result<()> {
        let (platform, cuda) = (plan.build().platform, plan.resolution.cuda);
        let specs = plan.format_specs();
        let solution = self.solve_specs(platform, cuda, &specs.join(" "))?;
        solution.iter().for_each(|solution| self.store.add_solution(platform, &plan.key, solution));
        let requirements = plan.resolution.conda.iter().map(Spec::from_requirement);
        let mut roots = requirements.collect::<Result<Vec<_>>>()?;
        if let Some(pythons) = plan.resolution.get_python_range() {
            // A noarch package that the oldest Python can install also suits the newer ones.
            roots.push(Spec::new("python", &format!("{}.*", pythons.oldest), None)?);
        }
        let mut environment = plan.create_environment();
        environment.excludes_python_specific = true;
        self.completer.add_roots(&mut environment, &roots)?;
        self.store.add_packages(&environment.packages);
        let is_solved = solution.is_some();
        let header = GraphHeader { key: plan.key.parse()?, platform, cuda, is_solved };
        self.store.add_plan(header, &specs);
        Ok(())
    }
}
