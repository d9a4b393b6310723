//! Errors in a report, a paste or a binary file.

use thiserror::Error;

use super::{BinaryError, InputErrorKind, PasteError, ReportError};

#[derive(Clone, Debug, Error, PartialEq, Eq)]
pub enum FileError {
    #[error(transparent)]
    Paste(#[from] PasteError),
    #[error(transparent)]
    Report(#[from] ReportError),
    #[error("Cannot read file “{name}”: {cause}.")]
    Binary { name: String, cause: BinaryError },
    /// An error in the text of the file `name`.
    #[error("{name}: {cause}")]
    InFile { name: String, cause: Box<InputErrorKind> },
    #[error("The browser cannot read this file.")]
    Unreadable,
}
