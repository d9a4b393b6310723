//! The catalog that the build script compiled into this binary.

use cudafit_core::catalog::{Catalog, ShardError};

/// The name and the bytes of each shard, the base first.
const SHARDS: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/shards.rs"));

/// Decodes the base shard. The others are decoded on first use.
pub fn load_catalog() -> Result<Catalog, ShardError> {
    let catalog = Catalog::from_base_shard(SHARDS[0].1)?;
    SHARDS[1..].iter().try_for_each(|&(name, bytes)| catalog.add_shard(name, bytes))?;
    Ok(catalog)
}
