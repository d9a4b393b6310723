//! The browser APIs and the root context that every module uses.

use std::sync::Arc;

use cudafit_core::catalog::Catalog;
use leptos::prelude::*;
use wasm_bindgen::prelude::*;
use web_sys::{
    HtmlElement, ScrollIntoViewOptions, ScrollLogicalPosition, Url, Worker, WorkerOptions,
    WorkerType, console,
};

use crate::{
    catalog::{ShardLoader, ShardStore},
    url_state::{MachineParser, UrlState, UrlStore},
};

#[wasm_bindgen]
extern "C" {
    /// The state that `boot.js` shares between the modules.
    pub type Host;

    #[wasm_bindgen(method, getter, js_name = urlStore)]
    fn url_store(this: &Host) -> UrlStore;

    #[wasm_bindgen(method, getter, js_name = shardStore)]
    fn shard_store(this: &Host) -> ShardStore;
}

/// The owner of the root context. It is part of that context, so it is never dropped.
#[derive(Clone)]
struct RootOwner(Owner);

/// Provides the catalog, its loader and the URL state. Their owner stays the thread's current
/// owner, so timers, listeners and futures can read them as components do.
pub fn provide_root_context(
    host: &Host,
    base_shard: &[u8],
    parse_machine: MachineParser,
) -> Result<(), JsError> {
    let catalog = Arc::new(Catalog::from_base_shard(base_shard)?);
    let owner = Owner::new();
    owner.set();
    provide_context(RootOwner(owner));
    provide_context(ShardLoader::new(catalog.clone(), host.shard_store()));
    provide_context(UrlState::new(catalog.clone(), host.url_store(), parse_machine));
    provide_context(catalog);
    Ok(())
}

/// Without this hook, a panic in wasm logs only "unreachable".
pub fn log_panics() {
    std::panic::set_hook(Box::new(|panic| console::error_1(&panic.to_string().into())));
}

/// Runs `create` with an owner that is never disposed, so that its signals outlive the current view.
pub fn run_with_root_owner<T>(create: impl FnOnce() -> T) -> T {
    untrack(|| expect_context::<RootOwner>().0.with(create))
}

/// Starts the worker that passes each message to `inspect::worker::handle`.
pub fn start_worker() -> Result<Worker, JsValue> {
    let boot = document().get_element_by_id("boot").and_then(|script| script.get_attribute("src"));
    let boot = Url::new_with_base(&boot.unwrap_or_default(), &location().href()?)?;
    let options = WorkerOptions::new();
    options.set_type(WorkerType::Module);
    Worker::new_with_options(&Url::new_with_base("worker.js", &boot.href())?.href(), &options)
}

/// Whether another page embeds this one.
pub fn is_framed() -> bool {
    window().parent().ok().flatten().is_some_and(|parent| parent != window())
}

pub fn find_element(id: &str) -> Option<HtmlElement> {
    document().get_element_by_id(id)?.dyn_into().ok()
}

pub fn focus_element(id: &str) {
    if let Some(element) = find_element(id) {
        element.focus().ok();
    }
}

/// After the next render, scrolls by the least distance that shows the element `id`.
pub fn scroll_into_view(id: String) {
    request_animation_frame(move || {
        let options = ScrollIntoViewOptions::new();
        options.set_block(ScrollLogicalPosition::Nearest);
        find_element(&id).inspect(|it| it.scroll_into_view_with_scroll_into_view_options(&options));
    });
}
