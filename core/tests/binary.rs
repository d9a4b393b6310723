//! The binary reader and `api::inspect`. `fixtures/binaries/build.sh` compiles the fixtures, and
//! the expected targets are those that cuobjdump 12.9 lists for them.

mod common;

use std::{
    fs,
    io::{Cursor, Write},
    path::Path,
};

use common::{get_catalog, parse_machine};
use cudafit_core::{
    api::{self, Inspection},
    input::{
        Machine,
        binary::{self, FileContents},
    },
    types::{
        BinaryError, Cause,
        Status::{self, Fails, Limited, Unknown, Works},
    },
};
use proptest::{
    prelude::*,
    test_runner::{Config, RngSeed},
};
use rstest::rstest;
use zip::{ZipWriter, write::SimpleFileOptions};

fn read_fixture(name: &str) -> Vec<u8> {
    fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/binaries").join(name))
        .unwrap()
}

fn create_zip(entries: &[(&str, Vec<u8>)]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (path, bytes) in entries {
        zip.start_file(*path, SimpleFileOptions::default()).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// Returns a wheel with the fixtures `names` and one Python module.
fn create_wheel(names: &[&str]) -> Vec<u8> {
    let mut entries: Vec<_> = names.iter().map(|name| (*name, read_fixture(name))).collect();
    entries.push(("demo/__init__.py", b"MZ = 'a module, not a DLL'\n".to_vec()));
    create_zip(&entries)
}

fn read_bytes(bytes: &[u8]) -> Result<FileContents, BinaryError> {
    binary::read_file("file", Cursor::new(bytes), &mut |_| {})
}

fn inspect_bytes(name: &str, bytes: &[u8], query: &str) -> Inspection {
    api::inspect(get_catalog(), &parse_machine(query).unwrap(), name, &read_bytes(bytes)).unwrap()
}

/// An empty `id` accepts any findings.
#[track_caller]
fn assert_verdict(bytes: &[u8], query: &str, expected: Status, id: &str) {
    let verdict = inspect_bytes("file", bytes, query).verdict;
    let has_id = id.is_empty() || verdict.has_cause(id.parse().unwrap());
    assert!(verdict.status == expected && has_id, "on {query}: {verdict:#?}");
}

fn find_first_fatbin(bytes: &[u8]) -> usize {
    memchr::memmem::find(bytes, &0xBA55_ED50_u32.to_le_bytes()).unwrap()
}

#[rstest]
#[case("uneven.so", 4, "sm_75:3 sm_80:3 sm_90a:1 sm_120:1", "12.9")]
#[case("ptx.so", 1, "compute_80:1", "12.9")]
#[case("cuda13.so", 1, "sm_100f:1", "13.0")]
#[case::relocatable_fatbin_is_excluded("linked.so", 1, "sm_80:1", "12.9")]
#[case("windows.dll", 1, "sm_75:1 sm_80:1", "12.9")]
fn slice_and_stream_readers_match_cuobjdump(
    #[case] name: &str,
    #[case] fatbin_count: u32,
    #[case] expected_counts: &str,
    #[case] expected_cuda: &str,
) {
    let mapped = binary::read_library(&read_fixture(name)).unwrap();
    let counts = mapped.code.count_fatbins_by_target();
    let counts: Vec<_> = counts.iter().map(|(target, count)| format!("{target}:{count}")).collect();
    assert_eq!((mapped.code.fatbin_count(), &*counts.join(" ")), (fatbin_count, expected_counts));
    assert_eq!(mapped.code.find_build_cuda(get_catalog()).unwrap().to_string(), expected_cuda);
    assert_eq!(read_bytes(&create_wheel(&[name])), Ok(FileContents::from_binary(name, mapped)));
}

/// lld puts a symbol table of any size between the two, as in TensorFlow's libraries.
#[test]
fn section_names_are_found_far_from_the_section_table() {
    let mut bytes = read_fixture("linked.so");
    let table = u64::from_le_bytes(bytes[40..48].try_into().unwrap()) as usize;
    let names_index = usize::from(bytes[62]);
    let offset_field = table + 64 * names_index + 24;
    let names = u64::from_le_bytes(bytes[offset_field..][..8].try_into().unwrap()) as usize;
    let gap = 1 << 20;
    bytes[offset_field..][..8].copy_from_slice(&((names + gap) as u64).to_le_bytes());
    bytes[40..48].copy_from_slice(&((table + 2 * gap) as u64).to_le_bytes());
    let padded = [&bytes[..names], &bytes[names..table], &bytes[table..]].join(&vec![0; gap][..]);
    assert_eq!(read_bytes(&padded).unwrap().binaries[0].code.fatbin_count(), 1);
}

#[test]
fn fatbin_is_found_across_a_buffer_boundary() {
    let dll = read_fixture("windows.dll");
    let start = find_first_fatbin(&dll);
    for padding in (256 << 10) - 100..(256 << 10) + 80 {
        let archive = [b"!<arch>\n", &vec![b' '; padding][..], &dll[start..]].concat();
        assert_eq!(read_bytes(&archive).unwrap().binaries[0].code.fatbin_count(), 1, "{padding}");
    }
}

#[test]
fn invalid_fatbin_error_has_its_offset() {
    let mut bytes = read_fixture("ptx.so");
    let offset = find_first_fatbin(&bytes);
    // The header size of the first entry.
    bytes[offset + 20..][..4].fill(0);
    let expected = BinaryError::InvalidFatbin { offset: offset as u64 };
    assert_eq!(binary::read_library(&bytes).unwrap_err(), expected);
    assert_eq!(read_bytes(&bytes).unwrap_err(), expected);
    assert_verdict(&bytes, "gpu=8.0&driver=580", Unknown, "unreadable");
}

#[test]
fn summary_separates_coverage_from_other_targets() {
    let file = &inspect_bytes("file", &read_fixture("uneven.so"), "").files[0];
    assert_eq!(file.format_coverage(), "sm_75 (3), sm_80 (3)");
    assert_eq!(file.format_other_targets(), "sm_90a (1), sm_120 (1)");
}

#[rstest]
#[case("uneven.so", "gpu=8.6&driver=580", Works, "")]
#[case("uneven.so", "gpu=12.0&driver=580", Fails, "partial-coverage")]
#[case("uneven.so", "gpu=9.0&driver=580", Fails, "gpu-too-new")]
#[case("uneven.so", "gpu=7.0&driver=580", Fails, "gpu-dropped")]
#[case("uneven.so", "gpu=8.0&driver=580&platform=wsl", Works, "")]
#[case("patchy.so", "gpu=7.5&driver=580", Limited, "partial-coverage")]
#[case("cuda13.so", "gpu=10.0&driver=575", Fails, "driver-too-old")]
#[case("cuda13.so", "gpu=10.3&driver=580", Works, "")]
#[case("ptx.so", "gpu=9.0&driver=535", Fails, "ptx-too-new")]
#[case("ptx.so", "gpu=9.0&driver=580", Limited, "")]
#[case("windows.dll", "gpu=8.0&driver=580", Fails, "platform")]
#[case("windows.dll", "gpu=8.0&driver=580&platform=win-64", Works, "")]
fn library_verdict_depends_on_gpu_driver_and_platform(
    #[case] name: &str,
    #[case] query: &str,
    #[case] expected: Status,
    #[case] id: &str,
) {
    assert_verdict(&read_fixture(name), query, expected, id);
}

#[test]
fn wheel_tags_must_match_python_and_glibc() {
    let name = "demo-1.0-cp311-abi3-manylinux_2_24_x86_64.manylinux_2_28_x86_64.whl";
    let wheel = create_wheel(&["uneven.so"]);
    let get_verdict =
        |host| inspect_bytes(name, &wheel, &format!("gpu=8.0&driver=580&{host}")).verdict;
    assert_eq!(get_verdict("python=3.13&glibc=2.26").status, Works);
    assert!(get_verdict("python=3.10").has_cause(Cause::Python));
    assert!(get_verdict("glibc=2.17").has_cause(Cause::Glibc));
}

#[rstest]
#[case(&["uneven.so", "cpu.so", "cuda13.so"], "7.5", Works, "partial-coverage")]
#[case(&["uneven.so", "linked.so"], "7.5", Limited, "partial-coverage")]
#[case(&["uneven.so", "ptx.so"], "12.0", Unknown, "partial-coverage")]
#[case(&["linked.so", "ptx.so"], "7.5", Fails, "gpu-dropped")]
fn failing_library_in_a_wheel_is_reported(
    #[case] names: &[&str],
    #[case] gpu: &str,
    #[case] expected: Status,
    #[case] id: &str,
) {
    assert_verdict(&create_wheel(names), &format!("gpu={gpu}&driver=580"), expected, id);
}

#[rstest]
#[case::cpu_library(read_fixture("cpu.so"), Fails, "cpu-build")]
#[case::cpu_wheel(create_wheel(&["cpu.so"]), Fails, "cpu-build")]
#[case::names_libcuda([&read_fixture("cpu.so")[..], b"libcuda.so.1\0"].concat(), Unknown, "no-gpu-code")]
#[case::pure_python(create_wheel(&[]), Unknown, "no-gpu-code")]
fn cpu_build_needs_a_binary_without_cuda(
    #[case] bytes: Vec<u8>,
    #[case] expected: Status,
    #[case] id: &str,
) {
    assert_verdict(&bytes, "gpu=8.0&driver=580", expected, id);
}

fn truncate_to_half(bytes: Vec<u8>) -> Vec<u8> {
    bytes[..bytes.len() / 2].to_vec()
}

fn read_truncated_library() -> Vec<u8> {
    read_fixture("uneven.so")[..9000].to_vec()
}

#[rstest]
#[case::empty(Vec::new())]
#[case::text(b"text".to_vec())]
#[case::mach_o(b"\xCF\xFA\xED\xFE".to_vec())]
#[case::truncated_library(read_truncated_library())]
#[case::truncated_wheel(truncate_to_half(create_wheel(&["uneven.so"])))]
#[case::truncated_entry(create_zip(&[("cpu.so", read_fixture("cpu.so")), ("truncated.so", read_truncated_library())]))]
fn unreadable_file_is_unknown(#[case] bytes: Vec<u8>) {
    assert_verdict(&bytes, "gpu=8.0&driver=580", Unknown, "unreadable");
}

#[test]
fn wheel_with_excessive_declared_size_is_rejected() {
    let mut bytes = create_zip(&["a", "b", "c", "d", "e"].map(|name| (name, Vec::new())));
    let records: Vec<_> =
        (0..bytes.len()).filter(|at| bytes[*at..].starts_with(b"PK\x01\x02")).collect();
    for record in records {
        bytes[record + 24..record + 28].copy_from_slice(&4_000_000_000_u32.to_le_bytes());
    }
    assert_eq!(read_bytes(&bytes), Err(BinaryError::TooLarge { limit: 16_000_000_000 }));
    let error = api::inspect(get_catalog(), &Machine::default(), "big.whl", &read_bytes(&bytes))
        .unwrap_err();
    assert!(error.message().contains("more than 16.00 GB"), "{error}");
}

proptest! {
    #![proptest_config(Config {
        cases: 400,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn corrupt_input_causes_no_panic(
        name in prop::sample::select(vec!["uneven.so", "cuda13.so", "windows.dll"]),
        header_edits in prop::collection::vec((0..200_usize, any::<u8>()), 0..6),
        random_edits in prop::collection::vec(any::<(prop::sample::Index, u8)>(), 0..30),
    ) {
        let mut bytes = read_fixture(name);
        let fatbin = bytes.windows(2).position(|pair| pair == [0x55, 0xBA]).unwrap();
        for (offset, byte) in header_edits {
            bytes[fatbin + offset] = byte;
        }
        for (index, byte) in random_edits {
            *index.get_mut(&mut bytes) = byte;
        }
        let count_targets = |binary: &binary::Binary| binary.code.count_fatbins_by_target();
        let mapped = binary::read_library(&bytes);
        if let (Ok(mapped), Ok(streamed)) = (&mapped, read_bytes(&bytes)) {
            prop_assert_eq!(count_targets(mapped), count_targets(&streamed.binaries[0]));
        }
        inspect_bytes(name, &bytes, "gpu=8.0&driver=535");
    }
}
