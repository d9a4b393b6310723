//! A branch-and-bound search for the newest builds that run on the machine and fit together.

use super::{Resolution, Resolver, Unresolved, conflict, libraries::LibraryResolution};
use crate::{
    catalog::{Build, Jit, Libraries},
    input::{InstallRequest, PackageRequest},
    rules,
    types::{Ecosystem, Status, sort_by_rank},
};

/// One older version costs more than any choice of variant.
const COST_PER_VERSION: usize = 16;
/// The cost of one framework moving another's run-time compiler past the driver's CUDA version.
const COST_OF_NEWER_COMPILER: usize = 4 * COST_PER_VERSION;

#[derive(Clone, Copy)]
struct Candidate<'a> {
    build: &'a Build,
    cost: usize,
    /// Its index among the candidates of all frameworks.
    index: usize,
}

/// The remaining candidates for one framework.
#[derive(Clone)]
struct Domain<'a> {
    /// The framework's index in the request.
    request_index: usize,
    candidates: Vec<Candidate<'a>>,
    worst_allowed: Status,
}

struct Solution<'a> {
    cost: usize,
    builds: Vec<&'a Build>,
    libraries: LibraryResolution<'a>,
}

struct Search<'a, 'r> {
    resolver: &'r Resolver<'a>,
    request: &'r InstallRequest,
    worst_allowed: Status,
    best: Option<Solution<'a>>,
    attempt_count: u32,
    /// Sets whose ranges overlap in pairs, but which no published libraries suit together.
    incompatible_sets: Vec<Vec<&'a Build>>,
    /// Whether two candidates agree, by their indexes. A row is empty until it is needed.
    pair_cache: Vec<Vec<Option<bool>>>,
}

impl<'a> Resolver<'a> {
    /// Returns the GPU builds in `ecosystem` that match the platform and `package`, in order of
    /// preference: by version, then those within the driver's CUDA version, then by channel, then
    /// the nearest to the driver's CUDA version.
    pub fn list_candidate_builds(
        &self,
        package: &PackageRequest,
        ecosystem: Ecosystem,
    ) -> Vec<&'a Build> {
        let platform = self.machine.platform.package_platform();
        let is_candidate = |build: &&Build| {
            (build.platform, build.ecosystem) == (platform, ecosystem)
                && !self.catalog.get_channel(build).is_discontinued
                && package.allows_version(build)
                && build.cuda.is_some_and(|cuda| package.cuda.is_none_or(|pin| pin.allows(cuda)))
        };
        let mut builds: Vec<_> =
            self.catalog.get_builds(&package.framework).iter().filter(is_candidate).collect();
        let max_cuda = rules::max_cuda_version(self.catalog, self.machine);
        let rank_variant = |build: &&Build| {
            let number =
                build.cuda.map_or(0, |it| usize::from(it.major) * 100 + usize::from(it.minor));
            // A build that takes its libraries from the plan can be pinned within the driver's.
            let is_above_driver = max_cuda.is_some()
                && build.cuda > max_cuda
                && build.toolkits.first().copied() > max_cuda;
            let distance = if is_above_driver { number } else { usize::MAX - number };
            [is_above_driver.into(), build.channel_index, distance]
        };
        builds
            .chunk_by_mut(|a, b| a.version == b.version)
            .for_each(|it| sort_by_rank(it, rank_variant));
        builds
    }

    /// Returns the resolution with the best status whose builds are, in sum, the fewest versions old.
    pub(super) fn resolve_builds(
        &self,
        request: &InstallRequest,
        ecosystem: Ecosystem,
    ) -> Result<Resolution, Unresolved> {
        let mut domains = self.list_domains(request, ecosystem).ok_or(Unresolved::NoSolution)?;
        let candidate_count = domains.iter().map(|domain| domain.candidates.len()).sum();
        let mut search = Search {
            resolver: self,
            request,
            worst_allowed: domains.iter().map(|it| it.worst_allowed).max().unwrap_or_default(),
            best: None,
            attempt_count: 0,
            incompatible_sets: Vec::new(),
            pair_cache: vec![Vec::new(); candidate_count],
        };
        search.descend(domains.clone(), &mut Vec::new(), 0);
        if search.best.is_none() && domains.iter().any(|it| it.worst_allowed == Status::Works) {
            domains.iter_mut().for_each(|domain| domain.worst_allowed = Status::Limited);
            (search.worst_allowed, search.attempt_count) = (Status::Limited, 0);
            search.descend(domains, &mut Vec::new(), 0);
        }
        match search.best {
            Some(best) => Ok(self.to_resolution(request, &best.builds, best.libraries)),
            None if search.attempt_count >= self.max_attempts => Err(Unresolved::AttemptLimit),
            None => Err(Unresolved::NoSolution),
        }
    }

    /// Returns a domain for each framework, or `None` if one has no usable build.
    fn list_domains(
        &self,
        request: &InstallRequest,
        ecosystem: Ecosystem,
    ) -> Option<Vec<Domain<'a>>> {
        let mut domains = Vec::new();
        let mut indexes = 0..;
        for (request_index, package) in request.list_with_bases(self.catalog).iter().enumerate() {
            let builds = self.list_candidate_builds(package, ecosystem);
            let mut candidates = Vec::new();
            for (age, variants) in builds.chunk_by(|a, b| a.version == b.version).enumerate() {
                for (rank, build) in variants.iter().enumerate() {
                    let cost = age * COST_PER_VERSION + rank;
                    candidates.push(Candidate { build, cost, index: indexes.next()? });
                }
            }
            if package.is_cpu || candidates.is_empty() {
                return None;
            }
            domains.push(Domain { request_index, candidates, worst_allowed: Status::Works });
        }
        for domain in &mut domains {
            let is_reachable = |status: &Status| {
                domain.candidates.iter().any(|it| self.evaluate_build(request, it.build) <= *status)
            };
            domain.worst_allowed =
                [Status::Works, Status::Limited].into_iter().find(is_reachable)?;
        }
        Some(domains)
    }
}

