//! The catalog as context, and the loading of its shards.

use std::{collections::BTreeMap, sync::Arc};

use cudafit_core::catalog::Catalog;
use js_sys::{Promise, Uint8Array};
use leptos::prelude::*;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::{JsFuture, spawn_local};

#[wasm_bindgen]
extern "C" {
    /// The class in `shard-store.js`.
    pub type ShardStore;

    /// Resolves to the decompressed bytes of the shard `name`.
    #[wasm_bindgen(method)]
    fn fetch(this: &ShardStore, name: &str) -> Promise;

    /// Starts the download of the shard `name`, and ignores a failure.
    #[wasm_bindgen(method)]
    fn prefetch(this: &ShardStore, name: &str);
}

/// Returns the catalog. It has the base shard, and those of the enclosing [`RequireShards`].
pub fn use_catalog() -> Arc<Catalog> {
    expect_context()
}

pub fn use_shard_loader() -> ShardLoader {
    expect_context()
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum LoadState {
    Loaded,
    Loading,
    Failed,
}

/// Adds shards to the catalog as they arrive.
#[derive(Clone, Copy)]
pub struct ShardLoader {
    catalog: StoredValue<Arc<Catalog>>,
    store: StoredValue<ShardStore, LocalStorage>,
    /// The state of each shard that was requested.
    states: RwSignal<BTreeMap<String, LoadState>>,
}

impl ShardLoader {
    pub fn new(catalog: Arc<Catalog>, store: ShardStore) -> Self {
        let (catalog, store) = (StoredValue::new(catalog), StoredValue::new_local(store));
        Self { catalog, store, states: RwSignal::default() }
    }

    /// Whether the catalog has all of `names`. Reactive. Core panics on a missing shard, so a memo
    /// whose shards depend on the URL must check this itself: it can run before its view unmounts.
    pub fn has_shards(self, names: &[String]) -> bool {
        self.get_state(names) == LoadState::Loaded
    }

    /// Starts the download of `names`, for a module that has not loaded yet.
    pub fn prefetch_shards(self, names: &[String]) {
        names.iter().for_each(|name| self.store.read_value().prefetch(name));
    }

    /// Returns the worst state among `names`.
    fn get_state(self, names: &[String]) -> LoadState {
        let states = self.states.read();
        let get_one = |name| states.get(name).copied().unwrap_or(LoadState::Loading);
        names.iter().map(get_one).max().unwrap_or(LoadState::Loaded)
    }

    /// Requests those of `names` that were never requested or have failed.
    fn load_shards(self, names: Vec<String>) {
        for name in names {
            if self.states.read_untracked().get(&name).is_some_and(|it| *it != LoadState::Failed) {
                continue;
            }
            self.states.write().insert(name.clone(), LoadState::Loading);
            let response = JsFuture::from(self.store.read_value().fetch(&name));
            spawn_local(async move {
                let is_added = response.await.is_ok_and(|bytes| {
                    let bytes = bytes.unchecked_into::<Uint8Array>().to_vec();
                    self.catalog.read_value().add_shard(&name, bytes).is_ok()
                });
                let state = if is_added { LoadState::Loaded } else { LoadState::Failed };
                self.states.write().insert(name, state);
            });
        }
    }
}

/// Loads the shards `names`. Until they have all arrived, shows the progress or the failure.
#[component]
pub fn ShardStatus(#[prop(into)] names: Signal<Vec<String>>) -> impl IntoView {
    let loader = use_shard_loader();
    let load = move || loader.load_shards(names.get());
    Effect::new(load);
    let state = Memo::new(move |_| loader.get_state(&names.read()));
    move || {
        match state.get() {
        LoadState::Loaded => ().into_any(),
        LoadState::Loading => view! { <p class="muted" aria-busy="true">"Loading…"</p> }.into_any(),
        LoadState::Failed => view! {
            <p class="notice" role="alert">
                <span>"The catalog did not load. Check your connection and retry, or reload the page if the site has been updated. "</span>
                <button type="button" on:click=move |_| load()>"Retry"</button>
            </p>
        }
        .into_any(),
    }
    }
}

/// Renders `children` once the catalog has the shards `names`.
#[component]
pub fn RequireShards(names: Vec<String>, children: ChildrenFn) -> impl IntoView {
    let (loader, names) = (use_shard_loader(), Signal::stored(names));
    let is_loaded = Memo::new(move |_| loader.has_shards(&names.read()));
    view! {
        <ShardStatus names />
        {move || is_loaded.get().then(|| untrack(|| children()))}
    }
}
