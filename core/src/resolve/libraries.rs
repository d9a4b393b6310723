//! Selects one toolkit and one cuDNN for a set of builds.

use super::{
    CudnnPin, Resolution, Resolver,
    wheels::{self, WheelPins},
};
use crate::{
    catalog::{Build, Catalog, Jit, Libraries, graphs::CUDA_VERSION_PACKAGE},
    input::{InstallRequest, Machine},
    rules,
    types::{
        Cause, CudaVersion, Ecosystem, Finding, Platform, PythonRange, Requirement, Status,
        Verdict, VersionRange,
    },
};

/// Libraries with which some builds are usable. A search evaluates many, and converts only the best
/// into a [`Resolution`].
pub(super) struct LibraryResolution<'a> {
    pub cuda: CudaVersion,
    pub verdict: Verdict,
    cudnn: Vec<CudnnPin>,
    wheels: WheelPins,
    /// The package that pins conda-forge's libraries at `cuda`, if any come from there.
    conda_package: Option<&'a str>,
}

impl LibraryResolution<'_> {
    /// The status, and whether the components come from more than one toolkit. Lower is better.
    fn rank(&self) -> (Status, bool) {
        (self.verdict.status_given_input(), self.wheels.is_mixed)
    }
}

impl<'a> Resolver<'a> {
    /// Returns the best libraries for `builds`. Among equal statuses, that is the newest toolkit
    /// within the driver's CUDA version, else the nearest above it.
    pub(super) fn resolve_libraries(
        &self,
        request: &InstallRequest,
        builds: &[&Build],
    ) -> Option<LibraryResolution<'a>> {
        if builds.iter().any(|build| !build.is_installable())
            || intersect_python_ranges(builds.iter().copied()).is_some_and(|range| range.is_empty())
        {
            return None;
        }
        let mut best: Option<LibraryResolution> = None;
        for cuda in self.list_candidate_toolkits(request, builds) {
            let Some(libraries) = self.try_toolkit(request, builds, cuda) else { continue };
            if libraries.rank() == (Status::Works, false) {
                return Some(libraries);
            }
            if best.as_ref().is_none_or(|best| libraries.rank() < best.rank()) {
                best = Some(libraries);
            }
        }
        best
    }

    fn try_toolkit(
        &self,
        request: &InstallRequest,
        builds: &[&Build],
        cuda: CudaVersion,
    ) -> Option<LibraryResolution<'a>> {
        let &Self { catalog, machine, .. } = self;
        let mut conda_package = None;
        let uses_jetpack = |build: &&Build| rules::uses_jetpack_libraries(machine, build);
        if builds.iter().any(uses_jetpack) {
            // JetPack has one CUDA version, and no other source of libraries can be mixed with it.
            let is_installed =
                rules::max_cuda_version(catalog, machine).is_none_or(|max| cuda == max);
            let needs_cudnn = request.with_cudnn || builds.iter().any(|it| it.cudnn.is_some());
            if !is_installed || needs_cudnn || !builds.iter().all(uses_jetpack) {
                return None;
            }
        } else if builds.iter().any(|build| get_library_ecosystem(build) == Ecosystem::Conda) {
            let offer = catalog.find_conda_toolkit(machine.to_host(), cuda)?;
            let needs_all =
                !offer.is_split() || builds.iter().any(|it| it.libraries == Libraries::System);
            conda_package =
                Some(if needs_all { offer.package.as_str() } else { CUDA_VERSION_PACKAGE });
        }
        let (cudnn, wheels) = self.pin_libraries(request, builds, cuda)?;
        let verdict = check_builds(catalog, machine, builds, cuda, &cudnn)?;
        Some(LibraryResolution { cuda, verdict, cudnn, wheels, conda_package })
    }

    /// Returns the toolkits that `builds` and `request` allow, in order of preference.
    pub(super) fn list_candidate_toolkits(
        &self,
        request: &InstallRequest,
        builds: &[&Build],
    ) -> Vec<CudaVersion> {
        let &Self { catalog, machine, .. } = self;
        let library_users = || builds.iter().filter(|build| build.libraries != Libraries::None);
        let is_allowed = |cuda: &CudaVersion| {
            request.allows_cuda(*cuda)
                && library_users().all(|build| build.runs_with(*cuda))
                && (library_users().next().is_some()
                    || builds.iter().any(|it| it.cuda == Some(*cuda)))
        };
        let mut versions: Vec<_> = catalog.list_toolkit_versions().filter(is_allowed).collect();
        // Without a driver, there is no reason to exceed the toolkit that compiled the builds.
        let max_cuda = rules::max_cuda_version(catalog, machine)
            .or_else(|| builds.iter().filter_map(|build| build.cuda).max());
        let supported_count = versions.partition_point(|cuda| Some(*cuda) <= max_cuda);
        let supported = &mut versions[..supported_count];
        supported.reverse();
        // Only its makers' tests tie a build to system libraries, so their toolkit goes first.
        let tested = (builds.iter().find(|build| build.libraries == Libraries::System))
            .and_then(|build| catalog.find_toolkit(build.cuda?))
            .filter(|toolkit| machine.is_targeted_by(toolkit));
        if let Some(index) =
            tested.and_then(|it| supported.iter().position(|cuda| *cuda == it.version))
        {
            supported[..=index].rotate_right(1);
        }
        versions
    }

    /// Whether the published libraries of any toolkit suit all `builds`.
    pub(super) fn has_common_libraries(&self, request: &InstallRequest, builds: &[&Build]) -> bool {
        let mut toolkits = self.list_candidate_toolkits(request, builds).into_iter();
        toolkits.any(|cuda| self.pin_libraries(request, builds, cuda).is_some())
    }

    fn pin_libraries(
        &self,
        request: &InstallRequest,
        builds: &[&Build],
        cuda: CudaVersion,
    ) -> Option<(Vec<CudnnPin>, WheelPins)> {
        let &Self { catalog, machine, .. } = self;
        if builds.iter().any(|build| rules::is_known_incompatible(catalog, machine, build, cuda)) {
            return None;
        }
        let cudnn = self.pin_cudnn_for_builds(request, builds, cuda)?;
        if !builds.iter().any(|build| build.is_wheel() && build.libraries == Libraries::Shared) {
            return Some((cudnn, WheelPins::default()));
        }
        let with_cudnn =
            cudnn.iter().any(|pin| pin.ecosystem == Ecosystem::Pip && pin.requirement.is_some());
        let requires = list_wheel_requirements(builds);
        let wheels =
            wheels::pin_components(catalog, machine.to_host(), requires, with_cudnn, cuda)?;
        // The verdict would not cover the PTX of a later compiler.
        let has_unchecked_ptx = wheels.is_mixed && builds.iter().any(|build| build.jit == Jit::Ptx);
        (!has_unchecked_ptx).then_some((cudnn, wheels))
    }

    /// Returns a pin for each ecosystem whose cuDNN version would otherwise be left open.
    fn pin_cudnn_for_builds(
        &self,
        request: &InstallRequest,
        builds: &[&Build],
        cuda: CudaVersion,
    ) -> Option<Vec<CudnnPin>> {
        let mut pins = Vec::new();
        let is_extra = request.with_cudnn && builds.iter().all(|build| build.cudnn.is_none());
        for ecosystem in [Ecosystem::Pip, Ecosystem::Conda] {
            let group = || builds.iter().filter(|build| get_library_ecosystem(build) == ecosystem);
            let is_unpinned =
                group().any(|it| it.cudnn.is_some() && it.libraries != Libraries::Own);
            if !(is_unpinned || is_extra && get_library_ecosystem(builds[0]) == ecosystem) {
                continue;
            }
            let ranges: Vec<_> = group().filter_map(|build| build.cudnn.as_ref()).collect();
            let exact = ranges.iter().find_map(|range| range.exact());
            pins.push(match exact.filter(|_| ecosystem == Ecosystem::Pip) {
                Some(version) => {
                    CudnnPin { version: version.clone(), requirement: None, ecosystem }
                }
                None if group().any(|build| pins_cudnn_wheel(build)) => {
                    CudnnPin { requirement: None, ..self.pin_cudnn(cuda, ecosystem, &ranges)? }
                }
                None => self.pin_cudnn(cuda, ecosystem, &ranges)?,
            });
        }
        Some(pins)
    }

    /// Lists the requirements that install `builds` with `libraries`.
    pub(super) fn to_resolution(
        &self,
        request: &InstallRequest,
        builds: &[&Build],
        libraries: LibraryResolution,
    ) -> Resolution {
        let LibraryResolution { cuda, verdict, cudnn, wheels, conda_package } = libraries;
        let mut resolution = Resolution::new(cuda, verdict);
        let requires = list_wheel_requirements(builds);
        for build in builds {
            let is_requested =
                request.frameworks.iter().any(|it| it.framework.name == build.framework);
            // If another build pins a companion, that pin decides.
            let companions = (self.catalog.list_companions(build, self.machine.python))
                .filter(|it| is_requested && requires.iter().all(|other| other.name != it.name));
            let companions = companions.map(|companion| companion.to_requirement(build));
            resolution.add_build(self.catalog, build, companions.collect());
        }
        resolution.pip.extend(wheels.requirements);
        resolution
            .conda
            .extend(conda_package.map(|it| Requirement::new(it, VersionRange::series(cuda))));
        cudnn.into_iter().for_each(|pin| resolution.add_cudnn(pin));
        resolution
    }
}

