//! Splits a GPU's name into words, so that `RTX3090Ti` and `rtx 3090 ti` are the same.

/// Makers' and product lines' names. They narrow a search, but people mix them up (`Tesla A100`).
pub const BRANDS: [&str; 4] = ["geforce", "tesla", "quadro", "grid"];

/// Words that many names begin with, and that people leave out.
pub const SERIES: &str = "geforce tesla quadro jetson rtx gtx gt";

/// Words that people join to the next one. A longer one comes before its own beginning.
const PREFIXES: &str = "nvidia geforce tesla quadro jetson titan rtx gtx gts gt pro mx";
/// Words that people join to the model number before them.
const SUFFIXES: [&str; 3] = ["super", "ti", "ada"];

/// Words that distinguish no two GPUs.
const IGNORED_WORDS: &str = "nvidia corporation gpu graphics card with design edition generation gen \
    lovelace series tensor core nvgpu developer dev kit devkit module r tm";
/// Words for a board or its maker. A GPU has the same capability with or without them.
const DETAILS: &str = "laptop max q maxq pcie pci e sxm nvl nvlink hgx mig vgpu oem lhr lite \
    hash rate rev mac founders fe oc gaming desktop asus evga gigabyte msi pny zotac";

/// In lower case, without punctuation or ignored words.
pub fn split_words(text: &str) -> Vec<String> {
    let text = text.to_ascii_lowercase();
    let mut words = Vec::new();
    for run in text.split(|c: char| !c.is_alphanumeric()) {
        split_run(run, &mut words);
    }
    words
}

fn split_run(run: &str, words: &mut Vec<String>) {
    if let Some(prefix) = PREFIXES.split(' ').find(|prefix| run.starts_with(prefix)) {
        push_word(prefix, words);
        return split_run(&run[prefix.len()..], words);
    }
    let numbered = run.starts_with(|c: char| c.is_ascii_digit());
    match SUFFIXES.iter().find_map(|suffix| Some((run.strip_suffix(suffix)?, suffix))) {
        Some((model, suffix)) if numbered => {
            split_run(model, words);
            push_word(suffix, words);
        }
        _ => push_word(run, words),
    }
}

fn push_word(word: &str, words: &mut Vec<String>) {
    match (word, words.last_mut()) {
        ("gb" | "gib" | "mib", Some(amount)) if amount.bytes().all(|b| b.is_ascii_digit()) => {
            amount.push_str(word);
        }
        ("mobile" | "notebook", _) => words.push("laptop".into()),
        _ if word.is_empty() || is_listed(IGNORED_WORDS, word) => {}
        _ => words.push(word.into()),
    }
}

pub fn is_listed(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

/// Whether a word need not be in the catalog's name: a brand, a board, memory (`80gb`, `hbm3`)
/// or a count (`8x`).
pub fn is_optional(word: &str) -> bool {
    let unit = word.trim_start_matches(|c: char| c.is_ascii_digit());
    (unit != word && is_listed("g gb gib mib x", unit))
        || ["hbm", "gddr", "sxm"].iter().any(|kind| word.starts_with(kind))
        || is_listed(DETAILS, word)
        || BRANDS.contains(&word)
}
