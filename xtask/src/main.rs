//! Development tasks: `cargo xtask --help` lists them.

mod bench;
mod refresh;
mod serve;
mod site;
mod solvers;
mod support;
mod test;
mod tools;
mod verify;

use anyhow::Result;
use clap::Parser;

#[derive(Parser)]
#[command(name = "cargo xtask", bin_name = "cargo xtask")]
enum Task {
    /// Build the site without optimization and serve it
    Serve(serve::Args),
    /// Build the optimized site into dist/
    Site(site::Args),
    /// Run formatters, linters, tests, a release build and the browser tests
    Test(test::Args),
    /// Update the measured tables
    Refresh(refresh::Args),
    /// Run the generated commands with real solvers and compilers
    Verify(verify::Args),
    /// Benchmark each feature against comparable tools
    Bench(bench::Args),
}

fn main() -> Result<()> {
    match Task::parse() {
        Task::Serve(args) => serve::run(args),
        Task::Site(args) => site::run(args),
        Task::Test(args) => test::run(args),
        Task::Refresh(args) => refresh::run(args),
        Task::Verify(args) => verify::run(args),
        Task::Bench(args) => bench::run(args),
    }
}
