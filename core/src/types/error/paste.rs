//! Errors in pasted text.

use thiserror::Error;

use crate::types::text::format_size;

#[derive(Clone, Copy, Debug, Error, PartialEq, Eq)]
pub enum PasteError {
    #[error("The text is empty. Paste the output of nvidia-smi, or an error.")]
    Empty,
    #[error(
        "Nothing in this text is known to cudafit. It reads the output of nvidia-smi, nvcc, \
         pip list, conda list and torch.utils.collect_env, error messages, and the reports of \
         cudafit probe."
    )]
    Unrecognized,
    /// `limit` is in bytes.
    #[error(
        "This is too large for a report or pasted text: the limit is {}.",
        format_size(*limit as u64)
    )]
    TooLarge { limit: usize },
    #[error("This lists more than {limit} GPUs, packages and modules. Paste a shorter list.")]
    TooManyEntries { limit: usize },
}
