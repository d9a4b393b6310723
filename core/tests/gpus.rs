//! Finding a GPU. Capabilities are those of NVIDIA's lists and Mesa's chip table.

mod common;

use std::collections::HashSet;

use common::get_catalog;
use cudafit_core::{
    catalog::ResolvedGpu,
    types::{ComputeCapability, Gpu, GpuClass},
};
use proptest::{prelude::*, test_runner::RngSeed};

fn resolve_gpu(text: &str) -> Gpu {
    match get_catalog().resolve_gpu(text) {
        Ok(ResolvedGpu::Nvidia(gpu)) => gpu,
        other => panic!("{text}: {other:?}"),
    }
}

fn list_choices(text: &str) -> Vec<String> {
    get_catalog().resolve_gpu(text).expect_err(text).choices
}

fn list_all_gpus() -> impl Iterator<Item = Gpu> {
    get_catalog().architectures().iter().flat_map(|it| get_catalog().list_gpus(it.capability))
}

#[test]
fn easily_confused_gpus_resolve_by_name_and_by_id() {
    let mut table = csv::Reader::from_reader(&include_bytes!("fixtures/gpus/tricky.csv")[..]);
    let rows: Vec<(String, String, String)> = table.deserialize().map(Result::unwrap).collect();
    assert_eq!(rows.len(), 26);
    for (name, capability, ids) in &rows {
        for text in ids.split_whitespace().chain([name.as_str()]) {
            assert_eq!(&resolve_gpu(text).capability.to_string(), capability, "{text}");
        }
    }
}

#[test]
fn names_resolve_as_people_and_tools_write_them() {
    let mut mismatches = Vec::new();
    for line in include_str!("fixtures/gpus/spellings.txt").lines() {
        let (text, expected) = line.split_once(" => ").unwrap();
        let found = match get_catalog().resolve_gpu(text) {
            Ok(ResolvedGpu::Nvidia(found)) => {
                assert_eq!(resolve_gpu(&found.name).capability, found.capability, "{text}");
                format!("{} {}", found.capability, found.name)
            }
            Ok(ResolvedGpu::OtherVendor(vendor)) => vendor.into(),
            Err(error) => error.to_string(),
        };
        if found != expected {
            mismatches.push(format!("{text} => {found}"));
        }
    }
    assert!(mismatches.is_empty(), "\n{}", mismatches.join("\n"));
}

#[test]
fn every_name_in_the_catalog_resolves_to_itself() {
    let mismatches: Vec<_> =
        list_all_gpus().filter(|listed| resolve_gpu(&listed.name) != *listed).collect();
    assert_eq!(mismatches, []);
}

#[test]
fn the_catalog_has_600_names_with_pci_ids() {
    let mut table = csv::Reader::from_reader(&include_bytes!("../../data/gpus/gpus.csv")[..]);
    let ids = table.headers().unwrap().iter().position(|column| column == "pci_ids").unwrap();
    let rows = table.records().map(Result::unwrap).filter(|row| !row[ids].is_empty());
    assert!(rows.map(|row| row[0].to_owned()).collect::<HashSet<_>>().len() >= 600);
}

#[test]
fn an_ambiguous_name_gets_a_choice_for_each_capability() {
    let list_capabilities = |text| -> Vec<String> {
        list_choices(text).iter().map(|choice| resolve_gpu(choice).capability.to_string()).collect()
    };
    assert_eq!(list_capabilities("GT 730"), ["3.5", "3.0", "2.1"]);
    assert_eq!(list_capabilities("GTX 860M"), ["5.0", "3.0"]);
    assert_eq!(list_capabilities("RTX 4000"), ["12.0", "8.9", "7.5"]);
    assert_eq!(list_capabilities("nano"), ["8.7", "5.3"]);
    assert_eq!(list_capabilities("Blackwell"), ["12.1", "12.0", "11.0", "10.3", "10.0"]);
    assert_eq!(list_capabilities("GeForce GTX TIT..."), ["5.2", "3.5"]);
    assert!(list_capabilities("NVIDIA GeForce ...").len() > 5);
    assert_eq!(list_choices("GT 730")[0], "GeForce GT 730 (GK208B)");
}

#[test]
fn a_typo_is_rejected_with_the_nearest_names() {
    for (typo, expected) in [
        ("RTX 3909", "GeForce RTX 3090"),
        ("GTX 3090", "GeForce RTX 3090"),
        ("Gefroce RTX 4090", "GeForce RTX 4090"),
        ("Telsa V100", "Tesla V100"),
        ("H1000", "H100"),
        ("8.5", "8.6"),
    ] {
        assert!(list_choices(typo).contains(&expected.into()), "{typo}: {:?}", list_choices(typo));
    }
    for unknown in ["", "NVIDIA", "RTX 6090", "10de:ffff", "535.171", "NVIDIA Graphics Device"] {
        assert!(get_catalog().resolve_gpu(unknown).is_err(), "{unknown}");
    }
}

#[test]
fn class_and_host_follow_the_product() {
    for (name, class, arm_host) in [
        ("TITAN V", GpuClass::GeForce, false),
        ("RTX A6000", GpuClass::Workstation, false),
        ("T1000", GpuClass::Workstation, false),
        ("T4", GpuClass::DataCentre, false),
        ("RTX PRO 6000 Blackwell Server Edition", GpuClass::DataCentre, false),
        ("RTX PRO 6000", GpuClass::Unknown, false),
        ("GH200", GpuClass::DataCentre, true),
        ("DGX Spark", GpuClass::Workstation, true),
        ("Orin (nvgpu)", GpuClass::Jetson, true),
        ("8.7", GpuClass::Jetson, true),
        ("8.6", GpuClass::Unknown, false),
    ] {
        assert_eq!(
            (resolve_gpu(name).class, resolve_gpu(name).arm_host),
            (class, arm_host),
            "{name}"
        );
    }
}

#[test]
fn a_reported_capability_disambiguates_the_name_and_overrides_it() {
    let get_name = |text, major, minor| {
        get_catalog().get_reported_gpu(text, ComputeCapability::new(major, minor)).name
    };
    assert_eq!(get_name("NVIDIA GeForce GT 730", 3, 5), "GeForce GT 730 (GK208B)");
    assert_eq!(get_name("NVIDIA A100", 9, 0), "compute capability 9.0 GPU");
    assert_eq!(get_name("$(reboot)", 8, 6), "compute capability 8.6 GPU");
}

#[test]
fn search_puts_the_plain_name_first() {
    let find_first = |text| get_catalog().search_gpus(text, 8).remove(0).name;
    assert_eq!(find_first("309"), "GeForce RTX 3090");
    assert_eq!(find_first("a10"), "A10");
    assert_eq!(find_first("1080t"), "GeForce GTX 1080 Ti");
    assert_eq!(find_first("nvidia h100"), "H100");
    assert_eq!(get_catalog().search_gpus("rtx", 8).len(), 8);
    assert_eq!(get_catalog().search_gpus("zzz", 8), []);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn no_text_panics_or_reaches_a_name(
        text in r"(RTX|sm_|10de:|GA102|3090|A100|-4C|\.\.\.|[ /\[<$;é…]|\PC){0,6}"
    ) {
        get_catalog().search_gpus(&text, 3);
        if let Ok(ResolvedGpu::Nvidia(gpu)) = get_catalog().resolve_gpu(&text) {
            prop_assert!(gpu.name.chars().all(|c| c.is_ascii_alphanumeric() || " .-()".contains(c)));
        }
    }
}
