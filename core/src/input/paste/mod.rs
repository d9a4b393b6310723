//! Parses pasted tool output into the same [`Report`] that the probe writes.
//!
//! Every reader gets the whole text, so formats can be mixed or truncated. Where two readers give
//! the same fact, the earlier one takes precedence. Reading needs the diagnosis and redaction shards.

mod collect_env;
mod conda_info;
mod cupy;
mod device_line;
mod device_query;
mod error_shapes;
mod errors;
mod framework_versions;
mod gpu_names;
mod jax;
mod json;
mod lspci;
mod messages;
mod modules;
mod nvcc;
mod package_mentions;
mod packages;
mod prefix;
mod project;
mod report_builder;
mod smi_csv;
mod smi_list;
mod smi_table;
mod smi_versions;
mod system;
mod text;
mod versions;

pub use self::{
    error_shapes::has_unambiguous_error,
    messages::{MessageMatch, find_messages},
    packages::PIP_LIST,
    versions::{parse_cuda_level, parse_cuda_tag},
};
use self::{
    report_builder::{ReportBuilder, create_problem},
    text::Text,
};
use crate::{
    catalog::Catalog,
    input::{
        Query,
        report::{self, Module, Problem, Report},
    },
    types::{FileError, InputError, PasteError, text::format_size},
};

/// Maximum size of pasted text. `nvidia-smi -q` for eight GPUs takes about 110 kB.
pub const MAX_BYTES: usize = report::MAX_FILE_BYTES;
/// Maximum number of GPUs, packages and modules in one paste.
pub const MAX_ENTRIES: usize = 20_000;

const FIELD: &str = "paste";

/// In order of precedence.
const READERS: [fn(&Catalog, &Text, &mut ReportBuilder); 19] = [
    system::read,
    smi_versions::read,
    smi_list::read,
    smi_csv::read,
    smi_table::read,
    nvcc::read,
    packages::read,
    framework_versions::read,
    smi_versions::read_bare_cuda_version,
    collect_env::read,
    cupy::read,
    jax::read,
    device_query::read,
    conda_info::read,
    lspci::read,
    modules::read,
    errors::read,
    device_line::read,
    package_mentions::read,
];

/// Parses a saved file or pasted text: the probe's reports, its link, or the output of other tools.
pub fn read(catalog: &Catalog, bytes: &[u8]) -> Result<Vec<Report>, InputError> {
    check_size(bytes.len())?;
    read_text(catalog, &encoding_rs::UTF_8.decode(bytes).0)
}

/// Parses the `start` and the `end` of a stream that exceeds `MAX_BYTES`. `omitted_bytes` is the
/// size of the part between them.
pub fn read_truncated(
    catalog: &Catalog,
    start: &[u8],
    omitted_bytes: u64,
    end: &[u8],
) -> Result<Vec<Report>, InputError> {
    let (start, encoding, _) = encoding_rs::UTF_8.decode(start);
    let end = encoding.decode_without_bom_handling(end).0;
    // A partial line could give a partial version number.
    let start = start.rsplit_once(['\n', '\r']).map_or(&start[..], |(lines, _)| lines);
    let end = end
        .split_once(['\n', '\r'])
        .map(|(_, lines)| lines)
        .filter(|lines| !lines.trim().is_empty())
        .unwrap_or(&end);
    let mut reports = read_text(catalog, &format!("{start}\n{end}"))?;
    if let Some(report) = reports.last_mut() {
        let message =
            format!("{} in the middle of the input were not read.", format_size(omitted_bytes));
        report.problems.push(create_problem(message, Problem::TRUNCATED_INPUT));
    }
    Ok(reports)
}

/// Returns the modules in the output of `module avail` or `module list`, from Lmod or Tcl.
pub fn parse_modules(text: &str) -> Vec<Module> {
    modules::parse_listing(&Text::new(text))
}

/// Rejects an input of more than `MAX_BYTES`.
pub fn check_size(byte_count: usize) -> Result<(), InputError> {
    match byte_count {
        ..=MAX_BYTES => Ok(()),
        _ => Err(PasteError::TooLarge { limit: MAX_BYTES }.into()),
    }
}

fn read_text(catalog: &Catalog, original: &str) -> Result<Vec<Report>, InputError> {
    let expanded =
        (!report::is_report(original)).then(|| json::expand(&report::normalize_spaces(original)));
    let text = expanded.as_deref().unwrap_or(original);
    let link = text.split_whitespace().find(|word| word.contains("#report="));
    let (reports, other_text) = if report::is_report(text) {
        report::extract(text).or_else(|error| {
            let normalized = Text::new(text);
            let lines: Vec<&str> = normalized.lines().map(|line| line.text).collect();
            report::extract(&lines.join("\n")).map_err(|_| error)
        })?
    } else if let Some((link, (_, fragment))) = link.and_then(|it| Some((it, it.split_once('#')?)))
    {
        (report::from_fragment(&Query::parse(fragment))?, text.replace(link, ""))
    } else {
        let error =
            if original.trim().is_empty() { PasteError::Empty } else { PasteError::Unrecognized };
        return Ok(vec![read_tool_output(catalog, text)?.ok_or(error)?]);
    };
    // An error message is often pasted above or below a report.
    Ok(reports.into_iter().chain(read_tool_output(catalog, &json::expand(&other_text))?).collect())
}

/// Returns `None` if no reader recognizes any part of `text`.
fn read_tool_output(catalog: &Catalog, text: &str) -> Result<Option<Report>, PasteError> {
    let normalized = Text::new(text);
    let with_json =
        json::expand_prefixed(&normalized).map(|json| Text::new(&format!("{text}\n{json}")));
    let (text, project_files) = project::extract(catalog, with_json.unwrap_or(normalized));
    let mut builder = ReportBuilder::default();
    builder.report.problems = project_files;
    READERS.iter().for_each(|reader| reader(catalog, &text, &mut builder));
    let report = builder.build();
    if report.gpus.len() + report.packages.len() + report.modules.len() > MAX_ENTRIES {
        return Err(PasteError::TooManyEntries { limit: MAX_ENTRIES });
    }
    Ok((report != Report::default()).then_some(report))
}

impl From<PasteError> for InputError {
    fn from(error: PasteError) -> Self {
        Self::new(FIELD, "", FileError::from(error))
    }
}
