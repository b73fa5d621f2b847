//! Opening and closing rooms, and moving people into and out of them.

use std::{net::Ipv4Addr, sync::Arc, time::Duration};

use loam_protocol::{
    ChatKind, Entrance, LobbyEvent, Privileges, ROOM_NAME_CHARS_MAX, RoomId, RoomInfo, Text,
    clean_line,
};
use loam_sim::EndReason;

use super::{
    Lobby,
    accounts::too_many,
    hall::{Hall, room_key, room_password_hash},
    member::{Member, Place},
    records::KeptRoom,
};
use crate::{
    destination::Destination,
    messages::{LobbySender, MemberId, Requester, ToRoom},
    room::RoomHandle,
};

/// In one room. Further ones are refused.
const OBSERVERS_MAX: u16 = 256;
/// Someone whom a room's owner has sent away stays out this long.
const BARRED_FOR: Duration = Duration::from_secs(300);

impl Lobby {
    pub(super) fn check_new_room(&self, requester: Requester, typed: &str) -> Result<String, Text> {
        self.demand(requester, Privileges::ROOMS)?;
        let (name, limits) = (clean_line(typed, ROOM_NAME_CHARS_MAX), &self.settings().rooms);
        let maker = self
            .player(requester)
            .ok()
            .filter(|(_, it)| !it.privileges.contains(Privileges::SERVER));
        let made = |(_, maker): (_, &Member)| {
            self.halls.values().filter(|it| it.maker.as_ref() == Some(&maker.name)).count()
        };
        if name.is_empty() || name.starts_with('#') {
            Err(Text::key("room-bad-name"))
        } else if self.halls.values().any(|hall| hall.is_called(&name)) {
            Err(Text::key("room-name-taken").with("room", name))
        } else if self.halls.len() >= limits.max as usize {
            Err(Text::key("room-too-many").with("max", limits.max))
        } else if maker.is_some_and(|maker| made(maker) >= limits.per_player_max as usize) {
            Err(Text::key("room-too-many-own").with("max", limits.per_player_max))
        } else {
            Ok(name)
        }
    }

    /// The requester is answered when its world has opened, or has failed to.
    pub(super) fn open_room(
        &mut self,
        requester: Requester,
        name: String,
        destination: Destination,
    ) -> &mut Hall {
        self.last_room.0 += 1;
        let (id, maker) =
            (self.last_room, self.player(requester).ok().map(|(_, it)| it.name.clone()));
        let post = LobbySender::new(id, self.post.clone());
        let handle = RoomHandle::new(
            &name,
            Arc::clone(&self.services),
            Arc::clone(&self.settings),
            post,
            self.start,
        );
        handle.send(ToRoom::ForgetAccounts(self.records.deletions.values().cloned().collect()));
        handle.send(ToRoom::Travel(requester, destination.clone()));
        let hall = Hall::new(id, handle, name, destination, self.now);
        self.listing.is_stale = true;
        self.halls.entry(id).or_insert(Hall {
            owner: maker.clone(),
            maker,
            traveller: Some(requester),
            ..hall
        })
    }

    /// The requester is answered when its world is saved and let go.
    pub(super) fn close_room(&mut self, requester: Requester, id: RoomId) -> Result<(), Text> {
        let maker = self.hall(id)?.maker.as_ref();
        if !self.player(requester).is_ok_and(|(_, it)| Some(&it.name) == maker) {
            self.check_controls(requester, id)?;
        }
        let hall = self.idle_hall(id)?;
        hall.closer = Some(requester);
        hall.handle.send(ToRoom::Close(requester, EndReason::RoomClosed));
        Ok(())
    }

    pub(super) fn hall(&self, id: RoomId) -> Result<&Hall, Text> {
        self.halls.get(&id).ok_or_else(|| Text::key("room-none"))
    }

    /// To be changed.
    pub(super) fn hall_mut(&mut self, id: RoomId) -> Result<&mut Hall, Text> {
        self.listing.is_stale = true;
        self.halls.get_mut(&id).ok_or_else(|| Text::key("room-none"))
    }

