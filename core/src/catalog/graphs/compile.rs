//! Builds each graph from the rows of the conda package table that name it.

use std::{collections::BTreeMap, sync::Arc};

use serde::Deserialize;

use super::{
    Descriptions, Graph, GraphKey, PLATFORMS, PackageEvidence, PackageGroup, PackageRecord,
    records::{RecordStore, RecordStoreBuilder},
};
use crate::{
    catalog::{
        repository::Condition,
        source::{TableReader, ensure, parse_flag, parse_list},
    },
    types::{CudaVersion, Platform, Requirement},
};

const GRAPH_TABLE: &str = "packages/graphs.csv";
const PACKAGE_TABLE: &str = "trees/conda.csv";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct GraphRow {
    #[serde(rename = "graph")]
    key: GraphKey,
    platform: Platform,
    cuda: CudaVersion,
    /// The requirements of a plan.
    #[serde(default, deserialize_with = "parse_list")]
    specs: Vec<Requirement>,
    #[serde(rename = "solved", default, deserialize_with = "parse_flag")]
    is_solved: bool,
    source: String,
}

/// The columns that graphs use. The repository reads and validates the whole row.
#[derive(Deserialize)]
struct PackageRow {
    name: String,
    version: String,
    build: String,
    files: String,
    depends: String,
    /// The keys of the graphs that contain the package. They are of the platform of its first file,
    /// until an item `PLATFORM:` names another.
    #[serde(default)]
    graphs: String,
    evidence: String,
    source: String,
}

impl PackageRow {
    /// Returns the record, and the platform of its first file.
    fn to_record(&self) -> Result<(PackageRecord, Option<Platform>), String> {
        let file = self.files.split(' ').next().unwrap_or_default();
        let (size, condition) = file.split_once(';').unwrap_or((file, ""));
        let condition = condition.parse::<Condition>().map_err(|error| error.to_string())?;
        let mut ranges = BTreeMap::<String, String>::new();
        for dependency in self.depends.split_terminator(';') {
            let (name, text) = dependency.split_once(' ').unwrap_or((dependency, ""));
            let range = ranges.entry(name.into()).or_default();
            *range += if range.is_empty() || text.is_empty() { "" } else { ", " };
            *range += text;
        }
        let (evidence, source) = match self.evidence.as_str() {
            "estimated" => (PackageEvidence::Estimated, self.source.as_str()),
            _ => (PackageEvidence::Solved, ""),
        };
        let record = PackageRecord {
            build: self.build.clone(),
            size: size.parse().ok(),
            depends: ranges.keys().cloned().collect(),
            ranges,
            evidence,
            ..PackageRecord::unmeasured(&self.name, Some(&self.version), source)
        };
        Ok((record, condition.platform))
    }
}

struct GraphBuilder {
    row: GraphRow,
    /// The index of each package's record, by name.
    record_indices: BTreeMap<String, usize>,
    measured_count: usize,
}

pub(super) fn read_graphs(
    reader: &mut TableReader,
    descriptions: &Descriptions,
) -> (Vec<Arc<Graph>>, RecordStore) {
    let rows = reader.read_checked(GRAPH_TABLE, |row: &GraphRow, _| {
        ensure(row.key.is_plan() != row.specs.is_empty(), "a plan, and only a plan, has specs")?;
        ensure(
            PLATFORMS.contains(&row.platform),
            "conda-forge has no CUDA packages for this platform",
        )
    });
    let create_builder = |row: GraphRow| {
        let key = (row.platform, row.key.to_string());
        (key, GraphBuilder { row, record_indices: BTreeMap::new(), measured_count: 0 })
    };
    let mut builders: BTreeMap<_, _> = rows.into_iter().map(create_builder).collect();
    let mut records = RecordStoreBuilder::default();
    reader.read_checked(PACKAGE_TABLE, |row: &PackageRow, _| {
        if row.graphs.is_empty() {
            return Ok(());
        }
        let (record, mut platform) = row.to_record()?;
        let is_cuda =
            || descriptions.find(&row.name).is_some_and(|it| it.group < PackageGroup::Standalone);
        let is_measured_cuda = record.evidence == PackageEvidence::Solved && is_cuda();
        let record_index = records.add_record(&record);
        for item in row.graphs.split(' ') {
            if let Some(name) = item.strip_suffix(':') {
                platform = name.parse().ok();
                continue;
            }
            let builder = platform.and_then(|it| builders.get_mut(&(it, item.to_owned())));
            let builder = builder.ok_or_else(|| format!("{GRAPH_TABLE} lacks the graph {item}"))?;
            if builder.record_indices.insert(row.name.clone(), record_index).is_some() {
                return Err(format!("the graph {item} contains {} twice", row.name));
            }
            builder.measured_count += usize::from(is_measured_cuda);
        }
        Ok(())
    });
    let graphs = builders.into_values().map(|it| Arc::new(it.build(descriptions, &mut records)));
    (graphs.collect(), records.build())
}

