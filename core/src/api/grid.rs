//! A framework's builds as a table of versions against CUDA versions.

use std::sync::Arc;

use crate::{
    catalog::{Build, Catalog, Framework},
    input::{InstallRequest, Machine, PackageRequest},
    render::{GridSummary, Plan},
    resolve,
    types::{CudaVersion, Ecosystem, PackageVersion, Status, VersionPin},
};

#[derive(Clone, Debug, PartialEq)]
pub struct GridCell {
    pub framework: Arc<Framework>,
    pub version: PackageVersion,
    pub cuda: CudaVersion,
    pub is_installable: bool,
    /// With its libraries pinned as a plan would pin them.
    pub status: Status,
}

impl GridCell {
    /// Returns the value of `framework` that requests exactly this build.
    pub fn to_framework_value(&self) -> String {
        format!(
            "{}=={}+cu{}{}",
            self.framework.name, self.version, self.cuda.major, self.cuda.minor
        )
    }

    /// Returns this build's findings and, if it is usable, its command. Only the installer and the
    /// switches of `request` are used.
    pub fn plan(&self, catalog: &Catalog, machine: &Machine, request: &InstallRequest) -> Plan {
        let package = PackageRequest {
            version: Some(VersionPin::Series(self.version.clone())),
            cuda: Some(self.cuda.into()),
            ..PackageRequest::any(&self.framework)
        };
        super::plan(
            catalog,
            machine,
            &InstallRequest { toolkit: None, ..request.with_frameworks(&[&package]) },
        )
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct GridRow {
    pub version: PackageVersion,
    /// One for each column.
    pub cells: Vec<Option<GridCell>>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Grid {
    /// Newest first, as are the rows.
    pub columns: Vec<CudaVersion>,
    pub rows: Vec<GridRow>,
    pub summary: GridSummary,
}

impl Grid {
    /// Row by row, without the empty cells.
    pub fn cells(&self) -> impl Iterator<Item = &GridCell> {
        self.rows.iter().flat_map(|row| row.cells.iter().flatten())
    }
}

/// Returns the GPU builds of `framework` in `ecosystem` for the machine's platform.
pub fn build_grid(
    catalog: &Catalog,
    machine: &Machine,
    framework: &Arc<Framework>,
    ecosystem: Ecosystem,
) -> Grid {
    let builds = resolve::Resolver::new(catalog, machine)
        .list_candidate_builds(&PackageRequest::any(framework), ecosystem);
    let has_build = |cuda: &CudaVersion| builds.iter().any(|build| build.cuda == Some(*cuda));
    let columns: Vec<_> = catalog.list_toolkit_versions().rev().filter(has_build).collect();
    let build_row = |variants: &[&Build]| {
        let version = &variants[0].version;
        let build_cell = |&cuda: &CudaVersion| {
            let builds = variants.iter().filter(|build| build.cuda == Some(cuda));
            let checked =
                builds.map(|build| (resolve::get_pinned_status(catalog, machine, build), build));
            let (status, build) =
                checked.min_by_key(|(status, build)| (*status, build.channel_index))?;
            let (framework, version) = (framework.clone(), version.clone());
            Some(GridCell {
                framework,
                version,
                cuda,
                is_installable: build.is_installable(),
                status,
            })
        };
        GridRow { version: version.clone(), cells: columns.iter().map(build_cell).collect() }
    };
    let rows: Vec<_> = builds.chunk_by(|a, b| a.version == b.version).map(build_row).collect();
    let usable = || {
        rows.iter().flat_map(|row| row.cells.iter().flatten()).filter(|it| it.status.is_usable())
    };
    let newest = usable().find(|cell| cell.is_installable).or_else(|| usable().next());
    let summary = GridSummary {
        title: framework.title.clone(),
        ecosystem,
        platform: machine.platform,
        has_builds: !rows.is_empty(),
        newest_usable: newest.map(|cell| cell.version.clone()),
    };
    Grid { columns, rows, summary }
}
