//! Lists with one GPU per line: `nvidia-smi -L`, collect_env's copy of it, and `nvidia-smi -q`.

use super::{
    gpu_names::{is_known_gpu, starts_with_brand},
    report_builder::{GENERIC_SOURCE, ReportBuilder, create_gpu},
    smi_table::WINDOWS_MODES,
    text::{Span, Text},
};
use crate::{catalog::Catalog, input::MAX_GPUS, types::Platform};

/// The labels of a GPU's name in bug reports.
const GPU_LABELS: [&str; 5] =
    ["gpu", "gpu name", "gpu model", "gpu model and memory", "gpu models and configuration"];
const MAX_ENTRY_BYTES: usize = 200;

pub(super) fn read(catalog: &Catalog, text: &Text, builder: &mut ReportBuilder) {
    let entries = text.lines().flat_map(|line| line.find_after("gpu ").filter_map(parse_entry));
    builder.add_gpu_list(entries.map(|(index, name)| (index, create_gpu(name, "nvidia-smi -L"))));
    read_full_query(text, builder);
    if !builder.has_gpus() {
        let labelled = text.fields().filter(|field| GPU_LABELS.contains(&field.0));
        let names = labelled.map(|field| field.1.text).take(MAX_GPUS);
        builder.add_gpu_list(
            names
                .filter(|name| is_known_gpu(catalog, name))
                .map(|name| ((), create_gpu(name, GENERIC_SOURCE))),
        );
    }
}

/// `0: NAME (UUID: …)`, after the word `GPU`.
fn parse_entry(rest: Span<'_>) -> Option<(u16, &str)> {
    let index = rest.leading_digits();
    let rest = rest.slice(index.len()..MAX_ENTRY_BYTES);
    let ends =
        [" (uuid", " (s/n", " gpu 0:", " nvidia driver", "|"].map(|end| rest.lowercase.find(end));
    let next =
        rest.lowercase.find(&format!(" gpu {}:", index.parse::<u16>().ok()?.checked_add(1)?));
    let end = ends.into_iter().chain([next]).flatten().min().unwrap_or(rest.text.len());
    let name = rest.text[..end].strip_prefix(':')?.trim();
    // Programs log "GPU 0: " before other text too.
    (ends[0].is_some() || starts_with_brand(name)).then_some((index.parse().ok()?, name))
}

fn read_full_query(text: &Text, builder: &mut ReportBuilder) {
    const SOURCE: &str = "nvidia-smi -q";
    let mut has_heading = false;
    let mut entries = Vec::new();
    for (index, (label, value)) in text.fields().enumerate() {
        match label {
            // `GPU 00000000:01:00.0` is the heading of each GPU.
            _ if label.starts_with("gpu 0") => has_heading = true,
            "product name" if has_heading || starts_with_brand(value.text) => {
                entries.push((index, create_gpu(value.text, SOURCE)));
            }
            "current" if WINDOWS_MODES.contains(&value.lowercase) => {
                builder.set_platform(Some(Platform::Win64), SOURCE);
            }
            _ => {}
        }
    }
    builder.add_gpu_list(entries);
}
