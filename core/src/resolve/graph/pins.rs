//! Finds the requirement of a command that decides a package's version.

use std::collections::BTreeSet;

use super::{
    plan_tree::{PlanRequirement, PlanTree},
    tree::Direction,
};
use crate::catalog::graphs::CUDA_VERSION_PACKAGE;

/// A requirement of the command, and the dependency through which it decides a package's version.
#[derive(Clone, Debug, PartialEq)]
pub struct Pin {
    pub root: PlanRequirement,
    /// The packages from the requirement's to the pinned one, which are the same if it has one item.
    pub path: Vec<String>,
}

/// Whether `range`, in pip's or conda's syntax, has an upper bound.
fn has_upper_bound(range: &str) -> bool {
    let is_bare_version = range.starts_with(|c: char| c.is_ascii_digit());
    is_bare_version || ["<", "==", "~="].iter().any(|operator| range.contains(operator))
}

impl PlanTree {
    /// Returns the pin of the package `name`. `None` for a system package, and if the installer
    /// takes the newest version.
    pub fn find_pin(&self, name: &str) -> Option<Pin> {
        let node = self.tree.find_node(name).filter(|node| !node.is_system())?;
        self.trace_pin(name, &mut BTreeSet::new()).or_else(|| {
            // conda's CUDA packages each accept one CUDA version, so its pin selects them.
            node.package.ranges.get(CUDA_VERSION_PACKAGE).filter(|it| has_upper_bound(it))?;
            let mut pin = self.trace_pin(CUDA_VERSION_PACKAGE, &mut BTreeSet::new())?;
            pin.path.push(name.into());
            Some(pin)
        })
    }

    /// Follows ranges with an upper bound from `name` up to a requirement of the command.
    fn trace_pin<'a>(&'a self, name: &'a str, visited: &mut BTreeSet<&'a str>) -> Option<Pin> {
        let is_own = |it: &&PlanRequirement| {
            it.requirement.name == name && has_upper_bound(it.requirement.range.as_str())
        };
        if let Some(root) = self.requirements.iter().find(is_own) {
            return Some(Pin { root: root.clone(), path: vec![name.into()] });
        }
        if !visited.insert(name) {
            return None;
        }
        let dependents = self.tree.list_neighbours(name, Direction::Dependents, false).into_iter();
        let mut pin = dependents
            .filter(|it| it.package.ranges.get(name).is_some_and(|range| has_upper_bound(range)))
            .filter_map(|dependent| self.trace_pin(dependent.name(), visited))
            .min_by_key(|pin| pin.path.len())?;
        pin.path.push(name.into());
        Some(pin)
    }
}
