//! One row of `data/builds/recipes.csv`: how some releases of a framework become rows.

use anyhow::{Context, Result};
use cudafit_core::types::{CudaVersion, PackageVersion, Platform, VersionRange};
use regex_lite::Regex;
use serde::Deserialize;

/// Which releases to measure.
#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ReleaseSelection {
    #[default]
    All,
    /// The last release of each major.minor.
    Minors,
}

/// Where the GPU code of a release is.
#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum KernelLocation {
    /// In the `files`, all of which a GPU needs. If they contain none, it is a CPU build.
    #[default]
    Files,
    /// In the `files`, each of which is a separate build.
    EachFile,
    /// It is compiled at run time, by the compiler among the `files` or by that of `cuda`.
    Jit,
}

/// Patterns are regular expressions that must match the entire text. In templates, `{major}` and
/// `{minor}` are the build's CUDA version, `{version}` is its own version, and `{series}` is the
/// major.minor of that.
#[derive(Clone, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Recipe {
    pub framework: String,
    /// An `id` in `channels.csv`.
    pub channel: String,
    pub platforms: String,
    /// The package whose releases are the framework's.
    pub package: String,
    pub versions: String,
    #[serde(rename = "pick")]
    pub selection: ReleaseSelection,
    pub variant: String,
    /// `yes` or `no`. Of several builds with `yes`, that of the newest CUDA is the default.
    pub default: String,
    pub install: String,
    /// A pattern for the packages that are part of the framework, besides `package`.
    pub own: String,
    pub kernels: KernelLocation,
    /// A pattern for the trailing components of file paths.
    pub files: String,
    pub cuda: Option<CudaVersion>,
    pub runtime: String,
    pub min_capability: String,
    pub jit: String,
    pub libraries: String,
    /// For a build whose metadata does not name the cuDNN that it loads.
    pub cudnn: String,
    #[serde(rename = "source")]
    pub _source: String,
}

pub fn compile_full_match(pattern: &str) -> Result<Regex> {
    Regex::new(&format!("^(?:{pattern})$")).with_context(|| format!("invalid pattern `{pattern}`"))
}

fn get_series(version: &PackageVersion) -> (u64, u64) {
    let get_part = |index: usize| version.release().get(index).copied().unwrap_or(0);
    (get_part(0), get_part(1))
}

impl Recipe {
    pub fn parse_platforms(&self) -> Result<Vec<Platform>> {
        let parse_platform = |name: &str| name.parse().map_err(anyhow::Error::msg);
        self.platforms.split_whitespace().map(parse_platform).collect()
    }

    pub fn compile_own_pattern(&self) -> Result<Regex> {
        compile_full_match(&format!("{}|{}", regex_lite::escape(&self.package), self.own))
    }

    /// Returns the releases to measure, newest first.
    pub fn select_releases(
        &self,
        mut releases: Vec<PackageVersion>,
        newest: Option<usize>,
    ) -> Result<Vec<PackageVersion>> {
        let range: VersionRange = self.versions.parse().map_err(anyhow::Error::msg)?;
        releases.retain(|version| !version.any_prerelease() && range.contains(version));
        releases.sort_by(|a, b| b.cmp(a));
        releases.dedup();
        if self.selection == ReleaseSelection::Minors || newest.is_some() {
            releases.dedup_by_key(|version| get_series(version));
        }
        releases.truncate(newest.unwrap_or(usize::MAX));
        Ok(releases)
    }

    /// The `install` cell of a row, which keeps `{version}` so that releases can share the row.
    pub fn format_install(&self, version: &PackageVersion) -> String {
        let (major, minor) = get_series(version);
        self.install.replace("{series}", &format!("{major}.{minor}"))
    }

    /// Whether `variant` can be a build of this recipe.
    pub fn produces_variant(&self, variant: &str) -> bool {
        let pattern = self.variant.replace("{major}", r"\d+").replace("{minor}", r"\d");
        variant == super::row::CPU_VARIANT
            || compile_full_match(&pattern).is_ok_and(|pattern| pattern.is_match(variant))
    }
}

pub fn substitute_cuda(text: &str, cuda: CudaVersion) -> String {
    text.replace("{major}", &cuda.major.to_string()).replace("{minor}", &cuda.minor.to_string())
}
