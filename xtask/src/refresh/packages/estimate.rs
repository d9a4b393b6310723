//! Estimates a package that the index lacks from a template, which is its most similar build.

use std::{cmp::Reverse, rc::Rc};

use anyhow::Result;
use cudafit_core::{
    catalog::{
        Build,
        graphs::{CUDA_VERSION_PACKAGE, Recipe, Recipes},
        repository::StoredPackage,
    },
    types::{CudaVersion, Platform},
};
use rattler_conda_version::Version;

use super::{
    environment::{Environment, find_build, find_lower_bound},
    package::{OLD_TOOLKIT, Package, Spec, convert_range, get_cuda_pin_name, is_cuda_pin},
    tables::{Component, Substitution, scale_size},
};

/// The platform whose builds are the templates for the others.
pub const TEMPLATE_PLATFORM: Platform = Platform::Linux64;

/// Converts a name such as `cuda-cudart_linux-64` to that of the platform `to`.
pub fn convert_name(name: &str, from: Platform, to: Platform) -> String {
    name.strip_suffix(from.name()).map_or_else(|| name.into(), |stem| format!("{stem}{to}"))
}

pub struct Estimator {
    pub recipes: Recipes,
    components: Vec<Component>,
    substitutions: Vec<Substitution>,
}

/// The package that is being estimated.
struct Estimate<'a> {
    environment: &'a Environment,
    name: &'a str,
    version: Version,
    version_text: String,
    build: String,
    component: Option<&'a Component>,
}

impl Estimator {
    pub fn new(recipes: Recipes) -> Result<Self> {
        let (components, substitutions) = (Component::read_all()?, Substitution::read_all()?);
        Ok(Self { recipes, components, substitutions })
    }

    pub fn find_component(&self, name: &str) -> Option<&Component> {
        self.components.iter().find(|component| component.has_package(name))
    }

