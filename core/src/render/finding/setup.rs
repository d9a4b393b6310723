//! The text of each `SetupFinding`.

use super::FindingText;
use crate::types::{
    self, CudaVersion, DistroToolkitProblem, SetupFinding, StartCheckResult, text::format_list,
};

const DRIVER_ONLY_OPTIONS: &str = "A conda environment or a container needs only the driver.";
const SEE_PLAN_REASONS: &str = "For the reasons, open Explore or run cudafit advise.";

pub(super) fn render(finding: &SetupFinding) -> FindingText {
    use SetupFinding::*;
    let text = FindingText::new;
    match finding {
        UnknownDistro { name, known_ids } => text(format!("The catalog has no steps for the distribution “{name}”."))
            .with_fix(format!("It has {}. {DRIVER_ONLY_OPTIONS}", format_list(known_ids, "and"))),
        DistroAssumed { title } => text(format!("No distribution was given, so these steps are for {title}."))
            .with_fix("If you use another distribution, give its name from /etc/os-release."),

        KernelModuleConflict { open_only_gpu, proprietary_only_gpu } => text(format!(
            "The {open_only_gpu} needs the open kernel modules, and the {proprietary_only_gpu} needs the proprietary ones. Linux can load only one of the two."
        )).with_fix("Keep one GPU in this machine, and move the other to another machine or pass it through to a virtual machine. Then ask about each GPU separately."),
        NoDriverPackage { distro_title } => text(format!("No source confirms a package of a compatible driver for {distro_title}.")),
        BranchLifetime { branch, lifetime, is_last_for_gpus } => render_lifetime(*branch, lifetime, *is_last_for_gpus),
        InstalledDriverProblem(problem) => text(format!("Before these steps: {}", super::render(problem).message)),
        InstalledBranchEnded { branch, end_of_life } => {
            text(format!("The installed branch, {branch}, works but reached its end of life on {end_of_life}."))
        }
        DriverNeedsAdministrator { site_name } => text(format!("Only an administrator of {site_name} can change its driver."))
            .with_fix("As a user, run nvidia-smi on a GPU node, and choose software for that driver."),
        MissingGpu { branch, oldest_capability } => {
            text(format!("No GPU was given. Driver {branch} needs compute capability {oldest_capability} or later."))
                .with_fix("Run lspci, and give the name of the NVIDIA GPU.")
        }
        NvSwitch { gpu_name } => text(format!(
            "HGX and DGX machines with eight or more {gpu_name} GPUs connect them through NVSwitch. There, CUDA programs stop with error 802 unless Fabric Manager is running."
        )).with_fix("Check it with systemctl status nvidia-fabricmanager. A machine without NVSwitch does not need it."),

        UnknownJetPack => FindingText::new("The catalog has no JetPack release for this Jetson."),
        JetPackAssumed { jetpack } => {
            text(format!("No JetPack version was given. These steps are for {jetpack}, the newest for this Jetson."))
                .with_fix("Give the version that the first step shows.")
        }
        JetPackUpgrades { versions } => text(format!(
            "An upgrade package can add CUDA {}. Only one can be installed at a time.", format_list(versions, "or")
        )),
        JetPackLacksFrameworks { plan_headline } => {
            text(format!("JetPack does not include your frameworks. {plan_headline}")).with_fix(SEE_PLAN_REASONS)
        }
        OnlyJetPackToolkit { cuda } => text(format!("The only confirmed steps for this Jetson install JetPack's CUDA {cuda}."))
            .with_fix("For another version, follow NVIDIA's CUDA for Tegra notes on upgrade packages."),

        UnconfirmedToolkit(toolkit) => render_unconfirmed_toolkit(toolkit),
        NoSystemCudnn { cuda } => text(format!("The catalog has no system-wide cuDNN for CUDA {cuda} and these GPUs."))
            .with_fix("Install cuDNN in a conda environment instead."),
        ToolkitCannotFixFrameworks { plan_headline } => {
            text(format!("A toolkit does not change the answer for your frameworks. {plan_headline}")).with_fix(SEE_PLAN_REASONS)
        }
        GccTooNew { cuda, gcc, compiler } => text(format!("The nvcc of CUDA {cuda} does not accept this machine's gcc {gcc}."))
            .with_fix(format!("Pass -ccbin {compiler} to nvcc. The first step installs that compiler.")),
        RepositoryInstallsNewestUpdate { cuda, requested_release } => {
            text(format!("The repository installs its newest update of {cuda}, which may not be {requested_release}."))
                .with_fix("For one exact release, use the local or runfile method.")
        }
        DistroToolkit { distro_title, cuda, problem } => text(format!(
            "The nvidia-cuda-toolkit package of {distro_title} installs CUDA {cuda}, whatever version nvidia-smi shows."
        )).with_fix(match problem {
            Some(DistroToolkitProblem::Wsl) => "Avoid it in WSL, where it can install Linux driver libraries.".into(),
            Some(DistroToolkitProblem::Finding(problem)) => format!("Avoid it here. {}", super::render(problem).message),
            None => "If that version is enough, install it with apt instead. Do not install both: its /usr/bin/nvcc can come first on PATH.".into(),
        }),
        ToolkitNeedsConda { cuda, glibc } => text(format!(
            "CUDA {cuda} fits the GPU and the driver, but a system-wide install of it does not compile with glibc {glibc}. conda-forge's toolkit has its own C library headers."
        )).with_fix(format!("Install it in a conda environment. For the command, open Explore or run cudafit advise --toolkit {cuda}.")),

        NoUsableModule => FindingText::new("None of the cluster's CUDA modules works on this machine.")
            .with_fix("Install another version in a conda environment, which needs no root access. For the command, open Explore or run cudafit advise."),
        NoModuleForToolkit { toolkit } => text(format!("None of these modules is CUDA {toolkit}."))
            .with_fix("Choose a listed module, or use a conda environment or a container."),
        CompilingWithoutModule { toolkit, newest_usable_module } => text(format!(
            "The cluster has no module for CUDA {toolkit}. These flags are for a toolkit that you install yourself, as in a conda environment."
        )).with_fix(newest_usable_module.as_ref().map_or_default(|name| format!("The newest module that works is {name}."))),
        UnknownModuleVersion { module, usable_range } => {
            let module = module.as_deref().unwrap_or("the cluster's CUDA module");
            let requirement = match usable_range {
                Some((first, last)) => format!("It should be CUDA {first} to {last}, and supported by the nodes' driver."),
                None => "No toolkit in the catalog works here without a limit.".into(),
            };
            text(format!("The version of {module} is not known. {requirement}"))
                .with_fix("Run module avail on the cluster, and give its output.")
        }
        SiteNote { site_name, text: note } => text(format!("{site_name}: {note}")),
        PartitionModules { partition, modules } if modules.is_empty() => text(format!("On {partition}, load nothing before the toolkit.")),
        PartitionModules { partition, modules } => text(format!("On {partition}, load {} before the toolkit.", format_list(modules, "and"))),
        NoPartitionWithGpu { site_name } => {
            text(format!("The profile of {site_name} has no partition with this GPU, so no partition's rules are applied."))
        }
        SiteSource { site_name, source } => text(format!("The profile of {site_name} comes from {source}")),

        NoJetsonImage => FindingText::new("The catalog does not know which nvidia/cuda images run on a Jetson.")
            .with_fix("Use an image made for the L4T release in /etc/nv_tegra_release, with --runtime nvidia. The project dusty-nv/jetson-containers selects or builds one."),
        UnconfirmedImage { toolkit, with_cudnn, confirmed } => {
            let version = toolkit.map_or_default(|pin| format!(" of CUDA {pin}"));
            let cudnn = if *with_cudnn { " with cuDNN" } else { "" };
            text(format!("No source confirms a current nvidia/cuda image{version}{cudnn}."))
                .with_fix(format!("Confirmed: {}.", format_list(confirmed, "and")))
        }
        EngineAssumed { site_name } => text(format!("The profile of {site_name} names no container engine, so these steps are for Apptainer."))
            .with_fix("Check the site's documentation for its engine and its rules for images."),
        ImageRequiresCuda { cuda } => text(format!("The image's start check requires a driver that shows CUDA {cuda} or later in nvidia-smi.")),
        ImageNewerThanDriver { cuda, max_cuda, result } => render_start_check(*cuda, *max_cuda, *result),
    }
}

