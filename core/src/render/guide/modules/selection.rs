//! Checks each CUDA module of a cluster, and selects one.

use std::cell::LazyCell;

use crate::{
    input::site::Name,
    render::{
        Shell,
        guide::{
            context::GuideContext,
            environment::format_nvcc_output,
            model::{Candidate, Step},
        },
    },
    types::{Cause, CudaVersion, Finding, SetupFinding, Status, Verdict},
};

pub struct CheckedModule {
    pub name: Name,
    pub candidate: Candidate,
    /// The commands that load the modules of its partition, and then this module.
    load_commands: Vec<String>,
}

impl CheckedModule {
    fn new(context: &GuideContext, name: Name, verdict: Verdict) -> Self {
        let partition = context.request.site.as_ref().and_then(|site| site.partitions.first());
        let names = partition.iter().flat_map(|partition| &partition.load_first).chain([&name]);
        let load_commands: Vec<_> = names.map(|name| format_module_command("load", name)).collect();
        let commands = [load_commands.clone(), vec![format_module_command("show", &name)]].concat();
        Self { candidate: Candidate::new(name.to_string(), verdict, commands), name, load_commands }
    }

    /// The toolkit version in its name.
    pub fn cuda(&self) -> Option<CudaVersion> {
        self.name.toolkit_version()
    }

    fn is_failing(&self) -> bool {
        self.candidate.verdict.status == Status::Fails
    }

    /// `None` if its status is `fails`.
    pub fn build_load_step(&self) -> Option<Step> {
        let expected = self.cuda().map_or("The module's CUDA release.".into(), format_nvcc_output);
        let step = Step::new("load", format!("Load {}", self.name))
            .with_description("Put the same lines in your job script.")
            .with_commands(&self.load_commands)
            .with_commands(["nvcc --version"]);
        (!self.is_failing()).then(|| step.with_expected_output(expected))
    }
}

pub(super) fn format_module_command(subcommand: &str, name: &Name) -> String {
    Shell::Posix.join(["module", subcommand, name.as_str()])
}

/// Returns each toolkit module of the cluster with its verdict, oldest first.
pub fn check_modules(context: &GuideContext) -> Vec<CheckedModule> {
    // This checks every toolkit, which is too slow to repeat for each module.
    let usable_range = LazyCell::new(|| find_usable_range(context));
    let check_module = |name: Name| {
        let cuda = name.toolkit_version().or(context.request.exact_toolkit());
        let mut verdict = cuda.map_or_default(|cuda| check_module_toolkit(context, cuda));
        if name.toolkit_version().is_none() {
            verdict.extend([report_unknown_version(Some(&name), *usable_range)]);
        }
        CheckedModule::new(context, name, verdict)
    };
    list_module_names(context).into_iter().map(check_module).collect()
}

/// Returns the toolkit modules, oldest first. The user's list replaces that of the site profile.
fn list_module_names(context: &GuideContext) -> Vec<Name> {
    let listed = match &context.request.site {
        Some(site) if context.request.modules.is_empty() => &site.profile.modules,
        _ => &context.request.modules,
    };
    let mut names: Vec<_> = listed.iter().filter(|name| name.is_toolkit()).cloned().collect();
    names.sort_by_cached_key(|name| (name.toolkit_version(), name.clone()));
    names.dedup();
    names
}

/// Returns the best of the `modules` that match the requested toolkit.
pub fn select_module<'a>(
    context: &GuideContext,
    modules: &'a [CheckedModule],
) -> Option<&'a CheckedModule> {
    let request = context.request;
    let has_release = |module: &CheckedModule| {
        request.release.is_some_and(|it| module.name.as_str().contains(&it.version))
    };
    let is_release_listed = modules.iter().any(has_release);
    let mut requested = modules.iter().filter(|module| {
        module.cuda().is_none_or(|cuda| request.install.allows_cuda(cuda))
            && (has_release(module) || !is_release_listed)
    });
    // A module without a version has a provisional status, so it must not outrank the others.
    let versioned = requested.clone().filter(|module| module.cuda().is_some());
    context
        .select_best(versioned, |module| (module.cuda(), module.candidate.verdict.status))
        .or_else(|| requested.next_back())
}

/// Returns a finding if every one of `modules` fails, since the fixes then name versions that have
/// no module.
pub fn report_unusable_modules(modules: &[CheckedModule]) -> Option<Finding> {
    let is_none_usable = !modules.is_empty() && modules.iter().all(CheckedModule::is_failing);
    is_none_usable.then(|| Finding::new(Status::Fails, SetupFinding::NoUsableModule))
}

/// Checks toolkit `cuda` on a cluster, where another gcc can be loaded as a module.
pub(super) fn check_module_toolkit(context: &GuideContext, cuda: CudaVersion) -> Verdict {
    let mut findings = context.check_toolkit(context.machine, cuda).findings;
    for finding in findings.iter_mut().filter(|finding| finding.cause() == Cause::HostCompiler) {
        finding.status = Status::Limited;
        finding.replace_fix("Load the module of a gcc that it accepts.".into(), Vec::new());
    }
    findings.into()
}

/// Returns the first and last toolkit that would work as a module.
pub(super) fn find_usable_range(context: &GuideContext) -> Option<(CudaVersion, CudaVersion)> {
    let is_usable = |cuda: &CudaVersion| {
        check_module_toolkit(context, *cuda).status_given_input() == Status::Works
    };
    let mut versions = context.catalog.list_toolkit_versions();
    versions.clone().find(is_usable).zip(versions.rfind(is_usable))
}

pub(super) fn report_unknown_version(
    module: Option<&Name>,
    usable_range: Option<(CudaVersion, CudaVersion)>,
) -> Finding {
    let status = if usable_range.is_some() { Status::Limited } else { Status::Unknown };
    Finding::new(
        status,
        SetupFinding::UnknownModuleVersion { module: module.map(Name::to_string), usable_range },
    )
}
