//! `cuda-compat`, the alternative to a driver update on data-centre GPUs.

use crate::{
    catalog::setup::Distro,
    input::Machine,
    render::guide::{
        context::GuideContext,
        environment::Directory,
        linux::{format_toolkit_directory, format_versioned_package},
        model::Step,
    },
    rules,
    types::{CudaVersion, GpuClass},
};

/// Installs `cuda-compat` for the requested toolkit, or else the newest that works on the installed driver.
pub(super) fn build_step(context: &GuideContext, distro: &Distro) -> Option<Step> {
    let GuideContext { catalog, machine, request, .. } = *context;
    if machine.gpus.is_empty() || machine.gpus.iter().any(|gpu| gpu.class != GpuClass::DataCentre) {
        return None;
    }
    let requested = request.oldest_toolkit();
    let installed = rules::find_branch(catalog, machine)?;
    let repository = context.tables().find_repository(distro, machine.platform)?;
    let is_usable = |cuda: &CudaVersion| {
        let machine = Machine { compat: Some(*cuda), gcc: None, ..machine.clone() };
        *cuda > installed.max_cuda && context.check_toolkit(&machine, *cuda).status.is_usable()
    };
    let offered = context.tables().list_distro_toolkits(distro, machine.platform).into_iter();
    let mut usable = offered.filter(|cuda| Some(*cuda) >= requested).filter(is_usable);
    let cuda = if requested.is_some() { usable.next() } else { usable.next_back() }?;
    let package = format_versioned_package("cuda-compat", cuda);
    let directory = format!("{}/compat", format_toolkit_directory(cuda));
    let step = Step::new("cuda-compat", format!("Keep driver {} and add {package}", installed.number))
        .with_description("On data-centre GPUs, this newer libcuda works with the installed kernel driver, and needs no reboot. If that is enough, stop here.")
        .with_description("Error 803 means that it does not match the driver, so remove it after a driver update. Error 804 means that the GPU does not support it.")
        .with_commands(distro.format_add_repository(repository))
        .with_commands([distro.format_install(&package)])
        .with_commands([request.dialect.format_prepend("LD_LIBRARY_PATH", Directory::Absolute(&directory))])
        .with_commands(["nvidia-smi"])
        .with_expected_output(format!("The header still shows driver {}, and now CUDA {cuda}.", installed.number));
    // The step is required only if the driver does not support the requested toolkit.
    Some(step.into_optional_if(requested <= rules::max_cuda_version(catalog, machine)))
}
