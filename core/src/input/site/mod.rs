//! Site profiles: what a cluster's administrator knows and a probe cannot detect.

mod format;
mod name;
mod read;

pub use format::{Compiler, CompilerKind, Engine, Partition, Profile, Rule};
pub use name::Name;
pub use read::{MAX_PROFILE_SIZE, read_file};

use super::{MAX_GPUS, Machine, Query, SiteConstraints};
use crate::{
    catalog::{Catalog, DataError, ResolvedGpu},
    types::{ComputeCapability, InputError, ProfileError, SiteRule, text::excerpt},
};

/// The flag and URL parameter that holds a bundled profile's id, or a whole profile's text.
pub const FIELD: &str = "site-profile";
pub const PARTITION: &str = "partition";

/// Returns the text of a bundled profile, by an id such as `jean-zay` or `Jean Zay`.
pub fn find_bundled<'a>(catalog: &'a Catalog, id: &str) -> Option<&'a str> {
    let id = id.trim().replace([' ', '_'], "-");
    let mut profiles = catalog.site_profiles().iter();
    profiles.find(|(known, _)| known.eq_ignore_ascii_case(&id)).map(|(_, text)| text.as_str())
}

/// Replaces the machine of `query` with that of its partition. An invalid profile changes nothing.
pub fn replace_machine(catalog: &Catalog, query: &mut Query) {
    let mut replaced = query.clone();
    Machine::FIELDS.iter().for_each(|name| replaced.remove(name));
    if let Ok(site) = Site::from_query(catalog, &replaced) {
        site.inspect(|site| site.fill_missing_fields(&mut replaced));
        *query = replaced;
    }
}

/// A profile, and the partitions of it that a question is about.
#[derive(Clone, Debug, PartialEq)]
pub struct Site {
    pub profile: Profile,
    /// The named one, else those with a GPU that was given, else the first.
    pub partitions: Vec<Partition>,
}

impl Site {
    pub fn from_query(catalog: &Catalog, query: &Query) -> Result<Option<Self>, InputError> {
        let Some(value) = query.get(FIELD) else { return Ok(None) };
        let profile = load_profile(catalog, value)?;
        let given = list_capabilities(catalog, query.all("gpu"));
        let has_given_gpu = |partition: &&Partition| {
            let own = list_capabilities(catalog, partition.gpus.iter().map(String::as_str));
            own.iter().any(|gpu| given.contains(gpu))
        };
        let partitions = match query.get(PARTITION) {
            Some(name) => vec![find_partition(&profile, name)?.clone()],
            None if given.is_empty() => profile.partitions[..1].to_vec(),
            None => profile.partitions.iter().filter(has_given_gpu).cloned().collect(),
        };
        Ok(Some(Self { profile, partitions }))
    }

    /// Adds the machine fields that the partitions have and `query` lacks.
    pub fn fill_missing_fields(&self, query: &mut Query) {
        let partitions = || self.partitions.iter();
        if query.get("gpu").is_none() {
            query.set_all("gpu", partitions().flat_map(|partition| &partition.gpus));
        }
        if query.get("platform").is_none() {
            query.set_all("platform", partitions().find_map(|partition| partition.platform));
        }
        // The oldest version applies to all partitions, unless one is unknown.
        if query.get("glibc").is_none() {
            query.set_all("glibc", partitions().map(|partition| partition.glibc).min().flatten());
        }
        if query.get("driver").is_none() && query.get("driver-cuda").is_none() {
            query.set_all("driver", partitions().map(|partition| partition.driver).min().flatten());
        }
    }

    /// Returns the rules that apply to these partitions.
    pub fn to_constraints(&self) -> SiteConstraints {
        let name = self.profile.name.to_string();
        let is_selected = |name: &Name| self.partitions.iter().any(|it| it.name == *name);
        let convert_rule = |rule: &Rule| SiteRule {
            site_name: name.clone(),
            partition: rule.partition.as_ref().map(ToString::to_string),
            oldest_cuda: rule.oldest_cuda,
            newest_cuda: rule.newest_cuda,
            reason: rule.reason.to_string(),
        };
        let rules =
            self.profile.rules.iter().filter(|it| it.partition.as_ref().is_none_or(is_selected));
        SiteConstraints {
            partitions: self
                .partitions
                .iter()
                .map(|partition| partition.name.to_string())
                .collect(),
            rules: rules.map(convert_rule).collect(),
            name,
        }
    }
}

fn load_profile(catalog: &Catalog, id_or_text: &str) -> Result<Profile, InputError> {
    match find_bundled(catalog, id_or_text) {
        Some(text) => Profile::parse(catalog, text),
        None if id_or_text.contains(['=', '\n', '{']) => Profile::parse(catalog, id_or_text),
        None => {
            let error =
                InputError::new(FIELD, id_or_text, ProfileError::UnknownId(excerpt(id_or_text)));
            Err(error.with_choices(catalog.site_profiles().iter().map(|(id, _)| id)))
        }
    }
}

fn find_partition<'a>(profile: &'a Profile, name: &str) -> Result<&'a Partition, InputError> {
    let partitions = || profile.partitions.iter();
    let find_any_case = || partitions().find(|it| it.name.as_str().eq_ignore_ascii_case(name));
    partitions().find(|it| it.name.as_str() == name).or_else(find_any_case).ok_or_else(|| {
        let error = ProfileError::UnknownPartition {
            site_name: profile.name.to_string(),
            partition: excerpt(name),
        };
        InputError::new(PARTITION, name, error).with_choices(partitions().map(|it| &it.name))
    })
}

/// Skips a name that does not resolve, which `Machine::from_query` reports.
fn list_capabilities<'a>(
    catalog: &Catalog,
    names: impl Iterator<Item = &'a str>,
) -> Vec<ComputeCapability> {
    let find_capability = |name| match catalog.resolve_gpu(name) {
        Ok(ResolvedGpu::Nvidia(gpu)) => Some(gpu.capability),
        _ => None,
    };
    names.take(MAX_GPUS).filter_map(find_capability).collect()
}

pub fn validate_bundled_profiles(catalog: &Catalog) -> Vec<DataError> {
    let validate = |(id, text): &(String, String)| {
        let message = match Profile::parse(catalog, text) {
            Ok(profile) if profile.source.is_some() => return None,
            Ok(_) => "a bundled profile must name its source".into(),
            Err(error) => error.message(),
        };
        Some(DataError { path: format!("sites/{id}.toml"), line: 1, message })
    };
    catalog.site_profiles().iter().filter_map(validate).collect()
}
