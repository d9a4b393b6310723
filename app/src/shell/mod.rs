//! The parts of the page that all views share: the tabs, the machine bar and the footer.

mod embed;
mod footer;
mod gpu_picker;
mod machine_bar;
mod site_profile;
mod undo_notice;

use cudafit_core::input::Query;
use leptos::prelude::*;

pub use self::site_profile::SiteProfile;
use self::{embed::EmbedPanel, footer::Footer, machine_bar::MachineBar, undo_notice::UndoNotice};
use crate::{
    catalog::use_catalog,
    explore::Explore,
    ui::{Link, OnDemand, Part},
    url_state::use_url_state,
};

struct Tab {
    /// The value of `view` in the URL.
    name: &'static str,
    title: &'static str,
    description: &'static str,
    /// The part of the `views` module that renders it.
    part: Part,
}

static TABS: [Tab; 5] = [
    Tab {
        name: "",
        title: "Explore",
        part: Part::Explore,
        description: "Which CUDA toolkits and framework builds run on your GPU and driver, and how to install them.",
    },
    Tab {
        name: "packages",
        title: "Packages",
        part: Part::Packages,
        description: "The packages that your install command or a conda-forge package downloads, and their sizes.",
    },
    Tab {
        name: "releases",
        title: "Releases",
        part: Part::Releases,
        description: "What each CUDA release holds, and what changed between releases.",
    },
    Tab {
        name: "diagnose",
        title: "Diagnose",
        part: Part::Diagnose,
        description: "Find out why CUDA does not work, from an error message, nvidia-smi or a probe report.",
    },
    Tab {
        name: "setup",
        title: "Set up",
        part: Part::Setup,
        description: "Steps that set up a driver, toolkit, build, module or container on your machine.",
    },
];

#[component]
pub fn Shell() -> impl IntoView {
    let view = use_url_state().value("view");
    let get_tab = move || TABS.iter().find(|tab| *view.read() == tab.name).unwrap_or(&TABS[0]);
    let has_context = Memo::new(|_| use_url_state().has_context());
    let has_term = Memo::new(|_| use_url_state().query().read().get("term").is_some());
    let content = move || {
        set_page_metadata(get_tab());
        match get_tab().part {
            Part::Explore if !has_context.get() => view! { <Explore /> }.into_any(),
            part => view! { <OnDemand part /> }.into_any(),
        }
    };
    let render_link = |tab: &'static Tab| {
        let to = |query: &mut Query| {
            query.set("view", tab.name);
            query.remove("term");
        };
        let aria_current = move || (get_tab().name == tab.name).then_some("page");
        view! { <Link to attr:aria-current=aria_current>{tab.title}</Link> }
    };
    let is_embed_open = RwSignal::new(false);
    view! {
        <header class="page masthead" id="masthead">
            <h1 class="brand"><img src="icon.svg" alt="" width="22" height="22" />"cudafit"</h1>
            <nav aria-label="Views" hidden=move || use_url_state().is_locked("view")>
                {TABS.iter().map(render_link).collect_view()}
            </nav>
            <button
                type="button"
                class="unframed"
                aria-expanded=move || is_embed_open.get().to_string()
                on:click=move |_| is_embed_open.update(|open| *open = !*open)
            >
                "Embed this"
            </button>
        </header>
        <main class="page">
            {move || is_embed_open.get().then(|| view! { <EmbedPanel /> })}
            {move || has_term.get().then(|| view! { <div class="definition"><OnDemand part=Part::Definition /></div> })}
            <MachineBar />
            <UndoNotice />
            {content}
        </main>
        <Footer catalog_date=use_catalog().date().into() />
    }
}

fn set_page_metadata(tab: &Tab) {
    document().set_title(&format!("{} · cudafit, the CUDA compatibility explorer", tab.title));
    if let Ok(Some(meta)) = document().query_selector("meta[name=description]") {
        meta.set_attribute("content", tab.description).ok();
    }
}
