//! Compares assembled trees with the real solvers, for plans whose solves no refresh recorded.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, ensure};
use cudafit_core::{
    catalog::Catalog,
    render::Plan,
    resolve::graph::{PlanTree, get_target_environment},
    rules,
    types::{Ecosystem, Installer, Requirement},
};
use rayon::prelude::*;

use super::cases::{Case, list_machines_on_all_platforms, plan_cases};
use crate::{
    refresh::list_recorded_wheel_solves,
    solvers::{Outcome, Solution, conda, uv},
    support::compile_catalog,
};

const MIN_PLAN_COUNT: usize = 40;
/// The share of the names of both package sets that are in each.
const MIN_NAME_AGREEMENT: f64 = 0.95;
const MAX_SIZE_ERROR: f64 = 0.05;

/// Each has several frameworks, or a Python version or cuDNN that the framework's own plan lacks.
const REQUESTS: [&str; 16] = [
    "framework=pytorch&framework=jax",
    "framework=pytorch&framework=jax&framework=cupy&python=3.12",
    "framework=onnxruntime&framework=pytorch",
    "framework=rapids&framework=pytorch",
    "framework=tensorflow&framework=jax",
    "framework=cupy&framework=numba&python=3.11",
    "framework=cupy&framework=onnxruntime&python=3.14",
    "framework=vllm&framework=bitsandbytes",
    "framework=pytorch==2.5&framework=cupy&python=3.10",
    "framework=pytorch==2.10&framework=numba",
    "framework=cupy&with-cudnn",
    "framework=numba&with-cudnn&python=3.13",
    "framework=pytorch&python=3.12",
    "framework=tensorflow&python=3.11",
    "framework=jax==0.6&python=3.11",
    "framework=pycuda&framework=cupy",
];

#[derive(clap::Args, Default)]
pub struct Args {
    /// The number of plans to solve for each request and installer, spread over the machines
    /// [default: 4]
    #[arg(long, value_name = "COUNT")]
    plans_per_request: Option<usize>,
    /// Verify only the plans of this installer: uv or micromamba
    #[arg(long)]
    installer: Option<Installer>,
    /// Queries to verify instead of the default set, as for `verify plans`
    queries: Vec<String>,
}

/// The differences between a tree and the solution of the same commands.
#[derive(Debug, PartialEq)]
struct Comparison {
    name_agreement: f64,
    /// Relative to the solution's size.
    size_error: f64,
    /// `+name` for a package of the tree alone, and `-name` for one of the solution alone.
    differences: Vec<String>,
}

impl Comparison {
    /// Each map has the size of each package by its name.
    fn new(assembled: &BTreeMap<&str, u64>, solved: &BTreeMap<&str, u64>) -> Self {
        let added = assembled.keys().filter(|it| !solved.contains_key(*it));
        let missing = solved.keys().filter(|it| !assembled.contains_key(*it));
        let differences: Vec<_> =
            added.map(|it| format!("+{it}")).chain(missing.map(|it| format!("-{it}"))).collect();
        let name_count = assembled.keys().chain(solved.keys()).collect::<BTreeSet<_>>().len();
        let sum_sizes = |sizes: &BTreeMap<&str, u64>| sizes.values().sum::<u64>() as f64;
        Self {
            name_agreement: 1.0 - differences.len() as f64 / name_count as f64,
            size_error: sum_sizes(assembled) / sum_sizes(solved) - 1.0,
            differences,
        }
    }

    fn is_within_limits(&self) -> bool {
        self.name_agreement >= MIN_NAME_AGREEMENT && self.size_error.abs() <= MAX_SIZE_ERROR
    }
}

pub fn run(args: Args) -> Result<()> {
    const DEFAULT_PLANS_PER_REQUEST: usize = 4;
    let catalog = &compile_catalog()?;
    let is_default_set = args.queries.is_empty();
    let cases = if is_default_set {
        let installers =
            args.installer.map_or(vec![Installer::Uv, Installer::Micromamba], |it| vec![it]);
        list_cases(
            catalog,
            &installers,
            args.plans_per_request.unwrap_or(DEFAULT_PLANS_PER_REQUEST),
        )?
    } else {
        plan_cases(catalog, args.queries)?
    };
    let results: Vec<_> =
        cases.par_iter().map(|case| verify_case(catalog, case)).collect::<Result<_>>()?;
    let comparisons: Vec<_> = results.into_iter().flatten().collect();
    let (count, skipped_count) = (comparisons.len(), cases.len() - comparisons.len());
    let failed_count = comparisons.iter().filter(|it| !it.is_within_limits()).count();
    let min_agreement = comparisons.iter().map(|it| it.name_agreement).fold(1.0, f64::min) * 100.0;
    let max_error = comparisons.iter().map(|it| it.size_error.abs()).fold(0.0, f64::max) * 100.0;
    println!("{count} compared, {failed_count} failed, {skipped_count} skipped");
    println!(
        "names agree by at least {min_agreement:.1}%, sizes differ by at most {max_error:.2}%"
    );
    ensure!(failed_count == 0, "{failed_count} trees differ from their solutions");
    ensure!(count >= MIN_PLAN_COUNT || !is_default_set, "fewer than {MIN_PLAN_COUNT} plans solved");
    Ok(())
}

