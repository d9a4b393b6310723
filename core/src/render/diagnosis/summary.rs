//! The headline of a diagnosis.

use std::collections::BTreeSet;

use crate::{
    rules::diagnosis::{CandidateFinding, DiagnosisContext, check_companions},
    types::{Cause, Status, text::format_list},
};

/// `status` is the worst among `ranked`.
pub fn format_summary(
    context: &DiagnosisContext,
    status: Status,
    ranked: &[CandidateFinding],
    unchecked_count: usize,
) -> String {
    let mut findings = ranked.iter().map(|candidate| &candidate.finding);
    let has_cause = |cause| ranked.iter().any(|candidate| candidate.finding.cause() == cause);
    match status {
        Status::Works => return describe_checks(context, ranked, unchecked_count),
        Status::Limited if findings.any(|finding| finding.is_problem()) => {
            "No failure found, but some limits apply."
        }
        Status::Limited => "No problem found so far, but some input is missing.",
        Status::Unknown if has_cause(Cause::UnknownError) => {
            "The text contains an error whose cause cudafit does not know."
        }
        Status::Unknown if has_cause(Cause::ProjectFile) => {
            "The text contains a project file, which was not checked."
        }
        Status::Unknown => "No failure found, but some checks were inconclusive.",
        Status::Fails => "A failure was found. The most likely cause is first.",
    }
    .into()
}

/// Says what was checked and what was not.
fn describe_checks(
    context: &DiagnosisContext,
    ranked: &[CandidateFinding],
    unchecked_count: usize,
) -> String {
    let mut subjects = vec!["the driver".to_owned()];
    subjects.extend(context.find_nvcc().map(|cuda| format!("nvcc {cuda}")));
    for installed in &context.installed {
        let is_compatible = (ranked.iter()).any(|it| {
            it.finding.cause() == Cause::Runs && it.framework == Some(installed.framework)
        });
        if let Some(version) = installed.version.as_ref().filter(|_| is_compatible) {
            subjects.push(format!("{} {version}", installed.packages[0].key()));
            let companions = check_companions(context, installed).into_iter();
            subjects.extend(companions.map(|check| check.companion.to_string()));
        }
    }
    let mut seen = BTreeSet::new();
    subjects.retain(|subject| seen.insert(subject.clone()));
    let other = if context.installed.is_empty() { "" } else { "other " };
    // The probe lists only the packages that it knows to be related to CUDA.
    let is_partial_list = context.reports.iter().any(|report| report.probe.is_some());
    let unchecked = match (unchecked_count, is_partial_list) {
        (0, _) if context.installed.is_empty() => " No package was checked.".into(),
        (0, false) => String::new(),
        (0, true) => " Other packages were not checked.".into(),
        (1, false) => format!(" 1 {other}package was not checked."),
        (count, false) => format!(" {count} {other}packages were not checked."),
        (count, true) => {
            format!(" The {other}packages were not checked, {count} of them CUDA-related.")
        }
    };
    format!("No problem found in {}.{unchecked}", format_list(subjects, "or"))
}
