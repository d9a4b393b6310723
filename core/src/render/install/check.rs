//! The command line that checks an install.

use super::Install;
use crate::{render::Shell, resolve::Resolution, rules, types::Installer};

/// Prints "no error" after an empty kernel has run.
const KERNEL: &str = "__global__ void k() {} int main() { k<<<1, 1>>>(); cudaError_t e = cudaGetLastError(); if (!e) e = cudaDeviceSynchronize(); puts(cudaGetErrorString(e)); return e; }";

impl Install<'_> {
    /// Returns one line that launches a kernel if the environment can, and else shows its version.
    pub fn format_check(&self) -> String {
        let Resolution { cuda, conda, pip, .. } = self.resolution;
        let packages =
            self.request.frameworks.iter().map(|it| self.catalog.get_package(&it.framework));
        let checks: Vec<_> = packages.map(|package| package.check.as_str()).collect();
        if !checks.is_empty() {
            return self.get_shell().join(["python", "-c", &checks.join("; ")]);
        }
        if let Some(requirement) = pip.first() {
            let program = if self.get_installer() == Installer::Uv { "uv pip" } else { "pip" };
            return format!("{program} show {}", requirement.name);
        }
        let offer = self.catalog.find_conda_toolkit(self.machine.to_host(), *cuda);
        let nvcc = match offer.filter(|_| !conda.is_empty()) {
            Some(offer) if !offer.is_split() => {
                return format!("{} list {}", self.get_installer(), offer.package);
            }
            // Compiling on Windows also needs Visual Studio, which conda does not install.
            _ if self.get_shell() == Shell::PowerShell => return "nvcc --version".into(),
            Some(_) => "nvcc".into(),
            None => format!("/usr/local/cuda-{cuda}/bin/nvcc"),
        };
        let arch = self.format_arch();
        format!(
            "echo '{KERNEL}' > cudafit-check.cu && {nvcc} -include cstdio -arch={arch} cudafit-check.cu -o cudafit-check && ./cudafit-check"
        )
    }

    fn format_arch(&self) -> String {
        let target =
            match (self.machine.gpus.as_slice(), self.catalog.find_toolkit(self.resolution.cuda)) {
                ([gpu], Some(toolkit)) => {
                    rules::find_compile_target(self.catalog, toolkit, gpu.capability)
                }
                _ => None,
            };
        target.map_or("native".into(), |target| target.to_string())
    }
}
