//! The text of each `BuildFinding`.

use super::{FindingText, toolkit::advise_later_toolkit};
use crate::types::{BuildFinding, Target};

pub(super) fn render(finding: &BuildFinding) -> FindingText {
    use BuildFinding::*;
    let text = FindingText::new;
    match finding {
        CpuBuild { release, channel, platform } => {
            text(format!("A plain install of {release} from {channel} on {} is a CPU build.", platform.title()))
        }
        UnknownTargets { build } => {
            text(format!("The catalog lacks the GPU targets of {build}.")).with_fix("Run cudafit inspect on its wheel.")
        }
        BelowMinCapability { build, gpu, minimum } => text(format!(
            "{build} needs compute capability {minimum} or later. The {} has {}.", gpu.name, gpu.capability
        )),
        CompilerOlderThanGpu { release, compiler, gpu, first_toolkit } => text(format!(
            "The kernels of {release} are compiled by CUDA {compiler}, which is older than the {} and has no {} target.",
            gpu.name, Target::cubin(gpu.capability)
        )).with_fix(first_toolkit.map_or_default(advise_later_toolkit)),
        OtherPlatform { build, platform } => text(format!("This build of {build} is for {}.", platform.title())),
        ForJetson { build } => text(format!("This build of {build} is for Jetson.")),
        ForArmServers { build, channel } => text(format!(
            "{build} from {channel} has code or libraries for Arm servers (SBSA). Before CUDA 13 a Jetson needs its own builds, such as those of jetson-containers."
        )),
        OtherLibraries { build, libraries, compiled_with } => {
            text(format!("{build} does not run with the libraries of CUDA {libraries}.")).with_fix(format!("Use CUDA {compiled_with}."))
        }
        GlibcTooOld { build, glibc, minimum } => {
            text(format!("{build} needs glibc {minimum}, and this system has {glibc}.")).with_fix("Use a container with a newer glibc.")
        }
        OtherPython { build, python, supported } => {
            text(format!("{build} is built for Python {supported}, not {python}.")).with_fix(format!("Use Python {supported}."))
        }
        DiscontinuedChannel { channel } => text(format!("This build is from {channel}, which is discontinued and gets no new releases."))
            .with_fix("Install from conda-forge or with pip instead."),
        Unconfirmed { build, channel } => text(format!("No source confirms that {build} can be installed from {channel}.")),
        NeedsToolkit { release, libraries } => {
            text(format!("{release} does not install CUDA libraries. It needs those of toolkit {libraries}."))
        }
        CudnnDroppedGpu { build, cudnn, minimum, is_bundled } => text(format!(
            "{build} loads cuDNN {}, which needs compute capability {minimum} or later. Convolutions fail on this hardware.",
            cudnn.to_words()
        )).with_fix(match is_bundled {
            true => "Turn cuDNN off in the framework, or use a release with an older cuDNN.",
            false => "Use an older cuDNN, and a release that accepts it.",
        }),
        CudnnUnpinned { build, minimum, pin } => text(format!(
            "A plain install of {build} gets the newest cuDNN, which needs compute capability {minimum} or later."
        )).with_fix(format!("Pin cuDNN at {}.", pin.to_words())),
        CudnnNeedsDriver { cudnn, branch } => text(format!(
            "cuDNN {} is reported to need driver {branch}, but has also worked on older drivers.", cudnn.to_words()
        )),
        OtherCudnn { build, required, loaded, is_bundled: true } => text(format!(
            "{build} installs cuDNN {}, and fails if this machine's {loaded} is loaded instead.", required.to_words()
        )).with_fix("Remove the other cuDNN from the library search path."),
        OtherCudnn { build, required, loaded, is_bundled: false } => {
            let required = required.to_words();
            text(format!("{build} needs cuDNN {required}, and this machine has {loaded}.")).with_fix(format!("Install cuDNN {required}."))
        }
    }
}
