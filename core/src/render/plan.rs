//! A resolution, or the reasons why there is none, as a user sees it.

use std::fmt;

use serde::Serialize;

use super::install::{Install, Manifest, Steps};
use crate::{
    catalog::{Build, Catalog, Evidence},
    input::{InstallRequest, Machine, PackageRequest},
    resolve::{Change, Resolution},
    types::{
        CudaVersion, Ecosystem, Finding, Installer, PackageVersion, ReleaseLabel, Status, Verdict,
        text::{format_list, format_size},
    },
};

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct PlannedPackage {
    pub name: String,
    pub version: PackageVersion,
    /// The toolkit that compiled it or, if it has no GPU code of its own, that of the plan.
    pub cuda: Option<CudaVersion>,
    /// `pip` or `conda-forge`.
    pub from: &'static str,
    pub evidence: Evidence,
}

/// The record of a real solver accepting a plan's command.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Verified {
    pub date: String,
    /// The bytes that the whole solution downloads, if the solver reported them.
    pub size: Option<u64>,
}

impl fmt::Display for Verified {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "solved on {}", self.date)?;
        self.size.iter().try_for_each(|size| write!(f, ", {} to download", format_size(*size)))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Plan {
    #[serde(flatten)]
    pub verdict: Verdict,
    /// The answer in one sentence.
    pub headline: String,
    pub packages: Vec<PlannedPackage>,
    /// Empty if there is no resolution.
    pub commands: Vec<String>,
    /// One line that checks the result.
    pub verify: String,
    pub installer: Installer,
    pub steps: Steps,
    pub file: Option<Manifest>,
    /// The commands read `file`, so it must be saved first.
    pub needs_file: bool,
    /// The same install, into the active environment. Empty if it needs `file`.
    pub repair: Vec<String>,
    pub verified: Option<Verified>,
    #[serde(skip)]
    pub resolution: Option<Resolution>,
    /// The changes that the findings suggest, each of which improves the status.
    #[serde(skip)]
    pub changes: Vec<Change>,
}

impl Plan {
    /// Writes `resolution` for the installer of `request`. `notes` follow the resolution's findings.
    pub fn from_resolution(
        catalog: &Catalog,
        machine: &Machine,
        request: &InstallRequest,
        resolution: Resolution,
        notes: Vec<Finding>,
    ) -> Self {
        let install = Install { catalog, machine, request, resolution: &resolution };
        let mut verdict = resolution.verdict.clone();
        verdict.extend(notes.into_iter().chain(install.list_notes()));
        let describe_build = |build: &Build| PlannedPackage {
            name: build.framework.clone(),
            version: build.version.clone(),
            cuda: build.get_effective_cuda(resolution.cuda),
            from: match build.ecosystem {
                Ecosystem::Pip => "pip",
                Ecosystem::Conda => "conda-forge",
            },
            evidence: build.evidence,
        };
        let specs = Self::format_solver_specs(machine, &resolution);
        let verified =
            catalog.find_verified_install(&resolution.builds, machine.to_host().platform, &specs);
        Self {
            verdict,
            headline: resolution.to_summary().to_string(),
            packages: resolution.builds.iter().map(describe_build).collect(),
            commands: install.list_commands(),
            verify: install.format_check(),
            installer: install.get_installer(),
            steps: install.list_steps(),
            file: install.format_manifest(),
            needs_file: install.needs_manifest(),
            repair: install.list_repair_commands(),
            verified: verified.map(|it| Verified { date: it.date.clone(), size: it.size }),
            changes: Vec::new(),
            resolution: Some(resolution),
        }
    }

    /// The plan for a `request` that has no resolution.
    pub fn from_refusal(request: &InstallRequest, verdict: Verdict) -> Self {
        let subject = match request.frameworks.as_slice() {
            [] => request.toolkit.map_or("CUDA".into(), |pin| format!("CUDA {pin}")),
            packages => format_list(packages.iter().map(PackageRequest::to_label), "and"),
        };
        let headline = match (verdict.status, request.frameworks.len()) {
            (Status::Fails, 2..) => format!("{subject} do not run together on this machine."),
            (Status::Fails, _) => format!("{subject} does not run on this machine as requested."),
            _ => format!("No install of {subject} is known to work on this machine."),
        };
        Self { verdict, headline, installer: request.installer, ..Self::default() }
    }

    pub fn toolkit(&self) -> Option<CudaVersion> {
        self.resolution.as_ref().map(|resolution| resolution.cuda)
    }

    pub fn builds(&self) -> &[Build] {
        self.resolution.as_ref().map_or(&[], |resolution| &resolution.builds)
    }

    pub fn uses_pip(&self) -> bool {
        self.resolution.as_ref().is_some_and(|resolution| !resolution.pip.is_empty())
    }

    /// Adds findings from outside the resolver, such as the state of the driver. If they make the
    /// plan unusable, it loses its commands.
    pub fn add_findings(&mut self, findings: Vec<Finding>) {
        let previous_status = self.verdict.status;
        self.verdict.extend(findings);
        if self.verdict.status > previous_status && !self.verdict.status.is_usable() {
            let headline = "This does not run on this machine in its current state.".into();
            let verdict = std::mem::take(&mut self.verdict);
            *self = Self { verdict, headline, installer: self.installer, ..Self::default() };
        }
    }

    /// Starts the headline with the advice to install `release` in WSL 2.
    pub fn lead_with_wsl(&mut self, release: &ReleaseLabel) {
        self.headline = format!("Use WSL 2 for {release}. On native Windows, {}", self.headline);
    }

    /// Returns everything that the solvers are asked for, which is the key of a verified install.
    pub fn format_solver_specs(machine: &Machine, resolution: &Resolution) -> String {
        let python = machine.python.map(|python| format!("python={python}"));
        let conda = resolution.conda.iter().map(|requirement| requirement.to_conda_spec());
        let pip = resolution.pip.iter().map(ToString::to_string);
        python.into_iter().chain(conda).chain(pip).collect::<Vec<_>>().join(" ")
    }
}
