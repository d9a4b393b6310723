//! Pins NVIDIA's component wheels, of which an installer would otherwise take the newest in their
//! major.

use crate::{
    catalog::{Catalog, WheelComponent, WheelToolkit},
    types::{CudaVersion, Host, PackageVersion, Requirement, VersionRange},
};

const METAPACKAGE: &str = WheelToolkit::PACKAGE;
/// The extra whose package the cuDNN wheel requires without an upper bound.
const CUDNN_DEPENDENCY: &str = "cublas";

#[derive(Default)]
pub(super) struct WheelPins {
    pub requirements: Vec<Requirement>,
    /// Some component comes from a later toolkit, because a build requires a newer one.
    pub is_mixed: bool,
}

/// Returns the releases of toolkit `cuda`, newest first.
fn list_releases(catalog: &Catalog, cuda: CudaVersion) -> impl Iterator<Item = &WheelToolkit> {
    catalog.wheel_toolkits().iter().rev().filter(move |release| release.cuda == cuda)
}

/// Pins every component that `requires` installs at toolkit `cuda`. `None` if the ranges exclude
/// that toolkit, or `host` has no wheels of it.
pub(super) fn pin_components(
    catalog: &Catalog,
    host: Host,
    mut requires: Vec<&Requirement>,
    with_cudnn: bool,
    cuda: CudaVersion,
) -> Option<WheelPins> {
    // No other requirement affects a component, and these are searched many times.
    requires.retain(|it| it.name == METAPACKAGE || it.name.starts_with("nvidia-"));
    if !with_cudnn && requires.iter().all(|it| it.name != METAPACKAGE && it.range.is_pin()) {
        return Some(WheelPins::default());
    }
    let constraints = Constraints { catalog, host, requires, with_cudnn };
    let mut mixed = None;
    for release in list_releases(catalog, cuda) {
        match constraints.pin_at(release) {
            Some(pins) if !pins.is_mixed => return Some(pins),
            pins => mixed = mixed.or(pins),
        }
    }
    mixed
}

/// Returns the requirements for toolkit `cuda` as wheels, and whether they install all of it. If a
/// minor part has no wheel, as OpenCL on Arm, they install the parts that frameworks use.
pub(super) fn pin_toolkit(
    catalog: &Catalog,
    host: Host,
    cuda: CudaVersion,
) -> Option<(Vec<Requirement>, bool)> {
    let mut partial = None;
    for release in list_releases(catalog, cuda) {
        if release.is_installable(host, WheelToolkit::ALL_EXTRA) {
            return Some((pin_extras(release, &[WheelToolkit::ALL_EXTRA]), true));
        }
        let own = release.components.iter().filter(|component| component.is_own);
        let extras: Vec<_> = own.map(|component| component.extra.as_str()).collect();
        if partial.is_none() && extras.iter().all(|extra| release.is_installable(host, extra)) {
            partial = Some((pin_extras(release, &extras), false));
        }
    }
    partial
}

fn pin_metapackage(release: &WheelToolkit, extras: &[&str]) -> Requirement {
    Requirement::new(METAPACKAGE, VersionRange::series(release.cuda)).with_extras(extras)
}

/// Pins the metapackage with `extras`, and the components that it leaves open.
fn pin_extras(release: &WheelToolkit, extras: &[&str]) -> Vec<Requirement> {
    let unpinned = release.components.iter().filter(|component| !component.range.is_pin());
    let mut requirements = vec![pin_metapackage(release, extras)];
    requirements.extend(unpinned.map(pin_series));
    requirements.dedup();
    requirements
}

/// Pins only the series, since a build can pin another update of the same toolkit.
fn pin_series(component: &WheelComponent) -> Requirement {
    let series = PackageVersion::new(component.version.release().iter().take(2));
    Requirement::new(&component.package, VersionRange::series(series))
}

