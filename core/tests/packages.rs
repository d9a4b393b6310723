//! The package graphs, compared with micromamba's solutions and the output of `mamba repoquery`.

mod common;

use std::collections::{BTreeMap, BTreeSet};

use common::{get_catalog, read_data_files};
use cudafit_core::{
    api::tree::{
        Direction, MinimalInstall, Node, Selection, Tree, TreeComparison, TreeSource, find_need,
        select_other_release, select_spec, select_toolkit,
    },
    catalog::graphs::{PLATFORMS, PackageEvidence, Recipes},
    types::{CudaVersion, InputError, Platform},
};
use rstest::rstest;

/// The solver's own answers, written by `cargo xtask refresh packages`.
const SOLUTIONS: &str = include_str!("fixtures/packages/solutions.csv");
/// The meta-package levels of `mamba repoquery depends --tree` for 12.6.0, from a published guide.
const REPOQUERY: &str = include_str!("fixtures/packages/repoquery-12.6.0.csv");

fn parse_rows(table: &str) -> impl Iterator<Item = Vec<&str>> {
    table.lines().skip(1).map(|line| line.split(',').collect())
}

fn try_select(spec: &str, platform: Platform) -> Result<Selection, InputError> {
    select_spec(get_catalog(), spec, platform)
}

fn select_linux(spec: &str) -> Selection {
    try_select(spec, Platform::Linux64).unwrap()
}

fn has_package(tree: &Tree, name: &str) -> bool {
    tree.find_node(name).is_some()
}

/// Returns the size of each package that the solver selected for `spec` on linux-64.
fn get_solution(spec: &str) -> BTreeMap<&'static str, u64> {
    parse_sizes(parse_rows(SOLUTIONS).find(|row| row[..2] == ["linux-64", spec]).unwrap()[2])
}

fn parse_sizes(cell: &str) -> BTreeMap<&str, u64> {
    let pairs = cell.split(' ').map(|item| item.split_once(':').unwrap());
    pairs.map(|(name, size)| (name, size.parse().unwrap())).collect()
}

#[test]
fn every_solved_tree_has_the_solvers_packages_and_total() {
    assert!(parse_rows(SOLUTIONS).filter(|row| row[1].starts_with("cuda-toolkit=")).count() >= 9);
    let mut differences = Vec::new();
    for row in parse_rows(SOLUTIONS) {
        let tree = try_select(row[1], row[0].parse().unwrap()).unwrap().tree;
        let actual = tree.nodes().map(|node| (node.name(), node.package.size.unwrap_or(0)));
        let (actual, expected) =
            (BTreeSet::from_iter(actual), BTreeSet::from_iter(parse_sizes(row[2])));
        // Of two builds with one version and build number, micromamba can prefer the older.
        let is_similar_plan = row[1].matches('=').count() == 2 && {
            let total: u64 = expected.iter().map(|it| it.1).sum();
            actual.iter().map(|it| it.0).eq(expected.iter().map(|it| it.0))
                && tree.size().measured_bytes.abs_diff(total) < total / 1000
        };
        if actual != expected && !is_similar_plan {
            differences.push(format!(
                "{}: +{:?} -{:?}",
                row[1],
                &actual - &expected,
                &expected - &actual
            ));
        }
    }
    assert!(differences.is_empty(), "{differences:#?}");
}

#[test]
fn meta_packages_of_12_6_0_agree_with_repoquery() {
    for row in parse_rows(REPOQUERY) {
        let tree = select_linux(&format!("{}=12.6.0", row[0])).tree;
        let meta = &tree.find_node(row[1]).unwrap().package;
        let mut expected = BTreeSet::new();
        for member in row[2].split(' ') {
            let (name, version) = member.split_once('=').unwrap_or((member, ""));
            // The last recipe of this release names the platform's headers, not their wrapper.
            let is_renamed = (row[1], name) == ("cuda-libraries-dev", "cuda-cccl");
            let name = if is_renamed { "cuda-cccl_linux-64" } else { name };
            expected.insert(name);
            // Recipes do not pin the host compilers.
            if !version.is_empty() && !["c-compiler", "cxx-compiler"].contains(&name) {
                assert_eq!(tree.find_node(name).unwrap().package.version, version, "{name}");
            }
        }
        let mut actual: BTreeSet<_> = meta.depends.iter().map(String::as_str).collect();
        if meta.evidence == PackageEvidence::Solved && meta.name == "cuda-command-line-tools" {
            // conda-forge has since removed this dependency from its index.
            actual.insert("cuda-gdb");
        }
        assert_eq!(actual, expected, "{}", row[1]);
    }
}

