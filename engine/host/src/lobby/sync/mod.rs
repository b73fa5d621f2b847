//! Keeping the lobby in step with its network.
//!
//! Each pass compares what this server has with the view of etcd, acts on the difference, and asks for the
//! writes that are missing. A write holds only if its key is still as the view has it, so a race or a lost
//! answer needs no care: the next pass sees what has become of it.

mod hosting;
mod news;
mod orders;
mod records;
mod round;
mod sessions;
mod transfers;

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use loam_cluster::{Change, Cluster, ClusterError, Directory, Section};
use loam_protocol::{PROTOCOL_VERSION, Text};

use self::{
    hosting::HostedRooms, orders::Orders, records::SharedRecords, round::Round, sessions::Sessions,
    transfers::Transfers,
};
use super::{
    network::{Errand, Note, Order, Plan, ServerEntry},
    parts::Parts,
    rooms::MAIN_ROOM,
};
use crate::{HostError, Membership, messages::Requester};

/// With no news, a pass is made this often.
const PASS_PERIOD: Duration = Duration::from_millis(100);
/// How often `worldmods/` is listed, so that a mod which is copied there needs no restart.
const MODS_PERIOD: Duration = Duration::from_secs(1);
const NOTES_PER_ROUND_MAX: usize = 128;
/// A change to the records that has not landed by then counts as failed, although it is still tried.
const RECORD_TIMEOUT: Duration = Duration::from_secs(5);

pub(super) struct NetworkSync {
    cluster: Arc<Cluster>,
    directory: Directory,
    entry: ServerEntry,
    records: SharedRecords,
    sessions: Sessions,
    transfers: Transfers,
    hosting: HostedRooms,
    orders: Orders,
    /// How many held answers wait for the changes that were made up to that time.
    awaited: Option<(usize, Duration)>,
    last_failure: Option<String>,
    /// The kicks of the round that is under way, which are sent again if that fails.
    expulsions: Vec<Note>,
    pass_due_at: Duration,
    mods_due_at: Duration,
}

impl NetworkSync {
    /// Blocks until the lobby has the network's records.
    pub(super) fn join(
        lobby: &mut Parts,
        Membership { cluster, address }: Membership,
    ) -> Result<Self, HostError> {
        let read = |value: &[u8]| serde_json::from_slice::<ServerEntry>(value).unwrap_or_default();
        let folder = cluster.folder_id()?;
        // This server has that data folder and that address now, so whichever had both before is dead.
        let is_predecessor = |value: &[u8]| matches!(read(value), it if it.address == address && it.folder == folder);
        if let Some(other) = Directory::await_own_name(&cluster, is_predecessor)? {
            return Err(name_taken(&cluster, &read(&other)));
        }
        let entry = ServerEntry {
            instance: fastrand::u64(..),
            folder,
            protocol: PROTOCOL_VERSION,
            version: env!("CARGO_PKG_VERSION").to_owned(),
            address,
            ..ServerEntry::default()
        };
        let mut sync = Self {
            directory: Directory::open(Arc::clone(&cluster))?,
            transfers: Transfers::new(
                cluster.server_key()?.fingerprint().to_bytes().unwrap_or_default(),
            ),
            cluster,
            entry,
            records: SharedRecords::default(),
            sessions: Sessions::default(),
            hosting: HostedRooms::default(),
            orders: Orders::default(),
            awaited: None,
            last_failure: None,
            expulsions: Vec::new(),
            pass_due_at: Duration::ZERO,
            mods_due_at: Duration::ZERO,
        };
        let (changes, _) = sync.directory.poll();
        // These notes were said before this server was there.
        sync.receive(lobby, changes.into_iter().filter(|it| it.section != Section::Notes));
        let view = lobby.network.view();
        if let Some((name, other)) =
            view.servers().iter().find(|(_, it)| it.protocol != PROTOCOL_VERSION)
        {
            return Err(ClusterError::Setup(format!(
                "the server {name} runs Loam {} with protocol {}, and this is Loam {} with protocol {PROTOCOL_VERSION}; \
                 players could not go from one to the other, so stop all servers for this upgrade",
                other.version, other.protocol, sync.entry.version
            )).into());
        }
        let (env, saved_rooms, worlds) = (&lobby.env, &mut lobby.saved_rooms, &mut lobby.worlds);
        let main = saved_rooms.main(env, view.worlds(), worlds)?;
        let others = saved_rooms.others(env, view.worlds(), worlds, |key| view.plan(key).is_none());
        for blueprint in [main].into_iter().chain(others) {
            let plan = Plan::new(env, view.own_name(), blueprint);
            sync.orders.add(
                Requester::Timer(MAIN_ROOM),
                Order::Open(Box::new(plan)),
                Duration::ZERO,
            );
        }
        Ok(sync)
    }

