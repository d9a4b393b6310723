//! Frameworks together, and the forms in which a plan is written.

mod common;

use common::{ids, json, run};
use serde_json::Value;

fn get_plan(arguments: &str) -> Value {
    json(&format!("advise {arguments}"))["plan"].take()
}

fn get_commands(plan: &Value) -> String {
    let lines: Vec<_> =
        plan["commands"].as_array().unwrap().iter().map(|line| line.as_str().unwrap()).collect();
    assert!(!lines.is_empty(), "{plan:#}");
    lines.join("\n")
}

#[test]
fn jax_on_a_v100_pins_cudnn_at_9_10() {
    let request = "--gpu V100 --driver 535 --framework jax";
    assert!(get_commands(&get_plan(request)).contains("cudnn=9.10"));
    assert!(
        get_commands(&get_plan(&format!("{request} --installer pip")))
            .contains("nvidia-cudnn-cu12==9.10.*")
    );
    let plain = json(&format!("check {request} --cuda 12"));
    assert_eq!((&plain["status"], ids(&plain)[0]), (&"limited".into(), "cudnn-mismatch"));
}

#[test]
fn run_time_compilers_stay_within_the_drivers_cuda() {
    for framework in ["jax", "cupy"] {
        let line = get_commands(&get_plan(&format!(
            "--gpu H100 --driver 580 --framework {framework} --installer uv"
        )));
        let meta = line.split(' ').find(|word| word.contains("cuda-toolkit")).unwrap();
        assert!(meta.contains("==13.0."), "{line}");
        // The cuda-toolkit wheel does not pin this one.
        assert!(line.contains("nvidia-nvjitlink==13.0."), "{line}");
        assert!(
            framework != "jax"
                || ["nvcc", "nvvm", "nvrtc"].iter().all(|extra| meta.contains(extra)),
            "{line}"
        );
    }
}

#[test]
fn pytorch_does_not_take_jaxs_compiler_past_the_driver() {
    let advice = json(
        "advise --gpu H100 --driver 580 --framework torch --framework jax --framework cupy --installer pip",
    );
    assert_eq!(advice["recommended_toolkit"], "13.0");
}

#[test]
fn the_note_names_what_stops_the_very_next_release() {
    let plan = get_plan("--gpu A100 --driver 550 --glibc 2.17 --framework torch --installer pip");
    assert_eq!(plan["packages"][0]["version"], "2.6.0");
    assert!(plan["findings"].to_string().contains("needs glibc 2.28"), "{plan:#}");
}

#[test]
fn a_conflict_names_the_package_and_a_fix() {
    for installer in ["mamba", "pip"] {
        let plan = get_plan(&format!(
            "--gpu A100 --driver 580 --framework torch==2.4.1 --framework jax==0.6.2 --installer {installer}"
        ));
        assert_eq!((&plan["status"], &plan["commands"]), (&"fails".into(), &serde_json::json!([])));
        assert!(
            ids(&plan).contains(&"cudnn-mismatch") && ids(&plan).contains(&"two-environments"),
            "{plan:#}"
        );
        assert!(plan["findings"][0]["fix"].as_str().unwrap().starts_with("Unpin PyTorch"));
    }
}

/// PyTorch 2.4 holds CUDA at 12.1, Numba's extra then holds nvcc there, and later JAX needs 12.6.
#[test]
fn builds_that_agree_only_in_pairs_are_skipped() {
    let plan = get_plan(
        "--gpu A100 --driver 580 --framework torch==2.4 --framework jax --framework numba --installer uv",
    );
    assert_eq!(plan["status"], "works", "{plan:#}");
}

#[test]
fn one_plan_serves_two_partitions() {
    let plan = get_plan(
        "--gpu V100 --gpu H100 --driver 580 --framework torch --framework jax --framework cupy --installer pip",
    );
    assert_eq!(plan["status"], "works", "{plan:#}");
    let majors: Vec<_> = plan["packages"]
        .as_array()
        .unwrap()
        .iter()
        .map(|package| &package["cuda"].as_str().unwrap()[..2])
        .collect();
    assert_eq!(majors, ["12", "12", "12"]);
}

#[test]
fn what_conda_forge_lacks_comes_from_pip() {
    let plan = get_plan("--gpu H100 --driver 580 --framework vllm");
    assert!(ids(&plan).contains(&"other-route"));
    assert_eq!(plan["packages"][0]["from"], "pip");
    assert!(get_commands(&plan).lines().last().unwrap().contains("pip install vllm=="));
}

