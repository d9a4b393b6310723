//! Writes `data/wheels/`: the pins of the `cuda-toolkit` wheel, and the platforms and minimum
//! glibc of its extras and of the cuDNN wheels.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use cudafit_core::{
    catalog::{Catalog, WheelToolkit},
    input::binary::WheelName,
    types::{GlibcVersion, PackageVersion, Platform},
};
use serde::{Deserialize, Serialize};

use super::{
    pip,
    pypi::{self, PyPi},
    requires::SharedPackages,
    row::join_words,
    summary::PackageSummary,
};
use crate::support::{read_table, write_table};

const COMPONENTS: &str = "wheels/components.csv";
const CUDNN: &str = "wheels/cudnn.csv";
const GLIBC_LIMITS: &str = "wheels/floors.csv";
const SOURCE: &str = "measured: pip index versions";
const PLATFORMS: [Platform; 3] = [Platform::Linux64, Platform::LinuxAarch64, Platform::Win64];
const OLDEST_GLIBC: GlibcVersion = GlibcVersion::new(2, pip::GLIBC_MINORS[0]);

/// The minimum glibc of a set of wheels. `NoWheel` orders after every version.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum GlibcLimit {
    Glibc(GlibcVersion),
    NoWheel,
}

#[derive(Serialize, Deserialize)]
struct ComponentRow {
    release: PackageVersion,
    extra: String,
    package: String,
    version: String,
    source: String,
}

#[derive(Serialize, Deserialize)]
struct CudnnRow {
    package: String,
    platforms: String,
    glibc: Option<GlibcVersion>,
    versions: String,
    source: String,
}

#[derive(Serialize)]
struct GlibcLimitRow {
    platform: Platform,
    glibc: String,
    extras: String,
    releases: String,
    source: String,
}

pub fn refresh_tables(catalog: &Catalog, pypi: &PyPi) -> Result<()> {
    let cudnn = refresh_cudnn(catalog, pypi);
    let components = refresh_components(pypi);
    refresh_glibc_limits(pypi).and(components).and(cudnn)
}

fn refresh_components(pypi: &PyPi) -> Result<()> {
    let mut rows: Vec<ComponentRow> = read_table(COMPONENTS)?;
    for wheel in pypi.pip.list_wheels(WheelToolkit::PACKAGE)?.iter() {
        if wheel.version.any_prerelease() || rows.iter().any(|row| row.release == wheel.version) {
            continue;
        }
        eprintln!("{}", wheel.file);
        rows.extend(list_components(wheel, &pypi.shared)?);
        rows.sort_by_cached_key(|row| {
            (row.release.clone(), row.extra.clone(), row.package.clone())
        });
        write_table(COMPONENTS, &rows)?;
    }
    Ok(())
}

/// Returns the pins of each extra that is named after a shared package.
fn list_components(wheel: &WheelName, shared: &SharedPackages) -> Result<Vec<ComponentRow>> {
    let summary = pip::summarize_wheel(wheel)?;
    // The markers of this wheel depend only on the platform.
    let markers = pypi::create_markers(Platform::Linux64, 0)?;
    let mut rows = Vec::new();
    for extra in summary.list_metadata("Provides-Extra") {
        let dependencies = pypi::list_dependencies(
            &summary,
            &format!("{}[{extra}]", WheelToolkit::PACKAGE).parse()?,
            &markers,
        )?;
        if !dependencies.iter().all(|dependency| shared.contains(dependency.name.as_ref())) {
            continue;
        }
        rows.extend(dependencies.iter().map(|dependency| ComponentRow {
            release: wheel.version.clone(),
            extra: extra.into(),
            package: dependency.name.to_string(),
            version: pypi::get_specifiers(dependency).to_string().replace(' ', ""),
            source: "measured: wheel metadata".into(),
        }));
    }
    Ok(rows)
}

/// Rewrites the whole table, since one platform's wheel can be published after the others.
fn refresh_glibc_limits(pypi: &PyPi) -> Result<()> {
    let components: Vec<ComponentRow> = read_table(COMPONENTS)?;
    let wheels = pypi.pip.list_wheels(WheelToolkit::PACKAGE)?;
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for rows in components.chunk_by(|a, b| a.release == b.release) {
        let release = &rows[0].release;
        let extras: BTreeSet<_> =
            rows.iter().map(|row| &*row.extra).chain([WheelToolkit::ALL_EXTRA]).collect();
        let wheel = wheels.iter().find(|wheel| wheel.version == *release);
        let summary = wheel.map(pip::summarize_wheel).transpose()?;
        for platform in PLATFORMS {
            let mut limits = BTreeMap::<_, Vec<_>>::new();
            for extra in &extras {
                let limit = match &summary {
                    Some(summary) => find_extra_limit(pypi, summary, extra, platform)?,
                    None => GlibcLimit::NoWheel,
                };
                limits.entry(limit).or_default().push(*extra);
            }
            // Every extra needs at least the lowest minimum, so that row has a wildcard.
            limits.values_mut().take(1).for_each(|extras| *extras = vec![WheelToolkit::ANY_EXTRA]);
            for (limit, extras) in limits {
                if platform != Platform::Win64 || limit == GlibcLimit::NoWheel {
                    groups.entry((platform, limit, join_words(extras))).or_default().push(release);
                }
            }
        }
    }
    let create_row = |((platform, limit, extras), releases)| GlibcLimitRow {
        platform,
        glibc: match limit {
            GlibcLimit::Glibc(glibc) => glibc.to_string(),
            GlibcLimit::NoWheel => "none".into(),
        },
        extras,
        releases: join_words(releases),
        source: SOURCE.into(),
    };
    write_table(GLIBC_LIMITS, &groups.into_iter().map(create_row).collect::<Vec<_>>())
}

