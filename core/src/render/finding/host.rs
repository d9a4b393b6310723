//! The text of each `HostFinding`.

use super::FindingText;
use crate::{
    render::fix::{describe_driver_update, format_compat_package},
    types::{CompatEffect, CudaVersion, HostFinding, SiteRule, text::format_list},
};

pub(super) fn render(finding: &HostFinding) -> FindingText {
    use HostFinding::*;
    let text = FindingText::new;
    match finding {
        MacOs => FindingText::new("CUDA does not run on current macOS. Its last release for the Mac was 10.2, in 2019.")
            .with_fix("Use your framework's CPU or Metal build, or a Linux or Windows machine with an NVIDIA GPU."),
        OtherVendor { vendor } => text(format!("CUDA runs only on NVIDIA GPUs, and this one is made by {vendor}."))
            .with_fix(format!("Use your framework's CPU build, or its build for {vendor} GPUs if it has one.")),
        Nouveau { recommended_branch } => FindingText::new("Nouveau, the community driver, cannot run CUDA programs.")
            .with_fix(format!("Install NVIDIA's own driver, branch {recommended_branch}, and reboot.")),
        PlatformInferred { driver } => text(format!("Driver {driver} is a Windows driver, so this answer is for Windows."))
            .with_fix("If you work in WSL 2, which uses the same driver, set the platform to wsl."),
        NotAJetson { gpu } => text(format!("The {} is not a Jetson, so it cannot use JetPack's driver.", gpu.name))
            .with_fix("Ask about the two machines separately."),
        ArmGpuOnOtherPlatform { gpu, platform } => {
            text(format!("The {} comes with an Arm processor, but the system given is {}.", gpu.name, platform.title()))
                .with_fix("Choose linux-aarch64, and ask about x86-64 machines separately.")
        }
        GpuTooOldForWsl { gpu, oldest } => {
            text(format!("CUDA on WSL needs compute capability {oldest} or later. The {} has {}.", gpu.name, gpu.capability))
                .with_fix("Use native Windows, or Linux.")
        }
        GpuNewerThanCatalog { capability } => text(format!(
            "No toolkit in the catalog targets compute capability {capability}, so only the general rules were applied."
        )),
        GpuNotListed { gpu, first_listed } => text(format!(
            "NVIDIA lists the {} from driver {first_listed}. If nvidia-smi shows the GPU, your driver supports it.", gpu.name
        )),
        JetPackLacksGpu { jetpack, gpu, supported } => {
            let fix = (!supported.is_empty()).then(|| format!("Use JetPack {}.", format_list(supported, "or")));
            text(format!("JetPack {jetpack} does not run on the {}.", gpu.name)).with_fix(fix.unwrap_or_default())
        }
        DriverDroppedGpu { driver, gpu, oldest, last_branch } => {
            let fix = match last_branch {
                Some(last) => format!("Go back to driver {last}, the last branch for this GPU."),
                None => "No driver supports all these GPUs. Ask about them separately.".into(),
            };
            text(format!(
                "{driver} no longer supports the {}. It needs compute capability {oldest} or later, and the GPU has {}.", gpu.name, gpu.capability
            )).with_fix(fix)
        }
        DriverOlderThanGpu { driver, gpu, update } => {
            text(format!("{driver} is older than the {}, which needs driver {} or later.", gpu.name, update.required))
                .with_fix(describe_driver_update(*update))
        }
        DriverTooOldForWsl { driver, update } => {
            text(format!("{driver} is too old for CUDA on WSL, which needs {} or later.", update.required))
                .with_fix(describe_driver_update(*update))
        }
        DriverNewerThanCatalog { driver, newest_branch } => text(format!(
            "{driver} is newer than the catalog, which ends at {newest_branch}. A newer driver runs older CUDA versions if it still supports the GPU."
        )),
        NoCommonDriver { first_branch, last_branch } => text(format!(
            "No driver supports all these GPUs: one needs {first_branch} or later, and another {last_branch} or earlier."
        )).with_fix("Ask about them separately."),
        Compat { cuda, effect } => render_compat(*cuda, *effect),
        SitePartitions { site_name, partitions } => {
            let noun = if partitions.len() > 1 { "partitions" } else { "partition" };
            text(format!("This answer is for {noun} {} of {site_name}.", format_list(partitions, "and")))
        }
        SiteRule { rule, is_violated } => render_site_rule(rule, *is_violated),
    }
}

fn render_compat(cuda: CudaVersion, effect: CompatEffect) -> FindingText {
    use CompatEffect::*;
    let predicate = match effect {
        UpgradesDriver => {
            "raises the driver's CUDA version while its directory is on LD_LIBRARY_PATH."
        }
        UpgradesJetPack => "raises this JetPack's CUDA version.",
        SameAsDriver => "adds nothing to this driver.",
        DependsOnBranch => "works only on the driver branches that NVIDIA lists for it.",
        DependsOnGpu => {
            "works only on data-centre GPUs and a few RTX server cards. Others give error 804."
        }
        NewFeatureBranch => {
            "is listed for this branch, but NVIDIA does not support it on new-feature branches."
        }
        NotListedForBranch => "is not listed for this driver branch.",
        NotListedForJetPack => "is not among the upgrades that NVIDIA lists for this JetPack.",
        LinuxOnly => "is only for Linux drivers.",
        OlderThanDriver => "is older than the driver, which gives error 803.",
        GeForce => "does not work on GeForce GPUs, and gives error 804.",
    };
    let text = FindingText::new(format!("{} {predicate}", format_compat_package(cuda)));
    match effect {
        LinuxOnly | OlderThanDriver | GeForce => text.with_fix(
            "Remove its compat directory from LD_LIBRARY_PATH, or uninstall the package.",
        ),
        _ => text,
    }
}

fn render_site_rule(rule: &SiteRule, is_violated: bool) -> FindingText {
    let allowed = match (rule.oldest_cuda, rule.newest_cuda) {
        (Some(oldest), Some(newest)) => format!("CUDA {oldest} to {newest}"),
        (Some(oldest), None) => format!("CUDA {oldest} or later"),
        (None, Some(newest)) => format!("CUDA {newest} or earlier"),
        (None, None) => "any CUDA".into(),
    };
    let SiteRule { site_name, reason, .. } = rule;
    let scope = rule.partition.as_deref().unwrap_or("every partition");
    let text = FindingText::new(format!(
        "A site rule of {site_name}: {scope} requires {allowed}. {reason}"
    ));
    if is_violated { text.with_fix(format!("Use {allowed}.")) } else { text }
}
