//! The inputs collected so far, each with what was read from it and a button that removes it.

use cudafit_core::{
    api::diagnose::summarize_input,
    input::{form, report::Report},
};
use leptos::prelude::*;

use super::InputCollection;
use crate::{catalog::use_catalog, page, url_state::use_url_state};

#[component]
pub fn InputList(
    inputs: InputCollection,
    /// The id of the element that takes the focus from a removed input's button.
    focus_after_removal: &'static str,
) -> impl IntoView {
    let render_card = move |(index, report): (usize, &Report)| {
        let title = format!("{}. {}", index + 1, form::describe_kind(report));
        let rows = summarize_input(&use_catalog(), report).into_iter().map(|(heading, lines)| {
            let lines = lines.into_iter().map(|line| view! { <li>{line}</li> });
            view! { <dt>{heading}</dt> <dd><ul>{lines.collect_view()}</ul></dd> }
        });
        let label = format!("Remove {title}");
        let remove = move |_| {
            page::focus_element(focus_after_removal);
            let result = use_url_state()
                .try_edit_fragment(None, |query| form::remove_report(&use_catalog(), query, index));
            inputs.errors.set(Vec::from_iter(result.err()));
        };
        view! {
            <div class="card">
                <header>
                    <h4>{title}</h4>
                    <button type="button" aria-label=label on:click=remove>"Remove"</button>
                </header>
                <dl>{rows.collect_view()}</dl>
            </div>
        }
    };
    move || {
        let cards: Vec<_> =
            inputs.with_reports(|reports| reports.iter().enumerate().map(render_card).collect());
        (!cards.is_empty()).then(|| {
            view! {
                <h3>"What was understood"</h3>
                <p class="muted">"All of these inputs count. To correct the GPU, the driver or the system, change its field at the top."</p>
                <div class="diagnose-reports">{cards}</div>
            }
        })
    }
}
