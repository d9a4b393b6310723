//! Selects the packages that would overwrite or constrain a repaired install.

use super::{RepairAction, RepairStep, RepairTarget, find_installer, installs_in_place};
use crate::{
    catalog::diagnosis::roles::Role,
    input::report::Package,
    resolve::Resolution,
    rules::diagnosis::{DiagnosisContext, RoleIndex, parse_cuda_major},
    types::{CpuEvidence, Ecosystem, Installer, PackageVersion, Requirement, VersionRange},
};

/// Returns the names of the packages of other builds that installing `resolution` would not replace.
pub(super) fn list_obsolete_packages(
    context: &DiagnosisContext,
    installer: Installer,
    resolution: &Resolution,
) -> Vec<String> {
    if !installs_in_place(installer, resolution) {
        return Vec::new();
    }
    let is_pip = installer.ecosystem() == Ecosystem::Pip;
    let role = if is_pip { Role::CpuWheel } else { Role::Selector };
    let is_other_build = |package: &&Package| {
        package.key().ends_with("-cpu")
            || parse_cuda_major(package).is_some_and(|major| major != resolution.cuda.major)
    };
    // cuDNN's wheels share their files, so the right one is installed after the other is removed.
    let installs_cudnn = is_pip && resolution.builds.iter().any(|build| build.cudnn.is_some());
    let frameworks = resolution.builds.iter().map(|build| context.catalog.get_framework(build));
    let mut names: Vec<String> = Vec::new();
    for installed in frameworks.filter_map(|framework| context.find_installed(framework)) {
        let roles = RoleIndex::new(context.catalog, &installed.report.packages);
        let cudnn = installed.cudnn_packages.iter().filter(|_| installs_cudnn);
        let others = installed.packages.iter().chain(cudnn).copied().filter(is_other_build);
        for name in roles
            .list_packages(role, installed.framework)
            .into_iter()
            .chain(others)
            .map(Package::key)
        {
            if !names.contains(&name) {
                names.push(name);
            }
        }
    }
    names
}

/// If the CUDA wheel of `target` is installed beside its CPU wheel, no other build is needed.
pub(super) fn plan_cpu_wheel_removal(
    context: &DiagnosisContext,
    target: &RepairTarget,
) -> Option<RepairStep> {
    let installed = target.installed.filter(|it| it.cpu == Some(CpuEvidence::BothWheels))?;
    let roles = RoleIndex::new(context.catalog, &installed.report.packages);
    let cpu_wheels = roles.list_packages(Role::CpuWheel, installed.framework);
    let cuda_wheel = installed.packages.iter().find(|package| !cpu_wheels.contains(package))?;
    let version: PackageVersion = cuda_wheel.release().parse().ok()?;
    Some(RepairStep {
        finding_indices: vec![target.first_index],
        installer: find_installer(context, Some(installed)),
        removals: vec![cpu_wheels.first()?.key()],
        action: RepairAction::Restore(Requirement::new(
            &cuda_wheel.key(),
            VersionRange::exactly(version),
        )),
    })
}
