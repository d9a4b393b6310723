//! Input that is not understood never gives `works`.

use super::*;

fn diagnose_with_compatible_torch(text: &str) -> Diagnosis {
    diagnose_on("NVIDIA H100 80GB HBM3", "580.95.05", &format!("torch==2.9.0+cu128\n{text}"))
}

#[test]
fn unexplained_error_is_quoted_first() {
    for error in [
        "cuInit err: 999",
        "CUBLAS_STATUS_NOT_SUPPORTED",
        "Segmentation fault",
        "Segmentation fault (core dumped)",
        "Illegal instruction (core dumped)",
        "Killed",
        "ncclUnhandledCudaError: Call to CUDA function failed.",
        "NCCL WARN Duplicate GPU detected",
        "RuntimeError: CUDA error: misaligned address",
        "ModuleNotFoundError: No module named 'torch'",
        "AssertionError",
        "jaxlib.xla_extension.XlaRuntimeError: INTERNAL: no BLAS support for stream",
        "ERROR: No supported GPU(s) detected to run this container",
        "kernel.cu(12): error C2065: 'x': undeclared identifier",
        "nvcc fatal: Unknown option '-Wall'",
        "thread 'main' panicked at src/main.rs:4:5",
        "NVRM: Xid (PCI:0000:01:00): 31, pid=1, name=python",
        "Process finished with exit code -1073741819 (0xC0000005)",
        "Could not initialize the CUDA backend",
        "CUDA is not available, using the CPU",
        "GPU available: False, used: False",
        "UserWarning: Can't initialize NVML",
        "./app: error while loading shared libraries: libnppig.so.12",
        "cudaDeviceSynchronize returned 719",
        "The kernel appears to have died. It will restart automatically.",
        "'nvcc' is not recognized as an internal or external command",
        "× No solution found when resolving dependencies",
        "double free or corruption (!prev)",
        "段错误 (核心已转储)",
        "This kernel requires compute capability 8.0",
    ] {
        let diagnosis = diagnose_with_compatible_torch(error);
        assert_first_finding(&diagnosis, Status::Unknown, "unknown-error");
        assert!(
            diagnosis.findings[0].message().contains(error.trim_end_matches('.')),
            "{diagnosis:?}"
        );
        assert_eq!(diagnose(error).status, Status::Unknown, "{error} alone");
    }
}

#[test]
fn error_may_show_only_in_its_log_level() {
    for line in [
        "E0108 10:15:00.123456 4242 executor.cc:120] no stream for the device",
        "2027-01-08 10:15:00,123 - trainer - ERROR - the worker has stopped",
        "[01/08/2027-10:15:00] [E] [TRT] the engine is for another device",
        "[rank3]:[E108 10:15:00.123 ProcessGroupNCCL.cpp:616] [Rank 3] Watchdog caught a hang",
        r#"{"error":{"message":"engine dead","code":500}}"#,
        "[ERROR] the worker has stopped",
        r#"{"level":"error","msg":"the worker has stopped"}"#,
    ] {
        assert_eq!(diagnose_with_compatible_torch(line).status, Status::Unknown, "{line}");
    }
}

