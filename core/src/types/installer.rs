//! The programs that install packages.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use super::ParseError;

/// A package format, with the installers and indexes that use it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Ecosystem {
    Pip,
    Conda,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Installer {
    #[default]
    Mamba,
    Conda,
    Micromamba,
    Pixi,
    Pip,
    Uv,
}

impl Installer {
    pub const ALL: [Self; 6] =
        [Self::Mamba, Self::Conda, Self::Micromamba, Self::Pixi, Self::Pip, Self::Uv];

    pub fn name(self) -> &'static str {
        ["mamba", "conda", "micromamba", "pixi", "pip", "uv"][self as usize]
    }

    pub fn ecosystem(self) -> Ecosystem {
        match self {
            Self::Pip | Self::Uv => Ecosystem::Pip,
            _ => Ecosystem::Conda,
        }
    }

    /// The default installer of `ecosystem`.
    pub fn from_ecosystem(ecosystem: Ecosystem) -> Self {
        match ecosystem {
            Ecosystem::Pip => Self::Pip,
            Ecosystem::Conda => Self::Mamba,
        }
    }

    /// The ecosystems that it can install from, in order of preference. A conda environment also
    /// takes wheels.
    pub fn list_ecosystems(self) -> &'static [Ecosystem] {
        match self.ecosystem() {
            Ecosystem::Pip => &[Ecosystem::Pip],
            Ecosystem::Conda => &[Ecosystem::Conda, Ecosystem::Pip],
        }
    }
}

impl FromStr for Installer {
    type Err = ParseError;

    /// Also accepts the command as people run it: `pip3`, `python -m pip`, `uv pip install`.
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = text.to_ascii_lowercase();
        let command = text.split_once(" -m ").map_or(text.as_str(), |(_, module)| module);
        let program = command.split_whitespace().next().unwrap_or_default().trim_suffix(".exe");
        let name = program.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
        let installer = Self::ALL.into_iter().find(|installer| installer.name() == name);
        installer.ok_or(ParseError::Expected("mamba, conda, micromamba, pixi, pip or uv"))
    }
}

impl fmt::Display for Installer {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}

crate::serde_as_text!(Installer);
