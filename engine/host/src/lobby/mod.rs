//! The server's people and rooms: who is here, who may do what, and who goes where.
//!
//! The lobby runs no world. Rooms do, and it only exchanges messages with them, so nothing that happens
//! in one of them can hold it up.
//!
//! Each module uses only those before it in this table:
//!
//! | Layer | Modules |
//! |---|---|
//! | what every part is handed | `env`, `actor`, `records`, `digest` |
//! | the parts, each with private state | `accounts`, `members`, `worlds`, `rooms`, `network`, `logins`, `console`, `backups`, `chat`, `listing`, `metrics` |
//! | work that takes several parts | `parts`, `actions` |
//! | where a new command or message goes | `commands`, `requests` from clients, `room_messages` |
//! | keeping in step with other servers | `sync` |
//! | the tick | this file |

mod accounts;
mod actions;
mod actor;
mod backups;
mod chat;
mod commands;
mod console;
mod digest;
mod env;
mod listing;
mod logins;
mod members;
mod metrics;
mod network;
mod parts;
mod records;
mod requests;
mod room_messages;
mod rooms;
mod sync;
mod worlds;

use std::{
    sync::Arc,
    time::{Duration, Instant, SystemTime},
};

use bytes::Bytes;
use crossbeam::channel::Sender;
use loam_net::Listener;
use loam_protocol::{Completions, MediaHash, Text};
use loam_sim::{EndReason, GameFactory};
use loam_store::DataFolder;
use rustc_hash::FxHashMap;

pub(crate) use self::console::{Script, ScriptSource, words_of};
pub use self::rooms::worlds_of_rooms;
use self::{
    accounts::Hashed,
    commands::LobbyCommands,
    env::Env,
    listing::Listing,
    members::Quotas,
    parts::Parts,
    rooms::{MAIN_ROOM, RoomEntry},
    sync::NetworkSync,
};
pub use self::{
    accounts::{ImportedAccount, ImportedBan, import_accounts, registered_names},
    console::{Reply, reply_lines},
    listing::OnlinePlayer,
};
use crate::workers::Workers;
use crate::{
    HostError, MapRequest, Metrics, Monitor, Settings, WorldSpec,
    messages::{Requester, ToLobby, ToRoom},
    monitor,
    room::{Room, RoomHandle, SharedServices},
};

pub(crate) struct Lobby {
    parts: Parts,
    commands: LobbyCommands,
    listing: Listing,
    quotas: Quotas,
    /// `None` for a single server.
    sync: Option<NetworkSync>,
    /// Whether the data folder has been told that there are accounts.
    has_noted_accounts: bool,
    /// Whether play has begun in the first world.
    is_ready: bool,
    /// Why the server cannot start, or go on.
    failure: Option<HostError>,
}

impl Lobby {
    /// With the start of a real clock, each room gets a thread and runs by itself.
    pub(crate) fn open(
        games: Arc<dyn GameFactory>,
        world: &WorldSpec,
        mut settings: Settings,
        listener: Box<dyn Listener>,
        monitor: Monitor,
        clock_start: Option<Instant>,
    ) -> Result<Self, HostError> {
        settings.check()?;
        let data = settings.data.get_or_insert_with(|| DataFolder::beside(&world.dir)).clone();
        data.move_out_of_world()?;
        let (commands, lobby_commands) = LobbyCommands::new();
        let workers = Arc::new(Workers::new(&settings));
        let services = SharedServices {
            games,
            monitor,
            cluster: settings.cluster().cloned(),
            workers,
            templates: Default::default(),
            lobby_commands,
            latest_offer: Default::default(),
        };
        let mut parts =
            Parts::load(Env::new(services, settings, data, world.clone(), clock_start), listener)?;
        parts.apply_settings();
        let membership = parts.env.settings().membership.clone();
        let sync = membership.map(|it| NetworkSync::join(&mut parts, it)).transpose()?;
        if sync.is_none() {
            let main = parts.saved_rooms.main(
                &parts.env,
                parts.network.view().worlds(),
                &mut parts.worlds,
            )?;
            parts.rooms.open(&parts.env, &parts.accounts, &parts.roles, None, main);
        }
        Ok(Self {
            parts,
            commands,
            listing: Listing::default(),
            quotas: Quotas::default(),
            sync,
            has_noted_accounts: false,
            is_ready: false,
            failure: None,
        })
    }

