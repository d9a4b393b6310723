//! The compatibility tags of a wheel, and the order in which installers prefer them.

use std::cmp::Reverse;

use cudafit_core::types::{GlibcVersion, Platform, PythonVersion};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Wheel {
    /// The end of its file name, such as `cp312-cp312-win_amd64`.
    pub tags: String,
    /// In bytes.
    pub size: u64,
}

impl Wheel {
    /// Returns `None` if `url` is not that of a wheel for Linux or Windows.
    pub fn from_url(url: &str, size: u64) -> Option<Self> {
        let stem = url.strip_suffix(".whl")?;
        let (index, _) = stem.rmatch_indices('-').nth(2)?;
        let wheel = Self { tags: stem[index + 1..].into(), size };
        let platforms = [Platform::Linux64, Platform::LinuxAarch64, Platform::Win64];
        platforms.iter().any(|it| wheel.find_platform_tag(*it).is_some()).then_some(wheel)
    }

    /// Returns `None` if it does not install on `platform`, and otherwise the oldest glibc among
    /// its tags, if they name one.
    pub fn find_platform_tag(&self, platform: Platform) -> Option<Option<GlibcVersion>> {
        let parse_tag = |tag: &str| {
            let system = match platform {
                _ if tag == "any" => return Some(None),
                Platform::Win64 => return (tag == "win_amd64").then_some(None),
                Platform::LinuxAarch64 => tag.strip_suffix("_aarch64")?,
                _ => tag.strip_suffix("_x86_64")?,
            };
            let minor = match system {
                "linux" => return Some(None),
                "manylinux1" => 5,
                "manylinux2010" => 12,
                "manylinux2014" => 17,
                _ => system.strip_prefix("manylinux_2_")?.parse().ok()?,
            };
            Some(Some(GlibcVersion::new(2, minor)))
        };
        self.tags.rsplit('-').next()?.split('.').filter_map(parse_tag).min()
    }

    /// Returns `None` if it does not install on CPython `python`. A higher rank is preferred.
    pub fn rank_python_tag(&self, python: PythonVersion) -> Option<(u8, u16)> {
        let mut parts = self.tags.split('-');
        let (interpreters, abis) = (parts.next()?, parts.next()?);
        let rank_pair = |interpreter: &str, abi: &str| {
            if let Some(minor) = interpreter.strip_prefix("py3") {
                let minor = minor.parse().unwrap_or(0);
                return (abi == "none" && minor <= python.minor).then_some((0, minor));
            }
            let minor: u16 = interpreter.strip_prefix("cp3")?.parse().ok()?;
            match abi {
                "abi3" => (minor <= python.minor).then_some((2, minor)),
                _ if minor != python.minor => None,
                "none" => Some((1, minor)),
                _ => (abi.trim_end_matches('m') == interpreter).then_some((3, minor)),
            }
        };
        let rank_interpreter = |it| abis.split('.').filter_map(|abi| rank_pair(it, abi)).max();
        interpreters.split('.').filter_map(rank_interpreter).max()
    }
}

/// Returns those of `wheels` that install on `platform` and `python`, the preferred one first, each
/// with the glibc that it requires.
pub fn list_preferred_wheels(
    wheels: &[Wheel],
    platform: Platform,
    python: PythonVersion,
) -> Vec<(&Wheel, Option<GlibcVersion>)> {
    let mut ranked: Vec<_> = (wheels.iter())
        .filter_map(|it| Some((it.rank_python_tag(python)?, it.find_platform_tag(platform)?, it)))
        .collect();
    ranked.sort_by_key(|(rank, glibc, it)| Reverse((!it.tags.ends_with("-any"), *rank, *glibc)));
    ranked.into_iter().map(|(_, glibc, wheel)| (wheel, glibc)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn specific_tags_and_later_glibc_versions_are_preferred() {
        let tags = [
            "py2.py3-none-any",
            "cp310-abi3-manylinux_2_34_x86_64",
            "cp312-cp312-manylinux2014_x86_64.manylinux_2_17_x86_64",
            "cp312-cp312-manylinux_2_28_x86_64",
            "cp312-cp312t-manylinux_2_28_x86_64",
            "cp312-cp312-musllinux_1_2_x86_64",
            "cp313-cp313-win_amd64",
        ];
        let wheels: Vec<_> = (tags.iter().zip(0..))
            .filter_map(|(tags, size)| Wheel::from_url(&format!("a-b/a-1.0-{tags}.whl"), size))
            .collect();
        let list_sizes = |platform, minor| {
            let preferred = list_preferred_wheels(&wheels, platform, PythonVersion::new(3, minor));
            preferred.iter().map(|(wheel, _)| wheel.size).collect::<Vec<_>>()
        };
        assert_eq!(list_sizes(Platform::Linux64, 12), [3, 2, 1, 0]);
        assert_eq!(list_sizes(Platform::Linux64, 9), [0]);
        assert_eq!(list_sizes(Platform::Win64, 13), [6, 0]);
    }
}
