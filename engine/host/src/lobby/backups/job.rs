//! Making one backup, on a worker.

use std::{
    collections::BTreeSet,
    path::PathBuf,
    sync::Arc,
    time::{Duration, Instant, SystemTime},
};

use crossbeam::channel::{Receiver, RecvTimeoutError};
use loam_cluster::Cluster;
use loam_store::{Backup, BackupSource, Backups, DataFolder, Retention};

use crate::{HostError, lobby::worlds::PLAYERS_WORLD_PREFIX, messages::Requester};

/// A room that has not saved by then is backed up as of its last save.
const SAVE_TIMEOUT: Duration = Duration::from_secs(30);

pub(super) struct Job {
    /// `None` for the schedule.
    pub(super) requester: Option<Requester>,
    pub(super) data: DataFolder,
    pub(super) cluster: Option<Arc<Cluster>>,
    pub(super) now: SystemTime,
    pub(super) dir: PathBuf,
    /// `Some` for the usual folder. Nothing is ever deleted from another.
    pub(super) keep: Option<Retention>,
    /// The folders of the worlds that players have made and not deleted.
    pub(super) players_worlds: BTreeSet<String>,
    /// The schedule makes no backup while there is one newer than this.
    pub(super) fresh_after: Option<SystemTime>,
    pub(super) worlds: Vec<PathBuf>,
    /// By room. Each channel closes once its room has saved, with the cause if it could not.
    pub(super) saves: Vec<(String, Receiver<String>)>,
}

pub(super) struct Report {
    pub(super) job: Job,
    /// The newest backup there, and whether it was made now.
    pub(super) outcome: Result<(Backup, bool), HostError>,
    /// Rooms whose last changes it lacks.
    pub(super) unsaved: Vec<String>,
}

impl Job {
    pub(super) fn run(self) -> Report {
        let deadline = Instant::now() + SAVE_TIMEOUT;
        let has_failed = |(_, save): &&(_, Receiver<_>)| {
            save.recv_deadline(deadline) != Err(RecvTimeoutError::Disconnected)
        };
        let unsaved = self.saves.iter().filter(has_failed).map(|(room, _)| room.clone()).collect();
        Report { outcome: self.back_up(), unsaved, job: self }
    }

    fn back_up(&self) -> Result<(Backup, bool), HostError> {
        self.data.create()?;
        let backups = Backups::open(&self.dir)?;
        // A backup from the future was made while the clock was wrong.
        let is_fresh = |it: &Backup| {
            self.fresh_after.is_some_and(|after| it.made_at > after && it.made_at <= self.now)
        };
        let root = self.data.world().unwrap_or(self.data.path()).canonicalize().ok();
        let newest = backups.list().into_iter().rfind(|it| Some(&it.source) == root.as_ref());
        if let Some(fresh) = newest.filter(is_fresh) {
            return Ok((fresh, false));
        }
        let snapshot = self.cluster.as_ref().map(Cluster::snapshot).transpose()?;
        for (world, server) in snapshot.iter().flat_map(|it| &it.contents.left_out) {
            tracing::warn!("the world {world} is only in the backups of the server {server}");
        }
        let mut errors = crate::data_errors(&self.data);
        errors.extend(snapshot.iter().flat_map(|it| it.contents.errors.clone()));
        let made = backups.create(&BackupSource {
            data: &self.data,
            errors: &errors,
            substitutes: snapshot.as_ref().map_or(&[], |it| &it.substitutes),
            worlds: &self.worlds,
            now: self.now,
        })?;
        let is_given_up = |path: &str| {
            let folder =
                path.strip_prefix("worlds/").filter(|it| it.starts_with(PLAYERS_WORLD_PREFIX));
            folder.is_some_and(|folder| !self.players_worlds.contains(folder))
        };
        match self.keep.map(|retention| backups.thin(retention, is_given_up)) {
            Some(Err(cause)) => tracing::error!("older backups are not being deleted: {cause}"),
            Some(Ok(thinned)) => {
                for (id, paths) in thinned.spared {
                    tracing::warn!(
                        "backup {id} is kept, since it has the last sound copy of {}",
                        paths.join(", ")
                    );
                }
            }
            None => {}
        }
        Ok((made, true))
    }
}
