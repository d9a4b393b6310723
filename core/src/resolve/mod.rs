//! Selects builds that run on the machine and fit together, or explains why none do.

pub mod graph;

pub mod repair;

mod conflict;
mod cudnn;
mod fixes;
mod libraries;
mod limits;
mod refusal;
mod resolution;
mod search;
#[cfg(test)]
mod tests;
mod toolkit;
mod wheels;

use std::{cell::RefCell, collections::BTreeMap};

pub use cudnn::CudnnPin;
pub use fixes::{Change, ChangedInstall, find_driver_changes};
pub use libraries::get_pinned_status;
pub use refusal::{Refusal, explain_missing_build, report_cpu_tag};
pub use resolution::Resolution;

use crate::{
    catalog::{Branch, Build, BuildId, Catalog},
    input::{InstallRequest, Machine},
    rules,
    types::{CudaPin, Ecosystem, PythonVersion, Status},
};

/// Maximum number of complete candidate sets evaluated per search pass. Builds that agree in pairs
/// nearly always fit together, so few searches evaluate more than a handful.
const MAX_RESOLUTION_ATTEMPTS: u32 = 200;

/// Why a request has no resolution. Ordered so that `max` keeps the less certain reason.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Unresolved {
    NoSolution,
    /// A solution may exist.
    AttemptLimit,
}

/// A build, with the request's `toolkit` and `with_cudnn`, which are all that affect its status.
type StatusKey = (BuildId, Option<CudaPin>, bool);

/// Resolves requests for one machine. It caches each build's status, since explaining a refusal
/// takes many searches through the same builds.
pub struct Resolver<'a> {
    pub catalog: &'a Catalog,
    pub machine: &'a Machine,
    max_attempts: u32,
    statuses: RefCell<BTreeMap<StatusKey, Status>>,
}

impl<'a> Resolver<'a> {
    pub fn new(catalog: &'a Catalog, machine: &'a Machine) -> Self {
        Self {
            catalog,
            machine,
            max_attempts: MAX_RESOLUTION_ATTEMPTS,
            statuses: RefCell::default(),
        }
    }

    /// Returns the best resolution from the first of the installer's ecosystems that has one.
    pub fn resolve(&self, request: &InstallRequest) -> Result<Resolution, Unresolved> {
        let mut reason = Unresolved::NoSolution;
        for ecosystem in request.installer.list_ecosystems() {
            match self.resolve_in(request, *ecosystem) {
                Ok(resolution) => return Ok(resolution),
                Err(unresolved) => reason = reason.max(unresolved),
            }
        }
        Err(reason)
    }

    /// Returns the best resolution whose builds, or whose bare toolkit, come from `ecosystem`.
    pub fn resolve_in(
        &self,
        request: &InstallRequest,
        ecosystem: Ecosystem,
    ) -> Result<Resolution, Unresolved> {
        let is_machine_usable =
            rules::check_machine(self.catalog, self.machine).status != Status::Fails;
        if !is_machine_usable || self.find_unknown_python().is_some() {
            Err(Unresolved::NoSolution)
        } else if request.frameworks.is_empty() {
            self.resolve_toolkit(request, ecosystem).ok_or(Unresolved::NoSolution)
        } else {
            self.resolve_builds(request, ecosystem)
        }
    }

    /// Returns the status of the best resolution if any missing input causes no problem, or `Fails`.
    pub fn get_status(&self, request: &InstallRequest) -> Status {
        self.resolve(request).map_or(Status::Fails, |it| it.verdict.status_given_input())
    }

    /// Returns the oldest driver branch for the GPUs on which `request` gets its best status,
    /// whatever driver the machine has now. `None` if no branch gives a resolution.
    pub fn find_min_driver(&self, request: &InstallRequest) -> Option<&'a Branch> {
        let get_status =
            |machine: &Machine| Resolver::new(self.catalog, machine).get_status(request);
        rules::find_oldest_best_branch(self.catalog, self.machine, &get_status).map(|it| it.0)
    }

    /// Returns the machine's Python if no installer is known to offer it.
    fn find_unknown_python(&self) -> Option<PythonVersion> {
        self.machine.python.filter(|python| !self.catalog.python_versions().contains(python))
    }

    /// Returns the status of `build` in an environment of its own, if any missing input causes no
    /// problem.
    fn evaluate_build(&self, request: &InstallRequest, build: &Build) -> Status {
        let key = (build.id, request.toolkit, request.with_cudnn);
        *self.statuses.borrow_mut().entry(key).or_insert_with(|| {
            let libraries = self.resolve_libraries(request, &[build]);
            libraries.map_or(Status::Fails, |it| it.verdict.status_given_input())
        })
    }
}
