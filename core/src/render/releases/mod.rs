//! The text of release tables, function histories and preprocessor guards.

mod guard;
mod history;
mod measures;
mod release_list;
mod table;

pub use guard::{
    GuardNote, VersionInterval, format_guard_code, format_guard_title, format_interval_condition,
    format_minimum_condition, join_alternatives,
};
pub use history::{ComponentVersion, ExportEvent, ExportStatus, describe_events, describe_matches};
pub use measures::{MEASURES, Measure};
pub use release_list::ReleaseList;
pub use table::{Column, Property, ReleaseRow, format_csv, list_columns};
