//! Flattens a tree into rows: each package once for a terminal, or the expanded paths for a page.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use super::tree::{Direction, Node, Tree};
use crate::catalog::graphs::{CUDA_VERSION_PACKAGE, PackageGroup};

/// The names from a root to a package. One package can have several paths.
pub type TreePath = Vec<String>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct OutlineRow {
    /// Never empty.
    pub path: TreePath,
    /// Its position among its siblings, starting at 1.
    pub position: usize,
    /// Includes this row.
    pub sibling_count: usize,
    pub has_children: bool,
}

impl OutlineRow {
    pub fn name(&self) -> &str {
        &self.path[self.path.len() - 1]
    }
}

/// Returns the rows of `siblings` below `parent` and of their descendants, depth first.
fn flatten_rows<'a>(
    parent: &[String],
    siblings: &[&'a Node],
    list_children: &dyn Fn(&Node, &TreePath) -> Vec<&'a Node>,
    is_expanded: &dyn Fn(&TreePath) -> bool,
) -> Vec<OutlineRow> {
    let mut rows = Vec::new();
    for (index, node) in siblings.iter().enumerate() {
        let path = [parent, &[node.name().to_owned()]].concat();
        let children = list_children(node, &path);
        rows.push(OutlineRow {
            path: path.clone(),
            position: index + 1,
            sibling_count: siblings.len(),
            has_children: !children.is_empty(),
        });
        if is_expanded(&path) {
            rows.extend(flatten_rows(&path, &children, list_children, is_expanded));
        }
    }
    rows
}

impl Tree {
    /// Returns the paths that are expanded at first: the first root, and each meta-package among
    /// the other roots.
    pub fn list_initial_paths(&self) -> BTreeSet<TreePath> {
        let roots = self.roots().enumerate();
        let expanded =
            roots.filter(|(index, root)| *index == 0 || root.group == PackageGroup::Meta);
        expanded.map(|(_, root)| vec![root.name().to_owned()]).collect()
    }

    /// Returns the roots and all direct dependencies of each path in `expanded`.
    pub fn list_expanded_rows(
        &self,
        expanded: &BTreeSet<TreePath>,
        hide_system: bool,
    ) -> Vec<OutlineRow> {
        let list_children = |node: &Node, path: &TreePath| {
            let mut children =
                self.list_neighbours(node.name(), Direction::Dependencies, hide_system);
            children.retain(|child| !path.contains(&child.package.name));
            children
        };
        let roots: Vec<_> = self.roots().collect();
        flatten_rows(&[], &roots, &list_children, &|path| expanded.contains(path))
    }

    /// Returns one row for each package, on its shortest path from a root.
    pub fn list_unique_rows(&self, direction: Direction, hide_system: bool) -> Vec<OutlineRow> {
        let roots: Vec<_> = self.roots().collect();
        let mut visited: BTreeSet<_> = self.roots().map(Node::name).collect();
        let mut queue = VecDeque::from(roots.clone());
        let mut children_by_name = BTreeMap::new();
        while let Some(node) = queue.pop_front() {
            let mut children = self.list_neighbours(node.name(), direction, hide_system);
            children.retain(|child| visited.insert(child.name()));
            queue.extend(&children);
            children_by_name.insert(node.name(), children);
        }
        flatten_rows(&[], &roots, &|node, _| children_by_name[node.name()].clone(), &|_| true)
    }

    /// Returns the CUDA neighbours of `row` that `rows` lists under another parent. It omits
    /// `cuda-version`, on which nearly every package depends.
    pub fn list_omitted_neighbours(
        &self,
        row: &OutlineRow,
        rows: &[OutlineRow],
        direction: Direction,
    ) -> Vec<&str> {
        let is_child = |name: &str| {
            rows.iter().any(|it| it.name() == name && it.path[..it.path.len() - 1] == row.path)
        };
        let neighbours = self.list_neighbours(row.name(), direction, true).into_iter();
        neighbours
            .map(Node::name)
            .filter(|it| *it != CUDA_VERSION_PACKAGE && !is_child(it))
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::{super::tree::tests::create_cyclic_tree, *};

    #[test]
    fn expanding_stops_at_a_cycle() {
        let paths = ["root", "root b", "root b shared"];
        let expanded = paths.map(|path| path.split(' ').map(String::from).collect()).into();
        let rows = create_cyclic_tree().list_expanded_rows(&expanded, false);
        let actual: Vec<_> = rows.iter().map(|row| (row.name(), row.has_children)).collect();
        assert_eq!(actual, [("root", true), ("a", true), ("b", true), ("shared", false)]);
    }

    #[test]
    fn shared_package_has_one_row() {
        let rows = create_cyclic_tree().list_unique_rows(Direction::Dependencies, false);
        let paths: Vec<_> = rows.iter().map(|row| row.path.join("/")).collect();
        assert_eq!(paths, ["root", "root/a", "root/a/shared", "root/b"]);
    }
}
