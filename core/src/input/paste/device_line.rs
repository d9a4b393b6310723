//! The GPU in an application's log: `Device: cuda:0 NVIDIA GeForce RTX 5090`, `name: Tesla T4`.

use std::collections::BTreeSet;

use super::{
    gpu_names::{is_known_gpu, starts_with_brand},
    report_builder::{ReportBuilder, create_gpu},
    text::Text,
};
use crate::{catalog::Catalog, input::MAX_GPUS};

const CONTEXT_WORDS: [&str; 5] = ["cuda", "device", "gpu", "name", "card"];
const DELIMITERS: [char; 11] = [':', ',', ';', '=', '|', '(', ')', '[', ']', '"', '\''];

/// Any other reader's GPUs take precedence.
pub(super) fn read(catalog: &Catalog, text: &Text, builder: &mut ReportBuilder) {
    if builder.has_gpus() {
        return;
    }
    let lines = text.log_lines().map(|line| line.whole);
    let lines = lines.filter(|line| CONTEXT_WORDS.iter().any(|word| line.contains(word)));
    let cells = lines.flat_map(|line| line.text.split(DELIMITERS));
    let names = cells.map(|cell| cell.trim_start_matches(|c: char| !c.is_alphabetic()).trim_end());
    let mut seen = BTreeSet::new();
    let is_candidate = |name: &&str| {
        let first_word = name.split_once(' ').map(|(first, _)| first);
        first_word.is_some_and(|first| starts_with_brand(first) && !first.contains('-'))
            && (name.contains(|c: char| c.is_ascii_digit()) || name.contains("TITAN"))
    };
    let candidates = names.filter(is_candidate).filter(|name| seen.insert(*name)).take(MAX_GPUS);
    builder.add_gpu_list(
        candidates
            .filter(|name| is_known_gpu(catalog, name))
            .map(|name| ((), create_gpu(name, "the log"))),
    );
}
