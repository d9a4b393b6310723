//! The paste box and the file picker.

use std::{cell::RefCell, sync::Arc};

use cudafit_core::{
    catalog::Catalog,
    input::{
        binary,
        form::{self, Addition},
        paste,
        report::Report,
    },
    types::InputError,
};
use gloo::timers::callback::Timeout;
use js_sys::JsString;
use leptos::{ev::Event, prelude::*, task::spawn_local};
use web_sys::{FileList, HtmlTextAreaElement};

use crate::{
    catalog::use_catalog,
    inputs::{InputCollection, list_files, read_file},
    inspect,
    url_state::use_url_state,
};

/// Input debounce delay in milliseconds.
const DEBOUNCE_DELAY: u32 = 200;
pub const PASTE_BOX: &str = "diagnose-paste";

/// The state of the controls, which outlives the view.
#[derive(Default)]
struct Draft {
    text: String,
    /// The reports last parsed from `text`. The next parse replaces them.
    reports: Vec<Report>,
    /// Whether `text` has changed since it was read.
    is_unread: bool,
    is_another_node: bool,
}

thread_local! {
    static DRAFT: RefCell<Draft> = RefCell::default();
}

pub fn open_files(catalog: Arc<Catalog>, inputs: InputCollection, list: &FileList) {
    let files = list_files(list);
    spawn_local(async move {
        let (mut reports, mut errors) = (Vec::new(), Vec::new());
        for file in files {
            let parse = |bytes: &[u8]| {
                (!binary::is_binary(bytes)).then(|| paste::read(&catalog, bytes)).transpose()
            };
            match read_file(&file, parse).await {
                Ok(Some(read)) => reports.extend(read),
                Ok(None) => inspect::add_file(file),
                Err(error) => errors.push(error),
            }
        }
        inputs.add_files(&reports, DRAFT.with_borrow(|draft| draft.is_another_node), errors);
    });
}

impl Draft {
    fn read_text(&mut self, catalog: &Catalog, inputs: InputCollection) {
        if std::mem::take(&mut self.is_unread) {
            inputs.errors.try_set(Vec::from_iter(self.update_reports(catalog).err()));
        }
    }

    fn update_reports(&mut self, catalog: &Catalog) -> Result<(), InputError> {
        if self.text.trim().is_empty() {
            return Ok(());
        }
        let reports = paste::read(catalog, self.text.as_bytes())?;
        let addition = Addition {
            reports: &reports,
            previous_reading: &self.reports,
            is_another_node: self.is_another_node,
        };
        let field = (!self.reports.is_empty()).then_some(PASTE_BOX);
        use_url_state()
            .try_edit_fragment(field, |query| form::add_reports(catalog, query, &addition))?;
        self.reports = reports;
        Ok(())
    }
}

/// Whether there is only white space outside the selection.
fn is_all_selected(textarea: &HtmlTextAreaElement) -> bool {
    // Selection offsets count UTF-16 code units.
    let text = JsString::from(textarea.value());
    let start = textarea.selection_start().ok().flatten().unwrap_or_default();
    let end = textarea.selection_end().ok().flatten().unwrap_or_default();
    [text.slice(0, start), text.slice(end, text.length())].iter().all(|it| it.trim().length() == 0)
}

/// Editing the text updates its input. Replacing or clearing all of it starts another input.
#[component]
pub fn PasteBox(inputs: InputCollection) -> impl IntoView {
    let timeout = StoredValue::new_local(None::<Timeout>);
    let was_all_selected = StoredValue::new(false);
    let catalog = StoredValue::new(use_catalog());
    let read_text =
        move || DRAFT.with_borrow_mut(|draft| draft.read_text(&catalog.read_value(), inputs));
    let on_input = move |event: Event| {
        let text = event_target_value(&event);
        DRAFT.with_borrow_mut(|draft| {
            let is_replaced = was_all_selected.get_value() && !text.contains(draft.text.trim());
            if is_replaced || text.trim().is_empty() {
                draft.read_text(&catalog.read_value(), inputs);
                draft.reports.clear();
            }
            (draft.text, draft.is_unread) = (text, true);
        });
        timeout.set_value(Some(Timeout::new(DEBOUNCE_DELAY, read_text)));
    };
    view! {
        <label for=PASTE_BOX>"Paste nvidia-smi, an error message, pip list or collect_env"</label>
        <textarea
            id=PASTE_BOX
            rows="6"
            wrap="off"
            spellcheck="false"
            autocomplete="off"
            placeholder="Together or one after another: they are combined. Nothing leaves this page."
            prop:value=DRAFT.with_borrow(|draft| draft.text.clone())
            on:beforeinput=move |event| was_all_selected.set_value(is_all_selected(&event_target(&event)))
            on:input=on_input
            on:change=move |_| read_text()
        ></textarea>
    }
}

#[component]
pub fn FilePicker(inputs: InputCollection) -> impl IntoView {
    let catalog = use_catalog();
    let has_machine = move || inputs.with_reports(|all| all.iter().any(form::describes_machine));
    view! {
        <div class="row">
            <label class="diagnose-open">
                "Open files…"
                <input
                    type="file"
                    multiple
                    class="visually-hidden"
                    on:change:target=move |event| {
                        event.target().files().inspect(|files| open_files(catalog.clone(), inputs, files));
                        // Otherwise the same file could not be opened again.
                        event.target().set_value("");
                    }
                />
            </label>
            <span class="muted">"or drop them here: probe reports, saved output, wheels or libraries"</span>
            <label class="diagnose-keep" hidden=move || !has_machine()>
                <input
                    type="checkbox"
                    prop:checked=DRAFT.with_borrow(|draft| draft.is_another_node)
                    on:change=|event| DRAFT.with_borrow_mut(|draft| draft.is_another_node = event_target_checked(&event))
                />
                "Add the next as another node"
            </label>
        </div>
    }
}
