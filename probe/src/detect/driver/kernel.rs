//! Reads the driver and the GPUs from /proc and /sys, without NVIDIA's libraries.

use std::{fs, path::PathBuf};

use cudafit_core::{
    catalog::{Catalog, ResolvedGpu},
    input::report::{DriverFacts, Fact, Gpu, KernelModule},
    types::DriverVersion,
};

use super::child::Device;
use crate::detect::files::{get_file_name, get_system_path, list_with_prefix, read_text};

const BANNER: &str = "/proc/driver/nvidia/version";
const MODULE_VERSION: &str = "/sys/module/nvidia/version";
const PCI_DEVICES: &str = "/sys/bus/pci/devices";
const NVIDIA: &str = "10de";

pub fn read_driver() -> DriverFacts {
    let banner = read_text(get_system_path(BANNER));
    let version = [BANNER, MODULE_VERSION].into_iter().find_map(|file| {
        let text = read_text(get_system_path(file))?;
        let version: DriverVersion =
            text.lines().next()?.split(' ').find_map(|word| word.parse().ok())?;
        Some(Fact::new(version, file))
    });
    let kernel_module = match banner {
        Some(banner) if banner.contains("Open Kernel") => {
            Some(Fact::new(KernelModule::Open, BANNER))
        }
        Some(_) => Some(Fact::new(KernelModule::Proprietary, BANNER)),
        None if version.is_none() && is_bound_to_nouveau() => {
            Some(Fact::new(KernelModule::Nouveau, PCI_DEVICES))
        }
        None => None,
    };
    DriverFacts { version, kernel_module, ..DriverFacts::default() }
}

/// Returns the GPUs on the PCI bus, named from the catalog.
pub fn list_gpus(catalog: &Catalog) -> Vec<Device> {
    let describe = |device: PathBuf| {
        let id = format!("{NVIDIA}:{}", read_text(device.join("device"))?.trim_start_matches("0x"));
        let (name, compute_capability) = match catalog.resolve_gpu(&id) {
            Ok(ResolvedGpu::Nvidia(gpu)) => (Some(gpu.name), Some(gpu.capability)),
            _ => (None, None),
        };
        let gpu = Gpu {
            name,
            compute_capability,
            pci_id: Some(id),
            from: PCI_DEVICES.into(),
            ..Gpu::default()
        };
        Some(Device { gpu, bus: None })
    };
    list_pci_devices().filter_map(describe).collect()
}

fn is_bound_to_nouveau() -> bool {
    let is_bound = |device: PathBuf| {
        fs::read_link(device.join("driver")).is_ok_and(|it| get_file_name(&it) == "nouveau")
    };
    list_pci_devices().any(is_bound)
}

/// Returns NVIDIA's display controllers (class 03), without its sound and bridge functions.
fn list_pci_devices() -> impl Iterator<Item = PathBuf> {
    list_with_prefix(&get_system_path(PCI_DEVICES), "").into_iter().filter(|device| {
        read_text(device.join("vendor")).is_some_and(|vendor| vendor.ends_with(NVIDIA))
            && read_text(device.join("class")).is_some_and(|class| class.starts_with("0x03"))
    })
}
