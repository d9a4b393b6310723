//! The text of each `DriverFinding`.

use super::FindingText;
use crate::{
    render::fix::{describe_driver_update, join_fixes, list_driver_fixes},
    types::{DriverFinding, text::format_list},
};

const GIVE_DRIVER: &str = "Run nvidia-smi, and give the driver version from its first line.";

pub(super) fn render(finding: &DriverFinding) -> FindingText {
    use DriverFinding::*;
    let text = FindingText::new;
    match finding {
        Missing { cuda, minimum } => {
            let minimum = minimum.map_or_default(|it| format!(" No driver before {it} runs CUDA {cuda}."));
            text(format!("No driver was given.{minimum}")).with_fix(GIVE_DRIVER)
        }
        MinimumRequired { recommended, limited_from, last_branch } => {
            let limited = limited_from.map_or_default(|it| format!(" From {it} it runs with limits."));
            let last = last_branch.map_or_default(|it| format!(" The last branch for this hardware is {it}."));
            text(format!("No driver was given. This needs driver {recommended} or later.{limited}{last}")).with_fix(GIVE_DRIVER)
        }
        TooOld { subject, cuda, minimum, driver, max_cuda, older_toolkit, fixes } => {
            let required = match minimum {
                Some(minimum) => format!("driver {minimum} or later"),
                None => format!("a driver for CUDA {}", cuda.major),
            };
            let actual = max_cuda.map_or("is older".into(), |it| format!("supports up to CUDA {it}"));
            let older = older_toolkit.map(|older| format!("Use CUDA {older}."));
            text(format!("{subject} needs {required}. {driver} {actual}."))
                .with_fix(join_fixes(older.into_iter().chain(list_driver_fixes(*fixes))))
        }
        BelowStatedMinimum { build, minimum, driver, update } => {
            text(format!("{build} needs driver {minimum} or later. {driver} is older."))
                .with_fix(describe_driver_update(*update))
        }
        MinorCompatibility { cuda, max_cuda } => text(format!(
            "The driver supports up to CUDA {max_cuda}. CUDA {cuda} runs on it through minor version compatibility."
        )),
        RuntimePtxTooNew { release, cuda, max_cuda, affects_all_kernels, fixes } => {
            let effect = match affects_all_kernels {
                true => "It passes every kernel to the driver as PTX, which fails",
                false => "Some of its features pass PTX to the driver, and those fail",
            };
            text(format!("{release} uses CUDA {cuda}, but the driver supports up to {max_cuda}. {effect} with error 222."))
                .with_fix(join_fixes(list_driver_fixes(*fixes)))
        }
        MissingJetPack { subject, supported } => {
            text(format!("No JetPack version was given. {subject} needs JetPack {}.", format_list(supported, "or")))
                .with_fix("Run cat /etc/nv_tegra_release, and give its output.")
        }
        UnknownJetPack { jetpack } => text(format!("The catalog has no JetPack {jetpack}."))
            .with_fix("Give the CUDA version that nvidia-smi shows."),
        NewerThanAnyJetPack { subject } => text(format!("{subject} is newer than any JetPack for this Jetson supports."))
            .with_fix("Use the CUDA version that came with its JetPack."),
        OlderThanJetPack { subject, jetpack_cuda } => text(format!(
            "{subject} has an older major version than this JetPack's CUDA {jetpack_cuda}, and no source says that it runs there."
        )).with_fix(format!("Use CUDA {jetpack_cuda}.")),
        UnknownCuda { subject } => {
            text(format!("{subject} does not say which CUDA version built it, so the driver was not checked."))
        }
    }
}
