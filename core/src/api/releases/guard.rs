//! Preprocessor conditions for a minimum version of a library.

use std::ops::Bound;

use serde::Serialize;

use crate::{
    catalog::{Catalog, releases::Component},
    render::releases::{
        GuardNote, ReleaseList, VersionInterval, format_guard_code, format_guard_title,
        format_interval_condition, format_minimum_condition,
    },
    types::PackageVersion,
};

/// Major, minor and patch. The build number is tested only if it alone distinguishes two versions.
const DEFAULT_PART_COUNT: usize = 3;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Guard {
    /// Such as `cuSPARSE 12.3.0.142 or later`.
    pub title: String,
    pub header: String,
    /// The expression after `#if`, on one line.
    pub condition: String,
    /// The lines to paste.
    pub code: String,
    /// Versions outside the title's range that also pass, because their macros are the same.
    pub also_passes: Vec<PackageVersion>,
    pub notes: Vec<GuardNote>,
}

impl Guard {
    /// True for `version` and later. `None` if no header defines the version of `component`.
    pub fn from_minimum(
        catalog: &Catalog,
        component: &Component,
        version: &PackageVersion,
    ) -> Option<Self> {
        let minimum = MinimumVersion::new(catalog, component, version)?;
        let condition = format_minimum_condition(component, &minimum.values);
        let notes = minimum.describe_releases().into_iter().chain(minimum.list_caveats()).collect();
        let interval = (Bound::Included(version), Bound::Unbounded);
        Some(Self::new(component, &[interval], condition, minimum.list_false_positives(), notes))
    }

    /// True from `first` until before `end`.
    pub(super) fn from_bounds(
        catalog: &Catalog,
        component: &Component,
        first: &PackageVersion,
        end: &PackageVersion,
    ) -> Option<Self> {
        let [lower, upper] = [first, end].map(|it| MinimumVersion::new(catalog, component, it));
        let (lower, upper) = lower.zip(upper)?;
        let condition =
            format_interval_condition(component, Some(&lower.values), Some(&upper.values));
        let interval = (Bound::Included(first), Bound::Excluded(end));
        Some(Self::new(
            component,
            &[interval],
            condition,
            lower.list_false_positives(),
            lower.list_caveats(),
        ))
    }

    /// Appends the component's own note to `notes`.
    pub(super) fn new(
        component: &Component,
        intervals: &[VersionInterval],
        condition: String,
        also_passes: Vec<PackageVersion>,
        mut notes: Vec<GuardNote>,
    ) -> Self {
        if !component.note.is_empty() {
            notes.push(GuardNote::Documented(component.note.clone()));
        }
        let title = format_guard_title(component, intervals);
        let code = format_guard_code(component, &title, &condition);
        Self { title, header: component.header.clone(), condition, code, also_passes, notes }
    }
}

/// Returns the macro values of `version`. Measured values can differ from the package's version.
pub(super) fn get_macro_values(
    catalog: &Catalog,
    component: &Component,
    version: &PackageVersion,
) -> Vec<u64> {
    match catalog.release_tables().find_measurement(component, version) {
        Some(measurement) => measurement.macros.clone(),
        None => version.release().iter().copied().take(component.macros.len()).collect(),
    }
}

/// A lower bound on a library's version, as values of its macros.
struct MinimumVersion<'a> {
    catalog: &'a Catalog,
    component: &'a Component,
    version: &'a PackageVersion,
    /// The values of the macros that the guard tests.
    values: Vec<u64>,
}

impl<'a> MinimumVersion<'a> {
    fn new(
        catalog: &'a Catalog,
        component: &'a Component,
        version: &'a PackageVersion,
    ) -> Option<Self> {
        let values = get_macro_values(catalog, component, version);
        let default_values = values.iter().copied().take(DEFAULT_PART_COUNT).collect();
        let full = Self { catalog, component, version, values };
        let short = Self { values: default_values, ..full };
        let is_short_enough = short.list_false_positives() == full.list_false_positives();
        Some(if is_short_enough { short } else { full }).filter(|it| !it.values.is_empty())
    }

