//! Runs uv in parallel. Results are cached for the day, so that an interrupted refresh resumes.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::PathBuf,
    time::Instant,
};

use anyhow::{Context, Result};
use indicatif::ProgressBar;
use rayon::prelude::*;
use serde::{Serialize, de::DeserializeOwned};
use sha2::{Digest, Sha256};

use super::{
    environments::OLDEST_PYTHON,
    metadata::{Origin, read_metadata},
    questions::Question,
    rows::Release,
};
use crate::{
    solvers::uv::{self, Wheel},
    support::get_current_date,
};

/// A name and a version.
pub type Pin = (String, String);
/// A solution, or uv's description of the conflict.
type Outcome = Result<Vec<Pin>, String>;

pub struct Solver {
    cache_directory: PathBuf,
    /// No solve starts after it.
    deadline: Option<Instant>,
}

impl Solver {
    pub fn new(deadline: Option<Instant>) -> Result<Self> {
        let cache_directory = uv::get_uv_cache_directory()?.join("solves").join(get_current_date());
        fs::create_dir_all(&cache_directory)?;
        Ok(Self { cache_directory, deadline })
    }

    fn get_cache_path(&self, key: &str) -> PathBuf {
        let digest: String = Sha256::digest(key).iter().map(|it| format!("{it:02x}")).collect();
        self.cache_directory.join(digest)
    }

    fn read_cache<T: DeserializeOwned>(&self, key: &str) -> Option<T> {
        serde_json::from_slice(&fs::read(self.get_cache_path(key)).ok()?).ok()
    }

    fn write_cache(&self, key: &str, value: &impl Serialize) -> Result<()> {
        Ok(fs::write(self.get_cache_path(key), serde_json::to_vec(value)?)?)
    }

    /// Returns `None` if `question` is not cached and the deadline has passed.
    fn solve(&self, question: &Question) -> Result<Option<Outcome>> {
        let key = question.to_key();
        let cached = self.read_cache(&key);
        if cached.is_some() || self.deadline.is_some_and(|deadline| Instant::now() > deadline) {
            return Ok(cached);
        }
        let outcome: Outcome = (uv::solve(&question.specs, &[], question.host)
            .context(key.clone())?)
        .map(|solution| solution.into_values().map(|it| (it.name, it.version)).collect());
        self.write_cache(&key, &outcome)?;
        Ok(Some(outcome))
    }

    /// Returns every release that is in the solution of one of `questions`.
    pub fn select_releases(&self, questions: &[Question]) -> Result<BTreeSet<Pin>> {
        let progress = ProgressBar::new(questions.len() as u64);
        // Unlike `par_iter`, this starts the questions in their order.
        let outcomes: Vec<_> = (progress.wrap_iter(questions.iter()).par_bridge())
            .map(|question| Ok((question, self.solve(question)?)))
            .collect::<Result<_>>()?;
        progress.finish_and_clear();
        let (mut pins, mut conflict_count, mut skipped_count) = (BTreeSet::new(), 0, 0);
        for (question, outcome) in outcomes {
            match outcome {
                Some(Ok(solution)) => pins.extend(solution),
                Some(Err(_)) => {
                    println!("no solution with wheels: {}", question.to_key());
                    conflict_count += 1;
                }
                None => skipped_count += 1,
            }
        }
        let solved_count = questions.len() - conflict_count - skipped_count;
        println!(
            "{solved_count} solved, {conflict_count} without a solution, {skipped_count} skipped"
        );
        Ok(pins)
    }

    /// Returns the metadata and the wheels of each of `pins`.
    pub fn describe_releases(&self, pins: &BTreeSet<Pin>) -> Result<Vec<Release>> {
        let format_pin = |name: &str, version: &str| format!("{name}=={version}");
        let mut releases = Vec::new();
        // One run of uv takes one Python version, and one version of each name.
        let mut batches = BTreeMap::<_, BTreeMap<&str, String>>::new();
        let mut version_counts = BTreeMap::<_, usize>::new();
        for (name, version) in pins {
            let metadata = read_metadata(Origin::Pypi, name, version)?;
            let pin = format_pin(name, version);
            if !self.get_cache_path(&pin).exists() {
                let python =
                    metadata.iter().map(|it| it.oldest_python).fold(OLDEST_PYTHON, Ord::max);
                let count = version_counts.entry((python, name)).or_default();
                batches.entry((python, *count)).or_default().insert(name, pin);
                *count += 1;
            }
            let (name, version) = (name.clone(), version.clone());
            releases.push(Release { name, version, metadata, wheels: Vec::new() });
        }
        batches.par_iter().try_for_each(|((python, _), batch)| {
            let listing = uv::list_wheels(&Vec::from_iter(batch.values().cloned()), &[], *python)?;
            listing.iter().try_for_each(|(name, wheels)| self.write_cache(&batch[&**name], wheels))
        })?;
        for release in &mut releases {
            let pin = format_pin(&release.name, &release.version);
            let wheels: Option<Vec<Wheel>> = self.read_cache(&pin);
            release.wheels = wheels.with_context(|| format!("uv listed no wheels of {pin}"))?;
        }
        Ok(releases)
    }
}
