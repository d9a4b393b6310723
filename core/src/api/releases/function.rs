//! The versions of a library that export a function.

use std::sync::Arc;

use serde::Serialize;

use crate::{
    catalog::{
        Catalog,
        releases::{Component, Function, ReleaseContents},
    },
    render::releases::{ComponentVersion, ExportEvent, ExportStatus, ReleaseList},
    types::{
        InputError, LookupError, PackageVersion,
        text::{excerpt, find_nearest, format_span},
    },
};

const MAX_CHOICES: usize = 5;

/// Consecutive versions of a library with the same status.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ExportSpan {
    #[serde(rename = "export")]
    pub status: ExportStatus,
    pub first: PackageVersion,
    pub last: PackageVersion,
    /// The CUDA releases that contain these versions.
    pub releases: ReleaseList,
}

impl ExportSpan {
    pub fn format_versions(&self) -> String {
        format_span(&self.first, &self.last)
    }

    fn is_exported(&self) -> bool {
        self.status == ExportStatus::Exported
    }

    fn is_absent(&self) -> bool {
        self.status == ExportStatus::Absent
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct FunctionHistory {
    pub name: String,
    #[serde(skip)]
    pub component: Arc<Component>,
    /// The id of `component`.
    library: String,
    /// Lowest versions first.
    #[serde(rename = "stretches")]
    pub spans: Vec<ExportSpan>,
}

/// Also accepts a name in another case, a call, or a linker's `name@version`.
pub fn find_function(catalog: &Catalog, text: &str) -> Result<FunctionHistory, InputError> {
    let mut words = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    let name = words.find(|word| word.len() > 1 && word[..2].eq_ignore_ascii_case("cu"));
    let name = name.unwrap_or(text.trim());
    let tables = catalog.release_tables();
    let function = (tables.list_functions().find(|it| it.name == name))
        .or_else(|| tables.list_functions().find(|it| it.name.eq_ignore_ascii_case(name)))
        .ok_or_else(|| explain_unknown_function(catalog, text, name))?;
    Ok(FunctionHistory {
        name: function.name.into(),
        component: Arc::clone(function.component),
        library: function.component.id.clone(),
        spans: list_spans(catalog, function),
    })
}

/// Returns up to `limit` function names that contain `text`, the shortest first.
pub fn search_functions<'a>(catalog: &'a Catalog, text: &str, limit: usize) -> Vec<&'a str> {
    let substring = excerpt(text.trim()).to_ascii_lowercase();
    let names = catalog.release_tables().list_functions().map(|function| function.name);
    let mut matches: Vec<_> =
        names.filter(|it| it.to_ascii_lowercase().contains(&substring)).collect();
    matches.sort_by_key(|name| name.len());
    matches.truncate(limit);
    matches
}

fn explain_unknown_function(catalog: &Catalog, text: &str, name: &str) -> InputError {
    let tables = catalog.release_tables();
    let mut choices = search_functions(catalog, name, MAX_CHOICES);
    if choices.is_empty() {
        choices = find_nearest(name, tables.list_functions().map(|it| it.name), MAX_CHOICES);
    }
    let libraries = tables.components.iter().filter(|component| !component.prefix.is_empty());
    let libraries = libraries.map(|component| component.name.clone()).collect();
    let kind = LookupError::UnknownFunction { name: excerpt(name), libraries };
    InputError::new("symbol", text, kind).with_choices(choices)
}

fn list_spans(catalog: &Catalog, function: Function) -> Vec<ExportSpan> {
    let (tables, component) = (catalog.release_tables(), function.component);
    let versions = tables.list_versions(component);
    let is_measured =
        |version: &&PackageVersion| tables.find_measurement(component, version).is_some();
    let get_status = |index: usize| match versions.split_at(index) {
        (_, [own, ..]) if is_measured(own) && function.is_exported_by(own) => {
            ExportStatus::Exported
        }
        (_, [own, ..]) if is_measured(own) => ExportStatus::Absent,
        (lower, higher) if lower.iter().any(is_measured) && higher.iter().any(is_measured) => {
            ExportStatus::Between
        }
        _ => ExportStatus::NotMeasured,
    };
    let statuses: Vec<_> =
        (0..versions.len()).map(get_status).zip(versions.iter().copied()).collect();
    let create_span = |group: &[(ExportStatus, &PackageVersion)]| {
        let ((status, first), (_, last)) = (group[0], group[group.len() - 1]);
        let releases =
            tables.filter_releases(component, |version| (first..=last).contains(&version));
        let releases = ReleaseList::new(catalog, &releases);
        ExportSpan { status, first: first.clone(), last: last.clone(), releases }
    };
    statuses.chunk_by(|a, b| a.0 == b.0).map(create_span).collect()
}

