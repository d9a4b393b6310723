//! One type for each kind of version, so that a driver is never compared with a toolkit.

use std::{fmt, str::FromStr};

/// The version of a Python or conda package.
pub use pep440_rs::Version as PackageVersion;
use serde::{Deserialize, Serialize};

use super::ParseError;

/// Parses `1`, `1.2` or `1.2.3.4.5` into its first four numbers and its count of parts. Rejects
/// signs, spaces and empty parts.
fn parse_numbers(text: &str) -> Option<([u16; 4], usize)> {
    let (mut numbers, mut part_count) = ([0; 4], 0);
    for part in text.split('.') {
        let number = part.parse().ok().filter(|_| !part.starts_with('+'))?;
        if let Some(slot) = numbers.get_mut(part_count) {
            *slot = number;
        }
        part_count += 1;
    }
    Some((numbers, part_count))
}

macro_rules! major_minor_version {
    ($(#[$doc:meta])* $name:ident, $expected:literal) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name {
            pub major: u16,
            pub minor: u16,
        }

        impl $name {
            pub const fn new(major: u16, minor: u16) -> Self {
                Self { major, minor }
            }
        }

        impl FromStr for $name {
            type Err = ParseError;

            /// Requires a major and a minor, and ignores any later parts.
            fn from_str(text: &str) -> Result<Self, Self::Err> {
                match parse_numbers(text) {
                    Some(([major, minor, ..], 2..)) => Ok(Self { major, minor }),
                    _ => Err(ParseError::Expected($expected)),
                }
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
                write!(f, "{}.{}", self.major, self.minor)
            }
        }

        impl From<$name> for PackageVersion {
            fn from(version: $name) -> Self {
                Self::new([u64::from(version.major), u64::from(version.minor)])
            }
        }

        crate::serde_as_text!($name);
    };
}

major_minor_version!(
    /// A toolkit's version, or the newest CUDA version that a driver supports.
    CudaVersion,
    "a CUDA version such as 12.4"
);
major_minor_version!(ComputeCapability, "a compute capability such as 8.6");
major_minor_version!(PythonVersion, "a Python version such as 3.12");
major_minor_version!(GlibcVersion, "a glibc version such as 2.28");
major_minor_version!(JetPackVersion, "a JetPack version such as 6.2");

impl CudaVersion {
    /// From this version, Jetson uses the same packages as Arm servers.
    pub const FIRST_FOR_ALL_ARM: Self = Self::new(13, 0);
}

/// An inclusive range of Python versions. It is empty if `oldest` is after `newest`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PythonRange {
    pub oldest: PythonVersion,
    pub newest: PythonVersion,
}

impl PythonRange {
    /// Returns the range from the first to the last of `versions`, or `None` if there are none.
    pub fn from_bounds(versions: &[PythonVersion]) -> Option<Self> {
        Some(Self { oldest: *versions.first()?, newest: *versions.last()? })
    }

    pub fn contains(self, python: PythonVersion) -> bool {
        (self.oldest..=self.newest).contains(&python)
    }

    pub fn is_empty(self) -> bool {
        self.oldest > self.newest
    }

    pub fn intersect(self, other: Self) -> Self {
        Self { oldest: self.oldest.max(other.oldest), newest: self.newest.min(other.newest) }
    }
}

impl fmt::Display for PythonRange {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&super::text::format_span(self.oldest, self.newest))
    }
}

/// A CUDA version, or a whole major.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CudaPin {
    pub major: u16,
    pub minor: Option<u16>,
}

impl CudaPin {
    pub fn allows(self, cuda: CudaVersion) -> bool {
        cuda.major == self.major && self.minor.is_none_or(|minor| minor == cuda.minor)
    }

    /// The version, unless the pin is a whole major.
    pub fn exact(self) -> Option<CudaVersion> {
        Some(CudaVersion::new(self.major, self.minor?))
    }

    pub fn oldest(self) -> CudaVersion {
        CudaVersion::new(self.major, self.minor.unwrap_or(0))
    }
}

