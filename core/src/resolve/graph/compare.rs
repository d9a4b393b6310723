//! The difference between two trees.

use std::collections::BTreeSet;

use super::{
    size::DownloadSize,
    tree::{Direction, Node, Tree},
};
use crate::catalog::graphs::{ANY_VERSION, PackageEvidence, PackageRecord};

/// A package that differs between two trees. At least one of `before` and `after` is present.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PackageChange {
    pub name: String,
    pub before: Option<PackageRecord>,
    pub after: Option<PackageRecord>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TreeComparison {
    pub size_before: DownloadSize,
    pub size_after: DownloadSize,
    pub added: Vec<PackageChange>,
    pub removed: Vec<PackageChange>,
    /// Packages with another version. A new build of the same version is not listed.
    pub changed: Vec<PackageChange>,
}

/// Whether the absence of `name` from `tree` is certain. An incomplete tree proves it only if it
/// has the dependencies of a package that depends on `name` in `other`.
fn is_known_absent(tree: &Tree, other: &Tree, name: &str) -> bool {
    let has_known_dependencies = |dependent: &&Node| {
        let node = tree.find_node(dependent.name());
        node.is_some_and(|node| node.package.evidence != PackageEvidence::Unmeasured)
    };
    tree.is_complete()
        || other
            .list_neighbours(name, Direction::Dependents, false)
            .iter()
            .any(has_known_dependencies)
}

impl TreeComparison {
    pub fn new(before: &Tree, after: &Tree, hide_system: bool) -> Self {
        let mut comparison =
            Self { size_before: before.size(), size_after: after.size(), ..Self::default() };
        let nodes = [before, after].into_iter().flat_map(|it| it.list_visible_nodes(hide_system));
        for name in nodes.map(Node::name).collect::<BTreeSet<_>>() {
            let [old, new] = [before, after].map(|tree| Some(&tree.find_node(name)?.package));
            let changes = match [old, new].map(|package| Some(package?.version.as_str())) {
                [None, _] if is_known_absent(before, after, name) => &mut comparison.added,
                [_, None] if is_known_absent(after, before, name) => &mut comparison.removed,
                [Some(old), Some(new)] if old != new && ![old, new].contains(&ANY_VERSION) => {
                    &mut comparison.changed
                }
                _ => continue,
            };
            changes.push(PackageChange {
                name: name.into(),
                before: old.cloned(),
                after: new.cloned(),
            });
        }
        comparison
    }

    /// Whether every package of both trees was measured.
    pub fn is_complete(&self) -> bool {
        self.size_before.exact().and(self.size_after.exact()).is_some()
    }
}

#[cfg(test)]
mod tests {
    use super::{super::tree::tests::create_records, *};
    use crate::catalog::graphs::Descriptions;

    #[test]
    fn dependency_of_an_unmeasured_package_is_not_added_or_removed() {
        let create_tree = |records| Tree::new(&Descriptions::default(), records, &["root"]);
        let mut old_records = create_records(&[("root", "nvcc")]);
        old_records.push(PackageRecord::unmeasured("nvcc", Some("0.9"), "recipe"));
        let old = create_tree(old_records);
        let new_packages = [("root", "nvcc new"), ("nvcc", "impl"), ("impl", ""), ("new", "")];
        let new = create_tree(create_records(&new_packages));
        let summarize = |it: TreeComparison| {
            [it.added, it.removed, it.changed]
                .map(|list| String::from_iter(list.into_iter().map(|it| it.name)))
        };
        assert_eq!(summarize(TreeComparison::new(&old, &new, false)), ["new", "", "nvcc"]);
        assert_eq!(summarize(TreeComparison::new(&new, &old, false)), ["", "new", "nvcc"]);
    }
}
