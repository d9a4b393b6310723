//! Whether a framework's published build runs on the machine.

use super::{
    branches, cudnn,
    driver::{self, DriverSupport},
    loading, site, sources, toolkit,
};
use crate::{
    catalog::{Build, Catalog, Installability, Jit, KnownIssue, Libraries, Toolkit},
    input::Machine,
    types::{
        BuildFinding, Cause, CodeKind, CudaVersion, DriverFinding, DriverVersion, Finding,
        FindingKind, Gpu, PackageVersion, Status, Subject, Target, VersionRange,
    },
};

/// One build on one machine.
struct BuildContext<'a> {
    catalog: &'a Catalog,
    machine: &'a Machine,
    build: &'a Build,
    subject: Subject,
    /// The toolkit that compiled the build.
    cuda: CudaVersion,
    /// The toolkit whose libraries and run-time compiler it uses.
    libraries: CudaVersion,
}

pub(super) fn check(
    catalog: &Catalog,
    machine: &Machine,
    build: &Build,
    libraries: Option<CudaVersion>,
) -> Vec<Finding> {
    let issues = catalog.get_package(catalog.get_framework(build)).issues.iter();
    let issues = issues.filter(|issue| is_affected(catalog, machine, build, issue));
    let mut findings: Vec<_> = issues.map(KnownIssue::to_finding).collect();
    let Some(cuda) = build.cuda else {
        let channel = catalog.get_channel(build).title.clone();
        let kind = BuildFinding::CpuBuild {
            release: build.to_release_label(),
            channel,
            platform: machine.platform,
        };
        findings.push(Finding::new(Status::Fails, kind).with_source(&build.source));
        return findings;
    };
    let libraries = libraries
        .filter(|_| matches!(build.libraries, Libraries::Shared | Libraries::System))
        .unwrap_or_else(|| find_default_libraries(catalog, machine, build, cuda));
    let subject = Subject::Build(build.to_label());
    let context = BuildContext { catalog, machine, build, subject, cuda, libraries };
    findings.extend(context.check_gpus());
    findings.extend(context.check_driver());
    findings.extend(context.check_system());
    findings.extend(context.check_arm_variant());
    findings.extend(cudnn::check(catalog, machine, build, libraries));
    findings.extend(site::check(machine, libraries));
    findings.extend(context.list_notes());
    findings
}

/// Whether `build` with `libraries` fails for one of the most common reasons. It creates no
/// finding, so a search can skip most builds at little cost.
pub fn is_known_incompatible(
    catalog: &Catalog,
    machine: &Machine,
    build: &Build,
    libraries: CudaVersion,
) -> bool {
    let Some(cuda) = build.cuda else { return true };
    let libraries = if build.libraries == Libraries::None { cuda } else { libraries };
    let targets = build.targets.as_deref().unwrap_or_default();
    let runs_on = |gpu: &Gpu| {
        Some(gpu.capability) >= build.min_capability
            && (targets.is_empty()
                || targets.iter().any(|it| catalog.can_load(*it, gpu.capability)))
            && !catalog.find_toolkit(libraries).is_some_and(|it| it.has_dropped(gpu.capability))
    };
    !machine.gpus.iter().all(runs_on)
        || !site::is_allowed_by_site(machine, libraries)
        || machine.to_host().lacks_glibc(build.glibc)
        || machine.python.is_some_and(|python| !build.supports_python(python))
        || driver::get_support(catalog, machine, cuda.max(libraries)) == DriverSupport::Unsupported
}

/// Whether `build` runs on a Jetson with the CUDA libraries of JetPack. Before CUDA 13, those of
/// conda-forge and PyPI are for Arm servers.
pub fn uses_jetpack_libraries(machine: &Machine, build: &Build) -> bool {
    machine.is_jetson()
        && build.is_wheel()
        && build.libraries == Libraries::System
        && build.cuda < Some(CudaVersion::FIRST_FOR_ALL_ARM)
}

