//! Solves one plan's commands, and distinguishes an invalid command from an incomplete index.

use std::collections::{BTreeSet, HashMap};

use anyhow::{Context, Result};
use cudafit_core::{
    catalog::{Build, Catalog, Evidence},
    rules,
    types::{
        Ecosystem, GlibcVersion, Platform, PythonVersion, Requirement, VersionRange,
        text::format_list,
    },
};

use super::solution::check_solution;
use crate::{
    solvers::{Outcome, Solution, conda, uv},
    verify::cases::Case,
};

/// Used for a plan that does not constrain them.
const DEFAULT_PYTHON: PythonVersion = PythonVersion::new(3, 12);
const DEFAULT_GLIBC: GlibcVersion = GlibcVersion::new(2, 35);
/// The first CUDA major whose conda-forge packages depend on `cuda-version`.
const FIRST_CUDA_VERSION_MAJOR: u16 = 11;

pub enum Verification {
    /// `size` is the download size in bytes.
    Passed {
        size: u64,
        solver: &'static str,
    },
    Failed(String),
    Skipped(String),
}

/// The arguments of a plan's commands. They are parsed from the printed text, so that its quoting
/// is verified too.
#[derive(Debug, Default, PartialEq)]
struct Arguments {
    conda_specs: Vec<String>,
    pip_specs: Vec<String>,
    pip_options: Vec<String>,
}

impl Arguments {
    fn parse(commands: &[String]) -> Result<Self> {
        let mut arguments = Self::default();
        for command in commands {
            let words =
                shlex::split(command).with_context(|| format!("unbalanced quotes: {command}"))?;
            let subcommand_index = (words.iter())
                .position(|word| word == "create" || word == "install")
                .with_context(|| format!("no create or install subcommand: {command}"))?;
            let is_conda = words[subcommand_index] == "create";
            let mut rest = words.into_iter().skip(subcommand_index + 1);
            while let Some(word) = rest.next() {
                match (word.starts_with('-'), is_conda) {
                    (true, true) if word == "--override-channels" => {}
                    // The environment's name and the channel.
                    (true, true) => drop(rest.next()),
                    (true, false) => {
                        arguments.pip_options.extend([word].into_iter().chain(rest.next()));
                    }
                    (false, true) => arguments.conda_specs.push(word),
                    (false, false) => arguments.pip_specs.push(word),
                }
            }
        }
        Ok(arguments)
    }
}

pub struct Verifier<'a> {
    catalog: &'a Catalog,
    /// Whether indexes other than PyPI can be reached.
    has_extra_indexes: bool,
    /// Whether each control, a subset of a command's specs, has a solution.
    control_results: HashMap<(Platform, Vec<String>), bool>,
}

impl<'a> Verifier<'a> {
    pub fn new(catalog: &'a Catalog, has_extra_indexes: bool) -> Self {
        Self { catalog, has_extra_indexes, control_results: HashMap::new() }
    }

    /// Solves once, and checks the solution for each of `cases`, which have the same specs.
    pub fn verify_cases(&mut self, cases: &[Case]) -> Result<Verification> {
        let (catalog, case) = (self.catalog, &cases[0]);
        let Case { machine, resolution, .. } = case;
        if !resolution.indexed.is_empty() && !self.has_extra_indexes {
            let urls: BTreeSet<_> = resolution.indexed.iter().map(|(_, it)| &it.url).collect();
            return Ok(Verification::Skipped(format!("it needs {}", format_list(urls, "and"))));
        }
        let Arguments { conda_specs, pip_specs, pip_options } = Arguments::parse(&case.commands)?;
        let mut solution = Solution::new();
        if !pip_specs.is_empty() {
            let solve = |specs: &[String]| uv::solve(specs, &pip_options, get_uv_host(case));
            match solve(&pip_specs)? {
                Ok(packages) => solution.extend(packages),
                Err(conflict) => {
                    return self.classify_conflict(case, conflict, list_pip_controls(case), solve);
                }
            }
        }
        if !resolution.conda.is_empty() {
            let max_cuda = rules::max_cuda_version(catalog, machine).unwrap_or(resolution.cuda);
            let solve = |specs: &[String]| {
                conda::solve(specs, machine.platform, conda::USUAL_GLIBC, max_cuda)
            };
            match solve(&conda_specs)? {
                Ok(packages) => solution.extend(packages),
                Err(conflict) => {
                    let controls = list_conda_controls(catalog, case);
                    return self.classify_conflict(case, conflict, controls, solve);
                }
            }
        }
        if let Err(error) = cases.iter().try_for_each(|it| check_solution(catalog, it, &solution)) {
            return Ok(Verification::Failed(error.to_string()));
        }
        let solver = match (pip_specs.is_empty(), resolution.conda.is_empty()) {
            (true, _) => "micromamba",
            (false, true) => "uv",
            (false, false) => "micromamba and uv",
        };
        Ok(Verification::Passed { size: solution.values().map(|record| record.size).sum(), solver })
    }

