//! Attributes each observed message to its causes, and orders the findings by likelihood.

use std::cmp::Reverse;

use super::{
    CandidateFinding, DiagnosisContext, InstalledFramework,
    frameworks::{get_cudnn_major, parse_major},
    observations::{Observation, Observations},
};
use crate::{
    catalog::{
        Build,
        diagnosis::{
            causes::{CauseKey, CauseRow, RepairCondition},
            messages::{Detail, MessageKind},
        },
    },
    types::{Attribution, Cause, DiagnosisFinding, Finding, FindingKind, Qualifier, Status},
};

/// Returns `candidates` and the causes of `observed`, the most likely first. `missing_input` follows
/// every known failure.
pub(super) fn rank_findings<'a>(
    context: &DiagnosisContext<'a>,
    observed: Observations<'a>,
    mut candidates: Vec<CandidateFinding<'a>>,
    missing_input: Option<Finding>,
) -> Vec<CandidateFinding<'a>> {
    let Observations { mut known, unknown } = observed;
    known.sort_by_key(|observation| observation.kind == MessageKind::Symptom);
    let (unexplained, others): (Vec<_>, Vec<_>) = (unknown.into_iter().map(CandidateFinding::from))
        .partition(|it| matches!(it.finding.cause(), Cause::UnknownError | Cause::ProjectFile));
    candidates.extend(others);
    let (mut primary, mut secondary) = (Vec::new(), Vec::new());
    for observation in &known {
        if let Some(note) = report_harmless_message(context, observation, &candidates) {
            candidates.push(note.into());
            continue;
        }
        let mut causes =
            explain_observation(context, observation, &mut candidates, &primary).into_iter();
        primary.extend(causes.next());
        secondary.extend(causes);
    }
    secondary.retain(|it| !is_less_likely(&it.finding) || !has_cause(&primary, it.finding.cause()));
    // A compatible build is irrelevant beside an error that it printed.
    if primary.iter().any(|it| !it.finding.status.is_usable())
        || has_cause(&unexplained, Cause::UnknownError)
    {
        candidates.retain(|candidate| candidate.finding.cause() != Cause::Runs);
    }
    let failures = candidates.extract_if(.., |candidate| is_failure(candidate));
    let mut ranked: Vec<_> = primary.into_iter().chain(failures).chain(secondary).collect();
    // Only a certain failure, which may be its cause, precedes an unexplained error.
    let index = ranked.iter().rposition(is_failure).map_or(0, |index| index + 1);
    ranked.splice(index..index, unexplained);
    candidates.extend(missing_input.map(CandidateFinding::from));
    // Known limits precede what could not be checked, and notes come last.
    candidates.sort_by_key(|it| (it.finding.status == Status::Works, it.finding.status));
    ranked.append(&mut candidates);
    ranked
}

fn is_failure(candidate: &CandidateFinding) -> bool {
    candidate.finding.status == Status::Fails
}

fn has_cause(candidates: &[CandidateFinding], cause: Cause) -> bool {
    candidates.iter().any(|candidate| candidate.finding.cause() == cause)
}

fn is_less_likely(finding: &Finding) -> bool {
    let FindingKind::Diagnosis(DiagnosisFinding::Qualified { qualifier, .. }) = &*finding.kind
    else {
        return false;
    };
    *qualifier == Qualifier::Observed(Attribution::LessLikely)
}

/// Returns a note if `observation` shows no problem.
fn report_harmless_message(
    context: &DiagnosisContext,
    observation: &Observation,
    candidates: &[CandidateFinding],
) -> Option<Finding> {
    let is_false_positive = match observation.kind {
        MessageKind::Harmless => false,
        MessageKind::Warning if is_false_warning(context, observation, candidates)? => true,
        _ => return None,
    };
    let kind = DiagnosisFinding::HarmlessMessage {
        message: observation.message.clone(),
        is_false_positive,
    };
    Some(Finding::note(kind).with_source(observation.get_source()?))
}

/// Whether the build supports the GPUs despite its warning. `None` if that is undecidable.
fn is_false_warning(
    context: &DiagnosisContext,
    observation: &Observation,
    candidates: &[CandidateFinding],
) -> Option<bool> {
    let gpus = &context.machine.gpus;
    let framework = observation.facts.framework.filter(|_| !gpus.is_empty())?;
    let newest = observation.matched.as_ref()?.parse_capability(Detail::Newest);
    if let Some((oldest, newest)) = observation.facts.oldest.zip(newest) {
        return Some(
            gpus.iter().all(|it| it.capability >= oldest && it.capability.major <= newest.major),
        );
    }
    let mut own = candidates.iter().filter(|candidate| candidate.framework == Some(framework));
    if own.clone().any(|it| observation.causes.contains(&it.finding.cause().into())) {
        return Some(false);
    }
    let is_checked =
        context.installed.iter().any(|it| it.framework == framework && it.version.is_some());
    (is_checked && own.all(|candidate| candidate.finding.status.is_usable())).then_some(true)
}

fn report_unverified_warning(context: &DiagnosisContext, observation: &Observation) -> Finding {
    let check = observation.facts.framework.map(|it| context.catalog.get_package(it).check.clone());
    let kind = DiagnosisFinding::UnverifiedWarning { message: observation.message.clone(), check };
    Finding::new(Status::Limited, kind).with_source(observation.get_source().unwrap_or_default())
}

