//! Backing up the running server, when asked and on a schedule. A worker does all that waits.

mod folder;
mod job;

use std::{
    collections::VecDeque,
    path::PathBuf,
    time::{Duration, SystemTime},
};

use crossbeam::channel::bounded;
use loam_jobs::{Mailbox, Pool, Priority};
use loam_protocol::Text;

use self::{
    folder::{backup_folder, is_on_one_disk},
    job::{Job, Report},
};
use super::{
    env::Env,
    rooms::{RoomEntry, Rooms, SavedRooms},
    worlds::Worlds,
};
use crate::{
    files::typed_path,
    messages::{Answer, Requester, ToRoom, one_line},
};

/// While so many backups wait for their turn, further ones are refused.
const WAITING_BACKUPS_MAX: usize = 4;
/// A scheduled backup that has failed is tried again after this long.
const RETRY_PERIOD: Duration = Duration::from_secs(300);

pub(crate) struct BackupScheduler {
    /// Who has asked for a backup, and for which folder unless that is `backup.dir`.
    waiting: VecDeque<(Requester, Option<PathBuf>)>,
    /// The schedule is looked at again once the calendar leaves this span, at either end.
    not_due: Option<(SystemTime, SystemTime)>,
    /// When the newest intact backup in `backup.dir` was made.
    last_made_at: Option<SystemTime>,
    /// Whether the last backup to `backup.dir` failed.
    is_failing: bool,
    reports: Mailbox<Report>,
    /// Started with the first backup.
    worker: Option<Pool>,
}

/// An answer that is owed to whoever has asked for a backup.
type OwedAnswer = Option<(Requester, Answer)>;

impl BackupScheduler {
    pub(crate) fn new() -> Self {
        Self {
            waiting: VecDeque::new(),
            not_due: None,
            last_made_at: None,
            is_failing: false,
            reports: Mailbox::new(1),
            worker: None,
        }
    }

    /// The requester is answered when the backup is complete.
    pub(crate) fn request(
        &mut self,
        requester: Requester,
        dir: Option<String>,
    ) -> Result<(), Text> {
        if dir.is_some() && requester != Requester::Console {
            return Err(Text::key("backup-no-folder"));
        }
        if self.waiting.len() >= WAITING_BACKUPS_MAX {
            return Err(Text::key("backup-busy"));
        }
        let dir = dir.map(|typed| typed_path(&typed)).transpose()?;
        self.waiting.push_back((requester, dir));
        Ok(())
    }

    /// Call when the settings for backups have changed.
    pub(crate) fn reset_schedule(&mut self) {
        (self.not_due, self.is_failing) = (None, false);
    }

    pub(crate) fn last_made_at(&self) -> Option<SystemTime> {
        self.last_made_at
    }

    pub(crate) fn is_failing(&self) -> bool {
        self.is_failing
    }

    pub(crate) fn wait(&mut self) {
        self.reports.wait_for_all();
    }

    pub(crate) fn is_busy(&self) -> bool {
        !self.reports.is_idle()
    }

    /// Whether a backup is asked for or scheduled, and none is under way.
    pub(crate) fn is_due(&self, env: &Env) -> bool {
        let is_scheduled = env.settings().backup.every_minutes > 0
            && !self.not_due.is_some_and(|(from, to)| (from..to).contains(&env.wall_time()));
        (is_scheduled || !self.waiting.is_empty()) && !self.is_busy()
    }

