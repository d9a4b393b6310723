//! The contents of each toolkit release: component versions, exported functions and sizes. The
//! shard also holds the glossary.

mod components;
mod contents;
mod figures;
mod glossary;
mod measured;

use std::sync::Arc;

pub use components::Component;
pub use contents::ReleaseContents;
pub use figures::{FigureRow, FigureTable};
pub use glossary::Term;
pub use measured::{ExportInterval, Function, Measurement};
use serde::{Deserialize, Serialize};

use self::measured::MeasuredTables;
use super::{Catalog, source::TableReader};
use crate::types::PackageVersion;

#[derive(Debug, Serialize, Deserialize)]
pub struct ReleaseShard {
    pub components: Vec<Arc<Component>>,
    /// Every release from CUDA 10, oldest version first.
    pub releases: Vec<Arc<ReleaseContents>>,
    /// Concepts first, then libraries and tools.
    pub terms: Vec<Term>,
    figures: Vec<FigureRow>,
    measured: MeasuredTables,
}

impl ReleaseShard {
    pub(super) fn read(reader: &mut TableReader, catalog: &Catalog) -> Self {
        let components = components::read_components(reader);
        let releases = contents::read_releases(reader, catalog, &components);
        Self {
            terms: glossary::read_terms(reader),
            figures: figures::read_figures(reader, &components, &releases),
            measured: MeasuredTables::read(reader, &components),
            components: components.into_iter().map(Arc::new).collect(),
            releases: releases.into_iter().map(Arc::new).collect(),
        }
    }

    /// Returns every version of `component` that a release contains, lowest first.
    pub fn list_versions(&self, component: &Component) -> Vec<&PackageVersion> {
        let mut versions: Vec<_> =
            self.releases.iter().filter_map(|release| release.get_version(component)).collect();
        versions.sort();
        versions.dedup();
        versions
    }

    /// Returns the releases whose version of `component` satisfies `predicate`, oldest first.
    pub fn filter_releases(
        &self,
        component: &Component,
        predicate: impl Fn(&PackageVersion) -> bool,
    ) -> Vec<&Arc<ReleaseContents>> {
        let releases = self.releases.iter();
        releases.filter(|release| release.get_version(component).is_some_and(&predicate)).collect()
    }
}

#[cfg(test)]
pub(crate) mod tests {
    use rstest::rstest;

    use crate::test_support::CatalogBuilder;

    /// Four releases with one library. Its version falls in 12.2.2, and 12.8.0 was not measured.
    pub fn create_builder() -> CatalogBuilder {
        let releases = "release,toolkit,branch
            12.2.0,12.2,535
            12.2.2,12.2,535
            12.8.0,12.8,570
            13.0.0,13.0,580";
        let components = "id,name,wheel,library,prefix,header,macros,combined_macro
            cufoo,cuFOO,nvidia-cufoo,yes,cufoo,cufoo.h,MAJOR MINOR PATCH BUILD,VERSION";
        let versions = "release,cufoo
            12.2.0,1.1.0.5
            12.2.2,1.0.0.9
            12.8.0,1.1.0.7
            13.0.0,2.0.0.1";
        let libraries = "component,version,symbols,macros
            cufoo,1.0.0.9,1,1 0 0 9
            cufoo,1.1.0.5,1,1 1 0 5
            cufoo,2.0.0.1,1,2 0 0 1";
        let functions = "component,function,exported
            cufoo,cufooNew,2.0.0.1..
            cufoo,cufooOld,1.0.0.9..1.1.0.5";
        CatalogBuilder::new()
            .with_table("nvidia/releases.csv", releases)
            .with_table("releases/components.csv", components)
            .with_table("releases/versions.csv", versions)
            .with_table("releases/measured/libraries.csv", libraries)
            .with_table("releases/measured/functions.csv", functions)
    }

    #[rstest]
    #[case("releases/components.csv", "id,name,header\ncufoo,cuFOO,cufoo.h", "header and macros")]
    #[case("releases/components.csv", "id,name\ncufoo,cuFOO\ncufoo,cuFOO", "this id")]
    #[case("releases/components.csv", "id,name,alias\ncufoo,cuFOO,foo", "unknown field")]
    #[case("releases/versions.csv", "release,cufo\n12.2.0,1.0", "lacks cufo")]
    #[case("releases/versions.csv", "release,cufoo\n12.3.0,1.0", "lacks this release")]
    #[case("releases/versions.csv", "release,cufoo\n12.2.0,one", "cufoo: ")]
    #[case("releases/versions.csv", "release,cufoo\n12.2.0,1\n12.2.0,2", "an earlier row")]
    #[case("releases/download-sizes.csv", "release,cufoo\n12.2.0,1 MB", "cufoo: ")]
    #[case("releases/installed-sizes.csv", "release,cufoo\n12.2.0,1\n12.2.0,2", "an earlier row")]
    #[case(
        "releases/measured/libraries.csv",
        "component,version,symbols,macros\ncufoo,1,1,1",
        "one value"
    )]
    #[case(
        "releases/measured/functions.csv",
        "component,function,exported\ncubar,f,1..",
        "lacks cubar"
    )]
    #[case(
        "releases/measured/functions.csv",
        "component,function,exported\ncufoo,f,3..",
        "lacks version 3"
    )]
    #[case(
        "releases/measured/functions.csv",
        "component,function,exported\ncufoo,f,",
        "exported is empty"
    )]
    #[case("glossary.csv", "id,name,definition\na,A,", "must not be empty")]
    #[case("glossary.csv", "id,name,definition\na,A,A.\na,B,B.", "this id")]
    fn invalid_row_is_rejected(#[case] path: &str, #[case] csv: &str, #[case] expected: &str) {
        let errors = create_builder().with_table(path, csv).try_build().unwrap_err();
        let is_reported = errors.iter().any(|it| it.path == path && it.message.contains(expected));
        assert!(is_reported, "{errors:#?}");
    }
}
