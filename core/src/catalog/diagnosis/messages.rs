//! The known error messages and their patterns. `docs/diagnose.md` describes the table.

use std::{fmt, str::FromStr, sync::OnceLock};

use regex_lite::Regex;
use serde::{Deserialize, Deserializer, Serialize, de};
use strum::{EnumIter, EnumString, IntoStaticStr};
use thiserror::Error;

use super::{
    causes::{CauseKey, CauseTables},
    template::check_template,
};
use crate::catalog::{
    Catalog,
    source::{TableReader, ensure, parse_list},
};

const PATH: &str = "doctor/messages.csv";
/// Minimum length of the longest literal in a message's pattern. A shorter one occurs too often.
const MIN_LITERAL_LENGTH: usize = 6;

#[derive(Debug, Serialize, Deserialize)]
pub struct MessageTables {
    /// Root causes before their effects.
    messages: Vec<KnownMessage>,
}

#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct KnownMessage {
    /// The alternative wordings of the message.
    #[serde(rename = "text", deserialize_with = "parse_patterns")]
    pub patterns: Vec<MessagePattern>,
    /// Each is searched for near a match of `patterns`.
    #[serde(rename = "details", deserialize_with = "parse_patterns")]
    pub detail_patterns: Vec<MessagePattern>,
    /// The name of the framework that prints it, if only one does.
    pub framework: Option<String>,
    pub kind: MessageKind,
    /// Most likely first.
    #[serde(deserialize_with = "parse_list")]
    pub causes: Vec<CauseKey>,
    /// A template for the sentences that explain this message.
    pub meaning: String,
    pub source: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum MessageKind {
    Error,
    /// It names no cause, so any other explanation takes precedence.
    Symptom,
    /// It is sometimes false, so the rules check it.
    Warning,
    Harmless,
}

/// A value that a pattern captures as `{name}`. All but `Gpu`, `Version` and `Targets` are numbers.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, EnumIter, EnumString, IntoStaticStr,
)]
#[strum(serialize_all = "lowercase")]
pub enum Detail {
    Gpu,
    Capability,
    Driver,
    /// The version of the driver's user-space libraries.
    Library,
    /// The newest CUDA version that the driver supports.
    #[strum(serialize = "ceiling")]
    MaxCuda,
    Nvcc,
    /// The framework's version.
    Version,
    /// The CUDA version of the framework's build.
    Cuda,
    /// The targets of the framework's build.
    Targets,
    /// The target that a compiler rejected.
    Target,
    /// The oldest compute capability that the build supports.
    Oldest,
    Newest,
    Gcc,
    /// The version that the program requires.
    #[strum(serialize = "wanted")]
    Expected,
    /// The version that the program loaded.
    Found,
}

impl Detail {
    /// Its name in patterns and templates.
    pub fn name(self) -> &'static str {
        self.into()
    }

    fn regex(self) -> &'static str {
        match self {
            Self::Gpu => "(?:nvidia|geforce|tesla|quadro|grid|titan|orin)[a-z0-9 ()-]{0,50}?",
            Self::Version => r"\d+\.[0-9a-z.+]{0,40}[0-9a-z]",
            Self::Targets => r"(?:sm|compute)_\d+[af]?(?: (?:sm|compute)_\d+[af]?)*",
            _ => r"\d{1,6}(?:(?:\.|, )\d{1,6}){0,3}",
        }
    }
}

/// Literal text in which `{name}` captures a [`Detail`] and `*` matches part of a word.
#[derive(Debug, Serialize, Deserialize)]
pub struct MessagePattern {
    /// In ASCII lowercase.
    text: String,
    /// Compiled on first use. Most patterns never are, since their literal does not occur.
    #[serde(skip)]
    regex: OnceLock<Regex>,
}

#[derive(Clone, Debug, Error, PartialEq, Eq)]
pub enum PatternError {
    #[error("`{{{0}}}` is not a known detail")]
    UnknownDetail(String),
    #[error("`{{{0}}}` occurs twice")]
    DuplicateDetail(String),
}

impl MessagePattern {
    /// The text outside braces and wildcards, in lowercase.
    pub fn literals(&self) -> impl Iterator<Item = &str> {
        self.text.split(['{', '}']).step_by(2).flat_map(|part| part.split('*'))
    }

    /// Every match contains it.
    pub fn longest_literal(&self) -> &str {
        self.literals().max_by_key(|literal| literal.len()).unwrap_or_default()
    }

    /// Matches lowercase text. Each group has the name of its [`Detail`].
    pub fn regex(&self) -> &Regex {
        self.regex.get_or_init(|| {
            let expression = format_regex(&self.text).expect("the pattern was validated");
            Regex::new(&expression).expect("literals are escaped, and group names are unique")
        })
    }
}

