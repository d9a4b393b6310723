//! `cudafit tree`.

use anyhow::Result;
use cudafit_core::{
    api::{
        plan_tree::{self, PlanTreeAnswer, PlanTreeDetail},
        tree::{
            self, Direction, OutlineRow, Selection, Tree, TreeAnswer, TreeComparison, TreeDetail,
        },
    },
    catalog::Catalog,
    types::Status,
};

use crate::{machine_flags::MachineFlags, output::Output, request_flags::RequestFlags};

const EXAMPLES: &str = "\
Examples:
  cudafit tree --framework pytorch --installer pip        the plan that advise gives
  cudafit tree --framework pytorch --against pip          from pip's install to mamba's
  cudafit tree cuda-toolkit=12.9 --needed-by libnvjitlink";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A conda-forge package and a CUDA release, as in cuda-toolkit=12.9, or a framework and its
    /// version [default: the plan that advise gives]
    #[arg(value_name = "NAME=RELEASE", conflicts_with = "RequestFlags")]
    tree: Option<String>,
    /// Invert the tree, to show what depends on this package
    #[arg(long, value_name = "NAME", group = "detail")]
    needed_by: Option<String>,
    /// Show what has changed since another release or, for a plan, another installer or framework
    #[arg(long, value_name = "RELEASE|INSTALLER", group = "detail")]
    against: Option<String>,
    /// Show the smallest install that provides some needs, such as nvcc,cublas,nsight-compute
    #[arg(long, value_name = "NEED", value_delimiter = ',', group = "detail", requires = "tree")]
    only: Vec<String>,
    /// Omit system libraries and host compilers from the text; totals still include them
    #[arg(long)]
    hide_system: bool,
    #[command(flatten)]
    request: RequestFlags,
    #[command(flatten)]
    machine: MachineFlags,
}

pub fn run(catalog: &Catalog, args: Args, output: &mut Output) -> Result<Status> {
    let mut query = args.request.to_query();
    query.set_all("needed-by", &args.needed_by);
    query.set_all("against", &args.against);
    query.push("hide-system", args.hide_system);
    let Some(spec) = &args.tree else {
        let answer =
            plan_tree::query_plan_tree(catalog, &args.machine.collect_inputs(catalog, query)?)?;
        output
            .answer(&answer, |output, answer| print_plan_answer(output, answer, args.hide_system));
        return Ok(answer.plan.verdict.status);
    };
    query.push("tree", spec);
    query.set_all("only", &args.only);
    query.set_all("platform", &args.machine.platform);
    output.answer(&tree::query_tree(catalog, &query)?, |output, answer| {
        print_answer(catalog, output, answer, args.hide_system);
    });
    Ok(Status::Works)
}

fn print_plan_answer(output: &mut Output, answer: &PlanTreeAnswer, hide_system: bool) {
    let plan = &answer.plan;
    output.status(plan.verdict.status, &plan.headline);
    let Some(whole) = &answer.tree else { return output.findings(&plan.verdict.findings) };
    plan.commands.iter().for_each(|line| output.command(line));
    output.heading(whole.format_headline());
    output.line(whole.describe_evidence());
    match &answer.detail {
        PlanTreeDetail::Dependencies => {
            print_tree(output, &whole.tree, Direction::Dependencies, hide_system)
        }
        PlanTreeDetail::Dependents(dependents) => {
            print_root_details(output, &whole.tree, dependents);
            let pins = dependents.roots().filter_map(|root| whole.find_pin(root.name()));
            pins.for_each(|pin| output.line(whole.describe_pin(&pin)));
            print_tree(output, dependents, Direction::Dependents, hide_system);
        }
        PlanTreeDetail::Comparison { before, comparison } => {
            output
                .heading(comparison.format_headline(&before.format_label(), &whole.format_label()));
            print_changes(output, comparison);
        }
    }
}

