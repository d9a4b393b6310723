//! Converts values that depend on the platform and the Python version into `Condition`s.

use std::collections::BTreeMap;

use cudafit_core::{
    catalog::repository::Condition,
    types::{Platform, PythonVersion},
};

pub const PLATFORMS: [Platform; 3] = [Platform::Linux64, Platform::LinuxAarch64, Platform::Win64];
pub const OLDEST_PYTHON: PythonVersion = PythonVersion::new(3, 6);
/// Later than any Python that has its own wheels, so it stands for all future versions.
const FUTURE_PYTHON: PythonVersion = PythonVersion::new(3, 18);

pub type Environment = (Platform, PythonVersion);

pub fn list_environments() -> impl Iterator<Item = Environment> {
    let minors = OLDEST_PYTHON.minor..=FUTURE_PYTHON.minor;
    let pythons = minors.map(|minor| PythonVersion::new(3, minor));
    PLATFORMS.into_iter().flat_map(move |platform| pythons.clone().map(move |it| (platform, it)))
}

/// Returns each run of equal `values` with the condition that selects it, for all of
/// `list_environments`. `None` is no value.
///
/// A condition may also hold in an environment that is not a key of `values`.
pub fn group_by_condition<T: PartialEq + Clone>(
    values: &BTreeMap<Environment, Option<T>>,
) -> Vec<(T, Condition)> {
    let entries: Vec<_> = values.iter().collect();
    let mut platforms = Vec::new();
    for entries in entries.chunk_by(|a, b| a.0.0 == b.0.0) {
        let (oldest, newest) = (entries[0].0.1, entries[entries.len() - 1].0.1);
        let mut runs = Vec::new();
        for run in entries.chunk_by(|a, b| a.1 == b.1) {
            let (first, last) = (run[0].0.1, run[run.len() - 1].0.1);
            let newest_python = (last != newest).then_some(last);
            let oldest_python = (first != oldest || newest_python.is_some()).then_some(first);
            let condition = Condition { oldest_python, newest_python, ..Condition::default() };
            runs.extend(run[0].1.clone().map(|value| (value, condition)));
        }
        platforms.push((entries[0].0.0, runs));
    }
    if platforms.iter().all(|(_, runs)| *runs == platforms[0].1) {
        return platforms.pop().map_or_default(|(_, runs)| runs);
    }
    let add_platform = |(platform, runs): (Platform, Vec<(T, Condition)>)| {
        let platform = Some(platform);
        runs.into_iter().map(move |(value, it)| (value, Condition { platform, ..it }))
    };
    platforms.into_iter().flat_map(add_platform).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn format_runs(get_value: impl Fn(Environment) -> Option<u16>) -> String {
        let values = list_environments().map(|it| (it, get_value(it))).collect();
        let runs = group_by_condition(&values).into_iter();
        runs.map(|(value, condition)| format!("{value}{condition}")).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn condition_names_only_what_the_value_depends_on() {
        assert_eq!(format_runs(|_| Some(1)), "1");
        assert_eq!(format_runs(|(_, it)| Some((it.minor > 9).into())), "0;3.6-3.9 1;3.10+");
        let is_selected =
            |(platform, it): Environment| platform == Platform::Win64 && it.minor == 12;
        assert_eq!(format_runs(|it| is_selected(it).then_some(1)), "1;win-64;3.12");
    }
}
