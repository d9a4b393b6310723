//! Whether two builds can share an environment.

use crate::{
    catalog::{Build, Catalog, Libraries},
    types::{Conflict, PythonRange, Requirement, VersionRange},
};

/// A [`Conflict`] that borrows from the builds, since a search needs only to know that one exists.
#[derive(Clone, Copy)]
enum ConflictRef<'a> {
    Cuda,
    Cudnn([&'a VersionRange; 2]),
    Python([PythonRange; 2]),
    Package([&'a Requirement; 2]),
    Dependency { dependent: &'a Build, required: &'a VersionRange, dependency: &'a Build },
}

/// Returns every conflict lazily, those that are cheapest to find first.
fn find_conflicts<'a>(
    catalog: &'a Catalog,
    a: &'a Build,
    b: &'a Build,
) -> impl Iterator<Item = ConflictRef<'a>> {
    let share_libraries = a.libraries != Libraries::None && b.libraries != Libraries::None;
    let cuda = share_libraries && !a.toolkits.iter().any(|cuda| b.runs_with(*cuda));
    let cudnn = (a.cudnn.iter().zip(&b.cudnn))
        .filter(|(ours, theirs)| !ours.overlaps(theirs))
        .map(|ranges| ConflictRef::Cudnn(ranges.into()));
    let python = (a.python.zip(b.python))
        .filter(|(ours, theirs)| ours.intersect(*theirs).is_empty())
        .map(|ranges| ConflictRef::Python(ranges.into()));
    let dependencies = [(a, b), (b, a)].into_iter().filter_map(|(dependent, dependency)| {
        let packages = &catalog.get_framework(dependency).packages;
        let excludes = |it: &&Requirement| {
            packages.contains(&it.name) && !it.range.contains(&dependency.version)
        };
        let required = &dependent.requires.iter().find(excludes)?.range;
        Some(ConflictRef::Dependency { dependent, required, dependency })
    });
    let shared = a.requires.iter().filter_map(|ours| {
        let excludes =
            |theirs: &&Requirement| theirs.name == ours.name && !theirs.range.overlaps(&ours.range);
        Some(ConflictRef::Package([ours, b.requires.iter().find(excludes)?]))
    });
    cuda.then_some(ConflictRef::Cuda)
        .into_iter()
        .chain(cudnn)
        .chain(python)
        .chain(dependencies)
        .chain(shared)
}

pub(super) fn has_conflict(catalog: &Catalog, a: &Build, b: &Build) -> bool {
    find_conflicts(catalog, a, b).next().is_some()
}

pub(super) fn count_conflicts(catalog: &Catalog, a: &Build, b: &Build) -> usize {
    find_conflicts(catalog, a, b).count()
}

pub(super) fn list_conflicts<'a>(
    catalog: &'a Catalog,
    a: &'a Build,
    b: &'a Build,
) -> impl Iterator<Item = Conflict> {
    find_conflicts(catalog, a, b).map(move |conflict| {
        let releases = [a, b].map(Build::to_release_label);
        match conflict {
            ConflictRef::Cuda => {
                Conflict::Cuda { releases, toolkits: [a, b].map(|it| it.toolkits.clone()) }
            }
            ConflictRef::Cudnn(ranges) => {
                Conflict::Cudnn { releases, ranges: ranges.map(Clone::clone) }
            }
            ConflictRef::Python(ranges) => Conflict::Python { releases, ranges },
            ConflictRef::Package(requirements) => Conflict::Package {
                releases,
                name: requirements[0].name.clone(),
                ranges: requirements.map(|it| it.range.clone()),
            },
            ConflictRef::Dependency { dependent, required, dependency } => Conflict::Dependency {
                dependent: dependent.to_release_label(),
                required: required.clone(),
                dependency: dependency.to_release_label(),
            },
        }
    })
}
