//! What a user asks to install.

use std::sync::Arc;

use super::Query;
use crate::{
    catalog::{Build, Catalog, Framework},
    types::{
        CudaPin, CudaVersion, InputError, Installer, ParseError, RequestError, RequestLabel,
        Requirement, VersionPin,
        text::{excerpt, find_nearest},
    },
};

const FIELD: &str = "framework";

/// A framework, with the versions and the CUDA variant that are allowed.
#[derive(Clone, Debug, PartialEq)]
pub struct PackageRequest {
    pub framework: Arc<Framework>,
    pub version: Option<VersionPin>,
    /// From a local tag or an extra, as in `torch==2.8.0+cu126` and `jax[cuda12]`.
    pub cuda: Option<CudaPin>,
    /// The local tag is `+cpu`.
    pub is_cpu: bool,
}

/// Splits `torch==2.8` or `torch 2.8` into the name and the rest.
fn split_name(text: &str) -> (&str, &str) {
    let ends_name = |&(index, c): &(usize, char)| {
        "=<>~!@[".contains(c)
            || (c == ' ' && text[index + 1..].starts_with(|next: char| next.is_ascii_digit()))
    };
    text.split_at(text.char_indices().find(ends_name).map_or(text.len(), |(index, _)| index))
}

/// Returns the framework whose shard is needed to parse or answer the requirement `text`.
pub fn find_requested_framework<'a>(
    catalog: &'a Catalog,
    text: &str,
) -> Option<&'a Arc<Framework>> {
    let (name, _) = split_name(text);
    catalog.find_framework(name).or_else(|| catalog.find_framework_of_companion(name))
}

impl PackageRequest {
    pub fn any(framework: &Arc<Framework>) -> Self {
        Self { framework: framework.clone(), version: None, cuda: None, is_cpu: false }
    }

    /// Parses a value of `framework`: `torch`, `torch==2.8`, `torch 2.8.0+cu126`, `jax[cuda12]>=0.6`.
    pub fn parse(catalog: &Catalog, text: &str) -> Result<Self, InputError> {
        let (name, rest) = split_name(text);
        let (extras, pin) = Requirement::split_extras(rest).unwrap_or(("", rest));
        let (pin, tag) = pin.split_once('+').unwrap_or((pin, ""));
        let version = Some(pin.trim()).filter(|pin| !pin.is_empty()).map(str::parse).transpose();
        let Some(framework) = catalog.find_framework(name) else {
            let companion = report_companion(catalog, text, name, version.ok().flatten());
            return Err(companion.unwrap_or_else(|| report_unknown(catalog, text, name, rest)));
        };
        let to_error = |cause| InputError::from_syntax(FIELD, text, cause);
        let is_cpu = tag.trim().eq_ignore_ascii_case("cpu");
        // The name `cupy-cuda12x` also gives a major.
        let parse_name = || name.rsplit_once("-cu")?.1.trim_start_matches("da").parse().ok();
        let cuda = match tag.trim() {
            tag if tag.is_empty() || is_cpu => extras.parse().ok().or_else(parse_name),
            tag => Some(
                tag.parse().map_err(|_| to_error(ParseError::Expected("a tag such as +cu126")))?,
            ),
        };
        Ok(Self { framework: framework.clone(), version: version.map_err(to_error)?, cuda, is_cpu })
    }

    pub fn allows_version(&self, build: &Build) -> bool {
        self.version.as_ref().is_none_or(|pin| pin.allows(&build.version))
    }

    pub fn to_label(&self) -> RequestLabel {
        RequestLabel { title: self.framework.title.clone(), version: self.version.clone() }
    }
}

