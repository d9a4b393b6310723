//! Explains why a request has no resolution.

use super::{Resolution, Resolver, Unresolved, conflict, search, toolkit};
use crate::{
    catalog::{Build, Catalog, Installability, KnownIssue},
    input::{InstallRequest, Machine, PackageRequest},
    rules,
    types::{CudaVersion, Ecosystem, Finding, PlanFinding, Status, Verdict, VersionPin},
};

/// The number of conflicts shown for one pair of builds.
const MAX_CONFLICTS_SHOWN: usize = 2;

/// Why a request has no resolution.
pub struct Refusal {
    pub verdict: Verdict,
    /// If frameworks conflict: the request without one of them, and that one alone.
    pub split: Option<[(InstallRequest, Resolution); 2]>,
}

impl From<Vec<Finding>> for Refusal {
    fn from(findings: Vec<Finding>) -> Self {
        Self { verdict: findings.into(), split: None }
    }
}

fn report_unknown(kind: PlanFinding) -> Finding {
    Finding::new(Status::Unknown, kind)
}

impl<'a> Resolver<'a> {
    /// Explains `reason`, which `resolve` returned for `request` on a usable machine.
    pub fn explain_refusal(&self, request: &InstallRequest, reason: Unresolved) -> Refusal {
        if let Some(python) = self.find_unknown_python() {
            return vec![report_unknown(PlanFinding::UnknownPython { python })].into();
        }
        if reason == Unresolved::AttemptLimit {
            return vec![report_unknown(PlanFinding::AttemptLimit)].into();
        }
        if request.frameworks.is_empty() {
            return self.explain_no_toolkit(request).into();
        }
        let packages = request.list_with_bases(self.catalog);
        let is_usable = |package: &PackageRequest| {
            let mut ecosystems = request.installer.list_ecosystems().iter();
            ecosystems.any(|it| !self.list_best_variants(request, package, *it).is_empty())
        };
        match packages.iter().find(|package| !is_usable(package)) {
            Some(package) => self.explain_no_usable_build(request, package).into(),
            None => self.explain_conflict(request, &packages),
        }
    }

