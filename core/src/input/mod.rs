//! Parses what users give, and merges it into a [`Machine`] and an [`InstallRequest`].

pub mod binary;

pub mod form;

pub mod paste;

pub mod report;

mod merge;

pub use merge::Inputs;

mod machine;
mod query;
mod redact;
mod request;
pub mod setup;
pub mod site;

pub use machine::{
    DriverSystem, MAX_GPUS, Machine, SiteConstraints, UnsupportedReason, get_driver_system,
};
pub use query::Query;
pub use request::{InstallRequest, PackageRequest, find_requested_framework};
