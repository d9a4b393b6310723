//! `cudafit doctor`.

use std::{
    io::{self, Read},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use cudafit_core::{
    api::diagnose,
    catalog::Catalog,
    input::{paste, report::Report},
    types::Status,
};

use crate::{detect, output::Output};

#[derive(clap::Args)]
pub struct Args {
    /// Reports or saved output, or - for standard input [default: this machine]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
}

pub fn run(catalog: &Catalog, args: Args, output: &mut Output) -> Result<Status> {
    let mut reports = Vec::new();
    for file in &args.files {
        reports.extend(read_input(catalog, file)?);
    }
    if args.files.is_empty() {
        reports.push(detect::read_report(catalog, detect::Depth::Initialize));
    }
    let diagnosis = diagnose::diagnose_reports(catalog, &reports)?;
    output.answer(&diagnosis, |output, diagnosis| {
        output.status(diagnosis.status, &diagnosis.summary);
        output.heading("Findings");
        output.findings(&diagnosis.findings);
        reports.iter().for_each(|report| print_report(catalog, output, report));
    });
    Ok(diagnosis.status)
}

fn read_input(catalog: &Catalog, file: &Path) -> Result<Vec<Report>> {
    if file == "-" {
        return read_stream(catalog, io::stdin().lock());
    }
    let bytes = detect::read_limited(file, paste::MAX_BYTES)?;
    paste::read(catalog, &bytes).with_context(|| file.display().to_string())
}

/// Reads `stream` to its end, so that the job that writes it gets no SIGPIPE. Only its first and
/// last `PART_BYTES` are kept.
fn read_stream(catalog: &Catalog, mut stream: impl Read) -> Result<Vec<Report>> {
    const PART_BYTES: usize = paste::MAX_BYTES / 2;
    let mut append_part = |buffer: &mut Vec<u8>| {
        let part = stream.by_ref().take(PART_BYTES as u64).read_to_end(buffer);
        part.context("cannot read standard input")
    };
    let (mut start, mut end, mut omitted_bytes) = (Vec::new(), Vec::new(), 0);
    let mut byte_count = append_part(&mut start)?;
    while byte_count == PART_BYTES {
        byte_count = append_part(&mut end)?;
        omitted_bytes += end.drain(..end.len().saturating_sub(PART_BYTES)).len() as u64;
    }
    Ok(match omitted_bytes {
        0 => paste::read(catalog, &[start, end].concat())?,
        _ => paste::read_truncated(catalog, &start, omitted_bytes, &end)?,
    })
}

fn print_report(catalog: &Catalog, output: &mut Output, report: &Report) {
    output.heading("Input");
    for (heading, lines) in diagnose::summarize_input(catalog, report) {
        for (index, line) in lines.iter().enumerate() {
            output.line(format_args!("  {:11}{line}", if index == 0 { heading } else { "" }));
        }
    }
}
