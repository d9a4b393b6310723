//! The Set up view: one guide at a time, for the machine in the bar.

mod cluster;
mod site_picker;
mod steps;

use cudafit_core::{
    api,
    input::{setup::Topic, site},
    render::guide::Setting,
    types::Installer,
};
use leptos::prelude::*;

use self::{cluster::ClusterInputs, steps::Answer};
use crate::{
    catalog::use_catalog,
    explore::{CudaField, FrameworkFields},
    inputs::{InputCollection, InputList},
    ui::{ErrorMessage, RadioGroup, SelectField, Switch, to_options},
    url_state::use_url_state,
};

const GUIDE_PARAMETER: &str = "guide";

#[component]
pub fn SetupView() -> impl IntoView {
    let (catalog, url_state) = (use_catalog(), use_url_state());
    let (topic_name, profile) = (url_state.value(GUIDE_PARAMETER), url_state.value(site::FIELD));
    let topic = Memo::new(move |_| {
        topic_name.read().parse().unwrap_or_else(|_| Topic::get_default(!profile.read().is_empty()))
    });
    let (inputs, merged_inputs) = (InputCollection::new(), url_state.inputs());
    // `None` while the machine bar shows an error.
    let guide = Memo::new(move |_| {
        url_state.machine().read().as_ref().ok()?;
        Some(merged_inputs.get().and_then(|merged| api::setup(&catalog, topic.get(), &merged)))
    });
    let render_guide = move || match guide.get() {
        Some(Ok(guide)) => view! { <Answer guide /> }.into_any(),
        Some(Err(error)) => view! { <ErrorMessage error /> }.into_any(),
        None => ().into_any(),
    };
    let settings = Memo::new(move |_| match &*guide.read() {
        Some(Ok(guide)) => guide.settings.clone(),
        _ => Vec::new(),
    });
    let framework = url_state.value("framework");
    let installers = Signal::stored(to_options(Installer::ALL.map(|it| (it, it))));
    let installer = url_state.installer();
    view! {
        <section class="setup">
            <h2 class="visually-hidden">"Set up"</h2>
            <RadioGroup
                name=GUIDE_PARAMETER
                label="What to set up"
                options=to_options(Topic::list_options())
                current=Signal::derive(move || topic.get().name().to_owned())
            />
            <Show when=move || topic.get() == Topic::Module>
                <ClusterInputs inputs />
            </Show>
            <div class="fields">
                <FrameworkFields />
                <Show when=move || !framework.read().is_empty()>
                    <SelectField name="installer" label="Installer" options=installers current=installer />
                </Show>
                <Show when=move || topic.get() == Topic::Driver>
                    <CudaField />
                </Show>
                <Settings settings />
                <Show when=move || topic.get().accepts_cudnn()>
                    <Switch name="with-cudnn" label="With cuDNN" />
                </Show>
            </div>
            {render_guide}
            <InputList inputs focus_after_removal="gpu-0" />
        </section>
    }
}

/// The controls are keyed by name, so each keeps the focus when its value changes.
#[component]
fn Settings(settings: Memo<Vec<Setting>>) -> impl IntoView {
    let list_keys =
        move || settings.read().iter().map(|it| (it.name, it.label)).collect::<Vec<_>>();
    let render_control = move |(name, label): (&'static str, &'static str)| {
        let setting =
            Memo::new(move |_| settings.read().iter().find(|it| it.name == name).cloned());
        let options = Memo::new(move |_| setting.get().map_or_default(|it| it.options));
        let current = Signal::derive(move || setting.get().map_or_default(|it| it.current));
        view! { <SelectField name label options current /> }
    };
    view! { <For each=list_keys key=|key| *key children=render_control /> }
}
