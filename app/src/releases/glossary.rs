//! The whole glossary, and the definition of the term in the URL.

use cudafit_core::{api::releases, catalog::releases::Term};
use leptos::{html, prelude::*};
use wasm_bindgen::JsCast;
use web_sys::HtmlElement;

use crate::{
    catalog::use_catalog,
    page,
    ui::{ErrorMessage, Sources},
    url_state::use_url_state,
};

pub fn render_tab() -> AnyView {
    let entries = use_catalog().release_tables().terms.iter().map(render_entry).collect_view();
    view! { <dl class="releases-glossary">{entries}</dl> }.into_any()
}

fn render_entry(term: &Term) -> AnyView {
    let Term { name, definition, source, .. } = term.clone();
    view! { <dt>{name}</dt> <dd>{definition} " " <Sources source /></dd> }.into_any()
}

/// The definition of the URL parameter `term`.
#[component]
pub fn Definition() -> impl IntoView {
    let (catalog, id) = (use_catalog(), use_url_state().value("term"));
    move || {
        (!id.read().is_empty()).then(|| match releases::find_term(&catalog, &id.read()) {
            Ok(term) => render_card(view! { <dl>{render_entry(term)}</dl> }.into_any()),
            Err(error) => render_card(view! { <ErrorMessage error /> }.into_any()),
        })
    }
}

fn render_card(content: AnyView) -> AnyView {
    let card = NodeRef::<html::Div>::new();
    // In a frame, the focus would scroll the embedding page.
    card.on_load(|card| {
        if !page::is_framed() {
            card.focus().ok();
        }
    });
    let opener = document().active_element().and_then(|it| it.dyn_into::<HtmlElement>().ok());
    let close_card = move |_| {
        use_url_state().set("term", "");
        opener.as_ref().map(HtmlElement::focus);
    };
    view! {
        <div node_ref=card class="releases-term" role="group" aria-label="Definition" tabindex="-1">
            {content}
            <button type="button" on:click=close_card>"Close"</button>
        </div>
    }
    .into_any()
}