impl From<CudaVersion> for CudaPin {
    fn from(cuda: CudaVersion) -> Self {
        Self { major: cuda.major, minor: Some(cuda.minor) }
    }
}

impl FromStr for CudaPin {
    type Err = ParseError;

    /// Accepts `12.6`, `12.6.3`, `12`, `12.x`, `cu126` and `CUDA 12.6`.
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = text.to_ascii_lowercase();
        let number = text
            .trim_start_matches("cuda")
            .trim_start_matches(['c', 'u', 'v', ' ', '-'])
            .trim_end_matches(['x', '*'])
            .trim_end_matches('.');
        match number.parse::<u16>() {
            Ok(major @ 1..50) => Ok(Self { major, minor: None }),
            Ok(joined @ 50..500) => Ok(CudaVersion::new(joined / 10, joined % 10).into()),
            _ => number.parse::<CudaVersion>().map(Self::from),
        }
    }
}

impl fmt::Display for CudaPin {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}", self.major)?;
        self.minor.iter().try_for_each(|minor| write!(f, ".{minor}"))
    }
}

/// A driver version such as 535.171.04, or a whole branch such as 535.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct DriverVersion {
    /// On Windows this can exceed the branch's number: 573.76 belongs to R570.
    pub major: u16,
    pub minor: Option<u16>,
    pub patch: Option<u16>,
}

impl DriverVersion {
    pub const fn from_branch(major: u16) -> Self {
        Self { major, minor: None, patch: None }
    }

    /// Whether this driver is `minimum` or later. A missing part counts as the newest, so branch
    /// 525 satisfies 525.60.13.
    pub fn satisfies(self, minimum: Self) -> bool {
        let or_newest = |part: Option<u16>| part.unwrap_or(u16::MAX);
        (self.major, or_newest(self.minor), or_newest(self.patch))
            >= (minimum.major, minimum.minor.unwrap_or(0), minimum.patch.unwrap_or(0))
    }
}

impl FromStr for DriverVersion {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match parse_numbers(text) {
            Some(([major @ 100..=999, minor, patch, _], part_count @ ..=3)) => Ok(Self {
                major,
                minor: (part_count > 1).then_some(minor),
                patch: (part_count > 2).then_some(patch),
            }),
            // Device Manager shows 560.94 as 32.0.15.6094: the version is the last five digits.
            Some(([6..=99, _, hundreds @ 11..=19, rest @ ..=9999], 4)) => Ok(Self {
                major: hundreds % 10 * 100 + rest / 100,
                minor: Some(rest % 100),
                patch: None,
            }),
            _ => Err(ParseError::Expected(
                "a driver version such as 535.171.04, or a branch such as 535",
            )),
        }
    }
}

impl fmt::Display for DriverVersion {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}", self.major)?;
        // NVIDIA writes at least two digits, as in 580.65.06, but not on a Jetson: 540.4.0.
        let width = if self.patch == Some(0) && self.minor < Some(10) { 1 } else { 2 };
        self.minor.iter().chain(&self.patch).try_for_each(|part| write!(f, ".{part:0width$}"))
    }
}

crate::serde_as_text!(DriverVersion);

#[cfg(test)]
mod tests {
    use super::*;

    fn parse_driver(text: &str) -> DriverVersion {
        text.parse().unwrap()
    }

    #[test]
    fn drivers_compare_as_numbers() {
        assert!(parse_driver("535.171.04").satisfies(parse_driver("535.54.03")));
        assert!(!parse_driver("525.53").satisfies(parse_driver("525.60.13")));
        assert!(parse_driver("525").satisfies(parse_driver("525.60.13")));
        assert_eq!(parse_driver("580.65.6").to_string(), "580.65.06");
    }

    #[test]
    fn minor_is_an_integer_not_a_fraction() {
        assert!("3.10".parse::<PythonVersion>().unwrap() > "3.9".parse().unwrap());
        for invalid in ["12", "12.", "+12.1", "12.x", "", "99999.1"] {
            assert!(invalid.parse::<CudaVersion>().is_err(), "{invalid}");
        }
    }
}
