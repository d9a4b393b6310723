//! Reads the CSV tables of `data/` into serde rows, at build time.

use std::{collections::BTreeMap, fmt, fs, io, path::Path, str::FromStr};

use serde::{Deserialize, Deserializer, de, de::DeserializeOwned};
use thiserror::Error;

/// The column that names where a row's facts come from. Every table has it.
const SOURCE_COLUMN: &str = "source";

/// A validation error with its path below `data/` and its line number.
#[derive(Clone, Debug, Error, PartialEq, Eq)]
#[error("data/{path}:{line}: {message}")]
pub struct DataError {
    pub path: String,
    pub line: u64,
    pub message: String,
}

/// The text of each file, by its path below `data/`.
#[derive(Clone, Debug, Default)]
pub struct DataFiles(BTreeMap<String, String>);

impl DataFiles {
    /// Reads every file below `directory`. Only build scripts, xtask and tests call this.
    pub fn from_directory(directory: &Path) -> io::Result<Self> {
        let mut files = Self::default();
        let mut pending = vec![(directory.to_owned(), String::new())];
        while let Some((directory, prefix)) = pending.pop() {
            for entry in fs::read_dir(directory)? {
                let entry = entry?;
                let path = format!("{prefix}{}", entry.file_name().display());
                if entry.file_type()?.is_dir() {
                    pending.push((entry.path(), path + "/"));
                } else {
                    files.insert(&path, fs::read_to_string(entry.path())?);
                }
            }
        }
        Ok(files)
    }

    pub fn get(&self, path: &str) -> Option<&str> {
        self.0.get(path).map(String::as_str)
    }

    pub fn insert(&mut self, path: &str, text: String) {
        self.0.insert(path.into(), text);
    }
}

/// A row with its position, for errors that are found later.
pub(super) struct Located<T> {
    pub row: T,
    pub path: String,
    pub line: u64,
}

/// Reads tables and collects their errors. Row types deny unknown fields, so that a misspelt
/// column is an error.
pub(super) struct TableReader<'a> {
    files: &'a DataFiles,
    errors: Vec<DataError>,
}

impl<'a> TableReader<'a> {
    pub fn new(files: &'a DataFiles) -> Self {
        Self { files, errors: Vec::new() }
    }

    pub fn read_text(&self, path: &str) -> &'a str {
        self.files.get(path).unwrap_or_default()
    }

    /// Returns the name without `suffix`, and the text, of each file in `directory`.
    pub fn read_directory(&self, directory: &str, suffix: &str) -> Vec<(String, String)> {
        let read_file = |(path, text): (&String, &String)| {
            let name = path.strip_prefix(directory)?.strip_prefix('/')?.strip_suffix(suffix)?;
            Some((name.to_owned(), text.clone()))
        };
        self.files.0.iter().filter_map(read_file).collect()
    }

    /// Returns the valid rows of the table `path`.
    pub fn read<T: DeserializeOwned>(&mut self, path: &str) -> Vec<T> {
        self.read_checked(path, |_, _| Ok(()))
    }

    /// Like `read`. `check` gets each row and the valid rows before it.
    pub fn read_checked<T: DeserializeOwned>(
        &mut self,
        path: &str,
        mut check: impl FnMut(&T, &[T]) -> Result<(), String>,
    ) -> Vec<T> {
        let mut rows = Vec::new();
        for Located { row, line, .. } in self.read_located(path) {
            match check(&row, &rows) {
                Ok(()) => rows.push(row),
                Err(message) => self.report(path, line, message),
            }
        }
        rows
    }

    /// Like `read`, for a table whose rows ascend strictly by `get_key`.
    pub fn read_sorted<T: DeserializeOwned, K: PartialOrd>(
        &mut self,
        path: &str,
        get_key: impl Fn(&T) -> K,
    ) -> Vec<T> {
        self.read_checked(path, |row, earlier| check_order(row, earlier, &get_key))
    }

    /// Like `read`, with the position of each row.
    pub fn read_located<T: DeserializeOwned>(&mut self, path: &str) -> Vec<Located<T>> {
        let mut table = csv::Reader::from_reader(self.read_text(path).as_bytes());
        let headers = table.headers().cloned().unwrap_or_default();
        let source_index = headers.iter().position(|name| name == SOURCE_COLUMN);
        let mut rows = Vec::new();
        for record in table.records() {
            let position = record.as_ref().map_or_else(csv::Error::position, |it| it.position());
            let line = position.map_or(1, csv::Position::line);
            let parse_row = |record: csv::StringRecord| {
                let source = source_index.map_or("", |index| record[index].trim());
                ensure(!source.is_empty(), "the row names no source")?;
                record.deserialize(Some(&headers)).map_err(|error| describe(&error, &headers))
            };
            match record.map_err(|error| describe(&error, &headers)).and_then(parse_row) {
                Ok(row) => rows.push(Located { row, path: path.into(), line }),
                Err(message) => self.report(path, line, message),
            }
        }
        rows
    }

    pub fn report(&mut self, path: &str, line: u64, message: String) {
        // An invalid header gives the same error on every row.
        if self.errors.last().is_none_or(|last| last.path != path || last.message != message) {
            self.errors.push(DataError { path: path.into(), line, message });
        }
    }

    /// Returns the errors so far, if there are any.
    pub fn take_errors(&mut self) -> Result<(), Vec<DataError>> {
        if self.errors.is_empty() { Ok(()) } else { Err(std::mem::take(&mut self.errors)) }
    }
}

