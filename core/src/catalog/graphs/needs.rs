//! The values of `--only`, with the packages that provide each.

use serde::{Deserialize, Serialize};

use super::descriptions::Descriptions;
use crate::catalog::source::{TableReader, UnusedCell, ensure, parse_list};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Need {
    /// Its value in `only`.
    pub id: String,
    pub heading: String,
    pub title: String,
    #[serde(deserialize_with = "parse_list")]
    pub packages: Vec<String>,
    /// Releases whose recipe names a package that conda-forge has since removed.
    #[serde(rename = "except", default, deserialize_with = "parse_list")]
    pub excluded_releases: Vec<String>,
    #[serde(default)]
    pub note: String,
    source: UnusedCell,
}

pub(super) fn read_needs(reader: &mut TableReader, descriptions: &Descriptions) -> Vec<Need> {
    reader.read_checked("packages/needs.csv", |row: &Need, earlier| {
        ensure(earlier.iter().all(|need| need.id != row.id), "an earlier row has this id")?;
        ensure(!row.packages.is_empty(), "packages is empty")?;
        row.packages.iter().try_for_each(|name| descriptions.check_reference(name).map(drop))
    })
}
