//! Copies and minifies the site's HTML, scripts and style sheets.

use std::{fs, path::Path};

use anyhow::{Context, Result};

use super::{list_files, write_file};
use crate::{
    support::{get_workspace_root, run_command},
    tools,
};

/// Source files, relative to the workspace root, and their paths in the site.
const FILES: &[(&str, &str)] = &[
    ("index.html", "index.html"),
    ("public/embed.js", "embed.js"),
    ("public/icon.svg", "icon.svg"),
    ("public/report.schema.json", "report.schema.json"),
    ("public/sw.js", "sw.js"),
];

/// Source directories, relative to the workspace root, and their paths in the site.
const DIRECTORIES: &[(&str, &str)] = &[("public/scripts", "app"), ("public/styles", "app/styles")];

pub fn copy_assets(site_directory: &Path) -> Result<()> {
    for (source, destination) in FILES {
        copy_file(&get_workspace_root().join(source), &site_directory.join(destination))?;
    }
    for (source, destination) in DIRECTORIES {
        let source_directory = get_workspace_root().join(source);
        for file in list_files(&source_directory)? {
            copy_file(&source_directory.join(&file), &site_directory.join(destination).join(file))?;
        }
    }
    Ok(())
}

fn copy_file(source: &Path, destination: &Path) -> Result<()> {
    let contents = fs::read(source).with_context(|| format!("cannot read {}", source.display()))?;
    write_file(destination, contents)
}

/// Minifies the scripts and style sheets in `app_directory` in place, and inlines CSS imports.
pub fn minify_assets(app_directory: &Path) -> Result<()> {
    let files = list_files(app_directory)?;
    for (extension, flags) in [(".js", [].as_slice()), (".css", &["--bundle"])] {
        let mut esbuild = tools::create_npm_command("esbuild")?;
        esbuild.current_dir(app_directory).args(flags).args(["--minify", "--log-level=warning"]);
        esbuild.args(files.iter().filter(|file| file.ends_with(extension)));
        run_command(esbuild.args(["--outdir=.", "--outbase=.", "--allow-overwrite"]))?;
    }
    Ok(())
}
