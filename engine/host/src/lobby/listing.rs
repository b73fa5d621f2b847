//! Telling clients and rooms what has changed, by comparing what is with what they were last told.

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use loam_net::Channel;
use loam_protocol::{
    Choices, LobbyChange, LobbyEvent, PlayerInfo, Privileges, Rights, RoomChange, RoomId, RoomInfo,
    Table, ToClient, Wire,
};

use super::{
    env::Env,
    members::{Member, Members},
    network::{Network, Presence, View},
    rooms::{RoomEntry, Rooms, evict_observers},
    worlds::Worlds,
};
use crate::Settings;

/// Latencies are measured, and everything is compared, at least this often.
const LATENCY_PERIOD: Duration = Duration::from_secs(5);
/// A smaller change of a player's latency is not sent.
const LATENCY_STEP_MS: u16 = 10;
/// Of the players on other servers, so many are listed.
pub(super) const REMOTE_PLAYERS_MAX: usize = 2000;

/// A player as the API lists them.
#[derive(Clone, Debug, serde::Serialize)]
pub struct OnlinePlayer {
    name: String,
    /// `None` in the lobby.
    room: Option<String>,
    roles: Vec<String>,
    is_guest: bool,
    is_observer: bool,
    latency_ms: u16,
    /// For a player who is on another server of the network.
    #[serde(skip_serializing_if = "Option::is_none")]
    server: Option<String>,
}

impl OnlinePlayer {
    pub(super) fn new(member: &Member, rooms: &Rooms) -> Self {
        let room = member.room().and_then(|id| rooms.get(id));
        Self {
            name: member.name().to_string(),
            room: room.map(|it| it.name().to_owned()),
            roles: member.rights().roles.iter().cloned().collect(),
            is_guest: member.is_guest(),
            is_observer: room.is_some_and(|it| !it.is_player(member)),
            latency_ms: member.connection().latency_ms(),
            server: None,
        }
    }

    pub(super) fn remote(player: &Presence, view: &View, rights: Rights) -> Self {
        Self {
            name: player.name.to_string(),
            room: view.room_of(player).map(|it| it.name().to_owned()),
            roles: rights.roles.into_iter().collect(),
            is_guest: player.is_guest,
            is_observer: player.is_observer,
            latency_ms: player.latency_ms,
            server: Some(player.server.clone()),
        }
    }
}

/// The players on other servers. One who is moving between this server and another counts as being here.
pub(super) fn players_elsewhere<'a>(
    view: &'a View,
    members: &Members,
) -> impl Iterator<Item = &'a Presence> {
    view.remote_players().filter(|it| members.id_of(&it.name).is_none())
}

/// What clients were last told.
#[derive(Default)]
pub(crate) struct Listing {
    settings: Option<Arc<Settings>>,
    measured_at: Duration,
    /// By identity.
    players: BTreeMap<String, PlayerInfo>,
    rooms: BTreeMap<RoomId, RoomInfo>,
    tables: BTreeMap<RoomId, Table>,
}

impl Listing {
    pub(crate) fn publish(
        &mut self,
        env: &Env,
        members: &mut Members,
        rooms: &mut Rooms,
        worlds: &Worlds,
        network: &mut Network,
    ) {
        let measures = env.now() >= self.measured_at + LATENCY_PERIOD;
        if measures {
            self.measured_at = env.now();
        }
        let old_settings = self.settings.replace(Arc::clone(env.settings()));
        let has_new_settings = old_settings.is_none_or(|old| !Arc::ptr_eq(&old, env.settings()));
        if !(members.take_changed()
            | rooms.take_changed()
            | network.take_changed()
            | has_new_settings
            | measures)
        {
            return;
        }
        // This comes before roles are assigned: a privilege, a setting or the world may have changed
        // under an observer.
        evict_observers(env, rooms, members, worlds);

        let mut changes = self.list_players(members, network.view(), measures);
        let remote = network.view().remote_rooms().filter(|it| rooms.find(&it.name).is_err());
        let remote = BTreeMap::from_iter(remote.map(|it| (it.id, it)));
        let closed = self
            .rooms
            .extract_if(.., |&id, _| rooms.get(id).is_none() && !remote.contains_key(&id));
        changes.extend(closed.map(|(id, _)| LobbyChange::RoomClosed(id)));
        let changed = remote
            .into_values()
            .filter(|it| self.rooms.insert(it.id, it.clone()).as_ref() != Some(it));
        changes.extend(changed.map(LobbyChange::Room));
        self.tables.retain(|&id, _| rooms.get(id).is_some());
        for room in rooms.iter_mut() {
            changes.extend(self.publish_room(env, members, worlds, room).map(LobbyChange::Room));
            room.assign_roles(members);
        }

        let changes = (!changes.is_empty())
            .then(|| ToClient::Lobby(LobbyEvent::LobbyChanges(changes)).encode());
        for member in members.iter().filter(|it| it.room().is_none() && it.journey().is_none()) {
            if !member.has_listing() {
                let players = self.players.values().cloned().collect();
                let rooms = self.rooms.values().cloned().collect();
                member.send(LobbyEvent::Lobby {
                    choices: choices(env, worlds, member),
                    players,
                    rooms,
                });
            } else if let Some(changes) = &changes {
                member.connection().send(Channel::Control, changes.clone());
            }
        }
        members.iter_mut().for_each(Member::mark_listing_sent);
    }

