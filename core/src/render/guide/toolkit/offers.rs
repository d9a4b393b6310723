//! The toolkits that a source confirms for each system and install method.

use crate::{
    catalog::{
        Release,
        setup::{Distro, InstallerFiles},
    },
    input::setup::{InstallMethod, SetupRequest},
    render::guide::context::GuideContext,
    types::{CudaVersion, Platform},
};

#[derive(Clone, Copy)]
pub(super) enum ToolkitOffer<'a> {
    /// NVIDIA's network repository, which installs its newest update of this toolkit.
    Repository(CudaVersion),
    /// One .deb or .rpm that contains a repository.
    LocalRepository(&'a Release),
    /// A runfile or a Windows installer, with its file name.
    Installer(&'a Release, &'a str),
}

impl ToolkitOffer<'_> {
    pub fn cuda(&self) -> CudaVersion {
        match self {
            Self::Repository(cuda) => *cuda,
            Self::LocalRepository(release) | Self::Installer(release, _) => release.toolkit,
        }
    }

    pub fn release(&self) -> Option<&Release> {
        match self {
            Self::Repository(_) => None,
            Self::LocalRepository(release) | Self::Installer(release, _) => Some(release),
        }
    }

    pub fn format_version(&self) -> String {
        self.release().map_or(self.cuda().to_string(), |release| release.version.clone())
    }

    pub fn satisfies(&self, request: &SetupRequest) -> bool {
        let releases = request.release.zip(self.release());
        request.install.allows_cuda(self.cuda())
            && releases.is_none_or(|(requested, own)| requested == own)
    }
}

fn get_installer_file(
    files: &InstallerFiles,
    platform: Platform,
    method: InstallMethod,
) -> Option<&str> {
    let file = match (platform, method) {
        (Platform::Win64, InstallMethod::Network) => &files.windows_network,
        (Platform::Win64, _) => &files.windows,
        (Platform::LinuxAarch64, _) => &files.runfile_arm,
        _ => &files.runfile,
    };
    file.as_deref()
}

/// Returns the offers for `distro`, or for Windows if that is `None`, oldest first.
pub(super) fn list_offers<'a>(
    context: &GuideContext<'a>,
    distro: Option<&Distro>,
    method: InstallMethod,
) -> Vec<ToolkitOffer<'a>> {
    let (catalog, tables, platform) = (context.catalog, context.tables(), context.machine.platform);
    let installers = tables.installers().iter().filter_map(|files| {
        let file = get_installer_file(files, platform, method)?;
        Some(ToolkitOffer::Installer(catalog.find_release_by_version(&files.release)?, file))
    });
    let Some(distro) = distro else { return installers.collect() };
    let toolkits = tables.list_distro_toolkits(distro, platform);
    let mut offers: Vec<_> = match method {
        InstallMethod::Network => toolkits.iter().copied().map(ToolkitOffer::Repository).collect(),
        InstallMethod::Local => (tables.find_repository(distro, platform).into_iter())
            .flat_map(|repository| &repository.local_releases)
            .filter_map(|version| catalog.find_release_by_version(version))
            .map(ToolkitOffer::LocalRepository)
            .collect(),
        InstallMethod::Runfile => installers.collect(),
    };
    offers.retain(|offer| toolkits.contains(&offer.cuda()));
    offers
}

/// Whether `method` offers the requested toolkit on `distro`.
pub(super) fn has_requested_offer(
    context: &GuideContext,
    distro: Option<&Distro>,
    method: InstallMethod,
) -> bool {
    list_offers(context, distro, method).iter().any(|offer| offer.satisfies(context.request))
}
