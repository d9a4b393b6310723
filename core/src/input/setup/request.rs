//! The options of a set-up guide, parsed once.

use super::{ImageFlavour, InstallMethod, MAX_MODULES, MODULE, ShellDialect};
use crate::{
    catalog::{Catalog, Release, setup::Distro},
    input::{
        InstallRequest, Query,
        site::{Name, Site},
    },
    types::{
        CudaPin, CudaVersion, InputError, Platform, SetupError,
        text::{excerpt, find_nearest},
    },
};

#[derive(Debug)]
pub struct SetupRequest<'a> {
    pub install: InstallRequest,
    /// Set if the toolkit was given with all three parts of its version.
    pub release: Option<&'a Release>,
    pub distro: Option<&'a Distro>,
    /// An excerpt of a distribution's name that the catalog lacks.
    pub unknown_distro: Option<String>,
    pub method: Option<InstallMethod>,
    pub dialect: ShellDialect,
    pub flavour: Option<ImageFlavour>,
    pub site: Option<Site>,
    pub modules: Vec<Name>,
}

impl<'a> SetupRequest<'a> {
    /// Parses the fields of an `InstallRequest`, and `distro`, `method`, `shell`, `image`, `module`,
    /// `site-profile` and `partition`.
    pub fn from_query(
        catalog: &'a Catalog,
        platform: Platform,
        query: &Query,
    ) -> Result<Self, InputError> {
        let install = InstallRequest::from_query(catalog, query)?;
        let dialect = query.parse_value("shell")?.unwrap_or(ShellDialect::Bash);
        let distro_name = query.get("distro").filter(|name| match platform {
            Platform::Win64 => false,
            Platform::Wsl => !name.starts_with("wsl"),
            _ => true,
        });
        let distro = distro_name.and_then(|name| catalog.setup_tables().find_distro(name));
        Ok(Self {
            install,
            release: query.get("toolkit").map_or(Ok(None), |text| parse_release(catalog, text))?,
            distro,
            unknown_distro: distro_name.filter(|_| distro.is_none()).map(excerpt),
            method: query.parse_value("method")?,
            dialect: if platform == Platform::Win64 { ShellDialect::PowerShell } else { dialect },
            flavour: query.parse_value("image")?,
            site: Site::from_query(catalog, query)?,
            modules: parse_modules(query)?,
        })
    }

    pub fn has_frameworks(&self) -> bool {
        !self.install.frameworks.is_empty()
    }

    /// The requested toolkit, if it was given with its minor version.
    pub fn exact_toolkit(&self) -> Option<CudaVersion> {
        self.install.toolkit.and_then(CudaPin::exact)
    }

    /// The requested toolkit, or the first version of the requested major.
    pub fn oldest_toolkit(&self) -> Option<CudaVersion> {
        self.install.toolkit.map(CudaPin::oldest)
    }

    /// Returns the requested release, toolkit or major: `12.4.1`, `12.4` or `12`.
    pub fn format_toolkit(&self) -> Option<String> {
        let release = self.release.map(|release| release.version.clone());
        release.or_else(|| self.install.toolkit.map(|pin| pin.to_string()))
    }
}

/// Three parts name a release, unless the third is a build number, as nvcc prints it.
fn parse_release<'a>(catalog: &'a Catalog, text: &str) -> Result<Option<&'a Release>, InputError> {
    const SUGGESTION_COUNT: usize = 3;
    let release = catalog.find_release_by_version(text);
    let has_update_number =
        text.split('.').nth(2).is_some_and(|it| matches!(it.as_bytes(), [b'0'..=b'9']));
    let is_known_toolkit = text.parse().is_ok_and(|cuda| catalog.find_toolkit(cuda).is_some());
    if release.is_none() && has_update_number && is_known_toolkit {
        let versions = catalog.releases().iter().rev().map(|release| release.version.as_str());
        let error = InputError::new("toolkit", text, SetupError::UnknownRelease(excerpt(text)));
        return Err(error.with_choices(find_nearest(text, versions, SUGGESTION_COUNT)));
    }
    Ok(release)
}

fn parse_modules(query: &Query) -> Result<Vec<Name>, InputError> {
    if query.all(MODULE).count() > MAX_MODULES {
        return Err(InputError::from_limit(MODULE, MAX_MODULES, "CUDA modules"));
    }
    let parse_name =
        |name: &str| name.parse().map_err(|cause| InputError::from_syntax(MODULE, name, cause));
    query.all(MODULE).map(parse_name).collect()
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;
    use crate::test_support::setup::create_builder;

    #[rstest]
    #[case("12.8.1", Ok("12.8.1"))]
    #[case::build_number_of_nvcc("12.8.93", Ok("12.8"))]
    #[case("cu128", Ok("12.8"))]
    #[case("12", Ok("12"))]
    #[case("12.8.7", Err("12.8.1"))]
    fn toolkit_names_a_release_only_with_an_update_number(
        #[case] text: &str,
        #[case] expected: Result<&str, &str>,
    ) {
        let catalog = create_builder().build();
        let query = Query::parse(&format!("toolkit={text}"));
        let actual = SetupRequest::from_query(&catalog, Platform::Linux64, &query)
            .map(|request| request.format_toolkit().unwrap())
            .map_err(|error| error.choices[0].clone());
        assert_eq!(actual.as_deref().map_err(String::as_str), expected);
    }

    #[test]
    fn module_count_is_limited() {
        let query = Query::parse(&"module=cuda/12.8&".repeat(MAX_MODULES + 1));
        assert_eq!(parse_modules(&query).unwrap_err().message(), "Give at most 1000 CUDA modules.");
    }
}