/// What a set of builds requires of the component wheels.
struct Constraints<'a> {
    catalog: &'a Catalog,
    host: Host,
    requires: Vec<&'a Requirement>,
    with_cudnn: bool,
}

impl<'a> Constraints<'a> {
    fn list_for(&self, package: &str) -> impl Iterator<Item = &'a Requirement> {
        self.requires.iter().copied().filter(move |requirement| requirement.name == package)
    }

    fn allows(&self, package: &str, version: &PackageVersion) -> bool {
        self.list_for(package).all(|requirement| requirement.range.contains(version))
    }

    /// Whether every package of `extra` in `release` is within the ranges on it.
    fn allows_extra(&self, release: &WheelToolkit, extra: &str) -> bool {
        release.list_components(extra).all(|component| {
            self.list_for(&component.package).all(|it| it.range.overlaps(&component.range))
        })
    }

    fn is_pinned(&self, package: &str) -> bool {
        self.list_for(package).any(|requirement| requirement.range.is_pin())
    }

    /// Returns `extras` and the extras that they depend on. Only later releases declare those.
    fn add_transitive_extras(&self, mut extras: Vec<&'a str>) -> Vec<&'a str> {
        let Some(newest) = self.catalog.wheel_toolkits().last() else { return extras };
        let mut index = 0;
        while let Some(extra) = extras.get(index).copied() {
            let components = newest.list_components(extra);
            for own in components.filter_map(|it| newest.find_own_component(&it.package)) {
                if !extras.contains(&own.extra.as_str()) {
                    extras.push(&own.extra);
                }
            }
            index += 1;
        }
        extras
    }

    fn pin_at(&self, release: &'a WheelToolkit) -> Option<WheelPins> {
        let named: Vec<&str> =
            self.list_for(METAPACKAGE).flat_map(|it| &it.extras).map(String::as_str).collect();
        if !self.allows(METAPACKAGE, &release.release)
            || !named.iter().all(|extra| self.allows_extra(release, extra))
        {
            return None;
        }
        let direct = (self.requires.iter().filter(|it| !self.is_pinned(&it.name)))
            .filter_map(|it| Some(release.find_own_component(&it.name)?.extra.as_str()));
        let roots =
            named.iter().copied().chain(direct).chain(self.with_cudnn.then_some(CUDNN_DEPENDENCY));
        let installed = self.add_transitive_extras(roots.collect());
        let needs_pin = |it: &&WheelComponent| {
            it.is_own && installed.contains(&it.extra.as_str()) && !self.is_pinned(&it.package)
        };
        let (mut pins, mut extras) = (WheelPins::default(), Vec::new());
        for component in release.components.iter().filter(needs_pin) {
            let WheelComponent { package, extra, .. } = component;
            if !self.allows(package, &component.version) {
                pins.requirements.push(pin_series(self.find_later_component(release, package)?));
                pins.is_mixed = true;
            } else if !release.is_installable(self.host, extra) {
                return None;
            } else if !component.range.is_pin() || !self.allows_extra(release, extra) {
                pins.requirements.push(pin_series(component));
            } else if !named.contains(&extra.as_str()) {
                extras.push(extra.as_str());
            }
        }
        if !extras.is_empty() || !named.is_empty() && !self.is_pinned(METAPACKAGE) {
            pins.requirements.insert(0, pin_metapackage(release, &extras));
        }
        Some(pins)
    }

    /// Returns `package` from the first release after `release` that the ranges and the host allow.
    fn find_later_component(
        &self,
        release: &WheelToolkit,
        package: &str,
    ) -> Option<&'a WheelComponent> {
        let is_later = |it: &&WheelToolkit| {
            it.release > release.release && it.cuda.major == release.cuda.major
        };
        self.catalog.wheel_toolkits().iter().filter(is_later).find_map(|later| {
            let component = later.find_own_component(package)?;
            (later.is_installable(self.host, &component.extra)
                && self.allows(package, &component.version))
            .then_some(component)
        })
    }
}
