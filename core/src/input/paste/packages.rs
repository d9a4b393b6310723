//! Lists of packages: pip's list, freeze and show, uv's log, and conda's and pixi's lists.

use super::{
    report_builder::{ReportBuilder, create_package, set_if_absent},
    text::{Span, Text},
    versions::{MAX_WORD_BYTES, is_package_version},
};
use crate::{catalog::Catalog, input::report::Package};

/// The source of a package that pip or uv listed.
pub const PIP_LIST: &str = "pip list";
const CONDA_LIST: &str = "conda list";
const CUDA_PREFIXES: [&str; 3] = ["nvidia-", "cuda", "cudnn"];
/// Lines such as `Ubuntu 22.04` have the shape of a package.
const NON_PACKAGE_NAMES: [&str; 9] =
    ["cuda", "driver", "nvidia-smi", "ubuntu", "debian", "windows", "version", "release", "python"];

pub(super) fn read(catalog: &Catalog, text: &Text, builder: &mut ReportBuilder) {
    let is_removal = create_removal_filter(text);
    let packages_by_line: Vec<Vec<Package>> = (text.lines())
        .map(|line| if is_removal(line) { vec![] } else { parse_line(catalog, line) })
        .collect();
    let has_packages = |index: usize| packages_by_line.get(index).is_some_and(|it| !it.is_empty());
    for ((index, packages), line) in packages_by_line.iter().enumerate().zip(text.lines()) {
        let is_in_list =
            has_packages(index.wrapping_sub(1)) || has_packages(index + 1) || line.contains("==");
        for package in packages.iter().filter(|it| is_in_list || is_unambiguous(catalog, it)) {
            builder.add_package(package.clone());
        }
    }
    // Only uv logs an install in this way.
    let is_uv_log = text.lines().any(|line| line.text.starts_with("+ ") && line.contains("=="));
    set_if_absent(&mut builder.report.environment.manager, is_uv_log.then(|| "uv".into()), "uv");
    for package in parse_pip_show(text) {
        builder.add_package(package);
    }
}

/// Returns a predicate for the lines of `text` on which uv logs a removed package.
pub(super) fn create_removal_filter(text: &Text) -> impl Fn(Span) -> bool {
    let has_removals = text.all().contains("uninstalled ");
    move |line| has_removals && line.text.starts_with("- ")
}

/// Whether `package` counts outside a list, where a name and a number can be any text. It needs a
/// build string, or a name that starts with that of a CUDA library or a framework.
fn is_unambiguous(catalog: &Catalog, package: &Package) -> bool {
    let name = package.key();
    let framework_packages = catalog.frameworks().iter().filter_map(|it| it.packages.first());
    let mut prefixes = CUDA_PREFIXES.into_iter().chain(framework_packages.map(String::as_str));
    package.build.is_some()
        || prefixes.any(|prefix| name.starts_with(prefix))
        || catalog.find_framework(&name).is_some()
}

fn parse_line(catalog: &Catalog, line: Span) -> Vec<Package> {
    let is_marker = |word: &&str| ["[pip3]", "[pip]", "[conda]", "+", "-", "*", "~"].contains(word);
    let words: Vec<&str> = line.words().skip_while(is_marker).collect();
    let found = match words[..] {
        [first, "installed", ref rest @ ..] if first.eq_ignore_ascii_case("successfully") => {
            let pairs = rest.iter().filter_map(|word| word.rsplit_once('-'));
            Some(pairs.filter_map(|(name, version)| parse_pip_entry(name, version)).collect())
        }
        ["Requirement", "already", "satisfied:", requirement, .., version] => {
            let name = requirement.split(['=', '<', '>', '!', '~', '[']).next().unwrap_or_default();
            parse_pip_entry(name, version.trim_matches(['(', ')'])).map(|satisfied| vec![satisfied])
        }
        [url] if url.contains("://") => parse_conda_url(url).map(|it| vec![it]),
        [name, "@", url, ..] => parse_wheel_url(name, url).map(|wheel| vec![wheel]),
        [name, "==", version] => parse_pip_entry(name, version).map(|pinned| vec![pinned]),
        [name, version, build, ref rest @ ..]
            if !is_package_version(rest.first().unwrap_or(&"")) =>
        {
            parse_conda_entry(name, version, build, rest).map(|row| vec![row])
        }
        _ => None,
    };
    // A list that lost its line breaks has several pins, or several pairs.
    let parse_pins = || words.iter().map(|word| parse_pin(catalog, word)).collect();
    let parse_pairs =
        || words.chunks(2).map(|pair| parse_pip_entry(pair[0], pair.get(1)?)).collect();
    found.or_else(parse_pins).or_else(parse_pairs).unwrap_or_default()
}

