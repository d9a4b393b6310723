//! The summary, the commands and the repair of a diagnosis.

mod input;
mod repair;
mod summary;

pub use input::summarize_input;
pub use repair::{Repair, write_repair};
pub use summary::format_summary;

use super::Shell;
use crate::types::{DiagnosisFinding, Finding, FindingKind, InspectionCommand, ProblemEffect};

/// Gives `finding` the command that its fix introduces, unless a table has supplied its commands.
pub fn add_inspection_command(finding: Finding, shell: Shell) -> Finding {
    let FindingKind::Diagnosis(kind) = &*finding.kind else { return finding };
    let command = match kind {
        DiagnosisFinding::MissingInput { command: Some(command), .. } => {
            format_inspection(*command).into()
        }
        DiagnosisFinding::ReportedProblem { effect, .. } if *effect != ProblemEffect::None => {
            format_inspection(InspectionCommand::NvidiaSmi).into()
        }
        DiagnosisFinding::NoPackageList => "python -m pip list".into(),
        DiagnosisFinding::UnverifiedWarning { check: Some(check), .. } => {
            shell.join(["python", "-c", check])
        }
        DiagnosisFinding::NoVisibleGpu { program: Some(program), .. } => Shell::Posix.join([
            "srun",
            "--gres=gpu:1",
            "--time=2",
            program,
            "probe",
            "-o",
            "gpu-node.json",
        ]),
        _ => return finding,
    };
    finding.with_commands(vec![command])
}

fn format_inspection(command: InspectionCommand) -> &'static str {
    match command {
        InspectionCommand::NvidiaSmi => "nvidia-smi",
        InspectionCommand::ListGpus => "nvidia-smi -L",
        InspectionCommand::ListPciDevices => "lspci -nn -d 10de:",
        InspectionCommand::ReadTegraRelease => "cat /etc/nv_tegra_release",
        InspectionCommand::ReadDeviceTreeModel => "cat /sys/firmware/devicetree/base/model",
    }
}
