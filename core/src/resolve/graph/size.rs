//! Sums of download sizes, some of which may be unknown.

use std::iter::Sum;

use crate::catalog::graphs::{PackageEvidence, PackageRecord};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct DownloadSize {
    /// The sum over the packages whose size is known or estimated.
    pub measured_bytes: u64,
    /// The number of packages whose size is unknown.
    pub unmeasured_count: usize,
    pub estimated_count: usize,
}

impl DownloadSize {
    /// The size in bytes, if no package's size is unknown.
    pub fn exact(self) -> Option<u64> {
        (self.unmeasured_count == 0).then_some(self.measured_bytes)
    }

    pub fn is_estimate(self) -> bool {
        self.estimated_count > 0
    }
}

impl<'a> Sum<&'a PackageRecord> for DownloadSize {
    fn sum<I: Iterator<Item = &'a PackageRecord>>(packages: I) -> Self {
        packages.fold(Self::default(), |sum, package| Self {
            measured_bytes: sum.measured_bytes + package.size.unwrap_or(0),
            unmeasured_count: sum.unmeasured_count + usize::from(package.size.is_none()),
            estimated_count: sum.estimated_count
                + usize::from(package.evidence == PackageEvidence::Estimated),
        })
    }
}
