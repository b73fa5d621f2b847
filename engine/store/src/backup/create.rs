//! Makes a backup: walks the source, and copies the files that earlier backups lack.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs::{self, File},
    io::{self, Seek},
    path::{Path, PathBuf},
};

use tempfile::{NamedTempFile, TempDir};
use walkdir::WalkDir;

use super::{
    BackupSource, Backups, FILES_DIR, backup_error,
    manifest::{FileCopy, Folder, Manifest, Part, ROOT, join},
};
use crate::{
    Check, DataFolder, Store, StoreError,
    check::DatabaseKind,
    database::{FolderGuard, finish_interrupted_repair, is_manifest, write_count::LAST_WRITE_FILE},
    files::{
        folder::{self, Lock, io_error},
        layout::{DATABASE_DIR, IMPORTING_PREFIX, REPAIRING_PREFIX, RESTORE_PREFIXES},
    },
};

/// The folder in a server's data folder that belongs to the running process.
const CONTROL_DIR: &str = "control";

struct Copier<'a> {
    backups: &'a Backups,
    substitutes: &'a [(String, Option<PathBuf>)],
    manifest: Manifest,
    /// The ancestors of the folder that is being copied, so that a symbolic link cannot cause a
    /// loop.
    ancestors: Vec<PathBuf>,
    /// Every folder that has been copied, by its canonical path.
    visited: BTreeSet<PathBuf>,
}

pub(super) fn copy_source(
    backups: &Backups,
    source: &BackupSource,
) -> Result<Manifest, StoreError> {
    let beside = source.data.world().map(|_| source.data.path()).filter(|it| it.is_dir());
    let root = source.data.world().unwrap_or(source.data.path());
    let root = root.canonicalize().map_err(io_error(root))?;
    if Backups::is_at(&root) {
        return Err(backup_error(&root, "it is itself a folder of backups"));
    }
    let manifest = Manifest::new(&root, source.now);
    let mut copier = Copier {
        backups,
        substitutes: source.substitutes,
        manifest,
        ancestors: Vec::new(),
        visited: BTreeSet::new(),
    };
    copier.add_folder(&root, ROOT)?;
    if let Some(data) = beside {
        copier.add_data_folder(data, &root)?;
    }
    for dir in source.worlds {
        let name = dir.file_name().unwrap_or_default().to_string_lossy();
        let mut path = format!("elsewhere/{name}");
        while copier.manifest.folders.iter().any(|it| it.path == path) {
            path.push('_');
        }
        if dir.canonicalize().is_ok_and(|real| copier.visited.contains(&real)) {
            continue;
        }
        // The server's own worlds and accounts must not go without a backup for that.
        if Store::is_in_use(dir) && FolderGuard::wait_for(dir)?.open.is_none() {
            copier.record_error(&path, StoreError::InUse(dir.clone()));
        } else {
            copier.add_folder(dir, &path)?;
        }
    }
    for error in source.errors {
        copier.record_error(ROOT, error);
    }
    folder::sync(&backups.dir.join(FILES_DIR))?;
    Ok(copier.manifest)
}

fn holds_only_backups(path: &Path) -> bool {
    let walk = WalkDir::new(path).into_iter().filter_entry(|it| !Backups::is_at(it.path()));
    walk.flatten().all(|it| it.path().is_dir())
}

