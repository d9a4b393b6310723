//! Redacts paths, versions, and the names of packages, channels and modules.

use std::{collections::BTreeMap, net::Ipv4Addr, sync::LazyLock};

use regex_lite::Regex;

use crate::{
    catalog::{
        Catalog,
        redaction::{RedactionShard, is_number, split_parts},
    },
    input::{paste::parse_cuda_tag, report::is_related_package, site::Name},
};

/// Replaces a private part of a version, where a `<name1>` would not parse.
const TAG_PLACEHOLDER: &str = "redacted";
/// The path component after one of these is a user name.
const HOME_DIRECTORIES: [&str; 3] = ["home", "users", "user"];

/// Numbers private names in order of first use, so equal names stay equal and others stay distinct.
pub(super) struct Redactor<'a> {
    pub catalog: &'a Catalog,
    pub tables: &'a RedactionShard,
    numbers: BTreeMap<String, usize>,
    /// The number of texts that were compared with the catalog before and after redaction.
    pub comparison_count: usize,
}

impl<'a> Redactor<'a> {
    pub fn new(catalog: &'a Catalog) -> Self {
        let tables = catalog.redaction_tables();
        Self { catalog, tables, numbers: BTreeMap::new(), comparison_count: 0 }
    }

    pub fn get_placeholder(&mut self, private_name: &str) -> String {
        let next_number = self.numbers.len() + 1;
        format!("<name{}>", self.numbers.entry(private_name.into()).or_insert(next_number))
    }

    /// Redacts each component of a POSIX or Windows path, or of a list of paths.
    pub fn redact_path(&mut self, path: &mut String) {
        const SEPARATORS: [char; 4] = ['/', '\\', ':', ';'];
        let mut redacted = String::new();
        let mut parent = "";
        for piece in path.split_inclusive(SEPARATORS) {
            let component = piece.trim_end_matches(SEPARATORS);
            let separator = &piece[component.len()..];
            let is_drive = component.len() == 1 && (separator == ":" || parent == "mnt");
            let is_user = HOME_DIRECTORIES.iter().any(|home| parent.eq_ignore_ascii_case(home));
            let is_package =
                parent.ends_with("-packages") && self.tables.is_public_package(component);
            let is_public = is_drive || is_package || is_public_component(self.tables, component);
            match component.is_empty() || is_public && !is_user {
                true => redacted += component,
                false => redacted += &self.redact_component(component),
            }
            redacted += separator;
            // A doubled separator, as in an escaped Windows path, does not change the parent.
            parent = match separator {
                ":" | ";" => "",
                _ if component.is_empty() => parent,
                _ => component,
            };
        }
        *path = redacted;
    }

    /// Keeps a leading `cuda` and version, which tell the rules that a directory is a toolkit.
    fn redact_component(&mut self, component: &str) -> String {
        static PREFIX: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"(?i)^(?:cuda)?(?:-?\d{1,2}(?:\.\d{1,3}){1,2}[-_])?")
                .expect("a valid regex")
        });
        let (prefix, rest) = component.split_at(PREFIX.find(component).map_or(0, |it| it.end()));
        prefix.to_owned() + &self.get_placeholder(rest)
    }

    /// A private package keeps its entry, so that it still counts as not checked.
    pub fn redact_package_name(&mut self, name: &mut String) {
        if !self.tables.is_public_package(name) {
            let prefix = if is_related_package(self.catalog, name) { "cuda-" } else { "" };
            *name = prefix.to_owned() + &self.get_placeholder(name.trim_prefix(prefix));
        }
    }

    pub fn redact_channel(&mut self, channel: &mut String) {
        if !self.tables.channels.contains(channel) {
            *channel = self.get_placeholder(channel);
        }
    }

    /// Keeps the hash that Spack appends to a toolkit module's version: `module load` needs it.
    pub fn redact_module_name(&mut self, name: &mut String) {
        let is_hash = |hash: &str| {
            hash.len() == 7 && hash.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'2'..=b'7'))
        };
        let is_toolkit = name.parse().is_ok_and(|name: Name| name.toolkit_version().is_some());
        if let Some((stem, _)) = name.rsplit_once('-').filter(|it| is_toolkit && is_hash(it.1))
            && stem.split('/').all(|part| is_public_component(self.tables, part))
        {
            return;
        }
        self.redact_path(name);
    }

    /// Redacts a version with its local tag, a conda build string or a kernel release.
    pub fn redact_tag(&self, tag: &mut String) {
        let is_separator = |c: char| !c.is_alphanumeric();
        let mut redacted = String::new();
        for piece in tag.split_inclusive(is_separator) {
            let part = piece.trim_end_matches(is_separator);
            if part.is_empty() || is_public_tag_part(self.tables, part) {
                redacted += piece;
                continue;
            }
            redacted += TAG_PLACEHOLDER;
            // The rules read the CUDA version from anywhere in a tag, as from `acmecu121`.
            if let Some(cuda) = parse_cuda_tag(part) {
                redacted += &format!("_cuda{cuda}_{TAG_PLACEHOLDER}");
            }
            redacted += &piece[part.len()..];
        }
        *tag = redacted;
    }
}

fn is_public_component(tables: &RedactionShard, component: &str) -> bool {
    let is_directory =
        |word: &str| tables.directories.contains(word) || tables.is_software_name(word);
    split_parts(component).next().is_none()
        || component.split(' ').all(is_directory)
        || is_version(tables, component)
}

/// `13`, `12.4.1` or `12.2.1-gcc-12.3.0`; not a numeric user id or an IP address.
fn is_version(tables: &RedactionShard, component: &str) -> bool {
    let mut parts = split_parts(component.trim_prefix("v"));
    parts.next().is_some_and(|major| is_number(major) && major.len() <= 2)
        && parts.all(|part| is_number(part) || tables.is_software_word(part))
        && !is_ip_address(component)
}

pub(super) fn is_ip_address(text: &str) -> bool {
    text.replace('-', ".").parse::<Ipv4Addr>().is_ok()
}

/// `cu128torch2`, `0rc1`, or the hash in a conda build string: `h2ff76c1`, `py312h1234567`.
fn is_public_tag_part(tables: &RedactionShard, part: &str) -> bool {
    static CONDA_HASH: LazyLock<Regex> =
        LazyLock::new(|| Regex::new("h[0-9a-f]{7}$").expect("a valid regex"));
    let without_hash = CONDA_HASH.replace(part, "");
    let mut words = without_hash.split(|c: char| c.is_ascii_digit()).filter(|it| !it.is_empty());
    tables.is_software_word(part)
        || words.all(|word| {
            word == TAG_PLACEHOLDER || tables.tags.contains(word) || tables.is_software_word(word)
        })
}
