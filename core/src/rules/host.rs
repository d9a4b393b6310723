//! Whether the system and its driver support the GPUs.

use super::{branches, site, sources};
use crate::{
    catalog::{Branch, Catalog, JetPackRelease},
    input::{Machine, UnsupportedReason},
    types::{ComputeCapability, Finding, Gpu, GpuClass, HostFinding, Platform, Status},
};

/// Pascal, by the WSL user guide.
const OLDEST_WSL_GPU: ComputeCapability = ComputeCapability::new(6, 0);
const OLDEST_WSL_BRANCH: u16 = 495;

fn fail(kind: HostFinding, source: &str) -> Finding {
    Finding::new(Status::Fails, kind).with_source(source)
}

/// Returns a failure if `machine` can run no CUDA of any version.
pub(super) fn check_cuda_possible(catalog: &Catalog, machine: &Machine) -> Option<Finding> {
    if machine.platform == Platform::MacOs {
        return Some(fail(HostFinding::MacOs, sources::MACOS));
    }
    Some(match machine.unsupported_reason? {
        UnsupportedReason::OtherVendor(vendor) => {
            fail(HostFinding::OtherVendor { vendor }, sources::GPUS)
        }
        UnsupportedReason::Nouveau => {
            let recommended_branch = branches::get_driver_range(catalog, machine).1.number;
            fail(HostFinding::Nouveau { recommended_branch }, sources::INSTALL)
        }
    })
}

pub(super) fn check(catalog: &Catalog, machine: &Machine) -> Vec<Finding> {
    let mut findings = Vec::new();
    for gpu in &machine.gpus {
        findings.extend(check_platform(machine, gpu));
        findings.extend(match machine.is_jetson() {
            true => check_jetpack(catalog, machine, gpu),
            false => check_driver(catalog, machine, gpu),
        });
        if catalog.find_first_toolkit(gpu.capability).is_none() {
            let kind = HostFinding::GpuNewerThanCatalog { capability: gpu.capability };
            findings.push(Finding::note(kind).with_source(sources::BINARY));
        }
    }
    if !machine.is_jetson() {
        findings.extend(check_branch(catalog, machine));
    }
    if let Some(driver) = machine.driver.filter(|_| machine.is_platform_inferred) {
        let kind = HostFinding::PlatformInferred { driver };
        findings.push(Finding::note(kind).with_source(sources::WSL));
    }
    findings.extend(site::describe_partitions(machine));
    findings
}

fn check_platform(machine: &Machine, gpu: &Gpu) -> Option<Finding> {
    let platform = machine.platform;
    if machine.is_jetson() && gpu.class != GpuClass::Jetson {
        return Some(fail(HostFinding::NotAJetson { gpu: gpu.clone() }, sources::TEGRA));
    }
    if gpu.arm_host && platform != Platform::LinuxAarch64 {
        let kind = HostFinding::ArmGpuOnOtherPlatform { gpu: gpu.clone(), platform };
        return Some(fail(kind, sources::GPUS));
    }
    (platform == Platform::Wsl && gpu.capability < OLDEST_WSL_GPU).then(|| {
        fail(
            HostFinding::GpuTooOldForWsl { gpu: gpu.clone(), oldest: OLDEST_WSL_GPU },
            sources::WSL,
        )
    })
}

fn check_jetpack(catalog: &Catalog, machine: &Machine, gpu: &Gpu) -> Option<Finding> {
    let supports_gpu = |release: &&JetPackRelease| release.capabilities.contains(&gpu.capability);
    let release = catalog.find_jetpack(machine.jetpack?).filter(|it| !supports_gpu(it))?;
    let supported = catalog.jetpacks().iter().filter(supports_gpu).map(|it| it.version).collect();
    let kind =
        HostFinding::JetPackLacksGpu { jetpack: release.version, gpu: gpu.clone(), supported };
    Some(fail(kind, &release.source))
}

