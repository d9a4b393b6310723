//! Reads a file in the worker. The page evaluates the result, so this module needs no catalog.

use std::io::{self, Read, Seek, SeekFrom};

use cudafit_core::input::binary;
use js_sys::{ArrayBuffer, Uint8Array};
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{DedicatedWorkerGlobalScope, File, FileReaderSync};

/// Number of bytes in one read from the browser.
const CHUNK_SIZE: u64 = 2 << 20;
/// Chromium frees old chunks only in garbage collection, which a busy worker defers until they
/// use hundreds of megabytes. An unused buffer of this size commits no memory, but counts toward
/// the collection threshold.
const GC_PRESSURE_SIZE: u32 = 32 << 20;

/// Reads the `File` in `message`. Posts each percentage as a number, and then the result as JSON.
pub fn handle(message: JsValue) -> Result<(), JsValue> {
    let scope: DedicatedWorkerGlobalScope = js_sys::global().unchecked_into();
    let file: File = message.dyn_into()?;
    let (name, size) = (file.name(), file.size() as u64);
    let reader = ChunkedReader {
        file,
        size,
        reader: FileReaderSync::new()?,
        position: 0,
        chunk: Vec::new(),
        chunk_start: 0,
    };
    let mut posted_percent = 0;
    let contents = binary::read_file(&name, reader, &mut |position| {
        let percent = (position * 100 / size.max(1)) as u32;
        if percent > posted_percent {
            posted_percent = percent;
            scope.post_message(&percent.into()).ok();
        }
    });
    scope.post_message(&serde_json::to_string(&contents).map_err(|error| error.to_string())?.into())
}

/// Unlike a `BufReader`, it keeps its chunk across seeks: a wheel has thousands of small entries.
struct ChunkedReader {
    file: File,
    size: u64,
    reader: FileReaderSync,
    position: u64,
    chunk: Vec<u8>,
    chunk_start: u64,
}

impl ChunkedReader {
    fn load_chunk(&mut self) -> Result<(), JsValue> {
        let end = self.size.min(self.position + CHUNK_SIZE);
        let part = self.file.slice_with_f64_and_f64(self.position as f64, end as f64)?;
        let bytes = Uint8Array::new(&self.reader.read_as_array_buffer(&part)?.into());
        self.chunk.resize(bytes.length() as usize, 0);
        bytes.copy_to(&mut self.chunk);
        self.chunk_start = self.position;
        drop(ArrayBuffer::new(GC_PRESSURE_SIZE));
        Ok(())
    }
}

impl Read for ChunkedReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.position >= self.size {
            return Ok(0);
        }
        if !(self.chunk_start..self.chunk_start + self.chunk.len() as u64).contains(&self.position)
        {
            self.load_chunk().map_err(|_| io::Error::other("the browser has lost access to it"))?;
        }
        let count = (&self.chunk[(self.position - self.chunk_start) as usize..]).read(buffer)?;
        self.position += count as u64;
        Ok(count)
    }
}

impl Seek for ChunkedReader {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(offset) => Some(offset),
            SeekFrom::End(offset) => self.size.checked_add_signed(offset),
            SeekFrom::Current(offset) => self.position.checked_add_signed(offset),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}
