//! The paths and commands that differ between Linux distributions.

use crate::{
    catalog::setup::{Distro, DistroFamily, Repository},
    types::{CudaVersion, Platform},
};

pub(super) const DOWNLOAD_URL: &str = "https://developer.download.nvidia.com/compute";
pub(super) const APT_UPDATE: &str = "sudo apt-get update";
const KEYRING_PACKAGE: &str = "cuda-keyring_1.1-1_all.deb";

/// Such as `cuda-toolkit-12-9`.
pub(super) fn format_versioned_package(package: &str, cuda: CudaVersion) -> String {
    format!("{package}-{}-{}", cuda.major, cuda.minor)
}

/// Returns the directory into which NVIDIA's installers put a toolkit.
pub(super) fn format_toolkit_directory(cuda: CudaVersion) -> String {
    format!("/usr/local/cuda-{cuda}")
}

/// Returns the processor architecture as `uname -m` prints it.
pub(super) fn get_uname_architecture(platform: Platform) -> &'static str {
    if platform == Platform::LinuxAarch64 { "aarch64" } else { "x86_64" }
}

/// Returns the processor architecture as NVIDIA's paths name it.
pub(super) fn get_nvidia_architecture(platform: Platform) -> &'static str {
    if platform == Platform::LinuxAarch64 { "sbsa" } else { "x86_64" }
}

impl Repository {
    pub(super) fn format_url(&self) -> String {
        format!(
            "{DOWNLOAD_URL}/cuda/repos/{}/{}",
            self.name,
            get_nvidia_architecture(self.platform)
        )
    }
}

impl Distro {
    pub(super) fn format_install(&self, packages: &str) -> String {
        format!("sudo {} -y install {packages}", if self.uses_apt() { "apt-get" } else { "dnf" })
    }

    /// The command lists the packages that it would remove, and asks for confirmation.
    pub(super) fn format_removal(&self, packages: &str) -> String {
        let command = if self.uses_apt() { "apt-get --purge autoremove" } else { "dnf remove" };
        format!("sudo {command} {packages}")
    }

    /// Returns the commands that update the package index, if that is needed, and install `packages`.
    pub(super) fn format_update_and_install(&self, packages: &str) -> Vec<String> {
        let update = self.uses_apt().then(|| APT_UPDATE.to_owned());
        update.into_iter().chain([self.format_install(packages)]).collect()
    }

    /// Returns the commands that enable the distribution's repositories that NVIDIA's packages depend on.
    pub(super) fn format_enable_dependencies(&self, platform: Platform) -> Vec<String> {
        let builder = &self.builder_repository;
        let enable = match self.family {
            DistroFamily::Ubuntu => return Vec::new(),
            DistroFamily::Debian => return vec![format_enable_debian_component("contrib")],
            DistroFamily::Rhel => {
                let architecture = get_uname_architecture(platform);
                format!("sudo subscription-manager repos --enable={builder}-{architecture}-rpms")
            }
            DistroFamily::Rocky => format!("sudo dnf config-manager --set-enabled {builder}"),
        };
        vec![self.format_install("dnf-plugins-core"), enable]
    }

    pub(super) fn format_add_repository(&self, repository: &Repository) -> Vec<String> {
        let (name, url) = (&repository.name, repository.format_url());
        let mut commands = self.format_enable_dependencies(repository.platform);
        if self.uses_apt() {
            // Without -O, an earlier download from another repository would be installed instead.
            commands.push(format!("wget -O {KEYRING_PACKAGE} {url}/{KEYRING_PACKAGE}"));
            commands.extend([format!("sudo dpkg -i {KEYRING_PACKAGE}"), APT_UPDATE.into()]);
        } else {
            commands.push(format!("sudo dnf config-manager --add-repo {url}/cuda-{name}.repo"));
        }
        commands
    }
}

/// Returns an idempotent command that adds a component to either format of Debian's source list.
pub(super) fn format_enable_debian_component(name: &str) -> String {
    let script = format!("/^(deb |Components:)/{{/ {name}( |$)/!s/ main/ main {name}/}}");
    format!(
        r"sudo find /etc/apt \( -name sources.list -o -name debian.sources \) -exec sed -i -E '{script}' {{}} +"
    )
}
