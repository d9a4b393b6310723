//! The members of conda-forge's meta-packages in each release, according to their recipes.

use std::{convert::Infallible, str::FromStr};

use serde::Deserialize;

use super::descriptions::{Descriptions, PackageGroup, includes_platform};
use crate::{
    catalog::source::{DataError, DataFiles, Located, TableReader, ensure, parse_flag, parse_list},
    types::Platform,
};

const TABLE: &str = "packages/recipes.csv";

/// `name` or `name=version`. conda's versions are not all valid in PEP 440, so they stay text.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
pub struct RecipeMember {
    pub name: String,
    pub version: Option<String>,
}

impl FromStr for RecipeMember {
    type Err = Infallible;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        Ok(match text.split_once('=') {
            Some((name, version)) => Self { name: name.into(), version: Some(version.into()) },
            None => Self { name: text.into(), version: None },
        })
    }
}

/// One meta-package of one release. A table row holds the members that some platforms share.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Recipe {
    release: String,
    pub package: String,
    #[serde(default, deserialize_with = "parse_list")]
    platforms: Vec<Platform>,
    #[serde(deserialize_with = "parse_list")]
    pub members: Vec<RecipeMember>,
    /// The names are those of the nearest release, and the versions are NVIDIA's for this one.
    #[serde(rename = "assumed", default, deserialize_with = "parse_flag")]
    pub is_assumed: bool,
    pub source: String,
}

/// The table of recipes. No shard holds it, since only the refresh uses it.
pub struct Recipes(Vec<Located<Recipe>>);

impl Recipes {
    pub fn from_files(files: &DataFiles) -> Result<Self, Vec<DataError>> {
        let reader = &mut TableReader::new(files);
        let descriptions = Descriptions::read(reader);
        let recipes = Self::read(reader, &descriptions);
        reader.take_errors().map(|()| recipes)
    }

    pub(super) fn read(reader: &mut TableReader, descriptions: &Descriptions) -> Self {
        let recipes = Self(reader.read_located(TABLE));
        for Located { row, line, .. } in &recipes.0 {
            if let Err(message) = recipes.check_members(row, descriptions) {
                reader.report(TABLE, *line, message);
            }
        }
        recipes
    }

    fn check_members(&self, recipe: &Recipe, descriptions: &Descriptions) -> Result<(), String> {
        let siblings: Vec<_> = self.list_rows(&recipe.release).collect();
        recipe.members.iter().try_for_each(|RecipeMember { name, .. }| {
            let is_meta = descriptions.check_reference(name)?.group == PackageGroup::Meta;
            let has_recipe = siblings.iter().any(|sibling| sibling.package == *name);
            let message = format!("{name} must have a recipe if and only if its group is meta");
            ensure(has_recipe == is_meta, &message)
        })
    }

    fn list_rows(&self, release: &str) -> impl Iterator<Item = &Recipe> {
        self.0.iter().map(|located| &located.row).filter(move |row| row.release == release)
    }

    /// Returns one recipe for each meta-package of `release`, with its members on `platform`.
    pub fn list_recipes(&self, release: &str, platform: Platform) -> Vec<Recipe> {
        let mut recipes: Vec<Recipe> = Vec::new();
        for row in self.list_rows(release).filter(|row| includes_platform(&row.platforms, platform))
        {
            match recipes.iter_mut().find(|recipe| recipe.package == row.package) {
                Some(recipe) => recipe.members.extend_from_slice(&row.members),
                None => recipes.push(row.clone()),
            }
        }
        recipes
    }

    /// Returns every release that has a recipe.
    pub fn list_releases(&self) -> Vec<&str> {
        let mut releases: Vec<_> = self.0.iter().map(|it| it.row.release.as_str()).collect();
        releases.dedup();
        releases
    }
}
