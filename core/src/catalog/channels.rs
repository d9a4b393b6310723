//! The package indexes and conda channels that publish builds.

use serde::{Deserialize, Serialize};

use super::{
    Build, Catalog,
    source::{TableReader, ensure, parse_flag, parse_list},
};
use crate::types::Ecosystem;

#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Channel {
    /// The value of `channel` in the tables of builds.
    pub id: String,
    pub ecosystem: Ecosystem,
    /// Fits after "from" in a sentence.
    pub title: String,
    /// The values of `--from` that select it. For a conda channel, the first is its name in conda.
    #[serde(deserialize_with = "parse_list")]
    pub names: Vec<String>,
    /// Installers of its ecosystem use it without an index option.
    #[serde(rename = "default", deserialize_with = "parse_flag")]
    pub is_default: bool,
    /// The name of its index in a manifest, with `{variant}` for the build's variant.
    index_name: Option<String>,
    /// The URL of its index, with `{variant}`.
    index_url: Option<String>,
    /// Its builds are recognised, but never planned.
    #[serde(rename = "discontinued", default, deserialize_with = "parse_flag")]
    pub is_discontinued: bool,
    pub source: String,
}

/// A Python package index other than PyPI.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PackageIndex {
    pub name: String,
    pub url: String,
}

impl Channel {
    /// Returns the index that holds `variant`, if installers need an option to find it.
    pub fn get_index(&self, variant: &str) -> Option<PackageIndex> {
        let fill = |template: &String| template.replace("{variant}", variant);
        Some(PackageIndex {
            name: fill(self.index_name.as_ref()?),
            url: fill(self.index_url.as_ref()?),
        })
    }

    pub fn has_own_index(&self) -> bool {
        self.index_url.is_some()
    }
}

pub(super) fn read_channels(reader: &mut TableReader) -> Vec<Channel> {
    reader.read_checked("builds/channels.csv", |row: &Channel, earlier| {
        ensure(earlier.iter().all(|other| other.id != row.id), "an earlier row has this id")?;
        let is_first = earlier.iter().all(|other| other.ecosystem != row.ecosystem);
        ensure(
            row.is_default == is_first,
            "the first channel of an ecosystem is its only default",
        )?;
        let needs_index = row.ecosystem == Ecosystem::Pip && !row.is_default;
        let has_index = row.index_name.is_some() && row.index_url.is_some();
        ensure(
            needs_index == has_index,
            "only a pip channel that is not the default has an index",
        )?;
        let is_plannable = row.is_default || needs_index;
        ensure(is_plannable || row.is_discontinued, "plans use only the default conda channel")
    })
}

impl Catalog {
    /// In order of preference.
    pub fn channels(&self) -> &[Channel] {
        &self.base.channels
    }

    pub fn get_channel(&self, build: &Build) -> &Channel {
        &self.base.channels[build.channel_index]
    }

    /// Returns PyPI or conda-forge.
    pub fn get_default_channel(&self, ecosystem: Ecosystem) -> &Channel {
        let mut channels = self.channels().iter();
        channels.find(|it| it.ecosystem == ecosystem).expect("each ecosystem has a channel")
    }

    /// Finds a channel by a value of `--from`.
    pub fn find_channel(&self, name: &str) -> Option<&Channel> {
        let has_name = |it: &&Channel| it.names.iter().any(|own| own.eq_ignore_ascii_case(name));
        self.channels().iter().find(has_name)
    }
}