/// Returns the error for the requirement `text`, whose `name` is not a framework. `rest` follows
/// the name.
fn report_unknown(catalog: &Catalog, text: &str, name: &str, rest: &str) -> InputError {
    const SUGGESTION_COUNT: usize = 4;
    const MAX_TYPING_ERRORS: usize = 2;
    let spellings = (catalog.frameworks().iter())
        .flat_map(|known| [&known.name].into_iter().chain(&known.aliases).map(String::as_str));
    let mut choices: Vec<String> = Vec::new();
    for spelling in find_nearest(name, spellings, SUGGESTION_COUNT) {
        let Some(near) = catalog.find_framework(spelling) else { continue };
        // The version of another package says nothing about this framework's.
        let distance = strsim::osa_distance(&excerpt(name).to_ascii_lowercase(), spelling);
        let pin = if distance <= MAX_TYPING_ERRORS { excerpt(rest) } else { String::new() };
        if !choices.iter().any(|choice| choice.starts_with(&near.name)) {
            choices.push(format!("{}{pin}", near.name));
        }
    }
    InputError::new(FIELD, text, RequestError::UnknownFramework(excerpt(name)))
        .with_choices(choices)
}

/// If `name` is installed with a framework, as torchvision is, returns an error that suggests the
/// framework's releases for `pin`.
fn report_companion(
    catalog: &Catalog,
    text: &str,
    name: &str,
    pin: Option<VersionPin>,
) -> Option<InputError> {
    const SUGGESTION_COUNT: usize = 3;
    let framework = catalog.find_framework_of_companion(name)?;
    let name = name.trim().to_ascii_lowercase();
    let rows = catalog.get_package(framework).companions.iter().filter(|companion| {
        let version = companion.version.trim_suffix(".*").parse().ok();
        companion.name == name && pin.as_ref().zip(version).is_some_and(|(pin, it)| pin.allows(&it))
    });
    let mut versions: Vec<_> = catalog.get_builds(framework).iter().map(|it| &it.version).collect();
    versions.retain(|version| rows.clone().any(|it| it.framework_versions.contains(version)));
    versions.dedup();
    let pinned =
        versions.iter().take(SUGGESTION_COUNT).map(|it| format!("{}=={it}", framework.name));
    let choices = pinned.chain(versions.is_empty().then(|| framework.name.clone()));
    let error = RequestError::Companion { name, framework: framework.title.clone() };
    Some(InputError::new(FIELD, text, error).with_choices(choices))
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct InstallRequest {
    /// Empty for the bare toolkit.
    pub frameworks: Vec<PackageRequest>,
    pub toolkit: Option<CudaPin>,
    pub with_cudnn: bool,
    pub installer: Installer,
    /// The install runs on a node without the GPU.
    pub no_gpu_here: bool,
}

impl InstallRequest {
    pub fn from_query(catalog: &Catalog, query: &Query) -> Result<Self, InputError> {
        let mut frameworks: Vec<PackageRequest> = Vec::new();
        for text in query.all(FIELD) {
            let package = PackageRequest::parse(catalog, text)?;
            match frameworks.iter().find(|earlier| earlier.framework == package.framework) {
                None => frameworks.push(package),
                Some(earlier) if *earlier == package => {}
                Some(_) => {
                    let error = RequestError::Duplicate(package.framework.title.clone());
                    return Err(InputError::new(FIELD, text, error));
                }
            }
        }
        Ok(Self {
            frameworks,
            toolkit: query.parse_value("toolkit")?,
            with_cudnn: query.is_enabled("with-cudnn"),
            installer: query.parse_value("installer")?.unwrap_or_default(),
            no_gpu_here: query.is_enabled("no-gpu-here"),
        })
    }

    pub fn allows_cuda(&self, cuda: CudaVersion) -> bool {
        self.toolkit.is_none_or(|pin| pin.allows(cuda))
    }

    /// Returns this request for `frameworks` instead of its own.
    pub fn with_frameworks(&self, frameworks: &[&PackageRequest]) -> Self {
        Self { frameworks: frameworks.iter().copied().cloned().collect(), ..self.clone() }
    }

    /// Returns the requested frameworks, followed by those that they run on.
    pub fn list_with_bases(&self, catalog: &Catalog) -> Vec<PackageRequest> {
        let mut packages = self.frameworks.clone();
        for base in self.frameworks.iter().filter_map(|it| catalog.find_base(&it.framework)) {
            if packages.iter().all(|package| package.framework != *base) {
                packages.push(PackageRequest::any(base));
            }
        }
        packages
    }
}
