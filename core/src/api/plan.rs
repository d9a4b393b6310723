//! The best plan for one request, or the reasons why there is none, with evaluated fixes.

use crate::{
    catalog::Catalog,
    input::{InstallRequest, Machine},
    render::{self, Plan},
    resolve::{self, Change, ChangedInstall, Refusal, Resolution, Resolver, Unresolved},
    rules,
    types::{Cause, Ecosystem, Finding, PlanFinding, Platform, Status},
};

/// Returns the best plan for `request`, or the reasons why there is none.
pub fn plan(catalog: &Catalog, machine: &Machine, request: &InstallRequest) -> Plan {
    plan_with(&Resolver::new(catalog, machine), request)
}

/// Returns the best plan for `request`, without searching for reasons or fixes.
pub fn find_usable_plan(
    catalog: &Catalog,
    machine: &Machine,
    request: &InstallRequest,
) -> Option<Plan> {
    let resolution = Resolver::new(catalog, machine).resolve(request).ok()?;
    Some(render_plan(catalog, machine, request, resolution, Vec::new()))
}

/// Renders `resolution`, with its minimum driver if none was given.
pub(super) fn render_plan(
    catalog: &Catalog,
    machine: &Machine,
    request: &InstallRequest,
    resolution: Resolution,
    notes: Vec<Finding>,
) -> Plan {
    let mut plan = Plan::from_resolution(catalog, machine, request, resolution, notes);
    if let Some(resolution) = &plan.resolution {
        let get_status = |machine: &Machine| resolution.get_status_on(catalog, machine);
        rules::state_min_driver(
            catalog,
            machine,
            resolution.cuda,
            &mut plan.verdict.findings,
            &get_status,
        );
    }
    plan
}

pub(super) fn plan_with(resolver: &Resolver, request: &InstallRequest) -> Plan {
    let &Resolver { catalog, machine, .. } = resolver;
    let mut resolution = match resolver.resolve(request) {
        Ok(resolution) => resolution,
        Err(reason) => return refuse(resolver, request, reason),
    };
    let notes = resolver.explain_version_limits(request, &resolution);
    resolution.verdict.extend(rules::require_separate_machines(machine));
    let mut plan = render_plan(catalog, machine, request, resolution, notes);
    if !request.frameworks.is_empty() && plan.verdict.has_cause(Cause::PtxTooNew) {
        let fixes = Fixes::find(resolver, request, &plan);
        let findings = plan.verdict.findings.iter_mut().filter(|it| it.cause() == Cause::PtxTooNew);
        plan.changes = fixes.write_to(findings, String::new());
    }
    recommend_wsl(resolver, request, &mut plan);
    plan
}

fn refuse(resolver: &Resolver, request: &InstallRequest, reason: Unresolved) -> Plan {
    let &Resolver { catalog, machine, .. } = resolver;
    let on_machine = rules::check_machine(catalog, machine);
    if on_machine.status == Status::Fails {
        return Plan::from_refusal(request, on_machine);
    }
    let Refusal { mut verdict, split } = resolver.explain_refusal(request, reason);
    verdict.extend(split.map(|parts| {
        let plans = parts.each_ref().map(|(_, resolution)| resolution.to_summary());
        let list_commands = |(request, resolution)| {
            render_plan(catalog, machine, &request, resolution, Vec::new()).commands
        };
        // Two pip commands in a row would install into one environment.
        let is_conda = request.installer.ecosystem() == Ecosystem::Conda;
        let commands = parts.into_iter().filter(|_| is_conda).flat_map(list_commands).collect();
        Finding::note(PlanFinding::TwoEnvironments { plans }).with_commands(commands)
    }));
    let mut plan = Plan::from_refusal(request, verdict);
    let fixes = Fixes::find(resolver, request, &plan);
    let fallback = match plan.verdict.status {
        _ if !fixes.changes.is_empty() => String::new(),
        Status::Fails if !request.frameworks.is_empty() => (resolver
            .find_unsupported_framework(request))
        .map_or_default(|package| render::describe_unsupported_framework(&package.framework)),
        // Advice on a missing fact or on a toolkit holds whatever else is wrong.
        _ => plan.verdict.findings[0].fix(),
    };
    plan.changes =
        fixes.write_to(plan.verdict.findings.iter_mut().filter(|it| it.is_problem()), fallback);
    plan
}

