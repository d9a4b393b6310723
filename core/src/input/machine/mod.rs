//! The machine that a question is about. Every property but the platform can be unknown.

mod consistency;
mod fields;

pub use consistency::{DriverSystem, get_driver_system};

use super::Query;
use crate::{
    catalog::{self, Branch, Catalog, ResolvedGpu, Toolkit},
    types::{
        ComputeCapability, CudaVersion, DriverLabel, DriverVersion, GlibcVersion, Gpu, GpuClass,
        Host, InputError, JetPackVersion, PackageVersion, Platform, PythonVersion, SiteRule,
    },
};

/// More kinds of GPU than any cluster has.
pub const MAX_GPUS: usize = 64;

/// Why a machine can run no CUDA of any version.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnsupportedReason {
    Nouveau,
    /// With the vendor's name.
    OtherVendor(&'static str),
}

/// The part of a site profile that constrains the answers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SiteConstraints {
    pub name: String,
    /// The partitions in use. Empty if none has the given GPUs.
    pub partitions: Vec<String>,
    pub rules: Vec<SiteRule>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Machine {
    pub gpus: Vec<Gpu>,
    pub driver: Option<DriverVersion>,
    /// The CUDA version that the driver itself reports.
    pub driver_cuda: Option<CudaVersion>,
    /// In a cluster, the GPUs whose own nodes have a later driver than `driver`: `B200 on 570`.
    pub node_drivers: Vec<(ComputeCapability, DriverVersion)>,
    pub jetpack: Option<JetPackVersion>,
    pub platform: Platform,
    /// No platform was given, and the driver's number is one of Windows.
    pub is_platform_inferred: bool,
    pub python: Option<PythonVersion>,
    pub glibc: Option<GlibcVersion>,
    /// The major version.
    pub gcc: Option<u16>,
    /// As `_MSC_VER`: 1940 for 19.40.
    pub msvc: Option<u16>,
    /// The cuDNN that a program would load.
    pub cudnn: Option<PackageVersion>,
    /// The `cuda-compat` or Jetson upgrade package in use.
    pub compat: Option<CudaVersion>,
    pub unsupported_reason: Option<UnsupportedReason>,
    /// Set by [`super::Inputs::merge`].
    pub site: Option<SiteConstraints>,
    /// Its facts come from the reports of several nodes.
    pub has_several_reports: bool,
}

impl Machine {
    /// The flags and URL parameters that describe a machine.
    pub const FIELDS: [&str; 11] = [
        "gpu",
        "driver",
        "driver-cuda",
        "jetpack",
        "platform",
        "python",
        "glibc",
        "gcc",
        "msvc",
        "cudnn",
        "compat",
    ];

    /// Parses the `FIELDS` of `query`.
    pub fn from_query(catalog: &Catalog, query: &Query) -> Result<Self, InputError> {
        let query = &fields::move_labelled_cuda_version(query, &Self::FIELDS);
        let mut machine = Self {
            driver_cuda: fields::parse_version(query, "driver-cuda")?,
            cudnn: query.get("cudnn").map(fields::parse_cudnn).transpose()?,
            compat: fields::parse_version(query, "compat")?,
            python: query.get("python").map(|it| fields::parse_python(catalog, it)).transpose()?,
            glibc: query.get("glibc").map(fields::parse_glibc).transpose()?,
            jetpack: query
                .get("jetpack")
                .map(|it| fields::parse_jetpack(catalog, it))
                .transpose()?,
            gcc: query.get("gcc").map(fields::parse_gcc).transpose()?,
            msvc: query.get("msvc").map(|it| fields::parse_msvc(catalog, it)).transpose()?,
            ..Self::default()
        };
        machine.add_gpus(catalog, query)?;
        let has_arm_gpus = !machine.gpus.is_empty() && machine.gpus.iter().all(|gpu| gpu.arm_host);
        let is_arm = machine.jetpack.is_some() || has_arm_gpus;
        let given_platform = query.parse_value("platform")?;
        let default_platform = if is_arm { Platform::LinuxAarch64 } else { Platform::Linux64 };
        machine.platform = given_platform.unwrap_or(default_platform);
        if let Some(text) = query.get("driver") {
            machine.set_driver(catalog, text, given_platform.is_none() && !is_arm)?;
        }
        Ok(machine)
    }

    /// Returns this machine with `driver` in place of its own, and without `cuda-compat`.
    pub fn with_driver(&self, driver: Option<DriverVersion>) -> Self {
        let unsupported_reason =
            self.unsupported_reason.filter(|it| *it != UnsupportedReason::Nouveau);
        Self { driver, driver_cuda: None, compat: None, unsupported_reason, ..self.clone() }
    }

