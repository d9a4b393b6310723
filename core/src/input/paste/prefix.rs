//! Log prefixes: the text that launchers, container engines and loggers put before each line.
//!
//! Common prefixes are recognised by their syntax. Any other is inferred from adjacent lines that
//! share it.

use std::collections::BTreeSet;

use super::gpu_names::starts_with_brand;

const LOG_LEVELS: [&str; 8] =
    ["TRACE", "DEBUG", "INFO", "WARN", "WARNING", "ERROR", "CRITICAL", "FATAL"];
const MONTHS: [&str; 12] =
    ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];
/// Labels that the readers need, and that tools repeat on adjacent lines.
const READER_LABELS: [&str; 8] =
    ["requirement", "gpu", "device", "driver", "name", "version", "model", "cuda"];
/// Text that its tool prints at the start of a line, so whatever precedes it is a prefix.
const LINE_STARTS: [&str; 5] =
    ["Package Version", "# Name Version", "| NVIDIA-SMI", "+-----", "PyTorch version:"];
const MAX_PREFIX_WORDS: usize = 6;
const MAX_NESTED_PREFIXES: usize = 4;
const MAX_TAG_BYTES: usize = 120;

/// `text` with each run of digits replaced by `0`, so that counters and times compare equal.
pub(super) fn mask_digits(text: &str) -> String {
    let mut masked = String::with_capacity(text.len());
    for c in text.chars().map(|c| if c.is_ascii_digit() { '0' } else { c }) {
        if c != '0' || !masked.ends_with('0') {
            masked.push(c);
        }
    }
    masked
}

/// `line` without its prefixes of known syntax. Its words must be separated by single spaces.
pub(super) fn strip_known_prefixes(mut line: &str) -> &str {
    while let Some(rest) = strip_tag(line).or_else(|| strip_words(line)) {
        line = rest.trim_start();
    }
    line
}

/// `>`, `[rank0]:`, `[1,0]<stdout>:`, `(Worker pid=12)` and `INFO:root:`.
fn strip_tag(line: &str) -> Option<&str> {
    let start = &line[..line.floor_char_boundary(MAX_TAG_BYTES)];
    match line.chars().next()? {
        '>' => Some(&line[1..]),
        '(' => {
            let tag = &start[..=start.find(')')?];
            (tag.contains("pid=") || tag.contains("rank")).then(|| &line[tag.len()..])
        }
        '[' => {
            let (tag, rest) = line.split_at(start.find(']')? + 1);
            let is_data = tag[1..].starts_with(['[', '{', '"', '\'', '|']) || rest.starts_with('(');
            let is_toml_table = rest.is_empty() && !tag.contains([':', ' ']);
            let rest = rest.trim_prefix("<stdout>").trim_prefix("<stderr>").trim_prefix(":");
            (!is_data && !is_toml_table).then_some(rest)
        }
        _ => {
            let (level, rest) = start.split_once(':')?;
            let logger = rest.split_once(':')?.0;
            (LOG_LEVELS.contains(&level) && !logger.contains(' '))
                .then(|| &line[level.len() + logger.len() + 2..])
        }
    }
}

fn strip_words(line: &str) -> Option<&str> {
    let words: Vec<&str> = line.split(' ').take(MAX_PREFIX_WORDS + 1).collect();
    let shape = mask_digits(words[0]);
    let is_level = |word: &str| LOG_LEVELS.contains(&word.trim_end_matches(':'));
    let count_through_separator = |index: usize| {
        index + 1 + usize::from(matches!(words.get(index + 1), Some(&("-" | "|" | ":"))))
    };
    let word_count = match (&shape[..], &words[1..]) {
        // BuildKit's step number and elapsed seconds, and its terminal output.
        ("#0", [elapsed, ..]) if mask_digits(elapsed) == "0.0" => 2,
        ("=>", ["=>", "#", ..]) => 3,
        // `srun --label`
        ("#0" | "0:", _) => 1,
        // Kubernetes' log files.
        ("stdout" | "stderr", ["F" | "P", ..]) => 2,
        // Docker Compose.
        (_, ["|", ..]) if shape.ends_with("-0") || shape.ends_with("_0") => 2,
        // glog, with or without its time and thread id.
        ("I" | "W" | "E" | "F" | "I0" | "W0" | "E0" | "F0", rest) => {
            rest.iter().take(3).position(|word| mask_digits(word).ends_with(":0]"))? + 2
        }
        // syslog, with its host and process.
        (month, [_, time, rest @ ..]) if MONTHS.contains(&month) && is_timestamp(time) => {
            if rest.get(1).is_some_and(|process| process.ends_with(':')) { 5 } else { 3 }
        }
        _ if is_timestamp(words[0]) => {
            words.iter().position(|word| is_level(word)).map_or(1, count_through_separator)
        }
        // The number in `ERROR 803` is part of a message.
        (level, rest) if is_level(level) => match rest.first().map(|word| mask_digits(word)) {
            Some(next) if next == "0-0" => 2,
            Some(next) if next == "0" || next == "0:" => return None,
            _ => count_through_separator(0),
        },
        _ => return None,
    };
    Some(skip_words(line, word_count))
}

