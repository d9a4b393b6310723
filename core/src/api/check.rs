//! The verdict on one toolkit or one build, as `cudafit check` gives it.

use serde::Serialize;

use super::{find_usable_plan, plan::Fixes, toolkits::check_toolkit};
use crate::{
    catalog::{Build, Catalog, Channel, Libraries},
    input::{InstallRequest, Machine, PackageRequest, Query},
    render,
    resolve::{self, Change, Resolver},
    rules,
    types::{
        Cause, CudaPin, CudaVersion, Ecosystem, Finding, InputError, Installer, PackageVersion,
        PlanFinding, Platform, RequestError, Status, Subject, Target, Verdict, VersionPin,
        text::{excerpt, format_list},
    },
};

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct CheckResult {
    /// What was checked, such as `PyTorch 2.8.0 (CUDA 12.8) from PyPI`.
    pub subject: String,
    /// The CUDA version that it was checked with.
    pub cuda: Option<CudaVersion>,
    #[serde(flatten)]
    pub verdict: Verdict,
    pub missing: Vec<&'static str>,
    /// The changes to the driver that the findings suggest, each of which improves the status.
    #[serde(skip)]
    pub changes: Vec<Change>,
}

/// Checks the `framework` of `query` with its `cuda` and `from`, or else its `toolkit` with each
/// `target`.
pub fn check(
    catalog: &Catalog,
    machine: &Machine,
    query: &Query,
) -> Result<CheckResult, InputError> {
    let mut result = check_subject(catalog, machine, query)?;
    result.verdict.extend(rules::require_separate_machines(machine));
    Ok(result)
}

fn check_subject(
    catalog: &Catalog,
    machine: &Machine,
    query: &Query,
) -> Result<CheckResult, InputError> {
    match (query.get("framework"), query.parse_value::<CudaPin>("toolkit")?) {
        (Some(text), toolkit) => {
            let package = PackageRequest::parse(catalog, text)?;
            let cuda = query.parse_value("cuda")?.or(toolkit).or(package.cuda);
            let (package, channel) =
                (PackageRequest { cuda, ..package }, parse_channel(catalog, query)?);
            Ok(PackageCheck { catalog, machine, package, channel }.run())
        }
        (None, Some(pin)) => {
            let newest = || catalog.list_toolkit_versions().rfind(|cuda| pin.allows(*cuda));
            let cuda = pin.exact().or_else(newest).unwrap_or(pin.oldest());
            Ok(CheckResult {
                subject: Subject::Toolkit(cuda).to_string(),
                cuda: Some(cuda),
                verdict: check_toolkit(catalog, machine, cuda, &parse_targets(query)?),
                missing: machine.list_missing_fields(),
                changes: Vec::new(),
            })
        }
        (None, None) => Err(InputError::new("framework", "", RequestError::NothingToCheck)),
    }
}

fn parse_targets(query: &Query) -> Result<Vec<Target>, InputError> {
    let parse = |text: &str| {
        text.to_ascii_lowercase()
            .parse()
            .map_err(|cause| InputError::from_syntax("target", text, cause))
    };
    query.all("target").map(parse).collect()
}

fn parse_channel<'a>(catalog: &'a Catalog, query: &Query) -> Result<&'a Channel, InputError> {
    let Some(text) = query.get("from") else {
        return Ok(catalog.get_default_channel(Ecosystem::Pip));
    };
    catalog.find_channel(text).ok_or_else(|| {
        let known = format_list(catalog.channels().iter().filter_map(|it| it.names.first()), "or");
        InputError::new("from", text, RequestError::UnknownChannel { text: excerpt(text), known })
    })
}

struct PackageCheck<'a> {
    catalog: &'a Catalog,
    machine: &'a Machine,
    package: PackageRequest,
    /// PyPI stands for every pip index.
    channel: &'a Channel,
}

