//! Inspects a wheel or library that the user drops. The file never leaves the browser.

mod job;
mod queue;
pub mod worker;

use cudafit_core::{
    api::{self, BinarySummary, Inspection},
    input::Machine,
    types::text,
};
use leptos::prelude::*;

pub use self::queue::add_file;
use self::{job::JobState, queue::Entry};
use crate::{
    catalog::use_catalog,
    ui::{Findings, Headline, ScrollContainer},
};

/// One panel for each file. When `machine` changes, the verdict is updated without rereading the file.
#[component]
pub fn Inspector(#[prop(into)] machine: Signal<Machine>) -> impl IntoView {
    view! {
        <For each=queue::list_entries key=|entry| entry.id let:entry>
            <Panel entry machine />
        </For>
    }
}

#[component]
fn Panel(entry: Entry, machine: Signal<Machine>) -> impl IntoView {
    let Entry { id, name, byte_count, state } = entry;
    let catalog = use_catalog();
    let state = RwSignal::from(state);
    let close = move |_| queue::remove_file(id);
    let size = text::format_size(byte_count);
    let title_id = format!("inspect-title-{id}");
    let title = text::excerpt(&name);
    let is_reading = move || state.with(|state| matches!(state, JobState::Reading(_)));
    let body = move || match state.get() {
        JobState::Reading(percent) => view! {
            <p class="row">
                <progress max="100" value=percent aria-label="Reading the file"></progress>
                <span class="muted" aria-hidden="true">{percent} "%"</span>
            </p>
        }
        .into_any(),
        JobState::Finished(contents) => {
            match api::inspect(&catalog, &machine.read(), &name, &contents) {
                Ok(inspection) => render_inspection(&name, inspection).into_any(),
                Err(error) => {
                    view! { <p class="notice" role="alert">{error.message()}</p> }.into_any()
                }
            }
        }
    };
    view! {
        <section class="inspect card" aria-labelledby=title_id.clone()>
            <header>
                <h3 id=title_id.clone()>{title} " " <span class="muted">{size}</span></h3>
                <button type="button" on:click=close>
                    {move || if is_reading() { "Cancel" } else { "Close" }}
                </button>
            </header>
            <div aria-live="polite">{body}</div>
        </section>
    }
}

fn render_inspection(
    name: &str,
    Inspection { files, headline, verdict }: Inspection,
) -> impl IntoView + use<> {
    let label = format!("GPU code in {}", text::excerpt(name));
    let table = (!files.is_empty()).then(|| {
        view! {
            <ScrollContainer label>
                <table>
                    <thead>
                        <tr>
                            <th scope="col">"File"</th>
                            <th scope="col">"Covers"</th>
                            <th scope="col">"Also has"</th>
                            <th scope="col" class="number">"Fatbins"</th>
                            <th scope="col" class="number">"CUDA"</th>
                            <th scope="col" class="number">"PTX ISA"</th>
                        </tr>
                    </thead>
                    <tbody>{files.iter().map(render_row).collect_view()}</tbody>
                </table>
            </ScrollContainer>
            <p class="muted inspect-key">
                "A fatbin contains the kernels of one source file. "
                "A number after a target counts the fatbins that have it, if not all do."
            </p>
        }
    });
    view! {
        <Headline status=verdict.status text=headline />
        <Findings findings=verdict.findings />
        {table}
    }
}

fn render_row(file: &BinarySummary) -> impl IntoView + use<> {
    // A count stays on the line of its target.
    let prevent_wrapping = |targets: String| targets.replace(" (", "\u{a0}(");
    view! {
        <tr>
            <th scope="row">{file.path.clone()}</th>
            <td>{prevent_wrapping(file.format_coverage())}</td>
            <td>{prevent_wrapping(file.format_other_targets())}</td>
            <td class="number">{file.fatbin_count}</td>
            <td class="number">{file.cuda.map(|cuda| cuda.to_string())}</td>
            <td class="number">{file.ptx_isa.join(", ")}</td>
        </tr>
    }
}
