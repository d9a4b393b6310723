//! How the page's inputs combine: typed fields, pasted text and files.
//!
//! Every function works on the `Query` that the URL holds. An edit that discards user input as a
//! side effect lists what it discarded, so that the page can offer to undo it.

mod discarded;
mod fields;
mod inputs;
mod machine;
mod reports;
mod superseded;

pub use discarded::list_discarded;
pub use fields::{fill_missing_fields, remove_stale_fields};
pub use inputs::{PYTHON_FIELD, merge_inputs};
pub use machine::{collect_machine_fields, describes_machine, list_nodes, read_node};
pub use reports::{
    Addition, add_reports, count_machines, describe_kind, describe_packages, read_reports,
    remove_report,
};
