//! Builds the site and serves it like GitHub Pages: static files, and no fallback to `index.html`.

use std::{
    fs,
    io::{Cursor, Write},
    path::{Component, Path, PathBuf},
    sync::Arc,
    thread,
};

use anyhow::{Context, Result, anyhow};
use flate2::{Compression, write::GzEncoder};
use tiny_http::{Header, Request, Response, Server};

use crate::site::{self, Profile};

/// GitHub Pages serves a project site under a sub-path, so the local server does too.
pub const BASE_PATH: &str = "/cudafit/";

#[derive(clap::Args, Default)]
pub struct Args {
    /// Serve the optimized, gzipped build that `site` makes: slower to compile, faster to load
    #[arg(long)]
    release: bool,
    /// Build without optimization (the default)
    #[arg(long, conflicts_with = "release")]
    debug: bool,
    /// The port to listen on; 0 selects a free port
    #[arg(long, default_value_t = 8080)]
    port: u16,
    /// Serve the existing dist/
    #[arg(long)]
    no_build: bool,
}

pub fn run(args: Args) -> Result<()> {
    if !args.no_build {
        site::build_site(if args.release { Profile::Release } else { Profile::Debug })?;
    }
    let directory = site::get_output_directory();
    let server = StaticServer { directory, base_path: BASE_PATH, gzip: args.release };
    println!("Serving {} (Ctrl+C stops it)", server.start(args.port)?);
    loop {
        thread::park();
    }
}

pub struct StaticServer {
    pub directory: PathBuf,
    /// The URL path of `directory`, with a leading and a trailing slash.
    pub base_path: &'static str,
    pub gzip: bool,
}

type BufferedResponse = Response<Cursor<Vec<u8>>>;

impl StaticServer {
    /// Listens on the loopback `port` until the process exits, and returns the base URL.
    pub fn start(self, port: u16) -> Result<String> {
        let listener = Server::http(("127.0.0.1", port)).map_err(|error| {
            anyhow!("cannot listen on port {port}: {error}; choose another with --port")
        })?;
        let socket = listener.server_addr().to_ip().context("the server has no port")?;
        let base_url = format!("http://{socket}{}", self.base_path);
        let server = Arc::new(self);
        thread::spawn(move || {
            for request in listener.incoming_requests() {
                let server = Arc::clone(&server);
                thread::spawn(move || {
                    let response = server.handle_request(&request);
                    // Fails only if the client has disconnected.
                    request.respond(response).ok()
                });
            }
        });
        Ok(base_url)
    }

    fn handle_request(&self, request: &Request) -> BufferedResponse {
        let (path, query) =
            request.url().split_at(request.url().find('?').unwrap_or(request.url().len()));
        if path.len() < self.base_path.len() && self.base_path.starts_with(path) {
            let location = create_header("Location", &format!("{}{query}", self.base_path));
            return Response::from_data([]).with_status_code(302).with_header(location);
        }
        let contents = self.resolve_path(path).and_then(|file| Some((fs::read(&file).ok()?, file)));
        let Some((bytes, file)) = contents else {
            return Response::from_string("Not found").with_status_code(404);
        };
        let accepts_gzip = |header: &Header| {
            header.field.equiv("Accept-Encoding") && header.value.as_str().contains("gzip")
        };
        let response = if self.gzip && request.headers().iter().any(accepts_gzip) {
            Response::from_data(compress_gzip(&bytes))
                .with_header(create_header("Content-Encoding", "gzip"))
        } else {
            Response::from_data(bytes)
        };
        let content_type = mime_guess::from_path(file).first_or_octet_stream();
        response.with_header(create_header("Content-Type", content_type.as_ref()))
    }

    fn resolve_path(&self, path: &str) -> Option<PathBuf> {
        let relative_path = Path::new(path.strip_prefix(self.base_path)?);
        let is_in_directory =
            relative_path.components().all(|component| matches!(component, Component::Normal(_)));
        let file = is_in_directory.then(|| self.directory.join(relative_path))?;
        Some(if path.ends_with('/') { file.join("index.html") } else { file })
    }
}

fn create_header(name: &str, value: &str) -> Header {
    Header::from_bytes(name, value).expect("header names and values are ASCII")
}

fn compress_gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(bytes).and_then(|()| encoder.finish()).expect("writing to memory succeeds")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rejects_paths_outside_the_directory() {
        let server = StaticServer { directory: "dist".into(), base_path: BASE_PATH, gzip: false };
        assert_eq!(server.resolve_path("/cudafit/"), Some("dist/index.html".into()));
        assert_eq!(server.resolve_path("/cudafit/docs/a.html"), Some("dist/docs/a.html".into()));
        for path in ["/other/", "/cudafit/../Cargo.toml", "/cudafit//Cargo.toml"] {
            assert_eq!(server.resolve_path(path), None, "{path}");
        }
    }
}
