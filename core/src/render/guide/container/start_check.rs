//! An image's own check of the driver, `NVIDIA_REQUIRE_CUDA`, and whether CUDA works after it.

use crate::{
    catalog::{
        Catalog,
        setup::{AllowedBrands, Image},
    },
    input::Machine,
    rules,
    types::{Cause, Finding, GpuClass, Platform, SetupFinding, StartCheckResult, Status, Verdict},
};

pub(super) fn check_image(catalog: &Catalog, machine: &Machine, image: &Image) -> Verdict {
    let cuda = image.cuda();
    let check_toolkit = |machine: &Machine| rules::check_toolkit(catalog, machine, cuda, &[]);
    // The image has its own compiler and C library, and cannot load the host's cuda-compat.
    let host = Machine { gcc: None, msvc: None, glibc: None, compat: None, ..machine.clone() };
    let Some(max_cuda) = rules::max_cuda_version(catalog, &host) else {
        let mut verdict = check_toolkit(&host);
        verdict.extend([
            Finding::note(SetupFinding::ImageRequiresCuda { cuda }).with_source(&image.source)
        ]);
        return verdict;
    };
    if cuda <= max_cuda {
        return check_toolkit(&host);
    }
    let result = check_older_driver(catalog, &host, image);
    let status = match result {
        StartCheckResult::Rejected => Status::Fails,
        StartCheckResult::Unknown | StartCheckResult::DependsOnBrand => Status::Unknown,
        StartCheckResult::CompatMayFail | StartCheckResult::UsesCompat => Status::Limited,
    };
    let is_data_centre =
        !host.gpus.is_empty() && host.gpus.iter().all(|gpu| gpu.class == GpuClass::DataCentre);
    // In a started container, the image's own cuda-compat replaces the driver's library.
    let compat = (status != Status::Fails && is_data_centre).then_some(cuda);
    let mut findings = check_toolkit(&Machine { compat, ..host }).findings;
    findings
        .retain(|finding| finding.cause() != Cause::PtxTooNew || finding.status == Status::Fails);
    let kind = SetupFinding::ImageNewerThanDriver { cuda, max_cuda, result };
    findings.insert(0, Finding::new(status, kind).with_source(&image.source));
    findings.into()
}

/// The start check accepts some GPU brands on a few branches below the image's CUDA version.
fn check_older_driver(catalog: &Catalog, host: &Machine, image: &Image) -> StartCheckResult {
    let branch_number = host
        .driver
        .map(|driver| driver.major)
        .or(rules::find_branch(catalog, host).map(|branch| branch.number));
    let is_listed = branch_number.is_some_and(|number| image.older_drivers.contains(&number))
        && (image.arm_older_drivers || host.platform != Platform::LinuxAarch64);
    let has_class = |class| host.gpus.iter().any(|gpu| gpu.class == class);
    let is_class_unknown = host.gpus.is_empty() || has_class(GpuClass::Unknown);
    match image.older_drivers_on {
        None => StartCheckResult::Unknown,
        _ if !is_listed => StartCheckResult::Rejected,
        Some(AllowedBrands::Professional) if has_class(GpuClass::GeForce) => {
            StartCheckResult::Rejected
        }
        Some(AllowedBrands::Professional) if is_class_unknown => StartCheckResult::DependsOnBrand,
        _ if is_class_unknown
            || has_class(GpuClass::GeForce)
            || has_class(GpuClass::Workstation) =>
        {
            StartCheckResult::CompatMayFail
        }
        _ => StartCheckResult::UsesCompat,
    }
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;
    use crate::test_support::{parse_machine, setup::create_builder};

    #[rstest]
    #[case::unknown_check(0, "gpu=A100&driver=525", StartCheckResult::Unknown)]
    #[case::data_centre(1, "gpu=A100&driver=535", StartCheckResult::UsesCompat)]
    #[case::unlisted_branch(1, "gpu=A100&driver=525", StartCheckResult::Rejected)]
    #[case::arm(1, "gpu=A100&driver=535&platform=linux-aarch64", StartCheckResult::Rejected)]
    #[case::geforce(1, "gpu=RTX+5090&driver=535", StartCheckResult::Rejected)]
    #[case::no_gpu(1, "driver=535", StartCheckResult::DependsOnBrand)]
    fn older_driver_is_accepted_by_branch_and_brand(
        #[case] image_index: usize,
        #[case] query: &str,
        #[case] expected: StartCheckResult,
    ) {
        let catalog = create_builder().build();
        let image = &catalog.setup_tables().images()[image_index];
        assert_eq!(check_older_driver(&catalog, &parse_machine(&catalog, query), image), expected);
    }
}
