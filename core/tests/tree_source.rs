//! The choices that the Packages view makes for a plan or a package.

mod common;

use common::{get_catalog, parse_machine};
use cudafit_core::{
    api::{
        advise_with_context,
        tree::{TreeSource, select_spec},
        tree_source::{build_plan_source, change_root, parse_need_ids, select_compared_source},
    },
    input::{Inputs, Query},
    types::Platform,
};
use rstest::rstest;

fn select_plan(query: &str) -> TreeSource {
    let inputs = Inputs::merge(get_catalog(), &Query::parse(query), Vec::new()).unwrap();
    let plan = advise_with_context(get_catalog(), &inputs).unwrap().plan;
    build_plan_source(get_catalog(), &inputs, &plan).unwrap()
}

fn select_package(spec: &str) -> TreeSource {
    TreeSource::Package(select_spec(get_catalog(), spec, Platform::Linux64).unwrap())
}

#[test]
fn another_root_keeps_the_cuda_version() {
    let machine = parse_machine("gpu=V100&driver=535").unwrap();
    let select = |name, current: Option<&TreeSource>| {
        change_root(get_catalog(), name, Platform::Linux64, current, Some(&machine))
    };
    assert_eq!(select("libcublas", Some(&select_package("12.9.0"))), "libcublas=12.9.0");
    assert_eq!(select("cuda-toolkit", None), "cuda-toolkit=12.2.2");
    let old_plan = select_plan("gpu=T4&driver=470");
    assert!(select("cudatoolkit", Some(&old_plan)).starts_with("cudatoolkit=11.4"));
}

#[rstest]
#[case::other_installer("", "mamba")]
#[case::version("2.7.1", "PyTorch 2.7.1")]
#[case::toolkit_release("12.4.1", "cuda-toolkit=12.4.1")]
fn against_selects_a_plan_or_else_a_toolkit(#[case] against: &str, #[case] expected: &str) {
    let plan = select_plan("gpu=H100&driver=580&framework=pytorch==2.8&installer=pip");
    let compared = select_compared_source(get_catalog(), &plan, against).unwrap().unwrap();
    let label = compared.other.format_label();
    assert!(label.contains(expected), "{label}");
}

#[rstest]
#[case("pytorch")]
#[case("cudatoolkit")]
fn search_finds_other_roots(#[case] name: &str) {
    let results = select_package("12.9.1").search_packages(get_catalog(), name);
    assert_eq!((results.hits[0].name.as_str(), results.is_approximate), (name, false));
}

#[test]
fn needs_are_separated_by_commas_or_repeated() {
    let values = ["nvcc, cuBLAS,".to_owned(), "npp".to_owned()];
    assert_eq!(parse_need_ids(&values), ["nvcc", "cublas", "npp"]);
}
