//! The server's people and rooms: who is here, who may do what, and who goes where.
//!
//! It runs no world. Rooms do, and hear from it by orders, so nothing that happens in one of them
//! can hold it up.

mod accounts;
mod backups;
mod chat;
mod commands;
mod console;
mod hall;
pub(crate) mod imported;
mod listing;
mod login;
mod maps;
mod member;
mod news;
mod records;
mod reload;
mod requests;
mod rooms;
mod seating;
mod shares;
mod table;
mod tally;
mod travel;

use std::{
    collections::BTreeMap,
    sync::Arc,
    time::{Duration, Instant, SystemTime},
};

use crossbeam::channel::{Receiver, Sender, unbounded};
use loam_commands::Tree;
use loam_net::Listener;
use loam_protocol::{RoomId, Text, Translator};
use loam_sim::{EndReason, GameFactory};
use loam_store::DataFolder;
use rustc_hash::FxHashMap;

pub(crate) use self::console::Script;
pub use self::console::{Reply, reply_lines};
use self::{
    accounts::Passwords, backups::Keeper, commands::Handler, console::Console, hall::Hall,
    listing::Listing, login::Logins, member::Member, records::Records, tally::Tally,
};
use crate::{
    HostError, Monitor, Settings, WorldSpec,
    messages::{MemberId, Requester, ToLobby, ToRoom},
    monitor,
    room::{Room, RoomHandle, SharedServices},
};

/// The room of the first world.
const MAIN_ROOM: RoomId = RoomId(1);
const MAIN_ROOM_NAME: &str = "main";

pub(crate) struct Lobby {
    services: Arc<SharedServices>,
    settings: Arc<Settings>,
    data: DataFolder,
    first_world: WorldSpec,
    logins: Logins,
    passwords: Passwords,
    records: Records,
    keeper: Keeper,
    members: BTreeMap<MemberId, Member>,
    /// By name in lower case.
    identities: FxHashMap<String, MemberId>,
    halls: BTreeMap<RoomId, Hall>,
    last_room: RoomId,
    post: Sender<(RoomId, ToLobby)>,
    news: Receiver<(RoomId, ToLobby)>,
    listing: Listing,
    console: Console,
    tally: Tally,
    tree: Tree<Handler>,
    /// For the console and the log.
    english: Translator,
    /// With it, each room runs by itself on that clock.
    start: Option<Instant>,
    now: Duration,
    topped_up_at: Duration,
    /// Without a real clock: what the calendar said when the clock read zero.
    opened_at: SystemTime,
    /// Whether the data folder has been told that there are accounts.
    has_noted_accounts: bool,
    is_ready: bool,
    is_stopping: bool,
    wants_pause: bool,
    /// Why the first world did not open.
    failure: Option<HostError>,
}

impl Lobby {
    pub(crate) fn open(
        games: Arc<dyn GameFactory>,
        world: &WorldSpec,
        mut settings: Settings,
        listener: Box<dyn Listener>,
        monitor: Monitor,
        start: Option<Instant>,
    ) -> Result<Self, HostError> {
        settings.check()?;
        let data = settings.data.get_or_insert_with(|| DataFolder::beside(&world.dir)).clone();
        data.move_out_of_world()?;
        let (post, news) = unbounded();
        let mut lobby = Self {
            records: Records::open(&data)?,
            data,
            first_world: world.clone(),
            services: Arc::new(SharedServices {
                games,
                monitor,
                templates: Default::default(),
                lobby_commands: commands::commands().grammar(),
            }),
            settings: Arc::new(settings),
            logins: Logins::new(listener),
            passwords: Passwords::new(),
            keeper: Keeper::new(),
            members: BTreeMap::new(),
            identities: FxHashMap::default(),
            halls: BTreeMap::new(),
            last_room: RoomId(0),
            post,
            news,
            listing: Listing::default(),
            console: Console::default(),
            tally: Tally::default(),
            tree: commands::with_help(),
            english: Translator::new("en"),
            start,
            now: Duration::ZERO,
            topped_up_at: Duration::ZERO,
            opened_at: SystemTime::now(),
            has_noted_accounts: false,
            is_ready: false,
            is_stopping: false,
            wants_pause: false,
            failure: None,
        };
        lobby.apply_settings();
        lobby.open_main_room()?;
        Ok(lobby)
    }

