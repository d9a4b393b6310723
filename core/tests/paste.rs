//! The paste readers, on real pastes and on the transformations that pasting applies to them.

mod common;

use std::{
    fs,
    path::{Path, PathBuf},
};

use common::get_catalog;
use cudafit_core::{
    api::diagnose::diagnose_reports,
    input::{
        Query, paste,
        report::{self, Report},
    },
};
use proptest::{prelude::*, test_runner::RngSeed};
use rstest::rstest;
use serde_json::{Value, json};

fn read_fixture(name: &str) -> String {
    let directory = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/pastes");
    fs::read_to_string(directory.join(name)).unwrap()
}

/// Returns the expected facts by fixture name.
fn read_expected() -> serde_json::Map<String, Value> {
    serde_json::from_str(&read_fixture("expected.json")).unwrap()
}

/// Returns the `machine` of `cudafit doctor --json`.
fn parse_facts(text: impl AsRef<[u8]>) -> Value {
    let reports = paste::read(get_catalog(), text.as_ref()).unwrap();
    json!(diagnose_reports(get_catalog(), &reports).unwrap().machine)
}

fn list_gpu_names(facts: &Value) -> Vec<&str> {
    facts["gpus"].as_array().unwrap().iter().map(|gpu| gpu["name"].as_str().unwrap()).collect()
}

fn parse_report(text: impl AsRef<[u8]>) -> Report {
    paste::read(get_catalog(), text.as_ref()).unwrap().remove(0)
}

#[rstest]
fn real_paste_gives_expected_facts(#[files("tests/fixtures/pastes/*.txt")] path: PathBuf) {
    let name = path.file_name().unwrap().to_str().unwrap();
    let mut expected = read_expected()[name].clone();
    if name == "uv-add-and-lspci.txt" {
        // Its note allows the PCI id to be looked up.
        expected["gpus"] = json!(["GeForce RTX 4090"]);
    }
    let actual = parse_facts(read_fixture(name));
    assert_eq!(json!(list_gpu_names(&actual)), expected["gpus"]);
    for field in ["driver", "driver_cuda", "nvcc"] {
        assert_eq!(actual[field], expected[field], "{field}");
    }
    let packages = expected["packages"].as_object().unwrap();
    for (package, version) in packages {
        assert_eq!(&actual["packages"][package], version, "{package}");
    }
    assert_eq!(actual["packages"] == json!({}), packages.is_empty());
    let mut modules = [&actual, &expected].map(|it| it["modules"].as_array().unwrap().clone());
    modules.iter_mut().for_each(|list| list.sort_by_key(Value::to_string));
    assert_eq!(modules[0], modules[1]);
}

#[rstest]
fn transformed_paste_gives_the_same_report(#[files("tests/fixtures/pastes/*.txt")] path: PathBuf) {
    let text = fs::read_to_string(path).unwrap();
    let wrap_lines = |prefix: &str, suffix: &str| -> Vec<u8> {
        text.lines().flat_map(|line| [prefix, line, suffix, "\n"]).collect::<String>().into()
    };
    let utf16 = "\u{feff}".encode_utf16().chain(text.encode_utf16()).flat_map(u16::to_le_bytes);
    let expected = parse_report(&text);
    for (transformation, bytes) in [
        ("CRLF", wrap_lines("", "\r")),
        ("quoted", wrap_lines("> > ", "  ")),
        ("ANSI colours", wrap_lines("\x1b[1;32m", "\x1b[0m")),
        ("timestamps", wrap_lines("2026-03-01T10:15:00.1234567Z ", "")),
        ("double-spaced", wrap_lines("    ", "\n")),
        ("UTF-16", utf16.collect()),
        (
            "fenced",
            format!("My output:\n```shell\n(base) me@box:~$ ./run\n{text}```\nHelp!").into(),
        ),
        ("tabs", text.replace("  ", "\t").into()),
        ("no-break spaces", text.replace(' ', "\u{a0}").into()),
        ("escaped", text.replace('_', "\\_").replace('|', "\\|").into()),
    ] {
        assert_eq!(parse_report(bytes), expected, "{transformation}");
    }
}