    fn list_players(&mut self, members: &Members, view: &View, measures: bool) -> Vec<LobbyChange> {
        let (mut old, mut changes) = (std::mem::take(&mut self.players), Vec::new());
        // A member's latency is asked for only when needed, since that locks a connection which a room is using.
        let mut list = |player: PlayerInfo, latency_ms: &dyn Fn() -> u16| {
            let identity = player.name.identity();
            let told = old.remove(&identity);
            let still_holds =
                |told_ms: &u16| !measures || told_ms.abs_diff(latency_ms()) < LATENCY_STEP_MS;
            let told_ms = told.as_ref().map(|it| it.latency_ms).filter(still_holds);
            let player = PlayerInfo { latency_ms: told_ms.unwrap_or_else(latency_ms), ..player };
            if told.as_ref() != Some(&player) {
                changes.push(LobbyChange::Player(player.clone()));
            }
            self.players.insert(identity, player);
        };
        for member in members.iter() {
            let player = PlayerInfo {
                name: member.name().clone(),
                room: member.room(),
                is_guest: member.is_guest(),
                is_moderator: member.privileges().contains(Privileges::MODERATE),
                latency_ms: 0,
            };
            list(player, &|| member.connection().latency_ms());
        }
        for remote in players_elsewhere(view, members).take(REMOTE_PLAYERS_MAX) {
            let player = PlayerInfo {
                name: remote.name.clone(),
                room: view.room_of(remote).map(|it| it.remote_id()),
                is_guest: remote.is_guest,
                is_moderator: remote.is_moderator,
                latency_ms: 0,
            };
            list(player, &|| remote.latency_ms);
        }
        changes.extend(old.into_values().map(|it| LobbyChange::PlayerLeft(it.name)));
        changes
    }

    /// Tells a room's members what has changed in it. Returns its entry in the lobby's list, if that
    /// has changed.
    fn publish_room(
        &mut self,
        env: &Env,
        members: &Members,
        worlds: &Worlds,
        room: &RoomEntry,
    ) -> Option<RoomInfo> {
        let (id, info, table) = (room.id(), room.info(env, members), seat_table(members, room));
        let is_changed = self.rooms.insert(id, info.clone()).as_ref() != Some(&info);
        let told = match &table {
            Some(table) => self.tables.insert(id, table.clone()),
            None => self.tables.remove(&id),
        };
        let changes = table_changes(told.as_ref(), table.as_ref()).map(|mut changes| {
            changes.extend(is_changed.then(|| RoomChange::Info(info.clone())));
            (!changes.is_empty())
                .then(|| ToClient::Lobby(LobbyEvent::RoomChanges(changes)).encode())
        });
        for member in room.members(members) {
            if member.assigned_role().is_none() && room.world().is_some() {
                member.send(LobbyEvent::Choices(choices(env, worlds, member)));
            }
            match changes.as_ref().filter(|_| member.has_listing()) {
                Some(Some(changes)) => member.connection().send(Channel::Control, changes.clone()),
                Some(None) => {}
                None => member.send(LobbyEvent::Room { info: info.clone(), table: table.clone() }),
            }
        }
        is_changed.then_some(info)
    }
}

/// The modes and maps that a member's menus offer.
fn choices(env: &Env, worlds: &Worlds, member: &Member) -> Choices {
    let games = env.games();
    let modes = games
        .modes()
        .iter()
        .map(|&mode| (mode.to_owned(), games.lineup(mode).map(|lineup| lineup.seats)));
    let own = worlds.owned_by(member.name()).map(|(_, label)| label.to_owned());
    let home = env.settings().is_owner(member.name()).then(|| env.first_world().name());
    Choices {
        motd: env.motd(),
        modes: modes.collect(),
        maps: home.into_iter().chain(own).chain(worlds.templates(env)).collect(),
    }
}

fn seat_table(members: &Members, room: &RoomEntry) -> Option<Table> {
    let game = room.game()?;
    let observers = room.members(members).filter(|member| !room.is_player(member));
    Some(Table {
        lineup: game.lineup().clone(),
        seats: game.seats().to_vec(),
        observers: observers.map(|member| member.name().clone()).collect(),
    })
}

/// `None` if the new table is so different that it must be sent whole.
fn table_changes(old: Option<&Table>, new: Option<&Table>) -> Option<Vec<RoomChange>> {
    let Some((old, new)) = old.zip(new) else { return (old == new).then(Vec::new) };
    let seats = (0..).zip(&new.seats).zip(&old.seats).filter(|((_, new), old)| new != old);
    let left = old.observers.iter().filter(|it| !new.observers.contains(it)).cloned();
    let came = new.observers.iter().filter(|it| !old.observers.contains(it)).cloned();
    let changes = seats.map(|((at, seat), _)| RoomChange::Seat(at, seat.clone()));
    (old.lineup == new.lineup).then(|| {
        changes
            .chain(left.map(RoomChange::ObserverLeft))
            .chain(came.map(RoomChange::ObserverCame))
            .collect()
    })
}
