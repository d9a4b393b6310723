//! Statuses, findings and their sources.

use cudafit_core::{
    render::list_citations,
    types::{Finding, Status},
};
use leptos::prelude::*;

use super::Commands;

/// A status as a symbol and a word.
#[component]
pub fn StatusBadge(
    status: Status,
    /// Shown in place of the status's own name.
    #[prop(optional)]
    word: Option<&'static str>,
) -> impl IntoView {
    view! {
        <span class="badge" data-status=status.name()>
            <span aria-hidden="true">{status.symbol()}</span>
            {word.unwrap_or(status.name())}
        </span>
    }
}

/// The one-line answer at the top of a view.
#[component]
pub fn Headline(status: Status, #[prop(into)] text: String) -> impl IntoView {
    view! {
        <p class="headline" data-status=status.name()>
            <StatusBadge status />
            <span>{text}</span>
        </p>
    }
}

#[component]
pub fn Findings(findings: Vec<Finding>) -> impl IntoView {
    (!findings.is_empty()).then(|| {
        view! { <ul class="findings">{findings.into_iter().map(render_finding).collect_view()}</ul> }
    })
}

fn render_finding(finding: Finding) -> impl IntoView {
    let (id, message, fix) = (finding.cause().to_string(), finding.message(), finding.fix());
    let Finding { status, source, commands, .. } = finding;
    let word = if status == Status::Works { "note" } else { status.name() };
    view! {
        <li data-finding=id>
            <StatusBadge status word />
            <div>
                <p>{message} " " <Sources source /></p>
                {(!fix.is_empty()).then(|| view! { <p class="fix">{fix}</p> })}
                <Commands lines=commands />
            </div>
        </li>
    }
}

/// The references in a table's `source` cell.
#[component]
pub fn Sources(#[prop(into)] source: String) -> impl IntoView {
    let cited = list_citations(&source).into_iter().map(|citation| match citation.url {
        Some(href) => {
            view! { <a href=href target="_blank" rel="noreferrer">{citation.label}</a> }.into_any()
        }
        None => view! { <span>{citation.label}</span> }.into_any(),
    });
    (!source.is_empty()).then(|| view! { <small class="sources">{cited.collect_view()}</small> })
}
