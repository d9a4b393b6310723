//! The values that PEP 508 markers are evaluated against.

use anyhow::Result;
use cudafit_core::types::{Platform, PythonVersion};
use pep508_rs::{MarkerEnvironment, MarkerEnvironmentBuilder};

/// Returns the environment of CPython on `platform`. `full_version` is `python_full_version`.
pub fn create_marker_environment(
    platform: Platform,
    python: PythonVersion,
    full_version: &str,
) -> Result<MarkerEnvironment> {
    let (os_name, platform_system, sys_platform, platform_machine) = match platform {
        Platform::Win64 => ("nt", "Windows", "win32", "AMD64"),
        Platform::LinuxAarch64 => ("posix", "Linux", "linux", "aarch64"),
        _ => ("posix", "Linux", "linux", "x86_64"),
    };
    let builder = MarkerEnvironmentBuilder {
        implementation_name: "cpython",
        implementation_version: full_version,
        os_name,
        platform_machine,
        platform_python_implementation: "CPython",
        platform_release: "",
        platform_system,
        platform_version: "",
        python_full_version: full_version,
        python_version: &python.to_string(),
        sys_platform,
    };
    Ok(builder.try_into()?)
}
