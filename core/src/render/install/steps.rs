//! The steps before and after the install command.

use serde::Serialize;

use super::Install;
use crate::{catalog::Libraries, render::Shell, types::Installer};

const MINIFORGE: &str = "https://github.com/conda-forge/miniforge/releases/latest/download";
/// Windows' default execution policy runs no script. This allows local ones in this window only.
const ALLOW_SCRIPTS_IN_PROCESS: &str = "Set-ExecutionPolicy -Scope Process RemoteSigned -Force";
/// Allows the profile that activates conda environments. It runs in cmd and in PowerShell.
const ALLOW_SCRIPTS_FOR_USER: &str = r#"powershell -NoProfile -Command "Set-ExecutionPolicy -Scope CurrentUser RemoteSigned -Force""#;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Step {
    pub title: String,
    pub commands: Vec<String>,
    /// A page or download that the step needs.
    pub link: Option<String>,
}

impl Step {
    fn new(title: &str, commands: &[&str]) -> Self {
        let commands = commands.iter().map(ToString::to_string).collect();
        Self { title: title.into(), commands, link: None }
    }

    /// The step that links to the GitHub `repository` of `installer`.
    fn from_repository(installer: Installer, repository: &str) -> Self {
        let link = Some(format!("https://github.com/{repository}"));
        Self { link, ..Self::new(&format!("Install {installer}, if you do not have it"), &[]) }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Steps {
    pub before: Vec<Step>,
    /// Up to the check, which is the plan's `verify`.
    pub after: Vec<Step>,
}

impl Install<'_> {
    pub fn list_steps(&self) -> Steps {
        let installer = self.get_installer();
        let activate = format!("{installer} activate {}", self.format_environment_name());
        let activate = Step::new("Activate the environment", &[&activate]);
        let (mut before, mut after) = match installer {
            _ if !self.resolution.has_requirements() => return Steps::default(),
            Installer::Mamba | Installer::Conda => {
                (vec![self.get_miniforge_step()], vec![activate])
            }
            Installer::Micromamba => {
                let mut before =
                    vec![Step::from_repository(installer, "mamba-org/micromamba-releases")];
                before.extend((self.get_shell() == Shell::PowerShell).then(|| {
                    Step::new(
                        "Allow your PowerShell profile to run, and open a new PowerShell",
                        &[ALLOW_SCRIPTS_FOR_USER],
                    )
                }));
                (before, vec![activate])
            }
            Installer::Pixi => (
                vec![Step::from_repository(installer, "prefix-dev/pixi")],
                vec![Step::new("Enter the environment", &self.allow_script("pixi shell"))],
            ),
            Installer::Pip => (vec![self.get_venv_step()], Vec::new()),
            Installer::Uv => (
                vec![Step::from_repository(installer, "astral-sh/uv"), self.get_venv_step()],
                Vec::new(),
            ),
        };
        if self.needs_manifest() {
            before.push(Step::new("Save pixi.toml in a new directory, and change to it", &[]));
        }
        if self.needs_library_path() {
            let export = r#"export LD_LIBRARY_PATH="$CONDA_PREFIX/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}""#;
            after
                .push(Step::new("Let the wheels find the environment's CUDA libraries", &[export]));
        }
        Steps { before, after }
    }

    /// Whether a wheel loads libraries of the conda environment, which it does not search by default.
    fn needs_library_path(&self) -> bool {
        let mut builds = self.resolution.builds.iter();
        self.get_shell() == Shell::Posix
            && !self.resolution.conda.is_empty()
            && builds.any(|build| build.is_wheel() && build.libraries == Libraries::System)
    }

    /// Returns `command`, which runs a script, after whatever the shell needs to allow that.
    fn allow_script<'a>(&self, command: &'a str) -> Vec<&'a str> {
        match self.get_shell() {
            Shell::Posix => vec![command],
            Shell::PowerShell => vec![ALLOW_SCRIPTS_IN_PROCESS, command],
        }
    }

    fn get_miniforge_step(&self) -> Step {
        if self.get_shell() == Shell::Posix {
            let download =
                format!(r#"curl -L -O "{MINIFORGE}/Miniforge3-$(uname)-$(uname -m).sh""#);
            return Step::new(
                "Install Miniforge if you do not have it, let it set up your shell, and open a new terminal",
                &[&download, r#"bash "Miniforge3-$(uname)-$(uname -m).sh""#],
            );
        }
        let init = match self.get_installer() {
            Installer::Conda => "conda init powershell",
            _ => "mamba shell init --shell powershell",
        };
        let title = "Install Miniforge if you do not have it, run these in its Miniforge Prompt, and open a new PowerShell";
        let link = Some(format!("{MINIFORGE}/Miniforge3-Windows-x86_64.exe"));
        Step { link, ..Step::new(title, &[init, ALLOW_SCRIPTS_FOR_USER]) }
    }

    fn get_venv_step(&self) -> Step {
        let python = self.machine.python;
        let (interpreter, activate) = match self.get_shell() {
            Shell::Posix => (
                python.map_or("python3".into(), |it| format!("python{it}")),
                "source .venv/bin/activate",
            ),
            Shell::PowerShell => (
                python.map_or("py".into(), |it| format!("py -{it}")),
                r".venv\Scripts\Activate.ps1",
            ),
        };
        let create = match self.get_installer() {
            Installer::Uv => {
                self.get_python().map_or("uv venv".into(), |it| format!("uv venv --python {it}"))
            }
            _ => format!("{interpreter} -m venv .venv"),
        };
        let mut commands = [vec![create.as_str()], self.allow_script(activate)].concat();
        if self.get_installer() == Installer::Pip && !self.resolution.indexed.is_empty() {
            // The pip that many Pythons include discards wheels whose names an index spells differently.
            commands.push("python -m pip install --upgrade pip");
        }
        Step::new("Create a virtual environment", &commands)
    }
}
