//! Selects and pins a cuDNN, since no installer considers the GPU when it selects one.

use super::Resolver;
use crate::{
    catalog::{CudnnOffer, Evidence},
    rules::{self, UsableCudnn},
    types::{CudaVersion, Ecosystem, PackageVersion, Requirement, VersionRange},
};

#[derive(Clone, Debug, PartialEq)]
pub struct CudnnPin {
    /// The newest version that the requirement allows.
    pub version: PackageVersion,
    /// `None` if a build pins this version itself.
    pub requirement: Option<Requirement>,
    pub ecosystem: Ecosystem,
}

impl Resolver<'_> {
    /// Pins the newest published cuDNN that supports the GPUs and is within all `ranges`. It also
    /// suits the driver if any such version does.
    pub(super) fn pin_cudnn(
        &self,
        cuda: CudaVersion,
        ecosystem: Ecosystem,
        ranges: &[&VersionRange],
    ) -> Option<CudnnPin> {
        let mut offers = self.catalog.list_cudnn_offers(ecosystem, self.machine.to_host(), cuda);
        offers.retain(|offer| ranges.iter().all(|range| range.contains(offer.version)));
        let mut usable = rules::list_usable_cudnn(self.catalog, self.machine, cuda);
        let contains = |usable: &[UsableCudnn], offer: &CudnnOffer| {
            usable.iter().any(|it| it.series.versions.contains(offer.version))
        };
        let preferred: Vec<_> =
            usable.iter().copied().filter(|it| !it.may_need_newer_driver).collect();
        if offers.iter().any(|offer| contains(&preferred, offer)) {
            usable = preferred;
        }
        offers.retain(|offer| contains(&usable, offer));
        let newest = offers.iter().max_by_key(|offer| offer.version)?;
        // A recipe does not prove an upload, so the range starts at a version that an index listed.
        let listed = offers.iter().filter(|offer| offer.evidence == Evidence::Measured);
        let oldest = listed.max_by_key(|offer| offer.version).unwrap_or(newest);
        let get_series = |offer: &CudnnOffer, step: u64| {
            PackageVersion::new([offer.version.release()[0], offer.version.release()[1] + step])
        };
        let range = match get_series(oldest, 0) {
            series if series == get_series(newest, 0) => VersionRange::series(series),
            first => VersionRange::between(first, get_series(newest, 1)),
        };
        let requirement = Some(Requirement::new(newest.package, range));
        Some(CudnnPin { version: newest.version.clone(), requirement, ecosystem })
    }
}
