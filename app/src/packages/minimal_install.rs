//! "Only what I need": a checkbox for each need, and the smallest install that provides them.

use std::sync::Arc;

use cudafit_core::{
    api::{
        tree::{self, MinimalInstall, Node, Selection, TreeSource},
        tree_source,
    },
    catalog::{Catalog, graphs::Need},
    input::Query,
    types::{CudaVersion, Platform, text::format_list},
};
use leptos::prelude::*;

use super::shared::use_platform;
use crate::{
    catalog::use_catalog,
    ui::{Command, ErrorMessage, Findings, Link},
    url_state::use_url_state,
};

#[component]
pub fn NeedPicker(source: Arc<TreeSource>) -> impl IntoView {
    match tree_source::select_release(&use_catalog(), &source) {
        Ok(selection) => render_picker(selection, source.as_package().is_none()),
        Err(error) => view! { <p class="muted">{error.message()}</p> }.into_any(),
    }
}

/// `is_plan` says whether `selection` is the toolkit for a plan, which the headline does not name.
fn render_picker(selection: Selection, is_plan: bool) -> AnyView {
    let catalog = use_catalog();
    let available = tree::list_available_needs(&catalog, &selection.graph);
    if available.is_empty() {
        let toolkit = catalog.newest_conda_toolkit_name().to_owned();
        let to = move |query: &mut Query| query.set("tree", &toolkit);
        return view! { <p>{selection.spec()} " has no parts that can be installed separately. " <Link to>"Choose a release that has"</Link> "."</p> }
            .into_any();
    }
    let (values, platform) = (use_url_state().values("only"), use_platform());
    let checked_ids = Memo::new(move |_| tree_source::parse_need_ids(&values.read()));
    let origin = is_plan.then(|| {
        view! { <p class="muted">"These are parts of " {selection.spec()} " on conda-forge."</p> }
    });
    let render_group = |needs: &[Need]| {
        let checkboxes =
            needs.iter().map(|it| render_checkbox(it, available.contains(&it), checked_ids));
        view! { <fieldset><legend>{needs[0].heading.clone()}</legend> {checkboxes.collect_view()}</fieldset> }
    };
    let needs = &catalog.graph_tables().needs;
    let groups = needs.chunk_by(|a, b| a.heading == b.heading).map(render_group).collect_view();
    let render_answer = move || {
        let (provided, missing) = tree::partition_needs(&catalog, &selection, &checked_ids.read());
        let notice = (!missing.is_empty()).then(|| {
            let titles = format_list(missing.iter().map(|need| &need.title), "and");
            view! { <p class="notice">"Omitted, because no package of this release is known: " {titles} "."</p> }
        });
        let install = match provided[..] {
            [] => {
                view! { <p>"Select what you need, to get the fewest packages that provide it."</p> }
                    .into_any()
            }
            _ => render_install(
                &MinimalInstall::new(&catalog, &selection.graph, &provided),
                platform.get(),
            ),
        };
        let error = tree_source::find_unknown_need(&catalog, &selection, &values.read());
        let error = error.map(|error| view! { <ErrorMessage error /> });
        (error, install, notice, render_problems(&catalog, selection.graph.cuda))
    };
    view! {
        {origin}
        <div class="pkg-columns pkg-only">
            <div class="pkg-needs">{groups}</div>
            <section class="card pkg-details" aria-label="The smallest install" aria-live="polite" tabindex="0">{render_answer}</section>
        </div>
    }
    .into_any()
}

fn render_problems(catalog: &Catalog, cuda: CudaVersion) -> Option<AnyView> {
    let findings =
        tree::list_toolkit_problems(catalog, use_url_state().machine().read().as_ref().ok()?, cuda);
    (!findings.is_empty())
        .then(|| view! { <h4>"On this machine"</h4> <Findings findings /> }.into_any())
}

fn render_checkbox(need: &Need, is_available: bool, checked_ids: Memo<Vec<String>>) -> AnyView {
    let id = StoredValue::new(need.id.clone());
    let is_checked = move || checked_ids.read().contains(&id.read_value());
    let on_change = move |event| {
        let mut ids = checked_ids.get_untracked();
        ids.retain(|other| *other != *id.read_value());
        ids.extend(event_target_checked(&event).then(|| id.get_value()));
        use_url_state().edit(|query| query.set_all("only", ids));
    };
    view! {
        <label class="switch">
            <input type="checkbox" prop:checked=is_checked disabled=move || !is_available && !is_checked() on:change=on_change />
            <span>{need.title.clone()}</span>
        </label>
    }
    .into_any()
}

fn render_install(install: &MinimalInstall, platform: Platform) -> AnyView {
    let render_row = |node: &Node| {
        view! {
            <tr><th scope="row">{node.name().to_owned()}</th> <td class="number">{node.total_size.to_string()}</td></tr>
        }
    };
    let notes = install.list_notes().into_iter().map(|note| view! { <p>{note.to_owned()}</p> });
    let text = install.format_command(platform);
    view! {
        <h3>{install.format_headline()}</h3>
        <Command text />
        {notes.collect_view()}
        <table>
            <caption>"Sizes include dependencies, some of which are shared"</caption>
            <tbody>{install.tree.roots().map(render_row).collect_view()}</tbody>
        </table>
    }
    .into_any()
}
