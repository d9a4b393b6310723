//! Finds the graph for a spec such as `cuda-toolkit=12.9`.

use std::{cmp::Reverse, collections::BTreeSet, sync::Arc};

use super::selection::{Selection, list_graphs, parse_version_parts};
use crate::{
    catalog::{
        Catalog,
        graphs::{Graph, PLATFORMS, PackageGroup, is_in_series},
    },
    types::{
        CudaVersion, InputError, LookupError, ParseError, Platform,
        text::{excerpt, find_nearest},
    },
};

const FIELD: &str = "tree";

/// Parses `NAME=RELEASE`, or `NAME=VERSION[=VARIANT]` for a framework's plan. A partial release
/// selects the best-measured match, and no release selects the newest that was solved. If no release
/// matches, the version is compared with the package's own.
pub fn select_spec(
    catalog: &Catalog,
    spec: &str,
    platform: Platform,
) -> Result<Selection, InputError> {
    if !PLATFORMS.contains(&platform.package_platform()) {
        let kind = LookupError::UnsupportedPlatform(platform);
        return Err(InputError::new("platform", platform.name(), kind).with_choices(PLATFORMS));
    }
    let lowercase = spec.to_ascii_lowercase();
    let parts = lowercase.split(|c: char| c == '=' || c.is_whitespace());
    let mut parts: Vec<_> = parts.map(|part| part.trim_end_matches(['*', '.'])).collect();
    parts.retain(|part| !part.is_empty());
    if parts.first().is_none_or(|part| part.starts_with(|c: char| c.is_ascii_digit())) {
        parts.insert(0, get_toolkit_name(catalog, parts.first().unwrap_or(&"")));
    }
    if parts.len() > 3 {
        let cause = ParseError::Expected("NAME=RELEASE, such as cuda-toolkit=12.9");
        return Err(InputError::from_syntax(FIELD, spec, cause));
    }
    let (name, version) = (resolve_alias(catalog, parts[0]), parts.get(1).copied());
    let mut graphs = list_graphs(catalog, name, platform);
    if let Some(variant) = parts.get(2) {
        graphs.retain(|graph| graph.key.variant.as_deref() == Some(variant));
    }
    match find_graph(catalog, name, version, &graphs) {
        Some(graph) => Ok(Selection::new(catalog, name, graph)),
        None => {
            Err(explain_missing_graph(catalog, spec, name, version, platform.package_platform()))
        }
    }
}

/// Selects the best-measured release of toolkit `cuda`.
pub fn select_toolkit(
    catalog: &Catalog,
    cuda: CudaVersion,
    platform: Platform,
) -> Result<Selection, InputError> {
    let name = catalog.get_conda_toolkit_name(cuda.major);
    let mut graphs = list_graphs(catalog, name, platform);
    graphs.retain(|graph| graph.cuda == cuda);
    match find_best_measured(&graphs) {
        Some(graph) => Ok(Selection::new(catalog, name, graph)),
        None => select_spec(catalog, &format!("{name}={cuda}"), platform),
    }
}

/// Selects the root of `selection` in `release`, which is the value of the input `against`. It can
/// also be a whole spec, as the choices of an error are.
pub fn select_other_release(
    catalog: &Catalog,
    selection: &Selection,
    release: &str,
) -> Result<Selection, InputError> {
    let has_name = release.trim_start().starts_with(char::is_alphabetic) && release.contains('=');
    let spec = match catalog.is_conda_toolkit_name(&selection.name) {
        _ if has_name => release.into(),
        true => format!("{}={release}", get_toolkit_name(catalog, release)),
        false => format!("{}={release}", selection.name),
    };
    select_spec(catalog, &spec, selection.graph.platform)
        .map_err(|error| InputError { field: "against", ..error })
}

/// Returns the package for the whole toolkit of `release`, or of the newest if that is no number.
fn get_toolkit_name<'a>(catalog: &'a Catalog, release: &str) -> &'a str {
    catalog.get_conda_toolkit_name(parse_version_parts(release.trim())[0].unwrap_or(u16::MAX))
}

/// Returns the newest of `graphs` that was solved, or otherwise the newest of those with the most
/// measured packages. `graphs` has the newest first.
fn find_best_measured<'a>(graphs: &[&'a Arc<Graph>]) -> Option<&'a Arc<Graph>> {
    let solved = graphs.iter().find(|graph| graph.is_solved);
    solved.or_else(|| graphs.iter().min_by_key(|graph| Reverse(graph.measured_count))).copied()
}

/// Returns the framework that `name` stands for, unless `name` is itself a package of CUDA.
fn resolve_alias<'a>(catalog: &'a Catalog, name: &'a str) -> &'a str {
    match catalog.graph_tables().descriptions.find(name) {
        Some(description) if description.group != PackageGroup::Framework => name,
        _ => catalog.find_framework(name).map_or(name, |framework| &framework.name),
    }
}

