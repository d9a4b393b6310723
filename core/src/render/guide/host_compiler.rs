//! The host compilers that a toolkit accepts, and how to select one.

use super::model::Step;
use crate::{catalog::Toolkit, input::Machine, types::Platform};

const EXPECTED_GCC_OUTPUT: &str =
    "A version in that range. With any other, nvcc stops with “unsupported GNU version”.";

pub(super) fn format_gcc_range(toolkit: &Toolkit) -> String {
    let last = toolkit.gcc_max;
    toolkit.gcc_min.map_or(format!("gcc up to {last}"), |first| format!("gcc {first} to {last}"))
}

pub(super) fn format_msvc_range(toolkit: &Toolkit) -> String {
    let Some(range) = toolkit.msvc_range() else {
        return "MSVC versions that the catalog lacks".into();
    };
    let [first, last] =
        <[u16; 2]>::from(range).map(|number| format!("{}.{:02}", number / 100, number % 100));
    format!("MSVC {first} to {last} (Visual Studio {})", toolkit.visual_studio)
}

/// Returns the compiler that every command must name, if the machine's gcc is too new for `toolkit`.
pub(super) fn find_replacement(machine: &Machine, toolkit: &Toolkit) -> Option<String> {
    let is_too_new = machine.platform != Platform::Win64 && machine.gcc > Some(toolkit.gcc_max);
    is_too_new.then(|| format!("g++-{}", toolkit.gcc_max))
}

pub(super) fn build_check_step(machine: &Machine, toolkit: &Toolkit) -> Step {
    let Toolkit { version, gcc_max, clang_min, clang_max, .. } = toolkit;
    let step = Step::new("host-compiler", "Check the host compiler");
    if machine.platform == Platform::Win64 {
        return step
            .with_description(format!("CUDA {version} accepts {}.", format_msvc_range(toolkit)))
            .with_description("Open an x64 Native Tools prompt, and run powershell in it: the commands below are for PowerShell. To select another toolset, pass its version to vcvarsall.bat -vcvars_ver, or the directory of its cl.exe to nvcc -ccbin.")
            .with_commands(["cl"])
            .with_expected_output("A compiler version in that range, for x64.");
    }
    let replacement = find_replacement(machine, toolkit);
    step.with_description(format!("CUDA {version} accepts {}, and clang {clang_min} to {clang_max}.", format_gcc_range(toolkit)))
        .with_description(format!("On Windows it accepts {}.", format_msvc_range(toolkit)))
        .with_description(format!("To select a compiler, pass -ccbin g++-{gcc_max} or -ccbin clang++ to nvcc, and -DCMAKE_CUDA_HOST_COMPILER to CMake."))
        .with_description(replacement.as_ref().map_or_default(|name| format!("Your gcc is too new, so install {name} first. The commands below use it.")))
        .with_commands([format!("{} --version", replacement.as_deref().unwrap_or("g++"))])
        .with_expected_output(EXPECTED_GCC_OUTPUT)
}

/// For a cluster. `load_command` loads the site's gcc, if it is known.
pub(super) fn build_module_step(toolkit: &Toolkit, load_command: Option<String>) -> Step {
    Step::new("host-compiler", "Check the host compiler")
        .with_description(format!(
            "CUDA {} accepts {}.",
            toolkit.version,
            format_gcc_range(toolkit)
        ))
        .with_description(
            "If yours is another version, find a module with module avail gcc, and load it.",
        )
        .with_commands(load_command)
        .with_commands(["g++ --version"])
        .with_expected_output(EXPECTED_GCC_OUTPUT)
}
