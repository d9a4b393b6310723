//! The nvidia/cuda images, and the driver requirement that each checks when it starts.

use serde::{Deserialize, Serialize};

use super::{Distro, SetupShard, check_release};
use crate::{
    catalog::{
        Catalog,
        source::{TableReader, check_order, ensure, parse_flag, parse_list},
    },
    types::CudaVersion,
};

/// The GPU brands that an image accepts on an older driver.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum AllowedBrands {
    None,
    /// All but GeForce and Titan.
    Professional,
    All,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Image {
    pub release: String,
    /// The ids of its base distributions, in order of preference.
    #[serde(deserialize_with = "parse_list")]
    pub systems: Vec<String>,
    /// The part of its tags that selects cuDNN. `None` if no such tag is confirmed.
    #[serde(rename = "cudnn")]
    pub cudnn_tag: Option<String>,
    /// The branches below its own CUDA version that its start check accepts.
    #[serde(deserialize_with = "parse_list")]
    pub older_drivers: Vec<u16>,
    /// `None` if its start check is unknown.
    pub older_drivers_on: Option<AllowedBrands>,
    /// Whether the Arm image also accepts `older_drivers`.
    #[serde(deserialize_with = "parse_flag")]
    pub arm_older_drivers: bool,
    pub source: String,
}

impl Image {
    pub fn cuda(&self) -> CudaVersion {
        self.release.parse().expect("validation parsed the release")
    }
}

pub(super) fn read_images(
    reader: &mut TableReader,
    catalog: &Catalog,
    distros: &[Distro],
) -> Vec<Image> {
    reader.read_checked("setup/images.csv", |row: &Image, earlier| {
        let cuda = check_release(catalog, &row.release)?.toolkit;
        ensure(row.release.parse() == Ok(cuda), &format!("release must start with {cuda}"))?;
        let uses_apt = |id: &String| distros.iter().any(|it| it.id == *id && it.uses_apt());
        ensure(
            !row.systems.is_empty() && row.systems.iter().all(uses_apt),
            "systems must be ids of setup/distros.csv that use apt",
        )?;
        check_order(row, earlier, Image::cuda)
    })
}

impl SetupShard {
    /// One for each toolkit, oldest first.
    pub fn images(&self) -> &[Image] {
        &self.images
    }
}
