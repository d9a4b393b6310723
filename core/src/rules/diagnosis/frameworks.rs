//! Checks each installed framework against the machine and against the packages beside it.

use super::{
    CandidateFinding, DiagnosisContext, InstalledFramework, installed::is_from_pypi,
    roles::parse_cuda_major,
};
use crate::{
    catalog::{Build, Catalog, Jit, Libraries, WheelToolkit, diagnosis::causes::RequiredCause},
    input::{Machine, report::LibraryLocation},
    rules,
    types::{
        Cause, CauseDetail, CpuEvidence, CudaVersion, DiagnosisFinding, Finding, InstalledLabel,
        PackageVersion, PlanFinding, Qualifier, RequestLabel, Requirement, Status, Subject,
        Verdict, VersionPin,
    },
};

pub(super) fn check_frameworks<'a>(context: &DiagnosisContext<'a>) -> Vec<CandidateFinding<'a>> {
    let list_candidates = |installed: &InstalledFramework<'a>| {
        let framework = Some(installed.framework);
        check_framework(context, installed).into_iter().map(move |finding| {
            let is_repairable = matches!(finding.status, Status::Fails | Status::Limited)
                || finding.cause() == Cause::Conflict;
            CandidateFinding { finding, framework, is_repairable }
        })
    };
    context.installed.iter().flat_map(list_candidates).collect()
}

fn check_framework(context: &DiagnosisContext, installed: &InstalledFramework) -> Vec<Finding> {
    let mut findings = match installed.cpu {
        Some(evidence) => vec![report_cpu_build(context, installed, evidence)],
        None => check_cuda_build(context.catalog, context.machine, installed),
    };
    if let Some(conflict) = find_base_conflict(context, installed) {
        findings.retain(|finding| finding.cause() != Cause::Runs);
        findings.push(conflict);
    }
    if installed.is_from_discontinued_channel(context.catalog) {
        findings.retain(|finding| finding.cause() != Cause::DiscontinuedChannel);
        findings.push(context.report_cause(RequiredCause::DiscontinuedChannel, None));
    }
    if let Some(note) = installed.dependency_note {
        let common = context.list_host_findings();
        findings.retain(|finding| !common.contains(finding));
        findings = findings.into_iter().map(|finding| demote_to_note(finding, note)).collect();
    }
    findings
}

/// A problem of an optional dependency does not affect the framework that installed it.
fn demote_to_note(finding: Finding, note: &str) -> Finding {
    if !finding.is_problem() {
        return finding;
    }
    let kind = finding.kind.with_qualifier(Qualifier::OptionalDependency { note: note.into() });
    let (status, preferred_fix, commands) = (Status::Works, String::new(), Vec::new());
    Finding { kind, status, source: finding.source, preferred_fix, shows_own_fix: false, commands }
}

fn report_cpu_build(
    context: &DiagnosisContext,
    installed: &InstalledFramework,
    evidence: CpuEvidence,
) -> Finding {
    let has_cuda_framework = context.installed.iter().any(|other| other.cpu.is_none());
    let status = match evidence {
        CpuEvidence::Stated | CpuEvidence::BothWheels => Status::Fails,
        CpuEvidence::NoCudaWheel if has_cuda_framework => Status::Works,
        CpuEvidence::NoCudaWheel => Status::Limited,
    };
    let detail = CauseDetail::CpuBuild { installed: installed.to_label(), evidence };
    let finding = context.report_cause(RequiredCause::CpuBuild, detail);
    Finding { status, shows_own_fix: status != Status::Works, ..finding }
}

fn check_cuda_build(
    catalog: &Catalog,
    machine: &Machine,
    installed: &InstalledFramework,
) -> Vec<Finding> {
    // If several builds are possible, the one with the best status is assumed.
    let verdicts = (installed.builds.iter())
        .map(|build| (*build, check_as_build(catalog, machine, installed, build)));
    let best = verdicts.min_by_key(|(build, verdict)| (verdict.status, !build.is_default));
    let measured_targets = installed.targets.filter(|targets| !targets.is_empty());
    let check_code =
        |cuda, targets| rules::check_code(catalog, machine, &to_subject(installed), cuda, targets);
    let verdict = match (best, measured_targets) {
        (Some((build, _)), Some(targets)) if is_rebuilt(build, installed) => {
            check_code(installed.cuda.or(build.cuda), targets)
        }
        (Some((_, verdict)), _) => verdict,
        (None, Some(targets)) => check_code(installed.cuda, targets),
        (None, None) => check_unlisted_build(catalog, machine, installed),
    };
    let mut findings = verdict.findings;
    // It is installed, so it was published.
    findings.retain(|finding| finding.cause() != Cause::UnconfirmedBuild);
    let is_identified = installed.version.is_some() || measured_targets.is_some();
    if is_identified && findings.iter().all(|finding| finding.status == Status::Works) {
        findings.insert(
            0,
            Finding::note(DiagnosisFinding::Compatible { installed: installed.to_label() }),
        );
    }
    findings
}

