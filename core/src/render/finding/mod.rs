//! The text of every finding, and its JSON form.

mod binary;
mod build;
mod code;
mod diagnosis;
mod driver;
mod host;
mod plan;
mod setup;
mod toolkit;

use serde::{Serialize, Serializer, ser::SerializeMap};

use crate::types::{Finding, FindingKind};

struct FindingText {
    message: String,
    /// Empty if the finding has no fix of its own.
    fix: String,
}

impl FindingText {
    fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), fix: String::new() }
    }

    fn with_fix(self, fix: impl Into<String>) -> Self {
        Self { fix: fix.into(), ..self }
    }
}

fn render(kind: &FindingKind) -> FindingText {
    match kind {
        FindingKind::Host(finding) => host::render(finding),
        FindingKind::Driver(finding) => driver::render(finding),
        FindingKind::Code(finding) => code::render(finding),
        FindingKind::Toolkit(finding) => toolkit::render(finding),
        FindingKind::Build(finding) => build::render(finding),
        FindingKind::Plan(finding) => plan::render(finding),
        FindingKind::Binary(finding) => binary::render(finding),
        FindingKind::Diagnosis(finding) => diagnosis::render(finding),
        FindingKind::Setup(finding) => setup::render(finding),
        FindingKind::KnownIssue { message, fix, .. } => FindingText::new(message).with_fix(fix),
    }
}

impl Finding {
    pub fn message(&self) -> String {
        render(&self.kind).message
    }

    /// Empty if there is none.
    pub fn fix(&self) -> String {
        let own = if self.shows_own_fix { render(&self.kind).fix } else { String::new() };
        match (self.preferred_fix.as_str(), own.as_str()) {
            ("", _) => own,
            (preferred, "") => preferred.into(),
            (preferred, own) => format!("{preferred} Otherwise: {own}"),
        }
    }
}

impl Serialize for Finding {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut object = serializer.serialize_map(None)?;
        object.serialize_entry("id", &self.cause())?;
        object.serialize_entry("status", &self.status)?;
        object.serialize_entry("message", &self.message())?;
        object.serialize_entry("fix", &self.fix())?;
        object.serialize_entry("source", &self.source)?;
        if !self.commands.is_empty() {
            object.serialize_entry("commands", &self.commands)?;
        }
        object.end()
    }
}