/// Describes the root of `dependents`, which is a package of `whole`.
fn print_root_details(output: &mut Output, whole: &Tree, dependents: &Tree) {
    for root in dependents.roots() {
        let saving = whole.compute_exclusive_size(root.name());
        output.heading(format_args!("What needs {}", root.name()));
        output.line(format_args!("{} Removing it would save: {saving}", root.summary()));
        for (dependent, range) in whole.list_required_ranges(root.name()) {
            output.line(format!("{dependent} requires {} {range}", root.name()).trim_end());
        }
    }
}

fn print_answer(catalog: &Catalog, output: &mut Output, answer: &TreeAnswer, hide_system: bool) {
    let selection = &answer.selection;
    match &answer.detail {
        TreeDetail::Dependencies => {
            print_summary(catalog, output, selection);
            print_tree(output, &selection.tree, Direction::Dependencies, hide_system);
        }
        TreeDetail::Dependents(dependents) => {
            print_summary(catalog, output, selection);
            print_root_details(output, &selection.tree, dependents);
            print_tree(output, dependents, Direction::Dependents, hide_system);
        }
        TreeDetail::MinimalInstall { install, command } => {
            output.heading(install.format_headline());
            output.command(command);
            install.list_notes().iter().for_each(|note| output.line(note));
            print_tree(output, &install.tree, Direction::Dependencies, hide_system);
        }
        TreeDetail::Comparison { before, comparison } => {
            output.heading(comparison.format_headline(&before.spec(), &selection.spec()));
            print_changes(output, comparison);
        }
    }
}

fn print_summary(catalog: &Catalog, output: &mut Output, selection: &Selection) {
    output.heading(selection.format_headline());
    output.line(selection.describe_evidence());
    if let Some(complete) = selection.find_complete_alternative(catalog) {
        output.line(format_args!("Measured in full: cudafit tree {}", complete.spec()));
    }
}

/// Returns the box-drawing characters that precede each of `rows`.
fn format_prefixes(rows: &[OutlineRow]) -> impl Iterator<Item = String> {
    let mut indents: Vec<&str> = Vec::new();
    rows.iter().map(move |row| {
        let (connector, child_indent) = match (row.path.len(), row.position == row.sibling_count) {
            (1, _) => ("", ""),
            (_, true) => ("└─ ", "   "),
            (_, false) => ("├─ ", "│  "),
        };
        indents.truncate(row.path.len() - 1);
        let prefix = indents.concat() + connector;
        indents.push(child_indent);
        prefix
    })
}

fn print_tree(output: &mut Output, tree: &Tree, direction: Direction, hide_system: bool) {
    output.heading(format_args!("{:>8} {:>10}  package", "own", "total"));
    let rows = tree.list_unique_rows(direction, hide_system);
    let relation =
        if direction == Direction::Dependencies { "also needs" } else { "also needed by" };
    for (row, prefix) in rows.iter().zip(format_prefixes(&rows)) {
        let Some(node) = tree.find_node(row.name()) else { continue };
        let sizes = format!("{:>8} {:>10}", node.own_size(), node.total_size);
        let mut text = format!("{sizes}  {prefix}{} {}", node.name(), node.package.version);
        if let Some(label) = node.package.evidence.label() {
            text += &format!("  [{label}]");
        }
        let omitted = tree.list_omitted_neighbours(row, &rows, direction);
        if !omitted.is_empty() {
            text += &format!("  ({relation} {})", omitted.join(", "));
        }
        output.line(text);
    }
}

fn print_changes(output: &mut Output, comparison: &TreeComparison) {
    comparison.caveat().iter().for_each(|caveat| output.line(caveat));
    for (heading, changes) in comparison.sections() {
        if !changes.is_empty() {
            output.heading(heading);
        }
        for change in changes {
            let (size_change, versions) = (change.format_size_change(), change.format_versions());
            output.line(format_args!("{size_change:>9}  {} {versions}", change.name));
        }
    }
}
