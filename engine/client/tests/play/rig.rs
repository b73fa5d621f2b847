//! A host and its clients, stepped together. The land is flat stone whose top node is at y = 8.

use std::{
    sync::Arc,
    time::{Duration, SystemTime},
};

use glam::DVec3;
use loam_client::{Button, Client, ClientState, Intent, Lobby, Notice, Options, Play};
use loam_host::{Guests, Host, Settings, Stats, WorldSpec};
use loam_jobs::Pool;
use loam_mapgen::Terrain;
use loam_net::{Conditions, PretendNetwork};
use loam_physics::Look;
use loam_protocol::{Credential, LobbyRequest, Password, Translator};
use loam_sim::{Player, World};
use loam_store::DataFolder;
use loam_voxel::NodePos;
use tempfile::TempDir;

use crate::game::Sandbox;

pub(crate) const TICK: Duration = Duration::from_millis(50);
/// 150 ms there and back, and one datagram in ten lost.
pub(crate) const BAD_LINK: Conditions = Conditions {
    delay: Duration::from_millis(75),
    datagram_loss_percent: 10,
    bytes_per_second: None,
};

pub(crate) struct Rig {
    pub(crate) host: Host,
    pub(crate) network: PretendNetwork,
    pub(crate) seats: Vec<Seat>,
    pub(crate) now: Duration,
    pub(crate) opened_at: SystemTime,
    pub(crate) is_host_stalled: bool,
    /// How long a tick of the only room seems to take.
    pub(crate) tick_cost: Duration,
    pub(crate) dir: TempDir,
}

pub(crate) struct Seat {
    pub(crate) client: Client,
    pub(crate) intent: Intent,
    pub(crate) notices: Vec<Notice>,
    pub(crate) is_stalled: bool,
    name: String,
}

pub(crate) fn options(name: &str) -> Options {
    Options::headless(name.parse().expect("the name is valid"), 32)
}

pub(crate) fn with_password(name: &str, password: &str) -> Options {
    Options { credential: Credential::Password(Password(password.to_owned())), ..options(name) }
}

pub(crate) fn meshing(name: &str) -> Options {
    Options { mesh_pool: Some(Arc::new(Pool::for_io("mesh"))), ..options(name) }
}

/// Names need no password on loopback, and no backup is made.
pub(crate) fn settings() -> Settings {
    let mut settings = Settings::default();
    (settings.accounts.guests, settings.backup.every_minutes) = (Guests::Loopback, 0);
    settings
}

impl Rig {
    pub(crate) fn new() -> Self {
        Self::with(settings())
    }

    pub(crate) fn with(settings: Settings) -> Self {
        Self::open(TempDir::new().expect("there is a folder for temporary files"), settings)
    }

    fn open(dir: TempDir, settings: Settings) -> Self {
        Self::open_at(dir, settings, SystemTime::now())
    }

    fn open_at(dir: TempDir, settings: Settings, opened_at: SystemTime) -> Self {
        let (network, world) = (
            PretendNetwork::new(1),
            WorldSpec { terrain: Some(Terrain::Flat), ..WorldSpec::new(dir.path()) },
        );
        let settings = Settings { data: Some(DataFolder::at(dir.path())), ..settings };
        let mut host = Host::open(Arc::new(Sandbox), &world, settings, Box::new(network.clone()))
            .expect("the world opens");
        host.set_calendar(opened_at);
        let mut rig = Self {
            opened_at,
            host,
            network,
            seats: Vec::new(),
            now: Duration::ZERO,
            is_host_stalled: false,
            tick_cost: Duration::ZERO,
            dir,
        };
        rig.until("the host is ready", |rig| rig.host.is_ready());
        rig
    }

    pub(crate) fn restart(self) -> Self {
        self.restart_with(settings())
    }

    pub(crate) fn restart_with(self, settings: Settings) -> Self {
        self.host.close().expect("the world is saved");
        Self::open_at(self.dir, settings, self.opened_at + self.now)
    }

    /// Restarts without a last save, as after a kill.
    pub(crate) fn crash(self) -> Self {
        drop(self.host);
        Self::open(self.dir, settings())
    }

