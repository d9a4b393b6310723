//! The set-up guides, compared with NVIDIA's documentation and published instructions.

mod build;
mod clusters;
#[path = "../common/mod.rs"]
mod common;
mod containers;
mod drivers;
mod profiles;
mod shells;
mod toolkits;

use common::get_catalog;
use cudafit_core::{
    api,
    input::{Inputs, Query, setup::Topic},
    render::guide::Guide,
    types::{Finding, InputError},
};

fn try_get_guide(topic: Topic, query: Query) -> Result<Guide, InputError> {
    api::setup(get_catalog(), topic, &Inputs::merge(get_catalog(), &query, Vec::new())?)
}

#[track_caller]
fn get_guide(topic: Topic, query: &str) -> Guide {
    try_get_guide(topic, Query::parse(query)).unwrap_or_else(|error| panic!("{query}: {error}"))
}

fn list_required_commands(guide: &Guide) -> Vec<&str> {
    let steps = guide.steps.iter().filter(|step| !step.is_optional);
    steps.flat_map(|step| &step.commands).map(String::as_str).collect()
}

/// Returns the commands of the required and optional steps, one on each line.
fn join_all_commands(guide: &Guide) -> String {
    guide.steps.iter().flat_map(|step| &step.commands).map(|line| format!("{line}\n")).collect()
}

/// Asserts that `expected` is a subsequence of the required commands.
#[track_caller]
fn assert_commands(guide: &Guide, expected: &[&str]) {
    let commands = list_required_commands(guide);
    let mut remaining = commands.iter();
    for line in expected {
        assert!(
            remaining.any(|command| command == line),
            "`{line}` is missing or out of order in {commands:#?}"
        );
    }
}

/// Asserts that the message or fix of a finding with `id` contains `expected_text`.
#[track_caller]
fn assert_finding(guide: &Guide, id: &str, expected_text: &str) {
    let format_finding = |it: &Finding| format!("{}: {} {}", it.cause(), it.message(), it.fix());
    let findings: Vec<_> = guide.verdict.findings.iter().map(format_finding).collect();
    let is_match =
        |text: &String| text.starts_with(&format!("{id}: ")) && text.contains(expected_text);
    assert!(findings.iter().any(is_match), "no {id} with “{expected_text}” in {findings:#?}");
}
