//! Backing up the running server, when asked and on a schedule. A worker does all that waits.

use std::{
    collections::{BTreeSet, VecDeque},
    path::{Path, PathBuf},
    time::{Duration, Instant, SystemTime},
};

use crossbeam::channel::{Receiver, RecvTimeoutError, bounded};
use loam_jobs::{Mailbox, Pool, Priority};
use loam_protocol::Text;
use loam_store::{Backup, Backups, DataFolder, Retention, Source, StoreError};

use super::{Lobby, maps::PLAYERS_WORLD_PREFIX};
use crate::{
    files::typed_path,
    messages::one_line,
    messages::{Requester, ToRoom},
};

/// While so many wait for their turn, further ones are refused.
const WAITING_BACKUPS_MAX: usize = 4;
/// A room that has not saved by then is backed up as of its last save.
const SAVE_TIMEOUT: Duration = Duration::from_secs(30);
/// After a scheduled backup has failed.
const RETRY_PERIOD: Duration = Duration::from_secs(300);

pub(super) struct Keeper {
    /// Each with its folder, unless that is the usual one.
    waiting: VecDeque<(Requester, Option<PathBuf>)>,
    /// The schedule is looked at again once the calendar leaves this span, at either end.
    quiet: Option<(SystemTime, SystemTime)>,
    /// Of the usual folder: when its newest backup was made, and whether the last attempt failed.
    pub(super) last_made_at: Option<SystemTime>,
    pub(super) is_failing: bool,
    reports: Mailbox<Report>,
    /// Most servers never need it.
    worker: Option<Pool>,
}

struct Job {
    /// `None` for the schedule.
    requester: Option<Requester>,
    data: DataFolder,
    now: SystemTime,
    dir: PathBuf,
    /// `Some` for the usual folder. Nothing is ever deleted from another.
    keep: Option<Retention>,
    /// The folders of the worlds that players have made and not deleted.
    players_worlds: BTreeSet<String>,
    /// The schedule makes none while there is one that is newer than this.
    fresh_after: Option<SystemTime>,
    worlds: Vec<PathBuf>,
    /// By room. Each ends once that has saved, with the cause if it could not.
    saves: Vec<(String, Receiver<String>)>,
}

struct Report {
    job: Job,
    /// The newest backup there, and whether it was made now.
    outcome: Result<(Backup, bool), StoreError>,
    /// Rooms whose last changes it lacks.
    unsaved: Vec<String>,
}

impl Keeper {
    pub(super) fn new() -> Self {
        let (waiting, quiet, last_made_at, is_failing, worker) = Default::default();
        Self { waiting, quiet, last_made_at, is_failing, reports: Mailbox::new(1), worker }
    }

    /// For new settings.
    pub(super) fn start_afresh(&mut self) {
        (self.quiet, self.is_failing) = (None, false);
    }

    pub(super) fn wait(&mut self) {
        self.reports.wait_for_all();
    }

    pub(super) fn is_busy(&self) -> bool {
        !self.reports.is_idle()
    }
}

impl Job {
    fn run(self) -> Report {
        let deadline = Instant::now() + SAVE_TIMEOUT;
        let has_failed = |(_, save): &&(_, Receiver<_>)| {
            save.recv_deadline(deadline) != Err(RecvTimeoutError::Disconnected)
        };
        let unsaved = self.saves.iter().filter(has_failed).map(|(room, _)| room.clone()).collect();
        Report { outcome: self.back_up(), unsaved, job: self }
    }

