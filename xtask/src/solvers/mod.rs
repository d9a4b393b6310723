//! Dry runs of the real solvers.

pub mod conda;
pub mod uv;

use std::collections::BTreeMap;

use serde::Deserialize;

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
pub struct Record {
    pub name: String,
    pub version: String,
    pub build: String,
    /// Download size in bytes.
    pub size: u64,
    pub depends: Vec<String>,
}

/// Packages by name.
pub type Solution = BTreeMap<String, Record>;

/// A solution, or the solver's description of the conflict. Any other failure, such as a network
/// error, is returned as an error instead.
pub type Outcome = Result<Solution, String>;
