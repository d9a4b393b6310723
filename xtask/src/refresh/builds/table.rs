//! A framework's measured builds. Builds are added or replaced, and never removed.

use std::collections::BTreeMap;

use anyhow::Result;
use cudafit_core::{
    catalog::Catalog,
    types::{PackageVersion, Platform},
};

use super::{recipe::Recipe, row::Row};

/// The channel's index in the catalog, the platform and the version.
type ReleaseKey = (Option<usize>, Platform, PackageVersion);

pub struct BuildTable<'a> {
    catalog: &'a Catalog,
    /// The rows of each release by variant, with an empty `version`.
    releases: BTreeMap<ReleaseKey, BTreeMap<String, Row>>,
}

impl<'a> BuildTable<'a> {
    pub fn from_rows(catalog: &'a Catalog, rows: Vec<Row>) -> Result<Self> {
        let mut table = Self { catalog, releases: BTreeMap::new() };
        for row in rows {
            super::get_ecosystem(catalog, &row.channel)?;
            for version in row.version.split_whitespace() {
                table.insert_builds(&version.parse()?, vec![row.clone()]);
            }
        }
        Ok(table)
    }

    fn create_key(
        &self,
        channel: &str,
        platform: Platform,
        version: &PackageVersion,
    ) -> ReleaseKey {
        (self.catalog.channels().iter().position(|it| it.id == channel), platform, version.clone())
    }

    pub fn has_release(
        &self,
        recipe: &Recipe,
        platform: Platform,
        version: &PackageVersion,
    ) -> bool {
        let builds = self.releases.get(&self.create_key(&recipe.channel, platform, version));
        builds.is_some_and(|builds| builds.keys().any(|variant| recipe.produces_variant(variant)))
    }

    /// Of several default builds of `version`, the one with the newest CUDA stays the default.
    pub fn insert_builds(&mut self, version: &PackageVersion, rows: Vec<Row>) {
        for row in rows {
            let key = self.create_key(&row.channel, row.platform, version);
            let builds = self.releases.entry(key).or_default();
            builds.insert(row.variant.clone(), Row { version: String::new(), ..row });
            let mut defaults: Vec<_> =
                builds.values_mut().filter(|build| build.default == "yes").collect();
            defaults.sort_by_key(|build| build.cuda);
            defaults.into_iter().rev().skip(1).for_each(|build| build.default = "no".into());
        }
    }

    /// Sorted by channel, platform and version. Releases with equivalent builds share a row.
    pub fn to_rows(&self) -> Vec<Row> {
        let mut rows: Vec<Row> = Vec::new();
        for ((_, _, version), builds) in &self.releases {
            for build in builds.values() {
                match rows.iter_mut().find(|row| is_equivalent(row, build)) {
                    Some(row) => row.version += &format!(" {version}"),
                    None => rows.push(Row { version: version.to_string(), ..build.clone() }),
                }
            }
        }
        rows
    }
}

/// Whether `row` and `build` differ only in version, and by at most 2% in size.
fn is_equivalent(row: &Row, build: &Row) -> bool {
    let (size, other_size) = (row.size.unwrap_or(0), build.size.unwrap_or(0));
    size.abs_diff(other_size) <= size / 50
        && *row == Row { version: row.version.clone(), size: row.size, ..build.clone() }
}
