//! The answer of the Explore view and of `cudafit advise`.

use serde::Serialize;

use super::{
    ToolkitVerdict,
    plan::{plan_with, render_plan},
    toolkits,
};
use crate::{
    catalog::Catalog,
    input::{InstallRequest, Machine},
    render::Plan,
    resolve::Resolver,
    types::{CudaVersion, Ecosystem, Finding, Installer, PlanFinding},
};

/// The question that a first visit shows.
pub const EXAMPLE_QUERY: &str = "gpu=GeForce+RTX+3090&driver=535.171.04&framework=pytorch";

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Advice {
    /// Every toolkit, oldest first, checked for compiling one's own code.
    pub toolkits: Vec<ToolkitVerdict>,
    pub recommended_toolkit: Option<CudaVersion>,
    /// Short sentences on the driver's CUDA version, the GPUs' range and what a newer driver adds.
    pub summary: Vec<String>,
    pub plan: Plan,
    /// The same request with pip if `plan` uses conda-forge, and the other way round.
    #[serde(rename = "other_route")]
    pub alternative: Option<Plan>,
    /// The flags that a full verdict still needs.
    pub missing: Vec<&'static str>,
}

pub fn advise(catalog: &Catalog, machine: &Machine, request: &InstallRequest) -> Advice {
    let resolver = Resolver::new(catalog, machine);
    let mut plan = plan_with(&resolver, request);
    let alternative = plan_alternative_installer(&resolver, request, &plan);
    let newer =
        alternative.as_ref().and_then(|alternative| report_newer_versions(&plan, alternative));
    plan.verdict.extend(newer);
    Advice {
        toolkits: toolkits::check_all_toolkits(catalog, machine),
        recommended_toolkit: plan.toolkit(),
        summary: toolkits::list_limits(catalog, machine).iter().map(ToString::to_string).collect(),
        plan,
        alternative,
        missing: machine.list_missing_fields(),
    }
}

/// Plans `request` with pip if it names a conda installer, and the other way round.
fn plan_alternative_installer(
    resolver: &Resolver,
    request: &InstallRequest,
    plan: &Plan,
) -> Option<Plan> {
    let ecosystem = match request.installer.ecosystem() {
        Ecosystem::Pip => Ecosystem::Conda,
        Ecosystem::Conda => Ecosystem::Pip,
    };
    let installer = Installer::from_ecosystem(ecosystem);
    // Beside a bare toolkit, only the same toolkit is an alternative.
    let same_toolkit = plan.toolkit().filter(|_| request.frameworks.is_empty());
    let request = InstallRequest {
        installer,
        toolkit: same_toolkit.map(Into::into).or(request.toolkit),
        ..request.clone()
    };
    // If conda-forge had nothing, the wheels have already been searched.
    let resolution =
        match ecosystem == Ecosystem::Pip && (plan.uses_pip() || plan.resolution.is_none()) {
            true => plan.resolution.clone()?,
            false => resolver.resolve_in(&request, ecosystem).ok()?,
        };
    let alternative =
        render_plan(resolver.catalog, resolver.machine, &request, resolution, Vec::new());
    (alternative.installer == installer && !alternative.commands.is_empty()).then_some(alternative)
}

fn report_newer_versions(plan: &Plan, alternative: &Plan) -> Option<Finding> {
    let newer = plan
        .builds()
        .iter()
        .zip(alternative.builds())
        .filter(|(ours, theirs)| theirs.version > ours.version);
    let releases: Vec<_> = newer.map(|(_, theirs)| theirs.to_release_label()).collect();
    let ecosystem = alternative.installer.ecosystem();
    (!releases.is_empty() && alternative.verdict.status <= plan.verdict.status)
        .then(|| Finding::note(PlanFinding::NewerInOtherEcosystem { ecosystem, releases }))
}