fn find_graph<'a>(
    catalog: &Catalog,
    name: &str,
    version: Option<&str>,
    graphs: &[&'a Arc<Graph>],
) -> Option<&'a Arc<Graph>> {
    let Some(series) = version else {
        return graphs.iter().find(|graph| graph.is_solved).or(graphs.first()).copied();
    };
    let matches_package_version = |graph: &Graph| {
        let own = catalog.graph_tables().find_version(graph, name);
        own.is_some_and(|own| is_in_series(series, own))
    };
    let find_match = |matches: &dyn Fn(&Graph) -> bool| {
        find_best_measured(&graphs.iter().copied().filter(|it| matches(it)).collect::<Vec<_>>())
    };
    find_match(&|graph| is_in_series(series, &graph.key.version))
        .or_else(|| find_match(&matches_package_version))
}

fn explain_missing_graph(
    catalog: &Catalog,
    spec: &str,
    name: &str,
    version: Option<&str>,
    platform: Platform,
) -> InputError {
    let requested = parse_version_parts(version.unwrap_or_default());
    let toolkit = requested[0].map(|major| (major, catalog.get_conda_toolkit_name(major)));
    let (name, kind) = match toolkit {
        Some((major, toolkit)) if toolkit != name && catalog.is_conda_toolkit_name(name) => {
            let (spec, package) = (excerpt(spec), toolkit.into());
            (toolkit, LookupError::WrongToolkitPackage { spec, platform, major, package })
        }
        _ => (name, LookupError::MissingGraph { spec: excerpt(spec), platform }),
    };
    let graphs = list_graphs(catalog, name, platform);
    let is_known_name = catalog.find_framework(name).is_some()
        || catalog.graph_tables().descriptions.find(name).is_some();
    if graphs.is_empty() && !is_known_name {
        return explain_unknown_name(catalog, spec, name, platform);
    }
    let newer_count =
        graphs.partition_point(|it| parse_version_parts(&it.key.version) >= requested);
    let nearest = graphs.iter().skip(newer_count.saturating_sub(2)).take(4);
    InputError::new(FIELD, spec, kind)
        .with_choices(nearest.map(|graph| graph.key.format_spec(name)))
}

fn explain_unknown_name(
    catalog: &Catalog,
    spec: &str,
    name: &str,
    platform: Platform,
) -> InputError {
    let tables = catalog.graph_tables();
    let mut roots = BTreeSet::new();
    for graph in tables.graphs.iter().filter(|graph| graph.platform == platform) {
        match &graph.key.name {
            Some(own) => _ = roots.insert(own.as_str()),
            None => roots.extend(tables.list_package_names(graph)),
        }
    }
    let suffix = spec.split_once('=').map_or_default(|(_, rest)| format!("={}", excerpt(rest)));
    let choices = find_nearest(name, roots, 3).into_iter().map(|root| format!("{root}{suffix}"));
    let kind = LookupError::UnknownPackage { name: excerpt(name), platform };
    InputError::new(FIELD, spec, kind).with_choices(choices)
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;
    use crate::test_support::CatalogBuilder;

    /// The toolkit of 12.10 was not solved, and only 12.10.0 has a measured package.
    fn create_catalog() -> Catalog {
        let graphs = "graph,platform,cuda,solved
            12.1.0,linux-64,12.1,yes
            12.1.1,linux-64,12.1,yes
            12.10.0,linux-64,12.10,
            12.10.1,linux-64,12.10,";
        let packages = "name,version,build,files,depends,constrains,graphs,evidence
            cuda-toolkit,12.10.1,,1;linux-64,,,12.10.1,estimated
            cuda-toolkit,12.10.0,0,1;linux-64,,,12.10.0,
            cuda-toolkit,12.1.1,0,1;linux-64,,,12.1.1,
            cuda-toolkit,12.1.0,0,1;linux-64,libcufft,,12.1.0,
            libcufft,11.0.2.4,0,1;linux-64,,,12.1.0,";
        CatalogBuilder::new()
            .with_table("packages/descriptions.csv", "names,group,summary\ncuda-toolkit,meta,All.")
            .with_table("packages/graphs.csv", graphs)
            .with_table("trees/conda.csv", packages)
            .build()
    }

    #[rstest]
    #[case::newest_solved("", "cuda-toolkit=12.1.1")]
    #[case::whole_version_parts("12.1", "cuda-toolkit=12.1.1")]
    #[case::solved_before_newest("cuda-toolkit=12", "cuda-toolkit=12.1.1")]
    #[case::most_measured("12.10", "cuda-toolkit=12.10.0")]
    #[case::release_with_the_package("libcufft=12.1", "libcufft=12.1.0")]
    #[case::package_version("libcufft=11.0", "libcufft=12.1.0")]
    fn spec_selects_a_release(#[case] spec: &str, #[case] expected: &str) {
        assert_eq!(select_spec(&create_catalog(), spec, Platform::Wsl).unwrap().spec(), expected);
    }

    #[rstest]
    #[case("12.10.0", "cuda-toolkit=12.1.1")]
    #[case("12.1.1", "cuda-toolkit=12.1.0")]
    #[case::oldest("12.1.0", "cuda-toolkit=12.10.1")]
    fn comparison_defaults_to_the_previous_release(#[case] spec: &str, #[case] expected: &str) {
        let catalog = create_catalog();
        let selection = select_spec(&catalog, spec, Platform::Linux64).unwrap();
        assert_eq!(selection.select_previous_release(&catalog).unwrap().spec(), expected);
    }
}
