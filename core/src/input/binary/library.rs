//! Reads one library, executable or object file.

use std::io::Read;

use super::{
    Binary, GpuCode, PREFIX_SIZE, check_size,
    fatbin::{self, FatbinScan},
    layout::{self, Format, Layout},
    source::{self, ByteSource, SliceSource, StreamSource},
};
use crate::types::BinaryError;

/// Reads a binary that is in memory or memory-mapped. If it has a fatbin section, this accesses
/// little more than the fatbin headers.
pub fn read_library(bytes: &[u8]) -> Result<Binary, BinaryError> {
    check_size(bytes.len() as u64)?;
    let prefix = &bytes[..bytes.len().min(PREFIX_SIZE)];
    let layout = Format::detect(prefix).ok_or(BinaryError::UnknownFormat)?.parse_layout(bytes)?;
    let section = layout.fatbin_section.clone().unwrap_or(0..bytes.len() as u64);
    let mut source =
        SliceSource { bytes: &bytes[..section.end as usize], position: section.start as usize };
    summarize_scan(layout, fatbin::scan_fatbins(&mut source)?)
}

/// Reads a binary of `size` bytes in one sequential pass. Its section table can come last, so this
/// records every fatbin and then filters them by section.
pub fn read_stream(file: &mut dyn Read, size: u64) -> Result<Binary, BinaryError> {
    let prefix = source::read_prefix(file)?;
    let format = Format::detect(&prefix).ok_or(BinaryError::UnknownFormat)?;
    let mut reader = prefix.chain(file).take(size);
    let mut stream = StreamSource::new(&mut reader, layout::create_header_buffer(&prefix, size));
    let scan = fatbin::scan_fatbins(&mut stream)?;
    if !stream.skip_to(size)? {
        return Err(BinaryError::Corrupt);
    }
    summarize_scan(format.parse_layout(&stream.headers)?, scan)
}

fn summarize_scan(layout: Layout, scan: FatbinScan) -> Result<Binary, BinaryError> {
    let section = layout.fatbin_section.as_ref();
    // Elsewhere, the magic number can be a constant in the program's code.
    let must_be_fatbin = |offset: &u64| section.map_or(*offset == 0, |it| it.contains(offset));
    if let Some(offset) = scan.invalid_offsets.into_iter().find(must_be_fatbin) {
        return Err(BinaryError::InvalidFatbin { offset });
    }
    let fatbins =
        scan.fatbins.iter().filter(|fatbin| section.is_none_or(|it| it.contains(&fatbin.offset)));
    Ok(Binary {
        path: String::new(),
        platform: layout.platform,
        code: GpuCode::from_fatbins(fatbins),
        uses_cuda: scan.uses_cuda || section.is_some() || layout.is_cubin,
    })
}
