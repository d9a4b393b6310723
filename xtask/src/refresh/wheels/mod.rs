//! Stores the releases that uv selects, from which the tree of any pip plan is assembled.

mod environments;
mod estimates;
mod indexes;
mod metadata;
mod questions;
mod rows;
mod solves;
mod unlisted;

use std::time::{Duration, Instant};

use anyhow::Result;
use cudafit_core::{
    catalog::{Catalog, WheelToolkit},
    types::Requirement,
};

use self::{
    questions::Question,
    rows::{Row, RowBuilder},
    solves::Solver,
};
use crate::{
    solvers::uv,
    support::{compile_catalog, write_table},
};

const TABLE_PATH: &str = "trees/wheels.csv";

#[derive(clap::Args, Default)]
pub struct Args {
    /// Measure the builds of indexes other than PyPI, instead of estimating them
    #[arg(long)]
    extra_indexes: bool,
    /// Start no solve after this many seconds, and write the releases of today's solves so far
    #[arg(long, value_name = "SECONDS")]
    timeout: Option<u64>,
}

pub fn run(args: Args) -> Result<()> {
    let catalog = &compile_catalog()?;
    let solver = Solver::new(args.timeout.map(|it| Instant::now() + Duration::from_secs(it)))?;
    let (mut estimated, unlisted_questions) = unlisted::estimate_unlisted_rows(catalog)?;
    let [questions, later_questions] = questions::list_questions(catalog)?.map(|mut questions| {
        questions.retain(|it| !estimated.iter().any(|row| it.requires_package(&row.name)));
        questions
    });
    // The estimates need measured rows, and then their own dependencies need solves.
    let questions = [unlisted_questions, questions].concat();
    let rows = measure_rows(catalog, &solver, questions.clone())?;
    let mut index_rows = estimates::estimate_index_rows(catalog, &rows);
    if args.extra_indexes {
        index_rows = indexes::measure_index_rows(catalog, index_rows)?;
    }
    let questions = [questions, questions::list_dependency_questions(&index_rows), later_questions];
    let mut rows = measure_rows(catalog, &solver, questions.concat())?;
    estimated.extend(index_rows);
    rows.extend(estimates::merge_rows(estimated));
    let estimated_count = rows.iter().filter(|row| row.estimate_source.is_some()).count();
    println!("data/{TABLE_PATH}: {} rows, {estimated_count} estimated", rows.len());
    write_table(TABLE_PATH, &rows::format_rows(rows))?;
    compile_catalog().map(drop)
}

/// Returns the system and the specs of each solve whose releases a refresh stores.
pub fn list_recorded_wheel_solves(catalog: &Catalog) -> Result<Vec<(uv::Host, Vec<String>)>> {
    Ok(questions::list_questions(catalog)?
        .into_iter()
        .flatten()
        .map(|it| (it.host, it.specs))
        .collect())
}

fn measure_rows(catalog: &Catalog, solver: &Solver, questions: Vec<Question>) -> Result<Vec<Row>> {
    let questions = &questions::remove_duplicates(questions);
    let releases = solver.describe_releases(&solver.select_releases(questions)?)?;
    let mut builder = RowBuilder::new()?;
    for spec in questions.iter().flat_map(|it| &it.specs).filter(|spec| spec.contains('[')) {
        builder.request_extras(&spec.parse()?);
    }
    let components = catalog.wheel_toolkits().iter().flat_map(|toolkit| &toolkit.components);
    let extras = components.map(|it| it.extra.as_str()).chain([WheelToolkit::ALL_EXTRA]);
    builder.request_extras(&Requirement::any(WheelToolkit::PACKAGE).with_extras(extras));
    builder.create_rows(&releases)
}
