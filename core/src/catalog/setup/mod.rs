//! The tables of the set-up guides, from `data/setup/`.

mod distros;
mod downloads;
mod images;
mod libraries;
mod nvswitch;

pub use distros::{Distro, DistroFamily, Repository};
pub use downloads::{CudnnArchive, InstallerFiles};
pub use images::{AllowedBrands, Image};
pub use libraries::LinkLibrary;
pub use nvswitch::NvSwitchModel;
use serde::{Deserialize, Serialize};

use super::{
    Catalog, Release,
    source::{TableReader, ensure},
};

#[derive(Debug, Serialize, Deserialize)]
pub struct SetupShard {
    repositories: Vec<Repository>,
    distros: Vec<Distro>,
    installers: Vec<InstallerFiles>,
    cudnn_archives: Vec<CudnnArchive>,
    images: Vec<Image>,
    libraries: Vec<LinkLibrary>,
    nvswitch_models: Vec<NvSwitchModel>,
}

impl SetupShard {
    pub(super) fn read(reader: &mut TableReader, catalog: &Catalog) -> Self {
        let repositories = distros::read_repositories(reader, catalog);
        let distros = distros::read_distros(reader, catalog, &repositories);
        Self {
            installers: downloads::read_installers(reader, catalog),
            cudnn_archives: downloads::read_cudnn_archives(reader, &repositories),
            images: images::read_images(reader, catalog, &distros),
            libraries: libraries::read_libraries(reader),
            nvswitch_models: nvswitch::read_models(reader, catalog),
            repositories,
            distros,
        }
    }
}

impl Catalog {
    /// Finds a toolkit release by its full version, such as `12.4.1`.
    pub fn find_release_by_version(&self, version: &str) -> Option<&Release> {
        self.releases().iter().find(|release| release.version == version)
    }
}

/// Returns the release that another table refers to as `version`.
fn check_release<'a>(catalog: &'a Catalog, version: &str) -> Result<&'a Release, String> {
    let release = catalog.find_release_by_version(version);
    release.ok_or_else(|| format!("nvidia/releases.csv lacks {version}"))
}

fn check_branches(catalog: &Catalog, numbers: &[u16]) -> Result<(), String> {
    numbers.iter().try_for_each(|number| {
        let is_known = catalog.branches().iter().any(|branch| branch.number == *number);
        ensure(is_known, &format!("nvidia/drivers.csv lacks branch {number}"))
    })
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use crate::test_support::setup::{SETUP_TABLES, create_builder};

    #[test]
    fn valid_tables_compile() {
        assert_eq!(create_builder().build().setup_tables().distros().len(), 2);
    }

    #[rstest]
    #[case("repositories", "12.2 12.8 13.0,12.8.1", "12.8 12.2 13.0,12.8.1", "must be in order")]
    #[case("repositories", "12.8 13.0,12.8.1", "12.8 13.9,12.8.1", "lacks CUDA 13.9")]
    #[case("repositories", "13.0,12.8.1", "13.0,12.8.9", "releases.csv lacks 12.8.9")]
    #[case("repositories", "12.2 12.8 13.0,12.8.1", "12.2,12.8.1", "toolkits lacks CUDA 12.8")]
    #[case("repositories", "12.8.1,580", "12.8.1,581", "lacks branch 581")]
    #[case("distros", "ubuntu,ubuntu2204", "ubuntu,ubuntu9904", "repositories.csv has no toolkit")]
    #[case("distros", "ubuntu2204,11,", "ubuntu2204,13,", "CUDA 12.2 does not accept gcc 13")]
    #[case("distros", "ubuntu,ubuntu2204", "gentoo,ubuntu2204", "gentoo")]
    #[case("distros", "own_drivers", "own_driver", "unknown field `own_driver`")]
    #[case("distros", "debian13,trixie", "ubuntu22.04,trixie", "an earlier row has this id")]
    #[case("installers", "cuda_12.8.1_", "cuda_12.8.0_", "must start with cuda_12.8.1_")]
    #[case("cudnn", "ubuntu2204", "ubuntu9904", "repositories.csv lacks ubuntu9904")]
    #[case("images", "12.8.1,ubuntu22.04", "12.8.1,fedora42", "systems must be")]
    #[case("images", "12.8.1,", "12.2.2,", "repeats the one above")]
    #[case("images", "professional", "some", "some")]
    #[case("libraries", "12.8,cublas,", "12.8,,", "shared must not be empty")]
    #[case("libraries", "cuBLAS,12.8", "cuBLAS,7.0", "ascend by since")]
    #[case("nvswitch", "A100", "V100", "gpus/gpus.csv")]
    fn invalid_row_is_rejected(
        #[case] table: &str,
        #[case] valid: &str,
        #[case] invalid: &str,
        #[case] expected: &str,
    ) {
        let path = format!("setup/{table}.csv");
        let (_, csv) = SETUP_TABLES.iter().find(|(own_path, _)| *own_path == path).unwrap();
        let builder = create_builder().with_table(&path, &csv.replace(valid, invalid));
        let error = &builder.try_build().unwrap_err()[0];
        assert!(error.path == path && error.message.contains(expected), "{error}");
    }
}