impl Copier<'_> {
    /// Adds the data folder's entries among the world's, which is where Loam 0.1 had them.
    fn add_data_folder(&mut self, data: &Path, world: &Path) -> Result<(), StoreError> {
        for name in self.entries(data, ROOT) {
            if world.join(&name).symlink_metadata().is_err() {
                self.add_entry(&data.join(&name), &name)?;
                self.manifest.beside.push(name);
            } else if !holds_only_backups(&data.join(&name)) {
                self.record_error(
                    &name,
                    "both the world and its data folder have one; only the world's is copied",
                );
            }
        }
        Ok(())
    }

    fn add_entry(&mut self, from: &Path, path: &str) -> Result<(), StoreError> {
        match fs::metadata(from) {
            Ok(metadata) if metadata.is_dir() => self.add_folder(from, path)?,
            Ok(metadata) if metadata.is_file() => self.add_file(from, path)?,
            // Ignore special files such as sockets, and a temporary file that has gone since the
            // folder was listed.
            Ok(_) => {}
            Err(_) if from.symlink_metadata().is_err() => {}
            Err(cause) => {
                self.record_error(path, format!("it is a link that leads nowhere: {cause}"))
            }
        }
        Ok(())
    }

    fn add_folder(&mut self, dir: &Path, path: &str) -> Result<(), StoreError> {
        let (dir, metadata) =
            match dir.canonicalize().and_then(|real| Ok((fs::metadata(&real)?, real))) {
                Ok((metadata, real)) => (real, metadata),
                Err(cause) => {
                    self.record_error(path, format!("{}: {cause}", dir.display()));
                    return Ok(());
                }
            };
        let is_left_out = path == CONTROL_DIR || DataFolder::is_set_aside(path);
        if is_left_out || Backups::is_at(&dir) || self.ancestors.contains(&dir) {
            return Ok(());
        }
        self.manifest.folders.push(Folder { path: path.to_owned(), mode: folder::mode(&metadata) });
        self.visited.insert(dir.clone());
        let kind = DatabaseKind::at(&dir);
        // A folder that cannot be listed does not end the backup: `entries` records that error.
        if let Some(kind) = kind
            && fs::read_dir(&dir).is_ok()
        {
            finish_interrupted_repair(&dir, kind.lock_file())?;
        }
        self.ancestors.push(dir.clone());
        let first_file = self.manifest.files.len();
        // The database comes last: a world's lock may say that it has a map only if that is copied too.
        let names =
            self.entries(&dir, path).into_iter().filter(|it| kind.is_none() || it != DATABASE_DIR);
        let mut entries =
            BTreeMap::from_iter(names.map(|it| (join(path, &it), Some(dir.join(it)))));
        let is_here = |inner: &str| inner.rsplit_once('/').map_or(ROOT, |it| it.0) == path;
        entries.extend(self.substitutes.iter().filter(|it| is_here(&it.0)).cloned());
        for (path, from) in entries {
            from.map(|from| self.add_entry(&from, &path)).transpose()?;
        }
        self.ancestors.pop();
        if let Some(kind) = kind {
            self.add_database(&dir, path, kind)?;
            self.verify_database(&dir, path, first_file)?;
        }
        Ok(())
    }

    /// The names in a folder, sorted, without the scratch folders of a repair, a restore or an
    /// import.
    fn entries(&mut self, dir: &Path, path: &str) -> Vec<String> {
        let listed: io::Result<Vec<_>> = fs::read_dir(dir).and_then(Iterator::collect);
        let mut found = Vec::new();
        for entry in listed.inspect_err(|cause| self.record_error(path, cause)).unwrap_or_default()
        {
            match entry.file_name().into_string() {
                Ok(name) => found.push(name),
                Err(name) => {
                    self.record_error(path, format!("the name {name:?} is not Unicode; rename it"))
                }
            }
        }
        // A repair works only beside a database. Elsewhere, a world or a file may have such a name.
        let repairing = DatabaseKind::at(dir).map(|_| REPAIRING_PREFIX);
        let scratch_prefixes =
            || RESTORE_PREFIXES.into_iter().chain([IMPORTING_PREFIX]).chain(repairing);
        found.retain(|name| !scratch_prefixes().any(|prefix| name.starts_with(prefix)));
        found.sort();
        found
    }

    /// Copies one file. A read error is recorded in the manifest, whereas a write error ends the
    /// backup.
    fn add_file(&mut self, from: &Path, path: &str) -> Result<(), StoreError> {
        let read =
            File::open(from).and_then(|mut file| Ok((file.metadata()?, digest(&mut file)?, file)));
        let (metadata, (mut hash, mut bytes), mut file) = match read {
            Ok(read) => read,
            Err(cause) => {
                if cause.kind() != io::ErrorKind::NotFound {
                    self.record_error(path, cause);
                }
                return Ok(());
            }
        };
        if self.backups.verify_file(&hash, path).is_err() {
            let files = self.backups.dir.join(FILES_DIR);
            let mut keep = || {
                let mut copy = NamedTempFile::new_in(&files)?;
                file.rewind()?;
                io::copy(&mut file, &mut copy)?;
                copy.as_file().sync_all()?;
                // The original may have changed meanwhile.
                let (hash, bytes) = digest(copy.as_file_mut())?;
                copy.persist(files.join(&hash))?;
                Ok((hash, bytes))
            };
            (hash, bytes) = keep().map_err(io_error(&files))?;
            self.manifest.new_bytes += bytes;
        }
        self.manifest.files.push(FileCopy {
            path: path.to_owned(),
            mode: folder::mode(&metadata),
            hash,
            bytes,
        });
        Ok(())
    }

    fn add_database(
        &mut self,
        dir: &Path,
        path: &str,
        kind: DatabaseKind,
    ) -> Result<(), StoreError> {
        let (from, path) = (dir.join(DATABASE_DIR), join(path, DATABASE_DIR));
        let Ok(metadata) = fs::metadata(&from) else { return Ok(()) };
        self.manifest.folders.push(Folder { path: path.clone(), mode: folder::mode(&metadata) });
        let guard = FolderGuard::wait_for(dir)?;
        if let Some(live) = &guard.open {
            // Tables are shared with the next backup, but the log would be copied each time.
            live.flush();
            return live.with_files_kept(|| self.add_database_files(&from, &path))?;
        }
        let in_use = "it is in use; stop the server or the game, or use the server's own `backup`";
        let _lock = Lock::Shared
            .take(&dir.join(kind.lock_file()))?
            .ok_or_else(|| backup_error(dir, in_use))?;
        self.add_database_files(&from, &path)
    }

    /// Copies a database's files. In this order each file finds all that it refers to, even while a
    /// writer goes on.
    fn add_database_files(&mut self, from: &Path, path: &str) -> Result<(), StoreError> {
        let kinds: [fn(&str) -> bool; 5] = [
            |name| name == LAST_WRITE_FILE,
            |name| name == "CURRENT",
            is_manifest,
            |name| name.ends_with(".sst"),
            |name| name.ends_with(".log"),
        ];
        for is_of_kind in kinds {
            let names = match folder::list(from, is_of_kind) {
                Ok(names) => names,
                Err(cause) => {
                    self.record_error(path, cause);
                    return Ok(());
                }
            };
            for name in names {
                self.add_file(&from.join(&name), &join(path, &name))?;
            }
        }
        Ok(())
    }

    /// Verifies a copied database: opens the very files that a restore would give, and reads them
    /// through. The folder's files are the manifest's from `first_file` on.
    fn verify_database(
        &mut self,
        dir: &Path,
        path: &str,
        first_file: usize,
    ) -> Result<(), StoreError> {
        let scratch = TempDir::new().map_err(io_error(&std::env::temp_dir()))?;
        folder::create(&scratch.path().join(DATABASE_DIR))?;
        let files = std::path::absolute(self.backups.dir.join(FILES_DIR)).map_err(io_error(dir))?;
        for copy in &self.manifest.files[first_file..] {
            let Some(name) = copy.path.strip_prefix(&join(path, "")) else { continue };
            if !name.strip_prefix("db/").unwrap_or(name).contains('/') {
                link(&files.join(&copy.hash), &scratch.path().join(name))
                    .map_err(io_error(scratch.path()))?;
            }
        }
        let cause = match (Check { checksums_only: true, ..Check::default() })
            .run(scratch.path(), |_| {})
        {
            Ok(findings) if findings.error_count == 0 => {
                let part =
                    findings.identity.map(|identity| Part { path: path.to_owned(), identity });
                self.manifest.parts.extend(part);
                return Ok(());
            }
            Ok(mut findings) => findings.errors.swap_remove(0),
            Err(cause) => cause.to_string(),
        };
        self.record_error(
            path,
            cause.replace(&*scratch.path().to_string_lossy(), &dir.to_string_lossy()),
        );
        Ok(())
    }

    fn record_error(&mut self, path: &str, cause: impl ToString) {
        self.manifest.errors.push((path.to_owned(), cause.to_string()));
    }
}

#[cfg(unix)]
fn link(original: &Path, link: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(original, link)
}

#[cfg(not(unix))]
fn link(original: &Path, link: &Path) -> io::Result<()> {
    fs::hard_link(original, link).or_else(|_| fs::copy(original, link).map(drop))
}

/// A whole file's hash and length.
pub(super) fn digest(file: &mut File) -> io::Result<(String, u64)> {
    file.rewind()?;
    let mut hasher = blake3::Hasher::new();
    hasher.update_reader(file)?;
    Ok((hasher.finalize().to_string(), hasher.count()))
}
