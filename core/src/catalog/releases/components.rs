//! The libraries and tools whose versions are recorded for each release.

use std::{collections::BTreeMap, fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use crate::{
    catalog::source::{TableReader, UnusedCell, ensure, parse_flag, parse_list},
    types::CudaVersion,
};

/// Before this CUDA major, the name of a wheel ends in the major: `nvidia-cublas-cu12`.
const FIRST_MAJOR_WITHOUT_SUFFIX: u16 = 13;

#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Component {
    /// Its column in the other tables, and its term in the glossary.
    pub id: String,
    pub name: String,
    #[serde(default, deserialize_with = "parse_list")]
    aliases: Vec<String>,
    #[serde(default)]
    wheel: String,
    /// Whether its exported symbols are counted.
    #[serde(rename = "library", default, deserialize_with = "parse_flag")]
    pub is_library: bool,
    /// The prefix of its functions' names. Empty if they are not recorded.
    #[serde(default)]
    pub prefix: String,
    /// Empty if no header defines its version.
    #[serde(default)]
    pub header: String,
    /// A preprocessor expression for each part of its version.
    #[serde(default, deserialize_with = "parse_list")]
    pub macros: Vec<String>,
    /// The macro that combines those parts, except the build number, into one integer.
    #[serde(default)]
    pub combined_macro: String,
    /// A note for each of its guards.
    #[serde(default)]
    pub note: String,
    source: UnusedCell,
}

impl Component {
    /// Returns the name of its wheel for `toolkit`, if it has wheels.
    pub fn get_wheel_name(&self, toolkit: CudaVersion) -> Option<String> {
        match toolkit.major {
            _ if self.wheel.is_empty() => None,
            FIRST_MAJOR_WITHOUT_SUFFIX.. => Some(self.wheel.clone()),
            major => Some(format!("{}-cu{major}", self.wheel)),
        }
    }

    /// Also accepts conda's and pip's names: `libcusparse-dev`, `cuda-nvcc`, `nvidia-cublas-cu12`.
    pub fn matches_name(&self, name: &str) -> bool {
        let name = Self::normalize_name(name);
        self.aliases.iter().chain([&self.id]).any(|own| Self::normalize_name(own) == name)
    }

    /// Returns `name` in lowercase, without separators and the affixes of package names.
    pub fn normalize_name(name: &str) -> String {
        let name = name.to_ascii_lowercase();
        let is_affix = |word: &&str| {
            matches!(word.trim_end_matches(char::is_numeric), "nvidia" | "cuda" | "cu" | "dev")
        };
        let words = name.split(['-', '_', ' ']).filter(|word| !is_affix(word));
        words.map(|word| word.trim_start_matches("lib")).collect()
    }
}

pub(super) fn read_components(reader: &mut TableReader) -> Vec<Component> {
    reader.read_checked("releases/components.csv", |row: &Component, earlier| {
        ensure(earlier.iter().all(|other| other.id != row.id), "an earlier row has this id")?;
        let is_paired = row.macros.is_empty() == row.header.is_empty();
        ensure(is_paired, "header and macros must both be given, or both be empty")
    })
}

/// Returns the index of the component `id`, which another table refers to.
pub(super) fn find_component_index(components: &[Component], id: &str) -> Result<usize, String> {
    let index = components.iter().position(|component| component.id == id);
    index.ok_or_else(|| format!("releases/components.csv lacks {id}"))
}

/// A row with the columns `release` and `source`, and one column for each component.
#[derive(Deserialize)]
#[serde(transparent)]
pub(super) struct ComponentMatrixRow(BTreeMap<String, String>);

impl ComponentMatrixRow {
    pub fn release(&self) -> &str {
        self.0.get("release").map_or_default(String::as_str)
    }

    pub fn source(&self) -> &str {
        self.0.get("source").map_or_default(String::as_str)
    }

    /// Returns the cells that are not empty, by component id. Any other column is an error.
    pub fn parse_cells<T: FromStr<Err: fmt::Display>>(
        &self,
        components: &[Component],
    ) -> Result<BTreeMap<String, T>, String> {
        let mut values = BTreeMap::new();
        for (id, cell) in
            self.0.iter().filter(|(id, _)| !matches!(id.as_str(), "release" | "source"))
        {
            find_component_index(components, id)?;
            if !cell.is_empty() {
                values.insert(id.clone(), cell.parse().map_err(|error| format!("{id}: {error}"))?);
            }
        }
        Ok(values)
    }
}
