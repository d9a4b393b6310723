//! Bar charts of the download size, by group and by package.

use std::{cmp::Reverse, sync::Arc};

use cudafit_core::api::tree::{DownloadSize, TreeSource};
use leptos::prelude::*;

use super::shared::{render_package_button, use_hide_system};

/// Smaller packages share one bar. A package of unknown size always has its own row.
const MAX_PACKAGE_BARS: usize = 15;

#[component]
pub fn Sizes(source: Arc<TreeSource>) -> impl IntoView {
    let hide_system = use_hide_system();
    move || {
        let (tree, total) = (source.tree(), source.tree().size());
        let groups = tree.sum_sizes_by_group().into_iter();
        let group_bars = groups.map(|(group, size)| (group.title().into_any(), size)).collect();
        let mut nodes = tree.list_visible_nodes(hide_system.get());
        nodes.sort_by_key(|node| Reverse(node.package.size.unwrap_or(u64::MAX)));
        let unknown_count = nodes.partition_point(|node| node.package.size.is_none());
        let (largest, others) = nodes.split_at(nodes.len().min(unknown_count + MAX_PACKAGE_BARS));
        let mut package_bars: Vec<_> = largest
            .iter()
            .map(|node| (render_package_button(node.name()), node.own_size()))
            .collect();
        if !others.is_empty() {
            let size = others.iter().map(|node| &node.package).sum();
            package_bars.push((format!("{} more", others.len()).into_any(), size));
        }
        view! {
            {total.describe_shares().map(|caveat| view! { <p class="notice">{caveat}</p> })}
            {render_chart("Download size by kind", group_bars, total)}
            {render_chart("Download size by package", package_bars, total)}
        }
        .into_any()
    }
}

fn render_chart(
    caption: &'static str,
    bars: Vec<(AnyView, DownloadSize)>,
    total: DownloadSize,
) -> AnyView {
    let max_bytes = bars.iter().map(|(_, size)| size.measured_bytes).max().unwrap_or(0).max(1);
    let render_bar = |(label, size): (AnyView, DownloadSize)| {
        let bytes = size.measured_bytes;
        view! {
            <tr>
                <th scope="row">{label}</th>
                <td class="pkg-bar"><div hidden={bytes == 0} style:width=format!("{}%", bytes * 100 / max_bytes)></div></td>
                <td class="number">{size.to_string()}</td>
                <td class="number muted">{size.format_share(total)}</td>
            </tr>
        }
    };
    view! {
        <table class="pkg-chart">
            <caption>{caption}</caption>
            <tbody>{bars.into_iter().map(render_bar).collect_view()}</tbody>
        </table>
    }
    .into_any()
}
