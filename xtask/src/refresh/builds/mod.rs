//! Finds and measures new framework builds, according to `data/builds/recipes.csv`.

mod conda;
mod download_directory;
mod libraries;
mod pip;
mod pypi;
mod recipe;
mod requires;
mod row;
mod summary;
mod table;
mod wheel;

use std::fs;

use anyhow::{Context, Result, anyhow, ensure};
use cudafit_core::{
    catalog::{Catalog, DataFiles},
    types::{Ecosystem, PackageVersion, Platform},
};

use self::{recipe::Recipe, row::Row, table::BuildTable};
use crate::support::{get_workspace_root, read_table, write_table};

/// The tables that measuring a build depends on.
const INPUT_TABLES: [&str; 4] =
    ["nvidia/drivers.csv", "nvidia/toolkits.csv", "nvidia/families.csv", "builds/channels.csv"];

#[derive(clap::Args, Default)]
pub struct Args {
    /// Only these frameworks; `libraries` selects the cuda-toolkit and cuDNN wheels
    names: Vec<String>,
    /// Only this platform
    #[arg(long)]
    platform: Option<Platform>,
    /// Only this channel: a default one in data/builds/channels.csv
    #[arg(long)]
    channel: Option<String>,
    /// Only the last release of each recipe's newest N series
    #[arg(long, value_name = "N")]
    newest: Option<usize>,
    /// Rewrite the rows that are already measured, after a change to their recipe
    #[arg(long)]
    again: bool,
}

/// A package index or conda channel.
trait BuildSource {
    fn list_releases(&self, recipe: &Recipe, platform: Platform) -> Result<Vec<PackageVersion>>;

    /// Returns one row for each build of `version`, or none if some of its files are not published.
    fn measure_release(
        &self,
        recipe: &Recipe,
        platform: Platform,
        version: &PackageVersion,
    ) -> Result<Vec<Row>>;
}

/// The storage of a framework's rows.
trait RowStore {
    fn load_rows(&self) -> Result<Vec<Row>>;
    fn save_rows(&mut self, rows: Vec<Row>) -> Result<()>;
}

/// A path below `data/`.
struct CsvFile(String);

impl RowStore for CsvFile {
    fn load_rows(&self) -> Result<Vec<Row>> {
        read_table(&self.0)
    }

    fn save_rows(&mut self, rows: Vec<Row>) -> Result<()> {
        write_table(&self.0, &rows)
    }
}

pub fn run(args: Args) -> Result<()> {
    let catalog = &compile_input_tables()?;
    let recipes: Vec<Recipe> = read_table("builds/recipes.csv")?;
    for name in args.names.iter().filter(|name| *name != "libraries") {
        ensure!(recipes.iter().any(|it| it.framework == *name), "`{name}` has no recipe");
    }
    args.channel.as_deref().map(|id| get_ecosystem(catalog, id)).transpose()?;
    let is_selected = |name: &str| args.names.is_empty() || args.names.iter().any(|it| it == name);
    let (pypi, conda) = (pypi::PyPi::new(catalog)?, conda::CondaForge::new(catalog)?);
    let mut failures = Vec::new();
    if is_selected("libraries") {
        let error = libraries::refresh_tables(catalog, &pypi).err();
        failures.extend(error.map(|error| format!("libraries: {error:#}")));
    }
    for recipe in recipes.iter().filter(|recipe| is_selected(&recipe.framework)) {
        if args.channel.as_ref().is_some_and(|channel| *channel != recipe.channel) {
            continue;
        }
        let source: &dyn BuildSource = match get_ecosystem(catalog, &recipe.channel)? {
            Ecosystem::Pip => &pypi,
            Ecosystem::Conda => &conda,
        };
        let file = &mut CsvFile(format!("builds/measured/{}.csv", recipe.framework));
        failures.extend(run_recipe(catalog, recipe, source, &args, file)?);
    }
    ensure!(failures.is_empty(), "these failed, and keep their rows:\n{}", failures.join("\n"));
    Ok(())
}

/// Compiles only `INPUT_TABLES`, so that a refresh can run while the tables that it writes are
/// incomplete.
fn compile_input_tables() -> Result<Catalog> {
    let mut files = DataFiles::default();
    for path in INPUT_TABLES {
        files.insert(path, fs::read_to_string(get_workspace_root().join("data").join(path))?);
    }
    Catalog::compile(&files).map_err(|errors| anyhow!("the catalog is invalid: {}", errors[0]))
}

/// Fails unless `channel_id` is the default channel of its ecosystem, since no other is measured.
fn get_ecosystem(catalog: &Catalog, channel_id: &str) -> Result<Ecosystem> {
    let channel = catalog.channels().iter().find(|it| it.is_default && it.id == channel_id);
    channel.map(|channel| channel.ecosystem).with_context(|| {
        format!("`{channel_id}` is not a default channel in data/builds/channels.csv")
    })
}

/// Measures the releases of `recipe` that `store` lacks, and returns the failures. It saves after
/// each release, so that an interrupted run can be resumed.
fn run_recipe(
    catalog: &Catalog,
    recipe: &Recipe,
    source: &dyn BuildSource,
    args: &Args,
    store: &mut dyn RowStore,
) -> Result<Vec<String>> {
    let mut failures = Vec::new();
    for platform in recipe.parse_platforms()? {
        if args.platform.is_some_and(|only| only != platform) {
            continue;
        }
        let format_title = |version: &str| format!("{} {version} for {platform}", recipe.package);
        let mut versions = match source.list_releases(recipe, platform) {
            Ok(releases) => recipe.select_releases(releases, args.newest)?,
            Err(error) => {
                failures.push(format!("{}: {error:#}", format_title("releases")));
                continue;
            }
        };
        let table = BuildTable::from_rows(catalog, store.load_rows()?)?;
        versions.retain(|version| args.again || !table.has_release(recipe, platform, version));
        for (index, version) in versions.iter().enumerate() {
            let title = format_title(&version.to_string());
            eprintln!("[{}/{}] {title}", index + 1, versions.len());
            match source.measure_release(recipe, platform, version) {
                Ok(rows) => {
                    // Reload: a run for another platform or channel may have added rows.
                    let mut table = BuildTable::from_rows(catalog, store.load_rows()?)?;
                    table.insert_builds(version, rows);
                    store.save_rows(table.to_rows())?;
                }
                Err(error) => {
                    eprintln!("  {error:#}");
                    failures.push(title);
                }
            }
        }
    }
    Ok(failures)
}

#[cfg(test)]
mod tests;
