//! The tree of everything that one resolution installs.

use super::{
    assemble::assemble_packages,
    tree::{Tree, TreeEvidence},
};
use crate::{
    catalog::{Catalog, repository::TargetEnvironment},
    input::Machine,
    resolve::Resolution,
    types::{Ecosystem, GlibcVersion, Installer, PlanSummary, PythonVersion, Requirement},
};

/// Used if neither the machine nor a build gives a Python version.
const DEFAULT_PYTHON: PythonVersion = PythonVersion::new(3, 12);
/// Used if the machine gives no glibc version. It is that of Ubuntu 22.04.
const DEFAULT_GLIBC: GlibcVersion = GlibcVersion::new(2, 35);

/// Why a command has a requirement.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RequirementRole {
    Build,
    Companion,
    Cudnn,
    Toolkit,
    Python,
}

#[derive(Clone, Debug, PartialEq)]
pub struct PlanRequirement {
    pub requirement: Requirement,
    pub ecosystem: Ecosystem,
    pub role: RequirementRole,
}

#[derive(Clone, Debug)]
pub struct PlanTree {
    pub summary: PlanSummary,
    pub installer: Installer,
    /// The day on which a real solver gave this tree's size for the commands.
    pub solved_date: Option<String>,
    pub tree: Tree,
    /// The requirements of the commands. Their packages are the tree's roots.
    pub requirements: Vec<PlanRequirement>,
    /// The system that the packages were selected for. Its Python affects only wheels.
    pub environment: TargetEnvironment,
}

/// Returns the system of `machine`, with defaults for the facts that it lacks.
pub fn get_target_environment(machine: &Machine, resolution: &Resolution) -> TargetEnvironment {
    let required_glibc = resolution.builds.iter().filter_map(|build| build.glibc).max();
    TargetEnvironment {
        platform: machine.platform.package_platform(),
        python: resolution.get_python(machine).unwrap_or(DEFAULT_PYTHON),
        glibc: machine.glibc.unwrap_or(DEFAULT_GLIBC.max(required_glibc.unwrap_or(DEFAULT_GLIBC))),
    }
}

/// Returns the wheels of `resolution`, each with the name of its index as `build`.
fn list_wheel_requirements(resolution: &Resolution) -> Vec<Requirement> {
    let add_index = |requirement: &Requirement| {
        let indexed = resolution.indexed.iter().find(|(indexed, _)| indexed == requirement);
        Requirement { build: indexed.map(|(_, index)| index.name.clone()), ..requirement.clone() }
    };
    resolution.pip.iter().map(add_index).collect()
}

fn get_role(
    catalog: &Catalog,
    resolution: &Resolution,
    requirement: &Requirement,
) -> RequirementRole {
    let mut builds = resolution.builds.iter();
    if resolution.cudnn.iter().any(|pin| pin.requirement.as_ref() == Some(requirement)) {
        RequirementRole::Cudnn
    } else if builds.clone().any(|build| build.install.contains(requirement)) {
        RequirementRole::Build
    } else if builds
        .any(|build| catalog.get_framework(build).companions.contains(&requirement.name))
    {
        RequirementRole::Companion
    } else if resolution.conda.contains(requirement) || resolution.pip.contains(requirement) {
        RequirementRole::Toolkit
    } else {
        RequirementRole::Python
    }
}

impl PlanTree {
    /// `installer` is the one whose commands install `resolution`.
    pub fn new(
        catalog: &Catalog,
        machine: &Machine,
        resolution: &Resolution,
        installer: Installer,
    ) -> Self {
        let environment = get_target_environment(machine, resolution);
        let (mut conda, mut packages) = (Vec::new(), Vec::new());
        if installer.ecosystem() == Ecosystem::Conda {
            conda = resolution.list_conda_requirements(machine);
            packages = assemble_packages(catalog, Ecosystem::Conda, &conda, &environment);
        }
        if !resolution.pip.is_empty() {
            let requirements = list_wheel_requirements(resolution);
            let mut wheels =
                assemble_packages(catalog, Ecosystem::Pip, &requirements, &environment);
            // pip keeps a package that conda installed, such as setuptools.
            wheels.retain(|wheel| packages.iter().all(|package| package.name != wheel.name));
            packages.extend(wheels);
        }
        let mut requirements = Vec::new();
        for (ecosystem, own) in [(Ecosystem::Conda, &conda), (Ecosystem::Pip, &resolution.pip)] {
            requirements.extend(own.iter().map(|requirement| {
                let role = get_role(catalog, resolution, requirement);
                PlanRequirement { requirement: requirement.clone(), ecosystem, role }
            }));
        }
        // The frameworks come first in the tree, and Python last.
        requirements.sort_by_key(|it| it.role as u8);
        let mut roots: Vec<&str> = Vec::new();
        for PlanRequirement { requirement, .. } in &requirements {
            if !roots.contains(&requirement.name.as_str()) {
                roots.push(&requirement.name);
            }
        }
        let tree = Tree::new(&catalog.graph_tables().descriptions, packages, &roots);
        let summary = resolution.to_summary();
        Self { summary, installer, solved_date: None, tree, requirements, environment }
    }

    pub fn get_evidence(&self) -> TreeEvidence {
        self.tree.get_evidence(self.solved_date.is_some())
    }
}

/// The other fields determine `tree`.
impl PartialEq for PlanTree {
    fn eq(&self, other: &Self) -> bool {
        (&self.summary, self.installer, &self.requirements, self.environment)
            == (&other.summary, other.installer, &other.requirements, other.environment)
    }
}
