//! Whether compiled code holds something that each GPU can load.

use super::{
    driver::{self, DriverSupport},
    sources,
};
use crate::{
    catalog::{Catalog, Toolkit},
    input::Machine,
    types::{
        CodeFinding, CodeKind, ComputeCapability, CudaVersion, Finding, Gpu, Status, Subject,
        Target, TargetSuffix,
    },
};

/// Returns the newest of `targets` of kind `code` that `gpu` loads.
fn find_newest_loadable(
    catalog: &Catalog,
    targets: &[Target],
    code: CodeKind,
    gpu: ComputeCapability,
) -> Option<Target> {
    let is_for_other_tegra = |target: &Target| {
        code == CodeKind::Cubin && target.capability != gpu && catalog.is_jetson(target.capability)
    };
    let is_loadable = |target: &Target| {
        target.code == code && catalog.can_load(*target, gpu) && !is_for_other_tegra(target)
    };
    targets.iter().copied().filter(is_loadable).max()
}

/// Returns the target to compile for `gpu` with `toolkit`: its own cubin, else an older cubin that
/// it loads, else PTX.
pub fn find_compile_target(
    catalog: &Catalog,
    toolkit: &Toolkit,
    gpu: ComputeCapability,
) -> Option<Target> {
    let mut plain = toolkit.targets.clone();
    plain.retain(|target| target.suffix == TargetSuffix::None);
    let find_ptx = || Some(Target::ptx(plain.iter().rfind(|it| it.capability <= gpu)?.capability));
    find_newest_loadable(catalog, &plain, CodeKind::Cubin, gpu).or_else(find_ptx)
}

/// Checks `subject`, which was compiled for `targets` with toolkit `cuda`, on each GPU.
pub(super) fn check(
    catalog: &Catalog,
    machine: &Machine,
    subject: &Subject,
    cuda: Option<CudaVersion>,
    targets: &[Target],
) -> Vec<Finding> {
    if machine.gpus.is_empty() {
        let kind = CodeFinding::MissingGpu { subject: subject.clone(), targets: targets.to_vec() };
        return vec![Finding::new(Status::Limited, kind).with_source(sources::BINARY)];
    }
    let check_gpu = |gpu| check_gpu(catalog, machine, subject, cuda, targets, gpu);
    machine.gpus.iter().filter_map(check_gpu).collect()
}

fn check_gpu(
    catalog: &Catalog,
    machine: &Machine,
    subject: &Subject,
    cuda: Option<CudaVersion>,
    targets: &[Target],
    gpu: &Gpu,
) -> Option<Finding> {
    let find_loadable = |code| find_newest_loadable(catalog, targets, code, gpu.capability);
    let cubin = find_loadable(CodeKind::Cubin);
    if cubin.is_some_and(|it| it.capability == gpu.capability || !catalog.is_jetson(gpu.capability))
    {
        return None;
    }
    let support = cuda.map(|cuda| (cuda, driver::get_support(catalog, machine, cuda)));
    let ptx = find_loadable(CodeKind::Ptx);
    let (subject, gpu) = (subject.clone(), gpu.clone());
    let (status, kind) = match (cubin, ptx, support) {
        (Some(cubin), ..) => {
            (Status::Limited, CodeFinding::InexactCubinOnJetson { subject, gpu, cubin })
        }
        (None, Some(ptx), Some((cuda, DriverSupport::CubinsOnly { max_cuda }))) => {
            let fixes = driver::find_fixes(catalog, machine, cuda);
            let kind = CodeFinding::PtxTooNew { subject, gpu, ptx, cuda, max_cuda, fixes };
            return Some(Finding::new(Status::Fails, kind).with_source(sources::MINOR));
        }
        (None, Some(ptx), _) => {
            let has_other_cubins = targets.iter().any(|target| target.code == CodeKind::Cubin);
            (Status::Limited, CodeFinding::PtxOnly { subject, gpu, ptx, has_other_cubins })
        }
        (None, None, _) => {
            (Status::Fails, CodeFinding::NoKernelImage { subject, gpu, targets: targets.to_vec() })
        }
    };
    Some(Finding::new(status, kind).with_source(sources::BINARY))
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;
    use crate::test_support::{CatalogBuilder, format_problems, parse_machine};

    #[rstest]
    #[case::own_cubin("gpu=A100&driver=570", "sm_80", "")]
    #[case::older_minor_cubin("gpu=8.6&driver=570", "sm_80", "")]
    #[case::newer_minor_cubin("gpu=A100&driver=570", "sm_86", "fails gpu-dropped")]
    #[case::older_major_cubin("gpu=A100&driver=570", "sm_70", "fails gpu-too-new")]
    #[case::older_ptx("gpu=A100&driver=570", "compute_70", "limited ptx-only")]
    #[case::newer_ptx("gpu=A100&driver=570", "compute_90", "fails gpu-dropped")]
    #[case::ptx_newer_than_driver("gpu=A100&driver=535", "compute_70", "fails ptx-too-new")]
    #[case::one_of_two_gpus("gpu=A100&gpu=V100&driver=570", "sm_80", "fails gpu-dropped")]
    fn checks_target(#[case] query: &str, #[case] target: Target, #[case] expected: &str) {
        let catalog = CatalogBuilder::new().build();
        let (machine, cuda) = (parse_machine(&catalog, query), CudaVersion::new(12, 8));
        let findings = check(&catalog, &machine, &Subject::OwnCode(cuda), Some(cuda), &[target]);
        assert_eq!(format_problems(&findings), expected);
    }

    #[rstest]
    #[case::own_cubin("8.6", "sm_86")]
    #[case::older_cubin_but_not_tegra("8.9", "sm_86")]
    #[case::ptx("12.0", "compute_90")]
    fn selects_compile_target(#[case] gpu: ComputeCapability, #[case] expected: Target) {
        let catalog = CatalogBuilder::new().build();
        assert_eq!(find_compile_target(&catalog, &catalog.toolkits()[0], gpu), Some(expected));
    }
}