/// If a release with recipes has no graph, run `cargo xtask refresh packages`.
#[rstest]
fn every_release_has_a_toolkit_of_one_cuda_version_without_cudnn(#[values(0, 1, 2)] index: usize) {
    let recipes = Recipes::from_files(&read_data_files()).unwrap();
    for release in recipes.list_releases() {
        let selection = try_select(&format!("cuda-toolkit={release}"), PLATFORMS[index]).unwrap();
        assert_eq!(selection.graph.key.version, release);
        let get_cuda_version = |name| {
            Some(selection.tree.find_node(name)?.package.version.parse::<CudaVersion>().unwrap())
        };
        for name in ["cuda-nvcc", "cuda-cudart", "cuda-nvrtc"] {
            assert_eq!(get_cuda_version(name), Some(selection.graph.cuda), "{release} {name}");
        }
        assert!(get_cuda_version("cuda-version").is_none_or(|it| it == selection.graph.cuda));
        assert!(!has_package(&selection.tree, "cudnn"));
    }
}

#[rstest]
#[case(Platform::Linux64, "libcufile", true)]
#[case(Platform::Win64, "libcufile", false)]
#[case(Platform::Win64, "cuda-nvvp", true)]
#[case(Platform::LinuxAarch64, "cuda-nvvp", false)]
#[case(Platform::Wsl, "gds-tools", true)]
fn platforms_differ_as_in_the_recipes(
    #[case] platform: Platform,
    #[case] name: &str,
    #[case] expected: bool,
) {
    assert_eq!(has_package(&try_select("cuda=12.6.0", platform).unwrap().tree, name), expected);
}

#[test]
fn macos_has_no_graph() {
    assert_eq!(try_select("cuda=12.6.0", Platform::MacOs).unwrap_err().field, "platform");
}

fn has_estimates(tree: &Tree) -> bool {
    tree.nodes().any(|node| node.package.evidence == PackageEvidence::Estimated)
}

fn list_unmeasured_names(tree: &Tree) -> Vec<&str> {
    tree.nodes().filter(|node| node.package.size.is_none()).map(Node::name).collect()
}

#[rstest]
fn every_graph_is_complete_and_estimated_unless_it_was_solved(#[values(0, 1, 2)] index: usize) {
    let (graphs, mut errors) = (&get_catalog().graph_tables().graphs, Vec::new());
    for graph in graphs.iter().filter(|graph| graph.platform == PLATFORMS[index]) {
        let tree = try_select(&graph.key.to_string(), graph.platform).unwrap().tree;
        let unmeasured = list_unmeasured_names(&tree);
        if !unmeasured.is_empty() || has_estimates(&tree) == graph.is_solved {
            errors.push(format!("{}, solved: {}, {unmeasured:?}", graph.key, graph.is_solved));
        }
    }
    assert!(errors.is_empty(), "{errors:#?}");
}

#[rstest]
fn every_meta_package_and_cudnn_has_a_complete_tree(#[values(0, 1, 2)] index: usize) {
    let recipes = Recipes::from_files(&read_data_files()).unwrap();
    for release in recipes.list_releases() {
        for name in ["cuda", "cuda-minimal-build", "cuda-libraries-static", "cudnn"] {
            if let Ok(selection) = try_select(&format!("{name}={release}"), PLATFORMS[index]) {
                assert_eq!(list_unmeasured_names(&selection.tree), [""; 0], "{name}={release}");
            }
        }
    }
}

#[rstest]
fn old_toolkit_has_a_tree(
    #[values("10.2", "11.4", "11.8")] version: &str,
    #[values(0, 2)] index: usize,
) {
    let selection = try_select(version, PLATFORMS[index]).unwrap();
    assert!(selection.spec().starts_with(&format!("cudatoolkit={version}")));
    assert!(selection.tree.size().exact() > Some(300_000_000));
}