impl GraphBuilder {
    /// A dependency or a standalone package that no row supplies is unmeasured.
    fn build(mut self, descriptions: &Descriptions, records: &mut RecordStoreBuilder) -> Graph {
        let GraphRow { key, platform, cuda, specs, is_solved, source } = self.row;
        let standalone = descriptions.list_members(PackageGroup::Standalone, platform);
        let standalone = standalone.filter(|_| key.is_release()).map(|it| it.name());
        let dependencies =
            self.record_indices.values().flat_map(|it| records.list_dependencies(*it));
        let missing: Vec<_> = (dependencies.chain(standalone))
            .filter(|name| !self.record_indices.contains_key(*name))
            .map(|name| PackageRecord::unmeasured(name, None, ""))
            .collect();
        for record in missing {
            self.record_indices.insert(record.name.clone(), records.add_record(&record));
        }
        Graph {
            key,
            platform,
            cuda,
            is_solved,
            measured_count: self.measured_count,
            plan_requirements: specs,
            source,
            record_indices: self.record_indices.into_values().collect(),
        }
    }
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;
    use crate::test_support::CatalogBuilder;

    const HEADER: &str = "name,version,build,files,depends,constrains,graphs,evidence";

    fn create_builder() -> CatalogBuilder {
        let descriptions = "names,group,platforms,summary
            cuda-toolkit,meta,,All.
            libcublas nvrtc,libraries,,A library.
            nccl,outside,linux-64,Collectives.";
        let graphs = "graph,platform,cuda\n12.8.0,linux-64,12.8\n12.8.0,win-64,12.8";
        let packages = format!(
            "{HEADER}
            cuda-toolkit,12.8.0,0,1,libcublas 12.8.*,,linux-64: 12.8.0 win-64: 12.8.0,
            libcublas,12.8.3,h0,100;linux-64,,,12.8.0,
            libcublas,12.8.3,,90;win-64,nvrtc,,12.8.0,estimated
            libcublas,12.0.1,h0,50;linux-64,,,,"
        );
        CatalogBuilder::new()
            .with_table("packages/descriptions.csv", descriptions)
            .with_table(GRAPH_TABLE, graphs)
            .with_table(PACKAGE_TABLE, &packages)
    }

    #[rstest]
    #[case::linux(0, 2, "cuda-toolkit 1 Solved, libcublas 100 Solved, nccl 0 Unmeasured")]
    #[case::windows(1, 1, "cuda-toolkit 1 Solved, libcublas 90 Estimated, nvrtc 0 Unmeasured")]
    fn graph_has_the_rows_that_name_it(
        #[case] index: usize,
        #[case] measured_count: usize,
        #[case] expected: &str,
    ) {
        let catalog = create_builder().build();
        let tables = catalog.graph_tables();
        let packages = tables.list_packages(&tables.graphs[index]);
        let format_package =
            |it: &PackageRecord| format!("{} {} {:?}", it.name, it.size.unwrap_or(0), it.evidence);
        assert_eq!(packages.iter().map(format_package).collect::<Vec<_>>().join(", "), expected);
        assert_eq!(packages[0].ranges["libcublas"], "12.8.*");
        assert_eq!(tables.graphs[index].measured_count, measured_count);
    }

    #[rstest]
    #[case(PACKAGE_TABLE, &format!("{HEADER}\na,1,0,1;win-64,,,9.9,"), "lacks the graph 9.9")]
    #[case(PACKAGE_TABLE, &format!("{HEADER}\na,1,0,1,,,12.8.0,"), "lacks the graph 12.8.0")]
    #[case(PACKAGE_TABLE, &format!("{HEADER}\na,1,0,1;win-64,,,12.8.0 12.8.0,"), "a twice")]
    #[case(GRAPH_TABLE, "graph,platform,cuda\n12.8.0,macos,12.8", "this platform")]
    #[case(GRAPH_TABLE, "graph,platform,cuda\na=1=b,linux-64,12.8", "has specs")]
    #[case(GRAPH_TABLE, "graph,platform,cuda\na=b=c=d,linux-64,12.8", "NAME=VERSION")]
    #[case("packages/recipes.csv", "release,package,members\n1,a,b", "lacks b")]
    #[case(
        "packages/recipes.csv",
        "release,package,members\n1,a,cuda-toolkit",
        "must have a recipe"
    )]
    #[case("packages/recipes.csv", "release,package,platform,members\n1,a,,", "unknown field")]
    #[case("packages/descriptions.csv", "names,group,summary\na,misc,A.", "unknown variant")]
    #[case("packages/descriptions.csv", "names,group,summary\n,meta,A.", "names is empty")]
    #[case("packages/explanations.csv", "title,packages,text\nA,,", "text is empty")]
    #[case("packages/needs.csv", "id,heading,title,packages\na,A,A,b", "lacks b")]
    #[case("packages/needs.csv", "id,heading,title,packages\na,A,A,nccl\na,A,A,nccl", "this id")]
    fn invalid_row_is_rejected(#[case] path: &str, #[case] csv: &str, #[case] expected: &str) {
        let errors = create_builder().with_table(path, csv).try_build().unwrap_err();
        assert!(errors.iter().any(|error| error.message.contains(expected)), "{errors:#?}");
    }
}
