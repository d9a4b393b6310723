//! Forward compatibility: a newer user-space driver on an older kernel driver.

use super::{branches, sources};
use crate::{
    catalog::{BranchKind, Catalog},
    input::Machine,
    types::{CompatEffect, CudaVersion, Finding, GpuClass, HostFinding, Status},
};

/// Returns the CUDA version of the package in use, unless the package cannot work.
pub(super) fn find_working_version(catalog: &Catalog, machine: &Machine) -> Option<CudaVersion> {
    machine.compat.filter(|cuda| get_status(get_effect(catalog, machine, *cuda)) != Status::Fails)
}

pub(super) fn check(catalog: &Catalog, machine: &Machine) -> Option<Finding> {
    let cuda = machine.compat?;
    let effect = get_effect(catalog, machine, cuda);
    let source = if machine.is_jetson() { sources::TEGRA } else { sources::FORWARD };
    Some(Finding::new(get_status(effect), HostFinding::Compat { cuda, effect }).with_source(source))
}

/// Whether the package for `cuda` is known to work on `machine`.
pub(super) fn is_working(catalog: &Catalog, machine: &Machine, cuda: CudaVersion) -> bool {
    get_status(get_effect(catalog, machine, cuda)) == Status::Works
}

fn get_status(effect: CompatEffect) -> Status {
    use CompatEffect::*;
    match effect {
        UpgradesDriver | UpgradesJetPack | SameAsDriver => Status::Works,
        DependsOnBranch | DependsOnGpu | NewFeatureBranch => Status::Limited,
        NotListedForBranch | NotListedForJetPack => Status::Unknown,
        LinuxOnly | OlderThanDriver | GeForce => Status::Fails,
    }
}

fn get_effect(catalog: &Catalog, machine: &Machine, cuda: CudaVersion) -> CompatEffect {
    let has_class = |class| machine.gpus.iter().any(|gpu| gpu.class == class);
    let own_cuda = branches::get_own_max_cuda(catalog, machine);
    if machine.platform.uses_windows_driver() {
        return CompatEffect::LinuxOnly;
    }
    if Some(cuda) < own_cuda {
        return CompatEffect::OlderThanDriver;
    }
    if Some(cuda) == own_cuda {
        return CompatEffect::SameAsDriver;
    }
    if machine.is_jetson() {
        return match machine.jetpack.and_then(|jetpack| catalog.find_jetpack(jetpack)) {
            Some(release) if release.upgrades.contains(&cuda) => CompatEffect::UpgradesJetPack,
            _ => CompatEffect::NotListedForJetPack,
        };
    }
    if has_class(GpuClass::GeForce) {
        return CompatEffect::GeForce;
    }
    let Some(branch) = branches::find_branch(catalog, machine) else {
        return CompatEffect::DependsOnBranch;
    };
    let package = catalog.find_forward_compatibility(cuda);
    if !package.is_some_and(|package| package.supports_branch(branch.number)) {
        CompatEffect::NotListedForBranch
    } else if machine.gpus.is_empty()
        || has_class(GpuClass::Workstation)
        || has_class(GpuClass::Unknown)
    {
        CompatEffect::DependsOnGpu
    } else if branch.kind == Some(BranchKind::NewFeature) {
        CompatEffect::NewFeatureBranch
    } else {
        CompatEffect::UpgradesDriver
    }
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;
    use crate::test_support::{CatalogBuilder, parse_machine};

    #[rstest]
    #[case::data_centre("gpu=A100&driver=535", "13.0", CompatEffect::UpgradesDriver)]
    #[case::geforce("gpu=RTX 5090&driver=570", "13.0", CompatEffect::GeForce)]
    #[case::unlisted_branch("gpu=A100&driver=525", "13.0", CompatEffect::NotListedForBranch)]
    #[case::older_package("gpu=A100&driver=580", "12.8", CompatEffect::OlderThanDriver)]
    #[case::windows("gpu=A100&driver=535&platform=win-64", "13.0", CompatEffect::LinuxOnly)]
    #[case::no_driver("gpu=A100", "13.0", CompatEffect::DependsOnBranch)]
    #[case::jetson_upgrade("gpu=Jetson Orin&jetpack=6.0", "12.8", CompatEffect::UpgradesJetPack)]
    #[case::jetson_unlisted(
        "gpu=Jetson Orin&jetpack=6.0",
        "13.0",
        CompatEffect::NotListedForJetPack
    )]
    fn classifies_package(
        #[case] query: &str,
        #[case] cuda: CudaVersion,
        #[case] expected: CompatEffect,
    ) {
        let catalog = CatalogBuilder::new().build();
        assert_eq!(get_effect(&catalog, &parse_machine(&catalog, query), cuda), expected);
    }
}
