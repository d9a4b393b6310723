//! The driver and the GPUs. The driver's libraries can hang or crash, so each loads in a child
//! process. Facts that they do not report come from the kernel's files.

mod child;
mod kernel;
mod launch;
mod libcuda;
mod nvml;

use std::{cmp::Ordering, env, path::Path, time::Duration};

use child::{Device, Response, query_child};
pub use child::{Request, serve_request};
use cudafit_core::{
    catalog::Catalog,
    input::report::{DriverFacts, Fact, Problem, ProblemKind, Report},
};

use super::Runner;

/// How long to wait for NVML before libcuda is queried for devices too.
const NVML_TIMEOUT: Duration = Duration::from_secs(1);
/// Creating a context takes a second or more on each GPU.
const LAUNCH_TIMEOUT: Duration = Duration::from_secs(30);

/// How much of the driver is exercised.
#[derive(Clone, Copy, PartialEq)]
pub enum Depth {
    /// Calls `cuInit` only if the result of NVML is inconclusive.
    Query,
    /// Calls `cuInit`, which reports errors that NVML does not.
    Initialize,
    /// Launches a test kernel on each GPU.
    Launch,
}

/// Returns a report with the driver, the GPUs and their problems.
pub fn read(catalog: &Catalog, runner: &Runner, depth: Depth) -> Report {
    let kernel = runner.spawn_task("the kernel's files", |_| kernel::read_driver());
    let libcuda =
        runner.spawn_task(Problem::LIBCUDA, |runner| query_child(runner, Request::Libcuda));
    let nvml_task = runner.spawn_task(Problem::NVML, |runner| query_child(runner, Request::Nvml));
    let early_nvml = nvml_task.try_join_for(NVML_TIMEOUT);
    let mut libcuda = libcuda.join();
    let kernel = kernel.join();

    // `cuInit` takes far longer than all other steps, so it is called only if necessary.
    let is_nvml_sufficient = |nvml: &Response| {
        let is_mismatched =
            compare_libcuda_with_kernel(&libcuda, nvml).is_some_and(Ordering::is_ne);
        let is_complete = nvml.problems.is_empty() && nvml.describes_gpus();
        is_complete && !is_mismatched && !is_compat(&libcuda, nvml) && !may_be_hidden(&nvml.devices)
    };
    if libcuda.problems.is_empty() && libcuda.finished {
        if depth == Depth::Launch {
            libcuda = query_child(&runner.with_timeout(LAUNCH_TIMEOUT), Request::Launch);
        } else if !early_nvml.as_ref().is_some_and(is_nvml_sufficient) {
            libcuda = query_child(runner, Request::Devices);
        } else if depth == Depth::Initialize {
            libcuda = query_child(&runner.with_timeout(LAUNCH_TIMEOUT), Request::Devices);
        }
    }
    let nvml = early_nvml.unwrap_or_else(|| nvml_task.join());

    let driver = merge_driver_facts(kernel, &nvml, &libcuda);
    let mut devices = merge_devices(nvml.devices, &libcuda.devices);
    if !devices.iter().any(Device::is_described) {
        let on_bus = kernel::list_gpus(catalog);
        if !on_bus.is_empty() {
            devices = on_bus;
        }
    }
    let mut problems = nvml.problems;
    // A Jetson has a working libcuda and no NVML.
    let absent = [ProblemKind::NotFound, ProblemKind::DriverNotLoaded];
    problems.retain(|problem| libcuda.devices.is_empty() || !absent.contains(&problem.kind));
    problems.extend(libcuda.problems);
    let gpus = devices.into_iter().map(|device| device.gpu).collect();
    Report { driver, gpus, problems, ..Report::default() }
}

