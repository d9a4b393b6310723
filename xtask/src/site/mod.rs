//! Builds the site.

mod assets;
mod deployment;
mod manual;
mod shards;
mod tables;
mod wasm;

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use walkdir::WalkDir;

use crate::{
    support::{compile_catalog, get_workspace_root, remove_directory},
    tools,
};

#[derive(clap::Args, Clone, Copy, Default)]
#[group(skip)]
pub struct Args {
    /// Build without optimization: faster to compile, slower to load
    #[arg(long)]
    pub debug: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Profile {
    /// Cargo's `dev` profile. Needs no tool but Rust.
    Debug,
    /// Cargo's `site` profile, `wasm-opt` and minification. This build is tested and deployed.
    Release,
}

pub fn get_output_directory() -> PathBuf {
    get_workspace_root().join("dist")
}

pub fn run(args: Args) -> Result<()> {
    build_site(if args.debug { Profile::Debug } else { Profile::Release })
}

/// Builds in a staging directory, so that a failed build leaves the previous `dist/` unchanged.
pub fn build_site(profile: Profile) -> Result<()> {
    let output_directory = get_output_directory();
    eprintln!("Building the site into {}", output_directory.display());
    let catalog = compile_catalog()?;
    if profile == Profile::Release {
        tools::ensure_npm_packages()?;
    }
    let staging_directory = output_directory.with_extension("partial");
    remove_directory(&staging_directory)?;
    let app_directory = staging_directory.join("app");
    wasm::build_modules(profile, &app_directory)?;
    assets::copy_assets(&staging_directory)?;
    if profile == Profile::Release {
        assets::minify_assets(&app_directory)?;
    }
    shards::publish_shards(&catalog, &staging_directory)?;
    manual::publish_manual(&staging_directory.join("docs"))?;
    deployment::fingerprint_assets(&staging_directory)?;
    // The tables are for other programs. Writing them last keeps them out of the offline cache.
    tables::publish_tables(catalog.date(), &staging_directory.join("data"))?;
    remove_directory(&output_directory)?;
    Ok(fs::rename(staging_directory, output_directory)?)
}

/// Returns the sorted paths of all files under `directory`, relative to it and separated by `/`.
fn list_files(directory: &Path) -> Result<Vec<String>> {
    let mut files = Vec::new();
    for entry in WalkDir::new(directory).sort_by_file_name() {
        let entry = entry?;
        if entry.file_type().is_file() {
            files.push(entry.path().strip_prefix(directory)?.to_string_lossy().replace('\\', "/"));
        }
    }
    Ok(files)
}

/// Writes `contents` to `path`, creating its parent directories.
fn write_file(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    fs::create_dir_all(path.parent().context("the output path has no parent directory")?)?;
    fs::write(path, contents).with_context(|| format!("cannot write {}", path.display()))
}

fn replace_in_file(path: &Path, pattern: &str, replacement: &str) -> Result<()> {
    Ok(fs::write(path, fs::read_to_string(path)?.replace(pattern, replacement))?)
}
