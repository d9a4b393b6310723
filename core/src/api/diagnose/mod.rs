//! Finds what is wrong with a reported machine, the most likely cause first.

mod facts;

use serde::Serialize;

pub use self::facts::{GpuFacts, MachineFacts};
use super::plan::render_plan;
pub use crate::render::diagnosis::summarize_input;
use crate::{
    catalog::Catalog,
    input::{Machine, form, report::Report},
    render::{
        Shell,
        diagnosis::{Repair, add_inspection_command, format_summary, write_repair},
    },
    resolve::repair::plan_repair,
    rules::diagnosis::{self, DiagnosisContext},
    types::{Finding, InputError, Status},
};

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Diagnosis {
    /// What the reports themselves say.
    pub machine: MachineFacts,
    pub status: Status,
    pub summary: String,
    /// Most likely first.
    pub findings: Vec<Finding>,
    /// The flags that a full verdict still needs.
    pub missing: Vec<&'static str>,
    /// The commands that repair the whole environment, if an install can.
    pub repair: Option<Repair>,
    /// The listed packages that no rule checked.
    pub unchecked: Vec<String>,
    /// If the machine has no GPU, the error for a reported name that could be one of several.
    #[serde(skip)]
    pub ambiguous_gpu: Option<InputError>,
}

/// Diagnoses `reports`. `machine` is the one that they describe, with the user's corrections.
/// It decodes only the package shards of the frameworks that they name, and of their bases.
pub fn diagnose(catalog: &Catalog, reports: &[Report], machine: &Machine) -> Diagnosis {
    let context = DiagnosisContext::new(catalog, reports, machine);
    let ranked = context.run_checks();
    let status = ranked.iter().map(|it| it.finding.status).max().unwrap_or_default();
    let unchecked = context.list_unchecked_packages();
    let summary = format_summary(&context, status, &ranked, unchecked.len());
    let repair_plan = plan_repair(&context, &ranked);
    let shell = Shell::from_platform(machine.platform);
    let mut findings: Vec<_> =
        ranked.into_iter().map(|it| add_inspection_command(it.finding, shell)).collect();
    let repair = write_repair(repair_plan, &mut findings, shell, |request, resolution| {
        render_plan(catalog, machine, request, resolution, Vec::new())
    });
    let ambiguous_gpu =
        machine.gpus.is_empty().then(|| diagnosis::find_ambiguous_gpu(catalog, reports));
    Diagnosis {
        machine: MachineFacts::from_reports(catalog, reports),
        status,
        summary,
        findings,
        missing: machine.list_missing_fields(),
        repair,
        unchecked,
        ambiguous_gpu: ambiguous_gpu.flatten().filter(|error| !error.choices.is_empty()),
    }
}

/// Diagnoses `reports` on the machine that they describe.
pub fn diagnose_reports(catalog: &Catalog, reports: &[Report]) -> Result<Diagnosis, InputError> {
    let machine = Machine::from_query(catalog, &form::collect_machine_fields(catalog, reports)?)?;
    Ok(diagnose(catalog, reports, &machine))
}

/// Returns what `report` says of its driver that a `Machine` cannot hold, such as that it does not
/// respond. It needs only the base and diagnosis shards.
pub fn driver_findings(catalog: &Catalog, report: &Report) -> Vec<Finding> {
    let on_driver = diagnosis::check_driver_state(catalog, report);
    let on_driver = on_driver.map(|finding| add_inspection_command(finding, Shell::Posix));
    on_driver.into_iter().chain(check_gpu_visible(report, "cudafit")).collect()
}

/// Returns a finding if the probe found no GPU, with the command that probes a cluster's compute
/// node instead. `program` is the command that starts cudafit.
pub fn check_gpu_visible(report: &Report, program: &str) -> Option<Finding> {
    diagnosis::check_gpu_visible(report, program).map(|it| add_inspection_command(it, Shell::Posix))
}
