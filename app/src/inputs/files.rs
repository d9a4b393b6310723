//! Reads the files that the user opens.

use cudafit_core::{
    input::paste,
    types::{FileError, InputError, text::excerpt},
};
use js_sys::Uint8Array;
use wasm_bindgen_futures::JsFuture;
use web_sys::{File, FileList};

pub fn list_files(list: &FileList) -> Vec<File> {
    (0..list.length()).filter_map(|index| list.get(index)).collect()
}

/// Passes the start of `file` to `parse`, and puts the file's name into any error.
pub async fn read_file<T>(
    file: &File,
    parse: impl FnOnce(&[u8]) -> Result<T, InputError>,
) -> Result<T, InputError> {
    read_head(file).await.and_then(|bytes| parse(&bytes)).map_err(|error| {
        let kind = FileError::InFile { name: excerpt(&file.name()), cause: error.kind };
        InputError { kind: Box::new(kind.into()), ..error }
    })
}

/// Reads up to `MAX_BYTES + 1` bytes, which is enough for the parser to reject a larger file.
async fn read_head(file: &File) -> Result<Vec<u8>, InputError> {
    let to_error = |_| InputError::new("file", "", FileError::Unreadable);
    let head = file.slice_with_f64_and_f64(0.0, (paste::MAX_BYTES + 1) as f64).map_err(to_error)?;
    Ok(Uint8Array::new(&JsFuture::from(head.array_buffer()).await.map_err(to_error)?).to_vec())
}