/// Returns the causes of `observation`, the most likely first, and removes those that it takes from
/// `candidates`. `earlier` holds the first cause of each earlier observation.
fn explain_observation<'a>(
    context: &DiagnosisContext<'a>,
    observation: &Observation<'a>,
    candidates: &mut Vec<CandidateFinding<'a>>,
    earlier: &[CandidateFinding],
) -> Vec<CandidateFinding<'a>> {
    if observation.kind == MessageKind::Warning
        && is_false_warning(context, observation, candidates).is_none()
    {
        return vec![report_unverified_warning(context, observation).into()];
    }
    let is_proof = |candidate: &CandidateFinding| {
        is_failure(candidate)
            && observation.causes.iter().any(|key| confirms_cause(candidate, key, observation))
    };
    let certain = || Attribution::Certain(observation.message.clone());
    let proofs: Vec<_> = candidates.extract_if(.., |candidate| is_proof(candidate)).collect();
    if !proofs.is_empty() {
        return proofs.into_iter().map(|proof| confirm_candidate(proof, certain())).collect();
    }
    let is_explained = match observation.kind {
        MessageKind::Symptom => !earlier.is_empty() || candidates.iter().any(is_failure),
        _ => earlier.iter().any(is_proof),
    };
    if is_explained {
        return Vec::new();
    }
    let rows = list_possible_causes(context, observation, candidates);
    let explain_by_row = |(rank, row): (usize, &&CauseRow)| {
        let attribution = match rank {
            0 if rows.len() == 1 => certain(),
            0 => Attribution::MostLikely(observation.message.clone()),
            _ => Attribution::LessLikely,
        };
        let index = candidates.iter().position(|it| confirms_cause(it, &row.key, observation));
        match index.map(|index| candidates.remove(index)) {
            Some(own) if (own.finding.status, row.status) == (Status::Limited, Status::Fails) => {
                confirm_candidate(own, attribution)
            }
            _ => report_possible_cause(context, observation, row, attribution),
        }
    };
    rows.iter().enumerate().map(explain_by_row).collect()
}

fn confirms_cause(candidate: &CandidateFinding, key: &CauseKey, observation: &Observation) -> bool {
    let frameworks = candidate.framework.zip(observation.facts.framework);
    *key == candidate.finding.cause().into() && frameworks.is_none_or(|(own, named)| own == named)
}

/// Returns the causes that no fact excludes, with those that a fact supports first.
fn list_possible_causes<'a>(
    context: &DiagnosisContext<'a>,
    observation: &Observation,
    candidates: &[CandidateFinding],
) -> Vec<&'a CauseRow> {
    let named = observation.causes.iter().filter_map(|key| context.find_cause(key));
    let get_support = |row: &CauseRow| {
        if candidates.iter().any(|candidate| confirms_cause(candidate, &row.key, observation)) {
            return Some(true);
        }
        context.evaluate_condition(row.precondition?, observation.facts)
    };
    let mut rows: Vec<_> = named.clone().filter(|row| get_support(row) != Some(false)).collect();
    rows.sort_by_key(|row| Reverse(get_support(row)));
    // The error occurred, whatever the other facts say.
    if rows.is_empty() { named.take(1).collect() } else { rows }
}

/// Raises `candidate` to a failure, since an error message shows its effect.
fn confirm_candidate(
    mut candidate: CandidateFinding,
    attribution: Attribution,
) -> CandidateFinding {
    candidate.finding.kind =
        candidate.finding.kind.with_qualifier(Qualifier::Observed(attribution));
    candidate.finding.status = Status::Fails;
    candidate
}

fn report_possible_cause<'a>(
    context: &DiagnosisContext<'a>,
    observation: &Observation<'a>,
    row: &CauseRow,
    attribution: Attribution,
) -> CandidateFinding<'a> {
    let mut finding = context.report_row(row, &observation.values, None);
    if let Some(source) =
        observation.get_source().filter(|_| attribution != Attribution::LessLikely)
    {
        finding.source = source.into();
    }
    finding.kind = finding.kind.with_qualifier(Qualifier::Observed(attribution));
    // Without the fact that the cause depends on, a plan could select the same build again.
    let is_repairable = row.repair.is_some_and(|condition| match condition {
        RepairCondition::Always => true,
        RepairCondition::Gpu => !context.machine.gpus.is_empty(),
        RepairCondition::Driver => context.max_cuda_version().is_some(),
        RepairCondition::Glibc => context.machine.glibc.is_some(),
    });
    let independent = context.installed.iter().filter(|it| it.dependency_note.is_none());
    let only_installed = match independent.collect::<Vec<_>>()[..] {
        [only] if may_need_library(only, observation, &row.key) => Some(only.framework),
        _ => None,
    };
    CandidateFinding {
        finding,
        framework: observation.facts.framework.or(only_installed),
        is_repairable,
    }
}

/// False if the message asks for a major of cuDNN or CUDA that no build of `installed` uses. A
/// package outside the catalog printed it then, and a new install of this framework cannot help.
fn may_need_library(
    installed: &InstalledFramework,
    observation: &Observation,
    key: &CauseKey,
) -> bool {
    let required_major =
        observation.matched.as_ref().and_then(|it| parse_major(it.get_detail(Detail::Expected)?));
    let uses_major = |build: &&Build| match (&key.cause, &key.variant) {
        (Cause::CudnnMismatch, None) => get_cudnn_major(build) == required_major,
        (Cause::ToolkitMismatch, None) => {
            build.cuda.map(|cuda| cuda.major.into()) == required_major
        }
        _ => true,
    };
    required_major.is_none()
        || installed.builds.is_empty()
        || installed.builds.iter().any(uses_major)
}
