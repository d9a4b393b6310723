//! Publishes the compiled catalog as the shards that the page fetches.

use std::{io::Write, path::Path};

use anyhow::Result;
use cudafit_core::{api, catalog::Catalog, input::Query};
use flate2::{Compression, write::ZlibEncoder};

use super::{replace_in_file, write_file};

/// Writes each shard to `app/catalog/NAME.zlib`. They are compressed here because hosts compress
/// only some file types.
pub fn publish_shards(catalog: &Catalog, site_directory: &Path) -> Result<()> {
    for (name, bytes) in catalog.encode_shards() {
        let mut encoder = ZlibEncoder::new(Vec::new(), Compression::best());
        encoder.write_all(&bytes)?;
        write_file(&site_directory.join(format!("app/catalog/{name}.zlib")), encoder.finish()?)?;
    }
    // `boot.js` downloads these in parallel with the wasm on a first visit.
    let names = api::list_required_shards(catalog, &Query::parse(api::EXAMPLE_QUERY));
    let attribute = format!("data-example-shards=\"{}\"", names.join(" "));
    replace_in_file(&site_directory.join("index.html"), "data-example-shards", &attribute)
}
