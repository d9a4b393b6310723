//! The text of each `DiagnosisFinding`.

use std::fmt::{self, Display, Formatter};

use super::FindingText;
use crate::types::{
    Attribution, CauseDetail, CpuEvidence, DiagnosisFinding, FindingKind, InstalledLabel,
    MissingReason, PackageLabel, ProblemEffect, Qualifier, QuotedMessage,
    sentences::join_sentences, text::format_list,
};

const ADD_OUTPUT: &str = "Add the output of:";

/// Such as `PyTorch 2.8.0`, for the start of a sentence.
impl Display for InstalledLabel {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match &self.version {
            Some(version) => write!(f, "{} {version}", self.title),
            None => write!(f, "This {}", self.title),
        }
    }
}

/// Such as `torchvision 0.23.0`.
impl Display for PackageLabel {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "{} {}", self.name, self.version)
    }
}

/// The quote and its meaning, as sentences.
impl Display for QuotedMessage {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        f.write_str(&join_sentences([&format_quote(&self.quote), &self.meaning]))
    }
}

fn format_quote(text: &str) -> String {
    format!("“{}”.", text.trim_end_matches('.'))
}

pub(super) fn render(finding: &DiagnosisFinding) -> FindingText {
    use DiagnosisFinding::*;
    let text = FindingText::new;
    match finding {
        KnownCause { explanation, fix, detail, .. } => {
            text(detail.as_ref().map_or(explanation.clone(), |it| describe_detail(it, explanation))).with_fix(fix)
        }
        Qualified { kind, qualifier } => render_qualified(kind, qualifier),
        Compatible { installed } => text(format!("{installed} is compatible with this machine.")),
        BuildNotInCatalog { installed, may_be_jetson_build } => text(match may_be_jetson_build {
            true => format!("On a Jetson, {installed} without a tag such as +cu126 may be a JetPack build and not PyPI’s, so its GPU targets are unknown."),
            false => format!("This build of {installed} is not in the catalog, so its GPU targets are unknown."),
        }).with_fix("Run cudafit doctor in its environment, or cudafit inspect on its wheel."),
        UnmetRequirements { installed, unmet } => {
            let unmet = unmet.iter().map(|(it, found)| format!("{} {} ({found} is installed)", it.name, it.range.to_words()));
            text(format!("{installed} needs {}, so it may not load.", format_list(unmet, "and")))
        }
        OtherCudaMajorThanBase { build, base, base_cuda } => text(format!(
            "PyPI’s {build} and {base} (CUDA {base_cuda}) use different CUDA major versions, so it may not load."
        )),
        NvccDiffersFromDriver { nvcc, max_cuda } => text(format!(
            "nvcc shows {nvcc} and nvidia-smi shows {max_cuda}. They do not have to match: nvcc shows the installed toolkit, and nvidia-smi the newest CUDA version that the driver supports.{}",
            if nvcc < max_cuda { " A driver supports every older toolkit." } else { "" }
        )),
        NvccDiffersFromFramework { nvcc, installed, cuda } => text(format!(
            "{installed} uses its own CUDA {cuda} libraries, not those of nvcc {nvcc}. Only compiling an extension for it needs an nvcc of CUDA {}.", cuda.major
        )),
        HarmlessMessage { message, is_false_positive: true } => text(format!("Harmless here: {message}")),
        HarmlessMessage { message, is_false_positive: false } => text(format!("Harmless: {message}")),
        UnverifiedWarning { message, .. } => text(format!("{message} This warning is sometimes false, and the input is not enough to check it."))
            .with_fix("If this runs, ignore the warning:"),
        ReportedProblem { origin, message, effect } => text(format!("From {origin}: {}", format_quote(message)))
            .with_fix(if *effect == ProblemEffect::None { "" } else { "Check whether the driver responds:" }),
        MissingInput { reason, command, needs_working_driver } => text(describe_missing(reason)).with_fix(match command {
            None => "",
            Some(_) if *needs_working_driver => "When the driver works again, add the output of:",
            Some(_) => ADD_OUTPUT,
        }),
        NoPackageList => FindingText::new("No packages were listed, so no framework was checked.").with_fix(ADD_OUTPUT),
        NoVisibleGpu { program, has_scheduler } => FindingText::new("No NVIDIA GPU is visible on this host.").with_fix(match program {
            None => "",
            Some(_) if *has_scheduler => "It looks like a cluster's login node. Probe a compute node:",
            Some(_) => "If it is a cluster's login node, probe a compute node:",
        }),
    }
}