/// Returns the toolkit of a plain install. An installer takes the newest libraries in range. A
/// system toolkit is assumed to suit the driver or, if none was given, the GPUs.
fn find_default_libraries(
    catalog: &Catalog,
    machine: &Machine,
    build: &Build,
    cuda: CudaVersion,
) -> CudaVersion {
    let mut compatible = build.toolkits.iter().copied();
    let targets_gpus = |version: &CudaVersion| {
        *version >= cuda
            && catalog.find_toolkit(*version).is_some_and(|it| machine.is_targeted_by(it))
    };
    match (build.libraries, driver::max_cuda_version(catalog, machine)) {
        (Libraries::Shared, _) if catalog.get_framework(build).base.is_none() => {
            compatible.next_back()
        }
        (Libraries::System, Some(max_cuda)) => compatible.rfind(|version| *version <= max_cuda),
        (Libraries::System, None) => compatible.find(targets_gpus),
        _ => None,
    }
    .unwrap_or(cuda)
}

fn is_affected(catalog: &Catalog, machine: &Machine, build: &Build, issue: &KnownIssue) -> bool {
    let matches = |range: &Option<VersionRange>, value: Option<PackageVersion>| {
        range.as_ref().is_none_or(|range| value.is_some_and(|value| range.contains(&value)))
    };
    let matches_gpu = |gpu: &Gpu| matches(&issue.capability, Some(gpu.capability.into()));
    let platforms = [machine.platform, machine.platform.package_platform()];
    issue.ecosystem.is_none_or(|ecosystem| ecosystem == build.ecosystem)
        && (!issue.is_jetson_only || machine.is_jetson())
        && (issue.platforms.is_empty() || issue.platforms.iter().any(|it| platforms.contains(it)))
        && matches(&issue.versions, Some(build.version.clone()))
        && matches(&issue.cuda, build.cuda.map(Into::into))
        && matches(&issue.max_cuda, driver::max_cuda_version(catalog, machine).map(Into::into))
        && (issue.capability.is_none() || machine.gpus.iter().any(matches_gpu))
}

