//! Parses and validates a site profile.

use serde::Deserialize;
use toml_parser::{Source, lexer::TokenKind};

use super::{FIELD, Name, Partition, Profile, format::Note};
use crate::{
    catalog::Catalog,
    input::{Machine, Query},
    types::{InputError, InvalidProfile, ProfileError},
};

const FORMAT_VERSION: u32 = 1;
/// In bytes. Enough for a thousand modules and a hundred partitions.
pub const MAX_PROFILE_SIZE: usize = 64_000;

impl Profile {
    pub fn parse(catalog: &Catalog, text: &str) -> Result<Self, InputError> {
        parse_profile(catalog, text).map_err(to_input_error)
    }
}

/// Validates a profile file, and returns its text without comments, which can be private.
pub fn read_file(catalog: &Catalog, bytes: &[u8]) -> Result<String, InputError> {
    // The caller truncates a larger file, and in UTF-16 the rest would decode to fewer bytes.
    check_size(bytes.len()).map_err(to_input_error)?;
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    Profile::parse(catalog, &text).map(|_| strip_comments(&text))
}

fn strip_comments(text: &str) -> String {
    let tokens = Source::new(text).lex().filter(|token| token.kind() != TokenKind::Comment);
    tokens.map(|token| &text[token.span().start()..token.span().end()]).collect()
}

fn to_input_error(error: InvalidProfile) -> InputError {
    InputError::new(FIELD, "", ProfileError::from(error))
}

fn check_size(size: usize) -> Result<(), InvalidProfile> {
    if size > MAX_PROFILE_SIZE {
        Err(InvalidProfile::TooLarge { limit: MAX_PROFILE_SIZE })
    } else {
        Ok(())
    }
}

fn parse_profile(catalog: &Catalog, text: &str) -> Result<Profile, InvalidProfile> {
    #[derive(Deserialize)]
    struct Header {
        version: u32,
    }

    check_size(text.len())?;
    // The version is checked first, so that a later format's fields are not reported as unknown.
    let Header { version } = toml::from_str(text).map_err(|error| locate_error(text, &error))?;
    if version != FORMAT_VERSION {
        return Err(InvalidProfile::UnsupportedVersion {
            found: version,
            supported: FORMAT_VERSION,
        });
    }
    let profile: Profile = toml::from_str(text).map_err(|error| locate_error(text, &error))?;
    check_partitions(catalog, &profile.partitions)?;
    check_rules(&profile)?;
    Ok(profile)
}

fn locate_error(text: &str, error: &toml::de::Error) -> InvalidProfile {
    const MAX_MESSAGE_LENGTH: usize = 300;
    let start = error.span().map_or(0, |span| span.start);
    let line = 1 + text.bytes().take(start).filter(|byte| *byte == b'\n').count();
    let message: String = error.message().chars().take(MAX_MESSAGE_LENGTH).collect();
    InvalidProfile::Syntax { line, message: Note::from(message).to_string() }
}

fn check_partitions(catalog: &Catalog, partitions: &[Partition]) -> Result<(), InvalidProfile> {
    if partitions.is_empty() {
        return Err(InvalidProfile::NoPartitions);
    }
    for (index, Partition { name, gpus, .. }) in partitions.iter().enumerate() {
        if partitions[..index].iter().any(|earlier| earlier.name == *name) {
            return Err(InvalidProfile::DuplicatePartition(name.to_string()));
        }
        let mut query = Query::default();
        query.set_all("gpu", gpus);
        let machine = Machine::from_query(catalog, &query)
            .map_err(|cause| InvalidProfile::InvalidGpu { partition: name.to_string(), cause })?;
        if machine.gpus.is_empty() {
            return Err(InvalidProfile::NoNvidiaGpu(name.to_string()));
        }
    }
    Ok(())
}

fn check_rules(profile: &Profile) -> Result<(), InvalidProfile> {
    let is_partition = |name: &&Name| profile.partitions.iter().any(|it| it.name == **name);
    for (rule, rule_number) in profile.rules.iter().zip(1..) {
        if let Some(name) = rule.partition.as_ref().filter(|name| !is_partition(name)) {
            return Err(InvalidProfile::UnknownRulePartition {
                rule_number,
                partition: name.to_string(),
            });
        }
        match (rule.oldest_cuda, rule.newest_cuda) {
            (None, None) => return Err(InvalidProfile::UnboundedRule { rule_number }),
            (Some(oldest), Some(newest)) if oldest > newest => {
                return Err(InvalidProfile::EmptyRule { rule_number });
            }
            _ => {}
        }
    }
    Ok(())
}
