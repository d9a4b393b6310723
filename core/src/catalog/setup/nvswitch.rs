//! The GPU models that are sold on baseboards with NVSwitch.

use serde::{Deserialize, Serialize};

use super::SetupShard;
use crate::{
    catalog::{
        Catalog, ResolvedGpu,
        source::{TableReader, ensure, parse_flag},
    },
    types::Gpu,
};

/// A GPU model of HGX and DGX baseboards. Smaller boards of the same model have no NVSwitch.
#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NvSwitchModel {
    #[serde(rename = "gpu")]
    pub gpu_name: String,
    /// Whether its switches also need NVLink Subnet Manager, as they do from NVLink 5.
    #[serde(rename = "subnet_manager", deserialize_with = "parse_flag")]
    pub needs_subnet_manager: bool,
    pub source: String,
}

pub(super) fn read_models(reader: &mut TableReader, catalog: &Catalog) -> Vec<NvSwitchModel> {
    reader.read_checked("setup/nvswitch.csv", |row: &NvSwitchModel, _| {
        let resolved = catalog.resolve_gpu(&row.gpu_name);
        let is_listed =
            matches!(resolved, Ok(ResolvedGpu::Nvidia(gpu)) if gpu.name == row.gpu_name);
        ensure(is_listed, "gpu must be a name in gpus/gpus.csv")
    })
}

impl SetupShard {
    /// Returns the newest of `gpus` that may be connected to NVSwitch.
    pub fn find_nvswitch_model(&self, gpus: &[Gpu]) -> Option<&NvSwitchModel> {
        self.nvswitch_models.iter().rfind(|model| gpus.iter().any(|gpu| gpu.name == model.gpu_name))
    }
}
