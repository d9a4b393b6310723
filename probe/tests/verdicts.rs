//! Verdicts and fixes that depend on the platform, the site, or what the catalog lacks.

mod common;

use common::{ids, json, run};
use rstest::rstest;
use serde_json::{Value, json};

fn get_plan(arguments: &str) -> Value {
    json(&format!("advise {arguments}"))["plan"].take()
}

fn get_first_fix(verdict: &Value) -> &str {
    verdict["findings"][0]["fix"].as_str().unwrap()
}

/// JAX's README lists no NVIDIA support on native Windows.
#[test]
fn windows_driver_is_not_planned_as_linux() {
    let plan = get_plan("--gpu 4090 --driver 581.29 --framework jax --installer pip");
    assert_eq!((&plan["status"], &plan["commands"]), (&json!("fails"), &json!([])));
    assert!(get_first_fix(&plan).starts_with("Use WSL 2: JAX"), "{plan:#}");
    let plan = get_plan("--gpu 4090 --driver 581.29 --framework torch --installer pip");
    assert!(ids(&plan).contains(&"platform-inferred"));
    assert!(plan["commands"][0].as_str().unwrap().contains("download.pytorch.org"));
}

#[test]
fn tensorflow_on_windows_leads_with_wsl() {
    let machine = "--gpu 3060 --driver 581.29 --platform win-64";
    let plan = get_plan(&format!("{machine} --framework tensorflow"));
    assert_eq!(plan["status"], "limited");
    assert!(plan["headline"].as_str().unwrap().starts_with("Use WSL 2"), "{plan:#}");
    let pinned = get_plan(&format!("{machine} --framework tensorflow==2.10"));
    assert_eq!(pinned["status"], "works");
    assert!(pinned["findings"].to_string().contains("WSL 2"));
}

/// NVIDIA/cuda-samples issue 378, ggml-org/llama.cpp issues 17615 and 23205, llvm pull 185701.
#[rstest]
#[case("12.9", "2.40", "works")]
#[case("12.9", "2.41", "fails")]
#[case("12.4", "2.41", "fails")]
#[case("13.0", "2.41", "works")]
#[case("13.0", "2.42", "fails")]
#[case("13.1", "2.43", "fails")]
#[case("13.2", "2.42", "works")]
fn toolkit_has_a_maximum_glibc(#[case] toolkit: &str, #[case] glibc: &str, #[case] expected: &str) {
    let verdict =
        json(&format!("check --gpu A100 --driver 620 --toolkit {toolkit} --glibc {glibc}"));
    assert_eq!(verdict["status"], expected);
}

/// conda-forge's cuda-nvcc depends on a sysroot package, the newest of which has glibc 2.39.
#[test]
fn conda_toolkit_is_not_limited_by_the_system_glibc() {
    let plan = get_plan("--gpu A100 --driver 550 --glibc 2.41");
    assert_eq!(plan["status"], "works");
    assert!(plan["commands"][0].as_str().unwrap().ends_with("cuda-toolkit=12.4"));
}

/// vLLM 0.36.0 holds PTX of CUDA 13.2, which driver 595 is the first to compile.
#[rstest]
#[case("advise --installer pip")]
#[case("check")]
fn minimum_driver_is_the_one_that_works(#[case] command: &str) {
    let answer = json(&format!("{command} --gpu H100 --framework vllm==0.36.0"));
    let verdict = answer.get("plan").unwrap_or(&answer);
    let message = verdict["findings"][0]["message"].as_str().unwrap();
    assert!(message.contains("needs driver 595 or later"), "{message}");
}

#[rstest]
#[case("--gpu A100 --driver 535 --framework vllm --installer pip", "Update the driver to 575")]
#[case("--gpu V100 --driver 535 --framework flash-attn", "The catalog has no install")]
#[case("--gpu 5090 --driver 581.29 --framework tensorflow", "Use WSL 2: TensorFlow 2.19")]
#[case("--gpu A100 --driver 570 --framework torch==2.4 --python 3.14", "Use Python 3.13:")]
#[case("--gpu 'AGX Orin' --jetpack 6.2 --framework torch --installer pip", "Use conda-forge:")]
fn fix_is_one_that_was_evaluated(#[case] arguments: &str, #[case] expected_start: &str) {
    let plan = get_plan(arguments);
    assert!(get_first_fix(&plan).starts_with(expected_start), "{plan:#}");
    assert!(!plan["findings"].to_string().contains("or older"), "{plan:#}");
}

