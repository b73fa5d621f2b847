//! Incremental backups of a world, or of a server's whole data folder.
//!
//! One folder holds many backups. Each is a manifest, which names a copy of every file, kept under its
//! hash. What has not changed is shared with earlier backups, and never with the original. The
//! manifest is written last, so a backup that was interrupted does not exist.

mod create;
mod manifest;
mod restore;
mod retention;

use std::{
    collections::{BTreeMap, BTreeSet},
    fs::{self, File},
    path::{Path, PathBuf},
    time::{Duration, SystemTime, UNIX_EPOCH},
};

use rocksdb::{
    Env,
    backup::{BackupEngine, BackupEngineOptions},
};

use self::manifest::{Manifest, ROOT};
pub use self::retention::{Retention, Thinned};
use crate::{
    DataFolder, StoreError,
    database::error,
    files::{
        folder::{self, Lock, io_error},
        layout::{self, BACKUPS_LOCK_FILE, MANIFESTS_DIR, NEWEST_FILE},
    },
};

const FILES_DIR: &str = "files";
const DATABASES_DIR: &str = "databases";

/// A folder of backups, which is locked against changes by others until this value is dropped.
pub struct Backups {
    dir: PathBuf,
    _lock: File,
}

/// What to back up.
#[derive(Clone, Copy)]
pub struct BackupSource<'a> {
    /// The data folder, with the world that it lies beside, if any.
    pub data: &'a DataFolder,
    /// The server's worlds. Any that lie outside the data folder are restored as `elsewhere/NAME`.
    pub worlds: &'a [PathBuf],
    /// The errors that would keep a server from starting on the data folder, apart from those in
    /// its databases.
    pub errors: &'a [String],
    /// Paths in the data folder, each with what is copied in its place, if anything is.
    pub substitutes: &'a [(String, Option<PathBuf>)],
    pub now: SystemTime,
}

impl<'a> BackupSource<'a> {
    /// A source with the present time, and no world outside the data folder.
    pub fn new(data: &'a DataFolder) -> Self {
        Self { data, worlds: &[], errors: &[], substitutes: &[], now: SystemTime::now() }
    }
}

/// One backup.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Backup {
    /// Backups are numbered from 1, in the order in which they were made.
    pub id: u32,
    pub made_at: SystemTime,
    pub source: PathBuf,
    /// The worlds and accounts of which the backup has a complete copy, relative to the source,
    /// which is itself `.`.
    pub parts: Vec<String>,
    /// What the backup lacks, or has only in a damaged state. A backup with any such error does not
    /// count as a success.
    pub errors: Vec<String>,
    /// The backup's size once restored.
    pub bytes: u64,
    /// How many of those bytes no earlier backup had.
    pub new_bytes: u64,
}

/// What a restore has done.
#[derive(Debug)]
pub struct Restored {
    pub backup: Backup,
    /// Newer backups that were skipped because they have errors.
    pub skipped: Vec<u32>,
    /// The paths that were not restored, because the data folder beside the target had them
    /// already.
    pub left_alone: Vec<PathBuf>,
    /// Where the server's own files have gone, if the target is a world that has them beside it.
    pub data: Option<DataFolder>,
}

impl Backups {
    /// Opens a folder for making backups. It must be missing, empty, or a folder of backups. A new
    /// one can be read only by its owner, since it will hold the server's key and its accounts.
    pub fn open(dir: &Path) -> Result<Self, StoreError> {
        if !Self::is_at(dir) {
            if fs::read_dir(dir).is_ok_and(|mut entries| entries.next().is_some()) {
                return Err(backup_error(
                    dir,
                    "it holds other things than backups; name a new folder",
                ));
            }
            folder::create_private(dir).map_err(|error| match error {
                StoreError::Io { cause, .. }
                    if cause.kind() == std::io::ErrorKind::PermissionDenied && dir.is_dir() =>
                {
                    backup_error(dir, "another user owns it; name a new folder inside it")
                }
                error => error,
            })?;
        }
        let backups = Self::lock(dir, Lock::Exclusive)?;
        for name in [MANIFESTS_DIR, FILES_DIR] {
            folder::create(&dir.join(name))?;
        }
        Ok(backups)
    }

    /// Opens a folder of backups for listing, verifying and restoring.
    pub fn open_to_read(dir: &Path) -> Result<Self, StoreError> {
        match Self::is_at(dir) {
            true => Self::lock(dir, Lock::Shared),
            false => Err(backup_error(dir, "it is not a folder of backups")),
        }
    }

    pub fn is_at(dir: &Path) -> bool {
        layout::is_backups_dir(dir)
    }

