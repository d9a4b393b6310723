//! The text of each `ToolkitFinding`.

use super::{FindingText, code::GIVE_GPU};
use crate::{
    render::fix::{join_fixes, list_driver_fixes},
    types::{CodeKind, CudaVersion, Target, ToolkitFinding, text::format_list},
};

pub(super) fn advise_later_toolkit(first: CudaVersion) -> String {
    format!("Use CUDA {first} or later.")
}

/// Joins `fix` with the alternative of the first toolkit that has no such problem.
fn or_later_toolkit(fix: impl Into<String>, first: &Option<CudaVersion>) -> String {
    join_fixes([fix.into()].into_iter().chain(first.map(advise_later_toolkit)))
}

fn format_msvc(msc_version: &u16) -> String {
    format!("{}.{:02}", msc_version / 100, msc_version % 100)
}

pub(super) fn render(finding: &ToolkitFinding) -> FindingText {
    use ToolkitFinding::*;
    let text = FindingText::new;
    match finding {
        Supported { cuda, targets } => {
            text(format!("CUDA {cuda} compiles for {}, and the driver supports it.", format_list(targets, "and")))
        }
        NotInCatalog { cuda } => text(format!("The catalog has no toolkit {cuda}.")),
        MissingGpu { cuda, oldest, newest } => {
            text(format!("No GPU was given. CUDA {cuda} targets compute capability {oldest} to {newest}.")).with_fix(GIVE_GPU)
        }
        DroppedGpu { cuda, gpu, oldest_target, max_cuda, last_toolkit } => {
            let about_driver = max_cuda
                .map_or_default(|it| format!(" The {it} that nvidia-smi shows is the driver's limit, not the GPU's."));
            text(format!(
                "CUDA {cuda} no longer supports the {} (compute capability {}). Its oldest target is {oldest_target}.{about_driver}",
                gpu.name, gpu.capability
            )).with_fix(last_toolkit.map_or_default(|last| format!("Use CUDA {last} or older.")))
        }
        OlderThanGpu { cuda, gpu, usable, first_toolkit } => {
            let alternative = match usable.code {
                CodeKind::Cubin => format!("Its {usable} code runs on this GPU."),
                CodeKind::Ptx => format!("Its {usable} PTX runs after a slow first start, if every library also has code for this GPU."),
            };
            text(format!(
                "CUDA {cuda} is older than the {}, so nvcc rejects {}. {alternative}", gpu.name, Target::cubin(gpu.capability)
            )).with_fix(or_later_toolkit(format!("Compile with -arch={usable}."), first_toolkit))
        }
        NewerThanDriver { cuda, max_cuda, targets, older_toolkit, fixes } => {
            let compile = match targets.as_slice() {
                _ if targets.iter().any(|target| target.code == CodeKind::Ptx) => None,
                [] => Some("Compile with -arch set to your GPU's own target.".into()),
                [target] => Some(format!("Compile with -arch={target}.")),
                several => Some(format!("Compile with -gencode for {}.", format_list(several, "and"))),
            };
            let older = older_toolkit.map(|older| format!("Use CUDA {older}."));
            text(format!(
                "The driver supports up to CUDA {max_cuda}. Machine code of CUDA {cuda} runs, but the driver cannot compile its PTX (error 222), and a few new calls return error 36."
            )).with_fix(join_fixes(compile.into_iter().chain(older).chain(list_driver_fixes(*fixes))))
        }
        UnsupportedTarget { cuda, target, supported } => {
            let fix = match supported {
                Some((_, last)) if last < cuda => format!("Use CUDA {last} or older, or remove that target."),
                Some((first, _)) => format!("Use CUDA {first} or later, or remove that target."),
                None => "No toolkit in the catalog has that target.".into(),
            };
            text(format!("The nvcc of CUDA {cuda} has no target {target}, and stops with “Unsupported gpu architecture”.")).with_fix(fix)
        }
        GccTooNew { cuda, gcc, newest, first_toolkit } => {
            text(format!("The nvcc of CUDA {cuda} rejects gcc {gcc}. It accepts up to {newest}."))
                .with_fix(or_later_toolkit(format!("Install gcc {newest} and pass -ccbin g++-{newest}."), first_toolkit))
        }
        GccTooOld { cuda, gcc, oldest, newest } => {
            text(format!("CUDA {cuda} supports gcc {oldest} to {newest}, and this is gcc {gcc}."))
                .with_fix("Install a newer gcc, and pass it with -ccbin.")
        }
        MsvcNotInCatalog { cuda } => text(format!("The catalog lacks the MSVC versions that CUDA {cuda} accepts.")),
        MsvcUnsupported { cuda, msvc, oldest, newest, first_toolkit } => {
            let [msvc, oldest, newest] = [msvc, oldest, newest].map(format_msvc);
            text(format!("The nvcc of CUDA {cuda} rejects MSVC {msvc}. It accepts {oldest} to {newest}."))
                .with_fix(or_later_toolkit("Add an MSVC toolset in that range with the Visual Studio Installer.", first_toolkit))
        }
        GlibcTooOld { cuda, glibc, oldest } => {
            text(format!("NVIDIA supports CUDA {cuda} on glibc {oldest} and later, and this system has {glibc}."))
                .with_fix("Use an older toolkit, or a container.")
        }
        GlibcTooNew { cuda, glibc, newest, first_toolkit } => text(format!(
            "The headers of CUDA {cuda} compile with glibc up to {newest}, and this system has {glibc}. nvcc stops with “exception specification is incompatible”."
        )).with_fix(or_later_toolkit("Use conda-forge's toolkit, which has its own glibc headers, or a container.", first_toolkit)),
    }
}
