//! The sources of the general rules.

pub const MATRIX: &str = "https://docs.nvidia.com/datacenter/tesla/drivers/cuda-toolkit-driver-and-architecture-matrix.html";
pub const MINOR: &str =
    "https://docs.nvidia.com/deploy/cuda-compatibility/minor-version-compatibility.html";
pub const FORWARD: &str =
    "https://docs.nvidia.com/deploy/cuda-compatibility/forward-compatibility.html";
pub const BINARY: &str =
    "https://docs.nvidia.com/cuda/cuda-c-programming-guide/#binary-compatibility";
pub const INSTALL: &str = "https://docs.nvidia.com/cuda/cuda-installation-guide-linux/index.html";
pub const WSL: &str = "https://docs.nvidia.com/cuda/wsl-user-guide/index.html";
pub const TEGRA: &str = "https://docs.nvidia.com/cuda/cuda-for-tegra-appnote/index.html";
pub const GPUS: &str = "https://developer.nvidia.com/cuda-gpus";
pub const MACOS: &str =
    "https://docs.nvidia.com/cuda/archive/10.2/cuda-toolkit-release-notes/index.html";
pub const OPEN_MODULES: &str = "NVIDIA/open-gpu-kernel-modules:README.md";
pub const GLIBC_CLASH: &str = "https://github.com/NVIDIA/cuda-samples/issues/378 ; https://github.com/ggml-org/llama.cpp/issues/17615";
pub const JETSON_BUILDS: &str = "https://github.com/conda-forge/pytorch-cpu-feedstock/issues/303 ; https://github.com/bitsandbytes-foundation/bitsandbytes/pull/1941";
pub const CUDA_VERSION_RECIPE: &str = "conda-forge/cuda-version-feedstock:recipe/meta.yaml";
