//! `cudafit components` and the Releases view. Every function needs
//! [`Catalog::RELEASE_SHARD`](crate::catalog::Catalog::RELEASE_SHARD).

mod answer;
mod compare;
mod figures;
mod function;
mod glossary;
mod guard;
mod lookup;
mod range_guard;
mod sort;

pub use answer::{ReleaseAnswer, query_releases};
pub use compare::{CellChange, FunctionChanges, ReleaseComparison, compare_releases};
pub use figures::{Figures, collect_figures};
pub use function::{ExportSpan, FunctionHistory, find_function, search_functions};
pub use glossary::find_term;
pub use guard::Guard;
pub use lookup::{ReleaseSelection, find_release, select_releases};
pub use sort::sort_releases;

pub use crate::render::releases::{
    Column, ExportStatus, GuardNote, MEASURES, Measure, Property, ReleaseRow, format_csv,
    list_columns,
};
