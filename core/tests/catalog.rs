//! The validation of `data/`, and the shards that it compiles to.

mod common;

use std::{fs, path::PathBuf};

use common::{get_catalog, read_data_files};
use cudafit_core::{
    api,
    catalog::{Catalog, DataFiles, ShardError},
    input::{InstallRequest, Machine, Query},
};
use rstest::rstest;

/// Returns the project's files, with the first `old_text` of the file `path` replaced.
fn edit_data_file(path: &str, old_text: &str, new_text: &str) -> DataFiles {
    let mut files = read_data_files();
    let text = files.get(path).unwrap();
    assert!(text.contains(old_text), "{path} lacks {old_text}");
    files.insert(path, text.replacen(old_text, new_text, 1));
    files
}

#[rstest]
#[case::misspelt_column("nvidia/toolkits.csv", "gcc_min", "gcc_mni", "unknown field `gcc_mni`")]
#[case::misspelt_optional_column(
    "builds/corrections/pytorch.csv",
    ",install,",
    ",instal,",
    "unknown field `instal`"
)]
#[case::no_source_column("nvidia/drivers.csv", ",source", ",origin", "names no source")]
#[case::invalid_target("nvidia/toolkits.csv", "sm_70", "sm_7x", "sm_7x")]
#[case::rows_out_of_order("nvidia/drivers.csv", "\n535,", "\n435,", "belongs before it")]
#[case::unknown_channel("builds/documented/jax.csv", ",pypi,", ",pipy,", "lacks `pipy`")]
#[case::unknown_framework("builds/issues.csv", "\npytorch,", "\npytroch,", "lacks `pytroch`")]
#[case::unknown_gpu_in_profile("sites/jean-zay.toml", "\"V100", "\"V1000", "V1000")]
fn invalid_data_is_rejected_with_its_position(
    #[case] path: &str,
    #[case] old_text: &str,
    #[case] new_text: &str,
    #[case] expected_text: &str,
) {
    let errors = api::compile_catalog(&edit_data_file(path, old_text, new_text)).unwrap_err();
    assert!(errors[0].to_string().starts_with(&format!("data/{path}:")), "{}", errors[0]);
    assert!(errors[0].message.contains(expected_text), "{}", errors[0]);
}

/// Includes the tables that only xtask reads.
#[rstest]
fn every_row_names_its_source(#[files("../data/**/*.csv")] path: PathBuf) {
    let text = fs::read_to_string(path).unwrap();
    let mut table = csv::Reader::from_reader(text.as_bytes());
    let index = table.headers().unwrap().iter().position(|name| name == "source");
    for record in table.records().map(Result::unwrap) {
        assert!(
            !record[index.unwrap()].trim().is_empty(),
            "line {}",
            record.position().unwrap().line()
        );
    }
}

#[test]
fn base_shard_does_not_grow_with_the_number_of_builds() {
    let mut files = read_data_files();
    let header = "version,variant,platform,channel,cuda,libraries,install,source\n";
    let rows =
        (0..3000).map(|patch| format!("0.0.{patch},cu128,linux-64,pypi,12.8,own,torch,test\n"));
    let original = api::compile_catalog(&files).unwrap().encode_shards();
    files.insert("builds/documented/large.csv", header.to_owned() + &rows.collect::<String>());
    let frameworks = files.get("builds/frameworks.csv").unwrap();
    files.insert(
        "builds/frameworks.csv",
        format!("{frameworks}large,Large,,large,,import large,,test\n"),
    );
    let enlarged = api::compile_catalog(&files).unwrap().encode_shards();
    assert!(enlarged.last().unwrap().1.len() > 100_000);
    assert!(enlarged[0].1.len() - original[0].1.len() < 100);
}

#[rstest]
#[case("gpu=3090&driver=535")]
#[case("gpu=3090&driver=535&framework=torch")]
#[case("gpu=V100&driver=470&framework=vllm&installer=pip")]
#[case("gpu=H100&driver=580&framework=jax&framework=tensorflow&platform=win-64")]
fn required_shards_give_the_same_advice_as_all_shards(#[case] query: &str) {
    let (query, shards) = (Query::parse(query), get_catalog().encode_shards());
    let partial = Catalog::from_base_shard(&shards[0].1).unwrap();
    let required = api::list_required_shards(&partial, &query);
    for (name, bytes) in shards.into_iter().filter(|(name, _)| required.contains(name)) {
        partial.add_shard(&name, bytes).unwrap();
    }
    let advise = |catalog| {
        let machine = Machine::from_query(catalog, &query).unwrap();
        api::advise(catalog, &machine, &InstallRequest::from_query(catalog, &query).unwrap())
    };
    assert_eq!(advise(&partial), advise(get_catalog()));
}

#[test]
fn truncated_base_shard_is_an_error() {
    let (name, bytes) = get_catalog().encode_shards().remove(0);
    let error = Catalog::from_base_shard(&bytes[..bytes.len() / 2]).unwrap_err();
    assert_eq!(error, ShardError::Invalid(name));
}
