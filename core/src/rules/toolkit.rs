//! Whether a toolkit can compile code for the GPUs, with the machine's compiler and glibc.

use super::{
    driver::{self, DriverSupport},
    loading, site, sources,
};
use crate::{
    catalog::{Catalog, Toolkit},
    input::Machine,
    types::{
        CodeKind, CudaVersion, Finding, Gpu, Platform, Status, Subject, Target, ToolkitFinding,
    },
};

pub(super) fn check(
    catalog: &Catalog,
    machine: &Machine,
    cuda: CudaVersion,
    targets: &[Target],
) -> Vec<Finding> {
    let mut findings = check_dropped_gpus(catalog, machine, cuda);
    findings.extend(driver::check(catalog, machine, &Subject::Toolkit(cuda), cuda));
    if let Some(toolkit) = catalog.find_toolkit(cuda) {
        if targets.is_empty() {
            findings.extend(check_default_targets(catalog, machine, toolkit));
        } else {
            findings.extend(targets.iter().filter_map(|it| check_target(catalog, toolkit, *it)));
            let subject = Subject::OwnCode(cuda);
            findings.extend(loading::check(catalog, machine, &subject, Some(cuda), targets));
        }
        findings.extend(check_host_compiler(catalog, machine, toolkit));
        findings.extend(check_oldest_glibc(catalog, machine, cuda));
        findings.extend(find_glibc_clash(catalog, machine, cuda));
    } else {
        let kind = ToolkitFinding::NotInCatalog { cuda };
        findings.push(Finding::new(Status::Unknown, kind).with_source(sources::MATRIX));
    }
    findings.extend(site::check(machine, cuda));
    findings
}

/// Returns a failure for each GPU on which nothing of toolkit `cuda` runs, its libraries included.
pub(super) fn check_dropped_gpus(
    catalog: &Catalog,
    machine: &Machine,
    cuda: CudaVersion,
) -> Vec<Finding> {
    // A later toolkit never restores support for a GPU.
    let Some(toolkit) = catalog.toolkits().iter().rfind(|toolkit| toolkit.version <= cuda) else {
        return Vec::new();
    };
    let report_gpu = |gpu: &Gpu| {
        let last = catalog.toolkits().iter().rfind(|older| !older.has_dropped(gpu.capability));
        let kind = ToolkitFinding::DroppedGpu {
            cuda,
            gpu: gpu.clone(),
            oldest_target: toolkit.targets[0],
            max_cuda: driver::max_cuda_version(catalog, machine).filter(|max| *max >= cuda),
            last_toolkit: last.map(|last| last.version),
        };
        Finding::new(Status::Fails, kind).with_source(&toolkit.source)
    };
    machine.gpus.iter().filter(|gpu| toolkit.has_dropped(gpu.capability)).map(report_gpu).collect()
}

pub(super) fn report_missing_gpu(toolkit: &Toolkit) -> Finding {
    let [oldest, newest] = [0, toolkit.targets.len() - 1].map(|it| toolkit.targets[it].capability);
    let kind = ToolkitFinding::MissingGpu { cuda: toolkit.version, oldest, newest };
    Finding::new(Status::Limited, kind).with_source(sources::BINARY)
}

/// Checks the best target that `toolkit` has for each GPU.
fn check_default_targets(catalog: &Catalog, machine: &Machine, toolkit: &Toolkit) -> Vec<Finding> {
    let cuda = toolkit.version;
    let (mut findings, mut targets) = (Vec::new(), Vec::new());
    for gpu in &machine.gpus {
        let Some(usable) = loading::find_compile_target(catalog, toolkit, gpu.capability) else {
            continue;
        };
        targets.push(usable);
        if !toolkit.targets_exactly(gpu.capability) {
            let first_toolkit = catalog.find_first_toolkit(gpu.capability).map(|it| it.version);
            let kind =
                ToolkitFinding::OlderThanGpu { cuda, gpu: gpu.clone(), usable, first_toolkit };
            findings.push(Finding::new(Status::Limited, kind).with_source(&toolkit.source));
        }
    }
    if machine.gpus.is_empty() {
        findings.push(report_missing_gpu(toolkit));
    }
    if let DriverSupport::CubinsOnly { max_cuda } = driver::get_support(catalog, machine, cuda) {
        let needs_ptx = targets.iter().any(|target| target.code == CodeKind::Ptx);
        let status = if needs_ptx { Status::Fails } else { Status::Limited };
        let older_toolkit = driver::find_newest_native_toolkit(catalog, machine);
        let fixes = driver::find_fixes(catalog, machine, cuda);
        let kind =
            ToolkitFinding::NewerThanDriver { cuda, max_cuda, targets, older_toolkit, fixes };
        findings.push(Finding::new(status, kind).with_source(sources::MINOR));
    }
    findings
}

fn check_target(catalog: &Catalog, toolkit: &Toolkit, target: Target) -> Option<Finding> {
    let has_target =
        |it: &&Toolkit| it.targets.contains(&Target { code: CodeKind::Cubin, ..target });
    if has_target(&toolkit) {
        return None;
    }
    let mut versions = catalog.toolkits().iter().filter(has_target).map(|other| other.version);
    let supported = versions.clone().next().zip(versions.next_back());
    let kind = ToolkitFinding::UnsupportedTarget { cuda: toolkit.version, target, supported };
    Some(Finding::new(Status::Fails, kind).with_source(&toolkit.source))
}

