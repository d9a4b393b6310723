//! The table of causes: what each means, when it is possible, and how to fix it.

use std::{convert::Infallible, fmt, str::FromStr};

use serde::{Deserialize, Serialize};
use strum::{IntoStaticStr, VariantArray};

use super::template::check_template;
use crate::{
    catalog::source::{TableReader, ensure},
    types::{Cause, Status},
};

const PATH: &str = "doctor/causes.csv";

/// Names a row, as `gpu-dropped` or `gpu-dropped/nvcc`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CauseKey {
    pub cause: Cause,
    /// Distinguishes the rows of one cause that have their own text.
    pub variant: Option<String>,
}

impl From<Cause> for CauseKey {
    fn from(cause: Cause) -> Self {
        Self { cause, variant: None }
    }
}

impl From<&str> for CauseKey {
    fn from(text: &str) -> Self {
        let (id, variant) = text.split_once('/').map_or((text, None), |(id, it)| (id, Some(it)));
        Self { cause: id.into(), variant: variant.map(Into::into) }
    }
}

impl FromStr for CauseKey {
    type Err = Infallible;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        Ok(text.into())
    }
}

impl fmt::Display for CauseKey {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.cause.fmt(f)?;
        self.variant.iter().try_for_each(|variant| write!(f, "/{variant}"))
    }
}

crate::serde_as_text!(CauseKey);

/// The rows that the rules refer to. Validation requires each of them.
#[derive(Clone, Copy, Debug, IntoStaticStr, PartialEq, Eq, VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum RequiredCause {
    #[strum(serialize = "toolkit-mismatch/companion")]
    CompanionMismatch,
    CpuBuild,
    DiscontinuedChannel,
    DriverLibraryMismatch,
    #[strum(serialize = "no-driver/not-loaded")]
    DriverNotLoaded,
    #[strum(serialize = "toolkit-mismatch/extension")]
    ExtensionMismatch,
    ForwardCompat,
    #[strum(serialize = "gpu-not-visible/variable")]
    GpuHiddenByVariable,
    GpuNotVisible,
    LibraryShadowed,
    NoCudaVirtualPackage,
    NoDriver,
    NoPermission,
    PackageMismatch,
    ProjectFile,
    #[strum(serialize = "no-driver/secure-boot")]
    SecureBoot,
    #[strum(serialize = "library-shadowed/majors")]
    SharedFiles,
    TruncatedInput,
    UnknownError,
    UnlistedPackage,
}

impl From<RequiredCause> for CauseKey {
    fn from(cause: RequiredCause) -> Self {
        <&str>::from(cause).into()
    }
}

/// A property of the machine or its packages. `docs/diagnose.md` defines each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Condition {
    OldGpu,
    RecentGpu,
    Jetson,
    Windows,
    WindowsDriver,
    LinuxDriver,
    OlderDriver,
    NoDriver,
    OwnLibcuda,
    MaybeCpu,
}

/// What must be known of the machine before a new install can resolve a cause.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum RepairCondition {
    Always,
    Gpu,
    Driver,
    Glibc,
}

/// Its texts and commands are templates.
#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CauseRow {
    #[serde(rename = "cause")]
    pub key: CauseKey,
    /// Of the rows with one key, the first whose selector is not false is used.
    #[serde(rename = "when")]
    pub selector: Option<Condition>,
    /// Supports or excludes the cause.
    #[serde(rename = "needs")]
    pub precondition: Option<Condition>,
    pub status: Status,
    pub explanation: String,
    pub fix: String,
    /// `None` if no install resolves the cause.
    pub repair: Option<RepairCondition>,
    #[serde(default)]
    pub commands: String,
    #[serde(default)]
    pub windows_commands: String,
    pub source: String,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct CauseTables {
    pub rows: Vec<CauseRow>,
}

impl CauseTables {
    pub(super) fn read(reader: &mut TableReader) -> Self {
        let rows = reader.read_checked(PATH, |row: &CauseRow, earlier| {
            ensure(!row.fix.is_empty(), "a cause needs a fix")?;
            let is_unreachable = earlier.iter().any(|other| {
                other.key == row.key && other.selector.is_none_or(|it| row.selector == Some(it))
            });
            ensure(!is_unreachable, "an earlier row with this key is always selected first")?;
            let templates = [&row.explanation, &row.fix, &row.commands, &row.windows_commands];
            templates.into_iter().try_for_each(|template| check_template(template))
        });
        let tables = Self { rows };
        // A catalog without this table supports no diagnosis.
        if !tables.rows.is_empty() {
            let required = RequiredCause::VARIANTS.iter().map(|cause| CauseKey::from(*cause));
            for key in required.filter(|key| !tables.has_key(key)) {
                reader.report(PATH, 1, format!("the rules need a row `{key}` without `when`"));
            }
        }
        tables
    }

    /// Whether `key` has a row that applies to every machine.
    pub fn has_key(&self, key: &CauseKey) -> bool {
        self.rows.iter().any(|row| row.key == *key && row.selector.is_none())
    }
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;
    use crate::test_support::CatalogBuilder;

    const HEADER: &str = "cause,when,status,explanation,fix,repair";

    #[rstest]
    #[case("a,,fails,Text.,,", "needs a fix")]
    #[case("a,linux,fails,Text.,Fix.,", "unknown variant `linux`")]
    #[case("a,,fails,Text.,Fix.,never", "unknown variant `never`")]
    #[case("a,,fails,{path},Fix.,", "unknown placeholder {path}")]
    #[case("a,,fails,Text.,Fix.,\na,windows,fails,Text.,Fix.,", "always selected first")]
    #[case("a,,fails,Text.,Fix.,", "need a row `toolkit-mismatch/companion`")]
    fn invalid_table_is_rejected(#[case] rows: &str, #[case] expected: &str) {
        let builder = CatalogBuilder::new().with_table(PATH, &format!("{HEADER}\n{rows}"));
        let errors = builder.try_build().unwrap_err();
        assert!(errors[0].message.contains(expected), "{errors:?}");
    }

    #[test]
    fn key_splits_into_cause_and_variant() {
        let key = CauseKey::from("gpu-dropped/nvcc");
        assert_eq!((&key.cause, key.variant.as_deref()), (&Cause::GpuDropped, Some("nvcc")));
        assert_eq!(key.to_string(), "gpu-dropped/nvcc");
    }
}