/// A date, a time of day, or both. The first field of a PCI address is longer than an hour.
fn is_timestamp(word: &str) -> bool {
    let shape = mask_digits(word);
    let is_date = shape.starts_with("0-0-0") || shape.starts_with("0/0/0");
    let is_time = shape.starts_with("0:0:0") && word.find(':') <= Some(2);
    (is_date || is_time) && !word.ends_with(',') && shape.chars().all(|c| "0-/:.,+TZ".contains(c))
}

fn skip_words(line: &str, word_count: usize) -> &str {
    line.splitn(word_count + 1, ' ').nth(word_count).unwrap_or_default()
}

/// Removes from every line the prefixes that two adjacent lines share.
pub(super) fn strip_shared_prefixes(lines: &mut [&str]) {
    for _ in 0..MAX_NESTED_PREFIXES {
        let shapes: Vec<String> = lines.iter().map(|line| mask_digits(line)).collect();
        let prefixes: BTreeSet<&str> = (1..lines.len())
            .filter_map(|index| {
                let pair = [index - 1, index];
                find_shared_prefix(pair.map(|it| lines[it]), pair.map(|it| &shapes[it][..]))
            })
            .collect();
        if prefixes.is_empty() {
            return;
        }
        for (line, shape) in lines.iter_mut().zip(&shapes) {
            if let Some(index) =
                list_word_prefixes(shape).position(|start| prefixes.contains(start))
            {
                *line = strip_known_prefixes(skip_words(line, index + 1));
            }
        }
    }
}

/// The first word of `line`, its first two words, and so on.
fn list_word_prefixes(line: &str) -> impl Iterator<Item = &str> {
    let ends = line.match_indices(' ').map(|(end, _)| end).chain([line.len()]);
    ends.take(MAX_PREFIX_WORDS).map(|end| &line[..end])
}

/// The shortest prefix of two lines, with its digits masked. `shapes` are the masked lines.
fn find_shared_prefix<'a>(lines: [&str; 2], shapes: [&'a str; 2]) -> Option<&'a str> {
    let first_word = lines[0].split(' ').next()?;
    // A line that several ranks repeat does not show where its prefix ends.
    if shapes[0] == shapes[1]
        || !first_word.starts_with(|c: char| c.is_alphanumeric() || "(<_".contains(c))
        || first_word.ends_with(',')
    {
        return None;
    }
    let is_identifier = lines[1].split(' ').next() == Some(first_word)
        && first_word.contains(|c: char| c.is_ascii_digit() || "-_./@".contains(c))
        && !starts_with_brand(first_word);
    let is_label =
        READER_LABELS.iter().any(|it| first_word.trim_end_matches(':').eq_ignore_ascii_case(it));
    let shared = list_word_prefixes(shapes[0])
        .zip(list_word_prefixes(shapes[1]))
        .take_while(|(a, b)| a == b);
    shared.map(|(prefix, _)| prefix).find(|prefix| {
        let rests = shapes.map(|shape| shape[prefix.len()..].trim_start());
        let is_value = |rest: &&str| rest.starts_with('0') || starts_with_brand(rest);
        let starts_with_delimiter =
            |rest: &&str| rest.split(' ').next() == Some("-") && prefix.contains(':');
        let is_delimited = prefix.ends_with(['|', ']', '>'])
            || prefix.ends_with(':') && !is_label
            || prefix.ends_with(" -") && prefix.contains(':') && !is_label
            || prefix.ends_with(')') && prefix.starts_with('(')
            || *prefix == "0.0";
        rests.iter().any(|rest| LINE_STARTS.iter().any(|start| rest.starts_with(start)))
            || (is_delimited || is_identifier && !rests.iter().all(starts_with_delimiter))
                && !rests.iter().all(is_value)
    })
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    #[rstest]
    #[case("[rank0]: ")]
    #[case("> > ")]
    #[case("#5 0.412 ")]
    #[case("(Worker pid=12) INFO 01-08 10:15:00 [core.py:7] ")]
    #[case("2027-01-08 10:15:00,123 - trainer - ERROR - ")]
    #[case("Jan 8 10:15:00 node1 python[12]: ")]
    #[case("app-1 | ")]
    fn known_prefix_is_removed(#[case] prefix: &str) {
        assert_eq!(strip_known_prefixes(&format!("{prefix}torch 2.8.0")), "torch 2.8.0");
    }

    #[rstest]
    #[case("[project]")]
    #[case("ERROR 803: unsupported display driver")]
    #[case("0000:01:00.0 VGA compatible controller")]
    fn content_is_not_a_prefix(#[case] line: &str) {
        assert_eq!(strip_known_prefixes(line), line);
    }

    #[test]
    fn shared_prefix_is_removed_but_a_repeated_label_is_not() {
        let mut lines =
            ["job/7| numpy 2.1", "job/8| torch 2.8", "GPU 0: Tesla T4", "GPU 1: NVIDIA L4"];
        strip_shared_prefixes(&mut lines);
        assert_eq!(lines, ["numpy 2.1", "torch 2.8", "GPU 0: Tesla T4", "GPU 1: NVIDIA L4"]);
    }
}