fn format_regex(pattern: &str) -> Result<String, PatternError> {
    let mut expression = String::new();
    let mut details = Vec::new();
    for (index, part) in pattern.split(['{', '}']).enumerate() {
        if index % 2 == 0 {
            expression += &regex_lite::escape(part).replace("\\*", "[^ ]{0,60}?");
            continue;
        }
        let detail: Detail = part.parse().map_err(|_| PatternError::UnknownDetail(part.into()))?;
        if details.contains(&detail) {
            return Err(PatternError::DuplicateDetail(part.into()));
        }
        details.push(detail);
        expression += &format!("(?<{part}>{})", detail.regex());
    }
    Ok(expression)
}

impl FromStr for MessagePattern {
    type Err = PatternError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = text.to_ascii_lowercase();
        format_regex(&text).map(|_| Self { text, regex: OnceLock::new() })
    }
}

impl fmt::Display for MessagePattern {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl PartialEq for MessagePattern {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}

impl Eq for MessagePattern {}

/// Deserializes a cell whose patterns are separated by ` | `. A shard stores a sequence.
fn parse_patterns<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Vec<MessagePattern>, D::Error> {
    if !deserializer.is_human_readable() {
        return Vec::deserialize(deserializer);
    }
    let cell = String::deserialize(deserializer)?;
    let patterns = cell.split(" | ").filter(|pattern| !pattern.is_empty());
    patterns.map(|pattern| pattern.parse().map_err(de::Error::custom)).collect()
}

impl KnownMessage {
    fn validate(&self, catalog: &Catalog, causes: &CauseTables) -> Result<(), String> {
        ensure(!self.patterns.is_empty(), "text: the cell has no pattern")?;
        for pattern in &self.patterns {
            ensure(
                pattern.longest_literal().len() >= MIN_LITERAL_LENGTH,
                &format!("text: `{pattern}` has no literal of {MIN_LITERAL_LENGTH} characters"),
            )?;
        }
        if let Some(name) = &self.framework {
            let is_known = catalog.find_framework(name).is_some_and(|found| found.name == *name);
            ensure(is_known, &format!("framework: `{name}` is not in frameworks.csv"))?;
        }
        ensure(
            self.causes.is_empty() == (self.kind == MessageKind::Harmless),
            "causes: the cell must be empty if, and only if, the message is harmless",
        )?;
        for key in &self.causes {
            ensure(causes.has_key(key), &format!("causes: `{key}` is not in causes.csv"))?;
        }
        check_template(&self.meaning)
    }
}

impl MessageTables {
    pub(super) fn read(reader: &mut TableReader, catalog: &Catalog, causes: &CauseTables) -> Self {
        let validate = |row: &KnownMessage, _: &[_]| row.validate(catalog, causes);
        Self { messages: reader.read_checked(PATH, validate) }
    }
}

impl Catalog {
    /// Root causes before their effects. Needs the diagnosis shard.
    pub fn known_messages(&self) -> &[KnownMessage] {
        &self.diagnosis_tables().messages.messages
    }
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;
    use crate::test_support::CatalogBuilder;

    const HEADER: &str = "text,details,framework,kind,causes,meaning";

    #[rstest]
    #[case(",,,harmless,,", "has no pattern")]
    #[case("a * {cuda} b,,,harmless,,", "has no literal of 6 characters")]
    #[case("long enough {path},,,harmless,,", "`{path}` is not a known detail")]
    #[case("long enough,{cuda} and {cuda},,harmless,,", "`{cuda}` occurs twice")]
    #[case("long enough,,other,harmless,,", "`other` is not in frameworks.csv")]
    #[case("long enough,,,fatal,,", "unknown variant `fatal`")]
    #[case("long enough,,,error,,", "only if, the message is harmless")]
    #[case("long enough,,,error,no-driver/other,", "`no-driver/other` is not in causes.csv")]
    #[case("long enough,,,harmless,,See {path}.", "unknown placeholder {path}")]
    fn invalid_row_is_rejected(#[case] row: &str, #[case] expected: &str) {
        let builder = CatalogBuilder::new().with_table(PATH, &format!("{HEADER}\n{row}"));
        let errors = builder.try_build().unwrap_err();
        assert_eq!((errors[0].path.as_str(), errors[0].line), (PATH, 2));
        assert!(errors[0].message.contains(expected), "{errors:?}");
    }

    #[test]
    fn pattern_matches_wildcards_and_captures_details() {
        let pattern: MessagePattern = "libcudnn*.so.{wanted}: (Cannot open)".parse().unwrap();
        assert_eq!(pattern.longest_literal(), ": (cannot open)");
        let captures = pattern.regex().captures("libcudnn_ops.so.9: (cannot open)").unwrap();
        assert_eq!(&captures[Detail::Expected.name()], "9");
        assert!(!pattern.regex().is_match("libcudnn or libcublas.so.9: (cannot open)"));
    }
}