fn check_driver(catalog: &Catalog, machine: &Machine, gpu: &Gpu) -> Option<Finding> {
    let mut node_drivers = machine.node_drivers.iter();
    if let Some(&(_, own)) =
        node_drivers.find(|node| node.0 == gpu.capability && Some(node.1) > machine.driver)
    {
        return check_driver(catalog, &Machine { driver: Some(own), ..Machine::default() }, gpu);
    }
    let branch = branches::find_branch(catalog, machine)?;
    let driver = machine.to_driver_label();
    if branch.oldest_capability > gpu.capability {
        let last = catalog.find_last_branch(gpu.capability).number;
        let last_branch =
            (branches::get_driver_range(catalog, machine).0.number <= last).then_some(last);
        let oldest = branch.oldest_capability;
        let kind = HostFinding::DriverDroppedGpu { driver, gpu: gpu.clone(), oldest, last_branch };
        return Some(fail(kind, sources::MATRIX));
    }
    let first = catalog.find_first_branch(gpu.capability);
    if let Some(first) = first.filter(|first| first.number > branch.number) {
        let update = branches::get_driver_update(catalog, machine, first.number);
        let kind = HostFinding::DriverOlderThanGpu { driver, gpu: gpu.clone(), update };
        return Some(fail(kind, sources::MATRIX));
    }
    // Older branches often gain a new model without listing it, so this is only a note.
    let first_listed = gpu.first_listed.filter(|listed| listed.major > branch.number)?;
    let kind = HostFinding::GpuNotListed { gpu: gpu.clone(), first_listed };
    Some(Finding::note(kind).with_source(sources::OPEN_MODULES))
}

/// Checks the driver's branch or, without a driver, that some branch supports all the GPUs.
fn check_branch(catalog: &Catalog, machine: &Machine) -> Option<Finding> {
    let Some(branch) = branches::find_branch(catalog, machine) else {
        let (first, last) = branches::get_driver_range(catalog, machine);
        let kind =
            HostFinding::NoCommonDriver { first_branch: first.number, last_branch: last.number };
        return (first.number > last.number).then(|| fail(kind, sources::MATRIX));
    };
    let driver = machine.to_driver_label();
    if machine.platform == Platform::Wsl && branch.number < OLDEST_WSL_BRANCH {
        let update = branches::get_driver_update(catalog, machine, OLDEST_WSL_BRANCH);
        return Some(fail(HostFinding::DriverTooOldForWsl { driver, update }, sources::WSL));
    }
    let newest = catalog.branches().last()?;
    let is_newer = machine.driver.is_some_and(|it| it.major >= newest.number + Branch::STEP)
        || machine.driver_cuda > Some(newest.max_cuda);
    let kind = HostFinding::DriverNewerThanCatalog { driver, newest_branch: newest.number };
    is_newer.then(|| Finding::note(kind).with_source(sources::MINOR))
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;
    use crate::{
        rules::check_machine,
        test_support::{CatalogBuilder, format_problems, parse_machine},
    };

    #[rstest]
    #[case::supported("gpu=A100&driver=535", "")]
    #[case::no_driver("gpu=V100", "")]
    #[case::branch_dropped_gpu("gpu=V100&driver=590", "fails gpu-dropped")]
    #[case::branch_older_than_gpu("gpu=RTX 5090&driver=535", "fails driver-too-old")]
    #[case::wsl_on_old_branch("gpu=V100&driver=470&platform=wsl", "fails driver-too-old")]
    #[case::macos("platform=macos", "fails platform")]
    #[case::other_vendor("gpu=Radeon RX 7900", "fails not-nvidia")]
    fn checks_machine(#[case] query: &str, #[case] expected: &str) {
        let catalog = CatalogBuilder::new().build();
        let verdict = check_machine(&catalog, &parse_machine(&catalog, query));
        assert_eq!(format_problems(&verdict.findings), expected);
    }

    #[rstest]
    #[case::one_gpu("gpu=RTX 5090", (570, 590))]
    #[case::old_and_new("gpu=V100&gpu=RTX 5090", (570, 580))]
    fn driver_range_suits_every_gpu(#[case] query: &str, #[case] expected: (u16, u16)) {
        let catalog = CatalogBuilder::new().build();
        let (first, last) = branches::get_driver_range(&catalog, &parse_machine(&catalog, query));
        assert_eq!((first.number, last.number), expected);
    }
}