    pub(crate) fn tick(&mut self) {
        self.now += TICK;
        self.network.set_time(self.now);
        let now = self.now;
        if !self.is_host_stalled {
            self.host.wait_for_workers();
            // The lobby reads the clock once, and so does the room before its work.
            let (reads, cost) = (std::cell::Cell::new(0), self.tick_cost);
            self.host.tick(&|| if reads.replace(reads.get() + 1) < 2 { now } else { now + cost });
        }
        for seat in self.seats.iter_mut().filter(|seat| !seat.is_stalled) {
            seat.client.play_mut().into_iter().for_each(Play::wait_for_meshes);
            seat.client.step(&|| now, &seat.intent);
            let heard = seat.client.lobby_mut().into_iter().flat_map(Lobby::take_chat);
            seat.notices.extend(heard.map(|(kind, text)| Notice::Chat(kind, text)));
            seat.notices.extend(seat.client.play_mut().into_iter().flat_map(Play::take_notices));
            (seat.intent.dig.pressed, seat.intent.place.pressed) = (false, false);
        }
    }

    pub(crate) fn run(&mut self, ticks: usize) {
        (0..ticks).for_each(|_| self.tick());
    }

    #[track_caller]
    pub(crate) fn until(&mut self, what: &str, mut holds: impl FnMut(&mut Self) -> bool) {
        for _ in 0..3000 {
            if holds(self) {
                return;
            }
            self.tick();
        }
        panic!("it never came about that {what}");
    }

    /// Returns the new seat at once.
    pub(crate) fn connect(&mut self, options: Options, conditions: Conditions) -> usize {
        self.seat(self.network.connect(conditions), options)
    }

    /// From another machine, and returns once the login has been answered.
    pub(crate) fn log_in_from(&mut self, address: &str, options: Options) -> usize {
        let address = address.parse().expect("it is an address");
        let seat = self.seat(self.network.connect_from(address, Conditions::default()), options);
        self.arrive(seat);
        seat
    }

    pub(crate) fn log_in(&mut self, options: Options) -> usize {
        self.log_in_from("127.0.0.1", options)
    }

    /// Waits until the player is in a world or the lobby, or has been refused.
    #[track_caller]
    pub(crate) fn arrive(&mut self, seat: usize) {
        self.run(3);
        self.until("the player gets somewhere", |rig| {
            matches!(
                rig.seats[seat].client.state(),
                ClientState::Ready | ClientState::Lobby | ClientState::Ended(_)
            )
        });
        self.run(2);
    }

    #[track_caller]
    pub(crate) fn lobby(&mut self, seat: usize) -> &mut Lobby {
        self.seats[seat].client.lobby_mut().expect("the player has been welcomed")
    }

    /// Waits for what comes of a request, and returns any refusal in English.
    pub(crate) fn ask(&mut self, seat: usize, request: LobbyRequest) -> Option<String> {
        self.lobby(seat).ask(request);
        self.run(3);
        self.arrive(seat);
        self.lobby(seat).take_refusal().map(|reason| Translator::new("en").translate(&reason))
    }

    /// Types a line, and returns what the player hears then.
    pub(crate) fn say(&mut self, seat: usize, line: &str) -> String {
        self.chat(seat);
        self.ask(seat, LobbyRequest::Say(line.to_owned()));
        self.run(2);
        self.chat(seat).join("\n")
    }

    /// The link is lost without a word, and the server gives up on it.
    pub(crate) fn lose_link(&mut self, seat: usize) {
        self.seats[seat].is_stalled = true;
        self.run(31 * 20);
    }

    pub(crate) fn stats(&self) -> Stats {
        self.host.stats().expect("the console is in a room")
    }

    fn seat(&mut self, link: Box<dyn loam_net::Link>, options: Options) -> usize {
        let name = options.name.to_string();
        let client = Client::new(link, options);
        self.seats.push(Seat {
            client,
            intent: Intent::default(),
            notices: Vec::new(),
            is_stalled: false,
            name,
        });
        self.seats.len() - 1
    }

    /// Returns once the player has all their land.
    pub(crate) fn join_with(&mut self, options: Options, conditions: Conditions) -> usize {
        let seat = self.connect(options, conditions);
        self.settle(seat);
        seat
    }

    pub(crate) fn join(&mut self, name: &str) -> usize {
        self.join_with(options(name), Conditions::default())
    }

