//! `lspci` and `ubuntu-drivers devices`, which name a GPU even without a driver.

use super::{
    report_builder::{ReportBuilder, create_gpu, set_if_absent},
    text::{Span, Text},
};
use crate::{
    catalog::Catalog,
    input::report::{Gpu, KernelModule},
};

/// The other functions of a card, and the lines that describe its board.
const NON_GPU_WORDS: [&str; 7] =
    ["audio", "usb", "serial bus", "bridge", "subsystem", "ethernet", "copyright"];

pub(super) fn read(_: &Catalog, text: &Text, builder: &mut ReportBuilder) {
    let uses_nouveau = text.all().contains("kernel driver in use: nouveau");
    let module = uses_nouveau.then_some(KernelModule::Nouveau);
    set_if_absent(&mut builder.report.driver.kernel_module, module, "lspci");
    // The driver's list takes precedence: it has exact names, and only the usable GPUs.
    if !builder.has_gpus() {
        builder.add_gpu_list(text.lines().filter_map(parse_lspci_line));
    }
    if !builder.has_gpus() {
        builder.add_gpu_list(parse_ubuntu_drivers(text).into_iter().enumerate());
    }
}

/// `01:00.0 VGA compatible controller: NVIDIA Corporation GM200 [GeForce GTX TITAN X] [10de:17c2]`
fn parse_lspci_line(line: Span<'_>) -> Option<(&str, Gpu)> {
    let rest = line.find_after("nvidia corporation ").next()?;
    if NON_GPU_WORDS.iter().any(|other| line.contains(other)) {
        return None;
    }
    let id = rest.find_after("10de:").chain(rest.find_after("device ")).find_map(parse_pci_id);
    let name = parse_product_name(rest).unwrap_or_default();
    let gpu = Gpu { pci_id: id, ..create_gpu(name, "lspci") };
    (gpu.name.is_some() || gpu.pci_id.is_some()).then_some((line.words().next()?, gpu))
}

fn parse_pci_id(rest: Span) -> Option<String> {
    let device = rest.lowercase.get(..4).filter(|id| id.bytes().all(|b| b.is_ascii_hexdigit()))?;
    Some(format!("10de:{device}"))
}

/// The name in brackets after the chip's.
fn parse_product_name(rest: Span<'_>) -> Option<&str> {
    let (chip, rest) = rest.text.split_once('[')?;
    let name = rest.split_once(']')?.0;
    (!name.contains(':') && !chip.contains('(')).then_some(name)
}

/// Each `modalias` line starts a device. The drivers below it are available, and need not be installed.
fn parse_ubuntu_drivers(text: &Text) -> Vec<Gpu> {
    const SOURCE: &str = "ubuntu-drivers";
    let mut gpus: Vec<Gpu> = Vec::new();
    let mut id = None;
    let mut is_nvidia = false;
    for (label, value) in text.fields() {
        match label {
            "modalias" => id = value.find_after("v000010ded0000").find_map(parse_pci_id),
            "vendor" => is_nvidia = value.contains("nvidia"),
            "model" | "driver" if is_nvidia => {
                let name = parse_product_name(value).unwrap_or_default();
                gpus.push(Gpu { pci_id: id.take(), ..create_gpu(name, SOURCE) });
                is_nvidia = false;
            }
            _ => {}
        }
    }
    gpus.retain(|gpu| gpu.name.is_some() || gpu.pci_id.is_some());
    gpus
}
