//! Checks the first nvcc on PATH, and explains why its version differs from other CUDA versions.

use super::{DiagnosisContext, InstalledFramework};
use crate::{
    catalog::diagnosis::causes::RequiredCause,
    rules::{self, sources},
    types::{Cause, CudaVersion, DiagnosisFinding, Finding, Qualifier, Status, Subject},
};

pub(super) fn check_nvcc(context: &DiagnosisContext) -> Vec<Finding> {
    let Some(nvcc) = context.find_nvcc() else { return check_driver_maximum(context) };
    let limit_to_own_code = |mut finding: Finding| {
        if !finding.status.is_usable() && !context.installed.is_empty() {
            finding.status = Status::Limited;
            finding.kind = finding.kind.with_qualifier(Qualifier::OwnCodeOnly);
        }
        context.add_cause_commands(finding)
    };
    let verdict = rules::check_toolkit(context.catalog, context.machine, nvcc, &[]);
    let on_frameworks =
        context.installed.iter().filter_map(|it| compare_with_framework(context, nvcc, it));
    let notes = compare_with_driver(context, nvcc).into_iter().chain(on_frameworks);
    verdict.findings.into_iter().map(limit_to_own_code).chain(notes).collect()
}

/// nvidia-smi can show a CUDA version that has dropped the GPU, and users then install that one.
fn check_driver_maximum(context: &DiagnosisContext) -> Vec<Finding> {
    let Some(max_cuda) = context.max_cuda_version().filter(|_| context.installed.is_empty()) else {
        return Vec::new();
    };
    let common = context.list_host_findings();
    let subject = Subject::Toolkit(max_cuda);
    let verdict = rules::check_cuda_version(context.catalog, context.machine, &subject, max_cuda);
    let dropped = verdict
        .findings
        .into_iter()
        .filter(|it| it.cause() == Cause::GpuDropped && !common.contains(it));
    let to_note = |finding: Finding| {
        let kind = finding.kind.with_qualifier(Qualifier::DriverMaximum);
        Finding { kind, status: Status::Works, ..finding }
    };
    dropped.map(to_note).collect()
}

fn compare_with_driver(context: &DiagnosisContext, nvcc: CudaVersion) -> Option<Finding> {
    let max_cuda = context.max_cuda_version().filter(|max_cuda| *max_cuda != nvcc)?;
    let kind = DiagnosisFinding::NvccDiffersFromDriver { nvcc, max_cuda };
    Some(Finding::note(kind).with_source(sources::MATRIX))
}

/// Extensions are compiled only for a framework that is the base of others.
fn compare_with_framework(
    context: &DiagnosisContext,
    nvcc: CudaVersion,
    installed: &InstalledFramework,
) -> Option<Finding> {
    let mut frameworks = context.catalog.frameworks().iter();
    let is_base = frameworks.any(|other| other.base.as_ref() == Some(&installed.framework.name));
    let cuda = installed.cuda.filter(|cuda| is_base && cuda.major != nvcc.major)?;
    let kind =
        DiagnosisFinding::NvccDiffersFromFramework { nvcc, installed: installed.to_label(), cuda };
    let source = &context.get_required_cause(RequiredCause::ExtensionMismatch).source;
    Some(Finding::note(kind).with_source(source))
}
