//! Completes an environment that micromamba cannot solve, with estimates of what the index lacks.
//!
//! It never backtracks: if no build fits the packages that are selected, an estimate is made to fit.

use std::{
    collections::{BTreeMap, BTreeSet},
    rc::Rc,
};

use anyhow::Result;
use cudafit_core::{
    catalog::{
        Catalog,
        graphs::{CUDA_VERSION_PACKAGE, PackageGroup},
    },
    types::{Ecosystem, Platform},
};

use super::{
    environment::Environment,
    estimate::{Estimator, TEMPLATE_PLATFORM, convert_name},
    index::Index,
    package::{Package, Spec, is_cuda_pin},
};

/// The number of levels of pinned dependencies that are checked before a build is selected.
const LOOKAHEAD_DEPTH: usize = 3;

/// The builds that satisfy the specs on each name that is required and not yet selected.
type Candidates = BTreeMap<String, Vec<Rc<Package>>>;

pub struct Completer<'a> {
    pub catalog: &'a Catalog,
    pub index: &'a mut Index,
    pub estimator: &'a Estimator,
    /// Says which builds of the index to treat as missing, to measure the error of estimates.
    pub is_hidden: Box<dyn Fn(&Package) -> bool + 'a>,
    /// Earlier estimates by platform and name, in order of preference.
    estimates: BTreeMap<(Platform, String), Vec<Rc<Package>>>,
}

impl<'a> Completer<'a> {
    pub fn new(catalog: &'a Catalog, index: &'a mut Index, estimator: &'a Estimator) -> Self {
        let is_hidden = Box::new(|_: &Package| false);
        Self { catalog, index, estimator, is_hidden, estimates: BTreeMap::new() }
    }

    /// Adds `roots` and their dependencies to `environment`, except those that have neither a build
    /// nor a template. The packages that it has stay as they are.
    pub fn add_roots(&mut self, environment: &mut Environment, roots: &[Rc<Spec>]) -> Result<()> {
        let (mut candidates, mut missing_names) = (Candidates::new(), BTreeSet::new());
        // A plan before CUDA 12 does not pin this package, yet builds state their CUDA through it.
        let cuda_range = format!("{}.*", environment.cuda);
        environment.add_spec(&Spec::new(CUDA_VERSION_PACKAGE, &cuda_range, None)?);
        roots.iter().for_each(|spec| environment.add_spec(spec));
        self.add_candidates(environment, &mut candidates, roots)?;
        while let Some(name) = self.select_next_name(environment, &candidates) {
            let builds = candidates.remove(&name).unwrap_or_default();
            if missing_names.contains(&name) {
                continue;
            }
            let Some(package) = self.select_build(environment, &name, &builds)? else {
                missing_names.insert(name);
                continue;
            };
            environment.add_package(&package);
            for spec in package.list_specs() {
                if let Some(builds) = candidates.get_mut(&spec.name) {
                    builds.retain(|build| spec.allows(build));
                }
            }
            self.add_candidates(environment, &mut candidates, &package.depends)?;
        }
        Ok(())
    }

    fn add_candidates(
        &mut self,
        environment: &Environment,
        candidates: &mut Candidates,
        specs: &[Rc<Spec>],
    ) -> Result<()> {
        let platform = environment.platform;
        self.index.load_names(platform, specs.iter().map(|spec| spec.name.as_str()))?;
        for Spec { name, .. } in specs.iter().map(Rc::as_ref) {
            if !environment.packages.contains_key(name) && !candidates.contains_key(name) {
                let mut builds = self.list_measured_builds(platform, name)?;
                builds
                    .retain(|it| !(it.is_python_specific && environment.excludes_python_specific));
                let estimates = self.estimates.get(&(platform, name.clone()));
                builds.extend(estimates.into_iter().flatten().cloned());
                builds.retain(|build| environment.allows(build));
                candidates.insert(name.clone(), builds);
            }
        }
        Ok(())
    }

