//! Reads the metadata that conda, mamba and pixi write to an environment.

use std::{fs, path::Path};

use cudafit_core::input::report::{Fact, Package, PackageFilter};
use serde::Deserialize;

use super::InstalledPackage;
use crate::detect::files::{list_names, read_text};

/// Holds a `NAME-VERSION-BUILD.json` for each package.
pub const METADATA_DIRECTORY: &str = "conda-meta";

#[derive(Default, Deserialize)]
#[serde(default)]
struct Record {
    channel: Option<String>,
    files: Vec<String>,
}

pub(super) fn list_packages(prefix: &Path, filter: &PackageFilter) -> Vec<InstalledPackage> {
    let read_record = |file: &String| {
        let mut parts = file.strip_suffix(".json")?.rsplitn(3, '-');
        let (build, version) = (parts.next()?, parts.next()?);
        let name = parts.next().filter(|name| filter.is_related(name))?;
        let json = fs::read(prefix.join(METADATA_DIRECTORY).join(file)).unwrap_or_default();
        let record: Record = serde_json::from_slice(&json).unwrap_or_default();
        let package = Package {
            name: name.into(),
            version: version.into(),
            installer: Some("conda".into()),
            channel: record.channel.as_deref().and_then(parse_channel_name).map(String::from),
            build: Some(build.into()),
            from: METADATA_DIRECTORY.into(),
            ..Package::default()
        };
        Some(InstalledPackage {
            package,
            files: record.files.iter().map(|file| prefix.join(file)).collect(),
        })
    };
    list_names(prefix.join(METADATA_DIRECTORY)).iter().filter_map(read_record).collect()
}

/// Removes the host, the token and the platform from a channel that is recorded as a URL.
fn parse_channel_name(channel: &str) -> Option<&str> {
    let path = match channel.split_once("://") {
        Some((_, location)) => location.split_once('/')?.1,
        None => channel,
    };
    let path = path.split("/label/").next()?;
    let is_platform =
        |part: &str| ["linux-", "win-", "osx-", "noarch"].iter().any(|it| part.starts_with(it));
    path.rsplit('/').find(|part| !part.is_empty() && !is_platform(part))
}

/// Returns the tool that last changed the environment.
pub fn find_manager(prefix: &Path) -> Option<Fact<String>> {
    if prefix.join(METADATA_DIRECTORY).join("pixi").exists()
        || prefix.iter().any(|part| part == ".pixi")
    {
        return Some(Fact::new("pixi".into(), METADATA_DIRECTORY));
    }
    let history = read_text(prefix.join(METADATA_DIRECTORY).join("history"))?;
    history.lines().rev().find_map(|line| {
        let program = Path::new(line.strip_prefix("# cmd: ")?.split(' ').next()?).file_stem()?;
        let mut tools = ["conda", "mamba", "micromamba"].into_iter();
        let tool = tools.find(|tool| program.to_string_lossy().starts_with(tool))?;
        Some(Fact::new(tool.into(), "conda-meta/history"))
    })
}
