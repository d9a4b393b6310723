//! The module of the other four views, and of Explore with a report or a site profile.

use cudafit_app::{
    catalog::{RequireShards, use_catalog},
    diagnose::DiagnoseView,
    explore::ExploreWithContext,
    packages::{PackagesView, PlanOutline},
    page::{self, Host},
    releases::{Definition, ReleasesView},
    setup::SetupView,
    shell::SiteProfile,
    ui::Part,
};
use cudafit_core::input::Inputs;
use leptos::prelude::*;
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
pub fn initialize(host: &Host, base_shard: &[u8]) -> Result<(), JsError> {
    page::provide_root_context(host, base_shard, |catalog, query| {
        Ok(Inputs::merge(catalog, query, Vec::new())?.machine)
    })
}

/// Renders the part that an `<on-demand>` element names. Returns the function that unmounts it.
#[wasm_bindgen]
pub fn mount(element: web_sys::HtmlElement) -> Result<JsValue, JsError> {
    let part: Part = element.get_attribute("data-part").unwrap_or_default().parse()?;
    let handle = leptos::mount::mount_to(element, move || {
        let names = part.list_shards(&use_catalog());
        view! { <RequireShards names>{render_part(part)}</RequireShards> }
    });
    Ok(Closure::once_into_js(move || drop(handle)))
}

fn render_part(part: Part) -> AnyView {
    match part {
        Part::Explore => view! { <ExploreWithContext /> }.into_any(),
        Part::Packages => view! { <PackagesView /> }.into_any(),
        Part::Releases => view! { <ReleasesView /> }.into_any(),
        Part::Diagnose => view! { <DiagnoseView /> }.into_any(),
        Part::Setup => view! { <SetupView /> }.into_any(),
        Part::PlanTree => view! { <PlanOutline /> }.into_any(),
        Part::Definition => view! { <Definition /> }.into_any(),
        Part::SiteProfile => view! { <SiteProfile /> }.into_any(),
    }
}

fn main() {
    page::log_panics();
}
