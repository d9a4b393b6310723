//! A set of releases in a sentence.

use std::{fmt, sync::Arc};

use serde::{Serialize, Serializer};

use crate::{
    catalog::{Catalog, releases::ReleaseContents},
    types::text::format_list,
};

/// Groups of consecutive releases. Displays as `11.3.1 and 11.4.2 to 12.0.1`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ReleaseList(Vec<Vec<String>>);

impl ReleaseList {
    /// `releases` are oldest first. A release without any known version does not split a group,
    /// since that would suggest that it was checked.
    pub fn new(catalog: &Catalog, releases: &[&Arc<ReleaseContents>]) -> Self {
        let groups = releases.chunk_by(|earlier, later| {
            let mut known =
                catalog.release_tables().releases.iter().filter(|it| !it.versions.is_empty());
            !known.any(|it| earlier.number < it.number && it.number < later.number)
        });
        Self(groups.map(|group| group.iter().map(|it| it.name.clone()).collect()).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl fmt::Display for ReleaseList {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let items = self.0.iter().flat_map(|group| match group.as_slice() {
            [first, _, _, .., last] => vec![format!("{first} to {last}")],
            names => names.to_vec(),
        });
        f.write_str(&format_list(items, "and"))
    }
}

impl Serialize for ReleaseList {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
