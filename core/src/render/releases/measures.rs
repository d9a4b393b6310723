//! The kinds of size and symbol count. Figures that were obtained in different ways never share a
//! measure.

use std::ops::RangeInclusive;

use crate::{catalog::releases::FigureTable, types::text::format_size};

#[derive(Debug, PartialEq, Eq)]
pub struct Measure {
    /// Its value in the URL parameter `measure`.
    pub id: &'static str,
    pub title: &'static str,
    /// How the figures were obtained, and what they are not comparable with.
    pub caveat: &'static str,
    pub is_size: bool,
    /// `None` for the symbol counts that were measured from wheels.
    pub table: Option<FigureTable>,
    /// The CUDA majors that it covers.
    pub majors: RangeInclusive<u16>,
}

pub static MEASURES: [Measure; 6] = [
    Measure {
        id: "download",
        title: "Download size",
        caveat: "Each component's compressed archive for Linux x86-64, static libraries included, \
                 from NVIDIA's manifests.",
        is_size: true,
        table: Some(FigureTable::DownloadSizes),
        majors: 0..=u16::MAX,
    },
    Measure {
        id: "installed",
        title: "Installed size, CUDA 11 and 12",
        caveat: "Each component's directory in the unpacked Linux installer, as cusparse-versions \
                 reports it; nvcc is its one binary. These are not comparable with download sizes.",
        is_size: true,
        table: Some(FigureTable::InstalledSizes),
        majors: 11..=u16::MAX,
    },
    Measure {
        id: "installed-10",
        title: "Installed size, CUDA 10",
        caveat: "Shared libraries and binaries only, as cusparse-versions reports them. These are \
                 not comparable with the whole directories of CUDA 11 and 12.",
        is_size: true,
        table: Some(FigureTable::InstalledSizes),
        majors: 10..=10,
    },
    Measure {
        id: "measured",
        title: "Exported symbols, measured",
        caveat: "Defined dynamic symbols, as nm -D --defined-only lists them, over all shared \
                 libraries of each Linux x86-64 wheel.",
        is_size: false,
        table: None,
        majors: 0..=u16::MAX,
    },
    Measure {
        id: "reported",
        title: "Exported symbols as reported, CUDA 11 and 12",
        caveat: "These are the figures of cusparse-versions, and they are about three times too \
                 high: its script counts a library more than once. Use the measured counts.",
        is_size: false,
        table: Some(FigureTable::ReportedSymbols),
        majors: 11..=u16::MAX,
    },
    Measure {
        id: "reported-10",
        title: "Exported symbols as reported, CUDA 10",
        caveat: "These are the figures of cusparse-versions, unchecked. They are not comparable with \
                 its figures for CUDA 11 and 12, which are about three times too high.",
        is_size: false,
        table: Some(FigureTable::ReportedSymbols),
        majors: 10..=10,
    },
];

impl Measure {
    pub fn format_value(&self, value: u64) -> String {
        if self.is_size { format_size(value) } else { value.to_string() }
    }
}