#[test]
fn table_is_parsed_without_separators_line_breaks_or_case() {
    let text = read_fixture("smi-r580-pascal.txt");
    for transformed in [text.replace('|', "\t"), text.replace('\n', " "), text.to_uppercase()] {
        let actual = parse_facts(&transformed);
        assert_eq!(actual["gpus"][0]["compute_capability"], "6.1", "{transformed}");
        assert_eq!(
            (&actual["driver"], &actual["driver_cuda"]),
            (&json!("580.82.09"), &json!("13.0"))
        );
    }
}

#[test]
fn gpu_lists_of_several_tools_are_merged() {
    let table = "|   0  Tesla M6...  On   | 00000001:00:00.0 Off |\n".to_owned();
    let text =
        [table.clone(), table, read_fixture("smi-L.txt"), read_fixture("nvcc-10.txt")].concat();
    let actual = parse_facts(text);
    assert_eq!((list_gpu_names(&actual), &actual["nvcc"]), (vec!["Tesla M60"; 4], &json!("10.1")));
}

/// OE4T/linux-tegra-5.10 issue 17, Kaixhin/dockerfiles issue 1, NVIDIA/TensorRT issue 1428.
#[test]
fn jetson_legacy_and_forum_tables_are_parsed() {
    let jetson = parse_facts(
        "| NVIDIA-SMI 540.3.0      Driver Version: N/A          CUDA Version: 12.2     |
         |   0  Orin (nvgpu)                  N/A  | N/A              N/A |      N/A |
         | N/A   N/A  N/A               N/A /  N/A | Not Supported        |     N/A  N/A |",
    );
    assert_eq!(jetson["gpus"], json!([{"name": "Orin (nvgpu)", "compute_capability": "8.7"}]));
    assert_eq!((&jetson["driver"], &jetson["driver_cuda"]), (&Value::Null, &json!("12.2")));

    let legacy = parse_facts(
        "| NVIDIA-SMI 346.46     Driver Version: 346.46         |
         |   0  GRID K520           Off  | 0000:00:03.0     Off |                  N/A |
         |   1  GRID K520           Off  | 0000:00:04.0     Off |                  N/A |",
    );
    assert_eq!(
        (list_gpu_names(&legacy), &legacy["driver"]),
        (vec!["GRID K520"; 2], &json!("346.46"))
    );

    let forum = parse_facts(
        "| NVIDIA-SMI 471.11 Driver Version: 471.11 CUDA Version: 11.4 |
         | GPU Name TCC/WDDM | Bus-Id Disp.A | Volatile Uncorr. ECC |
         | 0 NVIDIA GeForce … WDDM | 00000000:01:00.0 On | N/A |",
    );
    assert_eq!(forum["gpus"], json!([{"name": "NVIDIA GeForce …", "compute_capability": null}]));
    assert_eq!(forum["platform"], "win-64");
}

#[rstest]
#[case("smi-wsl-header.txt", json!("wsl"))]
#[case("collect-env-windows-cpu.txt", json!("win-64"))]
#[case("nv-tegra-release-r36.txt", json!("linux-aarch64"))]
#[case("smi-r580-pascal.txt", Value::Null)]
fn platform_is_set_only_if_the_text_shows_it(#[case] name: &str, #[case] expected: Value) {
    assert_eq!(parse_facts(read_fixture(name))["platform"], expected);
}

#[test]
fn l4t_release_gives_jetpack_version() {
    assert_eq!(parse_facts(read_fixture("nv-tegra-release-r36.txt"))["jetpack"], "6.2");
}

