//! Reads the files that users name.

use std::{
    fs::File,
    io::{self, Read},
    path::Path,
};

use anyhow::{Context, Result};
use cudafit_core::input::report::{self, Report};

/// Returns the reports in a file that `cudafit probe` wrote.
pub fn read_reports(path: &Path) -> Result<Vec<Report>> {
    let bytes = read_limited(path, report::MAX_FILE_BYTES)?;
    report::read(&bytes).with_context(|| path.display().to_string())
}

/// Reads a file, or standard input for `-`, up to `limit + 1` bytes, so that the caller can reject
/// a larger one.
pub fn read_limited(path: &Path, limit: usize) -> Result<Vec<u8>> {
    let read = || -> io::Result<Vec<u8>> {
        let source: Box<dyn Read> = if path == Path::new("-") {
            Box::new(io::stdin())
        } else {
            Box::new(File::open(path)?)
        };
        let mut bytes = Vec::new();
        source.take(limit as u64 + 1).read_to_end(&mut bytes)?;
        Ok(bytes)
    };
    read().with_context(|| format!("cannot read {}", path.display()))
}
