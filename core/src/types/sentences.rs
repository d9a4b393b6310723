//! Joins and trims the sentences of a message or a fix.

/// Joins `sentences` with spaces, without those that are empty or repeat an earlier one.
pub fn join_sentences<S: AsRef<str>>(sentences: impl IntoIterator<Item = S>) -> String {
    let mut distinct: Vec<String> = Vec::new();
    for sentence in sentences {
        let sentence = sentence.as_ref();
        if !sentence.is_empty() && distinct.iter().all(|earlier| earlier != sentence) {
            distinct.push(sentence.into());
        }
    }
    distinct.join(" ")
}

/// Returns `fix` without its last sentence, if that ends in a colon and so introduces a command.
/// A single sentence is kept, and ends in a full stop.
pub fn remove_command_intro(fix: &str) -> String {
    match fix.strip_suffix(':') {
        Some(text) => format!("{}.", text.rsplit_once(". ").map_or(text, |(before, _)| before)),
        None => fix.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn empty_and_repeated_sentences_are_omitted() {
        assert_eq!(join_sentences(["A.", "", "B.", "A."]), "A. B.");
    }

    #[test]
    fn only_a_trailing_command_intro_is_removed() {
        let fixes = ["Reboot. Then run:", "Run this:", "Use x: y. Reboot."];
        assert_eq!(fixes.map(remove_command_intro), ["Reboot.", "Run this.", "Use x: y. Reboot."]);
    }
}
