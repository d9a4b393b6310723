//! The reference sections below the answer.

use std::sync::Arc;

use cudafit_core::{
    catalog::{Architecture, Catalog},
    render::{CHANNEL_NOTES, CHANNEL_NOTES_SOURCE},
    types::Gpu,
};
use leptos::prelude::*;

use crate::{
    page,
    ui::{GlossaryLink, Sources},
    url_state::use_url_state,
};

#[component]
pub fn GpuTable(catalog: Arc<Catalog>) -> impl IntoView {
    let rows =
        catalog.architectures().iter().rev().map(|it| render_row(&catalog, it)).collect_view();
    view! {
        <table class="gpu-table">
            <thead>
                <tr>
                    <th scope="col"><GlossaryLink id="compute-capability">"Capability"</GlossaryLink></th>
                    <th scope="col">"Architecture and GPUs"</th>
                </tr>
            </thead>
            <tbody>{rows}</tbody>
        </table>
    }
}

fn render_row(catalog: &Catalog, architecture: &Architecture) -> impl IntoView + use<> {
    let gpus: Vec<Gpu> = catalog.list_gpus(architecture.capability).collect();
    let count = format!("{} GPU{}", gpus.len(), if gpus.len() == 1 { "" } else { "s" });
    let chips = architecture.chips.join(", ");
    view! {
        <tr>
            <th scope="row">{architecture.capability.to_string()}</th>
            <td>
                <details>
                    <summary>
                        <strong>{architecture.name.clone()}</strong> " · " {count} " " <span class="muted">{chips}</span>
                    </summary>
                    <ul>{gpus.into_iter().map(render_gpu).collect_view()}</ul>
                    <Sources source=architecture.source.clone() />
                </details>
            </td>
        </tr>
    }
}

fn render_gpu(gpu: Gpu) -> impl IntoView {
    let name = gpu.name.clone();
    let select_gpu = move |_| {
        use_url_state().set("gpu", &name);
        page::focus_element("gpu-0");
    };
    view! { <li><button type="button" class="link" on:click=select_gpu>{gpu.name}</button></li> }
}

#[component]
pub fn ChannelNotes() -> impl IntoView {
    view! {
        {CHANNEL_NOTES.map(|paragraph| view! { <p>{paragraph}</p> })}
        <p><Sources source=CHANNEL_NOTES_SOURCE /></p>
    }
}
