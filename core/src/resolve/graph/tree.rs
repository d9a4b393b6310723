//! The transitive dependencies of some root packages.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
};

use petgraph::{
    Direction::{Incoming, Outgoing},
    algo::astar,
    graph::{DiGraph, NodeIndex},
    visit::{Dfs, IntoNeighbors, NodeFiltered, Reversed, Visitable, Walker},
};

use super::size::DownloadSize;
use crate::{
    catalog::graphs::{Descriptions, PackageGroup, PackageRecord},
    types::{
        InputError, LookupError,
        text::{excerpt, find_nearest},
    },
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Dependencies,
    Dependents,
}

/// How certain a whole tree is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum TreeEvidence {
    /// A solver gave this tree.
    Solved,
    /// Each package was measured, but no solver gave this combination.
    Assembled,
    Estimated,
    /// Some packages have no size and no dependencies.
    Incomplete,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Node {
    pub package: PackageRecord,
    /// The size of the package and its transitive dependencies, each counted once.
    pub total_size: DownloadSize,
    pub group: PackageGroup,
    /// `None` if the catalog does not describe the package.
    pub description: Option<String>,
}

impl Node {
    fn new(package: PackageRecord) -> Self {
        let (total_size, group) = (DownloadSize::default(), PackageGroup::System);
        Self { package, total_size, group, description: None }
    }

    pub fn name(&self) -> &str {
        &self.package.name
    }

    pub fn own_size(&self) -> DownloadSize {
        [&self.package].into_iter().sum()
    }

    pub fn is_system(&self) -> bool {
        self.group == PackageGroup::System
    }
}

#[derive(Clone, Debug)]
pub struct Tree {
    /// Nodes are in order of name, and an edge points at a dependency. There can be cycles: python
    /// and pip depend on each other.
    graph: DiGraph<Node, ()>,
    roots: Vec<NodeIndex>,
}

/// Returns the nodes that are reachable from `starts`, including `starts`.
fn find_reachable<G>(graph: G, starts: Vec<NodeIndex>) -> impl Iterator<Item = NodeIndex>
where
    G: IntoNeighbors<NodeId = NodeIndex> + Visitable,
{
    Dfs::from_parts(starts, graph.visit_map()).iter(graph)
}

impl Tree {
    /// The part of `packages` that `roots` depend on. A name that `packages` lacks is ignored.
    pub fn new(
        descriptions: &Descriptions,
        mut packages: Vec<PackageRecord>,
        roots: &[&str],
    ) -> Self {
        packages.sort_by(|a, b| a.name.cmp(&b.name));
        let mut all = Self { graph: DiGraph::new(), roots: Vec::new() };
        for package in packages {
            all.graph.add_node(Node::new(package));
        }
        for dependent in all.graph.node_indices() {
            for dependency in all.find_indices(&all.graph[dependent].package.depends) {
                all.graph.add_edge(dependent, dependency, ());
            }
        }
        let reachable = find_reachable(&all.graph, all.find_indices(roots)).collect();
        let mut tree = all.extract_subtree(&reachable, roots);
        tree.compute_total_sizes();
        tree.assign_groups(descriptions);
        tree
    }

    fn extract_subtree(&self, indices: &BTreeSet<NodeIndex>, roots: &[&str]) -> Self {
        let copy_node = |index, node: &Node| indices.contains(&index).then(|| node.clone());
        let graph = self.graph.filter_map(copy_node, |_, _| Some(()));
        let mut subtree = Self { graph, roots: Vec::new() };
        subtree.roots = subtree.find_indices(roots);
        subtree
    }

    fn compute_total_sizes(&mut self) {
        for index in self.graph.node_indices() {
            self.graph[index].total_size = self.sum_sizes(find_reachable(&self.graph, vec![index]));
        }
    }

    /// A package that depends on CUDA is never a system package, so that hiding system packages
    /// disconnects no CUDA package from the roots.
    fn assign_groups(&mut self, descriptions: &Descriptions) {
        for node in self.graph.node_weights_mut() {
            if let Some(description) = descriptions.find(node.name()) {
                node.group = description.group;
                node.description = Some(description.summary.clone());
            }
        }
        let cuda = self.graph.node_indices().filter(|index| !self.graph[*index].is_system());
        let dependents: Vec<_> = find_reachable(Reversed(&self.graph), cuda.collect()).collect();
        for index in dependents {
            if self.graph[index].is_system() {
                self.graph[index].group = PackageGroup::Framework;
            }
        }
    }

