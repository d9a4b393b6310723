//! Parses a binary's headers for its platform and its fatbin section.

use std::ops::Range;

use object::{
    LittleEndian as LE, ReadRef,
    elf::{self, FileHeader64, SectionHeader64},
    pe::{self, ImageDosHeader, ImageNtHeaders64},
    read::{
        elf::{FileHeader, SectionHeader},
        pe::ImageNtHeaders,
    },
};

use super::{fatbin, sparse_buffer::SparseBuffer};
use crate::types::{BinaryError, Platform};

/// In order of precedence. As in cuobjdump, relocatable code counts only without linked code.
const ELF_SECTIONS: [&[u8]; 2] = [b".nv_fatbin\0", b"__nv_relfatbin\0"];

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Elf,
    Pe,
    /// A static library, or the output of `nvcc --fatbin`.
    Raw,
}

#[derive(Default)]
pub struct Layout {
    pub platform: Option<Platform>,
    /// If `None`, fatbins can be at any offset.
    pub fatbin_section: Option<Range<u64>>,
    /// Whether the file is a standalone cubin, whose target is not parsed.
    pub is_cubin: bool,
}

impl Format {
    pub fn detect(prefix: &[u8]) -> Option<Self> {
        // Text can start with MZ too, but contains no zero bytes.
        let is_pe = prefix.starts_with(b"MZ") && prefix.contains(&0);
        let is_raw = prefix.starts_with(b"!<arch>\n") || prefix.starts_with(&fatbin::MAGIC);
        [(prefix.starts_with(&elf::ELFMAG), Self::Elf), (is_pe, Self::Pe), (is_raw, Self::Raw)]
            .into_iter()
            .find_map(|(matches, format)| matches.then_some(format))
    }

    pub fn parse_layout<'a>(self, file: impl ReadRef<'a>) -> Result<Layout, BinaryError> {
        match self {
            Self::Elf => parse_elf_layout(file),
            Self::Pe => parse_pe_layout(file),
            Self::Raw => Ok(Layout::default()),
        }
    }
}

/// Returns a buffer for the bytes that `parse_layout` reads. The offset of an ELF file's section
/// names is known only from its section table, which comes later, so the names are matched as patterns.
pub fn create_header_buffer(prefix: &[u8], size: u64) -> SparseBuffer {
    const MAX_HEADER_SIZE: u64 = 64 << 10;
    const MAX_TABLE_SIZE: u64 = 8 << 20;
    let table = FileHeader64::<LE>::parse(prefix).map(|header| header.e_shoff(LE));
    let table = table.map(|start| start..start.saturating_add(MAX_TABLE_SIZE));
    SparseBuffer::new(size, std::iter::once(0..MAX_HEADER_SIZE).chain(table), &ELF_SECTIONS)
}

fn check_range<'a>(
    file: impl ReadRef<'a>,
    (start, size): (u64, u64),
) -> Result<Range<u64>, BinaryError> {
    let end = start.checked_add(size).filter(|end| file.len().is_ok_and(|len| *end <= len));
    end.map(|end| start..end).ok_or(BinaryError::Corrupt)
}

fn parse_elf_layout<'a>(file: impl ReadRef<'a>) -> Result<Layout, BinaryError> {
    let header = FileHeader64::<LE>::parse(file).map_err(|_| BinaryError::UnknownFormat)?;
    header.endian().map_err(|_| BinaryError::UnknownFormat)?;
    let sections = header.section_headers(LE, file).map_err(|_| BinaryError::Corrupt)?;
    let find_section = |name: &&[u8]| {
        let names = sections.get(header.shstrndx(LE, file).ok()? as usize)?.sh_offset(LE);
        let has_name = |section: &&SectionHeader64<LE>| {
            let start = names.saturating_add(section.sh_name(LE).into());
            file.read_bytes_at(start, name.len() as u64) == Ok(name)
        };
        sections.iter().find(has_name)?.file_range(LE)
    };
    let section = ELF_SECTIONS.iter().find_map(find_section);
    Ok(Layout {
        platform: match header.e_machine(LE) {
            elf::EM_X86_64 => Some(Platform::Linux64),
            elf::EM_AARCH64 => Some(Platform::LinuxAarch64),
            _ => None,
        },
        fatbin_section: section.map(|section| check_range(file, section)).transpose()?,
        is_cubin: header.e_machine(LE) == elf::EM_CUDA,
    })
}

fn parse_pe_layout<'a>(file: impl ReadRef<'a>) -> Result<Layout, BinaryError> {
    let to_error = |_| BinaryError::UnknownFormat;
    let mut offset = ImageDosHeader::parse(file).map_err(to_error)?.nt_headers_offset().into();
    let (headers, _) = ImageNtHeaders64::parse(file, &mut offset).map_err(to_error)?;
    let is_x86 = headers.file_header().machine.get(LE) == pe::IMAGE_FILE_MACHINE_AMD64;
    let mut layout = Layout { platform: is_x86.then_some(Platform::Win64), ..Layout::default() };
    for section in headers.sections(file, offset).map_err(|_| BinaryError::Corrupt)?.iter() {
        let (start, size) = section.pe_file_range();
        let range = check_range(file, (start.into(), size.into()))?;
        // PE truncates section names to eight bytes.
        if section.raw_name() == b".nv_fatb" {
            layout.fatbin_section = Some(range);
        }
    }
    Ok(layout)
}
