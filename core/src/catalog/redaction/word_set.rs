//! A set of public words, and the functions that split names into words.

use serde::{Deserialize, Serialize};

/// Sorted words in ASCII lowercase, in which `#` matches a run of digits.
#[derive(Debug, Serialize, Deserialize)]
pub struct WordSet(Vec<String>);

impl<T: AsRef<str>> FromIterator<T> for WordSet {
    fn from_iter<I: IntoIterator<Item = T>>(words: I) -> Self {
        let words = words.into_iter().map(|word| word.as_ref().to_ascii_lowercase());
        let mut words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
        words.sort();
        words.dedup();
        Self(words)
    }
}

impl WordSet {
    /// Ignores ASCII case.
    pub fn contains(&self, word: &str) -> bool {
        let word = word.to_ascii_lowercase();
        let mut pattern: Vec<u8> =
            word.bytes().map(|byte| if byte.is_ascii_digit() { b'#' } else { byte }).collect();
        pattern.dedup_by(|a, b| (*a, *b) == (b'#', b'#'));
        self.0.binary_search(&word).is_ok()
            || self.0.binary_search_by(|known| known.as_bytes().cmp(&pattern)).is_ok()
    }

    /// Whether any word starts with `prefix`.
    pub fn contains_prefix(&self, prefix: &str) -> bool {
        let prefix = prefix.to_ascii_lowercase();
        let index = self.0.partition_point(|word| *word < prefix);
        self.0.get(index).is_some_and(|word| word.starts_with(&prefix))
    }
}

/// Returns the runs of letters and digits in `name`.
pub fn split_parts(name: &str) -> impl Iterator<Item = &str> {
    name.split(|c: char| !c.is_alphanumeric()).filter(|part| !part.is_empty())
}

pub fn is_number(part: &str) -> bool {
    !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit())
}

/// Returns the spelling of `name` that pip and conda treat as equal to every other.
pub fn normalize_package_name(name: &str) -> String {
    name.to_ascii_lowercase().replace(['_', '.'], "-")
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    #[rstest]
    #[case::other_case("NVCC", true)]
    #[case::digit_run("cuda12x", true)]
    #[case::literal_digits("x86", true)]
    #[case::other_digits("x87", false)]
    #[case::no_digits("cudax", false)]
    #[case::empty("", false)]
    fn matches_whole_words(#[case] word: &str, #[case] expected: bool) {
        assert_eq!(WordSet::from_iter(["x86", "nvcc", "", "Cuda#x"]).contains(word), expected);
    }

    #[test]
    fn matches_prefixes() {
        let words = WordSet::from_iter(["tesla", "geforce"]);
        assert!(words.contains_prefix("GeFor"));
        assert!(!words.contains_prefix("force") && !words.contains_prefix("teslas"));
    }
}
