//! Checks the binaries of a file against a machine. `check_code` evaluates each binary's coverage,
//! and this module adds the checks that need the file itself.

#[cfg(test)]
mod tests;

use super::check_code;
use crate::{
    catalog::Catalog,
    input::{
        Machine,
        binary::{Binary, FileContents, WheelName},
    },
    types::{BinaryError, BinaryFinding, Finding, Gpu, Status, Subject, Verdict, text::excerpt},
};

const FATBIN_SOURCE: &str = "measured: the file's fatbin headers";
const TAGS_SOURCE: &str =
    "https://packaging.python.org/en/latest/specifications/platform-compatibility-tags/";
/// Maximum number of corrupt entries of a wheel that get a finding.
const MAX_CORRUPT_FINDINGS: usize = 4;

/// Checks `contents`, which were read from the file `name`.
pub fn check_file(
    catalog: &Catalog,
    machine: &Machine,
    name: &str,
    contents: &FileContents,
) -> Verdict {
    let mut verdict: Verdict = (contents.corrupt_entries.iter().take(MAX_CORRUPT_FINDINGS))
        .map(|(path, error)| report_unreadable(get_file_name(path), error))
        .collect();
    let binaries = contents.list_gpu_binaries();
    if let Some(largest) = binaries.first() {
        verdict.extend(check_platform(machine, name, largest));
        if let Some(wheel) = WheelName::parse(name) {
            verdict.extend(check_python(machine, &wheel));
            verdict.extend(check_glibc(machine, &wheel));
        }
        verdict.extend(check_binaries(catalog, machine, &binaries));
    } else if contents.corrupt_entries.is_empty() {
        verdict.extend([report_missing_code(name, contents)]);
    }
    verdict
}

/// `file` is a name that is safe to display.
pub fn report_unreadable(file: String, error: &BinaryError) -> Finding {
    Finding::new(Status::Unknown, BinaryFinding::Unreadable { file, error: error.clone() })
}

fn report_missing_code(name: &str, contents: &FileContents) -> Finding {
    let file = excerpt(name);
    let finding = if contents.binaries.is_empty() {
        Finding::new(Status::Unknown, BinaryFinding::NoBinaries { file })
    } else if contents.binaries.iter().any(|binary| binary.uses_cuda) {
        Finding::new(Status::Unknown, BinaryFinding::NoFatbins { file })
    } else {
        Finding::new(Status::Fails, BinaryFinding::CpuBuild { file })
    };
    finding.with_source(FATBIN_SOURCE)
}

fn check_platform(machine: &Machine, name: &str, binary: &Binary) -> Option<Finding> {
    let actual = machine.platform;
    let built_for = binary.platform.filter(|it| *it != actual.package_platform())?;
    let kind = BinaryFinding::PlatformMismatch { file: excerpt(name), built_for, actual };
    Some(Finding::new(Status::Fails, kind))
}

fn check_python(machine: &Machine, wheel: &WheelName) -> Option<Finding> {
    let actual = machine.python.filter(|python| !wheel.python_minors.contains(&python.minor))?;
    let kind =
        BinaryFinding::PythonMismatch { supported_minors: wheel.python_minors.clone(), actual };
    Some(Finding::new(Status::Fails, kind).with_source(TAGS_SOURCE))
}

fn check_glibc(machine: &Machine, wheel: &WheelName) -> Option<Finding> {
    let required = wheel.min_glibc()?;
    let actual = machine.glibc.filter(|actual| *actual < required)?;
    let kind = BinaryFinding::GlibcTooOld { required, actual };
    Some(Finding::new(Status::Fails, kind).with_source(TAGS_SOURCE))
}

