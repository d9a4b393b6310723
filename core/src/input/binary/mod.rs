//! Reads the GPU code in libraries, executables and wheels.
//!
//! A *cubin* is machine code for one GPU architecture, and *PTX* is code that the driver compiles.
//! A *fatbin* holds the kernels of one source file as a cubin or PTX for each target. Reading needs
//! no catalog, so the page's worker does not load one.

mod code;
mod cubin;
mod entry;
mod fatbin;
mod layout;
mod library;
mod source;
mod sparse_buffer;
mod wheel;
mod wheel_name;

use std::io::{self, Read, Seek};

use serde::{Deserialize, Serialize};

pub use self::{
    code::{FatbinGroup, GpuCode},
    cubin::find_compiler_release,
    library::read_library,
    wheel_name::WheelName,
};
use self::{layout::Format, source::ObservedReader};
use crate::types::{BinaryError, Platform};

/// Maximum number of files in a wheel. TensorFlow's has about 15,000.
const MAX_ENTRY_COUNT: usize = 200_000;
/// Maximum size in bytes of a file, or of a wheel after decompression.
const MAX_SIZE: u64 = 16_000_000_000;
/// Maximum number of fatbins in a file or a wheel.
const MAX_FATBIN_COUNT: usize = 200_000;
/// Number of leading bytes that identify a file's format.
const PREFIX_SIZE: usize = 64;

/// One library, executable or object file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Binary {
    /// The path in the wheel, or the name of the file itself. Empty after [`read_library`].
    pub path: String,
    /// `None` if the format names no CPU architecture, or one that CUDA no longer supports.
    pub platform: Option<Platform>,
    pub code: GpuCode,
    /// Whether it has GPU code or names a CUDA library. A binary without fatbins can still compile
    /// kernels at run time.
    pub uses_cuda: bool,
}

/// The binaries in a file: the file itself, or the entries of a wheel.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct FileContents {
    pub binaries: Vec<Binary>,
    /// The path and error of each corrupt binary in a wheel.
    pub corrupt_entries: Vec<(String, BinaryError)>,
}

impl FileContents {
    /// The contents of the file `name`, which is `binary` itself.
    pub fn from_binary(name: &str, binary: Binary) -> Self {
        let binaries = vec![Binary { path: name.into(), ..binary }];
        Self { binaries, corrupt_entries: Vec::new() }
    }

    /// Returns the binaries that have fatbins, by descending fatbin count.
    pub fn list_gpu_binaries(&self) -> Vec<&Binary> {
        let mut binaries: Vec<_> =
            self.binaries.iter().filter(|binary| binary.code.fatbin_count() > 0).collect();
        binaries.sort_by_key(|binary| std::cmp::Reverse(binary.code.fatbin_count()));
        binaries
    }
}

/// Whether [`read_file`] supports a file that starts with `prefix`.
pub fn is_binary(prefix: &[u8]) -> bool {
    is_wheel(prefix) || Format::detect(prefix).is_some()
}

pub fn is_wheel(prefix: &[u8]) -> bool {
    prefix.starts_with(b"PK\x03\x04")
}

/// Reads a wheel or a binary in one pass and a few megabytes of memory. `on_progress` receives the
/// current offset in `file`.
pub fn read_file(
    name: &str,
    mut file: impl Read + Seek,
    on_progress: &mut dyn FnMut(u64),
) -> Result<FileContents, BinaryError> {
    let size = file.seek(io::SeekFrom::End(0))?;
    check_size(size)?;
    file.rewind()?;
    let prefix = source::read_prefix(&mut file)?;
    file.rewind()?;
    if is_wheel(&prefix) {
        return wheel::read_wheel(file, on_progress);
    }
    let mut file = ObservedReader::new(file, |position, _| {
        on_progress(position);
        Ok(())
    });
    Ok(FileContents::from_binary(name, library::read_stream(&mut file, size)?))
}

fn check_size(size: u64) -> Result<(), BinaryError> {
    if size > MAX_SIZE { Err(BinaryError::TooLarge { limit: MAX_SIZE }) } else { Ok(()) }
}

fn check_fatbin_count(count: usize) -> Result<(), BinaryError> {
    let limit = MAX_FATBIN_COUNT;
    if count > limit { Err(BinaryError::TooManyFatbins { limit }) } else { Ok(()) }
}
