//! The URLs of the probe and the site. Three variables set them at build time: `CUDAFIT_REPOSITORY`
//! (its URL), `CUDAFIT_RELEASE` (the newest tag) and `CUDAFIT_SITE`.

use crate::{
    render::Shell,
    types::{InputError, ParseError},
};

/// The URL of `cargo xtask serve`.
const LOCAL_SITE: &str = "http://127.0.0.1:8080/";

/// The label and name of each file that `.github/workflows/release.yml` attaches to a release.
const RELEASE_FILES: [(&str, &str); 4] = [
    ("Linux x86-64", "cudafit-linux-64.tar.gz"),
    ("Linux Arm", "cudafit-linux-aarch64.tar.gz"),
    ("Windows", "cudafit-win-64.zip"),
    ("Checksums", "SHA256SUMS"),
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Download {
    pub label: &'static str,
    pub url: String,
}

/// How to get the probe and run it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ProbeInstructions {
    pub text: &'static str,
    /// Empty until a release exists.
    pub downloads: Vec<Download>,
    pub commands: Vec<String>,
}

/// Returns the base URL of the probe's links: `requested`, this build's site, or the local one.
pub fn get_site_url(requested: Option<&str>) -> Result<&str, InputError> {
    let configured = filter_empty(requested).or(filter_empty(option_env!("CUDAFIT_SITE")));
    let url = configured.unwrap_or(LOCAL_SITE).trim();
    let is_http = url.starts_with("https://") || url.starts_with("http://");
    if !is_http || url.contains(char::is_whitespace) {
        let cause = ParseError::Expected("a URL that starts with https://");
        return Err(InputError::from_syntax("site", url, cause));
    }
    Ok(url)
}

pub fn get_probe_instructions() -> ProbeInstructions {
    build_instructions(
        filter_empty(option_env!("CUDAFIT_REPOSITORY")),
        filter_empty(option_env!("CUDAFIT_RELEASE")),
    )
}

/// A workflow passes an empty string for a value that does not exist yet.
fn filter_empty(value: Option<&str>) -> Option<&str> {
    value.filter(|value| !value.is_empty())
}

fn build_instructions(repository: Option<&str>, release: Option<&str>) -> ProbeInstructions {
    const RUN_COMMAND: &str = "cudafit probe -o report.json";
    match (repository, release) {
        (Some(repository), Some(tag)) => ProbeInstructions {
            text: "The probe is one file, and needs no root or network. Unpack it on the machine \
                   with the GPU, run it, and open its report here.",
            downloads: Vec::from(RELEASE_FILES.map(|(label, file)| Download {
                label,
                url: format!("{repository}/releases/download/{tag}/{file}"),
            })),
            commands: vec![format!("./{RUN_COMMAND}")],
        },
        (Some(repository), None) => ProbeInstructions {
            text: "Build the probe with Rust, run it on the machine with the GPU, and open its \
                   report here. It needs no root, and sends nothing.",
            downloads: Vec::new(),
            commands: vec![
                Shell::Posix.join(["cargo", "install", "--locked", "--git", repository, "cudafit"]),
                RUN_COMMAND.into(),
            ],
        },
        (None, _) => ProbeInstructions {
            text: "Build the probe with Rust in a checkout of cudafit, run it on the machine with \
                   the GPU, and open its report here. It needs no root, and sends nothing.",
            downloads: Vec::new(),
            commands: vec!["cargo install --locked --path probe".into(), RUN_COMMAND.into()],
        },
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const REPOSITORY: Option<&str> = Some("https://example.org/cudafit");

    #[test]
    fn lists_downloads_only_for_a_release() {
        let unreleased = build_instructions(REPOSITORY, None);
        assert!(unreleased.downloads.is_empty());
        assert_eq!(
            unreleased.commands[0],
            "cargo install --locked --git https://example.org/cudafit cudafit"
        );
        assert_eq!(
            build_instructions(REPOSITORY, Some("v0.1.0")).downloads[0].url,
            "https://example.org/cudafit/releases/download/v0.1.0/cudafit-linux-64.tar.gz"
        );
    }
}
