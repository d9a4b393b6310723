//! The inputs of a guide, and the checks and controls that several guides share.

use std::cmp::Reverse;

use super::model::Setting;
use crate::{
    catalog::{
        Catalog,
        setup::{Distro, SetupShard},
    },
    input::{InstallRequest, Machine, setup::SetupRequest},
    render::Plan,
    resolve::Resolver,
    rules,
    types::{CudaVersion, Finding, GlibcVersion, SetupFinding, Status, Verdict},
};

#[derive(Clone, Copy)]
pub struct GuideContext<'a> {
    pub catalog: &'a Catalog,
    pub machine: &'a Machine,
    pub request: &'a SetupRequest<'a>,
    /// Returns the best plan, or the reasons why there is none with their evaluated fixes.
    pub plan: fn(&Catalog, &Machine, &InstallRequest) -> Plan,
}

impl<'a> GuideContext<'a> {
    pub(super) fn tables(&self) -> &'a SetupShard {
        self.catalog.setup_tables()
    }

    /// Returns the plan on `machine`, if any framework was requested.
    pub(super) fn plan_frameworks(&self, machine: &Machine) -> Option<Plan> {
        self.request
            .has_frameworks()
            .then(|| (self.plan)(self.catalog, machine, &self.request.install))
    }

    /// Returns the CUDA version of the requested frameworks' builds on `machine`.
    pub(super) fn find_planned_cuda(&self, machine: &Machine) -> Option<CudaVersion> {
        let install = self.request.has_frameworks().then_some(&self.request.install)?;
        Resolver::new(self.catalog, machine).resolve(install).ok().map(|it| it.cuda)
    }

    /// Of `options`, which are sorted oldest first, returns a usable one with the frameworks' CUDA
    /// version, else the newest with the best status.
    pub(super) fn select_best<T>(
        &self,
        options: impl IntoIterator<Item = T>,
        evaluate: impl Fn(&T) -> (Option<CudaVersion>, Status),
    ) -> Option<T> {
        let planned = self.find_planned_cuda(self.machine);
        options.into_iter().max_by_key(|option| {
            let (cuda, status) = evaluate(option);
            let is_planned = planned.is_some() && cuda == planned;
            (is_planned && status.is_usable(), Reverse(status))
        })
    }

    /// Checks toolkit `cuda` with its best target for each GPU of `machine`.
    pub(super) fn check_toolkit(&self, machine: &Machine, cuda: CudaVersion) -> Verdict {
        rules::check_toolkit(self.catalog, machine, cuda, &[])
    }

    /// Returns the machine's glibc, else that of `distro`.
    pub(super) fn get_glibc(&self, distro: Option<&Distro>) -> Option<GlibcVersion> {
        self.machine.glibc.or(distro.and_then(|distro| distro.glibc))
    }

    /// Returns the toolkits that work when they are installed from conda-forge, newest first.
    pub(super) fn list_working_conda_toolkits(&self) -> impl Iterator<Item = CudaVersion> {
        // conda-forge's nvcc has its own host compiler and C library headers.
        let conda_host = Machine { gcc: None, glibc: None, ..self.machine.clone() };
        self.catalog.list_toolkit_versions().rev().filter(move |cuda| {
            let package = self.catalog.find_conda_toolkit(self.machine.to_host(), *cuda);
            package.is_some_and(|package| package.is_split())
                && self.check_toolkit(&conda_host, *cuda).status_given_input() == Status::Works
        })
    }

    /// Returns a finding if the requested distribution is not in the catalog.
    pub(super) fn report_unknown_distro(&self) -> Option<Finding> {
        let name = self.request.unknown_distro.clone()?;
        let known_ids = self.tables().distros().iter().map(|distro| distro.id.clone()).collect();
        Some(Finding::new(Status::Unknown, SetupFinding::UnknownDistro { name, known_ids }))
    }

    /// Returns the requested distribution, else the first for which `is_suitable` is true, else the
    /// most common.
    pub(super) fn select_distro(&self, is_suitable: impl Fn(&'a Distro) -> bool) -> &'a Distro {
        let distros = self.tables().distros();
        self.request
            .distro
            .or_else(|| distros.iter().find(|it| is_suitable(it)))
            .unwrap_or(&distros[0])
    }

    /// Returns a note if the steps are for `distro` because none was requested.
    pub(super) fn report_assumed_distro(&self, distro: &Distro) -> Option<Finding> {
        let kind = SetupFinding::DistroAssumed { title: distro.title.clone() };
        self.request.distro.is_none().then(|| Finding::note(kind))
    }

    pub(super) fn build_distro_setting(&self, current: Option<&Distro>) -> Setting {
        let options = self.tables().distros().iter().map(|distro| (&distro.id, &distro.title));
        Setting::new("distro", "Distribution", options, current.map_or("", |distro| &distro.id))
    }

    /// `versions` are sorted oldest first. The empty value lets the guide select one.
    pub(super) fn build_toolkit_setting<T: ToString>(
        &self,
        versions: impl IntoIterator<Item = T>,
    ) -> Setting {
        let mut options: Vec<_> =
            versions.into_iter().map(|it| (it.to_string(), it.to_string())).collect();
        options.dedup();
        options.push((String::new(), "Best fit".into()));
        options.reverse();
        Setting::new(
            "toolkit",
            "Toolkit",
            options,
            &self.request.format_toolkit().unwrap_or_default(),
        )
    }
}
