//! Normalizes pasted text: removes terminal escapes, markup and log prefixes.

use std::{ops::Range, str::FromStr};

use super::prefix;

/// Markup and its replacement.
const MARKUP: [(&str, &str); 17] = [
    ("<br>", "\n"),
    ("<br/>", "\n"),
    ("<br />", "\n"),
    ("<code>", ""),
    ("</code>", ""),
    ("<pre>", ""),
    ("</pre>", ""),
    ("&nbsp;", " "),
    ("&gt;", ">"),
    ("&lt;", "<"),
    ("&quot;", "\""),
    ("**", ""),
    ("\\_", "_"),
    ("\\|", "|"),
    ("\\[", "["),
    ("\\]", "]"),
    // How `cat -v` and some logs show the start of an ANSI escape.
    ("^[", "\x1b"),
];

/// All lines in one string, with single spaces between their words and between them.
pub(super) struct Text {
    text: String,
    lowercase: String,
    lines: Vec<StoredLine>,
}

struct StoredLine {
    known_prefix: String,
    range: Range<usize>,
    /// The offset in `Text::text` after any inferred prefix.
    content_start: usize,
}

/// A line that is not blank, with its log prefixes.
pub(super) struct Line<'a> {
    /// The prefixes of known syntax, which `Text::all` lacks.
    pub known_prefix: &'a str,
    /// The text after them, and its range in `Text::all`.
    pub whole: Span<'a>,
    pub range: Range<usize>,
    /// `whole` without any prefix that adjacent lines share.
    pub content: Span<'a>,
}

impl Line<'_> {
    pub fn has_log_prefix(&self) -> bool {
        self.known_prefix.contains(char::is_alphanumeric)
            || self.content.text.len() < self.whole.text.len()
    }
}

/// A slice of the text, as written and in ASCII lowercase. Offsets are the same in both.
#[derive(Clone, Copy)]
pub(super) struct Span<'a> {
    pub text: &'a str,
    pub lowercase: &'a str,
}

fn normalize_char(c: char) -> Option<char> {
    match c {
        '\n' | '\r' | '\u{2028}' => Some('\n'),
        '`' | '\u{feff}' | '\u{200b}'..='\u{200f}' => None,
        '│' => Some('|'),
        '：' => Some(':'),
        '‘' | '’' => Some('\''),
        '“' | '”' => Some('"'),
        '‐' | '‑' | '–' | '—' | '─' => Some('-'),
        '␛' => Some('\x1b'),
        _ => Some(if c.is_whitespace() { ' ' } else { c }),
    }
}

impl Text {
    pub fn new(pasted: &str) -> Self {
        let mut normalized: String = pasted.chars().filter_map(normalize_char).collect();
        for (markup, replacement) in MARKUP {
            if normalized.contains(markup) {
                normalized = normalized.replace(markup, replacement);
            }
        }
        if normalized.contains(|c: char| c.is_control() && c != '\n') {
            normalized = strip_ansi_escapes::strip_str(normalized);
        }
        let spaced: Vec<String> = (normalized.lines())
            .map(|line| line.split_whitespace().collect::<Vec<_>>().join(" "))
            .collect();
        Self::from_lines(spaced.iter().map(|line| {
            let rest = prefix::strip_known_prefixes(line);
            (&line[..line.len() - rest.len()], rest)
        }))
    }

