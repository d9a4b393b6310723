//! The URL state and the elements that all panels use.

use cudafit_core::{api::tree::Node, input::Query, types::Platform};
use leptos::prelude::*;

use crate::url_state::use_url_state;

/// The machine's platform. An error in another machine field does not hide the tree.
pub fn use_platform() -> Memo<Platform> {
    let url_state = use_url_state();
    Memo::new(move |_| match &*url_state.machine().read() {
        Ok(machine) => machine.platform,
        Err(_) => {
            url_state.query().read().parse_value("platform").ok().flatten().unwrap_or_default()
        }
    })
}

pub fn use_hide_system() -> Memo<bool> {
    let url_state = use_url_state();
    Memo::new(move |_| url_state.is_enabled("hide-system"))
}

/// Shows the details of the package `name`.
pub fn select_package(name: &str) {
    use_url_state().set("node", name);
}

pub fn render_package_button(name: &str) -> AnyView {
    let (label, name) = (name.to_owned(), name.to_owned());
    view! { <button type="button" class="link" on:click=move |_| select_package(&name)>{label}</button> }
        .into_any()
}

/// The version of `node`, and a mark unless the package is measured.
pub fn render_version(node: &Node) -> AnyView {
    view! {
        <span class="pkg-version muted">{node.package.version.clone()}</span>
        {node.package.evidence.label().map(|label| view! { " " <small class="pkg-mark">{label}</small> })}
    }
    .into_any()
}

/// Selects the tree `spec`, or the plan's if it is empty, and removes the parameters that refer to
/// the previous tree.
pub fn set_tree(query: &mut Query, spec: &str) {
    query.set("tree", spec);
    for name in ["node", "against", "swap"] {
        query.remove(name);
    }
}
