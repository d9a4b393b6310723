//! Commands and files, with buttons that copy or download them.

use std::time::Duration;

use leptos::{html, prelude::*};
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::{JsFuture, spawn_local};
use web_sys::{Blob, HtmlAnchorElement, Url};

/// How long a button shows its result.
const FEEDBACK_DURATION: Duration = Duration::from_secs(2);

/// A command, or several lines that are copied as one.
#[component]
pub fn Command(#[prop(into)] text: String) -> impl IntoView {
    let code = NodeRef::new();
    view! {
        <div class="command">
            <pre><code node_ref=code>{text}</code></pre>
            <CopyButton code />
        </div>
    }
}

/// Lines that are copied one at a time.
#[component]
pub fn Commands(lines: Vec<String>) -> impl IntoView {
    lines.into_iter().map(|text| view! { <Command text /> }).collect_view()
}

/// A whole file, to copy or to save.
#[component]
pub fn CodeFile(#[prop(into)] name: String, #[prop(into)] text: String) -> impl IntoView {
    let code = NodeRef::new();
    let saved = text.clone();
    view! {
        <figure class="file">
            <figcaption>
                <code>{name.clone()}</code>
                <CopyButton code />
                <Download name text=move || saved.clone() />
            </figcaption>
            <pre><code node_ref=code>{text}</code></pre>
        </figure>
    }
}

/// Copies exactly what `code` shows. Where the browser refuses, it selects that text instead.
#[component]
pub fn CopyButton(code: NodeRef<html::Code>) -> impl IntoView {
    let label = RwSignal::new("Copy");
    let copy = move |_| {
        let Some(code) = code.get_untracked() else { return };
        let clipboard = window().navigator().clipboard();
        // The write must start inside the click. A page served over plain HTTP has no clipboard.
        let written = (!clipboard.is_undefined())
            .then(|| clipboard.write_text(&code.text_content().unwrap_or_default()));
        spawn_local(async move {
            let copied = match written {
                Some(promise) => JsFuture::from(promise).await.is_ok(),
                None => false,
            };
            if !copied && let Ok(Some(selection)) = window().get_selection() {
                selection.select_all_children(&code).ok();
            }
            label.try_set(if copied { "Copied" } else { "Selected" });
            set_timeout(move || _ = label.try_set("Copy"), FEEDBACK_DURATION);
        });
    };
    view! { <button type="button" class="copy" aria-live="polite" on:click=copy>{move || label.get()}</button> }
}

/// A button that saves a file. The text is made when it is clicked.
#[component]
pub fn Download(
    #[prop(into)] name: String,
    text: impl Fn() -> String + 'static,
    #[prop(default = "Download")] label: &'static str,
) -> impl IntoView {
    view! { <button type="button" on:click=move |_| _ = save_file(&name, &text())>{label}</button> }
}

fn save_file(name: &str, text: &str) -> Result<(), JsValue> {
    // With any other media type, a browser may add `.txt` to the name.
    let options = web_sys::BlobPropertyBag::new();
    options.set_type("application/octet-stream");
    let parts = js_sys::Array::of1(&text.into());
    let file = Blob::new_with_str_sequence_and_options(&parts, &options)?;
    let link: HtmlAnchorElement = document().create_element("a")?.unchecked_into();
    link.set_href(&Url::create_object_url_with_blob(&file)?);
    link.set_download(name);
    link.click();
    set_timeout(move || _ = Url::revoke_object_url(&link.href()), FEEDBACK_DURATION);
    Ok(())
}
