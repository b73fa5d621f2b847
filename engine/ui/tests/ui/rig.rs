use std::{
    collections::VecDeque,
    net::IpAddr,
    sync::{Arc, Mutex},
    time::Duration,
};

use bytes::Bytes;
use egui::{Event, Key, Modifiers, PointerButton, Pos2, RawInput, Rect, Shape, vec2};
use loam_client::{Client, Intent, Options, Play};
use loam_items::{ItemDef, Recipe};
use loam_net::{Channel, Link, Received};
use loam_physics::{Body, Look};
use loam_protocol::{
    Checksum, Definitions, EntityId, Epoch, LobbyEvent, LobbyRequest, PlayerName, Privileges,
    Request, RoomId, RoomInfo, ToClient, ToServer, Welcome, Wire,
};
use loam_ui::{
    Command, Control, Hosting, InGame, Interface, Listings, PlaySource, Playback, ReplayEntry,
    ServerEntry, Settings, UiState, Wait, WorldEntry,
};
use loam_voxel::NodeRegistry;

pub(crate) const SCREEN: Rect = Rect { min: Pos2::ZERO, max: Pos2::new(800.0, 450.0) };

pub(crate) fn name(name: &str) -> PlayerName {
    name.parse().expect("a valid name")
}

/// Grace's, with space for more.
pub(crate) fn room(id: u32, title: &str) -> RoomInfo {
    RoomInfo {
        id: RoomId(id),
        name: title.to_owned(),
        mode: "creative".to_owned(),
        map: "vale".to_owned(),
        owner: Some(name("Grace")),
        players: 1,
        players_max: 4,
        observers: 0,
        allows_observers: true,
        has_password: false,
        phase: None,
    }
}

#[derive(Clone, Default)]
struct Script(Arc<Mutex<(VecDeque<ToClient>, Vec<ToServer>)>>);

impl Script {
    fn with<R>(&self, act: impl FnOnce(&mut VecDeque<ToClient>, &mut Vec<ToServer>) -> R) -> R {
        let (to_client, requests) = &mut *self.0.lock().expect("no test shares it");
        act(to_client, requests)
    }
}

impl Link for Script {
    fn send(&mut self, channel: Channel, message: Bytes) {
        if let (Channel::Control, Ok(request)) = (channel, ToServer::decode(&message)) {
            self.with(|_, requests| requests.push(request));
        }
    }

    fn receive(&mut self) -> Option<Received> {
        self.with(|to_client, _| {
            Some(Received::Message(Channel::Control, to_client.pop_front()?.encode()))
        })
    }

    fn backlog_bytes(&self) -> usize {
        0
    }

    fn close(&mut self, _: Bytes) {}

    fn remote(&self) -> Option<IpAddr> {
        None
    }

    fn round_trip(&self) -> Duration {
        Duration::ZERO
    }
}

pub(crate) struct Rig {
    pub(crate) interface: Interface,
    pub(crate) settings: Settings,
    pub(crate) worlds: Vec<WorldEntry>,
    pub(crate) nearby: Vec<ServerEntry>,
    pub(crate) replays: Vec<ReplayEntry>,
    pub(crate) content: Option<loam_ui::ContentListing>,
    pub(crate) hosting: Hosting,
    /// With this, the world is shown as a replay's.
    pub(crate) playback: Option<Playback>,
    pub(crate) shows_players: bool,
    pub(crate) commands: Vec<Command>,
    /// Every text of the last frame, and where it is.
    pub(crate) texts: Vec<(String, Rect)>,
    client: Option<Client>,
    script: Script,
    now: Duration,
}

impl Rig {
    pub(crate) fn in_menu() -> Self {
        let (worlds, commands, texts, client, script, now) = Default::default();
        let settings = Settings { name: "Ada".to_owned(), ..Settings::default() };
        let mut rig = Self {
            interface: Interface::new("en"),
            settings,
            worlds,
            nearby: Vec::new(),
            replays: Vec::new(),
            content: None,
            hosting: Hosting::Elsewhere,
            playback: None,
            shows_players: false,
            commands,
            texts,
            client,
            script,
            now,
        };
        rig.frame([]);
        rig
    }

    /// The game has the items `a:clay`, `a:moss` and `a:reed`, all in the group `soft`.
    pub(crate) fn in_world() -> Self {
        Self::with_recipes(Vec::new())
    }

