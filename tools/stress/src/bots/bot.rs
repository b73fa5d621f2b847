//! One bot: a real client that walks, and digs or places every two seconds.

use std::{collections::BTreeSet, f32::consts::TAU, time::Duration};

use glam::{DVec3, Vec2};
use loam_client::{Button, Client, ClientState, Intent, Play, Traffic};
use loam_items::{HOTBAR_SLOTS, Holder, MAIN_LIST, Slot};
use loam_physics::{Look, Stance};
use loam_protocol::{Entrance, LobbyRequest, Translator};
use loam_voxel::{Node, NodePos};

const EDIT_PERIOD: Duration = Duration::from_secs(2);
const TURN_PERIOD: Duration = Duration::from_millis(1500);
/// Further from its place than this, a bot turns back.
const WANDER_NODES: f64 = 24.0;
/// Looking at the ground a few nodes off.
const EDIT_PITCH: f32 = -0.6;

pub(crate) struct Bot {
    pub(crate) name: String,
    client: Client,
    /// The blocks, and the other bytes, that the bots which this one replaced had received.
    inherited: (u64, f64),
    rng: fastrand::Rng,
    /// Where the bot is to start, until that has been asked for.
    unasked_place: Option<DVec3>,
    home: Option<DVec3>,
    has_arrived: bool,
    has_asked_to_join: bool,
    counts_before: (u64, Duration),
    heading: Option<f32>,
    yaw: f32,
    /// When the bot last chose a direction, and where it was then.
    turned: (Duration, DVec3),
    edit_due_at: Duration,
    digs_next: bool,
    /// An edit that the server has not answered, as it was predicted.
    predicted: Option<(NodePos, Node)>,
    pub(crate) nodes_walked: f64,
    /// Edits that the server has answered, and that came out as predicted.
    pub(crate) edits_acked: u64,
    pub(crate) worlds_seen: BTreeSet<String>,
}

impl Bot {
    pub(crate) fn new(
        client: Client,
        name: String,
        seed: u64,
        place: Option<DVec3>,
        heading: Option<f32>,
    ) -> Self {
        let mut rng = fastrand::Rng::with_seed(seed);
        Self {
            name,
            client,
            inherited: Default::default(),
            unasked_place: place,
            home: place,
            has_arrived: false,
            has_asked_to_join: false,
            counts_before: Default::default(),
            heading,
            yaw: heading.unwrap_or(rng.f32() * TAU),
            turned: (Duration::ZERO, DVec3::ZERO),
            edit_due_at: EDIT_PERIOD.mul_f32(rng.f32()),
            digs_next: true,
            predicted: None,
            nodes_walked: 0.0,
            edits_acked: 0,
            worlds_seen: BTreeSet::new(),
            rng,
        }
    }

    /// Carries on the statistics of a bot that has left.
    pub(crate) fn inherit(&mut self, old: Self) {
        self.inherited = (old.blocks(), old.other_bytes());
        self.nodes_walked = old.nodes_walked;
        self.edits_acked = old.edits_acked;
        self.worlds_seen = old.worlds_seen;
    }

    pub(crate) fn traffic(&self) -> Traffic {
        self.client.traffic()
    }

    pub(crate) fn blocks(&self) -> u64 {
        self.inherited.0 + self.client.traffic().blocks
    }

    /// All bytes that the bot has received, but for land.
    pub(crate) fn other_bytes(&self) -> f64 {
        let traffic = self.client.traffic();
        let land = traffic.received.get(Traffic::BLOCKS).map_or(0, |count| count.bytes);
        self.inherited.1 + (traffic.received_bytes() - land) as f64
    }

    pub(crate) fn take_place_to_ask_for(&mut self) -> Option<DVec3> {
        self.unasked_place.take_if(|_| self.client.play().is_some())
    }

    /// Whether the bot is in the world, and at its place if it has one.
    pub(crate) fn has_arrived(&self) -> bool {
        self.has_arrived
    }

    /// Also true while that room is between two worlds.
    pub(crate) fn is_in_room(&self) -> bool {
        matches!(
            self.client.state(),
            ClientState::Ready | ClientState::Travelling(_) | ClientState::Loading { .. }
        )
    }

    /// Why the bot is out of the run, if it is.
    pub(crate) fn take_disconnect_reason(&mut self) -> Option<String> {
        let reason = match self.client.state() {
            ClientState::Ended(disconnect) => disconnect.reason.clone(),
            _ => self.client.lobby_mut()?.take_refusal()?,
        };
        Some(Translator::new("en").translate(&reason))
    }

    pub(crate) fn begin_measuring(&mut self) {
        (self.nodes_walked, self.edits_acked) = (0.0, 0);
        self.counts_before =
            self.client.play().map(|play| (play.corrections(), play.waited())).unwrap_or_default();
    }

    /// `corrections` and `waited` count since measuring began, or since the bot came into this world.
    pub(crate) fn corrections(&self) -> u64 {
        self.client.play().map_or(0, |play| play.corrections().saturating_sub(self.counts_before.0))
    }

    pub(crate) fn waited(&self) -> Duration {
        self.client
            .play()
            .map_or(Duration::ZERO, |play| play.waited().saturating_sub(self.counts_before.1))
    }

