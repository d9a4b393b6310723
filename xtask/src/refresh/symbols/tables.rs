//! The two measured tables, represented as the set of functions in each version of each library.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Error, Result};
use cudafit_core::{catalog::releases::ExportInterval, types::PackageVersion};
use serde::{Deserialize, Serialize};

use super::wheel::Wheel;
use crate::support::{read_table, write_table};

const LIBRARIES: &str = "releases/measured/libraries.csv";
const FUNCTIONS: &str = "releases/measured/functions.csv";
const SOURCE: &str = "measured: wheel";

#[derive(Deserialize, Serialize)]
struct LibraryRow {
    component: String,
    version: PackageVersion,
    symbols: usize,
    macros: String,
    combined_macro: Option<u32>,
    source: String,
}

#[derive(Deserialize, Serialize)]
struct FunctionRow {
    component: String,
    function: String,
    exported: String,
    source: String,
}

struct Library {
    row: LibraryRow,
    functions: BTreeSet<String>,
}

/// Sorted by component, and then by version.
pub struct MeasuredLibraries(Vec<Library>);

impl MeasuredLibraries {
    pub fn read_tables() -> Result<Self> {
        let create_library = |row| Library { row, functions: BTreeSet::new() };
        let mut libraries: Vec<_> =
            read_table(LIBRARIES)?.into_iter().map(create_library).collect();
        for FunctionRow { component, function, exported, .. } in read_table(FUNCTIONS)? {
            let intervals =
                exported.split(' ').map(|interval| interval.parse().map_err(Error::msg));
            let intervals: Vec<ExportInterval> = intervals.collect::<Result<_>>()?;
            for Library { row, functions } in &mut libraries {
                if row.component == component
                    && intervals.iter().any(|interval| interval.contains(&row.version))
                {
                    functions.insert(function.clone());
                }
            }
        }
        Ok(Self(libraries))
    }

    pub fn contains(&self, wheel: &Wheel) -> bool {
        let mut rows = self.0.iter().map(|library| &library.row);
        rows.any(|row| row.component == wheel.library.id && row.version == *wheel.version)
    }

    /// `macros` ends with the combined macro's value.
    pub fn add_library(&mut self, wheel: &Wheel, symbols: Vec<String>, macros: &[u32]) {
        let (combined_macro, parts) = macros.split_last().unzip();
        let row = LibraryRow {
            component: wheel.library.id.clone(),
            version: wheel.version.clone(),
            symbols: symbols.len(),
            macros: join_words(parts.unwrap_or_default()),
            combined_macro: combined_macro.copied(),
            source: SOURCE.into(),
        };
        let prefix = &wheel.library.prefix;
        let is_public = |name: &String| !prefix.is_empty() && name.starts_with(prefix);
        self.0.push(Library { row, functions: symbols.into_iter().filter(is_public).collect() });
        self.0.sort_by_key(|Library { row, .. }| (row.component.clone(), row.version.clone()));
    }

    /// Writes the functions first, since a library row marks its version as measured.
    pub fn write_tables(&self) -> Result<()> {
        let by_component = self.0.chunk_by(|a, b| a.row.component == b.row.component);
        write_table(FUNCTIONS, &by_component.flat_map(list_function_rows).collect::<Vec<_>>())?;
        write_table(LIBRARIES, &self.0.iter().map(|library| &library.row).collect::<Vec<_>>())
    }
}

/// `versions` are all versions of one component, lowest first.
fn list_function_rows(versions: &[Library]) -> Vec<FunctionRow> {
    let mut indices_by_function: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
    for (index, library) in versions.iter().enumerate() {
        library
            .functions
            .iter()
            .for_each(|name| indices_by_function.entry(name).or_default().push(index));
    }
    let get_version = |index: usize| versions[index].row.version.clone();
    let create_interval = |indices: &[usize]| ExportInterval {
        first: get_version(indices[0]),
        last: indices
            .last()
            .filter(|last| **last + 1 < versions.len())
            .map(|last| get_version(*last)),
    };
    let create_row = |(function, indices): (&str, Vec<usize>)| FunctionRow {
        component: versions[0].row.component.clone(),
        function: function.into(),
        exported: join_words(indices.chunk_by(|a, b| a + 1 == *b).map(create_interval)),
        source: SOURCE.into(),
    };
    indices_by_function.into_iter().map(create_row).collect()
}

fn join_words(items: impl IntoIterator<Item: ToString>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn create_library(version: &str, functions: &[&str]) -> Library {
        let row = LibraryRow {
            component: "cufft".into(),
            version: version.parse().unwrap(),
            symbols: functions.len(),
            macros: String::new(),
            combined_macro: None,
            source: SOURCE.into(),
        };
        Library { row, functions: functions.iter().map(ToString::to_string).collect() }
    }

    #[test]
    fn removed_and_restored_function_has_two_intervals() {
        let rows = list_function_rows(&[
            create_library("1.0", &["back", "gone"]),
            create_library("1.1", &["gone", "new"]),
            create_library("2.0", &["back", "new"]),
        ]);
        let exported: Vec<_> = rows.iter().map(|row| row.exported.as_str()).collect();
        assert_eq!(exported, ["1.0..1.0 2.0..", "1.0..1.1", "1.1.."]);
    }
}
