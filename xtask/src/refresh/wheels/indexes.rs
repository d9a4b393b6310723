//! Replaces the estimates of other indexes with measurements, where those indexes can be reached.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result};
use cudafit_core::{
    catalog::{Catalog, PackageIndex},
    types::Platform,
};
use rayon::prelude::*;

use super::{
    metadata::{Origin, read_metadata},
    questions::{Question, get_default_python, list_wheel_builds},
    rows::{Release, Row, RowBuilder},
};
use crate::solvers::uv;

/// Returns `estimated`, in which each row that its index has is replaced with a measured one.
pub fn measure_index_rows(catalog: &Catalog, estimated: Vec<Row>) -> Result<Vec<Row>> {
    let mut pins = Vec::new();
    for build in list_wheel_builds(catalog) {
        let Some(index) = catalog.get_channel(build).get_index(&build.variant) else { continue };
        let python = get_default_python(build);
        let companions = catalog.list_companions(build, Some(python));
        for pin in companions.map(|it| it.to_requirement(build)).chain([build.install[0].clone()]) {
            pins.push((index.clone(), Question::new(&[pin], build.platform, python)));
        }
    }
    Ok(replace_rows(estimated, measure_pins(&pins)?))
}

/// Each of `pins` has one spec. A pin that its index lacks gets no row.
fn measure_pins(pins: &[(PackageIndex, Question)]) -> Result<Vec<Row>> {
    let list_options = |index: &PackageIndex| vec!["--index-url".to_owned(), index.url.clone()];
    let solutions = pins.par_iter().map(|(index, question)| {
        // uv caches the wheel's metadata only in a solve with dependencies, even one that conflicts.
        let _ = uv::solve(&question.specs, &list_options(index), question.host)?;
        let options = [list_options(index), vec!["--no-deps".into()]].concat();
        let solution = uv::solve(&question.specs, &options, question.host)?.unwrap_or_default();
        let records = solution.into_values();
        Ok(records.map(|it| ((&index.name, it.name, it.version), index)).collect::<Vec<_>>())
    });
    let solutions: Vec<_> = solutions.collect::<Result<_>>()?;
    let mut builder = RowBuilder::new()?;
    let mut rows = Vec::new();
    for ((_, name, version), index) in BTreeMap::from_iter(solutions.into_iter().flatten()) {
        let metadata = read_metadata(Origin::OtherIndex, &name, &version)?;
        let pin = [format!("{name}=={version}")];
        let listing = uv::list_wheels(&pin, &list_options(index), metadata[0].oldest_python)?;
        let (_, wheels) = listing.into_iter().next().context("uv listed no wheels")?;
        for row in builder.create_rows(&[Release { name, version, metadata, wheels }])? {
            let version = row.version.clone().without_local();
            rows.push(Row { version, index: index.name.clone(), ..row });
        }
    }
    Ok(rows)
}

fn replace_rows(mut estimated: Vec<Row>, measured: Vec<Row>) -> Vec<Row> {
    fn list_keys(row: &Row) -> impl Iterator<Item = (&str, String, &str, Option<Platform>)> {
        row.files.iter().map(|it| (&*row.name, row.version.to_string(), &*row.index, it.1.platform))
    }
    let keys: BTreeSet<_> = measured.iter().flat_map(list_keys).collect();
    estimated.retain(|row| !list_keys(row).all(|key| keys.contains(&key)));
    [measured, estimated].concat()
}

#[cfg(test)]
mod tests {
    use std::{
        io::{Cursor, Write},
        thread,
    };

    use tiny_http::{Header, Response, Server};
    use zip::{ZipWriter, write::SimpleFileOptions};

    use super::*;
    use crate::refresh::wheels::rows::format_rows;

    const FILE_NAME: &str = "demo-1.0%2Bcu126-cp312-cp312-win_amd64.whl";

    /// Serves an index that has one wheel and its metadata, and states no size. Returns its URL and
    /// the wheel's size.
    fn start_index() -> (String, usize) {
        let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
        zip.start_file("demo-1.0+cu126.dist-info/METADATA", SimpleFileOptions::default()).unwrap();
        let metadata = "Metadata-Version: 2.1\nName: demo\nVersion: 1.0+cu126\nRequires-Dist: base==2.0+cu126\n";
        zip.write_all(metadata.as_bytes()).unwrap();
        let wheel = zip.finish().unwrap().into_inner();
        let server = Server::http("127.0.0.1:0").unwrap();
        let result = (format!("http://{}/cu126", server.server_addr()), wheel.len());
        thread::spawn(move || {
            for request in server.incoming_requests() {
                // Without a hash, uv downloads the wheel to compute one.
                let url = format!("/cu126/{FILE_NAME}#sha256={:064}", 0);
                let link = format!("href=\"{url}\" data-core-metadata=\"true\"");
                let body = match request.url().rsplit('.').next() {
                    Some("whl") => wheel.clone(),
                    Some("metadata") => metadata.into(),
                    _ => format!("<a {link}>demo</a>").into_bytes(),
                };
                let header: Header = "Content-Type: text/html".parse().unwrap();
                request.respond(Response::from_data(body).with_header(header)).unwrap();
            }
        });
        result
    }

    #[test]
    #[ignore = "needs uv and curl"]
    fn measured_row_replaces_the_estimate_of_its_platform() {
        let (url, size) = start_index();
        let index = PackageIndex { name: "extra-cu126".into(), url };
        let pin = "demo==1.0+cu126".parse().unwrap();
        let question = Question::new(&[pin], Platform::Win64, "3.12".parse().unwrap());
        let measured = measure_pins(&[(index, question)]).unwrap();
        let estimated = [";win-64", ";linux-64"].map(|condition| Row {
            files: vec![(1, condition.parse().unwrap())],
            estimate_source: Some("PyPI".into()),
            ..measured[0].clone()
        });
        let mut writer = csv::WriterBuilder::new().has_headers(false).from_writer(Vec::new());
        let rows = format_rows(replace_rows(estimated.into(), measured));
        rows.iter().for_each(|row| writer.serialize(row).unwrap());
        let expected = format!(
            "demo,1.0,extra-cu126,{size};win-64;3.12,base==2.0,,measured: uv\n\
             demo,1.0,extra-cu126,1;linux-64,base==2.0,estimated,PyPI\n"
        );
        assert_eq!(String::from_utf8(writer.into_inner().unwrap()).unwrap(), expected);
    }
}
