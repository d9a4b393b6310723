//! The report's fields. Their comments are the descriptions in the published schema.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::types::{
    ComputeCapability, CudaVersion, DriverVersion, GlibcVersion, JetPackVersion, Platform,
    PythonVersion, Target,
};

/// The flag, and the parameter in the page's fragment, that holds a report.
pub const FIELD: &str = "report";

/// The newest format that this release reads, and the one that it writes.
pub const FORMAT: u32 = 1;

fn is_empty<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// Defines a struct whose fields are optional, and are omitted from JSON when empty.
macro_rules! record {
    ($(#[$doc:meta])* $name:ident { $($(#[$field_doc:meta])* $field:ident: $type:ty,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
        #[serde(default)]
        pub struct $name {
            $($(#[$field_doc])* #[serde(skip_serializing_if = "is_empty")] pub $field: $type,)*
        }
    };
}

/// Defines an enum of strings. A value from a later release deserializes as `Other`.
macro_rules! string_enum {
    ($(#[$doc:meta])* $name:ident { $($(#[$variant_doc:meta])* $variant:ident,)* }) => {
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
        $(#[$doc])*
        #[serde(rename_all = "kebab-case")]
        pub enum $name {
            $($(#[$variant_doc])* $variant,)*
            #[default]
            #[serde(other)]
            Other,
        }
    };
}

/// A value, and where it came from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "{T}Fact")]
pub struct Fact<T> {
    pub value: T,
    /// A library, file or command: `NVML`, `/etc/os-release`, `nvidia-smi`.
    #[serde(default)]
    pub from: String,
}

impl<T> Fact<T> {
    pub fn new(value: T, from: impl Into<String>) -> Self {
        Self { value, from: from.into() }
    }
}

record! {
    /// The facts about one machine. An absent field is unknown.
    Report {
        /// The version of cudafit that read the machine. Absent if the facts were pasted.
        probe: Option<String>,
        system: System,
        driver: DriverFacts,
        /// One entry for each physical GPU.
        gpus: Vec<Gpu>,
        toolkits: Vec<Toolkit>,
        compilers: Compilers,
        /// CUDA libraries that the loader can find, in search order.
        libraries: Vec<Library>,
        /// The CUDA-related variables in the probe's environment.
        variables: BTreeMap<String, String>,
        environment: Environment,
        /// The environment's CUDA-related packages.
        packages: Vec<Package>,
        /// CUDA-related environment modules.
        modules: Vec<Module>,
        /// The errors that occurred during detection.
        problems: Vec<Problem>,
    }
}

record! {
    /// The operating system, and where it runs.
    System {
        platform: Option<Fact<Platform>>,
        /// Its display name: `Ubuntu 24.04.3 LTS`.
        os: Option<Fact<String>>,
        /// `ID` and `VERSION_ID` of os-release, joined: `ubuntu24.04`, `rocky9.4`.
        distro: Option<Fact<String>>,
        /// The Linux kernel's release.
        kernel: Option<Fact<String>>,
        glibc: Option<Fact<GlibcVersion>>,
        /// `docker`, `podman`, `apptainer` or `kubernetes`.
        container: Option<Fact<String>>,
        /// A Jetson's Linux release: `36.4.3`.
        l4t: Option<Fact<String>>,
        jetpack: Option<Fact<JetPackVersion>>,
        /// `slurm`, where the machine can submit jobs.
        scheduler: Option<Fact<String>>,
    }
}

record! {
    /// NVIDIA's driver: a kernel module and user-space libraries.
    DriverFacts {
        /// The running kernel driver: nvidia-smi's `Driver Version`. Under WSL, that of Windows.
        version: Option<Fact<DriverVersion>>,
        /// The installed user-space libraries. NVML gives only two parts of the version: `570.124`.
        library: Option<Fact<DriverVersion>>,
        /// The newest CUDA that the loaded libcuda supports. Under `compat`, the package's.
        cuda: Option<Fact<CudaVersion>>,
        kernel_module: Option<Fact<KernelModule>>,
        /// The path of the libcuda that programs load.
        libcuda: Option<Fact<String>>,
        /// The CUDA version of the forward-compatibility package, if that libcuda belongs to one.
        compat: Option<Fact<CudaVersion>>,
    }
}

string_enum! {
    /// The kernel module that drives the GPUs.
    KernelModule { Open, Proprietary, Nouveau, }
}

record! {
    /// One GPU.
    Gpu {
        /// As its source spells it, possibly truncated.
        name: Option<String>,
        compute_capability: Option<ComputeCapability>,
        /// In bytes.
        memory: Option<u64>,
        /// Vendor and device: `10de:2330`.
        pci_id: Option<String>,
        /// Whether MIG mode is on. Absent for a GPU that has none.
        mig: Option<bool>,
        /// The outcome of `cudafit probe --launch`.
        launch: Option<Launch>,
        from: String,
    }
}

/// The result of a test kernel, launched through the driver API.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Launch {
    pub passed: bool,
    /// Why it did not pass.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
}

record! {
    /// An installed CUDA toolkit.
    Toolkit {
        cuda: Option<CudaVersion>,
        /// In full: `13.0.88`.
        version: Option<String>,
        /// The directory that holds its `bin`.
        path: Option<String>,
        /// Whether typing `nvcc` runs this one.
        first_on_path: bool,
        from: String,
    }
}

record! {
    /// The version of each host compiler that comes first on PATH.
    Compilers {
        /// `13.3.0`
        gcc: Option<Fact<String>>,
        /// `18.1.3`
        clang: Option<Fact<String>>,
        /// cl's own (`19.40.33811`) or its toolset's (`14.40.33807`).
        msvc: Option<Fact<String>>,
    }
}

record! {
    /// A shared library.
    Library {
        /// Without prefix, suffix or version: `cudnn`, `cublas`, `cudart`, `nvJitLink`.
        name: String,
        /// As many parts as are known: `9.14.0`, or `12` alone.
        version: Option<String>,
        path: Option<String>,
        place: LibraryLocation,
        from: String,
    }
}

string_enum! {
    /// How the loader finds a library.
    #[schemars(rename = "Place")]
    LibraryLocation {
        /// Through LD_PRELOAD or LD_LIBRARY_PATH, which can put it ahead of a wheel's own copy.
        SearchPath,
        /// In the active environment.
        Environment,
        /// In the system's directories, or on PATH under Windows. These are searched last.
        System,
    }
}

record! {
    /// The active conda or Python environment.
    Environment {
        kind: Option<Fact<EnvironmentKind>>,
        path: Option<String>,
        python: Option<Fact<PythonVersion>>,
        /// The tool that manages it: `conda`, `mamba`, `micromamba`, `pixi`, `uv` or `pip`.
        manager: Option<Fact<String>>,
        /// Whether conda sees `__cuda`. Its value goes in `driver.cuda`.
        cuda_virtual_package: Option<Fact<bool>>,
    }
}

string_enum! {
    /// The kind of environment.
    EnvironmentKind { Conda, Venv, System, }
}

record! {
    /// An installed package.
    Package {
        /// As its source spells it.
        name: String,
        /// With its local part, where its source gives one: `2.11.0+cu130`.
        version: String,
        /// `conda` for any conda package; else what its metadata names, such as `pip` or `uv`.
        installer: Option<String>,
        /// A conda channel's name: `conda-forge`, `pytorch`.
        channel: Option<String>,
        /// conda's build string: `cuda129_mkl_py312_h2ff76c1_303`.
        build: Option<String>,
        /// The CUDA version in its metadata.
        cuda: Option<CudaVersion>,
        /// Whether its metadata marks it as built without CUDA.
        cpu_only: bool,
        /// The GPU code that its binaries hold for all their kernels.
        targets: Option<Fact<Vec<Target>>>,
        from: String,
    }
}

record! {
    /// An environment module.
    Module {
        /// What follows `module load`: `CUDA/12.4.0`.
        name: String,
        loaded: bool,
        /// Whether it is the one that its bare name loads.
        default: bool,
        from: String,
    }
}

record! {
    /// A failure.
    Problem {
        kind: ProblemKind,
        /// The failing library's own message, if it has one:
        /// `Failed to initialize NVML: Driver/library version mismatch`.
        message: String,
        /// `NVML`, `libcuda`, or a command.
        from: String,
    }
}

string_enum! {
    /// The kind of failure.
    ProblemKind {
        /// The library is not installed, or is only the toolkit's stub.
        NotFound,
        /// The libraries are installed, but no kernel driver responds.
        DriverNotLoaded,
        /// The kernel driver and the user-space libraries differ in version.
        Mismatch,
        /// A forward-compatibility package is loaded on a GPU that may not use one.
        CompatUnsupported,
        NoPermission,
        /// The driver responds and lists no GPU.
        NoDevice,
        TimedOut,
        Crashed,
    }
}

impl Report {
    /// The form in which a report is saved or sent.
    pub fn stored(&self) -> impl Serialize {
        Stored { cudafit_report: FORMAT, report: self }
    }
}

/// What `cudafit probe` writes.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "cudafit report")]
pub(super) struct Stored<'a> {
    /// The format's version.
    cudafit_report: u32,
    #[serde(flatten)]
    report: &'a Report,
}
