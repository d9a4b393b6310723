//! Every package once, in a sortable table.

use std::sync::Arc;

use cudafit_core::api::tree::{Node, TreeSource};
use leptos::prelude::*;

use super::shared::{render_package_button, render_version, use_hide_system};
use crate::ui::{Sort, SortHeader};

#[component]
pub fn FlatList(source: Arc<TreeSource>) -> impl IntoView {
    let (sort, hide_system) = (Sort::new("order", "-size"), use_hide_system());
    let source = StoredValue::new(source);
    let children = move |name: String| source.read_value().tree().find_node(&name).map(render_row);
    let list_names = move || {
        let ((column, is_descending), source) = (sort.get(), source.read_value());
        let mut nodes = source.tree().list_visible_nodes(hide_system.get());
        // A package of unknown size can be the largest, so it sorts as such.
        nodes.sort_by_key(|node| match column.as_str() {
            "size" => node.package.size.unwrap_or(u64::MAX),
            "total" => node.package.size.map_or(u64::MAX, |_| node.total_size.measured_bytes),
            _ => 0,
        });
        if is_descending {
            nodes.reverse();
        }
        nodes.iter().map(|node| node.name().to_owned()).collect::<Vec<_>>()
    };
    view! {
        <div class="pkg-box pkg-list" role="group" tabindex="0" aria-label="All packages">
            <table>
                <thead>
                    <tr>
                        <SortHeader sort column="name" label="Package" />
                        <th scope="col">"Version"</th>
                        <SortHeader sort column="size" label="Own" numeric=true />
                        <SortHeader sort column="total" label="Total" numeric=true />
                    </tr>
                </thead>
                <tbody><For each=list_names key=String::clone children /></tbody>
            </table>
        </div>
    }
}

fn render_row(node: &Node) -> AnyView {
    view! {
        <tr>
            <th scope="row">{render_package_button(node.name())}</th>
            <td>{render_version(node)}</td>
            <td class="number">{node.own_size().to_string()}</td>
            <td class="number">{node.total_size.to_string()}</td>
        </tr>
    }
    .into_any()
}
