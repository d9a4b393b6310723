//! Checks the wheels that are released together with a framework, such as jaxlib and its plugins.

use super::{
    CandidateFinding, DiagnosisContext, InstalledFramework, RoleIndex,
    companions::{get_series, is_release},
    installed::is_conda,
};
use crate::{
    catalog::diagnosis::{
        causes::RequiredCause,
        roles::{PackageRole, Role},
    },
    input::report::Package,
    types::{CauseDetail, Finding, PackageLabel, PackageVersion, Status, VersionRange},
};

pub(super) fn list_mismatches<'a>(context: &DiagnosisContext<'a>) -> Vec<CandidateFinding<'a>> {
    let check_framework = |installed: &InstalledFramework<'a>| {
        let roles = RoleIndex::new(context.catalog, &installed.report.packages);
        let rows =
            [Role::Component, Role::Plugin].map(|it| roles.list_rows(it, installed.framework));
        let mut rows = rows.into_iter().flatten();
        let finding =
            rows.find_map(|(row, package)| check_component(context, installed, row, package))?;
        Some(CandidateFinding {
            finding,
            framework: Some(installed.framework),
            is_repairable: true,
        })
    };
    // conda's solver pairs its own packages.
    context
        .installed
        .iter()
        .filter(|installed| installed.is_wheel())
        .filter_map(check_framework)
        .collect()
}

fn check_component(
    context: &DiagnosisContext,
    installed: &InstalledFramework,
    row: &PackageRole,
    package: &Package,
) -> Option<Finding> {
    let own_version =
        installed.version.as_ref().filter(|it| is_release(it) && !is_conda(package))?;
    let version: PackageVersion = package.release().parse().ok().filter(is_release)?;
    let expected = row.get_expected_version(own_version);
    if [expected, own_version].contains(&&version) {
        return None;
    }
    // Some releases also accept an earlier patch.
    let is_certain = get_series(&version) != get_series(expected);
    let detail = CauseDetail::OtherRelease {
        installed: installed.to_label(),
        package: PackageLabel { name: package.key(), version },
        expected: Some(VersionRange::exactly(expected)),
        is_certain,
    };
    let finding = context.report_cause(RequiredCause::PackageMismatch, detail);
    let status = if is_certain { Status::Fails } else { Status::Unknown };
    Some(Finding { status, ..finding }.with_source(&row.source))
}
