//! `cudafit completions`.

use anyhow::Result;
use clap::CommandFactory;
use clap_complete::Shell;
use cudafit_core::types::Status;

use crate::{Cli, output::Output};

const EXAMPLES: &str = "\
Examples:
  source <(cudafit completions bash)                       in ~/.bashrc
  cudafit completions fish > ~/.config/fish/completions/cudafit.fish
  cudafit completions powershell | Out-String | Invoke-Expression";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    shell: Shell,
}

pub fn run(args: Args, output: &mut Output) -> Result<Status> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "cudafit", &mut script);
    let answer = serde_json::json!({ "script": String::from_utf8(script)?.trim_end() });
    output.answer(&answer, |output, answer| output.line(answer["script"].as_str().unwrap_or("")));
    Ok(Status::Works)
}
