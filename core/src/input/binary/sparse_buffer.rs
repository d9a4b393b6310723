//! Selected byte ranges of a stream, which `object` reads as if it had the whole file.

use std::ops::Range;

use memchr::memmem;
use object::ReadRef;

const MAX_PATTERN_SIZE: usize = 32;
const MAX_SEGMENT_COUNT: usize = 1024;

pub struct SparseBuffer {
    stream_size: u64,
    /// Each range to store, with the bytes received so far.
    segments: Vec<(Range<u64>, Vec<u8>)>,
    /// Byte strings that are stored at every offset where they occur.
    patterns: &'static [&'static [u8]],
    /// The last bytes received, since a pattern can span two reads.
    overlap: Vec<u8>,
}

impl SparseBuffer {
    pub fn new(
        stream_size: u64,
        ranges: impl Iterator<Item = Range<u64>>,
        patterns: &'static [&[u8]],
    ) -> Self {
        let segments = ranges.map(|range| (range, Vec::new())).collect();
        Self { stream_size, segments, patterns, overlap: Vec::new() }
    }

    /// Stores the selected parts of the stream's next `bytes`, which start at `offset`.
    pub fn append_bytes(&mut self, offset: u64, bytes: &[u8]) {
        let to_index = |at: u64| at.saturating_sub(offset).min(bytes.len() as u64) as usize;
        for (range, stored) in &mut self.segments {
            stored.extend_from_slice(&bytes[to_index(range.start)..to_index(range.end)]);
        }
        let mut overlap = std::mem::take(&mut self.overlap);
        let overlap_offset = offset - overlap.len() as u64;
        overlap.extend(bytes.iter().take(MAX_PATTERN_SIZE));
        self.store_matches(overlap_offset, &overlap);
        self.store_matches(offset, bytes);
        let last = if bytes.len() > MAX_PATTERN_SIZE { bytes } else { &overlap };
        self.overlap = last[last.len().saturating_sub(MAX_PATTERN_SIZE)..].to_vec();
    }

    fn store_matches(&mut self, offset: u64, bytes: &[u8]) {
        for pattern in self.patterns {
            let limit = MAX_SEGMENT_COUNT.saturating_sub(self.segments.len());
            let starts = memmem::find_iter(bytes, pattern).take(limit).map(|at| offset + at as u64);
            // The range is empty because the segment is already complete.
            self.segments.extend(starts.map(|start| (start..start, pattern.to_vec())));
        }
    }

    /// Returns the bytes from `offset` onward of each segment that contains `offset`.
    fn list_suffixes(&self, offset: u64) -> impl Iterator<Item = &[u8]> {
        self.segments.iter().filter_map(move |(range, stored)| {
            stored.get(usize::try_from(offset.checked_sub(range.start)?).ok()?..)
        })
    }
}

impl<'a> ReadRef<'a> for &'a SparseBuffer {
    fn len(self) -> Result<u64, ()> {
        Ok(self.stream_size)
    }

    fn read_bytes_at(self, offset: u64, size: u64) -> Result<&'a [u8], ()> {
        self.list_suffixes(offset).find_map(|suffix| suffix.read_bytes_at(0, size).ok()).ok_or(())
    }

    fn read_bytes_at_until(self, range: Range<u64>, delimiter: u8) -> Result<&'a [u8], ()> {
        let take_until = |suffix: &'a [u8]| Some(&suffix[..memchr::memchr(delimiter, suffix)?]);
        self.list_suffixes(range.start).find_map(take_until).ok_or(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pattern_is_stored_for_every_chunk_size() {
        let stream = [&[0; 70][..], b".nv_fatbin", &[0; 70]].concat();
        for size in 1..stream.len() {
            let mut buffer =
                SparseBuffer::new(stream.len() as u64, std::iter::empty(), &[b".nv_fatbin"]);
            for (index, bytes) in stream.chunks(size).enumerate() {
                buffer.append_bytes((index * size) as u64, bytes);
            }
            assert_eq!(buffer.read_bytes_at(70, 10), Ok(&stream[70..80]), "chunk size {size}");
        }
    }
}
