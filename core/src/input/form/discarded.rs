//! Names the user input that an edit discards.

use std::collections::BTreeSet;

use crate::{
    input::{Query, report, setup::MODULE, site},
    types::text::{excerpt, format_list},
};

/// The URL parameters that hold user input shown in a field, each with its label.
const LABELS: [(&str, &str); 14] = [
    ("gpu", "GPU"),
    ("driver", "driver"),
    ("driver-cuda", "CUDA version"),
    ("jetpack", "JetPack"),
    ("platform", "system"),
    ("python", "Python"),
    ("glibc", "glibc"),
    ("gcc", "GCC"),
    ("msvc", "MSVC"),
    ("cudnn", "cuDNN"),
    ("compat", "cuda-compat"),
    ("framework", "framework"),
    ("toolkit", "CUDA"),
    ("installer", "installer"),
];

/// Returns the input in `before` that `after` lacks, such as `driver 535`. Empty for an edit of a
/// single field, which shows its own effect. `edited_field` is omitted for the same reason.
pub fn list_discarded(before: &Query, after: &Query, edited_field: Option<&str>) -> Vec<String> {
    let find_removed = |name: &str| -> Vec<&str> {
        let mut kept = BTreeSet::new();
        kept.extend(after.all(name));
        before.all(name).filter(|value| !kept.contains(value)).collect()
    };
    let mut names = BTreeSet::new();
    names.extend(before.pairs().chain(after.pairs()).map(|pair| pair.0));
    let is_changed = |name: &&str| !before.all(name).eq(after.all(name));
    let is_single_field = names.into_iter().filter(is_changed).nth(1).is_none();
    let fields = LABELS.into_iter().filter_map(|(name, _)| {
        let values = find_removed(name);
        let is_direct_edit = edited_field == Some(name) || is_single_field && values.len() == 1;
        describe_values(name, &values).filter(|_| !is_direct_edit)
    });
    let has_lost_profile = find_removed(site::FIELD).iter().any(|value| value.contains('='));
    fields
        .chain(describe_count(find_removed(report::FIELD).len(), "input"))
        .chain(describe_count(find_removed(MODULE).len(), "module"))
        .chain(has_lost_profile.then(|| "your site profile".into()))
        .collect()
}

pub(super) fn describe_values(name: &str, values: &[&str]) -> Option<String> {
    let (_, label) = LABELS.iter().find(|label| label.0 == name)?;
    (!values.is_empty()).then(|| format!("{label} {}", excerpt(&format_list(values, "and"))))
}

pub(super) fn describe_count(count: usize, noun: &str) -> Option<String> {
    (count > 0).then(|| format!("{count} {noun}{}", if count == 1 { "" } else { "s" }))
}