    pub(crate) fn tick(&mut self, now: Duration) {
        self.now = now;
        if self.is_ready {
            let mut run = |name, work: fn(&mut Self)| {
                monitor::enter(name);
                work(self);
            };
            run("passwords", Self::take_passwords);
            run("logins", Self::attend_to_logins);
            run("quotas", Self::top_up_quotas);
            run("members", Self::attend_to_members);
            run("console", Self::run_console);
            run("rooms", Self::attend_to_halls);
            run("listing", Self::publish);
            run("records", Self::save_records);
            run("backups", Self::attend_to_backups);
            run("figures", Self::publish_figures);
        }
    }

    pub(crate) fn monitor(&self) -> Monitor {
        self.services.monitor.clone()
    }

    pub(crate) fn now(&self) -> Duration {
        self.now
    }

    pub(crate) fn is_ready(&self) -> bool {
        self.is_ready
    }

    pub(crate) fn is_stopping(&self) -> bool {
        self.is_stopping
    }

    /// An error if the first world could not be opened, and the server cannot start.
    pub(crate) fn take_failure(&mut self) -> Result<(), HostError> {
        self.failure.take().map_or(Ok(()), Err)
    }

    /// For a host with no real clock.
    pub(crate) fn set_calendar(&mut self, time: SystemTime) {
        self.opened_at = time - self.now;
    }

    pub(crate) fn set_paused(&mut self, is_paused: bool) {
        self.wants_pause = is_paused;
    }

    pub(crate) fn open_to_friends(&mut self, listener: Box<dyn Listener>) {
        self.logins.listeners.push(listener);
        self.apply_settings();
    }

    pub(crate) fn handles(&mut self) -> impl Iterator<Item = &mut RoomHandle> {
        self.halls.values_mut().map(|hall| &mut hall.handle)
    }

    pub(crate) fn wait_for_workers(&mut self) {
        self.passwords.wait();
        self.records.wait();
        self.handles().for_each(RoomHandle::wait_for_workers);
        // A backup waits for rooms to save, which takes further ticks.
        if !self.halls.values().filter_map(|it| it.handle.room()).any(Room::is_saving_for_backup) {
            self.keeper.wait();
        }
    }

    /// Rooms save side by side. An error is the first world or record that could not be saved.
    pub(crate) fn close(mut self) -> Result<(), HostError> {
        let records = self.records.save_and_wait();
        self.release_held_answers();
        let reason = Text::key("end-shutdown");
        self.logins.close_all(&reason);
        for (&id, hall) in &self.halls {
            hall.handle.send(ToRoom::Close(Requester::Timer(id), EndReason::Shutdown));
        }
        self.members.values().for_each(|member| member.connection.close(&reason));
        let now = self.now;
        self.handles().for_each(|room| room.tick(&|| now));
        self.halls.clear();
        if self.keeper.is_busy() {
            tracing::info!("waiting for the backup that is under way");
        }
        let outcomes = self.news.try_iter().filter_map(|(_, news)| match news {
            ToLobby::Closed(outcome) => outcome.err(),
            _ => None,
        });
        let mut failures = outcomes.chain(records.err().map(HostError::Unsaved));
        let first = failures.next();
        failures.for_each(|cause| tracing::error!("{cause}"));
        first.map_or(Ok(()), Err)
    }

    fn settings(&self) -> &Settings {
        &self.settings
    }

    fn wall_time(&self) -> SystemTime {
        self.start.map_or(self.opened_at + self.now, |_| SystemTime::now())
    }

    /// Seconds since 1970, in which bans and mutes are stored.
    fn wall_s(&self) -> u64 {
        self.wall_time().duration_since(SystemTime::UNIX_EPOCH).map_or(0, |it| it.as_secs())
    }
}
