//! A build's requirements on the shared packages of `data/wheels/shared.csv`.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use cudafit_core::{
    catalog::Catalog,
    types::{CudaVersion, Ecosystem},
};
use pep440_rs::release_specifiers_to_ranges;
use regex_lite::Regex;
use serde::Deserialize;

use super::{recipe::compile_full_match, row::join_words};
use crate::support::read_table;

/// The patterns of the shared packages of one channel.
pub struct SharedPackages {
    packages: Regex,
    cudnn: Regex,
    /// Packages whose version is the toolkit's.
    toolkit: Regex,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct SharedRow {
    channel: String,
    column: String,
    packages: String,
    #[serde(rename = "source")]
    _source: String,
}

impl SharedPackages {
    /// Reads the patterns of the default channel of `ecosystem`.
    pub fn load(catalog: &Catalog, ecosystem: Ecosystem) -> Result<Self> {
        let channel = catalog.get_default_channel(ecosystem);
        let rows: Vec<SharedRow> = read_table("wheels/shared.csv")?;
        let compile_pattern = |column: &str| {
            let rows = rows.iter().filter(|row| row.channel == channel.id && row.column == column);
            compile_full_match(&join_words(rows.map(|row| &row.packages)).replace(' ', "|"))
        };
        Ok(Self {
            packages: compile_pattern("requires")?,
            cudnn: compile_pattern("cudnn")?,
            toolkit: compile_pattern("cuda")?,
        })
    }

    pub fn contains(&self, package: &str) -> bool {
        self.packages.is_match(package)
    }
}

#[derive(Default)]
struct Constraint {
    extras: BTreeSet<String>,
    /// All of them must hold.
    bounds: BTreeSet<String>,
}

impl Constraint {
    /// Omits the bounds that others imply, and puts lower bounds first.
    fn format_range(&self) -> String {
        let parse_ranges =
            |bounds: &[&str]| bounds.join(",").parse().ok().map(release_specifiers_to_ranges);
        let mut bounds: Vec<&str> = self.bounds.iter().rev().map(String::as_str).collect();
        for index in (0..bounds.len()).rev() {
            let others = [&bounds[..index], &bounds[index + 1..]].concat();
            if parse_ranges(&others) == parse_ranges(&bounds) {
                bounds = others;
            }
        }
        bounds.join(",")
    }
}

pub struct RequirementSet<'a> {
    shared: &'a SharedPackages,
    constraints: BTreeMap<String, Constraint>,
}

impl<'a> RequirementSet<'a> {
    pub fn new(shared: &'a SharedPackages) -> Self {
        Self { shared, constraints: BTreeMap::new() }
    }

    /// `bounds` are PEP 440 specifiers, such as `>=1.2`.
    pub fn add_requirement(
        &mut self,
        name: &str,
        extras: impl IntoIterator<Item = String>,
        bounds: impl IntoIterator<Item = String>,
    ) {
        let constraint = self.constraints.entry(name.into()).or_default();
        constraint.extras.extend(extras);
        constraint.bounds.extend(bounds);
    }

    pub fn find_cudnn_range(&self) -> Option<String> {
        let constraints =
            self.constraints.iter().filter(|(name, _)| self.shared.cudnn.is_match(name));
        constraints.map(|(_, constraint)| constraint.format_range()).find(|range| !range.is_empty())
    }

    /// Returns the toolkit version that a requirement pins exactly.
    pub fn find_pinned_toolkit(&self) -> Option<CudaVersion> {
        let constraints =
            self.constraints.iter().filter(|(name, _)| self.shared.toolkit.is_match(name));
        constraints
            .flat_map(|(_, constraint)| &constraint.bounds)
            .find_map(|bound| bound.strip_prefix("==")?.parse().ok())
    }

    /// Returns the `requires` cell of a row.
    pub fn format_cell(&self) -> String {
        let shared = self.constraints.iter().filter(|(name, _)| self.shared.contains(name));
        join_words(shared.map(|(name, constraint)| {
            let extras = join_words(&constraint.extras).replace(' ', ",");
            let extras = if extras.is_empty() { extras } else { format!("[{extras}]") };
            format!("{name}{extras}{}", constraint.format_range())
        }))
    }
}