    /// Returns the recipes of the environment's release, then those of the other releases of its
    /// CUDA version, the newest first.
    fn list_recipes<'a>(
        &'a self,
        environment: &'a Environment,
    ) -> impl Iterator<Item = Recipe> + 'a {
        let (platform, cuda) = (environment.platform, environment.cuda);
        let others = self.recipes.list_releases().into_iter().rev();
        let releases = environment.release.as_deref().into_iter().chain(others);
        releases
            .filter(move |release| release.parse() == Ok(cuda))
            .flat_map(move |release| self.recipes.list_recipes(release, platform))
    }

    /// Returns an estimate of `name` that fits `environment`. `templates` are the builds of `name`
    /// on the environment's platform and on `TEMPLATE_PLATFORM`.
    pub fn estimate_package(
        &self,
        environment: &Environment,
        name: &str,
        templates: &[Rc<Package>],
    ) -> Result<Option<Package>> {
        let component = self.find_component(name);
        let Some(version_text) = self.select_version(environment, name, templates) else {
            return Ok(None);
        };
        let build = find_build(environment.list_specs(name)).unwrap_or_default();
        let version = version_text.parse()?;
        let estimate = Estimate { environment, name, version, version_text, build, component };
        let template = templates.iter().min_by_key(|template| {
            let older = Some(&template.version).filter(|it| **it <= estimate.version);
            let (major_distance, distance) = measure_cuda_distance(environment, template);
            let is_other_version = template.version != estimate.version;
            let is_other_platform = !template.is_for(environment.platform);
            let age = (Reverse(older), &template.version);
            (major_distance, is_other_version, distance, is_other_platform, age)
        });
        match template {
            Some(template) => estimate.copy_template(template, &self.substitutions).map(Some),
            None => estimate.use_archive(),
        }
    }

    /// Returns the meta-package `name` with the members of its recipe, and the size of `template`.
    pub fn estimate_meta_package(
        &self,
        environment: &Environment,
        name: &str,
        template: &Package,
    ) -> Result<Option<Package>> {
        let Some(release) = &environment.release else { return Ok(None) };
        let recipes = self.recipes.list_recipes(release, environment.platform);
        let Some(recipe) = recipes.iter().find(|it| it.package == name) else { return Ok(None) };
        let members = recipe.members.iter().map(|member| {
            let range = member.version.as_ref().map_or("*".into(), |it| format!("{it}.*"));
            Spec::new(&member.name, &range, None)
        });
        let (version, version_text) = (release.parse()?, release.clone());
        let estimate = Estimate {
            environment,
            name,
            version,
            version_text,
            build: "".into(),
            component: None,
        };
        let source =
            if recipe.is_assumed { "from another release's recipe" } else { "from its recipe" };
        let depends = members.collect::<Result<_>>()?;
        Ok(Some(estimate.create_package(template.size, depends, Vec::new(), source.into())))
    }

    /// Returns a Python package that has no template, with the size of one of `wheels`.
    pub fn estimate_from_wheel(
        environment: &Environment,
        wheels: &StoredPackage,
    ) -> Result<Option<Package>> {
        let (name, Some(release)) = (&wheels.name, wheels.releases.last()) else { return Ok(None) };
        let (version, version_text) = (release.version.parse()?, release.version.clone());
        let is_allowed = environment.allows_version(name, &version);
        let estimate = Estimate {
            environment,
            name,
            version,
            version_text,
            build: "".into(),
            component: None,
        };
        let (size, depends) = (release.files[0].size, vec![Spec::parse("python")?]);
        let package = estimate.create_package(size, depends, Vec::new(), "from its wheel".into());
        Ok(is_allowed.then_some(package))
    }

    /// Returns the first version that the specs on `name` allow, of: the component's in the recipes,
    /// the best templates', and those that the specs name.
    fn select_version(
        &self,
        environment: &Environment,
        name: &str,
        templates: &[Rc<Package>],
    ) -> Option<String> {
        let is_allowed = |version: &Version| environment.allows_version(name, version);
        let specs = environment.list_specs(name);
        if let Some(component) = self.find_component(name) {
            let members = self.list_recipes(environment).flat_map(|recipe| recipe.members);
            let mut versions =
                members.filter(|it| component.has_package(&it.name)).filter_map(|it| it.version);
            if let Some(version) = versions.find(|it| it.parse().is_ok_and(|it| is_allowed(&it))) {
                return Some(version);
            }
        }
        let admits_siblings = |template: &Package| {
            let mut siblings = template.depends.iter().filter(|it| is_sibling(template, it));
            siblings.all(|spec| {
                let name = convert_name(&spec.name, TEMPLATE_PLATFORM, environment.platform);
                let selected = environment.packages.get(&name);
                environment.allows_version(&name, &template.version)
                    && selected.is_none_or(|it| it.version == template.version)
            })
        };
        let get_rank = |template: &Package| measure_cuda_distance(environment, template).0;
        let best_rank = templates.iter().map(|it| get_rank(it)).min();
        let allowed = templates.iter().filter(|template| is_allowed(&template.version));
        let newest = allowed.min_by_key(|it| {
            (get_rank(it), !admits_siblings(it), it.has_track_features, Reverse(&it.version))
        });
        let best = newest.filter(|template| Some(get_rank(template)) == best_rank);
        let version = (best.map(|it| &*it.version_text).or_else(|| find_lower_bound(specs)))
            .or(newest.map(|it| &*it.version_text));
        version.map(String::from)
    }
}

/// Returns the distance between the CUDA versions of `template` and `environment`: in major
/// versions, and in minor versions with a major version counted as ten.
fn measure_cuda_distance(environment: &Environment, template: &Package) -> (u16, u16) {
    let count_minors = |cuda: CudaVersion| cuda.major * 10 + cuda.minor;
    template.find_cuda().map_or((u16::MAX, u16::MAX), |cuda| {
        let distance = count_minors(cuda).abs_diff(count_minors(environment.cuda));
        (cuda.major.abs_diff(environment.cuda.major), distance)
    })
}

