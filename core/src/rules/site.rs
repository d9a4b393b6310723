//! Whether a cluster's own rules allow a CUDA version.

use crate::{
    input::Machine,
    types::{CudaVersion, Finding, HostFinding, SiteRule, Status},
};

/// Returns the note that names the partitions in use, if a site profile was given.
pub(super) fn describe_partitions(machine: &Machine) -> Option<Finding> {
    let site = machine.site.as_ref().filter(|site| !site.partitions.is_empty())?;
    let (site_name, partitions) = (site.name.clone(), site.partitions.clone());
    Some(Finding::note(HostFinding::SitePartitions { site_name, partitions }))
}

pub fn is_allowed_by_site(machine: &Machine, cuda: CudaVersion) -> bool {
    machine.site.iter().flat_map(|site| &site.rules).all(|rule| rule.allows(cuda))
}

/// Returns a finding for each rule: a failure if `cuda` violates it, else a note.
pub(super) fn check(machine: &Machine, cuda: CudaVersion) -> impl Iterator<Item = Finding> {
    machine.site.iter().flat_map(|site| &site.rules).map(move |rule: &SiteRule| {
        let is_violated = !rule.allows(cuda);
        let status = if is_violated { Status::Fails } else { Status::Works };
        Finding::new(status, HostFinding::SiteRule { rule: rule.clone(), is_violated })
    })
}
