//! The tree of the plan that `advise` gives. Each function needs the shards of [`list_tree_shards`].

use super::context::advise_with_context;
use crate::{
    catalog::Catalog,
    input::{Inputs, InstallRequest, Machine, find_requested_framework},
    render::Plan,
    resolve::graph::{PlanTree, Tree, TreeComparison},
    types::{Ecosystem, InputError, Installer, LookupError, text::excerpt},
};

/// The answer of `cudafit tree` for a machine and a request. It serializes as the command's JSON.
#[derive(Clone, Debug)]
pub struct PlanTreeAnswer {
    pub plan: Plan,
    /// `None` if the plan has no command.
    pub tree: Option<PlanTree>,
    pub detail: PlanTreeDetail,
}

#[derive(Clone, Debug)]
pub enum PlanTreeDetail {
    Dependencies,
    /// The packages that depend on the root of this tree.
    Dependents(Tree),
    Comparison {
        before: Box<PlanTree>,
        comparison: TreeComparison,
    },
}

/// Returns the shards that the tree of `plan` needs. A comparison can need both repositories.
pub fn list_tree_shards(plan: &Plan) -> Vec<&'static str> {
    let conda = (plan.installer.ecosystem() == Ecosystem::Conda).then_some(Catalog::CONDA_SHARD);
    let wheels = plan.uses_pip().then_some(Catalog::WHEEL_SHARD);
    [Catalog::GRAPH_SHARD].into_iter().chain(conda).chain(wheels).collect()
}

/// Returns the tree of the commands of `plan`, or `None` if it has none. `machine` is the one that
/// `plan` was made for.
pub fn build_plan_tree(catalog: &Catalog, machine: &Machine, plan: &Plan) -> Option<PlanTree> {
    let resolution = plan.resolution.as_ref().filter(|_| !plan.commands.is_empty())?;
    let mut tree = PlanTree::new(catalog, machine, resolution, plan.installer);
    // A sum of many sizes is equal to the byte only if the packages are the same.
    let measured_size = tree.tree.size().exact().filter(|_| !tree.tree.size().is_estimate());
    let verified =
        plan.verified.as_ref().filter(|it| it.size.is_some() && it.size == measured_size);
    tree.solved_date = verified.map(|verified| verified.date.clone());
    Some(tree)
}

/// Returns the plan for `inputs`, and its tree.
pub fn plan_with_tree(
    catalog: &Catalog,
    inputs: &Inputs,
) -> Result<(Plan, Option<PlanTree>), InputError> {
    let plan = advise_with_context(catalog, inputs)?.plan;
    let machine = inputs.get_install_machine(&InstallRequest::from_query(catalog, &inputs.query)?);
    let tree = build_plan_tree(catalog, &machine, &plan);
    Ok((plan, tree))
}

/// Returns the tree for `inputs` with one change. `against` is an installer, a requirement on a
/// requested framework, or a version of the first framework or else of the toolkit.
pub fn build_other_plan_tree(
    catalog: &Catalog,
    inputs: &Inputs,
    against: &str,
) -> Result<PlanTree, InputError> {
    let mut other = inputs.clone();
    let mut frameworks: Vec<String> = inputs.query.all("framework").map(String::from).collect();
    let find_framework = |text: &str| find_requested_framework(catalog, text);
    if against.parse::<Installer>().is_ok() {
        other.query.set("installer", against);
    } else if let Some(named) = find_framework(against) {
        let index = frameworks.iter().position(|it| find_framework(it) == Some(named)).unwrap_or(0);
        frameworks.splice(index..frameworks.len().min(index + 1), [against.into()]);
    } else if let Some(first) = frameworks.first().and_then(|first| find_framework(first)) {
        frameworks[0] = format!("{}=={}", first.name, against.trim().trim_start_matches('='));
    } else {
        other.query.set("toolkit", against);
    }
    other.query.set_all("framework", frameworks);
    let report = |kind| InputError::new("against", against, kind);
    let (plan, tree) = plan_with_tree(catalog, &other)
        .map_err(|_| report(LookupError::InvalidPlanChange(excerpt(against))))?;
    tree.ok_or_else(|| report(LookupError::PlanWithoutCommand { headline: plan.headline }))
}

/// Reads the request, `hide-system`, and one of `against` and `needed-by`.
pub fn query_plan_tree(catalog: &Catalog, inputs: &Inputs) -> Result<PlanTreeAnswer, InputError> {
    let (plan, tree) = plan_with_tree(catalog, inputs)?;
    let query = &inputs.query;
    let detail = match (&tree, query.get("against"), query.get("needed-by")) {
        (Some(after), Some(against), _) => {
            let before = Box::new(build_other_plan_tree(catalog, inputs, against)?);
            let comparison =
                TreeComparison::new(&before.tree, &after.tree, query.is_enabled("hide-system"));
            PlanTreeDetail::Comparison { before, comparison }
        }
        (Some(whole), None, Some(name)) => {
            let node = whole.tree.require_node("needed-by", name, &whole.format_label())?;
            PlanTreeDetail::Dependents(whole.tree.extract_dependents(node.name()))
        }
        _ => PlanTreeDetail::Dependencies,
    };
    Ok(PlanTreeAnswer { plan, tree, detail })
}
