//! The differences between two releases.

use crate::{
    catalog::{Catalog, releases::Component},
    render::releases::{Column, Property, ReleaseRow, list_columns},
    types::Target,
};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ReleaseComparison {
    /// One for each column except the release and its targets.
    pub cells: Vec<CellChange>,
    pub targets_added: Vec<Target>,
    pub targets_removed: Vec<Target>,
    /// One for each library that was measured in both releases.
    pub functions: Vec<FunctionChanges>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CellChange {
    pub label: String,
    pub before: String,
    pub after: String,
}

impl CellChange {
    /// `None` if either value is unknown.
    pub fn is_changed(&self) -> Option<bool> {
        (!self.before.is_empty() && !self.after.is_empty()).then(|| self.before != self.after)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FunctionChanges {
    /// The component's name.
    pub library: String,
    pub added: Vec<String>,
    pub removed: Vec<String>,
}

pub fn compare_releases(
    catalog: &Catalog,
    before: &ReleaseRow,
    after: &ReleaseRow,
) -> ReleaseComparison {
    let mut columns = list_columns(catalog);
    columns.retain(|it| !matches!(it, Column::Property(Property::Version | Property::Targets)));
    let compare_cells = |column: &Column| CellChange {
        label: column.label().into(),
        before: before.format_cell(column),
        after: after.format_cell(column),
    };
    let subtract_targets = |row: &ReleaseRow, other: &ReleaseRow| {
        let targets = row.toolkit.targets.iter().copied();
        targets.filter(|target| !other.toolkit.targets.contains(target)).collect()
    };
    let libraries = catalog.release_tables().components.iter().filter(|it| !it.prefix.is_empty());
    ReleaseComparison {
        cells: columns.iter().map(compare_cells).collect(),
        targets_added: subtract_targets(after, before),
        targets_removed: subtract_targets(before, after),
        functions: libraries
            .filter_map(|it| compare_functions(catalog, it, [before, after]))
            .collect(),
    }
}

fn compare_functions(
    catalog: &Catalog,
    library: &Component,
    rows: [&ReleaseRow; 2],
) -> Option<FunctionChanges> {
    let tables = catalog.release_tables();
    let [before, after] = rows.map(|row| {
        row.contents
            .get_version(library)
            .filter(|it| tables.find_measurement(library, it).is_some())
    });
    let (before, after) = before.zip(after)?;
    let mut changes =
        FunctionChanges { library: library.name.clone(), added: Vec::new(), removed: Vec::new() };
    for function in tables.list_functions().filter(|function| function.component.id == library.id) {
        match (function.is_exported_by(before), function.is_exported_by(after)) {
            (false, true) => changes.added.push(function.name.into()),
            (true, false) => changes.removed.push(function.name.into()),
            _ => {}
        }
    }
    Some(changes)
}
