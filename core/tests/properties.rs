//! What must hold for any machine, over the whole catalog.

mod common;

use common::{get_catalog, parse_machine};
use cudafit_core::{
    api::{self, diagnose},
    catalog::Architecture,
    input::{
        InstallRequest, Machine, PackageRequest, Query,
        report::{Package, Report},
    },
    render::Plan,
    rules,
    types::{Finding, Installer, Status},
};
use proptest::{prelude::*, sample::select, test_runner::RngSeed};

fn create_config(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(2027),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

/// A GPU of any architecture, the rare ones as often as the common.
fn generate_gpu() -> impl Strategy<Value = String> {
    let list_names = |architecture: &Architecture| {
        get_catalog().list_gpus(architecture.capability).map(|gpu| gpu.name).collect::<Vec<_>>()
    };
    let groups: Vec<_> =
        get_catalog().architectures().iter().map(list_names).filter(|it| !it.is_empty()).collect();
    select(groups).prop_flat_map(select)
}

fn generate_machine() -> impl Strategy<Value = Query> {
    let branches: Vec<_> = get_catalog()
        .branches()
        .iter()
        .map(|branch| branch.number)
        .filter(|number| *number >= 440)
        .collect();
    let extras =
        vec!["", "", "platform=win-64", "platform=wsl", "python=3.10", "glibc=2.17", "compat=13.0"];
    (generate_gpu(), proptest::option::weighted(0.9, select(branches)), select(extras)).prop_map(
        |(gpu, driver, extra)| {
            let mut query = Query::parse(extra);
            query.push("gpu", gpu);
            query.set_all("driver", driver);
            query
        },
    )
}

fn generate_frameworks() -> impl Strategy<Value = Vec<PackageRequest>> {
    let all: Vec<_> = get_catalog().frameworks().iter().map(PackageRequest::any).collect();
    proptest::sample::subsequence(all, 0..=2)
}

proptest! {
    #![proptest_config(create_config(300))]

    #[test]
    fn a_recommendation_passes_its_own_check(query in generate_machine(), frameworks in generate_frameworks(), installer in select(Installer::ALL.to_vec())) {
        let machine = Machine::from_query(get_catalog(), &query).unwrap();
        let plan = api::plan(get_catalog(), &machine, &InstallRequest { frameworks, installer, ..InstallRequest::default() });
        prop_assert_eq!(plan.verdict.status.is_usable(), plan.toolkit().is_some());
        prop_assert!(plan.verdict.status.is_usable() || (plan.commands.is_empty() && !plan.verdict.findings.is_empty()));
        let mut questions: Vec<_> = (plan.packages.iter())
            .map(|package| format!("framework={}%3D%3D{}&cuda={}&from={}", package.name, package.version, package.cuda.unwrap(), package.from))
            .collect();
        questions.extend(plan.toolkit().filter(|_| plan.packages.is_empty()).map(|cuda| format!("toolkit={cuda}")));
        for question in questions {
            let checked = api::check(get_catalog(), &machine, &Query::parse(&question)).unwrap();
            prop_assert!(checked.verdict.status.is_usable(), "{question}: {:#?}", checked.verdict.findings);
        }
    }
}

/// The packages that a plan installs: its exact pins, and those of its builds.
fn list_installed(plan: &Plan) -> Vec<Package> {
    let resolution = plan.resolution.as_ref().unwrap();
    let mut packages = Vec::new();
    for build in resolution.builds.iter().filter(|build| build.is_wheel()) {
        packages.extend(build.requires.iter().filter_map(|requirement| {
            let version = requirement.range.exact()?.to_string();
            Some(Package { name: requirement.name.clone(), version, ..Package::default() })
        }));
    }
    for requirement in resolution.pip.iter().chain(&resolution.conda) {
        let is_conda = resolution.conda.contains(requirement);
        // conda's `cudnn=9.10` is a series, which its first version stands for.
        let version = requirement.range.as_equality().filter(|it| is_conda || !it.contains('*'));
        let Some(version) = version else { continue };
        packages.retain(|package| package.name != requirement.name);
        packages.push(Package {
            name: requirement.name.clone(),
            version: version.trim_suffix(".*").into(),
            build: requirement.build.as_ref().map(|build| build.replace('*', "")),
            installer: is_conda.then(|| "conda".into()),
            channel: is_conda.then(|| "conda-forge".into()),
            ..Package::default()
        });
    }
    packages
}

proptest! {
    #![proptest_config(create_config(300))]

    #[test]
    fn the_packages_of_a_working_plan_are_never_diagnosed_as_failing(query in generate_machine(), frameworks in generate_frameworks(), installer in select(vec![Installer::Pip, Installer::Mamba])) {
        let machine = Machine::from_query(get_catalog(), &query).unwrap();
        let plan = api::plan(get_catalog(), &machine, &InstallRequest { frameworks, installer, ..InstallRequest::default() });
        if plan.verdict.status == Status::Works {
            let report = Report { packages: list_installed(&plan), ..Report::default() };
            let diagnosis = diagnose::diagnose(get_catalog(), &[report], &machine);
            prop_assert_ne!(diagnosis.status, Status::Fails, "{:?}: {:#?}", plan.commands, diagnosis.findings);
        }
    }
}

proptest! {
    #![proptest_config(create_config(24))]

    #[test]
    fn adding_a_gpu_never_improves_a_verdict(mut query in generate_machine(), extra in generate_gpu()) {
        let one = Machine::from_query(get_catalog(), &query).unwrap();
        query.push("gpu", extra);
        query.set("platform", one.platform.name());
        let two = Machine::from_query(get_catalog(), &query).unwrap();
        for toolkit in get_catalog().toolkits() {
            let get_status = |machine| rules::check_toolkit(get_catalog(), machine, toolkit.version, &[]).status;
            prop_assert!(get_status(&two) >= get_status(&one), "CUDA {}", toolkit.version);
        }
        for build in get_catalog().frameworks().iter().flat_map(|framework| get_catalog().get_builds(framework)) {
            let get_status = |machine| rules::check_build(get_catalog(), machine, build, None).status;
            prop_assert!(get_status(&two) >= get_status(&one), "{}", build.to_label());
            // The resolver's quick check must never skip a build that the rules would pass.
            if let Some(cuda) = build.cuda.filter(|cuda| rules::is_known_incompatible(get_catalog(), &one, build, *cuda)) {
                prop_assert_eq!(rules::check_build(get_catalog(), &one, build, Some(cuda)).status, Status::Fails);
            }
        }
    }
}

#[test]
fn no_suggested_driver_has_dropped_the_gpu() {
    for (gpu, last) in [("K80", 470), ("GTX 980", 580), ("P100", 580), ("V100", 580)] {
        for branch in get_catalog().branches().iter().filter(|branch| branch.number <= last) {
            let machine = parse_machine(&format!("gpu={gpu}&driver={}", branch.number)).unwrap();
            let advice = api::advise(get_catalog(), &machine, &InstallRequest::default());
            let fixes =
                advice.toolkits.iter().flat_map(|toolkit| &toolkit.findings).map(Finding::fix);
            for sentence in advice.summary.iter().cloned().chain(fixes) {
                let mut numbers =
                    sentence.split([' ', ',', '.']).filter_map(|word| word.parse::<u16>().ok());
                assert!(numbers.all(|number| number <= last), "{gpu}: {sentence}");
            }
            assert!(
                advice.plan.verdict.status != Status::Unknown || branch.number < 396,
                "{gpu} on {}",
                branch.number
            );
        }
    }
}
