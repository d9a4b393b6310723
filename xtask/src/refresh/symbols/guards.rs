//! Checks the guards of `cudafit components` against real headers.

use anyhow::{Result, ensure};
use cudafit_core::{
    api::releases::Guard,
    catalog::{Catalog, releases::Component},
    types::PackageVersion,
};

use super::{headers, tables::MeasuredLibraries, wheel::list_wheels};

/// With the header of any measured version, exactly the guards up to that version must be true,
/// and those that list it in `also_passes`.
pub fn check_guards(
    catalog: &Catalog,
    library: &Component,
    measured: &MeasuredLibraries,
) -> Result<()> {
    let tables = catalog.release_tables();
    let versions = tables.list_versions(library).into_iter();
    let guards: Vec<_> =
        versions.filter_map(|it| Some((it, Guard::from_minimum(catalog, library, it)?))).collect();
    if guards.is_empty() {
        return Ok(());
    }
    let add_marker = |(version, guard): &(&PackageVersion, Guard)| {
        let code = guard
            .code
            .replace("#endif", &(headers::format_marked_line(&version.to_string()) + "#endif"));
        code + "\n"
    };
    let source: String = guards.iter().map(add_marker).collect();
    let wheels: Vec<_> =
        list_wheels(tables, library).into_iter().filter(|wheel| measured.contains(wheel)).collect();
    for wheel in &wheels {
        let expected: Vec<_> = guards
            .iter()
            .filter(|(own, guard)| {
                *own <= wheel.version || guard.also_passes.contains(wheel.version)
            })
            .map(|(version, _)| version.to_string())
            .collect();
        let passed = headers::run_preprocessor(&source, &headers::fetch_headers(wheel)?)?;
        ensure!(passed == expected, "{wheel} passes the guards of {passed:?}, not {expected:?}");
    }
    println!("{}: {} guards are correct for {} headers", library.name, guards.len(), wheels.len());
    Ok(())
}
