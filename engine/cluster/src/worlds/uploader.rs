//! Sending a running world's changes to the store, and committing them.

use std::{
    collections::BTreeSet,
    sync::{Arc, Mutex},
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use crossbeam::channel::{Receiver, RecvTimeoutError, Sender, bounded, unbounded};
use loam_store::{Journal, Replica, ReplicaState};

use super::{
    fence::Fence,
    head::{Contents, Head, WorldEntry, encode_segment},
    local_copy::LocalCopy,
    objects::{Object, Objects},
    tree::Tree,
};
use crate::{
    Cluster, ClusterError,
    error::{Result, setup},
    mutex::lock,
};

const UPLOAD_PERIOD: Duration = Duration::from_secs(2);
const RETRY_PERIOD: Duration = Duration::from_millis(500);
/// While uploads fail, a save waits no longer than this, so that the next ones reach the local disk.
const FAILING_WAIT: Duration = Duration::from_secs(3);
/// Past either, a checkpoint is made, since a new owner must fetch and apply them all.
const COMMITS_PER_CHECKPOINT: usize = 150;
const JOURNAL_BYTES_PER_CHECKPOINT: usize = 64 << 20;
/// A segment ends with the write that takes it past this.
const SEGMENT_BYTES: usize = 16 << 20;
/// With so much waiting, the world freezes.
const UNSENT_BYTES_MAX: usize = 1 << 30;

type Answer = Sender<Result<(), String>>;

/// The world's side of the uploader. Dropping it uploads what is left, and lets the world go.
pub(super) struct Handle {
    cluster: Arc<Cluster>,
    status: Arc<Mutex<Status>>,
    running: Option<(Sender<Answer>, JoinHandle<()>)>,
}

#[derive(Clone)]
struct Status {
    /// The lease that the fence hangs on.
    lease: i64,
    /// All that was written before this has been committed.
    committed_at: Instant,
    failure: Option<String>,
    is_overfull: bool,
    is_lost: bool,
}

/// What a claim has found of a world that is kept in the store.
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

pub(super) struct Uploader {
    fence: Fence,
    objects: Objects,
    copy: LocalCopy,
    journal: Journal,
    /// The head as it is to be. It may be ahead of etcd's.
    head: Head,
    contents: Contents,
    is_committed: bool,
    unsent: Vec<Vec<u8>>,
    /// Since the last checkpoint.
    commits: usize,
    journal_bytes: usize,
    /// With the number of segments from before it began, which it makes needless.
    checkpointing: Option<(JoinHandle<Result<Checkpoint>>, usize)>,
    /// Objects that were there when the last checkpoint was done. Those that the head does not name are deleted.
    listed: Vec<String>,
}

struct Checkpoint {
    tree: Tree,
    object: Object,
    listed: Vec<String>,
}

impl Uploader {
    /// Returns once the store has the world as it is now.
    pub(super) fn start(stored: Stored, journal: Journal, seed: u64) -> Result<Handle> {
        let Stored { mut fence, objects, copy, head, mut contents, is_restored } = stored;
        let (cluster, mut listed) = (Arc::clone(&fence.cluster), Vec::new());
        let head = match head {
            Some(head) if is_restored => head,
            old => {
                let made = make_checkpoint(
                    &cluster,
                    &journal,
                    &contents.checkpoint,
                    &objects,
                    fence.number,
                )?;
                contents.files =
                    contents.files.updated(copy.dir(), Journal::covers, &objects, fence.number)?;
                (contents.checkpoint, listed) = (made.tree, made.listed);
                let files = objects.put_json(fence.number, &contents.files)?;
                let head = Head {
                    fence: fence.number,
                    checkpoint: made.object,
                    files,
                    segment: None,
                    segments: 0,
                };
                if !fence
                    .commit(&head, old.is_none().then_some(&WorldEntry { seed, pinned_to: None }))?
                {
                    return Err(ClusterError::Lost(fence.world.clone()));
                }
                copy.set_lineage([fence.number; 2])?;
                head
            }
        };
        let status = Status {
            lease: fence.lease,
            committed_at: Instant::now(),
            failure: None,
            is_overfull: false,
            is_lost: false,
        };
        let uploader = Self {
            commits: head.segments,
            fence,
            objects,
            copy,
            journal,
            head,
            contents,
            listed,
            is_committed: true,
            unsent: Vec::new(),
            journal_bytes: 0,
            checkpointing: None,
        };
        let (status, (requests, asked)) = (Arc::new(Mutex::new(status)), unbounded());
        let shared = Arc::clone(&status);
        let thread = thread::Builder::new()
            .name("upload".to_owned())
            .spawn(move || uploader.run(&asked, &shared));
        Ok(Handle { cluster, status, running: Some((requests, thread.map_err(setup)?)) })
    }

    fn run(mut self, asked: &Receiver<Answer>, status: &Mutex<Status>) {
        let (mut due_at, mut is_closing) = (Instant::now() + UPLOAD_PERIOD, false);
        while !is_closing {
            let first = asked.recv_deadline(due_at);
            is_closing = first.as_ref().is_err_and(RecvTimeoutError::is_disconnected);
            let (answers, began_at) =
                (Vec::from_iter(first.into_iter().chain(asked.try_iter())), Instant::now());
            let is_lost = lock(status).is_lost;
            let outcome = if is_lost {
                Err(ClusterError::Lost(self.fence.world.clone()))
            } else {
                self.upload(is_closing)
            };
            due_at = began_at + if outcome.is_ok() { UPLOAD_PERIOD } else { RETRY_PERIOD };
            self.report(&outcome, began_at, &mut lock(status));
            for answer in answers {
                _ = answer.send(outcome.as_ref().copied().map_err(ToString::to_string));
            }
        }
        // The database must be closed before its folder is moved, or another room can have the world.
        let Self { fence, copy, journal, checkpointing, .. } = self;
        _ = checkpointing.map(|(thread, _)| thread.join());
        drop(journal);
        let outcome = match &*lock(status) {
            Status { is_lost: true, .. } => copy.set_aside(),
            Status { failure: None, .. } => copy.mark_uploaded(),
            _ => Ok(()),
        };
        if let Err(cause) = outcome {
            tracing::warn!("{cause}");
        }
        drop(fence);
    }

    fn report(&self, outcome: &Result<()>, began_at: Instant, status: &mut Status) {
        let (world, failure) = (&self.fence.world, outcome.as_ref().err().map(ToString::to_string));
        match (&status.failure, &failure) {
            (None, Some(cause)) => {
                tracing::error!("the world {world} is saved on this server alone: {cause}")
            }
            (Some(_), None) => tracing::info!("the world {world} is in the store again"),
            _ => {}
        }
        *status = Status {
            lease: self.fence.lease,
            committed_at: if outcome.is_ok() { began_at } else { status.committed_at },
            failure,
            is_overfull: self.unsent.iter().map(Vec::len).sum::<usize>() > UNSENT_BYTES_MAX,
            is_lost: matches!(outcome, Err(ClusterError::Lost(_))),
        };
    }

    fn upload(&mut self, is_closing: bool) -> Result<()> {
        // First, so that the writes which are taken next reach beyond the checkpoint.
        self.adopt_checkpoint();
        self.unsent.extend(self.journal.take());
        let sent = self.send_journal().and_then(|()| self.send_files());
        let mut is_refused = sent.is_ok() && !self.commit()?;
        if is_refused || self.fence.lease != self.fence.cluster.lease.id() {
            self.take_fence_again()?;
            is_refused = sent.is_ok() && !self.commit()?;
        }
        sent?;
        if is_refused {
            return Err(setup("etcd has refused the commit"));
        }
        self.delete_garbage();
        if !is_closing {
            self.begin_checkpoint_if_due();
        }
        Ok(())
    }

    fn send_journal(&mut self) -> Result<()> {
        while !self.unsent.is_empty() {
            let mut bytes = 0;
            let last = self.unsent.iter().position(|write| {
                bytes += write.len();
                bytes >= SEGMENT_BYTES
            });
            let count = last.map_or(self.unsent.len(), |last| last + 1);
            let body = encode_segment(self.contents.segments.last(), &self.unsent[..count]);
            self.contents.segments.push(self.objects.put(self.fence.number, &body)?);
            self.unsent.drain(..count);
            (self.journal_bytes, self.is_committed) = (self.journal_bytes + body.len(), false);
        }
        Ok(())
    }

    fn send_files(&mut self) -> Result<()> {
        let files = self.contents.files.updated(
            self.copy.dir(),
            Journal::covers,
            &self.objects,
            self.fence.number,
        )?;
        if files != self.contents.files {
            self.head.files = self.objects.put_json(self.fence.number, &files)?;
            (self.contents.files, self.is_committed) = (files, false);
        }
        Ok(())
    }

    /// Returns whether etcd has the head now.
    fn commit(&mut self) -> Result<bool> {
        if !self.is_committed {
            let (head, segments) = (&mut self.head, &self.contents.segments);
            (head.fence, head.segment, head.segments) =
                (self.fence.number, segments.last().cloned(), segments.len());
            self.is_committed = self.fence.commit(head, None)?;
            self.commits += usize::from(self.is_committed);
        }
        Ok(self.is_committed)
    }

    /// The world stays this server's if no other has it, or has committed to it.
    fn take_fence_again(&mut self) -> Result<()> {
        let (head, lineage) =
            (Head::read(&self.fence.cluster, &self.fence.world)?, self.copy.lineage());
        match head.filter(|(head, _)| lineage.contains(&head.fence)) {
            Some((head, revision)) if self.fence.take_again(revision)? => {
                self.copy.set_lineage([head.fence, self.fence.number])
            }
            _ => Err(ClusterError::Lost(self.fence.world.clone())),
        }
    }

    fn begin_checkpoint_if_due(&mut self) {
        let is_due = self.commits >= COMMITS_PER_CHECKPOINT
            || self.journal_bytes >= JOURNAL_BYTES_PER_CHECKPOINT;
        if !is_due || self.checkpointing.is_some() {
            return;
        }
        let (cluster, journal, objects) =
            (Arc::clone(&self.fence.cluster), self.journal.clone(), self.objects.clone());
        let (last, fence) = (self.contents.checkpoint.clone(), self.fence.number);
        // Commits go on meanwhile, since a large world's checkpoint can take minutes.
        let thread =
            thread::spawn(move || make_checkpoint(&cluster, &journal, &last, &objects, fence));
        self.checkpointing = Some((thread, self.contents.segments.len()));
    }

    fn adopt_checkpoint(&mut self) {
        let Some((thread, covered)) =
            self.checkpointing.take_if(|(thread, _)| thread.is_finished())
        else {
            return;
        };
        match thread.join().unwrap_or_else(|_| Err(setup("it has crashed"))) {
            Ok(Checkpoint { tree, object, listed }) => {
                (self.contents.checkpoint, self.head.checkpoint, self.listed) =
                    (tree, object, listed);
                self.contents.segments.drain(..covered);
                (self.commits, self.journal_bytes, self.is_committed) = (0, 0, false);
            }
            Err(cause) => {
                tracing::warn!(
                    "a checkpoint of {} has failed, and is tried again: {cause}",
                    self.fence.world
                );
                (self.commits, self.journal_bytes) = (COMMITS_PER_CHECKPOINT * 9 / 10, 0);
            }
        }
    }

    /// Call after a commit. Every later head, whoever commits it, names only this one's objects and newer ones.
    fn delete_garbage(&mut self) {
        let mut garbage = std::mem::take(&mut self.listed);
        if garbage.is_empty() {
            return;
        }
        let Contents { checkpoint, files, segments } = &self.contents;
        let named = checkpoint
            .objects()
            .chain(files.objects())
            .chain(segments)
            .chain([&self.head.checkpoint, &self.head.files]);
        let named = BTreeSet::from_iter(named.map(|it| &it.name));
        garbage.retain(|name| !named.contains(name));
        let objects = self.objects.clone();
        // What is left over is listed again with the next checkpoint.
        thread::spawn(move || {
            objects.delete(&garbage).inspect_err(|cause| tracing::debug!("{cause}"))
        });
    }
}

fn make_checkpoint(
    cluster: &Cluster,
    journal: &Journal,
    last: &Tree,
    objects: &Objects,
    fence: i64,
) -> Result<Checkpoint> {
    let scratch = cluster.scratch()?;
    journal.checkpoint(scratch.path())?;
    let tree = last.updated(scratch.path(), |_| false, objects, fence)?;
    Ok(Checkpoint {
        object: objects.put_json(fence, &tree)?,
        listed: objects.list_up_to(fence)?,
        tree,
    })
}

impl Replica for Handle {
    fn flush(&self) -> Result<(), String> {
        let (answer, answered) = bounded(1);
        self.running.iter().for_each(|(requests, _)| _ = requests.send(answer.clone()));
        drop(answer);
        loop {
            match answered.recv_timeout(FAILING_WAIT) {
                Ok(outcome) => return outcome,
                Err(RecvTimeoutError::Disconnected) => {
                    return Err("its uploader has crashed".to_owned());
                }
                Err(RecvTimeoutError::Timeout) => {
                    lock(&self.status).failure.clone().map_or(Ok(()), Err)?
                }
            }
        }
    }

    fn state(&self) -> ReplicaState {
        let status = lock(&self.status);
        let is_late = status.committed_at.elapsed() > self.cluster.config.unsaved_max;
        if status.is_lost {
            ReplicaState::Lost
        } else if is_late || status.is_overfull || !self.cluster.lease.is_fresh(status.lease) {
            ReplicaState::Frozen
        } else if status.failure.is_some() {
            ReplicaState::Behind
        } else {
            ReplicaState::Following
        }
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        if let Some((requests, thread)) = self.running.take() {
            drop(requests);
            _ = thread.join();
        }
    }
}
