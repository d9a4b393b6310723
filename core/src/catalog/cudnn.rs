//! Which GPUs and drivers each cuDNN version supports, and which versions are published.

use serde::{Deserialize, Serialize};

use super::{
    Catalog, Evidence,
    source::{TableReader, UnusedCell, parse_list},
};
use crate::types::{
    ComputeCapability, CudaVersion, Ecosystem, GlibcVersion, Host, PackageVersion, Platform,
    VersionRange,
};

/// cuDNN versions with the same requirements.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CudnnSeries {
    pub versions: VersionRange,
    cuda: VersionRange,
    pub min_capability: ComputeCapability,
    /// A driver branch that second-hand sources say it needs.
    pub reported_branch: Option<u16>,
    pub source: String,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct CondaRow {
    cuda: VersionRange,
    #[serde(deserialize_with = "parse_list")]
    platforms: Vec<Platform>,
    glibc: Option<GlibcVersion>,
    evidence: Option<Evidence>,
    #[serde(deserialize_with = "parse_list")]
    versions: Vec<PackageVersion>,
    source: UnusedCell,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct WheelRow {
    package: String,
    #[serde(deserialize_with = "parse_list")]
    platforms: Vec<Platform>,
    glibc: Option<GlibcVersion>,
    #[serde(deserialize_with = "parse_list")]
    versions: Vec<PackageVersion>,
    source: UnusedCell,
}

/// One cuDNN version in an index.
#[derive(Clone, Copy, Debug)]
pub struct CudnnOffer<'a> {
    pub package: &'a str,
    pub version: &'a PackageVersion,
    /// Measured if the index listed it, documented if only a recipe did.
    pub evidence: Evidence,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct CudnnTables {
    series: Vec<CudnnSeries>,
    conda: Vec<CondaRow>,
    wheels: Vec<WheelRow>,
}

impl CudnnTables {
    pub fn read(reader: &mut TableReader) -> Self {
        Self {
            series: reader.read("nvidia/cudnn.csv"),
            conda: reader.read("installers/conda-cudnn.csv"),
            wheels: reader.read("wheels/cudnn.csv"),
        }
    }
}

impl Catalog {
    /// Returns the series that exist for toolkit `cuda`, oldest first.
    pub fn list_cudnn_series(&self, cuda: CudaVersion) -> impl Iterator<Item = &CudnnSeries> {
        let cuda = PackageVersion::from(cuda);
        self.base.cudnn.series.iter().filter(move |series| series.cuda.contains(&cuda))
    }

    /// Returns the cuDNN packages for toolkit `cuda` that install on `host`.
    pub fn list_cudnn_offers(
        &self,
        ecosystem: Ecosystem,
        host: Host,
        cuda: CudaVersion,
    ) -> Vec<CudnnOffer<'_>> {
        let installs = |platforms: &[Platform], glibc| {
            platforms.contains(&host.platform) && !host.lacks_glibc(glibc)
        };
        let CudnnTables { conda, wheels, .. } = &self.base.cudnn;
        let (version, suffix) = (PackageVersion::from(cuda), format!("-cu{}", cuda.major));
        let rows: Vec<_> = match ecosystem {
            Ecosystem::Conda => (conda.iter())
                .filter(|row| row.cuda.contains(&version) && installs(&row.platforms, row.glibc))
                .map(|row| ("cudnn", row.evidence.unwrap_or_default(), &row.versions))
                .collect(),
            Ecosystem::Pip => (wheels.iter())
                .filter(|row| row.package.ends_with(&suffix) && installs(&row.platforms, row.glibc))
                .map(|row| (row.package.as_str(), Evidence::Measured, &row.versions))
                .collect(),
        };
        let mut offers = Vec::new();
        for (package, evidence, versions) in rows {
            offers.extend(versions.iter().map(|version| CudnnOffer { package, version, evidence }));
        }
        offers
    }
}
