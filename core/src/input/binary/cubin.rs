//! Reads the toolkit version from a cubin. A binary without PTX records it nowhere else.

use std::io::Read;

use object::{LittleEndian as LE, elf::FileHeader64, read::elf::FileHeader};

use super::entry::{Compression, Entry};
use crate::types::CudaVersion;

/// Maximum size in bytes of a cubin that is loaded into memory.
const MAX_CUBIN_SIZE: u64 = 8 << 20;

pub fn is_within_size_limit(entry: &Entry) -> bool {
    entry.total_size() <= MAX_CUBIN_SIZE && entry.decompressed_size <= MAX_CUBIN_SIZE
}

pub fn read_toolkit_version(entry: &Entry, payload: &[u8]) -> Option<CudaVersion> {
    let compressed = payload.get(..entry.compressed_size)?;
    let Some(compression) = &entry.compression else { return parse_toolkit_version(payload) };
    let mut cubin = vec![0; entry.decompressed_size as usize];
    match compression {
        Compression::Lz4 => {
            lz4_flex::block::decompress_into(compressed, &mut cubin).ok()?;
        }
        Compression::Zstd => {
            let mut decoder = ruzstd::decoding::StreamingDecoder::new(compressed).ok()?;
            decoder.read_exact(&mut cubin).ok()?;
        }
    }
    parse_toolkit_version(&cubin)
}

/// Older cubins store 12.1 as the ELF version 121. Newer ones have `ptxas --version` in a note.
fn parse_toolkit_version(cubin: &[u8]) -> Option<CudaVersion> {
    let header = object::pod::from_bytes::<FileHeader64<LE>>(cubin).ok()?.0;
    match u16::try_from(header.e_version(LE)) {
        Ok(version @ 10..1000) => Some(CudaVersion::new(version / 10, version % 10)),
        _ => find_compiler_release(cubin),
    }
}

/// Finds the release in the version banner of an NVIDIA compiler. `bytes` is the compiler's
/// executable or its output.
pub fn find_compiler_release(bytes: &[u8]) -> Option<CudaVersion> {
    const BANNER: &str = "Cuda compilation tools, release ";
    let suffix = &bytes[memchr::memmem::find(bytes, BANNER.as_bytes())? + BANNER.len()..];
    str::from_utf8(&suffix[..memchr::memchr(b',', suffix)?]).ok()?.parse().ok()
}
