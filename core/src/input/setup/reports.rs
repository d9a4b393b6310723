//! The fields that the guides take from reports and pasted output.

use super::{MAX_MODULES, MODULE, Topic};
use crate::{
    catalog::Catalog,
    input::{
        Query, paste,
        report::{self, Report},
        site::Name,
    },
    types::{
        InputError, SetupError,
        text::{excerpt, format_list},
    },
};

/// Adds the fields of `topic` that `reports` have and `query` lacks. `Inputs::merge` adds those of
/// the machine.
pub fn add_report_fields(query: &mut Query, topic: Topic, reports: &[Report]) {
    if query.get("distro").is_none() {
        let distro = reports.iter().find_map(|report| report.system.distro.as_ref());
        query.set_all("distro", distro.map(|distro| &distro.value));
    }
    if query.get(MODULE).is_none() {
        query.set_all(MODULE, list_toolkit_modules(reports));
    }
    if topic == Topic::Build && query.get("toolkit").is_none() {
        let mut toolkits = reports.iter().flat_map(|report| &report.toolkits);
        query.set_all("toolkit", toolkits.find(|it| it.first_on_path).and_then(|it| it.cuda));
    }
}

/// Returns the CUDA modules in the output of `module avail`, or in a report.
pub fn parse_pasted_modules(catalog: &Catalog, bytes: &[u8]) -> Result<Vec<String>, InputError> {
    let names = match paste::read(catalog, bytes) {
        Ok(reports) => list_toolkit_modules(&reports),
        Err(error) if bytes.len() > paste::MAX_BYTES => return Err(error),
        Err(_) => Vec::new(),
    };
    if names.is_empty() {
        return Err(InputError::new(MODULE, "", SetupError::NoCudaModule));
    }
    Ok(names)
}

/// Returns at most one more than `MAX_MODULES`, which is enough for the request to be rejected.
fn list_toolkit_modules(reports: &[Report]) -> Vec<String> {
    let modules = reports.iter().flat_map(|report| &report.modules);
    let mut names: Vec<Name> =
        modules.filter_map(|module| module.name.parse().ok()).filter(Name::is_toolkit).collect();
    names.sort();
    names.dedup();
    names.iter().take(MAX_MODULES + 1).map(Name::to_string).collect()
}

/// The nodes of a cluster that have the same GPUs and driver.
#[derive(Clone, Debug, PartialEq)]
pub struct NodeKind {
    pub title: String,
    /// The machine fields of these nodes.
    pub fields: Query,
}

/// Returns each kind of GPU node in `reports`, followed by all of them together. Empty unless there
/// are at least two kinds.
pub fn list_node_kinds(catalog: &Catalog, reports: &[Report]) -> Vec<NodeKind> {
    let mut kinds: Vec<NodeKind> = Vec::new();
    for fields in reports.chunks(1).filter_map(|report| report::machine_query(catalog, report).ok())
    {
        let gpus = excerpt(&format_list(fields.all("gpu"), "and"));
        let title =
            fields.get("driver").map_or(gpus.clone(), |driver| format!("{gpus} on {driver}"));
        if !gpus.is_empty() && kinds.iter().all(|kind| kind.title != title) {
            kinds.push(NodeKind { title, fields });
        }
    }
    if kinds.len() < 2 {
        return Vec::new();
    }
    let merged = report::machine_query(catalog, reports);
    kinds.extend(merged.map(|fields| NodeKind { title: "All nodes".into(), fields }));
    kinds
}