impl BuildContext<'_> {
    /// Returns a finding whose source is the build's.
    fn report(&self, status: Status, kind: impl Into<FindingKind>) -> Finding {
        Finding::new(status, kind).with_source(&self.build.source)
    }

    fn check_gpus(&self) -> Vec<Finding> {
        let &Self { catalog, machine, build, .. } = self;
        let toolkit = catalog.find_toolkit(self.libraries);
        let mut findings = match build.targets.as_deref() {
            Some([]) | None if machine.gpus.is_empty() => {
                Vec::from_iter(toolkit.map(toolkit::report_missing_gpu))
            }
            Some([]) | None => Vec::new(),
            Some(targets) => {
                loading::check(catalog, machine, &self.subject, Some(self.cuda), targets)
            }
        };
        // Each later check would only repeat that the GPU is too old.
        if findings.iter().all(|finding| finding.cause() != Cause::GpuDropped) {
            findings.extend(machine.gpus.iter().filter_map(|gpu| self.check_min_capability(gpu)));
        }
        if findings.iter().all(|finding| finding.status != Status::Fails) {
            findings.extend(toolkit::check_dropped_gpus(catalog, machine, self.libraries));
        }
        if build.targets.is_none() && (build.min_capability.is_none() || machine.is_jetson()) {
            let kind = BuildFinding::UnknownTargets { build: build.to_label() };
            findings.push(self.report(Status::Unknown, kind));
        }
        // Unknown targets cannot be more than the build's own toolkit offers.
        let compiler = match build.jit {
            Jit::Cubin | Jit::Ptx => toolkit,
            _ => catalog.find_toolkit(self.cuda).filter(|_| build.targets.is_none()),
        };
        if let Some(compiler) = compiler {
            findings
                .extend(machine.gpus.iter().filter_map(|gpu| self.check_compiler(compiler, gpu)));
        }
        findings
    }

    fn check_min_capability(&self, gpu: &Gpu) -> Option<Finding> {
        let minimum = self.build.min_capability.filter(|minimum| gpu.capability < *minimum)?;
        let kind = BuildFinding::BelowMinCapability {
            build: self.build.to_label(),
            gpu: gpu.clone(),
            minimum,
        };
        Some(self.report(Status::Fails, kind))
    }

    /// Checks that `compiler`, which compiles the build's kernels, has the target of `gpu`.
    fn check_compiler(&self, compiler: &Toolkit, gpu: &Gpu) -> Option<Finding> {
        let target = loading::find_compile_target(self.catalog, compiler, gpu.capability)
            .filter(|target| *target != Target::cubin(gpu.capability))?;
        let status = match (self.build.jit, target.code) {
            (Jit::Cubin, CodeKind::Ptx) => Status::Fails,
            (Jit::None | Jit::SomePtx, CodeKind::Ptx) => Status::Unknown,
            _ => Status::Limited,
        };
        let kind = BuildFinding::CompilerOlderThanGpu {
            release: self.build.to_release_label(),
            compiler: compiler.version,
            gpu: gpu.clone(),
            first_toolkit: self.catalog.find_first_toolkit(gpu.capability).map(|it| it.version),
        };
        Some(Finding::new(status, kind).with_source(&compiler.source))
    }

    fn check_driver(&self) -> Vec<Finding> {
        let newest_cuda = self.cuda.max(self.libraries);
        let by_version = driver::check(self.catalog, self.machine, &self.subject, newest_cuda);
        if by_version.as_ref().is_some_and(|finding| finding.status == Status::Fails) {
            return Vec::from_iter(by_version);
        }
        let ptx_cuda = if self.build.jit == Jit::Ptx { self.libraries } else { newest_cuda };
        [by_version, self.check_stated_driver(), self.check_ptx(ptx_cuda)]
            .into_iter()
            .flatten()
            .collect()
    }

    /// Checks what happens if `cuda`, the version of the build's PTX, is newer than the driver's.
    fn check_ptx(&self, cuda: CudaVersion) -> Option<Finding> {
        let &Self { catalog, machine, build, libraries, .. } = self;
        let DriverSupport::CubinsOnly { max_cuda } = driver::get_support(catalog, machine, cuda)
        else {
            return None;
        };
        let finding = match build.jit {
            // An answer calls the libraries' version its CUDA version.
            Jit::None | Jit::Cubin if libraries <= max_cuda => return None,
            Jit::None | Jit::Cubin => {
                Finding::note(DriverFinding::MinorCompatibility { cuda: libraries, max_cuda })
            }
            Jit::SomePtx | Jit::Ptx => {
                let affects_all_kernels = build.jit == Jit::Ptx;
                let (release, fixes) =
                    (build.to_release_label(), driver::find_fixes(catalog, machine, cuda));
                let kind = DriverFinding::RuntimePtxTooNew {
                    release,
                    cuda,
                    max_cuda,
                    affects_all_kernels,
                    fixes,
                };
                Finding::new(
                    if affects_all_kernels { Status::Fails } else { Status::Limited },
                    kind,
                )
            }
        };
        Some(finding.with_source(sources::MINOR))
    }

    fn check_stated_driver(&self) -> Option<Finding> {
        let &Self { catalog, machine, build, .. } = self;
        let minimum = build.min_driver.filter(|_| machine.compat.is_none())?;
        // The minimum is a Linux version, so on Windows only the branch is comparable.
        let exact = machine.driver.filter(|_| !machine.platform.uses_windows_driver());
        let branch = DriverVersion::from_branch(branches::find_branch(catalog, machine)?.number);
        (!exact.unwrap_or(branch).satisfies(minimum)).then(|| {
            let (driver, update) = (
                machine.to_driver_label(),
                branches::get_driver_update(catalog, machine, minimum.major),
            );
            self.report(
                Status::Fails,
                DriverFinding::BelowStatedMinimum {
                    build: build.to_label(),
                    minimum,
                    driver,
                    update,
                },
            )
        })
    }

    fn check_system(&self) -> impl Iterator<Item = Finding> {
        let &Self { machine, build, libraries, cuda, .. } = self;
        let host = machine.to_host();
        let mut failures = Vec::new();
        if build.platform != host.platform {
            failures.push(BuildFinding::OtherPlatform {
                build: build.to_label(),
                platform: build.platform,
            });
        }
        if !build.runs_with(libraries) {
            failures.push(BuildFinding::OtherLibraries {
                build: build.to_label(),
                libraries,
                compiled_with: cuda,
            });
        }
        if let Some((glibc, minimum)) =
            host.glibc.zip(build.glibc).filter(|(own, minimum)| own < minimum)
        {
            failures.push(BuildFinding::GlibcTooOld { build: build.to_label(), glibc, minimum });
        }
        if let Some((python, supported)) = machine.python.zip(build.python)
            && !supported.contains(python)
        {
            failures.push(BuildFinding::OtherPython { build: build.to_label(), python, supported });
        }
        failures.into_iter().map(|kind| self.report(Status::Fails, kind))
    }

    /// Checks that the build is for this kind of Arm machine: Jetson, or server (SBSA).
    fn check_arm_variant(&self) -> Option<Finding> {
        let &Self { catalog, machine, build, .. } = self;
        if !machine.is_jetson() {
            let report_jetson =
                || self.report(Status::Fails, BuildFinding::ForJetson { build: build.to_label() });
            return build.is_for_tegra().then(report_jetson);
        }
        let newest_cuda = branches::get_own_max_cuda(catalog, machine).max(Some(self.cuda));
        let has_shared_packages = newest_cuda >= Some(CudaVersion::FIRST_FOR_ALL_ARM);
        if has_shared_packages || build.is_for_tegra() || uses_jetpack_libraries(machine, build) {
            return None;
        }
        let targets = build.targets.as_deref().unwrap_or_default();
        let has_target = |gpu: &Gpu| targets.contains(&Target::cubin(gpu.capability));
        let may_work = targets.is_empty() || machine.gpus.iter().all(has_target);
        let channel = catalog.get_channel(build).title.clone();
        let kind = BuildFinding::ForArmServers { build: build.to_label(), channel };
        let status = if may_work { Status::Unknown } else { Status::Fails };
        Some(Finding::new(status, kind).with_source(sources::JETSON_BUILDS))
    }

    fn list_notes(&self) -> Vec<Finding> {
        let &Self { catalog, build, libraries, .. } = self;
        let channel = catalog.get_channel(build);
        let mut findings = Vec::new();
        if channel.is_discontinued {
            let kind = BuildFinding::DiscontinuedChannel { channel: channel.title.clone() };
            findings.push(Finding::note(kind).with_source(&channel.source));
        } else if build.installability == Installability::Unconfirmed {
            let kind = BuildFinding::Unconfirmed {
                build: build.to_label(),
                channel: channel.title.clone(),
            };
            findings.push(self.report(Status::Unknown, kind));
        }
        if build.libraries == Libraries::System {
            let kind = BuildFinding::NeedsToolkit { release: build.to_release_label(), libraries };
            findings.push(self.report(Status::Works, kind));
        }
        if !build.note.is_empty() {
            let (message, fix) = (build.note.clone(), String::new());
            findings.push(self.report(
                Status::Works,
                FindingKind::KnownIssue { cause: Cause::Note, message, fix },
            ));
        }
        findings
    }
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;
    use crate::test_support::{CatalogBuilder, format_problems, get_first_build, parse_machine};

    const COLUMNS: &str =
        "version,variant,platform,channel,install,python,glibc,cuda,targets,jit,libraries";

    #[rstest]
    #[case::fits("gpu=A100&driver=570", "12.8,sm_80,,own", "")]
    #[case::cubins_on_older_minor_driver("gpu=A100&driver=535", "12.8,sm_80,,own", "")]
    #[case::driver_of_older_major("gpu=A100&driver=570", "13.0,sm_80,,own", "fails driver-too-old")]
    #[case::no_cubin("gpu=V100&driver=570", "12.8,sm_80,,own", "fails gpu-dropped")]
    #[case::all_ptx_at_run_time("gpu=A100&driver=535", "12.8,none,ptx,own", "fails ptx-too-new")]
    #[case::some_ptx_at_run_time(
        "gpu=A100&driver=535",
        "12.8,sm_80,some-ptx,own",
        "limited ptx-too-new"
    )]
    #[case::unknown_targets("gpu=A100&driver=570", "12.8,,,own", "unknown not-in-catalog")]
    #[case::other_python("gpu=A100&driver=570&python=3.13", "12.8,sm_80,,own", "fails python")]
    #[case::old_glibc("gpu=A100&driver=570&glibc=2.17", "12.8,sm_80,,own", "fails glibc")]
    fn checks_build(#[case] query: &str, #[case] cells: &str, #[case] expected: &str) {
        let builds = format!("{COLUMNS}\n1.0,gpu,linux-64,pypi,alpha==1.0,3.10 3.12,2.28,{cells}");
        let catalog = CatalogBuilder::new().with_framework("alpha", &builds).build();
        let (machine, build) = (parse_machine(&catalog, query), get_first_build(&catalog));
        assert_eq!(format_problems(&check(&catalog, &machine, build, None)), expected);
        let is_skipped = is_known_incompatible(&catalog, &machine, build, build.cuda.unwrap());
        assert!(!is_skipped || expected.starts_with("fails"));
    }
}
