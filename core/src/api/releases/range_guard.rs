//! Preprocessor conditions for a version range such as `>=11.4,<11.6` or `!=12.1.*`.

use std::ops::{Bound, RangeBounds};

use super::guard::{Guard, get_macro_values};
use crate::{
    catalog::{Catalog, releases::Component},
    render::releases::{
        GuardNote, ReleaseList, VersionInterval, format_interval_condition, join_alternatives,
    },
    types::{PackageVersion, VersionRange},
};

/// A half-open interval of macro values. `None` is unbounded.
struct MacroInterval {
    start: Option<Vec<u64>>,
    end: Option<Vec<u64>>,
}

impl Guard {
    /// True for the versions in `range`. `None` if no header defines the version of `component`.
    pub(super) fn from_range(
        catalog: &Catalog,
        component: &Component,
        range: &VersionRange,
    ) -> Option<Self> {
        if component.macros.is_empty() {
            return None;
        }
        let intervals: Vec<VersionInterval> =
            range.versions().iter().map(|(start, end)| (start.as_ref(), end.as_ref())).collect();
        let macro_intervals: Vec<_> =
            intervals.iter().map(|it| MacroInterval::new(catalog, component, *it)).collect();
        let conditions: Vec<_> = (macro_intervals.iter())
            .map(|it| format_interval_condition(component, it.start.as_deref(), it.end.as_deref()))
            .collect();

        let accepts_version = |version: &PackageVersion| {
            let values = pad_values(component, get_macro_values(catalog, component, version));
            macro_intervals.iter().any(|interval| interval.contains(&values))
        };
        let tables = catalog.release_tables();
        let versions = tables.list_versions(component).into_iter();
        let also_passes: Vec<_> =
            versions.filter(|it| accepts_version(it) && !range.contains(it)).cloned().collect();
        let accepted = tables.filter_releases(component, accepts_version);
        let mut notes = vec![GuardNote::TrueIn(ReleaseList::new(catalog, &accepted))];
        if !also_passes.is_empty() {
            let (component, versions) = (component.name.clone(), also_passes.clone());
            notes.push(GuardNote::TrueOutsideRange { component, versions });
        }
        notes.push(GuardNote::UndefinedMacros);
        Some(Self::new(component, &intervals, join_alternatives(&conditions), also_passes, notes))
    }
}

impl MacroInterval {
    /// Where several versions share a bound's macro values, as cudart's patches do, those values
    /// are included if any of the versions is in `interval`.
    fn new(catalog: &Catalog, component: &Component, interval: VersionInterval) -> Self {
        let convert_bound = |bound: Bound<&PackageVersion>, is_end: bool| {
            let (Bound::Included(version) | Bound::Excluded(version)) = bound else { return None };
            let mut values = pad_values(component, version.release().to_vec());
            let mut same_macros = catalog.release_tables().list_versions(component);
            same_macros.retain(|it| {
                pad_values(component, get_macro_values(catalog, component, it)) == values
            });
            let is_included = match same_macros.is_empty() {
                true => interval.contains(&PackageVersion::new(&values)),
                false => same_macros.into_iter().any(|known| interval.contains(known)),
            };
            if is_included == is_end {
                *values.last_mut()? += 1;
            }
            Some(values)
        };
        Self { start: convert_bound(interval.0, false), end: convert_bound(interval.1, true) }
    }

    fn contains(&self, values: &[u64]) -> bool {
        self.start.as_deref().is_none_or(|start| start <= values)
            && self.end.as_deref().is_none_or(|end| values < end)
    }
}

/// Returns one value for each macro of `component`.
fn pad_values(component: &Component, mut values: Vec<u64>) -> Vec<u64> {
    values.resize(component.macros.len(), 0);
    values
}
