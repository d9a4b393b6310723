//! The frameworks, and the shard that holds everything else about each.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{
    BaseTables, Build, Catalog, KnownIssue, VerifiedInstall, build_rows,
    source::{TableReader, ensure, parse_list},
};
use crate::types::{PackageVersion, PythonRange, PythonVersion, Requirement, VersionRange};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct FrameworkRow {
    name: String,
    title: String,
    #[serde(default, deserialize_with = "parse_list")]
    aliases: Vec<String>,
    #[serde(deserialize_with = "parse_list")]
    packages: Vec<String>,
    base: Option<String>,
    check: String,
    wheel_list: Option<String>,
    source: String,
}

/// A framework's names. The rest is in its [`PackageShard`].
#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Framework {
    pub(super) index: usize,
    pub name: String,
    pub title: String,
    pub aliases: Vec<String>,
    /// The pip and conda packages whose version is the framework's.
    pub packages: Vec<String>,
    /// The names of its companions.
    pub companions: Vec<String>,
    /// The name of the framework that it runs on.
    pub base: Option<String>,
}

impl Framework {
    pub fn shard_name(&self) -> String {
        format!("package-{}", self.name)
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub struct PackageShard {
    /// Newest version first.
    pub builds: Vec<Build>,
    pub companions: Vec<Companion>,
    pub issues: Vec<KnownIssue>,
    pub(super) verified: Vec<VerifiedInstall>,
    /// One line of Python that launches a kernel.
    pub check: String,
    /// A source that lists every published wheel, if the catalog was compared with one.
    pub wheel_list: Option<String>,
    pub source: String,
}

/// A package version that belongs to some releases of a framework, as torchvision does to torch.
#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Companion {
    pub framework: String,
    #[serde(rename = "versions", deserialize_with = "parse_list")]
    pub framework_versions: Vec<PackageVersion>,
    /// Patterns of the form `CHANNEL/VARIANT/PLATFORM`, in which `*` matches any value.
    #[serde(deserialize_with = "parse_list")]
    builds: Vec<String>,
    #[serde(rename = "package")]
    pub name: String,
    /// A version, or a series such as `0.29.*`.
    #[serde(rename = "package_version")]
    pub version: String,
    /// Its first and last Python, if it supports fewer than the framework.
    #[serde(default, deserialize_with = "parse_list")]
    python: Vec<PythonVersion>,
    /// The framework's versions that it loads in, if it does not pin one.
    pub accepts: Option<VersionRange>,
    pub source: String,
}

impl Companion {
    /// Returns the requirement that installs it beside `build`.
    pub fn to_requirement(&self, build: &Build) -> Requirement {
        let range = match build.is_wheel() {
            true => VersionRange::exactly(&self.version),
            false => VersionRange::series(self.version.trim_suffix(".*")),
        };
        Requirement::new(&self.name, range)
    }
}

/// Adds the frameworks to `base`, and returns their shards in the same order.
pub(super) fn read_packages(reader: &mut TableReader, base: &mut BaseTables) -> Vec<PackageShard> {
    let rows = reader.read_checked("builds/frameworks.csv", |row: &FrameworkRow, earlier| {
        ensure(earlier.iter().all(|other| other.name != row.name), "an earlier row has this name")?;
        let has_base = |name: &String| earlier.iter().any(|other| other.name == *name);
        ensure(row.base.as_ref().is_none_or(has_base), "base must name an earlier row")
    });
    let check_name = |name: &str| {
        let is_known = rows.iter().any(|row| row.name == name);
        ensure(is_known, &format!("builds/frameworks.csv lacks `{name}`"))
    };
    for layer in build_rows::LAYERS {
        for (name, _) in reader.read_directory(&format!("builds/{layer}"), ".csv") {
            if let Err(message) = check_name(&name) {
                reader.report(&format!("builds/{layer}/{name}.csv"), 1, message);
            }
        }
    }
    let mut issues =
        reader.read_checked("builds/issues.csv", |row: &KnownIssue, _| check_name(&row.framework));
    let mut companions = reader.read_checked("builds/companions.csv", |row: &Companion, _| {
        let range = format!("=={}", row.version).parse::<VersionRange>();
        range.map_err(|error| format!("package_version: {error}"))?;
        check_name(&row.framework)
    });
    base.verified = reader.read("installers/verified.csv");
    let mut shards = Vec::new();
    for (index, row) in rows.into_iter().enumerate() {
        let FrameworkRow { name, title, aliases, packages, check, wheel_list, source, .. } = row;
        let own_companions: Vec<_> = companions.extract_if(.., |it| it.framework == name).collect();
        let mut companion_names: Vec<_> = own_companions.iter().map(|it| it.name.clone()).collect();
        companion_names.sort();
        companion_names.dedup();
        let framework = Framework {
            index,
            name,
            title,
            aliases,
            packages,
            companions: companion_names,
            base: row.base,
        };
        shards.push(PackageShard {
            builds: build_rows::read_builds(reader, base, &framework),
            companions: own_companions,
            issues: issues.extract_if(.., |issue| issue.framework == framework.name).collect(),
            verified: base.verified.extract_if(.., |it| it.installs(&framework)).collect(),
            check,
            wheel_list,
            source,
        });
        base.frameworks.push(Arc::new(framework));
    }
    shards
}

impl Catalog {
    pub fn frameworks(&self) -> &[Arc<Framework>] {
        &self.base.frameworks
    }

