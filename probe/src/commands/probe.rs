//! `cudafit probe`.

use std::{
    env, fs,
    io::{self, Write},
    path::{self, Path, PathBuf},
};

use anyhow::{Context, Result};
use cudafit_core::{
    api::{self, ProbeResult},
    catalog::Catalog,
    render::report::get_site_url,
    types::Status,
};
use serde::Serialize;

use crate::{
    detect::{self, Depth, driver::Request},
    output::{Output, print_diagnostic},
};

const EXAMPLES: &str = "\
Examples:
  cudafit probe                      show what this machine has
  cudafit probe -o report.json       save it, for the site or for --report
  cudafit probe --link               print a URL that opens it in the site
  srun --gres=gpu:1 cudafit probe --launch -o gpu-node.json";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Write the report to a file; - is standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Print the site's URL with the report inside it
    #[arg(long)]
    link: bool,
    /// Open that URL in a browser
    #[arg(long)]
    open: bool,
    /// The site for --link and --open
    #[arg(long, value_name = "URL", env = "CUDAFIT_SITE")]
    site: Option<String>,
    /// Launch a test kernel on each GPU, and check its result
    #[arg(long)]
    launch: bool,
    #[arg(long, hide = true)]
    ask: Option<Request>,
}

#[derive(Serialize)]
struct JsonOutput<'a, R> {
    #[serde(flatten)]
    report: R,
    #[serde(skip_serializing_if = "Option::is_none")]
    link: Option<&'a str>,
}

pub fn run(catalog: &Catalog, args: Args, output: &mut Output) -> Result<Status> {
    if let Some(request) = args.ask {
        detect::driver::serve_request(request);
        return Ok(Status::Works);
    }
    let site_url =
        (args.link || args.open).then(|| get_site_url(args.site.as_deref())).transpose()?;
    let depth = if args.launch { Depth::Launch } else { Depth::Query };
    let detected = detect::read_report(catalog, depth);
    let program = env::args_os().next().unwrap_or_default();
    let result =
        api::prepare_probe_result(catalog, &detected, site_url, &program.to_string_lossy());
    let (report, link) = (&result.report, result.link.as_deref());
    let json = serde_json::to_string_pretty(&report.stored())?;
    let is_stdout = args.output.as_deref() == Some(Path::new("-"));
    let file = args.output.as_deref().filter(|_| !is_stdout);
    if let Some(file) = file {
        write_atomically(file, &json)
            .with_context(|| format!("cannot write {}", file.display()))?;
    }

    let mut has_printed_summary = false;
    output.answer(&JsonOutput { report: report.stored(), link }, |output, _| match link {
        Some(link) => output.line(link),
        None if is_stdout => output.line(&json),
        None => {
            print_summary(output, &result, file);
            has_printed_summary = true;
        }
    });
    // Standard output holds only the report or the link, which other programs read.
    if let Some(finding) = result.no_gpu_finding.as_ref().filter(|_| !has_printed_summary) {
        let commands = finding.commands.join("\n");
        print_diagnostic(format_args!("{} {}\n    {commands}", finding.message(), finding.fix()));
    }
    if let Some(link) = link.filter(|_| args.open)
        && open::that_detached(link).is_err()
    {
        print_diagnostic("Cannot start a browser. Copy the URL instead.");
    }
    Ok(if args.launch && !report.launch_passed() { Status::Fails } else { Status::Works })
}

fn print_summary(output: &mut Output, result: &ProbeResult, file: Option<&Path>) {
    for (heading, lines) in &result.summary {
        for (index, line) in lines.iter().enumerate() {
            output.line(format_args!("{:11}{line}", if index == 0 { heading } else { "" }));
        }
    }
    output.line("");
    if let Some(finding) = &result.no_gpu_finding {
        output.line(format_args!("{} {}", finding.message(), finding.fix()));
        finding.commands.iter().for_each(|command| output.command(command));
        output.line("");
    }
    match file {
        Some(file) => output.line(format_args!("Wrote {}.", file.display())),
        None => output.line("Add -o report.json to save this, or --link to open it in the site."),
    }
}

/// Writes a temporary file and renames it to `path`, so that a full disk or Ctrl+C leaves no partial
/// report.
fn write_atomically(path: &Path, json: &str) -> io::Result<()> {
    let text = format!("{json}\n");
    if fs::metadata(path).is_ok_and(|existing| !existing.is_file()) {
        // A rename would replace a pipe or /dev/stdout.
        return fs::write(path, text);
    }
    let path = fs::canonicalize(path).or_else(|_| path::absolute(path))?;
    let directory = path.parent().unwrap_or(&path);
    // `create_new` applies the default permissions, where `tempfile` would apply 0600.
    let mut file =
        tempfile::Builder::new().make_in(directory, |path| fs::File::create_new(path))?;
    file.write_all(text.as_bytes())?;
    file.as_file().sync_all()?;
    file.persist(&path).map(drop).map_err(|failure| failure.error)
}
