//! Telling clients and rooms what has changed, by comparing what is with what they were last told.

use std::{collections::BTreeMap, time::Duration};

use loam_net::Channel;
use loam_protocol::{
    CHAT_CHARS_MAX, Choices, LobbyChange, LobbyEvent, PlayerInfo, Privileges, RoomChange, RoomId,
    RoomInfo, Table, ToClient, Wire, clean_line,
};
use loam_sim::Role;

use super::{Lobby, hall::Hall, member::Member};
use crate::messages::{MemberId, ToRoom};

const LATENCY_PERIOD: Duration = Duration::from_secs(5);
/// A smaller change of a player's latency is no news.
const LATENCY_STEP_MS: u16 = 10;
/// Further lines of the message of the day are left out.
const MOTD_LINES_MAX: usize = 16;

#[derive(Default)]
pub(super) struct Listing {
    /// Something may have changed.
    pub(super) is_stale: bool,
    measured_at: Duration,
    players: BTreeMap<MemberId, PlayerInfo>,
    rooms: BTreeMap<RoomId, RoomInfo>,
    tables: BTreeMap<RoomId, Table>,
}

impl Lobby {
    pub(super) fn publish(&mut self) {
        let measures = self.now >= self.listing.measured_at + LATENCY_PERIOD;
        if measures {
            self.listing.measured_at = self.now;
        } else if !self.listing.is_stale {
            return;
        }
        // Before anybody is cast: a privilege, a setting or the world may have changed under an observer.
        for id in Vec::from_iter(self.halls.values().filter(|it| it.mode.is_some()).map(|it| it.id))
        {
            self.turn_out_observers(id);
        }
        self.listing.is_stale = false;
        let mut changes = self.list_players(measures);
        let closed = self.listing.rooms.extract_if(.., |id, _| !self.halls.contains_key(id));
        changes.extend(closed.map(|(id, _)| LobbyChange::RoomClosed(id)));
        self.listing.tables.retain(|id, _| self.halls.contains_key(id));
        for id in Vec::from_iter(self.halls.keys().copied()) {
            changes.extend(self.publish_room(id).map(LobbyChange::Room));
            self.cast(id);
        }
        let changes = (!changes.is_empty())
            .then(|| ToClient::Lobby(LobbyEvent::LobbyChanges(changes)).encode());
        for member in self.members.values().filter(|member| member.place.room.is_none()) {
            if !member.place.is_briefed {
                let players = self.listing.players.values().cloned().collect();
                let rooms = self.listing.rooms.values().cloned().collect();
                member.send(LobbyEvent::Lobby { choices: self.choices(member), players, rooms });
            } else if let Some(changes) = &changes {
                member.connection.send(Channel::Control, changes.clone());
            }
        }
        self.members.values_mut().for_each(|member| member.place.is_briefed = true);
    }

    pub(super) fn motd(&self) -> String {
        let lines = self.settings().motd.trim().lines().take(MOTD_LINES_MAX);
        lines.map(|line| clean_line(line, CHAT_CHARS_MAX)).collect::<Vec<_>>().join("\n")
    }

    fn choices(&self, member: &Member) -> Choices {
        let games = &self.services.games;
        let modes = games
            .modes()
            .iter()
            .map(|&mode| (mode.to_owned(), games.lineup(mode).map(|it| it.seats)));
        let own = self.worlds_of(&member.name).map(|(_, label)| label.to_owned());
        let is_owner = self.settings().is_owner(&member.name);
        let home = is_owner.then(|| self.first_world.name());
        Choices {
            motd: self.motd(),
            modes: modes.collect(),
            maps: home.into_iter().chain(own).chain(self.templates()).collect(),
        }
    }

