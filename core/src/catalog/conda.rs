//! The toolkits that conda-forge offers.

use serde::{Deserialize, Serialize};

use super::{
    Catalog,
    source::{TableReader, parse_list},
    toolkits::ToolkitTables,
};
use crate::types::{CudaVersion, GlibcVersion, Host, Platform};

#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CondaToolkit {
    pub cuda: CudaVersion,
    /// `cudatoolkit` or `cuda-toolkit`.
    pub package: String,
    #[serde(deserialize_with = "parse_list")]
    platforms: Vec<Platform>,
    glibc: Option<GlibcVersion>,
    pub source: String,
}

impl CondaToolkit {
    /// Whether its components are separate packages. The old single package holds the run-time
    /// libraries and no nvcc.
    pub fn is_split(&self) -> bool {
        self.package == "cuda-toolkit"
    }
}

pub(super) fn read_toolkits(reader: &mut TableReader, tables: &ToolkitTables) -> Vec<CondaToolkit> {
    let check_row = |row: &CondaToolkit, _: &_| tables.check_reference(row.cuda);
    reader.read_checked("installers/conda-toolkits.csv", check_row)
}

impl Catalog {
    /// Returns conda-forge's package of toolkit `cuda`, if it installs on `host`.
    pub fn find_conda_toolkit(&self, host: Host, cuda: CudaVersion) -> Option<&CondaToolkit> {
        self.base.conda_toolkits.iter().find(|offer| {
            offer.cuda == cuda
                && offer.platforms.contains(&host.platform)
                && !host.lacks_glibc(offer.glibc)
        })
    }
}
