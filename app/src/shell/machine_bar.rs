//! The machine that every view answers for.

use cudafit_core::{
    catalog::Catalog,
    input::{Machine, Query},
    types::Platform,
};
use leptos::prelude::*;

use super::gpu_picker::GpuPicker;
use crate::{
    catalog::use_catalog,
    ui::{ErrorMessage, Link, OnDemand, Part, SelectField, TextField, to_options},
    url_state::use_url_state,
};

/// The fields that most people leave empty: name, label and an example.
const OPTIONAL_FIELDS: [(&str, &str, &str); 8] = [
    ("python", "Python", "e.g. 3.12"),
    ("driver-cuda", "CUDA in nvidia-smi", "e.g. 12.2"),
    ("jetpack", "JetPack", "e.g. 6.2"),
    ("glibc", "glibc", "e.g. 2.28"),
    ("gcc", "GCC", "e.g. 13"),
    ("msvc", "MSVC", "e.g. 19.40"),
    ("cudnn", "cuDNN in use", "e.g. 9.10"),
    ("compat", "cuda-compat in use", "e.g. 13.0"),
];

#[component]
pub fn MachineBar() -> impl IntoView {
    let url_state = use_url_state();
    let machine = url_state.machine();
    let platform = Memo::new(move |_| {
        let get_requested =
            || url_state.query().read().parse_value("platform").ok().flatten().unwrap_or_default();
        machine
            .read()
            .as_ref()
            .map_or_else(|_| get_requested(), |machine| machine.platform)
            .to_string()
    });
    let platforms = to_options(Platform::ALL.map(|platform| (platform.name(), platform.title())));
    let has_profile = Memo::new(move |_| url_state.query().read().get("site-profile").is_some());
    let catalog = use_catalog();
    let drivers =
        Signal::derive(move || list_drivers(&catalog, platform.read().parse().unwrap_or_default()));
    view! {
        <section class="machine" class:shows-example=move || url_state.is_example() aria-label="Your machine">
            <div class="fields">
                <GpuPicker />
                <TextField name="driver" label="Driver" placeholder="From nvidia-smi" suggestions=drivers />
                <SelectField
                    name="platform"
                    label="System"
                    options=platforms
                    current=platform
                />
            </div>
            <div class="aside">
                <OptionalFields />
                <Hint />
            </div>
            {move || has_profile.get().then(|| view! { <OnDemand part=Part::SiteProfile /> })}
            {move || machine.get().err().map(|error| view! { <ErrorMessage error /> })}
        </section>
    }
}

/// The newest release of each driver branch, numbered as on this platform.
fn list_drivers(catalog: &Catalog, platform: Platform) -> Vec<(String, String)> {
    to_options(catalog.branches().iter().rev().map(|branch| {
        let latest = if platform.uses_windows_driver() {
            branch.latest_windows
        } else {
            branch.latest_linux
        };
        let version = latest.map_or(branch.number.to_string(), |driver| driver.to_string());
        (version, format!("R{}, up to CUDA {}", branch.number, branch.max_cuda))
    }))
}

#[component]
fn OptionalFields() -> impl IntoView {
    // Collapsed fields still apply, so the summary names those that are filled.
    let filled = move || {
        let query = use_url_state().query().read();
        let describe_field = |(name, label, _)| Some(format!(" · {label} {}", query.get(name)?));
        OPTIONAL_FIELDS.into_iter().filter_map(describe_field).collect::<String>()
    };
    let render_field = |(name, label, placeholder)| view! { <TextField name label placeholder /> };
    view! {
        <details>
            <summary>"Python and more" <span class="filled">{filled}</span></summary>
            <div class="fields">{OPTIONAL_FIELDS.into_iter().map(render_field).collect_view()}</div>
        </details>
    }
}

#[component]
fn Hint() -> impl IntoView {
    let url_state = use_url_state();
    let view = url_state.value("view");
    let is_example = Memo::new(move |_| url_state.is_example());
    let clear = move |_| {
        url_state.edit(|query| {
            Machine::FIELDS.iter().chain(&["framework"]).for_each(|name| query.remove(name))
        });
        crate::page::focus_element("gpu-0");
    };
    let render_example = move || {
        view! {
            <span class="example">
                <strong>"This is an example."</strong> " Enter a value to replace it, or "
                <button type="button" class="link" on:click=clear>"start empty"</button> ". "
            </span>
        }
    };
    let to_diagnose = |query: &mut Query| query.set("view", "diagnose");
    view! {
        <p class="hint" hidden=move || *view.read() == "diagnose" || url_state.is_locked("gpu")>
            {move || is_example.get().then(render_example)}
            "Not sure? " <Link to=to_diagnose>"Paste nvidia-smi or drop a probe report"</Link> "."
        </p>
    }
}