/// Whether CUDA might see none of NVML's GPUs. It stops at the first entry of CUDA_VISIBLE_DEVICES
/// that names no GPU, and under MIG it sees instances, of which there may be none.
fn may_be_hidden(devices: &[Device]) -> bool {
    let starts_with_valid_index = |list: &str| {
        let first = list.split(',').next().and_then(|entry| entry.parse::<usize>().ok());
        first.is_some_and(|index| index < devices.len())
    };
    env::var("CUDA_VISIBLE_DEVICES").is_ok_and(|list| !starts_with_valid_index(&list))
        || devices.iter().any(|device| device.gpu.mig == Some(true))
}

fn merge_driver_facts(kernel: DriverFacts, nvml: &Response, libcuda: &Response) -> DriverFacts {
    let version = nvml.driver.version.clone().or(kernel.version);
    let compat = is_compat(libcuda, nvml);
    let own_libcuda = libcuda.driver.library.as_ref().filter(|_| !compat);
    // Report the library whose version differs from the kernel module's, if there is one.
    let libraries = || own_libcuda.into_iter().chain(&nvml.driver.library);
    let is_mismatched =
        |library: &&Fact<_>| version.as_ref().is_some_and(|it| it.value != library.value);
    DriverFacts {
        library: libraries().find(is_mismatched).or(libraries().next()).cloned(),
        version,
        cuda: libcuda.driver.cuda.clone().or(nvml.driver.cuda.clone()),
        kernel_module: kernel.kernel_module,
        libcuda: libcuda.driver.libcuda.clone(),
        compat: libcuda.driver.cuda.clone().filter(|_| compat),
    }
}

/// A compat libcuda is in a directory called `compat`. Container tools also copy it beside the
/// driver's own, where it is newer than the NVML that matches the kernel module.
fn is_compat(libcuda: &Response, nvml: &Response) -> bool {
    let in_compat_directory = libcuda.driver.libcuda.as_ref().is_some_and(|path| {
        let mut directories =
            Path::new(&path.value).iter().rev().take(3).flat_map(|it| it.to_str());
        directories
            .any(|name| name.trim_start_matches("cuda-").split(['_', '-']).next() == Some("compat"))
    });
    in_compat_directory || compare_libcuda_with_kernel(libcuda, nvml) == Some(Ordering::Greater)
}

fn compare_libcuda_with_kernel(libcuda: &Response, nvml: &Response) -> Option<Ordering> {
    Some(libcuda.driver.library.as_ref()?.value.cmp(&nvml.driver.version.as_ref()?.value))
}

/// NVML lists every GPU, unless a query fails. libcuda lists those that CUDA_VISIBLE_DEVICES
/// leaves, in another order, and each MIG instance as a device on its GPU's bus.
fn merge_devices(mut devices: Vec<Device>, from_libcuda: &[Device]) -> Vec<Device> {
    if !devices.iter().any(Device::is_described) && !from_libcuda.is_empty() {
        devices.clear();
    }
    let mut unmatched: Vec<usize> = (0..devices.len()).collect();
    for cuda_device in from_libcuda {
        let by_bus = devices.iter().position(|it| it.bus.is_some() && it.bus == cuda_device.bus);
        let find = |predicate: &dyn Fn(&Device) -> bool| {
            unmatched.iter().copied().find(|&index| predicate(&devices[index]))
        };
        // NVML can fail to report the bus, and the two can differ on a name.
        let is_candidate = |it: &Device| {
            let capability = it.gpu.compute_capability;
            it.bus.is_none()
                && (capability.is_none() || capability == cuda_device.gpu.compute_capability)
        };
        let by_name = || find(&|it| it.gpu.name == cuda_device.gpu.name);
        let Some(index) = by_bus.or_else(by_name).or_else(|| find(&is_candidate)) else {
            devices.push(cuda_device.clone());
            continue;
        };
        unmatched.retain(|other| *other != index);
        let gpu = &mut devices[index].gpu;
        gpu.compute_capability = gpu.compute_capability.or(cuda_device.gpu.compute_capability);
        gpu.memory = gpu.memory.or(cuda_device.gpu.memory);
        gpu.launch =
            gpu.launch.take().filter(|launch| !launch.passed).or(cuda_device.gpu.launch.clone());
    }
    devices
}
