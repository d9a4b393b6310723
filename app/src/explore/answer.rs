//! The plan: its verdict, and its install steps.

use cudafit_core::{
    api::Advice,
    catalog::{Build, Evidence},
    input::Query,
    render::{Plan, Step},
    types::{Ecosystem, Installer, Status},
};
use leptos::prelude::*;

use crate::{
    catalog::use_catalog,
    page,
    ui::{
        CodeFile, Commands, Findings, GlossaryLink, Headline, Link, RadioGroup, Sources, Switch,
        to_options,
    },
    url_state::use_url_state,
};

#[component]
pub fn Answer(advice: Memo<Option<Advice>>) -> impl IntoView {
    // The controls are outside the parts that re-render, so that they keep the focus.
    let render_part =
        move |render: fn(&Advice) -> AnyView| move || advice.read().as_ref().map(render);
    let installers = to_options(Installer::ALL.map(|installer| (installer, installer)));
    let installer = use_url_state().installer();
    view! {
        <section class="answer card" id="answer" tabindex="-1" aria-label="Answer">
            <div role="status">{render_part(|advice| render_headline(&advice.plan))}</div>
            {render_part(|advice| render_reasons(&advice.plan))}
            <div class="row installers">
                <RadioGroup name="installer" label="Installer" options=installers current=installer />
                <Switch name="file" label="As a file" />
                <Switch name="no-gpu-here" label="Installing from a node without the GPU" />
            </div>
            {render_part(|advice| render_steps(&advice.plan))}
            {render_part(|advice| advice.alternative.as_ref().map(render_alternative).into_any())}
        </section>
    }
}

/// A link below the answer that changes the answer and moves the focus to it.
pub fn render_action(text: String, to: impl Fn(&mut Query) + Send + Sync + 'static) -> AnyView {
    view! { <p><span on:click=|_| page::focus_element("answer")><Link to>{text}</Link></span></p> }
        .into_any()
}

pub fn render_headline(plan: &Plan) -> AnyView {
    view! { <Headline status=plan.verdict.status text=plan.headline.clone() /> }.into_any()
}

pub fn render_reasons(plan: &Plan) -> AnyView {
    view! {
        {plan.builds().iter().map(render_build).collect_view()}
        <Findings findings=plan.verdict.findings.clone() />
    }
    .into_any()
}

/// The GPU targets of `build`, and the evidence for them.
fn render_build(build: &Build) -> AnyView {
    let evidence = match build.evidence {
        Evidence::Measured => "measured",
        Evidence::Documented => "documented",
    };
    let targets = build.targets.iter().flatten().map(|target| format!(" {target}"));
    let targets = Some(targets.collect::<String>()).filter(|targets| !targets.is_empty());
    view! {
        <p class="contents">
            {format!("{} from {}", build.to_label(), use_catalog().get_channel(build).title)}
            {targets.map(|targets| view! { " · " <GlossaryLink id="target">"targets"</GlossaryLink> <code>{targets}</code> })}
            " · " <strong>{evidence}</strong> " " <Sources source=build.source.clone() />
        </p>
    }
    .into_any()
}

fn render_steps(plan: &Plan) -> AnyView {
    if plan.verify.is_empty() {
        return ().into_any();
    }
    // Most people have their installer already, but each pip install needs its environment made.
    let before = plan.steps.before.iter().map(|step| {
        let summary = step.title.clone();
        view! { <li><details open=plan.installer.ecosystem() == Ecosystem::Pip && !step.commands.is_empty()><summary>{summary}</summary>{render_step_body(step)}</details></li> }
    });
    let check = Step { title: "Check it".into(), commands: vec![plan.verify.clone()], link: None };
    let after = plan.steps.after.iter().chain([&check]).map(|step| {
        view! { <li><span>{step.title.clone()}</span>{render_step_body(step)}</li> }
    });
    let verified =
        plan.verified.as_ref().map_or("no dry run on record".into(), |run| format!("✔ {run}"));
    let install = (!plan.commands.is_empty()).then(|| {
        view! {
            <li>
                <section aria-label="Install">
                    <strong>"Install"</strong> <small class="muted">{verified}</small>
                    {render_install(plan)}
                </section>
            </li>
        }
    });
    view! { <ol class="steps">{before.collect_view()} {install} {after.collect_view()}</ol> }
        .into_any()
}

fn render_step_body(step: &Step) -> AnyView {
    let link = step.link.clone().map(|href| {
        view! { <p><a href=href.clone() target="_blank" rel="noreferrer">{href.clone()}</a></p> }
    });
    view! { {link} <Commands lines=step.commands.clone() /> }.into_any()
}

/// The commands, or the file and the command that reads it.
pub fn render_install(plan: &Plan) -> AnyView {
    let file = plan.file.clone().filter(|_| plan.needs_file || use_url_state().is_enabled("file"));
    let lines = match &file {
        Some(file) if !plan.needs_file => vec![file.command.clone()],
        _ => plan.commands.clone(),
    };
    view! {
        {file.map(|file| view! { <CodeFile name=file.name text=file.text /> })}
        <Commands lines />
    }
    .into_any()
}

fn render_alternative(plan: &Plan) -> AnyView {
    let label = format!("With {} instead", plan.installer);
    let limits = plan.verdict.findings.iter().filter(|finding| finding.status != Status::Works);
    view! {
        <section class="other-route" aria-label=label.clone()>
            <strong>{label.clone()}</strong> ": " {plan.headline.clone()}
            <Findings findings=limits.cloned().collect() />
            <Commands lines=plan.commands.clone() />
        </section>
    }
    .into_any()
}
