//! Parses a wheel's file name.

use std::ops::RangeInclusive;

use crate::types::{GlibcVersion, PackageVersion, Platform};

#[derive(Clone, Debug)]
pub struct WheelName {
    pub file: String,
    pub package: String,
    pub version: PackageVersion,
    /// The minors of Python 3 that its tags allow.
    pub python_minors: RangeInclusive<u16>,
    pub abi: String,
    pub platform_tags: Vec<String>,
}

impl WheelName {
    /// Parses `NAME-VERSION[-BUILD]-PYTHON-ABI-PLATFORM.whl`. Returns `None` unless the wheel
    /// supports CPython 3 with the GIL.
    pub fn parse(file: &str) -> Option<Self> {
        let parts: Vec<_> = file.strip_suffix(".whl")?.split('-').collect();
        let [package, version, .., python, abi, platforms] = parts[..] else { return None };
        let python = python.rsplit('.').next()?;
        let minor = python.strip_prefix("cp3").or(python.strip_prefix("py3"))?;
        let minor = if minor.is_empty() { 0 } else { minor.parse().ok()? };
        let allows_later = abi == "abi3" || python.starts_with("py");
        let is_free_threaded = abi.ends_with('t');
        (!is_free_threaded).then_some(Self {
            file: file.into(),
            package: package.to_ascii_lowercase().replace('_', "-"),
            version: version.parse().ok()?,
            python_minors: minor..=if allows_later { u16::MAX } else { minor },
            abi: abi.into(),
            platform_tags: platforms.split('.').map(String::from).collect(),
        })
    }

    pub fn runs_on(&self, platform: Platform) -> bool {
        let is_manylinux =
            |tag: &str, architecture| tag.starts_with("manylinux") && tag.ends_with(architecture);
        self.platform_tags.iter().any(|tag| match platform {
            _ if tag == "any" => true,
            Platform::Win64 => tag == "win_amd64",
            Platform::LinuxAarch64 => is_manylinux(tag, "_aarch64"),
            _ => is_manylinux(tag, "_x86_64"),
        })
    }

    /// The oldest glibc that a `manylinux_2_X` tag names. Legacy tags mean 2.17 or less.
    pub fn min_glibc(&self) -> Option<GlibcVersion> {
        let parse_glibc = |tag: &String| {
            let minor = tag.strip_prefix("manylinux_2_")?.split('_').next()?.parse().ok()?;
            Some(GlibcVersion::new(2, minor))
        };
        self.platform_tags.iter().map(parse_glibc).min().flatten()
    }
}
