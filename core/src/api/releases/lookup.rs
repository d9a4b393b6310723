//! Finds the releases that match `12.4`, `cusparse=11.6.0.120` or `cublas>=12.4,<13`.

use std::sync::Arc;

use crate::{
    catalog::{
        Catalog,
        releases::{Component, ReleaseContents},
    },
    render::releases::{ReleaseList, ReleaseRow, describe_matches},
    types::{
        CudaVersion, InputError, LookupError, PackageVersion, ParseError, VersionRange,
        text::{excerpt, find_nearest},
    },
};

const FIELD: &str = "lookup";
const MAX_LENGTH: usize = 200;
/// A series ends at the next number, which must not overflow.
const MAX_DIGITS: usize = 9;

#[derive(Clone, Debug, PartialEq)]
pub struct ReleaseSelection {
    /// `None` if the text gave the version of the release itself.
    pub component: Option<Arc<Component>>,
    /// Oldest first, and never empty.
    pub releases: Vec<Arc<ReleaseContents>>,
    /// Whether the text gave a whole or partial version, rather than a range.
    pub(super) is_version: bool,
    /// The versions that the text allows.
    pub(super) range: VersionRange,
}

/// Returns every release that matches `text`. A partial version matches all that start with it,
/// and an empty text matches all releases.
pub fn select_releases(catalog: &Catalog, text: &str) -> Result<ReleaseSelection, InputError> {
    let normalized = text.trim().trim_matches(['"', '\'']).to_ascii_lowercase();
    let (name, constraint) = split_name(&normalized);
    let is_toolkit = matches!(name, "" | "v" | "cuda" | "cuda toolkit" | "release")
        || catalog.is_conda_toolkit_name(name);
    let update = is_toolkit.then(|| find_update(catalog, constraint)).flatten();
    let constraint = update.unwrap_or(constraint);
    let component =
        (!is_toolkit).then(|| find_component(catalog, text, name, constraint)).transpose()?;
    let version: Option<PackageVersion> = constraint.trim_start_matches(['=', ' ']).parse().ok();
    let range = match &version {
        _ if exceeds_limits(&normalized) => None,
        Some(version) => format!("=={version}.*|=={version}").parse().ok(),
        None => parse_range(constraint),
    };
    let range: VersionRange = range.ok_or_else(|| {
        let expected =
            "a release (12.4.1), a version (cusparse=11.6.0.120) or a range (cublas>=12.4,<13)";
        InputError::from_syntax(FIELD, text, ParseError::Expected(expected))
    })?;
    let tables = catalog.release_tables();
    let releases = match &component {
        Some(component) => tables.filter_releases(component, |version| range.contains(version)),
        None => tables.releases.iter().filter(|release| range.contains(&release.number)).collect(),
    };
    if releases.is_empty() {
        let error = explain_no_match(catalog, text, component.as_deref(), version.as_ref());
        let bare_version = version.filter(|_| name.is_empty());
        return match &bare_version.map_or_default(|it| list_component_lookups(catalog, &it))[..] {
            [] => Err(error),
            [lookup] => select_releases(catalog, lookup),
            lookups => Err(InputError { choices: lookups.to_vec(), ..error }),
        };
    }
    let releases = releases.into_iter().cloned().collect();
    Ok(ReleaseSelection { component, releases, is_version: version.is_some(), range })
}

/// Returns the newest release that matches `text`, which is the value of the input `field`.
pub fn find_release(
    catalog: &Catalog,
    field: &'static str,
    text: &str,
) -> Result<ReleaseRow, InputError> {
    let selection =
        select_releases(catalog, text).map_err(|error| InputError { field, ..error })?;
    Ok(ReleaseRow::new(catalog, &selection.releases[selection.releases.len() - 1]))
}

/// Returns the name of the release for a `constraint` such as `12.4 update 1`. Before CUDA 11.1,
/// the last number of a release is not its update number.
fn find_update<'a>(catalog: &'a Catalog, constraint: &str) -> Option<&'a str> {
    let (toolkit, update) = constraint.split_once("update")?;
    let toolkit: CudaVersion = toolkit.trim_matches(['=', ' ']).parse().ok()?;
    let mut releases =
        catalog.release_tables().releases.iter().filter(|release| {
            release.toolkit == toolkit && !release.get_release(catalog).is_preview()
        });
    Some(&releases.nth(update.trim().parse().ok()?)?.name)
}

