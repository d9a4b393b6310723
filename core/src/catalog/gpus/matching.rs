//! Finds the rows that a name can mean, and merges those rows into one GPU.

use super::{
    forms,
    table::{GpuEntry, GpuTables},
    words::{BRANDS, SERIES, is_listed, is_optional, split_words},
};
use crate::types::{ComputeCapability, Gpu, GpuClass};

impl GpuTables {
    /// Returns the rows that the lowercase `name` can mean.
    pub(super) fn find_candidates(&self, name: &str) -> Vec<&GpuEntry> {
        if let Some(prefix) = forms::strip_ellipsis(name) {
            let has_prefix = |entry: &&GpuEntry| {
                entry.name.get(..prefix.len()).is_some_and(|it| it.eq_ignore_ascii_case(prefix))
            };
            return self.entries.iter().filter(has_prefix).collect();
        }
        let mut matches = self.match_words(name);
        // lspci lists the products that share an id: `Quadro RTX 6000/8000`.
        if matches.is_empty() && name.contains('/') {
            matches = name.split('/').flat_map(|part| self.match_words(part)).collect();
        }
        // It also puts the chip first, which decides the capability whatever the name is.
        let chip_words = name.split_once('[').map_or_default(|(before, _)| split_words(before));
        if let Some(capability) = chip_words.iter().find_map(|word| self.find_chip(word)) {
            matches.retain(|entry| entry.capability == capability);
            if matches.is_empty() {
                matches.extend(self.entries.iter().filter(|entry| entry.capability == capability));
            }
        }
        matches
    }

    /// Whole words must match, so that an A10 is not an A100.
    fn match_words(&self, name: &str) -> Vec<&GpuEntry> {
        let given = split_words(name);
        let brands = || given.iter().filter(|word| BRANDS.contains(&word.as_str()));
        let mut required: Vec<&String> = given.iter().filter(|word| !is_optional(word)).collect();
        if required.is_empty() {
            required.extend(brands());
        }
        // A model number excludes most rows without splitting their names, so it goes first.
        let (numbers, others): (Vec<_>, Vec<_>) =
            required.iter().copied().partition(|word| word.contains(|c: char| c.is_ascii_digit()));
        let mut matches: Vec<_> = self.entries.iter().filter(|_| !required.is_empty()).collect();
        for word in numbers.into_iter().chain(others) {
            let implied = self.list_named_capabilities(word);
            matches.retain(|entry| implied.contains(&entry.capability) || entry.has_word(word));
        }
        for brand in brands() {
            if matches.iter().any(|entry| entry.has_word(brand)) {
                matches.retain(|entry| entry.has_word(brand));
            }
        }
        keep_longest_full_names(&mut matches, &given, "geforce tesla");
        if get_common(&matches, |entry| entry.capability).is_some() {
            keep_longest_full_names(&mut matches, &given, SERIES);
        }
        matches
    }

    /// Returns the capabilities of a chip (`gk208b`) or an architecture (`kepler`).
    fn list_named_capabilities(&self, word: &str) -> Vec<ComputeCapability> {
        let named = self.architectures.iter().filter(|architecture| {
            architecture.name.split(' ').any(|part| part.eq_ignore_ascii_case(word))
        });
        named.map(|architecture| architecture.capability).chain(self.find_chip(word)).collect()
    }

    /// Returns what all `matches` have in common, if they have the same capability.
    pub(super) fn merge_candidates(&self, matches: &[&GpuEntry]) -> Option<Gpu> {
        if let [only] = matches {
            return Some(self.to_gpu(only));
        }
        let capability = get_common(matches, |entry| entry.capability)?;
        let resolves_back = |name: &String| {
            let candidates = self.find_candidates(&name.to_ascii_lowercase());
            get_common(&candidates, |entry| entry.capability) == Some(capability)
        };
        let mut names = [join_common_words, format_common_prefix].into_iter().map(|it| it(matches));
        Some(Gpu {
            name: names
                .find(resolves_back)
                .unwrap_or_else(|| self.get_unnamed_gpu(capability).name),
            capability,
            class: get_common(matches, |entry| entry.class).unwrap_or(GpuClass::Unknown),
            arm_host: matches.iter().all(|entry| entry.arm_host),
            first_listed: matches.iter().map(|entry| entry.first_listed).min().flatten(),
        })
    }
}

/// Keeps the longest names whose words, apart from `implied` ones, are all `given`, if any are.
fn keep_longest_full_names(matches: &mut Vec<&GpuEntry>, given: &[String], implied: &str) {
    let count_words = |entry: &GpuEntry| {
        let mut own = entry.words().iter().filter(|word| !is_listed(implied, word));
        own.try_fold(0, |count, word| given.contains(word).then_some(count + 1))
    };
    let longest = matches.iter().filter_map(|entry| count_words(entry)).max();
    matches.retain(|entry| count_words(entry) == longest);
}

fn get_common<T: PartialEq>(
    matches: &[&GpuEntry],
    get_field: impl Fn(&GpuEntry) -> T,
) -> Option<T> {
    let first = get_field(matches.first()?);
    matches.iter().all(|entry| get_field(entry) == first).then_some(first)
}

/// Returns `Jetson Orin` for the three Orin modules.
fn join_common_words(matches: &[&GpuEntry]) -> String {
    const SEPARATORS: [char; 4] = [' ', '-', '(', ')'];
    let is_common = |part: &&str| {
        let has_part = |entry: &&GpuEntry| entry.name.split(SEPARATORS).any(|own| own == *part);
        !split_words(part).is_empty() && matches.iter().all(has_part)
    };
    matches[0].name.split(SEPARATORS).filter(is_common).collect::<Vec<_>>().join(" ")
}

/// Returns a name as nvidia-smi truncates it: `GeForce RTX 40...`.
fn format_common_prefix(matches: &[&GpuEntry]) -> String {
    let mut prefix = matches[0].name.clone();
    while !matches.iter().all(|entry| entry.name.starts_with(&prefix)) {
        prefix.pop();
    }
    prefix + "..."
}