    /// Each item is a line's known prefix and the rest of it.
    fn from_lines<'a>(split_lines: impl Iterator<Item = (&'a str, &'a str)>) -> Self {
        let mut text = String::new();
        let mut lines = Vec::new();
        for (known_prefix, rest) in split_lines.filter(|(_, rest)| !rest.is_empty()) {
            let start = text.len();
            // `name   : value` reads as `name: value`.
            text += &format!("{rest} ").replace(" : ", ": ");
            let range = start..text.len() - 1;
            lines.push(StoredLine {
                known_prefix: known_prefix.into(),
                range,
                content_start: start,
            });
        }
        let mut contents: Vec<&str> = lines.iter().map(|line| &text[line.range.clone()]).collect();
        prefix::strip_shared_prefixes(&mut contents);
        for (line, content) in lines.iter_mut().zip(contents) {
            line.content_start = line.range.end - content.len();
        }
        lines.retain(|line| line.content_start < line.range.end);
        Self { lowercase: text.to_ascii_lowercase(), text, lines }
    }

    /// A copy without the lines whose index in `log_lines` is true in `is_removed`.
    pub fn without_lines(&self, is_removed: &[bool]) -> Self {
        let remaining = self.log_lines().zip(is_removed).filter(|(_, is_removed)| !**is_removed);
        Self::from_lines(remaining.map(|(line, _)| (line.known_prefix, line.whole.text)))
    }

    pub fn log_lines(&self) -> impl Iterator<Item = Line<'_>> {
        self.lines.iter().map(|line| Line {
            known_prefix: &line.known_prefix,
            whole: self.all().slice(line.range.clone()),
            range: line.range.clone(),
            content: self.all().slice(line.content_start..line.range.end),
        })
    }

    pub fn all(&self) -> Span<'_> {
        Span { text: &self.text, lowercase: &self.lowercase }
    }

    /// The lines that are not blank, without their log prefixes.
    pub fn lines(&self) -> impl Iterator<Item = Span<'_>> {
        self.log_lines().map(|line| line.content)
    }

    /// Each line of the form `label: value`, with its label in lowercase.
    pub fn fields(&self) -> impl Iterator<Item = (&str, Span<'_>)> {
        self.lines().filter_map(|line| {
            let (label, _) = line.lowercase.split_once(':')?;
            Some((label.trim_matches(['-', '*', ' ']), line.skip_to_value(label.len())))
        })
    }

    /// Returns the value of the first field with `label`.
    pub fn find_field(&self, label: &str) -> Option<Span<'_>> {
        self.fields().find(|field| field.0 == label).map(|field| field.1)
    }
}

impl<'a> Span<'a> {
    /// Rounds both ends of `range` down to a character boundary within the span.
    pub fn slice(self, range: Range<usize>) -> Self {
        let range =
            self.text.floor_char_boundary(range.start)..self.text.floor_char_boundary(range.end);
        Self { text: &self.text[range.clone()], lowercase: &self.lowercase[range] }
    }

    /// Returns the text from `offset`, without leading separators.
    fn skip_to_value(self, offset: usize) -> Self {
        let rest = self.text[offset..].trim_start_matches([':', '=', ' ']);
        self.slice(self.text.len() - rest.len()..self.text.len())
    }

    /// `needle` must be lowercase.
    pub fn contains(self, needle: &str) -> bool {
        self.lowercase.contains(needle)
    }

    /// Returns the text after each occurrence of the lowercase `label`.
    pub fn find_after(self, label: &'a str) -> impl Iterator<Item = Span<'a>> {
        self.lowercase
            .match_indices(label)
            .map(move |(start, _)| self.skip_to_value(start + label.len()))
    }

    /// Returns the first number that follows `label` and parses as `T`.
    pub fn parse_number_after<T: FromStr>(self, label: &'a str) -> Option<T> {
        self.find_after(label).find_map(Self::parse_number)
    }

    /// The digits and dots at its start, without a final dot.
    pub fn leading_digits(self) -> &'a str {
        let is_part = |b: &u8| b.is_ascii_digit() || *b == b'.';
        self.text[..self.text.bytes().take_while(is_part).count()].trim_end_matches('.')
    }

    pub fn parse_number<T: FromStr>(self) -> Option<T> {
        Some(self.leading_digits()).filter(|digits| !digits.is_empty())?.parse().ok()
    }

    /// Its words, without the column separators of a table.
    pub fn words(self) -> impl Iterator<Item = &'a str> {
        self.text.split([' ', '|']).filter(|word| !word.is_empty())
    }
}
