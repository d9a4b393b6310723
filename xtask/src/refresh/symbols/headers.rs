//! Runs the C preprocessor over a library's real headers.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result, ensure};
use cudafit_core::catalog::releases::Component;

use super::wheel::{self, Wheel};
use crate::support::{capture_stdout, get_cache_directory};

/// The runtime's and the compiler's headers, which every library's header includes.
const COMMON_HEADER_WHEELS: [&str; 3] = [
    "nvidia-cuda-runtime-cu12==12.9.79",
    "nvidia-cuda-nvcc-cu12==12.9.86",
    "nvidia-cuda-cccl-cu12==12.9.27",
];
/// Identifies the lines of `format_marked_line` in the preprocessor's output.
const MARKER: &str = "cudafit_output";

/// Returns the cache directory for the headers of `wheel`.
fn get_header_directory(wheel: &Wheel) -> Result<PathBuf> {
    Ok(get_cache_directory()?
        .join("headers")
        .join(format!("{}-{}", wheel.library.id, wheel.version)))
}

/// Copies the headers from `extracted` to the cache, and returns their directory.
pub fn cache_headers(wheel: &Wheel, extracted: &Path) -> Result<PathBuf> {
    let (directory, header) = (get_header_directory(wheel)?, &wheel.library.header);
    let matches = wheel::find_paths(extracted, |name| name == header);
    let include =
        matches.first().and_then(|file| file.parent()).context("its header is missing")?;
    for file in wheel::find_paths(include, |name| name.ends_with(".h") || name.ends_with(".hpp")) {
        let copy = directory.join(file.strip_prefix(include)?);
        fs::create_dir_all(copy.parent().unwrap_or(&directory))?;
        fs::copy(file, copy)?;
    }
    Ok(directory)
}

/// Returns the directory with the headers of `wheel`. Downloads it if they are not cached.
pub fn fetch_headers(wheel: &Wheel) -> Result<PathBuf> {
    let directory = get_header_directory(wheel)?;
    if directory.join(&wheel.library.header).exists() {
        return Ok(directory);
    }
    cache_headers(wheel, wheel.download_and_extract()?.context("it is no longer published")?.path())
}

/// Returns a source line whose `text` appears in the result of `run_preprocessor`.
pub fn format_marked_line(text: &str) -> String {
    format!("{MARKER} {text}\n")
}

/// Returns the text of the marked lines of `source` that remain after preprocessing.
pub fn run_preprocessor(source: &str, headers: &Path) -> Result<Vec<String>> {
    let support = get_cache_directory()?.join("headers").join("support");
    if !support.join("nvidia").exists() {
        wheel::install_wheels(&COMMON_HEADER_WHEELS, &support)?;
    }
    let file = tempfile::NamedTempFile::new()?;
    fs::write(&file, source)?;
    let mut cc = Command::new("cc");
    cc.args(["-E", "-P", "-x", "c", "-I"]).arg(headers).arg(file.path());
    for include in wheel::find_paths(&support, |name| name == "include") {
        cc.arg("-idirafter").arg(include);
    }
    let parse_line = |line: &str| Some(line.trim().strip_prefix(MARKER)?.trim().to_owned());
    Ok(capture_stdout(&mut cc)?.lines().filter_map(parse_line).collect())
}

/// Returns the value of each of the library's macros, and then that of its combined macro.
pub fn evaluate_macros(library: &Component, headers: &Path) -> Result<Vec<u32>> {
    // The preprocessor evaluates expressions only in conditions, so each value is read bit by bit.
    let mut source = format!("#include <{}>\n", library.header);
    for expression in library.macros.iter().chain([&library.combined_macro]) {
        for bit in (0..u32::BITS).rev() {
            let (one, zero) = (format_marked_line("1"), format_marked_line("0"));
            source += &format!("#if (({expression}) >> {bit}) & 1\n{one}#else\n{zero}#endif\n");
        }
    }
    let bits = run_preprocessor(&source, headers)?;
    let values = bits.chunks(u32::BITS as usize).map(|bits| u32::from_str_radix(&bits.concat(), 2));
    let values = values.collect::<Result<Vec<_>, _>>()?;
    ensure!(values.first() > Some(&0), "{} does not define its version", library.header);
    Ok(values)
}
