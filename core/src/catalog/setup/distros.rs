//! Linux distributions, and the confirmed contents of NVIDIA's repository for each.

use serde::{Deserialize, Serialize};

use super::{SetupShard, check_branches, check_release};
use crate::{
    catalog::{
        Catalog,
        source::{TableReader, UnusedCell, ensure, parse_list},
    },
    types::{CudaVersion, GlibcVersion, Platform},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum DistroFamily {
    Ubuntu,
    Debian,
    Rhel,
    /// The rebuilds of RHEL, which need no subscription.
    Rocky,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Distro {
    pub id: String,
    #[serde(deserialize_with = "parse_list")]
    aliases: Vec<String>,
    pub title: String,
    pub family: DistroFamily,
    repository: String,
    /// The major version of its default gcc.
    pub gcc: u16,
    pub glibc: Option<GlibcVersion>,
    /// Its name for CodeReady Builder. Empty outside the RHEL family.
    pub builder_repository: String,
    /// The version of its own `nvidia-cuda-toolkit` package.
    pub own_toolkit: Option<CudaVersion>,
    /// The driver branches in its own archive.
    #[serde(deserialize_with = "parse_list")]
    pub own_drivers: Vec<u16>,
    pub source: String,
}

impl Distro {
    pub fn uses_apt(&self) -> bool {
        matches!(self.family, DistroFamily::Ubuntu | DistroFamily::Debian)
    }

    /// The `9` of `rocky9`.
    pub fn version(&self) -> &str {
        self.id.trim_start_matches(|c: char| c.is_ascii_alphabetic())
    }

    fn find_repository<'a>(
        &self,
        repositories: &'a [Repository],
        platform: Platform,
    ) -> Option<&'a Repository> {
        let serves_distro = |repository: &Repository| match platform {
            Platform::Wsl => self.family == DistroFamily::Ubuntu,
            _ => repository.name == self.repository,
        };
        repositories.iter().find(|it| it.platform == platform && serves_distro(it))
    }

    fn list_toolkits(&self, repositories: &[Repository], platform: Platform) -> Vec<CudaVersion> {
        let get_listed = |platform| {
            self.find_repository(repositories, platform).map_or(&[][..], |it| &it.toolkits)
        };
        // WSL's repository serves every Ubuntu, but each toolkit supports only some Ubuntu releases.
        let native = get_listed(platform.package_platform());
        get_listed(platform).iter().copied().filter(|cuda| native.contains(cuda)).collect()
    }
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Repository {
    /// As in NVIDIA's URLs: `ubuntu2404`.
    #[serde(rename = "repository")]
    pub name: String,
    pub platform: Platform,
    #[serde(deserialize_with = "parse_list")]
    toolkits: Vec<CudaVersion>,
    /// The releases that are also published as one local .deb or .rpm.
    #[serde(rename = "local", deserialize_with = "parse_list")]
    pub local_releases: Vec<String>,
    /// The driver branches that it can be pinned to.
    #[serde(deserialize_with = "parse_list")]
    pub drivers: Vec<u16>,
    source: UnusedCell,
}

pub(super) fn read_repositories(reader: &mut TableReader, catalog: &Catalog) -> Vec<Repository> {
    reader.read_checked("setup/repositories.csv", |row: &Repository, _| {
        ensure(row.toolkits.is_sorted(), "toolkits must be in order")?;
        row.toolkits.iter().try_for_each(|cuda| catalog.base.toolkits.check_reference(*cuda))?;
        for version in &row.local_releases {
            let cuda = check_release(catalog, version)?.toolkit;
            ensure(
                row.toolkits.contains(&cuda),
                &format!("local has {version}, but toolkits lacks CUDA {cuda}"),
            )?;
        }
        check_branches(catalog, &row.drivers)
    })
}

pub(super) fn read_distros(
    reader: &mut TableReader,
    catalog: &Catalog,
    repositories: &[Repository],
) -> Vec<Distro> {
    reader.read_checked("setup/distros.csv", |row: &Distro, earlier| {
        ensure(earlier.iter().all(|other| other.id != row.id), "an earlier row has this id")?;
        let versions: Vec<_> =
            Platform::ALL.iter().flat_map(|it| row.list_toolkits(repositories, *it)).collect();
        ensure(
            !versions.is_empty(),
            &format!("setup/repositories.csv has no toolkit for {}", row.repository),
        )?;
        for toolkit in versions.into_iter().filter_map(|cuda| catalog.find_toolkit(cuda)) {
            let message = format!("CUDA {} does not accept gcc {}", toolkit.version, row.gcc);
            ensure(row.gcc <= toolkit.gcc_max, &message)?;
        }
        check_branches(catalog, &row.own_drivers)
    })
}

impl SetupShard {
    /// The most common first.
    pub fn distros(&self) -> &[Distro] {
        &self.distros
    }

    /// Accepts `ubuntu24.04`, `ubuntu2404`, `noble` and `Rocky Linux 9.4 (Blue Onyx)`.
    pub fn find_distro(&self, text: &str) -> Option<&Distro> {
        let text = text.to_ascii_lowercase().replace("red hat", "redhat");
        let name = text.split(|c: char| !c.is_ascii_alphabetic()).next()?;
        let mut numbers = text.split(|c: char| !c.is_ascii_digit()).filter(|it| !it.is_empty());
        let (major, minor) = (numbers.next().unwrap_or(""), numbers.next().unwrap_or(""));
        let keys = [format!("{name}{major}{minor}"), format!("{name}{major}")];
        let matches_key = |known: &String| keys.contains(&known.replace('.', ""));
        self.distros.iter().find(|it| matches_key(&it.id) || it.aliases.iter().any(matches_key))
    }

    pub fn find_repository(&self, distro: &Distro, platform: Platform) -> Option<&Repository> {
        distro.find_repository(&self.repositories, platform)
    }

    /// Returns the toolkits that are confirmed for `distro`, oldest first.
    pub fn list_distro_toolkits(&self, distro: &Distro, platform: Platform) -> Vec<CudaVersion> {
        distro.list_toolkits(&self.repositories, platform)
    }
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use crate::test_support::setup::create_builder;

    #[rstest]
    #[case("Ubuntu 22.04.5 LTS", Some("ubuntu22.04"))]
    #[case("ubuntu2204", Some("ubuntu22.04"))]
    #[case("jammy", Some("ubuntu22.04"))]
    #[case("Debian GNU/Linux 13 (trixie)", Some("debian13"))]
    #[case("ubuntu22.10", None)]
    #[case("", None)]
    fn distro_is_found_by_any_spelling(#[case] text: &str, #[case] expected: Option<&str>) {
        let catalog = create_builder().build();
        assert_eq!(catalog.setup_tables().find_distro(text).map(|it| it.id.as_str()), expected);
    }
}
