//! The options that take one of a few keywords.

use std::str::FromStr;

use crate::types::ParseError;

/// Defines an enum that parses from its keywords in any case, and has a title for each.
macro_rules! keyword_enum {
    ($(#[$doc:meta])* $name:ident, $expected:literal { $($variant:ident = $keyword:literal $title:literal,)+ }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $name {
            $($variant,)+
        }

        impl $name {
            pub const ALL: &[Self] = &[$(Self::$variant),+];

            pub fn name(self) -> &'static str {
                [$($keyword),+][self as usize]
            }

            /// Returns each keyword with its title.
            pub fn list_options() -> impl Iterator<Item = (&'static str, &'static str)> {
                [$(($keyword, $title)),+].into_iter()
            }
        }

        impl FromStr for $name {
            type Err = ParseError;

            fn from_str(text: &str) -> Result<Self, Self::Err> {
                let variant = Self::ALL.iter().find(|it| it.name().eq_ignore_ascii_case(text));
                variant.copied().ok_or(ParseError::Expected($expected))
            }
        }
    };
}

keyword_enum! {
    /// One of the guides.
    Topic, "driver, toolkit, build, module or container" {
        Driver = "driver" "Driver",
        Toolkit = "toolkit" "Toolkit",
        Build = "build" "Compiling",
        Module = "module" "Cluster",
        Container = "container" "Container",
    }
}

keyword_enum! {
    /// Which of NVIDIA's installers to use.
    InstallMethod, "network, local or runfile" {
        Network = "network" "Network",
        Local = "local" "Local installer",
        Runfile = "runfile" "Runfile",
    }
}

keyword_enum! {
    /// The shell in which environment variables are set.
    ShellDialect, "bash, zsh, fish or powershell" {
        Bash = "bash" "bash",
        Zsh = "zsh" "zsh",
        Fish = "fish" "fish",
        PowerShell = "powershell" "PowerShell",
    }
}

keyword_enum! {
    /// How much of the toolkit an image contains.
    ImageFlavour, "base, runtime or devel" {
        Base = "base" "base: only the CUDA runtime",
        Runtime = "runtime" "runtime: with the maths libraries and NCCL",
        Devel = "devel" "devel: with nvcc and the headers",
    }
}

impl Topic {
    /// The guide to show if none was named. The user of a cluster has no driver to install.
    pub fn get_default(has_site_profile: bool) -> Self {
        if has_site_profile { Self::Module } else { Self::Driver }
    }

    /// Whether `with-cudnn` changes this guide.
    pub fn accepts_cudnn(self) -> bool {
        matches!(self, Self::Toolkit | Self::Container)
    }
}
