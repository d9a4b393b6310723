//! The link that opens a report in the site.

use crate::{
    catalog::Catalog,
    input::report::{FIELD, Report},
};

/// Returns the URL that opens the redacted `report` in the Diagnose view of `site_url`.
pub fn format_link(catalog: &Catalog, site_url: &str, report: &Report) -> String {
    let page = site_url.split(['?', '#']).next().unwrap_or(site_url);
    // A redirect from `/cudafit` to `/cudafit/` would cost a round trip.
    let slash = if page.ends_with('/') || page.ends_with(".html") { "" } else { "/" };
    format!("{page}{slash}?view=diagnose#{FIELD}={}", report.packed(catalog))
}
