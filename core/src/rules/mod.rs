//! The checks of one machine against one toolkit, build or binary.
//!
//! Code runs only if the driver supports the GPU (`host`), the driver accepts the code's CUDA
//! version (`driver`), and the code holds something that the GPU can load (`loading`).

pub mod binary;

mod branches;
pub mod diagnosis;

mod build;
mod compat;
mod cudnn;
mod driver;
mod host;
mod kernel_modules;
mod loading;
mod min_driver;
mod site;
pub mod sources;
mod toolkit;

pub use branches::{find_branch, get_driver_range, get_driver_update};
pub use build::{is_known_incompatible, uses_jetpack_libraries};
pub use cudnn::{UsableCudnn, is_cudnn_supported, list_usable_cudnn};
pub use driver::{max_cuda_version, supports_compat};
pub use kernel_modules::{
    find_kernel_module_conflict, require_separate_machines, supports_open_modules,
};
pub use loading::find_compile_target;
pub use min_driver::{find_oldest_best_branch, state_min_driver};
pub use site::is_allowed_by_site;
pub use toolkit::find_glibc_clash;

use crate::{
    catalog::{Build, Catalog},
    input::Machine,
    types::{CudaVersion, DriverFinding, Finding, Status, Subject, Target, Verdict},
};

/// Checks whether any CUDA code can run on `machine`.
pub fn check_machine(catalog: &Catalog, machine: &Machine) -> Verdict {
    run_checks(catalog, machine, Vec::new)
}

/// Checks compiling one's own code for `targets` with toolkit `cuda`, and running it. With no
/// targets, the toolkit is checked in general.
pub fn check_toolkit(
    catalog: &Catalog,
    machine: &Machine,
    cuda: CudaVersion,
    targets: &[Target],
) -> Verdict {
    run_checks(catalog, machine, || toolkit::check(catalog, machine, cuda, targets))
}

/// Checks `build` with the libraries of toolkit `libraries`, or with those of a plain install.
pub fn check_build(
    catalog: &Catalog,
    machine: &Machine,
    build: &Build,
    libraries: Option<CudaVersion>,
) -> Verdict {
    run_checks(catalog, machine, || build::check(catalog, machine, build, libraries))
}

/// Checks any code that was compiled for `targets`, with toolkit `cuda` if that is known.
pub fn check_code(
    catalog: &Catalog,
    machine: &Machine,
    subject: &Subject,
    cuda: Option<CudaVersion>,
    targets: &[Target],
) -> Verdict {
    run_checks(catalog, machine, || {
        let mut findings = loading::check(catalog, machine, subject, cuda, targets);
        findings.extend(match cuda {
            Some(cuda) => driver::check(catalog, machine, subject, cuda),
            None => {
                let kind = DriverFinding::UnknownCuda { subject: subject.clone() };
                Some(Finding::new(Status::Unknown, kind))
            }
        });
        findings
    })
}

/// Checks code of which only the CUDA version is known. It can fail, and otherwise proves nothing.
pub fn check_cuda_version(
    catalog: &Catalog,
    machine: &Machine,
    subject: &Subject,
    cuda: CudaVersion,
) -> Verdict {
    run_checks(catalog, machine, || {
        let by_driver = driver::check(catalog, machine, subject, cuda);
        by_driver.into_iter().chain(toolkit::check_dropped_gpus(catalog, machine, cuda)).collect()
    })
}

/// Returns the findings on the machine itself, followed by those of `check_subject`.
fn run_checks(
    catalog: &Catalog,
    machine: &Machine,
    check_subject: impl FnOnce() -> Vec<Finding>,
) -> Verdict {
    // On a machine that runs no CUDA, version numbers are irrelevant.
    if let Some(failure) = host::check_cuda_possible(catalog, machine) {
        return vec![failure].into();
    }
    let on_host = host::check(catalog, machine).into_iter().chain(compat::check(catalog, machine));
    on_host.chain(check_subject()).collect()
}
