//! Decides whether a token of free text is public.

use std::sync::LazyLock;

use regex_lite::Regex;

use super::names::is_ip_address;
use crate::catalog::redaction::{RedactionShard, is_number, split_parts};

pub(super) fn is_public_token(tables: &RedactionShard, token: &str) -> bool {
    if token.contains(['/', '\\']) {
        // `Driver/library` and `I/O` are not paths.
        let is_word = |word: &str| is_prose_word(tables, word) || tables.is_software_word(word);
        return token.split_once('/').is_some_and(|(a, b)| is_word(a) && is_word(b) && a != "user");
    }
    if token.contains(['@', '<']) {
        return false;
    }
    // Host names such as `node-17` and `login.local` consist of ordinary words too, so numbers
    // and dots are allowed only after the name of public software.
    let is_software = split_parts(token).next().is_some_and(|part| tables.is_software_word(part));
    let is_public_part = |part: &str| {
        tables.is_software_word(part)
            || is_prose_identifier(tables, part)
            || is_software && is_number(part)
    };
    // `-L` and `e.g.` identify nobody.
    let is_single_letters = token.len() <= 3 && token.split('.').all(|part| part.len() == 1);
    is_single_letters
        || is_public_number(token)
        || (is_software || !token.contains('.')) && split_parts(token).all(is_public_part)
        || tables.is_public_package(token)
        || is_gpu_name(tables, token)
        || is_status_code(tables, token)
        || token.contains('.') && tables.directories.contains(token)
}

/// A constant of one of NVIDIA's libraries: `CUSOLVER_STATUS_ZERO_PIVOT`, `cudaErrorIllegalState`.
fn is_status_code(tables: &RedactionShard, token: &str) -> bool {
    static STATUS_CODE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new("^(?:([A-Z]+)_(?:STATUS|ERROR)_[A-Z_]+|(cuda)Error[A-Z][A-Za-z]+)$")
            .expect("a valid regex")
    });
    let library = STATUS_CODE.captures(token).and_then(|found| found.get(1).or(found.get(2)));
    library.is_some_and(|library| tables.is_software_word(library.as_str()))
}

/// `GeForce` or `A100-SXM4-80GB`; not the host name `gpu-17`.
fn is_gpu_name(tables: &RedactionShard, token: &str) -> bool {
    let is_name = |part: &str| {
        tables.gpu_words.contains(part) && !is_number(part) && !is_prose_word(tables, part)
    };
    split_parts(token).next().is_some_and(is_name)
        && split_parts(token).all(|part| is_gpu_word(tables, part))
}

/// A word of a known GPU's name, or a model number such as `B300` or `80GB`.
pub(super) fn is_gpu_word(tables: &RedactionShard, part: &str) -> bool {
    static MODEL_NUMBER: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i)^[a-z]{0,2}[1-9]\d{0,4}[a-z]{0,2}$").expect("a valid regex")
    });
    tables.gpu_words.contains(part) || MODEL_NUMBER.is_match(part)
}

/// `999`, `12.4.1`, `9.0a`, `24GiB` or `0x1f`; not an IP address.
pub(super) fn is_public_number(token: &str) -> bool {
    static NUMBER: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r"(?i)^(?:#?v?\d{1,12}(?:\.\d{1,6})*(?:[afsx%]|ms|[kmgt]i?b?|\+ptx)?|0x[0-9a-f]{1,16})$";
        Regex::new(pattern).expect("a valid regex")
    });
    NUMBER.is_match(token) && !is_ip_address(token)
}

/// A word, or a camel-case identifier of such words: `RuntimeError`, `cudaErrorUnknown`, `OSError`.
fn is_prose_identifier(tables: &RedactionShard, identifier: &str) -> bool {
    static WORD: LazyLock<Regex> =
        LazyLock::new(|| Regex::new("[A-Z][a-z]+").expect("a valid regex"));
    let capitalized = WORD.find_iter(identifier).map(|word| word.as_str());
    let mut words = capitalized.chain(WORD.split(identifier).filter(|word| !word.is_empty()));
    is_prose_word(tables, identifier)
        || words.all(|word| is_prose_word(tables, word) || tables.is_software_word(word))
}

/// A listed word, or a regular inflection of one.
fn is_prose_word(tables: &RedactionShard, word: &str) -> bool {
    const MIN_STEM_LENGTH: usize = 3;
    const SUFFIXES: [(&str, &str); 9] = [
        ("s", ""),
        ("es", ""),
        ("ies", "y"),
        ("ed", ""),
        ("ed", "e"),
        ("ied", "y"),
        ("ing", ""),
        ("ing", "e"),
        ("ly", ""),
    ];
    let word = word.to_ascii_lowercase();
    let is_inflected = |(suffix, ending): &(&str, &str)| {
        let stem = word.strip_suffix(suffix).map(|stem| format!("{stem}{ending}"));
        stem.is_some_and(|stem| stem.len() >= MIN_STEM_LENGTH && tables.prose.contains(&stem))
    };
    tables.prose.contains(&word) || SUFFIXES.iter().any(is_inflected)
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;
    use crate::test_support::CatalogBuilder;

    #[rstest]
    #[case::inflection("loading", true)]
    #[case::camel_case("cudaLoadError", true)]
    #[case::status_code("CUDA_ERROR_UNLISTED", true)]
    #[case::software_version("cuda-12.4", true)]
    #[case::gpu_name("A100-80GB", true)]
    #[case::two_words("load/error", true)]
    #[case::unlisted_word("alice", false)]
    #[case::host_name("node-17", false)]
    #[case::ip_address("10.0.0.17", false)]
    #[case::mail_address("node@cuda", false)]
    fn classifies_token(#[case] token: &str, #[case] expected: bool) {
        let words = "kind,names\nsoftware,cuda\nprose,load error node";
        let catalog = CatalogBuilder::new().with_table("report/words.csv", words).build();
        assert_eq!(is_public_token(catalog.redaction_tables(), token), expected);
    }
}
