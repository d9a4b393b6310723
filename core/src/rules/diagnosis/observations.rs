//! The errors and warnings in pasted text, and those that the probe recorded.

use std::collections::BTreeSet;

use super::{DiagnosisContext, InstalledFramework, causes::MessageFacts};
use crate::{
    catalog::{
        Catalog,
        diagnosis::{
            causes::{CauseKey, RequiredCause},
            messages::{Detail, MessageKind},
            template::{MESSAGE_PLACEHOLDERS, TemplateValues},
        },
    },
    input::{
        paste::{self, MessageMatch},
        report::{Problem, ProblemKind, Report},
    },
    types::{
        CauseDetail, DiagnosisFinding, Finding, ProblemEffect, QuotedMessage, Status,
        text::{excerpt, is_control_or_bidi},
    },
};

/// Maximum number of distinct problems that are matched. The table of messages has fewer rows.
const MAX_PROBLEMS: usize = 300;
const MAX_QUOTE_CHARS: usize = 400;
/// The `from` of a problem that stands for a failed kernel launch.
const LAUNCH: &str = "the test kernel";

/// A problem whose text or kind is known.
pub(super) struct Observation<'a> {
    pub kind: MessageKind,
    /// Most likely first.
    pub causes: Vec<CauseKey>,
    pub message: QuotedMessage,
    pub values: TemplateValues,
    pub facts: MessageFacts<'a>,
    /// `None` if only the problem's kind is known.
    pub matched: Option<MessageMatch<'a>>,
}

impl Observation<'_> {
    pub fn is_framework_warning(&self) -> bool {
        self.kind == MessageKind::Warning && self.facts.framework.is_some()
    }

    pub fn get_source(&self) -> Option<&str> {
        self.matched.as_ref().map(|matched| matched.message.source.as_str())
    }
}

#[derive(Default)]
pub(super) struct Observations<'a> {
    pub known: Vec<Observation<'a>>,
    /// A finding for each problem whose text and kind are both unknown.
    pub unknown: Vec<Finding>,
}

pub(super) fn list_observations<'a>(context: &DiagnosisContext<'a>) -> Observations<'a> {
    let mut observed = Observations::default();
    for problem in list_distinct_problems(context.reports, &context.installed) {
        let matches = find_messages(context.catalog, &problem);
        if !matches.is_empty() {
            observed.known.extend(matches.into_iter().map(|it| observe_message(context, it)));
        } else if let Some(observation) = observe_kind(context, &problem) {
            observed.known.push(observation);
        } else {
            observed.unknown.push(report_unknown_problem(context, &problem));
        }
    }
    observed
}

fn list_distinct_problems(reports: &[Report], installed: &[InstalledFramework]) -> Vec<Problem> {
    let mentions_listed_package = |problem: &Problem| {
        let mut names = installed.iter().flat_map(|installed| &installed.framework.packages);
        problem.from == Problem::MENTION
            && names.any(|name| problem.message.contains(&format!(" {name} ")))
    };
    let mut seen = BTreeSet::new();
    let problems = reports.iter().flat_map(list_problems).filter(|it| !mentions_listed_package(it));
    problems.filter(|problem| seen.insert(problem.message.clone())).take(MAX_PROBLEMS).collect()
}

/// Returns the unexpected problems of `report`, and its failed launches.
fn list_problems(report: &Report) -> Vec<Problem> {
    // A host without a GPU needs no driver, and a Jetson can have libcuda without NVML.
    let has_no_gpu = report.has_no_visible_gpu();
    let is_expected = |problem: &Problem| {
        let lacks_nvml = problem.from == Problem::NVML && problem.kind == ProblemKind::NotFound;
        problem.is_from_driver() && has_no_gpu || lacks_nvml && report.driver.cuda.is_some()
    };
    let failed = report.gpus.iter().flat_map(|gpu| &gpu.launch).filter(|launch| !launch.passed);
    let launches = failed.map(|launch| Problem {
        kind: ProblemKind::Other,
        message: launch.error.clone().unwrap_or_default(),
        from: LAUNCH.into(),
    });
    report.problems.iter().filter(|it| !is_expected(it)).cloned().chain(launches).collect()
}