    fn back_up(&self) -> Result<(Backup, bool), StoreError> {
        self.data.create()?;
        let backups = Backups::open(&self.dir)?;
        // One from the future was made while the clock was wrong.
        let is_fresh = |it: &Backup| {
            self.fresh_after.is_some_and(|after| it.made_at > after && it.made_at <= self.now)
        };
        let root = self.data.world().unwrap_or(self.data.path()).canonicalize().ok();
        let newest = backups.list().into_iter().rfind(|it| Some(&it.source) == root.as_ref());
        if let Some(fresh) = newest.filter(is_fresh) {
            return Ok((fresh, false));
        }
        let faults = &crate::data_faults(&self.data);
        let made = backups.create(&Source {
            data: &self.data,
            faults,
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

impl Lobby {
    /// The requester is answered when it is complete.
    pub(super) fn ask_backup(
        &mut self,
        requester: Requester,
        dir: Option<String>,
    ) -> Result<(), Text> {
        if dir.is_some() && requester != Requester::Console {
            return Err(Text::key("backup-no-folder"));
        } else if self.keeper.waiting.len() >= WAITING_BACKUPS_MAX {
            return Err(Text::key("backup-busy"));
        }
        let dir = dir.map(|typed| typed_path(&typed)).transpose()?;
        self.keeper.waiting.push_back((requester, dir));
        Ok(())
    }

    pub(super) fn attend_to_backups(&mut self) {
        if let Some(report) = self.keeper.reports.take() {
            self.conclude_backup(report);
        }
        let is_quiet = |(from, to)| (from..to).contains(&self.wall_time());
        let is_due =
            self.settings.backup.every_minutes > 0 && !self.keeper.quiet.is_some_and(is_quiet);
        let is_wanted = is_due || !self.keeper.waiting.is_empty();
        if is_wanted && !self.keeper.is_busy() && self.records.save(self.now) {
            self.begin_backup();
        }
    }

    fn backup_period(&self) -> Duration {
        Duration::from_secs(u64::from(self.settings.backup.every_minutes) * 60)
    }

    fn backup_folder(&self, named: Option<PathBuf>) -> Result<PathBuf, Text> {
        let usual =
            || Ok(self.data.path().join(typed_path(&self.settings.backup.dir.to_string_lossy())?));
        let dir = named.map_or_else(usual, Ok::<_, Text>)?;
        let dir = std::path::absolute(&dir).unwrap_or(dir);
        if is_in_services_tmp(&dir) && !is_in_services_tmp(self.data.path()) {
            return Err(Text::key("backup-vanishes").with("folder", dir.display()));
        }
        match self.data.world_around(&dir).is_some() {
            true => Err(Text::key("backup-in-world").with("folder", dir.display())),
            false => Ok(dir),
        }
    }

    fn begin_backup(&mut self) {
        let (requester, named) = self.keeper.waiting.pop_front().unzip();
        let (named, now) = (named.flatten(), self.wall_time());
        let keep = named.is_none().then(|| self.settings.backup.retention());
        let dir = match self.backup_folder(named) {
            Ok(dir) => dir,
            Err(refusal) => {
                if keep.is_some() {
                    (self.keeper.quiet, self.keeper.is_failing) =
                        (Some((now, now + RETRY_PERIOD)), true);
                }
                return self.tell_of_backup(requester, Err(refusal));
            }
        };
        let ask_to_save = |hall: &super::Hall| {
            let (failure, save) = bounded(1);
            hall.handle.send(ToRoom::Save(failure));
            (hall.name.clone(), save)
        };
        // One that is still being made has no folder yet.
        let open = self.halls.values().filter(|it| !it.is_arena && it.mode.is_some());
        let worlds = open.map(|it| &it.destination.world);
        let job = Job {
            requester,
            data: self.data.clone(),
            now,
            dir,
            keep,
            players_worlds: self.records.worlds.keys().cloned().collect(),
            fresh_after: now.checked_sub(self.backup_period()).filter(|_| requester.is_none()),
            worlds: worlds.chain([&self.first_world]).map(|world| world.dir.clone()).collect(),
            saves: self.halls.values().map(ask_to_save).collect(),
        };
        let worker = self.keeper.worker.get_or_insert_with(|| Pool::for_io("backup"));
        let ticket = self.keeper.reports.submit(worker, Priority::Normal, move || job.run());
        ticket.expect("the worker has nothing else to do").detach();
    }

    fn conclude_backup(&mut self, Report { job, outcome, unsaved }: Report) {
        let period = self.backup_period();
        if job.keep.is_some() {
            let due_at = match &outcome {
                Ok((newest, _)) => newest.made_at + period,
                Err(_) => self.wall_time() + period.min(RETRY_PERIOD),
            };
            let sound =
                outcome.as_ref().ok().map(|(newest, _)| newest).filter(|it| it.flaws.is_empty());
            (self.keeper.quiet, self.keeper.is_failing) =
                (Some((job.now, due_at)), sound.is_none());
            self.keeper.last_made_at = sound.map(|it| it.made_at).or(self.keeper.last_made_at);
            if outcome.is_ok()
                && self.settings.owner.is_none()
                && is_on_one_disk(&job.dir, &self.first_world.dir)
            {
                tracing::warn!(
                    "the backups in {} are on the world's own disk, and would be lost with it; set backup.dir to a folder on another",
                    job.dir.display()
                );
            }
        }
        let answer = match outcome {
            Ok((_, false)) => return,
            Ok((made, true)) => {
                let mib = |bytes| format!("{:.1}", bytes as f64 / f64::from(1 << 20));
                let key = match (made.flaws.is_empty(), unsaved.is_empty()) {
                    (true, true) => "backup-done",
                    (true, false) => "backup-behind",
                    (false, _) => "backup-flawed",
                };
                let text = Text::key(key).with("id", made.id).with("folder", job.dir.display());
                let text = text.with("mib", mib(made.bytes)).with("new", mib(made.new_bytes));
                let text =
                    text.with("rooms", unsaved.join(", ")).with("flaws", made.flaws.join("; "));
                if key == "backup-done" { Ok(text) } else { Err(text) }
            }
            Err(cause) => Err(Text::key("backup-failed").with("cause", cause)),
        };
        self.tell_of_backup(job.requester, answer);
    }

    fn tell_of_backup(&mut self, requester: Option<Requester>, answer: Result<Text, Text>) {
        match &answer {
            Ok(text) => tracing::info!("{}", self.english.translate(text)),
            Err(text) => tracing::error!("{}", self.english.translate(text)),
        }
        if let Some(requester) = requester.filter(|it| !matches!(it, Requester::Timer(_))) {
            self.answer(requester, one_line(answer));
        }
    }
}

/// As much of the path as exists, with its links followed.
fn real_start(path: &Path) -> PathBuf {
    path.ancestors().find_map(|it| it.canonicalize().ok()).unwrap_or_default()
}

/// Under systemd a service has temporary folders of its own, which are deleted when it stops.
fn is_in_services_tmp(dir: &Path) -> bool {
    let is_service =
        ["INVOCATION_ID", "NOTIFY_SOCKET"].iter().any(|name| std::env::var_os(name).is_some());
    let real = real_start(&std::path::absolute(dir).unwrap_or_default());
    is_service && ["/tmp", "/var/tmp"].iter().any(|tmp| real.starts_with(tmp))
}

#[cfg(unix)]
fn is_on_one_disk(one: &Path, other: &Path) -> bool {
    let disk =
        |path: &Path| path.metadata().map(|it| std::os::unix::fs::MetadataExt::dev(&it)).ok();
    disk(one) == disk(other)
}

#[cfg(not(unix))]
fn is_on_one_disk(one: &Path, other: &Path) -> bool {
    real_start(one).components().next() == real_start(other).components().next()
}
