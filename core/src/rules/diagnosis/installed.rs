//! Finds the frameworks in a list of packages, and identifies their builds.

use std::sync::Arc;

use super::roles::{RoleIndex, has_role, parse_cuda_major};
use crate::{
    catalog::{Build, Catalog, Channel, Framework, Libraries, diagnosis::roles::Role},
    input::{
        Machine,
        paste::{PIP_LIST, parse_cuda_tag},
        report::{Package, Report},
    },
    types::{CpuEvidence, CudaVersion, Ecosystem, InstalledLabel, PackageVersion, Target},
};

/// Maximum number of installs that are checked. The nodes of a cluster repeat one environment.
const MAX_INSTALLED: usize = 100;

pub struct InstalledFramework<'a> {
    pub framework: &'a Arc<Framework>,
    pub version: Option<PackageVersion>,
    pub cuda: Option<CudaVersion>,
    /// From a package's name, which gives no minor version.
    pub cuda_major: Option<u16>,
    /// `None` unless it runs on the CPU.
    pub cpu: Option<CpuEvidence>,
    pub targets: Option<&'a [Target]>,
    pub conda_package: Option<&'a Package>,
    /// Its own packages, then its plugins and selectors. Each name matches a row of the catalog.
    pub packages: Vec<&'a Package>,
    /// The toolkits whose libraries its environment has.
    pub libraries: Vec<CudaVersion>,
    pub cudnn_packages: Vec<&'a Package>,
    /// Set if another installed framework depends on it, and needs it only for some features.
    pub dependency_note: Option<&'a str>,
    pub report: &'a Report,
    /// The catalog's builds that match all that is known of it.
    pub builds: Vec<&'a Build>,
}

/// Returns the frameworks of each distinct package list, without their `builds`.
pub(super) fn list_installed<'a>(
    catalog: &'a Catalog,
    reports: &'a [Report],
) -> Vec<InstalledFramework<'a>> {
    let mut installed = Vec::new();
    for (index, report) in reports.iter().enumerate() {
        if installed.len() < MAX_INSTALLED
            && reports[..index].iter().all(|earlier| earlier.packages != report.packages)
        {
            installed.extend(list_in_report(catalog, report));
        }
    }
    installed
}

fn list_in_report<'a>(catalog: &'a Catalog, report: &'a Report) -> Vec<InstalledFramework<'a>> {
    let roles = RoleIndex::new(catalog, &report.packages);
    let names: Vec<String> = report.packages.iter().map(Package::key).collect();
    let read_framework = |framework: &'a Arc<Framework>| {
        let is_own =
            |name: &str| framework.packages.iter().any(|it| it == name.trim_end_matches("-cpu"));
        let own = report.packages.iter().zip(&names).filter(|(_, name)| is_own(name));
        let mut own: Vec<&Package> = own.map(|(package, _)| package).collect();
        // The probe reads these two fields from the files that an import finds, which hide conda's.
        let is_imported = |it: &&Package| !is_conda(it) && (it.cuda.is_some() || it.cpu_only);
        if report.probe.is_some() && own.iter().any(is_imported) {
            own.retain(|package| !is_conda(package));
        }
        InstalledFramework::from_packages(catalog, framework, &own, &roles, report)
    };
    let mut all: Vec<_> = catalog.frameworks().iter().filter_map(read_framework).collect();
    let frameworks: Vec<_> = all.iter().map(|installed| installed.framework).collect();
    for installed in &mut all {
        installed.dependency_note = roles.find_dependency_note(installed.packages[0], &frameworks);
    }
    all
}

pub(super) fn is_conda(package: &Package) -> bool {
    package.installer.as_deref() == Some("conda")
}

/// Whether `build` is the one that pip installs without an index option.
pub(super) fn is_from_pypi(catalog: &Catalog, build: &Build) -> bool {
    build.is_wheel() && catalog.get_channel(build).is_default
}

/// Returns the CUDA version in the local version or the conda build string of `package`.
pub(super) fn parse_tagged_cuda(package: &Package) -> Option<CudaVersion> {
    package.local_cuda().or_else(|| parse_cuda_tag(package.build.as_ref()?))
}

fn is_marked_as_cpu(package: &Package) -> bool {
    let mut build_parts = package.build.iter().flat_map(|build| build.split(['_', '.']));
    package.cpu_only
        || package.version.ends_with("+cpu")
        || package.key().ends_with("-cpu")
        || build_parts.any(|part| part == "cpu")
}

