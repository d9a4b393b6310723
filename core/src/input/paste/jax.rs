//! The devices in `jax.print_environment_info()`.

use super::{
    gpu_names::starts_with_brand,
    report_builder::{ReportBuilder, create_gpu},
    text::Text,
};
use crate::catalog::Catalog;

/// `device info: NVIDIA H100 80GB HBM3-8, 8 local devices`. The count is that of every host.
pub(super) fn read(_: &Catalog, text: &Text, builder: &mut ReportBuilder) {
    let kinds = text.find_field("device info").and_then(|value| value.text.split(',').next());
    let name = kinds.and_then(|kinds| kinds.rsplit_once('-')).map(|(name, _)| name);
    builder.add_gpu_list(
        name.filter(|name| starts_with_brand(name))
            .map(|name| ((), create_gpu(name, "JAX's report"))),
    );
}
