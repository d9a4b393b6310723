//! `cupy.show_config()`.

use super::{
    report_builder::{ReportBuilder, create_gpu, set_if_absent},
    text::Text,
    versions::{parse_cuda_level, unpack_capability},
};
use crate::{
    catalog::Catalog,
    input::report::{Gpu, Library, LibraryLocation},
};

const SOURCE: &str = "CuPy's report";

pub(super) fn read(_: &Catalog, text: &Text, builder: &mut ReportBuilder) {
    let parse_field =
        |label| text.find_field(label).and_then(|value| parse_cuda_level(value.leading_digits()));
    set_if_absent(&mut builder.report.driver.cuda, parse_field("cuda driver version"), SOURCE);
    if let Some(cupy) = builder.find_package(&["cupy"]) {
        cupy.cuda = parse_field("cuda build version").or(cupy.cuda);
    }
    // `12090 (linked to CuPy) / 12080 (locally installed)`
    let local = text
        .all()
        .find_after("(linked to cupy) /")
        .find_map(|it| parse_cuda_level(it.leading_digits()));
    builder.report.libraries.extend(local.map(|cuda| Library {
        name: "cudart".into(),
        version: Some(cuda.to_string()),
        path: None,
        place: LibraryLocation::Environment,
        from: SOURCE.into(),
    }));
    builder.add_gpu_list(parse_devices(text));
}

/// `Device 0 Name`, and after it `Device 0 Compute Capability: 90`.
fn parse_devices(text: &Text) -> Vec<(&str, Gpu)> {
    let mut devices: Vec<(&str, Gpu)> = Vec::new();
    for (label, value) in text.fields() {
        match label.strip_prefix("device ").and_then(|rest| rest.split_once(' ')) {
            Some((index, "name")) => devices.push((index, create_gpu(value.text, SOURCE))),
            Some((index, "compute capability")) => {
                if let Some((_, gpu)) = devices.last_mut().filter(|last| last.0 == index) {
                    gpu.compute_capability = value.parse_number().map(unpack_capability);
                }
            }
            _ => {}
        }
    }
    devices
}
