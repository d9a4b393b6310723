//! Finds the environment that `python` and `pip` would use.

use std::{
    env,
    path::{Path, PathBuf},
    process::Command,
};

use cudafit_core::{
    input::report::{Environment, EnvironmentKind, Fact},
    types::PythonVersion,
};

use super::conda;
use crate::detect::{
    Runner,
    files::{
        find_programs, find_setting, format_path, get_file_name, get_path_variable,
        list_directories, list_names, list_with_prefix, parse_leading_version, read_text,
        resolve_links,
    },
};

const VENV_CONFIG: &str = "pyvenv.cfg";

pub struct ActiveEnvironment {
    pub prefix: PathBuf,
    interpreter: PathBuf,
    kind: EnvironmentKind,
    from: &'static str,
}

impl ActiveEnvironment {
    pub fn find() -> Option<Self> {
        let path = list_directories("PATH");
        let get_path_index = |active: &Self| {
            let index =
                path.iter().position(|directory| Some(&**directory) == active.interpreter.parent());
            index.unwrap_or(usize::MAX)
        };
        // With both set, the one that was activated last is ahead on PATH.
        let named = ["VIRTUAL_ENV", "CONDA_PREFIX"].into_iter().filter_map(Self::from_variable);
        named.min_by_key(get_path_index).or_else(|| {
            let names = if cfg!(windows) { ["python", "python3"] } else { ["python3", "python"] };
            let on_path =
                names.into_iter().flat_map(find_programs).filter_map(Self::from_interpreter);
            on_path.into_iter().find(|active| !active.holds_only_cudafit())
        })
    }

    fn from_variable(name: &'static str) -> Option<Self> {
        let prefix = get_path_variable(name).filter(|prefix| prefix.is_dir())?;
        let is_conda = name == "CONDA_PREFIX";
        let interpreter = match (cfg!(windows), is_conda) {
            (false, _) => "bin/python",
            (true, true) => "python.exe",
            (true, false) => r"Scripts\python.exe",
        };
        let kind = if is_conda { EnvironmentKind::Conda } else { EnvironmentKind::Venv };
        Some(Self { interpreter: prefix.join(interpreter), prefix, kind, from: name })
    }

    fn from_interpreter(interpreter: PathBuf) -> Option<Self> {
        let interpreter = resolve_pyenv_shim(&interpreter).unwrap_or(interpreter);
        let directory = interpreter.parent()?;
        let prefix = if matches!(get_file_name(directory), "bin" | "Scripts") {
            directory.parent()?
        } else {
            directory
        };
        let kind = if prefix.join(VENV_CONFIG).exists() {
            EnvironmentKind::Venv
        } else if prefix.join(conda::METADATA_DIRECTORY).exists() {
            EnvironmentKind::Conda
        } else {
            EnvironmentKind::System
        };
        Some(Self { prefix: prefix.into(), interpreter, kind, from: "PATH" })
    }

    /// `uvx` and `pipx run` put an environment first on PATH that holds nothing but cudafit.
    fn holds_only_cudafit(&self) -> bool {
        let holds_probe =
            env::current_exe().is_ok_and(|exe| exe.starts_with(resolve_links(&self.prefix)));
        let is_other_package =
            |name: &String| name.ends_with(".dist-info") && !name.starts_with("cudafit-");
        self.kind == EnvironmentKind::Venv
            && holds_probe
            && !self
                .list_own_package_directories(None)
                .iter()
                .flat_map(list_names)
                .any(|name| is_other_package(&name))
    }

    pub fn describe(&self, runner: &Runner) -> Environment {
        let manager = match self.kind {
            EnvironmentKind::Conda => conda::find_manager(&self.prefix),
            EnvironmentKind::Venv => {
                let tool = if self.read_venv_setting("uv").is_some() { "uv" } else { "pip" };
                Some(Fact::new(tool.into(), VENV_CONFIG))
            }
            _ => None,
        };
        Environment {
            kind: Some(Fact::new(self.kind, self.from)),
            path: Some(format_path(&self.prefix)),
            python: self.read_python_from_files().or_else(|| self.query_python_version(runner)),
            manager,
            cuda_virtual_package: None,
        }
    }

    fn read_venv_setting(&self, key: &str) -> Option<String> {
        find_setting(&read_text(self.prefix.join(VENV_CONFIG))?, key, '=').map(String::from)
    }

