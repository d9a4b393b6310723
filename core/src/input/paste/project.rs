//! Recognises project files. They list requirements, not installed packages, so their lines are
//! removed before the readers run.

use std::{collections::BTreeSet, ops::Range, sync::LazyLock};

use regex_lite::Regex;

use super::{
    report_builder::create_problem,
    text::{Line, Text},
};
use crate::{
    catalog::Catalog,
    input::report::{Problem, is_related_package},
};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
enum FileKind {
    #[strum(to_string = "a lock file")]
    Lock,
    #[strum(to_string = "a pyproject.toml")]
    Pyproject,
    #[strum(to_string = "a project manifest")]
    Manifest,
    #[strum(to_string = "a setup.py or setup.cfg")]
    Setuptools,
    #[strum(to_string = "a Dockerfile")]
    Dockerfile,
    #[strum(to_string = "a container definition")]
    Container,
    #[strum(to_string = "an environment.yml")]
    Environment,
    #[strum(to_string = "a requirements.txt")]
    Requirements,
}

/// A project file is a run of lines that match `body`, with one that matches `signature`.
struct Format {
    kind: FileKind,
    signature: Regex,
    body: Regex,
}

const TOML_BODY: &str = r#"^([\[\]{}"'#]|[\w.-]+ ?= ?[\[{"'\dtf])"#;
const YAML_BODY: &str = r"^(- |#|[a-z][\w.-]*:)";

