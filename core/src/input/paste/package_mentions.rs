//! Frameworks that the text names with a version outside any list that `packages` reads.

use std::{collections::BTreeSet, sync::LazyLock};

use regex_lite::Regex;

use super::{
    packages::{PIP_LIST, create_removal_filter},
    report_builder::{ReportBuilder, create_package},
    text::Text,
};
use crate::{catalog::Catalog, input::report::Problem};

/// A line with one of these is about a version that need not be installed.
const REQUEST_WORDS: [&str; 7] =
    ["install", "requir", "collecting", "download", "image", "expect", " add "];
/// A line with one of these is about a version that was removed, or a future one.
const IRRELEVANT_WORDS: [&str; 5] = ["uninstall", "warn", "deprecat", "removed", "since"];

static MENTION: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"([a-z][\w-]*?)( ?==? ?| v?|-|:| version )(\d+\.\d+\.\d[\w.+]*)";
    Regex::new(pattern).expect("the pattern is valid")
});

/// A mention that ends its line, after nothing but a log prefix, is a package. Any other is a
/// problem, so that a framework which was not checked cannot give `works`.
pub(super) fn read(catalog: &Catalog, text: &Text, builder: &mut ReportBuilder) {
    let frameworks = catalog.frameworks();
    let names = || frameworks.iter().flat_map(|framework| &framework.packages);
    let is_removal = create_removal_filter(text);
    let mut reported_names = BTreeSet::new();
    for line in text.lines().filter(|line| names().any(|name| line.contains(name))) {
        if IRRELEVANT_WORDS.iter().any(|word| line.contains(word)) || is_removal(line) {
            continue;
        }
        let is_request = REQUEST_WORDS.iter().any(|word| line.contains(word));
        let unquoted = line.lowercase.trim_end_matches(['"', '\'', ',']);
        let mut seen = BTreeSet::new();
        let mentions = MENTION.captures_iter(line.lowercase).map(|captures| captures.extract());
        for (mention, [name, separator, version]) in mentions.filter(|it| seen.insert(it.0)) {
            let framework = frameworks.iter().find(|it| it.packages.iter().any(|it| it == name));
            if framework.is_none_or(|it| builder.find_package(&it.packages).is_some()) {
                continue;
            }
            let version = version.trim_end_matches('.');
            let is_list_entry = !is_request
                && !["-", ":"].contains(&separator)
                && unquoted.strip_suffix(mention).is_some_and(is_log_prefix);
            if is_list_entry {
                builder.add_package(create_package(name, version, PIP_LIST));
            } else if reported_names.insert(name) {
                builder.add_problem(format!("The text names {name} {version}."), Problem::MENTION);
            }
        }
    }
}

/// Unlike a sentence, it does not end in a plain word.
fn is_log_prefix(prefix: &str) -> bool {
    let last_word = prefix.split_whitespace().next_back().unwrap_or_default();
    ["am", "pm"].contains(&last_word)
        || !last_word.ends_with(|c: char| c.is_alphabetic() || c == ',')
}
