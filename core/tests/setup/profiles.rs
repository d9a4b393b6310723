use cudafit_core::{
    input::{
        Inputs, Query,
        setup::Topic,
        site::{self, Profile},
    },
    types::InputError,
};
use proptest::{prelude::*, test_runner::RngSeed};

use crate::{
    assert_commands, assert_finding, common::get_catalog, join_all_commands, try_get_guide,
};

/// The example in the manual, so that the tests keep it valid.
fn get_example() -> &'static str {
    let manual = include_str!("../../../docs/site-profiles.md");
    manual.split("```toml").nth(1).and_then(|rest| rest.split("```").next()).unwrap().trim_start()
}

fn create_query(profile: &str, rest: &str) -> Query {
    let mut query = Query::parse(rest);
    query.push(site::FIELD, profile);
    query
}

fn parse_profile(text: &str) -> Result<Profile, InputError> {
    Profile::parse(get_catalog(), text)
}

#[test]
fn partition_fills_missing_fields() {
    let query =
        Inputs::merge(get_catalog(), &create_query(get_example(), "partition=hopper"), Vec::new())
            .unwrap()
            .query;
    assert_eq!((query.get("gpu"), query.get("driver")), (Some("H100"), Some("570.124.06")));
    let query = Inputs::merge(
        get_catalog(),
        &create_query(get_example(), "gpu=H100&driver-cuda=13.0"),
        Vec::new(),
    )
    .unwrap()
    .query;
    assert_eq!((query.get("driver"), query.get("glibc")), (None, Some("2.34")));
    let guide =
        try_get_guide(Topic::Module, create_query(get_example(), "partition=hopper")).unwrap();
    assert_commands(&guide, &["module load arch/hopper", "module load cuda/12.8.1"]);
}

#[test]
fn profile_with_bom_crlf_or_utf16_is_parsed() {
    let windows = format!("\u{feff}{}", get_example().replace("\r\n", "\n").replace('\n', "\r\n"));
    let utf16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [windows.as_bytes(), &utf16] {
        assert_eq!(
            parse_profile(&site::read_file(get_catalog(), bytes).unwrap()),
            parse_profile(get_example())
        );
    }
}

#[test]
fn comments_are_removed_and_the_profile_is_unchanged() {
    let commented = r#"# Maintainer: private@example.org
version = 1 # private
name = "Cluster #2" # private
notes = [ # private
  'Use queue #1.', # private
  """Line one
# is not a comment.""",
]
[[partitions]] # private
name = "gpu"
gpus = ["A100"]#private"#;
    let bundled =
        get_catalog().site_profiles().iter().map(|(_, text)| format!("# private\n{text}"));
    for text in bundled.chain([commented.into(), commented.replace('\n', "\r\n")]) {
        let stripped = site::read_file(get_catalog(), text.as_bytes()).unwrap();
        assert!(!stripped.contains("private"), "{stripped}");
        assert_eq!(parse_profile(&stripped).unwrap(), parse_profile(&text).unwrap());
    }
}

#[test]
fn profile_error_names_its_position() {
    for (valid, invalid, message) in [
        ("version = 1", "version = 2\nqueues = 3", "it has version 2"),
        ("version = 1", "", "missing field `version`"),
        ("version = 1", "version = 1\ncommands = ['id']", "line 2: unknown field `commands`"),
        ("\"cuda/12.8.1\"", "\"cuda/12.8.1; id\"", "line 4: expected only letters"),
        ("\"arch/hopper\"", "\"--force\"", "a letter or digit at the start"),
        ("[\"H100\"]", "[\"H1000000\"]", "partition hopper"),
        ("partition = \"hopper\"", "partition = \"hoper\"", "rule 1 names hoper"),
        ("name = \"hopper\"", "name = \"volta\"", "two partitions are named volta"),
        ("oldest_cuda = \"12.0\"", "", "rule 1 needs oldest_cuda"),
    ] {
        let error = parse_profile(&get_example().replace(valid, invalid)).unwrap_err();
        assert!(error.message().contains(message), "{error}");
    }
    let large = format!("{}#{}", get_example(), "x".repeat(site::MAX_PROFILE_SIZE));
    assert!(
        site::read_file(get_catalog(), large.as_bytes())
            .unwrap_err()
            .message()
            .contains("larger than 64 kB")
    );
}

#[test]
fn notes_stay_out_of_commands() {
    let profile = get_example().replace("Compile on", r"$(touch x)\n\u001b[2J Compile on");
    for topic in Topic::ALL {
        assert!(
            !join_all_commands(&try_get_guide(*topic, create_query(&profile, "")).unwrap())
                .contains("touch")
        );
    }
    assert_finding(
        &try_get_guide(Topic::Module, create_query(&profile, "")).unwrap(),
        "site-note",
        "$(touch x) [2J Compile on",
    );
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..Default::default() })]

    #[test]
    fn mutated_profile_is_rejected_or_gives_inert_module_commands(
        edits in prop::collection::vec((0..get_example().len(), 0..6usize, any::<u8>()), 1..3),
    ) {
        let mut bytes = get_example().as_bytes().to_vec();
        for (start, length, byte) in edits {
            bytes.splice(start.min(bytes.len())..(start + length).min(bytes.len()), [byte]);
        }
        if let Ok(guide) = site::read_file(get_catalog(), &bytes).and_then(|text| try_get_guide(Topic::Module, create_query(&text, ""))) {
            for line in guide.candidates.iter().flat_map(|candidate| &candidate.commands) {
                prop_assert!(line.chars().all(|c| c.is_ascii_alphanumeric() || " ._+-/".contains(c)), "{line}");
                prop_assert_eq!(line.split(' ').count(), 3);
            }
        }
    }
}

#[test]
fn utf16_file_truncated_at_the_limit_is_rejected() {
    let start = "\u{feff}version = 1\nname = 'x'\n[[partitions]]\nname = 'p'\ngpus = ['A100']\n#";
    let text = start.to_owned() + &" ".repeat(site::MAX_PROFILE_SIZE);
    let bytes: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert!(site::read_file(get_catalog(), &bytes[..site::MAX_PROFILE_SIZE]).is_ok());
    let error = site::read_file(get_catalog(), &bytes[..=site::MAX_PROFILE_SIZE]).unwrap_err();
    assert!(error.message().contains("larger than 64 kB"), "{error}");
}
