//! The ways to describe a cluster: a profile, pasted modules, and reports from its nodes.

use cudafit_core::input::{
    Machine, form, paste,
    setup::{self, MODULE, NodeKind},
    site,
};
use leptos::{ev::Event, prelude::*, task::spawn_local};
use web_sys::{File, HtmlInputElement};

use super::site_picker::SitePicker;
use crate::{
    catalog::use_catalog,
    inputs::{InputCollection, InputErrors, list_files, read_file},
    url_state::use_url_state,
};

#[component]
pub fn ClusterInputs(inputs: InputCollection) -> impl IntoView {
    let (catalog, url_state) = (StoredValue::new(use_catalog()), use_url_state());
    let on_paste = move |event: Event| {
        let text = event_target_value(&event);
        let result = url_state.try_edit_fragment(Some(MODULE), |query| {
            let before = query.clone();
            match text.trim() {
                "" => query.remove(MODULE),
                text => query.set_all(
                    MODULE,
                    setup::parse_pasted_modules(&catalog.read_value(), text.as_bytes())?,
                ),
            }
            Ok(form::list_discarded(&before, query, None))
        });
        inputs.errors.set(Vec::from_iter(result.err()));
    };
    let on_profile = move |event: Event| {
        let Some(file) = take_files(&event).pop() else { return };
        let catalog = catalog.get_value();
        spawn_local(async move {
            let profile = read_file(&file, |bytes| site::read_file(&catalog, bytes)).await;
            let result = profile.map(|text| {
                url_state.edit_fragment(|query| setup::select_site(&catalog, query, &text))
            });
            inputs.errors.try_set(Vec::from_iter(result.err()));
        });
    };
    let on_reports = move |event: Event| {
        let (catalog, files) = (catalog.get_value(), take_files(&event));
        spawn_local(async move {
            let (mut reports, mut errors) = (Vec::new(), Vec::new());
            for file in files {
                match read_file(&file, |bytes| paste::read(&catalog, bytes)).await {
                    Ok(parsed) => reports.extend(parsed),
                    Err(error) => errors.push(error),
                }
            }
            inputs.add_files(&reports, true, errors);
        });
    };
    let modules = url_state.values(MODULE);
    let clear_modules = move |_| url_state.edit(|query| query.remove(MODULE));
    view! {
        <div class="fields">
            <SitePicker />
            <label class="field">
                <span>"Or a profile file"</span>
                <input type="file" accept=".toml" disabled=move || url_state.is_locked(site::FIELD) on:change=on_profile />
            </label>
            <label class="field">
                <span>"Reports from the nodes"</span>
                <input type="file" multiple on:change=on_reports />
            </label>
        </div>
        <label class="field">
            <span>"Output of module avail"</span>
            <textarea rows="2" spellcheck="false" placeholder="cuda/12.4.1   cuda/12.8.0 (D)" on:input=on_paste></textarea>
        </label>
        <InputErrors inputs />
        <Show when=move || !modules.read().is_empty()>
            <p class="muted">
                "CUDA modules that you listed, which replace any in a report: "
                {move || modules.read().len()} ". "
                <button type="button" class="link" on:click=clear_modules>"Remove them"</button>
            </p>
        </Show>
        {move || render_node_buttons(inputs.with_reports(|reports| setup::list_node_kinds(&catalog.read_value(), reports)))}
    }
}

fn render_node_buttons(kinds: Vec<NodeKind>) -> impl IntoView {
    let url_state = use_url_state();
    let render_button = |NodeKind { title, fields }| {
        let replace_machine = move |_| {
            url_state.edit_fragment(|query| {
                Machine::FIELDS.into_iter().for_each(|name| query.set_all(name, fields.all(name)));
            });
        };
        view! { <button type="button" on:click=replace_machine>{title}</button> }
    };
    (!kinds.is_empty()).then(|| {
        view! { <p class="row">"Check" {kinds.into_iter().map(render_button).collect_view()}</p> }
    })
}

/// Returns the files of a file input and resets it, so that the same file can be selected again.
fn take_files(event: &Event) -> Vec<File> {
    let input: HtmlInputElement = event_target(event);
    let files = input.files().map_or_default(|list| list_files(&list));
    input.set_value("");
    files
}
