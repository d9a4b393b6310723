//! The facts that every answer depends on, as an owned value.
//!
//! [`Catalog::compile`] validates the CSV tables of `data/` at build time. The result is encoded as
//! shards: the base shard, one for each framework, and one for each other use case. The binary
//! embeds them all, and the page fetches those that a question needs.

mod build_rows;
mod builds;
mod channels;
mod conda;
mod cudnn;
pub mod diagnosis;
mod drivers;
mod frameworks;
mod gpus;
pub mod graphs;
mod host_software;
mod issues;
pub mod redaction;
pub mod releases;
pub mod repository;
pub mod setup;
mod shard;
mod source;
mod toolkits;
mod verified;
mod wheels;

pub use builds::{Build, BuildId, Evidence, Installability, Jit, Libraries};
pub use channels::{Channel, PackageIndex};
pub use conda::CondaToolkit;
pub use cudnn::{CudnnOffer, CudnnSeries};
pub use drivers::{Branch, BranchKind, ForwardCompatibility, JetPackRelease, KernelModules};
pub use frameworks::{Companion, Framework, PackageShard};
pub use gpus::{Architecture, ResolvedGpu, split_node_driver};
pub use issues::KnownIssue;
use serde::{Deserialize, Serialize};
pub use shard::ShardError;
pub use source::{DataError, DataFiles};
pub use toolkits::{Release, Toolkit};
pub use verified::VerifiedInstall;
pub use wheels::{WheelComponent, WheelToolkit};

use self::{
    diagnosis::DiagnosisShard,
    graphs::GraphShard,
    redaction::RedactionShard,
    releases::ReleaseShard,
    repository::Repository,
    setup::SetupShard,
    shard::{AnyShard, Shard},
    source::TableReader,
};

use crate::types::Ecosystem;

/// The tables that every question needs. Their size does not depend on the number of builds.
#[derive(Debug, Serialize, Deserialize)]
struct BaseTables {
    date: String,
    toolkits: toolkits::ToolkitTables,
    drivers: drivers::DriverTables,
    gpus: gpus::GpuTables,
    host_software: host_software::HostSoftwareTables,
    cudnn: cudnn::CudnnTables,
    conda_toolkits: Vec<CondaToolkit>,
    wheel_toolkits: Vec<WheelToolkit>,
    channels: Vec<Channel>,
    frameworks: Vec<std::sync::Arc<Framework>>,
    /// The verified installs that hold no framework.
    verified: Vec<VerifiedInstall>,
    /// The id and TOML text of each bundled site profile.
    site_profiles: Vec<(String, String)>,
}

#[derive(Debug)]
pub struct Catalog {
    base: BaseTables,
    /// In the order of `frameworks`.
    packages: Vec<Shard<PackageShard>>,
    diagnosis: Shard<DiagnosisShard>,
    graphs: Shard<GraphShard>,
    redaction: Shard<RedactionShard>,
    releases: Shard<ReleaseShard>,
    setup: Shard<SetupShard>,
    wheel_repository: Shard<Repository>,
    conda_repository: Shard<Repository>,
}

impl Catalog {
    pub const BASE_SHARD: &str = "base";
    pub const DIAGNOSIS_SHARD: &str = "diagnosis";
    pub const GRAPH_SHARD: &str = "graphs";
    pub const REDACTION_SHARD: &str = "redaction";
    pub const RELEASE_SHARD: &str = "releases";
    pub const SETUP_SHARD: &str = "setup";
    pub const WHEEL_SHARD: &str = "wheels";
    pub const CONDA_SHARD: &str = "conda";

    /// Parses and validates `files`. A missing file is an empty table. The error lists every
    /// invalid row of the first stage that has one, since later stages refer to earlier ones.
    pub fn compile(files: &DataFiles) -> Result<Self, Vec<DataError>> {
        let reader = &mut TableReader::new(files);
        let drivers = drivers::DriverTables::read(reader);
        let toolkits = toolkits::ToolkitTables::read(reader, &drivers);
        let mut base = BaseTables {
            date: reader.read_text("DATE").trim().into(),
            gpus: gpus::GpuTables::read(reader),
            host_software: host_software::HostSoftwareTables::read(reader),
            cudnn: cudnn::CudnnTables::read(reader),
            conda_toolkits: conda::read_toolkits(reader, &toolkits),
            wheel_toolkits: wheels::read_toolkits(reader, &toolkits),
            channels: channels::read_channels(reader),
            frameworks: Vec::new(),
            verified: Vec::new(),
            site_profiles: reader.read_directory("sites", ".toml"),
            toolkits,
            drivers,
        };
        reader.take_errors()?;
        let packages = frameworks::read_packages(reader, &mut base);
        reader.take_errors()?;
        let catalog = Self::from_base(base);
        catalog.packages.iter().zip(packages).for_each(|(shard, package)| shard.set(package));
        catalog.diagnosis.set(DiagnosisShard::read(reader, &catalog));
        catalog.graphs.set(GraphShard::read(reader));
        catalog.releases.set(ReleaseShard::read(reader, &catalog));
        catalog.wheel_repository.set(Repository::read(reader, Ecosystem::Pip));
        catalog.conda_repository.set(Repository::read(reader, Ecosystem::Conda));
        catalog.setup.set(SetupShard::read(reader, &catalog));
        reader.take_errors()?;
        catalog.redaction.set(RedactionShard::read(reader, &catalog));
        reader.take_errors().map(|()| catalog)
    }

