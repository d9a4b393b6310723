//! The installs that a real solver accepted in `cargo xtask verify`.

use serde::{Deserialize, Serialize};

use super::{Build, Catalog, Framework, source::UnusedCell};
use crate::types::{Platform, Requirement};

#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct VerifiedInstall {
    platform: Platform,
    /// Everything that the solvers were asked for, separated by spaces.
    specs: String,
    pub date: String,
    /// The bytes that the whole solution downloads, if the solver reported them.
    pub size: Option<u64>,
    source: UnusedCell,
}

impl VerifiedInstall {
    pub(super) fn installs(&self, framework: &Framework) -> bool {
        let mut requirements = self.specs.split(' ').flat_map(str::parse::<Requirement>);
        requirements.any(|requirement| framework.packages.contains(&requirement.name))
    }
}

impl Catalog {
    /// Returns the record of `specs`, which install `builds`, on `platform`.
    pub fn find_verified_install(
        &self,
        builds: &[Build],
        platform: Platform,
        specs: &str,
    ) -> Option<&VerifiedInstall> {
        let get_rows = |build| &self.get_package(self.get_framework(build)).verified;
        let mut rows = builds.iter().flat_map(get_rows).chain(&self.base.verified);
        rows.find(|row| row.platform == platform && row.specs == specs)
    }
}
