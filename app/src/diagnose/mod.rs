//! The Diagnose view.

mod answer;
mod input;

use cudafit_core::render::report::get_probe_instructions;
use leptos::{ev, prelude::*};
use web_sys::DragEvent;

use self::{
    answer::Answer,
    input::{FilePicker, PASTE_BOX, PasteBox},
};
use crate::{
    catalog::use_catalog,
    inputs::{InputCollection, InputErrors, InputList},
    inspect::Inspector,
    ui::{Commands, ErrorMessage},
    url_state::use_url_state,
};

#[component]
pub fn DiagnoseView() -> impl IntoView {
    let catalog = use_catalog();
    let inputs = InputCollection::new();
    let machine = Signal::derive(move || use_url_state().machine().get().unwrap_or_default());

    let is_dragged_over = RwSignal::new(false);
    // Dragged text is handled by the text area.
    let on_drag_over = move |event: DragEvent| {
        if event.data_transfer().is_some_and(|data| data.types().includes(&"Files".into(), 0)) {
            event.prevent_default();
            is_dragged_over.set(true);
        }
    };
    let on_drop = move |event: DragEvent| {
        is_dragged_over.set(false);
        let files = event.data_transfer().and_then(|data| data.files());
        if let Some(files) = files.filter(|files| files.length() > 0) {
            event.prevent_default();
            input::open_files(catalog.clone(), inputs, &files);
        }
    };

    // A file dropped anywhere else on the page would make the browser open it instead.
    let listeners = [
        window_event_listener(ev::dragover, on_drag_over),
        window_event_listener(ev::dragleave, move |_| is_dragged_over.set(false)),
        window_event_listener(ev::drop, on_drop),
    ];
    on_cleanup(move || listeners.into_iter().for_each(WindowListenerHandle::remove));

    view! {
        <section class="diagnose" class:dragged-over=is_dragged_over>
            <h2>"Diagnose"</h2>
            <div class="diagnose-input">
                <PasteBox inputs />
                <FilePicker inputs />
            </div>
            <InputErrors inputs />
            {move || inputs.link_error().map(|error| view! { <ErrorMessage error /> })}
            <Inspector machine />
            <Answer inputs />
            <InputList inputs focus_after_removal=PASTE_BOX />
            <ProbeInstructions is_open=Signal::derive(move || inputs.with_reports(<[_]>::is_empty)) />
        </section>
    }
}

#[component]
fn ProbeInstructions(is_open: Signal<bool>) -> impl IntoView {
    let probe = get_probe_instructions();
    let links = probe.downloads.into_iter().map(|it| view! { <a href=it.url>{it.label}</a> });
    view! {
        <details class="diagnose-probe" open=is_open>
            <summary>"Read the whole machine with the probe"</summary>
            <p>{probe.text}</p>
            <p class="row">{links.collect_view()}</p>
            <Commands lines=probe.commands />
        </details>
    }
}
