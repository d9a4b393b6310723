//! The steps that compile with a cluster's compiler modules.

use super::selection::format_module_command;
use crate::{
    catalog::Toolkit,
    input::site::{Compiler, CompilerKind},
    render::{
        Shell,
        guide::{
            compile_flags::CompileTargets, context::GuideContext, host_compiler::format_gcc_range,
            model::Step,
        },
    },
    types::text::format_list,
};

fn get_site_compilers<'a>(context: &GuideContext<'a>) -> &'a [Compiler] {
    context.request.site.as_ref().map_or(&[], |site| &site.profile.compilers)
}

/// Returns the command that loads the site's gcc, if its profile names one.
pub fn find_gcc_load_command(context: &GuideContext) -> Option<String> {
    let gcc = get_site_compilers(context).iter().find(|it| it.kind == CompilerKind::Gcc)?;
    Some(format_module_command("load", &gcc.module))
}

/// Returns a step for each of the site's compiler modules, or one for nvcc alone. `toolkit` is
/// `None` if the module's version is unknown.
pub(super) fn list_steps(context: &GuideContext, toolkit: Option<&Toolkit>) -> Vec<Step> {
    let GuideContext { catalog, machine, .. } = *context;
    // Without a version, the flags name the GPUs' own targets.
    let find_newest = || {
        catalog.toolkits().iter().rfind(|it| !machine.gpus.is_empty() && machine.is_targeted_by(it))
    };
    let Some(flags_toolkit) = toolkit.or_else(find_newest) else { return Vec::new() };
    let targets = CompileTargets::new(catalog, machine, flags_toolkit);
    let nvcc = format!("nvcc {} -o saxpy saxpy.cu", targets.format_gencode(Shell::Posix));
    let gcc_limit = match toolkit {
        Some(toolkit) => {
            format!("The nvcc of CUDA {} accepts {}.", toolkit.version, format_gcc_range(toolkit))
        }
        None => describe_gcc_limits(context),
    };
    let create_step = |title: &str| {
        Step::new("compile", title)
            .with_expected_output("No errors, and a program to run on a GPU node.")
    };
    let build_step = |(index, compiler): (usize, &Compiler)| {
        let step = create_step(&format!("Compile with {}", compiler.module))
            .with_commands([format_module_command("load", &compiler.module)]);
        let format_wrapper_command = |(wrapper, extension)| {
            format!("{wrapper} -cuda {} -o saxpy saxpy.{extension}", targets.format_nvhpc())
        };
        let step = match compiler.kind {
            CompilerKind::Gcc => step.with_description(&gcc_limit).with_commands(["g++ --version", &nvcc]),
            CompilerKind::CrayNvidia => step
                .with_description("The cc and CC wrappers need -cuda. Without it they compile no CUDA calls, and the program's behaviour is undefined.")
                .with_commands([("CC", "cpp"), ("cc", "c")].map(format_wrapper_command)),
        };
        let note = compiler.note.as_ref().map_or_default(|note| format!("The site adds: {note}"));
        step.with_description(note).into_optional_if(index > 0)
    };
    let compilers = get_site_compilers(context);
    let mut steps: Vec<_> = compilers.iter().enumerate().map(build_step).collect();
    if steps.is_empty() {
        steps.push(
            create_step("Compile for these GPUs")
                .with_description(&gcc_limit)
                .with_commands([&nvcc]),
        );
    }
    if compilers.iter().any(|compiler| compiler.kind == CompilerKind::CrayNvidia) {
        steps.push(targets.build_fortran_step());
    }
    steps
}

/// Names the first toolkit for the machine's GPUs that accepts each gcc.
fn describe_gcc_limits(context: &GuideContext) -> String {
    let mut toolkits: Vec<_> =
        context.catalog.toolkits().iter().filter(|it| context.machine.is_targeted_by(it)).collect();
    toolkits.dedup_by_key(|toolkit| toolkit.gcc_max);
    let limits =
        toolkits.iter().map(|first| format!("{} from CUDA {}", first.gcc_max, first.version));
    format!("The newest gcc that nvcc accepts is {}.", format_list(limits, "and"))
}
