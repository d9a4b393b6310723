//! Queries NVML, the library behind nvidia-smi. This runs in a child process.

use std::{
    mem,
    path::{Path, PathBuf},
};

use cudafit_core::input::report::{Fact, Gpu, Problem, ProblemKind};
use libloading::Library;
use nvml_wrapper::{Nvml, error::NvmlError};

use super::child::{
    Device, Response, decode_capability, decode_cuda_version, find_loaded_file,
    parse_library_version,
};
use crate::detect::files::{get_path_variable, get_system_path};

const SOURCE: &str = Problem::NVML;
const FILE: &str = if cfg!(windows) { "nvml.dll" } else { "libnvidia-ml.so.1" };
/// `NVML_ERROR_GPU_NOT_FOUND`, for which the wrapper has no name.
const GPU_NOT_FOUND: u32 = 28;
const MAX_DEVICES: u32 = 256;

pub fn read(response: &mut Response) {
    let Some(path) = list_candidate_paths().into_iter().find(|path| load_library(path)) else {
        let message = format!("{FILE} cannot be loaded.");
        return response.problems.push(Problem {
            kind: ProblemKind::NotFound,
            message,
            from: SOURCE.into(),
        });
    };
    response.driver.library =
        find_loaded_file(FILE).and_then(|file| parse_library_version(&file, SOURCE));
    response.send();
    match Nvml::builder().lib_path(path.as_os_str()).init() {
        Ok(nvml) => {
            read_initialized(&nvml, response);
            // Shutting down takes time, and this process is about to end.
            mem::forget(nvml);
        }
        Err(error) => response.problems.push(create_problem("Failed to initialize NVML", &error)),
    }
}

/// Returns the bare file name, then the paths that the loader does not always search.
fn list_candidate_paths() -> Vec<PathBuf> {
    let linux =
        ["/usr/lib/wsl/lib", "/usr/lib64/nvidia", "/usr/local/nvidia/lib64"].map(get_system_path);
    let windows = get_path_variable("ProgramW6432")
        .map(|directory| directory.join(r"NVIDIA Corporation\NVSMI"));
    [PathBuf::new()]
        .into_iter()
        .chain(linux)
        .chain(windows)
        .map(|directory| directory.join(FILE))
        .collect()
}

/// Keeps the library loaded, so that its file can be named even if initialization fails.
fn load_library(path: &Path) -> bool {
    // SAFETY: whatever the library does as it loads stays within this process.
    unsafe { Library::new(path) }.map(mem::forget).is_ok()
}

fn read_initialized(nvml: &Nvml, response: &mut Response) {
    let version = nvml.sys_driver_version().ok().and_then(|version| version.parse().ok());
    response.driver.version = version.map(|version| Fact::new(version, SOURCE));
    response.send();
    let count = nvml.device_count().unwrap_or_else(|error| {
        response.problems.push(create_problem("NVML cannot count the GPUs", &error));
        0
    });
    for index in 0..count.min(MAX_DEVICES) {
        match nvml.device_by_index(index) {
            Ok(device) => read_device(&device, response),
            Err(error) => response
                .problems
                .push(create_problem(&format!("NVML cannot open GPU {index}"), &error)),
        }
    }
    // The count includes the GPUs that this process may not use, such as those of other jobs.
    if !response.devices.is_empty() {
        response.problems.retain(|problem| problem.kind != ProblemKind::NoPermission);
    }
    // Last, since NVML loads libcuda for it.
    let cuda = nvml.sys_cuda_driver_version().ok().and_then(decode_cuda_version);
    response.driver.cuda = cuda.map(|cuda| Fact::new(cuda, SOURCE));
}

/// Any one query can fail, as memory does in a MIG container, and on GB10.
fn read_device(device: &nvml_wrapper::Device, response: &mut Response) {
    let version = device.cuda_compute_capability().ok();
    let gpu = Gpu {
        name: device.name().ok(),
        compute_capability: version
            .and_then(|version| decode_capability(version.major, version.minor)),
        from: SOURCE.into(),
        ..Gpu::default()
    };
    response.devices.push(Device { gpu, bus: None });
    response.send();
    let Some(Device { gpu, bus }) = response.devices.last_mut() else { return };
    if let Ok(pci) = device.pci_info() {
        let id = pci.pci_device_id;
        gpu.pci_id = Some(format!("{:04x}:{:04x}", id & 0xffff, id >> 16));
        *bus = Some([pci.domain, pci.bus, pci.device]);
    }
    gpu.memory = read_memory_size(device).filter(|bytes| *bytes > 0);
    gpu.mig = device.mig_mode().ok().map(|mode| mode.current != 0);
    response.send();
}

/// The wrapper calls only the second version of this function, which old drivers lack.
fn read_memory_size(device: &nvml_wrapper::Device) -> Option<u64> {
    device.memory_info().ok().map(|memory| memory.total).or_else(|| {
        let first_version = device.nvml().lib().nvmlDeviceGetMemoryInfo.as_ref().ok()?;
        // SAFETY: the handle is live, and the struct that NVML fills holds plain numbers.
        unsafe {
            let mut memory = mem::zeroed();
            (first_version(device.handle(), &raw mut memory) == 0).then_some(memory.total)
        }
    })
}

/// Uses the messages of nvidia-smi, which the catalog lists, in place of the wrapper's.
fn create_problem(failure: &str, error: &NvmlError) -> Problem {
    use ProblemKind::{DriverNotLoaded, Mismatch, NoDevice, NoPermission, Other};
    let (kind, reason) = match error {
        NvmlError::LibRmVersionMismatch => (Mismatch, "Driver/library version mismatch"),
        NvmlError::DriverNotLoaded => (DriverNotLoaded, "Driver Not Loaded"),
        NvmlError::NoPermission => (NoPermission, "Insufficient Permissions"),
        NvmlError::OperatingSystem => (NoPermission, "GPU access blocked by the operating system"),
        NvmlError::GpuLost => (Other, "GPU is lost"),
        NvmlError::Unknown => (Other, "Unknown Error"),
        NvmlError::UnexpectedVariant(GPU_NOT_FOUND) => (NoDevice, "no GPUs were found"),
        NvmlError::FailedToLoadSymbol(_) => (Other, "the library lacks the function"),
        _ => (Other, &*error.to_string()),
    };
    Problem { kind, message: format!("{failure}: {reason}"), from: SOURCE.into() }
}
