//! Comparable tools, configured to run offline.

use std::{
    env, fs,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result};

use super::timing::create_command;
use crate::{
    support::{self, capture_stdout, get_cache_directory},
    tools::{MICROMAMBA, UV},
};

const ENV_DOCTOR: &str = "env-doctor==0.3.5";
const CUOBJDUMP: &str = "cuda-cuobjdump=12.9";

/// Prints what uv and env-doctor query from nvidia-smi, for an RTX 3090 on driver 535.
const MOCK_SMI: &str = r#"#!/bin/sh
case "$*" in
  *driver_version*) echo 535.171.04 ;;
  *query-gpu*) echo "NVIDIA GeForce RTX 3090, 24576, 8.6" ;;
  *) echo "| NVIDIA-SMI 535.171.04   Driver Version: 535.171.04   CUDA Version: 12.2 |" ;;
esac
"#;

pub struct Peers {
    directory: PathBuf,
}

impl Peers {
    pub fn new() -> Result<Self> {
        let directory = get_cache_directory()?.join("peers");
        fs::create_dir_all(directory.join("mock"))?;
        let smi = directory.join("mock/nvidia-smi");
        fs::write(&smi, MOCK_SMI)?;
        support::run_command(Command::new("chmod").arg("+x").arg(smi))?;
        Ok(Self { directory })
    }

    /// Returns the Python of a virtual environment with env-doctor, which is created on first use.
    fn ensure_python(&self) -> Result<PathBuf> {
        let environment = self.directory.join("python");
        let python = environment.join("bin/python");
        if !environment.join("bin/env-doctor").exists() {
            support::run_command(
                UV.create_command()?.args(["venv", "--quiet", "--clear"]).arg(&environment),
            )?;
            support::run_command(
                UV.create_command()?
                    .args(["pip", "install", "--quiet", ENV_DOCTOR, "--python"])
                    .arg(&python),
            )?;
        }
        Ok(python)
    }

    fn add_mock_to_path(&self, mut command: Command) -> Result<Command> {
        let path = env::var_os("PATH").unwrap_or_default();
        command.env(
            "PATH",
            env::join_paths(
                [self.directory.join("mock")].into_iter().chain(env::split_paths(&path)),
            )?,
        );
        Ok(command)
    }

    /// Offline, uv exits after it selects the index, so its time is a lower bound.
    pub fn create_uv_command(&self) -> Result<Command> {
        let mut uv = create_command(
            &UV.ensure_installed()?,
            "pip install --dry-run --offline --torch-backend=auto torch --python",
        )?;
        uv.arg(self.ensure_python()?);
        self.add_mock_to_path(uv)
    }

    /// env-doctor downloads its tables from GitHub unless `HOME` has a recent copy.
    pub fn create_env_doctor_command(&self) -> Result<Command> {
        let python = self.ensure_python()?;
        let site_packages = capture_stdout(&mut create_command(
            &python,
            "-c 'import sysconfig; print(sysconfig.get_path(\"purelib\"))'",
        )?)?;
        let tables = Path::new(site_packages.trim()).join("env_doctor/data");
        for (table, copy) in [
            ("compatibility.json", ".env_doctor_cache.json"),
            ("inference_engines.json", ".env_doctor_engines_cache.json"),
        ] {
            fs::write(self.directory.join(copy), fs::read(tables.join(table))?)?;
        }
        let mut doctor = create_command(&python.with_file_name("env-doctor"), "install torch")?;
        doctor.env("HOME", &self.directory);
        self.add_mock_to_path(doctor)
    }

    pub fn create_micromamba_command(&self, arguments: &str) -> Result<Command> {
        let mut micromamba = create_command(
            &MICROMAMBA.ensure_installed()?,
            &format!("{arguments} --override-channels -c conda-forge"),
        )?;
        micromamba.env("MAMBA_ROOT_PREFIX", &self.directory).env("CONDA_OVERRIDE_CUDA", "12.9");
        Ok(micromamba)
    }

    pub fn create_cuobjdump_command(&self, library: &Path) -> Result<Command> {
        let prefix = self.directory.join("cuobjdump");
        let program = prefix.join("bin/cuobjdump");
        if !program.exists() {
            support::run_command(
                self.create_micromamba_command(&format!("create --yes --quiet {CUOBJDUMP}"))?
                    .arg("--prefix")
                    .arg(&prefix),
            )?;
        }
        let mut dump = create_command(&program, "--list-elf")?;
        dump.arg(library);
        Ok(dump)
    }

    /// Returns a command for a `program` on PATH, if it exits successfully.
    pub fn create_host_command(program: &str, arguments: &str) -> Result<Command> {
        let mut command = create_command(
            &which::which(program).with_context(|| format!("{program} is not on PATH"))?,
            arguments,
        )?;
        capture_stdout(&mut command).ok().context("it fails on this machine")?;
        Ok(command)
    }
}
