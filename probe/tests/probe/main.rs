//! `cudafit probe` on fake machines: directories of files, with fake driver libraries.
#![cfg(target_os = "linux")]

mod command;
mod driver;
mod machine;
mod software;
