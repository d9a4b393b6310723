//! A system-wide toolkit on Windows.

use super::offers::ToolkitOffer;
use crate::{
    catalog::{Catalog, Toolkit},
    input::setup::InstallMethod,
    render::guide::{
        environment::format_windows_toolkit_directory, host_compiler::format_msvc_range,
        linux::DOWNLOAD_URL, model::Step,
    },
    types::CudaVersion,
};

/// From this version, the Windows installer includes no driver.
const FIRST_WITHOUT_DRIVER: CudaVersion = CudaVersion::new(13, 1);
/// The last `_MSC_VER` that Visual Studio 2022 can have.
const LAST_MSVC_OF_2022: u16 = 1949;

pub(super) fn list_steps(
    catalog: &Catalog,
    method: InstallMethod,
    offer: ToolkitOffer,
) -> Vec<Step> {
    let ToolkitOffer::Installer(release, file) = offer else {
        unreachable!("every offer for Windows is an installer")
    };
    let (version, directory) =
        (&release.version, format_windows_toolkit_directory(release.toolkit));
    let url_path =
        if method == InstallMethod::Network { "network_installers" } else { "local_installers" };
    let driver_note = match release.toolkit < FIRST_WITHOUT_DRIVER {
        true => {
            "Choose Custom and deselect the driver components, or the installer replaces your driver with its own."
        }
        false => "This installer includes no driver.",
    };
    let install = Step::new("install", format!("Install CUDA {version}"))
        .with_description(driver_note)
        .with_commands([format!("curl.exe -fLO {DOWNLOAD_URL}/cuda/{version}/{url_path}/{file}")])
        .with_commands([format!(r"Start-Process -Wait .\{file}")])
        .with_expected_output(format!("The installer opens, and installs into {directory}."));
    let side_by_side = Step::new("side-by-side", "Keep several toolkits, or remove one")
        .with_description("Each version has its own directory, and the environment variables select one. To remove a version, uninstall its NVIDIA CUDA entries in Settings, Apps.")
        .with_commands([format!(r#"Get-ChildItem (Split-Path "{directory}")"#)])
        .with_expected_output("A directory for each toolkit.")
        .into_optional();
    let host_compiler = catalog.find_toolkit(release.toolkit).map(build_host_compiler_step);
    host_compiler.into_iter().chain([install, side_by_side]).collect()
}

fn build_host_compiler_step(toolkit: &Toolkit) -> Step {
    let step = Step::new("host-compiler", "Install the host compiler").with_description(format!(
        "This nvcc needs {}. Install it before the toolkit, whose installer integrates with Visual Studio.",
        format_msvc_range(toolkit)
    ));
    if toolkit.msvc_range().is_none_or(|(_, last)| last < LAST_MSVC_OF_2022) {
        return step.with_description("The current Visual Studio has a newer compiler. Add an older MSVC toolset in its installer, under Individual components.");
    }
    step.with_commands([r#"winget install Microsoft.VisualStudio.2022.BuildTools --override "--wait --passive --add Microsoft.VisualStudio.Workload.VCTools --includeRecommended""#])
        .with_expected_output("The Build Tools are installed. To compile, open their x64 Native Tools prompt and run powershell in it.")
}
