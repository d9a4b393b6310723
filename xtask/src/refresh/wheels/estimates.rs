//! Estimates the builds of other indexes from their framework's builds on PyPI.
//!
//! A build that requires none of NVIDIA's wheels bundles the libraries, so its size includes them.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result};
use cudafit_core::{
    catalog::{
        Build, Catalog, WheelToolkit,
        repository::{Condition, TargetEnvironment},
    },
    types::{Ecosystem, PackageVersion, Platform, Requirement, VersionRange},
};

use super::{
    questions::{DEFAULT_GLIBC, get_default_python, list_wheel_builds},
    rows::Row,
};

/// The toolkit's extras whose libraries PyTorch copies into its wheel, beside cuDNN: see
/// `pytorch/pytorch:.ci/pytorch/windows/internal/copy.bat`, and `.ci/aarch64_linux/`.
const BUNDLED_EXTRAS: [&str; 9] =
    ["cublas", "cudart", "cufft", "cupti", "curand", "cusolver", "cusparse", "nvjitlink", "nvrtc"];
/// PyTorch's wheels for this CUDA major and later are a third smaller than those for earlier ones.
const FIRST_COMPACT_MAJOR: u16 = 13;

/// Returns the rows of every installable build of another index, and of its companions.
pub fn estimate_index_rows(catalog: &Catalog, measured: &[Row]) -> Vec<Row> {
    let mut rows: Vec<Row> = Vec::new();
    for build in list_wheel_builds(catalog) {
        let Some(index) = catalog.get_channel(build).get_index(&build.variant) else { continue };
        let estimator = Estimator { catalog, measured, build, index: &index.name };
        match estimator.estimate_rows() {
            Ok(estimated) => rows.extend(estimated),
            Err(error) => {
                println!("no estimate of {} {}: {error}", build.install[0], build.platform)
            }
        }
    }
    rows
}

struct Estimator<'a> {
    catalog: &'a Catalog,
    measured: &'a [Row],
    build: &'a Build,
    index: &'a str,
}

fn is_nvidia_library(requirement: &Requirement) -> bool {
    requirement.name.starts_with("nvidia-") || requirement.name == WheelToolkit::PACKAGE
}

impl<'a> Estimator<'a> {
    fn estimate_rows(&self) -> Result<Vec<Row>> {
        let &Self { catalog, build, .. } = self;
        let mut rows = vec![self.estimate_build()?];
        rows.extend(self.relax_cudnn_pin(&rows[0]));
        for companion in catalog.list_companions(build, Some(get_default_python(build))) {
            let original = self.find_row(&companion.to_requirement(build))?;
            // PyPI's wheels for other platforms lack the GPU code.
            let size = original.files.iter().find(|it| it.1.platform == Some(Platform::Linux64));
            let condition = Condition { platform: Some(build.platform), ..Condition::default() };
            rows.push(Row {
                index: self.index.into(),
                files: vec![(size.unwrap_or(&original.files[0]).0, condition)],
                depends: list_platform_dependencies(original, build.platform),
                estimate_source: Some("its wheel on PyPI".into()),
                ..original.clone()
            });
        }
        Ok(rows)
    }

    fn estimate_build(&self) -> Result<Row> {
        let build = self.build;
        let original = self.find_release(&build.version)?;
        let template_build = self.find_template_build()?;
        let template = self.find_release(&template_build.version)?;
        let mut size = find_size(template, template_build).context("its template has no wheel")?;
        let mut source = format!("PyPI's {} {}", template.name, template.version);
        // The catalog's `requires` also has the bounds that a plan adds, which `install` repeats.
        let mut requirements = build.requires.clone();
        requirements.retain(|it| !build.install.contains(it));
        if requirements.iter().any(is_nvidia_library) {
            self.add_libraries(&mut requirements, template)?;
        } else if let Some(toolkit) = self.find_toolkit() {
            size += self.sum_bundled_sizes(toolkit)?;
            source += " plus NVIDIA's wheels of the libraries that it bundles";
        }
        let mut depends = list_platform_dependencies(original, build.platform);
        let is_replaced = |it: &Requirement| requirements.iter().any(|own| own.name == it.name);
        let is_gpu_package = |it: &Requirement| {
            is_nvidia_library(it) || it.name.starts_with("cuda-") || it.name == "triton"
        };
        depends.retain(|(it, _)| !is_gpu_package(it) && !is_replaced(it));
        depends.extend(requirements.into_iter().map(|it| (it, Condition::default())));
        let condition = Condition {
            platform: Some(build.platform),
            oldest_python: build.python.map(|range| range.oldest),
            newest_python: build.python.map(|range| range.newest),
            ..Condition::default()
        };
        let (index, files) = (self.index.into(), vec![(size, condition)]);
        Ok(Row { index, files, depends, estimate_source: Some(source), ..original.clone() })
    }

