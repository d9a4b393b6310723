//! `cudafit tree` and the Packages view. Every function needs [`Catalog::GRAPH_SHARD`].

pub use crate::resolve::graph::*;
use crate::{
    catalog::{Catalog, graphs::Need},
    input::{Machine, Query},
    rules,
    types::{CudaVersion, Finding, InputError, Status},
};

/// The answer of `cudafit tree`. It serializes as the command's JSON.
#[derive(Clone, Debug)]
pub struct TreeAnswer {
    pub selection: Selection,
    pub detail: TreeDetail,
}

#[derive(Clone, Debug)]
pub enum TreeDetail {
    /// The whole tree of the selection.
    Dependencies,
    /// The packages that depend on the root of this tree.
    Dependents(Tree),
    MinimalInstall {
        install: MinimalInstall,
        command: String,
    },
    Comparison {
        before: Selection,
        comparison: TreeComparison,
    },
}

/// Reads `tree`, `platform`, `hide-system`, and one of `against`, `only` and `needed-by`.
pub fn query_tree(catalog: &Catalog, query: &Query) -> Result<TreeAnswer, InputError> {
    let platform = query.parse_value("platform")?.unwrap_or_default();
    let selection = select_spec(catalog, query.get("tree").unwrap_or_default(), platform)?;
    // `Query::get` skips a blank value, which must be an error here, not the whole tree.
    let list_values =
        |name: &'static str| query.pairs().filter(move |pair| pair.0 == name).map(|pair| pair.1);
    let detail = if let Some(release) = list_values("against").last() {
        let before = select_other_release(catalog, &selection, release)?;
        let hide_system = query.is_enabled("hide-system");
        let comparison = TreeComparison::new(&before.tree, &selection.tree, hide_system);
        TreeDetail::Comparison { before, comparison }
    } else if list_values("only").next().is_some() {
        let needs = list_values("only").map(|id| find_need(catalog, &selection.graph, id));
        let needs: Vec<_> = needs.collect::<Result<_, _>>()?;
        let install = MinimalInstall::new(catalog, &selection.graph, &needs);
        TreeDetail::MinimalInstall { command: install.format_command(platform), install }
    } else if let Some(name) = list_values("needed-by").last() {
        let node = selection.find_node("needed-by", name)?;
        TreeDetail::Dependents(selection.tree.extract_dependents(node.name()))
    } else {
        TreeDetail::Dependencies
    };
    Ok(TreeAnswer { selection, detail })
}

/// Splits the needs `ids` into those that `selection`'s release provides and the others.
pub fn partition_needs<'a>(
    catalog: &'a Catalog,
    selection: &Selection,
    ids: &[String],
) -> (Vec<&'a Need>, Vec<&'a Need>) {
    let available = list_available_needs(catalog, &selection.graph);
    let requested = catalog.graph_tables().needs.iter().filter(|need| ids.contains(&need.id));
    requested.partition(|need| available.contains(need))
}

/// Returns the findings on toolkit `cuda` for `machine`, or none if it works there. A solver accepts
/// an install whatever the GPU is.
pub fn list_toolkit_problems(
    catalog: &Catalog,
    machine: &Machine,
    cuda: CudaVersion,
) -> Vec<Finding> {
    let verdict = rules::check_toolkit(catalog, machine, cuda, &[]);
    if verdict.status_given_input() == Status::Works { Vec::new() } else { verdict.findings }
}
