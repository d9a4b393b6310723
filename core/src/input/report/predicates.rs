//! Predicates and accessors that need only the report.

use super::format::{Package, Problem, ProblemKind, Report, Toolkit};
use crate::catalog::redaction::normalize_package_name;

impl Report {
    /// The toolkit whose nvcc comes first on PATH.
    pub fn nvcc(&self) -> Option<&Toolkit> {
        self.toolkits.iter().find(|toolkit| toolkit.first_on_path)
    }

    pub fn has_problem(&self, kind: ProblemKind) -> bool {
        self.problems.iter().any(|problem| problem.kind == kind)
    }

    /// Whether the probe found no GPU, and no driver error that could hide one.
    pub fn has_no_visible_gpu(&self) -> bool {
        use ProblemKind::{DriverNotLoaded, NoDevice, NotFound};
        let mut from_driver = self.problems.iter().filter(|problem| problem.is_from_driver());
        self.probe.is_some()
            && self.gpus.is_empty()
            && from_driver.all(|it| matches!(it.kind, NotFound | DriverNotLoaded | NoDevice))
    }

    /// Whether the kernel of `--launch` was tried on at least one GPU, and passed on each.
    pub fn launch_passed(&self) -> bool {
        let mut launches = self.gpus.iter().flat_map(|gpu| &gpu.launch).peekable();
        launches.peek().is_some() && launches.all(|launch| launch.passed)
    }
}

impl Package {
    /// Its normalized name.
    pub fn key(&self) -> String {
        normalize_package_name(&self.name)
    }

    /// Its version without the local part.
    pub fn release(&self) -> &str {
        self.version.split_once('+').map_or(&self.version, |(release, _)| release)
    }
}

/// The constants are stored values of `from`.
impl Problem {
    pub const NVML: &str = "NVML";
    pub const LIBCUDA: &str = "libcuda";
    /// An error or warning in pasted text.
    pub const PASTED_MESSAGE: &str = "the message";
    /// A pasted file that lists requirements, not installed packages.
    pub const PROJECT_FILE: &str = "a project file";
    /// A framework and its version, named outside a package list.
    pub const MENTION: &str = "the text";
    /// A stream of which only the start and the end were read.
    pub const TRUNCATED_INPUT: &str = "standard input";

    pub fn is_from_driver(&self) -> bool {
        [Self::NVML, Self::LIBCUDA].contains(&self.from.as_str())
    }
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    #[rstest]
    #[case::no_library(ProblemKind::NotFound, Problem::NVML, true)]
    #[case::no_device(ProblemKind::NoDevice, Problem::LIBCUDA, true)]
    #[case::driver_timeout(ProblemKind::TimedOut, Problem::NVML, false)]
    #[case::command_timeout(ProblemKind::TimedOut, "nvcc", true)]
    fn driver_error_can_hide_a_gpu(
        #[case] kind: ProblemKind,
        #[case] source: &str,
        #[case] expected: bool,
    ) {
        let problems = vec![Problem { kind, from: source.into(), ..Problem::default() }];
        let pasted = Report { problems, ..Report::default() };
        assert!(!pasted.has_no_visible_gpu());
        assert_eq!(Report { probe: Some("0.1.0".into()), ..pasted }.has_no_visible_gpu(), expected);
    }
}
