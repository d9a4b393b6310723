//! An input error, and the values that can replace the invalid one.

use cudafit_core::{input::Query, types::InputError};
use leptos::prelude::*;

use crate::url_state::{set_value_at, use_url_state};

/// Each of the error's choices is a button that replaces the invalid value.
#[component]
pub fn ErrorMessage(error: InputError) -> impl IntoView {
    let (url_state, message) = (use_url_state(), error.message());
    let InputError { field, value, choices, .. } = error;
    let render_button = |choice: String| {
        let (old, new) = (value.clone(), choice.clone());
        let apply = move |_| url_state.edit(|query| replace_value(query, field, &old, &new));
        view! { <button type="button" on:click=apply>{choice}</button> }
    };
    let choices = (!choices.is_empty()).then(|| {
        view! { <p class="row">"Did you mean" {choices.into_iter().map(render_button).collect_view()}</p> }
    });
    view! { <div class="problem" role="alert"><p>{message}</p> {choices}</div> }
}

fn replace_value(query: &mut Query, name: &str, old: &str, new: &str) {
    let index = query.all(name).position(|value| value == old);
    match index {
        Some(index) => set_value_at(query, name, index, new),
        None => query.set(name, new),
    }
}
