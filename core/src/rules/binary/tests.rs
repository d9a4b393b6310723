use rstest::rstest;

use super::*;
use crate::{
    input::binary::GpuCode,
    test_support::{CatalogBuilder, format_problems, parse_machine},
    types::{Cause, CudaVersion, Platform},
};

/// The fatbin count and targets of each group in a library.
type Groups<'a> = &'a [(u32, &'a str)];

const A100: &str = "gpu=A100&driver=580";

fn create_contents(libraries: &[Groups]) -> FileContents {
    let create_binary = |(index, groups): (usize, &Groups)| Binary {
        path: format!("demo/lib{index}.so"),
        platform: Some(Platform::Linux64),
        code: GpuCode { toolkit: Some(CudaVersion::new(12, 8)), ..GpuCode::from_groups(groups) },
        uses_cuda: !groups.is_empty(),
    };
    let binaries = libraries.iter().enumerate().map(create_binary).collect();
    FileContents { binaries, corrupt_entries: Vec::new() }
}

fn run_check(query: &str, name: &str, contents: &FileContents) -> Verdict {
    let catalog = CatalogBuilder::new().build();
    check_file(&catalog, &parse_machine(&catalog, query), name, contents)
}

#[rstest]
#[case::full_coverage(&[(4, "sm_70 sm_80")], "", false)]
#[case::missing_generic_fatbin(&[(4, "sm_70 sm_80"), (1, "sm_90")], "limited partial-coverage", true)]
#[case::missing_gpu_specific_fatbin(&[(4, "sm_70 sm_80"), (1, "sm_90a")], "", false)]
#[case::outside_coverage(&[(4, "sm_90 sm_120"), (1, "sm_80")], "fails gpu-dropped", true)]
#[case::no_code_for_gpu(&[(4, "sm_90 sm_120")], "fails gpu-dropped", false)]
fn library_is_checked_by_its_coverage(
    #[case] groups: Groups,
    #[case] expected: &str,
    #[case] is_partial: bool,
) {
    let verdict = run_check(A100, "file", &create_contents(&[groups]));
    assert_eq!(format_problems(&verdict.findings), expected);
    assert_eq!(verdict.has_cause(Cause::PartialCoverage), is_partial);
}

#[rstest]
#[case::gpu_specific((9, "sm_90a"), Status::Works)]
#[case::half_of_fatbins((4, "sm_90"), Status::Limited)]
#[case::most_fatbins((5, "sm_90"), Status::Unknown)]
fn failing_library_is_weighted_by_fatbin_count(
    #[case] failing_group: (u32, &str),
    #[case] expected: Status,
) {
    let verdict = run_check(A100, "file", &create_contents(&[&[(4, "sm_80")], &[failing_group]]));
    assert_eq!(verdict.status, expected);
    let finding = verdict.findings.iter().find(|it| it.cause() == Cause::PartialCoverage).unwrap();
    assert!(finding.message().contains(" lib1.so "), "{finding:?}");
}

#[test]
fn largest_library_is_reported_if_all_fail() {
    let verdict = run_check(A100, "file", &create_contents(&[&[(1, "sm_70")], &[(2, "sm_90")]]));
    assert_eq!(format_problems(&verdict.findings), "fails gpu-dropped");
    assert!(verdict.findings[0].message().starts_with("lib1.so"));
}

#[rstest]
#[case::exact_match("cp311-cp311", "python=3.11&glibc=2.28", "")]
#[case::newer_python("cp311-cp311", "python=3.12", "fails python")]
#[case::stable_abi("cp311-abi3", "python=3.12", "")]
#[case::older_python("cp311-abi3", "python=3.10", "fails python")]
#[case::older_glibc("py3-none", "glibc=2.27", "fails glibc")]
#[case::other_platform("py3-none", "platform=win-64", "fails platform")]
fn wheel_tags_must_match_machine(#[case] tags: &str, #[case] query: &str, #[case] expected: &str) {
    let name = format!("demo-1.0-{tags}-manylinux_2_28_x86_64.whl");
    let contents = create_contents(&[&[(1, "sm_80")]]);
    let verdict = run_check(&format!("{A100}&{query}"), &name, &contents);
    assert_eq!(format_problems(&verdict.findings), expected);
}

#[test]
fn corrupt_entries_exclude_cpu_build_finding() {
    let mut contents = create_contents(&[&[]]);
    assert_eq!(format_problems(&run_check(A100, "file", &contents).findings), "fails cpu-build");
    contents.corrupt_entries.extend((0..9).map(|it| (format!("{it}.so"), BinaryError::Corrupt)));
    let causes: Vec<_> =
        run_check(A100, "file", &contents).findings.iter().map(Finding::cause).collect();
    assert_eq!(causes, vec![Cause::Unreadable; MAX_CORRUPT_FINDINGS]);
}
