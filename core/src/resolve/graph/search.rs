//! Lists the usual roots, and finds packages by name or description.

use std::{cmp::Reverse, collections::BTreeSet};

use super::{selection::list_graphs, source::TreeSource};
use crate::{
    catalog::{Catalog, graphs::PackageGroup},
    types::{CudaVersion, Platform, text::find_nearest},
};

const MAX_HITS: usize = 12;
const MAX_SUGGESTIONS: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RootCategory {
    Group(PackageGroup),
    /// Earlier names of the package for a whole toolkit.
    OlderToolkits,
    Plans,
}

/// Returns the names to offer as roots on `platform`, by category.
pub fn list_root_categories(
    catalog: &Catalog,
    platform: Platform,
) -> Vec<(RootCategory, Vec<String>)> {
    let (tables, platform) = (catalog.graph_tables(), platform.package_platform());
    let list_group = |group| {
        let members = tables.descriptions.list_members(group, platform);
        (RootCategory::Group(group), members.map(|it| it.name().to_owned()).collect())
    };
    let list_graph_names = |is_plan: bool| {
        let keys = tables.graphs.iter().filter(|it| it.platform == platform).map(|it| &it.key);
        let names = keys.filter(|key| key.is_plan() == is_plan).filter_map(|key| key.name.clone());
        names.collect::<BTreeSet<_>>().into_iter()
    };
    let is_older_toolkit = |name: &String| {
        catalog.is_conda_toolkit_name(name) && name != catalog.newest_conda_toolkit_name()
    };
    let mut categories: Vec<(_, Vec<_>)> = vec![
        list_group(PackageGroup::Meta),
        list_group(PackageGroup::Standalone),
        (RootCategory::OlderToolkits, list_graph_names(false).filter(is_older_toolkit).collect()),
        (RootCategory::Plans, list_graph_names(true).collect()),
    ];
    categories.retain(|(_, names)| !names.is_empty());
    categories
}

/// Returns the spec of the root `name` in `release` if it is there. Otherwise it is that of the
/// newest CUDA version up to `cuda`, or else of the oldest.
pub fn find_root_spec(
    catalog: &Catalog,
    name: &str,
    platform: Platform,
    cuda: CudaVersion,
    release: Option<&str>,
) -> Option<String> {
    let graphs = list_graphs(catalog, name, platform);
    let same_release =
        graphs.iter().find(|it| it.cuda == cuda && Some(it.key.version.as_str()) == release);
    let allowed = graphs.iter().filter(|graph| graph.cuda <= cuda);
    let newest = allowed.min_by_key(|graph| (Reverse(graph.cuda), !graph.is_solved));
    let oldest = graphs.iter().min_by_key(|graph| (graph.cuda, !graph.is_solved));
    Some(same_release.or(newest).or(oldest)?.key.format_spec(name))
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SearchHit {
    pub name: String,
    pub group: PackageGroup,
    /// `None` if the catalog does not describe the package.
    pub description: Option<String>,
    /// If false, the package is outside the tree, and can be the root of another.
    pub is_in_tree: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SearchResults {
    /// The best first.
    pub hits: Vec<SearchHit>,
    /// Nothing matched, so `hits` holds the most similar names.
    pub is_approximate: bool,
}

fn contains_word(text: &str, word: &str) -> bool {
    text.as_bytes().windows(word.len()).any(|window| window.eq_ignore_ascii_case(word.as_bytes()))
}

impl TreeSource {
    /// Returns the packages whose name or description contains every word of `text`.
    pub fn search_packages(&self, catalog: &Catalog, text: &str) -> SearchResults {
        let words: Vec<_> = text.split_whitespace().collect();
        let matches_word = |hit: &SearchHit, word: &str| {
            hit.description.iter().chain([&hit.name]).any(|text| contains_word(text, word))
        };
        let (mut hits, others): (Vec<_>, Vec<_>) = (self.list_search_candidates(catalog))
            .partition(|hit| words.iter().all(|word| matches_word(hit, word)));
        if hits.is_empty() {
            let names = others.iter().map(|hit| hit.name.as_str());
            let nearest = find_nearest(text.trim(), names, MAX_SUGGESTIONS).into_iter();
            let hits = nearest.filter_map(|name| others.iter().find(|hit| hit.name == name));
            return SearchResults { hits: hits.cloned().collect(), is_approximate: true };
        }
        hits.sort_by_key(|hit| {
            let matches_name = words.iter().all(|word| contains_word(&hit.name, word));
            (!matches_name, !hit.is_in_tree, hit.name.len())
        });
        hits.truncate(MAX_HITS);
        SearchResults { hits, is_approximate: false }
    }

    /// Returns the packages of the tree, then the usual roots and the other described packages of
    /// its CUDA version.
    fn list_search_candidates(&self, catalog: &Catalog) -> impl Iterator<Item = SearchHit> {
        let tables = catalog.graph_tables();
        let in_tree = self.tree().nodes().map(|node| SearchHit {
            name: node.name().into(),
            group: node.group,
            description: node.description.clone(),
            is_in_tree: true,
        });
        let releases = tables.graphs.iter().filter(|graph| {
            graph.key.is_release() && (graph.cuda, graph.platform) == (self.cuda(), self.platform())
        });
        let members = releases.flat_map(|graph| tables.list_package_names(graph));
        let described = members.filter(|name| tables.descriptions.find(name).is_some());
        let roots = list_root_categories(catalog, self.platform()).into_iter().flat_map(|it| it.1);
        let mut names: BTreeSet<_> = described.map(String::from).chain(roots).collect();
        names.retain(|name| self.tree().find_node(name).is_none());
        let others = names.into_iter().map(|name| {
            let description = tables.descriptions.find(&name);
            SearchHit {
                group: description.map_or(PackageGroup::Framework, |it| it.group),
                description: description.map(|it| it.summary.clone()),
                is_in_tree: false,
                name,
            }
        });
        in_tree.chain(others)
    }
}
