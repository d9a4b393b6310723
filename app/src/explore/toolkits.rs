//! Every toolkit with its status, and the reasons for the one that is selected.

use cudafit_core::{
    api::{Advice, ToolkitVerdict},
    input::Query,
    types::text,
};
use leptos::prelude::*;

use super::{answer, tile::Tile};
use crate::{
    ui::{Findings, GlossaryLink, StatusBadge},
    url_state::use_url_state,
};

const SELECTED_TOOLKIT: &str = "why";
const REASONS_ID: &str = "toolkit-reasons";

#[component]
pub fn Toolkits(advice: Memo<Option<Advice>>) -> impl IntoView {
    let selected = use_url_state().value(SELECTED_TOOLKIT);
    let render_groups = move || {
        let advice = advice.read();
        let advice = advice.as_ref()?;
        let is_same_group = |a: &ToolkitVerdict, b: &ToolkitVerdict| {
            (a.status, a.reason()) == (b.status, b.reason())
        };
        let render_group = |toolkits| render_group(toolkits, advice, selected);
        Some(
            view! {
                <p>{advice.summary.join(" ")}</p>
                <div class="runs" role="radiogroup" aria-label="Toolkit to explain">
                    {advice.toolkits.chunk_by(is_same_group).rev().map(render_group).collect_view()}
                </div>
            }
            .into_any(),
        )
    };
    let render_selected = move || {
        let advice = advice.read();
        let is_selected =
            |toolkit: &&ToolkitVerdict| *selected.read() == toolkit.version.to_string();
        advice.as_ref()?.toolkits.iter().find(is_selected).map(render_reasons)
    };
    view! {
        <section aria-label="Toolkits">
            <h2><GlossaryLink id="toolkit">"Toolkits"</GlossaryLink> <small class="muted">"for compiling your own code; pick one to see why"</small></h2>
            {render_groups}
            <div id=REASONS_ID aria-live="polite">{render_selected}</div>
        </section>
    }
}

/// Adjacent toolkits that share a status and a reason.
fn render_group(toolkits: &[ToolkitVerdict], advice: &Advice, selected: Memo<String>) -> AnyView {
    let (first, last) = (&toolkits[0], &toolkits[toolkits.len() - 1]);
    let render_tile = |toolkit: &ToolkitVerdict| {
        let (version, status) = (toolkit.version.to_string(), toolkit.status);
        let is_planned = advice.recommended_toolkit == Some(toolkit.version);
        let text = if is_planned { format!("{version} ★") } else { version.clone() };
        let title = format!("CUDA {version}");
        view! { <Tile group=(SELECTED_TOOLKIT, selected) value=version status title text is_planned reasons_id=REASONS_ID.into() /> }
    };
    let planned =
        advice.recommended_toolkit.filter(|cuda| (first.version..=last.version).contains(cuda));
    let role = if advice.plan.packages.is_empty() { "is recommended" } else { "is in the plan" };
    let mark = planned.map_or_default(|cuda| format!(". ★\u{a0}{cuda} {role}"));
    view! {
        <p>
            <StatusBadge status=first.status />
            <span><strong>{text::format_span(first.version, last.version)}</strong> {format!(": {}{mark}", first.reason())}</span>
        </p>
        <div class="tiles">{toolkits.iter().rev().map(render_tile).collect_view()}</div>
    }
    .into_any()
}

fn render_reasons(toolkit: &ToolkitVerdict) -> AnyView {
    let version = toolkit.version;
    let request_toolkit = move |query: &mut Query| {
        query.set("toolkit", &version.to_string());
        query.remove("framework");
        query.remove(SELECTED_TOOLKIT);
    };
    let text = format!("Install the CUDA {version} toolkit alone");
    let offer = toolkit.status.is_usable().then(|| answer::render_action(text, request_toolkit));
    view! {
        <div class="card">
            <strong>{format!("CUDA {version}")}</strong>
            <Findings findings=toolkit.findings.clone() />
            {offer}
        </div>
    }
    .into_any()
}
