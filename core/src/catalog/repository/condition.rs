//! The environments in which a file can be installed or a dependency applies.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use crate::types::{GlibcVersion, ParseError, Platform, PythonVersion};

/// What an installer knows about the system that it installs on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TargetEnvironment {
    pub platform: Platform,
    pub python: PythonVersion,
    pub glibc: GlibcVersion,
}

/// Its text has any of these parts, each after a `;`: a platform, `glibc2.28`, `[extra]`, and the
/// Python versions `3.12`, `3.10-3.12` or `3.10+`. The empty text always holds.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Condition {
    pub platform: Option<Platform>,
    pub oldest_python: Option<PythonVersion>,
    pub newest_python: Option<PythonVersion>,
    pub oldest_glibc: Option<GlibcVersion>,
    pub extra: Option<String>,
}

impl Condition {
    /// Whether it holds for the part of a package that `extra` selects. `None` selects the package
    /// itself.
    pub fn holds(&self, environment: &TargetEnvironment, extra: Option<&str>) -> bool {
        self.platform.is_none_or(|platform| platform == environment.platform)
            && self.oldest_python.is_none_or(|oldest| oldest <= environment.python)
            && self.newest_python.is_none_or(|newest| newest >= environment.python)
            && self.oldest_glibc.is_none_or(|oldest| oldest <= environment.glibc)
            && self.extra.as_deref() == extra
    }
}

impl FromStr for Condition {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let mut condition = Self::default();
        for part in text.split(';').filter(|part| !part.is_empty()) {
            if let Some(extra) = part.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
                condition.extra = Some(extra.into());
            } else if let Some(glibc) = part.strip_prefix("glibc") {
                condition.oldest_glibc = Some(glibc.parse()?);
            } else if !part.starts_with(|c: char| c.is_ascii_digit()) {
                condition.platform = Some(part.parse()?);
            } else if let Some(oldest) = part.strip_suffix('+') {
                condition.oldest_python = Some(oldest.parse()?);
            } else {
                let (oldest, newest) = part.split_once('-').unwrap_or((part, part));
                condition.oldest_python = Some(oldest.parse()?);
                condition.newest_python = Some(newest.parse()?);
            }
        }
        Ok(condition)
    }
}

impl fmt::Display for Condition {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.platform.iter().try_for_each(|platform| write!(f, ";{platform}"))?;
        match (self.oldest_python, self.newest_python) {
            (None, None) => {}
            (Some(oldest), None) => write!(f, ";{oldest}+")?,
            (oldest, Some(newest)) if oldest == Some(newest) => write!(f, ";{newest}")?,
            (oldest, Some(newest)) => {
                write!(f, ";{}-{newest}", oldest.unwrap_or(PythonVersion::new(2, 7)))?;
            }
        }
        self.oldest_glibc.iter().try_for_each(|glibc| write!(f, ";glibc{glibc}"))?;
        self.extra.iter().try_for_each(|extra| write!(f, ";[{extra}]"))
    }
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    #[rstest]
    #[case("", true)]
    #[case(";linux-64;3.10+;glibc2.28", true)]
    #[case(";3.12", true)]
    #[case(";3.9-3.11", false)]
    #[case(";3.13+", false)]
    #[case(";win-64", false)]
    #[case(";glibc2.34", false)]
    #[case(";[cuda12]", false)]
    fn evaluates_and_writes_its_text(#[case] text: &str, #[case] expected: bool) {
        let (python, glibc) = (PythonVersion::new(3, 12), GlibcVersion::new(2, 28));
        let environment = TargetEnvironment { platform: Platform::Linux64, python, glibc };
        let condition: Condition = text.parse().unwrap();
        assert_eq!(condition.holds(&environment, None), expected);
        assert_eq!(condition.to_string(), text);
    }
}
