//! Sizes and symbol counts that other projects have published, by release and component.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{
    ReleaseShard,
    components::{Component, ComponentMatrixRow},
    contents::{ReleaseContents, find_release_index},
};
use crate::catalog::source::{TableReader, ensure};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum FigureTable {
    DownloadSizes,
    InstalledSizes,
    ReportedSymbols,
}

const TABLES: [(FigureTable, &str); 3] = [
    (FigureTable::DownloadSizes, "releases/download-sizes.csv"),
    (FigureTable::InstalledSizes, "releases/installed-sizes.csv"),
    (FigureTable::ReportedSymbols, "releases/reported-symbols.csv"),
];

#[derive(Debug, Serialize, Deserialize)]
pub struct FigureRow {
    table: FigureTable,
    release: String,
    /// By component id.
    pub values: BTreeMap<String, u64>,
    pub source: String,
}

pub(super) fn read_figures(
    reader: &mut TableReader,
    components: &[Component],
    releases: &[ReleaseContents],
) -> Vec<FigureRow> {
    let mut figures = Vec::new();
    for (table, path) in TABLES {
        reader.read_checked(path, |row: &ComponentMatrixRow, earlier| {
            find_release_index(releases, row.release())?;
            let is_unique = earlier.iter().all(|other| other.release() != row.release());
            ensure(is_unique, "an earlier row has this release")?;
            let (release, source) = (row.release().into(), row.source().into());
            figures.push(FigureRow {
                table,
                release,
                values: row.parse_cells(components)?,
                source,
            });
            Ok(())
        });
    }
    figures
}

impl ReleaseShard {
    pub fn find_figures(
        &self,
        table: FigureTable,
        release: &ReleaseContents,
    ) -> Option<&FigureRow> {
        self.figures.iter().find(|row| row.table == table && row.release == release.name)
    }
}
