//! The site profile as it is stored. Fields may be added; none is renamed or changes its meaning.

use serde::Deserialize;

use crate::{
    input::site::Name,
    types::{CudaVersion, DriverVersion, GlibcVersion, Platform},
};

/// What an administrator says of a cluster: facts and notes, never commands.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Profile {
    pub version: u32,
    pub name: Note,
    pub source: Option<Note>,
    #[serde(default)]
    pub modules: Vec<Name>,
    pub containers: Option<Engine>,
    #[serde(default)]
    pub notes: Vec<Note>,
    /// The first is the default.
    pub partitions: Vec<Partition>,
    #[serde(default)]
    pub rules: Vec<Rule>,
    #[serde(default)]
    pub compilers: Vec<Compiler>,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Partition {
    pub name: Name,
    pub gpus: Vec<String>,
    pub driver: Option<DriverVersion>,
    pub platform: Option<Platform>,
    pub glibc: Option<GlibcVersion>,
    /// Modules that must be loaded before a toolkit's.
    #[serde(default)]
    pub load_first: Vec<Name>,
}

/// A limit that the site sets, whatever CUDA itself allows.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rule {
    /// With none, every partition.
    pub partition: Option<Name>,
    pub oldest_cuda: Option<CudaVersion>,
    pub newest_cuda: Option<CudaVersion>,
    pub reason: Note,
}

/// A module that brings host compilers.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Compiler {
    pub module: Name,
    pub kind: CompilerKind,
    pub note: Option<Note>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum CompilerKind {
    Gcc,
    /// nvc and nvc++ behind Cray's `cc` and `CC`.
    CrayNvidia,
}

/// The program that runs containers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Engine {
    Docker,
    Apptainer,
    Shifter,
}

/// Plain text on one line.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(from = "String")]
pub struct Note(String);

impl From<String> for Note {
    fn from(text: String) -> Self {
        let words = text.split(|c: char| c.is_whitespace() || c.is_control());
        Self(words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" "))
    }
}

impl std::fmt::Display for Note {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.pad(&self.0)
    }
}
