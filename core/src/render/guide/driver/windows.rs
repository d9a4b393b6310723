//! Installing a driver branch on Windows, which WSL also uses.

use super::check;
use crate::{catalog::Branch, render::guide::model::Step, types::Platform};

pub(super) const DRIVER_DOWNLOAD_URL: &str = "https://www.nvidia.com/en-us/drivers/";

pub(super) fn list_steps(platform: Platform, branch: &Branch) -> Vec<Step> {
    let install = Step::new("install", format!("Install driver {} on Windows", branch.number))
        .with_description(format!("Download it from {DRIVER_DOWNLOAD_URL} and run it."))
        .with_description(
            branch
                .latest_windows
                .map_or_default(|latest| format!("Its newest known version is {latest}.")),
        )
        .with_expected_output("The installer finishes, and may ask for a restart.");
    if platform != Platform::Wsl {
        return vec![install, check::build_step(platform, branch)];
    }
    let install = install.with_description("WSL uses the Windows driver. Never install a Linux driver in WSL: it would override the Windows driver's libraries.");
    let restart = Step::new("restart", "Update and restart WSL")
        .with_description("This closes every WSL window.")
        .with_commands(["wsl.exe --update", "wsl.exe --shutdown"])
        .with_expected_output("WSL stops. Open it again.");
    vec![install, restart, check::build_step(platform, branch)]
}
