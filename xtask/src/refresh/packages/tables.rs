//! The hand-written tables that estimates are made from.

use std::{cmp::Reverse, rc::Rc};

use anyhow::Result;
use cudafit_core::types::{CudaVersion, Platform, VersionRange};
use rattler_conda_version::Version;
use serde::Deserialize;
use wildmatch::WildMatch;

use super::package::Spec;
use crate::support::read_table;

#[derive(Deserialize)]
struct ArchiveRow {
    /// The prefixes of the names of the packages that are made from the archive.
    packages: String,
    version: Version,
    #[serde(rename = "linux-64")]
    linux: Option<u64>,
    #[serde(rename = "linux-aarch64")]
    arm: Option<u64>,
    #[serde(rename = "win-64")]
    windows: Option<u64>,
}

impl ArchiveRow {
    fn get_size(&self, platform: Platform) -> Option<u64> {
        match platform {
            Platform::LinuxAarch64 => self.arm,
            Platform::Win64 => self.windows,
            _ => self.linux,
        }
    }
}

/// The sizes of NVIDIA's archives of one component of the toolkit, the oldest first.
pub struct Component(Vec<ArchiveRow>);

impl Component {
    pub fn read_all() -> Result<Vec<Self>> {
        let mut components: Vec<Self> = Vec::new();
        for row in read_table::<ArchiveRow>("packages/archives.csv")? {
            match components.last_mut().filter(|last| last.0[0].packages == row.packages) {
                Some(component) => component.0.push(row),
                None => components.push(Self(vec![row])),
            }
        }
        Ok(components)
    }

    pub fn has_package(&self, name: &str) -> bool {
        self.0[0].packages.split(' ').any(|prefix| name.starts_with(prefix))
    }

    /// Returns the newest row up to `version` that has a size for `platform`, or else the oldest.
    fn find_row(&self, platform: Platform, version: &Version) -> Option<&ArchiveRow> {
        let rows = self.0.iter().filter(|row| row.get_size(platform).is_some());
        rows.min_by_key(|row| Reverse(Some(&row.version).filter(|it| *it <= version)))
    }

    /// Returns the size of the archive. If only linux-64 has one for `version`, the ratio between
    /// the platforms is that of the nearest version.
    pub fn find_size(&self, platform: Platform, version: &Version) -> Option<u64> {
        let row = self.find_row(platform, version)?;
        let size = row.get_size(platform)?;
        let linux_sizes = self.find_row(Platform::Linux64, version).and_then(|it| it.linux);
        Some(linux_sizes.zip(row.linux).map_or(size, |(new, old)| scale_size(size, new, old)))
    }
}

pub fn scale_size(size: u64, numerator: u64, denominator: u64) -> u64 {
    (u128::from(size) * u128::from(numerator) / u128::from(denominator.max(1))) as u64
}

#[derive(Deserialize)]
struct SubstitutionRow {
    platform: Option<Platform>,
    cuda: Option<VersionRange>,
    packages: String,
    remove: String,
    add: String,
}

/// A difference between the dependencies of a template and those of the estimated package.
pub struct Substitution {
    /// If set, it applies only to a template of another platform.
    platform: Option<Platform>,
    cuda: Option<VersionRange>,
    packages: Vec<WildMatch>,
    removed_names: Vec<WildMatch>,
    /// Added if `removed_names` is empty or matches a dependency.
    added_specs: Vec<Rc<Spec>>,
}

impl Substitution {
    pub fn read_all() -> Result<Vec<Self>> {
        let parse_patterns = |cell: &str| cell.split_whitespace().map(WildMatch::new).collect();
        let convert_row = |row: SubstitutionRow| {
            Ok(Self {
                platform: row.platform,
                cuda: row.cuda,
                packages: parse_patterns(&row.packages),
                removed_names: parse_patterns(&row.remove),
                added_specs: row
                    .add
                    .split_terminator(';')
                    .map(Spec::parse)
                    .collect::<Result<_>>()?,
            })
        };
        read_table("packages/substitutions.csv")?.into_iter().map(convert_row).collect()
    }

    /// `new_platform` is the platform of the estimate, if the template is for another one.
    pub fn applies_to(
        &self,
        name: &str,
        new_platform: Option<Platform>,
        cuda: CudaVersion,
    ) -> bool {
        let allows_cuda = |range| is_in_range(range, cuda);
        self.platform.is_none_or(|platform| Some(platform) == new_platform)
            && self.packages.iter().any(|pattern| pattern.matches(name))
            && self.cuda.as_ref().is_none_or(allows_cuda)
    }

    pub fn apply(&self, specs: &mut Vec<Rc<Spec>>) {
        let old_count = specs.len();
        specs.retain(|spec| !self.removed_names.iter().any(|it| it.matches(&spec.name)));
        if specs.len() < old_count || self.removed_names.is_empty() {
            specs.extend(self.added_specs.iter().cloned());
        }
    }
}

pub fn is_in_range(range: &VersionRange, cuda: CudaVersion) -> bool {
    range.contains(&cuda.into())
}
