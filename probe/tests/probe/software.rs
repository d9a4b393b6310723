//! The system, toolkits, libraries, environments and modules.

use std::{fs::File, process::Command, time::SystemTime};

use serde_json::{Value, json};

use crate::machine::{FakeMachine, pluck_field};

fn build_nvcc_script(version: &str) -> String {
    format!("echo 'Cuda compilation tools, release {}, V{version}'", &version[..4])
}

/// Returns one fatbin with an empty cubin for each architecture.
fn build_fatbin(architectures: &[u32]) -> Vec<u8> {
    const ENTRY_BYTES: usize = 64;
    let mut bytes = [0x50, 0xed, 0x55, 0xba, 1, 0, 16, 0].to_vec();
    bytes.extend(((architectures.len() * ENTRY_BYTES) as u64).to_le_bytes());
    for architecture in architectures {
        let mut entry = [0; ENTRY_BYTES];
        entry[..5].copy_from_slice(&[2, 0, 1, 1, ENTRY_BYTES as u8]);
        entry[28..32].copy_from_slice(&architecture.to_le_bytes());
        bytes.extend(entry);
    }
    bytes
}

#[test]
#[cfg(target_arch = "x86_64")]
fn wsl_and_containers_are_recognised() {
    let system = &FakeMachine::with_h100()
        .with_file("proc/sys/kernel/osrelease", "5.15.167.4-microsoft-standard-WSL2\n")
        .with_file(
            "etc/os-release",
            "PRETTY_NAME=\"Ubuntu 24.04.3 LTS\"\nVERSION_ID=\"24.04\"\nID=ubuntu\n",
        )
        .with_file(".dockerenv", "")
        .read_report()["system"];
    let values = ["platform", "os", "distro", "container"].map(|fact| &system[fact]["value"]);
    assert_eq!(values, ["wsl", "Ubuntu 24.04.3 LTS", "ubuntu24.04", "docker"]);
}

