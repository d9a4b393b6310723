//! Measures the symbols that each library exports, and the version macros in its header.

mod guards;
mod headers;
mod tables;
mod wheel;

use anyhow::{Result, ensure};
use cudafit_core::catalog::releases::ReleaseShard;

use self::{tables::MeasuredLibraries, wheel::Wheel};
use crate::support::compile_catalog;

#[derive(clap::Args, Default)]
pub struct Args {
    /// Only these components, such as cusparse
    components: Vec<String>,
    /// Measure nothing: compile every guard against the header of every measured version
    #[arg(long)]
    check_guards: bool,
}

pub fn run(args: Args) -> Result<()> {
    let catalog = &compile_catalog()?;
    let tables = catalog.release_tables();
    let mut libraries: Vec<_> = tables.components.iter().filter(|it| it.is_library).collect();
    for id in &args.components {
        ensure!(libraries.iter().any(|library| library.id == *id), "{id} is not a known library");
    }
    libraries.retain(|it| args.components.is_empty() || args.components.contains(&it.id));
    let mut measured = MeasuredLibraries::read_tables()?;
    if args.check_guards {
        return libraries.iter().try_for_each(|it| guards::check_guards(catalog, it, &measured));
    }
    let mut failure_count = 0;
    let mut wheels: Vec<_> =
        libraries.into_iter().flat_map(|library| wheel::list_wheels(tables, library)).collect();
    // The last update of each toolkit comes first, so that an interrupted run covers every toolkit.
    wheels.sort_by_key(|wheel| !is_in_last_update(tables, wheel));
    for wheel in wheels {
        if !measured.contains(&wheel)
            && let Err(error) = measure_wheel(&wheel, &mut measured)
        {
            eprintln!("{wheel}: {error:#}");
            failure_count += 1;
        }
    }
    ensure!(
        failure_count == 0,
        "{failure_count} wheels were not measured; the next run retries them"
    );
    Ok(())
}

fn is_in_last_update(tables: &ReleaseShard, wheel: &Wheel) -> bool {
    let toolkits = tables.releases.chunk_by(|a, b| a.toolkit == b.toolkit);
    let mut last_updates = toolkits.filter_map(<[_]>::last);
    last_updates.any(|release| release.get_version(wheel.library) == Some(wheel.version))
}

/// Writes the tables after adding `wheel`, so that an interrupted run can be resumed.
fn measure_wheel(wheel: &Wheel, measured: &mut MeasuredLibraries) -> Result<()> {
    let Some(extracted) = wheel.download_and_extract()? else {
        eprintln!("{wheel}: not published");
        return Ok(());
    };
    let symbols = wheel::list_exported_symbols(extracted.path())?;
    let macros = if wheel.library.header.is_empty() {
        Vec::new()
    } else {
        let directory = headers::cache_headers(wheel, extracted.path())?;
        headers::evaluate_macros(wheel.library, &directory)?
    };
    eprintln!("{wheel}: {} symbols", symbols.len());
    measured.add_library(wheel, symbols, &macros);
    measured.write_tables()
}