    fn find_index(&self, name: &str) -> Option<NodeIndex> {
        let position =
            self.graph.raw_nodes().binary_search_by_key(&name, |node| node.weight.name());
        position.ok().map(NodeIndex::new)
    }

    fn find_indices(&self, names: &[impl AsRef<str>]) -> Vec<NodeIndex> {
        names.iter().filter_map(|name| self.find_index(name.as_ref())).collect()
    }

    fn sum_sizes(&self, indices: impl Iterator<Item = NodeIndex>) -> DownloadSize {
        indices.map(|index| &self.graph[index].package).sum()
    }

    /// In order of name.
    pub fn nodes(&self) -> impl Iterator<Item = &Node> {
        self.graph.node_weights()
    }

    pub fn roots(&self) -> impl Iterator<Item = &Node> {
        self.roots.iter().map(|index| &self.graph[*index])
    }

    pub fn package_count(&self) -> usize {
        self.graph.node_count()
    }

    pub fn size(&self) -> DownloadSize {
        self.sum_sizes(self.graph.node_indices())
    }

    /// Whether every package has a size.
    pub fn is_complete(&self) -> bool {
        self.size().exact().is_some()
    }

    pub fn get_evidence(&self, is_solved: bool) -> TreeEvidence {
        match self.size() {
            size if size.exact().is_none() => TreeEvidence::Incomplete,
            size if size.is_estimate() => TreeEvidence::Estimated,
            _ if is_solved => TreeEvidence::Solved,
            _ => TreeEvidence::Assembled,
        }
    }

    /// Returns the package `name`, which is the value of the input `field`. The error calls this
    /// tree `label`.
    pub fn require_node(
        &self,
        field: &'static str,
        name: &str,
        label: &str,
    ) -> Result<&Node, InputError> {
        self.find_node(&name.trim().to_ascii_lowercase()).ok_or_else(|| {
            let kind = LookupError::PackageNotInTree { spec: label.into(), name: excerpt(name) };
            let choices = find_nearest(name, self.nodes().map(Node::name), 3);
            InputError::new(field, name, kind).with_choices(choices)
        })
    }

    /// Returns each direct dependent of `name` with the range that it requires, if that is stored.
    /// An empty range allows any version.
    pub fn list_required_ranges(&self, name: &str) -> Vec<(&str, &str)> {
        let dependents = self.list_neighbours(name, Direction::Dependents, false).into_iter();
        dependents
            .filter_map(|it| Some((it.name(), it.package.ranges.get(name)?.as_str())))
            .collect()
    }

    pub fn find_node(&self, name: &str) -> Option<&Node> {
        self.find_index(name).map(|index| &self.graph[index])
    }

    /// In order of name.
    pub fn list_visible_nodes(&self, hide_system: bool) -> Vec<&Node> {
        self.nodes().filter(|node| !(hide_system && node.is_system())).collect()
    }

    /// Returns the direct dependencies or dependents of `name`: meta-packages first, system
    /// packages last, and otherwise the largest first.
    pub fn list_neighbours(
        &self,
        name: &str,
        direction: Direction,
        hide_system: bool,
    ) -> Vec<&Node> {
        let Some(index) = self.find_index(name) else { return Vec::new() };
        let direction = if direction == Direction::Dependencies { Outgoing } else { Incoming };
        let neighbours = self.graph.neighbors_directed(index, direction).map(|it| &self.graph[it]);
        let mut nodes: Vec<_> = neighbours.filter(|it| !(hide_system && it.is_system())).collect();
        nodes.sort_by_key(|&node| {
            let is_meta = node.group == PackageGroup::Meta;
            (!is_meta, node.is_system(), Reverse(node.total_size.measured_bytes), node.name())
        });
        nodes
    }

    /// Returns the size of each group that has a package here, the largest first.
    pub fn sum_sizes_by_group(&self) -> Vec<(PackageGroup, DownloadSize)> {
        let mut members: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for node in self.nodes() {
            members.entry(node.group).or_default().push(&node.package);
        }
        let mut sizes: Vec<(_, DownloadSize)> = members
            .into_iter()
            .map(|(group, packages)| (group, packages.into_iter().sum()))
            .collect();
        sizes.sort_by_key(|(_, size)| Reverse(size.measured_bytes));
        sizes
    }

