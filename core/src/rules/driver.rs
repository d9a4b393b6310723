//! Whether the driver accepts a CUDA version.

use super::{branches, compat, sources};
use crate::{
    catalog::Catalog,
    input::Machine,
    types::{
        CudaVersion, DriverFinding, DriverFixes, DriverVersion, Finding, Platform, Status, Subject,
    },
};

/// How much of a CUDA version's code a driver runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum DriverSupport {
    Full,
    /// The version is later than `max_cuda` in the same major: cubins run, and PTX does not.
    CubinsOnly {
        max_cuda: CudaVersion,
    },
    Unsupported,
    NoDriverGiven,
}

/// The newest CUDA version whose PTX the driver compiles, which nvidia-smi's header shows.
pub fn max_cuda_version(catalog: &Catalog, machine: &Machine) -> Option<CudaVersion> {
    compat::find_working_version(catalog, machine)
        .or_else(|| branches::get_own_max_cuda(catalog, machine))
}

/// Whether the `cuda-compat` package for `cuda` is known to work on `machine` and to raise its CUDA
/// version.
pub fn supports_compat(catalog: &Catalog, machine: &Machine, cuda: CudaVersion) -> bool {
    compat::is_working(catalog, machine, cuda) && Some(cuda) > max_cuda_version(catalog, machine)
}

/// Returns the oldest driver that runs any code of `cuda`, if only its cubins.
pub(super) fn find_oldest_driver(
    catalog: &Catalog,
    cuda: CudaVersion,
    platform: Platform,
) -> Option<DriverVersion> {
    let own = catalog.find_toolkit(cuda).map(|toolkit| toolkit.get_first_driver(platform));
    own.into_iter().chain(catalog.find_minor_compatibility_driver(cuda.major, platform)).min()
}

pub(super) fn get_support(
    catalog: &Catalog,
    machine: &Machine,
    cuda: CudaVersion,
) -> DriverSupport {
    let is_decided_by_number =
        !machine.is_jetson() && compat::find_working_version(catalog, machine).is_none();
    let driver = machine.driver.filter(|_| is_decided_by_number);
    let oldest = find_oldest_driver(catalog, cuda, machine.platform);
    if driver.zip(oldest).is_some_and(|(driver, oldest)| !driver.satisfies(oldest)) {
        return DriverSupport::Unsupported;
    }
    let needs_minor_compatibility = |max_cuda: CudaVersion| {
        cuda > max_cuda
            && cuda.major == max_cuda.major
            && catalog.find_minor_compatibility_driver(cuda.major, machine.platform).is_some()
    };
    match max_cuda_version(catalog, machine) {
        Some(max_cuda) if cuda <= max_cuda => DriverSupport::Full,
        Some(max_cuda) if needs_minor_compatibility(max_cuda) => {
            DriverSupport::CubinsOnly { max_cuda }
        }
        Some(_) => DriverSupport::Unsupported,
        // No driver for these GPUs supports more than their last branch does.
        None => match branches::get_driver_range(catalog, machine).1.max_cuda {
            max_cuda if needs_minor_compatibility(max_cuda) => {
                DriverSupport::CubinsOnly { max_cuda }
            }
            _ => DriverSupport::NoDriverGiven,
        },
    }
}

/// Returns the ways to get full support for `cuda`. There are none if `cuda` has dropped a GPU.
pub(super) fn find_fixes(catalog: &Catalog, machine: &Machine, cuda: CudaVersion) -> DriverFixes {
    let toolkit = catalog.find_toolkit(cuda);
    if toolkit.is_some_and(|it| machine.gpus.iter().any(|gpu| it.has_dropped(gpu.capability))) {
        return DriverFixes::default();
    }
    let first_for_gpus = branches::get_driver_range(catalog, machine).0.number;
    let required = catalog.find_branch_for_cuda(cuda).filter(|_| !machine.is_jetson());
    DriverFixes {
        update: required
            .map(|it| branches::get_driver_update(catalog, machine, it.number.max(first_for_gpus))),
        compat: supports_compat(catalog, machine, cuda).then_some(cuda),
    }
}

/// Returns the newest toolkit within the driver's CUDA version that has every GPU's own target.
pub(super) fn find_newest_native_toolkit(
    catalog: &Catalog,
    machine: &Machine,
) -> Option<CudaVersion> {
    let max_cuda = max_cuda_version(catalog, machine)?;
    let mut toolkits = catalog.toolkits().iter();
    toolkits.rfind(|it| it.version <= max_cuda && machine.is_targeted_by(it)).map(|it| it.version)
}