fn render_lifetime(
    branch: u16,
    lifetime: &types::BranchLifetime,
    is_last_for_gpus: bool,
) -> FindingText {
    use types::BranchLifetime::*;
    let mut message = match lifetime {
        SupportedUntil(date) => {
            format!("NVIDIA supports branch {branch} until its end of life, {date}.")
        }
        EndedOn(date) => format!(
            "Branch {branch} reached its end of life on {date}, so it gets no fixes and may not build on a new kernel."
        ),
        Unknown => format!("The catalog has no end-of-life date for branch {branch}."),
    };
    if is_last_for_gpus {
        message += " It is the last branch for this hardware. Do not update to a later one.";
    }
    FindingText::new(message)
}

fn render_unconfirmed_toolkit(toolkit: &types::UnconfirmedToolkit) -> FindingText {
    let alternatives = [
        ("Confirmed here", format_list(&toolkit.other_versions, "and")),
        ("Other methods that have it", format_list(&toolkit.other_methods, "and")),
        ("Other distributions that have it", format_list(&toolkit.other_distros, "and")),
    ];
    let alternatives = alternatives.iter().filter(|(_, list)| !list.is_empty());
    let sentences: String =
        alternatives.map(|(label, list)| format!("{label}: {list}. ")).collect();
    FindingText::new(format!("No source confirms {toolkit} by the {} method.", toolkit.method))
        .with_fix(sentences + DRIVER_ONLY_OPTIONS)
}

