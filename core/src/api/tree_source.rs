//! The Packages view, which shows the tree of a plan or of a package.

use super::{
    list_required_shards,
    plan_tree::{build_other_plan_tree, build_plan_tree},
    tree::list_toolkit_problems,
};
use crate::{
    catalog::Catalog,
    input::{Inputs, InstallRequest, Machine, Query},
    render::Plan,
    resolve::{
        Resolver,
        graph::{
            PlanTree, Selection, TreeSource, find_need, find_root_spec, select_other_release,
            select_toolkit,
        },
    },
    rules,
    types::{CudaVersion, Ecosystem, Finding, InputError, Installer, Platform},
};

/// Maximum number of plans evaluated to find the default of a comparison.
const MAX_DEFAULT_ATTEMPTS: usize = 4;

/// Returns the tree of `plan`, which is the plan for `inputs`, or `None` if it has no command.
pub fn build_plan_source(catalog: &Catalog, inputs: &Inputs, plan: &Plan) -> Option<TreeSource> {
    let request = InstallRequest::from_query(catalog, &inputs.query).ok()?;
    let tree = build_plan_tree(catalog, &inputs.get_install_machine(&request), plan)?;
    Some(TreeSource::Plan { plan: Box::new(tree), inputs: Box::new(inputs.clone()) })
}

fn find_recommended_toolkit(catalog: &Catalog, machine: &Machine) -> Option<CudaVersion> {
    Some(Resolver::new(catalog, machine).resolve(&InstallRequest::default()).ok()?.cuda)
}

/// Returns the spec of the root `name` in the release nearest to that of `current` or, without a
/// tree, to the toolkit that is recommended for `machine`.
pub fn change_root(
    catalog: &Catalog,
    name: &str,
    platform: Platform,
    current: Option<&TreeSource>,
    machine: Option<&Machine>,
) -> String {
    let release = current.and_then(TreeSource::as_package).map(|it| it.graph.key.version.as_str());
    let cuda =
        current.map(TreeSource::cuda).or_else(|| find_recommended_toolkit(catalog, machine?));
    let spec = cuda.and_then(|cuda| find_root_spec(catalog, name, platform, cuda, release));
    spec.unwrap_or_else(|| name.into())
}

/// Returns the package of `source` or, for a plan, the conda-forge toolkit of its CUDA version. A
/// framework can run with a CUDA version that is limited for compiling; the recommended toolkit
/// then replaces it.
pub fn select_release(catalog: &Catalog, source: &TreeSource) -> Result<Selection, InputError> {
    let (plan, machine) = match source {
        TreeSource::Plan { plan, inputs } => (plan, &inputs.machine),
        TreeSource::Package(selection) => return Ok(selection.clone()),
    };
    let is_limited = !plan.summary.releases.is_empty()
        && !list_toolkit_problems(catalog, machine, source.cuda()).is_empty();
    let recommended = is_limited.then(|| find_recommended_toolkit(catalog, machine)).flatten();
    select_toolkit(catalog, recommended.unwrap_or(source.cuda()), source.platform())
}

/// Returns the findings that rule out toolkit `cuda` on `machine`.
pub fn list_toolkit_failures(
    catalog: &Catalog,
    machine: &Machine,
    cuda: CudaVersion,
) -> Vec<Finding> {
    let verdict = rules::check_toolkit(catalog, machine, cuda, &[]);
    verdict.findings.into_iter().filter(|finding| !finding.status.is_usable()).collect()
}

/// Returns the ids in `values`, each of which is a comma-separated list as in `--only`.
pub fn parse_need_ids(values: &[String]) -> Vec<String> {
    let ids = values.iter().flat_map(|value| value.split(',')).map(str::trim);
    ids.filter(|id| !id.is_empty()).map(str::to_ascii_lowercase).collect()
}

/// Returns the error for the first id in `values` that no release has. Its choices replace the
/// whole list that contains the id.
pub fn find_unknown_need(
    catalog: &Catalog,
    selection: &Selection,
    values: &[String],
) -> Option<InputError> {
    let needs = &catalog.graph_tables().needs;
    values.iter().find_map(|value| {
        let ids = parse_need_ids(std::slice::from_ref(value));
        let index = ids.iter().position(|id| needs.iter().all(|need| need.id != *id))?;
        let error = find_need(catalog, &selection.graph, &ids[index]).err()?;
        let replace_id = |choice: &String| {
            [&ids[..index], std::slice::from_ref(choice), &ids[index + 1..]].concat().join(",")
        };
        let choices = error.choices.iter().map(replace_id).collect();
        Some(InputError { value: value.clone(), choices, ..error })
    })
}

