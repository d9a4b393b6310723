//! The contents of releases. Versions are those of NVIDIA's manifests. Functions and counts are the
//! output of `nm -D --defined-only` for the wheels.

mod common;

use common::get_catalog;
use cudafit_core::{
    api::releases::{self, CellChange, ExportStatus, Guard, MEASURES, ReleaseAnswer, ReleaseRow},
    input::Query,
    types::text::format_list,
};
use proptest::{prelude::*, test_runner::RngSeed};
use rstest::rstest;

fn list_names(rows: &[ReleaseRow]) -> Vec<&str> {
    rows.iter().map(ReleaseRow::name).collect()
}

fn query_with_guard(name: &str, value: &str) -> ReleaseAnswer {
    let mut query = Query::parse("guard=1");
    query.push(name, value);
    releases::query_releases(get_catalog(), &query).unwrap()
}

fn find_release(text: &str) -> ReleaseRow {
    releases::find_release(get_catalog(), "lookup", text).unwrap()
}

fn format_notes(guard: &Guard) -> String {
    guard.notes.iter().map(|note| format!("{note}\n")).collect()
}

#[rstest]
#[case("cusparse=11.6.0.120", "11.4.2 11.4.3 11.4.4")]
#[case("cuSPARSE 11.6.0.120", "11.4.2 11.4.3 11.4.4")]
#[case(" cusparse == 11.6.0.120\r\n", "11.4.2 11.4.3 11.4.4")]
#[case("libcusparse-dev=11.6.0.120", "11.4.2 11.4.3 11.4.4")]
#[case("nvidia-cusparse-cu11==11.6.0.120", "11.4.2 11.4.3 11.4.4")]
#[case("'cusparse>=11.6.0.120, <11.7'", "11.4.2 11.4.3 11.4.4")]
#[case::library_order("cusparse>=11.6.0.109,<11.7", "11.3.1 11.4.2 11.4.3 11.4.4")]
#[case::range_after_equals_sign("cusparse=>=11.6.0.109,<11.7", "11.3.1 11.4.2 11.4.3 11.4.4")]
#[case::whole_version_parts("cublas=11.1", "11.0.2")]
#[case::partial_release("12.4", "12.4.0 12.4.1")]
#[case::bare_component_version("11.6.0.120", "11.4.2 11.4.3 11.4.4")]
#[case::update("CUDA 12.4 Update 1", "12.4.1")]
#[case::update_with_build_number("CUDA Toolkit 10.1 update2", "10.1.243")]
#[case::update_after_preview("11.0 Update 1", "11.0.3")]
#[case::conda_series("cuda=12.4.*", "12.4.0 12.4.1")]
#[case::toolkit_package("cudatoolkit=11.8", "11.8.0")]
#[case::manifest_overrides_wheel_pin("cusparse=12.5.1.3", "12.5.1")]
fn lookup_selects_the_matching_releases(#[case] text: &str, #[case] expected: &str) {
    let selection = releases::select_releases(get_catalog(), text).unwrap();
    let names: Vec<_> = selection.releases.iter().map(|release| release.name.as_str()).collect();
    assert_eq!(names.join(" "), expected);
}

#[test]
fn partial_release_is_answered_with_its_newest_update() {
    assert_eq!(list_names(&query_with_guard("lookup", "12.4").releases), ["12.4.1"]);
}

#[test]
fn unknown_value_has_the_nearest_choices() {
    let list_choices = |text| releases::select_releases(get_catalog(), text).unwrap_err().choices;
    assert_eq!(list_choices("12.7"), ["12.6.3", "12.8.0"]);
    assert_eq!(list_choices("cusparse=11.6.0.121"), ["cusparse=11.6.0.120", "cusparse=11.7.0.31"]);
    assert!(list_choices("12.4.127").contains(&"cudart=12.4.127".into()));
    assert_eq!(list_choices("cusprase 11.6")[0], "cusparse=11.6");
    let error = releases::find_function(get_catalog(), "cusparseSpMV_perprocess").unwrap_err();
    assert_eq!(error.choices[0], "cusparseSpMV_preprocess");
}

#[rstest]
#[case("cusparseSpMV_preprocess")]
#[case("undefined reference to `cusparsespmv_preprocess'")]
fn function_history_names_the_version_that_added_it(#[case] text: &str) {
    let answer = query_with_guard("symbol", text);
    assert_eq!(answer.releases[0].name(), "12.4.0");
    let expected = "cusparseSpMV_preprocess was added in cuSPARSE 12.3.0.142 (CUDA 12.4.0).";
    assert_eq!(answer.summary[0], expected);
    assert_eq!(answer.function.unwrap().spans[0].status, ExportStatus::NotMeasured);
}