    pub(crate) fn tick(&mut self, now: Duration) {
        self.parts.env.set_now(now);
        if !self.is_ready {
            self.phase("network", Self::sync_with_network);
            self.is_ready = self.sync.as_ref().is_some_and(|it| it.has_settled(&self.parts));
            return;
        }
        self.phase("passwords", Self::take_hashed_passwords);
        self.phase("logins", Self::advance_logins);
        self.phase("quotas", Self::top_up_quotas);
        self.phase("members", Self::receive_from_members);
        self.phase("console", Self::run_console);
        self.phase("rooms", Self::advance_rooms);
        self.phase("network", Self::sync_with_network);
        self.phase("listing", Self::publish_listing);
        self.phase("records", Self::save_records);
        self.phase("backups", Self::advance_backups);
        self.phase("figures", Self::publish_metrics);
    }

    /// Call before or after each tick.
    pub(crate) fn receive_from_rooms(&mut self) {
        monitor::enter("news");
        for (room, message) in self.parts.rooms.take_messages() {
            let is_starting = !self.is_ready && self.sync.is_none();
            match message {
                ToLobby::Closed(outcome) if is_starting => {
                    self.failure = outcome.err();
                    self.parts.rooms.remove(MAIN_ROOM);
                }
                ToLobby::Arrived { .. } if is_starting => {
                    room_messages::handle(&mut self.parts, &self.commands, room, message);
                    let Parts { saved_rooms, env, rooms, accounts, roles, worlds, network, .. } =
                        &mut self.parts;
                    for blueprint in
                        saved_rooms.others(env, network.view().worlds(), worlds, |_| true)
                    {
                        rooms.open(env, accounts, roles, None, blueprint);
                    }
                    self.is_ready = true;
                }
                _ => room_messages::handle(&mut self.parts, &self.commands, room, message),
            }
        }
    }

    /// Rooms save side by side. An error is the first world or record that could not be saved.
    pub(crate) fn close(self) -> Result<(), HostError> {
        let Self { mut parts, mut sync, .. } = self;
        for member in parts.members.iter() {
            parts.accounts.note_seen(member.name(), member.address(), parts.env.wall_s());
        }
        let (reason, now) = (Text::key("end-shutdown"), parts.env.now());
        let records = match &mut sync {
            Some(sync) => sync.flush(&mut parts, &reason),
            None => parts.with_records(|writer, stored| writer.save_and_wait(stored)),
        };
        parts.release_held_answers(parts.held_answer_count());
        parts.logins.close_all(&reason);
        for room in parts.rooms.iter() {
            room.send(ToRoom::Close(Requester::Timer(room.id()), EndReason::Shutdown));
        }
        for member in parts.members.iter() {
            member.connection().close(&reason);
        }
        for room in parts.rooms.iter_mut() {
            room.handle_mut().tick(&|| now);
        }
        let last_messages = parts.rooms.remove_all();
        sync.inspect(NetworkSync::leave);
        if parts.backups.is_busy() {
            tracing::info!("waiting for the backup that is under way");
        }
        let unsaved = last_messages.into_iter().filter_map(|(_, message)| match message {
            ToLobby::Closed(outcome) => outcome.err(),
            _ => None,
        });
        let mut failures = unsaved.chain(records.err().map(HostError::Unsaved));
        let first = failures.next();
        for cause in failures {
            tracing::error!("{cause}");
        }
        first.map_or(Ok(()), Err)
    }
}

/// The phases of the tick.
impl Lobby {
    /// Runs one phase, under the name that the watchdog shows.
    fn phase(&mut self, name: &'static str, work: fn(&mut Self)) {
        monitor::enter(name);
        work(self);
    }

