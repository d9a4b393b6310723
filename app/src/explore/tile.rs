//! A tile with a status, which opens its reasons.

use cudafit_core::types::Status;
use leptos::{ev::MouseEvent, prelude::*};

use crate::{page, url_state::use_url_state};

/// Tiles are radio buttons, so that a whole table of them is one stop for Tab and takes the arrow keys.
#[component]
pub fn Tile(
    /// The URL parameter of the radio group, and its current value.
    group: (&'static str, Memo<String>),
    value: String,
    status: Status,
    /// The full name of the build or toolkit.
    title: String,
    /// Shown beside the symbol.
    #[prop(optional)]
    text: String,
    /// Whether the plan uses it.
    is_planned: bool,
    /// The id of the element that shows its reasons.
    reasons_id: String,
) -> impl IntoView {
    let (name, current) = group;
    let tile_value = value.clone();
    let label = format!("{title}: {status}{}", if is_planned { ", recommended" } else { "" });
    // An arrow key gives a click with `detail` 0, and must leave the tile in view.
    let show_reasons = move |event: MouseEvent| {
        if event.detail() > 0 {
            page::scroll_into_view(reasons_id.clone());
        }
    };
    view! {
        <label class=if is_planned { "pick planned" } else { "pick" } data-status=status.name() title=label.clone()>
            <input
                type="radio"
                name=name
                aria-label=label.clone()
                prop:checked=move || *current.read() == tile_value
                on:click=show_reasons
                on:change=move |_| use_url_state().update_field(name, |query| query.set(name, &value))
            />
            <span aria-hidden="true">{format!("{} {text}", status.symbol())}</span>
        </label>
    }
}
