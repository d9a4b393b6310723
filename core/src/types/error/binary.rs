//! Errors in a wheel, library or executable.

use std::io;

use serde::{Deserialize, Serialize};
use thiserror::Error;

use crate::types::text::format_size;

/// Why a file cannot be read. The message fits after `Cannot read NAME:`. It is serializable
/// because the page's worker sends it.
#[derive(Clone, Debug, Error, PartialEq, Eq, Serialize, Deserialize)]
pub enum BinaryError {
    #[error("it is not a wheel, or a 64-bit library or executable for Linux or Windows")]
    UnknownFormat,
    #[error("it is truncated or corrupt")]
    Corrupt,
    #[error("it is truncated or corrupt in the fatbin at byte {offset}")]
    InvalidFatbin { offset: u64 },
    #[error("it has more than {limit} entries")]
    TooManyEntries { limit: usize },
    #[error("its uncompressed size is more than {}", format_size(*limit))]
    TooLarge { limit: u64 },
    #[error("it has more than {limit} fatbins")]
    TooManyFatbins { limit: usize },
    /// The message of the operating system or the browser.
    #[error("{0}")]
    Io(String),
}

impl BinaryError {
    pub fn is_corrupt(&self) -> bool {
        matches!(self, Self::Corrupt | Self::InvalidFatbin { .. })
    }
}

impl From<io::Error> for BinaryError {
    fn from(error: io::Error) -> Self {
        use io::ErrorKind::{InvalidData, InvalidInput, UnexpectedEof};
        match error.kind() {
            InvalidData | InvalidInput | UnexpectedEof => Self::Corrupt,
            _ => Self::Io(error.to_string()),
        }
    }
}
