//! The text of fixes that change the question or the driver.

use crate::{
    catalog::Framework,
    resolve::{Change, ChangedInstall},
    types::{CudaVersion, DriverFixes, DriverUpdate},
};

pub(super) fn describe_driver_update(update: DriverUpdate) -> String {
    let DriverUpdate { required, last_supported, is_wsl } = update;
    let driver = if is_wsl { "the Windows driver" } else { "the driver" };
    match last_supported {
        Some(last) if last < required => {
            format!("No driver can help: {last} is the last branch for this hardware.")
        }
        Some(last) => format!("Update {driver} to {last}, the last branch for this hardware."),
        None => format!("Update {driver} to {required} or later."),
    }
}

pub(super) fn format_compat_package(cuda: CudaVersion) -> String {
    format!("cuda-compat-{}-{}", cuda.major, cuda.minor)
}

fn describe_compat_install(cuda: CudaVersion) -> String {
    let package = format_compat_package(cuda);
    format!(
        "Install {package} and put its directory on LD_LIBRARY_PATH, which leaves the kernel driver as it is."
    )
}

/// Returns a sentence for each of `fixes`.
pub(super) fn list_driver_fixes(fixes: DriverFixes) -> impl Iterator<Item = String> {
    fixes
        .update
        .map(describe_driver_update)
        .into_iter()
        .chain(fixes.compat.map(describe_compat_install))
}

/// Joins imperative sentences as alternatives: `Do this. Or do that.`
pub fn join_fixes(sentences: impl IntoIterator<Item = String>) -> String {
    let join = |text: String, mut sentence: String| {
        sentence[..1].make_ascii_lowercase();
        format!("{text} Or {sentence}")
    };
    sentences.into_iter().reduce(join).unwrap_or_default()
}

impl Change {
    /// Returns an imperative sentence.
    pub fn describe(&self) -> String {
        match self {
            Self::UnpinCuda => "Unpin CUDA.".into(),
            Self::UnpinFramework(framework) => format!("Unpin {}.", framework.title),
            Self::UnpinAll => "Unpin every version.".into(),
            Self::UsePython(python) => format!("Use Python {python}."),
            Self::UseCondaForge => "Use conda-forge.".into(),
            Self::UseWsl => "Use WSL 2.".into(),
            Self::UseContainer => "Use a container with a newer glibc.".into(),
            Self::UpdateDriver(update) => describe_driver_update(*update),
            Self::InstallCompat(cuda) => describe_compat_install(*cuda),
        }
    }
}

/// Such as `Unpin vLLM: vLLM 0.19.1 with CUDA 12.8 runs on this machine.`
pub fn describe_changed_install(install: &ChangedInstall) -> String {
    format!("{}: {}", install.change.describe().trim_suffix("."), install.resolution.to_summary())
}

/// The fix when no release of `framework` runs on the machine.
pub fn describe_unsupported_framework(framework: &Framework) -> String {
    format!("The catalog has no install of {} that works on this machine.", framework.title)
}
