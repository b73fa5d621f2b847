//! Worlds that are copied for each match, and kept open for the next.

use std::{
    collections::VecDeque,
    ffi::OsString,
    fs,
    path::{Path, PathBuf},
    sync::{Arc, Mutex, PoisonError},
    time::SystemTime,
};

use crate::{Store, StoreError, WorldConfig, files::layout::DATABASE_DIR};

/// The most templates that stay open. Past this, the least recently used one is closed.
const CACHED_TEMPLATES_MAX: usize = 4;

#[derive(Default)]
pub struct Templates(Mutex<VecDeque<(Fingerprint, Arc<Store>)>>);

/// A fingerprint of a template's files, which differs once the world has been changed or replaced.
#[derive(PartialEq)]
struct Fingerprint {
    dir: PathBuf,
    config: Option<WorldConfig>,
    files: Vec<(OsString, u64, Option<SystemTime>)>,
}

impl Templates {
    /// Makes a throwaway world that starts as the one in `dir` was last saved, without its players.
    /// The cost does not depend on the size of that world, which is read only where it is needed.
    pub fn copy(&self, dir: &Path) -> Result<Store, StoreError> {
        let fingerprint = Fingerprint::of(dir)?;
        let mut cached = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let found =
            cached.iter().position(|(it, _)| it.dir == dir).and_then(|at| cached.remove(at));
        let base = match found.filter(|(it, _)| *it == fingerprint) {
            Some((_, base)) => base,
            None => Arc::new(Store::open_to_read(dir)?),
        };
        cached.push_front((fingerprint, Arc::clone(&base)));
        cached.truncate(CACHED_TEMPLATES_MAX);
        Store::over(base)
    }
}

impl Fingerprint {
    fn of(dir: &Path) -> Result<Self, StoreError> {
        let describe = |file: fs::DirEntry| {
            let metadata = file.metadata().ok()?;
            Some((file.file_name(), metadata.len(), metadata.modified().ok()))
        };
        let listing = fs::read_dir(dir.join(DATABASE_DIR)).into_iter().flatten().flatten();
        let mut files: Vec<_> = listing.filter_map(describe).collect();
        files.sort();
        Ok(Self { dir: dir.to_owned(), config: WorldConfig::read(dir)?, files })
    }
}
