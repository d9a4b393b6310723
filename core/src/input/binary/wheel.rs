//! Reads every binary in a wheel, or any other zip archive, without extracting it.

use std::{
    cell::Cell,
    io::{self, Read, Seek},
};

use zip::{ZipArchive, result::ZipError};

use super::{
    Binary, FileContents, MAX_ENTRY_COUNT, check_fatbin_count, check_size,
    layout::Format,
    library,
    source::{self, ObservedReader},
};
use crate::types::BinaryError;

/// Maximum size in bytes of the central directory, which is held in memory. It is enough for
/// `MAX_ENTRY_COUNT` names.
const MAX_DIRECTORY_SIZE: u64 = 40 << 20;
const TOO_MANY_ENTRIES: BinaryError = BinaryError::TooManyEntries { limit: MAX_ENTRY_COUNT };

pub fn read_wheel(
    file: impl Read + Seek,
    on_progress: &mut dyn FnMut(u64),
) -> Result<FileContents, BinaryError> {
    // The bytes that can still be read of the central directory. `None` once it is parsed.
    let directory_budget = Cell::new(Some(MAX_DIRECTORY_SIZE));
    let file = ObservedReader::new(file, |position, count| {
        match directory_budget.get() {
            Some(0) => return Err(io::ErrorKind::FileTooLarge.into()),
            Some(remaining) => directory_budget.set(Some(remaining.saturating_sub(count))),
            None => on_progress(position),
        }
        Ok(())
    });
    let mut archive = ZipArchive::new(file).map_err(|error| match directory_budget.get() {
        Some(0) => TOO_MANY_ENTRIES,
        _ => error.into(),
    })?;
    directory_budget.set(None);
    check_limits(&archive)?;

    let mut contents = FileContents::default();
    let mut fatbin_count = 0;
    for index in 0..archive.len() {
        let mut entry = archive.by_index(index)?;
        let prefix = source::read_prefix(&mut entry)?;
        if Format::detect(&prefix).is_none() {
            continue;
        }
        let (path, size) = (entry.name()?.into_owned(), entry.size());
        match library::read_stream(&mut prefix.chain(entry), size) {
            Ok(binary) => {
                fatbin_count += binary.code.fatbin_count() as usize;
                contents.binaries.push(Binary { path, ..binary });
            }
            // Such as the 32-bit launchers that many wheels include.
            Err(BinaryError::UnknownFormat) => {}
            Err(error) if error.is_corrupt() => contents.corrupt_entries.push((path, error)),
            Err(error) => return Err(error),
        }
        check_fatbin_count(fatbin_count)?;
    }
    Ok(contents)
}

/// Checks the sizes that `archive` declares. No entry is read past its declared size.
fn check_limits(archive: &ZipArchive<impl Read + Seek>) -> Result<(), BinaryError> {
    if archive.len() > MAX_ENTRY_COUNT {
        return Err(TOO_MANY_ENTRIES);
    }
    let mut size = 0u64;
    for index in 0..archive.len() {
        size = size.saturating_add(archive.by_index_data(index)?.size());
    }
    check_size(size)
}

impl From<ZipError> for BinaryError {
    fn from(error: ZipError) -> Self {
        match error {
            ZipError::Io(error) => error.into(),
            ZipError::InvalidArchive(_) => Self::Corrupt,
            _ => Self::UnknownFormat,
        }
    }
}
