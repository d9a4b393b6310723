//! Reports the missing input, with the one command whose output would supply it.

use std::sync::Arc;

use super::{CandidateFinding, DiagnosisContext};
use crate::{
    catalog::Catalog,
    input::{
        Machine, form,
        report::{self, Problem, Report},
    },
    types::{
        Cause, DiagnosisFinding, Finding, FindingKind, InputError, InspectionCommand,
        MissingReason, Status, text::excerpt,
    },
};

/// Removes each rule's request for input from `candidates`, and returns one finding for them all.
pub(super) fn merge_missing_input(
    context: &DiagnosisContext,
    candidates: &mut Vec<CandidateFinding>,
) -> Option<Finding> {
    let &DiagnosisContext { catalog, reports, machine, .. } = context;
    let requests: Vec<_> =
        candidates.extract_if(.., |it| it.finding.cause() == Cause::MissingInput).collect();
    let fields = machine.list_missing_fields();
    if fields.is_empty() {
        return check_omitted_gpu(context).or_else(|| check_package_list(reports));
    }
    if reports.iter().all(|report| report.probe.is_some()) {
        // The probe has already tried, and its own findings say why it failed.
        let is_reported = reports.iter().any(Report::has_no_visible_gpu);
        return (!is_reported).then(|| report_missing(MissingReason::NotDetected(fields), None));
    }
    let command = match fields[..] {
        [.., "jetpack"] => InspectionCommand::ReadTegraRelease,
        ["gpu"] if machine.is_jetson() => InspectionCommand::ReadDeviceTreeModel,
        ["gpu"] => InspectionCommand::ListGpus,
        _ => InspectionCommand::NvidiaSmi,
    };
    let ambiguous_gpu = find_ambiguous_gpu(catalog, reports).filter(|_| fields.contains(&"gpu"));
    let reason = match (ambiguous_gpu, requests.first().map(|first| first.framework)) {
        (Some(error), _) => MissingReason::AmbiguousGpu(excerpt(&error.value)),
        (None, None) => MissingReason::NotInText(fields),
        (None, Some(framework)) => {
            let of_first = requests.into_iter().filter(|request| request.framework == framework);
            MissingReason::Requirements(of_first.map(|request| request.finding.kind).collect())
        }
    };
    Some(report_missing(reason, Some(command)))
}

fn report_missing(reason: MissingReason, command: Option<InspectionCommand>) -> Finding {
    let kind = DiagnosisFinding::MissingInput { reason, command, needs_working_driver: false };
    Finding::new(Status::Limited, kind)
}

/// If the most likely cause makes nvidia-smi fail, only the PCI bus can identify the GPU.
pub(super) fn adapt_to_broken_driver(machine: &Machine, ranked: &mut [CandidateFinding]) {
    let first_cause = ranked.first().map(|first| first.finding.cause());
    if !matches!(first_cause, Some(Cause::NoDriver | Cause::DriverLibraryMismatch | Cause::Nouveau))
    {
        return;
    }
    for candidate in ranked {
        if let FindingKind::Diagnosis(DiagnosisFinding::MissingInput {
            command: Some(command),
            needs_working_driver,
            ..
        }) = Arc::make_mut(&mut candidate.finding.kind)
        {
            if machine.gpus.is_empty() && !machine.platform.uses_windows_driver() {
                *command = InspectionCommand::ListPciDevices;
            } else {
                *needs_working_driver = true;
            }
        }
    }
}

/// Returns the error, with its choices, for a reported GPU name that matches no GPU or several.
pub fn find_ambiguous_gpu(catalog: &Catalog, reports: &[Report]) -> Option<InputError> {
    let fields = report::machine_query(catalog, reports).ok()?;
    fields.all("gpu").find_map(|name| catalog.resolve_gpu(name).err())
}

/// Reports an ambiguous GPU beside those that were checked, unless the user has added a GPU.
fn check_omitted_gpu(context: &DiagnosisContext) -> Option<Finding> {
    let &DiagnosisContext { catalog, reports, machine, .. } = context;
    let reason = MissingReason::AmbiguousGpu(excerpt(&find_ambiguous_gpu(catalog, reports)?.value));
    let reported =
        Machine::from_query(catalog, &form::collect_machine_fields(catalog, reports).ok()?).ok()?;
    (machine.gpus.len() <= reported.gpus.len())
        .then(|| report_missing(reason, Some(InspectionCommand::ListGpus)))
}

fn check_package_list(reports: &[Report]) -> Option<Finding> {
    // The findings of these problems ask for the list themselves.
    let requests_list =
        |it: &Problem| [Problem::PROJECT_FILE, Problem::MENTION].contains(&&it.from[..]);
    let is_covered = |report: &Report| {
        report.probe.is_some()
            || !report.packages.is_empty()
            || report.problems.iter().any(requests_list)
    };
    (!reports.iter().any(is_covered)).then(|| Finding::note(DiagnosisFinding::NoPackageList))
}
