//! The installed CUDA toolkits.

use std::{
    env,
    path::{Path, PathBuf},
    process::Command,
};

use cudafit_core::{input::report::Toolkit, types::CudaVersion};

use super::{
    Runner,
    files::{
        find_programs, format_path, get_file_name, get_path_variable, get_system_path,
        list_with_prefix, parse_leading_version, read_text, resolve_links,
    },
};

/// Returns the toolkits on PATH in order, followed by the others.
pub fn read(runner: &Runner) -> Vec<Toolkit> {
    let on_path =
        find_programs("nvcc").enumerate().map(|(index, nvcc)| (find_root(&nvcc), nvcc, index == 0));
    let off_path = list_standard_roots()
        .into_iter()
        .map(|root| (resolve_links(&root), root.join("bin/nvcc"), false));
    let mut seen = Vec::new();
    let mut tasks = Vec::new();
    for (root, nvcc, first_on_path) in on_path.chain(off_path) {
        if !seen.contains(&root) {
            seen.push(root.clone());
            tasks.push(runner.spawn_task("a toolkit", move |runner| {
                read_toolkit(runner, &root, &nvcc, first_on_path)
            }));
        }
    }
    tasks.into_iter().filter_map(|task| task.join()).collect()
}

/// Returns the directory above nvcc's `bin`. Does not follow a link to ccache.
fn find_root(nvcc: &Path) -> PathBuf {
    let real = resolve_links(nvcc);
    let nvcc = if get_file_name(&real) == get_file_name(nvcc) { &real } else { nvcc };
    nvcc.ancestors().nth(2).unwrap_or(nvcc).into()
}

fn list_standard_roots() -> Vec<PathBuf> {
    let root_variables = ["CUDA_HOME", "CUDA_PATH", "CUDA_ROOT", "CONDA_PREFIX"];
    let mut roots: Vec<_> = root_variables.into_iter().filter_map(get_path_variable).collect();
    // The Windows installer sets a variable for each version.
    let versions =
        env::vars_os().filter(|(name, _)| name.to_string_lossy().starts_with("CUDA_PATH_V"));
    roots.extend(versions.map(|(_, root)| root.into()));
    for directory in ["/usr/local", "/opt"] {
        roots.extend(list_with_prefix(&get_system_path(directory), "cuda"));
    }
    roots.retain(|root| root.is_absolute());
    roots
}

fn read_toolkit(runner: &Runner, root: &Path, nvcc: &Path, first_on_path: bool) -> Option<Toolkit> {
    let found = (read_nvcc_version(runner, nvcc).zip(Some("nvcc --version")))
        .or_else(|| read_json_manifest(root).zip(Some("version.json")))
        .or_else(|| read_text_manifest(root).zip(Some("version.txt")));
    let (version, from) = found.unzip();
    (version.is_some() || first_on_path).then(|| Toolkit {
        cuda: version.as_deref().and_then(parse_cuda_version),
        version,
        path: Some(format_path(root)),
        first_on_path,
        from: from.unwrap_or("PATH").into(),
    })
}

/// `version.json` can have a date for its third part.
fn parse_cuda_version(version: &str) -> Option<CudaVersion> {
    let mut parts = version.split('.').map(str::parse);
    Some(CudaVersion::new(parts.next()?.ok()?, parts.next()?.ok()?))
}

/// Reads `Cuda compilation tools, release 13.0, V13.0.88`.
fn read_nvcc_version(runner: &Runner, nvcc: &Path) -> Option<String> {
    let mut lines = runner.spawn_process("nvcc", Command::new(nvcc).arg("--version"))?;
    lines.find_map(|line| parse_leading_version(line.split_once(", V")?.1).map(String::from))
}

fn read_json_manifest(root: &Path) -> Option<String> {
    let manifest: serde_json::Value =
        serde_json::from_str(&read_text(root.join("version.json"))?).ok()?;
    parse_leading_version(manifest["cuda"]["version"].as_str()?).map(String::from)
}

fn read_text_manifest(root: &Path) -> Option<String> {
    parse_leading_version(read_text(root.join("version.txt"))?.strip_prefix("CUDA Version ")?)
        .map(String::from)
}