fn render_qualified(kind: &FindingKind, qualifier: &Qualifier) -> FindingText {
    let FindingText { message, fix } = super::render(kind);
    let message = match qualifier {
        Qualifier::Observed(Attribution::Certain(quoted)) => format!("{quoted} {message}"),
        Qualifier::Observed(Attribution::MostLikely(quoted)) => {
            format!("{quoted} Most likely: {message}")
        }
        Qualifier::Observed(Attribution::LessLikely) => format!("Less likely: {message}"),
        Qualifier::OwnCodeOnly => format!("{message} This affects only code that you compile."),
        Qualifier::OptionalDependency { note } => format!("{message} {note}"),
        Qualifier::DriverMaximum => message,
    };
    FindingText { message, fix }
}

/// Returns the message of a known cause, whose general `explanation` some details replace.
fn describe_detail(detail: &CauseDetail, explanation: &str) -> String {
    use CauseDetail::*;
    match detail {
        Quote(quote) => format!("{} {explanation}", format_quote(quote)),
        Statement(statement) => join_sentences([statement, explanation]),
        CpuBuild { installed, evidence } => match evidence {
            CpuEvidence::Stated => format!("{installed} is a CPU build, which cannot use a GPU."),
            CpuEvidence::BothWheels => format!(
                "{installed} is installed twice, for the CPU and for CUDA. Both install the same files, so the CPU build can overwrite the other."
            ),
            CpuEvidence::NoCudaWheel => {
                format!("{installed} is listed without its CUDA package, so it runs on the CPU.")
            }
        },
        OlderLibraryOnPath { name, found, own } => {
            format!(
                "The library search path contains {name} {found}, which can be loaded instead of the environment’s {own}."
            )
        }
        OlderToolkitOnPath { nvcc, installed, cuda } => format!(
            "LD_LIBRARY_PATH contains a toolkit directory, and nvcc is {nvcc}. Its libraries can be loaded instead of the CUDA {cuda} libraries that {installed} includes."
        ),
        SharedFiles { names: [first, second] } => {
            format!(
                "{first} and {second} are both installed. They install the same files, so the last one overwrote the other."
            )
        }
        OtherRelease { installed, package, expected, is_certain } => {
            let effect = if *is_certain { "fails to load" } else { "may not load" };
            let expected = expected.as_ref().map_or_default(|range| {
                format!(" {installed} needs {} {}.", package.name, range.to_words())
            });
            format!("{package} was not built for {installed}, so it {effect}.{expected}")
        }
        CpuCompanion { companion } => {
            format!("{companion} is a CPU build, so its own operators do not run on a GPU.")
        }
        CompanionCuda { installed, cuda, companion, companion_cuda, is_inferred: true } => format!(
            "{installed} was built with CUDA {cuda}. {companion} has no such tag, and PyPI’s build of it uses CUDA {companion_cuda}, so it may not load."
        ),
        CompanionCuda { installed, cuda, companion, companion_cuda, is_inferred: false } => {
            format!(
                "{installed} was built with CUDA {cuda}, and {companion} with CUDA {companion_cuda}. {explanation}"
            )
        }
    }
}

fn describe_missing(reason: &MissingReason) -> String {
    let format_fields = |fields: &[&str]| {
        let titles = fields.iter().map(|field| match *field {
            "gpu" => "GPU",
            "jetpack" => "JetPack version",
            other => other,
        });
        format_list(titles, "or")
    };
    match reason {
        MissingReason::NotDetected(fields) => {
            format!("The probe could not detect the {}.", format_fields(fields))
        }
        MissingReason::NotInText(fields) => {
            format!("The text does not give the {}.", format_fields(fields))
        }
        MissingReason::AmbiguousGpu(name) => format!("“{name}” does not identify one GPU."),
        MissingReason::Requirements(kinds) => {
            join_sentences(kinds.iter().map(|kind| super::render(kind).message))
        }
    }
}
