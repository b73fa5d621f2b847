//! The network as etcd has it, and where that says that each room belongs.

use std::collections::{BTreeMap, BTreeSet};

use loam_cluster::{Change, Section, WorldEntry};
use loam_protocol::{PlayerName, RoomInfo, Text};
use serde::de::DeserializeOwned;

use super::entries::{Hosting, Plan, Presence, Refusal, ServerEntry};
use crate::lobby::{rooms::room_key, worlds::SharedWorlds};

/// A room weighs as much as so many players.
const ROOM_LOAD: usize = 10;
/// A new room that has failed on so many servers is given up.
const NEW_ROOM_TRIES_MAX: usize = 3;

/// It is empty for a single server. Players are by identity, and rooms by [`room_key`].
#[derive(Default)]
pub(crate) struct View {
    own_name: String,
    servers: BTreeMap<String, ServerEntry>,
    players: BTreeMap<String, Presence>,
    players_by_server: BTreeMap<String, BTreeSet<String>>,
    plans: BTreeMap<String, Plan>,
    rooms: BTreeMap<String, Hosting>,
    worlds: SharedWorlds,
}

impl View {
    pub(super) fn of(own_name: &str) -> Self {
        Self { own_name: own_name.to_owned(), ..Self::default() }
    }

    pub(super) fn apply(&mut self, Change { section, name, value }: Change) {
        fn set<T: DeserializeOwned>(
            all: &mut BTreeMap<String, T>,
            name: &str,
            value: Option<Vec<u8>>,
        ) -> Option<T> {
            match value.map(|it| serde_json::from_slice(&it)) {
                Some(Ok(entry)) => return all.insert(name.to_owned(), entry),
                Some(Err(cause)) => {
                    tracing::warn!("etcd's entry for {name:?} cannot be read: {cause}")
                }
                None => {}
            }
            all.remove(name)
        }
        match section {
            Section::Servers => {
                let old = set(&mut self.servers, &name, value);
                if name != self.own_name {
                    log_coming_or_going(&name, old.as_ref(), self.servers.get(&name));
                }
            }
            Section::Plans => _ = set(&mut self.plans, &name, value),
            Section::Rooms => _ = set(&mut self.rooms, &name, value),
            Section::Worlds => {
                let exists = value.is_some();
                set(&mut self.worlds, &name, value);
                if exists {
                    self.worlds.entry(name).or_default();
                }
            }
            Section::Players => {
                if let Some(old) = set(&mut self.players, &name, value) {
                    self.players_by_server.entry(old.server).or_default().remove(&name);
                }
                if let Some(new) = self.players.get(&name) {
                    self.players_by_server.entry(new.server.clone()).or_default().insert(name);
                }
            }
            Section::Notes | Section::Records => {}
        }
    }

    pub(crate) fn own_name(&self) -> &str {
        &self.own_name
    }

    pub(crate) fn servers(&self) -> &BTreeMap<String, ServerEntry> {
        &self.servers
    }

    pub(crate) fn plans(&self) -> &BTreeMap<String, Plan> {
        &self.plans
    }

    pub(crate) fn worlds(&self) -> &SharedWorlds {
        &self.worlds
    }

    /// `None` also if the world's entry cannot be read.
    pub(crate) fn world(&self, folder: &str) -> Option<&WorldEntry> {
        self.worlds.get(folder)?.as_ref()
    }

    pub(crate) fn plan(&self, typed: &str) -> Option<&Plan> {
        self.plans.get(&room_key(typed))
    }

    pub(crate) fn hosting(&self, plan: &Plan) -> Option<&Hosting> {
        self.rooms.get(&room_key(plan.name())).filter(|it| it.plan == plan.id)
    }

    /// The server on which players can enter the room.
    pub(crate) fn open_on(&self, plan: &Plan) -> Option<&String> {
        self.hosting(plan).filter(|it| it.info.is_some()).map(|it| &it.server)
    }

    /// Tells of the mods that the room runs without.
    pub(crate) fn missing_mods_warning(&self, plan: &Plan) -> Option<Text> {
        let hosting = self.hosting(plan).filter(|it| !it.missing_mods.is_empty())?;
        let warning = Text::key("cluster-mods-off").with("room", plan.name());
        Some(warning.with("server", &hosting.server).with("mods", hosting.missing_mods.join(", ")))
    }

    /// The claim on that key, which may be for a plan that has gone.
    pub(crate) fn claim(&self, key: &str) -> Option<&Hosting> {
        self.rooms.get(key)
    }

