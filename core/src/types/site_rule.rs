//! A limit that a cluster sets on the CUDA version.

use super::CudaVersion;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SiteRule {
    pub site_name: String,
    /// `None` if the rule applies to every partition.
    pub partition: Option<String>,
    pub oldest_cuda: Option<CudaVersion>,
    pub newest_cuda: Option<CudaVersion>,
    pub reason: String,
}

impl SiteRule {
    pub fn allows(&self, cuda: CudaVersion) -> bool {
        self.oldest_cuda.is_none_or(|oldest| cuda >= oldest)
            && self.newest_cuda.is_none_or(|newest| cuda <= newest)
    }
}
