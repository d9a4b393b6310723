//! The host compilers.

use std::{
    env,
    path::{Path, PathBuf},
    process::Command,
};

use cudafit_core::input::report::{Compilers, Fact};

use super::{
    Runner,
    files::{find_programs, get_path_variable, parse_leading_version, read_text},
};

/// Returns the compiler that nvcc would use.
pub fn read_host_compiler(runner: &Runner) -> Compilers {
    if cfg!(windows) {
        return Compilers { msvc: read_msvc_version(runner), ..Compilers::default() };
    }
    let configured = (find_ccbin_flag().or_else(|| get_path_variable("NVCC_CCBIN")))
        .and_then(|path| which::which(path.join("gcc")).or_else(|_| which::which(path)).ok());
    let gcc = (configured.and_then(|program| read_version_if_gcc(runner, &program)))
        .or_else(|| read_version(runner, "gcc", &find_programs("gcc").next()?));
    Compilers { gcc, ..Compilers::default() }
}

/// Returns the last `-ccbin` that nvcc takes from its variables. conda-forge's cuda-nvcc sets one.
fn find_ccbin_flag() -> Option<PathBuf> {
    let flags = ["NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS"].map(env::var);
    let words: Vec<&str> = flags
        .iter()
        .flatten()
        .flat_map(|it| it.split([' ', '=']))
        .filter(|it| !it.is_empty())
        .collect();
    let pair = words.windows(2).rfind(|pair| matches!(pair[0], "-ccbin" | "--compiler-bindir"))?;
    Some(pair[1].into())
}

/// The name does not identify a compiler: `c++` may be clang, and `CC` any compiler.
fn read_version_if_gcc(runner: &Runner, program: &Path) -> Option<Fact<String>> {
    let mut lines = runner.spawn_process("gcc", Command::new(program).arg("--version"))?;
    let banner = lines.next()?;
    lines.find(|line| line.contains("Free Software Foundation"))?;
    Some(Fact::new(parse_banner_version(&banner)?.into(), "gcc --version"))
}

pub fn read_clang_version(runner: &Runner) -> Option<Fact<String>> {
    read_version(runner, "clang", &find_programs("clang").next()?)
}

fn read_version(runner: &Runner, name: &str, program: &Path) -> Option<Fact<String>> {
    let banner = runner.spawn_process(name, Command::new(program).arg("--version"))?.next()?;
    Some(Fact::new(parse_banner_version(&banner)?.into(), format!("{name} --version")))
}

/// Ignores text in parentheses, which holds the packager's own version.
fn parse_banner_version(banner: &str) -> Option<&str> {
    let outside_parentheses = banner.split(['(', ')']).step_by(2);
    outside_parentheses
        .flat_map(str::split_whitespace)
        .filter_map(parse_leading_version)
        .find(|it| it.contains('.'))
}

/// Returns the toolset of a developer prompt, or else the default one of the newest Visual Studio.
fn read_msvc_version(runner: &Runner) -> Option<Fact<String>> {
    if let Ok(version) = env::var("VCToolsVersion") {
        return Some(Fact::new(version, "VCToolsVersion"));
    }
    let installer =
        get_path_variable("ProgramFiles(x86)")?.join(r"Microsoft Visual Studio\Installer");
    let mut vswhere = Command::new(installer.join("vswhere.exe"));
    vswhere.args(["-latest", "-products", "*", "-property", "installationPath"]);
    vswhere.args(["-requires", "Microsoft.VisualStudio.Component.VC.Tools.x86.x64"]);
    let studio = runner.spawn_process("vswhere", &mut vswhere)?.next()?;
    let file =
        Path::new(studio.trim()).join(r"VC\Auxiliary\Build\Microsoft.VCToolsVersion.default.txt");
    Some(Fact::new(read_text(file)?, "vswhere"))
}

#[cfg(test)]
mod tests {
    use super::parse_banner_version;

    #[test]
    fn ignores_versions_in_parentheses() {
        for (banner, version) in [
            ("gcc (Ubuntu 13.3.0-6ubuntu2~24.04.1) 13.3.0", "13.3.0"),
            ("gcc (GCC) 8.5.0 20210514 (Red Hat 8.5.0-4)", "8.5.0"),
            ("x86_64-conda-linux-gnu-cc (crosstool-NG 1.24.0.133) 7.5.0", "7.5.0"),
            ("Ubuntu clang version 14.0.0-1ubuntu1.1", "14.0.0"),
        ] {
            assert_eq!(parse_banner_version(banner), Some(version));
        }
    }
}
