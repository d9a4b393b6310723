//! NVIDIA's GPUs, and their lookup by the names that people and tools use.

mod forms;
mod matching;
mod suggest;
mod table;
mod words;

pub use table::Architecture;
pub(super) use table::GpuTables;

use super::Catalog;
use crate::types::{
    ComputeCapability, CudaVersion, DriverVersion, Gpu, GpuError, InputError, ParseError, Target,
    text::excerpt,
};

/// Long enough for a whole line of `lspci -nn`.
const MAX_NAME_LENGTH: usize = 256;
const SUGGESTION_COUNT: usize = 5;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ResolvedGpu {
    Nvidia(Gpu),
    /// Another vendor's GPU, with the vendor's name.
    OtherVendor(&'static str),
}

/// Splits `B200 on 570`, a GPU of a cluster with the driver of its own nodes.
pub fn split_node_driver(text: &str) -> (&str, Option<DriverVersion>) {
    let split = text.rsplit_once(" on ");
    split
        .and_then(|(name, driver)| Some((name, Some(driver.parse().ok()?))))
        .unwrap_or((text, None))
}

/// Returns `text` in lowercase, with single spaces.
fn normalize_name(text: &str) -> String {
    let prefix: String = text.chars().take(MAX_NAME_LENGTH).collect();
    prefix.to_ascii_lowercase().split_whitespace().collect::<Vec<_>>().join(" ")
}

impl Catalog {
    /// Oldest first.
    pub fn architectures(&self) -> &[Architecture] {
        &self.base.gpus.architectures
    }

    pub fn find_architecture(&self, capability: ComputeCapability) -> Option<&Architecture> {
        self.base.gpus.find_architecture(capability)
    }

    pub fn is_jetson(&self, capability: ComputeCapability) -> bool {
        self.base.gpus.is_jetson(capability)
    }

    /// Returns the GPUs of `capability`, by name.
    pub fn list_gpus(&self, capability: ComputeCapability) -> impl Iterator<Item = Gpu> {
        let tables = &self.base.gpus;
        let entries = tables.entries.iter().filter(move |entry| entry.capability == capability);
        entries.map(|entry| tables.to_gpu(entry))
    }

    /// Returns a GPU of which only the compute capability is known.
    pub fn get_gpu_of_capability(&self, capability: ComputeCapability) -> Gpu {
        self.base.gpus.get_unnamed_gpu(capability)
    }

    /// Returns the GPU that a driver reported. `capability` is trusted, and `name` counts only if
    /// the catalog has it at that capability.
    pub fn get_reported_gpu(&self, name: &str, capability: ComputeCapability) -> Gpu {
        let tables = &self.base.gpus;
        let mut matches = tables.find_candidates(forms::strip_tool_text(&normalize_name(name)));
        matches.retain(|entry| entry.capability == capability);
        tables.merge_candidates(&matches).unwrap_or_else(|| tables.get_unnamed_gpu(capability))
    }

    /// Returns the GPU with the id `device` under NVIDIA's vendor id 10de.
    pub fn find_gpu_by_pci_id(&self, device: u16) -> Option<Gpu> {
        let tables = &self.base.gpus;
        let matches: Vec<_> =
            tables.entries.iter().filter(|it| it.pci_ids.contains(&device)).collect();
        tables.merge_candidates(&matches)
    }

    /// Returns the GPUs whose words start with those of `text`, most likely first.
    pub fn search_gpus(&self, text: &str, limit: usize) -> Vec<Gpu> {
        self.base.gpus.search(text, limit)
    }

    /// Returns a value of the `gpu` field that resolves to `capability`.
    pub fn format_capability(&self, capability: ComputeCapability) -> String {
        match self.find_architecture(capability) {
            Some(_) => capability.to_string(),
            None => Target::cubin(capability).to_string(),
        }
    }

    /// Finds the GPU for a name, a PCI id or a compute capability. If none matches, or the matches
    /// differ in capability, the error lists the choices.
    pub fn resolve_gpu(&self, text: &str) -> Result<ResolvedGpu, InputError> {
        let (text, _) = split_node_driver(text);
        if text.len() > MAX_NAME_LENGTH {
            let cause = ParseError::Expected("a name of at most 256 characters");
            return Err(InputError::from_syntax("gpu", text, cause));
        }
        let line = normalize_name(text);
        if let Some(gpu) = forms::parse_pci_id(&line).and_then(|id| self.find_gpu_by_pci_id(id)) {
            return Ok(ResolvedGpu::Nvidia(gpu));
        }
        if let Some(vendor) = forms::find_other_vendor(&line) {
            return Ok(ResolvedGpu::OtherVendor(vendor));
        }
        let name = forms::strip_gpu_count(forms::strip_tool_text(&line));
        let gpu = match (forms::parse_labelled_capability(name), forms::parse_capability(name)) {
            (Some(capability), _) => self.get_gpu_of_capability(capability),
            (None, Some(capability)) => self.resolve_bare_number(text, capability)?,
            (None, None) => self.resolve_name(text, name)?,
        };
        Ok(ResolvedGpu::Nvidia(gpu))
    }

    /// A bare number must be a known compute capability, since any other is more often a typing
    /// error or a CUDA version.
    fn resolve_bare_number(
        &self,
        text: &str,
        capability: ComputeCapability,
    ) -> Result<Gpu, InputError> {
        if self.find_architecture(capability).is_some() {
            return Ok(self.get_gpu_of_capability(capability));
        }
        let known = self.architectures();
        let next = known.partition_point(|architecture| architecture.capability < capability);
        let cuda = CudaVersion::new(capability.major, capability.minor);
        let is_cuda_version = self.branches().iter().any(|branch| branch.max_cuda == cuda);
        let neighbours = known.get(next.saturating_sub(1)..=next).unwrap_or_default();
        let choices = (is_cuda_version.then(|| format!("CUDA Version: {cuda}")).into_iter())
            .chain(neighbours.iter().map(|neighbour| neighbour.capability.to_string()));
        let is_newer_than_catalog = next == known.len();
        let error =
            GpuError::UnknownCapability { capability, is_cuda_version, is_newer_than_catalog };
        Err(InputError::new("gpu", text, error).with_choices(choices))
    }

    fn resolve_name(&self, text: &str, name: &str) -> Result<Gpu, InputError> {
        let tables = &self.base.gpus;
        let matches = tables.find_candidates(name);
        tables.merge_candidates(&matches).ok_or_else(|| {
            let shown = excerpt(text.trim());
            let (error, choices) = match matches.is_empty() {
                true => {
                    (GpuError::UnknownName(shown), tables.suggest_names(name, SUGGESTION_COUNT))
                }
                false => (GpuError::AmbiguousName(shown), tables.list_one_per_capability(&matches)),
            };
            InputError::new("gpu", text, error).with_choices(choices)
        })
    }
}
