//! The table of releases, with its filter, its reverse lookup and its downloads.

use std::sync::Arc;

use cudafit_core::{
    api::releases::{self, Column, Property, ReleaseAnswer, ReleaseRow, ReleaseSelection},
    catalog::{Catalog, releases::Component},
    input::Query,
};
use leptos::prelude::*;

use super::shared::{render_component_link, render_guards, render_summary};
use crate::{
    catalog::use_catalog,
    ui::{
        Download, ErrorMessage, GlossaryLink, Link, RadioGroup, ScrollContainer, Sort, Sources,
        TextField, to_options,
    },
    url_state::use_url_state,
};

const SORT_PARAMETER: &str = "sort";
const EXAMPLES: [&str; 3] = ["12.4", "cusparse=11.6.0.120", "cublas>=12.4,<13"];
/// Each value of the URL parameter `columns`, with its label.
const COLUMN_GROUPS: [(&str, &str); 4] = [
    ("", "All"),
    ("libraries", "Libraries"),
    ("tools", "Tools"),
    ("needs", "Drivers, targets, compilers"),
];

pub fn render_tab() -> AnyView {
    let (catalog, text) = (StoredValue::new(use_catalog()), use_url_state().value("lookup"));
    let result = Memo::new(move |_| releases::select_releases(&catalog.read_value(), &text.read()));
    let answer = Memo::new(move |_| {
        Some(ReleaseAnswer::from_selection(&catalog.read_value(), result.read().as_ref().ok()?))
    });
    let render_example =
        |text| view! { <Link to=move |query| query.set("lookup", text)><code>{text}</code></Link> };
    view! {
        <p class="muted">
            "A library's version is independent of the " <GlossaryLink id="toolkit">"toolkit"</GlossaryLink>
            "'s, so test the library's own macros."
        </p>
        <div class="fields releases-search">
            <TextField name="lookup" label="Release, or component and version" />
            <p class="row muted">"Examples:" {EXAMPLES.map(render_example)}</p>
        </div>
        {move || result.get().err().map(|error| view! { <ErrorMessage error /> })}
        {move || render_summary(&answer.read().as_ref()?.summary)}
        <div hidden=move || result.read().is_err()>{render_table(answer)}</div>
        {move || result.get().ok().map(|selection| render_footer(&catalog.read_value(), &selection))}
    }
    .into_any()
}

/// A row's element is reused when the order or the lookup changes, unless its columns change too.
fn render_table(unsorted: Memo<Option<ReleaseAnswer>>) -> AnyView {
    let catalog = StoredValue::new(use_catalog());
    let (sort, group) = (Sort::new(SORT_PARAMETER, "-version"), use_url_state().value("columns"));
    let answer = Memo::new(move |_| {
        let (mut answer, (column_id, is_descending)) = (unsorted.get()?, sort.get());
        releases::sort_releases(
            &catalog.read_value(),
            &mut answer.releases,
            &column_id,
            is_descending,
        );
        Some(answer)
    });
    let list_rows = move || answer.read().as_ref().map_or_default(|answer| answer.releases.clone());
    let columns = Memo::new(move |_| {
        let queried = answer.read().as_ref().and_then(|answer| answer.component.clone());
        list_visible_columns(&catalog.read_value(), &group.read(), queried.as_ref())
    });
    let render_headers =
        move || columns.read().iter().map(|it| render_header(it, sort)).collect_view();
    let list_keyed_rows = move || {
        let layout: String = columns.read().iter().map(Column::id).collect();
        list_rows().into_iter().map(move |row| ((row.name().to_owned(), layout.clone()), row))
    };
    let format_count = move || {
        let total_count = catalog.read_value().release_tables().releases.len();
        format!("{} of {total_count} releases", list_rows().len())
    };
    let format_csv = move || releases::format_csv(&columns.get_untracked(), &untrack(list_rows));
    let format_json = move || answer.get_untracked().map_or_default(|answer| answer.to_json());
    view! {
        <div class="row releases-tools">
            <RadioGroup name="columns" label="Columns" options=to_options(COLUMN_GROUPS) current=group />
            <span class="muted" role="status">{format_count}</span>
            <Download name="cuda-releases.csv" text=format_csv label="Download CSV" />
            <Download name="cuda-releases.json" text=format_json label="Download JSON" />
        </div>
        <ScrollContainer label="Releases">
            <table class="releases-table">
                <thead><tr>{render_headers}</tr></thead>
                <tbody>
                    <For
                        each=list_keyed_rows
                        key=|(key, _)| key.clone()
                        children=move |(_, row)| render_row(&row, &columns.get_untracked())
                    />
                </tbody>
            </table>
        </ScrollContainer>
        <p class="muted"><small>"A dash means that the catalog has no source for the value. Select a release to see all its targets, its sources and its guards."</small></p>
        <p class="row muted"><small>"Terms:"</small> {render_term_links(&catalog.read_value())}</p>
    }
    .into_any()
}

