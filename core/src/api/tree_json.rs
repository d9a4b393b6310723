//! The JSON of `cudafit tree`.

use std::collections::BTreeMap;

use serde::{Serialize, Serializer};

use super::{
    plan_tree::{PlanTreeAnswer, PlanTreeDetail},
    tree::{TreeAnswer, TreeDetail},
};
use crate::{
    catalog::graphs::{PackageEvidence, PackageGroup, PackageRecord},
    resolve::graph::{Node, PackageChange, PlanTree, Tree, TreeComparison, TreeEvidence},
    types::{Ecosystem, Platform, PythonVersion, Verdict},
};

impl Serialize for TreeAnswer {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (tree, command) = match &self.detail {
            TreeDetail::Dependencies => (&self.selection.tree, None),
            TreeDetail::Dependents(tree) => (tree, None),
            TreeDetail::MinimalInstall { install, command } => (&install.tree, Some(&**command)),
            TreeDetail::Comparison { comparison, .. } => {
                return ComparisonJson::new(comparison).serialize(serializer);
            }
        };
        let (name, graph) = (&self.selection.name, &self.selection.graph);
        let (release, platform) = (&graph.key.version, graph.platform);
        let tree = TreeJson::new(tree, tree.get_evidence(graph.is_solved), None);
        SelectionJson { name, release, platform, command, tree }.serialize(serializer)
    }
}

impl Serialize for PlanTreeAnswer {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Some(whole) = &self.tree else { return self.plan.verdict.serialize(serializer) };
        let tree = match &self.detail {
            PlanTreeDetail::Dependencies => &whole.tree,
            PlanTreeDetail::Dependents(tree) => tree,
            PlanTreeDetail::Comparison { comparison, .. } => {
                return ComparisonJson::new(comparison).serialize(serializer);
            }
        };
        let (name, release) = match self.plan.builds().first() {
            Some(build) => (&build.framework, build.version.to_string()),
            None => (&whole.requirements[0].requirement.name, whole.summary.cuda.to_string()),
        };
        let selection = SelectionJson {
            name,
            release: &release,
            platform: whole.environment.platform,
            command: None,
            tree: TreeJson::new(tree, whole.get_evidence(), Some(whole)),
        };
        let (verdict, commands) = (&self.plan.verdict, &self.plan.commands);
        let python = self.plan.uses_pip().then_some(whole.environment.python);
        PlanJson { verdict, commands, python, selection }.serialize(serializer)
    }
}

#[derive(Serialize)]
struct PlanJson<'a> {
    #[serde(flatten)]
    verdict: &'a Verdict,
    commands: &'a [String],
    /// The Python of the wheels, if there are any.
    python: Option<PythonVersion>,
    #[serde(flatten)]
    selection: SelectionJson<'a>,
}

#[derive(Serialize)]
struct SelectionJson<'a> {
    name: &'a str,
    release: &'a str,
    platform: Platform,
    #[serde(skip_serializing_if = "Option::is_none")]
    command: Option<&'a str>,
    #[serde(flatten)]
    tree: TreeJson<'a>,
}

#[derive(Serialize)]
struct TreeJson<'a> {
    complete: bool,
    evidence: TreeEvidence,
    size: Option<u64>,
    /// The sum of the sizes that are neither unknown nor estimated.
    measured_size: u64,
    /// The roots, then the other packages in order of name.
    packages: Vec<PackageJson<'a>>,
}

#[derive(Serialize)]
struct PackageJson<'a> {
    name: &'a str,
    version: &'a str,
    build: &'a str,
    from: &'static str,
    size: Option<u64>,
    size_is_estimate: bool,
    total_size: Option<u64>,
    depends: Vec<&'a String>,
    ranges: &'a BTreeMap<String, String>,
    group: PackageGroup,
    evidence: PackageEvidence,
    #[serde(skip_serializing_if = "Option::is_none")]
    pin: Option<String>,
}

impl<'a> TreeJson<'a> {
    /// `plan` is the plan that `tree` is part of, if there is one.
    fn new(tree: &'a Tree, evidence: TreeEvidence, plan: Option<&PlanTree>) -> Self {
        let convert_node = |node @ Node { package, total_size, group, .. }: &'a Node| PackageJson {
            name: &package.name,
            version: &package.version,
            build: &package.build,
            from: if package.ecosystem == Ecosystem::Pip { "pip" } else { "conda-forge" },
            size: package.size,
            size_is_estimate: node.own_size().is_estimate(),
            total_size: total_size.exact(),
            depends: package.depends.iter().filter(|name| tree.find_node(name).is_some()).collect(),
            ranges: &package.ranges,
            group: *group,
            evidence: package.evidence,
            pin: plan.and_then(|plan| Some(plan.describe_pin(&plan.find_pin(&package.name)?))),
        };
        let others =
            tree.nodes().filter(|node| tree.roots().all(|root| root.name() != node.name()));
        let packages: Vec<_> = tree.roots().chain(others).map(convert_node).collect();
        let measured = packages.iter().filter(|package| !package.size_is_estimate);
        Self {
            complete: tree.is_complete(),
            evidence,
            size: tree.size().exact(),
            measured_size: measured.filter_map(|package| package.size).sum(),
            packages,
        }
    }
}

#[derive(Serialize)]
struct ComparisonJson<'a> {
    complete: bool,
    added: Vec<ChangeJson<'a>>,
    removed: Vec<ChangeJson<'a>>,
    changed: Vec<ChangeJson<'a>>,
}

#[derive(Serialize)]
struct ChangeJson<'a> {
    name: &'a str,
    before: Option<VersionJson<'a>>,
    after: Option<VersionJson<'a>>,
}

#[derive(Serialize)]
struct VersionJson<'a> {
    version: &'a str,
    size: Option<u64>,
}

impl<'a> ComparisonJson<'a> {
    fn new(comparison: &'a TreeComparison) -> Self {
        let convert_record =
            |it: &'a PackageRecord| VersionJson { version: &it.version, size: it.size };
        let convert_change = |change: &'a PackageChange| ChangeJson {
            name: &change.name,
            before: change.before.as_ref().map(convert_record),
            after: change.after.as_ref().map(convert_record),
        };
        let [added, removed, changed] =
            comparison.sections().map(|(_, changes)| changes.iter().map(convert_change).collect());
        Self { complete: comparison.is_complete(), added, removed, changed }
    }
}
