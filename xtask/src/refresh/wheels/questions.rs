//! The solves whose releases the table stores. Plans of several frameworks are left out, so that
//! `cargo xtask verify trees` can test the assembly on them.

use std::collections::HashSet;

use anyhow::Result;
use cudafit_core::{
    catalog::{Build, Catalog, WheelToolkit},
    resolve::graph::get_target_environment,
    types::{
        Ecosystem, GlibcVersion, Host, Platform, PythonRange, PythonVersion, Requirement,
        VersionRange,
    },
};

use super::{
    environments::{OLDEST_PYTHON, PLATFORMS},
    rows::Row,
};
use crate::{
    solvers::uv,
    verify::cases::{list_machines_on_all_platforms, plan_cases},
};

const DEFAULT_PYTHON: PythonVersion = PythonVersion::new(3, 12);
pub const DEFAULT_GLIBC: GlibcVersion = GlibcVersion::new(2, 35);
/// That of RHEL 8, for which installers select older releases of some packages.
const OLD_GLIBC: GlibcVersion = GlibcVersion::new(2, 28);

#[derive(Clone, Debug)]
pub struct Question {
    pub specs: Vec<String>,
    pub host: uv::Host,
}

impl Question {
    pub fn new(requirements: &[Requirement], platform: Platform, python: PythonVersion) -> Self {
        let specs = requirements.iter().map(format_pypi_spec).collect();
        Self { specs, host: uv::Host { platform, python, glibc: DEFAULT_GLIBC } }
    }

    pub fn to_key(&self) -> String {
        let uv::Host { platform, python, glibc } = self.host;
        format!("{platform} python={python} glibc={glibc} {}", self.specs.join(" "))
    }

    pub fn requires_package(&self, name: &str) -> bool {
        self.specs.iter().any(|spec| spec.split(['[', '=', '<', '>']).next() == Some(name))
    }

    /// Returns the same question for the oldest and the newest Python of `range`.
    fn list_python_variants(&self, range: Option<PythonRange>) -> Vec<Self> {
        let pythons = range.into_iter().flat_map(|range| [range.oldest, range.newest]);
        let with_python = |python: PythonVersion| Self {
            specs: self.specs.clone(),
            host: uv::Host { python: python.max(OLDEST_PYTHON), ..self.host },
        };
        pythons.map(with_python).collect()
    }
}

/// Drops a local tag, so that a build of another index selects the same release on PyPI.
fn format_pypi_spec(requirement: &Requirement) -> String {
    requirement.to_string().split('+').next().unwrap_or_default().into()
}

fn get_middle_python(oldest: PythonVersion, newest: PythonVersion) -> PythonVersion {
    PythonVersion::new(3, (oldest.max(OLDEST_PYTHON).minor + newest.minor).div_ceil(2))
}

pub fn get_default_python(build: &Build) -> PythonVersion {
    build.python.map_or(DEFAULT_PYTHON, |range| get_middle_python(range.oldest, range.newest))
}

/// Returns the GPU builds that pip can install, newest first within each framework.
pub fn list_wheel_builds(catalog: &Catalog) -> impl Iterator<Item = &Build> {
    let builds = catalog.frameworks().iter().flat_map(|it| catalog.get_builds(it));
    builds.filter(|build| build.is_wheel() && build.is_installable() && build.cuda.is_some())
}

/// Returns the questions that the default plans and the estimates need, and then the others. In both
/// lists the most important come first.
pub fn list_questions(catalog: &Catalog) -> Result<[Vec<Question>; 2]> {
    let (plans, plan_variants) = list_plan_questions(catalog)?;
    let (mut builds, build_variants) = list_build_questions(catalog);
    let indexed_names: HashSet<_> = list_wheel_builds(catalog)
        .filter(|build| catalog.get_channel(build).has_own_index())
        .map(|build| &build.install[0].name)
        .collect();
    let is_template =
        |it: &mut Question| indexed_names.iter().any(|name| it.requires_package(name));
    let templates = builds.extract_if(.., is_template).collect();
    let libraries = list_library_questions(catalog);
    Ok([[plans, plan_variants, libraries, templates].concat(), [builds, build_variants].concat()])
}

pub fn remove_duplicates(mut questions: Vec<Question>) -> Vec<Question> {
    let mut keys = HashSet::new();
    questions.retain(|question| keys.insert(question.to_key()));
    questions
}

