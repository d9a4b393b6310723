//! Checks a solver's solution against the plan that it was solved for.

use anyhow::{Result, ensure};
use cudafit_core::{
    catalog::{Build, Catalog, Libraries},
    resolve::Resolution,
    rules,
    types::{Cause, CudaVersion, PackageVersion},
};

use crate::{
    solvers::{Record, Solution},
    verify::cases::Case,
};

/// The toolkit component that has only headers.
const HEADER_COMPONENT: &str = "cccl";

pub fn check_solution(catalog: &Catalog, case: &Case, solution: &Solution) -> Result<()> {
    let resolution = &case.resolution;
    resolution.builds.iter().try_for_each(|build| check_build(catalog, build, solution))?;
    solution.values().try_for_each(|record| check_toolkit_package(catalog, resolution, record))?;
    check_cudnn(catalog, case, solution)
}

fn parse_version(record: &Record) -> Result<PackageVersion> {
    Ok(record.version.parse::<PackageVersion>()?.without_local())
}

/// Checks that `solution` has the version of `build`, and no CPU build of its framework.
fn check_build(catalog: &Catalog, build: &Build, solution: &Solution) -> Result<()> {
    let (packages, release) = (&catalog.get_framework(build).packages, build.to_release_label());
    let records: Vec<_> = packages.iter().filter_map(|name| solution.get(name)).collect();
    ensure!(!records.is_empty(), "the solution lacks {release}");
    for record in &records {
        let label = format!("{} {} {}", record.name, record.version, record.build);
        ensure!(!label.contains("cpu"), "{label} is a CPU build");
    }
    ensure!(
        records.iter().any(|it| parse_version(it).is_ok_and(|version| version == build.version)),
        "the solution has another version than {release}"
    );
    Ok(())
}

/// Checks that `record`, if it is part of a toolkit, belongs to the toolkit of `resolution`.
fn check_toolkit_package(
    catalog: &Catalog,
    resolution: &Resolution,
    record: &Record,
) -> Result<()> {
    let (Record { name, version, .. }, cuda) = (record, resolution.cuda);
    if name == "cuda-version" || name == "cudatoolkit" {
        ensure!(version.parse() == Ok(cuda), "{name} is {version}, expected {cuda}");
    }
    let components: Vec<_> = (catalog.wheel_toolkits().iter())
        .flat_map(|toolkit| toolkit.components.iter().map(|component| (toolkit.cuda, component)))
        .filter(|(_, component)| component.package == *name)
        .collect();
    if components.is_empty() {
        return Ok(());
    }
    let solved_version = parse_version(record)?;
    let toolkits: Vec<CudaVersion> = (components.into_iter())
        .filter(|(_, component)| solved_version.release().starts_with(component.version.release()))
        .map(|(cuda, _)| cuda)
        .collect();
    let is_pinned_by_plan =
        resolution.pip.iter().any(|it| it.name == *name && it.range.as_equality().is_some());
    let requirements = || resolution.builds.iter().flat_map(|build| &build.requires);
    // A build that depends on its own libraries pins the versions that it was tested with.
    let is_pinned_by_build = resolution.builds.iter().all(|it| it.libraries != Libraries::Shared)
        || requirements().any(|it| it.name == *name && it.range.is_pin());
    // NVSHMEM depends on these headers, which are versioned separately.
    let is_indirect_header_package = name.contains(HEADER_COMPONENT)
        && !requirements()
            .any(|it| it.name == *name || it.extras.iter().any(|extra| extra == HEADER_COMPONENT));
    let may_differ = is_pinned_by_plan || is_pinned_by_build || is_indirect_header_package;
    ensure!(
        toolkits.iter().all(|toolkit| toolkit.major == cuda.major)
            && (toolkits.contains(&cuda) || may_differ),
        "{name} {version} does not belong to CUDA {cuda}"
    );
    Ok(())
}

/// Checks that the cuDNN in `solution` supports the GPUs, and is within every build's range.
fn check_cudnn(catalog: &Catalog, case: &Case, solution: &Solution) -> Result<()> {
    let Case { machine, resolution, .. } = case;
    let is_cudnn = |record: &&Record| {
        matches!(record.name.as_str(), "cudnn" | "libcudnn")
            || record.name.starts_with("nvidia-cudnn-cu")
    };
    let records: Vec<_> = solution.values().filter(is_cudnn).collect();
    ensure!(resolution.cudnn.is_empty() || !records.is_empty(), "the solution lacks cuDNN");
    let reports_unsupported_gpu = resolution.verdict.has_cause(Cause::GpuDropped);
    for record in records {
        let version = parse_version(record)?;
        ensure!(
            reports_unsupported_gpu
                || rules::is_cudnn_supported(catalog, machine, resolution.cuda, &version),
            "cuDNN {version} does not support the GPU"
        );
        for range in resolution.builds.iter().filter_map(|build| build.cudnn.as_ref()) {
            ensure!(range.contains(&version), "cuDNN {version} is outside a build's range {range}");
        }
    }
    Ok(())
}
