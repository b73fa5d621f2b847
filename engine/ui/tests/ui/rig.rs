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
use loam_protocol::{Definitions, EntityId, Epoch, Request, ToClient, ToServer, Wire};
use loam_ui::{Command, Control, InGame, Interface, Lobby, Settings, Stage, WorldEntry};
use loam_voxel::NodeRegistry;

pub(crate) const SCREEN: Rect = Rect { min: Pos2::ZERO, max: Pos2::new(800.0, 450.0) };

#[derive(Clone, Default)]
struct Script(Arc<Mutex<(VecDeque<ToClient>, Vec<Request>)>>);

impl Script {
    fn with<R>(&self, act: impl FnOnce(&mut VecDeque<ToClient>, &mut Vec<Request>) -> R) -> R {
        let (to_client, requests) = &mut *self.0.lock().expect("no test shares it");
        act(to_client, requests)
    }
}

impl Link for Script {
    fn send(&mut self, channel: Channel, message: Bytes) {
        if let (Channel::Control, Ok(ToServer::Play(_, request))) =
            (channel, ToServer::decode(&message))
        {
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
    pub(crate) commands: Vec<Command>,
    /// Every text of the last frame, and where it is.
    pub(crate) texts: Vec<(String, Rect)>,
    client: Option<Client>,
    script: Script,
    now: Duration,
}

impl Rig {
    pub(crate) fn in_menu() -> Self {
        let (settings, worlds, commands, texts, client, script, now) = Default::default();
        let mut rig = Self {
            interface: Interface::new("en"),
            settings,
            worlds,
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
        let mut rig = Self::in_menu();
        let options = Options::headless("Ada".parse().expect("a valid name"), 32);
        rig.client = Some(Client::new(Box::new(rig.script.clone()), options));
        let nodes = NodeRegistry::new(Vec::new()).expect("no nodes to be wrong").defs().to_vec();
        let items = ["a:clay", "a:moss", "a:reed"].map(|name| ItemDef {
            name: name.to_owned(),
            groups: [("soft".to_owned(), 1)].into(),
            ..ItemDef::default()
        });
        rig.send(ToClient::Definitions(Box::new(Definitions {
            nodes,
            items: items.into(),
            recipes,
            ..Definitions::default()
        })));
        let (epoch, entity, body, look) = (Epoch(1), EntityId(1), Body::default(), Look::default());
        rig.send(ToClient::Enter {
            epoch,
            world: "test".to_owned(),
            entity,
            body,
            look,
            view_range_max: 32,
        });
        rig
    }

    pub(crate) fn tell(&mut self, event: loam_protocol::Event) {
        self.send(ToClient::Event(event));
    }

    fn send(&mut self, message: ToClient) {
        self.script.with(|to_client, _| to_client.push_back(message));
        self.frame([]);
        self.frame([]);
    }

    /// What the client has sent since the last call.
    pub(crate) fn requests(&mut self) -> Vec<Request> {
        self.frame([]);
        self.script.with(|_, requests| std::mem::take(requests))
    }

    pub(crate) fn play(&mut self) -> &mut Play {
        self.client.as_mut().and_then(Client::play_mut).expect("the rig is in a world")
    }

    pub(crate) fn control(&mut self, control: Control) {
        let play = self.client.as_mut().and_then(Client::play_mut).expect("the rig is in a world");
        assert!(self.interface.take_control(control, play), "{control:?} was not used");
    }

    /// A tenth of a second.
    pub(crate) fn frame(&mut self, events: impl IntoIterator<Item = Event>) {
        self.now += Duration::from_millis(100);
        self.client.iter_mut().for_each(|client| client.step(&|| self.now, &Intent::default()));
        let stage = match self.client.as_mut().and_then(Client::play_mut) {
            None => Stage::Menu(Lobby { worlds: &self.worlds, ..Lobby::default() }),
            Some(play) => {
                play.take_notices().for_each(|notice| self.interface.take_notice(&notice, play));
                let (camera, captions, stats, traffic, round_trip) = Default::default();
                let [is_own_world, shows_crosshair, shows_hints, shows_players] =
                    [true, true, true, false];
                Stage::Playing(InGame {
                    play,
                    camera,
                    is_own_world,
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
        let (mut output, commands) = self.interface.run(input, stage, &mut self.settings);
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
