//! Making a world this server's, with its folder as the network has it.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::Arc,
    thread,
    time::SystemTime,
};

use loam_store::{Store, WorldConfig};

use super::{
    fence::Fence,
    head::{Contents, Head, WorldEntry},
    objects::Objects,
    uploader::Uploader,
};
use crate::{
    Cluster, ClusterError, Section,
    cluster::{from_json, to_json},
    error::{Result, at},
    etcd::{Condition, Operation, Transaction},
};

/// Ends the lineage of a copy that has nothing which the store lacks.
const UPLOADED: &str = "uploaded";
/// The kind of a folder that the operator has put there. It is never deleted.
const FOREIGN: &str = "foreign";
/// Of each world, so many copies with changes that were never uploaded are kept.
const SET_ASIDE_MAX: usize = 2;
/// A world that runs elsewhere deletes its old objects now and then, perhaps while they are being read.
const COPY_TRIES_MAX: u32 = 3;

/// A world whose folder is up to date, and may be opened.
pub struct Claim {
    cluster: Arc<Cluster>,
    world: String,
    /// `None` for a world that stays on this server.
    stored: Option<Stored>,
}

pub(super) struct Stored {
    pub(super) fence: Fence,
    pub(super) objects: Objects,
    pub(super) copy: LocalCopy,
    /// `None` for a world that the network does not have yet.
    pub(super) head: Option<Head>,
    pub(super) contents: Contents,
    /// Whether the folder is exactly the head. If not, it may be ahead.
    pub(super) is_restored: bool,
}

/// A world's folder on this server.
#[derive(Clone)]
pub(super) struct LocalCopy {
    dir: PathBuf,
    /// Lists the fences under which the copy was made and changed. It is out of date once the head has another.
    lineage: PathBuf,
    aside: PathBuf,
}

impl Cluster {
    /// The name by which the network knows the world in a folder, unless that is outside `worlds/`.
    pub fn world_in(&self, dir: &Path) -> Option<String> {
        let is_inside =
            std::path::absolute(dir.parent()?).ok() == std::path::absolute(self.worlds_dir()).ok();
        dir.file_name()?.to_str().filter(|_| is_inside).map(str::to_owned)
    }

    pub fn claim(self: &Arc<Self>, world: &str) -> Result<Claim> {
        self.claim_in(world, &self.worlds_dir().join(world))
    }

    pub(crate) fn claim_in(self: &Arc<Self>, world: &str, dir: &Path) -> Result<Claim> {
        let entry = self.etcd.get(&Section::Worlds.key(self, world))?;
        let entry: Option<WorldEntry> = entry.as_ref().map(from_json).transpose()?;
        let stored = match entry.as_ref().map(|it| it.pinned_to.clone()) {
            Some(Some(server)) if server != self.server() => {
                return Err(ClusterError::Pinned { world: world.to_owned(), server });
            }
            Some(Some(_)) => None,
            None if !self.has_store() => None,
            _ => Some(self.bring_up_to_date(world, dir)?),
        };
        Ok(Claim { cluster: Arc::clone(self), world: world.to_owned(), stored })
    }

    /// Deletes a world from the network, unless a server has it open.
    pub fn delete_world(self: &Arc<Self>, world: &str) -> Result<()> {
        let fence = Fence::take(self, world)?;
        if !fence.delete_world()? {
            return Err(ClusterError::Lost(world.to_owned()));
        }
        let objects = Objects::of(self, world);
        if self.has_store() { objects.delete(&objects.list_up_to(fence.number)?) } else { Ok(()) }
    }

    /// Makes the world in `dest` as it was last committed, wherever it runs.
    pub(crate) fn copy_world(self: &Arc<Self>, world: &str, dest: &Path) -> Result<()> {
        let mut tries_left = COPY_TRIES_MAX;
        while let Some((head, _)) = Head::read(self, world)? {
            let scratch = self.scratch()?;
            match head.restore(&Objects::of(self, world), scratch.path()) {
                Ok(_) => return move_into_place(&scratch.keep(), dest),
                Err(ClusterError::Object { .. }) if tries_left > 1 => tries_left -= 1,
                Err(cause) => return Err(cause),
            }
        }
        Ok(())
    }

