//! Precedence between the page's inputs.

mod common;

use common::get_catalog;
use cudafit_core::input::{
    Query,
    form::{self, Addition},
    paste,
};

const PASCAL: &str = include_str!("fixtures/pastes/smi-r580-pascal.txt");
const R535: &str = include_str!("fixtures/pastes/smi-r535-with-nvcc.txt");
const MODULES: &str = include_str!("fixtures/pastes/module-avail-lmod.txt");
const H100: &str = include_str!("fixtures/reports/h100.json");
const PACKAGES: &str = "torch==2.8.0+cu128\nnumpy==2.1.0\n";
const ERROR: &str = "CUDA error: no kernel image is available for execution on the device";

fn add_text(query: &mut Query, text: &str) -> Vec<String> {
    let reports = &paste::read(get_catalog(), text.as_bytes()).unwrap();
    form::add_reports(get_catalog(), query, &Addition { reports, ..Addition::default() }).unwrap()
}

fn collect_texts(search: &str, texts: &[&str]) -> Query {
    let mut query = Query::parse(search);
    for text in texts {
        add_text(&mut query, text);
    }
    query
}

fn list_kinds(query: &Query) -> Vec<String> {
    form::read_reports(get_catalog(), query).unwrap().iter().map(form::describe_kind).collect()
}

fn list_torch_versions(query: &Query) -> Vec<String> {
    let packages =
        form::read_reports(get_catalog(), query).unwrap().into_iter().flat_map(|it| it.packages);
    packages.filter(|it| it.name == "torch").map(|it| it.version).collect()
}

#[test]
fn inputs_merge_in_any_order() {
    for texts in [[PASCAL, PACKAGES, ERROR], [ERROR, PACKAGES, PASCAL], [PACKAGES, PASCAL, ERROR]] {
        let query = collect_texts("", &texts);
        let mut kinds = list_kinds(&query);
        kinds.sort();
        assert_eq!(kinds, ["GPU and driver", "Messages", "Packages"]);
        assert_eq!(query.get("gpu"), Some("NVIDIA GeForce GTX 1060 6GB"));
    }
}

#[test]
fn more_input_about_the_same_machine_keeps_corrections() {
    let mut query = collect_texts("", &[PASCAL]);
    query.set("platform", "wsl");
    query.set("driver", "581.29");
    let (previous_reading, longer) =
        (&paste::read(get_catalog(), PASCAL.as_bytes()).unwrap(), [PASCAL, ERROR]);
    let reports = &paste::read(get_catalog(), longer.join("\n").as_bytes()).unwrap();
    let edit = Addition { reports, previous_reading, is_another_node: false };
    assert_eq!(form::add_reports(get_catalog(), &mut query, &edit), Ok(Vec::new()));
    assert!(add_text(&mut query, &[PASCAL, ERROR, PACKAGES].join("\n")).is_empty());
    assert_eq!(list_kinds(&query), ["GPU, driver, packages and messages"]);
    assert_eq!((query.get("platform"), query.get("driver")), (Some("wsl"), Some("581.29")));
}

#[test]
fn an_input_without_hardware_keeps_the_typed_machine() {
    let login_node =
        r#"{"cudafit_report": 1, "probe": "0.1.0", "modules": [{"name": "cuda/12.4"}]}"#;
    for text in [MODULES, PACKAGES, ERROR, login_node] {
        let mut query = Query::parse("gpu=V100&driver=535&driver-cuda=12.2");
        assert!(add_text(&mut query, text).is_empty());
        query.remove("report");
        assert_eq!(query.to_string(), "gpu=V100&driver=535&driver-cuda=12.2");
    }
}

#[test]
fn a_first_machine_replaces_only_the_typed_values_that_it_contradicts() {
    let mut query = Query::parse("gpu=T4&driver=470&driver-cuda=11.4&python=3.11");
    assert_eq!(add_text(&mut query, PASCAL), ["GPU T4", "driver 470", "CUDA version 11.4"]);
    assert_eq!((query.get("python"), query.get("driver-cuda")), (Some("3.11"), None));
}

#[test]
fn a_typed_platform_that_contradicts_the_reported_driver_is_replaced() {
    let mut query = Query::parse("platform=win-64");
    assert_eq!(add_text(&mut query, PASCAL), ["system win-64"]);
    assert_eq!(query.get("platform"), None);
}