/// If a framework's later releases need WSL 2, makes the plan for native Windows lead with that.
fn recommend_wsl(resolver: &Resolver, request: &InstallRequest, plan: &mut Plan) -> Option<()> {
    let catalog = resolver.catalog;
    let mut packages = request
        .frameworks
        .iter()
        .filter(|_| resolver.machine.platform == Platform::Win64)
        .enumerate();
    let (index, issue) = packages.find_map(|(index, it)| {
        Some((index, catalog.find_platform_issue(&it.framework, Platform::Win64)?))
    })?;
    let on_wsl = resolver.apply_change(request, Change::UseWsl)?;
    let release = on_wsl.resolution.builds[index].to_release_label();
    issue.versions.as_ref().filter(|unsupported| unsupported.contains(&release.version))?;
    let mut finding = Finding { status: Status::Limited, ..issue.to_finding() };
    Fixes::from_install(catalog, on_wsl).write_to([&mut finding], String::new());
    plan.lead_with_wsl(&release);
    plan.verdict.findings.retain(|note| note.source != finding.source);
    plan.verdict.findings.insert(0, finding);
    plan.verdict.status = Status::Limited;
    Some(())
}

/// Evaluated changes that improve a verdict, the smallest first.
#[derive(Default)]
pub(super) struct Fixes {
    changes: Vec<Change>,
    sentences: Vec<String>,
    /// The install after the first change, if that change is not to the driver.
    commands: Vec<String>,
}

impl Fixes {
    /// Returns the changes that improve `plan`, which is the resolver's answer to `request`.
    fn find(resolver: &Resolver, request: &InstallRequest, plan: &Plan) -> Self {
        let catalog = resolver.catalog;
        // A change must give a usable plan, not only turn `fails` into `unknown`.
        let current = plan.verdict.status.min(Status::Unknown);
        let install = resolver.find_install_change(request, current);
        let mut fixes = install.map_or_default(|install| Self::from_install(catalog, install));
        let get_status = |machine: &Machine| match &plan.resolution {
            // An older release can work on an older driver, but the user is installing this one.
            Some(resolution) => resolution.get_status_on(catalog, machine),
            None => Resolver::new(catalog, machine).get_status(request),
        };
        fixes.extend(resolve::find_driver_changes(catalog, resolver.machine, current, &get_status));
        fixes
    }

    pub fn from_install(catalog: &Catalog, install: ChangedInstall) -> Self {
        let sentences = vec![render::describe_changed_install(&install)];
        let ChangedInstall { change, machine, request, resolution } = install;
        let plan = Plan::from_resolution(catalog, &machine, &request, resolution, Vec::new());
        Self { changes: vec![change], sentences, commands: plan.commands }
    }

    /// Starts with `plan`, which installs another build for the same machine.
    pub fn from_plan(plan: Plan) -> Self {
        Self { changes: Vec::new(), sentences: vec![plan.headline], commands: plan.commands }
    }

    pub fn extend(&mut self, changes: Vec<Change>) {
        self.sentences.extend(changes.iter().map(Change::describe));
        self.changes.extend(changes);
    }

    /// Replaces the fix of each of `findings`, which was written for that finding alone. The first
    /// gets these fixes, or `fallback` if there are none. Returns the changes.
    pub fn write_to<'a>(
        self,
        findings: impl IntoIterator<Item = &'a mut Finding>,
        fallback: String,
    ) -> Vec<Change> {
        let text =
            if self.sentences.is_empty() { fallback } else { render::join_fixes(self.sentences) };
        let mut first_fix = Some((text, self.commands));
        for finding in findings {
            let (text, commands) = first_fix.take().unwrap_or_default();
            finding.replace_fix(text, commands);
        }
        self.changes
    }
}
