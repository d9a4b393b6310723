//! Parses the values of machine fields as people type them, with the label that a tool prints.

use std::str::FromStr;

use crate::{
    catalog::Catalog,
    input::Query,
    types::{
        CudaVersion, DriverVersion, GlibcVersion, InputError, JetPackVersion, MachineError,
        PackageVersion, ParseError, PythonVersion,
        text::{excerpt, find_nearest},
    },
};

/// The labels of the CUDA version in nvidia-smi's header. The second is used from driver 610.
const CUDA_LABELS: [&str; 2] = ["cuda version", "cuda umd version"];
const DRIVER_LABELS: [&str; 2] = ["driver version", "kmd version"];

/// Returns the first version number in `text`: `2.35` for `ldd (Ubuntu GLIBC 2.35-0ubuntu3)`.
/// Returns all of `text` if there is none, so that the caller's parser rejects it.
fn extract_version(text: &str) -> &str {
    let rest = text.trim_start_matches(|c: char| !c.is_ascii_digit());
    let end = rest.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(rest.len());
    let (version, suffix) = rest.split_at(end);
    // Digits that run into a word, as in `x86_64` or `3.1O`, are not a version.
    let is_delimited =
        version.ends_with('.') || !suffix.starts_with(|c: char| c.is_alphanumeric() || c == '_');
    if is_delimited && !version.is_empty() { version.trim_end_matches('.') } else { text }
}

/// Splits `text` at the first of `labels` into the text before it and the text after it.
fn split_at_label<'a>(text: &'a str, labels: &[&str]) -> Option<(&'a str, &'a str)> {
    let lowercase = text.to_ascii_lowercase();
    labels.iter().find_map(|label| {
        let start = lowercase.find(label)?;
        Some((&text[..start], &text[start + label.len()..]))
    })
}

/// Moves `CUDA Version: 12.4` from any of `field_names` to `driver-cuda`, since the label says
/// what the number is.
pub(super) fn move_labelled_cuda_version(query: &Query, field_names: &[&str]) -> Query {
    let mut normalized = Query::default();
    for (name, value) in query.pairs().filter(|(name, _)| field_names.contains(name)) {
        match split_at_label(value, &CUDA_LABELS) {
            Some((before, after)) => {
                normalized.push("driver-cuda", extract_version(after));
                if name != "driver-cuda" {
                    normalized.push(name, before.trim_matches([' ', '\t', '|', ',']));
                }
            }
            None => normalized.push(name, value),
        }
    }
    normalized
}

/// Parses the version in the field `name`, ignoring any label around it.
pub(super) fn parse_version<T: FromStr<Err = ParseError>>(
    query: &Query,
    name: &'static str,
) -> Result<Option<T>, InputError> {
    let parse = |text: &str| {
        extract_version(text).parse().map_err(|cause| InputError::from_syntax(name, text, cause))
    };
    query.get(name).map(parse).transpose()
}

fn report_expected(field: &'static str, text: &str, expected: &'static str) -> InputError {
    InputError::from_syntax(field, text, ParseError::Expected(expected))
}

pub(super) fn parse_cudnn(text: &str) -> Result<PackageVersion, InputError> {
    extract_version(text)
        .parse()
        .map_err(|_| report_expected("cudnn", text, "a cuDNN version such as 9.10"))
}

/// A driver version, and whether it was written as Windows' Device Manager shows it.
pub(super) struct DriverField {
    pub version: DriverVersion,
    pub is_device_manager_format: bool,
}

