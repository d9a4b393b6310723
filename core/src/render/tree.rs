//! The text of dependency trees, their comparisons and minimal installs.

use std::fmt;

use super::shell::Shell;
use crate::{
    catalog::graphs::{CUDA_VERSION_PACKAGE, Graph, PackageEvidence, PackageGroup},
    resolve::graph::{
        DownloadSize, MinimalInstall, Node, PackageChange, RootCategory, SearchHit, Selection,
        Tree, TreeComparison, TreeEvidence,
    },
    types::{Platform, Requirement, text::format_size},
};

impl fmt::Display for DownloadSize {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match (self.measured_bytes, self.unmeasured_count) {
            (bytes, 0) if self.is_estimate() => f.pad(&format!("≈ {}", format_size(bytes))),
            (bytes, 0) => f.pad(&format_size(bytes)),
            (0, _) => f.pad("unknown"),
            (bytes, _) => f.pad(&format!("≥ {}", format_size(bytes))),
        }
    }
}

fn format_size_change(before: DownloadSize, after: DownloadSize) -> String {
    let mark = if before.is_estimate() || after.is_estimate() { "≈ " } else { "" };
    match before.exact().zip(after.exact()) {
        Some((before, after)) if after >= before => {
            format!("{mark}+{}", format_size(after - before))
        }
        Some((before, after)) => format!("{mark}−{}", format_size(before - after)),
        None => "unknown".into(),
    }
}

fn format_package_count(count: usize) -> String {
    format!("{count} {}", if count == 1 { "package" } else { "packages" })
}

/// Returns the number of packages and the download size.
pub(super) fn format_totals(tree: &Tree) -> String {
    let (packages, size) = (format_package_count(tree.package_count()), tree.size());
    match (size.exact(), size.measured_bytes) {
        (Some(_), _) => format!("{packages}, {size} to download"),
        (None, 0) => format!("at least {packages}, size not measured"),
        (None, _) => format!("at least {packages}, {size} to download"),
    }
}

/// Returns where a tree that no solver gave comes from, and what it lacks.
pub(super) fn describe_unsolved_tree(tree: &Tree) -> String {
    let (DownloadSize { unmeasured_count, estimated_count, .. }, total) =
        (tree.size(), tree.package_count());
    match tree.get_evidence(false) {
        TreeEvidence::Incomplete => format!(
            "Incomplete: the catalog lacks the size and dependencies of {unmeasured_count} of these packages."
        ),
        TreeEvidence::Estimated => format!(
            "Estimated: the size and dependencies of {estimated_count} of {total} packages come from related packages."
        ),
        _ => "Assembled from measured package metadata. No solver has confirmed this exact tree."
            .into(),
    }
}

impl PackageEvidence {
    /// A short label for a package that was not solved.
    pub fn label(self) -> Option<&'static str> {
        match self {
            Self::Solved => None,
            Self::Estimated => Some("estimated"),
            Self::Unmeasured => Some("not measured"),
        }
    }

    pub fn description(self) -> &'static str {
        match self {
            Self::Solved => "Measured with a solver.",
            Self::Estimated => "Estimated: its size and dependencies come from a related package.",
            Self::Unmeasured => "Not measured: its size and dependencies are unknown.",
        }
    }
}

impl PackageGroup {
    pub fn title(self) -> &'static str {
        match self {
            Self::Meta => "Meta-packages",
            Self::Libraries => "CUDA libraries and headers",
            Self::Compiler => "CUDA compiler",
            Self::Tools => "Profilers and debuggers",
            Self::Standalone => "Outside the meta-packages",
            Self::Framework => "Built on CUDA",
            Self::System => "System libraries and host compilers",
        }
    }

    /// The summary of a package that the catalog does not describe.
    fn default_summary(self) -> &'static str {
        match self {
            Self::System => "Not part of CUDA: another package depends on it.",
            _ => "Not part of CUDA, but depends on it.",
        }
    }
}

impl RootCategory {
    pub fn title(self) -> &'static str {
        match self {
            Self::Group(group) => group.title(),
            Self::OlderToolkits => "Before CUDA 12",
            Self::Plans => "Framework environments",
        }
    }
}

impl Node {
    pub fn summary(&self) -> &str {
        self.description.as_deref().unwrap_or(self.group.default_summary())
    }
}

impl SearchHit {
    pub fn summary(&self) -> &str {
        self.description.as_deref().unwrap_or(self.group.default_summary())
    }
}

