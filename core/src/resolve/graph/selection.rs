//! The tree of one root in one of the catalog's graphs, and the same root in other graphs.

use std::{cmp::Reverse, sync::Arc};

use super::{
    assemble::assemble_packages,
    tree::{Node, Tree},
};
use crate::{
    catalog::{
        Catalog,
        graphs::{Graph, PackageEvidence},
        repository::TargetEnvironment,
    },
    types::{Ecosystem, GlibcVersion, InputError, Platform, PythonVersion},
};

/// The glibc of the host that the refresh solves for.
const GRAPH_GLIBC: GlibcVersion = GlibcVersion::new(2, 36);
/// No conda package has a condition on the environment's Python.
const UNUSED_PYTHON: PythonVersion = PythonVersion::new(3, 12);

#[derive(Clone, Debug)]
pub struct Selection {
    /// The root package, or the framework of a plan.
    pub name: String,
    pub graph: Arc<Graph>,
    pub tree: Tree,
}

/// `name` and `graph` determine `tree`.
impl PartialEq for Selection {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name && self.graph == other.graph
    }
}

/// Returns the sort key of `version`. A part that is not a number is `None`.
pub(super) fn parse_version_parts(version: &str) -> Vec<Option<u16>> {
    version.split('.').map(|part| part.parse().ok()).collect()
}

/// Returns the graphs of `platform` that have the root `name`, the newest first. A package's own
/// graph precedes that of its release.
pub(super) fn list_graphs<'a>(
    catalog: &'a Catalog,
    name: &str,
    platform: Platform,
) -> Vec<&'a Arc<Graph>> {
    let tables = catalog.graph_tables();
    let of_platform = tables.graphs.iter().filter(|it| it.platform == platform.package_platform());
    let mut graphs: Vec<_> = of_platform.filter(|graph| tables.has_root(graph, name)).collect();
    graphs.sort_by_cached_key(|graph| {
        Reverse((parse_version_parts(&graph.key.version), !graph.key.is_release(), graph.cuda))
    });
    graphs
}

impl Selection {
    /// `graph` must have the root `name`. A plan needs [`Catalog::CONDA_SHARD`].
    pub(super) fn new(catalog: &Catalog, name: &str, graph: &Arc<Graph>) -> Self {
        let tables = catalog.graph_tables();
        let Graph { plan_requirements: requirements, platform, .. } = &**graph;
        let (packages, roots) = if graph.key.is_plan() {
            let environment = TargetEnvironment {
                platform: *platform,
                python: UNUSED_PYTHON,
                glibc: GRAPH_GLIBC,
            };
            let packages = assemble_packages(catalog, Ecosystem::Conda, requirements, &environment);
            (packages, requirements.iter().map(|it| it.name.as_str()).collect())
        } else {
            (tables.list_packages(graph), vec![name])
        };
        let tree = Tree::new(&tables.descriptions, packages, &roots);
        Self { name: name.into(), graph: Arc::clone(graph), tree }
    }

    /// The value of `tree` that selects it.
    pub fn spec(&self) -> String {
        self.graph.key.format_spec(&self.name)
    }

    /// Returns one graph for each release that has the same root, the newest first.
    pub fn list_releases<'a>(&self, catalog: &'a Catalog) -> Vec<&'a Arc<Graph>> {
        let mut graphs = list_graphs(catalog, &self.name, self.graph.platform);
        graphs.dedup_by_key(|&mut graph| (&graph.key.version, &graph.key.variant));
        graphs
    }

    /// Returns the default release for a comparison: the newest older one that was solved, or
    /// otherwise any other.
    pub fn select_previous_release(&self, catalog: &Catalog) -> Option<Self> {
        let releases = self.list_releases(catalog);
        let mut older = releases.iter().skip_while(|graph| ***graph != self.graph).skip(1);
        let solved = older.clone().find(|graph| graph.is_solved);
        let other = || releases.iter().find(|graph| ***graph != self.graph);
        Some(Self::new(catalog, &self.name, solved.or_else(|| older.next()).or_else(other)?))
    }

    /// If a package of this tree is not measured, returns a solved tree of the same CUDA version.
    pub fn find_complete_alternative(&self, catalog: &Catalog) -> Option<Self> {
        if self.is_measured() {
            return None;
        }
        let graphs = list_graphs(catalog, &self.name, self.graph.platform).into_iter();
        graphs
            .filter(|graph| graph.cuda == self.graph.cuda && graph.is_solved)
            .map(|graph| Self::new(catalog, &self.name, graph))
            .find(Self::is_measured)
    }

    fn is_measured(&self) -> bool {
        self.tree.nodes().all(|node| node.package.evidence == PackageEvidence::Solved)
    }

    /// Returns the package `name`, which is the value of the input `field`.
    pub fn find_node(&self, field: &'static str, name: &str) -> Result<&Node, InputError> {
        self.tree.require_node(field, name, &self.spec())
    }
}
