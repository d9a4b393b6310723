//! `conda info`, and its equivalents in mamba, micromamba and pixi.

use super::{
    report_builder::{ReportBuilder, set_if_absent},
    text::Text,
};
use crate::{catalog::Catalog, types::Platform};

const SOURCE: &str = "conda info";
const MANAGERS: [&str; 4] = ["pixi", "micromamba", "mamba", "conda"];

pub(super) fn read(_: &Catalog, text: &Text, builder: &mut ReportBuilder) {
    let all = text.all();
    let has_list = text.find_field("virtual packages").is_some();
    // Markdown removes the two underscores as emphasis.
    let find_virtual_package = |name: &str| {
        let words = all.lowercase.split([' ', ':', '[']);
        let mut entries = words.filter(|word| has_list || word.starts_with("__"));
        entries.find_map(|word| {
            let rest = word.trim_start_matches('_').strip_prefix(name)?.strip_prefix('=')?;
            rest.trim_start_matches('=').split_once('=').map(|(version, _)| version)
        })
    };
    let cuda = find_virtual_package("cuda").and_then(|version| version.parse().ok());
    let glibc = find_virtual_package("glibc").and_then(|version| version.parse().ok());
    let platform = text.find_field("platform").filter(|value| value.contains("-"));
    let windows = find_virtual_package("win").map(|_| Platform::Win64);
    builder.set_platform(platform.and_then(|value| value.text.parse().ok()).or(windows), SOURCE);

    let report = &mut builder.report;
    set_if_absent(&mut report.driver.cuda, cuda, SOURCE);
    set_if_absent(&mut report.system.glibc, glibc, SOURCE);
    let has_cuda = cuda.map(|_| true).or(is_list_complete(text).then_some(false));
    set_if_absent(&mut report.environment.cuda_virtual_package, has_cuda, SOURCE);
    let has_version = |name: &&str| text.find_field(&format!("{name} version")).is_some();
    set_if_absent(
        &mut report.environment.manager,
        MANAGERS.into_iter().find(has_version).map(Into::into),
        SOURCE,
    );
}

/// A truncated list can lack an existing `__cuda`.
fn is_list_complete(text: &Text) -> bool {
    let mut rest = text.fields().skip_while(|field| field.0 != "virtual packages").skip(1);
    rest.any(|field| !field.0.is_empty())
}
