//! micromamba's solves and searches. Responses are cached, so that an interrupted refresh resumes.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    fs,
    path::PathBuf,
    rc::Rc,
    time::Duration,
};

use anyhow::Result;
use cudafit_core::types::{CudaVersion, GlibcVersion, Platform};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::package::{Package, Spec};
use crate::{solvers::conda, support::get_cache_directory};

const MAX_RESPONSE_AGE: Duration = Duration::from_hours(12);

/// Packages by name.
pub type PackageSet = BTreeMap<String, Rc<Package>>;

/// A package as micromamba prints it.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct IndexRecord {
    pub name: String,
    pub version: String,
    pub build: String,
    pub build_number: u64,
    pub size: u64,
    pub subdir: String,
    pub timestamp: u64,
    pub track_features: String,
    pub depends: Vec<String>,
    pub constrains: Vec<String>,
}

pub struct Index {
    /// If true, a cached response is used whatever its age.
    pub accepts_old_responses: bool,
    cache_directory: PathBuf,
    /// The builds of each name, in order of preference.
    builds: BTreeMap<Platform, HashMap<String, Vec<Rc<Package>>>>,
    specs: HashMap<String, Rc<Spec>>,
}

impl Index {
    pub fn new(cache_directory: PathBuf) -> Self {
        let (builds, specs) = Default::default();
        Self { accepts_old_responses: false, cache_directory, builds, specs }
    }

    pub fn open() -> Result<Self> {
        let directory = get_cache_directory()?.join("conda-responses");
        fs::create_dir_all(&directory)?;
        Ok(Self::new(directory))
    }

    fn get_cache_path(&self, key: &str) -> PathBuf {
        let hash: String = Sha256::digest(key).iter().map(|byte| format!("{byte:02x}")).collect();
        self.cache_directory.join(hash + ".json")
    }

    fn read_response(&self, key: &str) -> Option<Vec<u8>> {
        let path = self.get_cache_path(key);
        let age = fs::metadata(&path).ok()?.modified().ok()?.elapsed().unwrap_or_default();
        fs::read(path).ok().filter(|_| self.accepts_old_responses || age < MAX_RESPONSE_AGE)
    }

    fn write_response(&self, key: &str, response: &[u8]) -> Result<()> {
        let path = self.get_cache_path(key);
        let temporary_path = path.with_extension("partial");
        fs::write(&temporary_path, response)?;
        Ok(fs::rename(temporary_path, path)?)
    }

    /// Returns `None` if `specs` conflict on a machine whose driver supports up to `cuda`.
    pub fn solve_specs(
        &mut self,
        specs: &[String],
        platform: Platform,
        glibc: GlibcVersion,
        cuda: CudaVersion,
    ) -> Result<Option<PackageSet>> {
        let key = format!("solve {platform} {glibc} {cuda} {}", specs.join(" "));
        let response = match self.read_response(&key) {
            Some(response) => response,
            None => {
                eprintln!("Solving {} for {platform}", specs.join(" "));
                let response = conda::run_dry_run(specs, platform, glibc, cuda)?;
                self.write_response(&key, &response)?;
                response
            }
        };
        let Ok(records) = conda::parse_records::<IndexRecord>(&response)? else { return Ok(None) };
        let convert = |it: IndexRecord| Ok((it.name.clone(), self.convert_record(it)?));
        records.into_iter().map(convert).collect::<Result<_>>().map(Some)
    }

