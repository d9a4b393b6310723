//! The C code, title and notes of a preprocessor guard.

use std::{
    fmt,
    ops::{Bound, RangeBounds},
};

use serde::{Serialize, Serializer};

use super::release_list::ReleaseList;
use crate::{
    catalog::releases::Component,
    types::{PackageVersion, text::format_list},
};

pub type VersionInterval<'a> = (Bound<&'a PackageVersion>, Bound<&'a PackageVersion>);

/// Returns the condition that the macros of `component` are at least `minimum`. It compares each
/// part, so it needs no multiplier and no part can overflow into another.
pub fn format_minimum_condition(component: &Component, minimum: &[u64]) -> String {
    let parts = component.macros.iter().zip(minimum);
    let mut significant = parts.rev().skip_while(|(_, value)| **value == 0);
    let last = significant.next().map(|(name, value)| format!("{name} >= {value}"));
    significant.fold(last.unwrap_or("1".into()), |rest, (name, value)| {
        let rest = if rest.contains("||") { format!("({rest})") } else { rest };
        format!("{name} > {value} || ({name} == {value} && {rest})")
    })
}

/// Returns the condition that the macros are at least `start` and below `end`. `None` is unbounded.
pub fn format_interval_condition(
    component: &Component,
    start: Option<&[u64]>,
    end: Option<&[u64]>,
) -> String {
    match [start, end].map(|bound| Some(format_minimum_condition(component, bound?))) {
        [Some(start), Some(end)] => format!("({start}) && !({end})"),
        [None, Some(end)] => format!("!({end})"),
        [start, None] => start.unwrap_or("1".into()),
    }
}

/// Returns the disjunction of `conditions`.
pub fn join_alternatives(conditions: &[String]) -> String {
    match conditions {
        [only] => only.clone(),
        several => format!("({})", several.join(") || (")),
    }
}

pub fn format_guard_code(component: &Component, title: &str, condition: &str) -> String {
    let wrapped = condition.replace(" || ", " || \\\n    ").replace(" && !", " && \\\n    !");
    format!("#include <{}>\n#if {wrapped}\n/* {title} */\n#endif", component.header)
}

/// Returns a title such as `cuSPARSE 11.4 or later, but before 11.6`.
pub fn format_guard_title(component: &Component, intervals: &[VersionInterval]) -> String {
    let descriptions: Vec<_> = intervals.iter().map(describe_interval).collect();
    format!("{} {}", component.name, descriptions.join("; or "))
}

fn describe_interval(interval: &VersionInterval) -> String {
    let describe_bound = |bound: Bound<&PackageVersion>, inclusive: &str, exclusive: &str| {
        let (Bound::Included(version) | Bound::Excluded(version)) = bound else { return None };
        // PEP 440's bounds carry markers such as `.dev0`, which no library version has.
        let release = PackageVersion::new(version.release());
        Some(match interval.contains(&release) {
            true => format!("{release} or {inclusive}"),
            false => format!("{exclusive} {release}"),
        })
    };
    let start = describe_bound(interval.0, "later", "after");
    let end = describe_bound(interval.1, "earlier", "before");
    start.into_iter().chain(end).collect::<Vec<_>>().join(", but ")
}

/// `component` is a component's name. It serializes as its sentence.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum GuardNote {
    TrueIn(ReleaseList),
    /// Later releases that have a lower version of the component.
    FalseInLater {
        component: String,
        releases: ReleaseList,
    },
    /// Versions outside the range that have the same macro values as one inside it.
    TrueOutsideRange {
        component: String,
        versions: Vec<PackageVersion>,
    },
    EqualMacros {
        component: String,
        releases: ReleaseList,
    },
    EqualCombinedMacro {
        name: String,
        value: Option<u64>,
        releases: ReleaseList,
    },
    UnmeasuredHeader,
    UnmeasuredLowerVersions,
    UndefinedMacros,
    /// The `note` cell of the component.
    Documented(String),
}

impl fmt::Display for GuardNote {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::TrueIn(releases) => write!(f, "It is true in CUDA {releases}."),
            Self::FalseInLater { component, releases } => {
                write!(
                    f,
                    "It is false in the later CUDA {releases}, whose {component} version is lower."
                )
            }
            Self::TrueOutsideRange { component, versions } => write!(
                f,
                "It is also true for {component} {}, outside the range, because the macros are the same.",
                format_list(versions, "and")
            ),
            Self::EqualMacros { component, releases } => {
                write!(f, "The macros of {component} do not distinguish CUDA {releases}.")
            }
            Self::EqualCombinedMacro { name, value, releases } => write!(
                f,
                "{name} is {} in CUDA {releases}, so it does not distinguish them: only the build \
                 number differs.",
                value.map_or("the same".into(), |value| value.to_string())
            ),
            Self::UnmeasuredHeader => f.write_str(
                "This version's header was not measured, so the numbers come from the package \
                 version. A header without these macros makes the guard false.",
            ),
            Self::UnmeasuredLowerVersions => {
                f.write_str("Lower versions were not measured, and may also export the function.")
            }
            Self::UndefinedMacros => {
                f.write_str("A header without these macros counts as version 0.")
            }
            Self::Documented(text) => f.write_str(text),
        }
    }
}

impl Serialize for GuardNote {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
