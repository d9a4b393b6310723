//! The lookup of a function.

use cudafit_core::{
    api::releases::{self, ExportSpan, FunctionHistory, ReleaseAnswer},
    catalog::Catalog,
};
use leptos::prelude::*;

use super::shared::{render_component_link, render_guards, render_summary};
use crate::{
    catalog::use_catalog,
    ui::{ErrorMessage, Link, ScrollContainer, StatusBadge, TextField, to_options},
    url_state::use_url_state,
};

const EXAMPLE: &str = "cusparseSpMV_preprocess";
const MAX_SUGGESTIONS: usize = 12;

pub fn render_tab() -> AnyView {
    let (catalog, name) = (StoredValue::new(use_catalog()), use_url_state().value("symbol"));
    let suggestions = Signal::derive(move || {
        let catalog = catalog.read_value();
        let names = releases::search_functions(&catalog, &name.read(), MAX_SUGGESTIONS);
        to_options(names.into_iter().map(|name| (name, "")))
    });
    let render_result = move || match name.read().as_str() {
        "" => render_example(),
        name => match releases::find_function(&catalog.read_value(), name) {
            Ok(history) => render_history(&catalog.read_value(), history),
            Err(error) => view! { <ErrorMessage error /> }.into_any(),
        },
    };
    view! {
        <div class="fields releases-search">
            <TextField name="symbol" label="Function" placeholder=EXAMPLE suggestions />
        </div>
        <div aria-live="polite">{render_result}</div>
    }
    .into_any()
}

fn render_example() -> AnyView {
    view! {
        <p class="muted">
            "See which library versions export a function, as measured from NVIDIA's wheels. Try "
            <Link to=|query| query.set("symbol", EXAMPLE)>{EXAMPLE}</Link> "."
        </p>
    }
    .into_any()
}

fn render_history(catalog: &Catalog, history: FunctionHistory) -> AnyView {
    let library = render_component_link(&history.component);
    let rows = history.spans.iter().rev().map(render_row).collect_view();
    let ReleaseAnswer { summary, guards, .. } =
        ReleaseAnswer::from_function(catalog, history, true);
    view! {
        {render_summary(&summary)}
        <ScrollContainer label="Versions that export it">
            <table>
                <thead>
                    <tr>
                        <th scope="col">{library}</th>
                        <th scope="col">"Function"</th>
                        <th scope="col">"CUDA releases"</th>
                    </tr>
                </thead>
                <tbody>{rows}</tbody>
            </table>
        </ScrollContainer>
        {render_guards(guards)}
    }
    .into_any()
}

fn render_row(span: &ExportSpan) -> AnyView {
    let (status, word) = (span.status.to_status(), span.status.label());
    view! {
        <tr>
            <th scope="row">{span.format_versions()}</th>
            <td><StatusBadge status word /></td>
            <td>{span.releases.to_string()}</td>
        </tr>
    }
    .into_any()
}
