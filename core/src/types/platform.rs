//! Operating system and processor, named as conda names them.

use std::{fmt, str::FromStr};

use super::{GlibcVersion, ParseError};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Platform {
    #[default]
    Linux64,
    LinuxAarch64,
    Win64,
    Wsl,
    MacOs,
}

impl Platform {
    pub const ALL: [Self; 5] =
        [Self::Linux64, Self::LinuxAarch64, Self::Win64, Self::Wsl, Self::MacOs];

    pub fn name(self) -> &'static str {
        ["linux-64", "linux-aarch64", "win-64", "wsl", "macos"][self as usize]
    }

    pub fn title(self) -> &'static str {
        ["Linux x86-64", "Linux Arm", "Windows", "WSL 2", "macOS"][self as usize]
    }

    /// The platform whose packages this one installs.
    pub fn package_platform(self) -> Self {
        if self == Self::Wsl { Self::Linux64 } else { self }
    }

    /// WSL has no driver of its own.
    pub fn uses_windows_driver(self) -> bool {
        matches!(self, Self::Win64 | Self::Wsl)
    }
}

impl FromStr for Platform {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.to_ascii_lowercase().replace(['_', ' '], "-").as_str() {
            "linux-64" | "linux" | "linux64" | "linux-x86-64" => Ok(Self::Linux64),
            "linux-aarch64" | "linux-arm64" | "aarch64" => Ok(Self::LinuxAarch64),
            "win-64" | "windows" | "win" | "win64" | "windows-x86-64" => Ok(Self::Win64),
            "wsl" | "wsl2" | "wsl-2" => Ok(Self::Wsl),
            "macos" | "mac" | "darwin" | "osx" | "osx-64" | "osx-arm64" => Ok(Self::MacOs),
            _ => Err(ParseError::Expected("linux-64, linux-aarch64, win-64, wsl or macos")),
        }
    }
}

impl fmt::Display for Platform {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.name())
    }
}

crate::serde_as_text!(Platform);

/// The properties of a machine that decide which packages install on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Host {
    /// The platform of its packages, so never WSL.
    pub platform: Platform,
    /// `None` if it is unknown, and on Windows.
    pub glibc: Option<GlibcVersion>,
}

impl Host {
    /// Whether its glibc is known to be older than `required`.
    pub fn lacks_glibc(self, required: Option<GlibcVersion>) -> bool {
        self.glibc.is_some_and(|glibc| Some(glibc) < required)
    }
}