/// Kind, signature and body. An earlier format takes its lines before a later one is tried.
const FORMATS: [(FileKind, &str, &str); 9] = [
    (FileKind::Lock, r"^(\[\[package\]\]|\[\[packages\]\]|pipfile-spec)$", TOML_BODY),
    (FileKind::Lock, r"^(- (conda|pypi): \S+/|content_hash:$)", YAML_BODY),
    (
        FileKind::Pyproject,
        r"^(\[(project|build-system|dependency-groups|tool)(\.\S+)?\]$|dependencies ?= ?\[)",
        TOML_BODY,
    ),
    (FileKind::Manifest, r"^\[(\S+\.)?(workspace|(pypi-)?dependencies|packages)\]$", TOML_BODY),
    (FileKind::Setuptools, r"^(setup\(.*)?install_requires ?=", r#"^([\[\]"')#]|\w+ ?[=(])"#),
    (
        FileKind::Dockerfile,
        r"^(FROM (--\S+ )?\S+( (?i:as) \S+)?$|from \S+[:/]\S+( as \S+)?$|RUN \S+ )",
        r"^(#|&&|(?i:from|run|env|arg|copy|add|workdir|cmd|entrypoint|label|user|expose|shell) )",
    ),
    (
        FileKind::Container,
        r"^(Bootstrap: \w+|services:)$",
        r"^(%|- |#|[A-Za-z][\w.-]*:|(pip3?|apt-get|conda|export) )",
    ),
    (FileKind::Environment, r"^dependencies:$", r"^(- |#|(name|channels|variables|prefix):)"),
    (
        FileKind::Requirements,
        // Syntax that `pip freeze` does not print.
        concat!(
            r"^([A-Za-z][\w.-]*(\[[\w, -]+\]( ?[=<>~!]=.*)?$| ?([<>]=?|[~!]=) ?\d[\w.*+]*( ?[,;#].*)?$",
            r"| ?== ?[\w.+]+(\*| ?; ?\w+_| #| \\$)| ?; ?(sys|python|platform)_)",
            r"|(--(extra-)?index-url|--find-links|-[fi])[ =]http|-[rc] \S+\.(txt|in)$|# via\b",
            r"|(.*\b(cat|type) |# )?\S*requirements[\w-]*\.(txt|in):?$)",
        ),
        r"^(#|--?[a-z]|git\+|https?:|[A-Za-z][\w.-]*(\[.*\])?($| ?[=<>~!]=| ?[<>;@#]))",
    ),
];

/// `text` without its project files, and a problem that names each kind of them.
pub(super) fn extract(catalog: &Catalog, text: Text) -> (Text, Vec<Problem>) {
    static COMPILED: LazyLock<[Format; FORMATS.len()]> = LazyLock::new(|| {
        let compile = |pattern| Regex::new(pattern).expect("the patterns in FORMATS are valid");
        FORMATS.map(|(kind, signature, body)| Format {
            kind,
            signature: compile(signature),
            body: compile(body),
        })
    });
    let lines: Vec<Line> = text.log_lines().collect();
    let mut is_removed = vec![false; lines.len()];
    let mut problems: Vec<Problem> = Vec::new();
    let mut reported_kinds = BTreeSet::new();
    for format in COMPILED.iter() {
        let mut index = 0;
        while index < lines.len() {
            if is_removed[index] || !format.has_signature_at(catalog, &lines, index) {
                index += 1;
                continue;
            }
            let run = format.find_run(&lines, index);
            if format.kind != FileKind::Environment || !is_conda_export(&lines[index + 1..run.end])
            {
                is_removed[run.clone()].fill(true);
                if reported_kinds.insert(format.kind) {
                    let message = format!("The text contains {}.", format.kind);
                    problems.push(create_problem(message, Problem::PROJECT_FILE));
                }
            }
            index = run.end;
        }
    }
    let remaining = (!problems.is_empty()).then(|| text.without_lines(&is_removed));
    (remaining.unwrap_or(text), problems)
}

impl Format {
    fn has_signature_at(&self, catalog: &Catalog, lines: &[Line], index: usize) -> bool {
        let line = &lines[index];
        // A build log repeats the Dockerfile's instructions after its step numbers.
        if self.kind == FileKind::Dockerfile && line.has_log_prefix() {
            return false;
        }
        self.signature.is_match(line.content.text)
            || self.kind == FileKind::Requirements
                && (is_unpinned_requirement(catalog, lines, index)
                    || is_comment_between_pins(lines, index))
    }

    /// The indices of the adjacent lines around `index` that belong to one file.
    fn find_run(&self, lines: &[Line], index: usize) -> Range<usize> {
        let is_in_file = |index: &usize| {
            let text = lines[*index].content.text;
            let is_continuation = *index > 0 && lines[index - 1].content.text.ends_with('\\');
            is_continuation || self.body.is_match(text) || self.signature.is_match(text)
        };
        let start = (0..index).rev().take_while(is_in_file).last().unwrap_or(index);
        let last = (index + 1..lines.len()).take_while(is_in_file).last().unwrap_or(index);
        start..last + 1
    }
}

fn is_pin(text: &str) -> bool {
    text.contains("==") && !text.contains(' ')
}

/// The comments of `pip freeze` precede only an editable install.
fn is_comment_between_pins(lines: &[Line], index: usize) -> bool {
    let has_pin = |index: usize| lines.get(index).is_some_and(|line| is_pin(line.content.text));
    let text = lines[index].content.text;
    text.starts_with("# ")
        && !text.contains("pip ")
        && has_pin(index.wrapping_sub(1))
        && has_pin(index + 1)
}

/// A package name without a version, in a list. One word can be anything, so the name must be a
/// framework's, or follow a pin and be followed by another entry.
fn is_unpinned_requirement(catalog: &Catalog, lines: &[Line], index: usize) -> bool {
    let is_name = |text: &str| {
        text.starts_with(|c: char| c.is_ascii_lowercase())
            && text
                .chars()
                .all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || "-_".contains(c))
    };
    let is_entry = |text: &str| is_name(text) || is_pin(text);
    let get_line = |index: usize| lines.get(index).map_or("", |line| line.content.text);
    let (previous, name, next) =
        (get_line(index.wrapping_sub(1)), get_line(index), get_line(index + 1));
    is_name(name)
        && match catalog.find_framework(name) {
            Some(_) => is_entry(previous) || is_entry(next),
            None => is_pin(previous) && (is_entry(next) || is_related_package(catalog, name)),
        }
        && name != "nvidia-smi"
}

/// `conda env export` pins every entry, with its build. Under `--no-builds` it still lists indirect
/// dependencies such as OpenSSL, which Python always has.
fn is_conda_export(dependencies: &[Line]) -> bool {
    let entries = dependencies.iter().filter_map(|line| line.content.text.strip_prefix("- "));
    let entries: Vec<&str> = entries.filter(|entry| *entry != "pip:").collect();
    let is_exact = |entry: &&str| entry.contains('=') && !entry.contains(['<', '>', '*', '~', ' ']);
    let mut from_conda = entries.iter().filter(|entry| !entry.contains("==")).peekable();
    let has_builds = from_conda.peek().is_some() && from_conda.all(|it| it.split('=').count() == 3);
    entries.iter().all(is_exact)
        && (has_builds || entries.iter().any(|entry| entry.starts_with("openssl=")))
}
