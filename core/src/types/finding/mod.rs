//! What every rule returns: findings, and the status that they add up to.
//!
//! A finding is typed data. Only `render` turns it into text.

mod binary;
mod cause;
mod diagnosis;
mod labels;
mod plan;
mod rule;
mod setup;

use std::{fmt, sync::Arc};

pub use binary::BinaryFinding;
pub use cause::Cause;
pub use diagnosis::*;
pub use labels::*;
pub use plan::{Conflict, PlanFinding, VersionLimit};
pub use rule::*;
use serde::{Deserialize, Serialize};
pub use setup::*;

/// Ordered from best to worst, so that `max` combines two.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    #[default]
    Works,
    Limited,
    Unknown,
    Fails,
}

impl Status {
    pub fn name(self) -> &'static str {
        ["works", "limited", "unknown", "fails"][self as usize]
    }

    /// Shown beside the name, so that colour is never the only indicator.
    pub fn symbol(self) -> &'static str {
        ["✔", "◐", "?", "✖"][self as usize]
    }

    /// Whether something of this status may be recommended.
    pub fn is_usable(self) -> bool {
        self <= Self::Limited
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.name())
    }
}

/// What was found, grouped by the rules that find it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FindingKind {
    Host(HostFinding),
    Driver(DriverFinding),
    Code(CodeFinding),
    Toolkit(ToolkitFinding),
    Build(BuildFinding),
    Plan(PlanFinding),
    Binary(BinaryFinding),
    Diagnosis(DiagnosisFinding),
    Setup(SetupFinding),
    /// A row of the catalog, which has its own text.
    KnownIssue {
        cause: Cause,
        message: String,
        fix: String,
    },
}

impl FindingKind {
    /// The category whose name is the finding's stable id.
    pub fn cause(&self) -> Cause {
        match self {
            Self::Host(finding) => finding.cause(),
            Self::Driver(finding) => finding.cause(),
            Self::Code(finding) => finding.cause(),
            Self::Toolkit(finding) => finding.cause(),
            Self::Build(finding) => finding.cause(),
            Self::Plan(finding) => finding.cause(),
            Self::Binary(finding) => finding.cause(),
            Self::Diagnosis(finding) => finding.cause(),
            Self::Setup(finding) => finding.cause(),
            Self::KnownIssue { cause, .. } => cause.clone(),
        }
    }
}

macro_rules! impl_into_finding_kind {
    ($($variant:ident($type:ty)),*) => {$(
        impl From<$type> for FindingKind {
            fn from(finding: $type) -> Self {
                Self::$variant(finding)
            }
        }
    )*};
}

impl_into_finding_kind!(
    Host(HostFinding),
    Driver(DriverFinding),
    Code(CodeFinding),
    Toolkit(ToolkitFinding),
    Build(BuildFinding),
    Plan(PlanFinding),
    Binary(BinaryFinding),
    Diagnosis(DiagnosisFinding),
    Setup(SetupFinding)
);

/// One reason for a status. A finding that `works` is a note.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    /// Shared, since verdicts are cloned often.
    pub kind: Arc<FindingKind>,
    pub status: Status,
    /// URLs or `owner/repository:path` references, separated by ` ; `.
    pub source: String,
    /// A fix that was evaluated for the whole question. It is shown before the kind's own fix.
    pub preferred_fix: String,
    /// False if the kind's own fix would not improve the verdict.
    pub shows_own_fix: bool,
    /// Command lines that apply the fix.
    pub commands: Vec<String>,
}

impl Finding {
    pub fn new(status: Status, kind: impl Into<FindingKind>) -> Self {
        Self {
            kind: Arc::new(kind.into()),
            status,
            source: String::new(),
            preferred_fix: String::new(),
            shows_own_fix: true,
            commands: Vec::new(),
        }
    }

    pub fn note(kind: impl Into<FindingKind>) -> Self {
        Self::new(Status::Works, kind)
    }

    pub fn with_source(self, source: &str) -> Self {
        Self { source: source.into(), ..self }
    }

    pub fn with_commands(self, commands: Vec<String>) -> Self {
        Self { commands, ..self }
    }

    /// Puts `fix`, with its `commands`, before the kind's own fix.
    pub fn prefer_fix(&mut self, fix: String, commands: Vec<String>) {
        (self.preferred_fix, self.commands) = (fix, commands);
    }

    /// Shows `fix`, with its `commands`, instead of the kind's own fix.
    pub fn replace_fix(&mut self, fix: String, commands: Vec<String>) {
        self.prefer_fix(fix, commands);
        self.shows_own_fix = false;
    }

    pub fn cause(&self) -> Cause {
        self.kind.cause()
    }

    /// Whether it is neither a note nor a request for missing input.
    pub fn is_problem(&self) -> bool {
        self.status != Status::Works && self.cause() != Cause::MissingInput
    }
}

/// Findings, worst first, and the worst of their statuses.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Verdict {
    pub status: Status,
    pub findings: Vec<Finding>,
}

impl Verdict {
    /// The status that would remain if the missing input caused no problem. It ranks candidates
    /// that are all `limited` because no GPU or driver was given.
    pub fn status_given_input(&self) -> Status {
        let worst = self.findings.iter().find(|finding| finding.is_problem());
        worst.map_or(Status::Works, |finding| finding.status)
    }

    pub fn has_cause(&self, cause: Cause) -> bool {
        self.findings.iter().any(|finding| finding.cause() == cause)
    }
}

/// Inserts each finding by its status, and drops repeats: several GPUs or builds often have the
/// same problem.
impl Extend<Finding> for Verdict {
    fn extend<T: IntoIterator<Item = Finding>>(&mut self, findings: T) {
        for finding in findings {
            if !self.findings.iter().any(|earlier| earlier.kind == finding.kind) {
                self.status = self.status.max(finding.status);
                let index = self.findings.partition_point(|other| other.status >= finding.status);
                self.findings.insert(index, finding);
            }
        }
    }
}

impl FromIterator<Finding> for Verdict {
    fn from_iter<T: IntoIterator<Item = Finding>>(findings: T) -> Self {
        let mut verdict = Self::default();
        verdict.extend(findings);
        verdict
    }
}

impl From<Vec<Finding>> for Verdict {
    fn from(findings: Vec<Finding>) -> Self {
        findings.into_iter().collect()
    }
}
