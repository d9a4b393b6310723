//! Guards for version ranges, evaluated by the C preprocessor.
#![cfg(unix)]

mod common;

use std::{collections::BTreeSet, fs, process::Command};

use common::get_catalog;
use cudafit_core::{
    api::releases::{self, Guard},
    catalog::releases::Component,
    input::Query,
};
use pep440_rs::{Version, VersionSpecifiers};
use rstest::rstest;

fn get_guard(lookup: &str) -> Option<Guard> {
    let mut query = Query::parse("guard=1");
    query.push("lookup", lookup);
    releases::query_releases(get_catalog(), &query).ok()?.guards.pop()
}

/// The `#define` lines of the component's header at `version`.
fn format_header(component: &Component, version: &Version) -> String {
    let parts = version.release();
    let definitions: Vec<(&str, u64)> = match component.macros[0].contains('/') {
        true => vec![(&component.combined_macro, parts[0] * 1000 + parts[1] * 10)],
        false => component
            .macros
            .iter()
            .map(String::as_str)
            .zip(parts.iter().copied().chain([0]))
            .collect(),
    };
    (definitions.iter())
        .map(|(name, value)| format!("#undef {name}\n#define {name} {value}\n"))
        .collect()
}

/// The (version index, guard index) pairs for which `cc -E` finds the guard true.
fn preprocess_guards(
    component: &Component,
    versions: &[Version],
    guards: &[&Guard],
) -> BTreeSet<(usize, usize)> {
    let mut source = String::new();
    for (version_index, version) in versions.iter().enumerate() {
        source += &format_header(component, version);
        for (guard_index, guard) in guards.iter().enumerate() {
            let (_, code) = guard.code.split_once('\n').unwrap();
            source += &code.replace("#endif", &format!("{version_index} {guard_index}\n#endif\n"));
        }
    }
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("guards.c");
    fs::write(&path, source).unwrap();
    let output = Command::new("cc").args(["-E", "-P", "-Wundef", "-Werror"]).arg(path).output();
    let output = output.unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let printed = String::from_utf8(output.stdout).unwrap();
    let pairs = printed.lines().filter_map(|line| line.split_once(' '));
    pairs.map(|(version, guard)| (version.parse().unwrap(), guard.parse().unwrap())).collect()
}

#[test]
fn every_operator_agrees_with_pep_440_for_every_library() {
    let tables = get_catalog().release_tables();
    for component in tables.components.iter().filter(|it| !it.macros.is_empty()) {
        let versions: Vec<Version> = tables.list_versions(component).into_iter().cloned().collect();
        let mut cases = Vec::new();
        for (full, later) in versions.iter().zip(&versions[5..]).step_by(6) {
            let minor = Version::new(&full.release()[..2]);
            let mut ranges = vec![format!("=={minor}.*"), format!("!={minor}.*")];
            for bound in [full, &minor] {
                ranges.extend(["<", "<=", ">", ">=", "!=", "~="].map(|it| format!("{it}{bound}")));
                ranges.extend([format!(">={bound},<{later}"), format!(">{bound},<={later}")]);
            }
            for range in ranges {
                let specifiers: VersionSpecifiers = range.parse().unwrap();
                if versions.iter().any(|version| specifiers.contains(version)) {
                    let lookup = format!("{}{range}", component.id);
                    cases.push((get_guard(&lookup).expect(&lookup), specifiers, lookup));
                }
            }
        }
        assert!(cases.len() > 30, "{}", component.id);
        let guards: Vec<_> = cases.iter().map(|(guard, ..)| guard).collect();
        let passed = preprocess_guards(component, &versions, &guards);
        for (guard_index, (guard, specifiers, lookup)) in cases.iter().enumerate() {
            // Only cudart's macros omit parts of the version.
            assert!(guard.also_passes.is_empty() || component.id == "cudart", "{lookup}");
            for (version_index, version) in versions.iter().enumerate() {
                let expected = specifiers.contains(version) || guard.also_passes.contains(version);
                let actual = passed.contains(&(version_index, guard_index));
                assert_eq!(actual, expected, "{lookup} with {version}: {}", guard.condition);
            }
        }
    }
}

#[test]
fn bound_applies_to_versions_outside_the_catalog() {
    let cublas =
        get_catalog().release_tables().components.iter().find(|it| it.id == "cublas").unwrap();
    let versions = ["12.3.9.9", "12.4.0.0", "98.9.9.9", "99.0.0.0"].map(|it| it.parse().unwrap());
    let guard = get_guard("cublas>=12.4,<99").unwrap();
    assert_eq!(preprocess_guards(cublas, &versions, &[&guard]), [(1, 0), (2, 0)].into());
}

#[rstest]
#[case("cusparse<11.6", "cuSPARSE before 11.6")]
#[case("cusparse<=11.6.0.120", "cuSPARSE 11.6.0.120 or earlier")]
#[case("cublas>12.4.5.8", "cuBLAS after 12.4.5.8")]
#[case("cublas>=12.4,<13", "cuBLAS 12.4 or later, but before 13")]
#[case("cublas!=12.4.*", "cuBLAS before 12.4; or 12.5 or later")]
fn title_states_every_bound(#[case] lookup: &str, #[case] expected: &str) {
    assert_eq!(get_guard(lookup).unwrap().title, expected);
}

#[test]
fn version_with_the_same_macros_is_named_in_a_note() {
    let notes = get_guard("cudart<12.4.127").unwrap().notes;
    let notes: String = notes.iter().map(ToString::to_string).collect();
    assert!(notes.contains("also true for cudart 12.4.127,"), "{notes}");
    assert!(get_guard("cudart>12.4.127").unwrap().also_passes.is_empty());
}

#[test]
fn range_of_toolkit_releases_has_no_guard() {
    assert_eq!(
        releases::select_releases(get_catalog(), ">=12.4.1,<12.5").unwrap().releases.len(),
        1
    );
    assert_eq!(get_guard(">=12.4.1,<12.5"), None);
}
