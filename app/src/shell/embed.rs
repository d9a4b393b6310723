//! The snippets that put the current view into another page.

use cudafit_core::input::Query;
use leptos::prelude::*;
use web_sys::Url;

use crate::{ui::Command, url_state::use_url_state};

/// The names that `embed.js` reads as attributes. Any other goes into its `query` attribute, so
/// that a link cannot put a name such as `onclick` into someone's page.
const ATTRIBUTES: [&str; 11] = [
    "view",
    "gpu",
    "driver",
    "platform",
    "python",
    "framework",
    "toolkit",
    "installer",
    "site-profile",
    "lock",
    "theme",
];

const LOCKS: [(&str, &str); 6] = [
    ("view", "View"),
    ("framework", "Frameworks"),
    ("gpu", "GPU"),
    ("driver", "Driver"),
    ("installer", "Installer"),
    ("site-profile", "Site profile"),
];

#[component]
pub fn EmbedPanel() -> impl IntoView {
    let locked = RwSignal::new(Vec::<&str>::new());
    let preset = Memo::new(move |_| use_url_state().to_embed_search(&locked.read()));
    let render_lock = move |(name, label): (&'static str, &'static str)| {
        let toggle = move |event| {
            locked.write().retain(|other| *other != name);
            locked.write().extend(event_target_checked(&event).then_some(name));
        };
        view! { <label class="switch"><input type="checkbox" on:change=toggle />{label}</label> }
    };
    view! {
        <section class="embed card" aria-labelledby="embed-title">
            <h2 id="embed-title">"Embed this view"</h2>
            <fieldset class="row"><legend>"Lock"</legend>{LOCKS.map(render_lock)}</fieldset>
            <p>"Paste this into your page. It fits its content and follows your page’s theme."</p>
            {move || view! { <Command text=format_element(&get_site_url(), &preset.read()) /> }}
            <p>"Where scripts are not allowed, a plain frame:"</p>
            {move || view! { <Command text=format_iframe(&get_site_url(), &preset.read()) /> }}
            <p class="muted">
                {move || use_url_state().has_fragment().then_some("Reports, custom site profiles and what was read from them are left out. ")}
                <a href="docs/embedding.html">"More about embedding"</a>
            </p>
        </section>
    }
}

/// The URL of this site, up to its last slash.
fn get_site_url() -> String {
    let directory = location().href().and_then(|page| Url::new_with_base(".", &page));
    directory.map_or_default(|directory| directory.href())
}

fn format_element(site: &str, preset: &Query) -> String {
    let mut rest = preset.clone();
    let mut attributes = String::new();
    for name in ATTRIBUTES {
        let values: Vec<&str> = preset.all(name).collect();
        // `embed.js` would split a value at its commas.
        if name == "lock" || !values.iter().any(|value| value.contains(',')) {
            attributes += &format_attribute(name, &values.join(", "));
            rest.remove(name);
        }
    }
    attributes += &format_attribute("query", &rest.to_string());
    let script = format_attribute("src", &format!("{site}embed.js"));
    format!("<script{script} defer></script>\n<cudafit-explorer{attributes}></cudafit-explorer>")
}

fn format_iframe(site: &str, preset: &Query) -> String {
    let source = format_attribute("src", format!("{site}?{preset}").trim_end_matches('?'));
    format!(
        r#"<iframe{source} title="cudafit" allow="clipboard-write" width="100%" height="720"></iframe>"#
    )
}

/// Empty if `value` is empty. Numeric character references keep the value as text in HTML, and in the
/// Markdown and templates that docs are made from.
fn format_attribute(name: &str, value: &str) -> String {
    let escape = |c: char| match c {
        '&' => "&amp;".to_owned(),
        _ if c.is_alphanumeric() || " ,.:/?=+-_%".contains(c) => c.to_string(),
        _ => format!("&#{};", u32::from(c)),
    };
    let escaped: String = value.chars().map(escape).collect();
    if value.is_empty() { String::new() } else { format!(" {name}=\"{escaped}\"") }
}
