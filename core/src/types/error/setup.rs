//! Errors in the options of a set-up guide.

use thiserror::Error;

#[derive(Clone, Debug, Error, PartialEq, Eq)]
pub enum SetupError {
    #[error("There is no CUDA release {0}.")]
    UnknownRelease(String),
    #[error("This lists no CUDA module. Give the output of: module avail 2>&1 | grep -i cuda")]
    NoCudaModule,
}