fn is_package_name(word: &str) -> bool {
    word.len() <= MAX_WORD_BYTES
        && word.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && word.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
}

fn parse_pip_entry(name: &str, version: &str) -> Option<Package> {
    let is_other = NON_PACKAGE_NAMES.iter().any(|other| name.eq_ignore_ascii_case(other));
    (is_package_name(name) && is_package_version(version) && !is_other)
        .then(|| create_package(name, version, PIP_LIST))
}

/// `torch==2.8.0`, or conda's `pytorch=2.5.1=cuda126_py312`.
fn parse_pin(catalog: &Catalog, word: &str) -> Option<Package> {
    let mut parts = word.trim_end_matches(',').split('=').filter(|part| !part.is_empty());
    let (name, version) = (parts.next()?, parts.next()?);
    match parts.next() {
        // Virtual packages describe the machine.
        Some(_) if name.starts_with("__") => None,
        Some(build) => parse_conda_entry(name, version, build, &[]),
        None if word.contains("==") => parse_pip_entry(name, version),
        None => (parse_pip_entry(name, version).filter(|it| is_unambiguous(catalog, it)))
            .map(|pinned| Package { installer: Some("conda".into()), ..pinned }),
    }
}

/// `NAME @ …/NAME-VERSION-cp312-….whl`
fn parse_wheel_url(name: &str, url: &str) -> Option<Package> {
    let file = url.split(".whl").next()?.rsplit('/').next()?;
    parse_pip_entry(name, &file.split('-').nth(1)?.replace("%2B", "+"))
}

/// A line of `conda list --explicit`: `…/CHANNEL/linux-64/NAME-VERSION-BUILD.conda`.
fn parse_conda_url(url: &str) -> Option<Package> {
    let url = url.split('#').next()?;
    let mut path = url.strip_suffix(".conda").or(url.strip_suffix(".tar.bz2"))?.rsplit('/');
    let mut parts = path.next()?.rsplitn(3, '-');
    let (build, version, name) = (parts.next()?, parts.next()?, parts.next()?);
    parse_conda_entry(name, version, build, &[path.nth(1)?])
}

/// A row of `conda list` or `pixi list`. pip's has a third column too, for an editable install.
fn parse_conda_entry(name: &str, version: &str, build: &str, rest: &[&str]) -> Option<Package> {
    const ALPHABETIC_BUILDS: [&str; 7] =
        ["cpu", "cuda", "gpu", "mkl", "openblas", "main", "release"];
    let is_pip = ["pypi_0", "<pip>"].contains(&build) || rest.contains(&"pypi");
    if is_pip || build.starts_with('/') || build.contains(":\\") {
        return Some(Package { installer: Some("pip".into()), ..parse_pip_entry(name, version)? });
    }
    let is_build = build.len() <= MAX_WORD_BYTES
        && build.chars().all(|c| c.is_ascii_alphanumeric() || "_.".contains(c))
        && (build.contains(|c: char| c.is_ascii_digit() || c == '_')
            || ALPHABETIC_BUILDS.contains(&build));
    let is_conda =
        is_build && is_package_name(name) && is_package_version(version) && rest.len() < 5;
    // `conda-forge/linux-64` in a transaction. pixi has the size in this column.
    let channel =
        rest.first().and_then(|word| word.split('/').next()).filter(|it| is_package_name(it));
    is_conda.then(|| Package {
        installer: Some("conda".into()),
        build: Some(build.into()),
        channel: channel.map(Into::into),
        ..create_package(name, version, CONDA_LIST)
    })
}

/// `pip show`
fn parse_pip_show(text: &Text) -> Vec<Package> {
    let following = text.fields().skip(1);
    let pairs = text.fields().zip(following).filter(|(a, b)| (a.0, b.0) == ("name", "version"));
    pairs.filter_map(|(name, version)| parse_pip_entry(name.1.text, version.1.text)).collect()
}
