//! The platform, glibc, Python, compilers and variables, from whichever tool prints them.

use super::{
    report_builder::{GENERIC_SOURCE, ReportBuilder, set_if_absent},
    text::{Span, Text},
};
use crate::{
    catalog::Catalog,
    types::{GlibcVersion, Platform, PythonVersion},
};

/// Markers in `platform.platform()`, `uname` and paths. In order of precedence.
const PLATFORM_MARKERS: [(&str, Platform); 16] = [
    ("-microsoft-standard", Platform::Wsl),
    ("/usr/lib/wsl/", Platform::Wsl),
    ("-aarch64-with-", Platform::LinuxAarch64),
    ("machine='aarch64'", Platform::LinuxAarch64),
    ("/aarch64-linux-gnu/", Platform::LinuxAarch64),
    ("eabi: aarch64", Platform::LinuxAarch64),
    ("-x86_64-with-", Platform::Linux64),
    ("system='linux'", Platform::Linux64),
    ("system='windows'", Platform::Win64),
    ("os: microsoft windows", Platform::Win64),
    (": windows-1", Platform::Win64),
    ("\\site-packages\\", Platform::Win64),
    ("[msc v.", Platform::Win64),
    ("os: macos", Platform::MacOs),
    ("platform: macos", Platform::MacOs),
    ("system='darwin'", Platform::MacOs),
];

const VARIABLES: [&str; 4] =
    ["CUDA_HOME", "LD_LIBRARY_PATH", "CUDA_VISIBLE_DEVICES", "CONDA_OVERRIDE_CUDA"];

pub(super) fn read(_: &Catalog, text: &Text, builder: &mut ReportBuilder) {
    let all = text.all();
    let marker = PLATFORM_MARKERS.iter().find(|(marker, _)| all.contains(marker));
    builder.set_platform(marker.map(|(_, platform)| *platform), GENERIC_SOURCE);
    let report = &mut builder.report;
    set_if_absent(&mut report.system.glibc, find_glibc(text), GENERIC_SOURCE);
    set_if_absent(&mut report.system.l4t, find_l4t(all), "/etc/nv_tegra_release");
    set_if_absent(&mut report.environment.python, find_python(text), GENERIC_SOURCE);
    set_if_absent(&mut report.compilers.gcc, text.lines().find_map(parse_gcc), GENERIC_SOURCE);
    let msvc = all.find_after("c/c++ optimizing compiler version").next().map(Span::leading_digits);
    set_if_absent(
        &mut report.compilers.msvc,
        msvc.filter(|it| it.contains('.')).map(Into::into),
        "cl",
    );
    // As `env` prints them. A line that sets one for a command says nothing of the shell's own.
    for (name, value) in text.lines().filter_map(|line| line.text.split_once('=')) {
        if VARIABLES.contains(&name) && !value.contains([' ', '$']) {
            report.variables.insert(name.into(), value.trim_matches('"').into());
        }
    }
}

fn find_glibc(text: &Text) -> Option<GlibcVersion> {
    /// Python before 3.8 prints the oldest symbol version that it uses instead.
    const MIN_GLIBC: GlibcVersion = GlibcVersion::new(2, 12);
    let ldd = text
        .lines()
        .find(|line| line.lowercase.starts_with("ldd ("))
        .and_then(find_version_after_parentheses);
    let all = text.all();
    let labelled =
        all.parse_number_after("libc version: glibc-").or(all.parse_number_after("-with-glibc"));
    ldd.and_then(Span::parse_number).or(labelled).filter(|glibc| *glibc >= MIN_GLIBC)
}

/// `# R36 (release), REVISION: 4.3` is 36.4.3.
fn find_l4t(all: Span) -> Option<String> {
    const LABEL: &str = " (release), revision:";
    let (_, major) = all.lowercase[..all.lowercase.find(LABEL)?].rsplit_once('r')?;
    Some(format!(
        "{}.{}",
        major.parse::<u16>().ok()?,
        all.find_after(LABEL).next()?.leading_digits()
    ))
}

fn find_python(text: &Text) -> Option<PythonVersion> {
    let parse_line = |line: Span| {
        let line = line.find_after("python").next().filter(|_| starts_with_python(line))?;
        let value =
            line.find_after("version").next().filter(|_| line.lowercase.starts_with("version"));
        // `conda info` gives the Python of conda itself, as 3.10.9.final.0.
        Some(value.unwrap_or(line)).filter(|value| !value.contains(".final."))?.parse_number()
    };
    text.lines().find_map(parse_line).filter(|python: &PythonVersion| python.major == 3)
}

fn starts_with_python(line: Span) -> bool {
    line.lowercase.trim_start_matches(['-', '*', ' ']).starts_with("python")
}

/// `gcc (Ubuntu 11.4.0-1ubuntu1) 11.4.0`, and collect_env's copy of it. The driver's version file
/// names the compiler of the kernel, in another format.
fn parse_gcc(line: Span) -> Option<String> {
    let is_banner =
        ["gcc (", "g++ (", "gcc version: ("].iter().any(|it| line.lowercase.starts_with(it));
    let version = find_version_after_parentheses(line).filter(|_| is_banner)?.leading_digits();
    version.contains('.').then(|| version.into())
}

fn find_version_after_parentheses(line: Span) -> Option<Span> {
    line.find_after(") ").find(|rest| !rest.leading_digits().is_empty())
}
