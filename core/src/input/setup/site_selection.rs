//! What selecting a site or a partition changes in a query.

use super::MODULE;
use crate::{
    catalog::Catalog,
    input::{Query, site},
};

/// Selects `profile`, an id or a whole profile's text, with its own machine and modules. An empty
/// `profile` deselects the site, and keeps the machine and the modules.
pub fn select_site(catalog: &Catalog, query: &mut Query, profile: &str) {
    query.set(site::FIELD, profile);
    query.remove(site::PARTITION);
    if !profile.is_empty() {
        query.remove(MODULE);
        site::replace_machine(catalog, query);
    }
}

/// Selects the partition `name` of the query's site, with its own machine.
pub fn select_partition(catalog: &Catalog, query: &mut Query, name: &str) {
    query.set(site::PARTITION, name);
    site::replace_machine(catalog, query);
}
