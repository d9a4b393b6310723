//! The pickers for the root package, and for its release or the installer.

use std::sync::Arc;

use cudafit_core::{
    api::{
        tree::{self, RootCategory, TreeSource},
        tree_source,
    },
    types::{Installer, text::excerpt},
};
use leptos::prelude::*;

use super::shared::{set_tree, use_platform};
use crate::{
    catalog::use_catalog,
    ui::{SelectField, to_options},
    url_state::use_url_state,
};

/// Returns a function from a package's name to its spec in the release nearest to that of `source`.
pub fn use_root_spec(source: Signal<Option<Arc<TreeSource>>>) -> impl Fn(&str) -> String + Copy {
    let (machine, platform) = (use_url_state().machine(), use_platform());
    move |name| {
        untrack(|| {
            let (source, machine) = (source.get(), machine.get().ok());
            let (source, machine) = (source.as_deref(), machine.as_ref());
            tree_source::change_root(&use_catalog(), name, platform.get(), source, machine)
        })
    }
}

#[component]
pub fn Pickers(source: Signal<Option<Arc<TreeSource>>>, is_plan: Memo<bool>) -> impl IntoView {
    let (catalog, url_state, platform) =
        (StoredValue::new(use_catalog()), use_url_state(), use_platform());
    let spec = url_state.value("tree");
    let root = Memo::new(move |_| {
        let name = source.get().and_then(|it| Some(it.as_package()?.name.clone()));
        name.unwrap_or_else(|| excerpt(&spec.read()))
    });
    let get_root_spec = use_root_spec(source);
    let on_change = move |event| {
        let name = event_target_value(&event);
        let spec = if name.is_empty() { name } else { get_root_spec(&name) };
        url_state.edit(|query| set_tree(query, &spec));
    };
    let render_option = move |name: String| {
        let (value, label) = (name.clone(), name.clone());
        view! { <option value=value prop:selected=move || *root.read() == name>{label}</option> }
    };
    let render_category = move |(category, names): (RootCategory, Vec<String>)| {
        view! { <optgroup label=category.title()>{names.into_iter().map(render_option).collect_view()}</optgroup> }
    };
    let render_options = move || {
        let categories = tree::list_root_categories(&catalog.read_value(), platform.get());
        let is_listed = categories.iter().any(|(_, names)| names.contains(&root.read()));
        let unlisted = (!is_listed && !is_plan.get()).then(|| render_option(root.get()));
        (unlisted, categories.into_iter().map(render_category).collect_view())
    };
    let releases = Memo::new(move |_| {
        let package = source.get().filter(|it| it.as_package().is_some());
        let options = package
            .map_or_default(|it| tree_source::list_comparison_options(&catalog.read_value(), &it));
        to_options(options.into_iter().map(|option| (option.value, option.label)))
    });
    let current = Signal::derive(move || source.get().map_or_default(|it| it.format_label()));
    let installer = url_state.installer();
    let render_second_field = move || {
        if is_plan.get() {
            let options = to_options(Installer::ALL.map(|installer| (installer, installer)));
            view! { <SelectField name="installer" label="Installer" options current=installer /> }
                .into_any()
        } else {
            view! { <SelectField name="tree" label="Release" options=releases current /> }
                .into_any()
        }
    };
    view! {
        <label class="field">
            <span>"Package"</span>
            <select aria-label="Package" on:change=on_change>
                <option value="" prop:selected=is_plan>"Your install command"</option>
                {render_options}
            </select>
        </label>
        {render_second_field}
    }
}
