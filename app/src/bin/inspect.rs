//! The module that reads binaries, in a worker.

use cudafit_app::page;
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
pub fn handle(message: JsValue) -> Result<(), JsValue> {
    cudafit_app::inspect::worker::handle(message)
}

fn main() {
    page::log_panics();
}