    /// Deletes this server's copies of a world.
    pub fn discard(&self, world: &str) -> Result<()> {
        let copy = self.local_copy(world, &self.worlds_dir().join(world));
        if Store::is_in_use(&copy.dir) {
            return Err(ClusterError::InUse {
                world: world.to_owned(),
                server: self.server().to_owned(),
            });
        }
        // A pinned world has no lineage either, but it is the one that is meant.
        let pinned = self.own_dir().join("pinned").join(world);
        if pinned.exists() && copy.dir.exists() {
            fs::remove_dir_all(&copy.dir).map_err(at(&copy.dir))?;
        }
        _ = fs::remove_file(pinned);
        copy.set_aside()?;
        let kinds = fs::read_dir(&copy.aside)
            .into_iter()
            .flatten()
            .flatten()
            .filter(|it| it.file_name() != FOREIGN);
        kinds.map(|it| it.path()).try_for_each(|dir| fs::remove_dir_all(&dir).map_err(at(&dir)))
    }

    /// Moves this server's copy of a world out of the way.
    pub(crate) fn set_aside(&self, world: &str, dir: &Path) -> Result<()> {
        self.local_copy(world, dir).set_aside()
    }

    pub(crate) fn worlds_dir(&self) -> PathBuf {
        self.config.data.join("worlds")
    }

    fn local_copy(&self, world: &str, dir: &Path) -> LocalCopy {
        let [lineage, aside] =
            ["lineage", "set-aside"].map(|it| self.own_dir().join(it).join(world));
        LocalCopy { dir: dir.to_owned(), lineage, aside }
    }

    fn bring_up_to_date(self: &Arc<Self>, world: &str, dir: &Path) -> Result<Stored> {
        if Store::is_in_use(dir) {
            return Err(ClusterError::InUse {
                world: world.to_owned(),
                server: self.server().to_owned(),
            });
        }
        let (fence, objects, copy) =
            (Fence::take(self, world)?, Objects::of(self, world), self.local_copy(world, dir));
        let head = Head::read(self, world)?.map(|(head, _)| head);
        let (lineage, base) = (copy.lineage(), head.as_ref().map_or(0, |it| it.fence));
        // A folder that the operator has put there has no lineage, and becomes the network's if that has no such world.
        let is_current = lineage.contains(&base) || head.is_none() && lineage.is_empty();
        let is_kept = is_current && (head.is_none() || Store::open_to_read(dir).is_ok());
        let contents = match &head {
            Some(head) if is_kept => head.trees(&objects)?,
            Some(head) => {
                let scratch = self.scratch()?;
                let contents = head.restore(&objects, scratch.path())?;
                copy.set_aside()?;
                move_into_place(&scratch.keep(), dir)?;
                contents
            }
            None if is_kept => Contents::default(),
            None => copy.set_aside().map(|()| Contents::default())?,
        };
        copy.set_lineage([base, fence.number])?;
        Ok(Stored { fence, objects, copy, is_restored: head.is_some() && !is_kept, head, contents })
    }
}

impl Claim {
    /// Call as soon as the world is open. From then on, it goes to the store until it is closed.
    pub fn follow(self, store: &mut Store) -> Result<()> {
        let Self { cluster, world, stored } = self;
        let seed = store.config().seed.0;
        if let Some(stored) = stored.filter(|_| !store.is_throwaway()) {
            let replica = Uploader::start(stored, store.begin_journal(), seed)?;
            store.set_replica(Box::new(replica));
            return Ok(());
        }
        let (key, pinned_to) =
            (Section::Worlds.key(&cluster, &world), Some(cluster.server().to_owned()));
        let put = Operation::Put {
            key: key.clone(),
            value: to_json(&WorldEntry { seed, pinned_to }),
            lease: 0,
        };
        cluster.apply(&Transaction::new([Condition::CreatedAt(key, 0)], [put]))?;
        // Another server may have made a world of that name meanwhile.
        cluster.claim_in(&world, store.dir())?;
        Ok(loam_store::write_durably(&cluster.own_dir().join("pinned").join(&world), "")?)
    }
}

impl LocalCopy {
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
            if kind == "moved" {
                tracing::info!("{notice}")
            } else {
                tracing::warn!("{notice}")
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
}

fn move_into_place(from: &Path, to: &Path) -> Result<()> {
    to.parent().map(fs::create_dir_all).transpose().map_err(at(to))?;
    Ok(loam_store::rename(from, to)?)
}
