//! A fake machine in a temporary directory.

use std::{
    collections::BTreeMap,
    fs,
    os::unix::fs::symlink,
    path::{Path, PathBuf},
    process::{Command, Output},
};

use serde_json::Value;
use tempfile::TempDir;

pub const DRIVER: &str = "580.178.04";

pub struct FakeMachine {
    root: TempDir,
    variables: BTreeMap<String, String>,
}

impl FakeMachine {
    /// One H100 with a working driver.
    pub fn with_h100() -> Self {
        let machine = Self { root: TempDir::new().unwrap(), variables: BTreeMap::new() };
        machine
            .with_variable("CUDAFIT_ROOT", "@")
            .with_variable("PATH", "@/bin")
            .with_variable("HOME", "@/home/someone")
            .with_variable("LD_LIBRARY_PATH", "@/driver")
            .with_nvml(DRIVER, &[])
            .with_libcuda("driver", DRIVER)
    }

    /// The libraries are installed, but no kernel driver responds.
    pub fn without_driver() -> Self {
        Self::with_h100().with_variable("nvmlInit_v2", "9").with_variable("cuInit", "100")
    }

    /// Sets a variable, with `@` for the machine's root.
    pub fn with_variable(mut self, name: &str, value: &str) -> Self {
        let value = value.replace('@', self.get_path("").to_str().unwrap().trim_end_matches('/'));
        self.variables.insert(name.into(), value);
        self
    }

    pub fn get_path(&self, path: &str) -> PathBuf {
        self.root.path().canonicalize().unwrap().join(path)
    }

    fn prepare_path(&self, path: &str) -> PathBuf {
        let path = self.get_path(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::remove_file(&path).ok();
        path
    }

    pub fn with_file(self, path: &str, contents: impl AsRef<[u8]>) -> Self {
        fs::write(self.prepare_path(path), contents).unwrap();
        self
    }

    pub fn with_symlink(self, path: &str, target: &str) -> Self {
        symlink(target, self.prepare_path(path)).unwrap();
        self
    }

    /// A child process writes the file, since a file that this process has open for writing cannot
    /// be executed.
    pub fn with_program(self, path: &str, script: &str) -> Self {
        let write = r#"printf '#!/bin/sh\n%s\n' "$1" > "$0" && chmod +x "$0""#;
        let status = Command::new("sh")
            .args(["-c", write])
            .arg(self.prepare_path(path))
            .arg(script)
            .status();
        assert!(status.unwrap().success());
        self
    }

    pub fn with_nvml(self, version: &str, flags: &[&str]) -> Self {
        self.with_driver_library("nvml.c", "driver/libnvidia-ml.so", version, flags)
    }

    pub fn with_libcuda(self, directory: &str, version: &str) -> Self {
        self.with_driver_library("libcuda.c", &format!("{directory}/libcuda.so"), version, &[])
    }

    fn with_driver_library(self, source: &str, stem: &str, version: &str, flags: &[&str]) -> Self {
        let file = format!("{stem}.{version}");
        let target = self.get_path(&file);
        self.with_library(source, &file, flags)
            .with_symlink(&format!("{stem}.1"), target.to_str().unwrap())
    }

    pub fn with_library(self, source: &str, path: &str, flags: &[&str]) -> Self {
        let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/probe/fakes").join(source);
        let file = self.prepare_path(path);
        let mut cc = Command::new("cc");
        cc.args(["-shared", "-fPIC", "-o"]).arg(&file).arg(source).args(flags);
        assert!(cc.status().unwrap().success());
        self
    }

    pub fn run(&self, arguments: &[&str]) -> Output {
        let mut cudafit = Command::new(env!("CARGO_BIN_EXE_cudafit"));
        cudafit.env_clear().envs(&self.variables).current_dir(self.get_path(""));
        cudafit.args(arguments).output().unwrap()
    }

    pub fn capture_stdout(&self, arguments: &[&str]) -> String {
        String::from_utf8(self.run(arguments).stdout).unwrap()
    }

    pub fn read_report(&self) -> Value {
        serde_json::from_str(&self.capture_stdout(&["probe", "--json"])).unwrap()
    }
}

/// Returns `field` of each entry in `list`.
pub fn pluck_field(list: &Value, field: &str) -> Value {
    list.as_array().into_iter().flatten().map(|entry| entry[field].clone()).collect()
}
