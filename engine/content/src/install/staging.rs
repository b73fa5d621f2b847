//! Where packages are made ready, so that renaming is all it takes to put them in place.

use std::{
    fs::{self, File},
    io,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};

use super::stamp;
use crate::{
    Kind, Package,
    installed::{folder_name, is_package},
    subfolders,
};

pub(super) const FOLDER: &str = ".installing";
/// In that folder: packages that are ready, those that they have displaced, and whatever else.
const NEW: &str = "new";
const OLD: &str = "old";
const SCRATCH: &str = "scratch";
/// In that folder too: how each package was when it was installed.
const STAMPS: &str = "stamps";
/// Where a displaced package is kept, if the user has changed it or put it there by hand.
pub(super) const REPLACED: &str = "replaced";

/// Only one exists at a time for a data folder, in all programs together.
pub(super) struct Staging {
    data: PathBuf,
    ready: Vec<(Kind, String)>,
    _lock: File,
}

impl Staging {
    /// Waits for any other to be done, and tidies up after one that was killed.
    pub(super) fn open(data: &Path) -> Result<Self> {
        let dir = data.join(FOLDER);
        let open = || {
            fs::create_dir_all(&dir)?;
            let lock = File::create(dir.join("lock"))?;
            lock.lock()?;
            let staging = Self { data: data.to_owned(), ready: Vec::new(), _lock: lock };
            staging.tidy()?;
            fs::create_dir(staging.inner(SCRATCH)).map(|()| staging)
        };
        open().with_context(|| dir.display().to_string())
    }

    /// A path at which the next package can be unpacked.
    pub(super) fn scratch(&self) -> PathBuf {
        self.inner(SCRATCH).join(self.ready.len().to_string())
    }

    /// Takes the package in `dir`, if all its mods can be read.
    pub(super) fn add(&mut self, kind: Kind, name: &str, dir: &Path) -> Result<()> {
        let new = place(&self.inner(NEW), kind, name);
        ensure!(!new.exists(), "two packages are both named {name}");
        let old = place(&self.data, kind, name);
        let is_empty = fs::read_dir(&old).is_ok_and(|mut entries| entries.next().is_none());
        ensure!(
            !old.exists() || is_empty || is_package(kind, &old),
            "{} is in the way, and is no {kind}",
            old.display()
        );
        rename(dir, &new)?;
        if let Some(problem) = Package::read(kind, &new, true).problem {
            let staged = self.inner(NEW).join(kind.folder()).join("");
            bail!("{}", problem.replace(&*staged.to_string_lossy(), ""));
        }
        self.ready.push((kind, name.to_owned()));
        Ok(())
    }

    pub(super) fn commit(self) -> Result<Vec<Package>> {
        let (mut moves, mut kept) = (Vec::new(), Vec::new());
        for (kind, name) in &self.ready {
            let [new, old, installed] = [self.inner(NEW), self.inner(OLD), self.data.clone()]
                .map(|root| place(&root, *kind, name));
            let keeping = self.has_users_work(*kind, name).then(|| self.place_to_keep(*kind, name));
            if installed.symlink_metadata().is_ok() {
                moves.push((installed.clone(), keeping.clone().unwrap_or(old)));
            }
            kept.push(keeping);
            moves.push((new, installed));
        }
        for (done, (from, to)) in moves.iter().enumerate() {
            if let Err(cause) = rename(from, to) {
                // If this fails too, `tidy` tries again to bring back what was displaced.
                _ = moves[..done].iter().rev().try_for_each(|(from, to)| fs::rename(to, from));
                return Err(cause);
            }
        }
        let finish = |((kind, name), predecessor): (&(Kind, String), _)| {
            let (dir, file) =
                (place(&self.data, *kind, name), place(&self.inner(STAMPS), *kind, name));
            // Without a stamp, the package is only kept when it is replaced.
            _ = file.parent().map(fs::create_dir_all);
            _ = stamp::of(&dir).map(|stamp| fs::write(&file, stamp));
            Package { predecessor, ..Package::read(*kind, &dir, true) }
        };
        Ok(self.ready.iter().zip(kept).map(finish).collect())
    }

    /// Of a link, only the link is replaced.
    fn has_users_work(&self, kind: Kind, name: &str) -> bool {
        let dir = place(&self.data, kind, name);
        let has_files = fs::read_dir(&dir).is_ok_and(|mut entries| entries.next().is_some());
        let stamped = fs::read_to_string(place(&self.inner(STAMPS), kind, name)).ok();
        has_files && !dir.is_symlink() && (stamped.is_none() || stamped != stamp::of(&dir))
    }

    fn place_to_keep(&self, kind: Kind, name: &str) -> PathBuf {
        let numbered =
            |number: u32| place(&self.data.join(REPLACED), kind, &format!("{name}-{number}"));
        numbered((1..).find(|&number| numbered(number).symlink_metadata().is_err()).unwrap_or(0))
    }

    /// Removes an installed package in one step. Of a link, only the link goes.
    pub(super) fn discard(self, dir: &Path) -> Result<()> {
        rename(dir, &self.scratch())
    }

    /// Brings back each displaced package whose successor has not arrived, and deletes the rest.
    fn tidy(&self) -> io::Result<()> {
        for kind in Kind::ALL {
            for old in subfolders(&self.inner(OLD).join(kind.folder())) {
                let installed = place(&self.data, kind, &folder_name(&old));
                if installed.symlink_metadata().is_err() {
                    fs::rename(old, installed)?;
                }
            }
        }
        let dirs = [OLD, NEW, SCRATCH].map(|name| self.inner(name));
        dirs.iter().filter(|dir| dir.exists()).try_for_each(fs::remove_dir_all)
    }

    fn inner(&self, name: &str) -> PathBuf {
        self.data.join(FOLDER).join(name)
    }
}

impl Drop for Staging {
    fn drop(&mut self) {
        // What is left is tried again, and reported, by the next.
        _ = self.tidy();
    }
}

fn place(root: &Path, kind: Kind, name: &str) -> PathBuf {
    root.join(kind.folder()).join(name)
}

fn rename(from: &Path, to: &Path) -> Result<()> {
    let moved = to.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::rename(from, to));
    moved.with_context(|| format!("{} cannot be moved to {}", from.display(), to.display()))
}
