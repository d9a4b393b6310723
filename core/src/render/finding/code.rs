//! The text of each `CodeFinding`.

use super::FindingText;
use crate::{
    render::fix::{join_fixes, list_driver_fixes},
    types::{CodeFinding, Gpu, Subject, Target, text::format_list},
};

pub(super) const GIVE_GPU: &str = "Run nvidia-smi -L, and give the name that it prints.";

fn advise_own_target(gpu: &Gpu) -> String {
    format!("Use a build compiled for {}.", Target::cubin(gpu.capability))
}

fn describe_ptx_only(subject: &Subject, gpu: &Gpu, ptx: Target) -> String {
    let own = Target::cubin(gpu.capability);
    format!("{subject} has no machine code for the {} ({own}), only {ptx} PTX.", gpu.name)
}

pub(super) fn render(finding: &CodeFinding) -> FindingText {
    use CodeFinding::*;
    let text = FindingText::new;
    match finding {
        MissingGpu { subject, targets } => {
            text(format!("No GPU was given. {subject} has code for {}.", format_list(targets, "and"))).with_fix(GIVE_GPU)
        }
        NoKernelImage { subject, gpu, targets } => text(format!(
            "{subject} has no code for the {} ({}). It has {}. Expect “no kernel image is available”.",
            gpu.name, Target::cubin(gpu.capability), format_list(targets, "and")
        )).with_fix(advise_own_target(gpu)),
        PtxOnly { subject, gpu, ptx, .. } => text(format!(
            "{} The driver compiles that at the first start, which is slow. Every library that it uses must also have code for this GPU.",
            describe_ptx_only(subject, gpu, *ptx)
        )).with_fix(advise_own_target(gpu)),
        PtxTooNew { subject, gpu, ptx, cuda, max_cuda, fixes } => text(format!(
            "{} A driver for CUDA {max_cuda} cannot compile the PTX of CUDA {cuda} (error 222).",
            describe_ptx_only(subject, gpu, *ptx)
        )).with_fix(join_fixes(list_driver_fixes(*fixes))),
        InexactCubinOnJetson { subject, gpu, cubin } => text(format!(
            "{subject} has {cubin} code but no {}. NVIDIA does not guarantee that it runs on the {}.",
            Target::cubin(gpu.capability), gpu.name
        )).with_fix(advise_own_target(gpu)),
    }
}