#[test]
fn guard_of_a_removed_function_has_an_upper_bound() {
    let answer = query_with_guard("symbol", "cusparseCsrmvEx");
    assert_eq!(list_names(&answer.releases), ["11.7.1", "11.8.0"]);
    assert_eq!(answer.summary[1], "It was removed in cuSPARSE 12.0.0.76 (CUDA 12.0.0).");
    assert_eq!(answer.guards[0].title, "cuSPARSE 11.7.4.91 or later, but before 12.0.0.76");
}

#[test]
fn guard_names_the_releases_that_its_macros_do_not_distinguish() {
    let guard = &query_with_guard("lookup", "cusparse=11.6.0.109").guards[0];
    assert!(guard.condition.contains("CUSPARSE_VER_BUILD >= 109"));
    let notes = format_notes(guard);
    assert!(notes.contains("false in the later CUDA 11.4.0 and 11.4.1"), "{notes}");
    assert!(notes.contains("CUSPARSE_VERSION is the same in CUDA 11.3.1 to 11.4.4"), "{notes}");
    let notes = format_notes(&query_with_guard("lookup", "cudart=12.4.127").guards[0]);
    assert!(notes.contains("do not distinguish CUDA 12.4.0 and 12.4.1"), "{notes}");
}

#[test]
fn comparison_lists_targets_and_functions() {
    let comparison =
        releases::compare_releases(get_catalog(), &find_release("11.8"), &find_release("12.0.0"));
    assert_eq!(format_list(&comparison.targets_removed, "and"), "sm_35 and sm_37");
    assert!(comparison.functions[0].removed.contains(&"cusparseCsrmvEx".into()));
    let [label, before, after] = ["cuBLAS", "11.11.3.6", "12.0.1.189"].map(String::from);
    assert!(comparison.cells.contains(&CellChange { label, before, after }));
}

#[rstest]
#[case::ascending(false, ["11.6.2", "11.7.1", "10.1.105"])]
#[case::descending(true, ["11.7.1", "11.6.2", "10.1.105"])]
fn sorting_is_numeric_with_empty_cells_last(
    #[case] is_descending: bool,
    #[case] expected: [&str; 3],
) {
    let mut rows = ["11.7.1", "10.1.105", "11.6.2"].map(find_release);
    releases::sort_releases(get_catalog(), &mut rows, "cublas", is_descending);
    assert_eq!(list_names(&rows), expected);
}

#[rstest]
#[case("measured", "12.4.1", "cusparse", Some(424))]
#[case("measured", "12.4.1", "curand", Some(28))]
#[case("reported", "12.4.1", "cusparse", Some(1278))]
#[case("installed", "12.4.1", "nsight-compute", Some(1_395_692 * 1024))]
#[case("installed-10", "10.1.168", "cublas", Some(92_892 * 1024))]
#[case("installed", "10.1.168", "cublas", None)]
#[case("download", "11.0.3", "cublas", None)]
fn each_measure_has_only_its_own_figures(
    #[case] measure: &str,
    #[case] release: &str,
    #[case] component: &str,
    #[case] expected: Option<u64>,
) {
    let figures = releases::collect_figures(
        get_catalog(),
        MEASURES.iter().find(|it| it.id == measure).unwrap(),
    );
    let (_, values) = figures.series.iter().find(|(own, _)| own.id == component).unwrap();
    let index = figures.releases.iter().position(|name| name == release);
    assert_eq!(index.and_then(|index| values[index]), expected);
}

#[test]
fn glossary_defines_every_component() {
    let components = get_catalog().release_tables().components.iter().map(|it| it.id.as_str());
    for id in components.chain(["driver", "runtime", "toolkit", "cubin", "ptx"]) {
        assert!(releases::find_term(get_catalog(), id).is_ok(), "{id}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn any_lookup_returns_releases_or_an_error(
        text in r"(cublas|cu|12|18446744073709551615|\.|\.\*|[=<>~!,|+ ]|rc1|\PC){0,8}"
    ) {
        match releases::select_releases(get_catalog(), &text) {
            Ok(selection) => prop_assert!(!selection.releases.is_empty()),
            Err(error) => prop_assert_eq!(error.field, "lookup"),
        }
    }
}
