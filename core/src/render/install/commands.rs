//! The command lines that install a resolution.

use super::Install;
use crate::{
    render::Shell,
    resolve::Resolution,
    types::{Ecosystem, Installer, Requirement},
};

/// The environment that a pip command installs into.
#[derive(Clone, Copy, PartialEq)]
enum Destination {
    New,
    /// It can hold a CPU build that satisfies the same version.
    Active,
}

impl Install<'_> {
    /// Returns the commands that install into a new environment.
    pub fn list_commands(&self) -> Vec<String> {
        let name = self.format_environment_name();
        match self.get_installer() {
            _ if !self.resolution.has_requirements() => Vec::new(),
            Installer::Pip | Installer::Uv => vec![self.format_pip_command(Destination::New)],
            Installer::Pixi if self.needs_manifest() => {
                vec![self.add_cuda_override("pixi install".into())]
            }
            Installer::Pixi => {
                let init = format!("pixi init {name} -c {}", self.get_conda_channel());
                [vec![init, format!("cd {name}")], self.list_pixi_commands()].concat()
            }
            installer => {
                let pip = (!self.resolution.pip.is_empty()).then(|| {
                    format!(
                        "{installer} run -n {name} {}",
                        self.format_pip_command(Destination::New)
                    )
                });
                [self.format_conda_command(&["create", "-n", &name])]
                    .into_iter()
                    .chain(pip)
                    .collect()
            }
        }
    }

    /// Returns the commands that install into the active environment.
    pub fn list_repair_commands(&self) -> Vec<String> {
        let Resolution { conda, pip, .. } = self.resolution;
        match self.get_installer() {
            Installer::Pixi if self.needs_manifest() => Vec::new(),
            Installer::Pixi => self.list_pixi_commands(),
            _ => {
                let conda = (!conda.is_empty()).then(|| self.format_conda_command(&["install"]));
                let pip = (!pip.is_empty()).then(|| self.format_pip_command(Destination::Active));
                conda.into_iter().chain(pip).collect()
            }
        }
    }

    /// Sets `CONDA_OVERRIDE_CUDA` for `command` if it runs on a node without the GPU.
    pub(super) fn add_cuda_override(&self, command: String) -> String {
        if !self.request.no_gpu_here {
            return command;
        }
        self.get_shell().with_variable(
            "CONDA_OVERRIDE_CUDA",
            &self.get_virtual_cuda().to_string(),
            &command,
        )
    }

    fn list_conda_specs(&self) -> Vec<String> {
        self.list_conda_requirements().iter().map(Requirement::to_conda_spec).collect()
    }

    fn format_conda_command(&self, subcommand: &[&str]) -> String {
        let specs = self.list_conda_specs();
        let mut words = vec![self.get_installer().name()];
        words.extend(subcommand);
        // Otherwise the channels of the user's configuration, such as `defaults`, are mixed in.
        words.extend(["-c", self.get_conda_channel(), "--override-channels"]);
        words.extend(specs.iter().map(String::as_str));
        self.add_cuda_override(self.get_shell().join(words))
    }

    fn format_pip_command(&self, destination: Destination) -> String {
        let is_uv = self.get_installer() == Installer::Uv;
        let options = self.list_index_options();
        // `mamba run` passes the line to cmd, and quotes only the words that contain a space.
        let runs_in_cmd = self.get_shell() == Shell::PowerShell
            && self.get_installer().ecosystem() == Ecosystem::Conda;
        let format_spec = |requirement: &Requirement| {
            let needs_space = runs_in_cmd && requirement.range.as_str().contains(['<', '>']);
            requirement.to_pip_spec(if needs_space { " " } else { "" })
        };
        let specs: Vec<_> = self.resolution.pip.iter().map(format_spec).collect();
        let mut words = if is_uv { vec!["uv", "pip", "install"] } else { vec!["pip", "install"] };
        if destination == Destination::Active {
            words.push(if is_uv { "--reinstall" } else { "--force-reinstall" });
        }
        words.extend(specs.iter().map(String::as_str));
        words.extend(options.iter().flat_map(|(option, url)| [*option, url]));
        if is_uv && options.iter().any(|(option, _)| *option == "--extra-index-url") {
            // Otherwise uv takes the old copies of other packages that the extra index holds.
            words.extend(["--index-strategy", "unsafe-best-match"]);
        }
        self.get_shell().join(words)
    }

    /// Returns the commands that declare the driver and add the packages to a pixi workspace.
    fn list_pixi_commands(&self) -> Vec<String> {
        let (platform, cuda) = (self.machine.to_host().platform, self.get_virtual_cuda());
        let glibc = self.get_pixi_glibc().map_or_default(|glibc| format!(" --glibc {glibc}"));
        // The second command is for pixi before 0.71, which lacks the first.
        let mut commands = vec![self.get_shell().with_fallback(
            &format!("pixi workspace platform edit {platform} --cuda {cuda}{glibc}"),
            &format!("pixi workspace system-requirements add cuda {cuda}"),
        )];
        let wheels = self.merge_pip_requirements().iter().map(ToString::to_string).collect();
        for (prefix, specs) in [("pixi add", self.list_conda_specs()), ("pixi add --pypi", wheels)]
        {
            if !specs.is_empty() {
                commands.push(
                    self.add_cuda_override(format!("{prefix} {}", self.get_shell().join(specs))),
                );
            }
        }
        commands
    }
}