#[test]
fn native_windows_gets_tensorflow_2_10_with_conda_libraries() {
    let machine = "--gpu 3060 --driver 581.29 --platform win-64";
    let lines = get_commands(&get_plan(&format!("{machine} --framework tensorflow")));
    assert!(lines.contains("cudatoolkit=11.") && lines.contains("tensorflow==2.10."), "{lines}");
    assert_eq!(ids(&json(&format!("check {machine} --framework tensorflow==2.16")))[0], "platform");
}

#[test]
fn a_plain_pip_torch_on_windows_is_a_cpu_build() {
    let verdict = json("check --gpu 3060 --driver 581.29 --platform win-64 --framework torch==2.8");
    assert_eq!(ids(&verdict), ["cpu-build"]);
    assert!(verdict["findings"][0]["commands"][0].as_str().unwrap().contains("torch==2.8.0+cu12"));
}

#[test]
fn the_pytorch_channel_is_recognised_and_replaced() {
    let verdict =
        json("check --gpu 3090 --driver 550 --framework torch==2.5.1 --cuda 12.4 --from pytorch");
    let note = verdict["findings"]
        .as_array()
        .unwrap()
        .iter()
        .find(|finding| finding["id"] == "discontinued-channel");
    assert!(
        note.unwrap()["commands"][0]
            .as_str()
            .unwrap()
            .contains("-c conda-forge --override-channels \"pytorch=2.5.1=cuda")
    );
}

#[test]
fn files_pin_what_the_commands_pin() {
    let file = |installer| {
        run(&format!(
            "advise --gpu P100 --driver 580 --framework torch==2.8 --installer {installer} --file"
        ))
        .stdout
    };
    insta::assert_snapshot!(["mamba", "pixi", "pip", "uv"].map(file).join("\n---\n"));
}

fn get_file_text(plan: &Value) -> &str {
    plan["file"]["text"].as_str().unwrap()
}

/// pixi 0.71 deprecated `[system-requirements]`, and earlier releases lack `platform edit`.
#[test]
fn pixi_is_told_the_driver_on_its_platform() {
    let request = "--gpu A100 --driver 550 --framework torch==2.5 --installer pixi";
    let with_glibc = get_plan(&format!("{request} --glibc 2.31"));
    assert_eq!(
        with_glibc["commands"][2],
        "pixi workspace platform edit linux-64 --cuda 12.4 --glibc 2.31 || pixi workspace system-requirements add cuda 12.4"
    );
    let platforms = r#"platforms = [{ subdir = "linux-64", cuda = "12.4", glibc = "2.31" }]"#;
    assert!(get_file_text(&with_glibc).contains(platforms), "{with_glibc:#}");
    assert!(!with_glibc.to_string().contains("[system-requirements]"));
    assert_eq!(get_plan(request)["repair"][0], get_plan(request)["commands"][2]);
}

/// Given this build's glibc 2.17, `pixi lock` finds no cuDNN 9.10.
#[test]
fn pixi_is_not_limited_to_a_builds_oldest_glibc() {
    let plan = get_plan("--gpu A100 --driver 550 --framework torch==2.5 --installer pixi");
    assert!(!get_file_text(&plan).contains("libc"), "{plan:#}");
}

