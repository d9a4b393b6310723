//! Readers for files, directories and variables that can be absent.

use std::{
    env, fs,
    path::{Path, PathBuf},
};

/// Returns the path of a system file. `CUDAFIT_ROOT` names another system's `/`, mounted here.
pub fn get_system_path(path: &str) -> PathBuf {
    match get_path_variable("CUDAFIT_ROOT") {
        Some(root) => root.join(path.trim_start_matches('/')),
        None => path.into(),
    }
}

pub fn read_text(path: impl AsRef<Path>) -> Option<String> {
    Some(String::from_utf8_lossy(&fs::read(path).ok()?).trim().to_owned())
}

/// Returns the names in a directory, sorted.
pub fn list_names(directory: impl AsRef<Path>) -> Vec<String> {
    let entries = fs::read_dir(directory).into_iter().flatten().flatten();
    let mut names: Vec<_> = entries.flat_map(|entry| entry.file_name().into_string()).collect();
    names.sort_unstable();
    names
}

/// Returns the entries of `directory` whose names start with `prefix`.
pub fn list_with_prefix(directory: &Path, prefix: &str) -> Vec<PathBuf> {
    let names = list_names(directory).into_iter().filter(|name| name.starts_with(prefix));
    names.map(|name| directory.join(name)).collect()
}

pub fn get_file_name(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}

/// Returns the canonical path, or `path` itself if it cannot be resolved.
pub fn resolve_links(path: &Path) -> PathBuf {
    // Windows returns a form, `\\?\C:\`, that matches no other path.
    fs::canonicalize(path).ok().filter(|_| cfg!(unix)).unwrap_or_else(|| path.into())
}

pub fn format_path(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}

/// Returns the path in a variable that is set and not empty.
pub fn get_path_variable(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

/// Returns the absolute directories in a variable such as PATH.
pub fn list_directories(name: &str) -> Vec<PathBuf> {
    let value = env::var_os(name).unwrap_or_default();
    env::split_paths(&value).filter(|directory| directory.is_absolute()).collect()
}

/// Returns each program called `name` on PATH, in order.
pub fn find_programs(name: &str) -> impl Iterator<Item = PathBuf> {
    let path = env::join_paths(list_directories("PATH")).ok();
    which::which_in_global(name, path).into_iter().flatten()
}

/// Returns the value on the first line of the form `key = value`, without its quotes.
pub fn find_setting<'a>(text: &'a str, key: &str, separator: char) -> Option<&'a str> {
    let mut pairs = text.lines().filter_map(|line| line.split_once(separator));
    pairs.find(|pair| pair.0.trim() == key).map(|pair| pair.1.trim().trim_matches(['"', '\'']))
}

/// Returns the version that `text` starts with: `13.3.0` of `13.3.0-6ubuntu2`.
pub fn parse_leading_version(text: &str) -> Option<&str> {
    let version = text.split(|c: char| !c.is_ascii_digit() && c != '.').next()?;
    Some(version.trim_matches('.')).filter(|version| !version.is_empty())
}
