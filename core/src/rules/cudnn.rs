//! Whether the cuDNN that a build loads fits the build, the GPUs and the driver.

use super::branches;
use crate::{
    catalog::{Build, Catalog, CudnnSeries, Libraries},
    input::Machine,
    types::{BuildFinding, CudaVersion, Finding, PackageVersion, Status, VersionRange},
};

/// A cuDNN series that supports all the GPUs.
#[derive(Clone, Copy, Debug)]
pub struct UsableCudnn<'a> {
    pub series: &'a CudnnSeries,
    /// It is reported to need a newer driver than the machine is known to have.
    pub may_need_newer_driver: bool,
}

fn supports_gpus(machine: &Machine, series: &CudnnSeries) -> bool {
    machine.gpus.iter().all(|gpu| gpu.capability >= series.min_capability)
}

/// Returns the branch that `series` is reported to need, unless the machine has it.
fn find_missing_branch(catalog: &Catalog, machine: &Machine, series: &CudnnSeries) -> Option<u16> {
    let own = branches::find_branch(catalog, machine);
    series.reported_branch.filter(|required| own.is_none_or(|own| own.number < *required))
}

/// Returns the series that exist for toolkit `cuda` and support all the GPUs.
pub fn list_usable_cudnn<'a>(
    catalog: &'a Catalog,
    machine: &Machine,
    cuda: CudaVersion,
) -> Vec<UsableCudnn<'a>> {
    let usable = catalog.list_cudnn_series(cuda).filter(|series| supports_gpus(machine, series));
    let add_driver = |series| UsableCudnn {
        series,
        may_need_newer_driver: find_missing_branch(catalog, machine, series).is_some(),
    };
    usable.map(add_driver).collect()
}

/// Whether cuDNN `version` exists for toolkit `cuda` and supports all the GPUs.
pub fn is_cudnn_supported(
    catalog: &Catalog,
    machine: &Machine,
    cuda: CudaVersion,
    version: &PackageVersion,
) -> bool {
    list_usable_cudnn(catalog, machine, cuda).iter().any(|it| it.series.versions.contains(version))
}

pub(super) fn check(
    catalog: &Catalog,
    machine: &Machine,
    build: &Build,
    cuda: CudaVersion,
) -> Vec<Finding> {
    let Some(required) = &build.cudnn else { return Vec::new() };
    let by_version =
        machine.cudnn.as_ref().and_then(|loaded| check_loaded(build, required, loaded));
    by_version.into_iter().chain(check_series(catalog, machine, build, required, cuda)).collect()
}

fn check_loaded(
    build: &Build,
    required: &VersionRange,
    loaded: &PackageVersion,
) -> Option<Finding> {
    // A wheel pins one version, but loads any later one of the same major.
    let is_later = |pin: &PackageVersion| pin.release()[0] == loaded.release()[0] && loaded > pin;
    if required.overlaps_series(loaded) || required.exact().is_some_and(is_later) {
        return None;
    }
    let is_bundled = build.libraries == Libraries::Own;
    let (required, loaded) = (required.clone(), loaded.clone());
    let kind = BuildFinding::OtherCudnn { build: build.to_label(), required, loaded, is_bundled };
    let status = if is_bundled { Status::Limited } else { Status::Fails };
    Some(Finding::new(status, kind).with_source(&build.source))
}

/// Checks the series that `build` can load against the GPUs and the driver.
fn check_series(
    catalog: &Catalog,
    machine: &Machine,
    build: &Build,
    required: &VersionRange,
    cuda: CudaVersion,
) -> Option<Finding> {
    let is_bundled = build.libraries == Libraries::Own;
    let loaded = machine.cudnn.as_ref().filter(|_| !is_bundled);
    let is_possible = |series: &&CudnnSeries| match loaded {
        Some(loaded) => series.versions.contains(loaded),
        None => series.versions.overlaps(required),
    };
    let possible: Vec<_> = catalog.list_cudnn_series(cuda).filter(is_possible).collect();
    let (oldest, newest) = (*possible.first()?, *possible.last()?);
    let get_cudnn = || loaded.map_or_else(|| required.clone(), VersionRange::exactly);
    if !supports_gpus(machine, oldest) {
        let (cudnn, minimum) = (get_cudnn(), oldest.min_capability);
        let kind =
            BuildFinding::CudnnDroppedGpu { build: build.to_label(), cudnn, minimum, is_bundled };
        let status = if is_bundled { Status::Limited } else { Status::Fails };
        return Some(Finding::new(status, kind).with_source(&oldest.source));
    }
    if !is_bundled && !supports_gpus(machine, newest) {
        let pin = possible.iter().rfind(|series| supports_gpus(machine, series))?.versions.clone();
        let kind = BuildFinding::CudnnUnpinned {
            build: build.to_label(),
            minimum: newest.min_capability,
            pin,
        };
        return Some(Finding::new(Status::Limited, kind).with_source(&newest.source));
    }
    let branch = find_missing_branch(catalog, machine, oldest)?;
    Some(
        Finding::note(BuildFinding::CudnnNeedsDriver { cudnn: get_cudnn(), branch })
            .with_source(&oldest.source),
    )
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;
    use crate::test_support::{CatalogBuilder, format_problems, get_first_build, parse_machine};

    /// cuDNN 9.11 dropped Volta.
    const SERIES: &str = "versions,cuda,min_capability,reported_branch
    \">=9,<9.11\",>=12,5.0,
    \">=9.11,<10\",>=12,7.5,";

    #[rstest]
    #[case::supported("gpu=A100", "shared,==9.*", "")]
    #[case::range_spans_drop("gpu=V100", "shared,==9.*", "limited cudnn-mismatch")]
    #[case::range_after_drop("gpu=V100", "shared,>=9.12", "fails gpu-dropped")]
    #[case::bundled_after_drop("gpu=V100", "own,==9.12", "limited gpu-dropped")]
    #[case::loaded_other_major("gpu=A100&cudnn=8.9", "system,==9.*", "fails cudnn-mismatch")]
    #[case::loaded_later_than_pin("gpu=A100&cudnn=9.12", "own,==9.1", "")]
    fn checks_cudnn(#[case] query: &str, #[case] cells: &str, #[case] expected: &str) {
        let builds = format!(
            "version,variant,platform,channel,install,cuda,libraries,cudnn\n1.0,gpu,linux-64,pypi,alpha==1.0,12.8,{cells}"
        );
        let builder = CatalogBuilder::new().with_table("nvidia/cudnn.csv", SERIES);
        let catalog = builder.with_framework("alpha", &builds).build();
        let (machine, build) = (parse_machine(&catalog, query), get_first_build(&catalog));
        assert_eq!(
            format_problems(&check(&catalog, &machine, build, build.cuda.unwrap())),
            expected
        );
    }
}