#[test]
fn each_toolkit_is_listed_once() {
    let report = FakeMachine::with_h100()
        .with_program("usr/local/cuda-11.8/bin/nvcc", &build_nvcc_script("11.8.89"))
        .with_program("usr/local/cuda-12.4/bin/nvcc", &build_nvcc_script("12.4.131"))
        .with_file("opt/cuda/version.json", r#"{"cuda": {"version": "13.0.20250820"}}"#)
        .with_symlink("usr/local/cuda", "cuda-12.4")
        .with_program("here/bin/nvcc", &build_nvcc_script("10.1.243"))
        .with_variable("PATH", "here/bin:@/usr/local/cuda-11.8/bin:@/usr/local/cuda/bin")
        .with_variable("CUDA_HOME", "@/usr/local/cuda")
        .read_report();
    assert_eq!(pluck_field(&report["toolkits"], "cuda"), json!(["11.8", "12.4", "13.0"]));
    assert_eq!(pluck_field(&report["toolkits"], "first_on_path"), json!([true, null, null]));
}

#[test]
fn first_library_of_each_name_takes_precedence() {
    let report = FakeMachine::with_h100()
        .with_file("env/lib/python3.12/site-packages/nvidia/cublas/lib/libcublas.so.12", "")
        .with_file("cuda/lib64/libcublas.so.12", "")
        .with_file("cuda/lib64/libnvJitLink.so.12.2.140", "")
        .with_symlink("cuda/lib64/libnvJitLink.so.12", "libnvJitLink.so.12.2.140")
        .with_file("usr/lib64/libcudnn.so.9", "")
        .with_file(
            "usr/include/cudnn_version.h",
            "#define CUDNN_MAJOR 9\n#define CUDNN_MINOR 14\n#define CUDNN_PATCHLEVEL 0\n",
        )
        .with_variable(
            "LD_LIBRARY_PATH",
            "@/driver:@/env/lib/python3.12/site-packages/nvidia/cublas/lib:@/cuda/lib64",
        )
        .read_report();
    let libraries = &report["libraries"];
    assert_eq!(pluck_field(libraries, "name"), json!(["cublas", "nvJitLink", "cudnn"]));
    assert_eq!(pluck_field(libraries, "version"), json!(["12", "12.2.140", "9.14.0"]));
    assert_eq!(pluck_field(libraries, "place"), json!(["environment", "search-path", "system"]));
}

#[test]
fn wheels_are_read_without_running_python() {
    let site = "env/lib/python3.12/site-packages";
    let report = FakeMachine::with_h100()
        .with_variable("VIRTUAL_ENV", "@/env")
        .with_file("env/pyvenv.cfg", "home = /usr/bin\nuv = 0.11.15\nversion_info = 3.12.3\n")
        .with_file(&format!("{site}/torch-2.11.0.dist-info/INSTALLER"), "uv")
        .with_file(
            &format!("{site}/torch-2.11.0.dist-info/RECORD"),
            "torch/lib/libtorch_cuda.so,sha256=x,1\n",
        )
        .with_file(
            &format!("{site}/torch/version.py"),
            "debug = False\ncuda: Optional[str] = '13.0'\n",
        )
        .with_file(&format!("{site}/torch/lib/libtorch_cuda.so"), build_fatbin(&[75, 90]))
        .with_file(
            &format!("{site}/nvidia_cudnn_cu13-9.19.0.56.dist-info/METADATA"),
            "Name: nvidia-cudnn-cu13\n",
        )
        .with_file(&format!("{site}/barracuda-1.0.dist-info/METADATA"), "")
        .read_report();
    assert_eq!(pluck_field(&report["packages"], "name"), json!(["nvidia-cudnn-cu13", "torch"]));
    let torch = json!({
        "name": "torch", "version": "2.11.0", "installer": "uv", "cuda": "13.0", "from": "dist-info",
        "targets": { "value": ["sm_75", "sm_90"], "from": "libtorch_cuda.so" },
    });
    assert_eq!(report["packages"][1], torch);
    let environment = &report["environment"];
    assert_eq!(
        ["kind", "python", "manager"].map(|it| &environment[it]["value"]),
        ["venv", "3.12", "uv"]
    );
}

#[test]
fn conda_packages_have_their_build_and_channel() {
    let record = json!({
        "channel": "https://mirror.example.org/t/secret-token/pytorch/linux-64",
        "files": ["lib/python3.9/site-packages/torch-1.11.0-py3.9.egg-info/PKG-INFO"],
    });
    let report = FakeMachine::with_h100()
        .with_variable("CONDA_PREFIX", "@/env")
        .with_file("env/conda-meta/history", "# cmd: /opt/miniforge/bin/mamba create -n env\n")
        .with_file("env/conda-meta/python-3.9.12-h12debd9_0.json", "{}")
        .with_file("env/conda-meta/pytorch-1.11.0-py3.9_cpu_0.json", record.to_string())
        .with_file("env/lib/python3.9/site-packages/torch-1.11.0-py3.9.egg-info/PKG-INFO", "")
        .with_file(
            "home/someone/.local/lib/python3.9/site-packages/jax-0.4.28.dist-info/INSTALLER",
            "pip\n",
        )
        .read_report();
    let pytorch = json!({
        "name": "pytorch", "version": "1.11.0", "installer": "conda", "channel": "pytorch",
        "build": "py3.9_cpu_0", "from": "conda-meta",
    });
    let jax =
        json!({ "name": "jax", "version": "0.4.28", "installer": "pip", "from": "dist-info" });
    assert_eq!(report["packages"], json!([jax, pytorch]));
    assert_eq!(
        ["python", "manager"].map(|it| &report["environment"][it]["value"]),
        ["3.9", "mamba"]
    );
}

#[test]
fn system_python_is_queried_for_its_package_directories() {
    let report = FakeMachine::with_h100()
        .with_program("pyenv/shims/python3", "exit 1")
        .with_file("pyenv/version", "3.11.7\n")
        .with_program("pyenv/versions/3.11.7/bin/python3.11", r#"echo "$CUDAFIT_ROOT/packages""#)
        .with_symlink("pyenv/versions/3.11.7/bin/python3", "python3.11")
        .with_file("packages/torch-2.8.0+cpu.dist-info/INSTALLER", "pip\n")
        .with_file("packages/torch/version.py", "cuda: Optional[str] = None\n")
        .with_variable("PATH", "@/pyenv/shims")
        .read_report();
    assert_eq!(report["environment"]["python"]["value"], "3.11");
    assert_eq!(pluck_field(&report["packages"], "version"), json!(["2.8.0+cpu"]));
    assert_eq!(report["packages"][0]["cpu_only"], true);
}

#[test]
fn modules_come_from_lmod_and_tcl_trees() {
    let report = FakeMachine::with_h100()
        .with_file("lmod/CUDA/12.1.1.lua", "")
        .with_file("lmod/CUDA/12.4.0.lua", "")
        .with_symlink("lmod/CUDA/default", "12.4.0.lua")
        .with_file("lmod/OpenMPI/4.1.5-CUDA-12.1.1.lua", "")
        .with_file("tcl/compiler/gcc/13.2", "#%Module")
        .with_file("tcl/compiler/gcc/.version", "#%Module\nset ModulesVersion \"13.2\"\n")
        .with_file("tcl/compiler/gcc/README", "Ask before you add one.")
        .with_file("tcl/compiler/gcc/#14.1#", "#%Module")
        .with_symlink("lmod/CUDA/13.0.0.lua", "removed.lua")
        .with_file("tcl/cuda12.6/toolkit/12.6.2", "#%Module")
        .with_variable("MODULEPATH", "@/lmod:@/tcl")
        .with_variable("LOADEDMODULES", "StdEnv:CUDA/12.1.1")
        .read_report();
    let modules = &report["modules"];
    let names = ["CUDA/12.1.1", "CUDA/12.4.0", "compiler/gcc/13.2", "cuda12.6/toolkit/12.6.2"];
    assert_eq!(pluck_field(modules, "name"), json!(names));
    assert_eq!(pluck_field(modules, "loaded"), json!([true, null, null, null]));
    assert_eq!(pluck_field(modules, "default"), json!([Value::Null, true, true, null]));
}

#[test]
fn default_module_markers_follow_lmod_precedence() {
    let mut machine = FakeMachine::with_h100().with_variable("MODULEPATH", "@/modules");
    for (file, version, text) in [
        (".version", "11.8", "#%Module\nset ModulesVersion \"11.8\""),
        (".modulerc", "12.1", "#%Module\nmodule-version /12.1 default"),
        (".modulerc.lua", "12.4", r#"module_version("cuda/12.4", "default")"#),
    ] {
        machine = machine
            .with_file(&format!("modules/cuda/{version}"), "#%Module")
            .with_file(&format!("modules/cuda/{file}"), text);
        let defaults = pluck_field(&machine.read_report()["modules"], "default");
        let (newest, older) = defaults.as_array().unwrap().split_last().unwrap();
        assert!(newest == true && older.iter().all(Value::is_null), "{file}");
    }
}

#[test]
fn falls_back_to_usr_lib_os_release() {
    let machine =
        FakeMachine::with_h100().with_file("usr/lib/os-release", "ID=debian\nVERSION_ID=\"12\"\n");
    assert_eq!(machine.read_report()["system"]["distro"]["value"], "debian12");
}

#[test]
fn the_systems_libraries_are_those_in_the_loaders_cache() {
    let soname = ["-Wl,-soname,libcudart.so.12"];
    let machine = FakeMachine::with_h100()
        .with_file("etc/ld.so.conf", "/cuda-12/lib64 # by hand\n")
        .with_library("libcuda.c", "cuda-12/lib64/libcudart.so.12.4.127", &soname);
    let ldconfig = Command::new("/sbin/ldconfig").arg("-r").arg(machine.get_path("")).status();
    assert!(ldconfig.unwrap().success());
    let not_cached = machine
        .with_file("etc/ld.so.conf.d/cuda-13.conf", "/cuda-13/lib64\n")
        .with_file("cuda-13/lib64/libcudart.so.13", "");
    assert_eq!(pluck_field(&not_cached.read_report()["libraries"], "version"), json!(["12.4.127"]));
}

#[test]
fn the_search_path_is_read_as_the_loader_reads_it() {
    let report = FakeMachine::with_h100()
        .with_file("unlinked/libcudnn.so.9.1.0", "")
        .with_file("linked/libcudnn.so.9.14.0", "")
        .with_symlink("linked/libcudnn.so.9", "libcudnn.so.9.14.0")
        .with_variable("LD_LIBRARY_PATH", "@/driver:@/unlinked;@/linked")
        .read_report();
    assert_eq!(pluck_field(&report["libraries"], "version"), json!(["9.14.0"]));
}

#[test]
fn gcc_follows_the_ccbin_settings() {
    let gcc = |version| format!("echo 'gcc (GCC) {version}'; echo Free Software Foundation");
    let mut machine = FakeMachine::with_h100()
        .with_program("bin/gcc", &gcc("15.1.0"))
        .with_program("old/gcc", &gcc("11.4.0"))
        .with_program("bin/x86_64-conda-linux-gnu-c++", &gcc("13.3.0"))
        .with_program("bin/CC", "echo 'Intel(R) oneAPI DPC++/C++ Compiler 2024.1.0'");
    for (name, value, version) in [
        ("NVCC_CCBIN", "CC", "15.1.0"),
        ("NVCC_CCBIN", "@/old", "11.4.0"),
        ("NVCC_PREPEND_FLAGS", " -ccbin=x86_64-conda-linux-gnu-c++", "13.3.0"),
        ("NVCC_APPEND_FLAGS", "--compiler-bindir @/old -O2", "11.4.0"),
    ] {
        machine = machine.with_variable(name, value);
        assert_eq!(machine.read_report()["compilers"]["gcc"]["value"], version, "{name}={value}");
    }
}

fn add_wheel(machine: FakeMachine, site: &str, package: &str, installer: &str) -> FakeMachine {
    machine.with_file(&format!("{site}/{package}.dist-info/INSTALLER"), installer)
}

#[test]
fn packages_are_those_that_an_import_would_find() {
    let site = "env/lib/python3.12/site-packages";
    let mut machine = FakeMachine::with_h100()
        .with_variable("CONDA_PREFIX", "@/env")
        .with_variable("PYTHONUSERBASE", "@/base")
        .with_variable("PYTHONNOUSERSITE", "0")
        .with_file("env/conda-meta/python-3.12.3-h12debd9_0.json", "{}")
        .with_file(&format!("{site}/more.pth"), "# a comment\nimport os\n../../../../more\n");
    for (site, package) in [
        ("base/lib/python3.12/site-packages", "jax-0.6.2"),
        ("env/lib64/python3.12/site-packages", "numba-0.61.0"),
        ("more", "numpy-2.3.0"),
        (site, "torch-2.9.0"),
        // None of the rest can be imported.
        (site, "torch-2.8.0"),
        (site, "~vidia_cudnn_cu12-8.9.2.26"),
        ("env/lib/python3.9/site-packages", "tensorflow-2.15.0"),
        ("home/someone/.local/lib/python3.12/site-packages", "triton-3.0.0"),
    ] {
        machine = add_wheel(machine, site, package, "pip");
    }
    let stale = File::open(machine.get_path(&format!("{site}/torch-2.8.0.dist-info"))).unwrap();
    stale.set_modified(SystemTime::UNIX_EPOCH).unwrap();
    let versions = pluck_field(&machine.read_report()["packages"], "version");
    assert_eq!(versions, json!(["0.6.2", "0.61.0", "2.3.0", "2.9.0"]));
}

#[test]
fn venv_includes_packages_of_its_base_conda_environment() {
    let machine = FakeMachine::with_h100()
        .with_variable("VIRTUAL_ENV", "@/env")
        .with_file("env/pyvenv.cfg", "include-system-site-packages = True\nversion = 3.12.3\n")
        .with_program("env/bin/python", r#"echo "$CUDAFIT_ROOT/conda""#)
        .with_file("conda/torch/version.py", "cuda: Optional[str] = None\n");
    let stdout = add_wheel(machine, "conda", "torch-2.8.0", "conda").capture_stdout(&["doctor"]);
    assert!(stdout.contains("PyTorch 2.8.0 is a CPU build"), "{stdout}");
    assert!(stdout.contains("pip install"), "{stdout}");
}

#[test]
fn user_site_wheel_shadows_the_conda_build() {
    let site = "home/someone/.local/lib/python3.12/site-packages";
    let machine = FakeMachine::with_h100()
        .with_variable("CONDA_PREFIX", "@/env")
        .with_file("env/conda-meta/python-3.12.3-h12debd9_0.json", "{}")
        .with_file("env/conda-meta/pytorch-2.7.1-cuda129_mkl_py312_h2ff76c1_303.json", "{}")
        .with_file(&format!("{site}/torch/version.py"), "cuda: Optional[str] = None\n");
    let stdout = add_wheel(machine, site, "torch-2.8.0+cpu", "pip").capture_stdout(&["doctor"]);
    assert!(stdout.contains("PyTorch 2.8.0 is a CPU build"), "{stdout}");
}
