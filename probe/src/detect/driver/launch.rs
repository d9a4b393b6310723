//! Launches a test kernel through the driver API, and checks its results.

use std::{
    ffi::{CStr, c_char, c_int, c_uint, c_void},
    ptr,
};

use cudafit_core::input::report::{Problem, ProblemKind};
use libloading::Library;

use super::libcuda::{call, create_problem};

type Handle = *mut c_void;

const THREAD_COUNT: usize = 32;
/// Added to each result, so that zeroed or stale memory fails the check.
const OFFSET: u32 = 0x00c0_ffee;

/// Thread `i` writes `i × i + offset`. The PTX is old, so that every driver can compile it.
const KERNEL: &CStr = c"
.version 4.0
.target sm_30
.address_size 64
.visible .entry squares(.param .u64 results, .param .u32 offset)
{
    .reg .u32 thread, value;
    .reg .u64 address;
    ld.param.u64 address, [results];
    ld.param.u32 value, [offset];
    cvta.to.global.u64 address, address;
    mov.u32 thread, %tid.x;
    mad.lo.u32 value, thread, thread, value;
    mad.wide.u32 address, thread, 4, address;
    st.global.u32 [address], value;
    ret;
}";

pub fn run_test_kernel(library: &Library, device: c_int) -> Result<(), Problem> {
    let mut context = ptr::null_mut();
    // SAFETY: the context is current while the kernel runs. Releasing it frees all that it holds.
    let results = unsafe {
        call!(library, cuDevicePrimaryCtxRetain(&mut context => *mut Handle, device => c_int))?;
        let results = call!(library, cuCtxSetCurrent(context => Handle))
            .and_then(|()| compute_squares(library));
        call!(library, cuDevicePrimaryCtxRelease(device => c_int)).ok();
        results?
    };
    if results.into_iter().zip(0..).all(|(result, thread)| result == thread * thread + OFFSET) {
        return Ok(());
    }
    Err(create_problem(ProblemKind::Other, "the kernel ran, but its results were wrong".into()))
}

/// # Safety
/// A context must be current.
unsafe fn compute_squares(library: &Library) -> Result<[u32; THREAD_COUNT], Problem> {
    let mut results = [0; THREAD_COUNT];
    let bytes = size_of_val(&results);
    let (mut module, mut kernel, mut memory) = (ptr::null_mut(), ptr::null_mut(), 0u64);
    let mut offset = OFFSET;
    // SAFETY: the arguments match the kernel's parameters, and both buffers have `bytes` bytes.
    unsafe {
        call!(library, cuModuleLoadData(&mut module => *mut Handle, KERNEL.as_ptr() => *const c_char))?;
        call!(library, cuModuleGetFunction(
            &mut kernel => *mut Handle, module => Handle, c"squares".as_ptr() => *const c_char
        ))?;
        call!(library, cuMemAlloc_v2(&mut memory => *mut u64, bytes => usize))?;
        let mut arguments: [Handle; 2] = [(&raw mut memory).cast(), (&raw mut offset).cast()];
        call!(library, cuLaunchKernel(
            kernel => Handle,
            1 => c_uint, 1 => c_uint, 1 => c_uint,
            THREAD_COUNT as c_uint => c_uint, 1 => c_uint, 1 => c_uint,
            0 => c_uint, ptr::null_mut() => Handle,
            arguments.as_mut_ptr() => *mut Handle, ptr::null_mut() => *mut Handle
        ))?;
        call!(library, cuCtxSynchronize())?;
        call!(library, cuMemcpyDtoH_v2(results.as_mut_ptr() => *mut u32, memory => u64, bytes => usize))?;
    }
    Ok(results)
}
