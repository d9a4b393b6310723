//! The project's own catalog, for the integration tests.

// Each test file uses only part of this.
#![allow(dead_code)]

use std::{path::Path, sync::LazyLock};

use cudafit_core::{
    api,
    catalog::{Catalog, DataFiles},
    input::{Machine, Query},
    types::InputError,
};

pub fn read_data_files() -> DataFiles {
    DataFiles::from_directory(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../data")).unwrap()
}

/// Returns the catalog of `data/`, decoded from its shards as the page and the binary decode it.
pub fn get_catalog() -> &'static Catalog {
    static CATALOG: LazyLock<Catalog> = LazyLock::new(|| {
        let compiled = api::compile_catalog(&read_data_files());
        let mut shards =
            compiled.unwrap_or_else(|errors| panic!("{errors:#?}")).encode_shards().into_iter();
        let catalog = Catalog::from_base_shard(&shards.next().unwrap().1).unwrap();
        shards.for_each(|(name, bytes)| catalog.add_shard(&name, bytes).unwrap());
        catalog
    });
    &CATALOG
}

pub fn parse_machine(query: &str) -> Result<Machine, InputError> {
    Machine::from_query(get_catalog(), &Query::parse(query))
}
