//! Writes a repair's commands, and describes it in the findings that it resolves.

use serde::Serialize;

use crate::{
    input::InstallRequest,
    render::{Plan, Shell},
    resolve::{
        Resolution,
        repair::{RepairAction, RepairPlan, RepairStep},
    },
    types::{
        Cause, Finding, Installer, Requirement,
        sentences::{join_sentences, remove_command_intro},
        text::format_list,
    },
};

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Repair {
    /// To be run in order. The first finding that they resolve has the same `commands`.
    pub commands: Vec<String>,
}

/// Adds `plan` to the fixes of `findings`. Returns `None` if it has no commands.
pub fn write_repair(
    plan: RepairPlan,
    findings: &mut [Finding],
    shell: Shell,
    render_plan: impl Fn(&InstallRequest, Resolution) -> Plan,
) -> Option<Repair> {
    for index in plan.deferred_indices {
        let commands = findings[index].commands.clone();
        extend_fix(
            &mut findings[index],
            "Add the GPU and driver to get the install command.",
            commands,
        );
    }
    let (mut indices, mut sentences, mut commands) = (Vec::new(), Vec::new(), Vec::new());
    for RepairStep { finding_indices, installer, removals, action } in plan.steps {
        let removal = (!removals.is_empty()).then(|| format_removal(shell, installer, &removals));
        match action {
            RepairAction::Restore(wheel) => {
                let fix = "Remove the CPU package, and reinstall the CUDA package.";
                findings[finding_indices[0]].replace_fix(fix.into(), Vec::new());
                commands
                    .extend(removal.into_iter().chain([format_restore(shell, installer, &wheel)]));
            }
            RepairAction::Install(request, resolution) => {
                let plan = render_plan(&request, *resolution);
                let requirements =
                    plan.verdict.findings.iter().filter(|it| it.cause() == Cause::MissingInput);
                sentences.extend(requirements.map(Finding::message));
                let (sentence, install) = describe_install(plan, installer, removal);
                sentences.push(sentence);
                commands.extend(install);
            }
        }
        indices.extend(finding_indices);
    }
    let mut description = join_sentences(sentences);
    if !commands.is_empty() && description.pop().is_some() {
        description.push(':');
    }
    indices.sort_unstable();
    let (first_index, other_indices) = indices.split_first()?;
    extend_fix(&mut findings[*first_index], &description, commands.clone());
    for index in other_indices {
        extend_fix(&mut findings[*index], "The repair above also resolves this.", Vec::new());
    }
    (!commands.is_empty()).then_some(Repair { commands })
}

/// Appends `sentence` to the fix of `finding`, and replaces its commands.
fn extend_fix(finding: &mut Finding, sentence: &str, commands: Vec<String>) {
    finding
        .replace_fix(join_sentences([&remove_command_intro(&finding.fix()), sentence]), commands);
}

/// Returns a sentence and the commands that apply `plan` in an environment of `installer`.
fn describe_install(
    plan: Plan,
    installer: Installer,
    removal: Option<String>,
) -> (String, Vec<String>) {
    let builds = format_list(plan.builds().iter().map(|build| build.to_label()), "and");
    if plan.installer != installer {
        let sentence = format!(
            "pip cannot install its CUDA libraries, so this creates a new environment with {builds}."
        );
        (sentence, plan.commands)
    } else if plan.needs_file {
        let sentence = format!(
            "Install {builds}. pixi reads its index only from the manifest, which Explore and cudafit advise --installer pixi --file write."
        );
        (sentence, Vec::new())
    } else {
        let sentence = format!("This installs {builds} in the active environment.");
        (sentence, removal.into_iter().chain(plan.repair).collect())
    }
}

fn format_removal(shell: Shell, installer: Installer, names: &[String]) -> String {
    let prefix: &[&str] = match installer {
        Installer::Pip => &["pip", "uninstall", "-y"],
        Installer::Uv => &["uv", "pip", "uninstall"],
        conda => &[conda.name(), "remove"],
    };
    shell.join(prefix.iter().copied().chain(names.iter().map(String::as_str)))
}

fn format_restore(shell: Shell, installer: Installer, wheel: &Requirement) -> String {
    let spec = wheel.to_string();
    match installer {
        Installer::Uv => shell.join(["uv", "pip", "install", "--reinstall", "--no-deps", &spec]),
        _ => shell.join(["pip", "install", "--force-reinstall", "--no-deps", &spec]),
    }
}
