//! The only outside text that reaches a command: the name of a module or a partition.

use std::{fmt, str::FromStr};

use crate::types::{CudaVersion, ParseError};

const MAX_LENGTH: usize = 128;

/// A name that no shell expands, and that no program takes for an option or a path.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Name(String);

impl Name {
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Whether this module is a CUDA toolkit, and not something built with one.
    pub fn is_toolkit(&self) -> bool {
        self.strip_toolkit_prefix().is_some()
    }

    /// The version in `cuda/12.2`, `cuda12.6/toolkit/12.6.2` or Cray's `cudatoolkit/23.9_12.2`.
    pub fn toolkit_version(&self) -> Option<CudaVersion> {
        let rest = self.strip_toolkit_prefix()?;
        let mut runs = rest.split(['/', '-']).filter(|run| run.contains('.'));
        // Cray puts the HPC SDK's version, a year from 20 on, before CUDA's.
        let mut versions = runs.next()?.split('_').filter_map(parse_leading_version);
        versions.find(|version| version.major < 20)
    }

    /// What follows the word that names the toolkit, if nothing there names another package.
    fn strip_toolkit_prefix(&self) -> Option<String> {
        const WORDS: [&str; 5] =
            ["cudatoolkit", "cuda-toolkit", "cuda_toolkit", "cudacore", "cuda"];
        let name = self.0.to_ascii_lowercase();
        // Directories such as `nvidia/` may come first; a version belongs to another package.
        let directories =
            name.split('/').take_while(|part| !part.contains(|c: char| c.is_ascii_digit()));
        let directories = directories.take_while(|part| !part.starts_with("cuda"));
        let start: usize = directories.map(|directory| directory.len() + 1).sum();
        let rest = WORDS.iter().find_map(|word| name.get(start..)?.strip_prefix(word))?;
        let (own, below) = rest.split_once('/').unwrap_or((rest, ""));
        let is_version = |part: &str| {
            part.is_empty()
                || part
                    .trim_start_matches(['-', '_', 'v'])
                    .starts_with(|c: char| c.is_ascii_digit())
        };
        let part = below.split('/').next().unwrap_or(below);
        let is_whole = is_version(part) || ["toolkit", "default", "latest"].contains(&part);
        (is_version(own) && is_whole).then(|| rest.to_owned())
    }
}

fn parse_leading_version(text: &str) -> Option<CudaVersion> {
    let mut numbers = text.trim_start_matches('v').split(|c: char| !c.is_ascii_digit());
    Some(CudaVersion::new(numbers.next()?.parse().ok()?, numbers.next()?.parse().ok()?))
}

impl FromStr for Name {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let is_allowed = |c: char| c.is_ascii_alphanumeric() || "._+-/".contains(c);
        let starts_alphanumeric =
            |part: &str| part.starts_with(|c: char| c.is_ascii_alphanumeric());
        if text.len() > MAX_LENGTH {
            Err(ParseError::Expected("a name of at most 128 characters"))
        } else if text.chars().all(is_allowed) && text.split('/').all(starts_alphanumeric) {
            Ok(Self(text.into()))
        } else {
            Err(ParseError::Expected(
                "only letters, digits and . _ + - /, with a letter or digit at the start of each part",
            ))
        }
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(&self.0)
    }
}

crate::serde_as_text!(Name);
