//! Small inline catalogs for unit tests.

pub mod setup;

use crate::{
    catalog::{Build, Catalog, DataError, DataFiles},
    input::{InstallRequest, Machine, Query},
    types::{Finding, Status},
};

/// Abridged from NVIDIA's tables: three toolkits and their drivers, and a GPU of four generations.
const BASE_TABLES: [(&str, &str); 11] = [
    (
        "nvidia/toolkits.csv",
        "version,targets,linux_driver,windows_driver,gcc_min,gcc_max,msvc_min,msvc_max,glibc,glibc_max
         12.2,sm_60 sm_70 sm_80 sm_86 sm_87 sm_90,535.54.03,536.25,6,12,1910,1939,,2.40
         12.8,sm_60 sm_70 sm_80 sm_86 sm_87 sm_90 sm_120,570.26,570.65,6,14,1910,1949,2.28,2.40
         13.0,sm_80 sm_86 sm_87 sm_90 sm_120,580,580,6,15,1920,1949,2.28,2.41",
    ),
    (
        "nvidia/drivers.csv",
        "branch,cuda,oldest_capability
         470,11.4,3.0
         525,12.0,5.0
         535,12.2,5.0
         570,12.8,5.0
         580,13.0,5.0
         590,13.1,7.5",
    ),
    (
        "nvidia/minor-compatibility.csv",
        "major,linux_driver,windows_driver
         12,525.60.13,528.33
         13,580,580",
    ),
    ("nvidia/forward-compatibility.csv", "cuda,branches\n13.0,535 570"),
    ("nvidia/jetpack.csv", "version,l4t,cuda,upgrades,capabilities\n6.0,36.3,12.2,12.8,8.7"),
    (
        "gpus/architectures.csv",
        "capability,architecture,chips,tegra
         7.0,Volta,GV100,
         8.0,Ampere,GA100,
         8.6,Ampere,GA102,
         8.7,Ampere,GA10B,yes
         12.0,Blackwell,GB202,",
    ),
    (
        "gpus/gpus.csv",
        "name,chip,class,arm_host
         Tesla V100,GV100,data-centre,
         A100,GA100,data-centre,
         Jetson Orin,GA10B,jetson,yes
         GeForce RTX 5090,GB202,geforce,",
    ),
    (
        "builds/channels.csv",
        "id,ecosystem,title,names,default,index_name,index_url
         pypi,pip,PyPI,pip,yes,,
         extra,pip,example.org,,,extra-{variant},https://example.org/{variant}
         conda-forge,conda,conda-forge,conda-forge,yes,,",
    ),
    (
        "installers/conda-toolkits.csv",
        "cuda,package,platforms
         12.2,cuda-toolkit,linux-64
         12.8,cuda-toolkit,linux-64
         13.0,cuda-toolkit,linux-64",
    ),
    ("installers/pythons.csv", "versions\n3.10 3.11 3.12 3.13"),
    ("builds/frameworks.csv", "name,title,packages,check"),
];

pub struct CatalogBuilder {
    files: DataFiles,
}

impl CatalogBuilder {
    /// Starts with `BASE_TABLES`, which hold no framework.
    pub fn new() -> Self {
        let empty = Self { files: DataFiles::default() };
        BASE_TABLES.into_iter().fold(empty, |builder, (path, csv)| builder.with_table(path, csv))
    }

    /// Sets the table `path` to `csv`, without its indentation and with a `source` column added.
    pub fn with_table(mut self, path: &str, csv: &str) -> Self {
        let sources = ["source"].into_iter().chain(std::iter::repeat("test"));
        let lines =
            csv.lines().zip(sources).map(|(line, source)| format!("{},{source}\n", line.trim()));
        self.files.insert(path, lines.collect());
        self
    }

    /// Adds the framework `name` with the table `builds`.
    pub fn with_framework(mut self, name: &str, builds: &str) -> Self {
        let frameworks = self.files.get("builds/frameworks.csv").unwrap_or_default();
        let frameworks = format!("{frameworks}{name},{name},{name},import {name},test\n");
        self.files.insert("builds/frameworks.csv", frameworks);
        self.with_table(&format!("builds/documented/{name}.csv"), builds)
    }

    pub fn try_build(&self) -> Result<Catalog, Vec<DataError>> {
        Catalog::compile(&self.files)
    }

    pub fn build(&self) -> Catalog {
        self.try_build().unwrap_or_else(|errors| panic!("{errors:#?}"))
    }
}

pub fn parse_machine(catalog: &Catalog, query: &str) -> Machine {
    Machine::from_query(catalog, &Query::parse(query)).unwrap()
}

pub fn parse_request(catalog: &Catalog, query: &str) -> InstallRequest {
    InstallRequest::from_query(catalog, &Query::parse(query)).unwrap()
}

/// Returns the newest build of the catalog's first framework.
pub fn get_first_build(catalog: &Catalog) -> &Build {
    &catalog.get_builds(&catalog.frameworks()[0])[0]
}

/// Returns `status id` for each finding that is not a note, separated by commas.
pub fn format_problems<'a>(findings: impl IntoIterator<Item = &'a Finding>) -> String {
    let problems = findings.into_iter().filter(|finding| finding.status != Status::Works);
    problems.map(|it| format!("{} {}", it.status, it.cause())).collect::<Vec<_>>().join(", ")
}
