//! `cudafit components`.

use anyhow::Result;
use cudafit_core::{
    api::releases::{self, Column, FunctionHistory, Guard, Property, ReleaseAnswer, ReleaseRow},
    catalog::Catalog,
    input::Query,
    types::Status,
};

use crate::output::Output;

/// The text of a cell whose value no source gives.
const UNKNOWN_CELL: &str = "-";

#[derive(clap::Args)]
pub struct Args {
    /// A release (12.4.1), a component's version (cusparse=11.6.0.120) or a range
    /// ('cublas>=12.4,<13') [default: every release]
    #[arg(value_name = "RELEASE | NAME=VERSION")]
    lookup: Vec<String>,
    /// Show the versions and releases that export this function
    #[arg(long, value_name = "FUNCTION", conflicts_with = "lookup")]
    symbol: Option<String>,
    /// Add a preprocessor guard for "this version of the library, or later"
    #[arg(long)]
    guard: bool,
}

pub fn run(catalog: &Catalog, args: Args, output: &mut Output) -> Result<Status> {
    let mut query = Query::default();
    query.push("lookup", args.lookup.join(" "));
    query.set_all("symbol", args.symbol);
    query.push("guard", args.guard);
    output.answer(&releases::query_releases(catalog, &query)?, |output, answer| {
        print_answer(output, answer, releases::list_columns(catalog));
    });
    Ok(Status::Works)
}

fn print_answer(output: &mut Output, answer: &ReleaseAnswer, columns: Vec<Column>) {
    answer.summary.iter().for_each(|sentence| output.line(sentence));
    match (&answer.function, &answer.component, answer.releases.as_slice()) {
        (Some(history), ..) => print_function(output, history),
        (None, None, [release]) => print_release(output, release, &columns),
        (None, ..) => print_releases(output, answer, columns),
    }
    answer.guards.iter().for_each(|guard| print_guard(output, guard));
}

fn print_function(output: &mut Output, history: &FunctionHistory) {
    let mut rows = vec![vec![history.component.name.clone(), "Function".into(), "CUDA".into()]];
    for span in &history.spans {
        rows.push(vec![
            span.format_versions(),
            span.status.label().into(),
            span.releases.to_string(),
        ]);
    }
    print_table(output, &rows);
}

fn print_release(output: &mut Output, release: &ReleaseRow, columns: &[Column]) {
    let format_row = |column: &Column| vec![column.label().into(), format_cell(release, column)];
    print_table(output, &columns.iter().map(format_row).collect::<Vec<_>>());
}

/// Shows only the libraries, or only the queried component, to fit the width of a terminal.
fn print_releases(output: &mut Output, answer: &ReleaseAnswer, mut columns: Vec<Column>) {
    columns.retain(|column| match column {
        Column::Component(own) => answer.component.as_ref().map_or(own.is_library, |it| it == own),
        Column::Property(property) => matches!(property, Property::Version | Property::Date),
    });
    let mut rows = vec![columns.iter().map(|column| column.label().into()).collect()];
    for release in &answer.releases {
        rows.push(columns.iter().map(|column| format_cell(release, column)).collect());
    }
    print_table(output, &rows);
}

fn print_guard(output: &mut Output, guard: &Guard) {
    output.heading(&guard.title);
    guard.code.lines().for_each(|line| output.command(line));
    guard.notes.iter().for_each(|note| output.line(note));
}

fn format_cell(release: &ReleaseRow, column: &Column) -> String {
    Some(release.format_cell(column))
        .filter(|it| !it.is_empty())
        .unwrap_or_else(|| UNKNOWN_CELL.into())
}

/// The first of `rows` is the heading.
fn print_table(output: &mut Output, rows: &[Vec<String>]) {
    let get_width = |index: usize| rows.iter().map(|row| row[index].len()).max().unwrap_or(0);
    let widths: Vec<usize> = (0..rows[0].len()).map(get_width).collect();
    for (index, row) in rows.iter().enumerate() {
        let cells = row.iter().zip(&widths).map(|(cell, width)| format!("{cell:width$}"));
        let line = cells.collect::<Vec<_>>().join("  ");
        if index == 0 { output.heading(line.trim_end()) } else { output.line(line.trim_end()) }
    }
}
