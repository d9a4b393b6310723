//! The step that checks an installed driver.

use crate::{catalog::Branch, render::guide::model::Step, types::Platform};

pub(super) const STEP_ID: &str = "check";

pub(super) fn build_step(platform: Platform, branch: &Branch) -> Step {
    let (description, command, library) = match platform {
        Platform::Wsl => {
            ("", "ls /usr/lib/wsl/lib/libcuda.so*", "libcuda.so.1, which Windows provides")
        }
        Platform::Win64 => (
            "",
            r#"Get-Item "$env:SystemRoot\System32\nvcuda.dll""#,
            "nvcuda.dll, the libcuda of Windows",
        ),
        _ => (
            "libcuda.so.1 is the driver's own library. Every CUDA program loads it, and no toolkit, wheel or conda package includes it.",
            "/sbin/ldconfig -p | grep libcuda.so",
            "the path of libcuda.so.1, in the system's library directory",
        ),
    };
    let Branch { number, max_cuda, .. } = branch;
    Step::new(STEP_ID, "Check the driver, and find libcuda")
        .with_description(description)
        .with_commands(["nvidia-smi", command])
        .with_expected_output(format!(
            "A table of your GPUs, under a header with driver {number} and CUDA {max_cuda}. That is the newest CUDA version that the driver supports, not an installed toolkit. Then {library}."
        ))
}