    /// Returns `row` with the catalog's range for cuDNN, if that is wider than the estimated pin. A
    /// plan of several frameworks can pin any version in that range, and then selects this row.
    fn relax_cudnn_pin(&self, row: &Row) -> Option<Row> {
        let (pin, range) = (self.get_cudnn_requirement(), self.build.cudnn.clone()?);
        let mut relaxed = row.clone();
        let (dependency, _) =
            relaxed.depends.iter_mut().find(|(it, _)| *it == pin && it.range != range)?;
        dependency.range = range;
        Some(relaxed)
    }

    /// Returns the newest measured row that satisfies `requirement`.
    fn find_row(&self, requirement: &Requirement) -> Result<&'a Row> {
        let rows =
            self.measured.iter().filter(|it| it.name == requirement.name && it.index.is_empty());
        let allowed = rows.filter(|row| requirement.range.contains(&row.version));
        allowed.max_by_key(|row| &row.version).with_context(|| format!("no row has {requirement}"))
    }

    fn find_release(&self, version: &PackageVersion) -> Result<&'a Row> {
        self.find_row(&Requirement::new(
            &self.build.install[0].name,
            VersionRange::exactly(version),
        ))
    }

    fn list_framework_builds(&self) -> impl Iterator<Item = &'a Build> {
        let builds = self.catalog.get_builds(self.catalog.get_framework(self.build)).iter();
        builds.filter(|it| it.is_wheel() && it.cuda.is_some())
    }

    fn get_cuda_major(&self) -> u16 {
        self.build.cuda.map_or(0, |cuda| cuda.major)
    }

    /// Returns the GPU build on PyPI that is the most similar in size and libraries.
    fn find_template_build(&self) -> Result<&'a Build> {
        let &Self { catalog, build, .. } = self;
        let is_compact = |it: &Build| it.cuda.is_some_and(|it| it.major >= FIRST_COMPACT_MAJOR);
        let to_number = |it: &Build| {
            it.version.release().iter().take(3).fold(0, |number, part| number * 100 + part)
        };
        let rank_build = |it: &&Build| {
            let distance = to_number(it).abs_diff(to_number(build));
            (is_compact(it) != is_compact(build), distance, it.platform != build.platform)
        };
        let is_candidate = |it: &&Build| {
            catalog.get_channel(it) == catalog.get_default_channel(Ecosystem::Pip)
                && [build.platform, Platform::Linux64].contains(&it.platform)
        };
        let candidates = self.list_framework_builds().filter(is_candidate);
        candidates.min_by_key(rank_build).context("PyPI has no GPU build of the framework")
    }

    /// Returns the newest release of the build's toolkit that its requirements allow. If that
    /// toolkit has no wheels, returns the next of its major.
    fn find_toolkit(&self) -> Option<&'a WheelToolkit> {
        let is_allowed = |toolkit: &WheelToolkit| {
            self.build.requires.iter().all(|it| match toolkit.find_own_component(&it.name) {
                Some(component) => it.range.contains(&component.version),
                None => it.name != WheelToolkit::PACKAGE || it.range.contains(&toolkit.release),
            })
        };
        let toolkits = self.catalog.wheel_toolkits().iter().rev();
        toolkits
            .filter(|it| it.cuda.major == self.get_cuda_major() && Some(it.cuda) >= self.build.cuda)
            .min_by_key(|it| (it.cuda, !is_allowed(it)))
    }

    /// Where the catalog gives only a range, takes the version that a build of the same release pins.
    fn get_cudnn_requirement(&self) -> Requirement {
        let build = self.build;
        let range = build.cudnn.clone().unwrap_or_default();
        let siblings = self.list_framework_builds().filter(|it| it.version == build.version);
        let pinned = (siblings.filter_map(|it| Some((it, it.cudnn.as_ref()?.exact()?))))
            .filter(|(_, version)| range.contains(version))
            .min_by_key(|(it, _)| {
                (it.cuda != build.cuda, it.cuda.map(|it| it.major) != Some(self.get_cuda_major()))
            });
        let name = format!("nvidia-cudnn-cu{}", self.get_cuda_major());
        Requirement::new(&name, pinned.map_or(range, |(_, version)| VersionRange::exactly(version)))
    }

    /// Adds cuDNN, and the libraries of `template` that the catalog does not list for the build.
    fn add_libraries(&self, requirements: &mut Vec<Requirement>, template: &Row) -> Result<()> {
        let toolkit = self.find_toolkit().context("its toolkit has no wheels")?;
        requirements.push(self.get_cudnn_requirement());
        let suffix = format!("-cu{}", self.get_cuda_major());
        let mut extras = BTreeSet::new();
        for (library, _) in template.depends.iter().filter(|it| is_nvidia_library(&it.0)) {
            let mut toolkits = self.catalog.wheel_toolkits().iter();
            if library.name == WheelToolkit::PACKAGE {
                extras.extend(&library.extras);
            } else if let Some(own) = toolkits.find_map(|it| it.find_own_component(&library.name)) {
                extras.insert(&own.extra);
            } else if library.name.ends_with(&suffix)
                && requirements.iter().all(|it| it.name != library.name)
                && self.find_row(library).is_ok_and(|row| find_size(row, self.build).is_some())
            {
                requirements.push(library.clone());
            }
        }
        for component in
            toolkit.components.iter().filter(|it| it.is_own && extras.contains(&it.extra))
        {
            if requirements.iter().any(|it| it.name == component.package) {
                continue;
            }
            match requirements.iter_mut().find(|it| it.name == WheelToolkit::PACKAGE) {
                Some(metapackage) if metapackage.extras.contains(&component.extra) => {}
                Some(metapackage) => metapackage.extras.push(component.extra.clone()),
                None => {
                    let range = VersionRange::series(&component.version);
                    requirements.push(Requirement::new(&component.package, range));
                }
            }
        }
        Ok(())
    }

    fn sum_bundled_sizes(&self, toolkit: &WheelToolkit) -> Result<u64> {
        let components = toolkit
            .components
            .iter()
            .filter(|it| it.is_own && BUNDLED_EXTRAS.contains(&&*it.extra));
        let pins =
            components.map(|it| Requirement::new(&it.package, VersionRange::series(&it.version)));
        let cudnn = self.get_cudnn_requirement();
        // PyPI lacks the oldest cuDNN releases.
        let same_major = Requirement::new(
            &cudnn.name,
            VersionRange::series(cudnn.range.lower_bound().map_or(8, |it| it.release()[0])),
        );
        let cudnn = self.find_row(&cudnn).or_else(|_| self.find_row(&same_major));
        let rows = pins.map(|pin| self.find_row(&pin)).chain([cudnn]);
        // A wheel of another platform replaces a missing one.
        rows.map(|row| row.map(|row| find_size(row, self.build).unwrap_or(row.files[0].0))).sum()
    }
}