    /// Returns this machine with the newest driver of `branch`.
    pub fn with_branch(&self, branch: &Branch) -> Self {
        self.with_driver(Some(DriverVersion::from_branch(branch.number)))
    }

    /// Whether its GPUs are known to be in several nodes.
    pub fn is_cluster(&self) -> bool {
        self.has_several_reports || self.site.is_some() || !self.node_drivers.is_empty()
    }

    pub fn is_jetson(&self) -> bool {
        self.jetpack.is_some() || self.gpus.iter().any(|gpu| gpu.class == GpuClass::Jetson)
    }

    /// Whether `toolkit` has the own target of every GPU.
    pub fn is_targeted_by(&self, toolkit: &Toolkit) -> bool {
        self.gpus.iter().all(|gpu| toolkit.targets_exactly(gpu.capability))
    }

    pub fn to_host(&self) -> Host {
        let glibc = self.glibc.filter(|_| self.platform != Platform::Win64);
        Host { platform: self.platform.package_platform(), glibc }
    }

    pub fn to_driver_label(&self) -> DriverLabel {
        match (self.jetpack, self.driver.filter(|_| !self.is_jetson())) {
            (Some(jetpack), _) => DriverLabel::JetPack(jetpack),
            (None, Some(driver)) => DriverLabel::Version(driver),
            (None, None) => DriverLabel::Unnamed,
        }
    }

    /// Returns the flags that a full verdict still needs.
    pub fn list_missing_fields(&self) -> Vec<&'static str> {
        let (driver_field, has_driver) = match self.is_jetson() {
            true => ("jetpack", self.jetpack.is_some()),
            false => ("driver", self.driver.is_some()),
        };
        let required = [
            ("gpu", !self.gpus.is_empty()),
            (driver_field, has_driver || self.driver_cuda.is_some()),
        ];
        required.into_iter().filter(|(_, is_given)| !is_given).map(|(field, _)| field).collect()
    }

    fn add_gpus(&mut self, catalog: &Catalog, query: &Query) -> Result<(), InputError> {
        let mut names: Vec<&str> = Vec::new();
        let mut other_vendor = None;
        for name in query.all("gpu") {
            if names.contains(&name) {
                continue;
            }
            names.push(name);
            if names.len() > MAX_GPUS {
                return Err(InputError::from_limit("gpu", MAX_GPUS, "different GPUs"));
            }
            match catalog.resolve_gpu(name)? {
                ResolvedGpu::Nvidia(gpu) => {
                    let node_driver = catalog::split_node_driver(name).1;
                    self.node_drivers.extend(node_driver.map(|driver| (gpu.capability, driver)));
                    if !self.gpus.contains(&gpu) {
                        self.gpus.push(gpu);
                    }
                }
                ResolvedGpu::OtherVendor(vendor) => {
                    other_vendor = Some(UnsupportedReason::OtherVendor(vendor))
                }
            }
        }
        // A laptop's integrated graphics do not affect its NVIDIA GPU.
        self.unsupported_reason = other_vendor.filter(|_| self.gpus.is_empty());
        Ok(())
    }

    /// Sets the driver, and checks it against the platform and the CUDA version in nvidia-smi.
    fn set_driver(
        &mut self,
        catalog: &Catalog,
        text: &str,
        may_infer_platform: bool,
    ) -> Result<(), InputError> {
        if text.to_ascii_lowercase().contains("nouveau") {
            self.unsupported_reason = Some(UnsupportedReason::Nouveau);
            return Ok(());
        }
        let field = fields::parse_driver(catalog, text)?;
        let driver = field.version;
        self.driver = Some(driver);
        // A Jetson's driver is part of JetPack, and its number belongs to no desktop branch.
        if self.is_jetson() {
            return Ok(());
        }
        let system = get_driver_system(driver)
            .or(field.is_device_manager_format.then_some(DriverSystem::Windows));
        self.is_platform_inferred = may_infer_platform
            && match system {
                Some(system) => system == DriverSystem::Windows,
                None => {
                    driver.minor.is_some() && consistency::is_listed_windows_driver(catalog, driver)
                }
            };
        if self.is_platform_inferred {
            self.platform = Platform::Win64;
        }
        if let Some(system) = system {
            consistency::check_platform(driver, system, self.platform)?;
        }
        // With cuda-compat loaded, nvidia-smi shows the package's version.
        self.driver_cuda = self.driver_cuda.filter(|cuda| Some(*cuda) != self.compat);
        self.driver_cuda
            .map_or(Ok(()), |cuda| consistency::check_driver_cuda(catalog, driver, cuda))
    }
}
