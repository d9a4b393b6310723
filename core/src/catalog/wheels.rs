//! The releases of NVIDIA's `cuda-toolkit` wheel, which pins the component wheels to each other.

use serde::{Deserialize, Serialize};

use super::{
    Catalog,
    source::{TableReader, UnusedCell, ensure, parse_list},
    toolkits::ToolkitTables,
};
use crate::types::{CudaVersion, GlibcVersion, Host, PackageVersion, Platform, VersionRange};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ComponentRow {
    release: PackageVersion,
    extra: String,
    package: String,
    version: VersionRange,
    #[serde(rename = "source")]
    _source: UnusedCell,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct FloorRow {
    platform: Platform,
    /// A version, or `none`.
    glibc: String,
    #[serde(deserialize_with = "parse_list")]
    extras: Vec<String>,
    #[serde(deserialize_with = "parse_list")]
    releases: Vec<PackageVersion>,
    #[serde(rename = "source")]
    _source: UnusedCell,
}

/// What some extras require of one platform.
#[derive(Debug, Serialize, Deserialize)]
struct GlibcFloor {
    platform: Platform,
    /// `None` if a wheel is missing for every glibc.
    glibc: Option<GlibcVersion>,
    extras: Vec<String>,
}

/// A package that one extra of the `cuda-toolkit` wheel requires.
#[derive(Debug, Serialize, Deserialize)]
pub struct WheelComponent {
    pub extra: String,
    pub package: String,
    /// One version or, for nvJitLink, that version and any later.
    pub range: VersionRange,
    /// The version that NVIDIA released with this toolkit.
    pub version: PackageVersion,
    /// The extra exists for this package, rather than only depending on it.
    pub is_own: bool,
}

/// One release of the `cuda-toolkit` wheel.
#[derive(Debug, Serialize, Deserialize)]
pub struct WheelToolkit {
    pub release: PackageVersion,
    pub cuda: CudaVersion,
    pub components: Vec<WheelComponent>,
    floors: Vec<GlibcFloor>,
}

impl WheelToolkit {
    pub const PACKAGE: &str = "cuda-toolkit";
    /// The extra that installs the whole toolkit.
    pub const ALL_EXTRA: &str = "all";
    /// Matches every extra in the table of glibc floors.
    pub const ANY_EXTRA: &str = "*";

    /// Whether every package of `extra` has a wheel for `host`.
    pub fn is_installable(&self, host: Host, extra: &str) -> bool {
        !self.floors.iter().any(|floor| {
            floor.platform == host.platform
                && (floor.glibc.is_none() || host.lacks_glibc(floor.glibc))
                && floor.extras.iter().any(|it| it == Self::ANY_EXTRA || it == extra)
        })
    }

    /// Returns the packages that `extra` installs.
    pub fn list_components<'a>(&'a self, extra: &str) -> impl Iterator<Item = &'a WheelComponent> {
        self.components.iter().filter(move |component| component.extra == extra)
    }

    /// Returns `package` under the extra that exists for it.
    pub fn find_own_component(&self, package: &str) -> Option<&WheelComponent> {
        self.components.iter().find(|component| component.is_own && component.package == package)
    }

    fn from_rows(rows: &[ComponentRow], floors: &[FloorRow]) -> Option<Self> {
        let release = rows.first()?.release.clone();
        let count_packages = |extra: &str| rows.iter().filter(|row| row.extra == extra).count();
        let convert_component = |row: &ComponentRow| {
            // Of the extras that install a package, its own installs the fewest others.
            let same_package = rows.iter().filter(|other| other.package == row.package);
            let own = same_package.min_by_key(|other| count_packages(&other.extra))?;
            Some(WheelComponent {
                extra: row.extra.clone(),
                package: row.package.clone(),
                range: row.version.clone(),
                version: row.version.lower_bound()?,
                is_own: own.extra == row.extra,
            })
        };
        let convert_floor = |row: &FloorRow| GlibcFloor {
            platform: row.platform,
            glibc: row.glibc.parse().ok(),
            extras: row.extras.clone(),
        };
        let floors = floors.iter().filter(|floor| floor.releases.contains(&release));
        Some(Self {
            cuda: release.to_string().parse().ok()?,
            components: rows.iter().map(convert_component).collect::<Option<_>>()?,
            floors: floors.map(convert_floor).collect(),
            release,
        })
    }
}

pub(super) fn read_toolkits(reader: &mut TableReader, tables: &ToolkitTables) -> Vec<WheelToolkit> {
    let floors = reader.read_checked("wheels/floors.csv", |row: &FloorRow, _| {
        let is_valid = row.glibc == "none" || row.glibc.parse::<GlibcVersion>().is_ok();
        ensure(is_valid, "glibc must be a version or `none`")
    });
    let components = reader.read_checked("wheels/components.csv", |row: &ComponentRow, _| {
        let cuda = row.release.to_string().parse().map_err(|error| format!("release: {error}"))?;
        tables.check_reference(cuda)?;
        ensure(row.version.lower_bound().is_some(), "version has no lower bound")?;
        // A release without floors would seem to install everywhere.
        let has_floor = floors.iter().any(|floor| floor.releases.contains(&row.release));
        ensure(has_floor, "wheels/floors.csv lacks this release")
    });
    let releases = components.chunk_by(|a, b| a.release == b.release);
    releases.filter_map(|rows| WheelToolkit::from_rows(rows, &floors)).collect()
}

impl Catalog {
    /// Oldest first.
    pub fn wheel_toolkits(&self) -> &[WheelToolkit] {
        &self.base.wheel_toolkits
    }
}