impl<'a> Search<'a, '_> {
    fn is_allowed(&self, candidate: &Candidate, worst_allowed: Status) -> bool {
        self.resolver.evaluate_build(self.request, candidate.build) <= worst_allowed
    }

    /// Returns `domain` without the candidates that conflict with `chosen`, unless none remains.
    fn narrow_domain(&mut self, domain: &Domain<'a>, chosen: Candidate) -> Option<Domain<'a>> {
        let candidate_count = self.pair_cache.len();
        let cache = &mut self.pair_cache[chosen.index];
        cache.resize(candidate_count, None);
        let mut narrowed = domain.clone();
        narrowed.candidates.retain(|other| {
            let agrees =
                || !conflict::has_conflict(self.resolver.catalog, chosen.build, other.build);
            *cache[other.index].get_or_insert_with(agrees)
        });
        (!narrowed.candidates.is_empty()).then_some(narrowed)
    }

    fn is_better_than_best(&self, cost: usize) -> bool {
        self.best.as_ref().is_none_or(|best| cost < best.cost)
    }

    /// Extends `chosen`, whose total is `cost`, with a candidate of each of `domains`. A candidate is
    /// evaluated only when it reaches the front of its list.
    fn descend(
        &mut self,
        mut domains: Vec<Domain<'a>>,
        chosen: &mut Vec<(usize, &'a Build)>,
        cost: usize,
    ) {
        for domain in &mut domains {
            let is_allowed =
                |candidate: &Candidate| self.is_allowed(candidate, domain.worst_allowed);
            let Some(first) = domain.candidates.iter().position(is_allowed) else { return };
            domain.candidates.drain(..first);
        }
        let smallest = (0..domains.len()).min_by_key(|index| domains[*index].candidates.len());
        let Some(smallest) = smallest else { return self.evaluate_set(chosen, cost) };
        let domain = domains.swap_remove(smallest);
        let min_remaining_cost: usize = domains.iter().map(|other| other.candidates[0].cost).sum();
        for candidate in &domain.candidates {
            if self.attempt_count >= self.resolver.max_attempts
                || !self.is_better_than_best(cost + candidate.cost + min_remaining_cost)
            {
                break;
            }
            let is_chosen = |build: &&Build| {
                *build == candidate.build || chosen.iter().any(|it| it.1 == *build)
            };
            if self.incompatible_sets.iter().any(|set| set.iter().all(is_chosen))
                || !self.is_allowed(candidate, domain.worst_allowed)
            {
                continue;
            }
            if let Some(remaining) =
                domains.iter().map(|it| self.narrow_domain(it, *candidate)).collect()
            {
                chosen.push((domain.request_index, candidate.build));
                self.descend(remaining, chosen, cost + candidate.cost);
                chosen.pop();
            }
        }
    }

    /// Stores a minimal subset of `builds` that no libraries suit, so that it is not tried again.
    fn record_incompatible_set(&mut self, mut builds: Vec<&'a Build>) {
        let is_compatible =
            |builds: &[&Build]| self.resolver.has_common_libraries(self.request, builds);
        if !is_compatible(&builds) {
            shrink_conflicting_set(&mut builds, is_compatible);
            self.incompatible_sets.push(builds);
        }
    }

    fn evaluate_set(&mut self, chosen: &[(usize, &'a Build)], cost: usize) {
        let &Resolver { catalog, machine, .. } = self.resolver;
        self.attempt_count += 1;
        let mut chosen = chosen.to_vec();
        sort_by_rank(&mut chosen, |(request_index, _)| [*request_index, 0, 0]);
        let builds: Vec<_> = chosen.into_iter().map(|(_, build)| build).collect();
        let libraries = self.resolver.resolve_libraries(self.request, &builds);
        let Some(libraries) =
            libraries.filter(|it| it.verdict.status_given_input() <= self.worst_allowed)
        else {
            return self.record_incompatible_set(builds);
        };
        let uses_compiler = |it: &&Build| it.jit == Jit::Cubin && it.libraries == Libraries::Shared;
        let has_newer_compiler = builds.len() > 1
            && builds.iter().any(uses_compiler)
            && rules::max_cuda_version(catalog, machine).is_some_and(|max| libraries.cuda > max);
        let cost = cost + usize::from(has_newer_compiler) * COST_OF_NEWER_COMPILER;
        if self.is_better_than_best(cost) {
            self.best = Some(Solution { cost, builds, libraries });
        }
    }
}

/// Removes each item of `set` without which the rest is still not compatible. At least two remain.
pub(super) fn shrink_conflicting_set<T>(set: &mut Vec<T>, is_compatible: impl Fn(&[T]) -> bool) {
    for index in (0..set.len()).rev() {
        let removed = set.remove(index);
        if set.len() < 2 || is_compatible(set) {
            set.insert(index, removed);
        }
    }
}