    fn take_hashed_passwords(&mut self) {
        let parts = &mut self.parts;
        while let Some(hashed) = parts.passwords.take_result() {
            match hashed {
                Hashed::Login(id, hash) => {
                    if let Some(result) =
                        parts.with_logins(|logins, gate| logins.finish_hashing(id, hash, gate))
                    {
                        actions::conclude_login(parts, result);
                    }
                }
                Hashed::Changed(change) => actions::apply_password_change(parts, change),
                Hashed::Refused(requester, reason) => parts.answer(requester, Err(vec![reason])),
            }
        }
    }

    fn advance_logins(&mut self) {
        let parts = &mut self.parts;
        for refused in parts.logins.accept(&parts.env, &parts.members) {
            actions::conclude_login(parts, Err(refused));
        }
        // Each login is concluded before the next goes on, which may want the same name or the last place.
        for id in parts.logins.ids() {
            if let Some(result) = parts.with_logins(|logins, gate| logins.advance(id, gate)) {
                actions::conclude_login(parts, result);
            }
        }
        parts.with_logins(|logins, gate| logins.prune_join_requests(gate));
    }

    fn top_up_quotas(&mut self) {
        let Parts { env, members, .. } = &self.parts;
        for (id, reason) in self.quotas.top_up(members, env.settings(), env.now()) {
            actions::disconnect(&mut self.parts, id, &reason);
        }
    }

    fn receive_from_members(&mut self) {
        let received = self.parts.members.receive(self.parts.env.now(), self.parts.env.settings());
        for (id, request) in received.requests {
            requests::handle(&mut self.parts, &self.commands, id, request);
        }
        for (id, reason) in received.failures {
            actions::disconnect(&mut self.parts, id, &reason);
        }
    }

    fn run_console(&mut self) {
        while !self.is_stopping()
            && let Some(line) = self
                .parts
                .console
                .take_next(&self.parts.rooms, |line| commands::is_for_room(&self.parts.env, line))
        {
            self.commands.run(&mut self.parts, Requester::Console, line);
            self.save_records();
        }
    }

    fn advance_rooms(&mut self) {
        self.parts.rooms.tick(&self.parts.env, &self.parts.members);
    }

    fn sync_with_network(&mut self) {
        if let Some(Err(cause)) = self.sync.as_mut().map(|it| it.tick(&mut self.parts)) {
            self.failure = Some(cause);
        }
    }

    fn publish_listing(&mut self) {
        let Parts { env, members, rooms, worlds, network, .. } = &mut self.parts;
        self.listing.publish(env, members, rooms, worlds, network);
    }

    fn save_records(&mut self) {
        let now = self.now();
        if self.sync.is_some()
            || !self.parts.with_records(|writer, stored| writer.save(stored, now))
        {
            return;
        }
        self.parts.release_held_answers(self.parts.held_answer_count());
        let Parts { env, accounts, records, .. } = &self.parts;
        let has_stored_accounts = accounts.count() > 0 && records.failure().is_none();
        if has_stored_accounts
            && env.settings().owner.is_none()
            && !std::mem::replace(&mut self.has_noted_accounts, true)
            && let Err(cause) = env.data().mark_accounts()
        {
            tracing::warn!("{cause}");
        }
    }

    fn advance_backups(&mut self) {
        let (now, parts) = (self.now(), &mut self.parts);
        if let Some((requester, answer)) = parts.backups.collect(&parts.env) {
            parts.answer(requester, answer);
        }
        // A backup waits until the accounts are stored, so that it has them as they are now.
        if parts.backups.is_due(&parts.env)
            && parts.with_records(|writer, stored| writer.save(stored, now))
            && let Some((requester, refusal)) =
                parts.backups.begin(&parts.env, &parts.rooms, &parts.saved_rooms, &parts.worlds)
        {
            parts.answer(requester, refusal);
        }
    }

    fn publish_metrics(&mut self) {
        let parts = &mut self.parts;
        let Some(counted) = parts.counters.take_due(&parts.env, &parts.members) else { return };
        loam_jobs::set_idle(parts.members.iter().next().is_none());
        parts.env.monitor().publish(Metrics {
            accounts: parts.accounts.count(),
            queues: vec![
                ("logins", parts.logins.count()),
                ("passwords", parts.passwords.waiting()),
                ("console", parts.console.pending()),
                ("news", parts.rooms.waiting_messages()),
            ],
            last_backup_at: parts.backups.last_made_at(),
            is_backup_failing: parts.backups.is_failing(),
            is_saving_accounts_failing: parts.records.failure().is_some(),
            network: parts.network.metrics(),
            ..counted
        });
    }
}

