//! The fields that only `torch.utils.collect_env` prints, in PyTorch's layout and in vLLM's.

use super::{
    report_builder::{ReportBuilder, set_if_absent},
    text::{Span, Text},
};
use crate::{
    catalog::Catalog,
    input::report::{Library, LibraryLocation},
    types::text::excerpt,
};

const SOURCE: &str = "collect_env";

pub(super) fn read(_: &Catalog, text: &Text, builder: &mut ReportBuilder) {
    let all = text.all();
    let build_cuda = all.find_after("cuda used to build pytorch").next();
    if build_cuda.is_none()
        && !all.contains("is cuda available")
        && !all.contains("nvidia driver version")
    {
        return;
    }
    // "N/A" means that the import failed, and says nothing of the build.
    if let Some((value, torch)) = build_cuda.zip(builder.find_package(&["torch"])) {
        torch.cuda = value.parse_number().or(torch.cuda);
        let is_none =
            ["none", "could not collect"].iter().any(|it| value.lowercase.starts_with(it));
        torch.cpu_only |= is_none && torch.cuda.is_none();
    }
    // Despite its name, this is the output of nvcc.
    builder.set_nvcc(all.parse_number_after("cuda runtime version:"), SOURCE);
    set_if_absent(
        &mut builder.report.system.os,
        text.find_field("os").map(|os| excerpt(os.text)),
        SOURCE,
    );
    let cudnn =
        all.find_after("/libcudnn.so.").map(Span::leading_digits).find(|it| it.contains('.'));
    builder.report.libraries.extend(cudnn.map(|version| Library {
        name: "cudnn".into(),
        version: Some(excerpt(version)),
        path: None,
        place: LibraryLocation::System,
        from: SOURCE.into(),
    }));
}
