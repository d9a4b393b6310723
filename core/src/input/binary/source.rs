//! Sequential access to a slice or to a buffered stream.

use std::{
    io::{self, Read, Seek},
    ops::Range,
};

use super::{PREFIX_SIZE, sparse_buffer::SparseBuffer};

const BUFFER_SIZE: usize = 256 << 10;

pub trait ByteSource {
    fn position(&self) -> u64;
    /// Returns at least `min_size` unread bytes, or fewer at the end of the input.
    fn peek(&mut self, min_size: usize) -> io::Result<&[u8]>;
    /// Consumes `count` of the bytes that `peek` returned.
    fn advance(&mut self, count: usize);

    /// Advances to `offset`. Returns false if the input ends before it.
    fn skip_to(&mut self, offset: u64) -> io::Result<bool> {
        while self.position() < offset {
            let available = self.peek(1)?.len() as u64;
            if available == 0 {
                return Ok(false);
            }
            self.advance(available.min(offset - self.position()) as usize);
        }
        Ok(true)
    }
}

pub struct SliceSource<'a> {
    pub bytes: &'a [u8],
    pub position: usize,
}

impl ByteSource for SliceSource<'_> {
    fn position(&self) -> u64 {
        self.position as u64
    }

    fn peek(&mut self, _: usize) -> io::Result<&[u8]> {
        Ok(&self.bytes[self.position..])
    }

    fn advance(&mut self, count: usize) {
        self.position += count;
    }
}

/// Reads the leading bytes that identify the format of `file`.
pub fn read_prefix(file: &mut dyn Read) -> io::Result<Vec<u8>> {
    let mut prefix = Vec::new();
    file.take(PREFIX_SIZE as u64).read_to_end(&mut prefix)?;
    Ok(prefix)
}

pub struct StreamSource<'a> {
    reader: &'a mut dyn Read,
    buffer: Vec<u8>,
    /// The range of `buffer` that is not yet consumed.
    unread: Range<usize>,
    position: u64,
    pub headers: SparseBuffer,
}

impl<'a> StreamSource<'a> {
    pub fn new(reader: &'a mut dyn Read, headers: SparseBuffer) -> Self {
        Self { reader, buffer: vec![0; BUFFER_SIZE], unread: 0..0, position: 0, headers }
    }

    fn fill_buffer(&mut self, min_size: usize) -> io::Result<()> {
        self.buffer.copy_within(self.unread.clone(), 0);
        self.unread = 0..self.unread.len();
        self.buffer.resize(self.buffer.len().max(min_size), 0);
        while self.unread.end < min_size {
            let free = &mut self.buffer[self.unread.end..];
            let count = self.reader.read(free)?;
            if count == 0 {
                break;
            }
            self.headers.append_bytes(self.position + self.unread.end as u64, &free[..count]);
            self.unread.end += count;
        }
        Ok(())
    }
}

impl ByteSource for StreamSource<'_> {
    fn position(&self) -> u64 {
        self.position
    }

    fn peek(&mut self, min_size: usize) -> io::Result<&[u8]> {
        if self.unread.len() < min_size {
            self.fill_buffer(min_size)?;
        }
        Ok(&self.buffer[self.unread.clone()])
    }

    fn advance(&mut self, count: usize) {
        self.unread.start += count;
        self.position += count as u64;
    }
}

/// Calls `on_read` with the new position and the size of each read. Its error fails the read.
pub struct ObservedReader<R, F> {
    file: R,
    position: u64,
    on_read: F,
}

impl<R, F: FnMut(u64, u64) -> io::Result<()>> ObservedReader<R, F> {
    pub fn new(file: R, on_read: F) -> Self {
        Self { file, position: 0, on_read }
    }
}

impl<R: Read, F: FnMut(u64, u64) -> io::Result<()>> Read for ObservedReader<R, F> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.file.read(buffer)?;
        self.position += count as u64;
        (self.on_read)(self.position, count as u64)?;
        Ok(count)
    }
}

impl<R: Seek, F> Seek for ObservedReader<R, F> {
    fn seek(&mut self, to: io::SeekFrom) -> io::Result<u64> {
        self.position = self.file.seek(to)?;
        Ok(self.position)
    }
}
