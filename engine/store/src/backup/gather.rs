//! Going through a folder, and copying what the backups lack.

use std::{
    collections::BTreeSet,
    fs::{self, File},
    io::{self, Seek},
    path::{Path, PathBuf},
};

use tempfile::{NamedTempFile, TempDir};

use super::{
    Backups, FILES_DIR, RESTORE_PREFIXES, Source,
    manifest::{FileCopy, Folder, Manifest, Part, ROOT, join},
    refusal,
};
use crate::{
    Check, DataFolder, StoreError,
    check::Contents,
    database::{DATABASE_DIR, is_manifest, names, tally::WITNESS_FILE},
    folder::{self, Lock, io_error},
    repair,
    turn::Turn,
};

/// In a server's folder: what belongs to the running process.
const CONTROL_DIR: &str = "control";
/// What an import that is under way has made so far.
const IMPORT_PREFIX: &str = ".importing-";

struct Gathering<'a> {
    backups: &'a Backups,
    manifest: Manifest,
    /// The folders that lead to the one in hand, so that a link cannot lead in a circle.
    way: Vec<PathBuf>,
    /// Every folder so far, by its real path.
    visited: BTreeSet<PathBuf>,
}

pub(super) fn gather(backups: &Backups, source: &Source) -> Result<Manifest, StoreError> {
    let beside = source.data.world().map(|_| source.data.path()).filter(|it| it.is_dir());
    let root = source.data.world().unwrap_or(source.data.path());
    let root = root.canonicalize().map_err(io_error(root))?;
    if Backups::is_at(&root) {
        return Err(refusal(&root, "it is itself a folder of backups"));
    }
    let manifest = Manifest::new(&root, source.now);
    let mut gathering = Gathering { backups, manifest, way: Vec::new(), visited: BTreeSet::new() };
    gathering.add_folder(&root, ROOT)?;
    if let Some(data) = beside {
        gathering.add_data_folder(data, &root)?;
    }
    for dir in source.worlds {
        let name = dir.file_name().unwrap_or_default().to_string_lossy();
        let mut path = format!("elsewhere/{name}");
        while gathering.manifest.folders.iter().any(|it| it.path == path) {
            path.push('_');
        }
        if !dir.canonicalize().is_ok_and(|real| gathering.visited.contains(&real)) {
            gathering.add_folder(dir, &path)?;
        }
    }
    source.faults.iter().for_each(|fault| gathering.note_flaw(ROOT, fault));
    folder::sync(&backups.dir.join(FILES_DIR))?;
    Ok(gathering.manifest)
}

