//! A tree that expands and collapses by mouse and keyboard, following the ARIA tree view pattern.

use std::{collections::BTreeSet, sync::Arc};

use cudafit_core::api::tree::{Node, OutlineRow, TreePath, TreeSource};
use leptos::{
    ev::{KeyboardEvent, MouseEvent},
    prelude::*,
};

use super::shared::{render_version, select_package, use_hide_system};
use crate::page;

const TREE_ID: &str = "package-tree";

fn format_row_id(path: &[String]) -> String {
    format!("package/{}", path.join("/"))
}

fn focus_row(row: Option<&OutlineRow>) {
    if let Some(row) = row {
        page::focus_element(&format_row_id(&row.path));
    }
}

#[derive(Clone, Copy)]
struct OutlineState {
    expanded: RwSignal<BTreeSet<TreePath>>,
    rows: Memo<Vec<OutlineRow>>,
    /// The row that was last focused or revealed.
    requested_path: RwSignal<TreePath>,
    /// That row, or its nearest visible ancestor. It is the tree's only tab stop.
    current_path: Memo<TreePath>,
    /// The package whose details are shown. `None` if the tree has no details panel.
    selected_name: Option<Memo<String>>,
}

impl OutlineState {
    fn new(source: Arc<TreeSource>, selected_name: Option<Memo<String>>) -> Self {
        let first_root: TreePath =
            source.get_default_node().iter().map(|it| it.name().into()).collect();
        let expanded = RwSignal::new(source.tree().list_initial_paths());
        let hide_system = use_hide_system();
        let rows = Memo::new(move |_| {
            source.tree().list_expanded_rows(&expanded.read(), hide_system.get())
        });
        let requested_path = RwSignal::new(first_root);
        let current_path = Memo::new(move |_| {
            let (rows, requested) = (rows.read(), requested_path.read());
            let nearest = rows.iter().rfind(|row| requested.starts_with(&row.path));
            nearest.map_or_default(|row| row.path.clone())
        });
        Self { expanded, rows, requested_path, current_path, selected_name }
    }

    fn toggle_path(self, path: &TreePath) {
        self.expanded.update(|expanded| _ = expanded.remove(path) || expanded.insert(path.clone()));
    }

    /// Shows the details of `row` and expands it. Without a details panel, it toggles the row.
    fn activate_row(self, row: &OutlineRow) {
        self.requested_path.set(row.path.clone());
        let is_expanded = self.expanded.read_untracked().contains(&row.path);
        if row.has_children && !(is_expanded && self.selected_name.is_some()) {
            self.toggle_path(&row.path);
        }
        if self.selected_name.is_some() {
            select_package(row.name());
        }
    }

    /// Expands the ancestors of `path`, and scrolls the tree, but not the page, to its row.
    fn reveal_path(self, path: TreePath) {
        self.expanded.update(|it| it.extend((1..path.len()).map(|end| path[..end].to_vec())));
        let id = format_row_id(&path);
        self.requested_path.set(path);
        request_animation_frame(move || {
            if let Some((tree, row)) = page::find_element(TREE_ID).zip(page::find_element(&id)) {
                tree.set_scroll_top(row.offset_top() - tree.client_height() / 2);
            }
        });
    }

    fn handle_key(self, event: &KeyboardEvent) {
        let (rows, path) = (self.rows.get_untracked(), self.current_path.get_untracked());
        let Some(index) = rows.iter().position(|row| row.path == path) else { return };
        if event.ctrl_key() || event.alt_key() || event.meta_key() {
            return;
        }
        let (row, is_expanded) = (&rows[index], self.expanded.read_untracked().contains(&path));
        match event.key().as_str() {
            "ArrowDown" => focus_row(rows.get(index + 1)),
            "ArrowUp" => focus_row(rows[..index].last()),
            "Home" => focus_row(rows.first()),
            "End" => focus_row(rows.last()),
            "ArrowRight" if row.has_children && !is_expanded => self.toggle_path(&path),
            "ArrowRight" => focus_row(rows.get(index + 1).filter(|_| row.has_children)),
            "ArrowLeft" if row.has_children && is_expanded => self.toggle_path(&path),
            "ArrowLeft" => focus_row(rows[..index].iter().rfind(|it| path.starts_with(&it.path))),
            "Enter" | " " => self.activate_row(row),
            letter if letter.len() == 1 => {
                focus_row(
                    rows[index + 1..].iter().chain(&rows).find(|it| it.name().starts_with(letter)),
                );
            }
            _ => return,
        }
        event.prevent_default();
    }
}

