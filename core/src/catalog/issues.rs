//! Known issues: what reports show and the general rules would miss.

use serde::{Deserialize, Serialize};

use super::{
    Catalog, Framework,
    source::{parse_flag, parse_list},
};
use crate::types::{Cause, Ecosystem, Finding, FindingKind, Platform, Status, VersionRange};

/// It applies where every filled condition holds.
#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct KnownIssue {
    pub framework: String,
    pub versions: Option<VersionRange>,
    /// On the toolkit that compiled the build.
    pub cuda: Option<VersionRange>,
    #[serde(default, deserialize_with = "parse_list")]
    pub platforms: Vec<Platform>,
    #[serde(rename = "from")]
    pub ecosystem: Option<Ecosystem>,
    /// On any one of the GPUs.
    pub capability: Option<VersionRange>,
    #[serde(rename = "jetson", default, deserialize_with = "parse_flag")]
    pub is_jetson_only: bool,
    /// On the newest CUDA version that the driver supports.
    #[serde(rename = "ceiling")]
    pub max_cuda: Option<VersionRange>,
    #[serde(rename = "id")]
    pub cause: Cause,
    pub status: Status,
    pub message: String,
    #[serde(default)]
    pub fix: String,
    pub source: String,
}

impl KnownIssue {
    pub fn to_finding(&self) -> Finding {
        let (cause, message, fix) = (self.cause.clone(), self.message.clone(), self.fix.clone());
        Finding::new(self.status, FindingKind::KnownIssue { cause, message, fix })
            .with_source(&self.source)
    }
}

impl Catalog {
    /// Returns the known issue that says that some releases of `framework` have no GPU support on
    /// `platform`.
    pub fn find_platform_issue(
        &self,
        framework: &Framework,
        platform: Platform,
    ) -> Option<&KnownIssue> {
        self.get_package(framework).issues.iter().find(|issue| {
            issue.platforms == [platform]
                && (&issue.cause, issue.status) == (&Cause::Platform, Status::Fails)
        })
    }
}