/// Returns `COMPONENT=VERSION` for each component that has exactly `version` in some release.
fn list_component_lookups(catalog: &Catalog, version: &PackageVersion) -> Vec<String> {
    let tables = catalog.release_tables();
    let matching =
        tables.components.iter().filter(|it| tables.list_versions(it).contains(&version));
    matching.map(|component| format!("{}={version}", component.id)).collect()
}

fn exceeds_limits(text: &str) -> bool {
    let mut numbers = text.split(|c: char| !c.is_ascii_digit());
    text.len() > MAX_LENGTH || numbers.any(|number| number.len() > MAX_DIGITS)
}

/// Returns the name and the version constraint. The constraint starts at an operator, or at a digit
/// that is not part of a suffix such as `cu12`.
fn split_name(text: &str) -> (&str, &str) {
    let starts_constraint = |&(offset, c): &(usize, char)| {
        "=<>!~".contains(c)
            || c.is_ascii_digit()
                && !text[..offset].trim_end_matches(char::is_numeric).ends_with("cu")
    };
    let offset =
        text.char_indices().find(starts_constraint).map_or(text.len(), |(offset, _)| offset);
    let (name, constraint) = text.split_at(offset);
    (name.trim_matches([' ', '-']), constraint)
}

/// Also accepts conda's `=12.*`, and `=>=12`, which keeps the form NAME=VERSION.
fn parse_range(constraint: &str) -> Option<VersionRange> {
    let range = constraint.trim_start_matches(['=', ' ']).replace(".x", ".*");
    let operator = if range.starts_with(|c: char| c.is_ascii_digit()) { "==" } else { "" };
    format!("{operator}{range}").parse().ok()
}

/// `name` and `constraint` are the parts of `text`.
fn find_component(
    catalog: &Catalog,
    text: &str,
    name: &str,
    constraint: &str,
) -> Result<Arc<Component>, InputError> {
    let components = &catalog.release_tables().components;
    components.iter().find(|component| component.matches_name(name)).cloned().ok_or_else(|| {
        let operator = if constraint.starts_with(|c: char| c.is_ascii_digit()) { "=" } else { "" };
        let ids = components.iter().map(|component| component.id.as_str());
        let nearest = find_nearest(&Component::normalize_name(name), ids, 3).into_iter();
        InputError::new(FIELD, text, LookupError::UnknownComponent(excerpt(name)))
            .with_choices(nearest.map(|id| format!("{id}{operator}{}", excerpt(constraint))))
    })
}

/// Suggests the known versions next to `requested` or, for a range, the lowest and the highest.
fn explain_no_match(
    catalog: &Catalog,
    text: &str,
    component: Option<&Component>,
    requested: Option<&PackageVersion>,
) -> InputError {
    let tables = catalog.release_tables();
    let known = match component {
        Some(component) => tables.list_versions(component),
        None => tables.releases.iter().map(|release| &release.number).collect(),
    };
    let nearest = match requested.map(|requested| known.partition_point(|it| *it < requested)) {
        Some(index) => [known[..index].last(), known.get(index)],
        None => [known.first(), known.last()],
    };
    let prefix = component.map_or_default(|component| format!("{}=", component.id));
    InputError::new(FIELD, text, LookupError::NoMatchingRelease(excerpt(text.trim())))
        .with_choices(nearest.into_iter().flatten().map(|version| format!("{prefix}{version}")))
}

impl ReleaseSelection {
    /// Returns the lowest and the highest version of `component` among the releases.
    pub(super) fn find_version_bounds(&self) -> Option<(&PackageVersion, &PackageVersion)> {
        let component = self.component.as_ref()?;
        let versions = self.releases.iter().filter_map(|release| release.get_version(component));
        versions.clone().min().zip(versions.max())
    }

    /// Returns sentences that name the matching releases, if a component was given.
    pub(super) fn summarize_matches(&self, catalog: &Catalog) -> Vec<String> {
        let Some((component, bounds)) = self.component.as_ref().zip(self.find_version_bounds())
        else {
            return Vec::new();
        };
        let span = &self.releases[0].number..=&self.releases[self.releases.len() - 1].number;
        let unknown: Vec<_> = (catalog.release_tables().releases.iter())
            .filter(|release| {
                span.contains(&&release.number) && release.get_version(component).is_none()
            })
            .collect();
        let matching = ReleaseList::new(catalog, &Vec::from_iter(&self.releases));
        describe_matches(&component.name, bounds, &matching, &ReleaseList::new(catalog, &unknown))
    }
}
