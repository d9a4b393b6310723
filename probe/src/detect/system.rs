//! The operating system, and whether it is WSL, a container, a Jetson or part of a cluster.

use std::env::consts::{ARCH, OS};

use cudafit_core::{
    input::report::{Fact, System},
    types::{GlibcVersion, Platform},
};

use super::{
    Runner,
    files::{
        find_programs, find_setting, get_path_variable, get_system_path, parse_leading_version,
        read_text,
    },
};

const OS_RELEASES: [&str; 2] = ["/etc/os-release", "/usr/lib/os-release"];
const KERNEL_RELEASE: &str = "/proc/sys/kernel/osrelease";
const TEGRA_RELEASE: &str = "/etc/nv_tegra_release";

pub fn read(_: &Runner) -> System {
    let kernel = read_text(get_system_path(KERNEL_RELEASE));
    let read_file = |file| Some((read_text(get_system_path(file))?, file));
    let (os_release, from) = OS_RELEASES.into_iter().find_map(read_file).unwrap_or_default();
    let get_field = |key| find_setting(&os_release, key, '=');
    let distro = get_field("ID").map(|id| id.to_owned() + get_field("VERSION_ID").unwrap_or(""));
    System {
        platform: detect_platform(kernel.as_deref().unwrap_or("")),
        os: get_field("PRETTY_NAME").map(|name| Fact::new(name.into(), from)),
        distro: distro.map(|distro| Fact::new(distro, from)),
        kernel: kernel.map(|release| Fact::new(release, KERNEL_RELEASE)),
        glibc: read_glibc_version().map(|version| Fact::new(version, "libc")),
        container: detect_container(),
        l4t: read_l4t_release().map(|release| Fact::new(release, TEGRA_RELEASE)),
        // The reader derives it from the L4T release, since its catalog can be newer.
        jetpack: None,
        scheduler: find_programs("srun").next().map(|_| Fact::new("slurm".into(), "PATH")),
    }
}

fn detect_platform(kernel: &str) -> Option<Fact<Platform>> {
    let platform = match (OS, ARCH) {
        ("linux", "x86_64") if kernel.to_ascii_lowercase().contains("microsoft") => {
            return Some(Fact::new(Platform::Wsl, KERNEL_RELEASE));
        }
        ("linux", "x86_64") => Platform::Linux64,
        ("linux", "aarch64") => Platform::LinuxAarch64,
        ("windows", "x86_64") => Platform::Win64,
        ("macos", _) => Platform::MacOs,
        _ => return None,
    };
    Some(Fact::new(platform, "cudafit"))
}

#[cfg(all(target_os = "linux", target_env = "gnu"))]
fn read_glibc_version() -> Option<GlibcVersion> {
    // SAFETY: glibc returns a constant string.
    let version = unsafe { std::ffi::CStr::from_ptr(libc::gnu_get_libc_version()) };
    version.to_str().ok()?.parse().ok()
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
fn read_glibc_version() -> Option<GlibcVersion> {
    None
}

fn detect_container() -> Option<Fact<String>> {
    const MARKERS: [(&str, &str); 4] = [
        ("apptainer", "/.singularity.d"),
        ("kubernetes", "KUBERNETES_SERVICE_HOST"),
        ("podman", "/run/.containerenv"),
        ("docker", "/.dockerenv"),
    ];
    let is_present = |marker: &str| {
        if marker.starts_with('/') {
            get_system_path(marker).exists()
        } else {
            get_path_variable(marker).is_some()
        }
    };
    MARKERS
        .iter()
        .find(|(_, marker)| is_present(marker))
        .map(|&(kind, marker)| Fact::new(kind.into(), marker))
}

/// Reads `# R36 (release), REVISION: 4.3, …` as 36.4.3.
fn read_l4t_release() -> Option<String> {
    let release = read_text(get_system_path(TEGRA_RELEASE))?;
    let parse_after = |label| parse_leading_version(release.split_once(label)?.1);
    Some(format!("{}.{}", parse_after("# R")?, parse_after("REVISION: ")?))
}
