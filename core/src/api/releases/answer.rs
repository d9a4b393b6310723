//! The answer of `cudafit components`, which the page's lookups also use.

use std::sync::Arc;

use serde::Serialize;
use version_ranges::Ranges;

use super::{
    function::{FunctionHistory, find_function},
    guard::Guard,
    lookup::{ReleaseSelection, select_releases},
};
use crate::{
    catalog::{Catalog, releases::Component},
    input::Query,
    render::releases::{GuardNote, ReleaseRow, describe_events},
    types::{InputError, LookupError},
};

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ReleaseAnswer {
    /// The releases that match, or that export the function. Oldest first.
    pub releases: Vec<ReleaseRow>,
    /// The component in the query.
    #[serde(skip)]
    pub component: Option<Arc<Component>>,
    pub summary: Vec<String>,
    #[serde(rename = "symbol", skip_serializing_if = "Option::is_none")]
    pub function: Option<FunctionHistory>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub guards: Vec<Guard>,
}

/// Reads `symbol` or otherwise `lookup`, and the switch `guard`.
pub fn query_releases(catalog: &Catalog, query: &Query) -> Result<ReleaseAnswer, InputError> {
    let with_guard = query.is_enabled("guard");
    if let Some(name) = query.get("symbol") {
        return Ok(ReleaseAnswer::from_function(
            catalog,
            find_function(catalog, name)?,
            with_guard,
        ));
    }
    let text = query.get("lookup").unwrap_or_default();
    let mut selection = select_releases(catalog, text)?;
    // A partial release selects its newest update, as in every other command.
    if selection.component.is_none() && selection.is_version {
        selection.releases.drain(..selection.releases.len() - 1);
    }
    let guards = if with_guard { selection.list_guards(catalog) } else { Vec::new() };
    if with_guard && guards.is_empty() {
        let components =
            catalog.release_tables().components.iter().filter(|it| !it.macros.is_empty());
        let components = components.map(|component| component.id.clone()).collect();
        return Err(InputError::new("lookup", text, LookupError::NoGuard { components }));
    }
    Ok(ReleaseAnswer { guards, ..ReleaseAnswer::from_selection(catalog, &selection) })
}

impl ReleaseAnswer {
    pub fn from_function(catalog: &Catalog, history: FunctionHistory, with_guard: bool) -> Self {
        let releases = history.list_releases(catalog).into_iter();
        Self {
            releases: releases.map(|contents| ReleaseRow::new(catalog, contents)).collect(),
            component: Some(Arc::clone(&history.component)),
            summary: describe_events(&history.name, &history.list_events(catalog)),
            guards: Vec::from_iter(
                with_guard.then(|| create_function_guard(catalog, &history)).flatten(),
            ),
            function: Some(history),
        }
    }

    /// The answer has no guards.
    pub fn from_selection(catalog: &Catalog, selection: &ReleaseSelection) -> Self {
        Self {
            releases: selection.releases.iter().map(|it| ReleaseRow::new(catalog, it)).collect(),
            component: selection.component.clone(),
            summary: selection.summarize_matches(catalog),
            function: None,
            guards: Vec::new(),
        }
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("every map in an answer has string keys")
    }
}

/// The guard is true from the first version that exports the function until its removal.
fn create_function_guard(catalog: &Catalog, history: &FunctionHistory) -> Option<Guard> {
    let first = history.find_first_version()?;
    let mut guard = match history.find_end_version() {
        Some(end) => Guard::from_bounds(catalog, &history.component, first, end)?,
        None => Guard::from_minimum(catalog, &history.component, first)?,
    };
    if history.has_unmeasured_predecessor() {
        guard.notes.push(GuardNote::UnmeasuredLowerVersions);
    }
    Some(guard)
}

impl ReleaseSelection {
    /// Returns a guard for a component's range, for the lowest match of a component's version, or
    /// for each library of a single release.
    pub fn list_guards(&self, catalog: &Catalog) -> Vec<Guard> {
        let is_range = !self.is_version && *self.range.versions() != Ranges::full();
        match (self.component.as_ref().zip(self.find_version_bounds()), self.releases.as_slice()) {
            (Some((component, _)), _) if is_range => {
                Vec::from_iter(Guard::from_range(catalog, component, &self.range))
            }
            (Some((component, (lowest, _))), _) => {
                Vec::from_iter(Guard::from_minimum(catalog, component, lowest))
            }
            // A library's macros cannot express a range of toolkit releases.
            (None, [release]) if !is_range => (catalog.release_tables().components.iter())
                .filter_map(|it| Guard::from_minimum(catalog, it, release.get_version(it)?))
                .collect(),
            (None, _) => Vec::new(),
        }
    }
}
