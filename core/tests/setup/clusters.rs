use cudafit_core::{
    input::{
        Query,
        setup::{self, Topic::Module},
        site::Name,
    },
    render::guide::Guide,
    types::Status,
};
use rstest::rstest;

use crate::{
    assert_commands, assert_finding, common::get_catalog, get_guide, join_all_commands,
    try_get_guide,
};

fn get_candidate_status(guide: &Guide, module: &str) -> Status {
    guide.candidates.iter().find(|it| it.name == module).expect(module).verdict.status
}

#[test]
fn jean_zay_rule_applies_only_to_the_h100_partition() {
    for choice in ["partition=gpu_p6", "gpu=H100"] {
        let guide = get_guide(Module, &format!("site-profile=jean-zay&{choice}&driver=570"));
        assert_eq!(guide.candidates.len(), 14);
        assert_commands(
            &guide,
            &["module load arch/h100", "module load cuda/12.8.0", "module show cuda/12.8.0"],
        );
        assert_eq!(get_candidate_status(&guide, "cuda/12.0.0"), Status::Works);
        assert_eq!(get_candidate_status(&guide, "cuda/11.8.0"), Status::Fails);
    }
    let rejected = get_guide(Module, "site-profile=jean-zay&gpu=H100&driver=570&toolkit=11.8");
    assert_finding(&rejected, "site-rule", "gpu_p6");
    assert!(rejected.steps.is_empty());
    assert_finding(
        &get_guide(Module, "site-profile=jean-zay&gpu=V100&gpu=H100"),
        "site-note",
        "On gpu_p6, load arch/h100",
    );
    // CUDA 11.8 itself targets the H100.
    assert_eq!(
        get_guide(Module, "gpu=H100&driver=570&module=cuda/11.8.0").verdict.status,
        Status::Works
    );
    let volta = get_guide(Module, "site-profile=jean-zay&driver=570&toolkit=10.1");
    assert_commands(&volta, &["module load cuda/10.1.2"]);
    assert!(!join_all_commands(&volta).contains("arch/h100"));
}

#[test]
fn perlmutter_gets_the_wrapper_flag_and_the_gcc_limit() {
    let guide = get_guide(Module, "site-profile=perlmutter");
    assert_eq!(guide.verdict.status, Status::Limited);
    assert_commands(
        &guide,
        &[
            "module load cudatoolkit",
            "module load PrgEnv-nvidia",
            "CC -cuda -gpu=cc80 -o saxpy saxpy.cpp",
        ],
    );
    let listed = get_guide(Module, "site-profile=perlmutter&module=cudatoolkit/12.2&driver=550");
    let gnu = listed.steps.iter().find(|step| step.title.contains("PrgEnv-gnu")).unwrap();
    assert!(gnu.description.contains("gcc 6 to 12"), "{}", gnu.description);
}

#[test]
fn unsupported_login_node_gcc_is_limited() {
    let guide = get_guide(Module, "gpu=A100&driver=550&gcc=14&module=cuda/12.4.1");
    assert_eq!(guide.verdict.status, Status::Limited);
    assert_commands(&guide, &["module load cuda/12.4.1"]);
}

#[rstest]
#[case("cuda/12.4.1", Some("12.4"))]
#[case("CUDA/12.1.1-GCC-12.3.0", Some("12.1"))]
#[case("cuda12.6/toolkit/12.6.2", Some("12.6"))]
#[case("cudatoolkit/23.9_12.2", Some("12.2"))]
#[case("cuda/11.8.0_520.61.05", Some("11.8"))]
#[case("devel/cuda/12.0", Some("12.0"))]
#[case("cuda-11.4", Some("11.4"))]
#[case("cuDNN/8.9.2.26-CUDA-12.1.1", None)]
#[case("cuda12.6/blas/12.6.2", None)]
#[case("CUDA-Python/12.1.0", None)]
#[case("openmpi/4.1.5/cuda/12.1", None)]
#[case("nvhpc/24.7", None)]
fn a_module_is_a_toolkit_only_if_it_is_cuda_itself(
    #[case] name: &str,
    #[case] version: Option<&str>,
) {
    let name: Name = name.parse().unwrap();
    assert_eq!(name.toolkit_version(), version.map(|it| it.parse().unwrap()), "{name}");
    assert_eq!(name.is_toolkit(), version.is_some(), "{name}");
}

#[test]
fn listing_without_line_breaks_is_parsed() {
    let pasted = "module avail cuda----------cuda/9.2    cuda/10.1.1    cuda/12.6.3cuda/10.0   cuda/12.8.0---------";
    let names = setup::parse_pasted_modules(get_catalog(), pasted.as_bytes()).unwrap();
    assert_eq!(names, ["cuda/10.0", "cuda/10.1.1", "cuda/12.6.3", "cuda/12.8.0", "cuda/9.2"]);
    assert!(
        setup::parse_pasted_modules(get_catalog(), b"gcc/12.2.0  python/3.11")
            .unwrap_err()
            .message()
            .contains("no CUDA module")
    );
}

#[rstest]
#[case("cuda/12.4;id")]
#[case("cuda/$(id)")]
#[case("cuda/12.4 x")]
#[case("cuda/12.4\nid")]
#[case("-cuda/12.4")]
#[case("/tmp/cuda/12.4")]
#[case("cuda/../12.4")]
#[case("cuda/1'2")]
fn module_name_with_shell_syntax_is_rejected(#[case] name: &str) {
    let mut query = Query::parse("gpu=A100");
    query.push(setup::MODULE, name);
    assert_eq!(try_get_guide(Module, query).unwrap_err().field, "module", "{name}");
}

#[test]
fn cluster_without_usable_module_gets_a_conda_fix() {
    for topic in [Module, setup::Topic::Build] {
        let guide = get_guide(topic, "gpu=V100&driver=580&module=cuda/13.0");
        assert_eq!((guide.verdict.status, guide.steps.len()), (Status::Fails, 0));
        assert_finding(&guide, "no-module", "conda environment");
    }
}
