//! The file from which an installer installs a resolution.

use serde::Serialize;

use super::Install;
use crate::types::{Installer, Platform, Requirement};

/// The first pixi whose `platforms` entries have the key `subdir`.
const FIRST_PIXI_WITH_SUBDIR: &str = "0.85";

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Manifest {
    pub name: &'static str,
    pub text: String,
    /// Installs from the file.
    pub command: String,
}

impl Install<'_> {
    pub fn format_manifest(&self) -> Option<Manifest> {
        let (name, lines, command) = match self.get_installer() {
            _ if !self.resolution.has_requirements() => return None,
            Installer::Pip => (
                "requirements.txt",
                self.format_requirements_txt(),
                "pip install -r requirements.txt".into(),
            ),
            Installer::Uv => ("pyproject.toml", self.format_pyproject(), "uv sync".into()),
            Installer::Pixi => (
                "pixi.toml",
                self.format_pixi_toml(),
                self.add_cuda_override("pixi install".into()),
            ),
            installer => {
                let command = format!("{installer} env create -f environment.yml");
                ("environment.yml", self.format_environment_yml(), self.add_cuda_override(command))
            }
        };
        Some(Manifest { name, text: lines.join("\n") + "\n", command })
    }

    fn format_requirements_txt(&self) -> Vec<String> {
        let options =
            self.list_index_options().into_iter().map(|(option, url)| format!("{option} {url}"));
        options.chain(self.resolution.pip.iter().map(ToString::to_string)).collect()
    }

    fn format_environment_yml(&self) -> Vec<String> {
        let (name, channel) = (self.format_environment_name(), self.get_conda_channel());
        let mut lines = vec![format!("name: {name}\nchannels:\n  - {channel}")];
        // conda 26.7 treats `nodefaults` as a channel's name, and fails because it does not exist.
        lines.extend((self.get_installer() != Installer::Conda).then(|| "  - nodefaults".into()));
        lines.push("dependencies:".into());
        lines.extend(
            self.list_conda_requirements().iter().map(|it| format!("  - {}", it.to_conda_spec())),
        );
        if !self.resolution.pip.is_empty() {
            lines.push("  - pip:".into());
            lines.extend(
                self.format_requirements_txt().iter().map(|line| format!("      - {line}")),
            );
        }
        lines
    }

    fn format_pyproject(&self) -> Vec<String> {
        let name = self.format_environment_name();
        let mut lines = vec![format!("[project]\nname = \"{name}\"\nversion = \"0.1.0\"")];
        lines.extend(self.get_python().map(|python| format!("requires-python = \"=={python}.*\"")));
        lines.push("dependencies = [".into());
        lines.extend(
            self.resolution.pip.iter().map(|requirement| format!("    \"{requirement}\",")),
        );
        let (system, processor) = match self.machine.platform {
            Platform::Win64 => ("win32", "AMD64"),
            Platform::LinuxAarch64 => ("linux", "aarch64"),
            _ => ("linux", "x86_64"),
        };
        lines.push(format!("]\n\n[tool.uv]\nenvironments = [\"sys_platform == '{system}' and platform_machine == '{processor}'\"]"));
        let indexed = &self.resolution.indexed;
        if !indexed.is_empty() {
            lines.push("\n[tool.uv.sources]".into());
        }
        lines.extend(
            indexed
                .iter()
                .map(|(it, index)| format!("{} = {{ index = \"{}\" }}", it.name, index.name)),
        );
        let mut indexes: Vec<_> = indexed.iter().map(|(_, index)| index).collect();
        indexes.dedup();
        lines.extend(indexes.iter().map(|index| {
            format!(
                "\n[[tool.uv.index]]\nname = \"{}\"\nurl = \"{}\"\nexplicit = true",
                index.name, index.url
            )
        }));
        lines
    }

    fn format_pixi_toml(&self) -> Vec<String> {
        let (name, channel) = (self.format_environment_name(), self.get_conda_channel());
        let (platform, cuda) = (self.machine.to_host().platform, self.get_virtual_cuda());
        let glibc = self.get_pixi_glibc().map_or_default(|glibc| format!(", glibc = \"{glibc}\""));
        let mut lines = vec![
            format!("[workspace]\nname = \"{name}\"\nchannels = [\"{channel}\"]"),
            format!("platforms = [{{ subdir = \"{platform}\", cuda = \"{cuda}\"{glibc} }}]"),
            format!("requires-pixi = \">={FIRST_PIXI_WITH_SUBDIR}\""),
            "\n[dependencies]".into(),
        ];
        lines.extend(self.list_conda_requirements().iter().map(format_pixi_conda_dependency));
        if !self.resolution.pip.is_empty() {
            lines.push("\n[pypi-dependencies]".into());
        }
        lines.extend(
            self.merge_pip_requirements().iter().map(|it| self.format_pixi_wheel_dependency(it)),
        );
        lines
    }

    fn format_pixi_wheel_dependency(&self, requirement: &Requirement) -> String {
        let mut fields = vec![format!("version = \"{}\"", get_pixi_range(requirement))];
        if !requirement.extras.is_empty() {
            fields.push(format!("extras = [\"{}\"]", requirement.extras.join("\", \"")));
        }
        let indexed = self.resolution.indexed.iter().find(|(it, _)| it.name == requirement.name);
        fields.extend(indexed.map(|(_, index)| format!("index = \"{}\"", index.url)));
        format!("{} = {{ {} }}", requirement.name, fields.join(", "))
    }
}

fn get_pixi_range(requirement: &Requirement) -> &str {
    Some(requirement.range.as_str()).filter(|range| !range.is_empty()).unwrap_or("*")
}

fn format_pixi_conda_dependency(requirement: &Requirement) -> String {
    let (name, range) = (&requirement.name, get_pixi_range(requirement));
    let series = requirement.range.as_equality().filter(|version| version.ends_with(".*"));
    match &requirement.build {
        Some(build) => format!("{name} = {{ version = \"{range}\", build = \"{build}\" }}"),
        None => format!("{name} = \"{}\"", series.unwrap_or(range)),
    }
}
