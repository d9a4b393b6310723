//! Converts wheels and their metadata into the rows of the table.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet, HashMap},
};

use anyhow::{Context, Result};
use cudafit_core::{
    catalog::repository::Condition,
    types::{GlibcVersion, PackageVersion, Requirement},
};
use pep508_rs::{ExtraName, MarkerEnvironment, VersionOrUrl};
use serde::Serialize;

use super::{
    environments::{Environment, group_by_condition, list_environments},
    metadata::Metadata,
};
use crate::{
    refresh::markers::create_marker_environment,
    solvers::uv::{PYTHON_PATCH, Wheel, list_preferred_wheels},
};

/// No supported system has an older glibc, so a condition omits this and older ones.
const BASELINE_GLIBC: GlibcVersion = GlibcVersion::new(2, 17);

pub struct Release {
    pub name: String,
    pub version: String,
    pub metadata: Vec<Metadata>,
    pub wheels: Vec<Wheel>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    pub name: String,
    pub version: PackageVersion,
    /// Empty for PyPI.
    pub index: String,
    /// Sizes in bytes. An installer downloads the first whose condition holds.
    pub files: Vec<(u64, Condition)>,
    pub depends: Vec<(Requirement, Condition)>,
    /// `None` if the row is measured.
    pub estimate_source: Option<String>,
}

#[derive(Serialize)]
pub struct CsvRow {
    name: String,
    version: String,
    index: String,
    files: String,
    depends: String,
    evidence: &'static str,
    source: String,
}

fn format_cell<T: std::fmt::Display>(items: &[(T, Condition)]) -> String {
    let items: Vec<_> = items.iter().map(|(it, condition)| format!("{it}{condition}")).collect();
    items.join(" ")
}

/// Returns `rows` in the order in which installers prefer them.
pub fn format_rows(mut rows: Vec<Row>) -> Vec<CsvRow> {
    rows.sort_by_cached_key(|Row { name, version, index, .. }| {
        (name.clone(), !index.is_empty(), version.any_prerelease(), Reverse(version.clone()))
    });
    let format_row = |row: Row| CsvRow {
        version: row.version.to_string(),
        files: format_cell(&row.files),
        depends: format_cell(&row.depends),
        evidence: row.estimate_source.as_ref().map_or("", |_| "estimated"),
        source: row.estimate_source.unwrap_or("measured: uv".into()),
        name: row.name,
        index: row.index,
    };
    rows.into_iter().map(format_row).collect()
}

/// One line of `Requires-Dist`, with its marker evaluated.
struct EvaluatedRequirement {
    requirement: Requirement,
    /// Where it applies, by the extra that selects it.
    environments: Vec<(Option<String>, BTreeSet<Environment>)>,
}

/// Caches evaluated requirements, since most releases of a package repeat them.
pub struct RowBuilder {
    marker_environments: Vec<(Environment, MarkerEnvironment)>,
    evaluated: HashMap<String, EvaluatedRequirement>,
    /// The names and extras that a root or a stored dependency requests.
    requested_extras: BTreeSet<(String, String)>,
}

impl RowBuilder {
    pub fn new() -> Result<Self> {
        let marker_environments = list_environments()
            .map(|it @ (platform, python)| {
                let full_version = format!("{python}.{PYTHON_PATCH}");
                Ok((it, create_marker_environment(platform, python, &full_version)?))
            })
            .collect::<Result<_>>()?;
        let (evaluated, requested_extras) = Default::default();
        Ok(Self { marker_environments, evaluated, requested_extras })
    }

    pub fn request_extras(&mut self, requirement: &Requirement) {
        let extras = requirement.extras.iter().map(|it| (requirement.name.clone(), it.clone()));
        self.requested_extras.extend(extras);
    }

    /// Returns a row for each of `releases` that has a wheel for a supported environment.
    pub fn create_rows(&mut self, releases: &[Release]) -> Result<Vec<Row>> {
        let mut previous_count = None;
        while previous_count.replace(self.requested_extras.len())
            != Some(self.requested_extras.len())
        {
            releases.iter().try_for_each(|release| self.evaluate_requirements(release))?;
        }
        let rows = releases.iter().map(|it| self.create_row(it)).collect::<Result<Vec<_>>>()?;
        Ok(rows.into_iter().filter(|row| !row.files.is_empty()).collect())
    }

