//! Selects the builds of a repair: one resolution for all frameworks, with the fewest changes.

use std::sync::Arc;

use super::{RepairTarget, installs_in_place};
use crate::{
    catalog::{Build, Framework, Libraries},
    input::{InstallRequest, PackageRequest},
    resolve::{Resolution, Resolver},
    rules::diagnosis::{CompanionCheck, DiagnosisContext, InstalledFramework, check_companions},
    types::{Cause, Ecosystem, Finding, FindingKind, Installer, Status, VersionPin},
};

/// Maximum number of versions after the installed one that are tried before the newest is used.
const MAX_LATER_VERSIONS: usize = 16;

struct Selection<'a> {
    resolver: Resolver<'a>,
    /// The requirements accepted so far, and their resolution.
    request: InstallRequest,
    resolution: Option<Resolution>,
    /// Findings that some build resolves, so the resolution must not have them again.
    avoidable: Vec<&'a Finding>,
}

/// Returns the request, its resolution, and the `first_index` of each target that it repairs.
///
/// Every framework that can be installed beside the others is added without a version. Then each is
/// pinned to what is installed, as long as a resolution remains: first the versions, those of
/// `targets` before the others, and then the CUDA versions.
pub(super) fn select_builds(
    context: &DiagnosisContext,
    installer: Installer,
    targets: &[RepairTarget],
) -> Option<(InstallRequest, Resolution, Vec<usize>)> {
    let no_gpu_here = context.reports.iter().any(|report| {
        report.environment.cuda_virtual_package.as_ref().is_some_and(|fact| !fact.value)
    });
    let request = InstallRequest { installer, no_gpu_here, ..InstallRequest::default() };
    let resolver = Resolver::new(context.catalog, context.machine);
    let mut selection = Selection { resolver, request, resolution: None, avoidable: Vec::new() };
    let targets: Vec<_> = targets.iter().filter(|target| selection.add_target(target)).collect();
    targets.first()?;
    let mut members: Vec<_> = targets.iter().filter_map(|target| target.installed).collect();
    let is_pip = installer.ecosystem() == Ecosystem::Pip;
    let others = (context.installed.iter())
        .filter(|it| it.cpu.is_none() && it.is_wheel() == is_pip && it.dependency_note.is_none());
    for installed in others {
        let is_new = members.iter().all(|member| member.framework != installed.framework);
        // A build that cannot be reinstalled is replaced only if its base must change version.
        let is_changing_base = |member: &&InstalledFramework| {
            installed.framework.base.as_ref() == Some(&member.framework.name)
                && selection.resolve_separately(pin_version(member)).is_none()
        };
        if is_new
            && (selection.resolve_separately(pin_version(installed)).is_some()
                || members.iter().any(is_changing_base))
            && selection.add_framework(installed.framework)
        {
            members.push(installed);
        }
    }
    let (kept, changed): (Vec<_>, Vec<_>) =
        members.into_iter().partition(|installed| selection.try_require(pin_version(installed)));
    changed.into_iter().for_each(|installed| selection.pin_next_version(installed));
    for installed in kept {
        let cuda = installed.builds.first().and_then(|build| build.cuda).map(Into::into);
        selection.try_require(PackageRequest { cuda, ..pin_version(installed) });
    }
    let resolution = selection.resolution?;
    let repaired = targets.into_iter().filter(|target| {
        target.is_changed_by(context, &resolution)
            && !target.findings.iter().all(|it| recurs_in(it, &resolution))
    });
    let indices: Vec<usize> = repaired.map(|target| target.first_index).collect();
    (!indices.is_empty()).then_some((selection.request, resolution, indices))
}

fn pin_version(installed: &InstalledFramework) -> PackageRequest {
    let version = installed.version.clone().map(VersionPin::Series);
    PackageRequest { version, ..PackageRequest::any(installed.framework) }
}

/// Whether `resolution` has `finding` again, unchanged or for another build.
fn recurs_in(finding: &Finding, resolution: &Resolution) -> bool {
    resolution.verdict.findings.iter().filter(|own| own.is_problem()).any(|own| {
        own.cause() == finding.cause()
            && (own.status >= finding.status || *own.kind == *finding.kind.without_observation())
    })
}

fn is_known_issue(finding: &&Finding) -> bool {
    matches!(finding.kind.without_observation(), FindingKind::KnownIssue { .. })
}

impl<'a> Selection<'a> {
    /// A limit of another framework may remain, if that is the only way to include `framework`.
    fn add_framework(&mut self, framework: &Arc<Framework>) -> bool {
        if self.try_require(PackageRequest::any(framework)) {
            return true;
        }
        let all_avoidable = self.avoidable.clone();
        self.avoidable.retain(|it| it.status != Status::Limited || is_known_issue(it));
        let is_added = self.try_require(PackageRequest::any(framework));
        if !is_added {
            self.avoidable = all_avoidable;
        }
        is_added
    }

