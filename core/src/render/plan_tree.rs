//! The text of a plan's dependency tree.

use super::tree::{describe_unsolved_tree, format_totals};
use crate::{
    resolve::graph::{Pin, PlanTree, RequirementRole},
    types::{Ecosystem, text::format_list},
};

impl PlanTree {
    /// Such as `PyTorch 2.8.0 (CUDA 12.8) with pip`.
    pub fn format_label(&self) -> String {
        let (cuda, installer) = (self.summary.cuda, self.installer);
        match self.summary.releases.as_slice() {
            [] => format!("CUDA {cuda} with {installer}"),
            releases => format!("{} (CUDA {cuda}) with {installer}", format_list(releases, "and")),
        }
    }

    /// Returns the label, the platform, the number of packages and the download size.
    pub fn format_headline(&self) -> String {
        let platform = self.environment.platform;
        format!("{} on {platform}: {}", self.format_label(), format_totals(&self.tree))
    }

    /// Returns where the tree comes from, what it lacks, and the Python that it assumes.
    pub fn describe_evidence(&self) -> String {
        let mut text = match &self.solved_date {
            Some(date) => {
                format!("A solver gave this exact download size for this command on {date}.")
            }
            None => describe_unsolved_tree(&self.tree),
        };
        if self.tree.nodes().any(|node| node.package.ecosystem == Ecosystem::Pip) {
            text += &format!(" The wheels are those for Python {}.", self.environment.python);
        }
        text
    }

    /// Returns which requirement of the command holds a package at its version, and why.
    pub fn describe_pin(&self, pin: &Pin) -> String {
        let spec = match pin.root.ecosystem {
            Ecosystem::Pip => pin.root.requirement.to_pip_spec(""),
            Ecosystem::Conda => pin.root.requirement.to_conda_spec(),
        };
        let route = match pin.path.as_slice() {
            [_, between @ .., _] if !between.is_empty() => {
                format!(", through {}", format_list(between, "and"))
            }
            _ => String::new(),
        };
        let reason = match pin.root.role {
            RequirementRole::Build => "That selects the build that was checked for this GPU and driver.".into(),
            RequirementRole::Companion => "That version belongs to the selected framework release.".into(),
            RequirementRole::Cudnn => "Installers ignore the GPU when they select cuDNN, so the command pins a version that supports it.".into(),
            RequirementRole::Toolkit => format!(
                "That keeps the CUDA packages at {}, the version that was checked for this GPU and driver.",
                self.summary.cuda
            ),
            RequirementRole::Python => "That is the Python version of the environment.".into(),
        };
        format!("The command's {spec} pins it{route}. {reason}")
    }
}