/// Returns the plans of each framework alone on the twelve machines, and their variants for other
/// Python and glibc versions.
fn list_plan_questions(catalog: &Catalog) -> Result<(Vec<Question>, Vec<Question>)> {
    let frameworks = catalog.frameworks().iter().map(|it| format!("framework={}", it.name));
    let machines = list_machines_on_all_platforms(catalog);
    let mut queries = Vec::new();
    for request in frameworks.chain(["with-cudnn".into()]) {
        queries.extend(machines.iter().map(|it| format!("{it}&{request}&installer=uv")));
    }
    let (mut questions, mut variants) = (Vec::new(), Vec::new());
    for case in plan_cases(catalog, queries)?.iter().filter(|it| !it.resolution.pip.is_empty()) {
        let host = get_target_environment(&case.machine, &case.resolution);
        let question = Question::new(&case.resolution.pip, host.platform, host.python);
        variants.extend(question.list_python_variants(case.resolution.get_python_range()));
        if host.platform == Platform::Linux64 {
            let host = uv::Host { glibc: OLD_GLIBC, ..host };
            variants.push(Question { host, ..question.clone() });
        }
        questions.push(Question { host, ..question });
    }
    Ok((questions, variants))
}

/// Returns each build with its companions, and the variants for other systems. The newest builds of
/// all frameworks come first.
fn list_build_questions(catalog: &Catalog) -> (Vec<Question>, Vec<Question>) {
    let mut builds: Vec<_> = list_wheel_builds(catalog).collect();
    builds.sort_by_cached_key(|build| {
        let all = catalog.get_builds(catalog.get_framework(build));
        let newer_count = all.iter().filter(|it| it.version > build.version).count();
        (newer_count * 100 / all.len(), build.platform)
    });
    let (mut questions, mut platform_variants, mut python_variants) =
        (Vec::new(), Vec::new(), Vec::new());
    let mut solved_specs = HashSet::new();
    for build in builds {
        let python = get_default_python(build);
        let companions = catalog.list_companions(build, Some(python));
        let mut requirements = build.install.clone();
        requirements.extend(companions.map(|it| it.to_requirement(build)));
        let question = Question::new(&requirements, build.platform, python);
        python_variants.extend(question.list_python_variants(build.python));
        let is_new = solved_specs.insert(question.specs.clone());
        if is_new { &mut questions } else { &mut platform_variants }.push(question);
    }
    (questions, [platform_variants, python_variants].concat())
}

/// Returns each release of the toolkit on each platform, and each release of cuDNN once.
fn list_library_questions(catalog: &Catalog) -> Vec<Question> {
    let mut questions = Vec::new();
    let mut cudnn_releases = HashSet::new();
    for toolkit in catalog.wheel_toolkits().iter().rev() {
        for platform in PLATFORMS {
            let host = Host { platform, glibc: None };
            let components = toolkit
                .components
                .iter()
                .filter(|it| it.is_own && toolkit.is_installable(host, &it.extra));
            let metapackage =
                Requirement::new(WheelToolkit::PACKAGE, VersionRange::exactly(&toolkit.release));
            let mut requirements =
                vec![metapackage.with_extras(components.clone().map(|it| &it.extra))];
            let unpinned = components.filter(|it| !it.range.is_pin());
            requirements.extend(
                unpinned.map(|it| Requirement::new(&it.package, VersionRange::series(&it.version))),
            );
            questions.push(Question::new(&requirements, platform, DEFAULT_PYTHON));
            for offer in catalog.list_cudnn_offers(Ecosystem::Pip, host, toolkit.cuda) {
                if cudnn_releases.insert((offer.package, offer.version)) {
                    let pin = Requirement::new(offer.package, VersionRange::exactly(offer.version));
                    questions.push(Question::new(&[pin], platform, DEFAULT_PYTHON));
                }
            }
        }
    }
    questions
}

/// Returns the dependencies of each of `rows` on each platform whose files name their Pythons.
pub fn list_dependency_questions(rows: &[Row]) -> Vec<Question> {
    let create_question = |row: &Row, platform| {
        let files = row.files.iter().map(|it| &it.1).filter(|it| it.platform == Some(platform));
        let oldest = files.clone().filter_map(|it| it.oldest_python).min()?;
        let python = get_middle_python(oldest, files.filter_map(|it| it.newest_python).max()?);
        let host = uv::Host { platform, python, glibc: DEFAULT_GLIBC };
        let depends = row.depends.iter().filter(|(_, condition)| condition.holds(&host, None));
        Some(Question { specs: depends.map(|(it, _)| it.to_string()).collect(), host })
    };
    rows.iter().flat_map(|row| PLATFORMS.map(|it| create_question(row, it))).flatten().collect()
}