/// What a [`Host`](crate::Host) or a [`Server`](crate::Server) asks between ticks.
impl Lobby {
    pub(crate) fn monitor(&self) -> Monitor {
        self.parts.env.monitor().clone()
    }

    pub(crate) fn now(&self) -> Duration {
        self.parts.env.now()
    }

    pub(crate) fn is_ready(&self) -> bool {
        self.is_ready
    }

    pub(crate) fn media(&self) -> FxHashMap<MediaHash, Bytes> {
        self.parts.env.services().latest_offer.files()
    }

    pub(crate) fn is_stopping(&self) -> bool {
        self.parts.env.is_stopping()
    }

    /// An error if the server cannot start, or go on.
    pub(crate) fn take_failure(&mut self) -> Result<(), HostError> {
        self.failure.take().map_or(Ok(()), Err)
    }

    /// For a host with no real clock.
    pub(crate) fn set_calendar(&mut self, time: SystemTime) {
        self.parts.env.set_calendar(time);
    }

    pub(crate) fn set_paused(&mut self, is_paused: bool) {
        self.parts.rooms.set_paused(is_paused);
    }

    pub(crate) fn open_to_friends(&mut self, listener: Box<dyn Listener>) {
        self.parts.logins.add_listener(listener);
        self.parts.apply_settings();
    }

    pub(crate) fn submit(&mut self, line: &str) {
        self.parts.console.submit(line);
    }

    pub(crate) fn submit_script(&mut self, script: Script) {
        self.parts.console.submit_script(&self.parts.env, &self.parts.rooms, script);
    }

    /// The console's room answers if there is one, since it knows its world's commands and names.
    pub(crate) fn complete(&self, line: String, answer: Sender<Completions>) {
        match self.console_handle() {
            Some(room) => room.send(ToRoom::Complete(line, answer)),
            None => _ = answer.send(self.commands.complete_name(line)),
        }
    }

    pub(crate) fn online_players(&self) -> Vec<OnlinePlayer> {
        let Parts { members, rooms, accounts, roles, network, .. } = &self.parts;
        let remote = listing::players_elsewhere(network.view(), members).map(|it| {
            OnlinePlayer::remote(
                it,
                network.view(),
                roles.rights(&accounts.grants(&it.name).unwrap_or_default()),
            )
        });
        members.iter().map(|it| OnlinePlayer::new(it, rooms)).chain(remote).collect()
    }

    pub(crate) fn ask_for_map(&self, request: MapRequest) {
        if let Some(room) = self.parts.rooms.get(MAIN_ROOM) {
            room.send(ToRoom::LiveMap(request));
        }
    }

    pub(crate) fn pending_commands(&self) -> usize {
        self.parts.console.pending()
    }

    pub(crate) fn take_replies(&mut self) -> Vec<Reply> {
        self.parts.console.take_replies()
    }

    pub(crate) fn console_handle(&self) -> Option<&RoomHandle> {
        self.parts.rooms.get(self.parts.console.room()).map(RoomEntry::handle)
    }

    pub(crate) fn console_handle_mut(&mut self) -> Option<&mut RoomHandle> {
        self.parts.rooms.get_mut(self.parts.console.room()).map(RoomEntry::handle_mut)
    }

    pub(crate) fn handles(&mut self) -> impl Iterator<Item = &mut RoomHandle> {
        self.parts.rooms.iter_mut().map(RoomEntry::handle_mut)
    }

    pub(crate) fn wait_for_workers(&mut self) {
        self.parts.passwords.wait();
        self.parts.records.wait();
        self.handles().for_each(RoomHandle::wait_for_workers);
        // A backup waits for rooms to save, which takes further ticks.
        if !self.handles().filter_map(|handle| handle.room()).any(Room::is_saving_for_backup) {
            self.parts.backups.wait();
        }
    }
}