fn describe(error: &csv::Error, headers: &csv::StringRecord) -> String {
    let csv::ErrorKind::Deserialize { err, .. } = error.kind() else { return error.to_string() };
    match err.field().and_then(|index| headers.get(index as usize)) {
        Some(column) => format!("{column}: {}", err.kind()),
        None => err.kind().to_string(),
    }
}

pub(super) fn ensure(is_valid: bool, message: &str) -> Result<(), String> {
    if is_valid { Ok(()) } else { Err(message.into()) }
}

/// Checks that the key of `row` is greater than that of the last of `earlier`.
pub(super) fn check_order<T, K: PartialOrd>(
    row: &T,
    earlier: &[T],
    get_key: impl Fn(&T) -> K,
) -> Result<(), String> {
    let is_in_order = earlier.last().is_none_or(|last| get_key(last) < get_key(row));
    ensure(is_in_order, "this row repeats the one above or belongs before it")
}

/// Deserializes a cell whose items are separated by spaces. A shard stores a sequence.
pub(super) fn parse_list<'de, D, T>(deserializer: D) -> Result<Vec<T>, D::Error>
where
    D: Deserializer<'de>,
    T: FromStr<Err: fmt::Display> + Deserialize<'de>,
{
    if !deserializer.is_human_readable() {
        return Vec::deserialize(deserializer);
    }
    let parse_item = |item: &str| {
        item.parse().map_err(|error| de::Error::custom(format_args!("`{item}`: {error}")))
    };
    String::deserialize(deserializer)?.split_ascii_whitespace().map(parse_item).collect()
}

/// Deserializes a cell of `yes`, `no` or nothing. A shard stores a boolean.
pub(super) fn parse_flag<'de, D: Deserializer<'de>>(deserializer: D) -> Result<bool, D::Error> {
    if !deserializer.is_human_readable() {
        return bool::deserialize(deserializer);
    }
    match String::deserialize(deserializer)?.as_str() {
        "yes" => Ok(true),
        "no" | "" => Ok(false),
        other => Err(de::Error::unknown_variant(other, &["yes", "no"])),
    }
}

/// The `source` column of a row whose source no answer shows. It takes no space in a shard.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
pub(super) struct UnusedCell;

impl<'de> Deserialize<'de> for UnusedCell {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if deserializer.is_human_readable() {
            String::deserialize(deserializer)?;
        }
        Ok(Self)
    }
}
