//! The packages that were selected so far for one platform and CUDA version.

use std::{collections::HashMap, rc::Rc};

use cudafit_core::{
    catalog::Build,
    types::{CudaVersion, Platform},
};
use rattler_conda_version::Version;

use super::{
    index::PackageSet,
    package::{Package, Spec},
};

pub struct Environment {
    pub platform: Platform,
    pub cuda: CudaVersion,
    /// The release whose recipes give the versions of the toolkit's components.
    pub release: Option<String>,
    /// The builds of a plan. Their ranges replace those of a template.
    pub builds: Vec<Build>,
    /// If true, a build for one version of Python is replaced by an estimate for every version.
    pub excludes_python_specific: bool,
    pub packages: PackageSet,
    /// The requirements and constraints on each name.
    specs: HashMap<String, Vec<Rc<Spec>>>,
}

impl Environment {
    pub fn new(platform: Platform, cuda: CudaVersion) -> Self {
        let (release, builds, excludes_python_specific, packages, specs) = Default::default();
        Self { platform, cuda, release, builds, excludes_python_specific, packages, specs }
    }

    pub fn list_specs(&self, name: &str) -> &[Rc<Spec>] {
        self.specs.get(name).map_or(&[], Vec::as_slice)
    }

    pub fn add_spec(&mut self, spec: &Rc<Spec>) {
        let specs = self.specs.entry(spec.name.clone()).or_default();
        if specs.iter().all(|other| other.text != spec.text) {
            specs.push(Rc::clone(spec));
        }
    }

    pub fn add_package(&mut self, package: &Rc<Package>) {
        package.list_specs().for_each(|spec| self.add_spec(spec));
        self.packages.insert(package.name.clone(), Rc::clone(package));
    }

    /// Whether `package` satisfies the specs on its name.
    pub fn allows(&self, package: &Package) -> bool {
        self.list_specs(&package.name).iter().all(|spec| spec.allows(package))
    }

    pub fn allows_version(&self, name: &str, version: &Version) -> bool {
        self.list_specs(name).iter().all(|spec| spec.allows_version(version))
    }

    /// Whether `spec` can be added: the selected package satisfies it, or some version and build
    /// string satisfy it together with the other specs on its name.
    pub fn admits_spec(&self, spec: &Rc<Spec>) -> bool {
        if let Some(package) = self.packages.get(&spec.name) {
            return spec.allows(package);
        }
        let others = self.list_specs(&spec.name);
        if others.iter().all(|other| other.text == spec.text) {
            return true;
        }
        let specs = [others, &[Rc::clone(spec)]].concat();
        if specs.iter().any(|spec| spec.is_exclusion()) {
            return specs.iter().all(|spec| spec.is_exclusion());
        }
        let has_lower_bound = specs.iter().any(|it| it.list_lower_bounds().next().is_some());
        (!has_lower_bound || find_lower_bound(&specs).is_some()) && find_build(&specs).is_some()
    }
}

/// Returns a version that one of `specs` names and that all of them allow.
pub fn find_lower_bound(specs: &[Rc<Spec>]) -> Option<&str> {
    let is_allowed = |version: Version| specs.iter().all(|spec| spec.allows_version(&version));
    let mut bounds = specs.iter().flat_map(|spec| spec.list_lower_bounds());
    bounds.find(|text| text.parse().is_ok_and(is_allowed))
}

/// Returns the shortest build string that the patterns of `specs` spell and all of them allow.
pub fn find_build(specs: &[Rc<Spec>]) -> Option<String> {
    let patterns = specs.iter().filter_map(|spec| spec.build_pattern.as_deref());
    let builds = [""].into_iter().chain(patterns).map(|pattern| pattern.replace('*', ""));
    builds.filter(|build| specs.iter().all(|spec| spec.allows_build(build))).min_by_key(String::len)
}