/// Returns the oldest toolkit that `accepts`, unless it would fail on the GPUs or the driver.
fn find_first_usable_version(
    catalog: &Catalog,
    machine: &Machine,
    accepts: impl Fn(&Toolkit) -> bool,
) -> Option<CudaVersion> {
    let first = catalog.toolkits().iter().find(|toolkit| accepts(toolkit))?;
    let is_usable = !machine.gpus.iter().any(|gpu| first.has_dropped(gpu.capability))
        && driver::get_support(catalog, machine, first.version) != DriverSupport::Unsupported;
    is_usable.then_some(first.version)
}

fn check_host_compiler(catalog: &Catalog, machine: &Machine, toolkit: &Toolkit) -> Option<Finding> {
    let is_windows = machine.platform == Platform::Win64;
    let (status, kind) = match machine.msvc {
        Some(msvc) if is_windows || machine.gcc.is_none() => {
            check_msvc(catalog, machine, toolkit, msvc)
        }
        _ => check_gcc(catalog, machine, toolkit, machine.gcc.filter(|_| !is_windows)?),
    }?;
    Some(Finding::new(status, kind).with_source(&toolkit.source))
}

fn check_gcc(
    catalog: &Catalog,
    machine: &Machine,
    toolkit: &Toolkit,
    gcc: u16,
) -> Option<(Status, ToolkitFinding)> {
    let (cuda, newest) = (toolkit.version, toolkit.gcc_max);
    if gcc > newest {
        let first_toolkit =
            find_first_usable_version(catalog, machine, |later| later.gcc_max >= gcc);
        return Some((
            Status::Fails,
            ToolkitFinding::GccTooNew { cuda, gcc, newest, first_toolkit },
        ));
    }
    let oldest = toolkit.gcc_min.filter(|oldest| gcc < *oldest)?;
    Some((Status::Limited, ToolkitFinding::GccTooOld { cuda, gcc, oldest, newest }))
}

fn check_msvc(
    catalog: &Catalog,
    machine: &Machine,
    toolkit: &Toolkit,
    msvc: u16,
) -> Option<(Status, ToolkitFinding)> {
    let cuda = toolkit.version;
    let Some((oldest, newest)) = toolkit.msvc_range() else {
        return Some((Status::Unknown, ToolkitFinding::MsvcNotInCatalog { cuda }));
    };
    let accepts =
        |later: &Toolkit| msvc > newest && later.msvc_range().is_some_and(|it| it.1 >= msvc);
    let first_toolkit = find_first_usable_version(catalog, machine, accepts);
    let kind = ToolkitFinding::MsvcUnsupported { cuda, msvc, oldest, newest, first_toolkit };
    (!(oldest..=newest).contains(&msvc)).then_some((Status::Fails, kind))
}

fn check_oldest_glibc(catalog: &Catalog, machine: &Machine, cuda: CudaVersion) -> Option<Finding> {
    // If a toolkit states no minimum, that of an earlier one still holds.
    let earlier = catalog.toolkits().iter().filter(|other| other.version <= cuda);
    let oldest = earlier.filter_map(|other| other.glibc).max()?;
    let glibc = machine.to_host().glibc.filter(|glibc| *glibc < oldest)?;
    let kind = ToolkitFinding::GlibcTooOld { cuda, glibc, oldest };
    Some(Finding::new(Status::Limited, kind).with_source(sources::INSTALL))
}

/// Returns a failure if the system's glibc headers declare a function differently from the headers
/// of toolkit `cuda`.
pub fn find_glibc_clash(
    catalog: &Catalog,
    machine: &Machine,
    cuda: CudaVersion,
) -> Option<Finding> {
    let glibc = machine.to_host().glibc?;
    let newest = catalog.find_toolkit(cuda)?.glibc_max.filter(|newest| glibc > *newest)?;
    let first_toolkit = find_first_usable_version(catalog, machine, |it| {
        it.glibc_max.is_none_or(|max| glibc <= max)
    });
    let kind = ToolkitFinding::GlibcTooNew { cuda, glibc, newest, first_toolkit };
    Some(Finding::new(Status::Fails, kind).with_source(sources::GLIBC_CLASH))
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;
    use crate::test_support::{CatalogBuilder, format_problems, parse_machine};

    #[rstest]
    #[case::fits("gpu=A100&driver=570&gcc=14&glibc=2.40", "12.8", "")]
    #[case::dropped_gpu("gpu=V100&driver=580", "13.0", "fails gpu-dropped")]
    #[case::newer_than_driver("gpu=A100&driver=535", "12.8", "limited ptx-too-new")]
    #[case::gcc_too_new("gpu=A100&driver=570&gcc=15", "12.8", "fails host-compiler")]
    #[case::msvc_too_new("gpu=A100&driver=570&msvc=19.40", "12.2", "fails host-compiler")]
    #[case::glibc_too_new("gpu=A100&driver=570&glibc=2.41", "12.8", "fails glibc")]
    #[case::not_in_catalog("gpu=A100&driver=580", "12.9", "unknown not-in-catalog")]
    fn checks_toolkit(#[case] query: &str, #[case] cuda: CudaVersion, #[case] expected: &str) {
        let catalog = CatalogBuilder::new().build();
        let findings = check(&catalog, &parse_machine(&catalog, query), cuda, &[]);
        assert_eq!(format_problems(&findings), expected);
    }

    #[rstest]
    #[case::usable("gpu=A100&driver=580", Some(CudaVersion::new(13, 0)))]
    #[case::dropped_gpu("gpu=V100&driver=580", None)]
    #[case::old_driver("gpu=A100&driver=570", None)]
    fn names_later_toolkit_only_if_it_runs(
        #[case] query: &str,
        #[case] expected: Option<CudaVersion>,
    ) {
        let catalog = CatalogBuilder::new().build();
        let machine = parse_machine(&catalog, query);
        assert_eq!(find_first_usable_version(&catalog, &machine, |it| it.gcc_max >= 15), expected);
    }
}
