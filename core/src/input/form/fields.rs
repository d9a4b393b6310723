//! Precedence between typed machine fields and those read from reports.

use super::{
    discarded::describe_values,
    machine::{collect_machine_fields, find_listed_max_cuda},
};
use crate::{
    catalog::Catalog,
    input::{Machine, Query, report::Report},
    types::InputError,
};

/// Fields that describe one driver installation, and so always come from one source.
const DRIVER_FIELDS: [&str; 4] = ["driver", "jetpack", "driver-cuda", "compat"];

/// What happens to a typed value when the reports change.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum TypedValues {
    /// They correct a machine that is already reported, or no report was added.
    Keep,
    /// A newly reported value replaces the typed one.
    ReplaceIfReported,
    /// They described a machine that has been replaced.
    Discard,
}

/// Updates the machine fields of `query` for a change of reports from `before` to `after`.
/// Returns the typed values that it discarded.
pub(super) fn update_fields(
    catalog: &Catalog,
    query: &mut Query,
    before: &[Report],
    after: &[Report],
    typed_values: TypedValues,
) -> Result<Vec<String>, InputError> {
    let old = collect_machine_fields(catalog, before).unwrap_or_default();
    let new = collect_machine_fields(catalog, after)?;
    let is_typed = |name: &str| !query.all(name).eq(old.all(name));
    let is_newly_reported =
        |name: &str| new.get(name).is_some() && !old.all(name).eq(new.all(name));
    let is_replaced = |name: &str| match typed_values {
        TypedValues::Keep => false,
        TypedValues::ReplaceIfReported => is_newly_reported(name),
        TypedValues::Discard => true,
    };
    let has_new_driver = is_replaced("driver") || is_replaced("jetpack");
    let has_typed_driver = is_typed("driver") || is_typed("jetpack");
    let follows_reports = |name: &str| match DRIVER_FIELDS.contains(&name) {
        true => has_new_driver || !has_typed_driver && (!is_typed(name) || is_replaced(name)),
        false => !is_typed(name) || is_replaced(name),
    };
    let mut updated = query.clone();
    for name in Machine::FIELDS.into_iter().filter(|name| follows_reports(name)) {
        updated.set_all(name, new.all(name));
    }
    // A platform typed for another machine can contradict the reported driver.
    if has_new_driver && Machine::from_query(catalog, &updated).is_err() {
        let mut reported_platform = updated.clone();
        reported_platform.set_all("platform", new.all("platform"));
        if Machine::from_query(catalog, &reported_platform).is_ok() {
            updated = reported_platform;
        }
    }
    let describe_discarded = |name| {
        let is_kept = |value: &&str| updated.all(name).any(|kept| kept == *value);
        let values: Vec<_> = query.all(name).filter(|value| !is_kept(value)).collect();
        describe_values(name, &values)
    };
    let typed_names = Machine::FIELDS.into_iter().filter(|name| is_typed(name));
    let discarded = typed_names.filter_map(describe_discarded).collect();
    *query = updated;
    Ok(discarded)
}

/// Adds the machine fields that `reports` give and `query` lacks, for a link of only reports.
pub fn fill_missing_fields(catalog: &Catalog, query: &mut Query, reports: &[Report]) {
    update_fields(catalog, query, &[], reports, TypedValues::Keep).ok();
}

/// After an edit of the driver, removes the values that described the previous one: its CUDA
/// version, and a `compat` that was read from a report and so is in `fragment`.
pub fn remove_stale_fields(catalog: &Catalog, before: &Query, after: &mut Query, fragment: &Query) {
    let is_unchanged = |name| before.get(name) == after.get(name);
    if before.get("driver").is_none()
        || is_unchanged("driver")
        || !(is_unchanged("driver-cuda") && is_unchanged("compat"))
    {
        return;
    }
    let mut driver = Query::default();
    driver.set_all("driver", after.get("driver"));
    // A version that is only partly typed changes no other field.
    let Ok(machine) = Machine::from_query(catalog, &driver) else { return };
    let max_cuda = machine.driver_cuda.or_else(|| find_listed_max_cuda(catalog, &machine));
    if after.parse_value("driver-cuda").ok().flatten() != max_cuda {
        after.remove("driver-cuda");
    }
    if fragment.get("compat").is_some() {
        after.remove("compat");
    }
}