/// Checks whether the driver runs the cubins of `subject`, which was compiled with `cuda`.
pub(super) fn check(
    catalog: &Catalog,
    machine: &Machine,
    subject: &Subject,
    cuda: CudaVersion,
) -> Option<Finding> {
    let report_missing_driver = || {
        let minimum = find_oldest_driver(catalog, cuda, machine.platform);
        Finding::new(Status::Limited, DriverFinding::Missing { cuda, minimum })
            .with_source(sources::MINOR)
    };
    match get_support(catalog, machine, cuda) {
        DriverSupport::Full => check_jetpack_major(catalog, machine, subject, cuda),
        DriverSupport::CubinsOnly { .. } => {
            max_cuda_version(catalog, machine).is_none().then(report_missing_driver)
        }
        DriverSupport::Unsupported => Some(report_too_old(catalog, machine, subject, cuda)),
        DriverSupport::NoDriverGiven if machine.is_jetson() => {
            Some(report_missing_jetpack(catalog, machine, subject, cuda))
        }
        DriverSupport::NoDriverGiven => Some(report_missing_driver()),
    }
}

fn report_too_old(
    catalog: &Catalog,
    machine: &Machine,
    subject: &Subject,
    cuda: CudaVersion,
) -> Finding {
    // A published build has no variant for every toolkit, so only a toolkit gets this advice.
    let is_toolkit = matches!(subject, Subject::Toolkit(_));
    let kind = DriverFinding::TooOld {
        subject: subject.clone(),
        cuda,
        minimum: find_oldest_driver(catalog, cuda, machine.platform)
            .filter(|_| !machine.is_jetson()),
        driver: machine.to_driver_label(),
        max_cuda: max_cuda_version(catalog, machine).filter(|max_cuda| *max_cuda < cuda),
        older_toolkit: is_toolkit.then(|| find_newest_native_toolkit(catalog, machine)).flatten(),
        fixes: find_fixes(catalog, machine, cuda),
    };
    let source = if machine.is_jetson() { sources::TEGRA } else { sources::MINOR };
    Finding::new(Status::Fails, kind).with_source(source)
}

fn report_missing_jetpack(
    catalog: &Catalog,
    machine: &Machine,
    subject: &Subject,
    cuda: CudaVersion,
) -> Finding {
    let releases = catalog.jetpacks().iter().filter(|release| {
        machine.gpus.iter().all(|gpu| release.capabilities.contains(&gpu.capability))
            && (release.cuda >= cuda || release.upgrades.contains(&cuda))
    });
    let supported: Vec<_> = releases.map(|release| release.version).collect();
    let subject = subject.clone();
    let (status, kind) = match machine.jetpack {
        Some(jetpack) => (Status::Unknown, DriverFinding::UnknownJetPack { jetpack }),
        None if supported.is_empty() => {
            (Status::Fails, DriverFinding::NewerThanAnyJetPack { subject })
        }
        None => (Status::Limited, DriverFinding::MissingJetPack { subject, supported }),
    };
    Finding::new(status, kind).with_source(sources::TEGRA)
}

/// No source says that a Jetson runs code of an older major than its JetPack's.
fn check_jetpack_major(
    catalog: &Catalog,
    machine: &Machine,
    subject: &Subject,
    cuda: CudaVersion,
) -> Option<Finding> {
    let jetpack_cuda = branches::get_own_max_cuda(catalog, machine)
        .filter(|own| machine.is_jetson() && cuda.major < own.major)?;
    let kind = DriverFinding::OlderThanJetPack { subject: subject.clone(), jetpack_cuda };
    Some(Finding::new(Status::Unknown, kind).with_source(sources::TEGRA))
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;
    use crate::test_support::{CatalogBuilder, parse_machine};

    const CUBINS_ONLY: DriverSupport =
        DriverSupport::CubinsOnly { max_cuda: CudaVersion::new(12, 2) };

    #[rstest]
    #[case::own_version("driver=535", "12.2", DriverSupport::Full)]
    #[case::older_major("driver=580", "12.2", DriverSupport::Full)]
    #[case::later_minor("driver=535", "12.8", CUBINS_ONLY)]
    #[case::later_minor_by_header("driver-cuda=12.2", "12.8", CUBINS_ONLY)]
    #[case::later_major("driver=570", "13.0", DriverSupport::Unsupported)]
    #[case::below_first_driver_of_major("driver=525.53", "12.2", DriverSupport::Unsupported)]
    #[case::compat_package("gpu=A100&driver=535&compat=13.0", "13.0", DriverSupport::Full)]
    #[case::no_driver("gpu=A100", "13.0", DriverSupport::NoDriverGiven)]
    fn classifies_support(
        #[case] query: &str,
        #[case] cuda: CudaVersion,
        #[case] expected: DriverSupport,
    ) {
        let catalog = CatalogBuilder::new().build();
        assert_eq!(get_support(&catalog, &parse_machine(&catalog, query), cuda), expected);
    }

    #[rstest]
    #[case::supported_gpu("gpu=A100&driver=535", Some(580))]
    #[case::dropped_gpu("gpu=V100&driver=535", None)]
    fn suggests_update_only_if_it_helps(#[case] query: &str, #[case] expected: Option<u16>) {
        let catalog = CatalogBuilder::new().build();
        let fixes = find_fixes(&catalog, &parse_machine(&catalog, query), CudaVersion::new(13, 0));
        assert_eq!(fixes.update.map(|update| update.required), expected);
    }
}