fn to_subject(installed: &InstalledFramework) -> Subject {
    Subject::Named(installed.to_label().to_string())
}

/// Whether the measured targets show that `installed` was compiled separately from `build`.
fn is_rebuilt(build: &Build, installed: &InstalledFramework) -> bool {
    !matches!(build.jit, Jit::Cubin | Jit::Ptx) && build.targets.as_deref() != installed.targets
}

fn check_as_build(
    catalog: &Catalog,
    machine: &Machine,
    installed: &InstalledFramework,
    build: &Build,
) -> Verdict {
    let cudnn = machine.cudnn.clone().or_else(|| find_loaded_cudnn(installed, build));
    // The given Python can be that of another environment.
    let machine = Machine { cudnn, python: None, ..machine.clone() };
    let libraries = find_loaded_libraries(installed, build);
    let mut verdict = rules::check_build(catalog, &machine, build, libraries);
    verdict.extend(check_requirements(installed, build));
    verdict
}

/// Reports the installed packages that are outside the ranges of `build`. Some such environments
/// run and some fail at import. NVIDIA's libraries are backward compatible, and have their own rules.
fn check_requirements(installed: &InstalledFramework, build: &Build) -> Option<Finding> {
    let is_library =
        |it: &Requirement| it.name.starts_with("nvidia-") || it.name == WheelToolkit::PACKAGE;
    let find_violation = |requirement: &Requirement| {
        let package = installed.report.packages.iter().find(|it| it.key() == requirement.name)?;
        let version: PackageVersion = package.release().parse().ok()?;
        (!requirement.range.contains(&version)).then(|| (requirement.clone(), version))
    };
    let unmet: Vec<_> =
        build.requires.iter().filter(|it| !is_library(it)).filter_map(find_violation).collect();
    (!unmet.is_empty()).then(|| {
        let installed =
            InstalledLabel { version: Some(build.version.clone()), ..installed.to_label() };
        let kind = DiagnosisFinding::UnmetRequirements { installed, unmet };
        Finding::new(Status::Unknown, kind).with_source(&build.requires_source)
    })
}

/// A prebuilt wheel that takes its CUDA libraries from its base needs a base of its own CUDA major.
fn find_base_conflict(
    context: &DiagnosisContext,
    installed: &InstalledFramework,
) -> Option<Finding> {
    let base = context.find_installed(context.catalog.find_base(installed.framework)?)?;
    let base_cuda = base.cuda?;
    let needs_other_major = |build: &&Build| {
        is_from_pypi(context.catalog, build)
            && build.is_installable()
            && build.libraries != Libraries::None
            && build.toolkits.iter().all(|toolkit| toolkit.major != base_cuda.major)
    };
    let build =
        installed.builds.first().filter(|_| installed.builds.iter().all(needs_other_major))?;
    let kind = DiagnosisFinding::OtherCudaMajorThanBase {
        build: build.to_label(),
        base: base.to_label(),
        base_cuda,
    };
    Some(Finding::new(Status::Unknown, kind).with_source(&build.source))
}

/// Returns the toolkit whose libraries `build` loads: a compatible one if there is any.
fn find_loaded_libraries(installed: &InstalledFramework, build: &Build) -> Option<CudaVersion> {
    let report = installed.report;
    let runtimes = report.libraries.iter().filter(|library| library.name == "cudart");
    let on_system = (runtimes.filter_map(|library| library.version.as_ref()?.parse().ok()))
        .chain(report.toolkits.iter().filter_map(|toolkit| toolkit.cuda));
    let found: Vec<CudaVersion> = installed.libraries.iter().copied().chain(on_system).collect();
    let compatible = found.iter().copied().find(|cuda| build.runs_with(*cuda));
    match build.libraries {
        Libraries::System => compatible.or(found.first().copied()),
        // A partial package list can lack the library wheels that the build depends on.
        _ => compatible.or(build.cuda.filter(|cuda| build.runs_with(*cuda))),
    }
}

/// Returns the major of the oldest cuDNN that `build` loads.
pub(super) fn get_cudnn_major(build: &Build) -> Option<u64> {
    Some(build.cudnn.as_ref()?.lower_bound()?.release()[0])
}

