//! Checks a reported machine with its installed packages and error messages.
//!
//! The checks of what is installed give candidate findings, and each known error message names its
//! possible causes. A cause that a candidate confirms ranks first, with that candidate's values.

mod causes;
mod companions;
mod components;
mod environment;
mod frameworks;
mod installed;
mod missing;
mod observations;
mod ranking;
mod roles;
#[cfg(test)]
mod tests;
mod toolkit;

use std::{collections::BTreeSet, sync::Arc};

pub use companions::{CompanionCheck, check_companions};
pub use environment::check_gpu_visible;
pub use installed::InstalledFramework;
pub use missing::find_ambiguous_gpu;
pub use roles::{RoleIndex, parse_cuda_major};

use crate::{
    catalog::{Catalog, Framework},
    input::{Machine, form, report::Report},
    rules,
    types::{CudaVersion, Finding, Status},
};

/// The inputs of one diagnosis.
pub struct DiagnosisContext<'a> {
    pub catalog: &'a Catalog,
    pub reports: &'a [Report],
    /// The machine of `reports`, with the user's corrections.
    pub machine: &'a Machine,
    pub installed: Vec<InstalledFramework<'a>>,
}

/// A finding, and the framework whose install it is about.
#[derive(Clone, Debug)]
pub struct CandidateFinding<'a> {
    pub finding: Finding,
    pub framework: Option<&'a Arc<Framework>>,
    /// A new install of `framework` can resolve it.
    pub is_repairable: bool,
}

impl From<Finding> for CandidateFinding<'_> {
    fn from(finding: Finding) -> Self {
        Self { finding, framework: None, is_repairable: false }
    }
}

impl<'a> DiagnosisContext<'a> {
    /// Decodes the package shard of each installed framework.
    pub fn new(catalog: &'a Catalog, reports: &'a [Report], machine: &'a Machine) -> Self {
        let mut installed = installed::list_installed(catalog, reports);
        installed.iter_mut().for_each(|installed| installed.identify_builds(catalog, machine));
        Self { catalog, reports, machine, installed }
    }

    /// Returns every finding, the most likely cause first.
    pub fn run_checks(&self) -> Vec<CandidateFinding<'a>> {
        let mut candidates = self.list_candidates();
        let missing_input = missing::merge_missing_input(self, &mut candidates);
        let observed = observations::list_observations(self);
        let mut distinct: Vec<CandidateFinding> = Vec::new();
        for candidate in ranking::rank_findings(self, observed, candidates, missing_input) {
            if distinct.iter().all(|earlier| earlier.finding.kind != candidate.finding.kind) {
                distinct.push(candidate);
            }
        }
        missing::adapt_to_broken_driver(self.machine, &mut distinct);
        distinct
    }

    pub fn find_installed(&self, framework: &Framework) -> Option<&InstalledFramework<'a>> {
        self.installed.iter().find(|installed| installed.framework.name == framework.name)
    }

    /// Returns the CUDA version of the first nvcc on PATH.
    pub fn find_nvcc(&self) -> Option<CudaVersion> {
        self.reports.iter().filter_map(Report::nvcc).find_map(|toolkit| toolkit.cuda)
    }

    /// Returns the names of the listed packages that are neither a framework nor part of one.
    pub fn list_unchecked_packages(&self) -> Vec<String> {
        let mut seen = BTreeSet::new();
        for installed in &self.installed {
            let own = installed.packages.iter().chain(&installed.cudnn_packages);
            seen.extend(own.map(|package| package.key()));
            seen.extend(check_companions(self, installed).into_iter().map(|it| it.companion.name));
        }
        let packages = self.reports.iter().flat_map(|report| &report.packages);
        packages.filter(|it| seen.insert(it.key())).map(|it| it.name.clone()).collect()
    }

    fn max_cuda_version(&self) -> Option<CudaVersion> {
        rules::max_cuda_version(self.catalog, self.machine)
    }

    /// Returns the findings that every check of the machine repeats.
    fn list_host_findings(&self) -> Vec<Finding> {
        rules::check_machine(self.catalog, self.machine).findings
    }

    /// Returns the findings on the machine and on what is installed, without any error message.
    fn list_candidates(&self) -> Vec<CandidateFinding<'a>> {
        let common = self.list_host_findings();
        let mut specific = frameworks::check_frameworks(self);
        specific.extend(companions::list_mismatches(self));
        specific.extend(components::list_mismatches(self));
        specific.extend(toolkit::check_nvcc(self).into_iter().map(Into::into));
        specific.retain(|candidate| !common.contains(&candidate.finding));
        // Each node of a cluster needs a driver for its own GPUs, not for those of the others.
        let is_cluster = self.reports.iter().filter(|report| !report.gpus.is_empty()).count() > 1;
        let check_node = |node: Machine| rules::check_machine(self.catalog, &node).findings;
        let on_hosts = match is_cluster {
            true => form::list_nodes(self.catalog, self.reports)
                .into_iter()
                .flat_map(check_node)
                .collect(),
            false => common,
        };
        let on_hosts = on_hosts.into_iter().map(|finding| self.add_cause_commands(finding).into());
        on_hosts.chain(specific).chain(environment::check_environment(self)).collect()
    }
}

/// Returns the most likely cause of the driver's errors in `report`. It needs no package shard.
pub fn check_driver_state(catalog: &Catalog, report: &Report) -> Option<Finding> {
    let problems = report.problems.iter().filter(|it| it.is_from_driver()).cloned().collect();
    let reports = &[Report { problems, packages: Vec::new(), ..report.clone() }];
    let machine = &form::read_node(catalog, &reports[0]).unwrap_or_default();
    let context = DiagnosisContext { catalog, reports, machine, installed: Vec::new() };
    let mut observed = observations::list_observations(&context);
    // A framework's warning says nothing of the driver, and its check is in the framework's shard.
    observed.known.retain(|observation| !observation.is_framework_warning());
    let ranked = ranking::rank_findings(&context, observed, Vec::new(), None);
    ranked.into_iter().map(|it| it.finding).find(|finding| finding.status != Status::Works)
}