impl<'a> PackageCheck<'a> {
    fn run(&self) -> CheckResult {
        let &Self { catalog, machine, ref package, .. } = self;
        let libraries = package.cuda.and_then(CudaPin::exact);
        let build = self
            .select_build(package)
            .or_else(|| self.select_other_patch())
            .filter(|_| !package.is_cpu);
        let check_build =
            |machine: &Machine| Some(rules::check_build(catalog, machine, build?, libraries));
        let mut verdict = check_build(machine).unwrap_or_else(|| self.check_without_build());
        verdict.extend(build.filter(|build| !package.allows_version(build)).map(|build| {
            Finding::note(PlanFinding::CheckedAsOtherPatch {
                request: package.to_label(),
                version: build.version.clone(),
            })
        }));
        let cuda = libraries.or_else(|| build?.cuda);
        let get_status = |machine: &Machine| {
            check_build(machine).map_or(Status::Unknown, |it| it.status_given_input())
        };
        if let Some(cuda) = cuda {
            rules::state_min_driver(catalog, machine, cuda, &mut verdict.findings, &get_status);
        }
        let changes = self.suggest_fixes(&mut verdict, &get_status);
        let subject = match build {
            Some(build) => {
                format!("{} from {}", build.to_label(), catalog.get_channel(build).title)
            }
            None => package.to_label().to_string(),
        };
        CheckResult { subject, cuda, verdict, missing: machine.list_missing_fields(), changes }
    }

    fn is_in_channel(&self, build: &Build) -> bool {
        self.catalog.get_channel(build).id == self.channel.id
            || (build.is_wheel() && self.channel.ecosystem == Ecosystem::Pip)
    }

