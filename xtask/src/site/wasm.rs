//! Compiles the binaries of `app/` to wasm modules with JavaScript bindings.

use std::{path::Path, thread};

use anyhow::{Context, Result};
use wasm_bindgen_cli_support::Bindgen;

use super::Profile;
use crate::{
    support::{build_executable, run_command},
    tools::{self, WASM_TARGET},
};

struct Module {
    /// The name of a binary in `app/src/bin/`. The outputs are `NAME.js` and `NAME_bg.wasm`.
    name: &'static str,
    /// The arguments of `wasm-opt`, separated by spaces.
    passes: &'static str,
}

/// Slower than `-Oz` alone, and smaller after gzip, which compresses code better with little
/// inlining and with similar functions adjacent. The lowest addresses are the far end of the stack.
const FIRST_LOAD_PASSES: &str = "--low-memory-unused --one-caller-inline-max-function-size 12 \
    -Oz --flatten --rereloop -Oz --gufa -Oz -Oz --reorder-functions-by-name";

/// Every wasm module of the site.
const MODULES: &[Module] = &[
    Module { name: "explore", passes: FIRST_LOAD_PASSES },
    Module { name: "views", passes: "-Oz" },
    Module { name: "inspect", passes: "-Os" },
];

/// Writes every module of `MODULES` and its bindings to `output_directory`.
pub fn build_modules(profile: Profile, output_directory: &Path) -> Result<()> {
    tools::ensure_wasm_target()?;
    let cargo_profile = match profile {
        Profile::Debug => "dev",
        Profile::Release => "site",
    };
    let mut arguments =
        vec!["--package", "cudafit-app", "--target", WASM_TARGET, "--profile", cargo_profile];
    arguments.extend(MODULES.iter().flat_map(|module| ["--bin", module.name]));
    let executable = build_executable(&arguments)?;

    let process_module = |module: &Module| {
        let input_path = executable.with_file_name(format!("{}.wasm", module.name));
        generate_bindings(&input_path, output_directory)
            .with_context(|| format!("wasm-bindgen failed on {}", input_path.display()))?;
        match profile {
            Profile::Debug => Ok(()),
            Profile::Release => optimize_module(module, output_directory),
        }
    };
    thread::scope(|scope| {
        let workers: Vec<_> =
            MODULES.iter().map(|module| scope.spawn(move || process_module(module))).collect();
        workers.into_iter().try_for_each(|worker| worker.join().expect("a worker thread panicked"))
    })
}

fn generate_bindings(input_path: &Path, output_directory: &Path) -> Result<()> {
    Bindgen::new()
        .input_path(input_path)
        .web(true)?
        .omit_default_module_path(false)
        .generate(output_directory)
}

fn optimize_module(module: &Module, output_directory: &Path) -> Result<()> {
    let path = output_directory.join(format!("{}_bg.wasm", module.name));
    let mut wasm_opt = tools::create_npm_command("wasm-opt")?;
    run_command(wasm_opt.args(module.passes.split(' ')).arg(&path).arg("--output").arg(&path))
}
