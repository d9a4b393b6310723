//! Collects the packages and graphs of a refresh, and writes their tables.

use std::{collections::BTreeMap, rc::Rc};

use anyhow::{Result, ensure};
use cudafit_core::{
    catalog::{graphs::GraphKey, repository::Condition},
    types::{CudaVersion, GlibcVersion, Platform},
};
use rattler_conda_version::Version;
use serde::{Deserialize, Serialize};

use super::{
    index::PackageSet,
    package::{Package, Spec},
};
use crate::support::{read_table, write_table};

const PACKAGE_TABLE: &str = "trees/conda.csv";
const GRAPH_TABLE: &str = "packages/graphs.csv";
const SOLUTION_TABLE: &str = "../core/tests/fixtures/packages/solutions.csv";

/// The oldest glibc that the catalog has builds for. A condition on it would always hold.
const OLDEST_GLIBC: GlibcVersion = GlibcVersion::new(2, 17);

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
struct PackageRow {
    name: String,
    version: String,
    build: String,
    files: String,
    depends: String,
    constrains: String,
    graphs: String,
    evidence: &'static str,
    source: String,
}

impl PackageRow {
    /// A search and a solve list the specs of one build in different orders, so the key of a measured
    /// build omits them.
    fn create_key(package: &Package) -> Self {
        let row = Self::new(package);
        match package.estimate_source {
            Some(_) => row,
            None => Self { depends: String::new(), constrains: String::new(), ..row },
        }
    }

    fn new(package: &Package) -> Self {
        let oldest_glibc = package.glibc.filter(|glibc| *glibc > OLDEST_GLIBC);
        let format_file = |platform| {
            let condition = Condition { platform, oldest_glibc, ..Condition::default() };
            format!("{}{condition}", package.size)
        };
        let files: Vec<_> = package.platforms.iter().map(|it| format_file(Some(*it))).collect();
        let join_specs =
            |specs: &[Rc<Spec>]| specs.iter().map(|it| &*it.text).collect::<Vec<_>>().join(";");
        Self {
            name: package.name.clone(),
            version: package.version_text.clone(),
            build: package.build.clone(),
            files: if files.is_empty() { format_file(None) } else { files.join(" ") },
            depends: join_specs(&package.depends),
            constrains: join_specs(&package.constrains),
            graphs: String::new(),
            evidence: if package.estimate_source.is_some() { "estimated" } else { "" },
            source: package.estimate_source.clone().unwrap_or_else(|| "micromamba".into()),
        }
    }
}

#[derive(Serialize)]
struct GraphRow {
    graph: GraphKey,
    platform: Platform,
    cuda: CudaVersion,
    /// The requirements of a plan.
    specs: String,
    solved: &'static str,
    source: String,
}

/// The solver's own answer for one tree, as `name:size` items.
#[derive(Serialize, Deserialize)]
struct SolutionRow {
    platform: Platform,
    tree: String,
    packages: String,
}

/// What identifies a graph, and whether micromamba solved it.
pub struct GraphHeader {
    pub key: GraphKey,
    pub platform: Platform,
    pub cuda: CudaVersion,
    pub is_solved: bool,
}

/// A package, with the keys of the graphs that contain it on each platform.
type PackageEntry = (Rc<Package>, BTreeMap<Platform, Vec<String>>);

pub struct Store {
    /// The `source` of each graph.
    solver_source: String,
    packages: BTreeMap<PackageRow, PackageEntry>,
    graphs: Vec<GraphRow>,
    solutions: Vec<SolutionRow>,
}

impl Store {
    pub fn new(solver_source: String) -> Self {
        let (packages, graphs, solutions) = Default::default();
        Self { solver_source, packages, graphs, solutions }
    }

    pub fn add_packages(&mut self, packages: &PackageSet) {
        packages.values().for_each(|package| _ = self.add_package(package));
    }

    fn add_package(&mut self, package: &Rc<Package>) -> &mut PackageEntry {
        let entry = self.packages.entry(PackageRow::create_key(package));
        entry.or_insert_with(|| (Rc::clone(package), BTreeMap::new()))
    }

    pub fn add_graph(&mut self, header: GraphHeader, packages: &PackageSet) {
        for package in packages.values() {
            let keys = self.add_package(package).1.entry(header.platform).or_default();
            keys.push(header.key.to_string());
        }
        self.add_plan(header, &[]);
    }

    /// A plan has no stored packages: its tree is assembled from `specs`.
    pub fn add_plan(&mut self, header: GraphHeader, specs: &[String]) {
        let GraphHeader { key: graph, platform, cuda, is_solved } = header;
        let (solved, source) = (if is_solved { "yes" } else { "" }, self.solver_source.clone());
        let specs = specs.join(" ");
        self.graphs.push(GraphRow { graph, platform, cuda, specs, solved, source });
    }

    /// Records `solution` as the packages that `cudafit tree` must give for the spec `tree`.
    pub fn add_solution(&mut self, platform: Platform, tree: &str, solution: &PackageSet) {
        for package in solution.values() {
            // The order of dependencies in a solve is the order in which the solver visits them.
            self.add_package(package).0 = Rc::clone(package);
        }
        let items: Vec<_> =
            solution.values().map(|it| format!("{}:{}", it.name, it.size)).collect();
        self.solutions.push(SolutionRow { platform, tree: tree.into(), packages: items.join(" ") });
    }

    /// Fails if the stored tables have more solutions, as they do after a refresh against a more
    /// complete index.
    pub fn check_coverage(&self) -> Result<()> {
        let (old_count, new_count) =
            (read_table::<SolutionRow>(SOLUTION_TABLE)?.len(), self.solutions.len());
        ensure!(
            new_count >= old_count,
            "this index solves {new_count} trees and the stored tables have {old_count}: \
             pass --force to replace them"
        );
        Ok(())
    }

    pub fn write_tables(mut self) -> Result<()> {
        self.graphs.sort_by_cached_key(|GraphRow { graph, platform, .. }| {
            let version = graph.version.parse::<Version>().ok();
            (*platform, graph.is_plan(), graph.name.clone(), version, graph.variant.clone())
        });
        self.solutions.sort_by(|a, b| (a.platform, &a.tree).cmp(&(b.platform, &b.tree)));
        let mut entries: Vec<_> = self.packages.into_iter().collect();
        entries.sort_by_cached_key(|(row, (it, _))| (row.name.clone(), it.get_preference_key()));
        let rows: Vec<_> = (entries.into_iter())
            .map(|(_, (package, keys))| PackageRow {
                graphs: format_keys(&package, &keys),
                ..PackageRow::new(&package)
            })
            .collect();
        let estimate_count = rows.iter().filter(|row| !row.evidence.is_empty()).count();
        eprintln!("Writing {} packages, of which {estimate_count} are estimated", rows.len());
        write_table(PACKAGE_TABLE, &rows)?;
        write_table(GRAPH_TABLE, &self.graphs)?;
        write_table(SOLUTION_TABLE, &self.solutions)
    }
}

/// Lists the keys of each platform after `PLATFORM:`, which a build for one platform omits.
fn format_keys(package: &Package, keys: &BTreeMap<Platform, Vec<String>>) -> String {
    let format_platform = |(platform, keys): (&Platform, &Vec<String>)| match package.platforms[..]
    {
        [_] => keys.join(" "),
        _ => format!("{platform}: {}", keys.join(" ")),
    };
    keys.iter().map(format_platform).collect::<Vec<_>>().join(" ")
}
