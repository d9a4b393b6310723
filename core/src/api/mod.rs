//! One function for each use case. The page and the binary call these, and only display the results.

pub mod diagnose;

pub mod plan_tree;
pub mod releases;
pub mod tree;
pub mod tree_source;

mod context;

pub use context::{advise_with_context, check_with_context};

mod advise;
mod check;
mod grid;
mod inspect;
mod plan;
mod probe;
mod setup;
mod shards;
mod toolkits;
mod tree_json;

pub use advise::{Advice, EXAMPLE_QUERY, advise};
pub use check::{CheckResult, check};
pub use grid::{Grid, GridCell, GridRow, build_grid};
pub use inspect::{BinarySummary, Inspection, inspect};
pub use plan::{find_usable_plan, plan};
pub use probe::{ProbeResult, prepare_probe_result};
pub use setup::setup;
pub use shards::{compile_catalog, list_required_shards};
pub use toolkits::ToolkitVerdict;
