//! Runs the commands that cudafit prints with the real solvers and compilers.

pub mod cases;
mod compile;
mod imports;
mod plans;
mod trees;

use anyhow::Result;

use crate::support::run_subtasks;

#[derive(clap::Args)]
pub struct Args {
    /// [default: plans, trees and compile]
    #[command(subcommand)]
    part: Option<Part>,
}

#[derive(clap::Subcommand)]
enum Part {
    /// Solve the install commands with micromamba and uv
    Plans(plans::Args),
    /// Compare assembled package trees with the solutions of micromamba and uv
    Trees(trees::Args),
    /// Install each release from PyPI and import it, which downloads hundreds of gigabytes
    Imports(imports::Args),
    /// Compile and link with the printed flags
    Compile(compile::Args),
}

pub fn run(args: Args) -> Result<()> {
    match args.part {
        Some(Part::Plans(args)) => plans::run(args),
        Some(Part::Trees(args)) => trees::run(args),
        Some(Part::Imports(args)) => imports::run(args),
        Some(Part::Compile(args)) => compile::run(args),
        None => run_subtasks(&[
            ("plans", || plans::run(Default::default())),
            ("trees", || trees::run(Default::default())),
            ("compile", || compile::run(Default::default())),
        ]),
    }
}
