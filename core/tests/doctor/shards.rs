//! A diagnosis needs only the shards of the installed frameworks. Reading any other shard panics.

use cudafit_core::catalog::Catalog;

use super::*;

/// Returns a catalog with the base shard, the diagnosis shard and the shards `names`.
fn load_shards(names: &[&str]) -> Catalog {
    let mut shards = get_catalog().encode_shards().into_iter();
    let catalog = Catalog::from_base_shard(&shards.next().unwrap().1).unwrap();
    let required = shards
        .filter(|(name, _)| name == Catalog::DIAGNOSIS_SHARD || names.contains(&name.as_str()));
    required.for_each(|(name, bytes)| catalog.add_shard(&name, bytes).unwrap());
    catalog
}

#[rstest]
#[case("numpy==2.1.0", &[])]
#[case("cupy-cuda13x==14.2.0", &["package-cupy"])]
#[case("torch==2.11.0\nvllm==0.21.0", &["package-pytorch", "package-vllm"])]
fn diagnosis_reads_only_the_shards_of_installed_frameworks(
    #[case] packages: &str,
    #[case] names: &[&str],
) {
    let text = format_machine("NVIDIA A100", "535.171.04") + packages;
    let diagnosis = api::diagnose::diagnose_reports(&load_shards(names), &read_reports(&[&text]));
    assert_eq!(diagnosis.unwrap(), diagnose(&text));
}

#[test]
fn driver_findings_need_no_package_shard() {
    let reports = read_reports(&[&read_fixture("reports/h200-old-compat.json")]);
    let findings = api::diagnose::driver_findings(&load_shards(&[]), &reports[0]);
    assert_eq!(findings[0].cause(), Cause::ForwardCompat);
}
