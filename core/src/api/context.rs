//! `advise` and `check` for merged inputs, whose reports can say more than a `Machine` holds.

use super::{Advice, CheckResult, diagnose};
use crate::{
    catalog::Catalog,
    input::{Inputs, InstallRequest, report::Report},
    types::{Cause, Finding, InputError},
};

pub fn advise_with_context(catalog: &Catalog, inputs: &Inputs) -> Result<Advice, InputError> {
    let mut request = InstallRequest::from_query(catalog, &inputs.query)?;
    // On a login node, the solver would reject every GPU build.
    request.no_gpu_here |= inputs.reports.iter().any(Report::has_no_visible_gpu);
    let mut advice = super::advise(catalog, &inputs.get_install_machine(&request), &request);
    let findings = collect_context_findings(catalog, inputs);
    if findings.iter().any(|finding| !finding.status.is_usable()) {
        advice.alternative = None;
    }
    advice.plan.add_findings(findings);
    advice.recommended_toolkit = advice.plan.toolkit();
    Ok(advice)
}

pub fn check_with_context(catalog: &Catalog, inputs: &Inputs) -> Result<CheckResult, InputError> {
    let mut result = super::check(catalog, &inputs.machine, &inputs.query)?;
    result.verdict.extend(collect_context_findings(catalog, inputs));
    Ok(result)
}

/// Returns the findings on the state of each reported driver.
fn collect_context_findings(catalog: &Catalog, inputs: &Inputs) -> Vec<Finding> {
    // A login node lacks nothing once the GPUs of other nodes are known.
    let is_relevant =
        |it: &Finding| it.cause() != Cause::NoGpu || inputs.query.get("gpu").is_none();
    let findings =
        inputs.reports.iter().flat_map(|report| diagnose::driver_findings(catalog, report));
    findings.filter(is_relevant).collect()
}
