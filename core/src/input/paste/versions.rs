//! Version numbers in the packed forms that tools print.

use crate::{
    input::report::Package,
    types::{ComputeCapability, CudaVersion},
};

/// Longer words are not names, versions or build strings.
pub(super) const MAX_WORD_BYTES: usize = 99;

/// Parses `12.7`, or the `12070` that the CUDA API returns. The API returns 0 without a driver.
pub fn parse_cuda_level(digits: &str) -> Option<CudaVersion> {
    let cuda = match digits.parse::<u16>() {
        Ok(level) => CudaVersion::new(level / 1000, level % 1000 / 10),
        Err(_) => digits.parse().ok()?,
    };
    Some(cuda).filter(|cuda| cuda.major > 0)
}

/// Returns the CUDA version in a local version or a conda build string: `cu118`, `cuda129_mkl` or
/// `py3.8_cuda11.3`.
pub fn parse_cuda_tag(text: &str) -> Option<CudaVersion> {
    text.match_indices("cu").find_map(|(start, _)| {
        let rest = text[start + 2..].trim_prefix("da");
        let number = rest.split(|c: char| !c.is_ascii_digit() && c != '.').next()?;
        let number = number.trim_end_matches('.');
        // `cu92` is 9.2, but `cu12` is a major version alone.
        let packed = number.parse::<u16>().ok().filter(|packed| (80..300).contains(packed));
        packed.map(|it| CudaVersion::new(it / 10, it % 10)).or(number.parse().ok())
    })
}

impl Package {
    /// The CUDA version in `2.6.0+cu118` or `2.8.2+cu128torch2.8`.
    pub fn local_cuda(&self) -> Option<CudaVersion> {
        parse_cuda_tag(self.version.split_once('+')?.1)
    }
}

/// Converts the `86` of `sm_86`.
pub(super) fn unpack_capability(packed: u16) -> ComputeCapability {
    ComputeCapability::new(packed / 10, packed % 10)
}

pub(super) fn is_package_version(word: &str) -> bool {
    word.len() <= MAX_WORD_BYTES
        && word.starts_with(|c: char| c.is_ascii_digit())
        && word.contains('.')
        && word.chars().all(|c| c.is_ascii_alphanumeric() || "+._!-".contains(c))
}
