//! One module for each subcommand.

mod advise;
mod check;
mod completions;

mod tree;

mod components;

mod probe;

mod doctor;

mod inspect;

mod setup;

use anyhow::Result;
use cudafit_core::{catalog::Catalog, types::Status};

use crate::output::Output;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Show the toolkits that fit, and the commands that install a plan
    Advise(advise::Args),
    /// Check one framework build or one toolkit
    Check(check::Args),
    /// Show the package tree of a plan or of a conda-forge package, with sizes
    Tree(tree::Args),
    /// Show the library versions inside toolkit releases
    Components(components::Args),
    /// Read this machine and write a report
    Probe(probe::Args),
    /// Find what is wrong, from a report, pasted output or this machine
    Doctor(doctor::Args),
    /// List the GPU code in a wheel, shared library or executable
    Inspect(inspect::Args),
    /// Show the steps that set up a driver, toolkit, build, module or container
    Setup(setup::Args),
    /// Print a completion script for a shell
    Completions(completions::Args),
}

impl Command {
    /// The status sets the exit code; an error is bad input.
    pub fn run(self, catalog: &Catalog, output: &mut Output) -> Result<Status> {
        match self {
            Self::Advise(args) => advise::run(catalog, args, output),
            Self::Check(args) => check::run(catalog, args, output),
            Self::Tree(args) => tree::run(catalog, args, output),
            Self::Components(args) => components::run(catalog, args, output),
            Self::Probe(args) => probe::run(catalog, args, output),
            Self::Doctor(args) => doctor::run(catalog, args, output),
            Self::Inspect(args) => inspect::run(catalog, args, output),
            Self::Setup(args) => setup::run(catalog, args, output),
            Self::Completions(args) => completions::run(args, output),
        }
    }
}
