//! The first module: the shell and the Explore view.

use cudafit_app::{
    page::{self, Host},
    shell::Shell,
};
use cudafit_core::input::Machine;
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
pub fn initialize(host: &Host, base_shard: &[u8]) -> Result<(), JsError> {
    page::provide_root_context(host, base_shard, Machine::from_query)?;
    leptos::mount::mount_to_body(Shell);
    Ok(())
}

fn main() {
    page::log_panics();
}
