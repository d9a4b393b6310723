//! Formatting helpers that error messages and findings share.

/// Returns the start of a user's `text` without characters that could alter the message around it.
pub fn excerpt(text: &str) -> String {
    const MAX_LENGTH: usize = 80;
    let replace_control = |c: char| if is_control_or_bidi(c) { ' ' } else { c };
    let mut excerpt: String = text.chars().take(MAX_LENGTH).map(replace_control).collect();
    if text.chars().nth(MAX_LENGTH).is_some() {
        excerpt.push('…');
    }
    excerpt
}

/// Whether `c` is a control character, a Unicode line separator or a bidirectional mark.
pub fn is_control_or_bidi(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Returns `a`, `a and b` or `a, b and c`, with `conjunction` before the last item.
pub fn format_list<T: ToString>(items: impl IntoIterator<Item = T>, conjunction: &str) -> String {
    let items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    match items.split_last() {
        Some((last, [])) => last.clone(),
        Some((last, others)) => format!("{} {conjunction} {last}", others.join(", ")),
        None => String::new(),
    }
}

/// Returns `first to last`, or `first` alone if the two are equal.
pub fn format_span<T: std::fmt::Display + PartialEq>(first: T, last: T) -> String {
    if first == last { first.to_string() } else { format!("{first} to {last}") }
}

/// Returns a size in decimal units, as pip and conda print it.
pub fn format_size(bytes: u64) -> String {
    let round_to = |unit: u64| bytes.saturating_add(unit / 2) / unit;
    match bytes {
        0..1_000 => format!("{bytes} B"),
        1_000..999_500 => format!("{} kB", round_to(1_000)),
        999_500..9_950_000 => format!("{}.{} MB", round_to(100_000) / 10, round_to(100_000) % 10),
        9_950_000..999_500_000 => format!("{} MB", round_to(1_000_000)),
        _ => format!("{}.{:02} GB", round_to(10_000_000) / 100, round_to(10_000_000) % 100),
    }
}

/// Returns up to `limit` of `candidates`, by their edit distance from `text`.
pub fn find_nearest<'a>(
    text: &str,
    candidates: impl IntoIterator<Item = &'a str>,
    limit: usize,
) -> Vec<&'a str> {
    let text = excerpt(text).to_ascii_lowercase();
    let mut nearest: Vec<_> = candidates.into_iter().collect();
    super::sort_by_rank(&mut nearest, |it| {
        [strsim::osa_distance(&text, &it.to_ascii_lowercase()), 0, 0]
    });
    nearest.truncate(limit);
    nearest
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn excerpt_cannot_reorder_its_sentence() {
        assert_eq!(excerpt("a\u{202e}b\nc\u{1b}"), "a b c ");
    }

    #[test]
    fn sizes_round_into_the_next_unit() {
        let bytes = [999, 999_499, 999_500, 68_300_000, 999_500_000, 2_045_000_000];
        let expected = ["999 B", "999 kB", "1.0 MB", "68 MB", "1.00 GB", "2.05 GB"];
        assert_eq!(bytes.map(format_size), expected);
    }
}
