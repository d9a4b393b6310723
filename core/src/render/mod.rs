//! Turns typed results into text: messages, commands and manifests.

pub mod guide;

pub mod diagnosis;

mod citation;
mod finding;
mod fix;
mod inspect;
mod install;
mod labels;
mod plan;
mod plan_tree;
pub mod releases;
pub mod report;
mod shell;
mod toolkits;
mod tree;
mod tree_source;

pub use citation::{Citation, list_citations};
pub use fix::{describe_changed_install, describe_unsupported_framework, join_fixes};
pub use inspect::format_inspection_headline;
pub use install::{Manifest, Step, Steps};
pub use plan::{Plan, PlannedPackage, Verified};
pub use shell::Shell;
pub use toolkits::{
    CHANNEL_NOTES, CHANNEL_NOTES_SOURCE, GridSummary, ToolkitLimits, summarize_toolkit_finding,
};
