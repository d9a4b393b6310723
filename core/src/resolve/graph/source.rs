//! The tree of a plan or of a package, for code that displays either.

use super::{
    plan_tree::PlanTree,
    selection::Selection,
    tree::{Node, Tree},
};
use crate::{
    input::Inputs,
    types::{CudaVersion, Platform},
};

#[derive(Clone, Debug, PartialEq)]
pub enum TreeSource {
    /// `plan` is the tree of the commands that `advise` gives for `inputs`.
    Plan {
        plan: Box<PlanTree>,
        inputs: Box<Inputs>,
    },
    Package(Selection),
}

impl TreeSource {
    pub fn tree(&self) -> &Tree {
        match self {
            Self::Plan { plan, .. } => &plan.tree,
            Self::Package(selection) => &selection.tree,
        }
    }

    pub fn cuda(&self) -> CudaVersion {
        match self {
            Self::Plan { plan, .. } => plan.summary.cuda,
            Self::Package(selection) => selection.graph.cuda,
        }
    }

    pub fn platform(&self) -> Platform {
        match self {
            Self::Plan { plan, .. } => plan.environment.platform,
            Self::Package(selection) => selection.graph.platform,
        }
    }

    pub fn as_package(&self) -> Option<&Selection> {
        match self {
            Self::Plan { .. } => None,
            Self::Package(selection) => Some(selection),
        }
    }

    /// Whether the size of every package is measured.
    pub fn is_measured(&self) -> bool {
        self.tree().is_complete() && !self.tree().size().is_estimate()
    }

    /// Returns the first root, which is the package to show if none is selected.
    pub fn get_default_node(&self) -> Option<&Node> {
        self.tree().roots().next()
    }
}
