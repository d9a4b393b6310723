//! The driver's versions, from nvidia-smi's header, `-q` and `--version`, and the kernel module.

use super::{
    report_builder::{ReportBuilder, set_if_absent},
    text::{Span, Text},
};
use crate::{
    catalog::Catalog,
    input::report::KernelModule,
    types::{CudaVersion, DriverVersion, Platform},
};

const SOURCE: &str = "nvidia-smi";
/// From R610, the header has `KMD Version`.
const DRIVER_LABELS: [&str; 3] = ["driver version", "kmd version", "driver:"];
/// Maximum distance in bytes from a label to a related value. `-q` puts a remark between the driver
/// version and its CUDA version.
const MAX_VALUE_DISTANCE: usize = 160;

pub(super) fn read(catalog: &Catalog, text: &Text, builder: &mut ReportBuilder) {
    let all = text.all();
    let smi_version: Option<DriverVersion> = all.parse_number_after("nvidia-smi ");
    let smi_version = smi_version.or_else(|| all.parse_number_after("nvidia-smi version"));
    // Device Manager's format, such as 32.0.15.6094, needs no label.
    let words = all.words().map(|word| word.trim_matches(['(', ')', ',', '.', '"']));
    let device_manager_version =
        words.filter(|word| word.matches('.').count() == 3).find_map(|word| word.parse().ok());
    let mut drivers = find_labelled_drivers(catalog, all).chain(device_manager_version);
    let driver = drivers.next();
    if let Some((first, other)) = driver.zip(drivers.find(|&other| are_different(driver, other))) {
        let message = format!("Two drivers are named, {first} and {other}. The first is used.");
        builder.add_problem(message, SOURCE);
    }
    // Under WSL, nvidia-smi has a Linux version and the driver has a two-part Windows version.
    let is_wsl =
        driver.is_some_and(|driver| driver.patch.is_none() && are_different(smi_version, driver));
    builder.set_platform(is_wsl.then_some(Platform::Wsl), SOURCE);
    builder.set_platform(device_manager_version.map(|_| Platform::Win64), "Device Manager");

    let is_smi_output = smi_version.is_some() || all.contains("nvsmi log");
    let branch_max_cuda = driver.and_then(|driver| get_branch_max_cuda(catalog, driver));
    let max_cuda = find_max_cuda(all, branch_max_cuda, is_smi_output);
    let facts = &mut builder.report.driver;
    set_if_absent(&mut facts.version, driver, SOURCE);
    set_if_absent(&mut facts.cuda, max_cuda, SOURCE);
    let compat = max_cuda.filter(|cuda| !is_wsl && branch_max_cuda.is_some_and(|it| *cuda > it));
    set_if_absent(&mut facts.compat, compat, SOURCE);
    read_kernel_module(all, builder);
}

/// `CUDA Version: 12.4`, copied alone from nvidia-smi's header. Beside a driver or a framework's own
/// version, or in other letter case, the same words often mean a toolkit or a build.
pub(super) fn read_bare_cuda_version(_: &Catalog, text: &Text, builder: &mut ReportBuilder) {
    let is_only_line = text.lines().nth(1).is_none();
    let is_from_header = |line: &Span| {
        let line = line.text.trim_start_matches(['|', ' ']);
        line.starts_with("CUDA Version:") || is_only_line && line.starts_with(['c', 'C'])
    };
    let is_ambiguous = builder.report.driver.version.is_some() || builder.has_framework_report;
    let mut lines = text.lines().filter(|_| !is_ambiguous).filter(is_from_header);
    let cuda = lines.find_map(|line| line.parse_number_after("cuda version:"));
    set_if_absent(&mut builder.report.driver.cuda, cuda, SOURCE);
}

fn find_labelled_drivers(catalog: &Catalog, all: Span) -> impl Iterator<Item = DriverVersion> {
    let values = DRIVER_LABELS.into_iter().flat_map(move |label| all.find_after(label));
    let is_plausible =
        |it: &DriverVersion| it.minor.is_some() || catalog.find_branch(*it).is_some();
    values.filter_map(Span::parse_number).filter(is_plausible)
}

/// A branch number alone differs from no driver version.
fn are_different(first: Option<DriverVersion>, other: DriverVersion) -> bool {
    first.is_some_and(|first| first.minor.is_some() && other.minor.is_some() && first != other)
}

/// Returns the newest CUDA version of the branch whose number is the major of `driver`.
fn get_branch_max_cuda(catalog: &Catalog, driver: DriverVersion) -> Option<CudaVersion> {
    catalog.find_branch(driver).filter(|branch| branch.number == driver.major).map(|it| it.max_cuda)
}

/// Users also write "CUDA version" for their toolkit, so it counts only where nvidia-smi puts it.
fn find_max_cuda(
    all: Span,
    branch_max_cuda: Option<CudaVersion>,
    is_smi_output: bool,
) -> Option<CudaVersion> {
    let is_in_table =
        |value: &Span| value.lowercase[value.leading_digits().len()..].starts_with(" |");
    let after_driver = (DRIVER_LABELS.into_iter().flat_map(|label| all.find_after(label)))
        .filter_map(|rest| rest.slice(0..MAX_VALUE_DISTANCE).parse_number_after("cuda version:"))
        .find(|cuda| is_smi_output || branch_max_cuda == Some(*cuda));
    (all.parse_number_after("cuda umd version")).or(after_driver).or_else(|| {
        all.find_after("cuda version:").filter(is_in_table).find_map(Span::parse_number)
    })
}

/// `/proc/driver/nvidia/version`, and the same words in the kernel's log.
fn read_kernel_module(all: Span, builder: &mut ReportBuilder) {
    const SOURCE: &str = "/proc/driver/nvidia/version";
    let Some(line) =
        all.find_after("nvidia unix").next().map(|rest| rest.slice(0..MAX_VALUE_DISTANCE))
    else {
        return;
    };
    let driver = line.words().take(7).find_map(|word| word.parse().ok());
    let is_open = line.lowercase.starts_with("open");
    let module = if is_open { KernelModule::Open } else { KernelModule::Proprietary };
    set_if_absent(&mut builder.report.driver.version, driver, SOURCE);
    set_if_absent(&mut builder.report.driver.kernel_module, driver.map(|_| module), SOURCE);
}