#[rstest]
#[case("cuda-toolkit=12.9", "11.8", "cudatoolkit=11.8.0")]
#[case("cuda-toolkit=12.9", "cudatoolkit=11.8.0", "cudatoolkit=11.8.0")]
#[case("cudatoolkit=11.8", "12.4", "cuda-toolkit=12.4.1")]
#[case("pytorch=2.10", "2.5.1=cuda118", "pytorch=2.5.1=cuda118")]
fn comparison_crosses_toolkit_packages(
    #[case] spec: &str,
    #[case] against: &str,
    #[case] expected: &str,
) {
    let other = select_other_release(get_catalog(), &select_linux(spec), against);
    assert_eq!(other.unwrap().spec(), expected);
}

#[rstest]
#[case("cuda-toolkit=12.9", "11.9")]
#[case("cuda-libraries=12.9", "11.8")]
fn each_choice_for_a_comparison_is_valid(#[case] spec: &str, #[case] against: &str) {
    let selection = select_linux(spec);
    let select = |release| select_other_release(get_catalog(), &selection, release);
    let choices = select(against).unwrap_err().choices;
    assert!(!choices.is_empty() && choices.iter().all(|choice| select(choice).is_ok()));
}

#[rstest]
#[case("cuda-toolkit=12.6", "cuda-toolkit=12.6.3")]
#[case(" CUDA-Toolkit == 12.6.* ", "cuda-toolkit=12.6.3")]
#[case("cuda-toolkit 12.6", "cuda-toolkit=12.6.3")]
#[case("12.6", "cuda-toolkit=12.6.3")]
#[case("cuda-toolkit=12.1", "cuda-toolkit=12.1.1")]
#[case("cuda-toolkit=12", "cuda-toolkit=12.9.1")]
#[case("13.0", "cuda-toolkit=13.0.2")]
#[case("libcublas=12.4.5.8", "libcublas=12.4.1")]
#[case("torch==2.10", "pytorch=2.10.0=cuda129")]
fn spec_is_parsed_in_each_common_form(#[case] spec: &str, #[case] expected: &str) {
    assert_eq!(select_linux(spec).spec(), expected);
}

#[test]
fn empty_spec_selects_a_complete_tree() {
    assert!(select_linux("").tree.is_complete());
}

#[rstest]
#[case("cuda-tookit=12.4", "cuda-toolkit=12.4")]
#[case("cuda-toolkit=12.7", "cuda-toolkit=12.6.3")]
#[case("cuda-toolkit=11.8", "cudatoolkit=11.8.0")]
#[case("cudatoolkit=12.2", "cuda-toolkit=12.2.2")]
fn unknown_spec_has_a_valid_choice(#[case] spec: &str, #[case] expected: &str) {
    let choices = try_select(spec, Platform::Linux64).unwrap_err().choices;
    assert!(choices.iter().any(|choice| choice == expected), "{choices:?}");
    select_linux(expected);
}

#[rstest]
fn invalid_spec_is_an_error(
    #[values("a=b=c=d", "cuda=99999999999", "cuda=12.6=x", "$(id)\n", "é=é", "cuda>=12")]
    spec: &str,
) {
    assert_eq!(try_select(spec, Platform::Linux64).unwrap_err().field, "tree");
}

#[test]
fn toolkit_version_selects_a_solved_release_or_the_package_before_12() {
    let select = |major, minor| {
        select_toolkit(get_catalog(), CudaVersion::new(major, minor), Platform::Linux64).unwrap()
    };
    assert!(select(12, 9).tree.is_complete());
    assert_eq!(select(13, 0).graph.cuda, CudaVersion::new(13, 0));
    assert_eq!(select(11, 8).spec(), "cudatoolkit=11.8.0");
}

#[test]
fn exclusive_size_is_what_the_solver_would_omit() {
    let tree = select_linux("cuda-toolkit=12.4.1").tree;
    let others = ["cuda-tools=12.4.1", "cuda-libraries=12.4.1"].map(get_solution);
    let mut omitted = get_solution("cuda-toolkit=12.4.1");
    omitted.retain(|name, _| {
        *name != "cuda-toolkit" && !others.iter().any(|it| it.contains_key(name))
    });
    assert_eq!(tree.compute_exclusive_size("cuda-compiler").exact(), Some(omitted.values().sum()));
    assert_eq!(tree.compute_exclusive_size("cuda-toolkit"), tree.size());
    let compiler_size = get_solution("cuda-compiler=12.4.1").values().sum();
    assert_eq!(tree.find_node("cuda-compiler").unwrap().total_size.exact(), Some(compiler_size));
}

