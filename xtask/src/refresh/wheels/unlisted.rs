//! Estimates the packages that PyPI has only as source distributions, from a manual table.
//!
//! TensorRT's download their wheels from NVIDIA's index when they are built, so no solve sees a size.

use anyhow::Result;
use cudafit_core::{
    catalog::{Catalog, repository::Condition},
    types::{Platform, Requirement, VersionRange},
};
use serde::Deserialize;

use super::{
    questions::{Question, get_default_python, list_wheel_builds},
    rows::Row,
};
use crate::support::read_table;

const TABLE_PATH: &str = "wheels/unlisted.csv";

#[derive(Deserialize)]
struct UnlistedRow {
    package: String,
    versions: VersionRange,
    /// Empty for all platforms.
    platform: Option<Platform>,
    size: u64,
    /// `{version}` stands for the package's own version.
    depends: String,
    source: String,
}

/// Returns the rows that the catalog's builds need, and the questions for their other dependencies.
pub fn estimate_unlisted_rows(catalog: &Catalog) -> Result<(Vec<Row>, Vec<Question>)> {
    let table: Vec<UnlistedRow> = read_table(TABLE_PATH)?;
    let (mut rows, mut questions) = (Vec::new(), Vec::new());
    for build in list_wheel_builds(catalog) {
        let (mut pending, mut listed) = (build.install.clone(), Vec::new());
        let previous_row_count = rows.len();
        while let Some(requirement) = pending.pop() {
            let version = requirement.range.as_equality().and_then(|text| text.parse().ok());
            let is_match = |row: &&UnlistedRow| {
                row.package == requirement.name
                    && row.platform.is_none_or(|platform| platform == build.platform)
                    && version.as_ref().is_some_and(|version| row.versions.contains(version))
            };
            let Some((row, version)) = table.iter().find(is_match).zip(version) else {
                listed.push(requirement);
                continue;
            };
            let depends = row.depends.replace("{version}", &version.to_string());
            let depends: Vec<Requirement> =
                depends.split_ascii_whitespace().map(str::parse).collect::<Result<_, _>>()?;
            pending.extend(depends.iter().cloned());
            rows.push(Row {
                name: requirement.name,
                version,
                index: String::new(),
                files: vec![(
                    row.size,
                    Condition { platform: row.platform, ..Condition::default() },
                )],
                depends: depends.into_iter().map(|it| (it, Condition::default())).collect(),
                estimate_source: Some(row.source.clone()),
            });
        }
        if rows.len() > previous_row_count {
            questions.push(Question::new(&listed, build.platform, get_default_python(build)));
        }
    }
    Ok((rows, questions))
}