/// triton-inference-server/server pull request 8070.
#[test]
fn csv_columns_are_parsed_in_any_order() {
    let actual = parse_facts(
        "$ nvidia-smi --query-gpu=compute_cap,compute_mode,driver_version,name,index --format=csv
         compute_cap, compute_mode, driver_version, name, index
         7.0, Default, 570.86.15, NVIDIA TITAN V, 0
         8.9, Default, 570.86.15, NVIDIA RTX 5880 Ada Generation, 1",
    );
    assert_eq!(list_gpu_names(&actual), ["NVIDIA TITAN V", "NVIDIA RTX 5880 Ada Generation"]);
    assert_eq!(actual["driver"], "570.86.15");
    assert_eq!(parse_facts("NVIDIA A10G, 450.00, 23028")["driver"], Value::Null);
    assert_eq!(parse_facts("NVIDIA A10G, 550.127.05, 23028 MiB")["driver"], "550.127.05");
}

/// vllm-project/vllm-omni issue 241.
#[test]
fn aligned_collect_env_is_parsed() {
    let actual = parse_report(
        "Libc version                 : glibc-2.32
         PyTorch version              : 2.8.0+cu128
         CUDA used to build PyTorch   : 12.8
         Is CUDA available            : True
         CUDA runtime version         : 12.6.85
         GPU models and configuration :
         GPU 0: NVIDIA H20
         GPU 1: NVIDIA H20",
    );
    assert_eq!(actual.gpus.len(), 2);
    assert_eq!(
        json!([actual.nvcc().unwrap().cuda, actual.packages[0].cuda]),
        json!(["12.6", "12.8"])
    );
    assert_eq!(actual.system.glibc.unwrap().value.to_string(), "2.32");
}

/// prefix-dev/pixi issue 607.
#[test]
fn virtual_package_is_absent_only_in_a_complete_list() {
    let start = "Virtual packages    : __unix=0=0\n   : __glibc=2.17=0\n";
    let has_cuda = |rest: &str| {
        parse_report(format!("{start}{rest}"))
            .environment
            .cuda_virtual_package
            .map(|fact| fact.value)
    };
    assert_eq!(has_cuda("   : __cuda=11.6=0\nCache dir : /cache"), Some(true));
    assert_eq!(has_cuda("Cache dir : /cache"), Some(false));
    assert_eq!(has_cuda(""), None);
}

#[rstest]
#[case::pip_show("Name: torch\nVersion: 2.7.0+cpu\nSummary: Tensors")]
#[case::markdown_table("| torch | 2.7.0+cpu |")]
#[case::pip_install("Successfully installed filelock-3.13.1 torch-2.7.0+cpu")]
#[case::wheel_url(
    "torch @ https://example.org/torch-2.7.0%2Bcpu-cp312-cp312-linux_x86_64.whl#sha256=0"
)]
#[case::uv_log("Uninstalled 2 packages\n - jax==0.6.1\n + torch==2.7.0+cpu\n - torch==2.8.0")]
#[case::one_line("numpy 2.1.0 torch 2.7.0+cpu")]
#[case::editable("torch  2.7.0+cpu  /home/me/pytorch")]
fn package_format_is_parsed(#[case] text: &str) {
    let packages = &parse_facts(text)["packages"];
    assert_eq!((&packages["torch"], &packages["jax"]), (&json!("2.7.0+cpu"), &Value::Null));
}

#[test]
fn ambiguous_numbers_are_ignored() {
    let actual = parse_facts(
        "Driver version: 535.171.04\nCUDA version: 11.8\nUbuntu 22.04\nGPU 0: 85% busy",
    );
    assert_eq!(actual["driver"], "535.171.04");
    assert_eq!(
        json!([actual["driver_cuda"], actual["gpus"], actual["packages"]]),
        json!([null, [], {}])
    );
    // It names the compiler of the kernel, not the one on PATH.
    assert_eq!(parse_report(read_fixture("proc-version-open-one-line.txt")).compilers.gcc, None);
}