#[test]
fn hiding_system_packages_hides_no_cuda_package() {
    for graph in get_catalog().graph_tables().graphs.iter().filter(|graph| graph.is_solved) {
        let tree = try_select(&graph.key.to_string(), graph.platform).unwrap().tree;
        assert_eq!(
            tree.list_unique_rows(Direction::Dependencies, false).len(),
            tree.package_count()
        );
        let rows = tree.list_unique_rows(Direction::Dependencies, true);
        for node in tree.list_visible_nodes(true) {
            assert!(rows.iter().any(|row| row.name() == node.name()), "{}", graph.key);
        }
    }
    let tree = select_linux("cuda-toolkit=12.4.1").tree;
    let is_system = |name| tree.find_node(name).map(Node::is_system);
    assert_eq!(["libgcc", "cuda-gdb"].map(is_system), [Some(true), Some(false)]);
}

/// Returns the names of the added, removed and changed packages.
fn compare_releases(before: &str, after: &str, hide_system: bool) -> [BTreeSet<String>; 3] {
    let comparison =
        TreeComparison::new(&select_linux(before).tree, &select_linux(after).tree, hide_system);
    comparison.sections().map(|(_, changes)| changes.iter().map(|it| it.name.clone()).collect())
}

#[test]
fn comparison_lists_the_difference_between_the_solutions() {
    let [old, new]: [BTreeSet<_>; 2] = ["cuda-toolkit=12.9.1", "cuda-toolkit=13.1.1"]
        .map(|spec| get_solution(spec).into_keys().map(String::from).collect());
    let [added, removed, changed] = compare_releases("12.9.1", "13.1.1", false);
    assert!(removed.contains("cuda-nvvp") && changed.contains("libcublas"));
    assert_eq!((added, removed), (&new - &old, &old - &new));
}

#[test]
fn estimated_release_has_the_dependencies_of_its_packages() {
    let [added, ..] = compare_releases("12.3.2", "12.4.1", true);
    assert!(added.contains("libnvfatbin") && !added.contains("cuda-nvcc-impl"), "{added:?}");
}

#[test]
fn minimal_install_requests_no_dependency_of_another_package() {
    let (catalog, graph) = (get_catalog(), select_linux("12.9.1").graph);
    let ids = ["nvcc", "cublas", "cublas-runtime", "nsight-compute"];
    let install = MinimalInstall::new(
        catalog,
        &graph,
        &ids.map(|id| find_need(catalog, &graph, id).unwrap()),
    );
    assert_eq!(
        install.format_command(Platform::Linux64),
        "mamba create -n cuda-dev -c conda-forge --override-channels cuda-version=12.9 \
         cuda-nvcc=12.9.86 libcublas-dev=12.9.1.4 nsight-compute=2025.2.1.3"
    );
    assert!(has_package(&install.tree, "libcublas") && !has_package(&install.tree, "libcufft"));
    assert!(install.format_headline().ends_with("less than cuda-toolkit"));
}

#[test]
fn need_is_unavailable_in_an_excluded_release() {
    let error = find_need(get_catalog(), &select_linux("12.6.0").graph, "gdb").unwrap_err();
    assert_eq!(error.field, "only");
}

#[test]
fn search_covers_names_descriptions_and_the_rest_of_the_graph() {
    let toolkit = TreeSource::Package(select_linux("12.9.1"));
    let search = |text| toolkit.search_packages(get_catalog(), text);
    assert_eq!(search("cuBLAS").hits[0].name, "libcublas");
    assert!(search("profiler").hits.iter().any(|hit| hit.name == "nsight-compute"));
    let (cudnn, misspelt) = (search("cudnn"), search("libcublsa"));
    assert_eq!(cudnn.hits[0].name, "cudnn");
    assert!(!cudnn.hits[0].is_in_tree && !cudnn.is_approximate);
    assert_eq!((misspelt.hits[0].name.as_str(), misspelt.is_approximate), ("libcublas", true));
}