    /// Makes a backup. Worlds and accounts that this process has open are copied as of their last
    /// write, while writing goes on; any that another process has open are refused. Each is then
    /// read back from its copy.
    pub fn create(&self, source: &BackupSource) -> Result<Backup, StoreError> {
        let (ids, mut is_all_readable) = (self.ids()?, true);
        for &id in &ids {
            match Manifest::read(&self.manifest_path(id)) {
                Err(cause) if cause.needs_newer_loam() => return Err(cause),
                read => is_all_readable &= read.is_ok(),
            }
        }
        let id = ids.last().copied().max(self.newest()).map_or(1, |id| id + 1);
        let made = create::copy_source(self, source).and_then(|manifest| {
            manifest.write(&self.manifest_path(id))?;
            folder::replace(&self.dir.join(NEWEST_FILE), format!("{id} {id}\n"))?;
            Ok(manifest.describe(id))
        });
        // A failed backup, perhaps for lack of disk space, must give back the space that it has
        // taken.
        if made.is_err() && is_all_readable {
            _ = self.delete_unreferenced();
        }
        made
    }

    /// The backups, oldest first. One whose manifest cannot be read is left out, with a warning.
    pub fn list(&self) -> Vec<Backup> {
        let describe = |id| {
            let manifest = Manifest::read(&self.manifest_path(id));
            let warn = |cause: &_| tracing::warn!("backup {id} cannot be used: {cause}");
            Some(manifest.inspect_err(warn).ok()?.describe(id))
        };
        let ids =
            self.ids().inspect_err(|cause| tracing::warn!("the backups cannot be listed: {cause}"));
        ids.unwrap_or_default().into_iter().filter_map(describe).collect()
    }

    /// Reads every byte of the backup `id`, or else of all. Returns what would keep each from being restored.
    pub fn verify(&self, id: Option<u32>) -> Result<BTreeMap<u32, Vec<StoreError>>, StoreError> {
        let ids = match id {
            Some(id) => BTreeSet::from([self.existing(id)?]),
            None => self.ids()?.into_iter().chain([self.newest_or_error()?]).collect(),
        };
        let mut verified = BTreeSet::new();
        let mut damage_in = |id| {
            let manifest = match Manifest::read(&self.manifest_path(id)) {
                Ok(manifest) => manifest,
                Err(cause) => return vec![cause],
            };
            let mut found = Vec::new();
            for copy in &manifest.files {
                if !verified.contains(&copy.hash) {
                    match self.verify_file(&copy.hash, &copy.path) {
                        Ok(()) => _ = verified.insert(copy.hash.clone()),
                        Err(cause) => found.push(cause),
                    }
                }
            }
            // RocksDB's backup engine reads its copies only to restore them.
            for copy in &manifest.databases {
                let scratch = tempfile::tempdir().map_err(io_error(&std::env::temp_dir()));
                found.extend(
                    scratch
                        .and_then(|it| restore::restore_engine_copy(self, copy, it.path()))
                        .err(),
                );
            }
            found
        };
        Ok(ids.into_iter().map(|id| (id, damage_in(id))).collect())
    }

    /// Restores the backup `id`, or else the newest that has no errors, to `target`, which must be
    /// missing or empty. With `only`, a folder relative to the source, just that folder becomes
    /// `target`. Every byte is checked, and a failure leaves nothing behind.
    pub fn restore(
        &self,
        id: Option<u32>,
        only: Option<&str>,
        target: &Path,
    ) -> Result<Restored, StoreError> {
        let only = only.map(|it| it.trim_start_matches("./").trim_end_matches('/'));
        let only = Path::new(only.filter(|&it| it != ROOT).unwrap_or(""));
        let (id, skipped) = match id {
            Some(id) => (self.existing(id)?, Vec::new()),
            None => self.newest_without_errors(|_| only.to_owned())?,
        };
        let mut manifest = Manifest::read(&self.manifest_path(id))?;
        let left_alone = restore::restore(self, &manifest, only, target)?;
        manifest.errors.retain(|(path, _)| Path::new(path).starts_with(only));
        let data = restore::has_data_beside(&manifest, only).then(|| DataFolder::beside(target));
        Ok(Restored { backup: manifest.describe(id), skipped, left_alone, data })
    }

    /// One player of the world in the folder `world`, as the backup `id` has them, or else the newest sound one.
    /// `identity` is [the world's](crate::Store::identity).
    /// Also returns the backup's number. The world is copied into this folder for as long as that takes.
    pub fn read_player(
        &self,
        id: Option<u32>,
        world: &Path,
        identity: &str,
        name: &loam_protocol::PlayerName,
    ) -> Result<(u32, Option<loam_sim::PlayerRecord>), StoreError> {
        let real = world.canonicalize().map_err(io_error(world))?;
        let part_in = |manifest: &Manifest| manifest.path_of_world(&real, identity);
        let id =
            id.map_or_else(|| Ok(self.newest_without_errors(part_in)?.0), |id| self.existing(id))?;
        let manifest = Manifest::read(&self.manifest_path(id))?;
        let record = restore::with_copy(self, &manifest, &part_in(&manifest), |copy| {
            crate::Store::open_to_read(copy)?.read_player(name)
        })?;
        Ok((id, record))
    }

