use std::cell::RefCell;

use anyhow::bail;
use cudafit_core::types::{CudaVersion, GlibcVersion};

use super::{recipe::ReleaseSelection, *};

/// Lists `listed`, fails to measure `failing`, and records the releases that it measured.
#[derive(Default)]
struct MockIndex {
    listed: Option<&'static str>,
    failing: &'static str,
    measured: RefCell<Vec<String>>,
}

impl BuildSource for MockIndex {
    fn list_releases(&self, _: &Recipe, _: Platform) -> Result<Vec<PackageVersion>> {
        self.listed.context("no network")?.split_whitespace().map(|v| Ok(v.parse()?)).collect()
    }

    fn measure_release(
        &self,
        _: &Recipe,
        _: Platform,
        version: &PackageVersion,
    ) -> Result<Vec<Row>> {
        if version.to_string() == self.failing {
            bail!("the download was interrupted");
        }
        self.measured.borrow_mut().push(version.to_string());
        Ok(vec![create_build(12, 1000 * version.release()[0])])
    }
}

fn create_index(listed: &'static str) -> MockIndex {
    MockIndex { listed: Some(listed), ..MockIndex::default() }
}

fn create_build(major: u16, size: u64) -> Row {
    let (variant, cuda) = (format!("cuda{major}"), Some(CudaVersion::new(major, 0)));
    Row {
        variant,
        cuda,
        channel: "pypi".into(),
        default: "yes".into(),
        size: Some(size),
        ..Row::default()
    }
}

fn create_recipe() -> Recipe {
    Recipe {
        channel: "pypi".into(),
        platforms: "linux-64".into(),
        variant: "cuda{major}".into(),
        ..Recipe::default()
    }
}

/// Runs the recipe on `table`, and returns the failures.
fn refresh_table(table: &mut Vec<Row>, index: &MockIndex) -> Vec<String> {
    run_recipe(&compile_input_tables().unwrap(), &create_recipe(), index, &Args::default(), table)
        .unwrap()
}

impl RowStore for Vec<Row> {
    fn load_rows(&self) -> Result<Vec<Row>> {
        Ok(self.clone())
    }

    fn save_rows(&mut self, rows: Vec<Row>) -> Result<()> {
        *self = rows;
        Ok(())
    }
}

fn list_versions(table: &[Row]) -> Vec<&str> {
    table.iter().map(|row| row.version.as_str()).collect()
}

#[test]
fn second_run_measures_only_missing_releases() {
    let mut table = Vec::new();
    let failures = refresh_table(
        &mut table,
        &MockIndex { failing: "2.9", ..create_index("2.9 1.0 2.10 3.0rc1") },
    );
    assert_eq!((failures.len(), list_versions(&table)), (1, vec!["1.0", "2.10"]));

    let recovered = create_index("2.9 1.0 2.10");
    assert!(refresh_table(&mut table, &recovered).is_empty());
    assert_eq!(*recovered.measured.borrow(), ["2.9"]);
    assert_eq!(list_versions(&table), ["1.0", "2.9 2.10"]);
}

#[test]
fn interrupted_run_keeps_its_saved_rows() {
    struct SingleWriteStore(Vec<Row>);

    impl RowStore for SingleWriteStore {
        fn load_rows(&self) -> Result<Vec<Row>> {
            self.0.load_rows()
        }

        fn save_rows(&mut self, rows: Vec<Row>) -> Result<()> {
            ensure!(self.0.is_empty(), "interrupted");
            self.0.save_rows(rows)
        }
    }

    let mut table = SingleWriteStore(Vec::new());
    assert!(
        run_recipe(
            &compile_input_tables().unwrap(),
            &create_recipe(),
            &create_index("1.0 2.0"),
            &Args::default(),
            &mut table
        )
        .is_err()
    );
    assert_eq!(list_versions(&table.0), ["2.0"]);
}

#[test]
fn failing_or_incomplete_index_deletes_no_rows() {
    let mut table = Vec::new();
    refresh_table(&mut table, &create_index("1.0 2.0"));
    let expected = table.clone();
    assert!(refresh_table(&mut table, &MockIndex::default())[0].contains("no network"));
    assert_eq!(table, expected);
    refresh_table(&mut table, &create_index("3.0"));
    assert_eq!(list_versions(&table), ["1.0", "2.0", "3.0"]);
}

#[test]
fn newest_cuda_is_the_only_default() {
    let catalog = compile_input_tables().unwrap();
    let mut table = BuildTable::from_rows(&catalog, Vec::new()).unwrap();
    table.insert_builds(&"1.0".parse().unwrap(), vec![create_build(13, 1), create_build(12, 1)]);
    let defaults: Vec<_> =
        table.to_rows().into_iter().map(|row| row.variant + &row.default).collect();
    assert_eq!(defaults, ["cuda12no", "cuda13yes"]);
}

#[test]
fn recipe_selects_the_last_release_of_each_minor_in_its_range() {
    let recipe =
        Recipe { versions: ">=2".into(), selection: ReleaseSelection::Minors, ..create_recipe() };
    let releases =
        create_index("1.9.0 2.9.0 2.9.1 2.10.0").list_releases(&recipe, Platform::Linux64).unwrap();
    assert_eq!(row::join_words(recipe.select_releases(releases, None).unwrap()), "2.10.0 2.9.1");
}

