//! An evening of capture the flag, as clients' screens would drive it.

use std::{sync::Arc, time::Duration};

use loam_client::{Button, Client, ClientState, Intent, Lobby, Options, Play, Replay};
use loam_formats::Recording;
use loam_host::{Host, WorldSpec};
use loam_items::{Holder, MAIN_LIST};
use loam_net::{Conditions, PretendNetwork};
use loam_protocol::{
    Credential, Entrance, Follow, HudKind, LobbyRequest, MatchPhase, Occupant, Password,
    RoomSettings, SeatChange,
};
use loam_survival::Survival;
use loam_voxel::{Block, BlockPos};
use tempfile::TempDir;

const TICK: Duration = Duration::from_millis(50);
const LINK: Conditions = Conditions {
    delay: Duration::from_millis(40),
    datagram_loss_percent: 3,
    bytes_per_second: None,
};
const ANN: usize = 0;
const BOB: usize = 1;
const EYE: usize = 2;

struct Evening {
    host: Host,
    network: PretendNetwork,
    clients: [Option<Client>; 3],
    anns_intent: Intent,
    now: Duration,
}

impl Evening {
    fn tick(&mut self) {
        self.now += TICK;
        let now = self.now;
        self.network.set_time(now);
        self.host.wait_for_workers();
        self.host.tick(&|| now);
        let intents = [std::mem::take(&mut self.anns_intent), Intent::default(), Intent::default()];
        for (client, intent) in self.clients.iter_mut().zip(intents) {
            client.iter_mut().for_each(|client| client.step(&|| now, &intent));
        }
    }

    #[track_caller]
    fn until(&mut self, what: &str, seconds_max: u32, mut holds: impl FnMut(&mut Self) -> bool) {
        for _ in 0..seconds_max * 20 {
            if holds(self) {
                return;
            }
            self.tick();
        }
        panic!("it never came about that {what}");
    }

    fn order(&mut self, line: &str) {
        self.host.submit(line);
        self.until(line, 10, |it| it.host.pending_commands() == 0);
        assert!(self.host.take_replies().iter().all(|reply| !reply.starts_with("error")), "{line}");
    }

    fn log_in(&mut self, who: usize, credential: Credential, entrance: Entrance) {
        let name = ["ann", "bob", "eye"][who].parse().expect("it is a name");
        let link = self.network.connect_from([192, 0, 2, who as u8].into(), LINK);
        self.clients[who] = Some(Client::new(
            link,
            Options { credential, entrance, ..Options::headless(name, 48) },
        ));
        self.until("they are in", 10, |it| {
            matches!(it.client(who).state(), ClientState::Lobby | ClientState::Ready)
        });
    }

    fn ask(&mut self, who: usize, request: LobbyRequest) {
        self.lobby(who).ask(request.clone());
        (0..8).for_each(|_| self.tick());
        assert_eq!(self.lobby(who).take_refusal(), None, "{request:?}");
    }

    fn client(&mut self, who: usize) -> &mut Client {
        self.clients[who].as_mut().expect("they are connected")
    }

    fn lobby(&mut self, who: usize) -> &mut Lobby {
        self.client(who).lobby_mut().expect("they are logged in")
    }

    fn play(&mut self, who: usize) -> &mut Play {
        self.client(who).play_mut().expect("they are in a world")
    }

    fn phase(&mut self) -> Option<MatchPhase> {
        self.lobby(ANN).room.as_ref()?.phase
    }

    fn await_land(&mut self, who: usize, as_observer: bool) {
        let is_there = |play: &Play| play.is_observer() == as_observer && play.is_view_complete();
        self.until("their land has come", 20, |it| it.client(who).play().is_some_and(is_there));
    }

    /// She looks at the ground before her, and walks out of her keep until a block can go there.
    fn build_one_block(&mut self) {
        let stones = |it: &mut Self| {
            let slots = it
                .play(ANN)
                .inventory(Holder::Player)
                .expect("she has one")
                .list(MAIN_LIST)
                .to_vec();
            let content = it.play(ANN).content().clone();
            let places = |name: &str| content.items.def(name).is_some_and(|it| it.places.is_some());
            (0..)
                .zip(slots)
                .find_map(|(at, slot)| slot.filter(|it| places(&it.name)).map(|it| (at, it.count)))
        };
        let (slot, _) = stones(self).expect("her kit has blocks");
        self.play(ANN).select(slot);
        self.until("her block stays", 30, |it| {
            let (yaw, _) = it.play(ANN).angles();
            it.play(ANN).set_angles(yaw, -0.5);
            it.anns_intent = Intent { walk: glam::Vec2::Y, jump: true, ..Intent::default() };
            let aimed = it.play(ANN).aim().map(|hit| hit.pos.neighbour(hit.face));
            let Some(pos) = aimed.filter(|_| it.now.subsec_millis() == 0) else { return false };
            let before = it.host.sim().world.node(pos);
            it.anns_intent = Intent { place: Button::CLICK, ..Intent::default() };
            (0..8).for_each(|_| it.tick());
            it.host.sim().world.node(pos) != before
        });
    }
}

