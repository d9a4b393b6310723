//! Names the user input that the latest edit discarded, with a button that restores it.

use leptos::prelude::*;

use crate::url_state::use_url_state;

#[component]
pub fn UndoNotice() -> impl IntoView {
    let discarded = Memo::new(|_| use_url_state().discarded());
    let notice = move || {
        discarded.get().map(|discarded| {
            view! {
                <p class="notice">
                    <span>"Removed: " {discarded} "."</span>
                    <button type="button" on:click=|_| use_url_state().undo()>"Undo"</button>
                </p>
            }
        })
    };
    view! { <div class="undo" aria-live="polite">{notice}</div> }
}
