//! The fewest packages of one release that provide some needs.

use std::collections::BTreeSet;

use super::{size::DownloadSize, tree::Tree};
use crate::{
    catalog::{
        Catalog,
        graphs::{ANY_VERSION, Graph, Need},
    },
    types::{
        CudaVersion, InputError, LookupError,
        text::{excerpt, find_nearest},
    },
};

/// Returns the needs whose packages have known versions in `graph`. Only a release has any.
pub fn list_available_needs<'a>(catalog: &'a Catalog, graph: &Graph) -> Vec<&'a Need> {
    let tables = catalog.graph_tables();
    let has_version =
        |name: &String| tables.find_version(graph, name).is_some_and(|it| it != ANY_VERSION);
    let is_available = |need: &&Need| {
        graph.key.is_release()
            && !need.excluded_releases.contains(&graph.key.version)
            && need.packages.iter().all(has_version)
    };
    tables.needs.iter().filter(is_available).collect()
}

/// Returns the need `id`, which is a value of the input `only`, if it is available in `graph`.
pub fn find_need<'a>(
    catalog: &'a Catalog,
    graph: &Graph,
    id: &str,
) -> Result<&'a Need, InputError> {
    let available = list_available_needs(catalog, graph);
    available.iter().copied().find(|need| need.id.eq_ignore_ascii_case(id.trim())).ok_or_else(
        || {
            let (graph, platform) = (graph.key.to_string(), graph.platform);
            let kind = LookupError::UnavailableNeed { id: excerpt(id), graph, platform };
            let choices = find_nearest(id, available.iter().map(|need| need.id.as_str()), 5);
            InputError::new("only", id, kind).with_choices(choices)
        },
    )
}

#[derive(Clone, Debug)]
pub struct MinimalInstall {
    pub cuda: CudaVersion,
    pub needs: Vec<Need>,
    /// Its roots are the packages to request.
    pub tree: Tree,
    /// The package for the whole toolkit, which the size is compared with.
    pub toolkit_name: String,
    pub toolkit_size: DownloadSize,
}

impl MinimalInstall {
    pub fn new(catalog: &Catalog, graph: &Graph, needs: &[&Need]) -> Self {
        let tables = catalog.graph_tables();
        let build_tree =
            |roots: &[&str]| Tree::new(&tables.descriptions, tables.list_packages(graph), roots);
        let names: BTreeSet<_> = needs.iter().flat_map(|need| &need.packages).collect();
        let names: Vec<_> = names.into_iter().map(String::as_str).collect();
        let toolkit_name = catalog.get_conda_toolkit_name(graph.cuda.major);
        Self {
            cuda: graph.cuda,
            needs: needs.iter().copied().cloned().collect(),
            tree: build_tree(&list_independent_roots(&build_tree(&names))),
            toolkit_name: toolkit_name.into(),
            toolkit_size: build_tree(&[toolkit_name]).size(),
        }
    }
}

/// Returns the roots of `tree` that no other root depends on.
fn list_independent_roots(tree: &Tree) -> Vec<&str> {
    let list_roots = || tree.roots().map(|root| root.name());
    let is_independent = |name: &&str| {
        let dependents = tree.extract_dependents(name);
        list_roots().all(|other| other == *name || dependents.find_node(other).is_none())
    };
    list_roots().filter(is_independent).collect()
}

#[cfg(test)]
mod tests {
    use super::{super::tree::tests::create_records, *};
    use crate::catalog::graphs::Descriptions;

    #[test]
    fn transitive_dependency_of_another_root_is_not_requested() {
        let records = create_records(&[("a", "b"), ("b", "c"), ("c", ""), ("d", "")]);
        let tree = Tree::new(&Descriptions::default(), records, &["a", "c", "d"]);
        assert_eq!(list_independent_roots(&tree), ["a", "d"]);
    }
}
