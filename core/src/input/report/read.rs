//! Parses saved reports.

use serde::{Deserialize, de::IgnoredAny};
use serde_json::Deserializer;

use super::format::{FIELD, FORMAT, Report};
use crate::types::{FileError, InputError, ReportError, text::excerpt};

/// Maximum size of a report file, and of the reports in one link. A report takes about 10 kB.
pub const MAX_FILE_BYTES: usize = 2_000_000;

pub(super) const TOO_LARGE: ReportError = ReportError::TooLarge { limit: MAX_FILE_BYTES };

const FORMAT_KEY: &str = "\"cudafit_report\"";

#[derive(Deserialize)]
struct Header {
    cudafit_report: Option<u32>,
}

/// Whether `text` holds a report, valid or not.
pub fn is_report(text: &str) -> bool {
    text.contains(FORMAT_KEY)
}

/// Parses the reports in a file: `srun -N2 cudafit probe --json` prints two. Lines around them,
/// such as a shell's prompt, are ignored.
pub fn read(bytes: &[u8]) -> Result<Vec<Report>, InputError> {
    if bytes.len() > MAX_FILE_BYTES {
        return Err(TOO_LARGE.into());
    }
    Ok(extract(&encoding_rs::UTF_8.decode(bytes).0)?.0)
}

/// Replaces non-breaking spaces, which mail and chat programs indent with and JSON does not allow.
pub(in crate::input) fn normalize_spaces(text: &str) -> String {
    text.replace(['\u{a0}', '\u{2007}', '\u{202f}'], " ")
}

/// Returns the reports in `text`, and the text around them.
pub(in crate::input) fn extract(text: &str) -> Result<(Vec<Report>, String), InputError> {
    let text = normalize_spaces(text);
    let mut rest = &text[..];
    let (mut reports, mut other_text) = (Vec::new(), String::new());
    while let Some(key_offset) = rest.find(FORMAT_KEY) {
        let start = find_object_start(rest, key_offset).ok_or(ReportError::MissingStart)?;
        let (report, length) = parse_first_report(&rest[start..])?;
        reports.push(report);
        other_text.extend([&rest[..start], "\n"]);
        rest = &rest[start + length..];
    }
    if reports.is_empty() {
        return Err(ReportError::NotAReport.into());
    }
    Ok((reports, other_text + rest))
}

/// Returns the offset of the first line that opens a JSON object which is still open at
/// `key_offset`. Log lines above a report can start with a brace too.
fn find_object_start(text: &str, key_offset: usize) -> Option<usize> {
    let mut start = 0;
    while let Some(line) = text.get(start..key_offset)?.split_inclusive('\n').next() {
        let mut length = line.len();
        if line.trim_start().starts_with('{') {
            let mut stream =
                Deserializer::from_str(&text[start..key_offset]).into_iter::<IgnoredAny>();
            match stream.next()? {
                Ok(_) => length = stream.byte_offset(),
                Err(error) if error.is_eof() => return Some(start),
                Err(_) => {}
            }
        }
        start += length;
    }
    None
}

/// Returns the report that `text` starts with, and its length in bytes. The format number is parsed
/// first, since a newer format can have other types.
fn parse_first_report(text: &str) -> Result<(Report, usize), ReportError> {
    let mut stream = Deserializer::from_str(text).into_iter::<Header>();
    let header = stream.next().ok_or(ReportError::NotAReport)?.map_err(convert_json_error)?;
    let length = stream.byte_offset();
    match header.cudafit_report {
        Some(1..=FORMAT) => {
            Ok((serde_json::from_str(&text[..length]).map_err(convert_json_error)?, length))
        }
        None | Some(0) => Err(ReportError::NotAReport),
        Some(format) => Err(ReportError::NewerFormat { format, supported: FORMAT }),
    }
}

fn convert_json_error(error: serde_json::Error) -> ReportError {
    let line = error.line();
    if error.is_eof() {
        return ReportError::Truncated { line };
    }
    let text = error.to_string();
    let reason = text.rsplit_once(" at line ").map_or(&text[..], |(reason, _)| reason);
    ReportError::Malformed { line, reason: excerpt(reason) }
}

impl From<ReportError> for InputError {
    fn from(error: ReportError) -> Self {
        Self::new(FIELD, "", FileError::from(error))
    }
}
