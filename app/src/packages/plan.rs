//! The plan that Explore shows for the URL, and its tree.

use std::sync::Arc;

use cudafit_core::{
    api::{self, plan_tree, tree::TreeSource, tree_source},
    input::Inputs,
    render::Plan,
    types::InputError,
};
use leptos::prelude::*;

use crate::{
    catalog::{use_catalog, use_shard_loader},
    ui::Part,
    url_state::use_url_state,
};

/// The URL parameters that change only the display. An edit of one keeps the tree and its
/// expanded rows.
const DISPLAY_PARAMETERS: [&str; 15] = [
    "view",
    "tree",
    "node",
    "show",
    "order",
    "only",
    "against",
    "swap",
    "hide-system",
    "file",
    "why",
    "build",
    "from",
    "term",
    "theme",
];

#[derive(Clone, Copy)]
pub struct PlanState {
    /// The shards of the request and, once the plan is known, those of its tree.
    pub shard_names: Memo<Vec<String>>,
    /// `None` until the shards of the request are loaded.
    pub result: Memo<Option<Result<(Inputs, Plan), InputError>>>,
    /// `None` until every shard is loaded, and if the plan has no command.
    pub source: Memo<Option<Arc<TreeSource>>>,
}

impl PlanState {
    pub fn new() -> Self {
        let (url_state, loader) = (use_url_state(), use_shard_loader());
        let (catalog, all_inputs) = (StoredValue::new(use_catalog()), url_state.inputs());
        let request_shards = Memo::new(move |_| match url_state.has_context() {
            true => Part::Explore.list_shards(&catalog.read_value()),
            false => api::list_required_shards(&catalog.read_value(), &url_state.query().read()),
        });
        let inputs = Memo::new(move |_| {
            loader.has_shards(&request_shards.read()).then(|| {
                let mut inputs = all_inputs.get()?;
                DISPLAY_PARAMETERS.iter().for_each(|name| inputs.query.remove(name));
                Ok(inputs)
            })
        });
        let result = Memo::new(move |_| {
            Some(inputs.get()?.and_then(|inputs| {
                let plan = api::advise_with_context(&catalog.read_value(), &inputs)?.plan;
                Ok((inputs, plan))
            }))
        });
        let shard_names = Memo::new(move |_| {
            let mut names = request_shards.get();
            if let Some(Ok((_, plan))) = &*result.read() {
                names.extend(plan_tree::list_tree_shards(plan).into_iter().map(String::from));
            }
            names
        });
        let source = Memo::new(move |_| {
            let is_loaded = loader.has_shards(&shard_names.read());
            let result = result.read();
            let (inputs, plan) = result.as_ref().filter(|_| is_loaded)?.as_ref().ok()?;
            tree_source::build_plan_source(&catalog.read_value(), inputs, plan).map(Arc::new)
        });
        Self { shard_names, result, source }
    }
}
