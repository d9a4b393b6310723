//! Merges the three layers of a framework's build tables, and validates the result.

use std::{cmp::Reverse, collections::BTreeMap};

use serde::Deserialize;

use super::{
    BaseTables, Build, BuildId, Evidence, Framework, Installability, Jit, Libraries,
    source::{Located, TableReader, ensure, parse_list},
};
use crate::types::{
    ComputeCapability, CudaVersion, DriverVersion, GlibcVersion, PackageVersion, Platform,
    PythonRange, PythonVersion, Requirement, Target, VersionRange,
};

/// The directories of `data/builds/`. A filled cell of a later one overrides an earlier one's.
pub(super) const LAYERS: [&str; 3] = ["documented", "measured", "corrections"];

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Flag {
    Yes,
    No,
}

/// A row of one layer. The first four columns are the key, and any other can be empty or absent.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct BuildRow {
    #[serde(rename = "version", deserialize_with = "parse_list")]
    versions: Vec<PackageVersion>,
    variant: String,
    platform: Platform,
    channel: String,
    default: Option<Flag>,
    installable: Option<Installability>,
    cuda: Option<CudaVersion>,
    runtime: Option<VersionRange>,
    /// A list of targets, or `none`.
    targets: Option<String>,
    min_capability: Option<ComputeCapability>,
    jit: Option<Jit>,
    libraries: Option<Libraries>,
    cudnn: Option<VersionRange>,
    #[serde(default, deserialize_with = "parse_list")]
    python: Vec<PythonVersion>,
    glibc: Option<GlibcVersion>,
    min_driver: Option<DriverVersion>,
    /// Only the published tables use it.
    #[serde(rename = "size")]
    _size: Option<u64>,
    /// A list of requirements, with `{version}`.
    install: Option<String>,
    #[serde(default, deserialize_with = "parse_list")]
    requires: Vec<Requirement>,
    evidence: Option<Evidence>,
    note: Option<String>,
    source: String,
}

/// The rows of one build, in the order of `LAYERS`.
struct Layers<'a>(Vec<&'a Located<BuildRow>>);

impl<'a> Layers<'a> {
    /// Returns the value from the last row that fills a column.
    fn get<T>(&self, get_cell: impl Fn(&'a BuildRow) -> Option<T>) -> Option<T> {
        self.0.iter().rev().find_map(|located| get_cell(&located.row))
    }

    /// Returns the last row that `is_filled`, or else the first.
    fn find_row(&self, is_filled: impl Fn(&BuildRow) -> bool) -> &'a BuildRow {
        &self.0.iter().rfind(|located| is_filled(&located.row)).unwrap_or(&self.0[0]).row
    }

    fn merge(
        &self,
        base: &BaseTables,
        framework: &Framework,
        build_index: usize,
        version: &PackageVersion,
    ) -> Result<Build, String> {
        let key = &self.0[0].row;
        let channel_index = (base.channels.iter().position(|channel| channel.id == key.channel))
            .ok_or_else(|| format!("builds/channels.csv lacks `{}`", key.channel))?;
        let libraries = self.get(|row| row.libraries).ok_or("libraries is empty")?;
        let cuda = self.get(|row| row.cuda);
        let targets_row = self.find_row(|row| row.targets.is_some());
        let install_row = self.find_row(|row| row.install.is_some());
        let install = install_row.install.as_deref().unwrap_or_default();
        let install: Vec<Requirement> =
            parse_items("install", &install.replace("{version}", &version.to_string()))?;
        let requires_row = self.find_row(|row| !row.requires.is_empty());
        let upper_bounds: Vec<_> =
            install.iter().filter(|it| it.range.as_str().contains('<')).collect();
        let runtime = self.get(|row| row.runtime.as_ref());
        Ok(Build {
            id: BuildId { framework_index: framework.index, build_index },
            framework: framework.name.clone(),
            framework_title: framework.title.clone(),
            version: version.clone(),
            variant: key.variant.clone(),
            platform: key.platform,
            channel_index,
            ecosystem: base.channels[channel_index].ecosystem,
            is_default: self.get(|row| row.default) == Some(Flag::Yes),
            installability: self.get(|row| row.installable).unwrap_or_default(),
            cuda,
            toolkits: cuda.map_or_default(|cuda| list_toolkits(base, cuda, libraries, runtime)),
            targets: targets_row.targets.as_deref().map(parse_targets).transpose()?,
            min_capability: self.get(|row| row.min_capability),
            jit: self.get(|row| row.jit).unwrap_or_default(),
            libraries,
            cudnn: self.get(|row| row.cudnn.clone()),
            python: self.get(|row| PythonRange::from_bounds(&row.python)),
            glibc: self.get(|row| row.glibc),
            min_driver: self.get(|row| row.min_driver),
            requires: add_upper_bounds(requires_row.requires.clone(), &upper_bounds),
            evidence: targets_row.evidence.unwrap_or_default(),
            note: self.get(|row| row.note.clone()).unwrap_or_default(),
            source: targets_row.source.clone(),
            requires_source: if upper_bounds.is_empty() { requires_row } else { install_row }
                .source
                .clone(),
            install,
        })
    }
}

