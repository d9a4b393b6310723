//! NVIDIA's deviceQuery sample, and the programs that log their devices as it does.

use super::{
    gpu_names::starts_with_brand,
    report_builder::{ReportBuilder, create_gpu, set_if_absent},
    text::{Span, Text},
    versions::parse_cuda_level,
};
use crate::{catalog::Catalog, input::report::Gpu};

const SOURCE: &str = "deviceQuery";

pub(super) fn read(_: &Catalog, text: &Text, builder: &mut ReportBuilder) {
    let all = text.all();
    let max_cuda = (all.find_after("cuda driver version / runtime version"))
        .chain(all.find_after("cuda driver version ="))
        .find_map(|value| parse_cuda_level(value.leading_digits()));
    set_if_absent(&mut builder.report.driver.cuda, max_cuda, SOURCE);

    let mut devices: Vec<(u16, Gpu)> = Vec::new();
    for line in text.lines() {
        devices.extend(line.find_after("device ").next().and_then(parse_device));
        let capability = (line.parse_number_after("capability major/minor version number"))
            .or_else(|| line.parse_number_after(", compute capability"));
        if let Some((_, gpu)) = devices.last_mut() {
            gpu.compute_capability = gpu.compute_capability.or(capability);
        }
    }
    builder.add_gpu_list(devices);
}

/// `0: "NAME"`, or llama.cpp's `0: NAME, compute capability 8.6`.
fn parse_device(rest: Span) -> Option<(u16, Gpu)> {
    let (index, rest) = rest.text.split_once(": ")?;
    let name = match rest.strip_prefix('"') {
        Some(quoted) => quoted.split('"').next()?,
        None => rest.split(',').next().filter(|name| starts_with_brand(name))?,
    };
    Some((index.parse().ok()?, create_gpu(name, SOURCE)))
}