    fn read_python_from_files(&self) -> Option<Fact<PythonVersion>> {
        let parse_fact =
            |text: &str, from| Some(Fact::new(parse_leading_version(text)?.parse().ok()?, from));
        let configured =
            self.read_venv_setting("version").or_else(|| self.read_venv_setting("version_info"));
        let parse_name = |path: &Path, from| {
            parse_fact(get_file_name(path).strip_prefix("python")?.trim_start_matches('-'), from)
        };
        (configured.and_then(|version| parse_fact(&version, VENV_CONFIG)))
            .or_else(|| parse_name(&resolve_links(&self.interpreter), "the interpreter's name"))
            .or_else(|| {
                let records =
                    list_with_prefix(&self.prefix.join(conda::METADATA_DIRECTORY), "python-");
                records.iter().find_map(|record| parse_name(record, conda::METADATA_DIRECTORY))
            })
    }

    fn query_python_version(&self, runner: &Runner) -> Option<Fact<PythonVersion>> {
        let banner = runner
            .spawn_process("python", Command::new(&self.interpreter).arg("--version"))?
            .next()?;
        let version = parse_leading_version(banner.strip_prefix("Python ")?)?.parse().ok()?;
        Some(Fact::new(version, "python --version"))
    }

    /// Returns the directories that `import` searches, in order.
    pub fn list_package_directories(
        &self,
        runner: &Runner,
        python: Option<PythonVersion>,
    ) -> Vec<PathBuf> {
        let includes = self.read_venv_setting("include-system-site-packages");
        let includes_system = self.kind == EnvironmentKind::Venv
            && includes.is_none_or(|it| it.eq_ignore_ascii_case("true"));
        let mut found = list_directories("PYTHONPATH");
        if self.kind == EnvironmentKind::System || includes_system {
            // These directories differ between distributions.
            let script = "import sys; print('\\n'.join(sys.path))";
            let mut command = Command::new(&self.interpreter);
            command.args(["-c", script]).env("PYTHONIOENCODING", "utf-8");
            let lines = runner.spawn_process("python", &mut command).into_iter().flatten();
            found.extend(
                lines.map(|line| PathBuf::from(line.trim_end())).filter(|it| it.is_absolute()),
            );
        } else if self.kind == EnvironmentKind::Conda {
            found.extend(python.and_then(get_user_site_directory));
        }
        for directory in self.list_own_package_directories(python) {
            let added = list_pth_directories(&directory);
            found.extend([directory].into_iter().chain(added));
        }
        found
    }

    /// Skips the directories of other Python versions, from which nothing is imported.
    fn list_own_package_directories(&self, python: Option<PythonVersion>) -> Vec<PathBuf> {
        let name = python.map_or("python3".into(), |python| format!("python{python}"));
        let mut libraries =
            ["lib64", "lib"].map(|lib| list_with_prefix(&self.prefix.join(lib), &name)).concat();
        libraries.extend(cfg!(windows).then(|| self.prefix.join("Lib")));
        let is_own = self.kind != EnvironmentKind::System;
        libraries
            .into_iter()
            .filter(|_| is_own)
            .map(|directory| directory.join("site-packages"))
            .collect()
    }
}

/// A line of a `.pth` file that names a directory adds it to those that are searched.
fn list_pth_directories(directory: &Path) -> Vec<PathBuf> {
    let files = list_names(directory).into_iter().filter(|name| name.ends_with(".pth"));
    let lists: Vec<String> = files.filter_map(|name| read_text(directory.join(name))).collect();
    let lines = lists.iter().flat_map(|list| list.lines());
    lines.map(|line| directory.join(line.trim_end())).filter(|added| added.is_dir()).collect()
}

/// Returns the interpreter that a pyenv shim would start, which takes the shim 0.3 s.
fn resolve_pyenv_shim(shim: &Path) -> Option<PathBuf> {
    let pyenv = shim.parent().filter(|directory| get_file_name(directory) == "shims")?.parent()?;
    let local = || {
        env::current_dir().ok()?.ancestors().find_map(|it| read_text(it.join(".python-version")))
    };
    let selected = env::var("PYENV_VERSION")
        .ok()
        .or_else(local)
        .or_else(|| read_text(pyenv.join("version")))?;
    let first = selected.split([':', '\n']).next()?.trim();
    Some(pyenv.join("versions").join(first).join("bin").join(get_file_name(shim)))
        .filter(|it| it.exists())
}

/// Returns the target of `pip install --user`, which precedes a conda environment's own packages.
fn get_user_site_directory(python: PythonVersion) -> Option<PathBuf> {
    let base = get_path_variable("PYTHONUSERBASE");
    let directory = if cfg!(windows) {
        let base = base.or_else(|| Some(get_path_variable("APPDATA")?.join("Python")))?;
        base.join(format!("Python{}{}", python.major, python.minor))
    } else {
        let base = base.or_else(|| Some(env::home_dir()?.join(".local")))?;
        base.join(format!("lib/python{python}"))
    };
    let is_enabled =
        get_path_variable("PYTHONNOUSERSITE").is_none_or(|value| value == Path::new("0"));
    is_enabled.then(|| directory.join("site-packages"))
}
