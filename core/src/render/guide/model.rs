//! What every guide returns.

use serde::Serialize;

use crate::types::{Finding, Status, Verdict};

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Guide {
    pub headline: String,
    /// The status of the machine after the steps.
    #[serde(flatten)]
    pub verdict: Verdict,
    /// The required steps in order, then the optional ones. Empty if the set-up cannot work.
    pub steps: Vec<Step>,
    /// The modules or images that were checked, newest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub candidates: Vec<Candidate>,
    #[serde(skip)]
    pub settings: Vec<Setting>,
}

impl Guide {
    pub(super) fn new(headline: impl Into<String>, verdict: impl Into<Verdict>) -> Self {
        Self { headline: headline.into(), verdict: verdict.into(), ..Self::default() }
    }

    pub(super) fn with_steps(self, steps: impl IntoIterator<Item = Step>) -> Self {
        let mut steps = Vec::from_iter(steps);
        steps.sort_by_key(|step| step.is_optional);
        Self { steps, ..self }
    }

    pub(super) fn with_findings(mut self, findings: impl IntoIterator<Item = Finding>) -> Self {
        self.verdict.extend(findings);
        self
    }

    pub(super) fn with_settings(self, settings: Vec<Setting>) -> Self {
        Self { settings, ..self }
    }

    pub fn find_step(&self, id: &str) -> Option<&Step> {
        self.steps.iter().find(|step| step.id == id)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Step {
    /// Stable, for tests and other programs.
    pub id: String,
    pub title: String,
    #[serde(rename = "text")]
    pub description: String,
    /// To be saved before the commands are run.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<GeneratedFile>,
    pub commands: Vec<String>,
    #[serde(rename = "expect")]
    pub expected_output: String,
    /// An alternative or a maintenance task, which is not one of the numbered steps.
    #[serde(rename = "optional")]
    pub is_optional: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct GeneratedFile {
    pub name: &'static str,
    pub text: String,
}

impl Step {
    pub(super) fn new(id: &str, title: impl Into<String>) -> Self {
        Self { id: id.into(), title: title.into(), ..Self::default() }
    }

    /// Appends `sentences` to the description.
    pub(super) fn with_description(self, sentences: impl AsRef<str>) -> Self {
        let description = format!("{} {}", self.description, sentences.as_ref()).trim().into();
        Self { description, ..self }
    }

    /// Appends `commands`.
    pub(super) fn with_commands<S: Into<String>>(
        mut self,
        commands: impl IntoIterator<Item = S>,
    ) -> Self {
        self.commands.extend(commands.into_iter().map(Into::into));
        self
    }

    pub(super) fn with_expected_output(self, output: impl Into<String>) -> Self {
        Self { expected_output: output.into(), ..self }
    }

    pub(super) fn into_optional_if(self, condition: bool) -> Self {
        Self { is_optional: self.is_optional || condition, ..self }
    }

    pub(super) fn into_optional(self) -> Self {
        self.into_optional_if(true)
    }
}

/// A module or an image, with its verdict.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Candidate {
    pub name: String,
    #[serde(flatten)]
    pub verdict: Verdict,
    /// Empty if it fails.
    pub commands: Vec<String>,
}

impl Candidate {
    pub(super) fn new(name: String, verdict: Verdict, commands: Vec<String>) -> Self {
        let commands = if verdict.status == Status::Fails { Vec::new() } else { commands };
        Self { name, verdict, commands }
    }

    /// Returns the message of its worst finding, unless its status is `works`.
    pub fn format_reason(&self) -> Option<String> {
        self.verdict.findings.first().filter(|it| it.status != Status::Works).map(Finding::message)
    }
}

/// An option that changes this guide.
#[derive(Clone, Debug, PartialEq)]
pub struct Setting {
    /// The name of its flag and URL parameter.
    pub name: &'static str,
    pub label: &'static str,
    /// Each value with its title.
    pub options: Vec<(String, String)>,
    pub current: String,
}

impl Setting {
    pub(super) fn new<V: ToString, T: ToString>(
        name: &'static str,
        label: &'static str,
        options: impl IntoIterator<Item = (V, T)>,
        current: &str,
    ) -> Self {
        let mut options: Vec<_> = options
            .into_iter()
            .map(|(value, title)| (value.to_string(), title.to_string()))
            .collect();
        // A URL can have a value that is not an option, and the control must still show it.
        if options.iter().all(|(value, _)| value != current) {
            options.push((current.into(), current.into()));
        }
        Self { name, label, options, current: current.into() }
    }
}