#[test]
fn another_machine_replaces_the_first_unless_it_is_a_node() {
    let mut query = collect_texts("python=3.11", &[PASCAL, ERROR]);
    let mut cluster = query.clone();
    assert_eq!(add_text(&mut query, R535), ["2 earlier inputs", "Python 3.11"]);
    assert_eq!(query.get("driver"), Some("535.104.12"));

    let reports = &paste::read(get_catalog(), H100.as_bytes()).unwrap();
    let node = Addition { reports, is_another_node: true, ..Addition::default() };
    assert_eq!(form::add_reports(get_catalog(), &mut cluster, &node), Ok(Vec::new()));
    assert_eq!(cluster.all("gpu").count(), 2);
    assert_eq!(form::count_machines(&form::read_reports(get_catalog(), &cluster).unwrap()), 2);
}

#[test]
fn latest_version_of_a_package_replaces_earlier_ones() {
    let mut query = collect_texts("", &[PASCAL, PACKAGES]);
    assert_eq!(add_text(&mut query, "torch==2.8.0+cu126\n"), ["1 earlier input"]);
    assert_eq!(list_torch_versions(&query), ["2.8.0+cu126"]);
    assert!(add_text(&mut query, "torch==2.8.0\n").is_empty());
    assert_eq!(list_torch_versions(&query), ["2.8.0+cu126", "2.8.0"]);
}

#[test]
fn redacted_packages_of_two_inputs_are_distinct() {
    let mut query = collect_texts("", &["torch==2.8.0\nacme-billing==1.0\n"]);
    assert!(add_text(&mut query, "jax==0.6.2\nacme-search==2.0\n").is_empty());
    let reports = form::read_reports(get_catalog(), &query).unwrap();
    let names: Vec<_> = reports[0].packages.iter().map(|it| it.name.clone()).collect();
    assert_eq!(form::describe_packages(&names), "torch and 1 redacted name");
}

#[test]
fn removing_an_input_removes_its_values_and_keeps_typed_ones() {
    let mut query = collect_texts("python=3.11", &[PASCAL]);
    assert_eq!(
        form::remove_report(get_catalog(), &mut query, 0).unwrap(),
        ["the input “GPU and driver”"]
    );
    assert_eq!(query.to_string(), "python=3.11");
}

#[test]
fn editing_the_driver_removes_the_previous_drivers_cuda_version() {
    for (before, driver, fragment, expected) in [
        ("driver=535&driver-cuda=12.2", "580", "", "driver=580"),
        ("driver=535&driver-cuda=12.2", "", "", ""),
        ("driver=535&driver-cuda=12.2", "535.171.04", "", "driver=535.171.04&driver-cuda=12.2"),
        ("driver=535&driver-cuda=12.2", "5", "", "driver=5&driver-cuda=12.2"),
        ("driver-cuda=12.4", "535", "", "driver-cuda=12.4&driver=535"),
        ("driver=535&compat=12.4", "550", "compat=12.4", "driver=550"),
        ("driver=535&compat=12.4", "", "compat=12.4", ""),
        ("driver=535&compat=13.0", "550", "", "driver=550&compat=13.0"),
    ] {
        let mut after = Query::parse(before);
        after.set("driver", driver);
        form::remove_stale_fields(
            get_catalog(),
            &Query::parse(before),
            &mut after,
            &Query::parse(fragment),
        );
        assert_eq!(after.to_string(), expected, "{before} with driver {driver}");
    }
}

#[test]
fn only_side_effects_are_listed_as_discarded() {
    let list = |before, after, field| {
        form::list_discarded(&Query::parse(before), &Query::parse(after), field).join("; ")
    };
    assert_eq!(list("gpu=T4&driver=535", "gpu=L4&driver=535", None), "");
    assert_eq!(list("gpu=T4&gpu=L4", "gpu=H100", None), "GPU T4 and L4");
    assert_eq!(
        list("driver=535&driver-cuda=12.2", "driver=580", Some("driver")),
        "CUDA version 12.2"
    );
    assert_eq!(list("framework=jax", "toolkit=12.4", None), "framework jax");
    assert_eq!(list("report=a&module=cuda/11.8&module=cuda/12.4", "", None), "1 input; 2 modules");
}
