//! Runs the install commands with the real solvers, and checks each solution against its plan.

mod solution;
mod verifier;

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use cudafit_core::{render::Plan, types::Platform};
use serde::{Deserialize, Serialize};

use self::verifier::{Verification, Verifier};
use super::cases::{self, Case};
use crate::support::{compile_catalog, get_current_date, read_table, write_table};

const TABLE_PATH: &str = "installers/verified.csv";

#[derive(clap::Args, Default)]
pub struct Args {
    /// Also solve the commands that need a package index other than PyPI
    #[arg(long, alias = "pytorch-index")]
    extra_indexes: bool,
    /// Verify only the commands whose specs contain this text
    #[arg(long, value_name = "TEXT")]
    only: Option<String>,
    /// Queries to verify instead of the default set, such as
    /// 'gpu=T4&driver=535&framework=jax&installer=uv'. Their results are not written to the table
    queries: Vec<String>,
}

#[derive(Serialize, Deserialize)]
struct VerifiedRow {
    platform: Platform,
    specs: String,
    date: String,
    size: Option<u64>,
    source: String,
}

pub fn run(args: Args) -> Result<()> {
    let catalog = &compile_catalog()?;
    let is_default_set = args.queries.is_empty();
    let queries = if is_default_set { cases::list_default_queries(catalog) } else { args.queries };
    let mut groups = BTreeMap::<(Platform, String), Vec<Case>>::new();
    for case in cases::plan_cases(catalog, queries)? {
        let specs = Plan::format_solver_specs(&case.machine, &case.resolution);
        groups.entry((case.machine.to_host().platform, specs)).or_default().push(case);
    }
    let mut rows: Vec<VerifiedRow> = read_table(TABLE_PATH)?;
    rows.retain(|row| groups.contains_key(&(row.platform, row.specs.clone())));
    groups.retain(|(_, specs), _| args.only.as_ref().is_none_or(|text| specs.contains(text)));
    let mut verifier = Verifier::new(catalog, args.extra_indexes);
    let group_count = groups.len();
    let (mut passed_count, mut failed_count, mut skipped_count) = (0, 0, 0);
    for (index, ((platform, specs), cases)) in groups.into_iter().enumerate() {
        let verification = verifier.verify_cases(&cases)?;
        let label = format!("[{}/{group_count}] {platform} {specs}", index + 1);
        // A skipped command keeps the row of an earlier run.
        if !matches!(verification, Verification::Skipped(_)) {
            rows.retain(|row| (row.platform, &row.specs) != (platform, &specs));
        }
        match verification {
            Verification::Passed { size, solver } => {
                println!("verified  {label}");
                passed_count += 1;
                rows.push(VerifiedRow {
                    platform,
                    specs,
                    date: get_current_date(),
                    size: Some(size).filter(|size| *size > 0),
                    source: format!("measured: {solver}"),
                });
            }
            Verification::Skipped(reason) => {
                println!("skipped   {label}\n    {reason}");
                skipped_count += 1;
            }
            Verification::Failed(reason) => {
                let (query, reason) = (&cases[0].query, reason.replace('\n', "\n    "));
                println!("FAILED    {label}\n    for {query}\n    {reason}");
                failed_count += 1;
            }
        }
    }
    rows.sort_by(|a, b| (a.platform, &a.specs).cmp(&(b.platform, &b.specs)));
    if is_default_set {
        write_table(TABLE_PATH, &rows)?;
    }
    println!("{passed_count} verified, {failed_count} failed, {skipped_count} skipped");
    ensure!(failed_count == 0, "{failed_count} commands do not install what their plans state");
    Ok(())
}