    fn resolve_separately(&self, package: PackageRequest) -> Option<Resolution> {
        self.resolver.resolve(&self.request.with_frameworks(&[&package])).ok()
    }

    /// Returns false if no build resolves any finding of `target`, or none is compatible with the
    /// frameworks that were added before.
    fn add_target(&mut self, target: &RepairTarget<'a>) -> bool {
        let Some(best) = self.resolve_separately(PackageRequest::any(target.framework)) else {
            return false;
        };
        let (unavoidable, avoidable): (Vec<&Finding>, Vec<&Finding>) =
            target.findings.iter().copied().partition(|finding| recurs_in(finding, &best));
        // The error of a known issue would only recur with the same build.
        let is_build_usable = (target.installed.filter(|installed| installed.cpu.is_none()))
            .and_then(|installed| self.resolve_separately(pin_version(installed)))
            .is_some_and(|resolution| target.has_same_build(&resolution));
        if avoidable.is_empty() || is_build_usable && unavoidable.iter().any(is_known_issue) {
            return false;
        }
        let earlier_count = self.avoidable.len();
        self.avoidable.extend(avoidable);
        let is_added = self.add_framework(target.framework);
        if !is_added {
            self.avoidable.truncate(earlier_count);
        }
        is_added
    }

    /// Prefers the first later version to the newest, if it has no more problems.
    fn pin_next_version(&mut self, installed: &InstalledFramework) {
        let builds = self.resolver.catalog.get_builds(installed.framework);
        let oldest_first = builds.iter().rev().map(|build| &build.version);
        let mut later: Vec<_> =
            oldest_first.filter(|it| Some(*it) > installed.version.as_ref()).collect();
        later.dedup();
        let (request, resolution) = (self.request.clone(), self.resolution.clone());
        let count_problems = |resolution: &Option<Resolution>| {
            let findings = resolution.iter().flat_map(|it| &it.verdict.findings);
            findings.filter(|finding| finding.is_problem()).count()
        };
        for version in later.into_iter().take(MAX_LATER_VERSIONS) {
            let version = Some(VersionPin::Series(version.clone()));
            if self
                .try_require(PackageRequest { version, ..PackageRequest::any(installed.framework) })
            {
                if count_problems(&self.resolution) <= count_problems(&resolution) {
                    return;
                }
                (self.request, self.resolution) = (request.clone(), resolution.clone());
            }
        }
    }

    /// Adds `package`, or replaces the request for its framework, if an acceptable resolution remains.
    fn try_require(&mut self, package: PackageRequest) -> bool {
        let mut request = self.request.clone();
        match request.frameworks.iter_mut().find(|it| it.framework == package.framework) {
            Some(earlier) => *earlier = package,
            None => request.frameworks.push(package),
        }
        let is_in_place =
            |resolution: &Resolution| installs_in_place(request.installer, resolution);
        let is_acceptable = |resolution: &Resolution| {
            !self.avoidable.iter().any(|finding| recurs_in(finding, resolution))
                && (is_in_place(resolution) || !self.resolution.as_ref().is_some_and(is_in_place))
        };
        let Some(resolution) = self.resolver.resolve(&request).ok().filter(is_acceptable) else {
            return false;
        };
        (self.request, self.resolution) = (request, Some(resolution));
        true
    }
}

impl RepairTarget<'_> {
    fn has_same_build(&self, resolution: &Resolution) -> bool {
        self.installed
            .is_some_and(|installed| resolution.builds.iter().any(|it| installed.builds == [it]))
    }

    /// The same build again helps only if its libraries or companions were missing or wrong.
    fn is_changed_by(&self, context: &DiagnosisContext, resolution: &Resolution) -> bool {
        let Some(installed) = self.installed else { return true };
        let remains_mismatched = |check: &CompanionCheck| {
            let mut requirements = resolution.conda.iter().chain(&resolution.pip);
            check.mismatch.is_some() && requirements.all(|it| it.name != check.companion.name)
        };
        let is_resolved_by_reinstall = |finding: &&Finding| {
            matches!(finding.cause(), Cause::LibraryShadowed | Cause::Conflict)
                || context.is_always_repairable(finding.cause())
        };
        let shares_libraries = |build: &Build| {
            build.framework == self.framework.name
                && matches!(build.libraries, Libraries::Shared | Libraries::System)
        };
        !self.has_same_build(resolution)
            || installed.cpu.is_some()
            || resolution.builds.iter().any(shares_libraries)
            || self.findings.iter().any(is_resolved_by_reinstall)
                && !check_companions(context, installed).iter().any(remains_mismatched)
    }
}