fn list_wheel_requirements<'a>(builds: &[&'a Build]) -> Vec<&'a Requirement> {
    builds.iter().filter(|build| build.is_wheel()).flat_map(|build| &build.requires).collect()
}

/// Returns the ecosystem that a plan takes the build's CUDA libraries from.
fn get_library_ecosystem(build: &Build) -> Ecosystem {
    if build.libraries == Libraries::System { Ecosystem::Conda } else { build.ecosystem }
}

/// Returns the verdict on `builds` with toolkit `cuda` and `cudnn`, if it is usable.
pub(super) fn check_builds(
    catalog: &Catalog,
    machine: &Machine,
    builds: &[&Build],
    cuda: CudaVersion,
    cudnn: &[CudnnPin],
) -> Option<Verdict> {
    let mut verdict = Verdict::default();
    let mut with_cudnn = machine.clone();
    for build in builds {
        let pin = cudnn.iter().find(|pin| pin.ecosystem == get_library_ecosystem(build));
        with_cudnn.cudnn =
            pin.filter(|_| build.libraries != Libraries::Own).map(|it| it.version.clone());
        let own = rules::check_build(catalog, &with_cudnn, build, Some(cuda));
        if !own.status.is_usable() {
            return None;
        }
        // The plan itself supplies the toolkit, unless JetPack does.
        let is_relevant = |finding: &Finding| {
            finding.cause() != Cause::NeedsToolkit || rules::uses_jetpack_libraries(machine, build)
        };
        verdict.extend(own.findings.into_iter().filter(is_relevant));
    }
    Some(verdict)
}

