//! The resolver on small generated catalogs, compared with an exhaustive search.

use std::cmp::Reverse;

use proptest::{collection::vec, prelude::*, sample::select, test_runner::RngSeed};

use super::*;
use crate::{
    api,
    test_support::{CatalogBuilder, format_problems, parse_machine, parse_request},
};

const COLUMNS: &str =
    "version,variant,platform,channel,install,cuda,targets,libraries,python,requires";
const NAMES: [&str; 3] = ["alpha", "beta", "gamma"];
const REQUEST: &str = "framework=alpha&framework=beta&framework=gamma&installer=pip";

/// One generated version of a framework. The ranges are inclusive.
#[derive(Clone, Debug)]
struct Release {
    cuda: &'static str,
    target: &'static str,
    python_minors: (u8, u8),
    /// The majors that it accepts of each of two libraries.
    library_majors: [(u8, u8); 2],
}

impl Release {
    /// On an A100 with driver 570.
    fn is_usable(&self) -> bool {
        self.target == "sm_80" && self.cuda != "13.0"
    }

    fn to_row(&self, name: &str, version: usize) -> String {
        let Self { cuda, target, python_minors: (oldest, newest), library_majors: [a, b] } = self;
        format!(
            "{version},gpu,linux-64,pypi,{name}=={version},{cuda},{target},none,3.{oldest} 3.{newest},\"liba>={},<={} libb>={},<={}\"",
            a.0, a.1, b.0, b.1
        )
    }
}

fn generate_range(first: u8) -> impl Strategy<Value = (u8, u8)> {
    (first..first + 4, first..first + 4).prop_map(|(a, b)| (a.min(b), a.max(b)))
}

fn generate_release() -> impl Strategy<Value = Release> {
    let cuda = select(vec!["12.2", "12.8", "12.8", "13.0"]);
    let target = select(vec!["sm_80", "sm_80", "sm_80", "sm_90"]);
    (cuda, target, generate_range(10), [generate_range(1), generate_range(1)]).prop_map(
        |(cuda, target, python_minors, library_majors)| Release {
            cuda,
            target,
            python_minors,
            library_majors,
        },
    )
}

/// The version of each release is its index.
fn build_catalog(frameworks: &[Vec<Release>]) -> Catalog {
    let add_framework = |builder: CatalogBuilder, (name, releases): (&str, &Vec<Release>)| {
        let rows = releases.iter().enumerate().map(|(version, it)| it.to_row(name, version) + "\n");
        builder.with_framework(name, &format!("{COLUMNS}\n{}", rows.collect::<String>()))
    };
    NAMES.into_iter().zip(frameworks).fold(CatalogBuilder::new(), add_framework).build()
}

/// Decides without any of the resolver's code whether `versions` can share an environment.
fn is_solution(frameworks: &[Vec<Release>], versions: &[usize]) -> bool {
    let releases =
        || frameworks.iter().zip(versions).map(|(releases, version)| &releases[*version]);
    let has_common_value = |get_range: fn(&Release) -> (u8, u8)| {
        releases().map(|it| get_range(it).0).max() <= releases().map(|it| get_range(it).1).min()
    };
    releases().all(Release::is_usable)
        && has_common_value(|it| it.python_minors)
        && has_common_value(|it| it.library_majors[0])
        && has_common_value(|it| it.library_majors[1])
}

fn search_exhaustively(frameworks: &[Vec<Release>]) -> Option<[usize; 3]> {
    let list_versions = |index: usize| 0..frameworks[index].len();
    let combinations = list_versions(0)
        .flat_map(|a| list_versions(1).flat_map(move |b| list_versions(2).map(move |c| [a, b, c])));
    let solutions = combinations.filter(|versions| is_solution(frameworks, versions));
    solutions.min_by_key(|versions| Reverse(versions.iter().sum::<usize>()))
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 300,
        rng_seed: RngSeed::Fixed(2027),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn finds_the_newest_solution_if_one_exists(frameworks in vec(vec(generate_release(), 1..6), 3)) {
        let catalog = build_catalog(&frameworks);
        let machine = parse_machine(&catalog, "gpu=A100&driver=570");
        let resolved = Resolver::new(&catalog, &machine).resolve(&parse_request(&catalog, REQUEST));
        let Some(expected) = search_exhaustively(&frameworks) else {
            prop_assert_eq!(resolved, Err(Unresolved::NoSolution));
            return Ok(());
        };
        let builds = resolved.unwrap().builds;
        let versions: Vec<_> = builds.iter().map(|it| it.version.release()[0] as usize).collect();
        prop_assert!(is_solution(&frameworks, &versions), "{versions:?}");
        prop_assert_eq!(versions.iter().sum::<usize>(), expected.iter().sum::<usize>());
    }
}

#[test]
fn reaching_the_attempt_limit_is_unknown() {
    let release = Release {
        cuda: "12.8",
        target: "sm_80",
        python_minors: (10, 13),
        library_majors: [(1, 4); 2],
    };
    let catalog = build_catalog(&vec![vec![release]; 3]);
    let (machine, request) =
        (parse_machine(&catalog, "gpu=A100&driver=570"), parse_request(&catalog, REQUEST));
    assert_eq!(api::plan(&catalog, &machine, &request).verdict.status, Status::Works);

    let resolver = Resolver { max_attempts: 0, ..Resolver::new(&catalog, &machine) };
    let refusal = resolver.explain_refusal(&request, resolver.resolve(&request).unwrap_err());
    assert_eq!(format_problems(&refusal.verdict.findings), "unknown search-limit");
}