    /// A `conflict` is a failure unless one of the `controls` has no solution either, which means
    /// that the index is incomplete.
    fn classify_conflict(
        &mut self,
        case: &Case,
        conflict: String,
        controls: Vec<Vec<String>>,
        solve: impl Fn(&[String]) -> Result<Outcome>,
    ) -> Result<Verification> {
        for specs in controls {
            let key = (case.machine.platform, specs.clone());
            if !self.control_results.contains_key(&key) {
                self.control_results.insert(key.clone(), solve(&specs)?.is_ok());
            }
            if !self.control_results[&key] {
                let reason = format!("this index has no solution for {}", specs.join(" "));
                return Ok(Verification::Skipped(reason));
            }
        }
        Ok(Verification::Failed(conflict))
    }
}

fn get_uv_host(Case { machine, resolution, .. }: &Case) -> uv::Host {
    uv::Host {
        platform: machine.platform,
        python: machine.python.or(resolution.get_default_python()).unwrap_or(DEFAULT_PYTHON),
        glibc: machine.glibc.unwrap_or(DEFAULT_GLIBC),
    }
}

/// Returns each wheel's own specs. A measured wheel is known to be in the index, and has no control.
fn list_pip_controls(case: &Case) -> Vec<Vec<String>> {
    let may_be_absent = |build: &&Build| build.is_wheel() && build.evidence != Evidence::Measured;
    let builds = case.resolution.builds.iter().filter(may_be_absent);
    builds.map(|build| build.install.iter().map(Requirement::to_string).collect()).collect()
}

/// Returns the specs of the toolkit, of each conda build and of cuDNN.
fn list_conda_controls(catalog: &Catalog, case: &Case) -> Vec<Vec<String>> {
    let Case { machine, resolution, .. } = case;
    let cuda = resolution.cuda;
    let toolkit = (catalog.find_conda_toolkit(machine.to_host(), cuda))
        .map(|toolkit| vec![Requirement::new(&toolkit.package, VersionRange::series(cuda))]);
    let builds = resolution.builds.iter().filter(|it| !it.is_wheel()).map(|it| it.install.clone());
    let cudnn_pins = resolution.cudnn.iter().filter(|pin| pin.ecosystem == Ecosystem::Conda);
    let cudnn = cudnn_pins.map(|pin| Vec::from_iter(pin.requirement.clone()));
    // A build string need not name its CUDA version.
    let major = (cuda.major >= FIRST_CUDA_VERSION_MAJOR)
        .then(|| Requirement::new("cuda-version", VersionRange::series(cuda.major)));
    let packages = builds.chain(cudnn).map(|it| it.into_iter().chain(major.clone()).collect());
    let controls = toolkit.into_iter().chain(packages);
    controls.map(|control| control.iter().map(Requirement::to_conda_spec).collect()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn specs_are_parsed_from_the_command_text() {
        let commands = [
            r#"micromamba create -n a -c conda-forge --override-channels python=3.12 "cudnn>=9,<10""#.into(),
            r#"micromamba run -n a pip install "jax[cuda12]==0.6.2" --extra-index-url https://example.org"#.into(),
        ];
        let arguments = Arguments::parse(&commands).unwrap();
        assert_eq!(arguments.conda_specs, ["python=3.12", "cudnn>=9,<10"]);
        assert_eq!(arguments.pip_specs, ["jax[cuda12]==0.6.2"]);
        assert_eq!(arguments.pip_options, ["--extra-index-url", "https://example.org"]);
    }
}
