//! Scrolling and sorting of tables.

use leptos::prelude::*;

use crate::url_state::use_url_state;

/// Lets a wide table scroll by itself, by keyboard too, so that the page never does.
#[component]
pub fn ScrollContainer(#[prop(into)] label: String, children: Children) -> impl IntoView {
    view! { <div class="scroll" role="group" tabindex="0" aria-label=label>{children()}</div> }
}

/// The order of a table, kept in the URL as `NAME=column`, or `NAME=-column` for descending.
#[derive(Clone, Copy)]
pub struct Sort {
    name: &'static str,
    default: &'static str,
    value: Memo<String>,
}

impl Sort {
    pub fn new(name: &'static str, default: &'static str) -> Self {
        Self { name, default, value: use_url_state().value(name) }
    }

    /// The column, and whether it descends.
    pub fn get(self) -> (String, bool) {
        let value = self.value.read();
        let order = if value.is_empty() { self.default } else { &value };
        (order.trim_start_matches('-').to_owned(), order.starts_with('-'))
    }
}

/// A column's heading, which sorts by that column and then reverses the order.
#[component]
pub fn SortHeader(
    sort: Sort,
    column: &'static str,
    label: &'static str,
    /// Aligns right, and puts the largest first.
    #[prop(optional)]
    numeric: bool,
) -> impl IntoView {
    let descends = move || Some(sort.get()).filter(|order| order.0 == column).map(|order| order.1);
    let toggle_order = move |_| {
        let descend = untrack(descends).map_or(numeric, |descends| !descends);
        use_url_state().set(sort.name, &format!("{}{column}", if descend { "-" } else { "" }));
    };
    let direction = move || descends().map(|down| if down { "descending" } else { "ascending" });
    view! {
        <th scope="col" class:number=numeric aria-sort=direction>
            <button type="button" class="sort" on:click=toggle_order>{label}</button>
        </th>
    }
}
