//! The elements that several tabs show.

use cudafit_core::{api::releases::Guard, catalog::releases::Component};
use leptos::prelude::*;

use crate::ui::{Command, GlossaryLink};

pub fn render_summary(sentences: &[String]) -> Option<AnyView> {
    (!sentences.is_empty())
        .then(|| view! { <p class="notice">{sentences.join(" ")}</p> }.into_any())
}

/// The name of `component`, as a link that opens its definition.
pub fn render_component_link(component: &Component) -> AnyView {
    let (id, name) = (component.id.clone(), component.name.clone());
    view! { <GlossaryLink id>{name}</GlossaryLink> }.into_any()
}

pub fn render_guards(guards: Vec<Guard>) -> AnyView {
    let render_guard = |Guard { title, code, notes, .. }| {
        let notes = notes.iter().map(|note| view! { <li>{note.to_string()}</li> }).collect_view();
        view! {
            <div class="releases-guard">
                <h3>"Guard for " {title}</h3>
                <Command text=code />
                <ul>{notes}</ul>
            </div>
        }
    };
    guards.into_iter().map(render_guard).collect_view().into_any()
}
