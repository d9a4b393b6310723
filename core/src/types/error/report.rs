//! Errors in a saved report, or in a link that holds reports.

use thiserror::Error;

use crate::types::{
    Platform,
    text::{format_list, format_size},
};

/// A `line` counts from the report's opening brace.
#[derive(Clone, Debug, Error, PartialEq, Eq)]
pub enum ReportError {
    #[error("This is not a cudafit report. Write one with: cudafit probe -o report.json")]
    NotAReport,
    #[error("The start of the report is missing. Copy it from its first “{{”.")]
    MissingStart,
    #[error("The report is truncated at line {line}. Copy all of it.")]
    Truncated { line: usize },
    #[error("The report is malformed at line {line}: {reason}.")]
    Malformed { line: usize, reason: String },
    #[error(
        "This report has format {format}, from a newer cudafit. This version reads up to format \
         {supported}. Update cudafit, or reload the page."
    )]
    NewerFormat { format: u32, supported: u32 },
    /// `limit` is in bytes.
    #[error("This is too large for a report: the limit is {}.", format_size(*limit as u64))]
    TooLarge { limit: usize },
    #[error("The report in this link is truncated or corrupt. Copy the whole link.")]
    CorruptLink,
    #[error("Give at most {limit} reports. One report for each kind of node is enough.")]
    TooMany { limit: usize },
    #[error(
        "These reports come from {}, which cannot share one plan. Open them separately.",
        format_list(.0.iter().map(|platform| platform.title()), "and")
    )]
    MixedPlatforms(Vec<Platform>),
}
