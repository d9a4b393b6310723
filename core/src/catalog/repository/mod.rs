//! The stored metadata of package versions, from which the tree of any plan is assembled.
//!
//! The compiler evaluates each version range against the stored versions, so that a shard holds
//! only indices and needs no parser for conda's ranges.

mod compile;
mod condition;
mod rows;

pub use condition::{Condition, TargetEnvironment};
use serde::{Deserialize, Serialize};

use super::{Catalog, source::TableReader};
use crate::types::Ecosystem;

/// The packages of one ecosystem.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Repository {
    /// In order of name. A package that is only depended on has no releases.
    pub packages: Vec<StoredPackage>,
    /// Each distinct dependency once.
    pub dependencies: Vec<Dependency>,
    /// The source of each estimate once.
    pub estimate_sources: Vec<String>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct StoredPackage {
    pub name: String,
    /// In the order in which an installer prefers them.
    pub releases: Vec<StoredRelease>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct StoredRelease {
    /// Without a local tag.
    pub version: String,
    /// conda's build string, or the name of a wheel's index if that is not PyPI.
    pub build: String,
    /// An installer downloads the first whose condition holds.
    pub files: Vec<StoredFile>,
    /// Indices into `Repository::dependencies`.
    pub dependency_indices: Vec<usize>,
    /// An index into `Repository::estimate_sources`. `None` if the release was measured.
    pub estimate_source_index: Option<usize>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct StoredFile {
    pub size: u64,
    pub condition: Condition,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Dependency {
    pub package_index: usize,
    pub extras: Vec<String>,
    /// The range as the dependent states it. Empty for any version.
    pub range_text: String,
    /// The first and last index of each run of the package's releases that satisfy it.
    pub allowed_runs: Vec<(usize, usize)>,
    pub condition: Condition,
    /// It limits the package's version, and does not install it.
    pub is_constraint: bool,
}

impl Repository {
    pub(super) fn read(reader: &mut TableReader, ecosystem: Ecosystem) -> Self {
        match ecosystem {
            Ecosystem::Pip => compile::read_repository::<rows::WheelRow>(reader),
            Ecosystem::Conda => compile::read_repository::<rows::CondaRow>(reader),
        }
    }

    pub fn find_package_index(&self, name: &str) -> Option<usize> {
        self.packages.binary_search_by_key(&name, |package| &package.name).ok()
    }
}

impl StoredRelease {
    /// Returns the size of the file that `environment` installs, or `None` if it can install none.
    pub fn find_size(&self, environment: &TargetEnvironment) -> Option<u64> {
        self.files.iter().find(|file| file.condition.holds(environment, None)).map(|file| file.size)
    }
}

impl Catalog {
    pub fn get_repository(&self, ecosystem: Ecosystem) -> &Repository {
        match ecosystem {
            Ecosystem::Pip => self.wheel_repository.get(),
            Ecosystem::Conda => self.conda_repository.get(),
        }
    }
}
