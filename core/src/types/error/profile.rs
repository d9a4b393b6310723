//! Errors in a site profile.

use thiserror::Error;

use crate::types::{
    InputError,
    text::{format_list, format_size},
};

#[derive(Clone, Debug, Error, PartialEq, Eq)]
pub enum ProfileError {
    #[error("There is no site profile “{0}”.")]
    UnknownId(String),
    #[error("The profile of {site_name} has no partition “{partition}”.")]
    UnknownPartition { site_name: String, partition: String },
    #[error("Cannot use the site profile: {0}.")]
    Invalid(#[from] InvalidProfile),
}

/// `rule_number` and `line` count from 1.
#[derive(Clone, Debug, Error, PartialEq, Eq)]
pub enum InvalidProfile {
    #[error("it is larger than {}", format_size(*limit as u64))]
    TooLarge { limit: usize },
    #[error("line {line}: {message}")]
    Syntax { line: usize, message: String },
    #[error("it has version {found}, and this cudafit reads version {supported}")]
    UnsupportedVersion { found: u32, supported: u32 },
    #[error("it has no partitions")]
    NoPartitions,
    #[error("two partitions are named {0}")]
    DuplicatePartition(String),
    #[error("partition {partition}: {}{}", cause.message().trim_end_matches('.'), format_choices(cause))]
    InvalidGpu { partition: String, cause: InputError },
    #[error("partition {0} has no NVIDIA GPU")]
    NoNvidiaGpu(String),
    #[error("rule {rule_number} names {partition}, which is not a partition")]
    UnknownRulePartition { rule_number: usize, partition: String },
    #[error("rule {rule_number} needs oldest_cuda or newest_cuda")]
    UnboundedRule { rule_number: usize },
    #[error("rule {rule_number} has oldest_cuda after newest_cuda")]
    EmptyRule { rule_number: usize },
}

fn format_choices(error: &InputError) -> String {
    match error.choices.as_slice() {
        [] => String::new(),
        choices => format!(" (try {})", format_list(choices, "or")),
    }
}
