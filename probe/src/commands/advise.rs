//! `cudafit advise`.

use anyhow::Result;
use cudafit_core::{
    api::{self, Advice},
    catalog::Catalog,
    render::{Plan, Step},
    types::{Status, text},
};

use crate::{machine_flags::MachineFlags, output::Output, request_flags::RequestFlags};

const EXAMPLES: &str = "\
Examples:
  cudafit advise --framework pytorch
  cudafit advise --gpu 3090 --driver 535.171.04 --python 3.12 --with-cudnn
  cudafit advise --gpu V100 --gpu H100 --driver 580 --framework torch --framework jax --installer uv --file";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    request: RequestFlags,
    /// Print the installer's file instead of its commands
    #[arg(long)]
    file: bool,
    #[command(flatten)]
    machine: MachineFlags,
}

pub fn run(catalog: &Catalog, args: Args, output: &mut Output) -> Result<Status> {
    let inputs = args.machine.collect_inputs(catalog, args.request.to_query())?;
    let advice = api::advise_with_context(catalog, &inputs)?;
    output.answer(&advice, |output, advice| match &advice.plan.file {
        Some(file) if args.file => output.line(file.text.trim_end()),
        _ => {
            print_advice(output, advice, inputs.query.get("framework").is_some());
            if args.file {
                // `> environment.yml` must not receive the reasons why there is no file.
                output.divert();
            }
        }
    });
    Ok(advice.plan.verdict.status)
}

fn print_advice(output: &mut Output, advice: &Advice, has_frameworks: bool) {
    let plan = &advice.plan;
    output.status(plan.verdict.status, &plan.headline);
    output.findings(&plan.verdict.findings);
    print_install(output, plan);
    if let Some(other) = &advice.alternative {
        output.heading(format_args!("With {} instead", other.installer));
        output.status(other.verdict.status, &other.headline);
        other.commands.iter().for_each(|line| output.command(line));
    }
    output.heading(if has_frameworks {
        "Toolkits, for compiling your own code"
    } else {
        "Toolkits"
    });
    for run in advice.toolkits.chunk_by(|a, b| a.reason() == b.reason() && a.status == b.status) {
        let (first, last) = (&run[0], &run[run.len() - 1]);
        let recommended = advice
            .recommended_toolkit
            .filter(|cuda| (first.version..=last.version).contains(cuda) && !has_frameworks);
        let mark = recommended.map_or_default(|cuda| format!(" ({cuda} is recommended)"));
        output.status(
            first.status,
            format_args!(
                "{:12}  {}{mark}",
                text::format_span(first.version, last.version),
                first.reason()
            ),
        );
    }
    if !advice.summary.is_empty() {
        output.line(advice.summary.join(" "));
    }
}

fn print_install(output: &mut Output, plan: &Plan) {
    if plan.verify.is_empty() {
        return;
    }
    plan.steps.before.iter().for_each(|step| print_step(output, step));
    if let Some(file) = plan.file.as_ref().filter(|_| plan.needs_file) {
        file.text.lines().for_each(|line| output.command(line));
    }
    if !plan.commands.is_empty() {
        output.heading(format_args!(
            "Install{}",
            plan.verified.as_ref().map_or_default(|verified| format!(" ({verified})"))
        ));
    }
    plan.commands.iter().for_each(|line| output.command(line));
    plan.steps.after.iter().for_each(|step| print_step(output, step));
    output.heading("Check it");
    output.command(&plan.verify);
}

fn print_step(output: &mut Output, step: &Step) {
    output.heading(&step.title);
    step.link.iter().chain(&step.commands).for_each(|line| output.command(line));
}