fn parse_items<T: std::str::FromStr<Err: std::fmt::Display>>(
    column: &str,
    cell: &str,
) -> Result<Vec<T>, String> {
    let parse_item =
        |item: &str| item.parse().map_err(|error| format!("{column}: `{item}`: {error}"));
    cell.split_ascii_whitespace().map(parse_item).collect()
}

fn parse_targets(cell: &str) -> Result<Vec<Target>, String> {
    if cell == "none" { Ok(Vec::new()) } else { parse_items("targets", cell) }
}

/// Returns the toolkits within `runtime`. By default those are `cuda` and, from 11 on, the later
/// ones of the same major.
fn list_toolkits(
    base: &BaseTables,
    cuda: CudaVersion,
    libraries: Libraries,
    runtime: Option<&VersionRange>,
) -> Vec<CudaVersion> {
    if matches!(libraries, Libraries::Own | Libraries::None) {
        return vec![cuda];
    }
    let is_compatible = |other: &CudaVersion| match runtime {
        Some(range) => range.contains(&(*other).into()),
        None => *other == cuda || (cuda.major >= 11 && other.major == cuda.major && *other > cuda),
    };
    base.toolkits.toolkits.iter().map(|toolkit| toolkit.version).filter(is_compatible).collect()
}

/// Appends each of `upper_bounds` that `requires` does not already imply.
fn add_upper_bounds(
    mut requires: Vec<Requirement>,
    upper_bounds: &[&Requirement],
) -> Vec<Requirement> {
    for bound in upper_bounds {
        if !requires.iter().any(|it| it.name == bound.name && it.range.is_subset_of(&bound.range)) {
            requires.push((*bound).clone());
        }
    }
    requires
}

fn validate(base: &BaseTables, build: &Build, earlier: &[Build]) -> Result<(), String> {
    ensure(!build.variant.is_empty(), "variant is empty")?;
    let has_packages = !matches!(build.platform, Platform::Wsl | Platform::MacOs);
    ensure(has_packages, "builds are for Linux or Windows")?;
    let is_other_default = |other: &Build| {
        other.is_default
            && (&other.version, other.platform, other.channel_index)
                == (&build.version, build.platform, build.channel_index)
    };
    let has_two_defaults = build.is_default && earlier.iter().any(is_other_default);
    ensure(!has_two_defaults, "two builds of this version are the default")?;
    let Some(cuda) = build.cuda else {
        return ensure(build.variant == "cpu", "only the variant `cpu` may leave cuda empty");
    };
    base.toolkits.check_reference(cuda)?;
    let is_planned = build.is_installable() && !base.channels[build.channel_index].is_discontinued;
    ensure(!is_planned || !build.install.is_empty(), "an installable build needs install specs")?;
    ensure(!build.toolkits.is_empty(), "runtime holds no toolkit")
}

/// Returns the builds of `framework`, newest version first.
pub(super) fn read_builds(
    reader: &mut TableReader,
    base: &BaseTables,
    framework: &Framework,
) -> Vec<Build> {
    let read_layer = |layer| reader.read_located(&format!("builds/{layer}/{}.csv", framework.name));
    let rows: Vec<Located<BuildRow>> = LAYERS.into_iter().flat_map(read_layer).collect();
    let mut by_key = BTreeMap::<_, Layers>::new();
    for located in &rows {
        let BuildRow { versions, variant, platform, channel, .. } = &located.row;
        for version in versions {
            let key = Reverse((version, variant, platform.name(), channel));
            by_key.entry(key).or_insert_with(|| Layers(Vec::new())).0.push(located);
        }
    }
    let mut builds = Vec::new();
    for (Reverse((version, ..)), layers) in by_key {
        let merged = layers.merge(base, framework, builds.len(), version);
        match merged.and_then(|build| validate(base, &build, &builds).map(|()| build)) {
            Ok(build) => builds.push(build),
            Err(message) => {
                let Located { path, line, .. } = layers.0[layers.0.len() - 1];
                reader.report(path, *line, message);
            }
        }
    }
    builds
}
