//! Selects rows of the table of causes, evaluates their conditions and fills their templates.

use std::sync::Arc;

use super::DiagnosisContext;
use crate::{
    catalog::{
        Framework,
        diagnosis::{
            causes::{CauseKey, CauseRow, Condition, RepairCondition, RequiredCause},
            template::TemplateValues,
        },
    },
    types::{
        Cause, CauseDetail, ComputeCapability, DiagnosisFinding, Finding, Platform, Status,
        sentences::remove_command_intro,
    },
};

/// What an error message adds to the context when a condition is evaluated.
#[derive(Clone, Copy, Default)]
pub(super) struct MessageFacts<'a> {
    pub framework: Option<&'a Arc<Framework>>,
    /// The capability that a compiler was asked for.
    pub target: Option<ComputeCapability>,
    /// The oldest capability that the build supports.
    pub oldest: Option<ComputeCapability>,
}

impl<'a> DiagnosisContext<'a> {
    /// `Some(true)` supports the cause, `Some(false)` excludes it, `None` is inconclusive.
    pub(super) fn evaluate_condition(
        &self,
        condition: Condition,
        facts: MessageFacts,
    ) -> Option<bool> {
        let machine = self.machine;
        let exclude_if = |is_excluded: bool| is_excluded.then_some(false);
        let mut installed = (self.installed.iter())
            .filter(|installed| facts.framework.is_none_or(|own| own == installed.framework));
        match condition {
            Condition::OldGpu => self.has_gpu_of_age(facts, true),
            Condition::RecentGpu => self.has_gpu_of_age(facts, false),
            Condition::Jetson => Some(machine.is_jetson()),
            Condition::Windows => Some(machine.platform == Platform::Win64),
            Condition::WindowsDriver => Some(machine.platform.uses_windows_driver()),
            Condition::LinuxDriver => exclude_if(machine.platform.uses_windows_driver()),
            Condition::OlderDriver => {
                let max_cuda = self.max_cuda_version()?;
                installed.any(|it| it.cuda > Some(max_cuda)).then_some(true)
            }
            Condition::NoDriver => {
                exclude_if(self.reports.iter().any(|it| it.driver.cuda.is_some()))
            }
            Condition::OwnLibcuda => exclude_if(machine.compat.is_some()),
            Condition::MaybeCpu => exclude_if(
                installed
                    .any(|it| it.cpu.is_none() && (it.cuda.is_some() || it.cuda_major.is_some())),
            ),
        }
    }

    /// A GPU is old if it is below the build's stated minimum or, without one, if the newest toolkit
    /// has dropped it. Returns `None` if no GPU is known.
    fn has_gpu_of_age(&self, facts: MessageFacts, expects_old: bool) -> Option<bool> {
        let newest = self.catalog.toolkits().last()?;
        let is_old = |gpu| facts.oldest.map_or(newest.has_dropped(gpu), |oldest| gpu < oldest);
        let own = self.machine.gpus.iter().map(|gpu| gpu.capability);
        let gpus: Vec<_> = facts.target.map_or_else(|| own.collect(), |target| vec![target]);
        (!gpus.is_empty()).then(|| gpus.into_iter().any(|gpu| is_old(gpu) == expects_old))
    }

    /// Returns the row of `key` that applies to this machine.
    pub(super) fn find_cause(&self, key: &CauseKey) -> Option<&'a CauseRow> {
        let applies = |row: &CauseRow| {
            row.selector.and_then(|it| self.evaluate_condition(it, MessageFacts::default()))
                != Some(false)
        };
        self.catalog
            .diagnosis_tables()
            .causes
            .rows
            .iter()
            .find(|row| row.key == *key && applies(row))
    }

    pub(super) fn get_required_cause(&self, cause: RequiredCause) -> &'a CauseRow {
        self.find_cause(&cause.into()).expect("validation requires a row without a selector")
    }

    /// Whether a new install resolves `cause` whatever is known of the machine.
    pub fn is_always_repairable(&self, cause: Cause) -> bool {
        self.find_cause(&cause.into())
            .is_some_and(|row| row.repair == Some(RepairCondition::Always))
    }

    /// Returns `values`, with the machine's for the placeholders that it lacks.
    pub(super) fn add_machine_values(&self, mut values: TemplateValues) -> TemplateValues {
        let toolkit = self.find_nvcc().and_then(|nvcc| self.catalog.find_toolkit(nvcc));
        values.add_number("ceiling", self.max_cuda_version());
        values.add_number("glibc", self.machine.glibc);
        values.add_number("gcc", toolkit.map(|toolkit| toolkit.gcc_max));
        values
    }

    pub(super) fn get_machine_values(&self) -> TemplateValues {
        self.add_machine_values(TemplateValues::new(self.machine.platform))
    }

    fn list_cause_commands(&self, row: &CauseRow, values: &TemplateValues) -> Vec<String> {
        let is_windows = self.machine.platform == Platform::Win64;
        values.fill_lines(if is_windows { &row.windows_commands } else { &row.commands })
    }

    pub(super) fn report_row(
        &self,
        row: &CauseRow,
        values: &TemplateValues,
        detail: Option<CauseDetail>,
    ) -> Finding {
        let commands = self.list_cause_commands(row, values);
        let fix = values.fill_sentences(&row.fix);
        let kind = DiagnosisFinding::KnownCause {
            cause: row.key.cause.clone(),
            explanation: values.fill_sentences(&row.explanation),
            fix: if commands.is_empty() { remove_command_intro(&fix) } else { fix },
            detail,
        };
        Finding::new(row.status, kind).with_commands(commands).with_source(&row.source)
    }

    pub(super) fn report_cause(
        &self,
        cause: RequiredCause,
        detail: impl Into<Option<CauseDetail>>,
    ) -> Finding {
        self.report_row(self.get_required_cause(cause), &self.get_machine_values(), detail.into())
    }

    /// Gives a rule's `finding` the commands of its cause, if no install resolves that cause.
    pub(super) fn add_cause_commands(&self, finding: Finding) -> Finding {
        let row = self.find_cause(&finding.cause().into());
        match row.filter(|row| row.repair.is_none() && finding.status != Status::Works) {
            Some(row) => {
                finding.with_commands(self.list_cause_commands(row, &self.get_machine_values()))
            }
            None => finding,
        }
    }
}
