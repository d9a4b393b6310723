//! The tables of architectures by compute capability, and of GPUs by name.

use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

use super::words::split_words;
use crate::{
    catalog::source::{Located, TableReader, UnusedCell, ensure, parse_flag, parse_list},
    types::{ComputeCapability, DriverVersion, Gpu, GpuClass},
};

/// One compute capability.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Architecture {
    pub capability: ComputeCapability,
    /// Shared by several capabilities: 8.0, 8.6 and 8.7 are all Ampere.
    #[serde(rename = "architecture")]
    pub name: String,
    #[serde(deserialize_with = "parse_list")]
    pub chips: Vec<String>,
    /// Only Tegra chips, such as a Jetson's, have it.
    #[serde(rename = "tegra", deserialize_with = "parse_flag")]
    pub is_tegra: bool,
    pub source: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct GpuRow {
    name: String,
    chip: String,
    class: GpuClass,
    #[serde(default, deserialize_with = "parse_flag")]
    arm_host: bool,
    #[serde(default, deserialize_with = "parse_list")]
    pci_ids: Vec<String>,
    first_listed: Option<DriverVersion>,
    #[serde(default)]
    keywords: String,
    #[serde(rename = "source")]
    _source: UnusedCell,
}

/// One name at one compute capability.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct GpuEntry {
    pub name: String,
    pub capability: ComputeCapability,
    pub class: GpuClass,
    pub arm_host: bool,
    pub first_listed: Option<DriverVersion>,
    pub pci_ids: Vec<u16>,
    chip: String,
    /// Other words that match it, such as its board's name in a vGPU profile.
    keywords: String,
    #[serde(skip)]
    words: OnceLock<Vec<String>>,
}

impl GpuEntry {
    /// The words of its name. Most lookups need those of a few rows, so they are split on demand.
    pub fn words(&self) -> &[String] {
        self.words.get_or_init(|| split_words(&self.name))
    }

    pub fn has_word(&self, word: &str) -> bool {
        // A name that lacks the word's number need not be split.
        let mut numbers = word.split(|c: char| !c.is_ascii_digit());
        let number = numbers.find(|number| !number.is_empty()).unwrap_or_default();
        let is_in_name = self.name.contains(number) && self.words().iter().any(|own| own == word);
        is_in_name || self.keywords.split_ascii_whitespace().any(|keyword| keyword == word)
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub(in crate::catalog) struct GpuTables {
    pub(super) architectures: Vec<Architecture>,
    /// By compute capability, oldest first, and then by name.
    pub(super) entries: Vec<GpuEntry>,
}

impl GpuTables {
    pub fn read(reader: &mut TableReader) -> Self {
        let architectures =
            reader.read_sorted("gpus/architectures.csv", |row: &Architecture| row.capability);
        let mut tables = Self { architectures, entries: Vec::new() };
        for Located { row, path, line } in reader.read_located("gpus/gpus.csv") {
            match tables.convert_row(row) {
                Ok(entry) => tables.entries.push(entry),
                Err(message) => reader.report(&path, line, message),
            }
        }
        tables
    }

    /// Validates `row` against the architectures and the entries so far.
    fn convert_row(&self, row: GpuRow) -> Result<GpuEntry, String> {
        let GpuRow { name, chip, class, arm_host, first_listed, keywords, .. } = row;
        let capability = self.find_chip(&chip).ok_or("gpus/architectures.csv lacks this chip")?;
        let parse_id = |id: &String| u16::from_str_radix(id, 16).ok().filter(|_| id.len() == 4);
        let pci_ids: Option<Vec<u16>> = row.pci_ids.iter().map(parse_id).collect();
        let pci_ids = pci_ids.ok_or("a PCI id is four hexadecimal digits")?;
        let words = OnceLock::new();
        let entry = GpuEntry {
            name,
            capability,
            class,
            arm_host,
            first_listed,
            pci_ids,
            chip,
            keywords,
            words,
        };
        ensure(!entry.words().is_empty(), "the name is missing")?;
        let is_class_valid = (class == GpuClass::Jetson) == self.is_jetson(capability);
        ensure(is_class_valid, "the class is jetson if and only if the chip is a Tegra")?;
        for other in &self.entries {
            if other.capability == capability {
                ensure(
                    other.words() != entry.words(),
                    "an earlier row has this name and capability",
                )?;
            } else {
                let shares_id = other.pci_ids.iter().any(|id| entry.pci_ids.contains(id));
                ensure(!shares_id, "an earlier row gives this PCI id another capability")?;
            }
        }
        Ok(entry)
    }

    pub(super) fn find_architecture(&self, capability: ComputeCapability) -> Option<&Architecture> {
        self.architectures.iter().find(|architecture| architecture.capability == capability)
    }

    pub(super) fn is_jetson(&self, capability: ComputeCapability) -> bool {
        self.find_architecture(capability).is_some_and(|architecture| architecture.is_tegra)
    }

    /// Returns the capability of a chip, which can have the suffix that lspci adds: `GA102GL`.
    pub(super) fn find_chip(&self, word: &str) -> Option<ComputeCapability> {
        const MAX_CHIP_LENGTH: usize = 5;
        let (chip, suffix) = word.split_at_checked(word.len().min(MAX_CHIP_LENGTH))?;
        let has_chip = |architecture: &&Architecture| {
            architecture.chips.iter().any(|known| known.eq_ignore_ascii_case(chip))
        };
        let architecture = self.architectures.iter().find(has_chip)?;
        suffix.bytes().all(|byte| byte.is_ascii_alphabetic()).then_some(architecture.capability)
    }

    /// Returns the name of `entry`, with its chip if NVIDIA used that name for several capabilities.
    pub(super) fn get_unique_name(&self, entry: &GpuEntry) -> String {
        let is_shared = self.entries.iter().filter(|other| other.name == entry.name).count() > 1;
        if is_shared { format!("{} ({})", entry.name, entry.chip) } else { entry.name.clone() }
    }

    pub(super) fn to_gpu(&self, entry: &GpuEntry) -> Gpu {
        let GpuEntry { capability, class, arm_host, first_listed, .. } = *entry;
        Gpu { name: self.get_unique_name(entry), capability, class, arm_host, first_listed }
    }

    pub(super) fn get_unnamed_gpu(&self, capability: ComputeCapability) -> Gpu {
        let mut known = self.entries.iter().filter(|it| it.capability == capability).peekable();
        let is_arm_only = known.peek().is_some() && known.all(|entry| entry.arm_host);
        let is_jetson = self.is_jetson(capability);
        Gpu {
            name: format!("compute capability {capability} GPU"),
            capability,
            class: if is_jetson { GpuClass::Jetson } else { GpuClass::Unknown },
            arm_host: is_arm_only || is_jetson,
            first_listed: None,
        }
    }
}
