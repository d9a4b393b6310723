//! The packages that pip and uv installed, from their `.dist-info` directories.

use std::{
    cmp::Reverse,
    path::{Path, PathBuf},
};

use cudafit_core::input::report::{Package, PackageFilter};

use super::InstalledPackage;
use crate::detect::files::{find_setting, list_names, read_text, resolve_links};

/// Returns the first package of each name in `directories`, as `import` finds it, except those that
/// conda has recorded in `prefix`.
pub(super) fn list_packages(
    directories: &[PathBuf],
    prefix: &Path,
    from_conda: &[InstalledPackage],
    filter: &PackageFilter,
) -> Vec<InstalledPackage> {
    let mut seen = Vec::new();
    let mut found = Vec::new();
    for directory in directories {
        for entry in list_related_records(directory, filter) {
            let Some((name, version)) = parse_record_name(&entry) else { continue };
            if seen.contains(&name.to_ascii_lowercase()) {
                continue;
            }
            seen.push(name.to_ascii_lowercase());
            let info = directory.join(&entry);
            let installer = read_text(info.join("INSTALLER")).filter(|name| !name.is_empty());
            if !belongs_to_conda(&info, installer.as_deref(), prefix, from_conda) {
                let package =
                    Package { installer, ..describe_package(directory, &info, name, version) };
                found.push(InstalledPackage {
                    files: list_shared_libraries(directory, &info),
                    package,
                });
            }
        }
    }
    found
}

/// Newest first, since an install can leave the record of the version that it overwrote. An
/// interrupted pip leaves one whose name starts with `~`.
fn list_related_records(directory: &Path, filter: &PackageFilter) -> Vec<String> {
    let mut records = list_names(directory);
    records.retain(|entry| {
        !entry.starts_with('~')
            && parse_record_name(entry).is_some_and(|it| filter.is_related(it.0))
    });
    let get_modified_time =
        |entry: &String| directory.join(entry).metadata().and_then(|it| it.modified()).ok();
    records.sort_by_cached_key(|entry| Reverse(get_modified_time(entry)));
    records
}

/// Reads `torch-2.11.0.dist-info` and `torch-1.11.0-py3.9.egg-info`.
fn parse_record_name(entry: &str) -> Option<(&str, &str)> {
    let stem = entry.strip_suffix(".dist-info").or(entry.strip_suffix(".egg-info"))?;
    let mut parts = stem.split('-');
    parts.next().zip(parts.next())
}

/// Where pip has overwritten a conda package, both are reported. A venv or PYTHONPATH can lead to
/// the packages of another conda environment, which only their metadata shows.
fn belongs_to_conda(
    info: &Path,
    installer: Option<&str>,
    prefix: &Path,
    from_conda: &[InstalledPackage],
) -> bool {
    let mut files = from_conda.iter().flat_map(|installed| &installed.files);
    installer == Some("conda") && resolve_links(info).starts_with(resolve_links(prefix))
        || installer.is_none() && files.any(|file| file.starts_with(info))
}

fn describe_package(directory: &Path, info: &Path, name: &str, version: &str) -> Package {
    let metadata = read_text(info.join("METADATA")).unwrap_or_default();
    let get_field = |key| find_setting(&metadata, key, ':');
    let script = read_text(directory.join(name).join("version.py")).unwrap_or_default();
    let built_with = find_cuda_setting(&script);
    Package {
        name: get_field("Name").unwrap_or(name).into(),
        version: get_field("Version").unwrap_or(version).into(),
        cuda: built_with.and_then(|cuda| cuda.parse().ok()),
        cpu_only: built_with == Some("None"),
        from: "dist-info".into(),
        ..Package::default()
    }
}

/// A package's `version.py` may have the line `cuda: Optional[str] = '13.0'`, or `cuda = None`.
fn find_cuda_setting(script: &str) -> Option<&str> {
    find_setting(script, "cuda: Optional[str]", '=').or_else(|| find_setting(script, "cuda", '='))
}

/// Returns the package's shared libraries from the `path,hash,size` lines of its RECORD.
fn list_shared_libraries(directory: &Path, info: &Path) -> Vec<PathBuf> {
    let record = read_text(info.join("RECORD")).unwrap_or_default();
    let paths = record.lines().filter_map(|line| line.split(',').next());
    let is_library = |path: &&str| [".so", ".dll", ".pyd"].iter().any(|kind| path.contains(kind));
    paths.filter(is_library).map(|path| directory.join(path)).collect()
}