    /// Decodes the base shard. The other shards are added with [`Self::add_shard`].
    pub fn from_base_shard(bytes: &[u8]) -> Result<Self, ShardError> {
        shard::decode(Self::BASE_SHARD, bytes).map(Self::from_base)
    }

    fn from_base(base: BaseTables) -> Self {
        Self {
            packages: base.frameworks.iter().map(|it| Shard::new(it.shard_name())).collect(),
            diagnosis: Shard::new(Self::DIAGNOSIS_SHARD.into()),
            graphs: Shard::new(Self::GRAPH_SHARD.into()),
            redaction: Shard::new(Self::REDACTION_SHARD.into()),
            releases: Shard::new(Self::RELEASE_SHARD.into()),
            setup: Shard::new(Self::SETUP_SHARD.into()),
            wheel_repository: Shard::new(Self::WHEEL_SHARD.into()),
            conda_repository: Shard::new(Self::CONDA_SHARD.into()),
            base,
        }
    }

    /// Every shard but the base, without its type.
    fn list_shards(&self) -> impl Iterator<Item = &AnyShard> {
        let use_cases = [
            self.diagnosis.as_any(),
            self.graphs.as_any(),
            self.redaction.as_any(),
            self.releases.as_any(),
            self.setup.as_any(),
            self.wheel_repository.as_any(),
            self.conda_repository.as_any(),
        ];
        use_cases.into_iter().chain(self.packages.iter().map(Shard::as_any))
    }

    /// The names of all shards but the base.
    pub fn list_shard_names(&self) -> impl Iterator<Item = &str> {
        self.list_shards().map(AnyShard::name)
    }

    /// Whether the shard `name` was added or compiled.
    pub fn has_shard(&self, name: &str) -> bool {
        self.list_shards().any(|shard| shard.name() == name && shard.is_loaded())
    }

    /// Stores the encoded shard `name`, which is decoded on first use. A function that needs a
    /// shard panics without it.
    pub fn add_shard(
        &self,
        name: &str,
        bytes: impl Into<std::borrow::Cow<'static, [u8]>>,
    ) -> Result<(), ShardError> {
        let shard = self.list_shards().find(|shard| shard.name() == name);
        shard.ok_or_else(|| ShardError::UnknownName(name.into()))?.load(bytes.into());
        Ok(())
    }

    /// Returns the name and the bytes of every shard, the base first.
    pub fn encode_shards(&self) -> Vec<(String, Vec<u8>)> {
        let fixed = [
            (Self::BASE_SHARD.into(), shard::encode(&self.base)),
            self.diagnosis.encode(),
            self.graphs.encode(),
            self.redaction.encode(),
            self.releases.encode(),
            self.setup.encode(),
            self.wheel_repository.encode(),
            self.conda_repository.encode(),
        ];
        fixed.into_iter().chain(self.packages.iter().map(Shard::encode)).collect()
    }

    /// The day on which the tables were last checked against their sources.
    pub fn date(&self) -> &str {
        &self.base.date
    }

    /// The id and TOML text of each bundled site profile.
    pub fn site_profiles(&self) -> &[(String, String)] {
        &self.base.site_profiles
    }

    pub fn diagnosis_tables(&self) -> &DiagnosisShard {
        self.diagnosis.get()
    }

    pub fn graph_tables(&self) -> &GraphShard {
        self.graphs.get()
    }

    pub fn redaction_tables(&self) -> &RedactionShard {
        self.redaction.get()
    }

    pub fn release_tables(&self) -> &ReleaseShard {
        self.releases.get()
    }

    pub fn setup_tables(&self) -> &SetupShard {
        self.setup.get()
    }
}
