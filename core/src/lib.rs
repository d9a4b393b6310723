//! The catalog, rules, resolver and parsers behind cudafit.
//!
//! The site and the binary gather input, call [`api`], and display what it returns. At run time
//! this crate does no I/O and uses no clock, browser or terminal.
//!
//! The modules are layers. Each imports only from those before it, in this order: [`types`],
//! [`catalog`], [`input`], [`rules`], [`resolve`], [`render`], [`api`].

pub mod api;
pub mod catalog;
pub mod input;
pub mod render;
pub mod resolve;
pub mod rules;
pub mod types;

#[cfg(test)]
mod test_support;
