//! The released versions of Python and Visual Studio.

use serde::{Deserialize, Serialize};

use super::{
    Catalog,
    source::{TableReader, UnusedCell, ensure, parse_list},
};
use crate::types::PythonVersion;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct PythonRow {
    #[serde(deserialize_with = "parse_list")]
    versions: Vec<PythonVersion>,
    #[serde(rename = "source")]
    _source: UnusedCell,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct VisualStudio {
    year: u16,
    newest_msvc: u16,
    source: UnusedCell,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct HostSoftwareTables {
    pythons: Vec<PythonVersion>,
    visual_studio: Vec<VisualStudio>,
}

impl HostSoftwareTables {
    pub fn read(reader: &mut TableReader) -> Self {
        let pythons = reader.read_checked("installers/pythons.csv", |row: &PythonRow, _| {
            ensure(row.versions.is_sorted(), "versions must be in order")
        });
        Self {
            pythons: pythons.into_iter().flat_map(|row| row.versions).collect(),
            visual_studio: reader
                .read_sorted("installers/visual-studio.csv", |row: &VisualStudio| row.year),
        }
    }
}

impl Catalog {
    /// The Python versions that conda-forge offers, oldest first.
    pub fn python_versions(&self) -> &[PythonVersion] {
        &self.base.host_software.pythons
    }

    /// Returns the `_MSC_VER` of the newest compiler of Visual Studio `year`.
    pub fn find_newest_msvc(&self, year: u16) -> Option<u16> {
        let releases = &self.base.host_software.visual_studio;
        releases.iter().find(|release| release.year == year).map(|release| release.newest_msvc)
    }
}
