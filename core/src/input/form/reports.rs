//! The list of collected inputs. Each is a `Report`, packed into the `report` parameter.

use std::{collections::BTreeSet, mem, slice};

use super::{
    discarded::describe_count,
    fields::{TypedValues, update_fields},
    machine::{collect_machine_fields, describes_machine},
    superseded::{is_redacted, remove_superseded},
};
use crate::{
    catalog::Catalog,
    input::{
        Machine, Query,
        report::{self, Report},
    },
    types::{InputError, text},
};

/// Reports to add to those in a query.
#[derive(Default)]
pub struct Addition<'a> {
    pub reports: &'a [Report],
    /// An earlier reading of the same text, which `reports` replaces.
    pub previous_reading: &'a [Report],
    /// Whether a machine in `reports` joins the collected ones as another node of a cluster.
    pub is_another_node: bool,
}

/// Returns the reports in `query`, if the machine that they describe can be used.
pub fn read_reports(catalog: &Catalog, query: &Query) -> Result<Vec<Report>, InputError> {
    let reports = report::from_fragment(query)?;
    collect_machine_fields(catalog, &reports).map(|_| reports)
}

/// Adds reports to `query` and updates its machine fields. Returns the user input that this
/// discarded. On an error, `query` is unchanged.
pub fn add_reports(
    catalog: &Catalog,
    query: &mut Query,
    addition: &Addition,
) -> Result<Vec<String>, InputError> {
    // The collected reports were redacted when they were packed, so these must be too to compare.
    let added = report::from_fragment(&pack_reports(catalog, addition.reports))?;
    let previous_reading =
        report::from_fragment(&pack_reports(catalog, addition.previous_reading))?;
    let before = read_reports(catalog, query).unwrap_or_default();
    let mut kept = before.clone();
    kept.retain(|report| !previous_reading.contains(report) && !added.contains(report));

    let is_other_machine = |known: &[Report]| {
        let known: Vec<_> = known.iter().filter(|it| describes_machine(it)).collect();
        let is_new = |new: &Report| !known.iter().any(|old| is_same_machine(catalog, old, new));
        !known.is_empty() && added.iter().filter(|it| describes_machine(it)).any(is_new)
    };
    let mut discarded_count = 0;
    let mut typed_values = match before.iter().any(describes_machine) {
        true => TypedValues::Keep,
        false => TypedValues::ReplaceIfReported,
    };
    let is_node_edit = previous_reading.iter().any(describes_machine) && count_machines(&kept) > 0;
    if addition.is_another_node || is_node_edit {
        // The other nodes keep their own packages.
    } else if is_other_machine(&kept) {
        discarded_count = mem::take(&mut kept).len();
        typed_values = TypedValues::Discard;
    } else {
        discarded_count = remove_superseded(&mut kept, &added);
    }
    kept.extend(added);
    let typed = write_reports(catalog, query, &before, &kept, typed_values)?;
    Ok(describe_count(discarded_count, "earlier input").into_iter().chain(typed).collect())
}

/// Removes the report at `index`, and the machine fields that were read from it alone.
pub fn remove_report(
    catalog: &Catalog,
    query: &mut Query,
    index: usize,
) -> Result<Vec<String>, InputError> {
    let before = read_reports(catalog, query)?;
    let mut kept = before.clone();
    let removed = (index < kept.len()).then(|| describe_kind(&kept.remove(index)));
    write_reports(catalog, query, &before, &kept, TypedValues::Keep)?;
    Ok(Vec::from_iter(removed.map(|kind| format!("the input “{kind}”"))))
}

/// Returns the number of machines that differ in their GPUs or driver.
pub fn count_machines(reports: &[Report]) -> usize {
    let machines = reports.iter().filter(|it| describes_machine(it) && !it.gpus.is_empty());
    let identities = machines.map(|report| {
        let names: BTreeSet<_> = report.gpus.iter().map(|it| it.name.as_deref()).collect();
        (report.driver_version(), names)
    });
    identities.collect::<BTreeSet<_>>().len()
}

/// Returns a title for one input, such as `GPU, driver and packages`.
pub fn describe_kind(report: &Report) -> String {
    if report.probe.is_some() {
        return "Probe report".into();
    }
    let parts = [
        ("GPU", !report.gpus.is_empty()),
        ("driver", report.driver != Default::default()),
        ("toolkit", !report.toolkits.is_empty()),
        ("packages", !report.packages.is_empty()),
        ("modules", !report.modules.is_empty()),
        ("messages", !report.problems.is_empty()),
    ];
    let list = text::format_list(parts.iter().filter(|part| part.1).map(|part| part.0), "and");
    match list.split_at_checked(1) {
        Some((first, rest)) => first.to_uppercase() + rest,
        None => "Text".into(),
    }
}

/// Lists package names, and counts those that redaction has replaced.
pub fn describe_packages(names: &[String]) -> String {
    let public: Vec<_> = names.iter().filter(|name| !is_redacted(name)).cloned().collect();
    let redacted = describe_count(names.len() - public.len(), "redacted name");
    text::format_list(public.into_iter().chain(redacted), "and")
}

fn pack_reports(catalog: &Catalog, reports: &[Report]) -> Query {
    let mut packed = Query::default();
    packed.set_all(report::FIELD, reports.iter().map(|report| report.packed(catalog)));
    packed
}

fn write_reports(
    catalog: &Catalog,
    query: &mut Query,
    before: &[Report],
    after: &[Report],
    typed_values: TypedValues,
) -> Result<Vec<String>, InputError> {
    let packed = pack_reports(catalog, after);
    // The link must stay within the limits of its reader.
    read_reports(catalog, &packed)?;
    let discarded = update_fields(catalog, query, before, after, typed_values)?;
    query.set_all(report::FIELD, packed.all(report::FIELD));
    Ok(discarded)
}

/// A GPU name that is too truncated to resolve matches any GPU.
fn is_same_machine(catalog: &Catalog, old: &Report, new: &Report) -> bool {
    let resolve_gpus = |report: &Report| {
        let fields = collect_machine_fields(catalog, slice::from_ref(report)).unwrap_or_default();
        Machine::from_query(catalog, &fields).map_or_default(|machine| machine.gpus)
    };
    old.driver_version() == new.driver_version() && {
        let (old, new) = (resolve_gpus(old), resolve_gpus(new));
        old.is_empty() || new.iter().all(|gpu| old.contains(gpu))
    }
}
