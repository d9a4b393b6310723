//! Cache busting.
//!
//! Every file that the page loads is in one directory whose name contains a hash of the site, so a
//! cached page never loads the files of another deployment.

use std::{fs, path::Path};

use anyhow::Result;
use sha2::{Digest, Sha256};

use super::{list_files, replace_in_file};

const SERVICE_WORKER: &str = "sw.js";

/// Renames `app` to `app-HASH`, updates the HTML references to it, and writes the service worker's
/// precache list.
pub fn fingerprint_assets(site_directory: &Path) -> Result<()> {
    let mut hasher = Sha256::new();
    for file in list_files(site_directory)? {
        hasher.update(&file);
        hasher.update(fs::read(site_directory.join(file))?);
    }
    let hash: String = hasher.finalize()[..6].iter().map(|byte| format!("{byte:02x}")).collect();
    let directory = format!("app-{hash}");
    fs::rename(site_directory.join("app"), site_directory.join(&directory))?;

    let mut files = list_files(site_directory)?;
    for page in files.iter().filter(|file| file.ends_with(".html")) {
        for prefix in ["\"", "\"../"] {
            let (pattern, replacement) = (format!("{prefix}app/"), format!("{prefix}{directory}/"));
            replace_in_file(&site_directory.join(page), &pattern, &replacement)?;
        }
    }
    files.retain(|file| file != SERVICE_WORKER && !file.ends_with(".png"));
    let deployment = serde_json::json!({ "directory": directory, "files": files });
    let placeholder = r#"{ directory: "app", files: [] }"#;
    replace_in_file(&site_directory.join(SERVICE_WORKER), placeholder, &deployment.to_string())
}
