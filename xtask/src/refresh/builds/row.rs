//! One row of `data/builds/measured/`. `docs/data.md` describes the columns.

use cudafit_core::types::{CudaVersion, GlibcVersion, Platform};
use serde::{Deserialize, Serialize};

use super::{
    recipe::{Recipe, substitute_cuda},
    requires::RequirementSet,
    summary::BuildKernels,
};

pub const CPU_VARIANT: &str = "cpu";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Row {
    pub version: String,
    pub variant: String,
    pub platform: Platform,
    pub channel: String,
    pub default: String,
    pub installable: String,
    pub cuda: Option<CudaVersion>,
    pub runtime: String,
    pub targets: String,
    pub min_capability: String,
    pub jit: String,
    pub libraries: String,
    pub cudnn: String,
    pub python: String,
    pub glibc: Option<GlibcVersion>,
    pub size: Option<u64>,
    pub install: String,
    pub requires: String,
    pub evidence: String,
    pub source: String,
}

impl Row {
    /// The row of a CPU build, which `with_kernels` turns into that of a GPU build.
    pub fn new_cpu(recipe: &Recipe, platform: Platform, size: u64) -> Self {
        Self {
            variant: CPU_VARIANT.into(),
            platform,
            channel: recipe.channel.clone(),
            default: recipe.default.clone(),
            libraries: "none".into(),
            targets: "none".into(),
            size: Some(size),
            evidence: "measured".into(),
            source: "measured: cargo xtask refresh".into(),
            ..Self::default()
        }
    }

    pub fn with_kernels(
        self,
        recipe: &Recipe,
        kernels: &BuildKernels,
        requires: &RequirementSet,
    ) -> Self {
        let targets = join_words(&kernels.targets);
        Self {
            variant: substitute_cuda(&recipe.variant, kernels.cuda),
            cuda: Some(kernels.cuda),
            runtime: substitute_cuda(&recipe.runtime, kernels.cuda),
            targets: if targets.is_empty() { self.targets } else { targets },
            min_capability: recipe.min_capability.clone(),
            jit: recipe.jit.clone(),
            libraries: recipe.libraries.clone(),
            cudnn: requires.find_cudnn_range().unwrap_or_else(|| recipe.cudnn.clone()),
            requires: requires.format_cell(),
            install: substitute_cuda(&self.install, kernels.cuda),
            ..self
        }
    }
}

pub fn join_words(items: impl IntoIterator<Item = impl ToString>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(" ")
}
