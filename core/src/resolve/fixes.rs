//! Changes to a question that improve its verdict. Each is applied and evaluated before it is
//! suggested, so no fix leads to another failure.

use std::sync::Arc;

use super::{Resolution, Resolver};
use crate::{
    catalog::{Catalog, Framework},
    input::{InstallRequest, Machine, PackageRequest},
    rules,
    types::{
        CudaVersion, DriverUpdate, DriverVersion, Ecosystem, Installer, Platform, PythonRange,
        PythonVersion, Status,
    },
};

/// One change to the machine or the request.
#[derive(Clone, Debug, PartialEq)]
pub enum Change {
    UnpinCuda,
    UnpinFramework(Arc<Framework>),
    /// Removes every version pin, CUDA's too.
    UnpinAll,
    UsePython(PythonVersion),
    UseCondaForge,
    UseWsl,
    /// Installs in a container, whose glibc is recent.
    UseContainer,
    UpdateDriver(DriverUpdate),
    InstallCompat(CudaVersion),
}

impl Change {
    pub fn apply_to_machine(&self, machine: &Machine) -> Machine {
        let unchanged = machine.clone();
        match *self {
            Self::UsePython(python) => Machine { python: Some(python), ..unchanged },
            Self::UseWsl => {
                Machine { platform: Platform::Wsl, is_platform_inferred: false, ..unchanged }
            }
            Self::UseContainer => Machine { glibc: None, ..unchanged },
            Self::UpdateDriver(update) => {
                machine.with_driver(Some(DriverVersion::from_branch(update.required)))
            }
            Self::InstallCompat(cuda) => Machine { compat: Some(cuda), ..unchanged },
            _ => unchanged,
        }
    }

    pub fn apply_to_request(&self, request: &InstallRequest) -> InstallRequest {
        let mut changed = request.clone();
        for package in &mut changed.frameworks {
            if *self == Self::UnpinAll || *self == Self::UnpinFramework(package.framework.clone()) {
                *package = PackageRequest::any(&package.framework);
            }
        }
        match self {
            Self::UnpinCuda | Self::UnpinAll => changed.toolkit = None,
            Self::UseCondaForge if request.installer.ecosystem() == Ecosystem::Pip => {
                changed.installer = Installer::from_ecosystem(Ecosystem::Conda);
            }
            _ => {}
        }
        changed
    }
}

/// A change that needs no administrator, with the question and the resolution after it.
pub struct ChangedInstall {
    pub change: Change,
    pub machine: Machine,
    pub request: InstallRequest,
    pub resolution: Resolution,
}

/// Returns the driver update and the `cuda-compat` package after which `get_status` is better than
/// `current`.
pub fn find_driver_changes(
    catalog: &Catalog,
    machine: &Machine,
    current: Status,
    get_status: &dyn Fn(&Machine) -> Status,
) -> Vec<Change> {
    let is_improvement = |change: &Change| get_status(&change.apply_to_machine(machine)) < current;
    let Some(max_cuda) = rules::max_cuda_version(catalog, machine) else { return Vec::new() };
    if machine.is_jetson() {
        let jetpack = machine.jetpack.and_then(|jetpack| catalog.find_jetpack(jetpack));
        let upgrades = jetpack.iter().flat_map(|release| &release.upgrades).copied();
        return Vec::from_iter(upgrades.map(Change::InstallCompat).find(is_improvement));
    }
    let best = rules::find_oldest_best_branch(catalog, machine, get_status);
    let Some((branch, _)) = best.filter(|(it, status)| *status < current && it.max_cuda > max_cuda)
    else {
        return Vec::new();
    };
    let update = Change::UpdateDriver(rules::get_driver_update(catalog, machine, branch.number));
    let compat = Some(Change::InstallCompat(branch.max_cuda)).filter(|it| {
        rules::supports_compat(catalog, machine, branch.max_cuda) && is_improvement(it)
    });
    [update].into_iter().chain(compat).collect()
}

impl Resolver<'_> {
    /// Returns the smallest change, other than to the driver, after which `request` resolves with a
    /// better status than `current`.
    pub fn find_install_change(
        &self,
        request: &InstallRequest,
        current: Status,
    ) -> Option<ChangedInstall> {
        let unpin_each =
            request.frameworks.iter().map(|it| Change::UnpinFramework(it.framework.clone()));
        let mut candidates = [Change::UnpinCuda]
            .into_iter()
            .chain(std::iter::once_with(|| self.find_python_change(request)).flatten())
            .chain(unpin_each)
            .chain([Change::UseCondaForge])
            .chain((self.machine.platform == Platform::Win64).then_some(Change::UseWsl))
            .chain([Change::UseContainer, Change::UnpinAll]);
        candidates.find_map(|change| {
            let changed = self.apply_change(request, change)?;
            (changed.resolution.verdict.status_given_input() < current).then_some(changed)
        })
    }

    /// Resolves `request` after `change`. `None` if that changes nothing or has no resolution.
    pub fn apply_change(
        &self,
        original: &InstallRequest,
        change: Change,
    ) -> Option<ChangedInstall> {
        let (machine, request) =
            (change.apply_to_machine(self.machine), change.apply_to_request(original));
        let resolution = match machine == *self.machine {
            true if request == *original => return None,
            true => self.resolve(&request),
            false => Resolver::new(self.catalog, &machine).resolve(&request),
        };
        Some(ChangedInstall { resolution: resolution.ok()?, change, machine, request })
    }

    /// Returns the change to the Python nearest to the machine's for which `request` resolves.
    fn find_python_change(&self, request: &InstallRequest) -> Option<Change> {
        let own = self.machine.python?;
        let any_python = Machine { python: None, ..self.machine.clone() };
        let resolution = Resolver::new(self.catalog, &any_python).resolve(request).ok()?;
        let range = resolution
            .get_python_range()
            .or(PythonRange::from_bounds(self.catalog.python_versions()))?;
        Some(Change::UsePython(own.clamp(range.oldest, range.newest)))
    }
}
