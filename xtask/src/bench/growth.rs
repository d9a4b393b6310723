//! Measures how time and memory grow with the size of the input.

use std::{fs, path::Path, process::Command};

use anyhow::Result;

use super::{
    build_release_binary,
    timing::{Timing, create_command, time_command},
};
use crate::support::{capture_stdout, get_cache_directory, get_workspace_root};

const ADVISE_ARGUMENTS: &str = "advise --gpu V100 --gpu H100 --driver 580 --framework torch --framework jax --framework cupy --installer pip";

pub fn run(cudafit: &Path) -> Result<()> {
    let directory = tempfile::tempdir()?;
    let paste = fs::read_to_string(get_workspace_root().join(super::PASTE_PATH))?;
    compare_sizes("paste", [10, 100], |copies| {
        let file = directory.path().join("paste.txt");
        fs::write(&file, paste.repeat(copies))?;
        time_command(create_command(cudafit, "doctor")?.arg(file))
    })?;
    compare_sizes("reports", [10, 100], |count| {
        let report = ["--report".into(), get_workspace_root().join(super::REPORT_PATH)];
        time_command(
            create_command(cudafit, "advise --framework torch")?
                .args(report.iter().cycle().take(2 * count)),
        )
    })?;
    let tenfold_binary = build_with_tenfold_catalog()?;
    compare_sizes("catalog", [1, 10], |factor| {
        time_command(&mut create_command(
            if factor == 1 { cudafit } else { &tenfold_binary },
            ADVISE_ARGUMENTS,
        )?)
    })
}

fn compare_sizes(
    input: &str,
    sizes: [usize; 2],
    measure: impl Fn(usize) -> Result<Timing>,
) -> Result<()> {
    let (small, large) = (measure(sizes[0])?, measure(sizes[1])?);
    println!("{small}  {input} × {}", sizes[0]);
    let (time_ratio, memory_ratio) = (
        large.median.div_duration_f64(small.median),
        large.peak_memory as f64 / small.peak_memory as f64,
    );
    println!(
        "{large}  {input} × {}: {time_ratio:.1} times the time, {memory_ratio:.1} times the memory",
        sizes[1]
    );
    Ok(())
}

/// Builds a binary whose catalog has each build ten times, as post-releases.
fn build_with_tenfold_catalog() -> Result<std::path::PathBuf> {
    let checkout = get_cache_directory()?.join("tenfold");
    for file in
        capture_stdout(Command::new("git").arg("ls-files").current_dir(get_workspace_root()))?
            .lines()
    {
        let (from, to) = (get_workspace_root().join(file), checkout.join(file));
        fs::create_dir_all(to.parent().unwrap_or(&checkout))?;
        match Path::new(file).parent().and_then(Path::parent) {
            Some(directory) if directory == Path::new("data/builds") => {
                write_tenfold_table(&from, &to)?
            }
            _ => drop(fs::copy(from, to)?),
        }
    }
    build_release_binary(&checkout)
}

fn write_tenfold_table(from: &Path, to: &Path) -> Result<()> {
    let (mut reader, mut writer) = (csv::Reader::from_path(from)?, csv::Writer::from_path(to)?);
    let columns = reader.headers()?.clone();
    writer.write_record(&columns)?;
    for record in reader.records() {
        let record = record?;
        writer.write_record(&record)?;
        for copy in 1..10 {
            let to_post_release = |version: &str| {
                format!("{}.post{copy}0", version.split(".post").next().unwrap_or(version))
            };
            let rewrite_cell = |(column, text): (&str, &str)| match column {
                "version" => text.split(' ').map(to_post_release).collect::<Vec<_>>().join(" "),
                _ => text.into(),
            };
            writer.write_record(columns.iter().zip(&record).map(rewrite_cell))?;
        }
    }
    Ok(writer.flush()?)
}
