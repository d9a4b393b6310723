//! The text of each `PlanFinding`.

use super::FindingText;
use crate::types::{
    Conflict, CudaVersion, Ecosystem, PlanFinding, VersionLimit, VersionRange,
    text::{format_list, format_span},
};

const INSTALL_SYSTEM_WIDE: &str =
    "To compile, install the toolkit system-wide: see cudafit setup toolkit, or the Set up view.";

pub(super) fn render(finding: &PlanFinding) -> FindingText {
    use PlanFinding::*;
    let text = FindingText::new;
    match finding {
        UnknownPython { python } => text(format!("The catalog has no packages for Python {python}.")),
        AttemptLimit => FindingText::new("The search stopped at its limit before it found builds that fit together.")
            .with_fix("Pin the version of a framework, or ask for fewer frameworks."),
        UnknownToolkitMajor => FindingText::new("The catalog has no toolkit of that major version."),
        ToolkitNotOffered { cuda, with_cudnn } => {
            let cudnn = if *with_cudnn { " with a compatible cuDNN" } else { "" };
            text(format!("CUDA {cuda} is compatible with this machine, but neither conda-forge nor PyPI is known to offer it{cudnn} here."))
                .with_fix(INSTALL_SYSTEM_WIDE)
        }
        ManualInstall { build, steps } => {
            text(format!("{build} is compatible with this machine, but no single command is known to install it.")).with_fix(steps)
        }
        LibrariesNotOffered { build } => text(format!(
            "{build} is compatible with this machine, but no index is known to offer CUDA libraries and a cuDNN for both."
        )),
        CpuTag { title } => text(format!("The tag +cpu selects a build of {title} without CUDA.")),
        NoBuildForToolkit { request, pin, newest, toolkits, is_confirmed } => {
            let subject = if *is_confirmed { "No wheel" } else { "No build in the catalog" };
            text(format!("{subject} of {request} runs with CUDA {pin}. {newest} needs CUDA {}.", format_toolkits(toolkits)))
        }
        NoBuildInChannel { request, cuda, channel } => {
            let cuda = cuda.map_or_default(|pin| format!(" with CUDA {pin}"));
            text(format!("The catalog has no build of {request}{cuda} from {channel}."))
        }
        NoBuildForPlatform { request, platform, known } => {
            let known = known.as_ref().map_or_default(|(oldest, newest)| format!(" It has releases {}.", format_span(oldest, newest)));
            text(format!("The catalog has no GPU build of {request} for {}.{known}", platform.title()))
        }
        CheckedAsOtherPatch { request, version } => {
            text(format!("The catalog lacks {request}, so {version}, a patch of the same release, was checked instead."))
        }
        Conflict { ecosystem, conflict } => {
            let prefix = match ecosystem {
                Ecosystem::Pip => "With pip",
                Ecosystem::Conda => "On conda-forge",
            };
            text(format!("{prefix}, {}", describe_conflict(conflict)))
        }
        NoCommonLibraries { requests } => text(format!(
            "No builds of {} agree on the versions of the CUDA libraries and Python.", format_list(requests, "and")
        )),
        TwoEnvironments { plans: [first, second] } => text(format!("Two environments avoid the conflict. {first} {second}")),
        HeldBack { chosen, newest, limit } => text(format!(
            "The newest {} is {newest}, but this plan uses {}. {}", chosen.title, chosen.version, describe_limit(limit)
        )),
        WheelsInCondaEnvironment => FindingText::new("conda-forge has no compatible build, so pip installs the wheels into the conda environment."),
        LibrariesFromConda => FindingText::new("These wheels include no CUDA libraries, so mamba installs those from conda-forge, and pip installs the rest."),
        NewerInOtherEcosystem { ecosystem, releases } => {
            let source = match ecosystem {
                Ecosystem::Pip => "pip installs",
                Ecosystem::Conda => "conda-forge has",
            };
            text(format!("{source} a newer compatible version: {}.", format_list(releases, "and")))
        }
        PythonRange { range } => text(format!("This needs Python {range}.")),
        CudnnHeld { version, newer, minimum } => text(format!(
            "cuDNN is pinned at {}.{}, because cuDNN {} needs compute capability {minimum} or later.",
            version.release()[0], version.release()[1], newer.to_words()
        )),
        CudaOverride => FindingText::new("CONDA_OVERRIDE_CUDA tells the solver which driver the GPU nodes have. Run the check on one of them."),
        ToolkitFromJetPack { cuda } => text(format!(
            "On a Jetson, CUDA {cuda} and cuDNN come from JetPack. The usual Arm packages of conda-forge and PyPI are for servers."
        )).with_fix("See cudafit setup toolkit, or the Set up view."),
        PartialToolkit { cuda } => text(format!(
            "Some wheels of CUDA {cuda} do not exist for this machine, so the command installs only the main components."
        )),
        WheelsLackNvcc { cuda } => {
            text(format!("The wheels of CUDA {cuda} have its libraries and headers, but no nvcc.")).with_fix(INSTALL_SYSTEM_WIDE)
        }
        CondaPackageLacksNvcc { package, cuda } => {
            text(format!("The package {package} has the run-time libraries of CUDA {cuda}, but no nvcc.")).with_fix(INSTALL_SYSTEM_WIDE)
        }
        CondaAvoidsGlibcClash { cuda } => text(format!(
            "A system-wide CUDA {cuda} does not compile with this system's glibc. conda-forge's does, because it has its own glibc headers."
        )),
    }
}

fn format_toolkits(toolkits: &[CudaVersion]) -> String {
    toolkits.first().zip(toolkits.last()).map_or_default(|(first, last)| format_span(first, last))
}

fn describe_conflict(conflict: &Conflict) -> String {
    let ([a, b], name, [ours, theirs]) = match conflict {
        Conflict::Cuda { releases, toolkits } => {
            (releases, "CUDA", toolkits.each_ref().map(|it| format_toolkits(it)))
        }
        Conflict::Cudnn { releases, ranges } => {
            (releases, "cuDNN", ranges.each_ref().map(VersionRange::to_words))
        }
        Conflict::Python { releases, ranges } => {
            (releases, "Python", ranges.map(|range| range.to_string()))
        }
        Conflict::Package { releases, name, ranges } => {
            (releases, name.as_str(), ranges.each_ref().map(VersionRange::to_words))
        }
        Conflict::Dependency { dependent, required, dependency } => {
            return format!(
                "{dependent} needs {} {}, not {}.",
                dependency.title,
                required.to_words(),
                dependency.version
            );
        }
    };
    format!("{a} needs {name} {ours}, and {b} needs {name} {theirs}.")
}

fn describe_limit(limit: &VersionLimit) -> String {
    match limit {
        VersionLimit::Finding(kind) => super::render(kind).message,
        VersionLimit::Conflict(conflict) => describe_conflict(conflict),
        VersionLimit::Toolkits { release, toolkits } => {
            format!("{release} needs CUDA {}.", format_toolkits(toolkits))
        }
        VersionLimit::RuntimeCompiler { release, max_cuda } => format!(
            "With {release}, the other frameworks' compilers would be newer than the driver's CUDA {max_cuda}."
        ),
        VersionLimit::NoCommonLibraries { release } => {
            format!(
                "No published CUDA libraries are compatible with both {release} and the other frameworks."
            )
        }
    }
}
