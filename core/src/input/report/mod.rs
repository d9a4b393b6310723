//! The report: the facts about one machine, from the probe or from pasted text.
//!
//! This is a stored format. A later release can add fields and enum values, and ignores those that
//! it does not know. It never renames or removes one, or changes what one means.

mod fields;
mod format;
mod fragment;
mod predicates;
mod read;
mod related;
mod schema;

pub use fields::machine_query;
pub use format::{
    Compilers, DriverFacts, Environment, EnvironmentKind, FIELD, FORMAT, Fact, Gpu, KernelModule,
    Launch, Library, LibraryLocation, Module, Package, Problem, ProblemKind, Report, System,
    Toolkit,
};
pub(super) use fragment::encode;
pub use fragment::from_fragment;
pub use read::{MAX_FILE_BYTES, is_report, read};
pub(super) use read::{extract, normalize_spaces};
pub use related::{LIBRARIES, PackageFilter, VARIABLES, is_related_module, is_related_package};
pub use schema::generate_schema;