#[rstest]
#[case("torch", "mamba", Some("arm-variant=*=tegra"))]
#[case("torch", "pip", None)]
#[case("jax", "pip", None)]
#[case("onnxruntime", "mamba", None)]
#[case("bitsandbytes", "mamba", None)]
#[case("cupy", "pip", Some("pip install cupy-cuda12x==13."))]
#[case("cupy", "mamba", Some("pip install cupy-cuda12x==13."))]
fn jetson_gets_its_own_build_or_no_command(
    #[case] framework: &str,
    #[case] installer: &str,
    #[case] expected: Option<&str>,
) {
    let plan = get_plan(&format!(
        "--gpu 'Jetson AGX Orin' --jetpack 6.2 --framework {framework} --installer {installer}"
    ));
    let commands = plan["commands"].to_string();
    match expected {
        Some(text) => assert!(commands.contains(text), "{commands}"),
        None => assert_eq!(commands, "[]"),
    }
    assert!(!commands.contains("cuda-toolkit"), "{commands}");
}

#[test]
fn site_rule_constrains_both_installers_and_the_toolkit_table() {
    let profile = "--site-profile tests/fixtures/site-max-cuda.toml";
    for request in ["", "--framework torch", "--framework cupy --installer pip"] {
        let advice = json(&format!("advise {profile} {request}"));
        assert_eq!(advice["plan"]["status"], "works", "{request}");
        assert_eq!(advice["recommended_toolkit"], "12.6", "{request}");
        let other_commands = advice["other_route"]["commands"].to_string();
        assert!(other_commands.contains("12.6") || other_commands.contains("cu126"), "{request}");
        assert!(advice["plan"]["findings"].to_string().contains("partition gpu of Lab"));
        let toolkits = advice["toolkits"].as_array().unwrap();
        let newest_usable = toolkits.iter().rfind(|toolkit| toolkit["status"] != "fails");
        assert_eq!(newest_usable.unwrap()["version"], "12.6");
    }
}

#[rstest]
#[case("--platform win-64 --framework triton", "unknown")]
#[case("--platform linux-aarch64 --framework tensorflow", "unknown")]
#[case("--framework jax==0.6.2 --toolkit 11.8 --installer pip", "unknown")]
#[case("--framework torch==2.8 --toolkit 11.8 --installer pip", "fails")]
#[case("--platform win-64 --framework vllm", "fails")]
fn absence_of_a_build_needs_a_source(#[case] arguments: &str, #[case] expected: &str) {
    assert_eq!(get_plan(&format!("--gpu A100 --driver 580 {arguments}"))["status"], expected);
}

#[test]
fn plan_within_the_drivers_cuda_has_no_compatibility_note() {
    let plan = get_plan("--gpu H100 --driver 580 --framework cupy --installer pip");
    assert!(plan["headline"].as_str().unwrap().contains("with CUDA 13.0"));
    assert!(!ids(&plan).contains(&"minor-compatibility"));
}

#[test]
fn package_without_gpu_code_reports_the_plans_cuda() {
    let plan = get_plan("--gpu A100 --driver 570 --framework numba --installer pip");
    assert_eq!(plan["packages"][0]["cuda"], "12.8");
}

/// bitsandbytes 0.50.2 holds a library for CUDA 13.2; xFormers 0.0.35 has only a CUDA 12 build.
#[test]
fn version_limit_names_the_framework_without_a_fitting_variant() {
    let plan = get_plan(
        "--gpu A100 --driver 580 --installer pip --framework torch --framework bitsandbytes==0.50.2 --framework 'xformers<0.0.36'",
    );
    let message = plan["findings"][0]["message"].as_str().unwrap();
    assert!(message.contains("xFormers 0.0.35") && !message.contains("bitsandbytes"), "{message}");
}

/// Windows clients default to the execution policy Restricted, which runs no script or profile.
#[rstest]
fn powershell_steps_allow_scripts(
    #[values("pip", "uv", "conda", "mamba", "micromamba", "pixi")] installer: &str,
) {
    let plan =
        get_plan(&format!("--gpu 3060 --driver 581.29 --framework cupy --installer {installer}"));
    assert!(plan["steps"].to_string().contains("Set-ExecutionPolicy"), "{plan:#}");
}

#[test]
fn python_alone_keeps_hardware_detection() {
    let get_findings = |flags| json(&format!("advise {flags}"))["toolkits"].take();
    assert_eq!(get_findings("--python 3.12"), get_findings(""));
    let has_override = |flags| run(&format!("advise {flags}")).stdout.contains("OVERRIDE_CUDA");
    assert_eq!(has_override("--python 3.12"), has_override(""));
}

/// Kepler ends with driver 470, and Hopper starts with 520.
#[rstest]
fn gpus_without_a_common_driver_get_no_driver_advice(#[values(470, 535)] driver: u16) {
    let plan = get_plan(&format!("--gpu K80 --gpu H100 --driver {driver}"));
    assert!(get_first_fix(&plan).starts_with("No driver"), "{plan:#}");
}