fn find_messages<'a>(catalog: &'a Catalog, problem: &Problem) -> Vec<MessageMatch<'a>> {
    let matches = paste::find_messages(catalog, &problem.message);
    // The line of an unknown error can contain a harmless message too.
    let is_harmless = matches.iter().all(|it| it.message.kind == MessageKind::Harmless);
    if is_harmless && paste::has_unambiguous_error(&problem.message) { Vec::new() } else { matches }
}

fn observe_message<'a>(
    context: &DiagnosisContext<'a>,
    matched: MessageMatch<'a>,
) -> Observation<'a> {
    let facts = MessageFacts {
        framework: matched
            .message
            .framework
            .as_ref()
            .and_then(|it| context.catalog.find_framework(it)),
        target: matched.parse_capability(Detail::Target),
        oldest: matched.parse_capability(Detail::Oldest),
    };
    let mut values = TemplateValues::new(context.machine.platform);
    for name in MESSAGE_PLACEHOLDERS {
        values.add_number(name, name.parse().ok().and_then(|detail| matched.get_detail(detail)));
    }
    values.add_number("ceiling", matched.parse_max_cuda());
    if let Some(target) = facts.target {
        let mut toolkits =
            context.catalog.toolkits().iter().filter(|it| it.targets_exactly(target));
        values.add_number("target", Some(target));
        values.add_number("first", toolkits.clone().next().map(|toolkit| toolkit.version));
        values.add_number("last", toolkits.next_back().map(|toolkit| toolkit.version));
    }
    let values = context.add_machine_values(values);
    let row = matched.message;
    let message = QuotedMessage {
        quote: matched.quote.clone(),
        meaning: values.fill_sentences(&row.meaning),
    };
    Observation {
        kind: row.kind,
        causes: row.causes.clone(),
        message,
        values,
        facts,
        matched: Some(matched),
    }
}

fn observe_kind<'a>(context: &DiagnosisContext<'a>, problem: &Problem) -> Option<Observation<'a>> {
    use RequiredCause::*;
    let causes: &[RequiredCause] = match problem.kind {
        ProblemKind::NotFound => &[NoDriver],
        ProblemKind::DriverNotLoaded => &[DriverNotLoaded, SecureBoot],
        ProblemKind::Mismatch => &[DriverLibraryMismatch, ForwardCompat],
        ProblemKind::CompatUnsupported => &[ForwardCompat],
        ProblemKind::NoPermission => &[NoPermission],
        ProblemKind::NoDevice => &[GpuNotVisible],
        ProblemKind::TimedOut | ProblemKind::Crashed | ProblemKind::Other => return None,
    };
    Some(Observation {
        kind: MessageKind::Error,
        causes: causes.iter().map(|cause| (*cause).into()).collect(),
        message: QuotedMessage { quote: excerpt(&problem.message), meaning: String::new() },
        values: context.get_machine_values(),
        facts: MessageFacts::default(),
        matched: None,
    })
}

fn report_unknown_problem(context: &DiagnosisContext, problem: &Problem) -> Finding {
    let message = excerpt(&problem.message);
    let report_statement =
        |cause| context.report_cause(cause, CauseDetail::Statement(message.clone()));
    let (status, effect) = match problem.from.as_str() {
        Problem::PASTED_MESSAGE => {
            // A stored report can hold any text, at any length.
            let quote = problem.message.chars().filter(|c| !is_control_or_bidi(*c));
            let detail = CauseDetail::Quote(quote.take(MAX_QUOTE_CHARS).collect());
            return context.report_cause(RequiredCause::UnknownError, detail);
        }
        Problem::PROJECT_FILE => return report_statement(RequiredCause::ProjectFile),
        Problem::MENTION => return report_statement(RequiredCause::UnlistedPackage),
        Problem::TRUNCATED_INPUT => return report_statement(RequiredCause::TruncatedInput),
        LAUNCH => (Status::Fails, ProblemEffect::LaunchFailed),
        Problem::NVML if problem.kind == ProblemKind::Other => (Status::Works, ProblemEffect::None),
        Problem::NVML | Problem::LIBCUDA => (Status::Unknown, ProblemEffect::DriverUnresponsive),
        _ => (Status::Works, ProblemEffect::None),
    };
    Finding::new(
        status,
        DiagnosisFinding::ReportedProblem { origin: excerpt(&problem.from), message, effect },
    )
}