    /// Whether this server is listed, and the main room is open somewhere or cannot be.
    pub(super) fn has_settled(&self, lobby: &Parts) -> bool {
        let view = lobby.network.view();
        let mut main = view.plans().values().filter(|it| it.blueprint.is_main);
        self.orders.is_empty()
            && view.servers().contains_key(view.own_name())
            && main.all(|it| {
                view.open_on(it).is_some()
                    || view.hosting(it).is_none() && view.candidates(it).is_empty()
            })
    }

    /// An error means that the server must stop.
    pub(super) fn tick(&mut self, lobby: &mut Parts) -> Result<(), HostError> {
        let (now, errands) = (lobby.env.now(), lobby.network.take_errands());
        let logins = lobby.logins.take_held();
        let has_news = self.exchange(lobby) || !errands.is_empty() || !logins.is_empty();
        for (login, password) in logins {
            self.sessions.admit(login, password, now);
        }
        for errand in errands {
            match errand {
                Errand::Order(requester, order) => self.orders.add(requester, order, now),
                Errand::Ended(room, ending) => self.hosting.note_ending(room, ending, now),
            }
        }
        self.release_answers(lobby);
        let mut round = Round::default();
        if has_news || now >= self.pass_due_at {
            self.pass_due_at = now + PASS_PERIOD;
            self.keep_entry_up(lobby, &mut round)?;
            self.orders.advance(lobby, &mut round);
            self.hosting.advance(lobby, &mut round);
            self.sessions.advance(lobby, &mut round);
            self.transfers.advance(lobby, &self.sessions, &self.orders, self.entry.is_draining);
        }
        self.write(lobby, round);
        Ok(())
    }

    /// Waits until the records' changes have landed, and the rooms that have closed are forgotten.
    pub(super) fn flush(&mut self, lobby: &mut Parts, reason: &Text) -> Result<(), String> {
        self.sessions.close_all(reason);
        for errand in lobby.network.take_errands() {
            if let Errand::Ended(room, ending) = errand {
                self.hosting.note_ending(room, ending, lobby.env.now());
            }
        }
        let deadline = Instant::now() + RECORD_TIMEOUT;
        while Instant::now() < deadline {
            self.exchange(lobby);
            let mut round = Round::default();
            let plans = lobby.network.view().plans().iter();
            for (key, _) in
                plans.filter(|(_, plan)| self.hosting.closed_plans().any(|it| it == plan.id))
            {
                round.delete(Section::Plans, key);
            }
            self.write(lobby, round);
            if !self.directory.is_writing() {
                return Ok(());
            }
            std::thread::sleep(Duration::from_millis(5));
        }
        let cause = self.records.pending_since().map(|_| self.failure());
        lobby.records.set_failure(cause.clone());
        cause.map_or(Ok(()), Err)
    }

    /// Call once the rooms have let their worlds go.
    pub(super) fn leave(&self) {
        self.cluster.leave();
    }