    fn list_measured_builds(&mut self, platform: Platform, name: &str) -> Result<Vec<Rc<Package>>> {
        let builds = self.index.list_builds(platform, name)?.iter();
        Ok(builds.filter(|build| !(self.is_hidden)(build)).cloned().collect())
    }

    fn is_meta_package(&self, name: &str) -> bool {
        let description = self.catalog.graph_tables().descriptions.find(name);
        description.is_some_and(|description| description.group == PackageGroup::Meta)
    }

    /// Returns the name with the least freedom, so that each pin is known before a version of its
    /// package is selected.
    fn select_next_name(&self, environment: &Environment, all: &Candidates) -> Option<String> {
        let get_priority = |(name, builds): &(&String, &Vec<_>)| {
            let is_pinned = environment.list_specs(name).iter().any(|spec| spec.is_pin());
            let is_meta = is_pinned && (is_cuda_pin(name) || self.is_meta_package(name));
            let is_cuda = name.starts_with("cuda-");
            (!is_meta, !is_pinned, !is_cuda, builds.is_empty(), builds.len())
        };
        all.iter().min_by_key(get_priority).map(|(name, _)| name.clone())
    }

    /// Prefers a build whose pinned dependencies exist, then any build that fits, then an estimate.
    fn select_build(
        &mut self,
        environment: &Environment,
        name: &str,
        builds: &[Rc<Package>],
    ) -> Result<Option<Rc<Package>>> {
        let mut first_admitted = None;
        for build in builds.iter().filter(|build| admits_specs(environment, build)) {
            if build.estimate_source.is_none()
                && self.has_pinned_dependencies(environment, build, LOOKAHEAD_DEPTH)?
            {
                return Ok(Some(Rc::clone(build)));
            }
            first_admitted.get_or_insert(build);
        }
        if let Some(build) = first_admitted {
            return Ok(Some(Rc::clone(build)));
        }
        let Some(estimate) = self.create_estimate(environment, name)?.map(Rc::new) else {
            return Ok(None);
        };
        let estimates = self.estimates.entry((environment.platform, name.into())).or_default();
        estimates.push(Rc::clone(&estimate));
        estimates.sort_by_cached_key(|estimate| estimate.get_preference_key());
        Ok(Some(estimate))
    }

    fn has_pinned_dependencies(
        &mut self,
        environment: &Environment,
        package: &Package,
        depth: usize,
    ) -> Result<bool> {
        let is_open = |it: &&Rc<Spec>| it.is_pin() && !environment.packages.contains_key(&it.name);
        'specs: for spec in package.depends.iter().filter(is_open).filter(|_| depth > 0) {
            for build in self.list_measured_builds(environment.platform, &spec.name)? {
                if spec.allows(&build)
                    && environment.allows(&build)
                    && admits_specs(environment, &build)
                    && self.has_pinned_dependencies(environment, &build, depth - 1)?
                {
                    continue 'specs;
                }
            }
            return Ok(false);
        }
        Ok(true)
    }

    fn create_estimate(
        &mut self,
        environment: &Environment,
        name: &str,
    ) -> Result<Option<Package>> {
        let platform = environment.platform;
        if self.is_meta_package(name) {
            let toolkit = self.catalog.newest_conda_toolkit_name();
            let template = &self.index.list_builds(TEMPLATE_PLATFORM, toolkit)?[0];
            return self.estimator.estimate_meta_package(environment, name, template);
        }
        let mut templates = self.list_measured_builds(platform, name)?;
        if platform != TEMPLATE_PLATFORM {
            let template_name = convert_name(name, platform, TEMPLATE_PLATFORM);
            templates.extend(self.list_measured_builds(TEMPLATE_PLATFORM, &template_name)?);
        }
        let wheels = self.catalog.get_repository(Ecosystem::Pip);
        match wheels.find_package_index(name).filter(|_| templates.is_empty()) {
            Some(index) => Estimator::estimate_from_wheel(environment, &wheels.packages[index]),
            None => self.estimator.estimate_package(environment, name, &templates),
        }
    }
}