/// A wheel can have libraries that it never loads on `machine`: one for each CUDA version, or
/// extras for the newest GPUs. So the failing ones share one finding, which is added to the worst
/// verdict of the others. If all fail, the verdict is that of the first of `binaries`.
fn check_binaries(catalog: &Catalog, machine: &Machine, binaries: &[&Binary]) -> Vec<Finding> {
    let (failing, passing): (Vec<_>, Vec<_>) = (binaries.iter())
        .map(|binary| (*binary, check_binary(catalog, machine, binary)))
        .partition(|(_, verdict)| verdict.status == Status::Fails);
    let Some((_, worst)) = passing.iter().rev().max_by_key(|(_, verdict)| verdict.status) else {
        return failing.into_iter().take(1).flat_map(|(_, verdict)| verdict.findings).collect();
    };
    let passing_count = passing.iter().map(|(binary, _)| count_generic_fatbins(binary)).sum();
    worst.findings.iter().cloned().chain(report_failing_binaries(failing, passing_count)).collect()
}

/// Returns the number of fatbins that have a target without an `a` or `f` suffix.
fn count_generic_fatbins(binary: &Binary) -> u32 {
    binary.code.count_fatbins(|group| !group.is_gpu_specific())
}

/// `passing_count` is the number of generic fatbins in the binaries that do not fail.
fn report_failing_binaries(
    failing: Vec<(&Binary, Verdict)>,
    passing_count: u32,
) -> Option<Finding> {
    let (generic, gpu_specific): (Vec<_>, Vec<_>) =
        failing.into_iter().partition(|(binary, _)| count_generic_fatbins(binary) > 0);
    let list_names = |binaries: &[(&Binary, Verdict)]| {
        binaries.iter().map(|(binary, _)| get_file_name(&binary.path)).collect()
    };
    let Some((_, verdict)) = generic.first() else {
        let kind = BinaryFinding::LibrariesForOtherGpus { files: list_names(&gpu_specific) };
        return (!gpu_specific.is_empty()).then(|| Finding::note(kind).with_source(FATBIN_SOURCE));
    };
    let Finding { kind: reason, source, .. } = verdict.findings.first()?;
    let failing_count: u32 = generic.iter().map(|(binary, _)| count_generic_fatbins(binary)).sum();
    let status = if failing_count > passing_count { Status::Unknown } else { Status::Limited };
    let (files, reason) = (list_names(&generic), reason.clone());
    Some(
        Finding::new(status, BinaryFinding::FailingLibraries { files, reason }).with_source(source),
    )
}

fn check_binary(catalog: &Catalog, machine: &Machine, binary: &Binary) -> Verdict {
    let subject = Subject::Named(get_file_name(&binary.path));
    let cuda = binary.code.find_required_cuda(catalog);
    let mut verdict = check_code(catalog, machine, &subject, cuda, &binary.code.coverage());
    verdict
        .extend(machine.gpus.iter().filter_map(|it| check_partial_coverage(catalog, binary, it)));
    verdict
}

/// Returns a finding if `gpu` loads some fatbins of `binary` and not others.
fn check_partial_coverage(catalog: &Catalog, binary: &Binary, gpu: &Gpu) -> Option<Finding> {
    let code = &binary.code;
    let (file, gpu_name) = (get_file_name(&binary.path), gpu.name.clone());
    let total = code.fatbin_count();
    let is_covered = code.coverage().into_iter().any(|it| catalog.can_load(it, gpu.capability));
    let finding = if is_covered {
        let count =
            code.count_fatbins(|it| !it.loads_on(catalog, gpu.capability) && !it.is_gpu_specific());
        let kind = BinaryFinding::SomeFatbinsMissing { file, gpu_name, count, total };
        (count > 0).then(|| Finding::new(Status::Limited, kind))
    } else {
        let count = code.count_fatbins(|group| group.loads_on(catalog, gpu.capability));
        let kind = BinaryFinding::MainKernelsMissing { file, gpu_name, count, total };
        (count > 0).then(|| Finding::note(kind))
    };
    Some(finding?.with_source(FATBIN_SOURCE))
}

/// Returns the last component of `path`, safe to display.
fn get_file_name(path: &str) -> String {
    excerpt(path.rsplit('/').next().unwrap_or(path))
}
