//! The GPU rows of nvidia-smi's table, in every layout, with or without column separators.

use super::{
    gpu_names::is_known_gpu,
    report_builder::{ReportBuilder, create_gpu},
    text::{Span, Text},
};
use crate::{catalog::Catalog, input::MAX_GPUS, types::Platform};

const SOURCE: &str = "nvidia-smi";
/// The word after the name: the driver model on Windows, else the persistence mode.
pub(super) const WINDOWS_MODES: [&str; 3] = ["wddm", "tcc", "mcdm"];
const OTHER_MODES: [&str; 4] = ["on", "off", "n/a", "err!"];
const MAX_NAME_WORDS: usize = 9;

pub(super) fn read(catalog: &Catalog, text: &Text, builder: &mut ReportBuilder) {
    let mut rows: Vec<_> = text.lines().flat_map(parse_rows).collect();
    if rows.is_empty() {
        let candidates = text.lines().filter_map(parse_truncated_row).take(MAX_GPUS);
        rows.extend(candidates.filter(|(_, name)| is_known_gpu(catalog, name)));
    }
    let all = text.all();
    let is_windows =
        ["tcc/wddm", "driver-model", " wddm |"].iter().any(|marker| all.contains(marker));
    builder.set_platform(is_windows.then_some(Platform::Win64), SOURCE);
    builder.add_gpu_list(rows.into_iter().map(|(index, name)| (index, create_gpu(&name, SOURCE))));
}

fn is_mode(word: &str) -> bool {
    WINDOWS_MODES.iter().chain(&OTHER_MODES).any(|mode| word.eq_ignore_ascii_case(mode))
}

/// `00000000:01:00.0`, a prefix of it, or a Jetson's `N/A`.
fn is_bus_id(word: &str) -> bool {
    let is_part = |c: char| c.is_ascii_hexdigit() || c == ':' || c == '.';
    word.eq_ignore_ascii_case("n/a") || word.starts_with("00") && word.chars().all(is_part)
}

/// Each `INDEX NAME MODE BUS` of a line. A table that lost its line breaks has several.
fn parse_rows(line: Span) -> Vec<(u16, String)> {
    let words: Vec<&str> = line.words().collect();
    let parse_row_at = |start: usize| {
        let index = Some(words[start]).filter(|word| word.len() < 3)?.parse().ok()?;
        let rest = &words[start + 1..];
        let word_count = rest.iter().take(MAX_NAME_WORDS + 1).position(|word| is_mode(word))?;
        let name = &rest[..word_count];
        let is_name = name.first()?.starts_with(|c: char| c.is_ascii_alphabetic())
            && name.iter().all(|word| !word.contains(['%', '/', '=', '+', ':']));
        let is_row = rest.get(word_count + 1).map_or(line.contains("|"), |word| is_bus_id(word));
        (is_name && is_row).then(|| (index, name.join(" ")))
    };
    (0..words.len()).filter_map(parse_row_at).collect()
}

/// A row that ends before its mode.
fn parse_truncated_row(line: Span) -> Option<(u16, String)> {
    let (index, name) = line.text.strip_prefix("| ")?.split_once(' ')?;
    Some((index.parse().ok()?, name.into()))
}
