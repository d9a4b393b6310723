//! The GPU code in a file and its verdict on a machine, as `cudafit inspect` gives them.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::{
    catalog::Catalog,
    input::{
        Machine,
        binary::{Binary, FileContents},
    },
    render, rules,
    types::{BinaryError, CudaVersion, FileError, InputError, Target, Verdict, text::excerpt},
};

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Inspection {
    /// The binaries that have GPU code, by descending fatbin count.
    pub files: Vec<BinarySummary>,
    pub headline: String,
    #[serde(flatten)]
    pub verdict: Verdict,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct BinarySummary {
    pub path: String,
    #[serde(rename = "fatbins")]
    pub fatbin_count: u32,
    /// The number of fatbins that have each target.
    pub targets: BTreeMap<Target, u32>,
    /// The targets of the main kernels.
    pub coverage: Vec<Target>,
    /// The toolkit that compiled it.
    pub cuda: Option<CudaVersion>,
    pub ptx_isa: Vec<String>,
}

impl BinarySummary {
    fn new(catalog: &Catalog, Binary { path, code, .. }: &Binary) -> Self {
        Self {
            path: path.clone(),
            fatbin_count: code.fatbin_count(),
            targets: code.count_fatbins_by_target(),
            coverage: code.coverage(),
            cuda: code.find_build_cuda(catalog),
            ptx_isa: code.format_ptx_versions(),
        }
    }

    /// Lists the targets in `coverage`.
    pub fn format_coverage(&self) -> String {
        self.format_targets(|target| self.coverage.contains(target))
    }

    /// Lists the targets that are not in `coverage`.
    pub fn format_other_targets(&self) -> String {
        self.format_targets(|target| !self.coverage.contains(target))
    }

    /// A target has its fatbin count in parentheses, unless every fatbin has it.
    fn format_targets(&self, predicate: impl Fn(&Target) -> bool) -> String {
        let format_target = |(target, count): (&Target, &u32)| match *count == self.fatbin_count {
            true => target.to_string(),
            false => format!("{target} ({count})"),
        };
        let targets = self.targets.iter().filter(|(target, _)| predicate(target));
        targets.map(format_target).collect::<Vec<_>>().join(", ")
    }
}

/// Checks `contents`, the result of reading the file `name`. An unknown format or a corrupt file
/// gives `unknown`. An I/O error or an exceeded limit is an input error. Needs only the base shard.
pub fn inspect(
    catalog: &Catalog,
    machine: &Machine,
    name: &str,
    contents: &Result<FileContents, BinaryError>,
) -> Result<Inspection, InputError> {
    let (binaries, verdict) = match contents {
        Ok(contents) => {
            let verdict = rules::binary::check_file(catalog, machine, name, contents);
            (contents.list_gpu_binaries(), verdict)
        }
        Err(error) if error.is_corrupt() || *error == BinaryError::UnknownFormat => {
            (Vec::new(), vec![rules::binary::report_unreadable(excerpt(name), error)].into())
        }
        Err(error) => {
            let kind = FileError::Binary { name: excerpt(name), cause: error.clone() };
            return Err(InputError::new("file", name, kind));
        }
    };
    Ok(Inspection {
        files: binaries.into_iter().map(|binary| BinarySummary::new(catalog, binary)).collect(),
        headline: render::format_inspection_headline(name, verdict.status),
        verdict,
    })
}