    /// One that is neither travelling nor closing.
    pub(super) fn idle_hall(&mut self, id: RoomId) -> Result<&mut Hall, Text> {
        let hall = self.hall_mut(id)?;
        if hall.traveller.or(hall.closer).is_some() {
            Err(Text::key("room-busy"))
        } else {
            Ok(hall)
        }
    }

    pub(super) fn room_named(&self, name: &str) -> Result<RoomId, Text> {
        let found = self.halls.values().find(|hall| hall.is_called(name));
        found.map(|hall| hall.id).ok_or_else(|| {
            Text::key("room-unknown").with("room", clean_line(name, ROOM_NAME_CHARS_MAX))
        })
    }

    pub(super) fn room_of(&self, requester: Requester) -> Result<RoomId, Text> {
        let id = match requester {
            Requester::Console => Some(self.console.room),
            Requester::Timer(id) => Some(id),
            Requester::Chat(id) | Requester::Menu(id) => {
                self.members.get(&id).and_then(|it| it.place.room)
            }
        };
        let none = || {
            Text::key(if requester == Requester::Console {
                "room-none-console"
            } else {
                "room-none"
            })
        };
        id.filter(|id| self.halls.contains_key(id)).ok_or_else(none)
    }

    pub(super) fn check_manages(&self, requester: Requester, id: RoomId) -> Result<RoomId, Text> {
        let owner = self.hall(id)?.owner.as_ref();
        let is_owner = self.player(requester).is_ok_and(|(_, it)| Some(&it.name) == owner);
        (is_owner || self.privileges(requester).contains(Privileges::MODERATE))
            .then_some(id)
            .ok_or_else(|| Text::key("room-not-owner"))
    }

    /// For what outlasts a visit, which in the server's own rooms is the operators' alone.
    pub(super) fn check_controls(&self, requester: Requester, id: RoomId) -> Result<RoomId, Text> {
        self.check_manages(requester, id)?;
        if self.hall(id)?.maker.is_none() {
            self.demand(requester, Privileges::SERVER)?;
        }
        Ok(id)
    }

    /// The requester's room, if they may do there what its owner may.
    pub(super) fn managed_room(&self, requester: Requester) -> Result<RoomId, Text> {
        self.check_manages(requester, self.room_of(requester)?)
    }

    pub(super) fn people_in<'a>(&'a self, hall: &'a Hall) -> impl Iterator<Item = &'a Member> {
        hall.members.iter().filter_map(|id| self.members.get(id))
    }

    pub(super) fn info(&self, hall: &Hall) -> RoomInfo {
        let plays = |member: &&Member| match &hall.game {
            Some(game) => game.seat_of(&member.name).is_some(),
            None => !member.place.observes,
        };
        hall.info(self.people_in(hall).filter(plays).count(), self.settings().players_max)
    }

    pub(super) fn enter_on_login(&mut self, id: MemberId, entrance: Entrance) -> Result<(), Text> {
        let (_, member) = self.player(Requester::Menu(id))?;
        let has_seat =
            |hall: &&Hall| hall.game.as_ref().is_some_and(|it| it.seat_of(&member.name).is_some());
        let only = || {
            self.halls
                .values()
                .next()
                .filter(|it| self.halls.len() == 1 && it.password_hash.is_none())
        };
        let room = match &entrance.room {
            Some(name) => Some(self.room_named(name)?),
            None => self.halls.values().find(has_seat).or_else(only).map(|hall| hall.id),
        };
        room.map_or(Ok(()), |room| self.join(id, room, &entrance))
    }

