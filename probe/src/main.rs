//! The `cudafit` command: it gathers input, calls the core, and prints the answer.

mod catalog;
mod commands;
mod detect;
mod machine_flags;
mod output;
mod request_flags;

use std::{io, process::ExitCode};

use clap::Parser;
use cudafit_core::types::Status;

use crate::output::Output;

const EXAMPLES: &str = "\
Examples:
  cudafit advise --framework pytorch                      for this machine
  cudafit advise --gpu 'RTX 3090' --driver 535.171.04     for another
  cudafit check --gpu V100 --driver 580 --framework torch==2.8
  cudafit doctor                                          what is wrong here?

Exit codes: 0 works or limited, 1 fails, 2 bad input, 3 unknown.";

/// Tells which CUDA software runs on a machine, and how to install it.
#[derive(Parser)]
#[command(name = "cudafit", version, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
    /// Print JSON instead of text
    #[arg(long, global = true)]
    json: bool,
}

fn main() -> ExitCode {
    let cli = match Cli::try_parse() {
        Ok(cli) => cli,
        Err(help) if !help.use_stderr() => help.exit(),
        // clap quotes an argument without escaping it.
        Err(error) => {
            output::print_diagnostic(error.to_string().trim_end());
            return ExitCode::from(2);
        }
    };
    ExitCode::from(match run_command(cli) {
        Ok(Status::Works | Status::Limited) => 0,
        Ok(Status::Fails) => 1,
        Ok(Status::Unknown) => 3,
        Err(error) => {
            output::print_diagnostic(format_args!("error: {error:#}"));
            2
        }
    })
}

fn run_command(cli: Cli) -> anyhow::Result<Status> {
    let mut output = Output::new(cli.json);
    let status = cli.command.run(&catalog::load_catalog()?, &mut output)?;
    match output.finish() {
        // `cudafit tree | head` is not an error.
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(status),
    }
}