#[test]
fn module_markers_are_parsed() {
    let format_modules = |text: &str| -> Vec<String> {
        let format_flag = |is_set: bool, marker| if is_set { marker } else { "" };
        let modules = paste::parse_modules(text).into_iter();
        modules
            .map(|it| {
                [&it.name, format_flag(it.loaded, " L"), format_flag(it.default, " D")].concat()
            })
            .collect()
    };
    assert_eq!(
        format_modules(&read_fixture("module-avail-lmod.txt"))[1..4],
        ["CUDA/12.4.0 D", "GCC/12.3.0 L", "CUDA/12.1.1 L"]
    );
    assert_eq!(
        format_modules("cuda/11.8 <L>  cuda/12.2(default)gcc/9.3"),
        ["cuda/11.8 L", "cuda/12.2 D", "gcc/9.3"]
    );
    assert_eq!(
        format_modules("Currently Loaded Modules:\n 1) StdEnv   2) cuda/12.1"),
        ["cuda/12.1 L"]
    );
    assert_eq!(
        format_modules(
            "module avail cuda--------cuda/9.2    cuda/12.6.3cuda/10.0   cuda/12.8.0------"
        ),
        ["cuda/9.2", "cuda/12.6.3", "cuda/10.0", "cuda/12.8.0"]
    );
    assert!(
        format_modules(
            "CUDA versions prior to cuda/12.0.0 are not usable.\nuser-agent : conda/4.12.0"
        )
        .is_empty()
    );
}

#[test]
fn message_is_stored_without_surrounding_paths() {
    let actual = parse_report(
        r"C:\Users\someone\site-packages\torch\cuda\__init__.py:230: UserWarning:
          NVIDIA GeForce RTX 5080 Laptop GPU with CUDA capability sm_120 is not compatible with the
          current PyTorch installation. The current PyTorch install supports CUDA capabilities sm_50 sm_90.",
    );
    assert!(!json!(actual).to_string().contains("someone"));
    assert_eq!(actual.gpus[0].name.as_deref(), Some("NVIDIA GeForce RTX 5080 Laptop GPU"));
    assert_eq!(
        json!(actual.packages[0].targets.as_ref().unwrap().value),
        json!(["sm_50", "sm_90"])
    );
}

#[rstest]
#[case::empty(" \n".into(), "is empty")]
#[case::prose("My GPU does not work.\nversion 1.0".into(), "Nothing in this text")]
#[case::too_large("a".repeat(paste::MAX_BYTES + 1), "too large")]
#[case::too_many_entries(
    (0..=paste::MAX_ENTRIES).map(|index| format!("p{index}==1.0\n")).collect(),
    "more than 20000"
)]
#[case::newer_report("{\"cudafit_report\": 99}".into(), "newer cudafit")]
fn unusable_text_is_rejected_with_its_cause(#[case] text: String, #[case] expected: &str) {
    let message = paste::read(get_catalog(), text.as_bytes()).unwrap_err().message();
    assert!(message.contains(expected), "{message}");
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 100, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn corrupted_paste_round_trips_through_its_link(
        fixture: prop::sample::Index, bounds: [prop::sample::Index; 2], inserted in "[ -~é…\n]{0,12}",
    ) {
        let (catalog, expected) = (get_catalog(), read_expected());
        let text = read_fixture(expected.keys().nth(fixture.index(expected.len())).unwrap()).into_bytes();
        let [start, end] = bounds.map(|bound| bound.index(text.len()));
        if let Ok(reports) = paste::read(catalog, &[&text[..start], inserted.as_bytes(), &text[end..]].concat()) {
            let fragment = Query::parse(&format!("report={}", reports[0].packed(catalog)));
            prop_assert_eq!(&report::from_fragment(&fragment).unwrap()[0], &reports[0].redacted(catalog));
            prop_assert!(!diagnose_reports(catalog, &reports).unwrap().summary.is_empty());
        }
    }
}
