//! The public names that redaction keeps, and the packages and files that the probe reads.

mod tables;
mod word_set;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub use self::word_set::{WordSet, is_number, normalize_package_name, split_parts};

/// The allow-lists of `data/report/`, with the public names that other tables hold.
#[derive(Debug, Serialize, Deserialize)]
pub struct RedactionShard {
    /// Names of public software, allowed everywhere.
    software: WordSet,
    /// Allowed as a whole path component or file name.
    pub directories: WordSet,
    /// Allowed in versions, build strings and kernel releases.
    pub tags: WordSet,
    pub channels: WordSet,
    /// Allowed in error messages. Includes the words of every known message.
    pub prose: WordSet,
    /// Allowed in GPU names. Includes the words of every GPU in the catalog.
    pub gpu_words: WordSet,
    /// Shared, since the probe reads packages on threads that can outlive the catalog's borrow.
    pub probed: Arc<ProbedPackages>,
    /// Every public package that is not in `probed.gpu_packages`.
    other_packages: WordSet,
}

/// The packages and files that the probe reads, besides those whose names refer to CUDA.
#[derive(Debug, Serialize, Deserialize)]
pub struct ProbedPackages {
    /// Packages that run code on NVIDIA GPUs and have no builds in the catalog.
    pub gpu_packages: WordSet,
    /// The frameworks, and the packages that decide whether one starts.
    pub related_packages: WordSet,
    /// For each framework, the name of the library that holds most of its kernels.
    pub kernel_files: Vec<String>,
}

impl RedactionShard {
    pub fn is_software_word(&self, part: &str) -> bool {
        self.software.contains(part) || self.software.contains(part.trim_prefix("lib"))
    }

    /// Whether `name` is a software word followed by more of them or by numbers, such as
    /// `nvidia-cudnn-cu12` or `libcuda.so.580.95.05`.
    pub fn is_software_name(&self, name: &str) -> bool {
        let mut parts = split_parts(name);
        parts.next().is_some_and(|first| self.is_software_word(first))
            && parts.all(|part| self.is_software_word(part) || is_number(part))
    }

    pub fn is_public_package(&self, name: &str) -> bool {
        let name = normalize_package_name(name);
        self.is_software_name(&name)
            || self.probed.gpu_packages.contains(&name)
            || self.other_packages.contains(name.trim_suffix("-cpu"))
    }
}
