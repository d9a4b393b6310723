//! The version of each component in each release.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::components::{Component, ComponentMatrixRow};
use crate::{
    catalog::{
        Catalog, Release, WheelToolkit,
        source::{TableReader, ensure},
    },
    types::{CudaVersion, PackageVersion},
};

const FIRST_MAJOR: u16 = 10;
const WHEEL_PIN_SOURCE: &str = "measured: wheel metadata";

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct ReleaseContents {
    /// Such as `12.4.1`.
    pub name: String,
    /// The parsed `name`.
    pub number: PackageVersion,
    pub toolkit: CudaVersion,
    /// By component id. It lacks those for which no source gives a version.
    pub versions: BTreeMap<String, PackageVersion>,
    /// The sources of `versions`.
    pub sources: Vec<String>,
    /// Its index in `Catalog::releases`.
    release_index: usize,
}

impl ReleaseContents {
    fn from_release((release_index, release): (usize, &Release)) -> Option<Self> {
        Some(Self {
            name: release.version.clone(),
            number: release.version.parse().ok()?,
            toolkit: release.toolkit,
            versions: BTreeMap::new(),
            sources: Vec::new(),
            release_index,
        })
    }

    pub fn get_version(&self, component: &Component) -> Option<&PackageVersion> {
        self.versions.get(&component.id)
    }

    /// Returns its row of `nvidia/releases.csv`.
    pub fn get_release<'a>(&self, catalog: &'a Catalog) -> &'a Release {
        &catalog.releases()[self.release_index]
    }

    /// Returns false, and changes nothing, if the component `id` already has a version.
    fn insert_version(&mut self, id: &str, version: PackageVersion, source: &str) -> bool {
        if self.versions.contains_key(id) {
            return false;
        }
        self.versions.insert(id.into(), version);
        if !self.sources.iter().any(|known| known == source) {
            self.sources.push(source.into());
        }
        true
    }

    /// Fills missing versions from the pins of the `cuda-toolkit` wheel. The pins never replace a
    /// documented version, because the wheel of 12.5.1 pins the libraries of 12.5.0.
    fn insert_wheel_pins(&mut self, wheel: &WheelToolkit, components: &[Component]) {
        for component in components {
            let Some(name) = component.get_wheel_name(self.toolkit) else { continue };
            let mut pins = wheel.components.iter().filter(|pin| pin.package == name);
            if let Some(pin) = pins.find(|pin| pin.range.as_equality().is_some()) {
                self.insert_version(&component.id, pin.version.clone(), WHEEL_PIN_SOURCE);
            }
        }
    }
}

pub(super) fn read_releases(
    reader: &mut TableReader,
    catalog: &Catalog,
    components: &[Component],
) -> Vec<ReleaseContents> {
    let recent =
        catalog.releases().iter().enumerate().filter(|(_, it)| it.toolkit.major >= FIRST_MAJOR);
    let mut releases: Vec<_> = recent.filter_map(ReleaseContents::from_release).collect();
    // A release has one row for each source.
    reader.read_checked("releases/versions.csv", |row: &ComponentMatrixRow, _| {
        let index = find_release_index(&releases, row.release())?;
        row.parse_cells(components)?.into_iter().try_for_each(|(id, version)| {
            let is_new = releases[index].insert_version(&id, version, row.source());
            ensure(is_new, &format!("an earlier row gives this release's version of {id}"))
        })
    });
    for wheel in catalog.wheel_toolkits() {
        if let Some(release) = releases.iter_mut().find(|release| release.number == wheel.release) {
            release.insert_wheel_pins(wheel, components);
        }
    }
    releases
}

/// Returns the index of the release `name`, which another table refers to.
pub(super) fn find_release_index(
    releases: &[ReleaseContents],
    name: &str,
) -> Result<usize, String> {
    let index = releases.iter().position(|release| release.name == name);
    index.ok_or_else(|| "nvidia/releases.csv lacks this release".into())
}