/// `pixi add` keeps the last spec of a name, and `pixi lock` refuses a repeated key and `==*`.
#[test]
fn pixi_gets_one_valid_spec_for_each_package() {
    let both = get_plan(
        "--gpu A100 --driver 550 --framework torch==2.2 --framework numba --installer pixi",
    );
    assert!(get_commands(&both).contains(r#" "numpy<2,<2.5" "#), "{both:#}");
    assert_eq!(get_file_text(&both).matches("numpy").count(), 1);
    let jetson = get_plan("--jetpack 6.2 --framework torch --installer pixi");
    assert!(get_file_text(&jetson).contains(r#"arm-variant = { version = "*", build = "tegra" }"#));
}

/// With `nodefaults` in the file, conda 26.7.3 stops with UnavailableInvalidChannel.
#[test]
fn condas_file_names_only_real_channels() {
    let plan = get_plan("--gpu A100 --driver 550 --framework torch==2.5 --installer conda");
    assert!(get_file_text(&plan).contains("channels:\n  - conda-forge\ndependencies:"), "{plan:#}");
}

/// libmamba's `quote_for_shell` leaves `numpy<2` bare in a batch file, where it is a redirection.
#[test]
fn ranges_survive_mamba_run_on_windows() {
    let plan = get_plan("--gpu 3060 --driver 581.29 --platform win-64 --framework tensorflow");
    assert!(
        get_commands(&plan).ends_with(r#"pip install tensorflow==2.10.1 "numpy <2""#),
        "{plan:#}"
    );
}

/// pip 23.0 finds no typing-extensions there: intel/intel-xpu-backend-for-triton issue 7799.
#[test]
fn pip_is_updated_before_it_reads_pytorchs_index() {
    let plan = get_plan("--gpu P100 --driver 580 --framework torch==2.8 --installer pip");
    assert_eq!(plan["steps"]["before"][0]["commands"][2], "python -m pip install --upgrade pip");
}

/// PyTorch's builds for CUDA 12.6 pin NCCL 2.29.3, and TensorFlow 2.22 needs 2.30.7.
#[test]
fn builds_from_pytorchs_index_conflict_on_what_they_pin() {
    for (driver, pair) in [
        ("535", "torch==2.14.1 --framework tensorflow==2.22.1"),
        ("470", "torch==2.3.1 --framework tensorflow==2.14.1"),
        ("470", "torch==2.3.1 --framework tensorflow==2.13.0"),
        ("470", "torch==2.3.1 --framework triton==2.2.0"),
    ] {
        let plan =
            get_plan(&format!("--gpu A100 --driver {driver} --installer pip --framework {pair}"));
        assert_eq!(plan["status"], "fails", "{pair}");
    }
}

/// uv refuses each pair, over a requirement of some dependency.
#[test]
fn what_dependencies_need_counts_too() {
    for pair in [
        "torch==2.1.2 --framework rapids==25.10",
        "torch==2.7.1 --framework rapids==26.2 --toolkit 12.6",
        "numba==0.16.0 --framework cupy==14.3.0",
    ] {
        let plan = get_plan(&format!("--gpu A100 --driver 550 --installer uv --framework {pair}"));
        assert_eq!(plan["status"], "fails", "{pair}");
    }
}

/// Without a pin, uv selects nvcc 13.2 or 13.5, which CCCL refuses beside PyTorch's headers of 13.0.
#[test]
fn vllms_compiler_is_pinned_to_pytorchs_toolkit() {
    for version in ["0.22.1", "0.23.0", "0.24.0", "0.25.0", "0.25.1", "0.26.0"] {
        let line = get_commands(&get_plan(&format!(
            "--gpu H100 --driver 580 --framework vllm=={version} --installer pip"
        )));
        assert!(line.contains("cuda-toolkit[crt,nvcc,nvvm]==13.0.*"), "{line}");
    }
}

/// uv finds no wheel for one of the dependencies of each.
#[test]
fn no_command_where_a_dependency_is_unavailable() {
    for request in [
        "--gpu H100 --framework vllm==0.8.2",
        "--gpu H100 --framework vllm==0.8.5 --glibc 2.17",
        "--gpu H100 --framework vllm==0.30 --glibc 2.28",
        "--gpu GH200 --framework vllm==0.36 --glibc 2.31",
        "--gpu H100 --framework vllm==0.24 --python 3.14",
        "--gpu H100 --framework numba==0.20.1 --python 3.14",
        "--gpu H100 --framework jax==0.7.0 --glibc 2.17",
    ] {
        let plan = get_plan(&format!("{request} --driver 580 --installer uv"));
        assert_eq!(plan["commands"], serde_json::json!([]), "{request}");
    }
}

/// uv finds no later cuDNN for glibc 2.17, and pip none for 2.26. 9.6 and later are tagged 2.27.
#[test]
fn cudnn_has_a_wheel_for_the_machines_glibc() {
    for (glibc, cudnn) in [("2.17", "9.5"), ("2.26", "9.5"), ("2.27", "9.10")] {
        for request in ["--framework tensorflow==2.20", "--with-cudnn"] {
            let line = get_commands(&get_plan(&format!(
                "--gpu V100 --driver 535 --glibc {glibc} {request} --installer uv"
            )));
            assert!(line.contains(&format!("nvidia-cudnn-cu12=={cudnn}.*")), "{glibc}: {line}");
        }
    }
}

/// For glibc 2.17, uv finds no cuSOLVER of CUDA 12.8 or later. pip finds them from 2.27 on.
#[test]
fn the_toolkits_wheels_are_for_the_machines_glibc() {
    for (request, toolkit) in [
        ("--glibc 2.17 --framework cupy", "]==12.6.*"),
        ("--glibc 2.26 --framework cupy", "]==12.6.*"),
        ("--glibc 2.27 --framework cupy", "cuda-toolkit==13.0.*"),
        ("--glibc 2.17 --framework jax", "]==12.6.*"),
        ("--glibc 2.17 --framework tensorflow", "]==12.6.*"),
    ] {
        let line =
            get_commands(&get_plan(&format!("--gpu H100 --driver 580 {request} --installer uv")));
        assert!(line.contains(toolkit), "{request}: {line}");
    }
}

/// On Arm, uv solves `cuda-toolkit[all]==12.4.*` for no glibc, since it asks for OpenCL.
#[test]
fn a_toolkit_that_lacks_an_optional_wheel_lists_its_extras() {
    let parts = get_plan("--gpu GH200 --driver 550 --installer uv");
    let line = get_commands(&parts);
    assert!(line.contains("cuda-toolkit[cccl,cublas,") && line.contains("]==12.4.*"), "{line}");
    assert!(ids(&parts).contains(&"partial-toolkit"));
    assert!(
        get_commands(&get_plan("--gpu GH200 --driver 570 --installer uv"))
            .contains("[all]==12.8.*")
    );
}

/// uv finds no such wheels.
#[test]
fn no_command_for_nvidias_wheels_that_the_machine_lacks() {
    for request in [
        "--gpu H100 --glibc 2.17 --toolkit 13",
        "--gpu GH200 --toolkit 12.2",
        "--gpu GH200 --toolkit 11.8 --with-cudnn",
    ] {
        let plan = get_plan(&format!("{request} --driver 580 --installer uv"));
        assert_eq!(plan["commands"], serde_json::json!([]), "{request}");
    }
}

#[test]
fn a_failing_check_reads_well() {
    insta::assert_snapshot!(
        run("check --gpu 'GTX 1080 Ti' --driver 580.65.06 --framework torch==2.8").stdout
    );
}

/// Each of these solved, and then failed at import in a new environment.
#[test]
fn a_plan_adds_or_bounds_what_the_import_needs() {
    let with_pip = |framework| {
        get_plan(&format!("--gpu V100 --driver 535 --installer pip --framework {framework}"))
    };
    for (framework, spec) in [
        ("tensorflow==2.22", "numpy<2.6"),
        ("tensorflow==2.2.0", "numpy<1.24"),
        ("torch==1.10.2", "setuptools<70"),
        ("triton==2.1.0", "setuptools"),
        ("triton==2.3.1", "numpy"),
        ("triton==3.2.0", "setuptools"),
        ("bitsandbytes==0.43.3", "setuptools"),
        ("bitsandbytes==0.44.1", "torch==2.5.1"),
        ("bitsandbytes==0.47.0", "packaging"),
    ] {
        let lines = get_commands(&with_pip(framework));
        assert!(lines.contains(spec), "{lines}");
    }
    let without_cudart = with_pip("cupynumeric==26.1");
    assert_eq!(
        (without_cudart["status"].as_str(), ids(&without_cudart)[0]),
        (Some("limited"), "no-toolkit")
    );
}

/// The wheel of bitsandbytes 0.44.1 holds a library for CUDA 12.4, beside its newest, for 12.5.
#[test]
fn no_reason_is_given_that_another_variant_removes() {
    let both = "--framework bitsandbytes==0.44.1 --framework torch==2.6";
    let plan = get_plan(&format!("--gpu A100 --driver 580 --installer uv {both}"));
    assert_eq!(ids(&plan), ["conflict", "two-environments"]);
}

/// pip logs show that torch 2.11.0+cu128 requires nvidia-cudnn-cu12==9.19.0.56.
#[test]
fn cudnn_is_left_to_a_wheel_that_pins_it() {
    let frameworks = "--framework torch==2.11.0+cu128 --framework onnxruntime";
    let advice = json(&format!("advise --gpu A100 --driver 570 {frameworks} --installer pip"));
    let command = advice["plan"]["commands"][0].as_str().unwrap();
    assert!(
        command.contains("torch==2.11.0+cu128") && !command.contains("nvidia-cudnn"),
        "{command}"
    );
}
