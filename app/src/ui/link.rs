//! Links within the site.

use cudafit_core::input::Query;
use leptos::{ev::MouseEvent, prelude::*};

use crate::{page, url_state::use_url_state};

/// A link to an edit of the URL. A click without modifier keys applies the edit without a page load.
#[component]
pub fn Link(to: impl Fn(&mut Query) + Send + Sync + 'static, children: Children) -> impl IntoView {
    let url_state = use_url_state();
    let change = StoredValue::new(to);
    let change = move |query: &mut Query| change.read_value()(query);
    let on_click = move |event: MouseEvent| {
        let has_modifier =
            event.ctrl_key() || event.meta_key() || event.shift_key() || event.alt_key();
        if !has_modifier && untrack(|| url_state.allows_edit(change)) {
            event.prevent_default();
            let get_view = || url_state.query().read_untracked().get("view").map(str::to_owned);
            let previous_view = get_view();
            url_state.edit(change);
            if get_view() != previous_view {
                page::scroll_into_view("masthead".into());
            }
        }
    };
    // A parameter that an embedding page has locked can still be changed on the site itself.
    let target = move || (!url_state.allows_edit(change)).then_some("_blank");
    view! { <a href=move || url_state.get_href(change) target=target on:click=on_click>{children()}</a> }
}

/// A term whose definition opens over the current view.
#[component]
pub fn GlossaryLink(#[prop(into)] id: String, children: Children) -> impl IntoView {
    let to = move |query: &mut Query| query.set("term", &id);
    // A frame is as tall as its content, so there the definition is at the top of the page.
    let reveal_definition = |_| {
        if page::is_framed() {
            page::scroll_into_view("masthead".into());
        }
    };
    view! { <span class="term" on:click=reveal_definition><Link to>{children()}</Link></span> }
}
