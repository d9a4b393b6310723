//! A bar chart for each component, next to a table of the same figures.

use cudafit_core::{
    api::releases::{self, Figures, MEASURES, Measure},
    catalog::releases::Component,
};
use leptos::prelude::*;

use super::shared::render_component_link;
use crate::{
    catalog::use_catalog,
    ui::{ScrollContainer, SelectField, Sources, to_options},
    url_state::use_url_state,
};

/// In `viewBox` units.
const CHART_HEIGHT: u64 = 100;
/// The width of a bar and the one-unit gap after it.
const BAR_PITCH: usize = 5;

/// Offers the measures of size if `is_size`, and otherwise the symbol counts.
pub fn render_tab(is_size: bool) -> AnyView {
    let (catalog, id) = (use_catalog(), use_url_state().value("measure"));
    let measures: Vec<_> = MEASURES.iter().filter(|measure| measure.is_size == is_size).collect();
    let options = to_options(measures.iter().map(|measure| (measure.id, measure.title)));
    let measure = Signal::derive(move || {
        *measures.iter().find(|measure| measure.id == *id.read()).unwrap_or(&measures[0])
    });
    let current = Signal::derive(move || measure.get().id.to_owned());
    view! {
        <div class="fields"><SelectField name="measure" label="Measure" options current /></div>
        {move || render_figures(measure.get(), releases::collect_figures(&catalog, measure.get()))}
    }
    .into_any()
}

fn render_figures(measure: &Measure, figures: Figures) -> AnyView {
    let charts = (figures.series.iter())
        .map(|(component, values)| render_chart(measure, component, &figures.releases, values))
        .collect_view();
    let (table, label) = (render_table(measure, &figures), measure.title);
    view! {
        <p class="notice">{measure.caveat} " " <Sources source=figures.source /></p>
        <p class="muted">"Each bar is one release. Each chart has its own scale, from zero to the value above it."</p>
        <div class="releases-figures">
            <div class="releases-charts">{charts}</div>
            <ScrollContainer label>{table}</ScrollContainer>
        </div>
    }
    .into_any()
}

fn render_chart(
    measure: &Measure,
    component: &Component,
    releases: &[String],
    values: &[Option<u64>],
) -> AnyView {
    let max_value = values.iter().flatten().copied().max().unwrap_or(0);
    let render_bar = |(index, value): (usize, &Option<u64>)| {
        let value = (*value)?;
        let height = value * CHART_HEIGHT / max_value.max(1);
        let tooltip = format!("CUDA {}: {}", releases[index], measure.format_value(value));
        Some(view! {
            <rect x=index * BAR_PITCH y=CHART_HEIGHT - height width=BAR_PITCH - 1 height=height>
                <title>{tooltip}</title>
            </rect>
        })
    };
    let bars = values.iter().enumerate().filter_map(render_bar).collect_view();
    let (first, last) = (releases[0].clone(), releases[releases.len() - 1].clone());
    let label = format!("{} of {}, CUDA {first} to {last}", measure.title, component.name);
    view! {
        <figure>
            <figcaption>
                {render_component_link(component)}
                <small class="muted">{measure.format_value(max_value)}</small>
            </figcaption>
            <svg
                role="img"
                aria-label=label
                viewBox=format!("0 0 {} {CHART_HEIGHT}", values.len() * BAR_PITCH - 1)
                preserveAspectRatio="none"
            >
                {bars}
            </svg>
            <small class="muted" aria-hidden="true"><span>{first}</span> <span>{last}</span></small>
        </figure>
    }
    .into_any()
}

/// Lists the newest release first.
fn render_table(measure: &Measure, figures: &Figures) -> AnyView {
    let headers = (figures.series.iter())
        .map(
            |(component, _)| view! { <th scope="col" class="number">{component.name.clone()}</th> },
        )
        .collect_view();
    let render_row = |(index, release): (usize, &String)| {
        let render_cell = |(_, values): &(_, Vec<Option<u64>>)| {
            let text = values[index].map_or_default(|value| measure.format_value(value));
            view! { <td class="number">{text}</td> }
        };
        let cells = figures.series.iter().map(render_cell).collect_view();
        view! { <tr><th scope="row">{release.clone()}</th> {cells}</tr> }
    };
    view! {
        <table class="releases-table">
            <thead><tr><th scope="col">"Release"</th> {headers}</tr></thead>
            <tbody>{figures.releases.iter().enumerate().rev().map(render_row).collect_view()}</tbody>
        </table>
    }
    .into_any()
}
