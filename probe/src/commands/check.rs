//! `cudafit check`.

use anyhow::Result;
use cudafit_core::{api, catalog::Catalog, input::Query, types::Status};

use crate::{machine_flags::MachineFlags, output::Output};

const EXAMPLES: &str = "\
Examples:
  cudafit check --framework torch==2.8
  cudafit check --gpu 'GTX 1080 Ti' --driver 580 --framework torch==2.8 --cuda 12.6
  cudafit check --gpu H100 --driver 580 --toolkit 13.2 --target compute_80";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The framework to check
    #[arg(long, value_name = "NAME[==VERSION]", required_unless_present = "toolkit")]
    framework: Option<String>,
    /// Its CUDA version [default: what a plain install selects]
    #[arg(long, value_name = "X[.Y]", requires = "framework")]
    cuda: Option<String>,
    /// pip, conda-forge, or the discontinued channel pytorch [default: pip]
    #[arg(long, requires = "framework")]
    from: Option<String>,
    /// The toolkit to check
    #[arg(long, value_name = "X.Y")]
    toolkit: Option<String>,
    /// Code that it compiles: sm_90 is only a cubin, compute_90 only PTX; repeat it for several
    #[arg(long, requires = "toolkit", conflicts_with = "framework")]
    target: Vec<String>,
    #[command(flatten)]
    machine: MachineFlags,
}

pub fn run(catalog: &Catalog, args: Args, output: &mut Output) -> Result<Status> {
    let mut question = Query::default();
    question.set_all("target", &args.target);
    for (name, value) in [
        ("framework", &args.framework),
        ("cuda", &args.cuda),
        ("from", &args.from),
        ("toolkit", &args.toolkit),
    ] {
        question.set_all(name, value);
    }
    let result =
        api::check_with_context(catalog, &args.machine.collect_inputs(catalog, question)?)?;
    output.answer(&result, |output, result| {
        output.status(result.verdict.status, &result.subject);
        output.findings(&result.verdict.findings);
    });
    Ok(result.verdict.status)
}
