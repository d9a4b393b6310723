//! The diagnosis.

use cudafit_core::{
    api::diagnose::{self, Diagnosis},
    input::{Query, form},
};
use leptos::prelude::*;

use crate::{
    catalog::use_catalog,
    inputs::InputCollection,
    ui::{ErrorMessage, Findings, Headline, Link},
    url_state::use_url_state,
};

#[component]
pub fn Answer(inputs: InputCollection) -> impl IntoView {
    let (catalog, machine) = (use_catalog(), use_url_state().machine());
    let render_answer = move || {
        let machine = machine.get().ok()?;
        let (diagnosis, machine_count) = inputs.with_reports(|reports| {
            reports.first()?;
            let diagnosis = diagnose::diagnose(&catalog, reports, &machine);
            Some((diagnosis, form::count_machines(reports)))
        })?;
        Some(view! { <DiagnosisDetails diagnosis machine_count /> })
    };
    view! { <div class="diagnose-answer" aria-live="polite">{render_answer}</div> }
}

#[component]
fn DiagnosisDetails(diagnosis: Diagnosis, machine_count: usize) -> impl IntoView {
    let link_text = match machine_count {
        0 | 1 => "See what to install on this machine".into(),
        _ => format!("See one plan for all {machine_count} machines"),
    };
    let to_explore = |query: &mut Query| query.remove("view");
    view! {
        <Headline status=diagnosis.status text=diagnosis.summary />
        <Findings findings=diagnosis.findings />
        {diagnosis.ambiguous_gpu.map(|error| view! { <ErrorMessage error /> })}
        {render_unchecked(&diagnosis.unchecked)}
        <p><Link to=to_explore>{link_text}</Link></p>
    }
}

fn render_unchecked(names: &[String]) -> impl IntoView + use<> {
    (!names.is_empty()).then(|| {
        view! {
            <details class="diagnose-unchecked">
                <summary>{format!("Packages that were not checked: {}", names.len())}</summary>
                <p class="muted">{form::describe_packages(names)}</p>
            </details>
        }
    })
}
