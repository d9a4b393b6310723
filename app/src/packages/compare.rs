//! The packages that were added, removed and changed between two trees.

use std::{collections::BTreeSet, sync::Arc};

use cudafit_core::{
    api::{
        tree::{PackageChange, TreeComparison, TreeSource},
        tree_source::{self, ComparedSources},
    },
    catalog::graphs::PackageGroup,
    types::text::excerpt,
};
use leptos::prelude::*;

use super::shared::use_hide_system;
use crate::{
    catalog::{ShardStatus, use_catalog, use_shard_loader},
    ui::{ErrorMessage, Options, SelectField, to_options},
    url_state::use_url_state,
};

/// Compares from the tree of `against` to that of `source`, or in reverse with the switch `swap`.
#[component]
pub fn Compare(source: Arc<TreeSource>) -> impl IntoView {
    let (url_state, loader, hide_system) = (use_url_state(), use_shard_loader(), use_hide_system());
    let (catalog, source) = (StoredValue::new(use_catalog()), StoredValue::new(source));
    let against = url_state.value("against");
    let is_swapped = Memo::new(move |_| url_state.is_enabled("swap"));
    let shard_names = Memo::new(move |_| {
        tree_source::list_comparison_shards(
            &catalog.read_value(),
            &source.read_value(),
            &against.read(),
        )
    });
    let result = Memo::new(move |_| {
        loader.has_shards(&shard_names.read()).then(|| {
            tree_source::select_compared_source(
                &catalog.read_value(),
                &source.read_value(),
                &against.read(),
            )
        })
    });
    let current = Memo::new(move |_| match &*result.read() {
        Some(Ok(Some(compared))) => compared.against.clone(),
        _ => against.get(),
    });
    let options = Memo::new(move |_| list_options(&source.read_value(), &current.read()));
    let get_own_label = move || match &*result.read() {
        Some(Ok(Some(compared))) => compared.current.format_label(),
        _ => source.read_value().format_label(),
    };
    let render_field = move |label: &'static str, is_first: bool| {
        move || {
            match is_first != is_swapped.get() {
            true => view! { <SelectField name="against" label options current /> }.into_any(),
            false => view! { <div class="field"><span>{label}</span> <span class="pkg-fixed">{get_own_label}</span></div> }.into_any(),
        }
        }
    };
    let swap_sides =
        move |_| url_state.set("swap", if is_swapped.get_untracked() { "" } else { "1" });
    let render_result = move || match &*result.read() {
        Some(Ok(Some(ComparedSources { other, current, .. }))) => match is_swapped.get() {
            true => render_comparison(current, other, hide_system.get()),
            false => render_comparison(other, current, hide_system.get()),
        },
        Some(Ok(None)) => {
            view! { <p>"The catalog has no earlier tree to compare with."</p> }.into_any()
        }
        Some(Err(error)) => view! { <ErrorMessage error=error.clone() /> }.into_any(),
        None => ().into_any(),
    };
    view! {
        <div class="fields">
            {render_field("From", true)}
            <button type="button" class="swap" on:click=swap_sides>"Swap"</button>
            {render_field("To", false)}
        </div>
        <ShardStatus names=shard_names />
        {render_result}
    }
}

/// The options include `current`, since a link can hold any value.
fn list_options(source: &TreeSource, current: &str) -> Options {
    let options = tree_source::list_comparison_options(&use_catalog(), source).into_iter();
    let mut options = to_options(options.map(|option| (option.value, option.label)));
    if options.iter().all(|option| option.0 != current) {
        options.insert(0, (current.into(), excerpt(current)));
    }
    options
}

fn render_comparison(before: &TreeSource, after: &TreeSource, hide_system: bool) -> AnyView {
    let comparison = TreeComparison::new(before.tree(), after.tree(), hide_system);
    let sections = comparison.sections().into_iter().filter(|(_, changes)| !changes.is_empty());
    let tables = sections.map(|(heading, changes)| render_changes(heading, changes)).collect_view();
    view! {
        <h3>{comparison.format_headline(&before.format_label(), &after.format_label())}</h3>
        {comparison.caveat().map(|caveat| view! { <p class="notice">{caveat}</p> })}
        <div class="pkg-changes">{render_totals([before, after])} {tables}</div>
    }
    .into_any()
}

/// The size of each kind of package in both trees. pip and conda name their packages differently,
/// so only these sums correspond.
fn render_totals(sources: [&TreeSource; 2]) -> AnyView {
    let sizes = sources.map(|source| source.tree().sum_sizes_by_group());
    let groups: BTreeSet<_> = sizes.iter().flatten().map(|(group, _)| *group).collect();
    let render_row = |title: &'static str, cells: [String; 2]| {
        let cells = cells.map(|cell| view! { <td class="number">{cell}</td> });
        view! { <tr><th scope="row">{title}</th> {cells}</tr> }
    };
    let render_group = |group: PackageGroup| {
        let cells = [0, 1].map(|side| {
            let absent = if sources[side].tree().is_complete() { "none" } else { "unknown" };
            let size = sizes[side].iter().find(|(own, _)| *own == group);
            size.map_or(absent.into(), |(_, size)| size.to_string())
        });
        render_row(group.title(), cells)
    };
    view! {
        <table>
            <caption>"Download size by kind"</caption>
            <thead>
                <tr>
                    <th scope="col">"Kind"</th>
                    <th scope="col" class="number">"From"</th>
                    <th scope="col" class="number">"To"</th>
                </tr>
            </thead>
            <tbody>{groups.into_iter().map(render_group).collect_view()}</tbody>
            <tfoot>{render_row("Total", sources.map(|source| source.tree().size().to_string()))}</tfoot>
        </table>
    }
    .into_any()
}

fn render_changes(heading: &'static str, changes: &[PackageChange]) -> AnyView {
    let render_row = |change: &PackageChange| {
        view! {
            <tr>
                <th scope="row">{change.name.clone()}</th>
                <td>{change.format_versions()}</td>
                <td class="number">{change.format_size_change()}</td>
            </tr>
        }
    };
    view! {
        <table>
            <caption>{heading}</caption>
            <thead>
                <tr>
                    <th scope="col">"Package"</th>
                    <th scope="col">"Version"</th>
                    <th scope="col" class="number">"Download"</th>
                </tr>
            </thead>
            <tbody>{changes.iter().map(render_row).collect_view()}</tbody>
        </table>
    }
    .into_any()
}
