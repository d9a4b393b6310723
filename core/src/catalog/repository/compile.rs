//! Builds a repository from its table.

use std::collections::BTreeMap;

use super::{
    Dependency, Repository, StoredPackage, StoredRelease,
    rows::{ParsedDependency, Release, Row},
};
use crate::catalog::source::{Located, TableReader, ensure};

/// The releases of one package, each with its parsed version.
type Releases<V> = Vec<(V, StoredRelease)>;

struct RepositoryBuilder<'a, R: Row> {
    packages: BTreeMap<String, Releases<R::Version>>,
    /// Each distinct dependency, and whether it is only a constraint.
    dependencies: Vec<(ParsedDependency<R::Version>, bool)>,
    dependency_indices: BTreeMap<(&'a str, bool), usize>,
    estimate_sources: Vec<String>,
}

pub(super) fn read_repository<R: Row>(reader: &mut TableReader) -> Repository {
    let rows = reader.read_located::<R>(R::PATH);
    let (packages, dependencies, dependency_indices, estimate_sources) = Default::default();
    let mut builder =
        RepositoryBuilder::<R> { packages, dependencies, dependency_indices, estimate_sources };
    for Located { row, line, .. } in &rows {
        if let Err(message) = builder.add_release(row.as_release()) {
            reader.report(R::PATH, *line, message);
        }
    }
    builder.build()
}

impl<'a, R: Row> RepositoryBuilder<'a, R> {
    fn add_release(&mut self, release: Release<'a>) -> Result<(), String> {
        let version = release.version.parse().map_err(|error| format!("version: {error}"))?;
        let files = release.parse_files()?;
        ensure(!files.is_empty(), "files is empty")?;
        let dependency_indices = release.dependencies.iter().map(|it| self.intern_dependency(*it));
        let stored = StoredRelease {
            version: release.version.into(),
            build: release.build.into(),
            files,
            dependency_indices: dependency_indices.collect::<Result<_, _>>()?,
            estimate_source_index: release.estimate_source.map(|it| self.intern_source(it)),
        };
        self.packages.entry(release.name.into()).or_default().push((version, stored));
        Ok(())
    }

    fn intern_dependency(&mut self, key: (&'a str, bool)) -> Result<usize, String> {
        if let Some(index) = self.dependency_indices.get(&key) {
            return Ok(*index);
        }
        let dependency = R::parse_dependency(key.0)?;
        ensure(!dependency.name.starts_with("__"), "a virtual package belongs in a condition")?;
        self.packages.entry(dependency.name.clone()).or_default();
        self.dependency_indices.insert(key, self.dependencies.len());
        self.dependencies.push((dependency, key.1));
        Ok(self.dependencies.len() - 1)
    }

    fn intern_source(&mut self, source: &str) -> usize {
        self.estimate_sources.iter().position(|it| it == source).unwrap_or_else(|| {
            self.estimate_sources.push(source.into());
            self.estimate_sources.len() - 1
        })
    }

    fn build(self) -> Repository {
        let Self { packages, dependencies, estimate_sources, .. } = self;
        let names: Vec<_> = packages.keys().collect();
        let compile_dependency = |(dependency, is_constraint): (ParsedDependency<_>, bool)| {
            let ParsedDependency { name, extras, range_text, condition, allows } = dependency;
            let allowed: Vec<_> = (packages[&name].iter().enumerate())
                .filter(|(_, (version, release))| allows(version, &release.build))
                .map(|(index, _)| index)
                .collect();
            let runs = allowed.chunk_by(|a, b| a + 1 == *b);
            Dependency {
                package_index: names.partition_point(|other| **other < name),
                extras,
                range_text,
                allowed_runs: runs.map(|run| (run[0], run[run.len() - 1])).collect(),
                condition,
                is_constraint,
            }
        };
        let dependencies = dependencies.into_iter().map(compile_dependency).collect();
        let compile_package = |(name, releases): (String, Releases<_>)| StoredPackage {
            name,
            releases: releases.into_iter().map(|(_, release)| release).collect(),
        };
        let packages = packages.into_iter().map(compile_package).collect();
        Repository { packages, dependencies, estimate_sources }
    }
}
