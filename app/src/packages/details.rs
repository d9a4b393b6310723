//! The details of the selected package.

use std::sync::Arc;

use cudafit_core::{
    api::tree::{Direction, Node, TreePath, TreeSource},
    catalog::{Catalog, graphs::Explanation},
    input::Query,
};
use leptos::{ev::MouseEvent, prelude::*};

use super::shared::{render_package_button, use_hide_system};
use crate::{
    catalog::use_catalog,
    page,
    ui::{ErrorMessage, Link, Sources},
    url_state::use_url_state,
};

const PANEL_ID: &str = "package-details";
/// A common library has dozens of paths. Only the shortest are shown.
const MAX_PATHS: usize = 4;

#[component]
pub fn Details(source: Arc<TreeSource>) -> impl IntoView {
    let (catalog, name, hide_system) =
        (use_catalog(), use_url_state().value("node"), use_hide_system());
    let render_content = move || {
        let name = name.get();
        let default = source.get_default_node().filter(|_| name.is_empty());
        let find_node = || source.tree().require_node("node", &name, &source.format_label());
        match default.map_or_else(find_node, Ok) {
            Ok(node) => render_node(&catalog, &source, node, hide_system.get()),
            Err(error) => view! { <ErrorMessage error /> }.into_any(),
        }
    };
    // A click on a button replaces the content, including that button, so the panel takes the focus.
    let on_click = |event: MouseEvent| {
        if event_target::<web_sys::Element>(&event).matches("button").unwrap_or_default() {
            page::focus_element(PANEL_ID);
        }
    };
    view! {
        <section id=PANEL_ID class="card pkg-details" aria-label="Package details" tabindex="-1" on:click=on_click>
            {render_content}
        </section>
    }
}

fn render_node(catalog: &Catalog, source: &TreeSource, node: &Node, hide_system: bool) -> AnyView {
    let (tree, package) = (source.tree(), &node.package);
    let (spec, name) = (source.as_package().map_or_default(|it| it.spec()), package.name.clone());
    let to = move |query: &mut Query| {
        query.set("tree", &spec);
        query.set("node", &name);
    };
    let properties = [
        ("Version", package.version.clone()),
        ("Build", package.build.clone()),
        ("Own size", node.own_size().to_string()),
        ("With dependencies", node.total_size.to_string()),
        ("Removing it saves", tree.compute_exclusive_size(node.name()).to_string()),
    ];
    let render_property = |(label, value): (&'static str, String)| {
        (!value.is_empty()).then(|| view! { <dt>{label}</dt> <dd>{value}</dd> })
    };
    let dependencies = tree.list_neighbours(node.name(), Direction::Dependencies, hide_system);
    let dependents = tree.list_neighbours(node.name(), Direction::Dependents, hide_system);
    let pin = source
        .describe_pin(node.name())
        .map(|pin| view! { <h4>"Why this version?"</h4> <p>{pin}</p> });
    let is_requested = source.as_package().is_none() && tree.roots().any(|root| root == node);
    let explanations = catalog.graph_tables().explanations.iter();
    let explanations = explanations.filter(|it| it.packages.contains(&package.name)).cloned();
    let source = package.source.clone();
    view! {
        <h3>{package.name.clone()}</h3>
        <p>{node.summary().to_owned()}</p>
        <dl>{properties.into_iter().map(render_property).collect_view()}</dl>
        <p class="muted">{package.evidence.description()} " " <Sources source /></p>
        {render_paths(tree.list_paths_to(node.name()), is_requested)}
        {pin}
        {render_dependents(node.name(), &dependents)}
        {render_dependencies(&dependencies)}
        {explanations.map(render_explanation).collect_view()}
        <p><Link to>"Link to this package"</Link></p>
    }
    .into_any()
}

fn render_items<'a>(names: impl Iterator<Item = &'a str>) -> AnyView {
    names.map(|name| view! { <li>{render_package_button(name)}</li> }).collect_view().into_any()
}

fn render_dependencies(nodes: &[&Node]) -> Option<AnyView> {
    (!nodes.is_empty()).then(|| {
        view! {
            <h4>"Needs " <span class="muted">{nodes.len()}</span></h4>
            <ul class="pkg-names" aria-label="Needs">{render_items(nodes.iter().map(|node| node.name()))}</ul>
        }
        .into_any()
    })
}

/// Lists `dependents`, each with the range that it requires of the package `name`.
fn render_dependents(name: &str, dependents: &[&Node]) -> Option<AnyView> {
    let render_item = |dependent: &&Node| {
        let range = dependent.package.ranges.get(name).map(|range| match range.as_str() {
            "" => view! { <span class="muted">"any version"</span> }.into_any(),
            range => view! { <code>{range.to_owned()}</code> }.into_any(),
        });
        view! { <li>{render_package_button(dependent.name())} " " {range}</li> }
    };
    (!dependents.is_empty()).then(|| {
        view! {
            <h4>"Needed by " <span class="muted">{dependents.len()}</span></h4>
            <ul class="pkg-names" aria-label="Needed by">{dependents.iter().map(render_item).collect_view()}</ul>
        }
        .into_any()
    })
}

/// `is_requested` says whether the install command names the package.
fn render_paths(mut paths: Vec<TreePath>, is_requested: bool) -> Option<AnyView> {
    paths.retain(|path| path.len() > 1);
    let omitted_count = paths.len().checked_sub(MAX_PATHS).filter(|count| *count > 0);
    paths.truncate(MAX_PATHS);
    let render_path = |path: TreePath| view! { <ol class="pkg-path">{render_items(path.iter().map(String::as_str))}</ol> };
    (is_requested || !paths.is_empty()).then(|| {
        view! {
            <h4>"Why is this here?"</h4>
            {is_requested.then(|| view! { <p>"The install command names it."</p> })}
            {paths.into_iter().map(render_path).collect_view()}
            {omitted_count.map(|count| view! { <p class="muted">"And through " {count} " more of its dependents."</p> })}
        }
        .into_any()
    })
}

fn render_explanation(Explanation { title, text, .. }: Explanation) -> impl IntoView {
    view! { <details><summary>{title}</summary> <p>{text}</p></details> }
}
