//! The guide to compiling and linking one's own code.

use super::{
    compile_flags::CompileTargets,
    context::GuideContext,
    environment::format_nvcc_output,
    hardware, host_compiler, jetson,
    model::{Guide, Step},
    modules::{self, CheckedModule},
};
use crate::{
    catalog::{Toolkit, setup::LinkLibrary},
    input::Machine,
    render::Shell,
    rules,
    types::{CudaVersion, Finding, Platform, SetupFinding, Status, Verdict, text::format_list},
};

const NO_TOOLKIT_HEADLINE: &str = "No toolkit works on this machine in its current state.";

pub(super) fn build_guide(context: &GuideContext) -> Guide {
    if let Some(failure) = hardware::check_shared_driver(context) {
        return Guide::new(NO_TOOLKIT_HEADLINE, failure);
    }
    let modules = modules::check_modules(context);
    let guide = match modules::select_module(context, &modules) {
        Some(module) => compile_with_module(context, module)
            .with_findings(modules::report_unusable_modules(&modules)),
        None => {
            compile_with_toolkit(context).with_findings(report_missing_module(context, &modules))
        }
    };
    let mut versions: Vec<_> = modules.iter().filter_map(CheckedModule::cuda).collect();
    if versions.is_empty() {
        versions.extend(context.catalog.list_toolkit_versions());
    }
    guide.with_settings(vec![context.build_toolkit_setting(versions)])
}

/// Returns the requested toolkit, else JetPack's, else the best on `machine`.
fn select_toolkit(context: &GuideContext, machine: &Machine) -> CudaVersion {
    let request = context.request;
    let is_allowed = |cuda: &CudaVersion| request.install.allows_cuda(*cuda);
    let find_best = || {
        let allowed = context.catalog.list_toolkit_versions().filter(is_allowed);
        context.select_best(allowed, |cuda| {
            (Some(*cuda), context.check_toolkit(machine, *cuda).status)
        })
    };
    (request.exact_toolkit())
        .or_else(|| jetson::select_jetpack(context).map(|release| release.cuda).filter(is_allowed))
        .or_else(find_best)
        .or(request.oldest_toolkit())
        .expect("the catalog has toolkits")
}

/// For a toolkit that the user installs.
fn compile_with_toolkit(context: &GuideContext) -> Guide {
    let machine =
        &Machine { glibc: context.get_glibc(context.request.distro), ..context.machine.clone() };
    let cuda = select_toolkit(context, machine);
    let mut verdict = context.check_toolkit(machine, cuda);
    // The steps select another compiler, so the installed one does not prevent them.
    let without_compiler = Machine { gcc: None, msvc: None, ..machine.clone() };
    let is_usable = context.check_toolkit(&without_compiler, cuda).status != Status::Fails;
    let Some(toolkit) = context.catalog.find_toolkit(cuda).filter(|_| is_usable) else {
        return match hardware::check_installed_driver(context) {
            Some(failure) => Guide::new(NO_TOOLKIT_HEADLINE, failure),
            None => compile_in_conda(context, &without_compiler)
                .unwrap_or_else(|| reject_toolkit(cuda, verdict)),
        };
    };
    verdict.extend(hardware::require_separate_machines(context));
    let first_steps =
        vec![build_nvcc_check_step(cuda), host_compiler::build_check_step(machine, toolkit)];
    let compiler = host_compiler::find_replacement(machine, toolkit);
    assemble_guide(context, toolkit, "", verdict, first_steps, compiler)
}

/// For a `machine` whose glibc clashes with the toolkits that fit its GPUs and driver.
fn compile_in_conda(context: &GuideContext, machine: &Machine) -> Option<Guide> {
    let GuideContext { catalog, request, .. } = *context;
    let glibc =
        machine.glibc.filter(|_| !machine.is_jetson() && request.exact_toolkit().is_none())?;
    let cuda =
        context.list_working_conda_toolkits().find(|cuda| request.install.allows_cuda(*cuda))?;
    let source = rules::find_glibc_clash(catalog, machine, cuda)?.source;
    let mut verdict = context.check_toolkit(&Machine { glibc: None, ..machine.clone() }, cuda);
    let kind = SetupFinding::ToolkitNeedsConda { cuda, glibc };
    verdict.extend([Finding::new(Status::Limited, kind).with_source(&source)]);
    verdict.extend(hardware::require_separate_machines(context));
    let check = build_nvcc_check_step(cuda)
        .with_description("Activate the conda environment first. It has its own host compiler.");
    Some(assemble_guide(
        context,
        catalog.find_toolkit(cuda)?,
        " from conda-forge",
        verdict,
        vec![check],
        None,
    ))
}

