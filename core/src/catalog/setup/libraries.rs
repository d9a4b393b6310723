//! The linker arguments for each of the toolkit's libraries.

use serde::{Deserialize, Serialize};

use super::SetupShard;
use crate::{
    catalog::source::{TableReader, UnusedCell, ensure, parse_list},
    types::CudaVersion,
};

#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LinkLibrary {
    pub name: String,
    pub title: String,
    /// The row applies from this toolkit until the library's next row.
    since: CudaVersion,
    /// In link order.
    #[serde(deserialize_with = "parse_list")]
    pub shared: Vec<String>,
    /// In link order. Empty if they are unknown.
    #[serde(rename = "static", deserialize_with = "parse_list")]
    pub archives: Vec<String>,
    source: UnusedCell,
}

pub(super) fn read_libraries(reader: &mut TableReader) -> Vec<LinkLibrary> {
    reader.read_checked("setup/libraries.csv", |row: &LinkLibrary, earlier| {
        ensure(!row.shared.is_empty(), "shared must not be empty")?;
        let is_first = earlier.iter().all(|other| other.name != row.name);
        let follows_previous =
            earlier.last().is_some_and(|it| it.name == row.name && it.since < row.since);
        ensure(
            is_first || follows_previous,
            "the rows of a library must be adjacent and ascend by since",
        )
    })
}

impl SetupShard {
    /// Returns the row of each library that applies to toolkit `cuda`.
    pub fn list_link_libraries(&self, cuda: CudaVersion) -> impl Iterator<Item = &LinkLibrary> {
        let by_name = self.libraries.chunk_by(|row, next| row.name == next.name);
        by_name.filter_map(move |rows| rows.iter().rfind(|row| row.since <= cuda))
    }
}
