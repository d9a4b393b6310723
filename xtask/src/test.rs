//! Runs the linters and tests.

use std::{env, path::Path, process::Command};

use anyhow::{Context, Result};

use crate::{
    serve::{BASE_PATH, StaticServer},
    site,
    support::{build_executable, create_cargo_command, run_command},
    tools::{self, FISH, MKDOCS, POWERSHELL, SHELLCHECK, SPHINX, Tool, WASM_TARGET, ZSH},
};

/// The programs that the `#[ignore]` tests need. Each such test has `with_PROGRAM` in its name.
const SHELL_TOOLS: [Tool; 4] = [SHELLCHECK, ZSH, FISH, POWERSHELL];

#[derive(clap::Args, Default)]
pub struct Args {
    /// Run only this suite
    suite: Option<Suite>,
    #[command(flatten)]
    build: site::Args,
    /// Run the browser tests on the existing dist/
    #[arg(long)]
    no_build: bool,
    /// Arguments for Playwright, such as the name of a test file
    #[arg(last = true)]
    playwright_arguments: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Suite {
    /// rustfmt, clippy, eslint and tsc
    Lint,
    /// The Rust tests, including data validation
    Rust,
    /// A build of the site, and the browser tests
    Browser,
}

pub fn run(args: Args) -> Result<()> {
    let is_selected = |suite| args.suite.is_none_or(|selected| selected == suite);
    if is_selected(Suite::Lint) {
        run_linters()?;
    }
    if is_selected(Suite::Rust) {
        run_rust_tests()?;
    }
    if is_selected(Suite::Browser) {
        run_browser_tests(&args)?;
    }
    Ok(())
}

fn run_linters() -> Result<()> {
    tools::ensure_wasm_target()?;
    run_step("rustfmt", &mut create_cargo_command(&["fmt", "--all", "--check"]))?;
    for (name, targets) in [
        ("clippy", ["--all-targets"].as_slice()),
        ("clippy for wasm", &["--package", "cudafit-app", "--target", WASM_TARGET]),
    ] {
        let mut clippy = create_cargo_command(&["clippy", "--locked"]);
        run_step(name, clippy.args(targets).args(["--", "-D", "warnings"]))?;
    }
    run_step("eslint", tools::create_npm_command("eslint")?.arg("--max-warnings=0"))?;
    run_step("tsc", &mut tools::create_npm_command("tsc")?)
}

/// Includes the `#[ignore]` tests, except those whose program cannot be installed.
fn run_rust_tests() -> Result<()> {
    let mut cargo = create_cargo_command(&["test", "--locked", "--", "--include-ignored"]);
    let mut search_path: Vec<_> =
        env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect();
    let mut skip_messages = Vec::new();
    for tool in SHELL_TOOLS {
        match tool.ensure_installed() {
            // Appended, so that other executables in the tool's prefix do not shadow the system's.
            Ok(path) => search_path.extend(path.parent().map(Path::to_owned)),
            Err(error) => {
                cargo.args(["--skip", &format!("with_{}", tool.program)]);
                skip_messages
                    .push(format!("SKIPPED the tests that need {}: {error:#}", tool.program));
            }
        }
    }
    run_step("Rust tests", cargo.env("PATH", env::join_paths(search_path)?))?;
    for message in skip_messages {
        eprintln!("{message}");
    }
    Ok(())
}

fn run_browser_tests(args: &Args) -> Result<()> {
    let chromium = tools::find_chromium()?;
    if !args.no_build {
        site::run(args.build)?;
    }
    let start_server =
        |directory, base_path| StaticServer { directory, base_path, gzip: false }.start(0);
    let mut playwright = tools::create_npm_command("playwright")?;
    playwright.arg("test").args(&args.playwright_arguments);
    playwright.env("CUDAFIT_SITE", start_server(site::get_output_directory(), BASE_PATH)?);
    playwright.env("CUDAFIT_SITE_AT_ROOT", start_server(site::get_output_directory(), "/")?);
    // A second origin. Tests write host pages that embed the site into this directory.
    let host_directory = tempfile::tempdir()?;
    playwright.env("CUDAFIT_HOST_PAGE_DIRECTORY", host_directory.path());
    playwright.env("CUDAFIT_HOST_PAGE_URL", start_server(host_directory.path().into(), "/")?);
    // Tests compare the page's results with the binary's.
    playwright.env("CUDAFIT_BINARY", build_executable(&["--bin", "cudafit"])?);
    playwright.env("CUDAFIT_MKDOCS", MKDOCS.ensure_installed()?);
    playwright.env("CUDAFIT_SPHINX", SPHINX.ensure_installed()?);
    playwright.envs(args.build.debug.then_some(("CUDAFIT_DEBUG", "1")));
    playwright.envs(chromium.map(|path| ("CUDAFIT_BROWSER", path)));
    run_step("browser tests", &mut playwright)
}

fn run_step(name: &str, command: &mut Command) -> Result<()> {
    eprintln!("== {name}");
    run_command(command).with_context(|| format!("{name} failed"))
}
