//! The sizes or symbol counts of each component over the releases.

use std::sync::Arc;

use crate::{
    catalog::{
        Catalog,
        releases::{Component, ReleaseContents},
    },
    render::releases::Measure,
};

/// The values of one measure, for the releases and components that have any.
#[derive(Clone, Debug, PartialEq)]
pub struct Figures {
    /// Oldest first.
    pub releases: Vec<String>,
    /// Each component, with one value for each of `releases`.
    pub series: Vec<(Arc<Component>, Vec<Option<u64>>)>,
    /// The source of the newest release's values. Empty for values that were measured from wheels.
    pub source: String,
}

pub fn collect_figures(catalog: &Catalog, measure: &Measure) -> Figures {
    let tables = catalog.release_tables();
    let get_value = |release: &ReleaseContents, component: &Component| match measure.table {
        Some(table) => tables.find_figures(table, release)?.values.get(&component.id).copied(),
        None => {
            Some(tables.find_measurement(component, release.get_version(component)?)?.symbol_count)
        }
    };
    let releases: Vec<_> = (tables.releases.iter())
        .filter(|release| measure.majors.contains(&release.toolkit.major))
        .filter(|release| tables.components.iter().any(|it| get_value(release, it).is_some()))
        .collect();
    let collect_series = |component: &Arc<Component>| {
        let values: Vec<_> = releases.iter().map(|release| get_value(release, component)).collect();
        values.iter().any(Option::is_some).then(|| (Arc::clone(component), values))
    };
    let newest_row =
        releases.last().and_then(|release| tables.find_figures(measure.table?, release));
    Figures {
        releases: releases.iter().map(|release| release.name.clone()).collect(),
        series: tables.components.iter().filter_map(collect_series).collect(),
        source: newest_row.map_or_default(|row| row.source.clone()),
    }
}
