//! The names of graphs.

use std::{fmt, str::FromStr};

use crate::types::{ParseError, Platform};

/// The platforms that conda-forge builds CUDA for.
pub const PLATFORMS: [Platform; 3] = [Platform::Linux64, Platform::LinuxAarch64, Platform::Win64];

/// `12.9.1` for a release, `cuda-python=12.9.1` for a package that was solved separately, and
/// `pytorch=2.10.0=cuda129` for a plan.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GraphKey {
    /// The package or framework. `None` for a release.
    pub name: Option<String>,
    pub version: String,
    /// The build variant of a plan.
    pub variant: Option<String>,
}

impl GraphKey {
    pub fn is_release(&self) -> bool {
        self.name.is_none()
    }

    pub fn is_plan(&self) -> bool {
        self.variant.is_some()
    }

    /// Returns the spec that selects the tree of `root` in this graph.
    pub fn format_spec(&self, root: &str) -> String {
        if self.is_plan() { self.to_string() } else { format!("{root}={}", self.version) }
    }
}

impl FromStr for GraphKey {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (name, version, variant) = match text.split('=').collect::<Vec<_>>()[..] {
            [release] => (None, release, None),
            [name, version] => (Some(name), version, None),
            [name, version, variant] => (Some(name), version, Some(variant)),
            _ => return Err(ParseError::Expected("RELEASE or NAME=VERSION[=VARIANT]")),
        };
        let (name, variant) = (name.map(String::from), variant.map(String::from));
        Ok(Self { name, version: version.into(), variant })
    }
}

impl fmt::Display for GraphKey {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.name.iter().try_for_each(|name| write!(f, "{name}="))?;
        f.write_str(&self.version)?;
        self.variant.iter().try_for_each(|variant| write!(f, "={variant}"))
    }
}

crate::serde_as_text!(GraphKey);
