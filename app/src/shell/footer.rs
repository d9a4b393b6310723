//! The date of the data, the manual and the theme.

use leptos::prelude::*;

use crate::{
    page,
    ui::{RadioGroup, to_options},
    url_state::use_url_state,
};

#[component]
pub fn Footer(catalog_date: String) -> impl IntoView {
    let rest = if page::is_framed() {
        let href = || use_url_state().get_href(|_| ());
        view! { <a href=href target="_blank">"Open in cudafit"</a> }.into_any()
    } else {
        // `frame.js` applies the theme, before any wasm has loaded.
        let themes = to_options([("", "Auto"), ("light", "Light"), ("dark", "Dark")]);
        view! {
            <a href="docs/explorer.html">"Manual"</a>
            <a href="data/index.json">"Tables as JSON"</a>
            <RadioGroup name="theme" label="Theme" options=themes current=use_url_state().value("theme") />
        }
        .into_any()
    };
    view! {
        <footer class="page">
            <span>"Data as of " <time>{catalog_date}</time></span>
            {rest}
        </footer>
    }
}
