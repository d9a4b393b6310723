//! The guide to a cluster's CUDA modules.

mod compile;
mod selection;

pub(super) use compile::find_gcc_load_command;
pub(super) use selection::{CheckedModule, check_modules, report_unusable_modules, select_module};

use super::{
    context::GuideContext,
    hardware,
    model::{Guide, Step},
};
use crate::{
    input::site::{Name, Site},
    rules,
    types::{Finding, SetupFinding, Status, text::format_list},
};

pub(super) fn build_guide(context: &GuideContext) -> Guide {
    if let Some(failure) = hardware::check_shared_driver(context) {
        return Guide::new("No module works on this machine.", failure);
    }
    let modules = check_modules(context);
    let guide = match select_module(context, &modules) {
        Some(module) => build_load_guide(context, module),
        None => build_no_match_guide(context, &modules),
    };
    let guide = guide
        .with_findings(report_unusable_modules(&modules))
        .with_findings(context.request.site.iter().flat_map(|site| list_site_notes(context, site)))
        .with_settings(vec![
            context.build_toolkit_setting(modules.iter().filter_map(CheckedModule::cuda)),
        ]);
    Guide {
        candidates: modules.into_iter().rev().map(|module| module.candidate).collect(),
        ..guide
    }
}

/// For `modules` that are empty or do not include the requested toolkit.
fn build_no_match_guide(context: &GuideContext, modules: &[CheckedModule]) -> Guide {
    let request = context.request;
    let verdict = request
        .exact_toolkit()
        .map_or_default(|cuda| selection::check_module_toolkit(context, cuda));
    if let Some(toolkit) = request.install.toolkit.filter(|_| !modules.is_empty()) {
        return Guide::new(format!("There is no module for CUDA {toolkit}."), verdict)
            .with_findings([Finding::new(
                Status::Fails,
                SetupFinding::NoModuleForToolkit { toolkit },
            )]);
    }
    let list_step = Step::new("list", "List the CUDA modules")
        .with_description(
            "Under Lmod, module spider cuda also finds those that need another module first.",
        )
        .with_commands(["module avail 2>&1 | grep -i cuda"])
        .with_expected_output(
            "Names such as cuda/12.4.1. Give that output here, or a report made on a GPU node.",
        );
    Guide::new("Give the cluster's modules, or choose its profile.", verdict)
        .with_findings(rules::check_machine(context.catalog, context.machine).findings)
        .with_findings([selection::report_unknown_version(
            None,
            selection::find_usable_range(context),
        )])
        .with_steps([list_step])
}

fn build_load_guide(context: &GuideContext, module: &CheckedModule) -> Guide {
    let (name, verdict) = (&module.name, module.candidate.verdict.clone());
    let Some(load_step) = module.build_load_step() else {
        return Guide::new(
            format!("{name} does not work on this machine, and no other requested module does."),
            verdict,
        );
    };
    let list_step = Step::new("list", "List its versions")
        .with_commands([selection::format_module_command("avail", name)])
        .with_expected_output(
            "Its versions, with the default marked. To select one, add it to the name below.",
        );
    let show_step = Step::new("show", "Show its paths")
        .with_commands([selection::format_module_command("show", name)])
        .with_expected_output("The paths and variables that the module sets.");
    let mut steps = Vec::from_iter(module.cuda().is_none().then_some(list_step));
    steps.extend([load_step, show_step]);
    let cuda = module.cuda().or(context.request.exact_toolkit());
    steps.extend(compile::list_steps(
        context,
        cuda.and_then(|cuda| context.catalog.find_toolkit(cuda)),
    ));
    let partitions = context.request.site.iter().flat_map(|site| &site.partitions);
    let headline = match format_list(partitions.map(|partition| &partition.name), "or").as_str() {
        "" => format!("Load {name}."),
        partitions => format!("Load {name} for partition {partitions}."),
    };
    Guide::new(headline, verdict).with_steps(steps)
}

fn list_site_notes(context: &GuideContext, site: &Site) -> Vec<Finding> {
    let Site { profile, partitions } = site;
    let get_site_name = || profile.name.to_string();
    let mut notes = Vec::new();
    notes.extend(
        profile.notes.iter().map(|note| SetupFinding::SiteNote {
            site_name: get_site_name(),
            text: note.to_string(),
        }),
    );
    // The steps load the modules of the first partition.
    notes.extend(partitions.iter().filter(|it| it.load_first != partitions[0].load_first).map(
        |partition| {
            let modules = partition.load_first.iter().map(Name::to_string).collect();
            SetupFinding::PartitionModules { partition: partition.name.to_string(), modules }
        },
    ));
    if partitions.is_empty() && !context.machine.gpus.is_empty() {
        notes.push(SetupFinding::NoPartitionWithGpu { site_name: get_site_name() });
    }
    notes.extend(profile.source.iter().map(|source| SetupFinding::SiteSource {
        site_name: get_site_name(),
        source: source.to_string(),
    }));
    notes.into_iter().map(Finding::note).collect()
}
