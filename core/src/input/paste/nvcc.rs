//! `nvcc --version`.

use super::{report_builder::ReportBuilder, text::Text};
use crate::catalog::Catalog;

pub(super) fn read(_: &Catalog, text: &Text, builder: &mut ReportBuilder) {
    let all = text.all();
    // ptxas prints the same lines, and often comes from a wheel rather than from a toolkit.
    if all.contains("ptx optimizing assembler") && !all.contains("cuda compiler driver") {
        return;
    }
    let cuda =
        all.parse_number_after("tools, release").or_else(|| all.parse_number_after("build cuda_"));
    builder.set_nvcc(cuda, "nvcc --version");
}
