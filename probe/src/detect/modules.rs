//! A cluster's environment modules. `module` is a shell function, so this reads its files directly.

use std::{
    cell::LazyCell,
    env,
    fs::{self, File},
    io::Read,
    path::Path,
};

use cudafit_core::input::report::{Module, is_related_module};

use super::{
    Runner,
    files::{get_file_name, list_directories, list_names, read_text},
};

/// Keeps a link short enough to copy.
const MAX_MODULES: usize = 200;
/// A directory with more entries lists programs. One with fewer may list categories, as in
/// `compiler/gcc/13`, and is cheap to traverse.
const MAX_CATEGORIES: usize = 60;
const MAX_DEPTH: usize = 4;

pub fn read(runner: &Runner) -> Vec<Module> {
    let loaded = env::var("LOADEDMODULES").unwrap_or_default();
    let loaded = loaded.split(':').filter(|name| is_related(name));
    let mut modules: Vec<_> = loaded
        .map(|name| Module {
            name: name.into(),
            loaded: true,
            default: false,
            from: "LOADEDMODULES".into(),
        })
        .collect();
    let available = runner.spawn_task("MODULEPATH", |_| {
        list_directories("MODULEPATH")
            .iter()
            .flat_map(|directory| list_modules(directory, ""))
            .collect::<Vec<_>>()
    });
    for module in available.join() {
        match modules.iter().position(|known| known.name == module.name) {
            Some(index) => modules[index].default |= module.default,
            None if modules.len() < MAX_MODULES => modules.push(module),
            None => {}
        }
    }
    modules.sort_by(|a, b| a.name.cmp(&b.name));
    modules
}

/// The last part is a version, which may name CUDA too: `OpenMPI/4.1.5-CUDA-12.1.1`.
fn is_related(name: &str) -> bool {
    name.rsplit_once('/').map_or(name, |(program, _)| program).split('/').any(is_related_module)
}

/// Returns the modules in a directory, whose names all start with `prefix`.
fn list_modules(directory: &Path, prefix: &str) -> Vec<Module> {
    let mut entries = list_names(directory);
    entries.retain(|entry| {
        !entry.starts_with(['.', '#']) && entry != "default" && !entry.ends_with(['~', '#'])
    });
    let default = LazyCell::new(|| read_default_version(directory));
    let depth = prefix.matches('/').count();
    let may_be_category = depth == 0 && entries.len() <= MAX_CATEGORIES;
    let mut modules = Vec::new();
    for entry in entries {
        let version = entry.trim_end_matches(".lua");
        let name = format!("{prefix}{version}");
        let child_prefix = format!("{name}/");
        if !may_be_category && !is_related(&child_prefix) {
            continue;
        }
        if directory.join(&entry).is_dir() {
            modules.extend(if depth < MAX_DEPTH {
                list_modules(&directory.join(&entry), &child_prefix)
            } else {
                vec![]
            });
        } else if is_related(&name) && is_modulefile(&directory.join(&entry)) {
            let default = default.as_deref() == Some(version);
            modules.push(Module { name, loaded: false, default, from: "MODULEPATH".into() });
        }
    }
    modules
}

/// `module load` rejects a Tcl file that does not start with `#%Module`.
fn is_modulefile(path: &Path) -> bool {
    if get_file_name(path).ends_with(".lua") {
        return path.is_file();
    }
    let mut start = [0; 8];
    File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && start == *b"#%Module"
}

/// Checks the four ways to mark a default, in Lmod's order.
fn read_default_version(directory: &Path) -> Option<String> {
    if let Ok(link) = fs::read_link(directory.join("default")) {
        return Some(get_file_name(&link).trim_end_matches(".lua").into());
    }
    let parse_default = |line: &str| {
        let words = line.split(|c: char| c.is_whitespace() || "(),\"'".contains(c));
        match words.filter(|word| !word.is_empty()).collect::<Vec<_>>()[..] {
            ["set", "ModulesVersion", name, ..]
            | ["module-version" | "module_version", name, "default", ..] => {
                name.rsplit('/').next().map(String::from)
            }
            _ => None,
        }
    };
    let files = [".modulerc.lua", ".modulerc", ".version"];
    files.iter().find_map(|file| read_text(directory.join(file))?.lines().find_map(parse_default))
}
