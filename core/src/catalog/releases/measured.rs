//! The symbols and macros that `cargo xtask refresh symbols` read from the libraries' wheels.

use std::{fmt, str::FromStr, sync::Arc};

use serde::{Deserialize, Serialize};

use super::{
    ReleaseShard,
    components::{Component, find_component_index},
};
use crate::{
    catalog::source::{TableReader, UnusedCell, ensure, parse_list},
    types::{PackageVersion, ParseError},
};

/// One version of one library.
#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Measurement {
    component: String,
    version: PackageVersion,
    /// The number of defined dynamic symbols in all its shared objects.
    #[serde(rename = "symbols")]
    pub symbol_count: u64,
    /// The value of each of the component's macros.
    #[serde(deserialize_with = "parse_list")]
    pub macros: Vec<u64>,
    pub combined_macro: Option<u64>,
    source: UnusedCell,
}

/// Consecutive measured versions that all export a function: `11.7.4.91..12.3.1.170`. It has no
/// end if it includes the newest version, so that a new release changes few rows.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ExportInterval {
    pub first: PackageVersion,
    pub last: Option<PackageVersion>,
}

impl ExportInterval {
    pub fn contains(&self, version: &PackageVersion) -> bool {
        self.first <= *version && self.last.as_ref().is_none_or(|last| version <= last)
    }
}

impl FromStr for ExportInterval {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let error = ParseError::Expected("FIRST..LAST or FIRST..");
        let parse_version = |text: &str| text.parse().map_err(|_| error);
        let (first, last) = text.split_once("..").ok_or(error)?;
        let last = (!last.is_empty()).then(|| parse_version(last)).transpose()?;
        Ok(Self { first: parse_version(first)?, last })
    }
}

impl fmt::Display for ExportInterval {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}..", self.first)?;
        self.last.iter().try_for_each(|last| last.fmt(f))
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct FunctionRow {
    component: String,
    function: String,
    #[serde(deserialize_with = "parse_list")]
    exported: Vec<ExportInterval>,
    #[serde(rename = "source")]
    _source: UnusedCell,
}

/// The versions of a library that export some functions. Thousands of functions share a few dozen.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct ExportSet {
    component_index: usize,
    intervals: Vec<ExportInterval>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct MeasuredTables {
    libraries: Vec<Measurement>,
    export_sets: Vec<ExportSet>,
    /// Each function's name, and its index in `export_sets`.
    functions: Vec<(String, usize)>,
}

impl MeasuredTables {
    pub fn read(reader: &mut TableReader, components: &[Component]) -> Self {
        let libraries =
            reader.read_checked("releases/measured/libraries.csv", |row: &Measurement, _| {
                let component = &components[find_component_index(components, &row.component)?];
                ensure(row.macros.len() == component.macros.len(), "each macro needs one value")
            });
        let mut tables = Self { libraries, export_sets: Vec::new(), functions: Vec::new() };
        reader.read_checked("releases/measured/functions.csv", |row, _| {
            tables.add_function(row, components)
        });
        tables
    }

    fn add_function(&mut self, row: &FunctionRow, components: &[Component]) -> Result<(), String> {
        let component_index = find_component_index(components, &row.component)?;
        ensure(!row.exported.is_empty(), "exported is empty")?;
        let mut bounds = row.exported.iter().flat_map(|it| it.last.iter().chain([&it.first]));
        if let Some(version) = bounds.find(|it| self.find_library(&row.component, it).is_none()) {
            return Err(format!("releases/measured/libraries.csv lacks version {version}"));
        }
        let exports = ExportSet { component_index, intervals: row.exported.clone() };
        let index =
            self.export_sets.iter().position(|known| *known == exports).unwrap_or_else(|| {
                self.export_sets.push(exports);
                self.export_sets.len() - 1
            });
        self.functions.push((row.function.clone(), index));
        Ok(())
    }

    fn find_library(&self, component_id: &str, version: &PackageVersion) -> Option<&Measurement> {
        self.libraries.iter().find(|it| it.component == component_id && it.version == *version)
    }
}

/// A function that some version of a library exports.
#[derive(Clone, Copy, Debug)]
pub struct Function<'a> {
    pub name: &'a str,
    pub component: &'a Arc<Component>,
    intervals: &'a [ExportInterval],
}

impl Function<'_> {
    /// The result is meaningful only for a `version` that was measured.
    pub fn is_exported_by(&self, version: &PackageVersion) -> bool {
        self.intervals.iter().any(|interval| interval.contains(version))
    }
}

impl ReleaseShard {
    pub fn find_measurement(
        &self,
        component: &Component,
        version: &PackageVersion,
    ) -> Option<&Measurement> {
        self.measured.find_library(&component.id, version)
    }

    pub fn list_functions(&self) -> impl Iterator<Item = Function<'_>> {
        self.measured.functions.iter().map(|(name, index)| {
            let ExportSet { component_index, intervals } = &self.measured.export_sets[*index];
            Function { name, component: &self.components[*component_index], intervals }
        })
    }
}
