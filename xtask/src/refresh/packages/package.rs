//! One build of a conda package, and the specs that select builds.

use std::{cmp::Reverse, rc::Rc};

use anyhow::{Context, Result};
use cudafit_core::{
    catalog::graphs::CUDA_VERSION_PACKAGE,
    types::{CudaVersion, GlibcVersion, Platform, Requirement},
};
use rattler_conda_version::{ParseStrictness, Version, VersionSpec};
use wildmatch::WildMatch;

/// The package that holds a whole toolkit before CUDA 12.
pub const OLD_TOOLKIT: &str = "cudatoolkit";

/// Whether the package `name` holds an environment to one CUDA version.
pub fn is_cuda_pin(name: &str) -> bool {
    name == CUDA_VERSION_PACKAGE || name == OLD_TOOLKIT
}

/// Returns the package that holds an environment to `cuda`. `cuda-version` begins with 11.0.
pub fn get_cuda_pin_name(cuda: CudaVersion) -> &'static str {
    if cuda.major < 11 { OLD_TOOLKIT } else { CUDA_VERSION_PACKAGE }
}

/// `NAME [RANGE [BUILD]]`, as in conda's repodata.
#[derive(Debug)]
pub struct Spec {
    pub text: String,
    pub name: String,
    /// `*` for any version.
    pub range_text: String,
    pub build_pattern: Option<String>,
    range: VersionSpec,
    build_matcher: Option<WildMatch>,
}

impl Spec {
    pub fn parse(text: &str) -> Result<Rc<Self>> {
        let mut words = text.split_ascii_whitespace();
        let name = words.next().context("a spec is empty")?;
        let (range_text, build_pattern) = (words.next().unwrap_or("*"), words.next());
        let range = VersionSpec::from_str(range_text, ParseStrictness::Lenient);
        Ok(Rc::new(Self {
            text: text.into(),
            name: name.into(),
            range_text: range_text.into(),
            build_pattern: build_pattern.map(String::from),
            range: range.with_context(|| format!("invalid range in `{text}`"))?,
            build_matcher: build_pattern.map(WildMatch::new),
        }))
    }

    pub fn new(name: &str, range_text: &str, build_pattern: Option<&str>) -> Result<Rc<Self>> {
        Self::parse(&match (range_text, build_pattern) {
            ("*", None) => name.into(),
            (_, None) => format!("{name} {range_text}"),
            (_, Some(pattern)) => format!("{name} {range_text} {pattern}"),
        })
    }

    pub fn from_requirement(requirement: &Requirement) -> Result<Rc<Self>> {
        let range_text = convert_range(requirement.range.as_str());
        Self::new(&requirement.name, &range_text, requirement.build.as_deref())
    }

    pub fn allows_version(&self, version: &Version) -> bool {
        self.range.matches(version)
    }

    pub fn allows_build(&self, build: &str) -> bool {
        self.build_matcher.as_ref().is_none_or(|matcher| matcher.matches(build))
    }

    pub fn allows(&self, package: &Package) -> bool {
        self.allows_build(&package.build) && self.allows_version(&package.version)
    }

    /// Whether it names a version or a series, and no bound.
    pub fn is_pin(&self) -> bool {
        self.range_text.trim_start_matches('=').starts_with(|c: char| c.is_ascii_digit())
    }

    /// Whether it forbids its package, as `<0.0a0` does.
    pub fn is_exclusion(&self) -> bool {
        self.range_text.starts_with("<0") && !self.allows_version(&Version::major(0))
    }

    /// Returns the version that a pin names, without `.*`.
    pub fn get_pinned_version(&self) -> Option<&str> {
        self.list_lower_bounds().next().filter(|_| self.is_pin())
    }

    /// Returns the versions that its range names, other than upper bounds and exclusions.
    pub fn list_lower_bounds(&self) -> impl Iterator<Item = &str> {
        let clauses = self.range_text.split([',', '|']).filter(|it| !it.starts_with(['<', '!']));
        let versions = clauses.map(|it| it.trim_matches(['>', '=', '~', '.', '*']));
        versions.filter(|version| !version.is_empty())
    }
}

/// Converts a range of the catalog to conda's syntax, in which `==1.2.*` is `1.2.*`.
pub fn convert_range(range: &str) -> String {
    let alternatives =
        range.split('|').map(|it| if it.contains(',') { it } else { it.trim_start_matches("==") });
    if range.is_empty() { "*".into() } else { alternatives.collect::<Vec<_>>().join("|") }
}

#[derive(Debug)]
pub struct Package {
    pub name: String,
    pub version: Version,
    pub version_text: String,
    pub build: String,
    pub size: u64,
    /// Without virtual packages, like `constrains`.
    pub depends: Vec<Rc<Spec>>,
    pub constrains: Vec<Rc<Spec>>,
    /// Empty for all platforms.
    pub platforms: Vec<Platform>,
    pub glibc: Option<GlibcVersion>,
    /// Whether it is compiled for one version of Python.
    pub is_python_specific: bool,
    pub has_track_features: bool,
    pub build_number: u64,
    pub timestamp: u64,
    /// What it was estimated from. `None` if the index has it.
    pub estimate_source: Option<String>,
}

impl Package {
    pub fn is_for(&self, platform: Platform) -> bool {
        self.platforms.is_empty() || self.platforms.contains(&platform)
    }

    pub fn list_specs(&self) -> impl Iterator<Item = &Rc<Spec>> {
        self.depends.iter().chain(&self.constrains)
    }

    /// Returns a key that sorts builds in conda's order of preference, with a measured build before
    /// an estimate of the same version.
    pub fn get_preference_key(&self) -> impl Ord + use<> {
        let is_measured = self.estimate_source.is_none();
        let recency = (self.version.clone(), is_measured, self.build_number, self.timestamp);
        (self.has_track_features, Reverse(recency))
    }

    /// Returns the CUDA version that it was built for, from its build string or its range of CUDA.
    pub fn find_cuda(&self) -> Option<CudaVersion> {
        let digits = self.build.split_once("cuda").and_then(|(_, rest)| rest.get(..3));
        if let Some(number) = digits.and_then(|digits| digits.parse::<u16>().ok()) {
            return Some(CudaVersion::new(number / 10, number % 10));
        }
        let bounded_constraints = self.constrains.iter().filter(|it| it.range_text.contains('<'));
        let specs = self.depends.iter().chain(bounded_constraints);
        let bound = specs.filter(|it| is_cuda_pin(&it.name)).flat_map(|it| it.list_lower_bounds());
        bound.filter_map(|version| format!("{version}.0").parse().ok()).next()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn requirement_becomes_a_repodata_spec() {
        let convert = |text: &str| Spec::from_requirement(&text.parse().unwrap()).unwrap();
        assert_eq!(convert("pytorch=2.8.0=cuda129*").text, "pytorch 2.8.0 cuda129*");
        assert_eq!(convert("cudnn=9.10").text, "cudnn 9.10.*");
        assert_eq!(convert("cudnn=9.10").get_pinned_version(), Some("9.10"));
        assert_eq!(convert("cudnn>=9.10,<10").list_lower_bounds().collect::<Vec<_>>(), ["9.10"]);
        assert_eq!(convert("pip").text, "pip");
    }
}