    /// Returns a build of the newest version that matches `package`: that of exactly its CUDA
    /// version, else the one that a plain install selects.
    fn select_build(&self, package: &PackageRequest) -> Option<&'a Build> {
        let exact_cuda = package.cuda.and_then(CudaPin::exact);
        let matches_cuda = |build: &&Build| match (package.cuda, build.cuda) {
            (None, _) => true,
            (Some(pin), Some(cuda)) => {
                pin.allows(cuda) || exact_cuda.is_some_and(|it| build.runs_with(it))
            }
            (Some(_), None) => false,
        };
        let platform = self.machine.to_host().platform;
        let mut candidates = (self.catalog.get_builds(&package.framework).iter()).filter(|it| {
            self.is_in_channel(it) && it.platform == platform && package.allows_version(it)
        });
        let matching: Vec<_> = candidates.clone().filter(matches_cuda).collect();
        // Without a version, a build that no command installs is selected only if there is no other.
        let is_preferred = |build: &&&Build| build.is_installable() || package.version.is_some();
        let Some(newest) = matching.iter().find(is_preferred).or(matching.first()) else {
            // A build without libraries of its own is checked against any toolkit, and then fails.
            let is_exact = package.version.is_some() && exact_cuda.is_some();
            return candidates.find(|build| is_exact && build.libraries == Libraries::System);
        };
        let max_cuda = rules::max_cuda_version(self.catalog, self.machine);
        let rank = |build: &&Build| {
            let is_exact = exact_cuda.is_some() && exact_cuda == build.cuda;
            // conda's solver considers the driver's CUDA major, and pip does not.
            let is_solvable = build.is_wheel()
                || build.cuda.zip(max_cuda).is_none_or(|(it, max)| it.major <= max.major);
            let is_default = build.is_default && !self.catalog.get_channel(build).has_own_index();
            (is_exact, is_solvable, is_default, build.is_installable(), build.cuda)
        };
        matching.iter().copied().filter(|build| build.version == newest.version).max_by_key(rank)
    }

    /// Returns another patch of the requested major.minor. Before 1.0, patches are whole releases.
    fn select_other_patch(&self) -> Option<&'a Build> {
        let Some(VersionPin::Series(version)) = &self.package.version else { return None };
        let &[major @ (1..), minor, _, ..] = version.release() else { return None };
        let mut builds = self.catalog.get_builds(&self.package.framework).iter();
        let is_known = builds
            .any(|it| self.package.allows_version(it) && it.ecosystem == self.channel.ecosystem);
        let series = Some(VersionPin::Series(PackageVersion::new([major, minor])));
        self.select_build(&PackageRequest { version: series, ..self.package.clone() })
            .filter(|_| !is_known && !version.any_prerelease())
    }

    /// Without a build, the machine and the CUDA version can still exclude the package.
    fn check_without_build(&self) -> Verdict {
        let &Self { catalog, machine, ref package, channel } = self;
        if package.is_cpu {
            return vec![resolve::report_cpu_tag(catalog, package)].into();
        }
        let on_machine = rules::check_machine(catalog, machine);
        if on_machine.status == Status::Fails {
            return on_machine;
        }
        let check_cuda =
            |pin| rules::check_cuda_version(catalog, machine, &Subject::AnyCode(pin), pin.oldest());
        let others = package.cuda.map_or(on_machine, check_cuda).findings;
        [resolve::explain_missing_build(catalog, machine, package, &channel.title)]
            .into_iter()
            .chain(others)
            .collect()
    }

    /// Returns the install of the same version, or else the newest, that runs on the machine.
    fn find_replacement(&self) -> Option<Fixes> {
        let &Self { catalog, machine, ref package, channel } = self;
        let needs_wsl = catalog.find_platform_issue(&package.framework, Platform::Win64).is_some();
        [package.version.clone(), None].into_iter().find_map(|version| {
            let frameworks =
                vec![PackageRequest { version, ..PackageRequest::any(&package.framework) }];
            let installer = Installer::from_ecosystem(channel.ecosystem);
            let request = InstallRequest { frameworks, installer, ..InstallRequest::default() };
            let find_native = || find_usable_plan(catalog, machine, &request).map(Fixes::from_plan);
            let find_on_wsl = || {
                let resolver = (machine.platform == Platform::Win64)
                    .then(|| Resolver::new(catalog, machine))?;
                Some(Fixes::from_install(catalog, resolver.apply_change(&request, Change::UseWsl)?))
            };
            if needs_wsl {
                find_on_wsl().or_else(find_native)
            } else {
                find_native().or_else(find_on_wsl)
            }
        })
    }

    /// Replaces the fixes of a failing `verdict` with the nearest build that runs, and with the
    /// driver changes that improve `get_status`. Returns those changes.
    fn suggest_fixes(
        &self,
        verdict: &mut Verdict,
        get_status: &dyn Fn(&Machine) -> Status,
    ) -> Vec<Change> {
        let &Self { catalog, machine, .. } = self;
        let has_failure = verdict.status == Status::Fails;
        let is_replaced = |it: &Finding| {
            it.cause() == Cause::DiscontinuedChannel || (has_failure && it.is_problem())
        };
        if !verdict.findings.iter().any(is_replaced)
            || rules::check_machine(catalog, machine).status == Status::Fails
        {
            return Vec::new();
        }
        let current = verdict.status_given_input().min(Status::Unknown);
        let changes = resolve::find_driver_changes(catalog, machine, current, get_status);
        let mut fixes = self.find_replacement().unwrap_or_default();
        fixes.extend(changes.clone());
        let failure_count = verdict.findings.iter().filter(|it| it.status == Status::Fails).count();
        let fallback = render::describe_unsupported_framework(&self.package.framework);
        fixes.write_to(verdict.findings.iter_mut().filter(|it| is_replaced(it)), fallback);
        // If Python or cuDNN is the only failure, changing that keeps the build.
        let first = &mut verdict.findings[0];
        first.shows_own_fix |=
            failure_count == 1 && matches!(first.cause(), Cause::Python | Cause::CudnnMismatch);
        changes
    }
}
