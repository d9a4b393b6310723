//! Compiles the redaction shard from `data/report/` and the names in other tables.

use std::sync::Arc;

use serde::{Deserialize, de::DeserializeOwned};

use super::{ProbedPackages, RedactionShard, WordSet, normalize_package_name, split_parts};
use crate::catalog::{
    Catalog,
    source::{TableReader, UnusedCell, ensure, parse_list},
};

const WORDS_PATH: &str = "report/words.csv";
const PACKAGES_PATH: &str = "report/packages.csv";
const BINARIES_PATH: &str = "report/binaries.csv";

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum WordKind {
    Software,
    Directory,
    Tag,
    Channel,
    Gpu,
    Prose,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum PackageKind {
    Gpu,
    Related,
    Other,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct NameRow<Kind> {
    kind: Kind,
    #[serde(deserialize_with = "parse_list")]
    names: Vec<String>,
    #[serde(rename = "source")]
    _source: UnusedCell,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct BinaryRow {
    file: String,
    #[serde(rename = "source")]
    _source: UnusedCell,
}

/// The package column of a table that another shard has validated.
#[derive(Deserialize)]
struct PackageCell {
    #[serde(alias = "names", deserialize_with = "parse_list")]
    package: Vec<String>,
}

/// The name column of the table of GPUs, which the base shard has validated.
#[derive(Deserialize)]
struct NameCell {
    name: String,
}

/// The pattern columns of the table of messages, which the diagnosis shard has validated.
#[derive(Deserialize)]
struct PatternCells {
    text: String,
    #[serde(default)]
    details: String,
}

impl RedactionShard {
    pub(in crate::catalog) fn read(reader: &mut TableReader, catalog: &Catalog) -> Self {
        let words = read_name_rows(reader, WORDS_PATH, str::to_ascii_lowercase);
        let packages = read_name_rows(reader, PACKAGES_PATH, normalize_package_name);
        let messages: Vec<PatternCells> = reader.read("doctor/messages.csv");
        let message_words = (messages.iter().flat_map(|row| [&row.text, &row.details]))
            .flat_map(|pattern| pattern.split(|c: char| !c.is_ascii_alphabetic()));
        let gpus: Vec<NameCell> = reader.read("gpus/gpus.csv");
        let gpu_words = gpus.iter().flat_map(|gpu| split_parts(&gpu.name));
        let catalog_packages = list_catalog_packages(reader, catalog);
        let other_packages = (catalog_packages.iter().map(String::as_str))
            .chain(list_names(&packages, PackageKind::Other));
        let framework_names =
            catalog.frameworks().iter().flat_map(|it| it.packages.iter().chain([&it.name]));
        Self {
            software: list_names(&words, WordKind::Software).collect(),
            directories: list_names(&words, WordKind::Directory).collect(),
            tags: list_names(&words, WordKind::Tag).collect(),
            channels: list_names(&words, WordKind::Channel).collect(),
            prose: list_names(&words, WordKind::Prose).chain(message_words).collect(),
            gpu_words: list_names(&words, WordKind::Gpu).chain(gpu_words).collect(),
            probed: Arc::new(ProbedPackages {
                gpu_packages: list_names(&packages, PackageKind::Gpu).collect(),
                related_packages: list_names(&packages, PackageKind::Related)
                    .chain(framework_names.map(String::as_str))
                    .collect(),
                kernel_files: read_kernel_files(reader),
            }),
            other_packages: WordSet::from_iter(other_packages.map(normalize_package_name)),
        }
    }
}

/// Reads a table whose every name must equal its result of `normalize`.
fn read_name_rows<Kind: DeserializeOwned>(
    reader: &mut TableReader,
    path: &str,
    normalize: fn(&str) -> String,
) -> Vec<NameRow<Kind>> {
    reader.read_checked(path, |row: &NameRow<Kind>, _| {
        ensure(!row.names.is_empty(), "names is empty")?;
        row.names.iter().try_for_each(|name| {
            let expected = normalize(name);
            ensure(*name == expected, &format!("names: write `{name}` as `{expected}`"))
        })
    })
}

fn list_names<Kind: PartialEq>(rows: &[NameRow<Kind>], kind: Kind) -> impl Iterator<Item = &str> {
    rows.iter().filter(move |row| row.kind == kind).flat_map(|row| &row.names).map(String::as_str)
}

/// Returns the packages that the tables outside `data/report/` name.
fn list_catalog_packages(reader: &mut TableReader, catalog: &Catalog) -> Vec<String> {
    let mut names = Vec::new();
    for framework in catalog.frameworks() {
        names.extend_from_slice(&framework.packages);
        let requirements = catalog.get_builds(framework).iter().flat_map(|build| &build.requires);
        names.extend(requirements.map(|requirement| requirement.name.clone()));
    }
    for path in ["packages/descriptions.csv", "wheels/components.csv", "doctor/packages.csv"] {
        names.extend(reader.read(path).into_iter().flat_map(|cell: PackageCell| cell.package));
    }
    names
}

fn read_kernel_files(reader: &mut TableReader) -> Vec<String> {
    let rows = reader.read_checked(BINARIES_PATH, |row: &BinaryRow, earlier| {
        let is_file_name = !row.file.is_empty() && !row.file.contains(['/', '\\']);
        ensure(is_file_name, "file must be a file name without a directory")?;
        ensure(earlier.iter().all(|other| other.file != row.file), "an earlier row has this file")
    });
    rows.into_iter().map(|row| row.file).collect()
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;
    use crate::test_support::CatalogBuilder;

    #[rstest]
    #[case::unknown_kind(WORDS_PATH, "kind,names\nverb,run", "unknown variant `verb`")]
    #[case::unknown_column(WORDS_PATH, "kind,names,note\ntag,rc,x", "unknown field `note`")]
    #[case::no_names(WORDS_PATH, "kind,names\ntag,", "names is empty")]
    #[case::uppercase(WORDS_PATH, "kind,names\ntag,RC", "write `RC` as `rc`")]
    #[case::underscore(PACKAGES_PATH, "kind,names\ngpu,a_b", "write `a_b` as `a-b`")]
    #[case::directory(BINARIES_PATH, "file\nlib/a.so", "without a directory")]
    #[case::duplicate_file(BINARIES_PATH, "file\na.so\na.so", "an earlier row has this file")]
    fn rejects_invalid_row(#[case] path: &str, #[case] table: &str, #[case] expected: &str) {
        let errors = CatalogBuilder::new().with_table(path, table).try_build().unwrap_err();
        assert_eq!(errors[0].path, path);
        assert!(errors[0].message.contains(expected), "{errors:?}");
    }

    #[test]
    fn includes_gpu_names_and_listed_packages() {
        let packages = "kind,names\ngpu,fast-attn-cu#\nother,tables";
        let catalog = CatalogBuilder::new().with_table(PACKAGES_PATH, packages).build();
        let tables = catalog.redaction_tables();
        assert!(tables.gpu_words.contains("Tesla"));
        assert!(tables.is_public_package("Fast_Attn-cu12"));
        assert!(tables.is_public_package("tables-cpu") && !tables.is_public_package("acme"));
    }
}
