//! The cudafit site. It gathers input, calls `cudafit_core::api`, and renders the result.
//!
//! Each program in `bin/` becomes a wasm module that holds only the code that it calls: `explore`
//! is the first load, `views` loads on demand, and `inspect` runs in a worker.

pub mod catalog;
pub mod diagnose;
pub mod explore;
pub mod inputs;
pub mod inspect;
pub mod packages;
pub mod page;
pub mod releases;
pub mod setup;
pub mod shell;
pub mod ui;
pub mod url_state;
