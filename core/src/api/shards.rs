//! Compiles the catalog, and says which of its shards a question needs.

use std::sync::Arc;

use crate::{
    catalog::{Catalog, DataError, DataFiles, Framework},
    input::{self, Query, site},
};

/// Compiles `files`, and validates the bundled site profiles against the result.
pub fn compile_catalog(files: &DataFiles) -> Result<Catalog, Vec<DataError>> {
    let catalog = Catalog::compile(files)?;
    let errors = site::validate_bundled_profiles(&catalog);
    if errors.is_empty() { Ok(catalog) } else { Err(errors) }
}

/// Returns the names of the package shards that `advise` and `check` need for `query`.
pub fn list_required_shards(catalog: &Catalog, query: &Query) -> Vec<String> {
    let requested =
        query.all("framework").filter_map(|it| input::find_requested_framework(catalog, it));
    let with_bases: Vec<_> =
        requested.flat_map(|it| [it].into_iter().chain(catalog.find_base(it))).collect();
    let is_required = |framework: &&Arc<Framework>| with_bases.contains(framework);
    catalog.frameworks().iter().filter(is_required).map(|it| it.shard_name()).collect()
}
