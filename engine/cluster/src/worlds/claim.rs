//! Making a world this server's, with its folder as the network has it.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::Arc,
};

use loam_store::Store;

use super::{
    fence::Fence,
    head::{Contents, Head, WorldEntry},
    local_copy::{LocalCopy, move_into_place},
    objects::Objects,
    uploader::{Stored, Uploader},
};
use crate::{
    Cluster, ClusterError, Section,
    cluster::{from_json, to_json},
    error::{Result, at},
    etcd::{Condition, Operation, Transaction},
};

/// A world that runs elsewhere deletes its old objects now and then, perhaps while they are being read.
const COPY_TRIES_MAX: u32 = 3;

/// A world whose folder is up to date, and may be opened.
pub struct Claim {
    cluster: Arc<Cluster>,
    world: String,
    /// `None` for a world that stays on this server.
    stored: Option<Stored>,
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
        if Store::is_in_use(copy.dir()) {
            return Err(ClusterError::InUse {
                world: world.to_owned(),
                server: self.server().to_owned(),
            });
        }
        // A pinned world has no lineage either, but it is the one that is meant.
        let pinned = self.own_dir().join("pinned").join(world);
        if pinned.exists() && copy.dir().exists() {
            fs::remove_dir_all(copy.dir()).map_err(at(copy.dir()))?;
        }
        _ = fs::remove_file(pinned);
        copy.set_aside()?;
        copy.delete_set_aside()
    }

    /// Moves this server's copy of a world out of the way.
    pub(crate) fn set_aside(&self, world: &str, dir: &Path) -> Result<()> {
        self.local_copy(world, dir).set_aside()
    }

    pub(crate) fn worlds_dir(&self) -> PathBuf {
        self.config.data.join("worlds")
    }

    fn local_copy(&self, world: &str, dir: &Path) -> LocalCopy {
        LocalCopy::new(&self.own_dir(), world, dir)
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