fn admits_specs(environment: &Environment, package: &Package) -> bool {
    package.list_specs().all(|spec| environment.admits_spec(spec))
}

#[cfg(test)]
mod tests {
    use cudafit_core::{
        catalog::{DataFiles, graphs::Recipes},
        types::CudaVersion,
    };
    use rstest::rstest;

    use super::{super::index::IndexRecord, *};
    use crate::support::{compile_catalog, get_workspace_root};

    /// The name, version, size and dependencies of each build for linux-64.
    const BUILDS: [(&str, &str, u64, &str); 6] = [
        ("app", "1.0", 10, "libapp 1.0 h0;libgcc >=13;__glibc >=2.17"),
        ("app", "2.0", 20, "libapp 2.0 h0;libgcc >=13"),
        ("libapp", "1.0", 100, ""),
        ("libgcc", "14", 1, ""),
        ("libcufft", "11.2.1.3", 150_000_000, "cuda-version >=12.4,<12.5.0a0"),
        ("cuda-version", "12.4", 1, ""),
    ];

    fn create_record(&(name, version, size, depends): &(&str, &str, u64, &str)) -> IndexRecord {
        IndexRecord {
            name: name.into(),
            version: version.into(),
            build: "h0".into(),
            size,
            subdir: "linux-64".into(),
            depends: depends.split_terminator(';').map(String::from).collect(),
            ..IndexRecord::default()
        }
    }

    /// Returns `name version size` for each package, with `~` before the size of an estimate.
    fn complete_roots(platform: Platform, roots: &str) -> String {
        let catalog = compile_catalog().unwrap();
        let files = DataFiles::from_directory(&get_workspace_root().join("data")).unwrap();
        let estimator = Estimator::new(Recipes::from_files(&files).unwrap()).unwrap();
        let directory = tempfile::tempdir().unwrap();
        let mut index = Index::new(directory.path().into());
        for name in BUILDS.map(|build| build.0).into_iter().chain(["vc"]) {
            let records = BUILDS.iter().filter(|build| build.0 == name).map(create_record);
            index.add_builds(Platform::Linux64, name, records.collect());
            index.add_builds(Platform::Win64, name, Vec::new());
        }
        let mut environment = Environment::new(platform, CudaVersion::new(12, 6));
        let roots: Vec<_> = roots.split(';').map(|text| Spec::parse(text).unwrap()).collect();
        let mut completer = Completer::new(&catalog, &mut index, &estimator);
        completer.add_roots(&mut environment, &roots).unwrap();
        let format_package = |it: &Rc<Package>| {
            let mark = if it.estimate_source.is_some() { "~" } else { "" };
            format!("{} {} {mark}{}", it.name, it.version_text, it.size)
        };
        environment.packages.values().map(format_package).collect::<Vec<_>>().join(", ")
    }

    #[rstest]
    #[case::measured_build_with_its_dependencies("app", "app 1.0 10, libapp 1.0 100, libgcc 14 1")]
    #[case::missing_dependency("app 2.0", "app 2.0 20, libapp 2.0 ~100, libgcc 14 1")]
    #[case::missing_version("app 3.0", "app 3.0 ~20, libapp 3.0 ~100, libgcc 14 1")]
    #[case::component_scales_with_its_archive(
        "cuda-version 12.6.*;libcufft",
        "cuda-version 12.6 ~1, libcufft 11.3.0.4 ~140228598"
    )]
    fn estimates_only_what_the_index_lacks(#[case] roots: &str, #[case] expected: &str) {
        assert_eq!(complete_roots(Platform::Linux64, roots), expected);
    }

    #[test]
    fn another_platform_gets_the_template_without_linux_libraries() {
        assert_eq!(complete_roots(Platform::Win64, "app 1.0"), "app 1.0 ~10, libapp 1.0 ~100");
    }
}
