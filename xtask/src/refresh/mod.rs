//! Updates the measured tables.

mod builds;
mod markers;
mod packages;
mod symbols;
mod wheels;

use anyhow::Result;
pub use wheels::list_recorded_wheel_solves;

use crate::support::run_subtasks;

#[derive(clap::Args)]
pub struct Args {
    /// The tables to update [default: all]
    #[command(subcommand)]
    subtask: Option<Subtask>,
}

#[derive(clap::Subcommand)]
enum Subtask {
    /// Framework builds
    Builds(builds::Args),
    /// conda-forge package graphs
    Packages(packages::Args),
    /// Library versions and the functions that they export
    Symbols(symbols::Args),
    /// The sizes and dependencies of the wheels that pip plans install
    Wheels(wheels::Args),
}

pub fn run(args: Args) -> Result<()> {
    match args.subtask {
        Some(Subtask::Builds(args)) => builds::run(args),
        Some(Subtask::Packages(args)) => packages::run(args),
        Some(Subtask::Symbols(args)) => symbols::run(args),
        Some(Subtask::Wheels(args)) => wheels::run(args),
        None => run_subtasks(&[
            ("builds", || builds::run(Default::default())),
            ("packages", || packages::run(Default::default())),
            ("symbols", || symbols::run(Default::default())),
            ("wheels", || wheels::run(Default::default())),
        ]),
    }
}
