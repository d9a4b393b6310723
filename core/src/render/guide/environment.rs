//! The commands that set environment variables, in each shell's syntax.

use super::{linux, model::Step};
use crate::{
    input::setup::ShellDialect,
    types::{CudaVersion, Platform},
};

/// From this major, conda-forge keeps the toolkit's files under `targets/`.
const FIRST_SPLIT_CONDA_MAJOR: u16 = 12;

/// A path that cudafit writes itself. It never contains user input.
#[derive(Clone, Copy)]
pub(super) enum Directory<'a> {
    Absolute(&'a str),
    /// Relative to the active conda environment.
    InConda(&'a str),
}

impl ShellDialect {
    /// Returns `directory` for use between double quotes.
    fn format_path(self, directory: Directory) -> String {
        match directory {
            Directory::Absolute(path) => path.into(),
            Directory::InConda(path) if self == Self::PowerShell => {
                format!("$env:CONDA_PREFIX{path}")
            }
            Directory::InConda(path) => format!("$CONDA_PREFIX{path}"),
        }
    }

    fn format_assignment(self, name: &str, directory: Directory) -> String {
        let path = self.format_path(directory);
        match self {
            Self::Bash | Self::Zsh => format!(r#"export {name}="{path}""#),
            Self::Fish => format!(r#"set -gx {name} "{path}""#),
            Self::PowerShell => format!(r#"$env:{name} = "{path}""#),
        }
    }

    /// The command never leaves an empty entry, which would mean the current directory.
    pub(super) fn format_prepend(self, name: &str, directory: Directory) -> String {
        let path = self.format_path(directory);
        match self {
            Self::Bash | Self::Zsh => format!(r#"export {name}="{path}${{{name}:+:${name}}}""#),
            Self::Fish => format!(r#"set -gx {name} "{path}" (string match -v '' -- '' ${name})"#),
            Self::PowerShell => {
                format!(
                    r#"$env:{name} = ("{path}", "$env:{name}" -ne "") -join [IO.Path]::PathSeparator"#
                )
            }
        }
    }

    fn describe_persistence(self, platform: Platform) -> String {
        let file = match self {
            // The default execution policy of Windows does not run a profile.
            _ if platform == Platform::Win64 => {
                return "These variables apply only to this window. To keep them, set the same values in Settings, under “Edit environment variables for your account”.".into();
            }
            Self::Bash => "~/.bashrc",
            Self::Zsh => "~/.zshrc",
            Self::Fish => "~/.config/fish/config.fish",
            Self::PowerShell => "the file that $PROFILE names",
        };
        format!(
            "These variables apply only to this shell. To keep them, add the lines that set them to the end of {file}."
        )
    }
}

pub(super) fn format_windows_toolkit_directory(cuda: CudaVersion) -> String {
    format!(r"C:\Program Files\NVIDIA GPU Computing Toolkit\CUDA\v{cuda}")
}

/// Sets the variables for a toolkit from NVIDIA's installer.
pub(super) fn build_system_step(
    dialect: ShellDialect,
    platform: Platform,
    cuda: CudaVersion,
) -> Step {
    let is_windows = platform == Platform::Win64;
    let root = if is_windows {
        format_windows_toolkit_directory(cuda)
    } else {
        linux::format_toolkit_directory(cuda)
    };
    let search_paths = match is_windows {
        // From CUDA 13 the DLLs are in bin\x64.
        true => [("PATH", format!(r"{root}\bin\x64")), ("PATH", format!(r"{root}\bin"))],
        false => [("PATH", format!("{root}/bin")), ("LD_LIBRARY_PATH", format!("{root}/lib64"))],
    };
    Step::new("environment", "Set the environment")
        .with_description(dialect.describe_persistence(platform))
        .with_commands(
            ["CUDA_HOME", "CUDA_PATH"]
                .map(|name| dialect.format_assignment(name, Directory::Absolute(&root))),
        )
        .with_commands(
            search_paths
                .map(|(name, path)| dialect.format_prepend(name, Directory::Absolute(&path))),
        )
        .with_commands(["nvcc --version"])
        .with_expected_output(format_nvcc_output(cuda))
}

/// Sets the variables for a toolkit in a conda environment.
pub(super) fn build_conda_step(
    dialect: ShellDialect,
    platform: Platform,
    cuda: CudaVersion,
) -> Step {
    let is_windows = platform == Platform::Win64;
    let targets = format!("/targets/{}-linux", linux::get_nvidia_architecture(platform));
    let (cuda_home, cuda_path) = match platform {
        Platform::Win64 => (r"\Library", r"\Library"),
        _ if cuda.major < FIRST_SPLIT_CONDA_MAJOR => ("", ""),
        _ => ("", targets.as_str()),
    };
    let assignments = [("CUDA_HOME", cuda_home), ("CUDA_PATH", cuda_path)]
        .map(|(name, path)| dialect.format_assignment(name, Directory::InConda(path)));
    let library_path =
        dialect.format_prepend("LD_LIBRARY_PATH", Directory::InConda(&format!("{cuda_path}/lib")));
    let execution_policy = "If PowerShell says that running scripts is disabled, run Set-ExecutionPolicy -Scope Process RemoteSigned -Force, and then conda shell.powershell hook | Out-String | Invoke-Expression.";
    Step::new("conda-environment", "Set the environment for a conda toolkit instead")
        .with_description("Activate the environment first, which sets PATH.")
        .with_description(if is_windows { execution_policy } else { "" })
        .with_description("Build tools look for bin/nvcc in CUDA_HOME, and for the headers and libraries in CUDA_PATH.")
        .with_commands(assignments)
        .with_commands((!is_windows).then_some(library_path))
        .with_expected_output("No output.")
        .into_optional()
}

/// Returns the line of `nvcc --version` that names the release.
pub(super) fn format_nvcc_output(cuda: CudaVersion) -> String {
    format!("Cuda compilation tools, release {cuda}, …")
}
