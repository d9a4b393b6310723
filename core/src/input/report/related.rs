//! The CUDA-related names. The probe reports no others, which keeps a report short and private.

use std::sync::Arc;

use crate::catalog::{
    Catalog,
    redaction::{ProbedPackages, normalize_package_name},
};

pub const VARIABLES: [&str; 13] = [
    "CONDA_OVERRIDE_CUDA",
    "CONDA_OVERRIDE_CUDA_ARCH",
    "CUDA_DISABLE_PTX_JIT",
    "CUDA_FORCE_PTX_JIT",
    "CUDA_HOME",
    "CUDA_PATH",
    "CUDA_VISIBLE_DEVICES",
    "LD_LIBRARY_PATH",
    "NVCC_CCBIN",
    "NVIDIA_DRIVER_CAPABILITIES",
    "NVIDIA_VISIBLE_DEVICES",
    "TORCH_CUDA_ARCH_LIST",
    "UV_CUDA_DRIVER_VERSION",
];

/// The libraries that both a toolkit and a framework's wheels provide.
pub const LIBRARIES: [&str; 11] = [
    "cublas",
    "cudart",
    "cudnn",
    "cufft",
    "cupti",
    "curand",
    "cusolver",
    "cusparse",
    "nccl",
    "nvJitLink",
    "nvrtc",
];

/// Selects the packages and files that the probe reads. It does not borrow the catalog.
#[derive(Clone, Debug)]
pub struct PackageFilter(Arc<ProbedPackages>);

impl PackageFilter {
    /// Needs the redaction shard.
    pub fn new(catalog: &Catalog) -> Self {
        Self(catalog.redaction_tables().probed.clone())
    }

    /// Whether the package `name` can affect CUDA.
    pub fn is_related(&self, name: &str) -> bool {
        let name = name.to_ascii_lowercase().replace('_', "-");
        // `tensorflow-cpu` and `onnxruntime-directml` replace a CUDA build.
        let stem = name.trim_end_matches("-cpu").trim_end_matches("-directml");
        self.0.related_packages.contains(stem)
            || split_words(&name).any(is_cuda_word)
            || self.0.gpu_packages.contains(&normalize_package_name(&name))
    }

    /// Whether `file_name` is the library that holds most of a framework's kernels.
    pub fn is_kernel_file(&self, file_name: &str) -> bool {
        self.0.kernel_files.iter().any(|known| known == file_name)
    }
}

/// See [`PackageFilter::is_related`].
pub fn is_related_package(catalog: &Catalog, name: &str) -> bool {
    PackageFilter::new(catalog).is_related(name)
}

/// `part` is one component of a module's name, such as `CUDA`, `cuda12.6` or `gcc`.
pub fn is_related_module(part: &str) -> bool {
    let part = part.to_ascii_lowercase();
    matches!(&part[..], "gcc" | "nvhpc" | "tensorrt")
        || split_words(&part).next().is_some_and(is_cuda_word)
}

fn split_words(name: &str) -> impl Iterator<Item = &str> {
    name.split(|c: char| !c.is_ascii_alphanumeric())
}

/// `nvidia`, `cuda12x`, `cudatoolkit`, `cu12`, `libcublas`; not `barracuda` or `curl`.
fn is_cuda_word(word: &str) -> bool {
    let word = word.trim_prefix("lib");
    let is_tag = word.strip_prefix("cu").is_some_and(|rest| rest.parse::<u16>().is_ok());
    is_tag
        || word == "nvidia"
        || word.starts_with("cuda")
        || word.starts_with("cudnn")
        || LIBRARIES.iter().any(|library| library.eq_ignore_ascii_case(word))
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;
    use crate::test_support::CatalogBuilder;

    #[rstest]
    #[case::cuda_word("acme_cu12", true)]
    #[case::library("libcublas", true)]
    #[case::gpu_package("Fast_Attn", true)]
    #[case::listed_as_related("arrays-cpu", true)]
    #[case::only_public("tables", false)]
    #[case::substring("barracuda", false)]
    fn classifies_package(#[case] name: &str, #[case] expected: bool) {
        let packages = "kind,names\ngpu,fast-attn\nrelated,arrays\nother,tables";
        let catalog = CatalogBuilder::new().with_table("report/packages.csv", packages).build();
        assert_eq!(is_related_package(&catalog, name), expected);
    }
}
