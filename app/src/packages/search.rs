//! Finds a package by name or description, on each keystroke.

use std::sync::Arc;

use cudafit_core::api::tree::{SearchHit, SearchResults, TreeSource};
use leptos::{ev::KeyboardEvent, prelude::*};

use super::{controls::use_root_spec, shared::set_tree};
use crate::{catalog::use_catalog, page, url_state::use_url_state};

const INPUT_ID: &str = "package-search";

#[component]
pub fn Search(source: Signal<Option<Arc<TreeSource>>>) -> impl IntoView {
    let (catalog, url_state) = (use_catalog(), use_url_state());
    let get_root_spec = use_root_spec(source);
    let text = RwSignal::new(String::new());
    let results = Memo::new(move |_| {
        let source = source.get().filter(|_| !text.read().trim().is_empty())?;
        Some(source.search_packages(&catalog, &text.read()))
    });
    let open_hit = move |hit: &SearchHit| {
        let spec = (!hit.is_in_tree).then(|| get_root_spec(&hit.name));
        text.set(String::new());
        page::focus_element(INPUT_ID);
        url_state.edit(|query| {
            match spec {
                Some(spec) => set_tree(query, &spec),
                None => query.set("node", &hit.name),
            }
            if matches!(query.get("show"), Some("only" | "compare")) {
                query.remove("show");
            }
        });
    };
    let on_key = move |event: KeyboardEvent| {
        let first = results.get_untracked().and_then(|results| results.hits.into_iter().next());
        if let Some(hit) = first.filter(|_| event.key() == "Enter") {
            open_hit(&hit);
        }
    };
    let render_hit = move |hit: SearchHit| {
        let (name, summary) = (hit.name.clone(), hit.summary().to_owned());
        let suffix = (!hit.is_in_tree).then_some(" Not in this tree.");
        view! {
            <li>
                <button type="button" class="link" on:click=move |_| open_hit(&hit)>{name}</button>
                " " <span class="muted">{summary} {suffix}</span>
            </li>
        }
    };
    let render_results = move |SearchResults { hits, is_approximate }| {
        view! {
            <div class="pkg-hits">
                <p role="status">{is_approximate.then_some("No match. Similar names:")}</p>
                <ul aria-label="Search results">{hits.into_iter().map(render_hit).collect_view()}</ul>
            </div>
        }
    };
    view! {
        <label class="field pkg-search">
            <span>"Find a package"</span>
            <input
                id=INPUT_ID
                type="search"
                placeholder="cublas, profiler, cudnn"
                autocomplete="off"
                autocapitalize="off"
                spellcheck="false"
                prop:value=text
                on:input=move |event| text.set(event_target_value(&event))
                on:keydown=on_key
            />
        </label>
        {move || results.get().map(render_results)}
    }
}
