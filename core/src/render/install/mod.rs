//! Writes a resolution for one installer and shell.

mod check;
mod commands;
mod manifest;
mod steps;

pub use manifest::Manifest;
pub use steps::{Step, Steps};

use super::Shell;
use crate::{
    catalog::Catalog,
    input::{InstallRequest, Machine},
    resolve::Resolution,
    rules,
    types::{
        CudaVersion, Ecosystem, Finding, GlibcVersion, Installer, PlanFinding, PythonVersion,
        Requirement,
    },
};

/// The glibc that pixi assumes unless the manifest gives one.
const PIXI_DEFAULT_GLIBC: GlibcVersion = GlibcVersion::new(2, 28);

pub(super) struct Install<'a> {
    pub catalog: &'a Catalog,
    pub machine: &'a Machine,
    pub request: &'a InstallRequest,
    pub resolution: &'a Resolution,
}

impl Install<'_> {
    fn get_shell(&self) -> Shell {
        Shell::from_platform(self.machine.platform)
    }

    /// Returns the requested installer, or mamba if that is pip or uv and some packages are conda's.
    pub fn get_installer(&self) -> Installer {
        match self.request.installer.ecosystem() {
            Ecosystem::Pip if !self.resolution.conda.is_empty() => Installer::Mamba,
            _ => self.request.installer,
        }
    }

    /// Returns conda-forge's name in a command or manifest.
    fn get_conda_channel(&self) -> &str {
        &self.catalog.get_default_channel(Ecosystem::Conda).names[0]
    }

    /// Such as `pytorch-cuda129`.
    fn format_environment_name(&self) -> String {
        const MAX_FRAMEWORKS: usize = 3;
        let CudaVersion { major, minor } = self.resolution.cuda;
        let frameworks = self.request.frameworks.iter().take(MAX_FRAMEWORKS);
        let prefix: String = frameworks.map(|it| format!("{}-", it.framework.name)).collect();
        format!("{prefix}cuda{major}{minor}")
    }

    fn get_python(&self) -> Option<PythonVersion> {
        self.resolution.get_python(self.machine)
    }

    fn list_conda_requirements(&self) -> Vec<Requirement> {
        self.resolution.list_conda_requirements(self.machine)
    }

    /// Returns one requirement for each wheel, since pixi keeps only the last of a name.
    fn merge_pip_requirements(&self) -> Vec<Requirement> {
        let mut merged: Vec<Requirement> = Vec::new();
        for requirement in &self.resolution.pip {
            match merged.iter_mut().find(|earlier| earlier.name == requirement.name) {
                Some(earlier) => earlier.range = earlier.range.intersect(&requirement.range),
                None => merged.push(requirement.clone()),
            }
        }
        merged
    }

    /// Returns the version of `__cuda` that the solver should assume.
    fn get_virtual_cuda(&self) -> CudaVersion {
        rules::max_cuda_version(self.catalog, self.machine).unwrap_or(self.resolution.cuda)
    }

    /// Returns the glibc to declare to pixi, which does not detect it.
    fn get_pixi_glibc(&self) -> Option<GlibcVersion> {
        let required = self.resolution.builds.iter().filter_map(|build| build.glibc).max();
        // A build's own minimum can be below that of its cuDNN or its dependencies.
        let glibc = self.machine.glibc.or(required.filter(|glibc| *glibc > PIXI_DEFAULT_GLIBC));
        glibc.filter(|_| self.get_shell() == Shell::Posix)
    }

    /// Returns pip's option and the URL for each index other than PyPI.
    fn list_index_options(&self) -> Vec<(&'static str, &str)> {
        let Resolution { indexed, pip, .. } = self.resolution;
        // Beside PyPI, the local tag of a requirement still selects the right build.
        let option = if indexed.len() == pip.len() { "--index-url" } else { "--extra-index-url" };
        let mut options: Vec<_> =
            indexed.iter().map(|(_, index)| (option, index.url.as_str())).collect();
        options.dedup();
        options
    }

    /// Whether the commands read the manifest. pixi takes a package's index only from there.
    pub fn needs_manifest(&self) -> bool {
        self.get_installer() == Installer::Pixi && !self.resolution.indexed.is_empty()
    }

    /// Returns the notes on how the resolution is installed.
    pub fn list_notes(&self) -> Vec<Finding> {
        let &Self { catalog, machine, request, resolution } = self;
        let mut notes = Vec::new();
        if request.installer.ecosystem() == Ecosystem::Conda && !resolution.pip.is_empty() {
            notes.push(Finding::note(PlanFinding::WheelsInCondaEnvironment));
        } else if self.get_installer() != request.installer {
            notes.push(Finding::note(PlanFinding::LibrariesFromConda));
        }
        if machine.python.is_none() && self.get_installer().ecosystem() == Ecosystem::Pip {
            notes.extend(
                resolution
                    .get_python_range()
                    .map(|range| Finding::note(PlanFinding::PythonRange { range })),
            );
        }
        let mut all_series = catalog.list_cudnn_series(resolution.cuda);
        if let Some(series) =
            all_series.find(|it| machine.gpus.iter().any(|gpu| gpu.capability < it.min_capability))
        {
            notes.extend(resolution.cudnn.iter().map(|pin| {
                let (version, newer) = (pin.version.clone(), series.versions.clone());
                Finding::note(PlanFinding::CudnnHeld {
                    version,
                    newer,
                    minimum: series.min_capability,
                })
                .with_source(&series.source)
            }));
        }
        if request.no_gpu_here && !resolution.conda.is_empty() {
            notes.push(
                Finding::note(PlanFinding::CudaOverride)
                    .with_source(rules::sources::CUDA_VERSION_RECIPE),
            );
        }
        notes
    }
}