    fn is_requested(&self, release: &Release, extra: &str) -> bool {
        self.requested_extras.contains(&(release.name.clone(), extra.into()))
    }

    /// Evaluates the requirements of `release` and of its requested extras, and requests the extras
    /// that those name.
    fn evaluate_requirements(&mut self, release: &Release) -> Result<()> {
        for text in release.metadata.iter().flat_map(|it| &it.requirements) {
            if !self.may_apply(release, text) {
                continue;
            }
            if !self.evaluated.contains_key(text) {
                let evaluated = self.evaluate_requirement(text);
                let context = || format!("{} {} requires {text}", release.name, release.version);
                self.evaluated.insert(text.clone(), evaluated.with_context(context)?);
            }
            if !self.evaluated[text].requirement.extras.is_empty() {
                self.request_extras(&self.evaluated[text].requirement.clone());
            }
        }
        Ok(())
    }

    /// Whether the requirement `text` of `release` belongs to no extra or to a requested one.
    fn may_apply(&self, release: &Release, text: &str) -> bool {
        list_marker_extras(text).next().is_none()
            || list_marker_extras(text).any(|extra| self.is_requested(release, extra))
    }

    fn evaluate_requirement(&self, text: &str) -> Result<EvaluatedRequirement> {
        let parsed: pep508_rs::Requirement = text.parse()?;
        let range = match &parsed.version_or_url {
            Some(VersionOrUrl::VersionSpecifier(range)) => range.to_string().replace(' ', ""),
            _ => String::new(),
        };
        // A row's version has no local tag.
        let bounds: Vec<_> = range.split(',').filter_map(|it| it.split('+').next()).collect();
        let requirement = Requirement::new(parsed.name.as_ref(), bounds.join(",").parse()?)
            .with_extras(&parsed.extras);
        let find_environments = |extras: &[ExtraName]| -> BTreeSet<_> {
            let all = self.marker_environments.iter();
            all.filter(|it| parsed.marker.evaluate(&it.1, extras)).map(|it| it.0).collect()
        };
        let mut environments = vec![(None, find_environments(&[]))];
        for extra in list_marker_extras(text).collect::<BTreeSet<_>>() {
            let added = &find_environments(&[extra.parse()?]) - &environments[0].1;
            environments.push((Some(extra.into()), added));
        }
        Ok(EvaluatedRequirement { requirement, environments })
    }

    fn create_row(&self, release: &Release) -> Result<Row> {
        let mut files = BTreeMap::new();
        let mut metadata_indices = BTreeMap::new();
        for environment in list_environments() {
            let metadata_index = find_metadata_index(release, environment);
            let is_supported = release.metadata[metadata_index].oldest_python <= environment.1;
            let sizes = list_file_sizes(&release.wheels, environment);
            let sizes = Some(sizes).filter(|sizes| is_supported && !sizes.is_empty());
            metadata_indices.extend(sizes.is_some().then_some((environment, metadata_index)));
            files.insert(environment, sizes);
        }
        let add_glibc = |(sizes, condition): (Vec<_>, Condition)| {
            let to_file =
                move |(size, oldest_glibc)| (size, Condition { oldest_glibc, ..condition.clone() });
            sizes.into_iter().map(to_file)
        };
        Ok(Row {
            name: release.name.clone(),
            version: release.version.parse()?,
            index: String::new(),
            files: group_by_condition(&files).into_iter().flat_map(add_glibc).collect(),
            depends: self.list_dependencies(release, &metadata_indices),
            estimate_source: None,
        })
    }