/// For one of a cluster's modules. The host compiler is also a module.
fn compile_with_module(context: &GuideContext, module: &CheckedModule) -> Guide {
    let Some(cuda) = module.cuda().or(context.request.exact_toolkit()) else {
        // The flags depend on the version. The module guide gives those that do not.
        return modules::build_guide(context);
    };
    let verdict = module.candidate.verdict.clone();
    let Some((toolkit, load_step)) =
        context.catalog.find_toolkit(cuda).zip(module.build_load_step())
    else {
        return reject_toolkit(cuda, verdict);
    };
    let compiler_step =
        host_compiler::build_module_step(toolkit, modules::find_gcc_load_command(context));
    let origin = format!(" from the module {}", module.name);
    assemble_guide(context, toolkit, &origin, verdict, vec![load_step, compiler_step], None)
}

fn reject_toolkit(cuda: CudaVersion, verdict: Verdict) -> Guide {
    Guide::new(format!("No compiler flags make CUDA {cuda} work on this machine."), verdict)
}

/// Returns a finding if the cluster has `modules`, but none for the requested toolkit.
fn report_missing_module(context: &GuideContext, modules: &[CheckedModule]) -> Option<Finding> {
    let toolkit = context.request.install.toolkit.filter(|_| !modules.is_empty())?;
    let usable =
        modules.iter().rfind(|it| it.candidate.verdict.status_given_input() == Status::Works);
    let newest_usable_module = usable.map(|module| module.name.to_string());
    Some(Finding::new(
        Status::Limited,
        SetupFinding::CompilingWithoutModule { toolkit, newest_usable_module },
    ))
}

fn build_nvcc_check_step(cuda: CudaVersion) -> Step {
    Step::new("check", "Check the toolkit")
        .with_commands(["nvcc --version"])
        .with_expected_output(format_nvcc_output(cuda))
}

/// `origin` follows the toolkit's version in the headline. `host_compiler` is the compiler that
/// every command must name, if the default one is too new.
fn assemble_guide(
    context: &GuideContext,
    toolkit: &Toolkit,
    origin: &str,
    verdict: Verdict,
    mut steps: Vec<Step>,
    host_compiler: Option<String>,
) -> Guide {
    let (machine, cuda) = (context.machine, toolkit.version);
    let targets = CompileTargets::new(context.catalog, machine, toolkit);
    let shell = Shell::from_platform(machine.platform);
    let ccbin = host_compiler.as_ref().map_or_default(|name| format!(" -ccbin {name}"));
    let nvcc = format!("nvcc{ccbin} {}", targets.format_gencode(shell));
    let mut configure = ["cmake", "-B", "build"].map(String::from).to_vec();
    configure.push(format!("-DCMAKE_CUDA_ARCHITECTURES={}", targets.format_cmake()));
    configure.extend(host_compiler.map(|name| format!("-DCMAKE_CUDA_HOST_COMPILER={name}")));
    let pip_install = "python -m pip install --no-build-isolation .";
    steps.extend([
        Step::new("nvcc", "Compile with nvcc")
            .with_description(targets.describe_code_kinds())
            .with_commands([format!("{nvcc} -o saxpy saxpy.cu")])
            .with_expected_output("No errors, and a program named saxpy."),
        Step::new("cmake", "Or with CMake")
            .with_commands([shell.join(configure), "cmake --build build".into()])
            .with_expected_output(format!("The CUDA compiler identification is NVIDIA {cuda}, …")),
        Step::new("torch", "Or as a PyTorch extension")
            .with_description("The toolkit must have the same major version as torch.version.cuda.")
            .with_commands([shell.with_variable(
                "TORCH_CUDA_ARCH_LIST",
                &targets.format_arch_list(),
                pip_install,
            )])
            .with_expected_output("nvcc runs with only these targets."),
    ]);
    let libraries = context.tables().list_link_libraries(cuda);
    steps.extend(libraries.map(|library| build_link_step(library, machine.platform, &nvcc)));
    // The HPC SDK is built for Linux servers and workstations.
    if machine.platform != Platform::Win64 && !machine.is_jetson() {
        steps.push(targets.build_fortran_step());
    }
    let headline = format!(
        "With CUDA {cuda}{origin}, compile for {}.",
        format_list(targets.as_slice(), "and")
    );
    Guide::new(headline, verdict).with_steps(steps)
}

fn build_link_step(library: &LinkLibrary, platform: Platform, nvcc: &str) -> Step {
    let format_command = |names: &[String]| format!("{nvcc} -o app app.cu -l{}", names.join(" -l"));
    let step = Step::new(&library.name, format!("Link {}", library.title))
        .with_commands([format_command(&library.shared)]);
    let step = match platform {
        Platform::Win64 => step.with_description("On Windows it is a DLL, which must be on PATH when the program runs."),
        _ if library.archives.is_empty() => step.with_description("The catalog lacks its static dependencies for this toolkit. CMake's FindCUDAToolkit provides them."),
        _ => step
            .with_description("The first line links the shared library. The second links the static library and its dependencies, which must be in this order.")
            .with_commands([format_command(&library.archives)]),
    };
    step.with_expected_output("No undefined references.").into_optional()
}
