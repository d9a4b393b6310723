//! One combobox for each GPU.

use cudafit_core::{catalog::Catalog, input::MAX_GPUS};
use leptos::{ev::KeyboardEvent, prelude::*};

use crate::{
    catalog::use_catalog,
    page,
    ui::{Options, bind_input, to_options},
    url_state::{set_value_at, use_url_state},
};

#[component]
pub fn GpuPicker() -> impl IntoView {
    let url_state = use_url_state();
    let names = url_state.values("gpu");
    // The URL has no value for a combobox that is still empty.
    let min_field_count = RwSignal::new(1);
    Effect::new(move || {
        names.track();
        min_field_count.set(1);
    });
    let field_count =
        Memo::new(move |_| names.read().len().max(min_field_count.get()).min(MAX_GPUS));
    let add = move |_| {
        let index = names.read_untracked().len();
        min_field_count.set(index + 1);
        request_animation_frame(move || page::focus_element(&format!("gpu-{index}")));
    };
    let remove = move |index: usize| {
        url_state.edit(|query| set_value_at(query, "gpu", index, ""));
        min_field_count.set(1);
        page::focus_element("gpu-0");
    };
    let render_field = move |index: usize| {
        view! {
            <div class="field gpu">
                <GpuCombobox index name=Memo::new(move |_| names.read().get(index).cloned().unwrap_or_default()) />
                <button
                    type="button"
                    class="remove"
                    aria-label=format!("Remove GPU {}", index + 1)
                    hidden=move || field_count.get() == 1 || url_state.is_locked("gpu")
                    on:click=move |_| remove(index)
                >
                    "×"
                </button>
            </div>
        }
    };
    view! {
        {move || (0..field_count.get()).map(render_field).collect_view()}
        <button
            type="button"
            class="add"
            aria-label="Add a GPU"
            title="Add a GPU: one environment for all of them"
            hidden=move || url_state.is_locked("gpu") || url_state.is_example()
            on:click=add
        >
            "+"
        </button>
    }
}

/// Returns the names that match `text`, each with its architecture and capability.
fn search_gpus(catalog: &Catalog, text: &str) -> Options {
    const MAX_MATCH_COUNT: usize = 8;
    to_options(catalog.search_gpus(text, MAX_MATCH_COUNT).into_iter().map(|gpu| {
        let architecture = catalog.find_architecture(gpu.capability).map_or("", |it| &it.name);
        (gpu.name, format!("{architecture} {}", gpu.capability))
    }))
}

/// An editable combobox with a list, as the ARIA Authoring Practices describe it.
#[component]
fn GpuCombobox(index: usize, name: Memo<String>) -> impl IntoView {
    let url_state = use_url_state();
    let input = bind_input(name);
    let matches = RwSignal::new(Options::new());
    let active = RwSignal::new(None::<usize>);
    let set_matches = move |found: Options| {
        matches.set(found);
        active.set(None);
    };
    let get_text = move || input.get_untracked().map_or_default(|input| input.value());
    let select_gpu = move |chosen: String| {
        set_matches(Options::new());
        if let Some(input) = input.get_untracked() {
            input.set_value(&chosen);
        }
        url_state.commit_field("gpu", |query| set_value_at(query, "gpu", index, &chosen));
    };
    let on_input = move |_| {
        let text = get_text();
        set_matches(search_gpus(&use_catalog(), &text));
        // An incomplete name is not an error until the input loses the focus.
        url_state.update_debounced("gpu", move |query| {
            if use_catalog().resolve_gpu(&text).is_ok() {
                set_value_at(query, "gpu", index, &text);
            }
        });
    };
    let on_key = move |event: KeyboardEvent| {
        let (count, current) = (matches.read_untracked().len(), active.get_untracked());
        match event.key().as_str() {
            "ArrowDown" | "ArrowUp" if count == 0 => {
                set_matches(search_gpus(&use_catalog(), &get_text()))
            }
            "ArrowDown" => active.set(Some(current.map_or(0, |current| (current + 1) % count))),
            "ArrowUp" => active.set(Some((current.unwrap_or(0) + count - 1) % count)),
            "Enter" => select_gpu(
                current
                    .map_or_else(get_text, |current| matches.read_untracked()[current].0.clone()),
            ),
            // The default action then moves the focus.
            "Tab" => {
                let highlighted = current.map(|active| matches.read_untracked()[active].0.clone());
                return highlighted.into_iter().for_each(select_gpu);
            }
            "Escape" => set_matches(Options::new()),
            _ => return,
        }
        event.prevent_default();
    };
    let on_blur = move |_| {
        if name.try_get_untracked().is_some_and(|name| name != get_text().trim()) {
            select_gpu(get_text());
        }
        matches.try_set(Options::new());
    };
    let render_option = move |(option_index, (name, detail)): (usize, (String, String))| {
        let chosen = name.clone();
        view! {
            <li
                role="option"
                id=format!("gpu-{index}-{option_index}")
                aria-selected=move || (active.get() == Some(option_index)).to_string()
                on:click=move |_| select_gpu(chosen.clone())
            >
                {name} " " <small>{detail}</small>
            </li>
        }
    };
    let is_open = move || !matches.read().is_empty();
    let is_invalid = move || matches!(&*url_state.machine().read(), Err(error) if error.field == "gpu" && error.value == *name.read());
    view! {
        <label for=format!("gpu-{index}")>
            {if index == 0 { "GPU".into() } else { format!("GPU {}", index + 1) }}
        </label>
        <input
            node_ref=input
            id=format!("gpu-{index}")
            type="text"
            role="combobox"
            placeholder="Name, or capability such as 8.6"
            autocomplete="off"
            autocapitalize="off"
            spellcheck="false"
            aria-autocomplete="list"
            aria-controls=format!("gpu-{index}-list")
            aria-expanded=move || is_open().to_string()
            aria-activedescendant=move || active.get().map(|active| format!("gpu-{index}-{active}"))
            aria-invalid=move || is_invalid().then_some("true")
            disabled=move || url_state.is_locked("gpu")
            on:input=on_input
            on:keydown=on_key
            on:focus=move |_| input.get_untracked().iter().for_each(|input| input.select())
            on:blur=on_blur
        />
        // A press on the list must not take the focus from the box, which would close it.
        <ul
            role="listbox"
            id=format!("gpu-{index}-list")
            aria-label="Matching GPUs"
            hidden=move || !is_open()
            on:mousedown=|event| event.prevent_default()
        >
            {move || matches.get().into_iter().enumerate().map(render_option).collect_view()}
        </ul>
    }
}
