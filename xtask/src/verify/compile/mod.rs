//! Runs the commands of `cudafit setup build`, unchanged, with real toolkits.

mod toolkit;

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use cudafit_core::{
    api,
    catalog::Catalog,
    input::{Inputs, Query, binary::read_library, setup::Topic},
    render::guide::Guide,
    types::{CudaVersion, text::format_list},
};

use self::toolkit::Toolkit;
use crate::support::compile_catalog;

const SAXPY: &str = include_str!("saxpy.cu");
const LIBRARY: &str = include_str!("library.cu");
const CMAKE_LISTS: &str = "\
cmake_minimum_required(VERSION 3.18)
project(saxpy CUDA)
add_executable(saxpy saxpy.cu)
";

const TOOLKITS: [CudaVersion; 2] = [CudaVersion::new(12, 8), CudaVersion::new(13, 1)];
/// The suffix of each machine's saxpy executable, and its query. Libraries are linked for the first.
const MACHINES: [(&str, &str); 3] = [
    ("h100", "gpu=H100&driver=580"),
    ("mixed", "gpu=T4&gpu=A100&gpu=RTX+4090&gpu=RTX+5090&driver=620"),
    ("unnamed", ""),
];

#[derive(clap::Args, Default)]
pub struct Args {
    /// A toolkit to install from conda-forge; repeat it for several [default: 12.8 and 13.1]
    #[arg(long, value_name = "X.Y", value_parser = |text: &str| text.parse::<CudaVersion>())]
    toolkit: Vec<CudaVersion>,
    /// Keep the toolkits in this directory and reuse them; each takes about 7 GB
    #[arg(long, value_name = "DIRECTORY")]
    toolkits_in: Option<PathBuf>,
    /// Copy each saxpy executable to this directory, to be run on a GPU
    #[arg(long, value_name = "DIRECTORY")]
    keep: Option<PathBuf>,
}

pub fn run(args: Args) -> Result<()> {
    let catalog = &compile_catalog()?;
    let temporary_directory = tempfile::tempdir()?;
    let directory =
        std::path::absolute(args.toolkits_in.as_deref().unwrap_or(temporary_directory.path()))?;
    let toolkits = if args.toolkit.is_empty() { &TOOLKITS[..] } else { &args.toolkit };
    for cuda in toolkits {
        let toolkit = Toolkit::install(&directory, *cuda)?;
        for (name, machine) in MACHINES {
            let output_path =
                args.keep.as_ref().map(|keep| keep.join(format!("saxpy-{cuda}-{name}")));
            compile_saxpy(
                &toolkit,
                &create_guide(catalog, machine, *cuda)?,
                output_path.as_deref(),
            )?;
        }
        link_libraries(&toolkit, &create_guide(catalog, MACHINES[0].1, *cuda)?)?;
    }
    Ok(())
}

fn create_guide(catalog: &Catalog, machine: &str, cuda: CudaVersion) -> Result<Guide> {
    let query = Query::parse(&format!("{machine}&toolkit={cuda}"));
    Ok(api::setup(catalog, Topic::Build, &Inputs::merge(catalog, &query, Vec::new())?)?)
}

/// nvcc and CMake must both build, and put the same GPU code into the program.
fn compile_saxpy(toolkit: &Toolkit, guide: &Guide, output_path: Option<&Path>) -> Result<()> {
    let directory = tempfile::tempdir()?;
    let directory = directory.path();
    fs::write(directory.join("saxpy.cu"), SAXPY)?;
    fs::write(directory.join("CMakeLists.txt"), CMAKE_LISTS)?;
    for id in ["check", "nvcc", "cmake"] {
        let step =
            guide.find_step(id).with_context(|| format!("no {id} step: {}", guide.headline))?;
        step.commands.iter().try_for_each(|command| toolkit.run_line(directory, command, ""))?;
    }
    let [nvcc_targets, cmake_targets] =
        ["saxpy", "build/saxpy"].map(|program| format_targets(&directory.join(program)));
    let (nvcc_targets, cmake_targets) = (nvcc_targets?, cmake_targets?);
    ensure!(
        guide.headline.ends_with(&format!(" for {nvcc_targets}.")),
        "nvcc built {nvcc_targets}, but the guide says: {}",
        guide.headline
    );
    ensure!(cmake_targets == nvcc_targets, "CMake built {cmake_targets}, and nvcc {nvcc_targets}");
    if let Some(file) = output_path {
        fs::create_dir_all(file.parent().context("the output path has no parent directory")?)?;
        fs::copy(directory.join("saxpy"), file)?;
    }
    Ok(())
}

fn format_targets(program: &Path) -> Result<String> {
    let binary = read_library(&fs::read(program)?)?;
    Ok(format_list(binary.code.count_fatbins_by_target().keys(), "and"))
}

fn link_libraries(toolkit: &Toolkit, guide: &Guide) -> Result<()> {
    let directory = tempfile::tempdir()?;
    fs::write(directory.path().join("app.cu"), LIBRARY)?;
    for step in &guide.steps {
        for command in step.commands.iter().filter(|command| command.contains(" app.cu ")) {
            match toolkit.find_missing_package(command) {
                Some(package) => {
                    println!("skipped  {}: conda-forge has no {package}: {command}", toolkit.cuda)
                }
                None => {
                    toolkit.run_line(directory.path(), command, &format!("-w -DUSE_{}", step.id))?
                }
            }
        }
    }
    Ok(())
}