    fn accepts_version(&self, version: &PackageVersion) -> bool {
        let values = get_macro_values(self.catalog, self.component, version);
        values.iter().take(self.values.len()).ge(&self.values)
    }

    /// Returns the lower versions that the condition accepts.
    fn list_false_positives(&self) -> Vec<PackageVersion> {
        let versions = self.catalog.release_tables().list_versions(self.component).into_iter();
        versions.filter(|it| *it < self.version && self.accepts_version(it)).cloned().collect()
    }

    /// Returns notes on the releases in which the condition is true, and later ones where it is not.
    fn describe_releases(&self) -> Vec<GuardNote> {
        let tables = self.catalog.release_tables();
        let accepted = tables.filter_releases(self.component, |it| self.accepts_version(it));
        let mut rejected = tables.filter_releases(self.component, |it| !self.accepts_version(it));
        rejected
            .retain(|release| accepted.first().is_some_and(|first| first.number < release.number));
        let mut notes = vec![GuardNote::TrueIn(ReleaseList::new(self.catalog, &accepted))];
        if !rejected.is_empty() {
            let releases = ReleaseList::new(self.catalog, &rejected);
            notes
                .push(GuardNote::FalseInLater { component: self.component.name.clone(), releases });
        }
        notes
    }

    /// Returns notes on releases that the macros do not distinguish, and on what was not measured.
    fn list_caveats(&self) -> Vec<GuardNote> {
        let Self { catalog, component, version, .. } = *self;
        let tables = catalog.release_tables();
        let own_values = get_macro_values(catalog, component, version);
        let [equal_in_all_parts, equal_in_default_parts] = [own_values.len(), DEFAULT_PART_COUNT]
            .map(|count| {
                tables.filter_releases(component, |other| {
                    let values = get_macro_values(catalog, component, other);
                    values.iter().take(count).eq(own_values.iter().take(count))
                })
            });
        let measurement = tables.find_measurement(component, version);
        let mut notes = Vec::new();
        if equal_in_all_parts.len() > 1 {
            let releases = ReleaseList::new(catalog, &equal_in_all_parts);
            notes.push(GuardNote::EqualMacros { component: component.name.clone(), releases });
        }
        if equal_in_default_parts.len() > equal_in_all_parts.len() {
            notes.push(GuardNote::EqualCombinedMacro {
                name: component.combined_macro.clone(),
                value: measurement.and_then(|measurement| measurement.combined_macro),
                releases: ReleaseList::new(catalog, &equal_in_default_parts),
            });
        }
        if measurement.is_none() {
            notes.push(GuardNote::UnmeasuredHeader);
        }
        notes
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::catalog::releases::tests::create_builder;

    fn create_guard(version: &str) -> Guard {
        let catalog = create_builder().build();
        let component = &catalog.release_tables().components[0];
        Guard::from_minimum(&catalog, component, &version.parse().unwrap()).unwrap()
    }

    #[test]
    fn build_number_is_tested_only_where_it_distinguishes_versions() {
        assert_eq!(create_guard("1.1.0.5").condition, "MAJOR > 1 || (MAJOR == 1 && MINOR >= 1)");
        assert!(create_guard("1.1.0.7").condition.contains("BUILD >= 7"));
    }

    #[test]
    fn notes_name_a_later_release_with_a_lower_version() {
        let expected = "It is false in the later CUDA 12.2.2, whose cuFOO version is lower.";
        assert_eq!(create_guard("1.1.0.5").notes[1].to_string(), expected);
    }

    #[test]
    fn notes_say_that_a_header_was_not_measured() {
        assert!(create_guard("1.1.0.7").notes.contains(&GuardNote::UnmeasuredHeader));
        assert!(!create_guard("1.1.0.5").notes.contains(&GuardNote::UnmeasuredHeader));
    }
}
