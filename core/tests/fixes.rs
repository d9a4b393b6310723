//! Suggested fixes and stated minimum drivers are true for any machine and request.

mod common;

use std::sync::Arc;

use common::get_catalog;
use cudafit_core::{
    api,
    catalog::Framework,
    input::{InstallRequest, Machine, Query},
    rules,
    types::{Cause, DriverVersion, Finding, Status},
};
use proptest::{option, prelude::*, sample::select, test_runner::RngSeed};

const GPUS: [&str; 9] =
    ["K80", "GTX 980", "GTX 1060", "V100", "T4", "A100", "RTX 4090", "H100", "RTX 5090"];

/// A framework's name, alone or pinned to one of its releases.
fn generate_framework() -> impl Strategy<Value = String> {
    let list_requirements = |framework: &Arc<Framework>| {
        let builds = get_catalog().get_builds(framework).iter();
        let pinned = builds.map(|build| format!("{}=={}", framework.name, build.version));
        prop_oneof![Just(framework.name.to_owned()), select(pinned.collect::<Vec<_>>())]
    };
    select(get_catalog().frameworks().iter().collect::<Vec<_>>()).prop_flat_map(list_requirements)
}

/// A question without a driver.
fn generate_query() -> impl Strategy<Value = Query> {
    let extras = vec![
        "",
        "installer=pip",
        "installer=pip&platform=win-64",
        "platform=win-64",
        "python=3.9",
        "python=3.14&installer=uv",
        "glibc=2.17&installer=pip",
        "glibc=2.41&installer=pip",
        "toolkit=12.4",
        "toolkit=13",
    ];
    let framework = option::weighted(0.85, generate_framework());
    (select(GPUS.to_vec()), framework, select(extras)).prop_map(|(gpu, framework, extra)| {
        let mut query = Query::parse(extra);
        query.push("gpu", gpu);
        query.set_all("framework", framework);
        query
    })
}

fn parse_question(query: &Query) -> (Machine, InstallRequest) {
    (
        Machine::from_query(get_catalog(), query).unwrap(),
        InstallRequest::from_query(get_catalog(), query).unwrap(),
    )
}

/// Returns the driver after `prefix` in the first of `findings` that has one.
fn find_stated_driver(findings: &[Finding], prefix: &str) -> Option<DriverVersion> {
    let mut missing = findings.iter().filter(|finding| finding.cause() == Cause::MissingInput);
    missing.find_map(|it| it.message().split_once(prefix)?.1.split(' ').next()?.parse().ok())
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 300,
        rng_seed: RngSeed::Fixed(2027),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn applying_a_suggested_fix_improves_the_verdict(
        mut query in generate_query(),
        driver in select(vec![470, 525, 535, 550, 570, 580, 595]),
    ) {
        query.push("driver", driver);
        let (machine, request) = parse_question(&query);
        let before = api::plan(get_catalog(), &machine, &request);
        for change in &before.changes {
            let after = api::plan(get_catalog(), &change.apply_to_machine(&machine), &change.apply_to_request(&request));
            // Native Windows is `limited` for some frameworks whatever else improves.
            let is_windows_limit = after.headline.starts_with("Use WSL 2");
            prop_assert!(after.verdict.status < before.verdict.status || is_windows_limit, "{change:?}: {after:#?}");
            prop_assert!(after.verdict.status.is_usable());
        }
        // A refusal of frameworks holds no advice but the evaluated changes.
        let is_machine_usable = rules::check_machine(get_catalog(), &machine).status.is_usable();
        if before.verdict.status == Status::Fails && is_machine_usable && !request.frameworks.is_empty() {
            let mut fixes = before.verdict.findings.iter().filter(|it| it.is_problem()).map(Finding::fix);
            let first = fixes.next().unwrap();
            prop_assert!(fixes.all(|fix| fix.is_empty()));
            prop_assert_eq!(before.changes.is_empty(), first.is_empty() || first.starts_with("The catalog has no"));
        }
        if let Ok(checked) = api::check(get_catalog(), &machine, &query) {
            for change in &checked.changes {
                let after = api::check(get_catalog(), &change.apply_to_machine(&machine), &query).unwrap();
                prop_assert!(after.verdict.status < checked.verdict.status, "{change:?}: {after:#?}");
            }
        }
    }

    #[test]
    fn stated_minimum_driver_gives_the_stated_verdict(query in generate_query()) {
        let (machine, request) = parse_question(&query);
        let plan = api::find_usable_plan(get_catalog(), &machine, &request);
        let get_plan_status = |driver| {
            api::find_usable_plan(get_catalog(), &machine.with_driver(Some(driver)), &request).map_or(Status::Fails, |it| it.verdict.status)
        };
        if let Some(plan) = plan {
            let driver = find_stated_driver(&plan.verdict.findings, "needs driver ");
            prop_assert!(driver.is_some(), "{plan:#?}");
            prop_assert!(get_plan_status(driver.unwrap()) <= plan.verdict.status_given_input(), "{plan:#?}");
            if let Some(driver) = find_stated_driver(&plan.verdict.findings, "From ") {
                prop_assert!(get_plan_status(driver).is_usable());
            }
        }
        if let Ok(checked) = api::check(get_catalog(), &machine, &query)
            && let Some(driver) = find_stated_driver(&checked.verdict.findings, "needs driver ")
        {
            let after = api::check(get_catalog(), &machine.with_driver(Some(driver)), &query).unwrap();
            prop_assert_eq!(after.verdict.status, checked.verdict.status_given_input(), "{:#?}", after);
        }
    }
}
