//! The CUDA libraries that the loader can find outside wheels.

use std::{
    env,
    path::{Path, PathBuf},
    process::Command,
};

use cudafit_core::input::report::{LIBRARIES, Library, LibraryLocation};

use super::{
    Runner,
    files::{
        format_path, get_file_name, get_path_variable, get_system_path, list_directories,
        list_names, parse_leading_version, read_text, resolve_links,
    },
};

/// The libraries that are reported even where they cannot shadow a wheel's copy.
const LOADED_BY_NAME: [&str; 2] = ["cudnn", "cudart"];

/// Returns the libraries that LD_PRELOAD and LD_LIBRARY_PATH put ahead of a wheel's own copies.
pub fn list_on_search_path(_: &Runner) -> Vec<Library> {
    let get_location = |path: &Path| {
        let mut environments =
            ["VIRTUAL_ENV", "CONDA_PREFIX"].into_iter().filter_map(get_path_variable);
        let own = environments.any(|prefix| path.starts_with(prefix));
        let in_wheel = path.iter().any(|part| part == "site-packages" || part == "dist-packages");
        if own || in_wheel { LibraryLocation::Environment } else { LibraryLocation::SearchPath }
    };
    let preloaded = env::var("LD_PRELOAD").unwrap_or_default();
    let preloaded = preloaded.split([':', ' ']).map(Path::new);
    let mut found = Vec::new();
    extend_unique(
        &mut found,
        preloaded.filter_map(|path| describe_library(path, get_location(path), "LD_PRELOAD")),
    );
    let searched = env::var("LD_LIBRARY_PATH").unwrap_or_default();
    for directory in searched.split([':', ';']).map(Path::new).filter(|it| it.is_absolute()) {
        extend_unique(
            &mut found,
            list_in_directory(directory, get_location(directory), "LD_LIBRARY_PATH"),
        );
    }
    found
}

/// Returns the libraries of the conda environment and the system.
pub fn list_off_search_path(runner: &Runner) -> Vec<Library> {
    let conda = get_path_variable("CONDA_PREFIX")
        .map(|prefix| prefix.join(if cfg!(windows) { r"Library\bin" } else { "lib" }));
    let mut found: Vec<_> = conda
        .iter()
        .flat_map(|lib| list_in_directory(lib, LibraryLocation::Environment, "CONDA_PREFIX"))
        .collect();
    let (system, from) = if cfg!(windows) {
        (list_directories("PATH"), "PATH")
    } else {
        (list_default_directories(), "ld.so")
    };
    if !cfg!(windows) {
        found.extend(
            list_cached_paths(runner)
                .filter_map(|path| describe_library(&path, LibraryLocation::System, from)),
        );
    }
    found.extend(
        system
            .iter()
            .flat_map(|directory| list_in_directory(directory, LibraryLocation::System, from)),
    );
    found.retain(|library| LOADED_BY_NAME.contains(&&library.name[..]));
    found
}

/// Adds each of `candidates` whose name and major version are not in `found`.
pub fn extend_unique(found: &mut Vec<Library>, candidates: impl IntoIterator<Item = Library>) {
    fn get_soname(library: &Library) -> (&str, Option<&str>) {
        (&library.name, library.version.as_ref().and_then(|version| version.split('.').next()))
    }
    for library in candidates {
        if !found.iter().any(|earlier| get_soname(earlier) == get_soname(&library)) {
            found.push(library);
        }
    }
}

/// The loader reads this cache, and never the ld.so.conf from which it is made.
fn list_cached_paths(runner: &Runner) -> impl Iterator<Item = PathBuf> {
    let mut ldconfig = Command::new("/sbin/ldconfig");
    ldconfig.args(["-p", "-C"]).arg(get_system_path("/etc/ld.so.cache"));
    let lines = runner.spawn_process("ldconfig", &mut ldconfig).into_iter().flatten();
    lines.filter_map(|line| Some(get_system_path(line.split_once(" => ")?.1)))
}

/// Returns the directories that the loader searches after its cache.
fn list_default_directories() -> Vec<PathBuf> {
    let multiarch = format!("/usr/lib/{}-linux-gnu", env::consts::ARCH);
    [&multiarch, "/usr/lib64", "/usr/lib"].map(get_system_path).into()
}

/// Programs request `libcudnn.so.9` or `libcudart.so.11.0`. A file with a longer version is loaded
/// only through such a link.
fn list_in_directory(directory: &Path, location: LibraryLocation, from: &str) -> Vec<Library> {
    let is_soname =
        |name: &String| parse_file_name(name).is_some_and(|it| it.1.split('.').count() <= 2);
    let names = list_names(directory).into_iter().filter(is_soname);
    names.filter_map(|name| describe_library(&directory.join(name), location, from)).collect()
}

fn describe_library(path: &Path, location: LibraryLocation, from: &str) -> Option<Library> {
    let (name, short) = parse_file_name(get_file_name(path)).filter(|_| path.exists())?;
    let real = resolve_links(path);
    let mut version = parse_file_name(get_file_name(&real)).map_or(short, |(_, full)| full);
    if name == "cudnn" && !version.contains('.') {
        version = read_cudnn_header(&real, &version).unwrap_or(version);
    }
    let (version, path) = (Some(version), Some(format_path(path)));
    Some(Library { name: name.into(), version, path, place: location, from: from.into() })
}

/// Reads `libcudnn.so.9.14.0` and `cudnn64_9.dll`.
fn parse_file_name(file: &str) -> Option<(&'static str, String)> {
    let (name, rest) = match file.strip_suffix(".dll") {
        Some(stem) => stem.split_once("64_")?,
        None => file.strip_prefix("lib")?.split_once(".so.")?,
    };
    let version = match parse_leading_version(rest)? {
        // Up to CUDA 11 a DLL's name concatenates major and minor: cudart64_92, cudart64_110.
        digits
            if file.ends_with(".dll") && digits.parse::<u16>().is_ok_and(|digits| digits >= 80) =>
        {
            let (major, minor) = digits.split_at(digits.len() - 1);
            format!("{major}.{minor}")
        }
        version => version.into(),
    };
    Some((LIBRARIES.into_iter().find(|known| *known == name)?, version))
}

/// Returns cuDNN's full version from the header that comes with a library named by its major alone.
fn read_cudnn_header(library: &Path, major: &str) -> Option<String> {
    let header = read_text(library.ancestors().nth(2)?.join("include/cudnn_version.h"))?;
    let find_macro = |name: &str| {
        let rest = header.split_once(&format!("#define CUDNN_{name} "))?.1;
        parse_leading_version(rest.trim_start())
    };
    let parts = [find_macro("MAJOR")?, find_macro("MINOR")?, find_macro("PATCHLEVEL")?];
    (parts[0] == major).then(|| parts.join("."))
}

#[cfg(test)]
mod tests {
    use super::parse_file_name;

    #[test]
    fn parses_version_in_dll_name() {
        let version = |number| parse_file_name(&format!("cudart64_{number}.dll")).unwrap().1;
        assert_eq!([80, 92, 101, 110, 12].map(version), ["8.0", "9.2", "10.1", "11.0", "12"]);
    }
}
