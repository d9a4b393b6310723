//! Names to suggest: while the user types, after a typing error, and for an ambiguous name.

use strsim::osa_distance;

use super::{
    table::{GpuEntry, GpuTables},
    words::{SERIES, is_listed, split_words},
};
use crate::types::{Gpu, sort_by_rank, text::excerpt};

impl GpuTables {
    pub(super) fn search(&self, text: &str, limit: usize) -> Vec<Gpu> {
        let text = excerpt(text).to_ascii_lowercase();
        let typed = split_words(&text);
        let has_prefix = |entry: &GpuEntry, word: &String| {
            let own = entry.words();
            // A typed word can continue into the next, as `1080t` does.
            (0..own.len()).any(|start| own[start..].concat().starts_with(word.as_str()))
                || entry.has_word(word)
        };
        let matches_all = |entry: &&GpuEntry| typed.iter().all(|word| has_prefix(entry, word));
        let mut matches: Vec<_> = self.entries.iter().rev().filter(matches_all).collect();
        if matches.is_empty() {
            matches = self.find_candidates(&text);
        }
        // Whole words first, then plain names before their variants. Ties stay newest first.
        sort_by_rank(&mut matches, |entry| {
            let partial_count = typed.iter().filter(|word| !entry.has_word(word)).count();
            let word_count = entry.words().iter().filter(|word| !is_listed(SERIES, word)).count();
            [partial_count, word_count, 0]
        });
        matches.into_iter().take(limit).map(|entry| self.to_gpu(entry)).collect()
    }

    /// Returns the names nearest to `name`, which matched no row.
    pub(super) fn suggest_names(&self, name: &str, limit: usize) -> Vec<String> {
        let typed = split_words(&excerpt(name));
        let (typed_model, typed_name) = (find_model_number(&typed), typed.concat());
        let mut entries: Vec<_> = self.entries.iter().rev().collect();
        // The model number counts most: `GTX 3090` is nearer an RTX 3090 than a GTX 1080.
        sort_by_rank(&mut entries, |entry| {
            let own = entry.words();
            let own_model = find_model_number(own).unwrap_or_default();
            let [with_brand, without_brand] =
                [own, &own[1..]].map(|own| osa_distance(&typed_name, &own.concat()));
            let model_distance = typed_model.map_or(0, |typed| osa_distance(typed, own_model));
            [model_distance, with_brand.min(without_brand), 0]
        });
        entries.into_iter().take(limit).map(|entry| self.get_unique_name(entry)).collect()
    }

    /// Returns the shortest name for each capability among `matches`, newest first.
    pub(super) fn list_one_per_capability(&self, matches: &[&GpuEntry]) -> Vec<String> {
        let mut entries = matches.to_vec();
        sort_by_rank(&mut entries, |entry| {
            let newer_count = matches.iter().filter(|it| it.capability > entry.capability).count();
            [newer_count, entry.name.len(), 0]
        });
        entries.dedup_by_key(|entry| entry.capability);
        entries.into_iter().map(|entry| self.get_unique_name(entry)).collect()
    }
}

fn find_model_number(words: &[String]) -> Option<&str> {
    words.iter().map(String::as_str).find(|word| word.contains(|c: char| c.is_ascii_digit()))
}