impl Gathering<'_> {
    /// Its entries join the world's, which is where Loam 0.1 had them.
    fn add_data_folder(&mut self, data: &Path, world: &Path) -> Result<(), StoreError> {
        for name in self.entries(data, ROOT) {
            if world.join(&name).symlink_metadata().is_ok() && !Backups::is_at(&data.join(&name)) {
                self.note_flaw(
                    &name,
                    "both the world and its data folder have one; only the world's is copied",
                );
            } else {
                self.add_entry(&data.join(&name), &name)?;
                self.manifest.beside.push(name);
            }
        }
        Ok(())
    }

    fn add_entry(&mut self, from: &Path, path: &str) -> Result<(), StoreError> {
        match fs::metadata(from) {
            Ok(facts) if facts.is_dir() => self.add_folder(from, path)?,
            Ok(facts) if facts.is_file() => self.add_file(from, path)?,
            // Such as a socket; or a temporary file that has gone since the folder was listed.
            Ok(_) => {}
            Err(_) if from.symlink_metadata().is_err() => {}
            Err(cause) => self.note_flaw(path, format!("it is a link that leads nowhere: {cause}")),
        }
        Ok(())
    }

    fn add_folder(&mut self, dir: &Path, path: &str) -> Result<(), StoreError> {
        let (dir, facts) =
            match dir.canonicalize().and_then(|real| Ok((fs::metadata(&real)?, real))) {
                Ok((facts, real)) => (real, facts),
                Err(cause) => {
                    self.note_flaw(path, format!("{}: {cause}", dir.display()));
                    return Ok(());
                }
            };
        if path == CONTROL_DIR || Backups::is_at(&dir) || self.way.contains(&dir) {
            return Ok(());
        }
        self.manifest.folders.push(Folder { path: path.to_owned(), mode: folder::mode(&facts) });
        self.visited.insert(dir.clone());
        let contents = Contents::at(&dir);
        contents.map(|it| repair::finish_interrupted(&dir, it.lock_file())).transpose()?;
        self.way.push(dir.clone());
        // The database comes last: a world's lock may say that it has a map only if that is copied too.
        for name in self.entries(&dir, path) {
            if contents.is_none() || name != DATABASE_DIR {
                self.add_entry(&dir.join(&name), &join(path, &name))?;
            }
        }
        self.way.pop();
        if let Some(contents) = contents {
            self.add_database(&dir, path, contents)?;
            self.prove_part(&dir, path)?;
        }
        Ok(())
    }

    /// In order, without what a repair, a restore or an import is still working on.
    fn entries(&mut self, dir: &Path, path: &str) -> Vec<String> {
        let listed: io::Result<Vec<_>> = fs::read_dir(dir).and_then(Iterator::collect);
        let mut found = Vec::new();
        for entry in listed.inspect_err(|cause| self.note_flaw(path, cause)).unwrap_or_default() {
            match entry.file_name().into_string() {
                Ok(name) => found.push(name),
                Err(name) => {
                    self.note_flaw(path, format!("the name {name:?} is not Unicode; rename it"))
                }
            }
        }
        let drafts = || RESTORE_PREFIXES.into_iter().chain([repair::SCRATCH_PREFIX, IMPORT_PREFIX]);
        found.retain(|name| !drafts().any(|prefix| name.starts_with(prefix)));
        found.sort();
        found
    }

    /// A failure to read it is a flaw of this backup. A failure to write the copy ends it.
    fn add_file(&mut self, from: &Path, path: &str) -> Result<(), StoreError> {
        let read =
            File::open(from).and_then(|mut file| Ok((file.metadata()?, digest(&mut file)?, file)));
        let (facts, (mut hash, mut bytes), mut file) = match read {
            Ok(read) => read,
            Err(cause) => {
                if cause.kind() != io::ErrorKind::NotFound {
                    self.note_flaw(path, cause);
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
            mode: folder::mode(&facts),
            hash,
            bytes,
        });
        Ok(())
    }

    fn add_database(
        &mut self,
        dir: &Path,
        path: &str,
        contents: Contents,
    ) -> Result<(), StoreError> {
        let (from, path) = (dir.join(DATABASE_DIR), join(path, DATABASE_DIR));
        let Ok(facts) = fs::metadata(&from) else { return Ok(()) };
        self.manifest.folders.push(Folder { path: path.clone(), mode: folder::mode(&facts) });
        let turn = Turn::wait_for(dir)?;
        if let Some(live) = &turn.open {
            // Tables are shared with the next backup, but the log would be copied each time.
            live.flush();
            return live.with_files_kept(|| self.add_database_files(&from, &path))?;
        }
        let in_use = "it is in use; stop the server or the game, or use the server's own `backup`";
        let _lock = Lock::Shared
            .take(&dir.join(contents.lock_file()))?
            .ok_or_else(|| refusal(dir, in_use))?;
        self.add_database_files(&from, &path)
    }

    /// In this order each file finds all that it refers to, even while a writer goes on.
    fn add_database_files(&mut self, from: &Path, path: &str) -> Result<(), StoreError> {
        let kinds: [fn(&str) -> bool; 5] = [
            |name| name == WITNESS_FILE,
            |name| name == "CURRENT",
            is_manifest,
            |name| name.ends_with(".sst"),
            |name| name.ends_with(".log"),
        ];
        for is_of_kind in kinds {
            for name in names(from, is_of_kind) {
                self.add_file(&from.join(&name), &join(path, &name))?;
            }
        }
        Ok(())
    }

    /// Opens the very files that a restore would give, and reads them through.
    fn prove_part(&mut self, dir: &Path, path: &str) -> Result<(), StoreError> {
        let scratch = TempDir::new().map_err(io_error(&std::env::temp_dir()))?;
        folder::create(&scratch.path().join(DATABASE_DIR))?;
        let files = std::path::absolute(self.backups.dir.join(FILES_DIR)).map_err(io_error(dir))?;
        for copy in &self.manifest.files {
            let Some(name) = copy.path.strip_prefix(&join(path, "")) else { continue };
            if !name.strip_prefix("db/").unwrap_or(name).contains('/') {
                link(&files.join(&copy.hash), &scratch.path().join(name))
                    .map_err(io_error(scratch.path()))?;
            }
        }
        let cause = match (Check { checksums_only: true, ..Check::default() })
            .run(scratch.path(), |_| {})
        {
            Ok(findings) if findings.fault_count == 0 => {
                let part =
                    findings.identity.map(|identity| Part { path: path.to_owned(), identity });
                self.manifest.parts.extend(part);
                return Ok(());
            }
            Ok(mut findings) => findings.faults.swap_remove(0),
            Err(cause) => cause.to_string(),
        };
        self.note_flaw(
            path,
            cause.replace(&*scratch.path().to_string_lossy(), &dir.to_string_lossy()),
        );
        Ok(())
    }

    fn note_flaw(&mut self, path: &str, cause: impl ToString) {
        self.manifest.flaws.push((path.to_owned(), cause.to_string()));
    }
}

impl<'a> Source<'a> {
    /// As of now, with no world elsewhere.
    pub fn new(data: &'a DataFolder) -> Self {
        Self { data, worlds: &[], faults: &[], now: std::time::SystemTime::now() }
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
