//! Detects this machine. Each part is read on its own thread, so a failure or a timeout loses only
//! the facts of that part.

mod compilers;
pub mod driver;
mod files;
mod libraries;
mod modules;
mod python;
mod runner;
mod saved;
mod system;
mod toolkits;

use std::env;

use cudafit_core::{
    catalog::Catalog,
    input::report::{PackageFilter, Report, VARIABLES},
};
pub use driver::Depth;
use runner::Runner;
pub use saved::{read_limited, read_reports};

/// Reads only the facts that `report::machine_query` uses, which is faster than `read_report`.
pub fn read_machine_report(catalog: &Catalog) -> Report {
    let runner = Runner::new();
    let environment = runner.spawn_task("the Python environment", python::read_environment);
    let mut report = read_machine_facts(catalog, &runner, Depth::Query);
    report.environment = environment.join();
    report.problems.extend(runner.list_problems());
    report
}

/// Reads every fact, with real paths and names. See `Report::redacted`.
pub fn read_report(catalog: &Catalog, depth: Depth) -> Report {
    let runner = Runner::new();
    let filter = PackageFilter::new(catalog);
    let python = runner.spawn_task("the Python environment", move |runner| {
        python::read_environment_and_packages(runner, &filter)
    });
    let toolkits = runner.spawn_task("the toolkits", toolkits::read);
    let clang = runner.spawn_task("clang", compilers::read_clang_version);
    let modules = runner.spawn_task("the modules", modules::read);
    let libraries = runner.spawn_task("the system's libraries", libraries::list_off_search_path);

    let mut report = read_machine_facts(catalog, &runner, depth);
    (report.environment, report.packages) = python.join();
    report.toolkits = toolkits.join();
    report.compilers.clang = clang.join();
    report.modules = modules.join();
    libraries::extend_unique(&mut report.libraries, libraries.join());
    let read_variable =
        |name: &str| Some((name.into(), env::var_os(name)?.to_string_lossy().into()));
    report.variables = VARIABLES.into_iter().filter_map(read_variable).collect();
    report.problems.extend(runner.list_problems());
    report
}

fn read_machine_facts(catalog: &Catalog, runner: &Runner, depth: Depth) -> Report {
    let system = runner.spawn_task("the system's description", system::read);
    let compilers = runner.spawn_task("the host compiler", compilers::read_host_compiler);
    let libraries = runner.spawn_task("LD_LIBRARY_PATH", libraries::list_on_search_path);
    let driver = driver::read(catalog, runner, depth);
    Report {
        probe: Some(env!("CARGO_PKG_VERSION").into()),
        system: system.join(),
        compilers: compilers.join(),
        libraries: libraries.join(),
        ..driver
    }
}