    /// Finds a framework by its name, an alias or a package, ignoring case and punctuation.
    pub fn find_framework(&self, name: &str) -> Option<&Arc<Framework>> {
        fn normalize(name: &str) -> impl Iterator<Item = u8> {
            name.bytes().filter(|b| !b"-_ .".contains(b)).map(|b| b.to_ascii_lowercase())
        }
        self.frameworks().iter().find(|framework| {
            let mut names =
                [&framework.name].into_iter().chain(&framework.aliases).chain(&framework.packages);
            names.any(|known| normalize(known).eq(normalize(name)))
        })
    }

    /// Finds the framework that has a companion called `name`.
    pub fn find_framework_of_companion(&self, name: &str) -> Option<&Arc<Framework>> {
        let has_name = |own: &String| own.eq_ignore_ascii_case(name.trim());
        self.frameworks().iter().find(|framework| framework.companions.iter().any(has_name))
    }

    /// Returns the framework that `framework` runs on.
    pub fn find_base(&self, framework: &Framework) -> Option<&Arc<Framework>> {
        self.find_framework(framework.base.as_ref()?)
    }

    pub fn get_framework(&self, build: &Build) -> &Arc<Framework> {
        &self.base.frameworks[build.id.framework_index]
    }

    /// # Panics
    /// If the framework's shard is not loaded.
    pub fn get_package(&self, framework: &Framework) -> &PackageShard {
        self.packages[framework.index].get()
    }

    /// Newest version first.
    pub fn get_builds(&self, framework: &Framework) -> &[Build] {
        &self.get_package(framework).builds
    }

    /// Returns the companions of `build` that install on `python` or, without one, on every Python
    /// of the build.
    pub fn list_companions<'a>(
        &'a self,
        build: &'a Build,
        python: Option<PythonVersion>,
    ) -> impl Iterator<Item = &'a Companion> {
        let key = [self.get_channel(build).id.as_str(), &build.variant, build.platform.name()];
        let matches_build = move |pattern: &String| {
            pattern.split('/').zip(key).all(|(part, own)| part == "*" || part == own)
        };
        let required = PythonRange::from_bounds(python.as_slice()).or(build.python);
        self.get_package(self.get_framework(build)).companions.iter().filter(move |companion| {
            let supported = PythonRange::from_bounds(&companion.python);
            required
                .zip(supported)
                .is_none_or(|(required, own)| required.intersect(own) == required)
                && companion.framework_versions.contains(&build.version)
                && companion.builds.iter().any(matches_build)
        })
    }
}
