//! Two releases side by side.

use cudafit_core::{
    api::releases::{self, CellChange, FunctionChanges, ReleaseRow},
    catalog::Catalog,
    input::Query,
    types::{InputError, Target, text::format_list},
};
use leptos::prelude::*;

use crate::{
    catalog::use_catalog,
    ui::{ErrorMessage, GlossaryLink, Link, ScrollContainer, SelectField, to_options},
    url_state::use_url_state,
};

pub fn render_tab() -> AnyView {
    let catalog = use_catalog();
    let (before_field, before) = create_release_field("old", "From", 1);
    let (after_field, after) = create_release_field("new", "To", 0);
    let render_result = move || match (before.get(), after.get()) {
        (Ok(before), Ok(after)) => render_comparison(&catalog, &before, &after),
        (Err(error), _) | (_, Err(error)) => view! { <ErrorMessage error /> }.into_any(),
    };
    let swap_releases = move |_| {
        if let (Ok(before), Ok(after)) = (before.get_untracked(), after.get_untracked()) {
            use_url_state().edit(|query| {
                query.set("old", after.name());
                query.set("new", before.name());
            });
        }
    };
    view! {
        <div class="fields">
            {before_field} <button type="button" class="swap" on:click=swap_releases>"Swap"</button> {after_field}
        </div>
        {render_result}
    }
    .into_any()
}

/// Returns the field for the URL parameter `name`, and the release that it selects.
/// `default_index` counts from the newest release.
fn create_release_field(
    name: &'static str,
    label: &'static str,
    default_index: usize,
) -> (AnyView, Memo<Result<ReleaseRow, InputError>>) {
    let (catalog, text) = (use_catalog(), use_url_state().value(name));
    let options =
        to_options(catalog.release_tables().releases.iter().rev().map(|it| (&it.name, &it.name)));
    let default = options[default_index].0.clone();
    let release = Memo::new(move |_| match text.read().as_str() {
        "" => releases::find_release(&catalog, name, &default),
        text => releases::find_release(&catalog, name, text),
    });
    let current =
        Signal::derive(move || release.read().as_ref().map_or_default(|it| it.name().to_owned()));
    (view! { <SelectField name label options current /> }.into_any(), release)
}

fn render_comparison(catalog: &Catalog, before: &ReleaseRow, after: &ReleaseRow) -> AnyView {
    let comparison = releases::compare_releases(catalog, before, after);
    let [before, after] = [before, after].map(|row| row.name().to_owned());
    let format_targets = |targets: Vec<Target>| {
        if targets.is_empty() { "none".into() } else { format_list(targets, "and") }
    };
    let notice = comparison.functions.is_empty().then(|| {
        view! { <p class="muted">"No library was measured in both of these releases."</p> }
    });
    view! {
        <ScrollContainer label="The two releases">
            <table>
                <thead>
                    <tr>
                        <th scope="col">"Release"</th>
                        <th scope="col">{before}</th>
                        <th scope="col">{after}</th>
                        <th scope="col">"Change"</th>
                    </tr>
                </thead>
                <tbody>{comparison.cells.into_iter().map(render_row).collect_view()}</tbody>
            </table>
        </ScrollContainer>
        <h3><GlossaryLink id="target">"Targets"</GlossaryLink></h3>
        <p>"Added: " {format_targets(comparison.targets_added)} "."</p>
        <p>"Removed: " {format_targets(comparison.targets_removed)} "."</p>
        <h3>"Functions"</h3>
        {comparison.functions.into_iter().map(render_function_changes).collect_view()}
        {notice}
    }
    .into_any()
}

fn render_row(cell: CellChange) -> AnyView {
    let is_changed = cell.is_changed();
    view! {
        <tr class:muted={is_changed != Some(true)}>
            <th scope="row">{cell.label}</th>
            <td>{cell.before}</td>
            <td>{cell.after}</td>
            <td>{is_changed.map(|is_changed| if is_changed { "changed" } else { "same" })}</td>
        </tr>
    }
    .into_any()
}

fn render_function_changes(
    FunctionChanges { library, added, removed }: FunctionChanges,
) -> AnyView {
    if added.is_empty() && removed.is_empty() {
        return view! { <p class="muted">{library} ": no change"</p> }.into_any();
    }
    let summary = format!("{library}: {} added, {} removed", added.len(), removed.len());
    // The lists can hold a thousand links, so they are rendered when the element is first opened.
    let was_opened = RwSignal::new(false);
    let render_lists = move || {
        was_opened
            .get()
            .then(|| (render_functions("Added", &added), render_functions("Removed", &removed)))
    };
    view! {
        <details prop:open=false on:toggle=move |_| was_opened.set(true)>
            <summary>{summary}</summary>
            {render_lists}
        </details>
    }
    .into_any()
}

fn render_functions(heading: &'static str, names: &[String]) -> Option<AnyView> {
    let render_item = |name: String| {
        let label = name.clone();
        let to = move |query: &mut Query| {
            query.set("tab", "function");
            query.set("symbol", &name);
        };
        view! { <li><Link to><code>{label}</code></Link></li> }
    };
    (!names.is_empty()).then(|| {
        let items = names.iter().cloned().map(render_item).collect_view();
        view! { <h4>{heading}</h4> <ul class="releases-names">{items}</ul> }.into_any()
    })
}