/// Such as `CUDA 12.4 for Ubuntu 24.04 (Linux x86-64)`.
impl std::fmt::Display for types::UnconfirmedToolkit {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match &self.version {
            Some(version) => write!(f, "CUDA {version}")?,
            None => f.write_str("a toolkit")?,
        }
        match &self.distro_title {
            Some(title) => write!(f, " for {title} ({})", self.platform.title()),
            None => write!(f, " for {}", self.platform.title()),
        }
    }
}

fn render_start_check(
    cuda: CudaVersion,
    max_cuda: CudaVersion,
    result: StartCheckResult,
) -> FindingText {
    const USE_OLDER_IMAGE: &str =
        "Use an image whose CUDA version the driver supports, or update the driver.";
    let rejection_fix = format!(
        "{USE_OLDER_IMAGE} NVIDIA_DISABLE_REQUIRE=true skips the check, but does not make the image compatible."
    );
    let (effect, fix) = match result {
        StartCheckResult::Unknown => {
            ("The catalog lacks the list of older drivers that its check accepts.", USE_OLDER_IMAGE)
        }
        StartCheckResult::Rejected => (
            "It refuses to start, with “unsatisfied condition”: its check is stricter than CUDA minor version compatibility.",
            rejection_fix.as_str(),
        ),
        StartCheckResult::DependsOnBrand => (
            "It starts on this branch unless the GPU is a GeForce or Titan.",
            "Give the GPU's name.",
        ),
        StartCheckResult::CompatMayFail => (
            "It starts on this branch, but may then load its cuda-compat, which gives error 804 on all but data-centre GPUs.",
            USE_OLDER_IMAGE,
        ),
        StartCheckResult::UsesCompat => (
            "It starts on this branch, and runs through its own cuda-compat.",
            "Under Apptainer or Shifter, put /usr/local/cuda/compat first on LD_LIBRARY_PATH.",
        ),
    };
    FindingText::new(format!(
        "The image requires cuda>={cuda}, and the driver supports up to CUDA {max_cuda}. {effect}"
    ))
    .with_fix(fix)
}