    pub(crate) fn with_recipes(recipes: Vec<Recipe>) -> Self {
        let mut rig = Self::welcomed();
        rig.tell_lobby(LobbyEvent::Room { info: room(1, "Main"), table: None });
        rig.enter_with(Epoch(1), false, recipes);
        rig
    }

    /// As Ada, who has an ordinary player's privileges and is nowhere yet.
    pub(crate) fn welcomed() -> Self {
        let mut rig = Self::in_menu();
        rig.client =
            Some(Client::new(Box::new(rig.script.clone()), Options::headless(name("Ada"), 32)));
        rig.send(ToClient::Welcome(Welcome { name: name("Ada"), is_guest: false, token: None }));
        rig.tell_lobby(LobbyEvent::Privileges(
            Privileges::PLAY | Privileges::CHAT | Privileges::ROOMS,
        ));
        rig
    }

    pub(crate) fn enter(&mut self, epoch: Epoch, is_observer: bool) {
        self.enter_with(epoch, is_observer, Vec::new());
    }

    fn enter_with(&mut self, epoch: Epoch, is_observer: bool, recipes: Vec<Recipe>) {
        let nodes = NodeRegistry::new(Vec::new()).expect("no nodes to be wrong").defs().to_vec();
        let items = ["a:clay", "a:moss", "a:reed"].map(|name| ItemDef {
            name: name.to_owned(),
            groups: [("soft".to_owned(), 1)].into(),
            ..ItemDef::default()
        });
        let definitions =
            Definitions { nodes, items: items.into(), recipes, ..Definitions::default() };
        let (world, checksum) = ("test".to_owned(), Checksum::of(&definitions));
        self.send(ToClient::Offer { epoch, world: world.clone(), checksum });
        self.send(ToClient::Definitions(Box::new(definitions)));
        let (entity, body, look) = (EntityId(1), Body::default(), Look::default());
        self.send(ToClient::Enter {
            epoch,
            world,
            entity,
            body,
            look,
            view_range_max: 32,
            is_observer,
        });
    }

    pub(crate) fn tell_lobby(&mut self, event: LobbyEvent) {
        self.send(ToClient::Lobby(event));
    }

    pub(crate) fn tell(&mut self, event: loam_protocol::Event) {
        self.send(ToClient::Event(event));
    }

    pub(crate) fn send(&mut self, message: ToClient) {
        self.script.with(|to_client, _| to_client.push_back(message));
        self.frame([]);
        self.frame([]);
    }

    /// What the client has sent to its world since the last call.
    pub(crate) fn requests(&mut self) -> Vec<Request> {
        self.sent(
            |message| if let ToServer::Play(_, it) = message { Some(it.clone()) } else { None },
        )
    }

    pub(crate) fn lobby_requests(&mut self) -> Vec<LobbyRequest> {
        self.sent(|message| if let ToServer::Lobby(it) = message { Some(it.clone()) } else { None })
    }

    fn sent<T>(&mut self, pick: impl Fn(&ToServer) -> Option<T>) -> Vec<T> {
        self.frame([]);
        self.script.with(|_, sent| {
            sent.extract_if(.., |it| pick(it).is_some()).filter_map(|it| pick(&it)).collect()
        })
    }

    pub(crate) fn play(&mut self) -> &mut Play {
        self.client.as_mut().and_then(Client::play_mut).expect("the rig is in a world")
    }

    pub(crate) fn control(&mut self, control: Control) {
        let play = self.client.as_mut().and_then(Client::play_mut).expect("the rig is in a world");
        assert!(self.interface.handle_control(control, play), "{control:?} was not used");
    }