pub(super) fn parse_major(version: &str) -> Option<u64> {
    version.split('.').next()?.parse().ok()
}

fn find_loaded_cudnn(installed: &InstalledFramework, build: &Build) -> Option<PackageVersion> {
    let cuda_major = build.cuda?.major;
    let mut packages = installed.cudnn_packages.iter();
    let own = packages.find(|it| parse_cuda_major(it).is_none_or(|major| major == cuda_major));
    let on_system = installed.report.libraries.iter().filter(|library| {
        library.name == "cudnn"
            && library.place == LibraryLocation::System
            && build.libraries == Libraries::System
    });
    // Each major has its own file name, so a build finds its own among several.
    let on_system = (on_system.filter_map(|library| library.version.as_deref()))
        .min_by_key(|version| parse_major(version) != get_cudnn_major(build));
    let version = own.map(|package| package.release()).or(on_system);
    // A wheel with its own libraries ignores conda's.
    let is_ignored = build.libraries == Libraries::Own && own.is_some_and(|it| it.build.is_some());
    version.filter(|version| version.contains('.') && !is_ignored)?.parse().ok()
}

/// Checks an install that matches no build. Its CUDA version can still show a problem.
fn check_unlisted_build(
    catalog: &Catalog,
    machine: &Machine,
    installed: &InstalledFramework,
) -> Verdict {
    let may_be_jetson_build = installed.may_be_jetson_build(machine);
    let is_untagged_wheel =
        installed.is_wheel() && installed.cuda.is_none() && installed.cuda_major.is_none();
    let plain_version =
        installed.version.as_ref().filter(|_| is_untagged_wheel && !may_be_jetson_build);
    if let Some(verdict) =
        plain_version.and_then(|it| check_as_other_patch(catalog, machine, installed, it))
    {
        return verdict;
    }
    let major = installed.cuda_major.filter(|major| *major < 100);
    let cuda = installed.cuda.or(major.map(|major| CudaVersion::new(major, 0)));
    let mut verdict = cuda.map_or_default(|cuda| {
        rules::check_cuda_version(catalog, machine, &to_subject(installed), cuda)
    });
    verdict.extend(check_post_release(catalog, installed));
    // An error message can give a framework's CUDA version without its own version.
    if installed.version.is_some() {
        let kind = DiagnosisFinding::BuildNotInCatalog {
            installed: installed.to_label(),
            may_be_jetson_build,
        };
        verdict.extend([Finding::new(Status::Unknown, kind)]);
    }
    verdict
}

/// A post-release usually has the requirements of its release. It is not proof that the release
/// works, so only its unmet requirements are reported.
fn check_post_release(catalog: &Catalog, installed: &InstalledFramework) -> Option<Finding> {
    let version = installed.version.as_ref().filter(|_| installed.is_wheel())?;
    let mut wheels = catalog.get_builds(installed.framework).iter().filter(|it| it.is_wheel());
    let nearest = wheels.rfind(|build| build.version.release() == version.release())?;
    check_requirements(installed, nearest)
        .filter(|_| nearest.version.is_post() && !version.is_post())
}

/// Checks a wheel of `version` as the newest patch of its major.minor, if the catalog has no wheel
/// of `version`. Before 1.0, patches are whole releases.
fn check_as_other_patch(
    catalog: &Catalog,
    machine: &Machine,
    installed: &InstalledFramework,
    version: &PackageVersion,
) -> Option<Verdict> {
    let &[major @ (1..), minor, _, ..] = version.release() else { return None };
    let exact = VersionPin::Series(version.clone());
    let series = VersionPin::Series(PackageVersion::new([major, minor]));
    let wheels = catalog.get_builds(installed.framework).iter().filter(|build| build.is_wheel());
    if version.any_prerelease() || wheels.clone().any(|build| exact.allows(&build.version)) {
        return None;
    }
    let platform = machine.platform.package_platform();
    let patches =
        wheels.filter(|build| build.platform == platform && series.allows(&build.version));
    let build = patches.max_by_key(|build| {
        let is_default = build.is_default && is_from_pypi(catalog, build);
        (&build.version, is_default, build.is_installable(), build.cuda)
    })?;
    let mut verdict =
        rules::check_build(catalog, &Machine { python: None, ..machine.clone() }, build, None);
    let request = RequestLabel { title: installed.framework.title.clone(), version: Some(exact) };
    verdict.extend([Finding::note(PlanFinding::CheckedAsOtherPatch {
        request,
        version: build.version.clone(),
    })]);
    Some(verdict)
}
