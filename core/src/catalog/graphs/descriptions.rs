//! What each package is, and explanations of the distinctions between packages.

use serde::{Deserialize, Serialize};

use crate::{
    catalog::source::{TableReader, ensure, parse_list},
    types::Platform,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum PackageGroup {
    Meta,
    Libraries,
    Compiler,
    Tools,
    /// CUDA packages that no meta-package depends on.
    #[serde(rename = "outside")]
    Standalone,
    /// Packages that depend on CUDA and are not part of it.
    Framework,
    /// Packages that do not depend on CUDA.
    System,
}

/// The description of one or more packages.
#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Description {
    /// Never empty. A trailing `*` matches any text.
    #[serde(deserialize_with = "parse_list")]
    names: Vec<String>,
    pub group: PackageGroup,
    /// Empty for all platforms.
    #[serde(default, deserialize_with = "parse_list")]
    platforms: Vec<Platform>,
    pub summary: String,
    pub source: String,
}

impl Description {
    /// The first of its names.
    pub fn name(&self) -> &str {
        &self.names[0]
    }

    fn matches_name(&self, name: &str) -> bool {
        self.names.iter().any(|pattern| match pattern.strip_suffix('*') {
            Some(prefix) => name.starts_with(prefix),
            None => name == pattern,
        })
    }
}

/// Whether a `platforms` cell includes `platform`. An empty cell includes all.
pub(super) fn includes_platform(platforms: &[Platform], platform: Platform) -> bool {
    platforms.is_empty() || platforms.contains(&platform)
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Descriptions(Vec<Description>);

impl Descriptions {
    pub(super) fn read(reader: &mut TableReader) -> Self {
        Self(reader.read_checked("packages/descriptions.csv", |row: &Description, _| {
            ensure(!row.names.is_empty(), "names is empty")
        }))
    }

    /// Returns the first description that matches the package `name`.
    pub fn find(&self, name: &str) -> Option<&Description> {
        self.0.iter().find(|description| description.matches_name(name))
    }

    /// Like `find`, for a package that another table names.
    pub(super) fn check_reference(&self, name: &str) -> Result<&Description, String> {
        self.find(name).ok_or_else(|| format!("packages/descriptions.csv lacks {name}"))
    }

    /// Returns the packages of `group` that conda-forge builds for `platform`.
    pub fn list_members(
        &self,
        group: PackageGroup,
        platform: Platform,
    ) -> impl Iterator<Item = &Description> {
        self.0
            .iter()
            .filter(move |it| it.group == group && includes_platform(&it.platforms, platform))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Explanation {
    pub title: String,
    /// The packages whose details show it.
    #[serde(deserialize_with = "parse_list")]
    pub packages: Vec<String>,
    pub text: String,
    pub source: String,
}

pub(super) fn read_explanations(reader: &mut TableReader) -> Vec<Explanation> {
    reader.read_checked("packages/explanations.csv", |row: &Explanation, _| {
        ensure(!row.text.is_empty(), "text is empty")
    })
}
