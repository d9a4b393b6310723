//! The Releases view.

mod charts;
mod compare;
mod function;
mod glossary;
mod shared;
mod table;

use leptos::prelude::*;

pub use self::glossary::Definition;
use crate::{
    ui::{RadioGroup, to_options},
    url_state::use_url_state,
};

struct Tab {
    id: &'static str,
    label: &'static str,
    render: fn() -> AnyView,
}

const TABS: [Tab; 6] = [
    Tab { id: "versions", label: "Versions", render: table::render_tab },
    Tab { id: "function", label: "Find a function", render: function::render_tab },
    Tab { id: "compare", label: "Compare", render: compare::render_tab },
    Tab { id: "sizes", label: "Sizes", render: || charts::render_tab(true) },
    Tab { id: "symbols", label: "Symbol counts", render: || charts::render_tab(false) },
    Tab { id: "glossary", label: "Glossary", render: glossary::render_tab },
];

#[component]
pub fn ReleasesView() -> impl IntoView {
    let query = use_url_state().query();
    let tab_index = Memo::new(move |_| {
        let query = query.read();
        // A link can have `symbol` without `tab`, as the command line does.
        let id = query.get("tab").or(query.get("symbol").and(Some("function")));
        TABS.iter().position(|tab| Some(tab.id) == id).unwrap_or(0)
    });
    let current = Signal::derive(move || TABS[tab_index.get()].id.to_owned());
    let options = to_options(TABS.iter().map(|tab| (tab.id, tab.label)));
    view! {
        <section class="releases">
            <h2>"Contents of each release"</h2>
            <RadioGroup name="tab" label="Topic" options current />
            {move || untrack(TABS[tab_index.get()].render)}
        </section>
    }
}
