//! The header of one cubin, PTX text or other payload in a fatbin.

use crate::types::{CodeKind, ComputeCapability, Target, TargetSuffix};

pub const MIN_HEADER_SIZE: usize = 64;

const LZ4_FLAG: u64 = 0x2000;
const ZSTD_FLAG: u64 = 0x8000;
const ARCHITECTURE_FLAG: u64 = 0x10_0000;
const FAMILY_FLAG: u64 = 0x20_0000;

pub enum Compression {
    Lz4,
    Zstd,
}

pub struct Entry {
    /// `None` for a payload that is neither a cubin nor PTX.
    pub target: Option<Target>,
    /// The major and minor of a PTX payload's version.
    pub version: (u16, u16),
    pub header_size: u64,
    /// Includes padding.
    pub payload_size: u64,
    pub compression: Option<Compression>,
    pub compressed_size: usize,
    pub decompressed_size: u64,
}

impl Entry {
    pub fn parse(header: &[u8; MIN_HEADER_SIZE]) -> Self {
        let read_integer = |offset: usize, size: usize| {
            header[offset..][..size].iter().rfold(0, |value, byte| value << 8 | u64::from(*byte))
        };
        let (architecture, flags) = (read_integer(28, 4), read_integer(40, 8));
        let code = match read_integer(0, 2) {
            1 => Some(CodeKind::Ptx),
            2 => Some(CodeKind::Cubin),
            _ => None,
        };
        let suffix = match flags {
            _ if flags & ARCHITECTURE_FLAG != 0 => TargetSuffix::Architecture,
            _ if flags & FAMILY_FLAG != 0 => TargetSuffix::Family,
            _ => TargetSuffix::None,
        };
        let compression = match flags {
            _ if flags & LZ4_FLAG != 0 => Some(Compression::Lz4),
            _ if flags & ZSTD_FLAG != 0 => Some(Compression::Zstd),
            _ => None,
        };
        let capability = ComputeCapability::new(architecture as u16 / 10, architecture as u16 % 10);
        let code = code.filter(|_| (10..1000).contains(&architecture));
        Self {
            target: code.map(|code| Target { code, capability, suffix }),
            version: (read_integer(26, 2) as u16, read_integer(24, 2) as u16),
            header_size: read_integer(4, 4),
            payload_size: read_integer(8, 8),
            compression,
            compressed_size: read_integer(16, 4) as usize,
            decompressed_size: read_integer(56, 8),
        }
    }

    /// Whether its sizes are valid in a fatbin with `remaining_size` bytes left.
    pub fn is_valid(&self, remaining_size: u64) -> bool {
        let size = self.header_size.checked_add(self.payload_size);
        self.header_size >= MIN_HEADER_SIZE as u64 && size.is_some_and(|it| it <= remaining_size)
    }

    /// The size of the header and the payload. It cannot overflow if `is_valid` holds.
    pub fn total_size(&self) -> u64 {
        self.header_size + self.payload_size
    }
}
