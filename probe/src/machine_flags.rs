//! The flags that describe a machine, shared by every command that checks one.

use std::path::{Path, PathBuf};

use anyhow::Result;
use cudafit_core::{
    catalog::Catalog,
    input::{Inputs, Query, report::Report, site},
};

use crate::detect;

#[derive(clap::Args)]
#[command(next_help_heading = "Machine (this one, unless a flag gives its GPU, driver or system)")]
pub struct MachineFlags {
    /// A GPU's name or compute capability; repeat it for several
    #[arg(long, value_name = "NAME|8.6")]
    gpu: Vec<String>,
    /// The driver's version or branch
    #[arg(long, value_name = "535.171.04")]
    driver: Option<String>,
    /// The CUDA version in nvidia-smi's header, if the driver's own is not known
    #[arg(long, value_name = "12.2")]
    driver_cuda: Option<String>,
    /// A Jetson's JetPack version
    #[arg(long, value_name = "6.2")]
    jetpack: Option<String>,
    /// linux-64, linux-aarch64, win-64, wsl or macos [default: the GPU's usual one]
    #[arg(long)]
    pub platform: Option<String>,
    /// The Python version
    #[arg(long, value_name = "3.12")]
    python: Option<String>,
    /// The glibc version, as `ldd --version` prints it
    #[arg(long, value_name = "2.28")]
    glibc: Option<String>,
    /// The gcc that nvcc would use
    #[arg(long, value_name = "13")]
    gcc: Option<String>,
    /// The MSVC version as `cl` prints it, or the year of Visual Studio
    #[arg(long, value_name = "19.40")]
    msvc: Option<String>,
    /// The cuDNN that programs load
    #[arg(long, value_name = "9.1")]
    cudnn: Option<String>,
    /// The cuda-compat or Jetson upgrade package in use
    #[arg(long, value_name = "13.0")]
    compat: Option<String>,
    /// A report from `cudafit probe`; repeat it for a cluster
    #[arg(long, value_name = "FILE")]
    pub report: Vec<PathBuf>,
    /// A bundled site profile, or a profile file
    #[arg(long, value_name = "ID|FILE")]
    pub site_profile: Option<String>,
    /// A partition of that site [default: its first]
    #[arg(long, value_name = "NAME", requires = "site_profile")]
    partition: Option<String>,
}

impl MachineFlags {
    /// Returns `query` with these flags added, under the names of the page's URL parameters.
    fn add_to_query(&self, catalog: &Catalog, mut query: Query) -> Result<Query> {
        query.set_all("gpu", &self.gpu);
        for (name, value) in [
            ("driver", &self.driver),
            ("driver-cuda", &self.driver_cuda),
            ("jetpack", &self.jetpack),
            ("platform", &self.platform),
            ("python", &self.python),
            ("glibc", &self.glibc),
            ("gcc", &self.gcc),
            ("msvc", &self.msvc),
            ("cudnn", &self.cudnn),
            ("compat", &self.compat),
            (site::PARTITION, &self.partition),
        ] {
            query.set_all(name, value);
        }
        if let Some(profile) = &self.site_profile {
            query.push(site::FIELD, read_profile(catalog, profile)?);
        }
        Ok(query)
    }

    /// Whether the flags describe another machine. Python, the compilers and the libraries are
    /// choices of software, which apply to this machine too.
    fn describes_other_machine(&self) -> bool {
        let system_flags =
            [&self.driver, &self.driver_cuda, &self.jetpack, &self.platform, &self.glibc];
        !self.gpu.is_empty()
            || self.site_profile.is_some()
            || system_flags.iter().any(|flag| flag.is_some())
    }

    /// Returns the reports that `--report` names, or that of `detect_machine` if no flag describes
    /// another machine.
    pub fn collect_reports(&self, detect_machine: impl FnOnce() -> Report) -> Result<Vec<Report>> {
        if self.report.is_empty() && !self.describes_other_machine() {
            return Ok(vec![detect_machine()]);
        }
        let files: Result<Vec<_>> =
            self.report.iter().map(|path| detect::read_reports(path)).collect();
        Ok(files?.concat())
    }

    /// Merges the command's own `question`, these flags and `reports`.
    pub fn merge_inputs(
        &self,
        catalog: &Catalog,
        question: Query,
        reports: Vec<Report>,
    ) -> Result<Inputs> {
        Ok(Inputs::merge(catalog, &self.add_to_query(catalog, question)?, reports)?)
    }

    /// Like `merge_inputs`, with the reports of `collect_reports` and the quick detection.
    pub fn collect_inputs(&self, catalog: &Catalog, question: Query) -> Result<Inputs> {
        self.merge_inputs(
            catalog,
            question,
            self.collect_reports(|| detect::read_machine_report(catalog))?,
        )
    }
}

/// Returns a bundled profile's id unchanged, or the text of the file `value`.
fn read_profile(catalog: &Catalog, value: &str) -> Result<String> {
    let path = Path::new(value);
    let is_path = path.exists() || path.extension().is_some();
    if site::find_bundled(catalog, value).is_some() || !is_path {
        return Ok(value.into());
    }
    Ok(site::read_file(catalog, &detect::read_limited(path, site::MAX_PROFILE_SIZE)?)?)
}
