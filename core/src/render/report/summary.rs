//! The facts of a report as lines of text.

use crate::{
    catalog::Catalog,
    input::report::{
        Compilers, DriverFacts, Environment, Fact, Gpu, KernelModule, Library, LibraryLocation,
        Module, Package, Report, Toolkit,
    },
};

/// A heading and its lines.
pub type SummarySection = (&'static str, Vec<String>);

/// Returns the sections of `report` that are not empty.
pub fn summarize_report(catalog: &Catalog, report: &Report) -> Vec<SummarySection> {
    let variables = report.variables.iter().map(|(name, value)| format!("{name}={value}"));
    let mut sections = vec![
        ("GPUs", report.gpus.iter().map(format_gpu).collect()),
        ("Driver", format_driver(&report.driver)),
        ("System", vec![format_system(catalog, report)]),
        ("Toolkits", report.toolkits.iter().map(format_toolkit).collect()),
        ("Compilers", vec![format_compilers(&report.compilers)]),
        ("Libraries", report.libraries.iter().map(format_library).collect()),
        ("Variables", variables.collect()),
        ("Python", vec![format_environment(&report.environment)]),
        ("Packages", report.packages.iter().map(format_package).collect()),
        ("Modules", vec![format_modules(&report.modules)]),
        ("Problems", report.problems.iter().map(|problem| problem.message.clone()).collect()),
    ];
    sections.retain(|(_, lines)| lines.iter().any(|line| !line.is_empty()));
    // After a line break, the rest of a value could be mistaken for a finding or a command.
    for line in sections.iter_mut().flat_map(|(_, lines)| lines) {
        *line = line.replace(char::is_control, " ");
    }
    sections
}

fn format_driver(driver: &DriverFacts) -> Vec<String> {
    let kernel_module = driver.kernel_module.as_ref().and_then(|module| match module.value {
        KernelModule::Open => Some("open kernel module".into()),
        KernelModule::Proprietary => Some("proprietary kernel module".into()),
        KernelModule::Nouveau => Some("Nouveau".into()),
        KernelModule::Other => None,
    });
    let first_line = join_parts([
        format_fact("", &driver.version),
        kernel_module,
        format_fact("libraries ", &driver.library),
        format_fact("up to CUDA ", &driver.cuda),
    ]);
    let compat = format_fact("through the forward-compatibility package for ", &driver.compat);
    [first_line].into_iter().chain(compat).collect()
}

fn format_system(catalog: &Catalog, report: &Report) -> String {
    let system = &report.system;
    join_parts([
        system.platform.as_ref().map(|platform| platform.value.title().into()),
        format_fact("", &system.os),
        format_fact("glibc ", &system.glibc),
        report.find_jetpack(catalog).map(|jetpack| format!("JetPack {jetpack}")),
        format_fact("L4T ", &system.l4t),
        format_fact("in a container: ", &system.container),
    ])
}

fn format_compilers(Compilers { gcc, clang, msvc }: &Compilers) -> String {
    join_parts([format_fact("gcc ", gcc), format_fact("clang ", clang), format_fact("MSVC ", msvc)])
}

fn format_environment(environment: &Environment) -> String {
    join_parts([format_fact("", &environment.python), environment.path.clone()])
}

fn format_modules(modules: &[Module]) -> String {
    join_parts(modules.iter().map(|module| {
        Some(format!("{}{}", module.name, if module.loaded { " (loaded)" } else { "" }))
    }))
}

fn format_gpu(gpu: &Gpu) -> String {
    join_parts([
        gpu.name.clone().or(gpu.pci_id.as_ref().map(|id| format!("PCI device {id}"))),
        gpu.compute_capability.map(|capability| format!("compute capability {capability}")),
        gpu.memory.map(|bytes| format!("{} MiB", bytes >> 20)),
        (gpu.mig == Some(true)).then(|| "MIG on".into()),
        gpu.launch.as_ref().map(|launch| match (launch.passed, &launch.error) {
            (true, _) => "launch passed".into(),
            (false, Some(error)) => format!("launch failed: {error}"),
            (false, None) => "launch failed".into(),
        }),
    ])
}

fn format_toolkit(toolkit: &Toolkit) -> String {
    join_parts([
        toolkit.version.clone().or(toolkit.cuda.map(|cuda| cuda.to_string())),
        toolkit.path.clone(),
        toolkit.first_on_path.then(|| "first on PATH".into()),
    ])
}

fn format_library(library: &Library) -> String {
    let version = library.version.as_deref().unwrap_or("of unknown version");
    let is_on_search_path = library.place == LibraryLocation::SearchPath;
    join_parts([
        Some(format!("{} {version}", library.name)),
        library.path.clone(),
        is_on_search_path.then(|| "on the loader's search path".into()),
    ])
}

fn format_package(package: &Package) -> String {
    join_parts([
        Some(format!("{} {}", package.name, package.version)),
        package.build.clone(),
        package.channel.clone(),
        package.cuda.map(|cuda| format!("built with CUDA {cuda}")),
        package.cpu_only.then(|| "built without CUDA".into()),
        package.targets.as_ref().map(|targets| {
            targets.value.iter().map(ToString::to_string).collect::<Vec<_>>().join(" ")
        }),
    ])
}

fn format_fact<T: ToString>(label: &str, fact: &Option<Fact<T>>) -> Option<String> {
    fact.as_ref().map(|fact| label.to_owned() + &fact.value.to_string())
}

fn join_parts(parts: impl IntoIterator<Item = Option<String>>) -> String {
    parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}