    /// Has the rooms save, and starts the backup that [is due](Self::is_due).
    pub(crate) fn begin(
        &mut self,
        env: &Env,
        rooms: &Rooms,
        saved: &SavedRooms,
        worlds: &Worlds,
    ) -> OwedAnswer {
        let (requester, named) = self.waiting.pop_front().unzip();
        let (named, now) = (named.flatten(), env.wall_time());
        let keep = named.is_none().then(|| env.settings().backup.retention());
        let dir = match backup_folder(env, named) {
            Ok(dir) => dir,
            Err(refusal) => {
                if keep.is_some() {
                    (self.not_due, self.is_failing) = (Some((now, now + RETRY_PERIOD)), true);
                }
                return log_result(env, requester, Err(refusal));
            }
        };
        let ask_to_save = |room: &RoomEntry| {
            let (failure, save) = bounded(1);
            room.send(ToRoom::Save(failure));
            (room.name().to_owned(), save)
        };
        // A world that is still being made has no folder yet.
        let open = rooms.iter().filter(|room| room.world().is_some_and(|world| !world.is_arena));
        let open = open.map(|room| &room.destination().world);
        let cluster = env.settings().cluster();
        let is_own = |dir: &PathBuf| cluster.is_none_or(|it| it.world_in(dir).is_none());
        let job = Job {
            cluster: cluster.cloned(),
            requester,
            data: env.data().clone(),
            now,
            dir,
            keep,
            players_worlds: worlds.folders().cloned().collect(),
            fresh_after: now.checked_sub(period(env)).filter(|_| requester.is_none()),
            worlds: open
                .chain([env.first_world()])
                .map(|world| world.dir.clone())
                .chain(saved.worlds())
                .filter(is_own)
                .collect(),
            saves: rooms.iter().map(ask_to_save).collect(),
        };
        let worker = self.worker.get_or_insert_with(|| Pool::for_bulk_io("backup"));
        let ticket = self.reports.submit(worker, Priority::Normal, move || job.run());
        ticket.expect("the worker has nothing else to do").detach();
        None
    }

    /// Concludes a backup that the worker has finished, if there is one.
    pub(crate) fn collect(&mut self, env: &Env) -> OwedAnswer {
        let Report { job, outcome, unsaved } = self.reports.take()?;
        let period = period(env);
        if job.keep.is_some() {
            let due_at = match &outcome {
                Ok((newest, _)) => newest.made_at + period,
                Err(_) => env.wall_time() + period.min(RETRY_PERIOD),
            };
            let intact =
                outcome.as_ref().ok().map(|(newest, _)| newest).filter(|it| it.errors.is_empty());
            (self.not_due, self.is_failing) = (Some((job.now, due_at)), intact.is_none());
            self.last_made_at = intact.map(|it| it.made_at).or(self.last_made_at);
            if outcome.is_ok()
                && env.settings().owner.is_none()
                && is_on_one_disk(&job.dir, &env.first_world().dir)
            {
                tracing::warn!(
                    "the backups in {} are on the world's own disk, and would be lost with it; set backup.dir to a folder on another",
                    job.dir.display()
                );
            }
        }
        let answer = match outcome {
            Ok((_, false)) => return None,
            Ok((made, true)) => {
                let mib = |bytes| format!("{:.1}", bytes as f64 / f64::from(1 << 20));
                let key = match (made.errors.is_empty(), unsaved.is_empty()) {
                    (true, true) => "backup-done",
                    (true, false) => "backup-behind",
                    (false, _) => "backup-flawed",
                };
                let text = Text::key(key).with("id", made.id).with("folder", job.dir.display());
                let text = text.with("mib", mib(made.bytes)).with("new", mib(made.new_bytes));
                let text =
                    text.with("rooms", unsaved.join(", ")).with("flaws", made.errors.join("; "));
                if key == "backup-done" { Ok(text) } else { Err(text) }
            }
            Err(cause) => Err(Text::key("backup-failed").with("cause", cause)),
        };
        log_result(env, job.requester, answer)
    }
}

fn period(env: &Env) -> Duration {
    Duration::from_secs(u64::from(env.settings().backup.every_minutes) * 60)
}

/// A scheduled command's answer would only go to the log again, so none is owed to it.
fn log_result(env: &Env, requester: Option<Requester>, result: Result<Text, Text>) -> OwedAnswer {
    match &result {
        Ok(text) => tracing::info!("{}", env.translate(text)),
        Err(text) => tracing::error!("{}", env.translate(text)),
    }
    let requester = requester.filter(|requester| !matches!(requester, Requester::Timer(_)))?;
    Some((requester, one_line(result)))
}
