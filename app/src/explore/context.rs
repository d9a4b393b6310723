//! Explore with reports or a site profile.

use cudafit_core::{
    api,
    input::{InstallRequest, report},
    types::Installer,
};
use leptos::prelude::*;

use super::{ExplorePage, InstallQuery, use_request};
use crate::{
    catalog::use_catalog, inputs::InputCollection, ui::ErrorMessage, url_state::use_url_state,
};

#[component]
pub fn ExploreWithContext() -> impl IntoView {
    let (catalog, url_state, request) = (use_catalog(), use_url_state(), use_request());
    let (collection, inputs) = (InputCollection::new(), url_state.inputs());
    let install_query = Memo::new(move |_| {
        let (inputs, request) = (inputs.get().ok()?, request.get()?.ok()?);
        let get_machine = |installer| {
            inputs.get_install_machine(&InstallRequest { installer, ..request.clone() })
        };
        let (conda_machine, pip_machine) =
            (get_machine(Installer::Mamba), get_machine(Installer::Pip));
        Some(InstallQuery { request, conda_machine, pip_machine })
    });
    let advice = Memo::new(move |_| {
        // `request` is `None` while a shard is missing.
        request.read().as_ref()?;
        api::advise_with_context(&catalog, inputs.read().as_ref().ok()?).ok()
    });
    // The machine bar shows an error of the machine or the site profile.
    let get_error = move || inputs.get().err().filter(|_| url_state.machine().read().is_ok());
    let has_probe = move || collection.with_reports(|all| all.iter().any(|it| it.probe.is_some()));
    let remove_reports = move |_| url_state.edit(|query| query.remove(report::FIELD));
    view! {
        <p class="muted" hidden=move || !has_probe()>
            "The answer uses the driver state in your probe report. "
            <button type="button" class="link" on:click=remove_reports>"Remove the report"</button> "."
        </p>
        {move || get_error().map(|error| view! { <ErrorMessage error /> })}
        <ExplorePage request install_query advice />
    }
}