/// With `selected_name`, it reads and sets the URL parameter `node`, and shows breadcrumbs.
#[component]
pub fn Outline(
    source: Arc<TreeSource>,
    #[prop(optional)] selected_name: Option<Memo<String>>,
) -> impl IntoView {
    let state = OutlineState::new(Arc::clone(&source), selected_name);
    let label = format!("What {} installs", source.format_label());
    let source = StoredValue::new(source);
    Effect::new(move || {
        let Some(name) = selected_name.map(|name| name.get()) else { return };
        let is_revealed = state.requested_path.read_untracked().last() == Some(&name);
        if !is_revealed && let Some(path) = source.read_value().tree().list_paths_to(&name).first()
        {
            state.reveal_path(path.clone());
        }
    });
    let children = move |row: OutlineRow| {
        source.read_value().tree().find_node(row.name()).map(|node| render_row(state, row, node))
    };
    view! {
        {selected_name.map(|_| render_breadcrumbs(state))}
        <div class="pkg-box">
            <div class="pkg-line pkg-head" aria-hidden="true">
                <span>"Package"</span> <span class="pkg-own">"Own"</span> <span>"Total"</span>
            </div>
            <div id=TREE_ID role="tree" aria-label=label on:keydown=move |event| state.handle_key(&event)>
                <For each=move || state.rows.get() key=OutlineRow::clone children />
            </div>
        </div>
    }
}

fn render_row(state: OutlineState, row: OutlineRow, node: &Node) -> AnyView {
    let OutlineRow { position, sibling_count, has_children, .. } = row;
    let (id, depth) = (format_row_id(&row.path), row.path.len());
    let row = StoredValue::new(row);
    let is_current = move || *state.current_path.read() == row.read_value().path;
    let is_expanded = move || state.expanded.read().contains(&row.read_value().path);
    let is_selected =
        move |name: Memo<String>| *name.read() == row.read_value().name() && is_current();
    let on_toggle = move |event: MouseEvent| {
        event.stop_propagation();
        state.toggle_path(&row.read_value().path);
    };
    view! {
        <div
            id=id
            class="pkg-line"
            role="treeitem"
            title=node.summary().to_owned()
            aria-posinset=position
            aria-setsize=sibling_count
            aria-expanded=move || has_children.then(|| is_expanded().to_string())
            aria-selected=move || state.selected_name.map(|name| is_selected(name).to_string())
            tabindex=move || if is_current() { "0" } else { "-1" }
            style:--depth=depth.to_string()
            on:focus=move |_| state.requested_path.set(row.read_value().path.clone())
            on:click=move |_| state.activate_row(&row.get_value())
        >
            <span class="pkg-name">
                {has_children.then(|| view! { <span class="pkg-toggle" on:click=on_toggle></span> })}
                {node.name().to_owned()} " " {render_version(node)}
            </span>
            <span class="pkg-own muted">{node.own_size().to_string()}</span>
            <span>{node.total_size.to_string()}</span>
        </div>
    }
    // `view!` does not accept this attribute.
    .attr("aria-level", depth)
    .into_any()
}

fn render_breadcrumbs(state: OutlineState) -> AnyView {
    let render_items = move || {
        let path = state.current_path.get();
        let render_item = |(index, label): (usize, &String)| {
            let (id, name) = (format_row_id(&path[..=index]), label.clone());
            let on_click = move |_| {
                page::focus_element(&id);
                select_package(&name);
            };
            view! { <li><button type="button" class="link" on:click=on_click>{label.clone()}</button></li> }
        };
        path.iter().enumerate().map(render_item).collect_view()
    };
    view! { <nav aria-label="Breadcrumbs"><ol class="pkg-path pkg-crumbs">{render_items}</ol></nav> }
        .into_any()
}
