//! Fills the machine bar from the site profile in the URL. The `views` module renders it, since it
//! has the TOML parser.

use cudafit_core::input::{
    Machine,
    site::{self, Site},
};
use leptos::prelude::*;

use crate::{catalog::use_catalog, ui::ErrorMessage, url_state::use_url_state};

#[component]
pub fn SiteProfile() -> impl IntoView {
    let url_state = use_url_state();
    let profile = url_state.value(site::FIELD);
    Effect::new(move || {
        let text = profile.get();
        untrack(|| {
            strip_comments(&text);
            fill_machine_fields();
        });
    });
    let view = url_state.value("view");
    let render_name = move || {
        let site = Site::from_query(&use_catalog(), &url_state.query().read()).ok()??;
        // The Set up view has a section on the profile.
        (*view.read() != "setup")
            .then(|| view! { <p class="hint">"Site profile: " {site.profile.name.to_string()}</p> })
    };
    let render_error = move || {
        let error = url_state.machine().get().err()?;
        // The machine bar shows an error in the fields themselves.
        Machine::from_query(&use_catalog(), &url_state.query().read()).ok()?;
        Some(view! { <ErrorMessage error /> })
    };
    view! { {render_name} {render_error} }
}

/// `embed.js` passes the `text` of a profile file unchanged, with its comments.
fn strip_comments(text: &str) {
    let (catalog, url_state) = (use_catalog(), use_url_state());
    if site::find_bundled(&catalog, text).is_none()
        && url_state.is_in_fragment(site::FIELD)
        && let Ok(stripped) = site::read_file(&catalog, text.as_bytes())
        && stripped.trim() != text
    {
        url_state.amend_fragment(|fragment| fragment.set(site::FIELD, &stripped));
    }
}

fn fill_machine_fields() {
    let url_state = use_url_state();
    let query = url_state.query().get();
    if query.get("gpu").is_none()
        && let Ok(Some(site)) = Site::from_query(&use_catalog(), &query)
    {
        url_state.amend_fragment(|fragment| site.fill_missing_fields(fragment));
    }
}
