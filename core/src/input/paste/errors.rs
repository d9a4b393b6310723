//! Error messages and warnings, and the facts about the machine that they state.

use super::{
    error_shapes,
    messages::{self, MessageMatch},
    report_builder::{ReportBuilder, create_gpu, create_package, set_if_absent},
    text::Text,
};
use crate::{
    catalog::{
        Catalog,
        diagnosis::messages::{Detail, MessageKind},
    },
    input::report::{Fact, Gpu, Problem},
    types::Target,
};

const SOURCE: &str = Problem::PASTED_MESSAGE;

pub(super) fn read(catalog: &Catalog, text: &Text, builder: &mut ReportBuilder) {
    let mut matches = messages::find_in_text(catalog, text);
    let unexplained = error_shapes::find_unexplained(text, &matches);
    if matches.iter().any(|found| found.message.kind == MessageKind::Error) {
        matches.retain(|found| found.message.kind != MessageKind::Symptom);
    }
    for found in &matches {
        read_machine(found, builder);
        read_build(catalog, found, builder);
    }
    for message in matches.into_iter().map(|found| found.quote_with_details).chain(unexplained) {
        builder.add_problem(message, SOURCE);
    }
}

fn read_machine(found: &MessageMatch, builder: &mut ReportBuilder) {
    let facts = &mut builder.report.driver;
    set_if_absent(&mut facts.version, found.parse_detail(Detail::Driver), SOURCE);
    set_if_absent(&mut facts.library, found.parse_detail(Detail::Library), SOURCE);
    set_if_absent(&mut facts.cuda, found.parse_max_cuda(), SOURCE);
    builder.set_nvcc(found.parse_detail(Detail::Nvcc), SOURCE);
    let named = create_gpu(found.get_detail(Detail::Gpu).unwrap_or_default(), SOURCE);
    let gpu = Gpu { compute_capability: found.parse_capability(Detail::Capability), ..named };
    if gpu.name.is_some() || gpu.compute_capability.is_some() {
        builder.add_gpu_list([((), gpu)]);
    }
}

/// Reads the build of the framework that printed the message. Its version can remain unknown.
fn read_build(catalog: &Catalog, found: &MessageMatch, builder: &mut ReportBuilder) {
    let name = found.message.framework.as_ref();
    let Some(framework) = name.and_then(|name| catalog.find_framework(name)) else { return };
    let (version, cuda, targets) =
        (found.get_detail(Detail::Version), found.parse_detail(Detail::Cuda), parse_targets(found));
    if version.is_none() && cuda.is_none() && targets.is_none() {
        return;
    }
    if version.is_some() || builder.find_package(&framework.packages).is_none() {
        builder.add_package(create_package(
            &framework.packages[0],
            version.unwrap_or_default(),
            SOURCE,
        ));
    }
    if let Some(package) = builder.find_package(&framework.packages) {
        package.cuda = package.cuda.or(cuda);
        package.targets = package.targets.take().or(targets.map(|it| Fact::new(it, SOURCE)));
    }
}

fn parse_targets(found: &MessageMatch) -> Option<Vec<Target>> {
    let names = found.get_detail(Detail::Targets)?.to_ascii_lowercase();
    names.split_whitespace().map(|target| target.parse().ok()).collect()
}
