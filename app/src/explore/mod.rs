//! The Explore view: what to install on this machine, and how.
//!
//! [`Explore`] is in the first module. [`ExploreWithContext`] is in `views`, which has the parsers
//! of reports and site profiles. Both compute the data that [`ExplorePage`] renders.

mod answer;
mod builds;
mod context;
mod fields;
mod reference;
mod tile;
mod toolkits;

pub use context::ExploreWithContext;
use cudafit_core::{
    api::{self, Advice},
    input::{InstallRequest, Machine},
    types::{Ecosystem, InputError},
};
pub use fields::{CudaField, FrameworkFields};
use leptos::prelude::*;

use self::{
    answer::Answer,
    builds::Builds,
    fields::RequestFields,
    reference::{ChannelNotes, GpuTable},
    toolkits::Toolkits,
};
use crate::{
    catalog::{ShardStatus, use_catalog, use_shard_loader},
    ui::{ErrorMessage, LazyDetails, OnDemand, Part},
    url_state::use_url_state,
};

/// A request, and the machine that it installs on.
#[derive(Clone, PartialEq)]
struct InstallQuery {
    request: InstallRequest,
    /// The two differ if the machine's Python comes from a report.
    conda_machine: Machine,
    pip_machine: Machine,
}

impl InstallQuery {
    fn get_machine(&self) -> &Machine {
        match self.request.installer.ecosystem() {
            Ecosystem::Conda => &self.conda_machine,
            Ecosystem::Pip => &self.pip_machine,
        }
    }
}

/// Parses the request in the URL. It is `None` until the shards of its packages are loaded.
fn use_request() -> Memo<Option<Result<InstallRequest, InputError>>> {
    let (catalog, loader, query) = (use_catalog(), use_shard_loader(), use_url_state().query());
    Memo::new(move |_| {
        let query = query.read();
        let is_loaded = loader.has_shards(&api::list_required_shards(&catalog, &query));
        is_loaded.then(|| InstallRequest::from_query(&catalog, &query))
    })
}

#[component]
pub fn Explore() -> impl IntoView {
    let (catalog, machine, request) = (use_catalog(), use_url_state().machine(), use_request());
    let install_query = Memo::new(move |_| {
        let (machine, request) = (machine.get().ok()?, request.get()?.ok()?);
        Some(InstallQuery { request, conda_machine: machine.clone(), pip_machine: machine })
    });
    let advise = move |_: Option<&_>| {
        install_query.read().as_ref().map(|it| api::advise(&catalog, it.get_machine(), &it.request))
    };
    // A changed `install_query` nearly always has a new answer, so the answers are not compared.
    let advice = Memo::new_with_compare(advise, |_, _| true);
    view! { <ExplorePage request install_query advice /> }
}

#[component]
fn ExplorePage(
    request: Memo<Option<Result<InstallRequest, InputError>>>,
    install_query: Memo<Option<InstallQuery>>,
    advice: Memo<Option<Advice>>,
) -> impl IntoView {
    let (catalog, query) = (use_catalog(), use_url_state().query());
    let shard_names = Memo::new(move |_| api::list_required_shards(&catalog, &query.read()));
    let has_frameworks = move || query.read().get("framework").is_some();
    let has_command =
        Memo::new(move |_| advice.read().as_ref().is_some_and(|it| !it.plan.commands.is_empty()));
    let render_tree = || {
        view! {
            <section class="plan-tree card" aria-label="Package tree">
                <h2>"What this installs"</h2>
                <OnDemand part=Part::PlanTree />
            </section>
        }
    };
    view! {
        <RequestFields />
        <ShardStatus names=shard_names />
        {move || request.get()?.err().map(|error| view! { <ErrorMessage error /> })}
        <div hidden=move || advice.read().is_none()>
            <div class="answer-columns">
                <Answer advice />
                {move || has_command.get().then(render_tree)}
            </div>
            <Toolkits advice />
            <Show when=has_frameworks><Builds install_query advice /></Show>
        </div>
        <h2>"Look further"</h2>
        <LazyDetails title="GPUs by architecture and compute capability">
            <GpuTable catalog=use_catalog() />
        </LazyDetails>
        <LazyDetails title="conda-forge or the nvidia channel?"><ChannelNotes /></LazyDetails>
    }
}
