//! Encodes reports for the fragment of the site's URL, which no server receives.

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use miniz_oxide::{
    deflate::compress_to_vec_zlib,
    inflate::{TINFLStatus, decompress_to_vec_zlib_with_limit},
};

use super::{
    format::{FIELD, Report},
    read::{MAX_FILE_BYTES, TOO_LARGE, read},
};
use crate::{
    input::Query,
    types::{InputError, ReportError},
};

const BEST_COMPRESSION: u8 = 10;

/// Returns the JSON of `report`, in zlib, in URL-safe base64. It does not redact: other modules
/// call `Report::packed`.
pub(in crate::input) fn encode(report: &Report) -> String {
    let json = serde_json::to_vec(&report.stored()).expect("a report has only string keys");
    BASE64_URL_SAFE_NO_PAD.encode(compress_to_vec_zlib(&json, BEST_COMPRESSION))
}

/// Returns every report in `fragment`. Their JSON must total at most `MAX_FILE_BYTES`.
pub fn from_fragment(fragment: &Query) -> Result<Vec<Report>, InputError> {
    let mut remaining_bytes = MAX_FILE_BYTES;
    let mut reports = Vec::new();
    for encoded in fragment.all(FIELD) {
        let json = decode(encoded, remaining_bytes)?;
        remaining_bytes = remaining_bytes.saturating_sub(json.len());
        reports.extend(read(&json)?);
    }
    Ok(reports)
}

fn decode(encoded: &str, max_bytes: usize) -> Result<Vec<u8>, ReportError> {
    if encoded.len() > MAX_FILE_BYTES {
        return Err(TOO_LARGE);
    }
    // Terminals and mail programs wrap long lines.
    let encoded: String = encoded.split_whitespace().collect();
    let deflated = BASE64_URL_SAFE_NO_PAD.decode(encoded).map_err(|_| ReportError::CorruptLink)?;
    decompress_to_vec_zlib_with_limit(&deflated, max_bytes).map_err(|error| match error.status {
        TINFLStatus::HasMoreOutput => TOO_LARGE,
        _ => ReportError::CorruptLink,
    })
}
