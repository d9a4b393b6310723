//! The text around the table of toolkits and the grid of builds.

use std::fmt;

use crate::types::{
    Cause, CudaVersion, DriverLabel, Ecosystem, Finding, PackageVersion, Platform, Status,
    text::format_span,
};

/// Which conda channel to use, a paragraph each.
pub const CHANNEL_NOTES: [&str; 3] = [
    "These commands use only conda-forge. It has the toolkit, cuDNN and the frameworks, built against each other.",
    "NVIDIA's own nvidia channel has the same toolkit packages. From CUDA 12.5 the two can be mixed in one environment. For 12.0 to 12.4 their layouts differ, so they must not be.",
    "The pytorch channel, with its pytorch-cuda package, ended with PyTorch 2.5. Use conda-forge or pip instead.",
];
pub const CHANNEL_NOTES_SOURCE: &str = "conda-forge/cuda-feedstock:recipe/doc/end_user_run_guide.md ; https://github.com/pytorch/pytorch/issues/138506";

/// Returns a toolkit's worst finding in a few words.
pub fn summarize_toolkit_finding(finding: &Finding) -> &'static str {
    match (finding.cause(), finding.status) {
        (_, Status::Works) => "native code, supported by the driver",
        (Cause::GpuDropped, _) => "no longer supports the GPU",
        (Cause::GpuTooNew, _) => "older than the GPU: compile for an older target",
        (Cause::DriverTooOld, _) => "the driver is too old",
        (Cause::PtxTooNew, _) => "newer than the driver: machine code runs, PTX does not",
        (Cause::HostCompiler, _) => "does not support the host compiler",
        (Cause::Glibc, Status::Fails) => "does not compile with this glibc",
        (Cause::Glibc, _) => "glibc is too old",
        (Cause::SiteRule, _) => "a site rule excludes it",
        (Cause::MissingInput, _) => "depends on the GPU and driver",
        (Cause::ForwardCompat, _) => "depends on cuda-compat",
        _ => "not for this system",
    }
}

/// One limit on the toolkits of a machine. It displays as a sentence.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ToolkitLimits {
    Driver {
        driver: DriverLabel,
        max_cuda: CudaVersion,
    },
    /// `last` is `None` if the newest toolkit still supports the GPUs.
    Gpus {
        gpu_count: usize,
        first: CudaVersion,
        last: Option<CudaVersion>,
    },
    LaterDriver {
        branch: u16,
        first: CudaVersion,
        last: CudaVersion,
    },
}

impl fmt::Display for ToolkitLimits {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::Driver { driver, max_cuda } => {
                write!(f, "{driver} supports up to CUDA {max_cuda}.")
            }
            Self::Gpus { gpu_count, first, last } => {
                let subject = if gpu_count > 1 { "Your GPUs need" } else { "Your GPU needs" };
                let range =
                    last.map_or(format!("{first} or later"), |last| format_span(first, last));
                write!(f, "{subject} {range}.")
            }
            Self::LaterDriver { branch, first, last } => {
                write!(f, "Driver {branch} would add {}.", format_span(first, last))
            }
        }
    }
}

/// What a framework's grid of builds shows. It displays as a sentence.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GridSummary {
    pub title: String,
    pub ecosystem: Ecosystem,
    pub platform: Platform,
    pub has_builds: bool,
    pub newest_usable: Option<PackageVersion>,
}

impl fmt::Display for GridSummary {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let title = &self.title;
        let source = match self.ecosystem {
            Ecosystem::Pip => "with pip",
            Ecosystem::Conda => "on conda-forge",
        };
        match &self.newest_usable {
            Some(version) => {
                write!(f, "The newest {title} for this machine {source} is {version}.")
            }
            None if self.has_builds => {
                write!(f, "No build of {title} {source} is known to run on this machine.")
            }
            None => write!(
                f,
                "The catalog has no GPU build of {title} for {} {source}.",
                self.platform.title()
            ),
        }
    }
}
