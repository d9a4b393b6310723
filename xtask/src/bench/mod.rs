//! Times each feature through the binary and the page, and comparable tools in the same run.

mod binary;
mod growth;
mod peers;
mod timing;

use std::{
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::Result;

use crate::{
    serve::{BASE_PATH, StaticServer},
    site,
    support::{self, get_workspace_root},
    tools,
};

const PASTE_PATH: &str = "core/tests/fixtures/h100/collect-env.txt";
const REPORT_PATH: &str = "core/tests/fixtures/reports/h200.json";

#[derive(clap::Args)]
pub struct Args {
    /// Run only this part
    part: Option<Part>,
    /// A large library for `inspect`, such as PyTorch's libtorch_cuda.so
    #[arg(long, value_name = "FILE")]
    library: Option<PathBuf>,
    /// Time the existing dist/ without rebuilding it
    #[arg(long)]
    no_build: bool,
    /// Run only the page benchmarks whose name matches
    #[arg(long, value_name = "REGEX", default_value = "", hide_default_value = true)]
    only: String,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Part {
    /// Whole runs of the binary and of comparable tools
    Binary,
    /// Time and memory on ten times the input
    Growth,
    /// The first answer, each interaction, and large files, in Chromium
    Page,
}

pub fn run(args: Args) -> Result<()> {
    let is_selected = |part| args.part.is_none_or(|only| only == part);
    if is_selected(Part::Binary) {
        binary::run(&build_release_binary(get_workspace_root())?, args.library.as_deref())?;
    }
    if is_selected(Part::Growth) {
        growth::run(&build_release_binary(get_workspace_root())?)?;
    }
    if is_selected(Part::Page) {
        benchmark_page(&args)?;
    }
    Ok(())
}

fn build_release_binary(checkout: &Path) -> Result<PathBuf> {
    let target_directory = checkout.join("target");
    let mut cargo = Command::new("cargo");
    cargo
        .args(["build", "--release", "--locked", "--bin", "cudafit", "--target-dir"])
        .arg(&target_directory);
    support::run_command(cargo.current_dir(checkout))?;
    Ok(target_directory.join("release/cudafit"))
}

fn benchmark_page(args: &Args) -> Result<()> {
    if !args.no_build {
        site::run(site::Args::default())?;
    }
    tools::ensure_npm_packages()?;
    let url =
        StaticServer { directory: site::get_output_directory(), base_path: BASE_PATH, gzip: true }
            .start(0)?;
    let mut node = Command::new("node");
    node.args(["xtask/src/bench/page/main.js", &url, &args.only, PASTE_PATH, REPORT_PATH]);
    node.args(args.library.as_deref().map(std::path::absolute).transpose()?)
        .current_dir(get_workspace_root());
    support::run_command(node.envs(tools::find_chromium()?.map(|path| ("CUDAFIT_BROWSER", path))))
}