/// Returns the status of `build` once a plan has pinned its libraries.
pub fn get_pinned_status(catalog: &Catalog, machine: &Machine, build: &Build) -> Status {
    let (resolver, request) = (Resolver::new(catalog, machine), InstallRequest::default());
    let toolkits = resolver.list_candidate_toolkits(&request, &[build]);
    if toolkits.iter().all(|cuda| rules::is_known_incompatible(catalog, machine, build, *cuda)) {
        return Status::Fails;
    }
    let has_choice = build.libraries != Libraries::Own;
    match has_choice.then(|| resolver.resolve_libraries(&request, &[build])).flatten() {
        Some(libraries) => libraries.verdict.status,
        None => rules::check_build(catalog, machine, build, toolkits.first().copied()).status,
    }
}

pub(super) fn intersect_python_ranges<'a>(
    builds: impl IntoIterator<Item = &'a Build>,
) -> Option<PythonRange> {
    builds.into_iter().filter_map(|build| build.python).reduce(PythonRange::intersect)
}

/// Whether `build` requires one exact cuDNN wheel, even if the catalog has only a range for it. A
/// second pin could contradict that one. Windows wheels bundle their cuDNN instead.
fn pins_cudnn_wheel(build: &Build) -> bool {
    build.is_wheel()
        && build.libraries == Libraries::Own
        && build.cudnn.is_some()
        && build.platform != Platform::Win64
}
