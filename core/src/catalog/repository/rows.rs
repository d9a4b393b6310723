//! The rows of `data/trees/`, and each ecosystem's syntax for dependencies.

use rattler_conda_version::{ParseStrictness, Version, VersionSpec};
use serde::{Deserialize, de::DeserializeOwned};
use wildmatch::WildMatch;

use super::{Condition, StoredFile};
use crate::{
    catalog::source::UnusedCell,
    types::{PackageVersion, Requirement},
};

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum RowEvidence {
    #[default]
    Measured,
    Estimated,
}

/// The part of a row that both ecosystems have.
pub(super) struct Release<'a> {
    pub name: &'a str,
    pub version: &'a str,
    pub build: &'a str,
    /// Each item is a size and a condition.
    pub files: &'a str,
    /// The text of each dependency, and whether it is only a constraint.
    pub dependencies: Vec<(&'a str, bool)>,
    pub estimate_source: Option<&'a str>,
}

impl Release<'_> {
    pub fn parse_files(&self) -> Result<Vec<StoredFile>, String> {
        let parse_file = |item: &str| {
            let (size, condition) = split_condition(item)?;
            let size = size.parse().map_err(|error| format!("files: `{item}`: {error}"))?;
            Ok(StoredFile { size, condition })
        };
        self.files.split_ascii_whitespace().map(parse_file).collect()
    }
}

/// Says whether a version and a build string satisfy a dependency.
type ReleaseFilter<V> = Box<dyn Fn(&V, &str) -> bool>;

pub(super) struct ParsedDependency<V> {
    pub name: String,
    pub extras: Vec<String>,
    pub range_text: String,
    pub condition: Condition,
    pub allows: ReleaseFilter<V>,
}

pub(super) trait Row: DeserializeOwned {
    const PATH: &str;
    type Version: std::str::FromStr<Err: std::fmt::Display>;

    fn as_release(&self) -> Release<'_>;
    fn parse_dependency(text: &str) -> Result<ParsedDependency<Self::Version>, String>;
}

fn split_condition(item: &str) -> Result<(&str, Condition), String> {
    let (value, condition) = item.split_once(';').unwrap_or((item, ""));
    Ok((value, condition.parse().map_err(|error| format!("`{item}`: {error}"))?))
}

fn get_estimate_source(evidence: Option<RowEvidence>, source: &str) -> Option<&str> {
    (evidence == Some(RowEvidence::Estimated)).then_some(source)
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct WheelRow {
    name: String,
    version: String,
    index: String,
    files: String,
    depends: String,
    evidence: Option<RowEvidence>,
    source: String,
}

impl Row for WheelRow {
    const PATH: &str = "trees/wheels.csv";
    type Version = PackageVersion;

    fn as_release(&self) -> Release<'_> {
        Release {
            name: &self.name,
            version: &self.version,
            build: &self.index,
            files: &self.files,
            dependencies: self.depends.split_ascii_whitespace().map(|it| (it, false)).collect(),
            estimate_source: get_estimate_source(self.evidence, &self.source),
        }
    }

    /// Parses a requirement and its condition, such as `triton==3.4.0;linux-64`.
    fn parse_dependency(text: &str) -> Result<ParsedDependency<PackageVersion>, String> {
        let (requirement, condition) = split_condition(text)?;
        let Requirement { name, extras, range, .. } =
            requirement.parse().map_err(|error| format!("depends: `{text}`: {error}"))?;
        let range_text = range.to_string();
        let allows = Box::new(move |version: &_, _: &str| range.contains(version));
        Ok(ParsedDependency { name, extras, range_text, condition, allows })
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct CondaRow {
    name: String,
    version: String,
    build: String,
    files: String,
    depends: String,
    constrains: String,
    /// The graph compiler reads it.
    #[serde(rename = "graphs", default)]
    _graphs: UnusedCell,
    evidence: Option<RowEvidence>,
    source: String,
}

impl Row for CondaRow {
    const PATH: &str = "trees/conda.csv";
    type Version = Version;

    fn as_release(&self) -> Release<'_> {
        let cells = [(&self.depends, false), (&self.constrains, true)].into_iter();
        let dependencies = cells.flat_map(|(cell, is_constraint)| {
            cell.split_terminator(';').map(move |text| (text.trim(), is_constraint))
        });
        Release {
            name: &self.name,
            version: &self.version,
            build: &self.build,
            files: &self.files,
            dependencies: dependencies.collect(),
            estimate_source: get_estimate_source(self.evidence, &self.source),
        }
    }

    /// Parses `NAME [RANGE [BUILD]]`, as in conda's repodata.
    fn parse_dependency(text: &str) -> Result<ParsedDependency<Version>, String> {
        let (name, range_text) = text.split_once(' ').unwrap_or((text, ""));
        let mut words = range_text.split_ascii_whitespace();
        let range = VersionSpec::from_str(words.next().unwrap_or("*"), ParseStrictness::Lenient)
            .map_err(|error| format!("`{text}`: {error}"))?;
        let pattern = WildMatch::new(words.next().unwrap_or("*"));
        Ok(ParsedDependency {
            name: name.into(),
            extras: Vec::new(),
            range_text: range_text.into(),
            condition: Condition::default(),
            allows: Box::new(move |version, build| {
                range.matches(version) && pattern.matches(build)
            }),
        })
    }
}
