//! Sentences that say which releases contain a version or export a function.

use std::fmt;

use serde::Serialize;

use super::release_list::ReleaseList;
use crate::types::{PackageVersion, Status, text::format_span};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum ExportStatus {
    Exported,
    Absent,
    /// Not measured, although a lower and a higher version were.
    Between,
    NotMeasured,
}

impl ExportStatus {
    pub fn label(self) -> &'static str {
        match self {
            Self::Exported => "exported",
            Self::Absent => "absent",
            Self::Between => "between measured versions",
            Self::NotMeasured => "not measured",
        }
    }

    /// Whether a call to the function links.
    pub fn to_status(self) -> Status {
        match self {
            Self::Exported => Status::Works,
            Self::Absent => Status::Fails,
            Self::Between | Self::NotMeasured => Status::Unknown,
        }
    }
}

/// Displays as `cuSPARSE 12.3.0.142 (CUDA 12.4.0)`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ComponentVersion {
    pub name: String,
    pub version: PackageVersion,
    pub releases: ReleaseList,
}

impl fmt::Display for ComponentVersion {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} {} (CUDA {})", self.name, self.version, self.releases)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ExportEvent {
    InOldestMeasured(ComponentVersion),
    /// The function was added or removed after `before`, and at the latest in `after`.
    Changed {
        is_added: bool,
        before: ComponentVersion,
        after: ComponentVersion,
        unmeasured: ReleaseList,
    },
    InNewestMeasured(ComponentVersion),
}

/// Returns one sentence for each of the `events` of `function`.
pub fn describe_events(function: &str, events: &[ExportEvent]) -> Vec<String> {
    let subjects = [function].into_iter().chain(std::iter::repeat("It"));
    let describe_event = |(subject, event): (&str, &ExportEvent)| match event {
        ExportEvent::InOldestMeasured(version) => {
            format!("{subject} is already in {version}, the oldest measured version.")
        }
        ExportEvent::InNewestMeasured(version) => {
            format!("{subject} is still in {version}, the newest measured version.")
        }
        ExportEvent::Changed { is_added, before, after, unmeasured } => {
            let verb = if *is_added { "added" } else { "removed" };
            match unmeasured.is_empty() {
                true => format!("{subject} was {verb} in {after}."),
                false => format!(
                    "{subject} was {verb} between {before} and {after}. Not measured: CUDA {unmeasured}."
                ),
            }
        }
    };
    subjects.zip(events).map(describe_event).collect()
}

/// Returns sentences that say which `releases` have the versions `lowest` to `highest` of the
/// component `name`, and in which releases among them its version is `unknown`.
pub fn describe_matches(
    name: &str,
    (lowest, highest): (&PackageVersion, &PackageVersion),
    releases: &ReleaseList,
    unknown: &ReleaseList,
) -> Vec<String> {
    let (versions, verb) =
        (format_span(lowest, highest), if lowest == highest { "is" } else { "are" });
    let mut sentences = vec![format!("{name} {versions} {verb} in CUDA {releases}.")];
    if !unknown.is_empty() {
        sentences.push(format!("The catalog lacks the {name} version of CUDA {unknown}."));
    }
    sentences
}
