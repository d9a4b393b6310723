//! `cudafit tree`.

mod common;

use std::collections::BTreeSet;

use common::{json, run};
use rstest::rstest;
use serde_json::Value;

fn list_packages(answer: &Value) -> impl Iterator<Item = &Value> {
    answer["packages"].as_array().unwrap().iter()
}

fn list_names(answer: &Value) -> BTreeSet<&str> {
    list_packages(answer).map(|package| package["name"].as_str().unwrap()).collect()
}

#[test]
fn json_lists_every_dependency_and_their_total_size() {
    let answer = json("tree cuda-toolkit=12.6");
    let root = &answer["packages"][0];
    assert_eq!((&root["name"], &root["version"]), (&"cuda-toolkit".into(), &"12.6.3".into()));
    let sum: u64 = list_packages(&answer).map(|package| package["size"].as_u64().unwrap()).sum();
    assert_eq!(answer["size"], sum);
    let dependencies =
        list_packages(&answer).flat_map(|package| package["depends"].as_array().unwrap());
    let dependencies = dependencies.map(|name| name.as_str().unwrap()).chain(["cuda-toolkit"]);
    assert_eq!(dependencies.collect::<BTreeSet<_>>(), list_names(&answer));
}

#[test]
fn text_has_one_line_for_each_package() {
    let text = run("tree cuda-toolkit=12.9.1").stdout;
    let child_count = text.lines().filter(|line| line.contains("─ ")).count();
    assert_eq!(child_count + 1, list_names(&json("tree cuda-toolkit=12.9.1")).len());
    assert!(text.contains("libgcc "));
    assert!(!run("tree cuda-toolkit=12.9.1 --hide-system").stdout.contains("libgcc "));
}

#[rstest]
#[case("tree cuda-toolkit=13.0")]
#[case("tree cuda=12.6.0 --platform windows")]
fn unknown_size_is_null_and_the_text_says_incomplete(#[case] arguments: &str) {
    let answer = json(arguments);
    let is_complete = list_packages(&answer).all(|package| package["size"].is_u64());
    assert_eq!(answer["size"].is_null(), !is_complete);
    assert_eq!(run(arguments).stdout.contains("Incomplete"), !is_complete);
}

#[test]
fn needed_by_lists_transitive_dependents() {
    let answer = json("tree cuda-runtime=12.4.1 --needed-by libcusparse");
    assert_eq!(
        list_names(&answer),
        ["cuda-libraries", "cuda-runtime", "libcusolver", "libcusparse"].into()
    );
}

#[test]
fn against_lists_added_packages() {
    let answer = json("tree cuda-libraries=12.4.1 --against 12.2.2 --hide-system");
    assert_eq!(answer["added"][0]["name"], "libnvfatbin");
}

#[test]
fn only_gives_a_command_with_pinned_versions() {
    let answer = json("tree 12.4.1 --only nvcc,cufft");
    assert!(
        answer["command"].as_str().unwrap().ends_with("cuda-nvcc=12.4.131 libcufft-dev=11.2.1.3")
    );
}

#[rstest]
#[case("tree cuda-tookit=12.9", "cuda-toolkit=12.9")]
#[case("tree cuda-toolkit=11.8", "cudatoolkit=11.8.0")]
#[case("tree cuda-toolkit=12.9.1 --needed-by cublas", "libcublas")]
#[case("tree cuda-toolkit=12.9.1 --needed-by ''", "does not install")]
#[case("tree cuda-toolkit=12.9.1 --platform solaris", "linux-64")]
#[case("tree cuda-toolkit=12.9.1 --only nvc", "nvcc")]
#[case("tree cuda-toolkit=12.9.1 --only ''", "is known to provide")]
fn invalid_input_exits_with_2_and_explains_why(#[case] arguments: &str, #[case] expected: &str) {
    let run = run(arguments);
    assert_eq!((run.code, run.stdout.as_str()), (2, ""));
    assert!(run.stderr.contains(expected), "{}", run.stderr);
}
