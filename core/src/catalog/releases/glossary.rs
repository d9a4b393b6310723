//! Definitions of CUDA's terms.

use serde::{Deserialize, Serialize};

use crate::catalog::source::{TableReader, ensure};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Term {
    /// Its value in the URL parameter `term`.
    pub id: String,
    pub name: String,
    pub definition: String,
    pub source: String,
}

pub(super) fn read_terms(reader: &mut TableReader) -> Vec<Term> {
    reader.read_checked("glossary.csv", |row: &Term, earlier| {
        ensure(earlier.iter().all(|term| term.id != row.id), "an earlier row has this id")?;
        let is_complete = !row.name.is_empty() && !row.definition.is_empty();
        ensure(is_complete, "name and definition must not be empty")
    })
}
