//! The targets to compile for, in the syntax of each build tool.

use super::model::Step;
use crate::{
    catalog::{Catalog, Toolkit},
    input::Machine,
    render::Shell,
    rules,
    types::{CodeKind, ComputeCapability, Target},
};

pub(super) struct CompileTargets {
    /// Cubins first, and oldest first.
    targets: Vec<Target>,
    /// Whether the driver can compile this toolkit's PTX.
    supports_ptx: bool,
}

impl CompileTargets {
    pub fn new(catalog: &Catalog, machine: &Machine, toolkit: &Toolkit) -> Self {
        let mut gpus: Vec<ComputeCapability> =
            machine.gpus.iter().map(|gpu| gpu.capability).collect();
        if gpus.is_empty() {
            let jetpack = machine.jetpack.and_then(|version| catalog.find_jetpack(version));
            gpus.extend(jetpack.iter().flat_map(|jetpack| &jetpack.capabilities));
        }
        if gpus.is_empty() {
            // The oldest target of each major loads on the rest of that major.
            gpus.extend(
                toolkit.targets.iter().map(|it| it.capability).filter(|it| !catalog.is_jetson(*it)),
            );
            gpus.dedup_by_key(|gpu| gpu.major);
        }
        let mut targets: Vec<_> = gpus
            .iter()
            .filter_map(|gpu| rules::find_compile_target(catalog, toolkit, *gpu))
            .collect();
        let supports_ptx = rules::max_cuda_version(catalog, machine)
            .is_none_or(|max_cuda| toolkit.version <= max_cuda);
        let newest = targets.iter().map(|target| target.capability).max();
        targets.extend(newest.filter(|_| supports_ptx).map(Target::ptx));
        targets.sort();
        targets.dedup();
        Self { targets, supports_ptx }
    }

    pub fn as_slice(&self) -> &[Target] {
        &self.targets
    }

    pub fn describe_code_kinds(&self) -> &'static str {
        match self.supports_ptx {
            true => {
                "Each sm_ target is machine code. The compute_ target is PTX, which the driver compiles for a GPU that has no machine code."
            }
            false => {
                "These targets are machine code only. The toolkit is newer than the driver, so the driver cannot compile its PTX."
            }
        }
    }

    pub fn format_gencode(&self, shell: Shell) -> String {
        let format_flag = |target: &Target| {
            let value = format!("arch={},code={target}", Target::ptx(target.capability));
            // PowerShell would parse the comma as an array.
            format!("-gencode {}", if shell == Shell::Posix { value } else { shell.quote(&value) })
        };
        self.targets.iter().map(format_flag).collect::<Vec<_>>().join(" ")
    }

    /// Returns the value of `CMAKE_CUDA_ARCHITECTURES`.
    pub fn format_cmake(&self) -> String {
        self.join_capabilities(";", |gpu| {
            let suffix =
                match (self.has_code(CodeKind::Cubin, gpu), self.has_code(CodeKind::Ptx, gpu)) {
                    (true, true) => "",
                    (true, false) => "-real",
                    (false, _) => "-virtual",
                };
            format!("{}{}{suffix}", gpu.major, gpu.minor)
        })
    }

    /// Returns the value of `TORCH_CUDA_ARCH_LIST`.
    pub fn format_arch_list(&self) -> String {
        self.join_capabilities(";", |gpu| {
            format!("{gpu}{}", if self.has_code(CodeKind::Ptx, gpu) { "+PTX" } else { "" })
        })
    }

    /// Returns the flag for the compilers of the NVIDIA HPC SDK.
    pub fn format_nvhpc(&self) -> String {
        format!(
            "-gpu={}",
            self.join_capabilities(",", |gpu| format!("cc{}{}", gpu.major, gpu.minor))
        )
    }

    pub fn build_fortran_step(&self) -> Step {
        let flag = self.format_nvhpc();
        Step::new("fortran", "Compile CUDA Fortran or OpenACC")
            .with_description("nvfortran is part of the NVIDIA HPC SDK (on a Cray, PrgEnv-nvidia), not of the toolkit. The first line is for CUDA Fortran, the second for OpenACC.")
            .with_commands([format!("nvfortran -cuda {flag} -o saxpy saxpy.cuf"), format!("nvfortran -acc {flag} -Minfo=accel -o saxpy saxpy.f90")])
            .with_expected_output("No errors. The second line reports each loop that it offloads to the GPU.")
            .into_optional()
    }

    fn has_code(&self, code: CodeKind, gpu: ComputeCapability) -> bool {
        self.targets.iter().any(|target| target.code == code && target.capability == gpu)
    }

    fn join_capabilities(
        &self,
        separator: &str,
        format_item: impl Fn(ComputeCapability) -> String,
    ) -> String {
        let mut gpus: Vec<_> = self.targets.iter().map(|target| target.capability).collect();
        gpus.sort();
        gpus.dedup();
        gpus.into_iter().map(format_item).collect::<Vec<_>>().join(separator)
    }
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;
    use crate::{
        test_support::{CatalogBuilder, parse_machine},
        types::CudaVersion,
    };

    #[rstest]
    #[case::ptx_for_newest_gpu("gpu=V100&gpu=A100&driver=570", "70-real;80", "7.0;8.0+PTX")]
    #[case::driver_older_than_toolkit("gpu=A100&driver=525", "80-real", "8.0")]
    #[case::gpu_newer_than_toolkit("gpu=RTX+5090&driver=570", "90-virtual", "9.0+PTX")]
    #[case::jetpack_without_gpu("jetpack=6.0", "87", "8.7+PTX")]
    #[case::no_gpu("", "60-real;70-real;80-real;90", "6.0;7.0;8.0;9.0+PTX")]
    fn targets_match_the_gpus_and_the_driver(
        #[case] query: &str,
        #[case] cmake: &str,
        #[case] arch_list: &str,
    ) {
        let catalog = CatalogBuilder::new().build();
        let toolkit = catalog.find_toolkit(CudaVersion::new(12, 2)).unwrap();
        let targets = CompileTargets::new(&catalog, &parse_machine(&catalog, query), toolkit);
        assert_eq!([targets.format_cmake(), targets.format_arch_list()], [cmake, arch_list]);
    }
}
