//! Lines such as `PyTorch version: 2.8.0` and `jaxlib: 0.6.2`, from the frameworks' own reports.

use super::{
    report_builder::{ReportBuilder, create_package},
    text::Text,
    versions::is_package_version,
};
use crate::catalog::Catalog;

pub(super) fn read(catalog: &Catalog, text: &Text, builder: &mut ReportBuilder) {
    for (label, value) in text.fields() {
        let name = label.trim_suffix(" version");
        let Some(version) = value.words().next().filter(|word| is_package_version(word)) else {
            continue;
        };
        // An alias such as `onnx` is a package of its own.
        let mut frameworks = catalog.frameworks().iter();
        let found =
            frameworks.find(|it| it.name == name || it.packages.iter().any(|it| it == name));
        let Some(framework) = found else { continue };
        builder.has_framework_report = true;
        let name = if name == framework.name { &framework.packages[0] } else { name };
        let package = create_package(name, version, &format!("{}'s report", framework.title));
        let local_cuda = package.local_cuda();
        // A package list may omit the local part that the framework itself reports.
        let entry = builder.add_package(package);
        entry.cuda = entry.cuda.or(local_cuda);
        entry.cpu_only |= version.ends_with("+cpu");
    }
}
