//! The request for a set-up guide, and what reports and pasted output add to it.

mod options;
mod reports;
mod request;
mod site_selection;

pub use options::{ImageFlavour, InstallMethod, ShellDialect, Topic};
pub use reports::{NodeKind, add_report_fields, list_node_kinds, parse_pasted_modules};
pub use request::SetupRequest;
pub use site_selection::{select_partition, select_site};

/// The flag and URL parameter for a cluster's module. It can repeat.
pub const MODULE: &str = "module";
/// More CUDA modules than any cluster has.
pub const MAX_MODULES: usize = 1000;
