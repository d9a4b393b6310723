//! Explains why a resolution uses an older release than the newest.

use super::{Resolution, Resolver, conflict};
use crate::{
    catalog::{Build, Installability},
    input::{InstallRequest, PackageRequest},
    rules,
    types::{Finding, PlanFinding, Status, VersionLimit},
};

/// The first reason why a build cannot join a resolution.
struct Exclusion {
    /// The status and the number of reasons. Lower is nearer to fitting.
    distance: (Status, usize),
    limit: VersionLimit,
    source: String,
}

impl Resolver<'_> {
    /// Returns a note for each requested framework that is not at its ecosystem's newest release.
    pub fn explain_version_limits(
        &self,
        request: &InstallRequest,
        resolution: &Resolution,
    ) -> Vec<Finding> {
        let explain = |(package, chosen): (&PackageRequest, &Build)| {
            let mut newer = self.list_candidate_builds(package, chosen.ecosystem);
            newer.retain(|it| {
                it.version > chosen.version && it.installability != Installability::Manual
            });
            let (newest, next) = (newer.first()?, newer.last()?);
            // The variant that is nearest to fitting has the real reason.
            let variants = newer.iter().filter(|build| build.version == next.version);
            let exclusions =
                variants.map(|build| self.explain_exclusion(request, resolution, build));
            let Exclusion { limit, source, .. } = exclusions.min_by_key(|it| it.distance)?;
            let kind = PlanFinding::HeldBack {
                chosen: chosen.to_release_label(),
                newest: newest.version.clone(),
                limit,
            };
            Some(Finding::note(kind).with_source(&source))
        };
        request.frameworks.iter().zip(&resolution.builds).filter_map(explain).collect()
    }

    fn explain_exclusion(
        &self,
        request: &InstallRequest,
        resolution: &Resolution,
        build: &Build,
    ) -> Exclusion {
        let &Self { catalog, machine, .. } = self;
        let release = build.to_release_label();
        let exclude = |distance, limit| Exclusion { distance, limit, source: build.source.clone() };
        let Some(&cuda) = self.list_candidate_toolkits(request, &[build]).first() else {
            let limit = VersionLimit::Toolkits { release, toolkits: build.toolkits.clone() };
            return exclude((Status::Fails, usize::MAX), limit);
        };
        let mut problems = match self.resolve_libraries(request, &[build]) {
            Some(libraries) => libraries.verdict.findings,
            None => rules::check_build(catalog, machine, build, Some(cuda)).findings,
        };
        problems.retain(Finding::is_problem);
        let problem_count = problems.len();
        if let Some(Finding { kind, status, source, .. }) = problems.into_iter().next() {
            let limit = VersionLimit::Finding(kind);
            return Exclusion { distance: (status, problem_count), limit, source };
        }
        let mut others = resolution.builds.iter().filter(|it| it.framework != build.framework);
        if let Some(other) = others.find_map(|it| self.find_conflicting_variant(request, build, it))
        {
            let mut conflicts = conflict::list_conflicts(catalog, build, other);
            let first = conflicts.next().expect("the variant has a conflict");
            let count = 1 + conflicts.count() + usize::from(!build.runs_with(resolution.cuda));
            return exclude((Status::Works, count), VersionLimit::Conflict(first));
        }
        let limit = match rules::max_cuda_version(catalog, machine).filter(|max| cuda > *max) {
            Some(max_cuda) => VersionLimit::RuntimeCompiler { release, max_cuda },
            None => VersionLimit::NoCommonLibraries { release },
        };
        exclude((Status::Works, 0), limit)
    }

    /// If every usable variant of the release of `other` conflicts with `build`, returns the one
    /// with the fewest conflicts.
    fn find_conflicting_variant(
        &self,
        request: &InstallRequest,
        build: &Build,
        other: &Build,
    ) -> Option<&Build> {
        let package = PackageRequest::any(self.catalog.get_framework(other));
        let variants = self.list_candidate_builds(&package, other.ecosystem).into_iter();
        let usable = variants.filter(|it| {
            it.version == other.version && self.evaluate_build(request, it).is_usable()
        });
        let counted = usable.map(|it| (conflict::count_conflicts(self.catalog, build, it), it));
        counted.min_by_key(|(count, _)| *count).filter(|(count, _)| *count > 0).map(|(_, it)| it)
    }
}
