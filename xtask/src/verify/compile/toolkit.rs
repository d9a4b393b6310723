//! A real toolkit from conda-forge, with the libraries that the guide links.

use std::{
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result};
use cudafit_core::types::CudaVersion;

use crate::{solvers::conda, support::capture_stdout, tools::MICROMAMBA};

const TOOLS: [&str; 3] = ["cuda-nvcc", "cmake", "make"];
const LIBRARIES: [&str; 7] =
    ["cublas", "cufft", "cusparse", "cusolver", "curand", "npp", "nvjitlink"];

pub struct Toolkit {
    pub cuda: CudaVersion,
    prefix: PathBuf,
}

impl Toolkit {
    pub fn install(directory: &Path, cuda: CudaVersion) -> Result<Self> {
        let toolkit = Self { cuda, prefix: directory.join(cuda.to_string()) };
        println!("Installing CUDA {cuda} in {}", toolkit.prefix.display());
        let shared_packages = LIBRARIES.map(|library| format!("lib{library}-dev"));
        let subcommand = if toolkit.prefix.exists() { "install" } else { "create" };
        capture_stdout(
            toolkit.create_micromamba_command(subcommand)?.args(TOOLS).args(shared_packages),
        )?;
        let static_packages = LIBRARIES.map(|library| format!("lib{library}-static"));
        for package in static_packages.iter().map(String::as_str).chain(["cuda-culibos-static"]) {
            // Not every toolkit or mirror has each of these. A link that needs one is reported as skipped.
            capture_stdout(toolkit.create_micromamba_command("install")?.arg(package)).ok();
        }
        Ok(toolkit)
    }

    fn create_micromamba_command(&self, subcommand: &str) -> Result<Command> {
        let mut command = conda::create_command(subcommand)?;
        command.arg("--prefix").arg(&self.prefix).arg(format!("cuda-version={}", self.cuda));
        Ok(command)
    }

    /// Returns the package of a static library that `command` links and that is not installed. A
    /// library that an installed package lacks is an error in `command`, which the linker reports.
    pub fn find_missing_package(&self, command: &str) -> Option<String> {
        let command = command.to_ascii_lowercase();
        let is_absent = |archive: &str| {
            let files = walkdir::WalkDir::new(self.prefix.join("targets"))
                .max_depth(3)
                .into_iter()
                .flatten();
            !files.map(|file| file.file_name().to_ascii_lowercase()).any(|name| name == archive)
        };
        let is_missing = |library: &&str| {
            let stem = if *library == "npp" { "nppc" } else { library };
            command.contains(&format!("-l{stem}_static"))
                && is_absent(&format!("lib{stem}_static.a"))
        };
        let culibos = (command.contains("-lculibos") && is_absent("libculibos.a"))
            .then(|| "cuda-culibos-static".into());
        LIBRARIES
            .into_iter()
            .find(is_missing)
            .map(|library| format!("lib{library}-static"))
            .or(culibos)
    }

    /// Runs `line` with bash in the activated environment.
    pub fn run_line(&self, directory: &Path, line: &str, nvcc_flags: &str) -> Result<()> {
        let mut command = MICROMAMBA.create_command()?;
        command.args(["run", "--prefix"]).arg(&self.prefix).args(["bash", "-c", line]);
        capture_stdout(command.current_dir(directory).env("NVCC_APPEND_FLAGS", nvcc_flags))
            .with_context(|| format!("under CUDA {}: {line}", self.cuda))?;
        println!("ok       {}: {line}", self.cuda);
        Ok(())
    }
}
