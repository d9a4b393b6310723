//! Selects a site and one of its partitions. Either replaces the machine with the partition's.

use cudafit_core::{
    catalog::Catalog,
    input::{
        Query, setup,
        site::{self, Partition, Profile, Site},
    },
    types::text::excerpt,
};
use leptos::prelude::*;

use crate::{
    catalog::use_catalog,
    ui::{Options, render_select},
    url_state::use_url_state,
};

#[derive(Clone, Default, PartialEq)]
struct Selection {
    options: Options,
    current: String,
}

#[component]
pub fn SitePicker() -> impl IntoView {
    let (catalog, url_state) = (StoredValue::new(use_catalog()), use_url_state());
    let profile = url_state.value(site::FIELD);
    let sites = Memo::new(move |_| list_sites(&catalog.read_value(), &profile.read()));
    let partitions =
        Memo::new(move |_| list_partitions(&catalog.read_value(), &url_state.query().read()));
    view! {
        {render_field(site::FIELD, "Site", sites, setup::select_site)}
        <Show when=move || !partitions.read().options.is_empty()>
            {render_field(site::PARTITION, "Partition", partitions, setup::select_partition)}
        </Show>
    }
}

/// `current` is a bundled profile's id, a whole profile's text, or empty.
fn list_sites(catalog: &Catalog, current: &str) -> Selection {
    let parse_name = |text: &str| {
        Profile::parse(catalog, text)
            .map_or("Invalid profile".into(), |it| excerpt(&it.name.to_string()))
    };
    let bundled = catalog.site_profiles();
    let mut options = vec![(String::new(), "None".into())];
    options.extend(bundled.iter().map(|(id, text)| (id.clone(), parse_name(text))));
    let current_text = site::find_bundled(catalog, current);
    if let Some((id, _)) = bundled.iter().find(|(_, text)| current_text == Some(text)) {
        return Selection { options, current: id.clone() };
    }
    options.extend((!current.is_empty()).then(|| (current.into(), parse_name(current))));
    Selection { options, current: current.into() }
}

fn list_partitions(catalog: &Catalog, query: &Query) -> Selection {
    let Ok(Some(Site { profile, partitions })) = Site::from_query(catalog, query) else {
        return Selection::default();
    };
    let to_option = |partition: &Partition| {
        let label = format!("{} ({})", partition.name, excerpt(&partition.gpus.join(", ")));
        (partition.name.to_string(), label)
    };
    let placeholder = partitions.is_empty().then(|| (String::new(), "None has this GPU".into()));
    Selection {
        options: placeholder.into_iter().chain(profile.partitions.iter().map(to_option)).collect(),
        current: partitions.first().map_or_default(|first| first.name.to_string()),
    }
}

fn render_field(
    name: &'static str,
    label: &str,
    selection: Memo<Selection>,
    apply_value: fn(&Catalog, &mut Query, &str),
) -> AnyView {
    let (catalog, url_state) = (use_catalog(), use_url_state());
    let options = Signal::derive(move || selection.get().options);
    let current = Signal::derive(move || selection.get().current);
    let on_change = move |value: &str| url_state.edit(|query| apply_value(&catalog, query, value));
    render_select(name, label.into(), options, current, Box::new(on_change))
}