#[test]
fn error_words_in_normal_output_are_no_error() {
    for line in [
        "epoch 3: loss=0.31, error=0.042",
        "Mean absolute error: 3",
        "train error 12.5% val error: 13.1%\nTest Error:\nAccuracy: 85.1%",
        "NOTE: The SHMEM allocation limit is set to the default of 64MB. This may be\ninsufficient for PyTorch.",
        "|/ Err?=(none)/Reinst-required (Status,Err: uppercase=bad)",
        "12 passed, 0 failed",
        "cudaGetLastError: no error",
        "cublasCreate returned CUBLAS_STATUS_SUCCESS",
        "libgpg-error 1.51 hbd13f7d_1 conda-forge\nexceptiongroup 1.2.2 pyhd8ed1ab_1 conda-forge",
        "-- Performing Test HAVE_AVX512 - Failed",
        "except ImportError:",
        "Process finished with exit code 0",
        "node1:12:12 [0] NCCL INFO Failed to open libibverbs.so[.1]",
        "INFO:jax._src.xla_bridge:Unable to initialize backend 'tpu': Failed to open libtpu.so",
        "FutureWarning: torch.cuda.amp.autocast(args...) is deprecated and cannot be used later",
        "WARNING: Running pip as the 'root' user can result in broken permissions",
        "GPU available: True (cuda), used: True\nTPU available: False, using: 0 TPU cores",
        "2024-10-12 09:00:00.1: E external/local_xla/cuda_fft.cc:485] Unable to register cuFFT factory\n\
         2024-10-12 09:00:00.2: E external/local_xla/cuda_dnn.cc:8454] Unable to register cuDNN factory",
    ] {
        let diagnosis = diagnose_with_compatible_torch(line);
        assert_eq!(diagnosis.status, Status::Works, "{line}: {:?}", diagnosis.findings);
    }
}

#[test]
fn harmless_message_hides_no_error() {
    for separator in ["\n", " "] {
        let text = ["Could not find TensorRT", "Segmentation fault"].join(separator);
        assert_eq!(diagnose_with_compatible_torch(&text).status, Status::Unknown);
    }
}

#[test]
fn consequences_of_a_known_error_are_not_reported() {
    let diagnosis = diagnose_with_compatible_torch(
        "Traceback (most recent call last):\ntorch.OutOfMemoryError: CUDA out of memory.\n\
         torch.distributed.elastic.multiprocessing.errors.ChildFailedError:\ntrain.py FAILED",
    );
    assert_first_finding(&diagnosis, Status::Limited, "out-of-memory");
}

#[test]
fn unexplained_error_precedes_unrelated_findings() {
    let diagnosis = diagnose_on(
        "NVIDIA H100",
        "580.178.04",
        &(read_fixture("h100/pip-list.txt") + "Bus error"),
    );
    assert_eq!(list_ids(&diagnosis)[..2], ["unknown-error", "conflict"]);
    let wrapped = diagnose(&read_fixture("inputs/ngc-driver.txt"));
    assert!(wrapped.findings[0].message().contains("575.57 or later, but version 535.183.01"));
    assert_eq!(list_ids(&diagnose(&read_fixture("inputs/unknown-error.txt")))[0], "unknown-error");
}

#[rstest]
fn public_failure_is_never_usable(#[files("tests/fixtures/diagnoses/*.txt")] path: PathBuf) {
    let outcomes = csv::Reader::from_path(get_fixture_path("diagnoses/outcomes.csv")).unwrap();
    let mut rows = outcomes.into_records().map(Result::unwrap);
    let row =
        rows.find(|row| path.file_stem().unwrap() == &row[0]).expect("a row for each fixture");
    let text = fs::read_to_string(path).unwrap();
    for diagnosis in [diagnose(&text), diagnose_on("NVIDIA H100", "580", &text)] {
        assert!(&row[1] == "works" || !diagnosis.status.is_usable(), "{diagnosis:?}");
    }
    assert!(&row[1] == "fails" || diagnose(&text).status != Status::Fails);
}

