//! The pastes and files that Diagnose and Set up collect. They are stored in the URL fragment.

mod files;
mod list;

use cudafit_core::{
    input::{
        Machine,
        form::{self, Addition},
        report::Report,
    },
    types::InputError,
};
pub use files::{list_files, read_file};
use leptos::prelude::*;
pub use list::InputList;

use crate::{catalog::use_catalog, ui::ErrorMessage, url_state::use_url_state};

#[derive(Clone, Copy)]
pub struct InputCollection {
    pub reports: Memo<Result<Vec<Report>, InputError>>,
    /// Why the latest paste, or each of the latest files, could not be used.
    pub errors: RwSignal<Vec<InputError>>,
}

impl InputCollection {
    #[expect(clippy::new_without_default, reason = "it starts an effect")]
    pub fn new() -> Self {
        let inputs = Self { reports: use_url_state().reports(), errors: RwSignal::new(Vec::new()) };
        // A link from the probe holds a report alone.
        Effect::new(move || {
            let reports = inputs.with_reports(<[_]>::to_vec);
            let has_machine =
                || Machine::FIELDS.iter().any(|name| use_url_state().is_in_fragment(name));
            if !reports.is_empty() && !untrack(has_machine) {
                use_url_state().amend_fragment(|query| {
                    form::fill_missing_fields(&use_catalog(), query, &reports)
                });
            }
        });
        inputs
    }

    /// A damaged link counts as no reports.
    pub fn with_reports<T>(self, read: impl FnOnce(&[Report]) -> T) -> T {
        self.reports.with(|reports| read(reports.as_deref().unwrap_or_default()))
    }

    pub fn link_error(self) -> Option<InputError> {
        self.reports.with(|reports| reports.as_ref().err().cloned())
    }

    /// Adds the reports of some files, and shows the `errors` of the others. The view may have
    /// been closed while they were read.
    pub fn add_files(self, reports: &[Report], is_another_node: bool, mut errors: Vec<InputError>) {
        if !reports.is_empty() {
            let addition = Addition { reports, is_another_node, ..Addition::default() };
            let add = |query: &mut _| form::add_reports(&use_catalog(), query, &addition);
            errors.extend(use_url_state().try_edit_fragment(None, add).err());
        }
        self.errors.try_set(errors);
    }
}

#[component]
pub fn InputErrors(inputs: InputCollection) -> impl IntoView {
    move || {
        inputs.errors.get().into_iter().map(|error| view! { <ErrorMessage error /> }).collect_view()
    }
}