fn find_extra_limit(
    pypi: &PyPi,
    summary: &PackageSummary,
    extra: &str,
    platform: Platform,
) -> Result<GlibcLimit> {
    let spec = format!("{}[{extra}]", WheelToolkit::PACKAGE).parse()?;
    let mut highest = GlibcLimit::Glibc(OLDEST_GLIBC);
    for dependency in pypi::list_dependencies(summary, &spec, &pypi::create_markers(platform, 0)?)?
    {
        let (wheels, range) =
            (pypi.pip.list_wheels(dependency.name.as_ref())?, pypi::get_specifiers(&dependency));
        let allowed = wheels.iter().filter(|wheel| range.contains(&wheel.version));
        highest = highest.max(find_lowest_limit(allowed, platform));
    }
    Ok(highest)
}

/// Returns the lowest limit among `wheels` on `platform`. It is read from the tags, because uv
/// solves for no glibc between 2.17 and 2.28.
fn find_lowest_limit<'a>(
    wheels: impl IntoIterator<Item = &'a WheelName>,
    platform: Platform,
) -> GlibcLimit {
    let is_usable = |wheel: &&WheelName| wheel.runs_on(platform) && !wheel.version.any_prerelease();
    let get_glibc = |wheel: &WheelName| wheel.min_glibc().unwrap_or(OLDEST_GLIBC).max(OLDEST_GLIBC);
    wheels
        .into_iter()
        .filter(is_usable)
        .map(get_glibc)
        .min()
        .map_or(GlibcLimit::NoWheel, GlibcLimit::Glibc)
}

fn refresh_cudnn(catalog: &Catalog, pypi: &PyPi) -> Result<()> {
    // The glibc of each package, version and platform.
    let mut known =
        BTreeMap::<(String, PackageVersion), BTreeMap<Platform, Option<GlibcVersion>>>::new();
    for row in read_table::<CudnnRow>(CUDNN)? {
        for version in row.versions.split_whitespace() {
            let hosts = known.entry((row.package.clone(), version.parse()?)).or_default();
            for platform in row.platforms.split_whitespace() {
                hosts.insert(platform.parse().map_err(anyhow::Error::msg)?, row.glibc);
            }
        }
    }
    // NVIDIA's wheels begin with CUDA 11.
    let majors: BTreeSet<_> = catalog.list_toolkit_versions().map(|cuda| cuda.major).collect();
    for package in majors.range(11..).map(|major| format!("nvidia-cudnn-cu{major}")) {
        let wheels = pypi.pip.list_wheels(&package)?;
        for version in wheels.iter().map(|wheel| &wheel.version) {
            for platform in PLATFORMS {
                let files = wheels.iter().filter(|wheel| wheel.version == *version);
                if let GlibcLimit::Glibc(glibc) = find_lowest_limit(files, platform) {
                    let hosts = known.entry((package.clone(), version.clone())).or_default();
                    hosts.insert(platform, Some(glibc));
                }
            }
        }
    }
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for ((package, version), hosts) in known {
        // Windows has no glibc, so it shares a row with Linux.
        let linux = hosts.iter().find(|host| *host.0 != Platform::Win64).and_then(|host| *host.1);
        let mut by_glibc = BTreeMap::<_, Vec<_>>::new();
        for (platform, glibc) in hosts {
            let glibc = if platform == Platform::Win64 { linux } else { glibc };
            by_glibc.entry(glibc).or_default().push(platform);
        }
        for (glibc, platforms) in by_glibc {
            let key = (package.clone(), glibc, join_words(platforms));
            groups.entry(key).or_default().push(version.clone());
        }
    }
    let create_row = |((package, glibc, platforms), versions)| CudnnRow {
        package,
        platforms,
        glibc,
        versions: join_words(versions),
        source: SOURCE.into(),
    };
    write_table(CUDNN, &groups.into_iter().map(create_row).collect::<Vec<_>>())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_platform_has_the_lowest_limit_of_its_wheels() {
        let wheels = [
            "nvidia_cublas_cu12-12.6.4.1-py3-none-manylinux2014_x86_64.manylinux_2_17_x86_64.whl",
            "nvidia_cublas_cu12-12.6.4.1-py3-none-manylinux_2_27_aarch64.whl",
            "nvidia_cublas_cu12-12.8.3.14-py3-none-manylinux_2_27_x86_64.whl",
        ]
        .map(|file| WheelName::parse(file).unwrap());
        let create_limit = |minor| GlibcLimit::Glibc(GlibcVersion::new(2, minor));
        assert_eq!(
            PLATFORMS.map(|platform| find_lowest_limit(&wheels, platform)),
            [create_limit(17), create_limit(27), GlibcLimit::NoWheel]
        );
    }
}
