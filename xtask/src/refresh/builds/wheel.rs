//! Summarizes a downloaded wheel.

use std::{
    fs::File,
    io::{self, BufReader, Read},
    path::Path,
};

use anyhow::{Result, bail};
use cudafit_core::input::binary::{self, Binary};
use indicatif::{ProgressBar, ProgressStyle};

use super::summary::PackageSummary;

pub fn summarize_file(path: &Path) -> Result<PackageSummary> {
    let mut summary = PackageSummary { size: path.metadata()?.len(), ..PackageSummary::default() };
    let style = ProgressStyle::with_template("  reading {wide_bar} {decimal_bytes}")?;
    let bar = ProgressBar::new(summary.size).with_style(style);
    let file = BufReader::new(File::open(path)?);
    let contents = binary::read_file("", file, &mut |position| bar.set_position(position))?;
    bar.finish_and_clear();
    if let Some((entry, error)) = contents.corrupt_entries.first() {
        bail!("cannot read {entry}: {error}");
    }

    let mut archive = zip::ZipArchive::new(BufReader::new(File::open(path)?))?;
    for Binary { path: name, code, .. } in contents.binaries {
        if name.contains("/ptxas") {
            let mut bytes = Vec::new();
            archive.by_name(&name)?.read_to_end(&mut bytes)?;
            summary
                .compilers
                .extend(binary::find_compiler_release(&bytes).map(|cuda| (name, cuda)));
        } else if code.fatbin_count() > 0 {
            summary.code.push((name, code));
        }
    }
    let is_metadata =
        |name: &str| name.ends_with(".dist-info/METADATA") && name.matches('/').count() == 1;
    let name = archive
        .file_names()
        .flatten()
        .find(|name| is_metadata(name))
        .unwrap_or_default()
        .into_owned();
    let text = io::read_to_string(archive.by_name(&name)?)?;
    let headers =
        text.lines().filter(|line| line.starts_with("Requires-") || line.starts_with("Provides-"));
    summary.metadata = headers.collect::<Vec<_>>().join("\n");
    Ok(summary)
}
