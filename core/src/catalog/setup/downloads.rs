//! The files that NVIDIA publishes outside its repositories.

use serde::{Deserialize, Serialize};

use super::{Repository, SetupShard, check_release};
use crate::{
    catalog::{
        Catalog,
        source::{TableReader, UnusedCell, ensure, parse_list},
    },
    types::{ComputeCapability, CudaVersion, Gpu},
};

/// The file names of one release's installers. `None` where no source confirms one.
#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct InstallerFiles {
    pub release: String,
    pub runfile: Option<String>,
    pub runfile_arm: Option<String>,
    pub windows: Option<String>,
    pub windows_network: Option<String>,
    source: UnusedCell,
}

/// A cuDNN release with an archive for every platform.
#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CudnnArchive {
    pub cuda_major: u16,
    pub version: String,
    pub oldest_capability: ComputeCapability,
    /// The repositories that are known to have it as packages.
    #[serde(deserialize_with = "parse_list")]
    pub repositories: Vec<String>,
    source: UnusedCell,
}

pub(super) fn read_installers(reader: &mut TableReader, catalog: &Catalog) -> Vec<InstallerFiles> {
    reader.read_checked("setup/installers.csv", |row: &InstallerFiles, _| {
        let prefix = format!("cuda_{}_", check_release(catalog, &row.release)?.version);
        let files = [&row.runfile, &row.runfile_arm, &row.windows, &row.windows_network];
        let has_prefix = files.into_iter().flatten().all(|file| file.starts_with(&prefix));
        ensure(has_prefix, &format!("each file name must start with {prefix}"))
    })
}

pub(super) fn read_cudnn_archives(
    reader: &mut TableReader,
    repositories: &[Repository],
) -> Vec<CudnnArchive> {
    reader.read_checked("setup/cudnn.csv", |row: &CudnnArchive, _| {
        row.repositories.iter().try_for_each(|name| {
            let is_known = repositories.iter().any(|repository| repository.name == *name);
            ensure(is_known, &format!("setup/repositories.csv lacks {name}"))
        })
    })
}

impl SetupShard {
    /// Oldest release first.
    pub fn installers(&self) -> &[InstallerFiles] {
        &self.installers
    }

    /// Returns the newest cuDNN for toolkit `cuda` that supports all of `gpus`.
    pub fn find_cudnn_archive(&self, cuda: CudaVersion, gpus: &[Gpu]) -> Option<&CudnnArchive> {
        self.cudnn_archives.iter().rfind(|cudnn| {
            cudnn.cuda_major == cuda.major
                && gpus.iter().all(|gpu| gpu.capability >= cudnn.oldest_capability)
        })
    }
}