impl FunctionHistory {
    fn list_exported_spans(&self) -> impl DoubleEndedIterator<Item = &ExportSpan> {
        self.spans.iter().filter(|span| span.is_exported())
    }

    /// Returns the releases that export it, oldest first.
    pub(super) fn list_releases<'a>(&self, catalog: &'a Catalog) -> Vec<&'a Arc<ReleaseContents>> {
        catalog.release_tables().filter_releases(&self.component, |version| {
            self.list_exported_spans().any(|span| (&span.first..=&span.last).contains(&version))
        })
    }

    /// Returns the lowest version that exports it.
    pub(super) fn find_first_version(&self) -> Option<&PackageVersion> {
        self.list_exported_spans().next().map(|span| &span.first)
    }

    /// If it was removed, returns the first version that is not known to export it.
    pub(super) fn find_end_version(&self) -> Option<&PackageVersion> {
        let first = self.find_first_version()?;
        let removal = self.spans.iter().find(|span| span.is_absent() && span.first > *first)?;
        let last = &self.list_exported_spans().rfind(|span| span.last < removal.first)?.last;
        self.spans.iter().map(|span| &span.first).find(|version| *version > last)
    }

    /// Whether the versions directly below its first version were not measured.
    pub(super) fn has_unmeasured_predecessor(&self) -> bool {
        let lower = self.spans.iter().take_while(|span| !span.is_exported());
        lower.last().is_some_and(|span| !span.is_absent())
    }

    /// Returns its additions and removals, and its presence in the extreme measured versions.
    pub(super) fn list_events(&self, catalog: &Catalog) -> Vec<ExportEvent> {
        let tables = catalog.release_tables();
        let describe_version = |version: &PackageVersion| ComponentVersion {
            name: self.component.name.clone(),
            version: version.clone(),
            releases: ReleaseList::new(
                catalog,
                &tables.filter_releases(&self.component, |it| it == version),
            ),
        };
        let measured: Vec<_> =
            self.spans.iter().filter(|it| it.is_exported() || it.is_absent()).collect();
        let oldest = measured.first().filter(|span| span.is_exported());
        let newest = measured.last().filter(|span| span.is_exported());
        let changes =
            measured.array_windows().filter(|[before, after]| before.status != after.status);
        let changes = changes.map(|[before, after]| ExportEvent::Changed {
            is_added: after.is_exported(),
            before: describe_version(&before.last),
            after: describe_version(&after.first),
            unmeasured: self.list_releases_between(catalog, &before.last, &after.first),
        });
        let oldest =
            oldest.map(|span| ExportEvent::InOldestMeasured(describe_version(&span.first)));
        let newest = newest.map(|span| ExportEvent::InNewestMeasured(describe_version(&span.last)));
        oldest.into_iter().chain(changes).chain(newest).collect()
    }

    /// Returns the releases whose version of the library is, or may be, between `lower` and `upper`.
    fn list_releases_between(
        &self,
        catalog: &Catalog,
        lower: &PackageVersion,
        upper: &PackageVersion,
    ) -> ReleaseList {
        let tables = catalog.release_tables();
        let [earlier, later] =
            [lower, upper].map(|bound| tables.filter_releases(&self.component, |it| it == bound));
        let is_between =
            |release: &&Arc<ReleaseContents>| match release.get_version(&self.component) {
                Some(version) => lower < version && version < upper,
                None => {
                    earlier.iter().all(|other| other.number < release.number)
                        && later.iter().all(|other| other.number > release.number)
                }
            };
        ReleaseList::new(catalog, &Vec::from_iter(tables.releases.iter().filter(is_between)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{catalog::releases::tests::create_builder, render::releases::describe_events};

    #[test]
    fn change_across_an_unmeasured_release_names_both_neighbours() {
        let catalog = create_builder().build();
        let history = find_function(&catalog, "cufooNew").unwrap();
        let statuses: Vec<_> = history.spans.iter().map(|span| span.status).collect();
        assert_eq!(statuses, [ExportStatus::Absent, ExportStatus::Between, ExportStatus::Exported]);
        assert_eq!(
            describe_events(&history.name, &history.list_events(&catalog))[0],
            "cufooNew was added between cuFOO 1.1.0.5 (CUDA 12.2.0) and cuFOO 2.0.0.1 (CUDA 13.0.0). \
             Not measured: CUDA 12.8.0."
        );
    }

    #[test]
    fn removed_function_ends_at_the_first_unmeasured_version() {
        let history = find_function(&create_builder().build(), "cufooOld").unwrap();
        assert_eq!(history.find_end_version().unwrap().to_string(), "1.1.0.7");
    }
}
