//! Content that loads or renders only when it is needed.

use cudafit_core::catalog::Catalog;
use leptos::prelude::*;
use strum::{EnumString, IntoStaticStr};

use crate::catalog::{use_catalog, use_shard_loader};

/// A part of the page that the `views` module renders.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum Part {
    /// Explore with a report or a site profile.
    Explore,
    Packages,
    Releases,
    Diagnose,
    Setup,
    /// The tree beside the answer of Explore.
    PlanTree,
    /// The definition of a glossary term.
    Definition,
    SiteProfile,
}

impl Part {
    /// Returns the shards that must be loaded before this part mounts.
    pub fn list_shards(self, catalog: &Catalog) -> Vec<String> {
        match self {
            Self::SiteProfile => Vec::new(),
            Self::Releases | Self::Definition => vec![Catalog::RELEASE_SHARD.into()],
            Self::Packages => vec![Catalog::GRAPH_SHARD.into(), Catalog::CONDA_SHARD.into()],
            Self::PlanTree => vec![Catalog::GRAPH_SHARD.into()],
            // A report can name any package.
            Self::Explore | Self::Diagnose | Self::Setup => {
                let tables =
                    [Catalog::DIAGNOSIS_SHARD, Catalog::REDACTION_SHARD, Catalog::SETUP_SHARD];
                let packages = catalog.frameworks().iter().map(|it| it.shard_name());
                tables.into_iter().map(String::from).chain(packages).collect()
            }
        }
    }
}

/// The element in which `boot.js` mounts `part`. Its shards download in parallel with the module.
#[component]
pub fn OnDemand(part: Part) -> impl IntoView {
    Effect::new(move || use_shard_loader().prefetch_shards(&part.list_shards(&use_catalog())));
    let name: &str = part.into();
    // The element reads its attribute once. A closure makes Leptos create a new one for each part.
    move || view! { <on-demand data-part=name></on-demand> }
}

/// A collapsed section, whose `children` render when it is first opened.
#[component]
pub fn LazyDetails(#[prop(into)] title: Signal<String>, children: ChildrenFn) -> impl IntoView {
    let was_opened = RwSignal::new(false);
    view! {
        <details class="fold" on:toggle=move |_| was_opened.set(true)>
            <summary>{title}</summary>
            <Show when=move || was_opened.get()>{children()}</Show>
        </details>
    }
}
