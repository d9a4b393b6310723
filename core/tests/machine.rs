//! Machine fields as people type them, and values that contradict each other.

mod common;

use common::{get_catalog, parse_machine};
use cudafit_core::{
    api,
    input::{
        Inputs, InstallRequest, PackageRequest, Query,
        report::{self, Report},
    },
    types::{Installer, Platform, Status},
};
use rstest::rstest;
use serde_json::json;

fn to_fact(value: &str) -> serde_json::Value {
    json!({"value": value, "from": "NVML"})
}

fn parse_reports(json: &serde_json::Value) -> Vec<Report> {
    report::read(json.to_string().as_bytes()).unwrap()
}

#[rstest]
#[case("driver=32.0.15.6094", "driver=560.94")]
#[case("driver=27.21.14.5671", "driver=456.71")]
#[case("driver=Driver Version: 535.171.04", "driver=535.171.04")]
#[case("driver=CUDA Version: 12.4", "driver-cuda=12.4")]
#[case("gpu=cuda version 12.4", "driver-cuda=12.4")]
#[case("python=CUDA UMD Version: 13.3", "driver-cuda=13.3")]
#[case("driver-cuda=CUDA 12.4", "driver-cuda=12.4")]
#[case(
    "driver=| NVIDIA-SMI 550.54.14   Driver Version: 550.54.14   CUDA Version: 12.4  |",
    "driver=550.54.14&driver-cuda=12.4"
)]
#[case("gpu=8xH100", "gpu=H100")]
#[case("gpu=2x3090", "gpu=3090")]
#[case("gpu=4 × A100", "gpu=A100")]
#[case("gpu=H100x8", "gpu=H100")]
#[case("gpu=RTX 4090 * 2", "gpu=RTX 4090")]
#[case("gpu=2xTesla K20X", "gpu=Tesla K20X")]
#[case("python=py312", "python=3.12")]
#[case("python=cp39", "python=3.9")]
#[case("python=Python 3.12.3", "python=3.12")]
#[case("python=python3.13t", "python=3.13")]
#[case("python=3.15.0rc1", "python=3.15")]
#[case("msvc=2022", "msvc=19.44")]
#[case("msvc=Visual Studio 2019", "msvc=19.29")]
#[case("gcc=gcc (Ubuntu 13.3.0-6ubuntu2~24.04) 13.3.0", "gcc=13")]
#[case("glibc=ldd (Ubuntu GLIBC 2.35-0ubuntu3) 2.35", "glibc=2.35")]
#[case("jetpack=JetPack 6.2.1", "jetpack=6.2")]
#[case("cudnn=cuDNN v9.1", "cudnn=9.1")]
#[case("driver=535&driver-cuda=12.4&compat=12.4", "driver=535&compat=12.4")]
fn typed_value_equals_its_canonical_form(#[case] typed: &str, #[case] canonical: &str) {
    assert_eq!(parse_machine(typed).unwrap(), parse_machine(canonical).unwrap());
}

#[rstest]
#[case("driver=581.29", Platform::Win64)]
#[case("driver=552", Platform::Win64)]
#[case("driver=560.94", Platform::Win64)]
#[case("driver=32.0.15.8097", Platform::Win64)]
#[case("driver=581.29&platform=wsl", Platform::Wsl)]
#[case("driver=580", Platform::Linux64)]
#[case("driver=570.86", Platform::Linux64)]
#[case("driver=550.120", Platform::Linux64)]
#[case("driver=418.67", Platform::Linux64)]
#[case("driver=430.64&driver-cuda=10.1", Platform::Linux64)]
#[case("gpu=Jetson AGX Orin&driver=540.4.0&driver-cuda=12.6", Platform::LinuxAarch64)]
fn driver_number_selects_platform(#[case] query: &str, #[case] expected: Platform) {
    assert_eq!(parse_machine(query).unwrap().platform, expected);
}

#[rstest]
#[case("driver=581.29&platform=linux-64", "platform", "is a Windows driver")]
#[case("gpu=GH200&driver=581.29", "platform", "is a Windows driver")]
#[case("driver=535.171.04&platform=win-64", "platform", "is a Linux driver")]
#[case("driver=535.171.04&platform=wsl", "platform", "is a Linux driver")]
#[case("driver=535.171.04&driver-cuda=12.4", "driver-cuda", "disagree")]
#[case("driver=552.22&driver-cuda=12.8", "driver-cuda", "disagree")]
#[case("driver=580&driver-cuda=12.4", "driver-cuda", "disagree")]
#[case("gpu=12.4", "gpu", "CUDA version")]
#[case("gpu=13.0", "gpu", "CUDA version")]
#[case("gpu=11.8", "gpu", "CUDA version")]
#[case("gpu=24.0", "gpu", "write sm_240")]
#[case("python=31.2", "python", "not a Python version")]
#[case("python=3.1", "python", "not a Python version")]
#[case("python=3.112", "python", "not a Python version")]
#[case("python=3", "python", "not a Python version")]
#[case("glibc=22.8", "glibc", "expected a glibc version")]
#[case("gcc=x86_64-linux-gnu-gcc", "gcc", "expected a version")]
#[case("msvc=2023", "msvc", "year of Visual Studio")]
#[case("driver=31.0.101.4502", "driver", "expected a driver version")]
fn invalid_or_contradictory_value_is_rejected(
    #[case] query: &str,
    #[case] field: &str,
    #[case] expected_text: &str,
) {
    let error = parse_machine(query).unwrap_err();
    assert_eq!(error.field, field);
    assert!(error.message().contains(expected_text), "{error}");
}