#[test]
fn playthrough_match() {
    let (dir, network) = (TempDir::new().unwrap(), PretendNetwork::new(7));
    let host = Host::open(
        Arc::new(Survival),
        &WorldSpec::new(dir.path()),
        crate::rig::settings(dir.path()),
        Box::new(network.clone()),
    )
    .unwrap();
    let (clients, anns_intent, now) = Default::default();
    let mut evening = Evening { host, network, clients, anns_intent, now };
    let password = || Credential::Password(Password("a long password".to_owned()));
    let flags = Entrance { room: Some("Flags".to_owned()), ..Entrance::default() };

    // Login leads straight into the only room, and from there to the lobby.
    evening.log_in(ANN, password(), Entrance::default());
    evening.ask(ANN, LobbyRequest::Leave);
    let draft = RoomSettings {
        name: "Flags".to_owned(),
        mode: Some("ctf".to_owned()),
        seed: "7".to_owned(),
        allows_observers: true,
        ..RoomSettings::default()
    };
    evening.ask(ANN, LobbyRequest::Create(draft));
    evening.log_in(BOB, password(), Entrance::default());
    assert_eq!(evening.client(BOB).state(), ClientState::Lobby);
    let token = evening.lobby(BOB).take_token().unwrap();
    evening.ask(BOB, LobbyRequest::Join(flags.clone()));
    evening.await_land(BOB, true);
    for line in [
        "room join flags",
        "gamerule ctf_rounds 1",
        "gamerule ctf_captures 1",
        "gamerule ctf_build_seconds 20",
    ] {
        evening.order(line);
    }

    // She has two computer players on her side, and he has nobody.
    for seat in [2, 4] {
        evening.ask(ANN, LobbyRequest::Seat(seat, SeatChange::Computer));
    }
    for seat in [0, 1, 2, 4] {
        evening.ask(ANN, LobbyRequest::Seat(seat, SeatChange::Faction(Some(0))));
    }
    evening.ask(ANN, LobbyRequest::Ready(true));
    evening.ask(BOB, LobbyRequest::Ready(true));
    evening.await_land(ANN, false);
    assert_eq!(evening.phase(), Some(MatchPhase::Playing));
    evening.build_one_block();

    evening.clients[BOB] = None;
    evening.until("his seat is kept", 2, |it| {
        matches!(it.lobby(ANN).table.as_ref().unwrap().seats[1].occupant, Occupant::Away(_))
    });
    evening.log_in(BOB, Credential::Token(token), Entrance::default());
    evening.await_land(BOB, false);
    assert_eq!(evening.lobby(BOB).seat(), Some(1));

    evening.log_in(EYE, password(), Entrance { observes: true, ..flags });
    evening.play(EYE).follow(Follow::Player("CPU-Wren".parse().unwrap()));
    evening.await_land(EYE, true);
    assert!(evening.play(EYE).screen().hud.contains_key("clock"), "a late observer sees the score");

    evening.until("the match is won", 300, |it| matches!(it.phase(), Some(MatchPhase::Over(_))));
    assert!(evening.play(EYE).following().is_some());
    let score = |play: &Play| {
        ["captures_red", "captures_blue"].map(|name| match &play.screen().hud[name].0.kind {
            HudKind::Text { text, .. } => {
                loam_protocol::Translator::new("en").translate(text).trim().to_owned()
            }
            other => panic!("{other:?}"),
        })
    };
    assert_eq!(score(evening.play(BOB)), ["1", "0"]);

    let mut last_map: Vec<(BlockPos, Block)> = Vec::new();
    evening.until("the room has travelled", 15, |it| {
        let world = &it.host.sim().world;
        if world.registry.seed == 7 {
            last_map =
                world.terrain().map.blocks().map(|(pos, block)| (pos, block.clone())).collect();
        }
        it.phase() == Some(MatchPhase::Seating)
    });
    evening.await_land(BOB, true);
    assert_eq!(
        [evening.lobby(ANN).seat(), evening.lobby(BOB).seat(), evening.lobby(EYE).seat()],
        [Some(0), Some(1), None]
    );

    evening.ask(EYE, LobbyRequest::AskReplay);
    evening.until("the replay has come", 20, |it| it.lobby(EYE).replay_progress() == Some(1.0));
    let recording = Recording::from_file(&evening.lobby(EYE).take_replay().unwrap()[..]).unwrap();
    last_map.retain(|(pos, _)| recording.keyframe.blocks.contains_key(&pos.0.to_array()));
    assert!(last_map.len() > 100);
    let mut replay =
        Replay::new(recording, &Options::headless("eye".parse().unwrap(), 256)).unwrap();
    let differing = |replay: &Replay| {
        let is_same = |one: &Block, other: &Block| {
            one.content == other.content && one.param2 == other.param2 && one.light == other.light
        };
        let map = replay.play().terrain().map;
        last_map
            .iter()
            .filter(|(pos, block)| !map.block(*pos).is_some_and(|it| is_same(it, block)))
            .count()
    };
    replay.step(&|| Duration::ZERO, &Intent::default()).unwrap();
    assert!(
        (1..last_map.len() / 2).contains(&differing(&replay)),
        "it begins before anything was built"
    );
    replay.set_speed(16.0);
    for frame in 1..=replay.length().div_duration_f32(16 * TICK) as u32 + 2 {
        replay.step(&|| frame * TICK, &Intent::default()).unwrap();
    }
    assert_eq!((replay.position(), differing(&replay)), (replay.length(), 0));
    assert_eq!(score(replay.play()), ["1", "0"]);
}