    /// `metadata_indices` has the index into `release.metadata` for each environment with a wheel.
    fn list_dependencies(
        &self,
        release: &Release,
        metadata_indices: &BTreeMap<Environment, usize>,
    ) -> Vec<(Requirement, Condition)> {
        // The order of the metadata is kept, since it is the order in which installers decide.
        let mut dependencies: Vec<(_, BTreeSet<Environment>)> = Vec::new();
        for index in BTreeSet::from_iter(metadata_indices.values()) {
            let texts = release.metadata[*index].requirements.iter();
            for evaluated in
                texts.filter(|it| self.may_apply(release, it)).map(|it| &self.evaluated[it])
            {
                for (extra, environments) in &evaluated.environments {
                    if extra.as_ref().is_some_and(|extra| !self.is_requested(release, extra)) {
                        continue;
                    }
                    let key = (&evaluated.requirement, extra);
                    let position =
                        dependencies.iter().position(|it| it.0 == key).unwrap_or_else(|| {
                            dependencies.push((key, BTreeSet::new()));
                            dependencies.len() - 1
                        });
                    let own =
                        environments.iter().filter(|it| metadata_indices.get(it) == Some(index));
                    dependencies[position].1.extend(own);
                }
            }
        }
        let mut conditional = Vec::new();
        for ((requirement, extra), environments) in dependencies {
            let values =
                metadata_indices.keys().map(|it| (*it, environments.contains(it).then_some(())));
            for ((), condition) in group_by_condition(&values.collect()) {
                conditional
                    .push((requirement.clone(), Condition { extra: extra.clone(), ..condition }));
            }
        }
        conditional
    }
}

/// Returns the extras that the marker of the requirement `text` names, in uv's normal form.
fn list_marker_extras(text: &str) -> impl Iterator<Item = &str> {
    text.split("extra == '").skip(1).filter_map(|rest| rest.split('\'').next())
}

/// The wheels of one release can differ in metadata. Returns the index of the nearest that was read.
fn find_metadata_index(release: &Release, (platform, python): Environment) -> usize {
    let rank_metadata = |index: &usize| {
        let wheel = release.metadata[*index].wheel.as_ref()?;
        Some((wheel.find_platform_tag(platform).is_some(), wheel.rank_python_tag(python)))
    };
    (0..release.metadata.len()).max_by_key(rank_metadata).unwrap_or_default()
}

/// Returns the size of each wheel that some glibc selects, with that glibc, the latest first.
fn list_file_sizes(
    wheels: &[Wheel],
    (platform, python): Environment,
) -> Vec<(u64, Option<GlibcVersion>)> {
    let mut sizes = Vec::<(u64, Option<GlibcVersion>)>::new();
    for (wheel, glibc) in list_preferred_wheels(wheels, platform, python) {
        let glibc = glibc.filter(|glibc| *glibc > BASELINE_GLIBC);
        if sizes.last().is_none_or(|(_, previous)| glibc < *previous) {
            sizes.push((wheel.size, glibc));
        }
    }
    sizes
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn row_has_the_selected_wheels_and_the_requested_extras() {
        let requirements = [
            "numpy>=1.26, <3",
            "triton==3.4.0 ; sys_platform == 'linux'",
            "tomli ; python_full_version < '3.12'",
            "pyobjc ; sys_platform == 'darwin'",
            "app[core] ; extra == 'gpu'",
            "cuda-core ; extra == 'core'",
            "pytest ; extra == 'test'",
        ];
        let metadata = Metadata {
            wheel: None,
            requirements: requirements.map(String::from).into(),
            oldest_python: "3.11".parse().unwrap(),
        };
        let tags = ["manylinux2014_x86_64", "manylinux_2_28_x86_64", "win_amd64"];
        let wheels = tags
            .iter()
            .zip(1..)
            .map(|(tag, size)| Wheel { tags: format!("cp39-abi3-{tag}"), size });
        let (name, version) = ("app".into(), "1.0".into());
        let release = Release { name, version, metadata: vec![metadata], wheels: wheels.collect() };
        let mut builder = RowBuilder::new().unwrap();
        builder.request_extras(&"app[gpu]".parse().unwrap());
        let rows = format_rows(builder.create_rows(&[release]).unwrap());
        assert_eq!(rows[0].files, "2;linux-64;3.11+;glibc2.28 1;linux-64;3.11+ 3;win-64;3.11+");
        assert_eq!(
            rows[0].depends,
            "numpy>=1.26,<3 triton==3.4.0;linux-64 tomli;3.11 app[core];[gpu] cuda-core;[core]"
        );
    }
}
