//! Temporary directories for downloads. Creating one removes those left by terminated processes.

use std::{
    fs::{self, File},
    path::{Path, PathBuf},
};

use anyhow::Result;
use tempfile::TempDir;

const LOCK_FILE: &str = "lock";
const CONTENT_DIRECTORY: &str = "files";

pub struct DownloadDirectory {
    /// The operating system releases it when the process exits.
    _lock: File,
    directory: TempDir,
}

impl DownloadDirectory {
    pub fn new(parent: &Path) -> Result<Self> {
        fs::create_dir_all(parent)?;
        // Without this lock, the loop could remove a directory that another process has not locked yet.
        let parent_lock = File::create(parent.join(LOCK_FILE))?;
        parent_lock.lock()?;
        for entry in fs::read_dir(parent)? {
            let directory = entry?.path();
            if File::open(directory.join(LOCK_FILE)).is_ok_and(|lock| lock.try_lock().is_ok()) {
                // Its owner may be removing it too.
                fs::remove_dir_all(directory).ok();
            }
        }
        let directory = tempfile::tempdir_in(parent)?;
        let lock = File::create(directory.path().join(LOCK_FILE))?;
        lock.lock()?;
        fs::create_dir(directory.path().join(CONTENT_DIRECTORY))?;
        Ok(Self { _lock: lock, directory })
    }

    /// An initially empty directory.
    pub fn path(&self) -> PathBuf {
        self.directory.path().join(CONTENT_DIRECTORY)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_unlocked_directories_are_removed() {
        let parent = tempfile::tempdir().unwrap();
        let stale = parent.path().join("stale");
        fs::create_dir(&stale).unwrap();
        File::create(stale.join(LOCK_FILE)).unwrap();
        let in_use = DownloadDirectory::new(parent.path()).unwrap();
        DownloadDirectory::new(parent.path()).unwrap();
        assert!(!stale.exists() && in_use.directory.path().exists());
    }
}
