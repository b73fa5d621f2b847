//! A world's folder on this server: which commits it descends from, and setting it aside when it is out of date.

use std::{
    fs,
    path::{Path, PathBuf},
    thread,
    time::SystemTime,
};

use loam_store::{DataFolder, WorldConfig};

use crate::error::{Result, at};

/// Ends the lineage of a copy that has nothing which the store lacks.
const UPLOADED: &str = "uploaded";
/// The kind of a folder that the operator has put there. It is never deleted.
const FOREIGN: &str = "foreign";
/// Of each world, so many copies with changes that were never uploaded are kept.
const SET_ASIDE_MAX: usize = 2;

/// A world's folder on this server.
#[derive(Clone)]
pub(super) struct LocalCopy {
    dir: PathBuf,
    /// Lists the fences under which the copy was made and changed. It is out of date once the head has another.
    lineage: PathBuf,
    aside: PathBuf,
}

impl LocalCopy {
    /// `own_dir` is the data folder's `cluster/`.
    pub(super) fn new(own_dir: &Path, world: &str, dir: &Path) -> Self {
        let [lineage, aside] =
            ["lineage", DataFolder::SET_ASIDE_DIR].map(|it| own_dir.join(it).join(world));
        Self { dir: dir.to_owned(), lineage, aside }
    }

    pub(super) fn dir(&self) -> &Path {
        &self.dir
    }

    pub(super) fn lineage(&self) -> Vec<i64> {
        let text = fs::read_to_string(&self.lineage).unwrap_or_default();
        text.split(' ').filter_map(|it| it.parse().ok()).collect()
    }

    /// `base` is the head's fence, or 0 while there is no head.
    pub(super) fn set_lineage(&self, [base, own]: [i64; 2]) -> Result<()> {
        Ok(loam_store::write_durably(&self.lineage, format!("{base} {own}"))?)
    }

    /// Call when the store has all that the copy has.
    pub(super) fn mark_uploaded(&self) -> Result<()> {
        let fences = String::from_iter(self.lineage().iter().map(|it| format!("{it} ")));
        Ok(loam_store::write_durably(&self.lineage, fences + UPLOADED)?)
    }

    /// It may have what was never uploaded, so it is not deleted at once.
    pub(super) fn set_aside(&self) -> Result<()> {
        if WorldConfig::read(&self.dir).is_ok_and(|it| it.is_none()) {
            _ = fs::remove_dir(&self.dir);
        }
        if self.dir.exists() {
            // Each kind has places of its own, so that everyday moves push out nothing that could be missed.
            let (kind, kept_max) = match fs::read_to_string(&self.lineage) {
                Ok(lineage) if lineage.ends_with(UPLOADED) => ("moved", 1),
                Ok(_) => ("unsaved", SET_ASIDE_MAX),
                Err(_) => (FOREIGN, usize::MAX),
            };
            let (dir, since_1970) =
                (self.aside.join(kind), SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default());
            let dest = dir.join(since_1970.as_millis().to_string());
            move_into_place(&self.dir, &dest)?;
            let notice = format!(
                "{} is not the network's world of that name as it is now, and is set aside as {}",
                self.dir.display(),
                dest.display()
            );
            match kind {
                "moved" => tracing::info!("{notice}"),
                FOREIGN => tracing::warn!("{notice}"),
                _ => tracing::warn!(
                    "{notice}. It may have later changes that the store never got; a single server \
                     can run it, with --world"
                ),
            }
            let mut all =
                Vec::from_iter(fs::read_dir(&dir).map_err(at(&dir))?.flatten().map(|it| it.path()));
            all.sort();
            all.truncate(all.len().saturating_sub(kept_max));
            thread::spawn(move || all.iter().try_for_each(fs::remove_dir_all));
        }
        _ = fs::remove_file(&self.lineage);
        Ok(())
    }

    /// Deletes the copies that were set aside, but for the operator's own.
    pub(super) fn delete_set_aside(&self) -> Result<()> {
        let kinds = fs::read_dir(&self.aside)
            .into_iter()
            .flatten()
            .flatten()
            .filter(|it| it.file_name() != FOREIGN);
        kinds.map(|it| it.path()).try_for_each(|dir| fs::remove_dir_all(&dir).map_err(at(&dir)))
    }
}

pub(super) fn move_into_place(from: &Path, to: &Path) -> Result<()> {
    to.parent().map(fs::create_dir_all).transpose().map_err(at(to))?;
    Ok(loam_store::rename(from, to)?)
}