impl Graph {
    /// Returns its label in a list of releases.
    pub fn format_label(&self) -> String {
        let version = &self.key.version;
        match &self.key.variant {
            Some(variant) => format!("{version} {variant}"),
            None if self.is_solved => version.clone(),
            None => format!("{version} (not solved)"),
        }
    }
}

impl Selection {
    /// Returns the spec, the platform, the number of packages and the download size.
    pub fn format_headline(&self) -> String {
        format!("{} on {}: {}", self.spec(), self.graph.platform, format_totals(&self.tree))
    }

    /// Returns where the tree comes from, and what it lacks.
    pub fn describe_evidence(&self) -> String {
        if self.tree.get_evidence(self.graph.is_solved) != TreeEvidence::Solved {
            return describe_unsolved_tree(&self.tree);
        }
        let solver = self.graph.source.trim_prefix("measured: ");
        let specs = self.graph.plan_requirements.iter().map(Requirement::to_conda_spec);
        match specs.collect::<Vec<_>>().join(" ").as_str() {
            "" => format!("Measured with {solver}."),
            specs => format!("Measured with {solver}, by solving {specs}."),
        }
    }
}

impl PackageChange {
    /// Returns `old → new`, or the only version.
    pub fn format_versions(&self) -> String {
        let packages = self.before.iter().chain(&self.after);
        packages.map(|package| package.version.as_str()).collect::<Vec<_>>().join(" → ")
    }

    /// Returns the change in download size, with its sign.
    pub fn format_size_change(&self) -> String {
        format_size_change(self.before.iter().sum(), self.after.iter().sum())
    }
}

impl TreeComparison {
    /// `before` and `after` are the labels of the two trees.
    pub fn format_headline(&self, before: &str, after: &str) -> String {
        let [added, removed, changed] = self.sections().map(|(_, changes)| changes.len());
        let mut headline = format!(
            "From {before} to {after}: {added} added, {removed} removed, {changed} changed"
        );
        if self.is_complete() {
            headline += &format!(", {}", format_size_change(self.size_before, self.size_after));
        }
        headline
    }

    /// What was not compared, if either tree is incomplete.
    pub fn caveat(&self) -> Option<&'static str> {
        (!self.is_complete()).then_some(
            "At least one tree is incomplete, so the dependencies of unmeasured packages are omitted.",
        )
    }

    /// Each list of changes with its heading.
    pub fn sections(&self) -> [(&'static str, &[PackageChange]); 3] {
        [("Added", &self.added), ("Removed", &self.removed), ("Changed", &self.changed)]
    }
}

impl MinimalInstall {
    /// Returns the command that creates the environment, quoted for the shell of `platform`.
    pub fn format_command(&self, platform: Platform) -> String {
        let arguments =
            ["mamba", "create", "-n", "cuda-dev", "-c", "conda-forge", "--override-channels"]
                .map(String::from);
        let cuda_pin = format!("{CUDA_VERSION_PACKAGE}={}", self.cuda);
        let pins =
            self.tree.roots().map(|root| format!("{}={}", root.name(), root.package.version));
        Shell::from_platform(platform).join(arguments.into_iter().chain([cuda_pin]).chain(pins))
    }

    /// Returns the size, and the difference from the whole toolkit.
    pub fn format_headline(&self) -> String {
        let (size, toolkit) = (self.tree.size(), &self.toolkit_name);
        let Some(bytes) = size.exact() else {
            return format!("Size {size}; the saving against {toolkit} is not measured");
        };
        let totals = format!("{}, {size}", format_package_count(self.tree.package_count()));
        let toolkit_bytes = self.toolkit_size.measured_bytes;
        let difference = format_size(toolkit_bytes.abs_diff(bytes));
        match self.toolkit_size.exact() {
            Some(_) if bytes <= toolkit_bytes => {
                let percent = (toolkit_bytes - bytes) * 100 / toolkit_bytes.max(1);
                format!("{totals}: {difference} ({percent}%) less than {toolkit}")
            }
            Some(_) => format!("{totals}: {difference} more than {toolkit}"),
            None if bytes < toolkit_bytes => {
                format!("{totals}: at least {difference} less than {toolkit}")
            }
            None => format!("{totals}; {toolkit} is not measured in full"),
        }
    }

    pub fn list_notes(&self) -> Vec<&str> {
        let mut notes: Vec<_> = self.needs.iter().map(|need| need.note.as_str()).collect();
        if !self.tree.is_complete() || self.tree.size().is_estimate() {
            notes.push(
                "Some packages are not measured, and this command was not tested with a solver.",
            );
        }
        notes.retain(|note| !note.is_empty());
        notes.dedup();
        notes
    }
}