/// Returns up to `count` distinct plans for each request and each of `installers`. None needs an
/// index other than PyPI, and none is a solve that `cargo xtask refresh wheels` records.
fn list_cases(catalog: &Catalog, installers: &[Installer], count: usize) -> Result<Vec<Case>> {
    let recorded = list_recorded_wheel_solves(catalog)?;
    let machines = list_machines_on_all_platforms(catalog);
    let (mut selected, mut keys) = (Vec::new(), BTreeSet::new());
    for (installer, request) in
        installers.iter().flat_map(|it| REQUESTS.map(|request| (it, request)))
    {
        let queries = machines.iter().map(|it| format!("{it}&{request}&installer={installer}"));
        let mut cases = plan_cases(catalog, queries.collect())?;
        cases.retain(|Case { machine, resolution, .. }| {
            let is_recorded = resolution.conda.is_empty()
                && recorded.contains(&(
                    get_target_environment(machine, resolution),
                    format_specs(&resolution.pip),
                ));
            let key = (machine.platform, Plan::format_solver_specs(machine, resolution));
            resolution.indexed.is_empty() && !is_recorded && keys.insert(key)
        });
        let step = cases.len().div_ceil(count.max(1)).max(1);
        selected.extend(cases.into_iter().step_by(step));
    }
    Ok(selected)
}

fn format_specs(requirements: &[Requirement]) -> Vec<String> {
    requirements.iter().map(Requirement::to_string).collect()
}

/// Prints the result. Returns `None` if the index has no solution.
fn verify_case(catalog: &Catalog, case: &Case) -> Result<Option<Comparison>> {
    let Case { query, machine, resolution, installer, .. } = case;
    let plan_tree = PlanTree::new(catalog, machine, resolution, *installer);
    let Ok(solution) = solve_case(catalog, case, plan_tree.environment)? else {
        println!("skipped   {query}\n    this index has no solution");
        return Ok(None);
    };
    let nodes = plan_tree.tree.nodes();
    let comparison = Comparison::new(
        &nodes.map(|node| (node.name(), node.package.size.unwrap_or(0))).collect(),
        &solution.values().map(|record| (record.name.as_str(), record.size)).collect(),
    );
    let status = if comparison.is_within_limits() { "verified" } else { "FAILED  " };
    let (agreement, error) = (comparison.name_agreement * 100.0, comparison.size_error * 100.0);
    let details =
        [format!("names {agreement:.1}%, size {error:+.2}%"), comparison.differences.join(" ")];
    println!("{status}  {query}\n    {}", details.join(" ").trim_end());
    Ok(Some(comparison))
}

fn solve_case(catalog: &Catalog, case: &Case, host: uv::Host) -> Result<Outcome> {
    let Case { machine, resolution, installer, .. } = case;
    let mut outcomes = Vec::new();
    if !resolution.pip.is_empty() {
        outcomes.push(uv::solve(&format_specs(&resolution.pip), &[], host)?);
    }
    // This comes last, since pip keeps a package that conda installed.
    if installer.ecosystem() == Ecosystem::Conda {
        let requirements = resolution.list_conda_requirements(machine);
        let specs: Vec<_> = requirements.iter().map(Requirement::to_conda_spec).collect();
        let max_cuda = rules::max_cuda_version(catalog, machine).unwrap_or(resolution.cuda);
        outcomes.push(conda::solve(&specs, host.platform, host.glibc, max_cuda)?);
    }
    let solutions: Result<Vec<Solution>, String> = outcomes.into_iter().collect();
    Ok(solutions.map(|solutions| solutions.into_iter().flatten().collect()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn added_and_missing_packages_both_lower_the_agreement() {
        let assembled = [("a", 90), ("b", 30), ("c", 5)].into();
        let comparison = Comparison::new(&assembled, &[("a", 90), ("b", 9), ("d", 1)].into());
        let differences = vec!["+c".into(), "-d".into()];
        assert_eq!(comparison, Comparison { name_agreement: 0.5, size_error: 0.25, differences });
        assert!(!comparison.is_within_limits());
    }
}
