//! `module avail` and `module list`, from Lmod and from Tcl's Environment Modules.

use std::collections::BTreeMap;

use super::{report_builder::ReportBuilder, text::Text, versions::MAX_WORD_BYTES};
use crate::{catalog::Catalog, input::report::Module};

const SOURCE: &str = "module avail";
const MAX_HEADING_BYTES: usize = 19;

pub(super) fn read(_: &Catalog, text: &Text, builder: &mut ReportBuilder) {
    builder.report.modules = parse_listing(text);
}

pub(super) fn parse_listing(text: &Text) -> Vec<Module> {
    let mut modules: Vec<Module> = Vec::new();
    let mut indices = BTreeMap::new();
    let mut is_inactive = false;
    for line in text.lines() {
        is_inactive =
            line.contains("inactive modules") || is_inactive && !line.contains("currently loaded");
        // Where the line breaks were lost, separators and legends are on the same line as the modules.
        let legend = [" where:", " key:"].iter().filter_map(|word| line.lowercase.find(word)).min();
        let parts = line.text[..legend.unwrap_or(line.text.len())].split("---");
        for module in
            parts.filter_map(|part| parse_columns(part.trim_matches('-'), is_inactive)).flatten()
        {
            let index = *indices.entry(module.name.clone()).or_insert(modules.len());
            match modules.get_mut(index) {
                Some(entry) => {
                    entry.loaded |= module.loaded;
                    entry.default |= module.default;
                }
                None => modules.push(module),
            }
        }
    }
    modules
}

/// Returns the modules on `line`, or `None` for prose, which has more other words than modules.
fn parse_columns(line: &str, is_inactive: bool) -> Option<Vec<Module>> {
    if !line.contains('/') {
        return None;
    }
    let spaced =
        line.replace('(', " (").replace('<', " <").replace(", L", ",L").replace(", D", ",D");
    let mut modules: Vec<Module> = Vec::new();
    let (mut other_word_count, mut is_numbered, mut is_after_module) = (0, false, false);
    for word in spaced.split_whitespace().flat_map(split_joined_names) {
        let word = word.trim_end_matches(',');
        if word.starts_with(['(', '<']) {
            modules
                .last_mut()
                .filter(|_| is_after_module)
                .into_iter()
                .for_each(|it| apply_markers(it, word));
        } else if word.strip_suffix(')').is_some_and(|number| number.parse::<u16>().is_ok()) {
            is_numbered = true;
        } else if is_module(word) {
            let loaded = is_numbered && !is_inactive;
            modules.push(Module { name: word.into(), loaded, default: false, from: SOURCE.into() });
            is_after_module = true;
        } else if word.chars().all(is_name_char)
            || word.len() <= MAX_HEADING_BYTES && is_heading(word)
        {
            other_word_count += usize::from(!is_numbered);
            is_after_module = false;
        } else {
            return None;
        }
    }
    (other_word_count <= modules.len()).then_some(modules)
}

/// `(g,L)` and `(D)` from Lmod; `(default)`, `<L>` and `<aL>` from Tcl.
fn apply_markers(module: &mut Module, markers: &str) {
    for marker in markers.split(['(', ')', '<', '>', ',', ':']) {
        module.loaded |= ["L", "aL"].contains(&marker);
        module.default |= marker == "D" || marker.eq_ignore_ascii_case("default");
    }
}

fn is_name_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || "-_.+/".contains(c)
}

/// The `CUDA:` that `module spider` puts before a name's versions.
fn is_heading(word: &str) -> bool {
    word.strip_suffix(':').is_some_and(|name| name.chars().all(|c| c.is_ascii_alphanumeric()))
}

fn is_module(word: &str) -> bool {
    let is_version =
        |part: &str| part.trim_start_matches('v').starts_with(|c: char| c.is_ascii_digit());
    word.len() <= MAX_WORD_BYTES
        && word.starts_with(|c: char| c.is_ascii_alphabetic())
        && word.chars().all(is_name_char)
        && word.split('/').skip(1).any(is_version)
}

/// Splits `cuda/12.6.3cuda/10.0`, which results from a lost line break.
fn split_joined_names(word: &str) -> Vec<&str> {
    const MIN_NAME_LENGTH: usize = 3;
    let mut words = Vec::new();
    let (mut start, mut part_start) = (0, 0);
    for (slash, _) in word.match_indices('/') {
        let part = &word[part_start..slash];
        let version = part.trim_end_matches(|c: char| c.is_ascii_alphabetic());
        let is_boundary = version.starts_with(|c: char| c.is_ascii_digit())
            && version.ends_with(|c: char| c.is_ascii_digit() || c == ')')
            || version.ends_with([')', '>']);
        if is_boundary && part.len() - version.len() >= MIN_NAME_LENGTH {
            words.push(&word[start..part_start + version.len()]);
            start = part_start + version.len();
        }
        part_start = slash + 1;
    }
    words.push(&word[start..]);
    words
}
