//! The active conda or Python environment and its packages, none of which is imported.

mod active;
mod conda;
mod targets;
mod wheels;

use std::path::PathBuf;

use active::ActiveEnvironment;
use cudafit_core::input::report::{Environment, Package, PackageFilter};

use super::Runner;

/// A package, with the paths of its files.
struct InstalledPackage {
    package: Package,
    files: Vec<PathBuf>,
}

pub fn read_environment(runner: &Runner) -> Environment {
    ActiveEnvironment::find().map_or_default(|active| active.describe(runner))
}

pub fn read_environment_and_packages(
    runner: &Runner,
    filter: &PackageFilter,
) -> (Environment, Vec<Package>) {
    let Some(active) = ActiveEnvironment::find() else { return Default::default() };
    let environment = active.describe(runner);
    let mut installed = conda::list_packages(&active.prefix, filter);
    let python = environment.python.as_ref().map(|python| python.value);
    let directories = active.list_package_directories(runner, python);
    let wheels = wheels::list_packages(&directories, &active.prefix, &installed, filter);
    installed.extend(wheels);
    installed.sort_by_key(|it| it.package.name.to_ascii_lowercase());

    let target_tasks: Vec<_> =
        installed.iter().map(|it| targets::spawn_reader(runner, filter, &it.files)).collect();
    let packages = installed.into_iter().zip(target_tasks).map(|(installed, task)| Package {
        targets: task.and_then(|task| task.join()),
        ..installed.package
    });
    (environment, packages.collect())
}
