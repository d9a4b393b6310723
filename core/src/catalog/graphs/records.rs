//! One version of one package, and the compact form in which a shard stores it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::types::Ecosystem;

/// The version of a package that was neither pinned nor solved.
pub const ANY_VERSION: &str = "*";

/// Where a record's facts come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum PackageEvidence {
    /// A solver selected it, so its build, size and dependencies are measured.
    Solved,
    /// Its size and dependencies come from a related package, as its source says.
    Estimated,
    /// Only its name, and possibly its version, are known.
    Unmeasured,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct PackageRecord {
    pub name: String,
    pub version: String,
    /// Empty unless it was solved.
    pub build: String,
    /// The download size in bytes.
    pub size: Option<u64>,
    /// Package names, without virtual packages such as `__glibc`.
    pub depends: Vec<String>,
    /// The range that it requires of each of `depends`, by name, where that is stored.
    pub ranges: BTreeMap<String, String>,
    pub ecosystem: Ecosystem,
    pub evidence: PackageEvidence,
    /// Empty if it was solved, since its graph names the solver.
    pub source: String,
}

impl PackageRecord {
    pub fn unmeasured(name: &str, version: Option<&str>, source: &str) -> Self {
        Self {
            name: name.into(),
            version: version.unwrap_or(ANY_VERSION).into(),
            build: String::new(),
            size: None,
            depends: Vec::new(),
            ranges: BTreeMap::new(),
            ecosystem: Ecosystem::Conda,
            evidence: PackageEvidence::Unmeasured,
            source: source.into(),
        }
    }
}

/// A `PackageRecord` with an index into `RecordStore::strings` in place of each string.
#[derive(Debug, Serialize, Deserialize)]
struct InternedRecord {
    name: usize,
    version: usize,
    build: usize,
    size: Option<u64>,
    /// The name and range of each dependency.
    depends: Vec<(usize, usize)>,
    evidence: PackageEvidence,
    source: usize,
}

/// The records of all graphs. Each distinct string is stored once.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct RecordStore {
    strings: Vec<String>,
    records: Vec<InternedRecord>,
}

impl RecordStore {
    pub fn get_name(&self, index: usize) -> &str {
        &self.strings[self.records[index].name]
    }

    pub fn get_version(&self, index: usize) -> &str {
        &self.strings[self.records[index].version]
    }

    pub fn get_record(&self, index: usize) -> PackageRecord {
        let record = &self.records[index];
        let get_string = |index: &usize| self.strings[*index].clone();
        PackageRecord {
            name: get_string(&record.name),
            version: get_string(&record.version),
            build: get_string(&record.build),
            size: record.size,
            depends: record.depends.iter().map(|(name, _)| get_string(name)).collect(),
            ranges: record
                .depends
                .iter()
                .map(|it| (get_string(&it.0), get_string(&it.1)))
                .collect(),
            ecosystem: Ecosystem::Conda,
            evidence: record.evidence,
            source: get_string(&record.source),
        }
    }
}

#[derive(Default)]
pub(super) struct RecordStoreBuilder {
    store: RecordStore,
    string_indices: BTreeMap<String, usize>,
}

impl RecordStoreBuilder {
    /// Adds `record` and returns its index.
    pub fn add_record(&mut self, record: &PackageRecord) -> usize {
        let RecordStore { strings, records } = &mut self.store;
        let mut intern_string = |text: &String| {
            *self.string_indices.entry(text.clone()).or_insert_with(|| {
                strings.push(text.clone());
                strings.len() - 1
            })
        };
        records.push(InternedRecord {
            name: intern_string(&record.name),
            version: intern_string(&record.version),
            build: intern_string(&record.build),
            size: record.size,
            depends: (record.ranges.iter())
                .map(|(name, range)| (intern_string(name), intern_string(range)))
                .collect(),
            evidence: record.evidence,
            source: intern_string(&record.source),
        });
        records.len() - 1
    }

    /// Returns the names of the dependencies of the record at `index`.
    pub fn list_dependencies(&self, index: usize) -> impl Iterator<Item = &str> {
        let RecordStore { strings, records } = &self.store;
        records[index].depends.iter().map(|(name, _)| strings[*name].as_str())
    }

    pub fn build(self) -> RecordStore {
        self.store
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equal_strings_are_stored_once() {
        let first = PackageRecord::unmeasured("a", Some("1"), "recipe");
        let (depends, ranges) = (vec!["a".into()], [("a".into(), "1".into())].into());
        let second = PackageRecord { name: "b".into(), depends, ranges, ..first.clone() };
        let mut builder = RecordStoreBuilder::default();
        assert_eq!([&first, &second].map(|record| builder.add_record(record)), [0, 1]);
        let store = builder.build();
        assert_eq!(store.strings, ["a", "1", "", "recipe", "b"]);
        assert_eq!([store.get_record(0), store.get_record(1)], [first, second]);
    }
}