    /// Returns the first requested framework of which no release runs on the machine.
    pub fn find_unsupported_framework<'r>(
        &self,
        request: &'r InstallRequest,
    ) -> Option<&'r PackageRequest> {
        request.frameworks.iter().find(|package| {
            let frameworks = vec![PackageRequest::any(&package.framework)];
            self.resolve(&InstallRequest { frameworks, ..InstallRequest::default() }).is_err()
        })
    }

    /// Orders rejected candidates so that the nearest to working is least: by status, by the number
    /// of findings with that status, then those within the driver's CUDA version.
    fn rank_rejection(
        &self,
        cuda: Option<CudaVersion>,
        verdict: &Verdict,
    ) -> (Status, usize, bool) {
        let worst = verdict.findings.iter().filter(|finding| finding.status == verdict.status);
        let max_cuda = rules::max_cuda_version(self.catalog, self.machine);
        (verdict.status, worst.count(), max_cuda.is_some() && cuda > max_cuda)
    }

    fn explain_no_toolkit(&self, request: &InstallRequest) -> Vec<Finding> {
        let versions: Vec<_> = match request.toolkit.and_then(|pin| pin.exact()) {
            Some(cuda) => vec![cuda],
            None => self.list_requested_toolkits(request).collect(),
        };
        let ecosystem = request.installer.ecosystem();
        let check = |cuda| {
            (cuda, toolkit::check_packaged_toolkit(self.catalog, self.machine, cuda, ecosystem))
        };
        let verdicts = versions.into_iter().map(check);
        match verdicts.min_by_key(|(cuda, verdict)| self.rank_rejection(Some(*cuda), verdict)) {
            Some((_, verdict)) if !verdict.status.is_usable() => verdict.findings,
            Some((cuda, _)) => {
                vec![report_unknown(PlanFinding::ToolkitNotOffered {
                    cuda,
                    with_cudnn: request.with_cudnn,
                })]
            }
            None => vec![report_unknown(PlanFinding::UnknownToolkitMajor)],
        }
    }

    /// Returns the usable builds of the newest release of `package` that is usable on its own.
    fn list_best_variants(
        &self,
        request: &InstallRequest,
        package: &PackageRequest,
        ecosystem: Ecosystem,
    ) -> Vec<&'a Build> {
        let is_usable =
            |build: &&Build| !package.is_cpu && self.evaluate_build(request, build).is_usable();
        let builds = self.list_candidate_builds(package, ecosystem);
        let best = builds.iter().copied().find(is_usable).map(|build| &build.version);
        builds.into_iter().filter(|build| Some(&build.version) == best).filter(is_usable).collect()
    }

    /// Explains why `packages`, each of which is usable on its own, do not fit together.
    fn explain_conflict(&self, request: &InstallRequest, packages: &[PackageRequest]) -> Refusal {
        let may_fit = |subset: &[&PackageRequest]| {
            self.resolve(&request.with_frameworks(subset)).err() != Some(Unresolved::NoSolution)
        };
        let mut pairs = (packages.iter().enumerate())
            .flat_map(|(index, a)| packages[index + 1..].iter().map(move |b| [a, b]));
        let pair = pairs.find(|pair| packages.len() == 2 || !may_fit(pair));
        let mut findings = pair.map_or_default(|pair| self.explain_pair(request, pair));
        if findings.is_empty() {
            let mut conflicting = pair.map_or_else(|| packages.iter().collect(), Vec::from);
            search::shrink_conflicting_set(&mut conflicting, may_fit);
            let requests = conflicting.into_iter().map(PackageRequest::to_label).collect();
            findings.push(Finding::new(Status::Fails, PlanFinding::NoCommonLibraries { requests }));
        }
        Refusal {
            verdict: findings.into(),
            split: self.split_request(request, pair.map(|it| it[1])),
        }
    }

    /// Returns the conflicts between the best releases of `pair`, in each ecosystem that has both.
    fn explain_pair(&self, request: &InstallRequest, pair: [&PackageRequest; 2]) -> Vec<Finding> {
        let mut findings = Vec::new();
        for &ecosystem in request.installer.list_ecosystems() {
            let [first, second] =
                pair.map(|package| self.list_best_variants(request, package, ecosystem));
            // The nearest variants, so that no conflict is shown that another variant would avoid.
            let builds = first.iter().flat_map(|a| second.iter().map(move |b| (*a, *b)));
            let Some((a, b)) =
                builds.min_by_key(|(a, b)| conflict::count_conflicts(self.catalog, a, b))
            else {
                continue;
            };
            let conflicts = conflict::list_conflicts(self.catalog, a, b).take(MAX_CONFLICTS_SHOWN);
            findings.extend(conflicts.map(|conflict| {
                Finding::new(Status::Fails, PlanFinding::Conflict { ecosystem, conflict })
                    .with_source(&a.source)
            }));
        }
        findings
    }

    /// Resolves `request` without `separate`, or else without its last framework, and that alone.
    fn split_request(
        &self,
        request: &InstallRequest,
        separate: Option<&PackageRequest>,
    ) -> Option<[(InstallRequest, Resolution); 2]> {
        let separate =
            separate.filter(|it| request.frameworks.contains(it)).or(request.frameworks.last())?;
        let others: Vec<_> = request.frameworks.iter().filter(|it| *it != separate).collect();
        let resolve_subset = |subset: &[&PackageRequest]| {
            let request = (!subset.is_empty()).then(|| request.with_frameworks(subset))?;
            self.resolve(&request).ok().map(|resolution| (request, resolution))
        };
        Some([resolve_subset(&others)?, resolve_subset(&[separate])?])
    }

    /// Explains why no build of `package` is usable on its own.
    fn explain_no_usable_build(
        &self,
        request: &InstallRequest,
        package: &PackageRequest,
    ) -> Vec<Finding> {
        let &Self { catalog, machine, .. } = self;
        if package.is_cpu {
            return vec![report_cpu_tag(catalog, package)];
        }
        let ecosystems = request.installer.list_ecosystems().iter();
        let builds: Vec<_> =
            ecosystems.flat_map(|it| self.list_candidate_builds(package, *it)).collect();
        let check = |build: &&'a Build| {
            let cuda = *self.list_candidate_toolkits(request, &[build]).first()?;
            Some((*build, rules::check_build(catalog, machine, build, Some(cuda))))
        };
        let verdicts = builds.iter().filter_map(check);
        if let Some((build, verdict)) =
            verdicts.min_by_key(|(it, verdict)| self.rank_rejection(it.cuda, verdict))
        {
            let kind = match build.installability {
                _ if !verdict.status.is_usable() => return verdict.findings,
                Installability::Manual => PlanFinding::ManualInstall {
                    build: build.to_label(),
                    steps: build.note.clone(),
                },
                _ => PlanFinding::LibrariesNotOffered { build: build.to_label() },
            };
            return vec![report_unknown(kind).with_source(&build.source)];
        }
        let Some((build, pin)) = builds.first().zip(request.toolkit) else {
            let channel = catalog.get_default_channel(request.installer.ecosystem());
            return vec![explain_missing_build(catalog, machine, package, &channel.title)];
        };
        let wheel_list = (catalog.get_package(&package.framework).wheel_list.as_ref())
            .filter(|_| request.installer.ecosystem() == Ecosystem::Pip);
        let kind = PlanFinding::NoBuildForToolkit {
            request: package.to_label(),
            pin,
            newest: build.to_release_label(),
            toolkits: build.toolkits.clone(),
            is_confirmed: wheel_list.is_some(),
        };
        let status = if wheel_list.is_some() { Status::Fails } else { Status::Unknown };
        vec![Finding::new(status, kind).with_source(wheel_list.unwrap_or(&build.source))]
    }
}