    /// Returns the size of `name` and of the packages that are reachable only through it.
    pub fn compute_exclusive_size(&self, name: &str) -> DownloadSize {
        let removed = self.find_index(name);
        let other_roots = self.roots.iter().copied().filter(|it| Some(*it) != removed).collect();
        let without_removed = NodeFiltered::from_fn(&self.graph, |it| Some(it) != removed);
        let remaining: BTreeSet<_> = find_reachable(&without_removed, other_roots).collect();
        self.sum_sizes(self.graph.node_indices().filter(|index| !remaining.contains(index)))
    }

    /// Returns the transitive dependents of `name`, with `name` as the root.
    pub fn extract_dependents(&self, name: &str) -> Self {
        let dependents = find_reachable(Reversed(&self.graph), self.find_indices(&[name]));
        self.extract_subtree(&dependents.collect(), &[name])
    }

    /// Returns, for each direct dependent of `name`, the shortest path from a root through that
    /// dependent to `name`. The shortest path comes first.
    pub fn list_paths_to(&self, name: &str) -> Vec<Vec<String>> {
        let Some(target) = self.find_index(name) else { return Vec::new() };
        let without_target = NodeFiltered::from_fn(&self.graph, |index| index != target);
        let find_shortest_path = |end: NodeIndex| {
            let starts = self.roots.iter().filter(|root| **root != target);
            let search =
                |root: &_| astar(&without_target, *root, |it| it == end, |_| 1, |_| 0_usize);
            starts.filter_map(search).min().map(|(_, path)| path)
        };
        let as_root = self.roots.contains(&target).then(Vec::new);
        let dependents = self.graph.neighbors_directed(target, Incoming);
        let convert_to_names = |path: Vec<NodeIndex>| {
            path.into_iter().chain([target]).map(|index| self.graph[index].name().into()).collect()
        };
        let paths = as_root.into_iter().chain(dependents.filter_map(find_shortest_path));
        let mut paths: Vec<Vec<String>> = paths.map(convert_to_names).collect();
        paths.sort_by(|a, b| (a.len(), a).cmp(&(b.len(), b)));
        paths
    }
}

#[cfg(test)]
pub(super) mod tests {
    use super::*;
    use crate::{catalog::graphs::PackageEvidence, test_support::CatalogBuilder};

    /// Returns a solved package of one byte for each name and list of dependencies.
    pub fn create_records(packages: &[(&str, &str)]) -> Vec<PackageRecord> {
        let create_record = |(name, depends): &(&str, &str)| PackageRecord {
            size: Some(1),
            depends: depends.split_whitespace().map(String::from).collect(),
            evidence: PackageEvidence::Solved,
            ..PackageRecord::unmeasured(name, Some("1"), "")
        };
        packages.iter().map(create_record).collect()
    }

    /// `b` and `shared` depend on each other, and `unused` is not reachable from `root`.
    pub fn create_cyclic_tree() -> Tree {
        let packages =
            [("root", "a b"), ("a", "shared"), ("b", "shared"), ("shared", "b"), ("unused", "a")];
        Tree::new(&Descriptions::default(), create_records(&packages), &["root"])
    }

    #[test]
    fn shared_packages_and_cycles_count_once() {
        let tree = create_cyclic_tree();
        assert_eq!(tree.size().exact(), Some(4));
        assert_eq!(tree.find_node("a").unwrap().total_size.exact(), Some(3));
        assert_eq!(tree.compute_exclusive_size("a").exact(), Some(1));
    }

    #[test]
    fn each_dependent_gives_one_path() {
        let tree = create_cyclic_tree();
        assert_eq!(
            tree.list_paths_to("shared"),
            [["root", "a", "shared"], ["root", "b", "shared"]]
        );
        assert_eq!(tree.list_paths_to("b"), [vec!["root", "b"], vec!["root", "a", "shared", "b"]]);
    }

    #[test]
    fn dependents_exclude_unreachable_packages() {
        let dependents = create_cyclic_tree().extract_dependents("a");
        assert_eq!(dependents.nodes().map(Node::name).collect::<Vec<_>>(), ["a", "root"]);
    }

    #[test]
    fn dependent_of_cuda_is_not_a_system_package() {
        let descriptions = "names,group,summary\nlibcu*,libraries,A library.";
        let catalog =
            CatalogBuilder::new().with_table("packages/descriptions.csv", descriptions).build();
        let records =
            create_records(&[("magma", "libcublas"), ("libcublas", "zlib"), ("zlib", "")]);
        let tree = Tree::new(&catalog.graph_tables().descriptions, records, &["magma"]);
        let expected = [PackageGroup::Libraries, PackageGroup::Framework, PackageGroup::System];
        assert_eq!(tree.nodes().map(|node| node.group).collect::<Vec<_>>(), expected);
    }
}
