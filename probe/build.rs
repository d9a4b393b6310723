//! Validates `data/`, and compiles it into the shards that the binary embeds.

// Cargo reads a build script's instructions from standard output.
#![allow(clippy::disallowed_macros)]

use std::{env, error::Error, fmt::Write, fs, path::PathBuf};

use cudafit_core::{api, catalog::DataFiles};

const DATA_DIRECTORY: &str = "../data";

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed={DATA_DIRECTORY}");
    let catalog = match api::compile_catalog(&DataFiles::from_directory(DATA_DIRECTORY.as_ref())?) {
        Ok(catalog) => catalog,
        Err(errors) => {
            errors.iter().for_each(|error| println!("cargo::error={error}"));
            return Ok(());
        }
    };
    let output_directory = PathBuf::from(env::var("OUT_DIR")?);
    let mut entries = String::new();
    for (index, (name, bytes)) in catalog.encode_shards().into_iter().enumerate() {
        let path = output_directory.join(format!("{index}.shard"));
        fs::write(&path, bytes)?;
        writeln!(entries, "({name:?}, include_bytes!({path:?})),")?;
    }
    Ok(fs::write(output_directory.join("shards.rs"), format!("&[{entries}]"))?)
}
