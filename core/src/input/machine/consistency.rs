//! What a driver version implies for the platform and for the CUDA version in nvidia-smi.

use crate::{
    catalog::{Branch, Catalog},
    types::{CudaVersion, DriverVersion, InputError, MachineError, Platform},
};

/// Older Linux branches, such as 418, are not multiples of `Branch::STEP`.
const FIRST_REGULAR_BRANCH: u16 = 420;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DriverSystem {
    Linux,
    Windows,
}

/// Returns the operating system of `driver`, or `None` if both use numbers of its form.
pub fn get_driver_system(driver: DriverVersion) -> Option<DriverSystem> {
    if driver.patch.is_some() || driver.minor > Some(99) {
        return Some(DriverSystem::Linux);
    }
    let is_between_branches =
        driver.major > FIRST_REGULAR_BRANCH && !driver.major.is_multiple_of(Branch::STEP);
    is_between_branches.then_some(DriverSystem::Windows)
}

/// Whether the catalog lists `driver` as a Windows release, and no Linux release starts with it.
pub(super) fn is_listed_windows_driver(catalog: &Catalog, driver: DriverVersion) -> bool {
    let by_branch = catalog.branches().iter().map(|it| (it.latest_linux, it.latest_windows));
    let by_release = catalog.releases().iter().flat_map(|it| {
        [(it.linux_driver, it.windows_driver), (it.linux_bundled, it.windows_bundled)]
    });
    let mut listed = by_branch.chain(by_release);
    let has_prefix =
        |linux: DriverVersion| (linux.major, linux.minor) == (driver.major, driver.minor);
    listed.clone().any(|(_, windows)| windows == Some(driver))
        && !listed.any(|(linux, _)| linux.is_some_and(has_prefix))
}

/// Returns an error if `platform` cannot have a driver for `system`.
pub(super) fn check_platform(
    driver: DriverVersion,
    system: DriverSystem,
    platform: Platform,
) -> Result<(), InputError> {
    let (error, choices) = match (system, platform) {
        (DriverSystem::Windows, Platform::Linux64 | Platform::LinuxAarch64) => (
            MachineError::WindowsDriverOnLinux { driver, platform },
            [Platform::Win64, Platform::Wsl].as_slice(),
        ),
        (DriverSystem::Linux, Platform::Win64 | Platform::Wsl) => (
            MachineError::LinuxDriverOnWindows { driver, platform },
            [Platform::Linux64].as_slice(),
        ),
        _ => return Ok(()),
    };
    Err(InputError::new("platform", platform.name(), error).with_choices(choices))
}

/// Returns an error if nvidia-smi cannot show the CUDA version `given` for `driver`.
pub(super) fn check_driver_cuda(
    catalog: &Catalog,
    driver: DriverVersion,
    given: CudaVersion,
) -> Result<(), InputError> {
    let Some(range) = catalog.get_own_cuda_range(driver).filter(|it| !it.contains(&given)) else {
        return Ok(());
    };
    let supported = *range.start();
    let error = MachineError::DriverCudaMismatch { driver, supported, given };
    Err(InputError::new("driver-cuda", &given.to_string(), error).with_choices([supported]))
}