/// Whether `spec` pins a package to the version of `template`, as another output of its recipe.
fn is_sibling(template: &Package, spec: &Spec) -> bool {
    spec.get_pinned_version() == Some(&template.version_text) && !is_cuda_pin(&spec.name)
}

impl Estimate<'_> {
    fn create_package(
        &self,
        size: u64,
        depends: Vec<Rc<Spec>>,
        constrains: Vec<Rc<Spec>>,
        source: String,
    ) -> Package {
        Package {
            name: self.name.into(),
            version: self.version.clone(),
            version_text: self.version_text.clone(),
            build: self.build.clone(),
            size,
            depends,
            constrains,
            platforms: vec![self.environment.platform],
            glibc: None,
            is_python_specific: false,
            has_track_features: false,
            build_number: 0,
            timestamp: 0,
            estimate_source: Some(source),
        }
    }

    /// Returns the build of the plan that this package is a part of.
    fn find_framework_build(&self) -> Option<&Build> {
        self.environment.builds.iter().find(|it| it.version.to_string() == self.version_text)
    }

    /// A component is for one CUDA version, a framework for its toolkits, and any other package for
    /// one major version.
    fn create_cuda_spec(&self) -> Result<Rc<Spec>> {
        let cuda = self.environment.cuda;
        let toolkits = self.find_framework_build().map_or(&[][..], |build| &build.toolkits);
        let range = match toolkits {
            [first, .., last] => format!(">={first},<{}.{}", last.major, last.minor + 1),
            [] if self.component.is_none() && cuda.major >= 11 => format!("{}.*", cuda.major),
            _ => format!("{cuda}.*"),
        };
        Spec::new(get_cuda_pin_name(cuda), &range, None)
    }

    /// Estimates a component that has no template. A static library is the part of the archive that
    /// the shared library does not take.
    fn use_archive(&self) -> Result<Option<Package>> {
        let platform = self.environment.platform;
        let Some(size) = self.component.and_then(|it| it.find_size(platform, &self.version)) else {
            return Ok(None);
        };
        let stem = self.name.strip_suffix("-static").or(self.name.strip_suffix("-dev"));
        let shared = stem.and_then(|stem| self.environment.packages.get(stem));
        let size = size.saturating_sub(shared.map_or(0, |it| it.size));
        let depends = vec![self.create_cuda_spec()?];
        Ok(Some(self.create_package(size, depends, Vec::new(), "from NVIDIA's archive".into())))
    }

    fn copy_template(&self, template: &Package, substitutions: &[Substitution]) -> Result<Package> {
        let Environment { platform, cuda, .. } = *self.environment;
        let new_platform = (!template.is_for(platform)).then_some(platform);
        let inherited = template.depends.iter().filter(|spec| spec.name != "python_abi");
        let converted = inherited.map(|spec| self.convert_dependency(template, spec));
        let mut depends = converted.collect::<Result<Vec<_>>>()?;
        for substitution in substitutions {
            if substitution.applies_to(self.name, new_platform, cuda) {
                substitution.apply(&mut depends);
            }
        }
        depends
            .retain(|spec| !is_cuda_pin(&spec.name) || spec.name == OLD_TOOLKIT && cuda.major < 12);
        if template.find_cuda().is_some() && !is_cuda_pin(self.name) {
            depends.push(self.create_cuda_spec()?);
        }
        for spec in &mut depends {
            if !self.environment.admits_spec(spec) {
                *spec = Spec::parse(&spec.name)?;
            }
        }
        depends.retain(|spec| self.environment.admits_spec(spec));
        // A spec with a range or a build pattern follows the bare name, and replaces it.
        depends.sort_by(|a, b| (&a.name, &b.text).cmp(&(&b.name, &a.text)));
        depends.dedup_by(|later, earlier| later.name == earlier.name);
        let source = match new_platform {
            Some(_) => format!("from {} for {TEMPLATE_PLATFORM}", template.version_text),
            None => format!("from {} {}", template.version_text, template.build),
        };
        let constrains = self.convert_constraints(template)?;
        Ok(self.create_package(self.estimate_size(template), depends, constrains, source))
    }

    /// A sibling gets this package's version. Any other range is the catalog's or none, because the
    /// template's range says nothing about another build. A component keeps the pins of a template
    /// of its own version.
    fn convert_dependency(&self, template: &Package, spec: &Spec) -> Result<Rc<Spec>> {
        let name = convert_name(&spec.name, TEMPLATE_PLATFORM, self.environment.platform);
        let pattern = spec.build_pattern.as_deref();
        // A binding such as grpcio stands in for every build that the environment could select.
        let is_pinned = self.environment.list_specs(self.name).iter().any(|spec| spec.is_pin());
        let follows_version =
            is_sibling(template, spec) && (is_pinned || !template.is_python_specific);
        if follows_version || self.component.is_some_and(|it| it.has_package(&name)) {
            let is_variant = pattern.is_some_and(|pattern| pattern.starts_with("cuda"));
            let variant = is_variant.then(|| format!("{}*", self.build));
            return Spec::new(&name, &self.version_text, variant.as_deref());
        }
        let range = self.find_framework_build().and_then(|build| match name.as_str() {
            "cudnn" | "libcudnn" => build.cudnn.as_ref().map(|it| convert_range(it.as_str())),
            "python" => build.python.map(|range| {
                format!(">={},<{}.{}", range.oldest, range.newest.major, range.newest.minor + 1)
            }),
            _ => (build.requires.iter().find(|requirement| requirement.name == name))
                .map(|requirement| convert_range(requirement.range.as_str())),
        });
        // A pattern with a wildcard selects a variant, such as `*mkl`. One without is a hash.
        let variant = pattern.filter(|pattern| pattern.contains('*') && name != "python");
        let is_same_component = self.component.is_some() && template.version == self.version;
        let keeps_range = is_same_component && spec.is_pin();
        let default_range = if keeps_range { &spec.range_text } else { "*" };
        Spec::new(&name, range.as_deref().unwrap_or(default_range), variant)
    }

    /// Keeps a component's limits on the host compiler, and the tie between the two pins of CUDA.
    fn convert_constraints(&self, template: &Package) -> Result<Vec<Rc<Spec>>> {
        if self.name == CUDA_VERSION_PACKAGE {
            return Ok(vec![Spec::new(OLD_TOOLKIT, &format!("{}.*", self.version_text), None)?]);
        }
        let platform = self.environment.platform;
        let mut constrains = Vec::new();
        for spec in template.constrains.iter().filter(|spec| spec.name.starts_with("gcc_impl_")) {
            let name = convert_name(&spec.name, TEMPLATE_PLATFORM, platform);
            let spec = Spec::new(&name, &spec.range_text, None)?;
            let applies = self.component.is_some() && platform != Platform::Win64;
            constrains.extend((applies && self.environment.admits_spec(&spec)).then_some(spec));
        }
        Ok(constrains)
    }

    /// Scales a component's size as NVIDIA's archives scale. An archive for Windows lacks most
    /// static libraries, so it is no measure of scale, only an upper bound.
    fn estimate_size(&self, template: &Package) -> u64 {
        let Some(component) = self.component else { return template.size };
        let platform = self.environment.platform;
        let template_platform =
            if template.is_for(platform) { platform } else { TEMPLATE_PLATFORM };
        let scale_platform = if platform == Platform::Win64 { template_platform } else { platform };
        let archive_sizes = (component.find_size(scale_platform, &self.version))
            .zip(component.find_size(template_platform, &template.version));
        let size =
            archive_sizes.map_or(template.size, |(new, old)| scale_size(template.size, new, old));
        component.find_size(platform, &self.version).map_or(size, |limit| size.min(limit))
    }
}
