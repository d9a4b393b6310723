//! Sorts the table of releases.

use crate::{
    catalog::Catalog,
    render::releases::{Column, Property, ReleaseRow, list_columns},
};

/// Sorts `rows` by the numbers in the column `column_id`, or by release if there is no such column.
/// Empty cells come last in both directions.
pub fn sort_releases(
    catalog: &Catalog,
    rows: &mut [ReleaseRow],
    column_id: &str,
    is_descending: bool,
) {
    let column = list_columns(catalog).into_iter().find(|column| column.id() == column_id);
    let column = column.unwrap_or(Column::Property(Property::Version));
    rows.sort_by_cached_key(|row| {
        let cell = row.format_cell(&column);
        let parts = cell.split(|c: char| !c.is_ascii_digit());
        let numbers: Vec<u64> = parts.filter_map(|part| part.parse().ok()).collect();
        (cell.is_empty() != is_descending, numbers)
    });
    if is_descending {
        rows.reverse();
    }
}
