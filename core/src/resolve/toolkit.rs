//! Resolves a request for the bare toolkit, with or without cuDNN.

use super::{Resolution, Resolver, wheels};
use crate::{
    catalog::Catalog,
    input::{InstallRequest, Machine},
    rules,
    types::{
        CudaVersion, Ecosystem, Finding, PlanFinding, Requirement, Status, Verdict, VersionRange,
    },
};

/// The nvcc wheels before this version hold only ptxas.
const FIRST_WHEEL_WITH_NVCC: CudaVersion = CudaVersion::new(13, 0);

fn is_from_jetpack(machine: &Machine, cuda: CudaVersion) -> bool {
    machine.is_jetson() && cuda < CudaVersion::FIRST_FOR_ALL_ARM
}

/// Returns the verdict on toolkit `cuda` as `ecosystem` packages it.
pub(super) fn check_packaged_toolkit(
    catalog: &Catalog,
    machine: &Machine,
    cuda: CudaVersion,
    ecosystem: Ecosystem,
) -> Verdict {
    let verdict = rules::check_toolkit(catalog, machine, cuda, &[]);
    // conda-forge's nvcc compiles against a sysroot package, not the system's glibc headers.
    let has_sysroot = ecosystem == Ecosystem::Conda && !is_from_jetpack(machine, cuda);
    let Some(clash) = rules::find_glibc_clash(catalog, machine, cuda).filter(|_| has_sysroot)
    else {
        return verdict;
    };
    let note =
        Finding::note(PlanFinding::CondaAvoidsGlibcClash { cuda }).with_source(&clash.source);
    verdict.findings.into_iter().filter(|finding| *finding != clash).chain([note]).collect()
}

impl Resolver<'_> {
    /// Returns the toolkits that `request` allows, newest first.
    pub(super) fn list_requested_toolkits(
        &self,
        request: &InstallRequest,
    ) -> impl Iterator<Item = CudaVersion> {
        self.catalog.list_toolkit_versions().rev().filter(|cuda| request.allows_cuda(*cuda))
    }

    /// Selects the newest published toolkit with the best status. Among `limited` ones, it selects
    /// that with the fewest limits, then the nearest to the driver's CUDA version.
    pub(super) fn resolve_toolkit(
        &self,
        request: &InstallRequest,
        ecosystem: Ecosystem,
    ) -> Option<Resolution> {
        let max_cuda = rules::max_cuda_version(self.catalog, self.machine);
        let mut best: Option<((Status, usize, u16), Resolution)> = None;
        for cuda in self.list_requested_toolkits(request) {
            let verdict = check_packaged_toolkit(self.catalog, self.machine, cuda, ecosystem);
            let limit_count =
                verdict.findings.iter().filter(|it| it.status == Status::Limited).count();
            let excess =
                max_cuda.filter(|max| cuda > *max).map_or(0, |max| cuda.minor.abs_diff(max.minor));
            let rank = (verdict.status_given_input(), limit_count, excess);
            if verdict.status.is_usable()
                && best.as_ref().is_none_or(|best| rank < best.0)
                && let Some(resolution) =
                    self.pin_toolkit(request, ecosystem, Resolution::new(cuda, verdict))
            {
                best = Some((rank, resolution));
                if rank.0 == Status::Works {
                    break;
                }
            }
        }
        best.map(|best| best.1)
    }

    /// Adds the requirements for its toolkit to `resolution`. `None` if `ecosystem` lacks them.
    fn pin_toolkit(
        &self,
        request: &InstallRequest,
        ecosystem: Ecosystem,
        mut resolution: Resolution,
    ) -> Option<Resolution> {
        let (cuda, host) = (resolution.cuda, self.machine.to_host());
        let mut notes = Vec::new();
        if is_from_jetpack(self.machine, cuda) {
            let note = Finding::note(PlanFinding::ToolkitFromJetPack { cuda });
            resolution.verdict.extend([note.with_source(rules::sources::TEGRA)]);
            return Some(resolution);
        }
        match ecosystem {
            Ecosystem::Pip => {
                let is_complete;
                (resolution.pip, is_complete) = wheels::pin_toolkit(self.catalog, host, cuda)?;
                if !is_complete {
                    notes.push(Finding::note(PlanFinding::PartialToolkit { cuda }));
                }
                if cuda < FIRST_WHEEL_WITH_NVCC {
                    notes.push(Finding::note(PlanFinding::WheelsLackNvcc { cuda }));
                }
            }
            Ecosystem::Conda => {
                let offer = self.catalog.find_conda_toolkit(host, cuda)?;
                resolution.conda.push(Requirement::new(&offer.package, VersionRange::series(cuda)));
                if !offer.is_split() {
                    let kind =
                        PlanFinding::CondaPackageLacksNvcc { package: offer.package.clone(), cuda };
                    notes.push(Finding::note(kind).with_source(&offer.source));
                }
            }
        }
        if request.with_cudnn {
            resolution.add_cudnn(self.pin_cudnn(cuda, ecosystem, &[])?);
        }
        resolution.verdict.extend(notes);
        Some(resolution)
    }
}