impl<'a> InstalledFramework<'a> {
    /// Returns `None` if `own`, the packages whose version is the framework's, is empty.
    fn from_packages(
        catalog: &Catalog,
        framework: &'a Arc<Framework>,
        own: &[&'a Package],
        roles: &RoleIndex<'a>,
        report: &'a Report,
    ) -> Option<Self> {
        let version = own.first()?.release().parse().ok();
        let packages = [own, &roles.list_packages(Role::Plugin, framework)].concat();
        let libraries = roles.list_packages(Role::Libraries, framework);
        let find_tagged_cuda = || own.iter().copied().find_map(parse_tagged_cuda);
        let mut installed = Self {
            framework,
            version,
            cuda: own.iter().find_map(|package| package.cuda).or_else(find_tagged_cuda),
            cuda_major: packages.iter().copied().find_map(parse_cuda_major),
            cpu: None,
            targets: packages.iter().find_map(|it| Some(&it.targets.as_ref()?.value[..])),
            conda_package: own.iter().copied().find(|package| is_conda(package)),
            packages: [packages, roles.list_packages(Role::Selector, framework)].concat(),
            libraries: libraries.iter().filter_map(|it| it.release().parse().ok()).collect(),
            cudnn_packages: roles.list_packages(Role::Cudnn, framework),
            dependency_note: None,
            report,
            builds: Vec::new(),
        };
        installed.cpu = installed.detect_cpu_build(catalog, own, roles);
        Some(installed)
    }

    fn detect_cpu_build(
        &self,
        catalog: &Catalog,
        own: &[&Package],
        roles: &RoleIndex,
    ) -> Option<CpuEvidence> {
        if own.iter().copied().any(is_marked_as_cpu) && self.cuda.is_none() {
            return Some(CpuEvidence::Stated);
        }
        if !self.is_wheel() || self.cuda.is_some() {
            return None;
        }
        if !roles.list_packages(Role::CpuWheel, self.framework).is_empty() {
            let has_cuda_wheel = own.len() > 1;
            return Some(if has_cuda_wheel {
                CpuEvidence::BothWheels
            } else {
                CpuEvidence::NoCudaWheel
            });
        }
        // A framework's own report names no plugin, and a list with only one of its packages is partial.
        let is_listed = |it: &&Package| it.installer.is_some() || it.from == PIP_LIST;
        let lacks_plugin =
            has_role(catalog, Role::Plugin, self.framework) && self.cuda_major.is_none();
        (lacks_plugin && own.len() > 1 && own.iter().all(is_listed))
            .then_some(CpuEvidence::NoCudaWheel)
    }

    pub fn is_wheel(&self) -> bool {
        self.conda_package.is_none()
    }

    pub fn to_label(&self) -> InstalledLabel {
        InstalledLabel { title: self.framework.title.clone(), version: self.version.clone() }
    }

    /// Wheels compiled for a Jetson have PyPI's names and versions, and use JetPack's libraries.
    /// PyPI's have a CUDA major in their name, or depend on NVIDIA's library wheels.
    pub(super) fn may_be_jetson_build(&self, machine: &Machine) -> bool {
        machine.is_jetson()
            && self.is_wheel()
            && self.cuda_major.is_none()
            && self.libraries.is_empty()
            && self.packages.iter().all(|package| package.local_cuda().is_none())
    }

    /// Sets `builds`.
    pub(super) fn identify_builds(&mut self, catalog: &'a Catalog, machine: &Machine) {
        let version = self.version.as_ref().filter(|_| !self.may_be_jetson_build(machine));
        let Some(version) = version else { return };
        let platform = machine.platform.package_platform();
        let mut builds: Vec<&Build> = (catalog.get_builds(self.framework).iter())
            .filter(|build| build.version == *version && build.platform == platform)
            .filter(|build| {
                self.matches_cuda(build) && self.may_be_from(catalog.get_channel(build))
            })
            .collect();
        let mut prefer = |is_preferred: &dyn Fn(&Build) -> bool| {
            if builds.iter().any(|build| is_preferred(build)) {
                builds.retain(|build| is_preferred(build));
            }
        };
        let has_libraries = |build: &Build| self.libraries.iter().any(|it| build.runs_with(*it));
        prefer(&|build| self.cuda.is_some() && build.cuda == self.cuda);
        prefer(&|build| !self.is_wheel() && has_libraries(build));
        prefer(&|build| self.is_wheel() && build.is_wheel());
        // A wheel from another index has a local version.
        prefer(&|build| is_from_pypi(catalog, build));
        prefer(&has_libraries);
        self.builds = builds;
    }

    fn matches_cuda(&self, build: &Build) -> bool {
        let major = build.cuda.map(|cuda| cuda.major);
        match self.cuda {
            Some(_) if build.libraries == Libraries::Own => build.cuda == self.cuda,
            Some(cuda) => major == Some(cuda.major),
            // Older names include the minor version, as in `cupy-cuda102`.
            None => self.cuda_major.is_none_or(|own| major == Some(own) || major == Some(own / 10)),
        }
    }

    /// A list without installers cannot exclude any channel.
    fn may_be_from(&self, channel: &Channel) -> bool {
        self.conda_package.is_none_or(|package| {
            channel.ecosystem == Ecosystem::Conda
                && package.channel.as_ref().is_some_and(|name| channel.names.first() == Some(name))
        })
    }

    pub(super) fn is_from_discontinued_channel(&self, catalog: &Catalog) -> bool {
        let mut channels = catalog.channels().iter();
        !self.is_wheel() && channels.any(|it| it.is_discontinued && self.may_be_from(it))
    }
}
