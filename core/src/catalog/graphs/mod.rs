//! conda-forge's package graphs: one for each CUDA release and platform, and one for each
//! framework build's plan.
//!
//! A shard holds a release's graph as a finished list of packages. Of a plan it holds only the
//! requirements, from which the tree is assembled.

mod compile;
mod descriptions;
mod key;
mod needs;
mod recipes;
mod records;

use std::sync::Arc;

pub use descriptions::{Description, Descriptions, Explanation, PackageGroup};
pub use key::{GraphKey, PLATFORMS};
pub use needs::Need;
pub use recipes::{Recipe, RecipeMember, Recipes};
pub use records::{ANY_VERSION, PackageEvidence, PackageRecord};
use serde::{Deserialize, Serialize};

use self::records::RecordStore;
use super::{Catalog, source::TableReader};
use crate::types::{CudaVersion, Platform, Requirement};

/// The empty package that pins an environment to one CUDA version.
pub const CUDA_VERSION_PACKAGE: &str = "cuda-version";

/// Whether `version` is `series` or continues it, as in conda's `=`: 12.1 has 12.1.1, not 12.10.
pub fn is_in_series(series: &str, version: &str) -> bool {
    version.strip_prefix(series).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

/// A set of packages that can be installed together, each in one version.
#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Graph {
    pub key: GraphKey,
    pub platform: Platform,
    pub cuda: CudaVersion,
    /// Whether a solver installed the whole toolkit, or the package or plan that `key` names.
    pub is_solved: bool,
    /// The number of the toolkit's packages in it that are measured.
    pub measured_count: usize,
    /// The specs of a plan. Empty for other graphs.
    pub plan_requirements: Vec<Requirement>,
    pub source: String,
    /// Indices into the shard's records, in order of package name. Empty for a plan.
    record_indices: Vec<usize>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct GraphShard {
    pub descriptions: Descriptions,
    pub explanations: Vec<Explanation>,
    pub needs: Vec<Need>,
    pub graphs: Vec<Arc<Graph>>,
    records: RecordStore,
}

impl GraphShard {
    pub(super) fn read(reader: &mut TableReader) -> Self {
        let descriptions = Descriptions::read(reader);
        // Only the refresh uses recipes. They are read here to validate them.
        Recipes::read(reader, &descriptions);
        let (graphs, records) = compile::read_graphs(reader, &descriptions);
        Self {
            explanations: descriptions::read_explanations(reader),
            needs: needs::read_needs(reader, &descriptions),
            descriptions,
            graphs,
            records,
        }
    }

    /// Returns the packages of `graph`, in order of name.
    pub fn list_packages(&self, graph: &Graph) -> Vec<PackageRecord> {
        graph.record_indices.iter().map(|index| self.records.get_record(*index)).collect()
    }

    /// Returns the names of the packages of `graph`, in order.
    pub fn list_package_names<'a>(&'a self, graph: &Graph) -> impl Iterator<Item = &'a str> {
        graph.record_indices.iter().map(|index| self.records.get_name(*index))
    }

    /// Returns the version of the package `name` in `graph`, which can be [`ANY_VERSION`].
    pub fn find_version(&self, graph: &Graph, name: &str) -> Option<&str> {
        let indices = &graph.record_indices;
        let position = indices.binary_search_by_key(&name, |index| self.records.get_name(*index));
        Some(self.records.get_version(indices[position.ok()?]))
    }

    /// Whether `graph` can give a tree whose root is `name`.
    pub fn has_root(&self, graph: &Graph, name: &str) -> bool {
        match &graph.key.name {
            Some(own) => own == name,
            None => self.find_version(graph, name).is_some(),
        }
    }
}

impl Catalog {
    /// Returns the name of conda-forge's package for a whole toolkit of CUDA `major`.
    pub fn get_conda_toolkit_name(&self, major: u16) -> &str {
        let offers = &self.base.conda_toolkits;
        let offer = offers.iter().rfind(|offer| offer.cuda.major <= major).or(offers.first());
        offer.map_or_default(|offer| offer.package.as_str())
    }

    /// The name of conda-forge's package for the newest toolkit.
    pub fn newest_conda_toolkit_name(&self) -> &str {
        self.get_conda_toolkit_name(u16::MAX)
    }

    /// Whether `name` is conda-forge's package for a whole toolkit of any version.
    pub fn is_conda_toolkit_name(&self, name: &str) -> bool {
        self.base.conda_toolkits.iter().any(|offer| offer.package == name)
    }
}