#[test]
fn misplaced_dot_in_python_suggests_the_intended_version() {
    assert_eq!(parse_machine("python=31.2").unwrap_err().choices[0], "3.12");
}

/// The values of `compat` and `platform` that a report with this driver gives.
#[rstest]
#[case("linux-64", "470.182.03", "11.8", Some("11.8"), Platform::Linux64)]
#[case("linux-64", "535.171.04", "12.2", None, Platform::Linux64)]
#[case("linux-64", "580.95.05", "12.8", None, Platform::Linux64)]
#[case("linux-64", "581.29", "13.0", None, Platform::Wsl)]
#[case("win-64", "552.22", "12.8", None, Platform::Win64)]
fn one_machines_report_is_never_contradictory(
    #[case] platform: &str,
    #[case] driver: &str,
    #[case] cuda: &str,
    #[case] expected_compat: Option<&str>,
    #[case] expected_platform: Platform,
) {
    let json = json!({
        "cudafit_report": 1,
        "system": {"platform": to_fact(platform)},
        "driver": {"version": to_fact(driver), "cuda": to_fact(cuda)},
    });
    let machine =
        Inputs::merge(get_catalog(), &Query::default(), parse_reports(&json)).unwrap().machine;
    assert_eq!(machine.compat, expected_compat.map(|cuda| cuda.parse().unwrap()));
    assert_eq!(machine.platform, expected_platform);
}

#[rstest]
#[case("pip3", Installer::Pip)]
#[case("pip3.12", Installer::Pip)]
#[case("python -m pip", Installer::Pip)]
#[case("uv pip", Installer::Uv)]
#[case("Conda.exe", Installer::Conda)]
fn installer_is_accepted_as_its_command(#[case] text: &str, #[case] expected: Installer) {
    assert_eq!(text.parse(), Ok(expected));
}

/// pytorch/vision's README pairs torchvision 0.23 with torch 2.8.
#[rstest]
#[case("torchvision==0.23", "pytorch==2.8.0")]
#[case("torchvision", "pytorch")]
#[case("pytroch==2.8", "pytorch==2.8")]
fn unknown_framework_suggests_a_valid_requirement(#[case] text: &str, #[case] expected: &str) {
    assert_eq!(PackageRequest::parse(get_catalog(), text).unwrap_err().choices[0], expected);
}

#[test]
fn version_of_an_unrelated_package_is_not_suggested() {
    let choices = PackageRequest::parse(get_catalog(), "torchmetrics==1.4").unwrap_err().choices;
    assert!(!choices.is_empty() && choices.iter().all(|choice| !choice.contains("1.4")));
}

fn merge_with_report(typed: &str) -> Inputs {
    let json = json!({
        "cudafit_report": 1,
        "driver": {"version": to_fact("535.171.04"), "cuda": to_fact("12.2")},
        "environment": {"python": to_fact("3.10.14")},
    });
    Inputs::merge(get_catalog(), &Query::parse(typed), parse_reports(&json)).unwrap()
}

#[rstest]
#[case::report_fills_missing_fields(
    "gpu=A100",
    "gpu=A100&driver=535.171.04&driver-cuda=12.2&python=3.10"
)]
#[case::typed_driver_replaces_both_fields("driver=580", "driver=580&python=3.10")]
#[case::typed_header_replaces_both_fields(
    "driver-cuda=13.0&python=3.12",
    "driver-cuda=13.0&python=3.12"
)]
fn typed_fields_precede_a_report(#[case] typed: &str, #[case] expected: &str) {
    assert_eq!(merge_with_report(typed).machine, parse_machine(expected).unwrap());
}

#[test]
fn report_precedes_a_site_profile() {
    let machine = merge_with_report("site-profile=jean-zay").machine;
    assert_eq!(machine.driver, Some("535.171.04".parse().unwrap()));
    assert_eq!(machine.gpus, parse_machine("gpu=V100").unwrap().gpus);
}

#[rstest]
#[case("installer=pip", Some("3.10"))]
#[case("installer=mamba", None)]
#[case("installer=mamba&python=3.12", Some("3.12"))]
fn reported_python_constrains_only_pip(#[case] typed: &str, #[case] expected: Option<&str>) {
    let inputs = merge_with_report(typed);
    let request = InstallRequest::from_query(get_catalog(), &inputs.query).unwrap();
    assert_eq!(inputs.get_install_machine(&request).python, expected.map(|it| it.parse().unwrap()));
}

/// NVIDIA's open kernel modules need Turing or later, and Blackwell needs the open modules.
#[rstest]
#[case("gpu=5090&gpu=1080 Ti&driver=580", Status::Limited)]
#[case("gpu=5090&gpu=1080 Ti&driver=580&platform=win-64", Status::Works)]
#[case("gpu=5090 on 580&gpu=1080 Ti&driver=575", Status::Works)]
fn gpus_that_share_no_kernel_module_need_separate_machines(
    #[case] query: &str,
    #[case] expected: Status,
) {
    let (catalog, machine) = (get_catalog(), parse_machine(query).unwrap());
    assert_eq!(api::plan(catalog, &machine, &InstallRequest::default()).verdict.status, expected);
    let checked = api::check(catalog, &machine, &Query::parse("toolkit=12.9")).unwrap();
    assert_eq!(checked.verdict.status, expected);
}
