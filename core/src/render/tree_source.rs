//! The text of a tree that is either a plan's or a package's.

use crate::{
    resolve::graph::{DownloadSize, TreeSource},
    types::text::format_size,
};

impl TreeSource {
    pub fn format_label(&self) -> String {
        match self {
            Self::Plan { plan, .. } => plan.format_label(),
            Self::Package(selection) => selection.spec(),
        }
    }

    pub fn format_headline(&self) -> String {
        match self {
            Self::Plan { plan, .. } => plan.format_headline(),
            Self::Package(selection) => selection.format_headline(),
        }
    }

    /// Returns the number of packages and the download size.
    pub fn format_totals(&self) -> String {
        super::tree::format_totals(self.tree())
    }

    pub fn describe_evidence(&self) -> String {
        match self {
            Self::Plan { plan, .. } => plan.describe_evidence(),
            Self::Package(selection) => selection.describe_evidence(),
        }
    }

    /// Returns what decides the version of the package `name`. `None` for a system package, and in
    /// a tree without a command.
    pub fn describe_pin(&self, name: &str) -> Option<String> {
        let Self::Plan { plan, .. } = self else { return None };
        plan.tree.find_node(name).filter(|node| !node.is_system())?;
        Some(match plan.find_pin(name) {
            Some(pin) => plan.describe_pin(&pin),
            None => "The command does not pin it. The installer takes the newest version that the \
                     other packages allow."
                .into(),
        })
    }
}

impl DownloadSize {
    /// Returns this size as a rounded percentage of the known part of `total`. It is empty if no
    /// package of this sum has a size.
    pub fn format_share(self, total: Self) -> String {
        let (bytes, total_bytes) = (self.measured_bytes, total.measured_bytes);
        match (bytes * 100 + total_bytes / 2).checked_div(total_bytes) {
            Some(percent) if bytes > 0 || self.exact().is_some() => format!("{percent}%"),
            _ => String::new(),
        }
    }

    /// Returns what the percentages of this total are shares of, unless it is measured in full.
    pub fn describe_shares(self) -> Option<String> {
        let known = format_size(self.measured_bytes);
        let unknown = match self.unmeasured_count {
            0 if self.is_estimate() => {
                return Some(format!(
                    "Percentages are shares of an estimated total of {known}. ≈ marks each estimate."
                ));
            }
            0 => return None,
            _ if self.measured_bytes == 0 => return Some("No size in this tree is known.".into()),
            1 => "One package has no known size".into(),
            count => format!("{count} packages have no known size"),
        };
        Some(format!(
            "{unknown}. Percentages are shares of the other {known}, not of the whole download."
        ))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn create_size(measured_bytes: u64, unmeasured_count: usize) -> DownloadSize {
        DownloadSize { measured_bytes, unmeasured_count, estimated_count: 0 }
    }

    #[test]
    fn unknown_size_has_no_share() {
        let total = create_size(300, 1);
        assert_eq!(create_size(200, 0).format_share(total), "67%");
        assert_eq!(create_size(0, 1).format_share(total), "");
        assert_eq!(create_size(0, 0).format_share(create_size(0, 1)), "");
    }

    #[test]
    fn partial_total_is_stated() {
        assert_eq!(create_size(300, 0).describe_shares(), None);
        let caveat = create_size(300, 2).describe_shares().unwrap();
        assert!(caveat.starts_with("2 packages") && caveat.ends_with("not of the whole download."));
    }
}
