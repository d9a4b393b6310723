//! Distinguishes the names of GPUs from other text.

use crate::catalog::{Catalog, ResolvedGpu};

/// The first words of the names that drivers print.
const BRANDS: [&str; 12] = [
    "nvidia", "geforce", "tesla", "quadro", "grid", "titan", "rtx", "gtx", "orin", "xavier",
    "a100", "a40",
];
const MAX_NAME_BYTES: usize = 59;

pub(super) fn starts_with_brand(name: &str) -> bool {
    let first_word = name.split([' ', '-']).next().unwrap_or(name);
    BRANDS.iter().any(|brand| first_word.eq_ignore_ascii_case(brand))
}

/// Whether `text` resolves to an NVIDIA GPU. The lookup is slow, so callers limit their calls to
/// `MAX_GPUS`.
pub(super) fn is_known_gpu(catalog: &Catalog, text: &str) -> bool {
    let is_name_char = |c: char| c.is_ascii_alphanumeric() || " -().".contains(c);
    text.len() <= MAX_NAME_BYTES
        && text.starts_with(|c: char| c.is_ascii_alphabetic())
        && text.chars().all(is_name_char)
        && matches!(catalog.resolve_gpu(text), Ok(ResolvedGpu::Nvidia(_)))
}
