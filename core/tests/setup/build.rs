//! `cargo xtask verify compile` gives these commands to real compilers.

use cudafit_core::{input::setup::Topic::Build, types::Status};
use rstest::rstest;

use crate::{assert_commands, assert_finding, get_guide, join_all_commands};

#[test]
fn each_tool_gets_the_same_targets() {
    let guide = get_guide(Build, "gpu=H100&gpu=RTX+3090&driver=580&toolkit=12.8");
    assert_commands(
        &guide,
        &[
            "nvcc -gencode arch=compute_86,code=sm_86 -gencode arch=compute_90,code=sm_90 -gencode arch=compute_90,code=compute_90 -o saxpy saxpy.cu",
            r#"cmake -B build "-DCMAKE_CUDA_ARCHITECTURES=86-real;90""#,
            r#"TORCH_CUDA_ARCH_LIST="8.6;9.0+PTX" python -m pip install --no-build-isolation ."#,
        ],
    );
    assert!(join_all_commands(&guide).contains("nvfortran -acc -gpu=cc86,cc90 "));
}

#[test]
fn a_toolkit_newer_than_the_driver_gets_no_ptx() {
    let guide = get_guide(Build, "gpu=H100&driver=580&toolkit=13.2");
    assert_eq!(guide.verdict.status, Status::Limited);
    assert_commands(
        &guide,
        &[
            "nvcc -gencode arch=compute_90,code=sm_90 -o saxpy saxpy.cu",
            "cmake -B build -DCMAKE_CUDA_ARCHITECTURES=90-real",
        ],
    );
}

#[test]
fn toolkit_older_than_the_gpu_uses_its_nearest_target() {
    let ada = join_all_commands(&get_guide(Build, "gpu=RTX+4090&driver=580&toolkit=11.7"));
    assert!(ada.contains("code=sm_86") && !ada.contains("sm_87") && !ada.contains("sm_89"));
    let blackwell = get_guide(Build, "gpu=RTX+5090&driver=580&toolkit=12.4");
    assert_commands(
        &blackwell,
        &[
            "nvcc -gencode arch=compute_90,code=compute_90 -o saxpy saxpy.cu",
            "cmake -B build -DCMAKE_CUDA_ARCHITECTURES=90-virtual",
        ],
    );
    assert!(get_guide(Build, "gpu=V100&driver=580&toolkit=13.0").steps.is_empty());
}

#[test]
fn a_gcc_that_is_too_new_is_replaced_in_every_command() {
    let guide = get_guide(Build, "gpu=A100&driver=580&toolkit=12.4&gcc=14");
    assert!(guide.verdict.has_cause(cudafit_core::types::Cause::HostCompiler));
    let all = join_all_commands(&guide);
    assert!(
        all.lines()
            .filter(|line| line.contains("-gencode"))
            .all(|line| line.contains(" -ccbin g++-13 "))
    );
    assert!(all.contains("-DCMAKE_CUDA_HOST_COMPILER=g++-13"));
}

#[test]
fn static_libraries_are_linked_with_their_dependencies() {
    let guide = get_guide(Build, "gpu=A100&driver=580&toolkit=12.8");
    for library in ["cublas", "cufft", "cufftw", "cusparse", "cusolver", "curand", "npp"] {
        let commands = &guide.find_step(library).unwrap().commands;
        assert!(
            !commands[0].contains("_static") && commands[1].ends_with(" -lculibos"),
            "{library}"
        );
    }
    assert!(join_all_commands(&guide).contains(" -lcublas_static -lcublasLt_static -lculibos\n"));
    assert!(
        !join_all_commands(&get_guide(Build, "gpu=A100&driver=580&platform=win-64"))
            .contains("_static")
    );
}

#[test]
fn a_cluster_compiles_with_its_own_module() {
    let jean_zay = get_guide(Build, "site-profile=jean-zay&partition=gpu_p6&driver=580");
    assert!(jean_zay.headline.starts_with("With CUDA 12.8 "), "{}", jean_zay.headline);
    assert_commands(
        &jean_zay,
        &["module load arch/h100", "module load cuda/12.8.0", "nvcc --version"],
    );
    let listed =
        get_guide(Build, "gpu=A100&driver=550&gcc=14&module=cuda/12.2.0&module=cuda/12.8.0");
    assert_commands(&listed, &["module load cuda/12.8.0"]);
    let old_module = get_guide(Build, "gpu=A100&driver=580&gcc=14&module=cuda/12.2.0");
    assert_finding(&old_module, "host-compiler", "Load the module");
    assert!(!join_all_commands(&old_module).contains("-ccbin"));
    let perlmutter = get_guide(Build, "site-profile=perlmutter&driver=580");
    assert_eq!(perlmutter.verdict.status, Status::Limited);
    assert_commands(&perlmutter, &["module load cudatoolkit"]);
}

#[test]
fn a_toolkit_that_the_cluster_lacks_is_limited_and_names_a_module() {
    let guide = get_guide(Build, "site-profile=jean-zay&gpu=H100&driver=580&toolkit=13.0");
    assert_eq!(guide.verdict.status, Status::Limited);
    assert_finding(&guide, "no-module", "cuda/12.8.0");
    assert!(
        get_guide(Build, "site-profile=jean-zay&gpu=H100&driver=580&toolkit=11.8").steps.is_empty()
    );
}

#[rstest]
#[case("jetpack=6.2")]
#[case("gpu=Jetson+AGX+Orin&jetpack=6.2&framework=pytorch")]
fn a_jetson_compiles_for_its_own_gpu_with_jetpacks_toolkit(#[case] query: &str) {
    let guide = get_guide(Build, query);
    assert_eq!(guide.headline, "With CUDA 12.6, compile for sm_87 and compute_87.", "{query}");
    assert!(guide.find_step("fortran").is_none());
}

/// The headers of CUDA 12 do not compile with glibc 2.41 or later, and driver 570 cannot run CUDA 13.
#[test]
fn glibc_clash_selects_the_conda_forge_toolkit() {
    let guide = get_guide(Build, "gpu=RTX+4090&driver=570&glibc=2.42");
    assert_eq!(guide.verdict.status, Status::Limited);
    assert_eq!(
        guide.headline,
        "With CUDA 12.8 from conda-forge, compile for sm_89 and compute_89."
    );
    assert_finding(&guide, "glibc", "cudafit advise --toolkit 12.8");
    assert_commands(&guide, &["cmake -B build -DCMAKE_CUDA_ARCHITECTURES=89"]);
    let pinned = get_guide(Build, "gpu=RTX+4090&driver=570&glibc=2.42&toolkit=13.0");
    assert_eq!((pinned.verdict.status, pinned.steps.len()), (Status::Fails, 0));
}
