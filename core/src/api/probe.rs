//! Prepares a detected report for output.

use super::diagnose;
use crate::{
    catalog::Catalog,
    input::report::Report,
    render::report::{SummarySection, format_link, summarize_report},
    types::Finding,
};

/// Everything that `cudafit probe` prints.
#[derive(Clone, Debug)]
pub struct ProbeResult {
    /// Redacted.
    pub report: Report,
    pub summary: Vec<SummarySection>,
    pub link: Option<String>,
    /// Present if the probe found no GPU.
    pub no_gpu_finding: Option<Finding>,
}

/// Redacts `detected`, and links to it if there is a `site_url`. `program` is the command that
/// starts cudafit.
pub fn prepare_probe_result(
    catalog: &Catalog,
    detected: &Report,
    site_url: Option<&str>,
    program: &str,
) -> ProbeResult {
    let report = detected.redacted(catalog);
    ProbeResult {
        summary: summarize_report(catalog, &report),
        link: site_url.map(|url| format_link(catalog, url, &report)),
        no_gpu_finding: diagnose::check_gpu_visible(&report, program),
        report,
    }
}
