//! Dependency trees.
//!
//! A [`Tree`] is built from package records, whatever their origin. A [`Selection`] is the tree of
//! one root in one of the catalog's graphs, and a [`PlanTree`] that of an install command.

mod assemble;
mod compare;
mod minimal_install;
mod outline;
mod pins;
mod plan_tree;
mod search;
mod selection;
mod size;
mod source;
mod spec;
mod tree;

pub use assemble::assemble_packages;
pub use compare::{PackageChange, TreeComparison};
pub use minimal_install::{MinimalInstall, find_need, list_available_needs};
pub use outline::{OutlineRow, TreePath};
pub use pins::Pin;
pub use plan_tree::{PlanRequirement, PlanTree, RequirementRole, get_target_environment};
pub use search::{RootCategory, SearchHit, SearchResults, find_root_spec, list_root_categories};
pub use selection::Selection;
pub use size::DownloadSize;
pub use source::TreeSource;
pub use spec::{select_other_release, select_spec, select_toolkit};
pub use tree::{Direction, Node, Tree, TreeEvidence};
