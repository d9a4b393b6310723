//! Queries libcuda, the driver API that every CUDA program loads. This runs in a child process.
//! Signatures and numbers are those of the toolkit's `cuda.h`.

use std::{
    ffi::{CStr, c_char, c_int, c_uint},
    mem::ManuallyDrop,
    ptr,
};

use cudafit_core::input::report::{Fact, Gpu, Launch, Problem, ProblemKind};
use libloading::Library;

use super::{
    child::{
        Device, Request, Response, decode_capability, decode_cuda_version, find_loaded_file,
        parse_library_version,
    },
    launch,
};
use crate::detect::files::format_path;

const SOURCE: &str = Problem::LIBCUDA;
const FILE: &str = if cfg!(windows) { "nvcuda.dll" } else { "libcuda.so.1" };

const PCI_BUS_ID: c_int = 33;
const PCI_DEVICE_ID: c_int = 34;
const PCI_DOMAIN_ID: c_int = 50;
const COMPUTE_CAPABILITY_MAJOR: c_int = 75;
const COMPUTE_CAPABILITY_MINOR: c_int = 76;

/// Calls a function of libcuda by its name, with each argument's C type. The caller must ensure
/// that the types and pointers are valid.
macro_rules! call {
    ($library:expr, $name:ident($($argument:expr => $type:ty),*)) => {
        match $library.get::<unsafe extern "system" fn($($type),*) -> u32>(stringify!($name).as_bytes()) {
            Ok(function) => $crate::detect::driver::libcuda::check_result($library, stringify!($name), function($($argument),*)),
            Err(_) => Err($crate::detect::driver::libcuda::report_missing_function(stringify!($name))),
        }
    };
}
pub(super) use call;

pub fn read(response: &mut Response, request: Request) {
    // SAFETY: whatever the library does as it loads stays within this process.
    let Ok(library) = (unsafe { Library::new(FILE) }).map(ManuallyDrop::new) else {
        return response
            .problems
            .push(create_problem(ProblemKind::NotFound, format!("{FILE} cannot be loaded.")));
    };
    if let Err(problem) = read_loaded(&library, response, request) {
        response.problems.push(problem);
    }
}

fn read_loaded(
    library: &Library,
    response: &mut Response,
    request: Request,
) -> Result<(), Problem> {
    if let Some(file) = find_loaded_file(FILE) {
        response.driver.library = parse_library_version(&file, SOURCE);
        response.driver.libcuda = Some(Fact::new(format_path(&file), SOURCE));
    }
    let mut version = 0;
    // SAFETY: it writes one int, and needs no cuInit.
    unsafe { call!(library, cuDriverGetVersion(&mut version => *mut c_int))? };
    response.driver.cuda = decode_cuda_version(version).map(|cuda| Fact::new(cuda, SOURCE));
    response.send();
    if request >= Request::Devices {
        let handles = initialize(library)?;
        response.devices = handles.iter().map(|&handle| describe_device(library, handle)).collect();
        response.send();
        if request == Request::Launch {
            launch_on_each(library, &handles, response);
        }
    }
    Ok(())
}

/// Initializes the driver API, and returns its devices.
fn initialize(library: &Library) -> Result<Vec<c_int>, Problem> {
    let mut count = 0;
    // SAFETY: each pointer is to one int.
    unsafe {
        call!(library, cuInit(0 => c_uint))?;
        call!(library, cuDeviceGetCount(&mut count => *mut c_int))?;
        let get_device = |ordinal| {
            let mut handle = 0;
            call!(library, cuDeviceGet(&mut handle => *mut c_int, ordinal => c_int))
                .map(|()| handle)
        };
        (0..count).map(get_device).collect()
    }
}

fn describe_device(library: &Library, handle: c_int) -> Device {
    let get_attribute = |attribute| {
        let mut value = 0;
        // SAFETY: it writes one int.
        let result = unsafe {
            call!(library, cuDeviceGetAttribute(&mut value => *mut c_int, attribute => c_int, handle => c_int))
        };
        result.ok().map(|()| value)
    };
    let (mut name, mut bytes) = ([0u8; 256], 0);
    // SAFETY: the name's length is passed with it. A call that fails leaves its zeros.
    unsafe {
        let (text, length) = (name.as_mut_ptr(), name.len() as c_int);
        call!(library, cuDeviceGetName(text => *mut u8, length => c_int, handle => c_int)).ok();
        call!(library, cuDeviceTotalMem_v2(&mut bytes => *mut usize, handle => c_int)).ok();
    }
    let name = CStr::from_bytes_until_nul(&name).ok().filter(|name| !name.is_empty());
    let version =
        get_attribute(COMPUTE_CAPABILITY_MAJOR).zip(get_attribute(COMPUTE_CAPABILITY_MINOR));
    let gpu = Gpu {
        name: name.map(|name| name.to_string_lossy().into()),
        compute_capability: version.and_then(|(major, minor)| decode_capability(major, minor)),
        memory: Some(bytes as u64).filter(|bytes| *bytes > 0),
        from: SOURCE.into(),
        ..Gpu::default()
    };
    let bus = match [PCI_DOMAIN_ID, PCI_BUS_ID, PCI_DEVICE_ID].map(get_attribute) {
        [Some(domain), Some(bus), Some(slot)] => {
            Some([domain, bus, slot].map(c_int::cast_unsigned))
        }
        _ => None,
    };
    Device { gpu, bus }
}

fn launch_on_each(library: &Library, handles: &[c_int], response: &mut Response) {
    let to_launch = |error: Option<String>| Some(Launch { passed: error.is_none(), error });
    for (index, &handle) in handles.iter().enumerate() {
        // The parent keeps this value if the launch never returns.
        response.devices[index].gpu.launch = to_launch(Some("the driver hung or crashed".into()));
        response.send();
        let error = launch::run_test_kernel(library, handle).err().map(|problem| problem.message);
        response.devices[index].gpu.launch = to_launch(error);
    }
}

pub fn check_result(library: &Library, function: &str, code: u32) -> Result<(), Problem> {
    let kind = match code {
        0 => return Ok(()),
        34 => {
            return Err(create_problem(
                ProblemKind::NotFound,
                format!("{function} failed with error 34: CUDA driver is a stub library"),
            ));
        }
        100 => ProblemKind::NoDevice,
        803 => ProblemKind::Mismatch,
        804 => ProblemKind::CompatUnsupported,
        _ => ProblemKind::Other,
    };
    let description = get_error_string(library, code).map_or_default(|text| format!(": {text}"));
    Err(create_problem(kind, format!("{function} failed with error {code}{description}")))
}

fn get_error_string(library: &Library, code: u32) -> Option<String> {
    type GetErrorString = unsafe extern "system" fn(u32, *mut *const c_char) -> u32;
    let mut text = ptr::null();
    // SAFETY: it points `text` at a constant string, or sets it to null for an unknown code.
    unsafe {
        library.get::<GetErrorString>(b"cuGetErrorString").ok()?(code, &mut text);
        (!text.is_null()).then(|| CStr::from_ptr(text).to_string_lossy().into())
    }
}

pub fn report_missing_function(function: &str) -> Problem {
    create_problem(ProblemKind::Other, format!("{FILE} lacks {function}."))
}

pub fn create_problem(kind: ProblemKind, message: String) -> Problem {
    Problem { kind, message, from: SOURCE.into() }
}
