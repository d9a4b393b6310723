//! A part of the catalog that is loaded on its own and decoded on first use.

use std::{borrow::Cow, sync::OnceLock};

use serde::{Serialize, de::DeserializeOwned};
use thiserror::Error;

#[derive(Clone, Debug, Error, PartialEq, Eq)]
pub enum ShardError {
    #[error("the catalog has no shard {0}")]
    UnknownName(String),
    #[error("the catalog's shard {0} is damaged, or belongs to another version of cudafit")]
    Invalid(String),
}

/// A shard's name and, once it is loaded, its encoded bytes.
#[derive(Debug)]
pub(super) struct AnyShard {
    name: String,
    /// Empty for a shard that was compiled in this process.
    bytes: OnceLock<Cow<'static, [u8]>>,
}

impl AnyShard {
    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn is_loaded(&self) -> bool {
        self.bytes.get().is_some()
    }

    /// Stores `bytes`, unless the shard is already loaded.
    pub fn load(&self, bytes: Cow<'static, [u8]>) {
        self.bytes.get_or_init(|| bytes);
    }
}

#[derive(Debug)]
pub(super) struct Shard<T> {
    encoded: AnyShard,
    value: OnceLock<T>,
}

impl<T: Serialize + DeserializeOwned> Shard<T> {
    pub fn new(name: String) -> Self {
        Self { encoded: AnyShard { name, bytes: OnceLock::new() }, value: OnceLock::new() }
    }

    pub fn as_any(&self) -> &AnyShard {
        &self.encoded
    }

    pub fn set(&self, value: T) {
        self.encoded.load(Cow::Borrowed(&[]));
        self.value.get_or_init(|| value);
    }

    /// # Panics
    /// If the shard was not loaded. An answer from a missing table would be wrong.
    pub fn get(&self) -> &T {
        let AnyShard { name, bytes } = &self.encoded;
        self.value.get_or_init(|| {
            let bytes = bytes.get().unwrap_or_else(|| panic!("the shard {name} is not loaded"));
            decode(name, bytes).unwrap_or_else(|error| panic!("{error}"))
        })
    }

    pub fn encode(&self) -> (String, Vec<u8>) {
        (self.encoded.name.clone(), encode(self.get()))
    }
}

pub(super) fn encode(value: &impl Serialize) -> Vec<u8> {
    postcard::to_vec(value).expect("every sequence in a shard has a known length")
}

pub(super) fn decode<T: DeserializeOwned>(name: &str, bytes: &[u8]) -> Result<T, ShardError> {
    postcard::from_bytes_exact(bytes).map_err(|_| ShardError::Invalid(name.into()))
}