#[test]
fn dependencies_narrow_the_python_range_and_raise_the_glibc() {
    let mut row = Row::default();
    let is_solvable =
        |python, glibc| Ok((10..=13).contains(&python) && glibc >= GlibcVersion::new(2, 27));
    pypi::set_host_limits(&mut row, &[9, 10, 11, 12, 13, 14], None, is_solvable).unwrap();
    assert_eq!((&*row.installable, &*row.python), ("yes", "3.10 3.13"));
    assert_eq!(row.glibc, Some(GlibcVersion::new(2, 28)));

    pypi::set_host_limits(&mut row, &[8, 9], None, is_solvable).unwrap();
    assert_eq!((&*row.installable, &*row.python), ("no", "3.8 3.9"));
    assert!(pypi::set_host_limits(&mut row, &[9], None, |_, _| bail!("no network")).is_err());
}

/// The lines have the form that pip 23 and 26 print.
#[test]
fn pip_log_parser_skips_yanked_and_free_threaded_wheels() {
    let log = "\
  Found link https://example.org/a/x_y-1.2-cp311-cp311-manylinux_2_28_x86_64.whl (from https://example.org/x-y/), version: 1.2
  Skipping link: none of the wheel's tags (cp39-abi3-win_amd64) are compatible: https://example.org/b/x_y-1.1-cp39-abi3-win_amd64.whl#sha256=0 (from https://example.org/x-y/)
  Skipping link: none of the wheel's tags (cp314-cp314t-win_amd64) are compatible: https://example.org/c/x_y-1.1-cp314-cp314t-win_amd64.whl (from https://example.org/x-y/)
  Skipping link: yanked for reason: broken: https://example.org/d/x_y-1.0-py3-none-any.whl (from https://example.org/x-y/)";
    let wheels = pip::parse_log(log);
    assert_eq!(row::join_words(wheels.iter().map(|wheel| &wheel.version)), "1.2 1.1");
    assert!(wheels[1].package == "x-y" && wheels[1].python_minors.contains(&14));
    assert!(wheels[1].runs_on(Platform::Win64) && !wheels[1].runs_on(Platform::Linux64));
}

/// The dependencies are some of those of conda-forge's pytorch 2.10.0.
#[test]
fn conda_dependencies_become_pep_440_ranges() {
    let depends = [
        "libabseil * cxx17*",
        "libabseil >=20260107.1,<20260108.0a0",
        "cuda-version >=12.9,<13",
        "libcudnn >=9.10.2.21,<10.0a0",
        "sympy >=1.13.3",
        "triton 3.6.0",
    ];
    let package =
        conda::Package { depends: depends.map(String::from).into(), ..Default::default() };
    let shared =
        requires::SharedPackages::load(&compile_input_tables().unwrap(), Ecosystem::Conda).unwrap();
    let mut requires = requires::RequirementSet::new(&shared);
    package
        .list_dependencies()
        .for_each(|(name, bounds)| requires.add_requirement(name, [], bounds));
    assert_eq!(requires.format_cell(), "libabseil>=20260107.1,<20260108 triton==3.6.0");
    assert_eq!(requires.find_cudnn_range().unwrap(), ">=9.10.2.21,<10");
    assert_eq!(package.find_min_cuda(), Some(CudaVersion::new(12, 9)));
}

#[test]
fn redundant_bound_is_omitted() {
    let shared =
        requires::SharedPackages::load(&compile_input_tables().unwrap(), Ecosystem::Pip).unwrap();
    let mut requires = requires::RequirementSet::new(&shared);
    requires.add_requirement(
        "numpy",
        [],
        [">=1.22", "<2.5", "!=2.1.0", ">=1.24", "<3"].map(String::from),
    );
    assert_eq!(requires.format_cell(), "numpy>=1.24,<2.5,!=2.1.0");
}

#[test]
fn every_recipe_is_valid() {
    let catalog = crate::support::compile_catalog().unwrap();
    let recipes: Vec<Recipe> = read_table("builds/recipes.csv").unwrap();
    assert!(!recipes.is_empty());
    for recipe in recipes {
        assert!(catalog.find_framework(&recipe.framework).is_some());
        get_ecosystem(&catalog, &recipe.channel).unwrap();
        assert!(!recipe.parse_platforms().unwrap().is_empty());
        assert!(recipe.compile_own_pattern().unwrap().is_match(&recipe.package));
        recipe::compile_full_match(&recipe.files).unwrap();
        recipe.select_releases(Vec::new(), None).unwrap();
    }
}

#[test]
fn only_default_channels_are_measured() {
    let catalog = compile_input_tables().unwrap();
    assert_eq!(get_ecosystem(&catalog, "conda-forge").unwrap(), Ecosystem::Conda);
    assert!(get_ecosystem(&catalog, "pytorch-index").is_err());
    assert!(get_ecosystem(&catalog, "unknown").is_err());
}

#[test]
fn rewriting_a_measured_table_changes_no_byte() {
    let catalog = compile_input_tables().unwrap();
    for recipe in read_table::<Recipe>("builds/recipes.csv").unwrap() {
        let path = format!("builds/measured/{}.csv", recipe.framework);
        let table = BuildTable::from_rows(&catalog, read_table(&path).unwrap()).unwrap();
        let mut writer = csv::Writer::from_writer(Vec::new());
        table.to_rows().iter().for_each(|row| writer.serialize(row).unwrap());
        // A framework that was never measured has no file.
        let expected = fs::read(get_workspace_root().join("data").join(&path)).unwrap_or_default();
        assert!(writer.into_inner().unwrap() == expected, "{path}");
    }
}
