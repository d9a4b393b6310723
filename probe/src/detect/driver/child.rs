//! The protocol between the probe and its child process. The child prints its whole response after
//! each step, so a crash or a hang loses only the later steps.

use std::{
    env,
    io::Write,
    path::{Path, PathBuf},
    process::Command,
};

use clap::ValueEnum;
use cudafit_core::{
    input::report::{DriverFacts, Fact, Gpu, Problem, ProblemKind},
    types::{ComputeCapability, CudaVersion, DriverVersion},
};
use serde::{Deserialize, Serialize};

use super::{libcuda, nvml};
use crate::detect::{
    Runner,
    files::{get_file_name, read_text},
};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, ValueEnum)]
pub enum Request {
    Nvml,
    /// The path and version of libcuda, without `cuInit`.
    Libcuda,
    /// Also the devices of libcuda.
    Devices,
    /// Also a kernel launch on each device.
    Launch,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Response {
    pub driver: DriverFacts,
    pub devices: Vec<Device>,
    pub problems: Vec<Problem>,
    pub finished: bool,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Device {
    pub gpu: Gpu,
    /// PCI domain, bus and device.
    pub bus: Option<[u32; 3]>,
}

impl Device {
    pub fn is_described(&self) -> bool {
        self.gpu.name.is_some() || self.gpu.compute_capability.is_some()
    }
}

impl Response {
    pub fn describes_gpus(&self) -> bool {
        let has_capability = |device: &Device| device.gpu.compute_capability.is_some();
        !self.devices.is_empty() && self.devices.iter().all(has_capability)
    }

    /// Prints the current state. The leading line break ends any output of a library.
    pub fn send(&self) {
        let json = serde_json::to_string(self).expect("a response has only string keys");
        writeln!(std::io::stdout(), "\n{json}").ok();
    }
}

/// Runs a child process for `request`, and returns its last response.
pub fn query_child(runner: &Runner, request: Request) -> Response {
    let library = if request == Request::Nvml { Problem::NVML } else { Problem::LIBCUDA };
    let name = request.to_possible_value().expect("no request is hidden");
    let mut command = Command::new(env::current_exe().unwrap_or_default());
    command.args(["probe", "--ask", name.get_name()]);
    // The test kernel is PTX alone, and would fail where programs with cubins run.
    command.env_remove("CUDA_DISABLE_PTX_JIT");
    let mut response = Response::default();
    let mut child = runner.spawn_process(library, &mut command);
    for line in child.iter_mut().flatten() {
        response = serde_json::from_str(&line).unwrap_or(response);
        if response.finished {
            return response;
        }
    }
    if !child.is_some_and(|child| child.timed_out) {
        let message = format!("{library} crashed while it was being read.");
        response.problems.push(Problem {
            kind: ProblemKind::Crashed,
            message,
            from: library.into(),
        });
    }
    response
}

/// Handles `request` in the child process.
pub fn serve_request(request: Request) {
    let mut response = Response::default();
    match request {
        Request::Nvml => nvml::read(&mut response),
        _ => libcuda::read(&mut response, request),
    }
    response.finished = true;
    response.send();
}

/// Returns the file that Linux has mapped into this process for `library`.
pub fn find_loaded_file(library: &str) -> Option<PathBuf> {
    let maps = read_text("/proc/self/maps")?;
    let paths = maps.lines().filter_map(|line| Some(PathBuf::from(&line[line.find('/')?..])));
    paths.into_iter().find(|path| get_file_name(path).starts_with(library.trim_end_matches(".1")))
}

/// The driver's libraries carry its version in their names: `libcuda.so.580.178.04`.
pub fn parse_library_version(path: &Path, from: &str) -> Option<Fact<DriverVersion>> {
    Some(Fact::new(get_file_name(path).split_once(".so.")?.1.parse().ok()?, from))
}

/// Both libraries give a CUDA version as 1000 × major + 10 × minor.
pub fn decode_cuda_version(number: i32) -> Option<CudaVersion> {
    let number = u16::try_from(number).ok().filter(|number| *number >= 1000)?;
    Some(CudaVersion::new(number / 1000, number % 1000 / 10))
}

pub fn decode_capability(major: i32, minor: i32) -> Option<ComputeCapability> {
    let is_plausible = (1..100).contains(&major) && (0..10).contains(&minor);
    is_plausible.then(|| ComputeCapability::new(major as u16, minor as u16))
}
