//! A kind of GPU code, such as `sm_90a` or `compute_80`.

use std::{fmt, str::FromStr};

use super::{ComputeCapability, ParseError};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum CodeKind {
    /// Machine code: `sm_XY`.
    Cubin,
    /// Text that the driver compiles: `compute_XY`.
    Ptx,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum TargetSuffix {
    None,
    /// `a`: this architecture alone.
    Architecture,
    /// `f`: this and later members of its family.
    Family,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Target {
    pub code: CodeKind,
    pub capability: ComputeCapability,
    pub suffix: TargetSuffix,
}

impl Target {
    pub const fn cubin(capability: ComputeCapability) -> Self {
        Self { code: CodeKind::Cubin, capability, suffix: TargetSuffix::None }
    }

    pub const fn ptx(capability: ComputeCapability) -> Self {
        Self { code: CodeKind::Ptx, capability, suffix: TargetSuffix::None }
    }
}

impl FromStr for Target {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const EXPECTED: ParseError =
            ParseError::Expected("a target such as sm_86, sm_90a or compute_80");
        let (code, rest) = match text.split_once('_') {
            Some(("sm", rest)) => (CodeKind::Cubin, rest),
            Some(("compute", rest)) => (CodeKind::Ptx, rest),
            _ => return Err(EXPECTED),
        };
        let (digits, suffix) =
            (rest.strip_suffix('a').map(|digits| (digits, TargetSuffix::Architecture)))
                .or(rest.strip_suffix('f').map(|digits| (digits, TargetSuffix::Family)))
                .unwrap_or((rest, TargetSuffix::None));
        match digits.parse::<u16>() {
            Ok(number @ 10..=999) if !digits.starts_with('+') => Ok(Self {
                code,
                capability: ComputeCapability::new(number / 10, number % 10),
                suffix,
            }),
            _ => Err(EXPECTED),
        }
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let prefix = ["sm", "compute"][self.code as usize];
        let suffix = ["", "a", "f"][self.suffix as usize];
        write!(f, "{prefix}_{}{}{suffix}", self.capability.major, self.capability.minor)
    }
}

crate::serde_as_text!(Target);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn target_round_trips() {
        for text in ["sm_86", "sm_90a", "compute_100f"] {
            assert_eq!(text.parse::<Target>().unwrap().to_string(), text);
        }
    }
}