    pub(super) fn join(
        &mut self,
        id: MemberId,
        room: RoomId,
        entrance: &Entrance,
    ) -> Result<(), Text> {
        let ((_, member), hall) = (self.player(Requester::Menu(id))?, self.hall(room)?);
        let (info, address) = (self.info(hall), member.address);
        let refuse =
            |key: &str| Err(Text::key(key).with("room", &info.name).with("max", info.players_max));
        let is_moderator = member.privileges.contains(Privileges::MODERATE);
        // Whoever owns the room now, its maker cannot be locked out of their world.
        let is_invited = is_moderator
            || [&hall.owner, &hall.maker].iter().any(|it| it.as_ref() == Some(&member.name));
        // A seat that is kept is its owner's way back in, past every other rule of the room.
        let has_seat = hall.game.as_ref().is_some_and(|game| game.seat_of(&member.name).is_some());
        let is_full = info.players >= info.players_max
            || hall.game.as_ref().is_some_and(|it| it.open_seat().is_none());
        let observes = !has_seat
            && (entrance.observes
                || !member.privileges.contains(Privileges::PLAY)
                || is_full && hall.game.is_some());
        let has_place =
            if observes { info.observers < OBSERVERS_MAX } else { !is_full || has_seat };
        if member.place.room == Some(room) {
            return refuse("room-already-in");
        } else if hall.closer.is_some() {
            return refuse("room-busy");
        } else if !is_invited
            && hall.barred.get(&member.name.identity()).is_some_and(|&until| until > self.now)
        {
            return refuse("room-barred");
        } else if observes && !info.allows_observers && !self.owns_world(Requester::Menu(id), hall)
        {
            return refuse(if is_full && !entrance.observes {
                "room-full"
            } else {
                "room-no-observers"
            });
        } else if !has_place {
            return refuse("room-full");
        }
        if let Some(wanted) = hall.password_hash.filter(|_| !is_invited && !has_seat) {
            let Some(given) = room_password_hash(&entrance.password) else {
                return refuse("room-needs-password");
            };
            // Loopback is not exempt here: no limit on the name would hold back those who come through a tunnel.
            let address = address.unwrap_or(Ipv4Addr::LOCALHOST.into());
            if !self.passwords.guesses_by_address.spend(address, self.now) {
                return Err(too_many());
            } else if given != wanted {
                return refuse("room-wrong-password");
            }
            self.passwords.guesses_by_address.refund(&address);
        }
        self.move_into(id, room, observes);
        Ok(())
    }

    pub(super) fn move_into(&mut self, id: MemberId, room: RoomId, observes: bool) -> Option<()> {
        self.leave_room(id, false);
        let (member, hall) = (self.members.get_mut(&id)?, self.halls.get_mut(&room)?);
        member.place = Place { room: Some(room), observes, ..Place::default() };
        member.connection.send_message(&loam_protocol::ToClient::Travelling {
            world: hall.destination.name.clone(),
        });
        hall.handle.send(ToRoom::Admit(id, member.connection.lease(), member.name.clone()));
        hall.members.push(id);
        if let Some(game) = hall.game.as_mut().filter(|_| !observes) {
            game.seat_newcomer(&member.name);
        }
        tracing::info!(
            player = member.name.as_str(),
            room = hall.name,
            "{} entered the room {}",
            member.name,
            hall.name
        );
        self.listing.is_stale = true;
        // Its last owner left nobody to pass it to.
        if hall.maker.is_some() && hall.members.len() == 1 {
            hall.owner = Some(member.name.clone());
        }
        // One seat is kept for a name, in the room that they were last in.
        for game in
            self.halls.values_mut().filter(|it| it.id != room).filter_map(|it| it.game.as_mut())
        {
            game.vacate(&member.name);
        }
        Some(())
    }

    /// To the lobby.
    pub(super) fn leave_room(&mut self, id: MemberId, keeps_seat: bool) -> Option<()> {
        let member = self.members.get_mut(&id)?;
        let hall = self.halls.get_mut(&member.place.room?)?;
        let (place, name, room) = (std::mem::take(&mut member.place), member.name.clone(), hall.id);
        member.connection.lease();
        hall.handle.send(ToRoom::Release(id));
        hall.members.retain(|&other| other != id);
        if let Some(game) = &mut hall.game {
            if keeps_seat { game.keep_seat(&name, self.now) } else { game.vacate(&name) }
        }
        self.listing.is_stale = true;
        let present = || hall.members.iter().filter_map(|id| self.members.get(id));
        let heir =
            present().find(|it| !it.place.observes).or(present().next()).map(|it| it.name.clone());
        let heir = heir.filter(|_| hall.owner.as_ref() == Some(&name));
        if place.has_log {
            self.announce(room, ChatKind::Notice, Text::key("player-left").with("player", name));
        }
        self.hand_over(room, heir?).ok()
    }

