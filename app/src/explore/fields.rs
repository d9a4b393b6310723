//! The fields of an install request: frameworks, their versions, and CUDA.

use std::sync::Arc;

use cudafit_core::{
    catalog::{Catalog, Framework},
    input::{PackageRequest, find_requested_framework},
    types::text::excerpt,
};
use leptos::prelude::*;

use crate::{
    catalog::{use_catalog, use_shard_loader},
    ui::{Options, SelectField, Switch, render_select},
    url_state::{set_value_at, use_url_state},
};

#[component]
pub fn RequestFields() -> impl IntoView {
    view! {
        <section class="question fields" aria-label="What to install">
            <FrameworkFields />
            <CudaField />
            <Switch name="with-cudnn" label="With cuDNN" />
        </section>
    }
}

#[component]
pub fn FrameworkFields() -> impl IntoView {
    let values = use_url_state().values("framework");
    let framework_count = use_catalog().frameworks().len();
    // The last field is empty, and adds a framework.
    let field_count = Memo::new(move |_| values.read().len().min(framework_count) + 1);
    move || (0..field_count.get()).map(|index| render_framework(index, values)).collect_view()
}

#[component]
pub fn CudaField() -> impl IntoView {
    let (catalog, toolkit) = (use_catalog(), use_url_state().value("toolkit"));
    let toolkits = Signal::derive(move || {
        let versions = catalog.list_toolkit_versions().rev().map(|version| version.to_string());
        let mut options = vec![(String::new(), "Best fit".to_owned())];
        options.extend(versions.map(|version| (version.clone(), version)));
        ensure_option(options, &toolkit.read(), &toolkit.read())
    });
    view! { <SelectField name="toolkit" label="CUDA" options=toolkits /> }
}

/// Returns the framework of the requirement `text`, if its shard is loaded and `text` is valid.
fn parse_framework(catalog: &Catalog, text: &str) -> Option<Arc<Framework>> {
    let shard_name = find_requested_framework(catalog, text)?.shard_name();
    let is_loaded = use_shard_loader().has_shards(&[shard_name]);
    Some(is_loaded.then(|| PackageRequest::parse(catalog, text))?.ok()?.framework)
}

/// The lists that select the framework at `index` of `values`, and its version.
fn render_framework(index: usize, values: Memo<Vec<String>>) -> AnyView {
    let url_state = use_url_state();
    let text = Memo::new(move |_| values.read().get(index).cloned().unwrap_or_default());
    let (label, empty_label) = match index {
        0 => ("Framework".to_owned(), "None: the toolkit alone"),
        _ if text.read_untracked().is_empty() => ("And also".to_owned(), "Add…"),
        _ => (format!("Framework {}", index + 1), "Remove"),
    };
    let framework = Memo::new(move |_| parse_framework(&use_catalog(), &text.read()));
    let name = Memo::new(move |_| framework.get().map_or_else(|| text.get(), |it| it.name.clone()));
    let names = Memo::new(move |_| {
        let catalog = use_catalog();
        let selected: Vec<_> =
            values.read().iter().filter_map(|text| parse_framework(&catalog, text)).collect();
        let is_available = |it: &&Arc<Framework>| *name.read() == it.name || !selected.contains(it);
        let mut names = vec![(String::new(), empty_label.to_owned())];
        let available = catalog.frameworks().iter().filter(is_available);
        names.extend(available.map(|it| (it.name.clone(), it.title.clone())));
        ensure_option(names, &name.read(), &name.read())
    });
    let render_list = move |label: String, options: Signal<Options>, current: Signal<String>| {
        let on_change = move |value: &str| {
            url_state.edit(|query| set_value_at(query, "framework", index, value));
        };
        render_select("framework", label, options, current, Box::new(on_change))
    };
    let render_versions = move || {
        let framework = framework.get()?;
        let (options, current) = list_versions(&use_catalog(), &framework, &text.read());
        let label = format!("{} version", framework.title);
        Some(render_list(label, Signal::stored(options), Signal::stored(current)))
    };
    let names = render_list(label, names.into(), name.into());
    view! { <div class="framework">{names} {render_versions}</div> }.into_any()
}

/// Returns the values of the `framework` parameter that pin each version, and the one for `text`.
fn list_versions(catalog: &Catalog, framework: &Framework, text: &str) -> (Options, String) {
    let mut options = vec![(framework.name.clone(), "Newest that fits".to_owned())];
    for builds in catalog.get_builds(framework).chunk_by(|a, b| a.version == b.version) {
        let version = builds[0].version.to_string();
        options.push((format!("{}=={version}", framework.name), version));
    }
    // An alias such as `torch` selects the option of its framework.
    let current = if catalog.find_framework(text).is_some() { &framework.name } else { text };
    let pin = current.split_once("==").map_or(current, |(_, pin)| pin);
    (ensure_option(options, current, pin), current.to_owned())
}

/// Adds `value` if `options` lacks it. A link can hold any value, such as a range of versions.
fn ensure_option(mut options: Options, value: &str, label: &str) -> Options {
    if options.iter().all(|option| option.0 != value) {
        options.insert(1, (value.into(), excerpt(label)));
    }
    options
}