    #[track_caller]
    pub(crate) fn settle(&mut self, seat: usize) {
        self.run(8);
        let is_settled = |play: &Play| play.is_view_complete() && play.unanswered_actions() == 0;
        self.until("the client has caught up", |rig| {
            rig.seats[seat].client.play().is_some_and(is_settled)
        });
    }

    /// Runs a console command to its end, and a tick more for clients to hear of it.
    pub(crate) fn command(&mut self, line: &str) -> String {
        self.host.submit(line);
        self.until("the command ends", |rig| rig.host.pending_commands() == 0);
        self.tick();
        self.host.take_replies().join("\n")
    }

    #[track_caller]
    pub(crate) fn order(&mut self, line: &str) {
        let reply = self.command(line);
        assert!(!reply.starts_with("error"), "{line}: {reply}");
    }

    #[track_caller]
    pub(crate) fn play(&mut self, seat: usize) -> &mut Play {
        assert_eq!(self.seats[seat].client.state(), ClientState::Ready);
        self.seats[seat].client.play_mut().expect("it is ready")
    }

    pub(crate) fn world(&mut self) -> &mut World {
        &mut self.host.sim().world
    }

    /// The server's side of a seat.
    pub(crate) fn player(&mut self, seat: usize) -> &Player {
        let mut players = self.host.sim().world.players().map(|(_, player)| player);
        players
            .find(|player| player.name.as_str() == self.seats[seat].name)
            .expect("the player is in the world")
    }

    pub(crate) fn look_at(&mut self, seat: usize, point: [f64; 3]) {
        let play = self.play(seat);
        let look = Look::towards((DVec3::from(point) - play.body().eye()).as_vec3());
        play.set_angles(look.yaw(), look.pitch());
    }

    /// One frame, in which the client predicts the result.
    pub(crate) fn place(&mut self, seat: usize, point: [f64; 3]) {
        self.look_at(seat, point);
        self.seats[seat].intent.place = Button::CLICK;
        self.tick();
    }

    pub(crate) fn dig(&mut self, seat: usize, point: [f64; 3]) {
        self.look_at(seat, point);
        self.seats[seat].intent.dig = Button::CLICK;
        self.tick();
    }

    /// What the client shows at `pos`, in the words of `getnode`.
    pub(crate) fn shown(&mut self, seat: usize, pos: [i32; 3]) -> String {
        let (terrain, pos) = (self.play(seat).terrain(), NodePos(pos.into()));
        let (name, light) = (&terrain.def_at(pos).name, terrain.map.light(pos).unwrap_or_default());
        format!(
            "{name} param2={} sky={} lamp={}",
            terrain.map.node(pos).param2,
            light.sky(),
            light.lamp()
        )
    }

    /// Takes the chat that the seat has seen, in English.
    pub(crate) fn chat(&mut self, seat: usize) -> Vec<String> {
        let line = |notice| {
            if let Notice::Chat(_, text) = notice {
                Some(Translator::new("en").translate(&text))
            } else {
                None
            }
        };
        self.seats[seat].notices.drain(..).filter_map(line).collect()
    }

    /// Waits for the connection to end, and returns the reason in English.
    pub(crate) fn ending(&mut self, seat: usize) -> String {
        self.until("the connection ends", |rig| {
            matches!(rig.seats[seat].client.state(), ClientState::Ended(_))
        });
        let ClientState::Ended(ending) = self.seats[seat].client.state() else { unreachable!() };
        Translator::new("en").translate(&ending.reason)
    }

    /// Every block that both have must be the same, light included.
    #[track_caller]
    pub(crate) fn assert_replica_matches(&mut self, seat: usize) {
        let (replica, truth) = (
            self.seats[seat].client.play().expect("it is ready").terrain().map,
            self.host.sim().world.terrain().map,
        );
        let shared: Vec<_> = replica
            .blocks()
            .filter_map(|(pos, copy)| Some((pos, copy, truth.block(pos)?)))
            .collect();
        assert!(shared.len() > 100);
        for (pos, copy, block) in shared {
            assert!(
                copy.content == block.content
                    && copy.param2 == block.param2
                    && copy.light == block.light,
                "block {pos}"
            );
        }
    }
}
