//! Checks the packages that are compiled against one release of a framework, such as torchvision.

use super::{
    CandidateFinding, DiagnosisContext, InstalledFramework,
    installed::{is_conda, is_from_pypi, parse_tagged_cuda},
};
use crate::{
    catalog::{Companion, diagnosis::causes::RequiredCause},
    input::report::Package,
    types::{
        CauseDetail, CudaVersion, Finding, PackageLabel, PackageVersion, Platform, Status,
        VersionRange,
    },
};

/// An installed companion whose version, or whose framework's version, the catalog has.
pub struct CompanionCheck {
    pub companion: PackageLabel,
    /// `None` if it is compatible with the installed framework.
    pub mismatch: Option<Finding>,
}

pub(super) fn list_mismatches<'a>(context: &DiagnosisContext<'a>) -> Vec<CandidateFinding<'a>> {
    let list_candidates = |installed: &InstalledFramework<'a>| {
        let framework = Some(installed.framework);
        let findings =
            check_companions(context, installed).into_iter().filter_map(|it| it.mismatch);
        findings.map(move |finding| CandidateFinding { finding, framework, is_repairable: true })
    };
    context.installed.iter().flat_map(list_candidates).collect()
}

pub fn check_companions(
    context: &DiagnosisContext,
    installed: &InstalledFramework,
) -> Vec<CompanionCheck> {
    let packages = installed.report.packages.iter();
    packages.filter_map(|package| check_companion(context, installed, package)).collect()
}

/// Nightly and source builds, as in NVIDIA's containers, are paired by whoever built them.
pub(super) fn is_release(version: &PackageVersion) -> bool {
    !version.any_prerelease()
}

/// Returns the major.minor of `version`.
pub(super) fn get_series(version: &PackageVersion) -> PackageVersion {
    PackageVersion::new(version.release().iter().take(2))
}

fn get_versions(row: &Companion) -> VersionRange {
    VersionRange::exactly(&row.version)
}

fn check_companion(
    context: &DiagnosisContext,
    installed: &InstalledFramework,
    package: &Package,
) -> Option<CompanionCheck> {
    let framework_version = installed.version.as_ref().filter(|it| is_release(it))?;
    let name = Some(package.key()).filter(|name| installed.framework.companions.contains(name))?;
    // conda-forge compiles a companion against several releases, and its solver pairs them.
    if is_conda(package) && !installed.is_wheel() {
        return None;
    }
    let rows = context.catalog.get_package(installed.framework).companions.iter();
    let rows: Vec<&Companion> = rows.filter(|row| row.name == name).collect();
    let version: PackageVersion = package.release().parse().ok().filter(is_release)?;
    let status = compare_versions(&rows, framework_version, &version)?;
    let companion = PackageLabel { name, version };
    let mismatch = if status == Status::Works {
        check_stated_cuda(context, installed, package, &companion)
            .or_else(|| check_inferred_cuda(context, installed, package, &companion, &rows))
    } else {
        let expected = rows.iter().find(|row| row.framework_versions.contains(framework_version));
        let detail = CauseDetail::OtherRelease {
            installed: installed.to_label(),
            package: companion.clone(),
            expected: expected.map(|row| get_versions(row)),
            is_certain: status == Status::Fails,
        };
        let finding = context.report_cause(RequiredCause::PackageMismatch, detail);
        Some(Finding { status, ..finding }.with_source(&expected.unwrap_or(&rows[0]).source))
    };
    Some(CompanionCheck { companion, mismatch })
}

/// Returns `None` if `rows` have neither `framework_version` nor the series of `version`.
fn compare_versions(
    rows: &[&Companion],
    framework_version: &PackageVersion,
    version: &PackageVersion,
) -> Option<Status> {
    let mut expected = rows.iter().filter(|row| row.framework_versions.contains(framework_version));
    let accepting = rows
        .iter()
        .filter(|row| row.accepts.as_ref().is_some_and(|it| it.contains(framework_version)));
    if expected.clone().chain(accepting).any(|row| get_versions(row).contains(version)) {
        return Some(Status::Works);
    }
    let of_series =
        rows.iter().filter(|row| get_versions(row).overlaps_series(&get_series(version)));
    let supported = of_series.flat_map(|row| &row.framework_versions).map(get_series);
    let Some((oldest, newest)) = supported.clone().min().zip(supported.max()) else {
        return expected.next().map(|_| Status::Unknown);
    };
    // A series that supports several releases uses the stable ABI, and may load in later ones too.
    let series = get_series(framework_version);
    let is_other_abi = series < oldest || series > newest && oldest == newest;
    Some(if is_other_abi { Status::Fails } else { Status::Unknown })
}

/// A companion compares its CUDA version with the framework's when it is imported: torchvision the
/// major, torchaudio the minor too.
fn check_stated_cuda(
    context: &DiagnosisContext,
    installed: &InstalledFramework,
    package: &Package,
    companion: &PackageLabel,
) -> Option<Finding> {
    let companion = companion.clone();
    let (status, detail) = if package.version.ends_with("+cpu") && installed.cpu.is_none() {
        (Status::Limited, CauseDetail::CpuCompanion { companion })
    } else {
        let companion_cuda = package.cuda.or_else(|| parse_tagged_cuda(package))?;
        let of_only_build = if let [only] = installed.builds[..] { only.cuda } else { None };
        let cuda = installed.cuda.or(of_only_build).filter(|cuda| *cuda != companion_cuda)?;
        let status =
            if cuda.major == companion_cuda.major { Status::Unknown } else { Status::Fails };
        let installed = installed.to_label();
        (
            status,
            CauseDetail::CompanionCuda {
                installed,
                cuda,
                companion,
                companion_cuda,
                is_inferred: false,
            },
        )
    };
    Some(Finding { status, ..context.report_cause(RequiredCause::CompanionMismatch, detail) })
}

fn check_inferred_cuda(
    context: &DiagnosisContext,
    installed: &InstalledFramework,
    package: &Package,
    companion: &PackageLabel,
    rows: &[&Companion],
) -> Option<Finding> {
    let companion_cuda = find_pypi_cuda(context, installed, package, rows)?;
    let cuda = installed.packages[0].local_cuda().filter(|it| it.major != companion_cuda.major)?;
    let (installed, companion) = (installed.to_label(), companion.clone());
    let detail = CauseDetail::CompanionCuda {
        installed,
        cuda,
        companion,
        companion_cuda,
        is_inferred: true,
    };
    let finding = context.report_cause(RequiredCause::CompanionMismatch, detail);
    Some(Finding { status: Status::Unknown, ..finding })
}

/// Returns the CUDA version of an untagged wheel: that of PyPI's build of the framework that it was
/// released with. Only on x86-64 Linux do PyPI's wheels all use CUDA and the others all have tags.
fn find_pypi_cuda(
    context: &DiagnosisContext,
    installed: &InstalledFramework,
    package: &Package,
    rows: &[&Companion],
) -> Option<CudaVersion> {
    let version: PackageVersion = package.version.parse().ok()?;
    let platform = context.machine.platform.package_platform();
    if version.is_local() || is_conda(package) || platform != Platform::Linux64 {
        return None;
    }
    let own = rows.iter().filter(|row| get_versions(row).contains(&version));
    let released_with = own.flat_map(|row| &row.framework_versions).min()?;
    let mut builds = context.catalog.get_builds(installed.framework).iter();
    let build = builds.find(|build| {
        (&build.version, build.platform) == (released_with, platform)
            && is_from_pypi(context.catalog, build)
    });
    build?.cuda
}
