//! Looks up a report's packages in the table of package roles.

use std::sync::Arc;

use crate::{
    catalog::{
        Catalog, Framework,
        diagnosis::roles::{PackageRole, Role},
    },
    input::report::Package,
};

/// The packages that have a role, in the table's order.
pub struct RoleIndex<'a>(Vec<(&'a PackageRole, &'a Package)>);

impl<'a> RoleIndex<'a> {
    pub fn new(catalog: &'a Catalog, packages: &'a [Package]) -> Self {
        let names: Vec<String> = packages.iter().map(Package::key).collect();
        let list_matches = |row: &'a PackageRole| {
            let matching = packages.iter().zip(&names).filter(|(_, name)| row.matches_name(name));
            matching.map(move |(package, _)| (row, package))
        };
        Self(catalog.diagnosis_tables().roles.iter().flat_map(list_matches).collect())
    }

    /// Returns the packages that have `role` for `framework`, each with its row.
    pub(super) fn list_rows(
        &self,
        role: Role,
        framework: &Framework,
    ) -> Vec<(&'a PackageRole, &'a Package)> {
        let applies = |row: &PackageRole| {
            row.role == role && row.framework.as_ref().is_none_or(|name| *name == framework.name)
        };
        self.0.iter().copied().filter(|(row, _)| applies(row)).collect()
    }

    /// Returns the packages that have `role` for `framework`.
    pub fn list_packages(&self, role: Role, framework: &Framework) -> Vec<&'a Package> {
        self.list_rows(role, framework).into_iter().map(|(_, package)| package).collect()
    }

    /// Returns the note of `package`, if it is a dependency of one of `frameworks`.
    pub(super) fn find_dependency_note(
        &self,
        package: &Package,
        frameworks: &[&Arc<Framework>],
    ) -> Option<&'a str> {
        let mut rows = frameworks.iter().flat_map(|it| self.list_rows(Role::Dependency, it));
        rows.find(|(_, dependency)| *dependency == package).map(|(row, _)| row.note.as_str())
    }
}

/// Whether the table has a row of `role` for `framework`.
pub(super) fn has_role(catalog: &Catalog, role: Role, framework: &Framework) -> bool {
    let mut rows = catalog.diagnosis_tables().roles.iter();
    rows.any(|row| row.role == role && row.framework.as_ref() == Some(&framework.name))
}

/// Returns the CUDA major in a name such as `cupy-cuda12x` or `nvidia-cudnn-cu13`.
pub fn parse_cuda_major(package: &Package) -> Option<u16> {
    package.key().split('-').find_map(|part| {
        let digits = part.strip_prefix("cu")?.trim_start_matches("da").trim_end_matches('x');
        digits.parse().ok()
    })
}
