//! The values that every layer shares: versions, requirements, findings and errors.

mod error;
mod finding;
mod gpu;
mod installer;
mod order;
mod platform;
mod requirement;
pub mod sentences;
mod site_rule;
mod target;
pub mod text;
pub(crate) mod text_serde;
mod version;

pub use error::*;
pub use finding::*;
pub use gpu::{Gpu, GpuClass};
pub use installer::{Ecosystem, Installer};
pub use order::sort_by_rank;
pub use platform::{Host, Platform};
pub use requirement::{Requirement, VersionPin, VersionRange};
pub use site_rule::SiteRule;
pub use target::{CodeKind, Target, TargetSuffix};
pub use version::{
    ComputeCapability, CudaPin, CudaVersion, DriverVersion, GlibcVersion, JetPackVersion,
    PackageVersion, PythonRange, PythonVersion,
};
