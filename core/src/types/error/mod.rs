//! Errors in users' input.

use std::fmt;

use serde::{Serialize, Serializer, ser::SerializeStruct};
use thiserror::Error;

use super::{ComputeCapability, CudaVersion, DriverVersion, Platform, Target, text::excerpt};

mod binary;
mod file;
mod lookup;
mod paste;
mod profile;
mod report;
mod setup;

pub use binary::BinaryError;
pub use file::FileError;
pub use lookup::LookupError;
pub use paste::PasteError;
pub use profile::{InvalidProfile, ProfileError};
pub use report::ReportError;
pub use setup::SetupError;

/// Text that does not have the syntax of a value.
#[derive(Clone, Copy, Debug, Error, PartialEq, Eq)]
pub enum ParseError {
    #[error("expected {0}")]
    Expected(&'static str),
    /// `offset` counts bytes from the start of the text.
    #[error("expected {expected} at character {}", offset + 1)]
    ExpectedAt { expected: &'static str, offset: usize },
}

impl ParseError {
    /// Returns the error for a text in which the parsed part starts at `start`.
    pub(super) fn shift(self, start: usize) -> Self {
        match self {
            Self::ExpectedAt { expected, offset } => {
                Self::ExpectedAt { expected, offset: start + offset }
            }
            other => other,
        }
    }
}

/// Input that cannot be used, with the field that holds it.
#[derive(Clone, Debug, Error, PartialEq, Eq)]
pub struct InputError {
    /// The name of the flag or URL parameter.
    pub field: &'static str,
    /// The invalid value as it was given. Empty if no single value is at fault.
    pub value: String,
    pub kind: Box<InputErrorKind>,
    /// Values that can replace it, most likely first.
    pub choices: Vec<String>,
}

#[derive(Clone, Debug, Error, PartialEq, Eq)]
pub enum InputErrorKind {
    #[error("Cannot read {field} “{text}”: {cause}.")]
    Syntax { field: &'static str, text: String, cause: ParseError },
    #[error("Give at most {limit} {noun}.")]
    TooMany { limit: usize, noun: &'static str },
    #[error(transparent)]
    Gpu(#[from] GpuError),
    #[error(transparent)]
    Machine(#[from] MachineError),
    #[error(transparent)]
    Request(#[from] RequestError),
    #[error(transparent)]
    Profile(#[from] ProfileError),
    #[error(transparent)]
    Setup(#[from] SetupError),
    #[error(transparent)]
    File(#[from] FileError),
    #[error(transparent)]
    Lookup(#[from] LookupError),
}

const GPU_FORMS: &str = "Give its full name, its capability (8.6) or its PCI id (10de:2204).";

/// A value that does not identify one GPU.
#[derive(Clone, Debug, Error, PartialEq, Eq)]
pub enum GpuError {
    #[error("“{0}” is not a GPU in the catalog. {GPU_FORMS}")]
    UnknownName(String),
    #[error("“{0}” matches GPUs of different compute capabilities. {GPU_FORMS}")]
    AmbiguousName(String),
    #[error(fmt = format_unknown_capability)]
    UnknownCapability {
        capability: ComputeCapability,
        is_cuda_version: bool,
        is_newer_than_catalog: bool,
    },
}

fn format_unknown_capability(
    capability: &ComputeCapability,
    is_cuda_version: &bool,
    is_newer_than_catalog: &bool,
    f: &mut fmt::Formatter,
) -> fmt::Result {
    write!(f, "No GPU in the catalog has compute capability {capability}.")?;
    if *is_cuda_version {
        write!(f, " If this is the CUDA version in nvidia-smi, give the GPU's name here instead.")?;
    }
    if *is_newer_than_catalog {
        let target = Target::cubin(*capability);
        write!(f, " For a GPU that is newer than the catalog, write {target}.")?;
    }
    Ok(())
}

/// A machine field that is of the wrong kind, or contradicts another.
#[derive(Clone, Debug, Error, PartialEq, Eq)]
pub enum MachineError {
    #[error("{cuda} is a CUDA version, not a driver. Driver {branch} shows it in nvidia-smi.")]
    CudaVersionAsDriver { cuda: CudaVersion, branch: u16 },
    #[error("“{0}” is not a Python version such as 3.12.")]
    UnknownPython(String),
    #[error(
        "The system given is {}, but {driver} is a Windows driver, which WSL 2 also uses.",
        platform.title()
    )]
    WindowsDriverOnLinux { driver: DriverVersion, platform: Platform },
    #[error(
        "The system given is {}, but {driver} is a Linux driver. Give the “Driver Version” of nvidia-smi, such as 581.29.",
        platform.title()
    )]
    LinuxDriverOnWindows { driver: DriverVersion, platform: Platform },
    #[error(
        "The driver and its CUDA version disagree: driver {driver} supports up to CUDA {supported}, not {given}. Give both from the header of nvidia-smi, or give only one.{}",
        if given > supported { format!(" If a cuda-compat package is in use, set compat to {given}.") } else { String::new() }
    )]
    DriverCudaMismatch { driver: DriverVersion, supported: CudaVersion, given: CudaVersion },
}

/// A request for packages that cannot be answered.
#[derive(Clone, Debug, Error, PartialEq, Eq)]
pub enum RequestError {
    #[error("The catalog has no framework “{0}”.")]
    UnknownFramework(String),
    #[error(
        "{name} has its own version numbers. Ask for {framework}: its plan installs the matching {name}."
    )]
    Companion { name: String, framework: String },
    #[error("{0} is given twice, and one environment holds one version of it.")]
    Duplicate(String),
    #[error("Cannot read from “{text}”: expected {known}.")]
    UnknownChannel { text: String, known: String },
    #[error("Name a framework or a toolkit to check.")]
    NothingToCheck,
}

impl InputError {
    pub fn new(field: &'static str, value: &str, kind: impl Into<InputErrorKind>) -> Self {
        Self { field, value: value.into(), kind: Box::new(kind.into()), choices: Vec::new() }
    }

    /// The error for a `value` of `field` that does not parse.
    pub fn from_syntax(field: &'static str, value: &str, cause: ParseError) -> Self {
        Self::new(field, value, InputErrorKind::Syntax { field, text: excerpt(value), cause })
    }

    /// The error for more than `limit` values of `field`. `noun` is their plural.
    pub fn from_limit(field: &'static str, limit: usize, noun: &'static str) -> Self {
        Self::new(field, "", InputErrorKind::TooMany { limit, noun })
    }

    pub fn with_choices<T: ToString>(self, choices: impl IntoIterator<Item = T>) -> Self {
        Self { choices: choices.into_iter().map(|choice| choice.to_string()).collect(), ..self }
    }

    /// The message without the choices.
    pub fn message(&self) -> String {
        self.kind.to_string()
    }
}

impl fmt::Display for InputError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.kind.fmt(f)?;
        if !self.choices.is_empty() {
            f.write_str(" Did you mean:")?;
        }
        self.choices.iter().try_for_each(|choice| write!(f, "\n  {choice}"))
    }
}

impl Serialize for InputError {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut object = serializer.serialize_struct("InputError", 4)?;
        object.serialize_field("field", self.field)?;
        object.serialize_field("value", &self.value)?;
        object.serialize_field("message", &self.message())?;
        object.serialize_field("choices", &self.choices)?;
        object.end()
    }
}