#[test]
fn project_file_is_not_a_package_list() {
    for (title, text) in [
        ("requirements.txt", "torch==2.1.2\ntransformers>=4.40,<5\nnumpy==1.26.4"),
        ("requirements.txt", "torch\ntorchvision\neinops"),
        ("requirements.txt", "torch==2.1.2\ntqdm\neinops"),
        (
            "requirements.txt",
            "--extra-index-url https://download.pytorch.org/whl/cu118\ntorch==2.1.2",
        ),
        ("requirements.txt", "torch==2.1.2\n\n# utilities\nnumpy==1.26.4"),
        ("container definition", "services:\n  app:\n    image: pytorch/pytorch:2.1.0-cuda11.8"),
        ("requirements.txt", "jax[cuda12]==0.6.2\nflax==0.10.0"),
        ("requirements.txt", "torch==2.1.2 ; sys_platform == 'linux'"),
        ("requirements.txt", "$ cat requirements.txt\ntorch==2.1.2\nnumpy==1.26.4"),
        (
            "requirements.txt",
            "numpy==1.26.4\n    # via torch\ntorch==2.1.2\n    # via -r requirements.in",
        ),
        (
            "pyproject.toml",
            "[project]\nname = \"demo\"\nclassifiers = [\n  \"Operating System :: MacOS :: MacOS X\",\n]\n\
             dependencies = [\n  \"torch==2.1.2\",\n]",
        ),
        ("pyproject.toml", "[tool.poetry.dependencies]\npython = \"^3.10\"\ntorch = \"2.1.2\""),
        (
            "manifest",
            "[workspace]\nchannels = [\"conda-forge\"]\n[dependencies]\npytorch = \"2.5.*\"",
        ),
        (
            "environment.yml",
            "name: demo\nchannels:\n  - pytorch\ndependencies:\n  - python=3.7.13\n  - pytorch=1.12.1\n\
             \x20 - pytorch-cuda=11.7\n  - pip:\n    - xformers==0.0.20",
        ),
        (
            "Dockerfile",
            "FROM nvidia/cuda:12.1.1-devel-ubuntu22.04\nRUN pip install \\\n  torch==2.1.2",
        ),
        ("lock file", "version = 1\n[[package]]\nname = \"torch\"\nversion = \"2.1.2\""),
        (
            "lock file",
            "version: 6\npackages:\n- pypi: https://example.org/torch-2.1.2-cp310.whl\n  name: torch\n  version: 2.1.2",
        ),
        (
            "lock file",
            r#"{"_meta": {"pipfile-spec": 6}, "default": {"torch": {"version": "==2.1.2"}}}"#,
        ),
        ("setup.py", "setup(\n  name='demo',\n  install_requires=[\n    'torch==2.1.2',\n  ],\n)"),
    ] {
        for diagnosis in [diagnose(text), diagnose_on("NVIDIA GeForce RTX 5090", "580.95.05", text)]
        {
            assert_first_finding(&diagnosis, Status::Unknown, "project-file");
            assert!(diagnosis.findings[0].message().contains(title), "{text}: {diagnosis:?}");
            assert!(
                diagnosis.machine.packages.is_empty() && diagnosis.machine.platform.is_none(),
                "{text}"
            );
        }
    }
}

#[test]
fn exported_environments_are_package_lists() {
    for text in [
        "# Editable install with no version control (demo==0.1)\n-e /src/demo\nnumpy @ file:///build/numpy\ntorch==2.5.1",
        "name: demo\nchannels:\n  - conda-forge\ndependencies:\n  - python=3.12.8=h9e4cc4f_1_cpython\n  - pip:\n      - torch==2.5.1\nprefix: /opt/demo",
        "name: demo\ndependencies:\n  - openssl=3.4.0\n  - python=3.12.8\n  - pip:\n      - torch==2.5.1",
        "#5 [2/3] RUN pip freeze\n#5 0.412 numpy==2.1.0\n#5 0.412 torch==2.5.1\n#5 DONE 0.5s",
    ] {
        let diagnosis = diagnose_on("NVIDIA H100", "580.95.05", text);
        assert_eq!(
            (diagnosis.status, &diagnosis.machine.packages["torch"][..]),
            (Status::Works, "2.5.1"),
            "{text}"
        );
    }
}

#[test]
fn framework_named_outside_a_list_is_not_ignored() {
    for text in [
        "pip install torch==1.7.0 tqdm",
        "torch 1.7.0 Tensors and neural networks",
        "I have PyTorch 1.7.0.",
    ] {
        let diagnosis = diagnose_on("NVIDIA H100", "580.95.05", text);
        assert_first_finding(&diagnosis, Status::Unknown, "unlisted-package");
        let with_list =
            diagnose_all(&[&(format_machine("NVIDIA H100", "580.95.05") + text), "torch==2.8.0"]);
        assert_eq!(with_list.status, Status::Works, "{text}");
    }
}
