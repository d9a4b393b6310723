//! Errors in a query about packages or releases.

use thiserror::Error;

use crate::types::{Platform, text::format_list};

#[derive(Clone, Debug, Error, PartialEq, Eq)]
pub enum LookupError {
    #[error("Cannot compare with “{0}”. Give an installer, a framework or a version.")]
    InvalidPlanChange(String),
    #[error("There is no command to compare with. {headline}")]
    PlanWithoutCommand { headline: String },
    #[error("conda-forge has no CUDA packages for {}.", .0.title())]
    UnsupportedPlatform(Platform),
    #[error("No package graph for {platform} contains “{name}”.")]
    UnknownPackage { name: String, platform: Platform },
    #[error("The catalog has no graph of “{spec}” for {platform}.")]
    MissingGraph { spec: String, platform: Platform },
    #[error(
        "The catalog has no graph of “{spec}” for {platform}. For CUDA {major}, conda-forge's package is {package}."
    )]
    WrongToolkitPackage { spec: String, platform: Platform, major: u16, package: String },
    #[error("{spec} does not install “{name}”.")]
    PackageNotInTree { spec: String, name: String },
    #[error("No package of {graph} on {platform} is known to provide “{id}”.")]
    UnavailableNeed { id: String, graph: String, platform: Platform },
    #[error("“{0}” is not a component in the catalog.")]
    UnknownComponent(String),
    #[error("No release in the catalog matches “{0}”.")]
    NoMatchingRelease(String),
    #[error("No measured version of {} exports “{name}”.", format_list(libraries, "or"))]
    UnknownFunction { name: String, libraries: Vec<String> },
    #[error(
        "A guard needs a function, one release whose libraries are known, or a version or range of {}.",
        format_list(components, "or")
    )]
    NoGuard { components: Vec<String> },
    #[error("The glossary has no “{0}”.")]
    UnknownTerm(String),
}
