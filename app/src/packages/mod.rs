//! The Packages view, and the tree that Explore embeds.

mod compare;
mod controls;
mod details;
mod list;
mod minimal_install;
mod outline;
mod plan;
mod search;
mod shared;
mod sizes;

use std::sync::Arc;

use cudafit_core::{
    api::{
        tree::{self, Selection, TreeSource},
        tree_source,
    },
    catalog::graphs::Explanation,
    input::Query,
};
use leptos::prelude::*;

use self::{
    outline::Outline,
    plan::PlanState,
    shared::{set_tree, use_platform},
};
use crate::{
    catalog::{ShardStatus, use_catalog},
    ui::{ErrorMessage, Findings, Headline, Link, RadioGroup, Sources, Switch, to_options},
    url_state::use_url_state,
};

/// Each value of the URL parameter `show`, with its label. The first is the default.
const PANELS: [(&str, &str); 5] = [
    ("tree", "Tree"),
    ("list", "List"),
    ("sizes", "Sizes"),
    ("only", "Only what I need"),
    ("compare", "Compare"),
];

/// Shows the package in the URL parameter `tree` or, without one, the plan of Explore.
#[component]
pub fn PackagesView() -> impl IntoView {
    let (catalog, url_state, plan) = (use_catalog(), use_url_state(), PlanState::new());
    let explanations = catalog.graph_tables().explanations.clone();
    let (spec, platform) = (url_state.value("tree"), use_platform());
    let is_plan = Memo::new(move |_| spec.read().is_empty());
    let package = Memo::new(move |_| {
        let selection = tree::select_spec(&catalog, &spec.read(), platform.get());
        selection.map(|selection| Arc::new(TreeSource::Package(selection)))
    });
    let source =
        Memo::new(move |_| if is_plan.get() { plan.source.get() } else { package.get().ok() });
    let show = url_state.value("show");
    let panel = Memo::new(move |_| {
        PANELS.iter().find(|panel| *show.read() == panel.0).unwrap_or(&PANELS[0]).0
    });
    let render_status = move || match is_plan.get() {
        true => render_plan_status(plan),
        false => package.get().err().map(|error| view! { <ErrorMessage error /> }).into_any(),
    };
    view! {
        <h2 class="visually-hidden">"Packages"</h2>
        <div class="fields">
            <controls::Pickers source=source.into() is_plan />
            <search::Search source=source.into() />
        </div>
        {render_status}
        {move || source.get().map(|source| render_summary(&source))}
        <div class="row pkg-panels" hidden=move || source.read().is_none()>
            <RadioGroup
                name="show"
                label="Show"
                options=to_options(PANELS)
                current=Signal::derive(move || panel.get().to_owned())
            />
            <Switch name="hide-system" label="Hide system libraries" />
        </div>
        {move || source.get().map(|source| render_panel(panel.get(), source))}
        <h2>"Notes on conda-forge"</h2>
        <dl class="pkg-explanations">{explanations.into_iter().map(render_explanation).collect_view()}</dl>
    }
}

/// Shows why the plan has no tree: a pending shard, invalid input, or no command.
fn render_plan_status(plan: PlanState) -> AnyView {
    let render_problem = move || match plan.result.read().as_ref()? {
        Ok((_, plan)) => plan.commands.is_empty().then(|| {
            view! {
                <Headline status=plan.verdict.status text=plan.headline.clone() />
                <p>
                    "There is no install command, so there is no tree. "
                    <Link to=|query| query.remove("view")>"See the reasons in Explore"</Link>
                    ", or choose a package above."
                </p>
            }
            .into_any()
        }),
        // The machine bar shows an error of the machine.
        Err(error) => (use_url_state().machine().read().is_ok())
            .then(|| view! { <ErrorMessage error=error.clone() /> }.into_any()),
    };
    view! { <ShardStatus names=plan.shard_names /> {render_problem} }.into_any()
}

fn render_summary(source: &TreeSource) -> AnyView {
    let links = match source.as_package() {
        Some(selection) => render_package_links(selection),
        None => view! { <Link to=|query| query.remove("view")>"Change the command in Explore"</Link> "." }
            .into_any(),
    };
    let cuda = source.as_package().map(|selection| selection.graph.cuda);
    let render_failures = move || {
        let machine = use_url_state().machine().get().ok()?;
        let findings = tree_source::list_toolkit_failures(&use_catalog(), &machine, cuda?);
        Some(view! { <Findings findings /> })
    };
    view! {
        <p class="headline" role="status"><span>{source.format_headline()}</span></p>
        <p class=if source.is_measured() { "muted" } else { "notice" }>
            {source.describe_evidence()} " " {links}
        </p>
        {render_failures}
    }
    .into_any()
}

fn render_package_links(selection: &Selection) -> AnyView {
    let alternative = selection.find_complete_alternative(&use_catalog()).map(|complete| {
        let (spec, release) = (complete.spec(), complete.graph.key.version.clone());
        let to = move |query: &mut Query| query.set("tree", &spec);
        view! { <Link to>{release} " is measured in full"</Link> ". " }
    });
    view! { {alternative} <Link to=|query| set_tree(query, "")>"Show the tree of your install command"</Link> "." }
        .into_any()
}

fn render_panel(panel: &str, source: Arc<TreeSource>) -> AnyView {
    let shared = Arc::clone(&source);
    let content = match panel {
        "only" => return view! { <minimal_install::NeedPicker source /> }.into_any(),
        "compare" => return view! { <compare::Compare source /> }.into_any(),
        "list" => view! { <list::FlatList source=shared /> }.into_any(),
        "sizes" => view! { <sizes::Sizes source=shared /> }.into_any(),
        _ => view! { <Outline source=shared selected_name=use_url_state().value("node") /> }
            .into_any(),
    };
    view! { <div class="pkg-columns"><div>{content}</div> <details::Details source /></div> }
        .into_any()
}

fn render_explanation(Explanation { title, text, source, .. }: Explanation) -> impl IntoView {
    view! { <div><dt>{title}</dt> <dd>{text} " " <Sources source /></dd></div> }
}

/// The tree of the install command, as Explore shows it beside the answer.
#[component]
pub fn PlanOutline() -> impl IntoView {
    let plan = PlanState::new();
    view! { <ShardStatus names=plan.shard_names /> {move || plan.source.get().map(render_compact_tree)} }
}

fn render_compact_tree(source: Arc<TreeSource>) -> AnyView {
    let to = |query: &mut Query| {
        query.set("view", "packages");
        query.remove("show");
        set_tree(query, "");
    };
    let (totals, evidence) = (source.format_totals(), source.describe_evidence());
    view! {
        <p><strong>{totals}</strong></p>
        <Outline source />
        <p class="muted">{evidence}</p>
        <p><Link to>"Details, sizes and comparisons"</Link></p>
    }
    .into_any()
}