    fn list_players(&mut self, measures: bool) -> Vec<LobbyChange> {
        let gone = self.listing.players.extract_if(.., |id, _| !self.members.contains_key(id));
        let mut changes: Vec<_> =
            gone.map(|(_, player)| LobbyChange::PlayerLeft(player.name)).collect();
        for (&id, member) in &self.members {
            let told = self.listing.players.get(&id);
            let holds = |&told_ms: &u16| {
                !measures || told_ms.abs_diff(member.connection.latency_ms()) < LATENCY_STEP_MS
            };
            let player = PlayerInfo {
                name: member.name.clone(),
                room: member.place.room,
                is_guest: member.is_guest,
                is_moderator: member.privileges.contains(Privileges::MODERATE),
                latency_ms: told
                    .map(|it| it.latency_ms)
                    .filter(holds)
                    .unwrap_or_else(|| member.connection.latency_ms()),
            };
            if told != Some(&player) {
                self.listing.players.insert(id, player.clone());
                changes.push(LobbyChange::Player(player));
            }
        }
        changes
    }

    /// Returns the room's entry in the lobby's list, if that has changed.
    fn publish_room(&mut self, id: RoomId) -> Option<RoomInfo> {
        let hall = self.halls.get(&id)?;
        let (info, table) = (self.info(hall), self.table(hall));
        let is_changed = self.listing.rooms.insert(id, info.clone()).as_ref() != Some(&info);
        let told = match &table {
            Some(table) => self.listing.tables.insert(id, table.clone()),
            None => self.listing.tables.remove(&id),
        };
        let changes = table_changes(told.as_ref(), table.as_ref()).map(|mut changes| {
            changes.extend(is_changed.then(|| RoomChange::Info(info.clone())));
            (!changes.is_empty())
                .then(|| ToClient::Lobby(LobbyEvent::RoomChanges(changes)).encode())
        });
        for member in self.people_in(hall) {
            if member.place.cast.is_none() && hall.mode.is_some() {
                member.send(LobbyEvent::Choices(self.choices(member)));
            }
            match changes.as_ref().filter(|_| member.place.is_briefed) {
                Some(changes) => changes
                    .iter()
                    .for_each(|it| member.connection.send(Channel::Control, it.clone())),
                None => member.send(LobbyEvent::Room { info: info.clone(), table: table.clone() }),
            }
        }
        is_changed.then_some(info)
    }

    fn table(&self, hall: &Hall) -> Option<Table> {
        let game = hall.game.as_ref()?;
        let observers =
            self.people_in(hall).map(|it| it.name.clone()).filter(|it| game.seat_of(it).is_none());
        Some(Table {
            lineup: game.lineup.clone(),
            seats: game.seats.clone(),
            observers: observers.collect(),
        })
    }

    /// Tells a room in what role each of its people is in its world, and which computers play.
    fn cast(&mut self, id: RoomId) -> Option<()> {
        let hall = self.halls.get_mut(&id).filter(|hall| hall.mode.is_some())?;
        if let Some(game) = &mut hall.game {
            let computers: Vec<_> = (0..game.seats.len())
                .filter_map(|at| game.seating(at))
                .filter(|it| it.is_computer)
                .collect();
            if std::mem::replace(&mut game.computers, computers) != game.computers {
                hall.handle.send(ToRoom::SetComputers(hall.world_serial, game.computers.clone()));
            }
        }
        for id in &hall.members {
            let Some(member) = self.members.get_mut(id) else { continue };
            let role = match &hall.game {
                Some(game) => game
                    .seat_of(&member.name)
                    .and_then(|at| game.seating(at))
                    .map_or(Role::Observer, Role::Seated),
                None if member.place.observes => Role::Observer,
                None => Role::Player,
            };
            // Before a match everybody is an observer, and its rules can still be set.
            let is_preparing = hall.game.as_ref().is_some_and(|game| game.phase.is_before_play());
            let withheld = if role == Role::Observer && !is_preparing {
                Privileges::WORLD
            } else {
                Privileges::empty()
            };
            let cast = (role, member.privileges - withheld);
            if member.place.cast.replace(cast) != Some(cast) {
                hall.handle.send(ToRoom::AssignRole(hall.world_serial, *id, cast.0, cast.1));
            }
        }
        Some(())
    }
}

/// `None` if it is another table altogether.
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