/// Accepts `535.171.04`, `R535`, `nvidia-driver-535-open`, `Driver Version: 535.171.04` and
/// `32.0.15.6094`.
pub(super) fn parse_driver(catalog: &Catalog, text: &str) -> Result<DriverField, InputError> {
    let labelled = split_at_label(text, &DRIVER_LABELS).map(|(_, after)| extract_version(after));
    let mut numbers =
        text.split(|c: char| !c.is_ascii_digit() && c != '.').filter(|number| !number.is_empty());
    let only_number = numbers.next().filter(|_| numbers.next().is_none());
    let number = labelled.or(only_number).unwrap_or(text).trim_end_matches('.');
    let error = match number.parse() {
        Ok(version) => {
            let is_device_manager_format = number.split('.').count() == 4;
            return Ok(DriverField { version, is_device_manager_format });
        }
        Err(cause) => InputError::from_syntax("driver", text, cause),
    };
    let branches = catalog.branches().iter().rev();
    let find_by_cuda = |cuda: CudaVersion| branches.clone().find(|branch| branch.max_cuda == cuda);
    if let Some(branch) = number.parse().ok().and_then(find_by_cuda) {
        let error =
            MachineError::CudaVersionAsDriver { cuda: branch.max_cuda, branch: branch.number };
        return Err(InputError::new("driver", text, error).with_choices([branch.number]));
    }
    let numbers: Vec<String> = branches.map(|branch| branch.number.to_string()).collect();
    let prefix: String = text.chars().skip_while(|c| !c.is_ascii_digit()).take(3).collect();
    Err(error.with_choices(find_nearest(&prefix, numbers.iter().map(String::as_str), 3)))
}

pub(super) fn parse_jetpack(catalog: &Catalog, text: &str) -> Result<JetPackVersion, InputError> {
    let known = catalog.jetpacks().iter().rev().map(|release| release.version);
    let parsed = extract_version(text).parse();
    parsed.map_err(|cause| InputError::from_syntax("jetpack", text, cause).with_choices(known))
}

/// Accepts `3.12`, `Python 3.12.3`, `3.13.0rc1`, `py312` and `cp313t`.
pub(super) fn parse_python(catalog: &Catalog, text: &str) -> Result<PythonVersion, InputError> {
    /// A probe can report a Python that is newer than the catalog, but not by this many releases.
    const MAX_FUTURE_RELEASES: u16 = 10;
    let rest = text.trim_start_matches(|c: char| !c.is_ascii_digit());
    let number = rest.split(|c: char| !c.is_ascii_digit() && c != '.').next().unwrap_or(rest);
    let number = number.trim_end_matches('.');
    let insert_dot = |digits: &str| format!("{}.{}", digits.get(..1)?, &digits[1..]).parse().ok();
    let parsed = if number.contains('.') { number.parse().ok() } else { insert_dot(number) };
    let released = catalog.python_versions();
    let is_plausible = |python: &PythonVersion| {
        released.contains(python)
            || released.last().is_some_and(|newest| {
                python > newest
                    && *python
                        <= PythonVersion::new(newest.major, newest.minor + MAX_FUTURE_RELEASES)
            })
    };
    parsed.filter(is_plausible).ok_or_else(|| {
        let names: Vec<String> = released.iter().rev().map(PythonVersion::to_string).collect();
        let error = MachineError::UnknownPython(excerpt(text));
        InputError::new("python", text, error).with_choices(find_nearest(
            number,
            names.iter().map(String::as_str),
            3,
        ))
    })
}

pub(super) fn parse_glibc(text: &str) -> Result<GlibcVersion, InputError> {
    let parsed = extract_version(text).parse().ok().filter(|glibc: &GlibcVersion| glibc.major == 2);
    parsed.ok_or_else(|| report_expected("glibc", text, "a glibc version such as 2.28"))
}

/// Returns the major version.
pub(super) fn parse_gcc(text: &str) -> Result<u16, InputError> {
    let major = extract_version(text).split('.').next().and_then(|major| major.parse().ok());
    major.ok_or_else(|| report_expected("gcc", text, "a version such as 13 or 13.2.0"))
}

/// Returns `_MSC_VER`. Accepts that number (1940), the version of cl (19.40.33811) or of the
/// toolset (14.40), and the year of Visual Studio (2022), which stands for its newest compiler.
pub(super) fn parse_msvc(catalog: &Catalog, text: &str) -> Result<u16, InputError> {
    let mut parts = extract_version(text).split('.').map(|part| part.parse::<u16>().ok());
    let msc_version = match (parts.next().flatten(), parts.next()) {
        (Some(14 | 19), Some(Some(minor @ 0..100))) => Some(1900 + minor),
        (Some(number @ 1500..2000), None) => Some(number),
        (Some(year), None) => catalog.find_newest_msvc(year),
        _ => None,
    };
    msc_version.ok_or_else(|| {
        let expected =
            "the version that cl prints, such as 19.40, or the year of Visual Studio, such as 2022";
        report_expected("msvc", text, expected)
    })
}
