//! `cudafit inspect`.

use std::{
    fs::File,
    io::{BufRead, BufReader},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use cudafit_core::{
    api::{self, BinarySummary, Inspection},
    catalog::Catalog,
    input::{
        Query,
        binary::{self, FileContents},
    },
    types::{BinaryError, Status},
};
use indicatif::{ProgressBar, ProgressStyle};
use memmap2::Mmap;

use crate::{machine_flags::MachineFlags, output::Output};

#[derive(clap::Args)]
pub struct Args {
    /// A wheel, shared library or executable
    file: PathBuf,
    #[command(flatten)]
    machine: MachineFlags,
}

pub fn run(catalog: &Catalog, args: Args, output: &mut Output) -> Result<Status> {
    let machine = args.machine.collect_inputs(catalog, Query::default())?.machine;
    let name = args.file.file_name().unwrap_or_default().to_string_lossy();
    let contents = read_file(&args.file, &name)
        .with_context(|| format!("cannot open {}", args.file.display()))?;
    let inspection = api::inspect(catalog, &machine, &name, &contents)?;
    output.answer(&inspection, print_inspection);
    Ok(inspection.verdict.status)
}

/// The outer error means that `path` cannot be opened.
fn read_file(path: &Path, name: &str) -> Result<Result<FileContents, BinaryError>> {
    // Opening a pipe can block indefinitely.
    ensure!(path.metadata()?.is_file(), "it is not a regular file");
    let mut file = BufReader::new(File::open(path)?);
    if !binary::is_wheel(file.fill_buf()?) {
        // SAFETY: the bytes are only read. If the file is truncated meanwhile, the process gets SIGBUS.
        let bytes = unsafe { Mmap::map(file.get_ref())? };
        return Ok(
            binary::read_library(&bytes).map(|binary| FileContents::from_binary(name, binary))
        );
    }
    let style = ProgressStyle::with_template("Reading {wide_bar} {percent}%")?;
    let bar = ProgressBar::new(path.metadata()?.len()).with_style(style);
    let contents = binary::read_file(name, file, &mut |position| bar.set_position(position));
    bar.finish_and_clear();
    Ok(contents)
}

fn print_inspection(output: &mut Output, inspection: &Inspection) {
    output.status(inspection.verdict.status, &inspection.headline);
    output.findings(&inspection.verdict.findings);
    for file in &inspection.files {
        print_file(output, file);
    }
}

fn print_file(output: &mut Output, file: &BinarySummary) {
    output.heading(file.path.replace('\n', " "));
    for (label, value) in [
        ("Fatbins", file.fatbin_count.to_string()),
        ("CUDA", file.cuda.map_or_default(|cuda| cuda.to_string())),
        ("Covers", file.format_coverage()),
        ("Also has", file.format_other_targets()),
        ("PTX ISA", file.ptx_isa.join(", ")),
    ] {
        if !value.is_empty() {
            output.line(format_args!("  {label:9}{value}"));
        }
    }
}
