//! `cudafit components`.

mod common;

use common::{json, run};
use rstest::rstest;

#[test]
fn release_lists_its_components() {
    let answer = json("components 12.4");
    assert_eq!(answer["releases"].as_array().unwrap().len(), 1);
    assert_eq!(answer["releases"][0]["version"], "12.4.1");
    assert_eq!(answer["releases"][0]["components"]["cusparse"], "12.3.1.170");
}

#[test]
fn version_lists_its_releases() {
    let stdout = run("components cusparse=11.6.0.120").stdout;
    assert!(stdout.starts_with("cuSPARSE 11.6.0.120 is in CUDA 11.4.2, 11.4.3 and 11.4.4.\n"));
}

#[test]
fn function_lists_the_releases_that_export_it() {
    let answer = json("components --symbol cusparseSpMV_preprocess");
    assert_eq!(answer["releases"][0]["version"], "12.4.0");
    assert_eq!(answer["symbol"]["library"], "cusparse");
}

#[rstest]
fn invalid_input_is_reported_on_standard_error(
    #[values("12.7", "cublas=twelve", "--guard", "nvcc=12.4 --guard", "--symbol sin")]
    arguments: &str,
) {
    let run = run(&format!("components {arguments}"));
    assert_eq!((run.code, run.stdout.as_str()), (2, ""));
    assert!(run.stderr.starts_with("error: "), "{}", run.stderr);
}

/// Wherever Rust links on Unix there is a C compiler. `cargo xtask refresh symbols --check-guards`
/// does the same with whole headers, which it must download.
#[cfg(unix)]
#[test]
fn guard_is_correct_across_the_change_in_the_multiplier_of_cublas() {
    let evaluate_guard = |lookup: &str, [major, minor, patch, build]: [u32; 4]| {
        let answer = json(&format!("components {lookup} --guard"));
        let code = answer["guards"][0]["code"].as_str().unwrap().replace("#endif", "yes\n#endif");
        let directory = tempfile::tempdir().unwrap();
        let parts = [("MAJOR", major), ("MINOR", minor), ("PATCH", patch), ("BUILD", build)];
        let header = parts.map(|(part, value)| format!("#define CUBLAS_VER_{part} {value}\n"));
        std::fs::write(directory.path().join("cublas_v2.h"), header.concat()).unwrap();
        std::fs::write(directory.path().join("guard.c"), code + "\n").unwrap();
        let mut cc = std::process::Command::new("cc");
        let output =
            cc.args(["-E", "-P", "-I.", "guard.c"]).current_dir(&directory).output().unwrap();
        assert!(output.status.success());
        output.stdout.trim_ascii() == b"yes"
    };
    let headers = [[11, 6, 5, 2], [11, 9, 2, 110], [11, 10, 3, 66], [12, 0, 1, 189]];
    assert_eq!(
        headers.map(|it| evaluate_guard("cublas=11.9.2.110", it)),
        [false, true, true, true]
    );
    assert_eq!(
        headers.map(|it| evaluate_guard("cublas=11.10.3.66", it)),
        [false, false, true, true]
    );
    assert_eq!(headers.map(|it| evaluate_guard("cublas=12", it)), [false, false, false, true]);
}