/// Returns the size of the file of `row` for the platform and the default Python of `build`.
fn find_size(row: &Row, build: &Build) -> Option<u64> {
    let (platform, python) = (build.platform, get_default_python(build));
    let environment = TargetEnvironment { platform, python, glibc: DEFAULT_GLIBC };
    row.files.iter().find(|(_, condition)| condition.holds(&environment, None)).map(|it| it.0)
}

/// Returns the dependencies of `row` on `platform`, with conditions that name no platform.
fn list_platform_dependencies(row: &Row, platform: Platform) -> Vec<(Requirement, Condition)> {
    let depends = row.depends.iter().filter(|(_, it)| it.platform.is_none_or(|it| it == platform));
    depends
        .map(|(it, condition)| (it.clone(), Condition { platform: None, ..condition.clone() }))
        .collect()
}

/// Merges the rows that differ only in their files.
pub fn merge_rows(rows: Vec<Row>) -> Vec<Row> {
    let mut groups = BTreeMap::<_, Vec<Row>>::new();
    for mut row in rows {
        let group =
            groups.entry((row.name.clone(), row.version.clone(), row.index.clone())).or_default();
        let is_mergeable =
            |it: &&mut Row| it.depends == row.depends && it.estimate_source == row.estimate_source;
        match group.iter_mut().find(is_mergeable) {
            Some(earlier) => {
                row.files.retain(|file| !earlier.files.contains(file));
                earlier.files.extend(row.files);
            }
            None => group.push(row),
        }
    }
    groups.into_values().flatten().collect()
}