    pub(crate) fn step(&mut self, clock: &dyn Fn() -> Duration) {
        let Some(start) = self.client.play().map(|play| play.body().position) else {
            self.enter_first_room();
            // Whatever world comes next, the bot starts afresh where that puts it.
            if self.has_arrived {
                (self.home, self.predicted, self.counts_before) = Default::default();
            }
            return self.client.step(clock, &Intent::default());
        };
        let home = *self.home.get_or_insert(start);
        self.has_arrived |=
            self.unasked_place.is_none() && (home - start).with_y(0.0).length() < 1.0;
        let (intent, watched) =
            if self.has_arrived { self.decide(clock(), start, home) } else { Default::default() };
        self.client.step(clock, &intent);

        let Some(play) = self.client.play_mut() else { return };
        play.take_notices().for_each(drop);
        if self.has_arrived {
            self.nodes_walked += (play.body().position - start).with_y(0.0).length();
        }
        let map = play.terrain().map;
        if let Some((pos, node)) = self.predicted.take_if(|_| play.unanswered_actions() == 0) {
            self.edits_acked += u64::from(map.node(pos) == node);
        }
        if let Some((pos, _)) = watched
            .into_iter()
            .find(|&(pos, before)| play.unanswered_actions() > 0 && map.node(pos) != before)
        {
            self.predicted = Some((pos, map.node(pos)));
            let behind = (clock().saturating_sub(self.edit_due_at).as_millis()
                / EDIT_PERIOD.as_millis()) as u32;
            self.edit_due_at += EDIT_PERIOD * (behind + 1);
        }
        if !map.is_empty() && !self.worlds_seen.contains(play.world_name()) {
            self.worlds_seen.insert(play.world_name().to_owned());
        }
    }

    /// A server with several rooms leaves the bot in the lobby.
    fn enter_first_room(&mut self) {
        if self.has_asked_to_join || self.client.state() != ClientState::Lobby {
            return;
        }
        let Some(lobby) = self.client.lobby_mut() else { return };
        let Some(room) = lobby.rooms.values().next().map(|room| room.name.clone()) else { return };
        lobby.ask(LobbyRequest::Join(Entrance { room: Some(room), ..Entrance::default() }));
        self.has_asked_to_join = true;
    }

    /// Also returns the nodes that its click, if any, may change.
    fn decide(
        &mut self,
        now: Duration,
        position: DVec3,
        home: DVec3,
    ) -> (Intent, Vec<(NodePos, Node)>) {
        self.steer(now, position, home);
        let Some(play) = self.client.play_mut() else { return Default::default() };
        if play.screen().death.is_some() && play.unanswered_actions() == 0 {
            play.respawn();
        }
        let mut intent = Intent {
            walk: Vec2::Y,
            jump: play.body().stance.intersects(Stance::AGAINST_WALL | Stance::SWIMMING),
            sprint: self.heading.is_some(),
            ..Intent::default()
        };
        play.set_angles(self.yaw, 0.0);
        if now < self.edit_due_at || self.predicted.is_some() {
            return (intent, Vec::new());
        }
        play.set_angles(self.yaw, EDIT_PITCH);
        let places = |slot: &Slot| {
            slot.as_ref()
                .and_then(|stack| play.content().items.def(&stack.name))
                .is_some_and(|def| def.places.is_some())
        };
        let hotbar = play
            .inventory(Holder::Player)
            .into_iter()
            .flat_map(|inventory| inventory.list(MAIN_LIST))
            .take(HOTBAR_SLOTS);
        if let Some(slot) = Vec::from_iter(hotbar.map(places)).iter().position(|&places| places) {
            play.select(slot as u8);
        }
        // Whichever of the two is not possible here gives way to the other in the next frame.
        let is_digging = play.digging().is_some() || self.digs_next;
        self.digs_next = !is_digging;
        *if is_digging { &mut intent.dig } else { &mut intent.place } =
            Button { pressed: true, held: is_digging };
        if play.digging().is_some() {
            intent.walk = Vec2::ZERO;
        }
        (intent, nodes_near_aim(play))
    }

    fn steer(&mut self, now: Duration, position: DVec3, home: DVec3) {
        let (turned_at, turned_from) = self.turned;
        if now < turned_at + TURN_PERIOD {
            return;
        }
        self.turned = (now, position);
        let is_stuck = (position - turned_from).with_y(0.0).length() < 2.0;
        let way_home = (home - position).with_y(0.0);
        self.yaw = match self.heading {
            _ if is_stuck => self.yaw + (0.25 + self.rng.f32() / 2.0) * TAU,
            Some(heading) => heading,
            None if way_home.length() > WANDER_NODES => Look::towards(way_home.as_vec3()).yaw(),
            None => self.yaw + self.rng.f32() - 0.5,
        };
    }
}

/// The body moves a little before it clicks, so the aim may slip to a neighbour.
fn nodes_near_aim(play: &Play) -> Vec<(NodePos, Node)> {
    let near =
        play.aim().into_iter().flat_map(|hit| loam_voxel::Region::at(hit.pos).grown(2).nodes());
    near.map(|pos| (pos, play.terrain().map.node(pos))).collect()
}
