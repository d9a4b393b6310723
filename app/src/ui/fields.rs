//! Controls that each show and set one URL parameter.

use cudafit_core::input::Query;
use leptos::{ev::Event, html, prelude::*};

use crate::url_state::use_url_state;

/// Each value with its label.
pub type Options = Vec<(String, String)>;

pub fn to_options<V: ToString, L: ToString>(pairs: impl IntoIterator<Item = (V, L)>) -> Options {
    pairs.into_iter().map(|(value, label)| (value.to_string(), label.to_string())).collect()
}

/// Binds a text input to `value`. Unlike `prop:value`, it never writes back what was just
/// typed, which would move the caret and remove a trailing space.
pub fn bind_input(value: Memo<String>) -> NodeRef<html::Input> {
    let input = NodeRef::<html::Input>::new();
    Effect::new(move || {
        let value = value.get();
        if let Some(input) = input.get().filter(|input| input.value().trim() != value) {
            input.set_value(&value);
        }
    });
    input
}

#[component]
pub fn TextField(
    name: &'static str,
    label: &'static str,
    #[prop(optional)] placeholder: &'static str,
    /// Offered below the field; any other text may be typed.
    #[prop(optional, into)]
    suggestions: Option<Signal<Options>>,
) -> impl IntoView {
    let url_state = use_url_state();
    let input = bind_input(url_state.value(name));
    let create_edit = move |event: Event| {
        let text = event_target_value(&event);
        move |query: &mut Query| query.set(name, text.trim())
    };
    let is_invalid =
        move || matches!(&*url_state.machine().read(), Err(error) if error.field == name);
    let list = suggestions.map(|_| format!("{name}-suggestions"));
    let render_suggestion =
        |(value, label): (String, String)| view! { <option value=value>{label}</option> };
    view! {
        <label class="field" data-field=name>
            <span>{label}</span>
            <input
                node_ref=input
                type="text"
                name=name
                list=list.clone()
                placeholder=placeholder
                autocomplete="off"
                autocapitalize="off"
                spellcheck="false"
                aria-invalid=move || is_invalid().then_some("true")
                disabled=move || url_state.is_locked(name)
                on:input=move |event| url_state.update_debounced(name, create_edit(event))
                on:change=move |event| url_state.commit_field(name, create_edit(event))
            />
        </label>
        {suggestions.map(|all| view! {
            <datalist id=list.clone()>{move || all.get().into_iter().map(render_suggestion).collect_view()}</datalist>
        })}
    }
}

#[component]
pub fn SelectField(
    name: &'static str,
    label: &'static str,
    #[prop(into)] options: Signal<Options>,
    /// The value in effect, if it can differ from the URL parameter.
    #[prop(optional, into)]
    current: Option<Signal<String>>,
) -> impl IntoView {
    let current = current.unwrap_or_else(|| use_url_state().value(name).into());
    render_select(
        name,
        label.into(),
        options,
        current,
        Box::new(move |value| use_url_state().set(name, value)),
    )
}

/// A `SelectField` that leaves the edit to `on_change`.
pub fn render_select(
    name: &'static str,
    label: String,
    options: Signal<Options>,
    current: Signal<String>,
    on_change: Box<dyn Fn(&str)>,
) -> AnyView {
    // A `<select>` loses its value when its options change, so each option says if it is chosen.
    let render_option = move |(value, label): (String, String)| {
        let option_value = value.clone();
        view! { <option value=value prop:selected=move || *current.read() == option_value>{label}</option> }
    };
    view! {
        <label class="field" data-field=name>
            <span>{label.clone()}</span>
            <select
                name=name
                aria-label=label
                disabled=move || use_url_state().is_locked(name)
                on:change=move |event| on_change(&event_target_value(&event))
            >
                {move || options.get().into_iter().map(render_option).collect_view()}
            </select>
        </label>
    }
    .into_any()
}

/// A few options side by side, of which one is chosen.
#[component]
pub fn RadioGroup(
    name: &'static str,
    label: &'static str,
    #[prop(into)] options: Signal<Options>,
    /// The value in effect, with any default applied.
    #[prop(into)]
    current: Signal<String>,
) -> impl IntoView {
    let url_state = use_url_state();
    let render_option = move |(value, label): (String, String)| {
        let option_value = value.clone();
        view! {
            <label>
                <input
                    type="radio"
                    name=name
                    value=value
                    prop:checked=move || *current.read() == option_value
                    on:change=move |event| url_state.set(name, &event_target_value(&event))
                />
                <span>{label}</span>
            </label>
        }
    };
    view! {
        <fieldset class="choice" role="radiogroup" aria-label=label disabled=move || url_state.is_locked(name)>
            {move || options.get().into_iter().map(render_option).collect_view()}
        </fieldset>
    }
}

/// A flag such as `with-cudnn`.
#[component]
pub fn Switch(name: &'static str, label: &'static str) -> impl IntoView {
    let url_state = use_url_state();
    let set = move |on: bool| url_state.set(name, if on { "1" } else { "" });
    view! {
        <label class="switch">
            <input
                type="checkbox"
                name=name
                prop:checked=move || url_state.is_enabled(name)
                disabled=move || url_state.is_locked(name)
                on:change=move |event| set(event_target_checked(&event))
            />
            {label}
        </label>
    }
}
