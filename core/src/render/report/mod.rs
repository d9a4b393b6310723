//! The text about reports: their summary, their links, and how to get the probe.

mod link;
mod obtain;
mod summary;

pub use link::format_link;
pub use obtain::{Download, ProbeInstructions, get_probe_instructions, get_site_url};
pub use summary::{SummarySection, summarize_report};