/// Returns the shards that [`select_compared_source`] needs in addition to those of `source`.
pub fn list_comparison_shards(
    catalog: &Catalog,
    source: &TreeSource,
    against: &str,
) -> Vec<String> {
    if source.as_package().is_some() {
        return Vec::new();
    }
    let mut query = Query::default();
    query.push("framework", against);
    let repositories = [Catalog::CONDA_SHARD, Catalog::WHEEL_SHARD].map(String::from);
    list_required_shards(catalog, &query).into_iter().chain(repositories).collect()
}

/// A value of `against`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ComparisonOption {
    pub value: String,
    pub label: String,
    /// Whether it can be the default. Newer versions cannot, since they rarely have a command.
    is_default_candidate: bool,
}

impl ComparisonOption {
    fn new(value: impl ToString, label: String, is_default_candidate: bool) -> Self {
        Self { value: value.to_string(), label, is_default_candidate }
    }
}

/// Returns the releases of a package or, for a plan, the other kind of installer and other versions.
pub fn list_comparison_options(catalog: &Catalog, source: &TreeSource) -> Vec<ComparisonOption> {
    match source {
        TreeSource::Plan { plan, inputs } => list_plan_changes(catalog, plan, inputs),
        TreeSource::Package(selection) => (selection.list_releases(catalog).into_iter())
            .map(|it| {
                ComparisonOption::new(it.key.format_spec(&selection.name), it.format_label(), true)
            })
            .collect(),
    }
}

fn list_plan_changes(catalog: &Catalog, plan: &PlanTree, inputs: &Inputs) -> Vec<ComparisonOption> {
    let ecosystem = plan.installer.ecosystem();
    let installer = Installer::from_ecosystem(match ecosystem {
        Ecosystem::Pip => Ecosystem::Conda,
        Ecosystem::Conda => Ecosystem::Pip,
    });
    let mut options =
        vec![ComparisonOption::new(installer, format!("The same request with {installer}"), true)];
    let request = InstallRequest::from_query(catalog, &inputs.query).unwrap_or_default();
    for (package, planned) in request.frameworks.iter().zip(&plan.summary.releases) {
        let framework = &package.framework;
        let builds = catalog.get_builds(framework).iter().filter(|build| {
            build.platform == plan.environment.platform
                && plan.installer.list_ecosystems().contains(&build.ecosystem)
        });
        let mut versions: Vec<_> = builds.map(|build| &build.version).collect();
        versions.dedup();
        options.extend(versions.into_iter().filter(|it| **it != planned.version).map(|version| {
            let value = format!("{}=={version}", framework.name);
            let label = format!("{} {version}", framework.title);
            ComparisonOption::new(value, label, *version < planned.version)
        }));
    }
    if request.frameworks.is_empty() {
        let others = catalog.list_toolkit_versions().rev().filter(|it| *it != plan.summary.cuda);
        options.extend(others.map(|cuda| {
            ComparisonOption::new(cuda, format!("CUDA {cuda}"), cuda < plan.summary.cuda)
        }));
    }
    options
}

/// The two trees of a comparison.
#[derive(Clone, Debug, PartialEq)]
pub struct ComparedSources {
    /// The value of `against` that selects `other`.
    pub against: String,
    pub other: TreeSource,
    pub current: TreeSource,
}

/// Selects the tree that `against` names, or a default if it is empty. `Ok(None)` if there is no
/// default. If `against` gives no plan but names a toolkit release, it is compared with the
/// toolkit of [`select_release`].
pub fn select_compared_source(
    catalog: &Catalog,
    source: &TreeSource,
    against: &str,
) -> Result<Option<ComparedSources>, InputError> {
    let compare_releases = || {
        let current = select_release(catalog, source)?;
        let other = match against {
            "" => current.select_previous_release(catalog),
            release => Some(select_other_release(catalog, &current, release)?),
        };
        Ok(other.map(|other| ComparedSources {
            against: other.spec(),
            other: TreeSource::Package(other),
            current: TreeSource::Package(current),
        }))
    };
    let TreeSource::Plan { plan, inputs } = source else { return compare_releases() };
    let compare_plans = |against: &str| {
        let other = build_other_plan_tree(catalog, inputs, against)?;
        let is_different = other != **plan;
        let other = TreeSource::Plan { plan: Box::new(other), inputs: inputs.clone() };
        let compared = ComparedSources { against: against.into(), other, current: source.clone() };
        Ok::<_, InputError>((compared, is_different))
    };
    if against.is_empty() {
        let options = list_plan_changes(catalog, plan, inputs).into_iter();
        let candidates = options.filter(|it| it.is_default_candidate).take(MAX_DEFAULT_ATTEMPTS);
        let mut results = candidates.filter_map(|option| compare_plans(&option.value).ok());
        return Ok(results.find(|(_, is_different)| *is_different).map(|(compared, _)| compared));
    }
    match compare_plans(against) {
        Ok((compared, _)) => Ok(Some(compared)),
        Err(error) => compare_releases().map_err(|_| error),
    }
}
