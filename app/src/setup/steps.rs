//! A guide: its verdict, its steps, and the candidates that were checked.

use cudafit_core::render::guide::{Candidate, Guide, Step};
use leptos::prelude::*;

use crate::ui::{CodeFile, Commands, Findings, Headline, StatusBadge};

#[component]
pub fn Answer(guide: Guide) -> impl IntoView {
    let Guide { headline, verdict, steps, candidates, .. } = guide;
    let (optional, numbered): (Vec<_>, Vec<_>) =
        steps.into_iter().partition(|step| step.is_optional);
    let numbered = (!numbered.is_empty()).then(|| {
        let render_item = |step: Step| view! { <li data-step=step.id.clone()><h3>{step.title.clone()}</h3> {render_step_body(&step)}</li> };
        view! { <ol class="setup-steps">{numbered.into_iter().map(render_item).collect_view()}</ol> }
    });
    let optional = (!optional.is_empty()).then(|| {
        let render_item = |step: Step| {
            view! { <details data-step=step.id.clone()><summary>{step.title.clone()}</summary> {render_step_body(&step)}</details> }
        };
        view! { <div class="setup-more"><h3>"Optional steps"</h3> {optional.into_iter().map(render_item).collect_view()}</div> }
    });
    let candidates = (!candidates.is_empty()).then(|| {
        view! { <div class="setup-more"><h3>"All candidates"</h3> {candidates.into_iter().map(render_candidate).collect_view()}</div> }
    });
    view! {
        <div role="status"><Headline status=verdict.status text=headline /></div>
        <Findings findings=verdict.findings />
        {numbered}
        {optional}
        {candidates}
    }
}

fn render_step_body(step: &Step) -> AnyView {
    let Step { description, file, commands, expected_output, .. } = step.clone();
    view! {
        {(!description.is_empty()).then(|| view! { <p>{description}</p> })}
        {file.map(|file| view! { <CodeFile name=file.name text=file.text /> })}
        <Commands lines=commands />
        {(!expected_output.is_empty()).then(|| view! { <p class="setup-expect"><b>"Expect: "</b> {expected_output}</p> })}
    }
    .into_any()
}

fn render_candidate(candidate: Candidate) -> impl IntoView {
    let reason = candidate.format_reason();
    let Candidate { name, verdict, commands } = candidate;
    view! {
        <details class="setup-candidate" data-candidate=name.clone()>
            <summary>
                <StatusBadge status=verdict.status />
                <code>{name.clone()}</code>
                <span class="muted">{reason}</span>
            </summary>
            <Findings findings=verdict.findings />
            <Commands lines=commands />
        </details>
    }
}