    pub(super) fn send_to_lobby(&mut self, id: MemberId, reason: Text) {
        self.leave_room(id, false);
        if let Some(member) = self.members.get(&id) {
            member.send(LobbyEvent::Refused(reason));
        }
    }

    pub(super) fn hand_over(
        &mut self,
        room: RoomId,
        heir: loam_protocol::PlayerName,
    ) -> Result<(), Text> {
        let news = Text::key("room-new-owner").with("player", &heir);
        self.hall_mut(room)?.owner = Some(heir);
        self.announce(room, ChatKind::Notice, news);
        Ok(())
    }

    pub(super) fn member_in(&self, room: RoomId, name: &str) -> Result<(MemberId, &Member), Text> {
        let found = self.member_named(name).ok().filter(|(_, it)| it.place.room == Some(room));
        found.ok_or_else(|| Text::key("command-bad-player").with("word", name))
    }

    pub(super) fn kick_from_room(&mut self, requester: Requester, name: &str) -> Result<(), Text> {
        let room = self.managed_room(requester)?;
        let (id, member) = self.member_in(room, name)?;
        self.check_rank(requester, &member.name)?;
        let (identity, now) = (member.name.identity(), self.now);
        let hall = self.hall_mut(room)?;
        hall.barred.retain(|_, until| *until > now);
        hall.barred.insert(identity, now + BARRED_FOR);
        let reason = Text::key("room-kicked").with("room", &hall.name);
        self.send_to_lobby(id, reason);
        Ok(())
    }

    pub(super) fn attend_to_halls(&mut self) {
        let is_paused = self.wants_pause && self.members.len() <= 1;
        let empty_for = Duration::from_secs(self.settings().rooms.close_empty_after_s.into());
        for id in Vec::from_iter(self.halls.keys().copied()) {
            let Some(hall) = self.halls.get_mut(&id) else { continue };
            if std::mem::replace(&mut hall.is_paused, is_paused) != is_paused {
                hall.handle.send(ToRoom::Pause(is_paused));
            }
            if !hall.members.is_empty() {
                hall.occupied_at = self.now;
            } else if hall.maker.is_some() && self.now > hall.occupied_at + empty_for {
                // If that fails, it is tried again after as long.
                hall.occupied_at = self.now;
                _ = self.close_room(Requester::Timer(id), id);
            }
            self.advance_match(id);
            self.rotate_if_due(id);
        }
    }

    /// Keeps the record of one of the server's own rooms up to date. The main room starts on the first
    /// world with the setting's rotation, so its record has only what commands have added to that.
    pub(super) fn keep_room(&mut self, id: RoomId) {
        let Some(hall) = self.halls.get(&id).filter(|hall| hall.maker.is_none()) else { return };
        let is_main = hall.is_called(super::MAIN_ROOM_NAME);
        let Some(place) = (if is_main { Some(String::new()) } else { self.spell(hall) }) else {
            return;
        };
        let limit = hall.players_max.map(|max| format!("?max_players={max}")).unwrap_or_default();
        let maps = hall.rotation.iter().map(|(typed, _)| typed).chain(&hall.missing_maps);
        let kept = KeptRoom {
            name: hall.name.clone(),
            destination: place + &limit,
            password_hash: hall.password_hash,
            allows_observers: hall.observer_setting,
            rotation: maps
                .filter(|it| !is_main || !self.settings.rooms.rotation.contains(it))
                .cloned()
                .collect(),
        };
        let is_blank = kept.destination.is_empty()
            && (kept.password_hash, kept.allows_observers) == (None, None)
            && kept.rotation.is_empty();
        let key = room_key(&kept.name);
        if is_blank {
            self.records.rooms.remove(&key);
        } else if self.records.rooms.get(&key) != Some(&kept) {
            self.records.rooms.insert(key, kept);
        }
    }
}