    /// Searches once for all of `names` that were not searched for yet.
    pub fn load_names<'a>(
        &mut self,
        platform: Platform,
        names: impl IntoIterator<Item = &'a str>,
    ) -> Result<()> {
        let loaded = self.builds.entry(platform).or_default();
        let names: BTreeSet<_> = names.into_iter().filter(|it| !loaded.contains_key(*it)).collect();
        let format_key = |name: &str| format!("search {platform} {name}");
        let mut uncached_names = Vec::new();
        for name in names {
            match self.read_response(&format_key(name)) {
                Some(json) => self.add_builds(platform, name, serde_json::from_slice(&json)?),
                None => uncached_names.push(name),
            }
        }
        if !uncached_names.is_empty() {
            eprintln!("Searching for {} on {platform}", uncached_names.join(" "));
            let mut records: Vec<IndexRecord> = conda::search_all(&uncached_names, platform)?;
            for name in uncached_names {
                let builds: Vec<_> = records.extract_if(.., |it| it.name == name).collect();
                self.write_response(&format_key(name), &serde_json::to_vec(&builds)?)?;
                self.add_builds(platform, name, builds);
            }
        }
        Ok(())
    }

    pub fn add_builds(&mut self, platform: Platform, name: &str, records: Vec<IndexRecord>) {
        // A build whose version or specs do not parse cannot be stored.
        let mut builds: Vec<_> =
            records.into_iter().filter_map(|it| self.convert_record(it).ok()).collect();
        builds.retain(|it| it.is_for(platform) && it.glibc <= Some(conda::USUAL_GLIBC));
        builds.sort_by_cached_key(|build| build.get_preference_key());
        self.builds.entry(platform).or_default().insert(name.into(), builds);
    }

    /// Returns the builds of `name` that `platform` can install, in order of preference.
    pub fn list_builds(&mut self, platform: Platform, name: &str) -> Result<&[Rc<Package>]> {
        self.load_names(platform, [name])?;
        Ok(&self.builds[&platform][name])
    }

    /// Whether each of `specs` matches a build, whatever that build's dependencies are.
    pub fn has_matches(&mut self, platform: Platform, specs: &[Rc<Spec>]) -> Result<bool> {
        for spec in specs {
            if !self.list_builds(platform, &spec.name)?.iter().any(|build| spec.allows(build)) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn parse_specs(&mut self, texts: Vec<String>) -> Result<Vec<Rc<Spec>>> {
        let parse_spec = |text: String| {
            if !self.specs.contains_key(&text) {
                self.specs.insert(text.clone(), Spec::parse(&text)?);
            }
            Ok(Rc::clone(&self.specs[&text]))
        };
        texts.into_iter().map(parse_spec).collect()
    }

    /// Turns the virtual packages of `record` into its platforms and its glibc.
    fn convert_record(&mut self, record: IndexRecord) -> Result<Rc<Package>> {
        let specs = self.parse_specs(record.depends)?.into_iter();
        let (virtuals, depends): (Vec<_>, Vec<_>) = specs.partition(|it| it.name.starts_with("__"));
        let mut constrains = self.parse_specs(record.constrains)?;
        constrains.retain(|spec| !spec.name.starts_with("__"));
        let requires = |names: &[&str]| virtuals.iter().any(|it| names.contains(&&*it.name));
        let is_noarch = record.subdir == "noarch";
        let platforms = match () {
            () if !is_noarch => vec![record.subdir.parse()?],
            () if requires(&["__win"]) => vec![Platform::Win64],
            () if requires(&["__osx"]) => vec![Platform::MacOs],
            () if requires(&["__glibc", "__linux", "__unix"]) => {
                vec![Platform::Linux64, Platform::LinuxAarch64]
            }
            () => Vec::new(),
        };
        let glibc_specs = virtuals.iter().filter(|spec| spec.name == "__glibc");
        let glibc_bounds = glibc_specs.flat_map(|spec| spec.list_lower_bounds());
        Ok(Rc::new(Package {
            name: record.name,
            version: record.version.parse()?,
            version_text: record.version,
            build: record.build,
            size: record.size,
            is_python_specific: !is_noarch && depends.iter().any(|spec| spec.name == "python"),
            depends,
            constrains,
            platforms,
            glibc: glibc_bounds.filter_map(|version| version.parse().ok()).max(),
            has_track_features: !record.track_features.is_empty(),
            build_number: record.build_number,
            timestamp: record.timestamp,
            estimate_source: None,
        }))
    }
}
