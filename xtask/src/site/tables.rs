//! Publishes every table of `data/` as JSON, for other programs.

use std::{collections::BTreeMap, path::Path};

use anyhow::Result;
use serde_json::json;

use super::{list_files, write_file};
use crate::support::{get_workspace_root, read_table};

/// Each table becomes a list of rows, and each row an object of text cells. `index.json` lists them.
pub fn publish_tables(catalog_date: &str, output_directory: &Path) -> Result<()> {
    let mut tables = Vec::new();
    for file in list_files(&get_workspace_root().join("data"))? {
        let Some(name) = file.strip_suffix(".csv") else { continue };
        let rows: Vec<BTreeMap<String, String>> = read_table(&file)?;
        let path = format!("{name}.json");
        write_file(&output_directory.join(&path), serde_json::to_vec(&rows)?)?;
        tables.push(json!({ "path": path, "rows": rows.len() }));
    }
    let index = json!({ "date": catalog_date, "tables": tables });
    write_file(&output_directory.join("index.json"), serde_json::to_vec_pretty(&index)?)
}