pub fn report_cpu_tag(catalog: &Catalog, package: &PackageRequest) -> Finding {
    let kind = PlanFinding::CpuTag { title: package.framework.title.clone() };
    Finding::new(Status::Fails, kind).with_source(&catalog.get_package(&package.framework).source)
}

/// Explains why the catalog has no GPU build of `package` for `machine` in the channel `channel_title`.
pub fn explain_missing_build(
    catalog: &Catalog,
    machine: &Machine,
    package: &PackageRequest,
    channel_title: &str,
) -> Finding {
    let platform = machine.platform.package_platform();
    let covers_request = |issue: &&KnownIssue| match (&issue.versions, &package.version) {
        (None, _) => true,
        (Some(range), Some(VersionPin::Series(version))) => range.contains(version),
        (Some(range), Some(VersionPin::Range(pin))) => pin.is_subset_of(range),
        (Some(_), None) => false,
    };
    // Only a source can say that no build exists. A missing row does not.
    if let Some(issue) =
        catalog.find_platform_issue(&package.framework, platform).filter(covers_request)
    {
        return issue.to_finding();
    }
    let shard = catalog.get_package(&package.framework);
    let builds: Vec<_> =
        shard.builds.iter().filter(|it| it.cuda.is_some() && it.platform == platform).collect();
    let request = package.to_label();
    let kind = if builds.iter().any(|build| package.allows_version(build)) {
        PlanFinding::NoBuildInChannel { request, cuda: package.cuda, channel: channel_title.into() }
    } else {
        let known = builds.last().zip(builds.first());
        let known = known.map(|(oldest, newest)| (oldest.version.clone(), newest.version.clone()));
        PlanFinding::NoBuildForPlatform { request, platform: machine.platform, known }
    };
    report_unknown(kind).with_source(&shard.source)
}