    /// A tenth of a second.
    pub(crate) fn frame(&mut self, events: impl IntoIterator<Item = Event>) {
        self.now += Duration::from_millis(100);
        if let Some(client) = &mut self.client {
            client.step(&|| self.now, &Intent::default());
        }
        let client_stage = self.client.as_ref().map(Client::state);
        let is_in_lobby = client_stage == Some(loam_client::ClientState::Lobby);
        let destination = match client_stage {
            Some(loam_client::ClientState::Travelling(world)) => Some(world.to_owned()),
            _ => None,
        };
        let state = match self.client.as_mut().map(Client::lobby_and_play) {
            None => {
                let (worlds, nearby, replays) = (&self.worlds, &self.nearby, &self.replays);
                UiState::Menu(Listings {
                    worlds,
                    nearby,
                    replays,
                    can_import: true,
                    content: self.content.as_ref(),
                    ..Listings::default()
                })
            }
            Some((Some(lobby), None)) if is_in_lobby => UiState::Lobby(lobby, self.hosting),
            Some((None, _) | (_, None)) => {
                UiState::Waiting(Wait::Travelling, destination.as_deref())
            }
            Some((Some(lobby), Some(play))) => {
                for notice in play.take_notices() {
                    self.interface.handle_notice(&notice, play);
                }
                let (camera, captions, stats, traffic, round_trip) = Default::default();
                let [shows_crosshair, shows_hints, shows_players] =
                    [true, true, self.shows_players];
                UiState::Playing(InGame {
                    maps: None,
                    play,
                    camera,
                    source: self
                        .playback
                        .map_or(PlaySource::Room(lobby, self.hosting), PlaySource::Replay),
                    shows_crosshair,
                    shows_hints,
                    shows_players,
                    captions,
                    adapter: "",
                    stats,
                    traffic,
                    round_trip,
                })
            }
        };
        let (events, time) = (events.into_iter().collect(), Some(self.now.as_secs_f64()));
        let input = RawInput { screen_rect: Some(SCREEN), time, events, ..RawInput::default() };
        let (mut output, commands) = self.interface.run(input, state, &mut self.settings);
        output.textures_delta.clear();
        self.commands.extend(commands.into_iter().filter(|command| *command != Command::Click));
        let text = |shape: &Shape| match shape {
            Shape::Text(text) => Some((
                text.galley.text().to_owned(),
                text.galley.rect.translate(text.pos.to_vec2()),
            )),
            _ => None,
        };
        self.texts = output.shapes.iter().filter_map(|clipped| text(&clipped.shape)).collect();
    }

    pub(crate) fn shows(&self, text: &str) -> bool {
        self.texts.iter().any(|(shown, _)| shown == text)
    }

    pub(crate) fn fits_the_window(&self) -> bool {
        let outside = self.texts.iter().filter(|(_, rect)| !SCREEN.contains_rect(*rect));
        outside.inspect(|it| println!("outside the window: {it:?}")).count() == 0
    }

    /// Whether all that is outside the window comes into it when the list in its middle is scrolled to the end.
    pub(crate) fn fits_the_window_by_scrolling(&mut self) -> bool {
        let mut hidden = self.texts.clone();
        hidden.retain(|(_, rect)| !SCREEN.contains_rect(*rect));
        let wheel = Event::MouseWheel {
            unit: egui::MouseWheelUnit::Point,
            delta: vec2(0.0, -SCREEN.height()),
            phase: egui::TouchPhase::Move,
            source: egui::MouseWheelSource::Unknown,
            modifiers: Modifiers::NONE,
        };
        self.frame([Event::PointerMoved(SCREEN.center())]);
        self.frame([wheel]);
        (0..10).for_each(|_| self.frame([]));
        hidden.iter().all(|(text, _)| SCREEN.contains(self.place_of(text)))
    }

    pub(crate) fn place_of(&self, text: &str) -> Pos2 {
        let found = self.texts.iter().rfind(|(shown, _)| shown == text);
        found.unwrap_or_else(|| panic!("{text:?} is not among {:?}", self.texts)).1.center()
    }

    /// The slot whose count reads `count`.
    pub(crate) fn slot_with(&self, count: u16) -> Pos2 {
        self.place_of(&count.to_string()) - vec2(8.0, 8.0)
    }

    pub(crate) fn click(&mut self, pos: Pos2) {
        self.drag(&[pos], PointerButton::Primary, Modifiers::NONE);
    }

    pub(crate) fn click_on(&mut self, text: &str) {
        self.click(self.place_of(text));
    }

    /// All within one frame.
    pub(crate) fn drag(&mut self, path: &[Pos2], button: PointerButton, modifiers: Modifiers) {
        let event = |pos, pressed| Event::PointerButton { pos, button, pressed, modifiers };
        let moves = path.iter().map(|&pos| Event::PointerMoved(pos));
        let start = [Event::PointerMoved(path[0]), event(path[0], true)];
        self.frame(start.into_iter().chain(moves).chain([event(path[path.len() - 1], false)]));
        self.frame([]);
    }

    pub(crate) fn strike(&mut self, key: Key) {
        let event = |pressed| Event::Key {
            key,
            physical_key: None,
            pressed,
            repeat: false,
            modifiers: Modifiers::NONE,
        };
        self.frame([event(true), event(false)]);
        self.frame([]);
    }

    pub(crate) fn write(&mut self, text: &str) {
        self.frame([Event::Text(text.to_owned())]);
    }
}