    /// The newest backup that has the path `only` without errors, and the newer ones that were skipped. If
    /// no backup qualifies, the newest.
    fn newest_without_errors(
        &self,
        only: impl Fn(&Manifest) -> PathBuf,
    ) -> Result<(u32, Vec<u32>), StoreError> {
        let (newest, mut skipped) = (self.newest_or_error()?, Vec::new());
        for id in self.ids()?.into_iter().chain([newest]).collect::<BTreeSet<_>>().into_iter().rev()
        {
            let advice = |cause| {
                backup_error(
                    &self.dir,
                    format!("backup {id} cannot be used ({cause}); choose another with --id"),
                )
            };
            let manifest = Manifest::read(&self.manifest_path(id)).map_err(advice)?;
            let only = only(&manifest);
            let is_inside = |path: &String| Path::new(path).starts_with(&only);
            if manifest.folders.iter().any(|it| is_inside(&it.path))
                && !manifest.errors.iter().any(|it| is_inside(&it.0))
            {
                return Ok((id, skipped));
            }
            skipped.push(id);
        }
        Ok((newest, Vec::new()))
    }

    fn existing(&self, id: u32) -> Result<u32, StoreError> {
        let ids = self.ids()?;
        let listed = || Vec::from_iter(ids.iter().map(u32::to_string)).join(", ");
        match ids.contains(&id) {
            true => Ok(id),
            false if ids.is_empty() => Err(backup_error(&self.dir, "it holds no backup")),
            false => {
                Err(backup_error(&self.dir, format!("it has no backup {id}, only {}", listed())))
            }
        }
    }

    /// The id of the newest backup, even if its manifest is lost.
    fn newest_or_error(&self) -> Result<u32, StoreError> {
        self.ids()?
            .last()
            .copied()
            .max(self.newest())
            .ok_or_else(|| backup_error(&self.dir, "it holds no backup"))
    }

    /// The id in the `newest` file. The file has the number twice, so that damage to it is noticed.
    fn newest(&self) -> Option<u32> {
        let text = fs::read_to_string(self.dir.join(NEWEST_FILE)).ok()?;
        text.trim_end().split_once(' ').filter(|(one, other)| one == other)?.0.parse().ok()
    }

    /// Checks a copy against its hash. `path` names the original, for the error message.
    fn verify_file(&self, hash: &str, path: &str) -> Result<(), StoreError> {
        let copy = self.dir.join(FILES_DIR).join(hash);
        match File::open(&copy).and_then(|mut file| create::digest(&mut file)) {
            Ok((found, _)) if found == hash => Ok(()),
            Ok(_) => Err(backup_error(&copy, format!("this copy of {path} is damaged"))),
            Err(cause) => {
                Err(backup_error(&copy, format!("this copy of {path} cannot be read: {cause}")))
            }
        }
    }

    fn lock(dir: &Path, lock: Lock) -> Result<Self, StoreError> {
        let busy = || backup_error(dir, "another backup or restore is using it");
        Ok(Self {
            dir: dir.to_owned(),
            _lock: lock.take(&dir.join(BACKUPS_LOCK_FILE))?.ok_or_else(busy)?,
        })
    }

    fn manifest_path(&self, id: u32) -> PathBuf {
        self.dir.join(MANIFESTS_DIR).join(format!("{id:06}.toml"))
    }

    fn ids(&self) -> Result<BTreeSet<u32>, StoreError> {
        let names = folder::list(&self.dir.join(MANIFESTS_DIR), |_| true)?;
        Ok(names.iter().filter_map(|name| name.strip_suffix(".toml")?.parse().ok()).collect())
    }

    fn manifests(&self) -> Result<Vec<(u32, Manifest)>, StoreError> {
        // A lost folder of manifests must not pass for an empty one, or every copy would be deleted.
        let dir = self.dir.join(MANIFESTS_DIR);
        fs::read_dir(&dir).map_err(io_error(&dir))?;
        let read = |id| Ok((id, Manifest::read(&self.manifest_path(id))?));
        self.ids()?.into_iter().map(read).collect()
    }

    fn engine_dir(&self, part: &str) -> PathBuf {
        self.dir.join(DATABASES_DIR).join(&blake3::hash(part.as_bytes()).to_hex()[..16])
    }
}

impl Manifest {
    fn describe(&self, id: u32) -> Backup {
        let sizes =
            self.files.iter().map(|it| it.bytes).chain(self.databases.iter().map(|it| it.bytes));
        Backup {
            id,
            made_at: UNIX_EPOCH + Duration::from_secs(self.made_at_s.into()),
            source: self.source.clone().into(),
            parts: self.part_paths().cloned().collect(),
            errors: self.errors.iter().map(|(path, cause)| format!("{path}: {cause}")).collect(),
            bytes: sizes.fold(0, u64::saturating_add),
            new_bytes: self.new_bytes,
        }
    }
}

fn open_engine(dir: &Path) -> Result<BackupEngine, StoreError> {
    let open = || BackupEngine::open(&BackupEngineOptions::new(dir)?, &Env::new()?);
    open().map_err(|cause| error(dir, cause))
}

fn backup_error(path: &Path, cause: impl ToString) -> StoreError {
    StoreError::Backup { path: path.to_owned(), cause: cause.to_string() }
}
