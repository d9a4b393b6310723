//! Summarizes downloaded packages, and derives a release's GPU builds from the summaries.

use std::{fs, path::Path};

use anyhow::{Context, Result, ensure};
use cudafit_core::{
    catalog::Catalog,
    input::binary::GpuCode,
    types::{CodeKind, CudaVersion, Target},
};
use serde::{Deserialize, Serialize};

use super::{
    download_directory::DownloadDirectory,
    recipe::{KernelLocation, Recipe, compile_full_match},
};
use crate::support::get_cache_directory;

#[derive(Default, Serialize, Deserialize)]
pub struct PackageSummary {
    pub size: u64,
    /// The headers of a wheel's METADATA.
    pub metadata: String,
    /// Each file that contains GPU code, by its path.
    pub code: Vec<(String, GpuCode)>,
    /// Each copy of ptxas, by its path.
    pub compilers: Vec<(String, CudaVersion)>,
}

impl PackageSummary {
    /// Returns the cached summary of `file`, or else calls `download` with a temporary directory and
    /// caches the result. A published file never changes, so the cache does not expire.
    pub fn load_or_download(
        file: &str,
        download: impl FnOnce(&Path) -> Result<Self>,
    ) -> Result<Self> {
        let directory = get_cache_directory()?.join("surveys");
        let path = directory.join(format!("{file}.json"));
        if let Some(cached) =
            fs::read(&path).ok().and_then(|json| serde_json::from_slice(&json).ok())
        {
            return Ok(cached);
        }
        fs::create_dir_all(&directory)?;
        let temporary = DownloadDirectory::new(&get_cache_directory()?.join("downloads"))?;
        let summary = download(&temporary.path())?;
        fs::write(path, serde_json::to_vec(&summary)?)?;
        Ok(summary)
    }

    pub fn list_metadata(&self, header: &str) -> impl Iterator<Item = &str> {
        let parse_value =
            move |line| Some(str::strip_prefix(line, header)?.strip_prefix(':')?.trim());
        self.metadata.lines().filter_map(parse_value)
    }
}

/// The toolkit and targets of one build.
pub struct BuildKernels {
    pub cuda: CudaVersion,
    pub targets: Vec<Target>,
}

/// Returns the GPU builds in the packages of one release, or none for a CPU build. `declared` is
/// the toolkit in their metadata, which takes precedence over that of a cubin.
pub fn list_gpu_builds(
    catalog: &Catalog,
    recipe: &Recipe,
    summaries: &[PackageSummary],
    declared: Option<CudaVersion>,
) -> Result<Vec<BuildKernels>> {
    let pattern = compile_full_match(&format!("(.*/)?({})", recipe.files))?;
    let is_selected = |path: &str| pattern.is_match(path);
    let list_code = || summaries.iter().flat_map(|summary| &summary.code);
    let files: Vec<_> =
        list_code().filter(|file| is_selected(&file.0)).map(|file| &file.1).collect();
    let builds = match recipe.kernels {
        KernelLocation::Jit => {
            let mut compilers = summaries.iter().flat_map(|summary| &summary.compilers);
            let own =
                compilers.find(|compiler| is_selected(&compiler.0)).map(|compiler| compiler.1);
            let cuda = recipe.cuda.or(own).or(declared).context("it names no CUDA version")?;
            vec![BuildKernels { cuda, targets: Vec::new() }]
        }
        _ if files.is_empty() => {
            ensure!(list_code().next().is_none(), "its GPU code is not in `{}`", recipe.files);
            Vec::new()
        }
        KernelLocation::Files => vec![intersect_coverage(catalog, &files, declared)?],
        KernelLocation::EachFile => files
            .iter()
            .map(|file| intersect_coverage(catalog, &[file], declared))
            .collect::<Result<_>>()?,
    };
    for BuildKernels { cuda, .. } in &builds {
        ensure!(catalog.find_toolkit(*cuda).is_some(), "add CUDA {cuda} to data/nvidia/ first");
    }
    Ok(builds)
}

/// Returns the targets of the largest of `files` for which every other file has code too.
fn intersect_coverage(
    catalog: &Catalog,
    files: &[&GpuCode],
    declared: Option<CudaVersion>,
) -> Result<BuildKernels> {
    let largest =
        files.iter().max_by_key(|file| file.fatbin_count()).context("it has no GPU code")?;
    let mut targets = largest.coverage();
    for others in files.iter().map(|file| file.coverage()) {
        targets.retain(|target| {
            let has_usable_kind =
                |other: &Target| target.code == CodeKind::Cubin || other.code == CodeKind::Ptx;
            others
                .iter()
                .any(|other| has_usable_kind(other) && catalog.can_load(*other, target.capability))
        });
    }
    ensure!(!targets.is_empty(), "its files have no target in common");
    let cuda =
        declared.or(largest.find_build_cuda(catalog)).context("its code names no toolkit")?;
    Ok(BuildKernels { cuda, targets })
}
