//! What was read from the input, for the user to verify.

use crate::{
    catalog::Catalog,
    input::report::{Report, is_related_module, is_related_package},
    render::report::{SummarySection, summarize_report},
};

/// Returns the summary of `report` with only the packages and modules that are related to CUDA.
pub fn summarize_input(catalog: &Catalog, report: &Report) -> Vec<SummarySection> {
    let count_entries = |report: &Report| report.packages.len() + report.modules.len();
    let mut related = report.clone();
    related.packages.retain(|package| is_related_package(catalog, &package.name));
    related.modules.retain(|module| module.name.split('/').any(is_related_module));
    let mut sections = summarize_report(catalog, &related);
    for (heading, lines) in &mut sections {
        *lines = merge_repeated_lines(lines);
        // A pasted message can be harmless.
        if *heading == "Problems" {
            *heading = "Messages";
        }
    }
    let omitted_count = count_entries(report) - count_entries(&related);
    if omitted_count > 0 {
        sections.push(("Others", vec![format!("{omitted_count} not checked")]));
    }
    sections
}

/// Replaces each run of equal lines with one, such as `8 × NVIDIA H100`.
fn merge_repeated_lines(lines: &[String]) -> Vec<String> {
    let format_run = |run: &[String]| match run.len() {
        1 => run[0].clone(),
        count => format!("{count} × {}", run[0]),
    };
    lines.chunk_by(|a, b| a == b).map(format_run).collect()
}
