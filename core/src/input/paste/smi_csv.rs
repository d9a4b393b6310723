//! `nvidia-smi --query-gpu=… --format=csv`, with its header, with its command, or with neither.

use super::{
    gpu_names::{is_known_gpu, starts_with_brand},
    report_builder::{ReportBuilder, create_gpu, set_if_absent},
    text::{Span, Text},
};
use crate::{
    catalog::Catalog,
    input::MAX_GPUS,
    types::{ComputeCapability, DriverVersion},
};

const SOURCE: &str = "nvidia-smi --query-gpu";
const KNOWN_COLUMNS: [&str; 4] = ["name", "gpu_name", "driver_version", "compute_cap"];

#[derive(Default)]
struct Row<'a> {
    name: Option<&'a str>,
    driver: Option<DriverVersion>,
    capability: Option<ComputeCapability>,
}

pub(super) fn read(catalog: &Catalog, text: &Text, builder: &mut ReportBuilder) {
    let mut columns = Vec::new();
    let mut rows = Vec::new();
    let mut remaining_lookups = MAX_GPUS;
    for line in text.lines() {
        if let Some(header) = parse_header(line) {
            columns = header;
            continue;
        }
        let cells: Vec<&str> = split_cells(line.text).collect();
        let row = (cells.len() == columns.len()).then(|| parse_row(&columns, &cells));
        if let Some(row) = row.flatten() {
            rows.push(row);
        } else if remaining_lookups > 0 && cells.iter().any(|cell| starts_with_brand(cell)) {
            remaining_lookups -= 1;
            rows.extend(infer_row(catalog, &cells));
        }
    }
    set_if_absent(
        &mut builder.report.driver.version,
        rows.iter().find_map(|row| row.driver),
        SOURCE,
    );
    let gpus = rows.iter().filter(|row| row.name.is_some() || row.capability.is_some());
    builder.add_gpu_list(gpus.enumerate().map(|(index, row)| {
        let mut gpu = create_gpu(row.name.unwrap_or_default(), SOURCE);
        gpu.compute_capability = row.capability;
        (index, gpu)
    }));
}

/// A spreadsheet may have saved them with semicolons and quotes.
fn split_cells(line: &str) -> impl Iterator<Item = &str> {
    line.split([',', ';']).map(|cell| cell.trim_matches([' ', '"']))
}

fn parse_header(line: Span<'_>) -> Option<Vec<&str>> {
    let queried =
        line.find_after("--query-gpu").next().and_then(|rest| rest.lowercase.split(' ').next());
    let list_columns = || split_cells(queried.unwrap_or(line.lowercase));
    list_columns().any(|column| KNOWN_COLUMNS.contains(&column)).then(|| list_columns().collect())
}

fn parse_row<'a>(columns: &[&str], cells: &[&'a str]) -> Option<Row<'a>> {
    let get_cell =
        |name: &str| columns.iter().position(|column| *column == name).map(|index| cells[index]);
    let name = get_cell("name").or(get_cell("gpu_name"));
    let row = Row {
        name,
        driver: get_cell("driver_version").and_then(|cell| cell.parse().ok()),
        capability: get_cell("compute_cap").and_then(|cell| cell.parse().ok()),
    };
    // Any table can have a column called "name".
    let is_row = row.driver.is_some() || row.capability.is_some();
    (is_row || cells.len() > 1 && name.is_some_and(starts_with_brand)).then_some(row)
}

/// Parses a row without a header. A driver version differs from a power limit in that it has no
/// unit and a non-zero minor.
fn infer_row<'a>(catalog: &Catalog, cells: &[&'a str]) -> Option<Row<'a>> {
    let name = cells
        .iter()
        .find(|cell| starts_with_brand(cell))
        .filter(|name| is_known_gpu(catalog, name))?;
    let is_driver = |driver: &DriverVersion| {
        let branch = catalog.find_branch(*driver);
        branch.is_some() && driver.minor.is_some_and(|minor| minor > 0)
    };
    let driver = cells.iter().filter_map(|cell| cell.parse().ok()).find(is_driver);
    Some(Row { name: Some(name), driver, capability: None })
}
