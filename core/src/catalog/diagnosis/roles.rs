//! The packages that show how a framework is installed.

use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::{
    catalog::{
        Catalog,
        source::{TableReader, ensure, parse_list},
    },
    types::{PackageVersion, ParseError},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Role {
    /// Its version is that of the toolkit whose libraries the environment has.
    Libraries,
    Cudnn,
    /// A wheel that gives the framework its CUDA support.
    Plugin,
    /// A wheel that is released with the framework, under the same version number.
    Component,
    /// A wheel with the framework's CPU build, which installs the same files as its CUDA build.
    CpuWheel,
    /// A wheel for one CUDA major, which installs the same files as those for other majors.
    CudaWheel,
    /// A conda package that constrains the framework to one kind of build.
    Selector,
    /// Another framework that this one installs, and needs only for some features.
    Dependency,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PackageRole {
    /// `*` stands for a CUDA major, or for nothing.
    #[serde(rename = "package")]
    pattern: String,
    pub role: Role,
    /// `None` if the role applies to every framework.
    pub framework: Option<String>,
    /// The framework's versions that were released with an earlier version of this package.
    #[serde(default, deserialize_with = "parse_list")]
    exceptions: Vec<VersionPair>,
    /// For a dependency, the features that need it.
    #[serde(default)]
    pub note: String,
    pub source: String,
}

/// A framework's version and a package's, as `0.5.2=0.5.1`.
#[derive(Debug, Serialize, Deserialize)]
struct VersionPair(PackageVersion, PackageVersion);

impl FromStr for VersionPair {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parse_pair = || {
            let (framework, package) = text.split_once('=')?;
            Some(Self(framework.parse().ok()?, package.parse().ok()?))
        };
        parse_pair().ok_or(ParseError::Expected("two versions, as in 0.5.2=0.5.1"))
    }
}

impl PackageRole {
    /// Returns the version of this package that was released with `framework_version`.
    pub fn get_expected_version<'a>(
        &'a self,
        framework_version: &'a PackageVersion,
    ) -> &'a PackageVersion {
        let exception = self.exceptions.iter().find(|pair| pair.0 == *framework_version);
        exception.map_or(framework_version, |pair| &pair.1)
    }

    /// Whether the normalized `name` matches. Only the pattern's own text and a number can, so a
    /// matching name is safe in a command.
    pub fn matches_name(&self, name: &str) -> bool {
        let Some((prefix, suffix)) = self.pattern.split_once('*') else {
            return name == self.pattern;
        };
        let major = name.strip_circumfix(prefix, suffix);
        major.is_some_and(|it| it.trim_start_matches("-cu").bytes().all(|b| b.is_ascii_digit()))
    }
}

pub(super) fn read_roles(reader: &mut TableReader, catalog: &Catalog) -> Vec<PackageRole> {
    reader.read_checked("doctor/packages.csv", |row: &PackageRole, _| {
        let is_known = |name: &String| catalog.frameworks().iter().any(|it| it.name == *name);
        ensure(row.framework.as_ref().is_none_or(is_known), "unknown framework")?;
        let is_dependency = row.role == Role::Dependency;
        ensure(row.note.is_empty() != is_dependency, "a dependency, and no other role, has a note")
    })
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use crate::test_support::CatalogBuilder;

    fn with_row(row: &str) -> CatalogBuilder {
        let table = format!("package,role,framework,exceptions,note\n{row}");
        CatalogBuilder::new().with_table("doctor/packages.csv", &table)
    }

    #[rstest]
    #[case("a,library,,,", "unknown variant")]
    #[case("a,plugin,missing,,", "unknown framework")]
    #[case("a,dependency,,,", "has a note")]
    #[case("a,cudnn,,,A note.", "has a note")]
    #[case("a,component,,1.0,", "expected two versions")]
    fn invalid_row_is_rejected(#[case] row: &str, #[case] expected: &str) {
        let errors = with_row(row).try_build().unwrap_err();
        assert!(errors[0].message.contains(expected) && errors[0].line == 2, "{errors:?}");
    }

    #[test]
    fn wildcard_matches_only_a_cuda_major() {
        let catalog = with_row("runtime*,libraries,,,").build();
        let names = ["runtime", "runtime-cu12", "runtime-cu12;id", "runtime-tools"];
        let is_match = names.map(|name| catalog.diagnosis_tables().roles[0].matches_name(name));
        assert_eq!(is_match, [true, true, false, false]);
    }
}