/// The `queried` component directly follows the release, where it is visible without scrolling.
fn list_visible_columns(
    catalog: &Catalog,
    group: &str,
    queried: Option<&Arc<Component>>,
) -> Vec<Column> {
    let mut columns = releases::list_columns(catalog);
    columns.retain(|column| match (group, column) {
        (_, Column::Component(own)) if Some(own) == queried => true,
        ("libraries" | "tools", Column::Component(own)) => own.is_library == (group == "libraries"),
        ("libraries" | "tools", Column::Property(own)) => {
            matches!(own, Property::Version | Property::Date)
        }
        ("needs", Column::Component(_)) => false,
        _ => true,
    });
    columns.sort_by_key(|column| match column {
        Column::Property(Property::Version) => 0,
        Column::Component(own) if Some(own) == queried => 1,
        Column::Property(Property::Date | Property::LinuxDriver) => 2,
        Column::Component(_) => 3,
        Column::Property(_) => 4,
    });
    columns
}

/// Like `SortHeader`, for a column whose id and label come from the catalog.
fn render_header(column: &Column, sort: Sort) -> AnyView {
    let id = StoredValue::new(column.id().to_owned());
    let get_descending =
        move || Some(sort.get()).filter(|it| it.0 == *id.read_value()).map(|it| it.1);
    let toggle_order = move |_| {
        let sign = if untrack(get_descending) == Some(false) { "-" } else { "" };
        use_url_state().set(SORT_PARAMETER, &format!("{sign}{}", id.get_value()));
    };
    let direction = move || get_descending().map(|it| if it { "descending" } else { "ascending" });
    view! {
        <th scope="col" aria-sort=direction>
            <button type="button" class="sort" on:click=toggle_order>{column.label().to_owned()}</button>
        </th>
    }
    .into_any()
}

fn render_row(row: &ReleaseRow, columns: &[Column]) -> AnyView {
    let (name, label) = (row.name().to_owned(), row.name().to_owned());
    let to = move |query: &mut Query| query.set("lookup", &name);
    let render_cell = |column: &Column| {
        let text = match (column, row.toolkit.targets.as_slice()) {
            (Column::Property(Property::Targets), [first, .., last]) => {
                format!("{first} to {last}")
            }
            _ => row.format_cell(column),
        };
        view! { <td>{text}</td> }
    };
    view! {
        <tr>
            <th scope="row">
                <Link to>{label}</Link>
                {row.release.is_preview().then(|| view! { <small class="muted">" preview"</small> })}
            </th>
            {columns[1..].iter().map(render_cell).collect_view()}
        </tr>
    }
    .into_any()
}

/// The column headers are sort buttons, so the links to the glossary are below the table.
fn render_term_links(catalog: &Catalog) -> AnyView {
    let concepts = [("driver", "driver"), ("target", "target"), ("host-compiler", "host compiler")]
        .map(|(id, name)| view! { <GlossaryLink id>{name}</GlossaryLink> }.into_any());
    let components = catalog.release_tables().components.iter().map(|it| render_component_link(it));
    let links = concepts.into_iter().chain(components);
    links.map(|link| view! { <small>{link}</small> }).collect_view().into_any()
}

/// Shows the guards and, if `selection` has one release, its details.
fn render_footer(catalog: &Catalog, selection: &ReleaseSelection) -> AnyView {
    let details = match selection.releases.as_slice() {
        [only] => Some(render_details(catalog, &ReleaseRow::new(catalog, only))),
        _ => None,
    };
    (details, render_guards(selection.list_guards(catalog))).into_any()
}

fn render_details(catalog: &Catalog, row: &ReleaseRow) -> AnyView {
    let render_entry = |column: &Column| {
        view! { <dt>{column.label().to_owned()}</dt> <dd>{row.format_cell(column)}</dd> }
    };
    let entries = releases::list_columns(catalog)[1..].iter().map(render_entry).collect_view();
    let sources = row.contents.sources.iter().chain([&row.release.source]);
    let source = sources.map(String::as_str).collect::<Vec<_>>().join(" ; ");
    view! {
        <h3>"CUDA " {row.name().to_owned()}</h3>
        <dl class="releases-facts">{entries} <dt>"Sources"</dt> <dd><Sources source /></dd></dl>
    }
    .into_any()
}
