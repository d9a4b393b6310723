//! Checks the shell and the environment, whose problems do not depend on a build.

use super::{CandidateFinding, DiagnosisContext, InstalledFramework, RoleIndex, parse_cuda_major};
use crate::{
    catalog::diagnosis::{causes::RequiredCause, roles::Role},
    input::report::{LIBRARIES, Library, LibraryLocation, Package, Report},
    types::{
        CauseDetail, DiagnosisFinding, Finding, PackageVersion, Platform, Status, text::excerpt,
    },
};

/// Maximum number of libraries that are compared with every package. The probe lists about a dozen.
const MAX_LIBRARIES: usize = 50;
const SLURM_SOURCE: &str = "SchedMD/slurm:doc/html/gres.shtml";

pub(super) fn check_environment<'a>(context: &DiagnosisContext<'a>) -> Vec<CandidateFinding<'a>> {
    let on_reports = context.reports.iter().flat_map(|report| {
        // Beside the report of a compute node, that of a login node needs no finding.
        let no_gpu =
            check_gpu_visible(report, "cudafit").filter(|_| context.machine.gpus.is_empty());
        [check_visible_devices(context, report), check_virtual_package(context, report), no_gpu]
    });
    let wheels = context.installed.iter().filter(|it| it.is_wheel() && it.cpu.is_none());
    let shadowed = wheels.clone().map(|installed| check_search_path(context, installed));
    let findings = on_reports.chain(shadowed).flatten().map(CandidateFinding::from);
    let overwritten_cudnn = wheels.clone().find_map(|it| check_cudnn_wheels(context, it));
    let overwritten_builds = wheels.filter_map(|installed| check_cuda_wheels(context, installed));
    findings.chain(overwritten_cudnn).chain(overwritten_builds).collect()
}

/// Reports that the probe found no GPU. `program` is the command that starts cudafit.
pub fn check_gpu_visible(report: &Report, program: &str) -> Option<Finding> {
    let platform = report.system.platform.as_ref().map(|fact| fact.value);
    let may_have_slurm = matches!(platform, Some(Platform::Linux64 | Platform::LinuxAarch64));
    let kind = DiagnosisFinding::NoVisibleGpu {
        program: may_have_slurm.then(|| program.into()),
        has_scheduler: report.system.scheduler.is_some(),
    };
    let source = if may_have_slurm { SLURM_SOURCE } else { "" };
    report.has_no_visible_gpu().then(|| Finding::new(Status::Limited, kind).with_source(source))
}

fn check_visible_devices(context: &DiagnosisContext, report: &Report) -> Option<Finding> {
    let devices = report.variables.get("CUDA_VISIBLE_DEVICES")?.trim();
    // CUDA stops at the first entry that names no GPU.
    let hides_all = devices.is_empty() || devices.starts_with('-');
    hides_all.then(|| context.report_cause(RequiredCause::GpuHiddenByVariable, None))
}

fn check_virtual_package(context: &DiagnosisContext, report: &Report) -> Option<Finding> {
    let has_virtual_package = report.environment.cuda_virtual_package.as_ref()?.value;
    if has_virtual_package || report.variables.contains_key("CONDA_OVERRIDE_CUDA") {
        return None;
    }
    // It affects only later installs.
    let finding = context.report_cause(RequiredCause::NoCudaVirtualPackage, None);
    Some(Finding { status: Status::Limited, ..finding })
}

fn check_search_path(
    context: &DiagnosisContext,
    installed: &InstalledFramework,
) -> Option<Finding> {
    let report = installed.report;
    let on_path =
        report.libraries.iter().filter(|library| library.place == LibraryLocation::SearchPath);
    let older = on_path.take(MAX_LIBRARIES).find_map(|library| compare_with_wheel(report, library));
    let detail = older.or_else(|| find_older_toolkit_on_path(installed))?;
    let finding = context.report_cause(RequiredCause::LibraryShadowed, detail);
    Some(Finding { status: Status::Limited, ..finding })
}

/// A newer library is backward compatible, and one of another major has another file name.
fn compare_with_wheel(report: &Report, library: &Library) -> Option<CauseDetail> {
    let name = LIBRARIES.into_iter().find(|name| *name == library.name)?;
    let name_in_wheel = name.replace("cudart", "runtime").to_ascii_lowercase();
    let found: PackageVersion = library.version.as_ref()?.parse().ok()?;
    let mut wheels = report.packages.iter().filter(|package| {
        package.name.starts_with("nvidia") && package.key().split('-').any(|it| it == name_in_wheel)
    });
    let is_newer = |own: &PackageVersion| match (own.release(), found.release()) {
        ([major, minor, ..], [found_major, found_minor, ..]) => {
            major == found_major && minor > found_minor
        }
        _ => false,
    };
    let own = wheels.find_map(|package| package.release().parse().ok().filter(is_newer))?;
    Some(CauseDetail::OlderLibraryOnPath { name: name.into(), found, own })
}

/// Pasted text shows LD_LIBRARY_PATH, but not the files in its directories.
fn find_older_toolkit_on_path(installed: &InstalledFramework) -> Option<CauseDetail> {
    let report = installed.report;
    let path = report.variables.get("LD_LIBRARY_PATH").filter(|_| report.probe.is_none())?;
    let (nvcc, cuda) = (report.nvcc()?.cuda?, installed.cuda?);
    (path.contains("/cuda") && nvcc.major == cuda.major && nvcc < cuda)
        .then(|| CauseDetail::OlderToolkitOnPath { nvcc, installed: installed.to_label(), cuda })
}

fn report_shared_files(context: &DiagnosisContext, wheels: [&Package; 2]) -> Finding {
    let names = wheels.map(|wheel| excerpt(&wheel.key()));
    context.report_cause(RequiredCause::SharedFiles, CauseDetail::SharedFiles { names })
}

/// The wheels of one cuDNN major for two CUDA majors install the same files.
fn check_cudnn_wheels<'a>(
    context: &DiagnosisContext,
    installed: &InstalledFramework<'a>,
) -> Option<CandidateFinding<'a>> {
    let mut wheels = installed.cudnn_packages.iter().filter(|it| parse_cuda_major(it).is_some());
    let (first, second) = (wheels.next()?, wheels.next()?);
    (first.version.split('.').next() == second.version.split('.').next()).then(|| {
        let finding = report_shared_files(context, [first, second]);
        CandidateFinding { finding, framework: Some(installed.framework), is_repairable: true }
    })
}

/// A package list does not show which of a framework's wheels was installed last.
fn check_cuda_wheels<'a>(
    context: &DiagnosisContext,
    installed: &InstalledFramework<'a>,
) -> Option<CandidateFinding<'a>> {
    let roles = RoleIndex::new(context.catalog, &installed.report.packages);
    let rows = roles.list_rows(Role::CudaWheel, installed.framework);
    let &(row, first) = rows.first()?;
    let (_, second) = rows.iter().find(|(_, other)| other.key() != first.key())?;
    let finding = report_shared_files(context, [first, second]).with_source(&row.source);
    let finding = Finding { status: Status::Unknown, ..finding };
    Some(CandidateFinding { finding, framework: Some(installed.framework), is_repairable: true })
}
