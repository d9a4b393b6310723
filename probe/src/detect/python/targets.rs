//! The GPU code in an installed framework.

use std::{fs::File, path::Path};

use cudafit_core::{
    input::{
        binary,
        report::{Fact, PackageFilter},
    },
    types::Target,
};
use memmap2::Mmap;

use crate::detect::{Runner, files::get_file_name, runner::Task};

type Targets = Option<Fact<Vec<Target>>>;

/// Starts reading the file that holds a package's kernels, if it has one. On a cold network disk
/// this can time out, which loses only the targets.
pub fn spawn_reader(
    runner: &Runner,
    filter: &PackageFilter,
    files: &[impl AsRef<Path>],
) -> Option<Task<Targets>> {
    let path =
        files.iter().map(AsRef::as_ref).find(|path| filter.is_kernel_file(get_file_name(path)))?;
    let owned = path.to_owned();
    Some(runner.spawn_task(get_file_name(path), move |_| read_targets(&owned)))
}

fn read_targets(path: &Path) -> Targets {
    // SAFETY: installers replace a library with a new file; they do not rewrite it in place.
    let bytes = unsafe { Mmap::map(&File::open(path).ok()?) }.ok()?;
    let targets = binary::read_library(&bytes).ok()?.code.coverage();
    (!targets.is_empty()).then(|| Fact::new(targets, get_file_name(path)))
}
