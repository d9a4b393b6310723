//! Removes the facts that a later input of the same machine repeats or contradicts.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::input::report::{Fact, Gpu, Library, LibraryLocation, Package, Report, Toolkit};

/// Whether `name` holds a placeholder such as `<name1>`, which identifies a package only within
/// its own report.
pub(super) fn is_redacted(name: &str) -> bool {
    name.contains('<')
}

/// Removes from `kept` what `added` says of the same machine at a later time: whole reports, and
/// single packages whose version has changed. Returns the number of reports that lost a fact.
pub(super) fn remove_superseded(kept: &mut Vec<Report>, added: &[Report]) -> usize {
    let packages = added.iter().flat_map(|report| &report.packages);
    let listed: Vec<&Package> =
        packages.filter(|it| !it.version.is_empty() && !is_redacted(&it.name)).collect();
    let keys: BTreeSet<_> = listed.iter().map(|it| it.key()).collect();
    let releases: BTreeSet<_> = listed.iter().map(|it| (it.key(), it.release())).collect();
    let versions: BTreeSet<_> = listed.iter().map(|it| (it.key(), &it.version)).collect();
    let tagged: BTreeSet<_> =
        listed.iter().filter(|it| it.version != it.release()).map(|it| it.key()).collect();
    // `2.8.0` does not contradict `2.8.0+cu128`: some tools omit the local version.
    let is_outdated = |package: &Package| {
        let key = package.key();
        let has_other_tag = package.version != package.release()
            && tagged.contains(&key)
            && !versions.contains(&(key.clone(), &package.version));
        let has_other_release =
            keys.contains(&key) && !releases.contains(&(key, package.release()));
        !package.version.is_empty() && (has_other_tag || has_other_release)
    };
    let mut changed_count = 0;
    kept.retain_mut(|old| {
        if added.iter().any(|new| contains_facts(new, old)) {
            return false;
        }
        let has_outdated = old.packages.iter().any(is_outdated);
        let is_repeated = |new: &Report| match old.probe.is_some() {
            true => new.probe.is_some(),
            // The messages came from packages that have since been replaced.
            false => {
                let rest = Report { packages: Vec::new(), problems: Vec::new(), ..old.clone() };
                has_outdated
                    && old
                        .packages
                        .iter()
                        .all(|it| keys.contains(&it.key()) || is_redacted(&it.name))
                    && contains_facts(new, &rest)
            }
        };
        let is_superseded = added.iter().any(is_repeated);
        changed_count += usize::from(is_superseded || has_outdated);
        old.packages.retain(|package| !is_outdated(package));
        !is_superseded && *old != Report::default()
    });
    changed_count
}

/// Whether `new` states every fact of the pasted report `old`.
fn contains_facts(new: &Report, old: &Report) -> bool {
    let facts = collect_facts(old);
    old.probe.is_none()
        && facts.is_subset(&collect_facts(new))
        && (!facts.is_empty() || *old == Report::default())
}

/// Returns the facts that a report's summary shows, without their sources. Each is a section's name
/// and the JSON of one entry.
fn collect_facts(report: &Report) -> BTreeSet<(&'static str, String)> {
    fn get_value<T>(fact: &Option<Fact<T>>) -> Option<&T> {
        fact.as_ref().map(|fact| &fact.value)
    }
    let Report { system, driver, compilers, environment, .. } = report;
    let mut facts = BTreeSet::new();
    let mut add_entry = |section, entry: Value| {
        if entry.as_array().is_some_and(|values| !values.iter().all(Value::is_null)) {
            facts.insert((section, entry.to_string()));
        }
    };
    for Gpu { name, pci_id, compute_capability, memory, mig, launch, from: _ } in &report.gpus {
        let (name, mebibytes) = (name.as_ref().or(pci_id.as_ref()), memory.map(|it| it >> 20));
        add_entry(
            "gpu",
            json!([name, compute_capability, mebibytes, mig.filter(|on| *on), launch]),
        );
    }
    let (version, library) = (get_value(&driver.version), get_value(&driver.library));
    add_entry(
        "driver",
        json!([version, library, get_value(&driver.kernel_module), get_value(&driver.cuda)]),
    );
    add_entry("compat", json!([get_value(&driver.compat)]));
    let names = [&system.os, &system.l4t, &system.container].map(get_value);
    let (platform, glibc) = (get_value(&system.platform), get_value(&system.glibc));
    add_entry(
        "system",
        json!([platform, glibc, get_value(&system.jetpack), names[0], names[1], names[2]]),
    );
    for Toolkit { cuda, version, path, first_on_path, from: _ } in &report.toolkits {
        add_entry("toolkit", json!([cuda, version, path, first_on_path]));
    }
    add_entry(
        "compilers",
        json!([&compilers.gcc, &compilers.clang, &compilers.msvc].map(get_value)),
    );
    for Library { name, version, path, place, from: _ } in &report.libraries {
        add_entry("library", json!([name, version, path, *place == LibraryLocation::SearchPath]));
    }
    report.variables.iter().for_each(|variable| add_entry("variable", json!(variable)));
    add_entry("python", json!([get_value(&environment.python), environment.path]));
    for Package { name, version, build, channel, cuda, cpu_only, targets, .. } in &report.packages {
        add_entry(
            "package",
            json!([name, version, build, channel, cuda, cpu_only, get_value(targets)]),
        );
    }
    add_entry("modules", report.modules.iter().map(|it| json!([it.name, it.loaded])).collect());
    report.problems.iter().for_each(|problem| add_entry("problem", json!([problem.message])));
    facts
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    /// Parses `NAME=VERSION` pairs that are separated by spaces.
    fn parse_packages(packages: &str, source: &str) -> Report {
        let parse_package = |pair: &str| {
            let (name, version) = pair.split_once('=').unwrap();
            Package {
                name: name.into(),
                version: version.into(),
                from: source.into(),
                ..Package::default()
            }
        };
        let packages = packages.split_whitespace().map(parse_package).collect();
        Report { packages, ..Report::default() }
    }

    #[rstest]
    #[case::repeated("a=1.0", "a=1.0 b=2.0", "", 0)]
    #[case::other_version("a=1.0 b=2.0", "a=1.1", "b=2.0", 1)]
    #[case::other_local_version("a=1.0+cu126 b=2.0", "a=1.0+cu128", "b=2.0", 1)]
    #[case::omitted_local_version("a=1.0+cu126", "a=1.0", "a=1.0+cu126", 0)]
    #[case::placeholder("<name1>=1.0", "<name1>=2.0", "<name1>=1.0", 0)]
    fn removes_superseded_packages(
        #[case] old: &str,
        #[case] new: &str,
        #[case] expected: &str,
        #[case] expected_count: usize,
    ) {
        let mut kept = vec![parse_packages(old, "old")];
        assert_eq!(remove_superseded(&mut kept, &[parse_packages(new, "new")]), expected_count);
        assert_eq!(kept.pop().unwrap_or_default(), parse_packages(expected, "old"));
    }
}
