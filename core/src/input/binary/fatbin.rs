//! Finds fatbins, NVIDIA's containers of GPU code. Their layout is not documented: the offsets here
//! and in `entry` give the results of cuobjdump from CUDA 10 to 13.

use std::{collections::BTreeSet, io};

use memchr::memmem::Finder;

use super::{
    check_fatbin_count, cubin,
    entry::{self, Entry},
    source::ByteSource,
};
use crate::types::{BinaryError, CodeKind, CudaVersion, Target};

/// The magic number, version 1 and the header size. The total size of the entries follows.
pub const MAGIC: [u8; 8] = [0x50, 0xED, 0x55, 0xBA, 1, 0, 16, 0];
const HEADER_SIZE: usize = 16;
/// Maximum number of targets in a fatbin, which exceeds that of any toolkit.
const MAX_TARGET_COUNT: usize = 128;
/// Maximum number of cubin bytes per binary that are read to find toolkit versions.
const MAX_SAMPLED_SIZE: u64 = 64 << 20;
/// Maximum number of bytes between two fatbins of one section.
const MAX_PADDING: u64 = 64;

#[derive(Default)]
pub struct Fatbin {
    pub offset: u64,
    end: u64,
    pub targets: Vec<Target>,
    pub ptx_isa: Option<(u16, u16)>,
    pub toolkit: Option<CudaVersion>,
}

#[derive(Default)]
pub struct FatbinScan {
    pub fatbins: Vec<Fatbin>,
    /// The offset of each `MAGIC` that does not start a valid fatbin.
    pub invalid_offsets: Vec<u64>,
    /// Whether `MAGIC` or the name of a CUDA library occurred.
    pub uses_cuda: bool,
    sampled_size: u64,
}

pub fn scan_fatbins(source: &mut dyn ByteSource) -> Result<FatbinScan, BinaryError> {
    let mut scan = FatbinScan::default();
    let magic = Finder::new(&MAGIC);
    while scan.skip_to_magic(source, &magic)? {
        scan.uses_cuda = true;
        let offset = source.position();
        match scan.read_fatbin(source)? {
            Some(fatbin) if fatbin.targets.is_empty() => {}
            Some(fatbin) => scan.fatbins.push(fatbin),
            None => scan.invalid_offsets.push(offset),
        }
        check_fatbin_count(scan.fatbins.len() + scan.invalid_offsets.len())?;
    }
    Ok(scan)
}

impl FatbinScan {
    /// Advances `source` to the next match of `magic`. Returns false at the end of the input.
    fn skip_to_magic(&mut self, source: &mut dyn ByteSource, magic: &Finder) -> io::Result<bool> {
        loop {
            let bytes = source.peek(2 * HEADER_SIZE)?;
            if let Some(start) = magic.find(bytes) {
                source.advance(start);
                return Ok(true);
            }
            self.uses_cuda = self.uses_cuda || contains_cuda_library_name(bytes);
            if bytes.len() < 2 * HEADER_SIZE {
                return Ok(false);
            }
            // A match can span the end of `bytes`.
            let count = bytes.len() - HEADER_SIZE;
            source.advance(count);
        }
    }

    /// Returns `None` if the fatbin is invalid or truncated.
    fn read_fatbin(&mut self, source: &mut dyn ByteSource) -> io::Result<Option<Fatbin>> {
        let mut fatbin = Fatbin { offset: source.position(), ..Fatbin::default() };
        source.advance(MAGIC.len());
        let Some(size) = source.peek(8)?.first_chunk().copied() else { return Ok(None) };
        source.advance(size.len());
        let end = source.position().saturating_add(u64::from_le_bytes(size));
        let mut targets = BTreeSet::new();
        while source.position() < end {
            let start = source.position();
            let entry = source.peek(entry::MIN_HEADER_SIZE)?.first_chunk().map(Entry::parse);
            let Some(entry) = entry.filter(|entry| entry.is_valid(end - start)) else {
                return Ok(None);
            };
            targets.extend(entry.target);
            match entry.target.map(|target| target.code) {
                Some(CodeKind::Ptx) => fatbin.ptx_isa = fatbin.ptx_isa.max(Some(entry.version)),
                Some(CodeKind::Cubin) => self.sample_toolkit(source, &entry, &mut fatbin)?,
                None => {}
            }
            if targets.len() > MAX_TARGET_COUNT || !source.skip_to(start + entry.total_size())? {
                return Ok(None);
            }
        }
        fatbin.targets.extend(targets);
        fatbin.end = end;
        Ok(Some(fatbin))
    }

    /// Sets `fatbin.toolkit` from the adjacent previous fatbin, or else from the cubin `entry`.
    /// A fatbin after a gap can be in another section, and from another toolkit.
    fn sample_toolkit(
        &mut self,
        source: &mut dyn ByteSource,
        entry: &Entry,
        fatbin: &mut Fatbin,
    ) -> io::Result<()> {
        let adjacent = self.fatbins.last().filter(|last| fatbin.offset - last.end <= MAX_PADDING);
        fatbin.toolkit = fatbin.toolkit.or_else(|| adjacent?.toolkit);
        let can_sample = self.sampled_size < MAX_SAMPLED_SIZE && cubin::is_within_size_limit(entry);
        if fatbin.toolkit.is_some() || !can_sample {
            return Ok(());
        }
        self.sampled_size += entry.total_size() + entry.decompressed_size;
        let range = entry.header_size as usize..entry.total_size() as usize;
        let payload = source.peek(range.end)?.get(range);
        fatbin.toolkit = payload.and_then(|payload| cubin::read_toolkit_version(entry, payload));
        Ok(())
    }
}

/// Matches libcuda, libcudart and libtorch_cuda, and their Windows equivalents.
fn contains_cuda_library_name(bytes: &[u8]) -> bool {
    memchr::memmem::find_iter(bytes, "cuda").any(|index| {
        let (before, after) = (&bytes[..index], &bytes[index + 4..]);
        before.ends_with(b"lib")
            || before.ends_with(b"nv")
            || after.starts_with(b"rt64_")
            || after.starts_with(b".so")
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::input::binary::source::SliceSource;

    /// torch 2.16 has cubins of CUDA 13.4 before its own section, which 13.2 compiled.
    #[test]
    fn non_adjacent_fatbins_have_their_own_toolkit() {
        let newer = include_bytes!("../../../tests/fixtures/binaries/cuda13.so");
        let older = include_bytes!("../../../tests/fixtures/binaries/windows.dll");
        let bytes = &[&newer[..], older].concat();
        let fatbins = scan_fatbins(&mut SliceSource { bytes, position: 0 }).unwrap().fatbins;
        let toolkits: Vec<_> = fatbins.iter().filter_map(|fatbin| fatbin.toolkit).collect();
        assert_eq!(toolkits, [CudaVersion::new(13, 0), CudaVersion::new(12, 9)]);
    }
}
