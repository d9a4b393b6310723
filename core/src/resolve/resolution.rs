//! The result of a search: the builds, their toolkit and cuDNN, and the requirements that pin them.

use super::{CudnnPin, libraries, toolkit};
use crate::{
    catalog::{Build, Catalog, PackageIndex},
    input::Machine,
    types::{
        CudaVersion, Ecosystem, PlanSummary, PythonRange, PythonVersion, Requirement, Status,
        Verdict, VersionRange,
    },
};

#[derive(Clone, Debug, PartialEq)]
pub struct Resolution {
    pub cuda: CudaVersion,
    /// In the order of the request, followed by the frameworks that those run on.
    pub builds: Vec<Build>,
    pub cudnn: Vec<CudnnPin>,
    /// The requirements for conda-forge, without Python.
    pub conda: Vec<Requirement>,
    pub pip: Vec<Requirement>,
    /// Those of `pip` that come from an index other than PyPI.
    pub indexed: Vec<(Requirement, PackageIndex)>,
    pub verdict: Verdict,
}

impl Resolution {
    pub(super) fn new(cuda: CudaVersion, verdict: Verdict) -> Self {
        let (builds, cudnn, conda, pip, indexed) = Default::default();
        Self { cuda, builds, cudnn, conda, pip, indexed, verdict }
    }

    pub fn has_requirements(&self) -> bool {
        !self.conda.is_empty() || !self.pip.is_empty()
    }

    /// Returns the Python versions that every build supports.
    pub fn get_python_range(&self) -> Option<PythonRange> {
        libraries::intersect_python_ranges(&self.builds)
    }

    /// Returns the middle of that range, since other packages often lack wheels at its ends.
    pub fn get_default_python(&self) -> Option<PythonVersion> {
        let PythonRange { oldest, newest } = self.get_python_range()?;
        Some(PythonVersion::new(oldest.major, (oldest.minor + newest.minor).div_ceil(2)))
    }

    /// Returns the Python of `machine`, or else the default one.
    pub fn get_python(&self, machine: &Machine) -> Option<PythonVersion> {
        machine.python.or_else(|| self.get_default_python())
    }

    /// Returns everything for the conda solver. Without wheels, it selects a compatible Python itself.
    pub fn list_conda_requirements(&self, machine: &Machine) -> Vec<Requirement> {
        let has_wheels = !self.pip.is_empty();
        let python = if has_wheels { self.get_python(machine) } else { machine.python };
        let python = python.map(|python| Requirement::new("python", VersionRange::series(python)));
        let pip = has_wheels.then(|| Requirement::any("pip"));
        python.into_iter().chain(pip).chain(self.conda.iter().cloned()).collect()
    }

    /// Returns the status of this same install on `machine`, if any missing input causes no problem.
    pub fn get_status_on(&self, catalog: &Catalog, machine: &Machine) -> Status {
        let verdict = if self.builds.is_empty() {
            let ecosystem = if self.pip.is_empty() { Ecosystem::Conda } else { Ecosystem::Pip };
            Some(toolkit::check_packaged_toolkit(catalog, machine, self.cuda, ecosystem))
        } else {
            let builds: Vec<_> = self.builds.iter().collect();
            libraries::check_builds(catalog, machine, &builds, self.cuda, &self.cudnn)
        };
        verdict.map_or(Status::Fails, |verdict| verdict.status_given_input())
    }

    pub fn to_summary(&self) -> PlanSummary {
        PlanSummary {
            releases: self.builds.iter().map(Build::to_release_label).collect(),
            cuda: self.cuda,
            status: self.verdict.status,
            status_given_input: self.verdict.status_given_input(),
        }
    }

    pub(super) fn add_requirement(&mut self, ecosystem: Ecosystem, requirement: Requirement) {
        let requirements = match ecosystem {
            Ecosystem::Pip => &mut self.pip,
            Ecosystem::Conda => &mut self.conda,
        };
        if !requirements.contains(&requirement) {
            requirements.push(requirement);
        }
    }

    /// Adds `pin`, unless a build already pins that cuDNN itself.
    pub(super) fn add_cudnn(&mut self, pin: CudnnPin) {
        if let Some(requirement) = &pin.requirement {
            self.add_requirement(pin.ecosystem, requirement.clone());
            self.cudnn.push(pin);
        }
    }

    /// Adds `build` and the requirements of its `companions`.
    pub(super) fn add_build(
        &mut self,
        catalog: &Catalog,
        build: &Build,
        companions: Vec<Requirement>,
    ) {
        let index = catalog.get_channel(build).get_index(&build.variant);
        for requirement in build.install.iter().cloned().chain(companions) {
            // A bound such as `numpy<2` is for a package of PyPI.
            if let Some(index) = index.clone().filter(|_| requirement.range.as_equality().is_some())
            {
                self.indexed.push((requirement.clone(), index));
            }
            self.add_requirement(build.ecosystem, requirement);
        }
        self.builds.push(build.clone());
    }
}