    pub(crate) fn rooms_on<'a>(
        &'a self,
        server: &'a str,
    ) -> impl Iterator<Item = (&'a String, &'a Hosting)> {
        self.rooms.iter().filter(move |(_, it)| it.server == server)
    }

    /// The rooms that are open on other servers, as this one lists them.
    pub(crate) fn remote_rooms(&self) -> impl Iterator<Item = RoomInfo> {
        self.plans.values().filter_map(|plan| {
            let info = self.hosting(plan).filter(|it| it.server != self.own_name)?.info.clone()?;
            Some(RoomInfo { id: plan.remote_id(), ..info })
        })
    }

    pub(crate) fn player_count(&self) -> usize {
        self.players.len()
    }

    pub(crate) fn presence(&self, name: &PlayerName) -> Option<&Presence> {
        self.players.get(&name.identity())
    }

    /// `None` unless the player is on another server.
    pub(crate) fn remote_player(&self, typed: &str) -> Option<&Presence> {
        self.players.get(&typed.to_ascii_lowercase()).filter(|it| it.server != self.own_name)
    }

    pub(crate) fn remote_players(&self) -> impl Iterator<Item = &Presence> {
        self.players.values().filter(|it| it.server != self.own_name)
    }

    pub(crate) fn players_on(&self, server: &str) -> impl Iterator<Item = &Presence> {
        self.players_by_server
            .get(server)
            .into_iter()
            .flatten()
            .filter_map(|it| self.players.get(it))
    }

    pub(crate) fn player_count_on(&self, server: &str) -> usize {
        self.players_by_server.get(server).map_or(0, BTreeSet::len)
    }

    pub(crate) fn room_of(&self, player: &Presence) -> Option<&Plan> {
        self.plans.get(player.room.as_ref()?)
    }

    /// The one server that has the room's world, if that is not in the store.
    pub(crate) fn pinned_to<'a>(&'a self, plan: &'a Plan) -> Option<&'a String> {
        plan.pinned_to
            .as_ref()
            .or_else(|| self.world(plan.blueprint.map.world()?)?.pinned_to.as_ref())
    }

    pub(crate) fn refusals(&self, plan: u32) -> impl Iterator<Item = &Refusal> {
        self.servers.values().filter_map(move |it| it.refusals.get(&plan))
    }

    /// Whether that server is alive, and has not failed at the room lately.
    pub(crate) fn can_host(&self, server: &str, plan: &Plan) -> bool {
        self.servers.get(server).is_some_and(|it| !it.refusals.contains_key(&plan.id))
    }

    /// The servers on which the room may be. One that is being drained comes last but one, and
    /// one that lacks the room's mods last.
    pub(crate) fn candidates<'a>(&'a self, plan: &'a Plan) -> Vec<&'a String> {
        let able = |server: &&String| self.can_host(server, plan);
        if let Some(only) = self.pinned_to(plan).or(plan.wanted.as_ref().filter(able)) {
            return Vec::from_iter(Some(only).filter(able));
        }
        let is_equipped = |server: &&String| {
            let entry = &self.servers[*server];
            // A change to its server's mods does not move a room.
            plan.mods.is_subset(&entry.mods)
                || !entry.is_draining && self.open_on(plan) == Some(*server)
        };
        let (equipped, lacking): (Vec<_>, Vec<_>) =
            self.servers.keys().filter(able).partition(is_equipped);
        let best = if equipped.is_empty() { lacking } else { equipped };
        let (draining, others): (Vec<_>, Vec<_>) =
            best.into_iter().partition(|&it| self.servers[it].is_draining);
        if others.is_empty() { draining } else { others }
    }

    /// The room's mods that its present server has, and `server` lacks.
    pub(crate) fn mods_lost_on<'a>(&self, server: &str, plan: &'a Plan) -> Vec<&'a str> {
        let has = |server: &str, name: &str| {
            self.servers.get(server).is_some_and(|it| it.mods.contains(name))
        };
        let is_lost = |name: &&str| {
            self.hosting(plan).is_some_and(|it| has(&it.server, name)) && !has(server, name)
        };
        plan.mods.iter().map(String::as_str).filter(is_lost).collect()
    }

    /// Whether the room is open nowhere, and waiting is unlikely to help.
    pub(crate) fn is_stuck(&self, plan: &Plan) -> bool {
        let has_had_its_tries = plan.is_new && self.refusals(plan.id).count() >= NEW_ROOM_TRIES_MAX;
        let may_pass = !plan.is_new && self.refusals(plan.id).any(|it| it.is_transient);
        self.hosting(plan).is_none()
            && (has_had_its_tries || self.candidates(plan).is_empty() && !may_pass)
    }

    /// The plans that nobody has claimed and that fall to this server. All servers reckon alike, so they seldom race.
    pub(crate) fn own_share(&self) -> Vec<(&String, &Plan)> {
        let (mut added, mut own) = (BTreeMap::<&String, usize>::new(), Vec::new());
        let is_open = |(key, plan): &(&String, &Plan)| {
            !self.rooms.contains_key(*key) && !plan.is_closing && !self.is_stuck(plan)
        };
        for (key, plan) in self.plans.iter().filter(is_open) {
            let load = |server: &&String| self.load(server) + added.get(server).unwrap_or(&0);
            if let Some(server) = self.candidates(plan).into_iter().min_by_key(load) {
                *added.entry(server).or_default() += ROOM_LOAD;
                own.extend((*server == self.own_name).then_some((key, plan)));
            }
        }
        own
    }

    /// The other servers that take players, the least loaded first.
    pub(crate) fn refuges(&self) -> Vec<&ServerEntry> {
        let mut others = Vec::from_iter(
            self.servers.iter().filter(|(name, it)| **name != self.own_name && !it.is_draining),
        );
        others.sort_by_cached_key(|(name, _)| self.load(name));
        others.into_iter().map(|(_, it)| it).collect()
    }

    fn load(&self, server: &str) -> usize {
        self.player_count_on(server) + ROOM_LOAD * self.rooms_on(server).count()
    }
}

fn log_coming_or_going(name: &str, old: Option<&ServerEntry>, new: Option<&ServerEntry>) {
    match (old, new) {
        (_, Some(new)) if old.is_none_or(|it| it.instance != new.instance) => {
            tracing::info!("the server {name} is in the network, at {}", new.address);
        }
        (Some(old), None) if old.is_draining => {
            tracing::info!("the server {name} has left the network");
        }
        (Some(_), None) => {
            tracing::warn!(
                "the server {name} has left the network: it has stopped, died, or lost touch with etcd"
            );
        }
        _ => {}
    }
}
