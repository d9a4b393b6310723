//! `cudafit setup`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use cudafit_core::{
    api,
    catalog::Catalog,
    input::{
        Query, paste,
        setup::{self, Topic},
    },
    render::guide::{Candidate, Guide, Step},
    types::Status,
};

use crate::{detect, machine_flags::MachineFlags, output::Output};

#[derive(clap::Args)]
pub struct Args {
    /// What to set up
    #[arg(value_parser = create_topic_parser(), ignore_case = true)]
    guide: Topic,
    /// The toolkit, or one release of it [default: the best fit]
    #[arg(long, value_name = "X.Y[.Z]")]
    toolkit: Option<String>,
    /// The Linux distribution [default: this machine's, else Ubuntu]
    #[arg(long, value_name = "ubuntu24.04")]
    distro: Option<String>,
    /// Which of NVIDIA's installers to use [default: network; on Windows, local]
    #[arg(long, value_name = "network|local|runfile")]
    method: Option<String>,
    /// A framework that the machine is for; repeat it for several
    #[arg(long, value_name = "NAME[==VERSION]")]
    framework: Vec<String>,
    /// The installer of the frameworks, as for `advise`
    #[arg(long)]
    installer: Option<String>,
    /// Install cuDNN too, or choose an image that includes it
    #[arg(long)]
    with_cudnn: bool,
    /// The shell whose variables are set [default: bash; on Windows, powershell]
    #[arg(long, value_name = "bash|zsh|fish|powershell")]
    shell: Option<String>,
    /// The kind of container image [default: base with a framework, else devel]
    #[arg(long, value_name = "base|runtime|devel")]
    image: Option<String>,
    /// A cluster's CUDA module; repeat it for several
    #[arg(long, value_name = "cuda/12.4.1")]
    module: Vec<String>,
    /// The output of `module avail`, from a file or from standard input
    #[arg(long, value_name = "FILE|-")]
    modules: Option<PathBuf>,
    #[command(flatten)]
    machine: MachineFlags,
}

fn create_topic_parser() -> impl TypedValueParser<Value = Topic> {
    PossibleValuesParser::new(Topic::ALL.iter().map(|topic| topic.name()))
        .try_map(|name| name.parse::<Topic>())
}

pub fn run(catalog: &Catalog, args: Args, output: &mut Output) -> Result<Status> {
    let mut question = Query::default();
    for (name, value) in [
        ("toolkit", &args.toolkit),
        ("distro", &args.distro),
        ("method", &args.method),
        ("installer", &args.installer),
        ("shell", &args.shell),
        ("image", &args.image),
    ] {
        question.set_all(name, value);
    }
    question.set_all("framework", &args.framework);
    question.set_all("with-cudnn", args.with_cudnn.then_some("1"));
    let pasted = args.modules.as_deref().map(|path| read_modules(catalog, path)).transpose()?;
    question.set_all(setup::MODULE, args.module.iter().chain(pasted.iter().flatten()));
    let guide = api::setup(catalog, args.guide, &args.machine.collect_inputs(catalog, question)?)?;
    output.answer(&guide, print_guide);
    Ok(guide.verdict.status)
}

fn read_modules(catalog: &Catalog, path: &Path) -> Result<Vec<String>> {
    Ok(setup::parse_pasted_modules(catalog, &detect::read_limited(path, paste::MAX_BYTES)?)?)
}

fn print_guide(output: &mut Output, guide: &Guide) {
    output.status(guide.verdict.status, &guide.headline);
    output.findings(&guide.verdict.findings);
    for (step, number) in guide.steps.iter().zip(1..) {
        match step.is_optional {
            true => output.heading(format_args!("Optional: {}", step.title)),
            false => output.heading(format_args!("{number}. {}", step.title)),
        }
        print_step(output, step);
    }
    print_candidates(output, &guide.candidates);
}

fn print_step(output: &mut Output, step: &Step) {
    if !step.description.is_empty() {
        output.line(&step.description);
    }
    if let Some(file) = &step.file {
        output.line(format_args!("Save as {}:", file.name));
        file.text.lines().for_each(|line| output.command(line));
        output.line("Then:");
    }
    step.commands.iter().for_each(|command| output.command(command));
    if !step.expected_output.is_empty() {
        output.line(format_args!("Expect: {}", step.expected_output));
    }
}

fn print_candidates(output: &mut Output, candidates: &[Candidate]) {
    let Some(width) = candidates.iter().map(|candidate| candidate.name.len()).max() else { return };
    output.heading("All candidates (select one with --toolkit)");
    for candidate in candidates {
        let line =
            format!("{:width$}  {}", candidate.name, candidate.format_reason().unwrap_or_default());
        output.status(candidate.verdict.status, line.trim_end());
    }
}