    /// Takes in this server's changes to the records, and then etcd's news. Returns whether there was any.
    fn exchange(&mut self, lobby: &mut Parts) -> bool {
        let now = lobby.env.now();
        lobby.with_records(|_, tables| self.records.take_own(tables, now));
        let (changes, outcome) = self.directory.poll();
        let has_news = !changes.is_empty() || outcome.is_some();
        if let Some(outcome) = outcome {
            let unsure = self.expulsions.drain(..).filter(|_| outcome.is_err());
            unsure.for_each(|note| lobby.network.tell(note));
            self.last_failure = outcome.err();
        }
        self.receive(lobby, changes);
        has_news
    }

    fn receive(&mut self, lobby: &mut Parts, changes: impl IntoIterator<Item = Change>) {
        let (mut adopted, mut notes) = (Vec::new(), Vec::new());
        for change in changes {
            let (name, value) = (&change.name, change.value.as_deref());
            match change.section {
                Section::Records => adopted.extend(
                    lobby.with_records(|_, tables| self.records.receive(tables, name, value)),
                ),
                Section::Notes => {
                    let said: Vec<Note> =
                        value.and_then(|it| serde_json::from_slice(it).ok()).unwrap_or_default();
                    notes
                        .extend(said.into_iter().map(|note| (name == self.cluster.server(), note)));
                }
                _ => lobby.network.apply(change),
            }
        }
        news::apply_records(lobby, &adopted);
        for (is_own, note) in notes {
            match note {
                Note::Drain { server, is_draining } if server == self.cluster.server() => {
                    self.entry.is_draining = is_draining
                }
                _ if is_own => {}
                note => news::apply_note(lobby, note),
            }
        }
    }

    fn release_answers(&mut self, lobby: &mut Parts) {
        let (now, since) = (lobby.env.now(), self.records.pending_since());
        let has_failed = since.is_some_and(|it| now > it + RECORD_TIMEOUT);
        lobby.records.set_failure(has_failed.then(|| self.failure()));
        let (count, until) = *self.awaited.get_or_insert((lobby.held_answer_count(), now));
        if count == 0 || has_failed || since.is_none_or(|it| it > until) {
            self.awaited = None;
            lobby.release_held_answers(count);
        }
    }

    fn keep_entry_up(&mut self, lobby: &Parts, round: &mut Round) -> Result<(), HostError> {
        let now = lobby.env.now();
        self.entry.refusals = self.hosting.refusals(now);
        if now >= self.mods_due_at {
            self.mods_due_at = now + MODS_PERIOD;
            self.entry.mods = crate::server_mods::installed(lobby.env.data().path());
        }
        match lobby.network.view().servers().get(self.cluster.server()) {
            Some(other) if other.instance != self.entry.instance => {
                return Err(name_taken(&self.cluster, other));
            }
            Some(own) if *own == self.entry => {}
            _ => round.put(Section::Servers, self.cluster.server(), &self.entry),
        }
        Ok(())
    }

    /// While another round is under way, this one is dropped: that round's end brings a pass.
    fn write(&mut self, lobby: &mut Parts, round: Round) {
        if self.directory.is_writing() {
            return;
        }
        // Records go first, so that a new account is there before its player can be elsewhere.
        let writes = Vec::from_iter(self.records.writes().into_iter().chain(round.into_writes()));
        let notes = lobby.network.take_notes(NOTES_PER_ROUND_MAX);
        if !writes.is_empty() || !notes.is_empty() {
            self.expulsions
                .extend(notes.iter().filter(|it| matches!(it, Note::Expel { .. })).cloned());
            self.directory.write(writes, serde_json::to_vec(&notes).unwrap_or_default());
        }
    }

    fn failure(&self) -> String {
        self.last_failure.clone().unwrap_or_else(|| "etcd does not answer".to_owned())
    }
}

fn name_taken(cluster: &Cluster, other: &ServerEntry) -> HostError {
    let cause = format!(
        "the server at {} is called {} too; give each its own cluster.name",
        other.address,
        cluster.server()
    );
    ClusterError::Setup(cause).into()
}
