//! Which GPUs the open and the proprietary Linux kernel modules support.

use crate::{
    input::Machine,
    types::{ComputeCapability, Finding, Gpu, SetupFinding, Status},
};

/// Turing, the oldest architecture that the open kernel modules support.
const OLDEST_OPEN_GPU: ComputeCapability = ComputeCapability::new(7, 5);
/// Blackwell, from which the proprietary kernel modules support no GPU. Nor do they support Grace.
const OLDEST_OPEN_ONLY_GPU: ComputeCapability = ComputeCapability::new(10, 0);
const KERNEL_MODULES_SOURCE: &str = "https://developer.nvidia.com/blog/nvidia-transitions-fully-towards-open-source-gpu-kernel-modules/ ; https://docs.nvidia.com/datacenter/tesla/driver-installation-guide/kernel-modules.html";

pub fn supports_open_modules(gpu: &Gpu) -> bool {
    gpu.capability >= OLDEST_OPEN_GPU
}

fn requires_open_modules(gpu: &Gpu) -> bool {
    gpu.capability >= OLDEST_OPEN_ONLY_GPU || gpu.arm_host
}

/// Returns a failure if the GPUs need different kernel modules, of which Linux loads only one. It
/// assumes that they are in one machine, so it does not apply to a cluster.
pub fn find_kernel_module_conflict(machine: &Machine) -> Option<Finding> {
    if machine.platform.uses_windows_driver() || machine.is_jetson() {
        return None;
    }
    let kind = SetupFinding::KernelModuleConflict {
        open_only_gpu: machine.gpus.iter().find(|gpu| requires_open_modules(gpu))?.name.clone(),
        proprietary_only_gpu: machine
            .gpus
            .iter()
            .find(|gpu| !supports_open_modules(gpu))?
            .name
            .clone(),
    };
    Some(Finding::new(Status::Fails, kind).with_source(KERNEL_MODULES_SOURCE))
}

/// Returns the same conflict as a condition, for an answer that also holds for separate machines.
pub fn require_separate_machines(machine: &Machine) -> Option<Finding> {
    let conflict = find_kernel_module_conflict(machine).filter(|_| !machine.is_cluster())?;
    Some(Finding { status: Status::Limited, ..conflict })
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;
    use crate::test_support::{CatalogBuilder, format_problems, parse_machine};

    #[rstest]
    #[case("gpu=V100&gpu=RTX+5090", "fails kernel-modules")]
    #[case("gpu=V100&gpu=RTX+5090&platform=win-64", "")]
    #[case("gpu=V100&gpu=A100", "")]
    #[case("gpu=A100&gpu=RTX+5090", "")]
    fn volta_and_blackwell_conflict_on_linux(#[case] query: &str, #[case] expected: &str) {
        let machine = parse_machine(&CatalogBuilder::new().build(), query);
        assert_eq!(format_problems(&find_kernel_module_conflict(&machine)), expected);
    }
}
