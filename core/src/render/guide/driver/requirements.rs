//! Selects a driver branch, and the package sources that have it.

use crate::{
    catalog::{
        Branch, KernelModules,
        setup::{Distro, DistroFamily, NvSwitchModel, Repository},
    },
    input::setup::InstallMethod,
    render::guide::context::GuideContext,
    resolve::Resolver,
    rules,
    types::CudaVersion,
};

/// Where the packages of a branch come from.
pub(super) enum DriverSource<'a> {
    DistroArchive(&'a Branch),
    NvidiaRepository(&'a Repository, &'a Branch),
}

impl<'a> DriverSource<'a> {
    pub fn branch(&self) -> &'a Branch {
        let (Self::DistroArchive(branch) | Self::NvidiaRepository(_, branch)) = self;
        branch
    }

    pub fn is_ubuntu_archive(&self, distro: &Distro) -> bool {
        distro.family == DistroFamily::Ubuntu && matches!(self, Self::DistroArchive(_))
    }
}

/// What the GPUs, the toolkit and the frameworks require of a driver.
pub(super) struct DriverRequirements<'a> {
    context: GuideContext<'a>,
    first_branch: &'a Branch,
    pub last_branch: &'a Branch,
    /// The requested toolkit, or the frameworks' CUDA version on `last_branch`.
    cuda: Option<CudaVersion>,
    /// Whether the open kernel modules support every GPU.
    pub allows_open_modules: bool,
    /// Set on Linux where the GPUs may be connected to NVSwitch.
    pub nvswitch: Option<&'a NvSwitchModel>,
}

impl<'a> DriverRequirements<'a> {
    pub fn new(context: &GuideContext<'a>) -> Self {
        let GuideContext { catalog, machine, request, .. } = *context;
        let without_driver = machine.with_driver(None);
        let (first_for_gpus, last_branch) = rules::get_driver_range(catalog, &without_driver);
        // A downgrade could break software that runs on the installed branch.
        let installed = rules::find_branch(catalog, machine)
            .filter(|it| (first_for_gpus.number..=last_branch.number).contains(&it.number));
        // A build can need a later driver than the CUDA version of its libraries does.
        let first_for_frameworks = request.has_frameworks().then(|| {
            let number =
                Resolver::new(catalog, &without_driver).find_min_driver(&request.install)?.number;
            catalog.branches().iter().find(|branch| branch.number == number)
        });
        let minimums = [installed, first_for_frameworks.flatten()].into_iter().flatten();
        Self {
            context: *context,
            first_branch: minimums.max_by_key(|branch| branch.number).unwrap_or(first_for_gpus),
            last_branch,
            cuda: request
                .oldest_toolkit()
                .or_else(|| context.find_planned_cuda(&machine.with_branch(last_branch))),
            allows_open_modules: machine.gpus.iter().all(rules::supports_open_modules),
            nvswitch: context
                .tables()
                .find_nvswitch_model(&machine.gpus)
                .filter(|_| !machine.platform.uses_windows_driver()),
        }
    }

    /// Of the compatible branches whose number `is_offered`, returns the one that NVIDIA supports longest.
    fn select_branch(&self, is_offered: impl Fn(&u16) -> bool) -> Option<&'a Branch> {
        let required_cuda = self.cuda.map(|cuda| cuda.min(self.last_branch.max_cuda));
        let is_compatible = |branch: &&Branch| {
            (self.first_branch.number..=self.last_branch.number).contains(&branch.number)
                && Some(branch.max_cuda) >= required_cuda
        };
        let offered =
            self.context.catalog.branches().iter().filter(|branch| is_offered(&branch.number));
        offered.filter(is_compatible).max_by_key(|branch| &branch.end_of_life)
    }

    /// Returns the best branch, whether or not it is packaged.
    pub fn select_any_branch(&self) -> &'a Branch {
        self.select_branch(|_| true).unwrap_or(self.last_branch)
    }

    pub fn uses_open_modules(&self, branch: &Branch) -> bool {
        self.allows_open_modules && branch.kernel_modules.contains(&KernelModules::Open)
    }

    /// Returns the sources that have a compatible branch for `distro`, the preferred one first.
    pub fn list_sources(&self, distro: &Distro) -> Vec<DriverSource<'a>> {
        let from_archive = self.select_branch(|number| distro.own_drivers.contains(number));
        let repository =
            self.context.tables().find_repository(distro, self.context.machine.platform);
        let from_nvidia = repository.and_then(|repository| {
            let branch = self.select_branch(|number| repository.drivers.contains(number))?;
            Some(DriverSource::NvidiaRepository(repository, branch))
        });
        // Ubuntu's own packages are signed for Secure Boot. Debian's are much older than NVIDIA's.
        let mut sources = [from_archive.map(DriverSource::DistroArchive), from_nvidia];
        if distro.family != DistroFamily::Ubuntu
            || self.context.request.method == Some(InstallMethod::Network)
        {
            sources.reverse();
        }
        sources
            .into_iter()
            .flatten()
            .filter(|source| self.has_nvswitch_packages(distro, source))
            .collect()
    }

    /// Whether `source` has every package that the machine's switches need. NVLink Subnet Manager is
    /// confirmed only in NVIDIA's repository.
    fn has_nvswitch_packages(&self, distro: &Distro, source: &DriverSource) -> bool {
        self.nvswitch.is_none_or(|model| match source {
            DriverSource::DistroArchive(_) => {
                source.is_ubuntu_archive(distro) && !model.needs_subnet_manager
            }
            DriverSource::NvidiaRepository(..) => true,
        })
    }
}
