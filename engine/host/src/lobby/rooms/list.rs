//! Opening and finding rooms, and moving members into and out of them.

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use crossbeam::channel::{Receiver, Sender, unbounded};
use loam_protocol::{Entrance, LobbyEvent, ROOM_NAME_CHARS_MAX, RoomId, Text, clean_line};

use super::{Blueprint, MAIN_ROOM, RoomEntry};
use crate::{
    lobby::{
        accounts::{Accounts, Roles},
        actor::Actor,
        env::Env,
        members::Members,
    },
    messages::{LobbySender, MemberId, Requester, ToLobby, ToRoom},
    room::RoomHandle,
};

pub(crate) struct Rooms {
    entries: BTreeMap<RoomId, RoomEntry>,
    last_id: RoomId,
    sender: Sender<(RoomId, ToLobby)>,
    inbox: Receiver<(RoomId, ToLobby)>,
    wants_pause: bool,
    has_changed: bool,
}

impl Rooms {
    pub(crate) fn new() -> Self {
        let (sender, inbox) = unbounded();
        Self {
            entries: BTreeMap::new(),
            last_id: MAIN_ROOM,
            sender,
            inbox,
            wants_pause: false,
            has_changed: false,
        }
    }

    /// The requester is answered when the room's world has opened, or has failed to. With none, the log is.
    pub(crate) fn open(
        &mut self,
        env: &Env,
        accounts: &Accounts,
        roles: &Roles,
        requester: Option<Requester>,
        blueprint: Blueprint,
    ) -> RoomId {
        self.last_id.0 += u32::from(!blueprint.is_main);
        let id = if blueprint.is_main { MAIN_ROOM } else { self.last_id };
        let (services, settings) = (Arc::clone(env.services()), Arc::clone(env.settings()));
        let lobby = LobbySender::new(id, self.sender.clone());
        let handle = RoomHandle::new(&blueprint.name, services, settings, lobby, env.clock_start());
        handle.send(ToRoom::ForgetAccounts(accounts.deletions()));
        handle.send(ToRoom::Roles(roles.list_for_rooms(accounts)));
        let requester = requester.unwrap_or(Requester::Timer(id));
        self.entries.insert(id, RoomEntry::open(id, handle, requester, blueprint, env.now()));
        id
    }

    pub(crate) fn remove(&mut self, id: RoomId) -> Option<RoomEntry> {
        self.has_changed = true;
        self.entries.remove(&id)
    }

    /// Waits for the rooms' threads, and returns the messages that have not been handled.
    pub(crate) fn remove_all(&mut self) -> Vec<(RoomId, ToLobby)> {
        self.entries.clear();
        self.take_messages()
    }

    /// Takes only what is there now, so that busy rooms cannot keep the lobby from its own work.
    pub(crate) fn take_messages(&mut self) -> Vec<(RoomId, ToLobby)> {
        self.inbox.try_iter().take(self.inbox.len()).collect()
    }

    pub(crate) fn waiting_messages(&self) -> usize {
        self.inbox.len()
    }

    pub(crate) fn get(&self, id: RoomId) -> Option<&RoomEntry> {
        self.entries.get(&id)
    }

    pub(crate) fn get_mut(&mut self, id: RoomId) -> Option<&mut RoomEntry> {
        self.entries.get_mut(&id)
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &RoomEntry> {
        self.entries.values()
    }

    pub(crate) fn iter_mut(&mut self) -> impl Iterator<Item = &mut RoomEntry> {
        self.entries.values_mut()
    }

    /// The room whose name has been typed.
    pub(crate) fn find(&self, typed: &str) -> Result<&RoomEntry, Text> {
        let unknown =
            || Text::key("room-unknown").with("room", clean_line(typed, ROOM_NAME_CHARS_MAX));
        self.iter().find(|room| room.is_called(typed)).ok_or_else(unknown)
    }

    /// The room that the actor is in.
    pub(crate) fn of(&self, actor: &Actor) -> Result<&RoomEntry, Text> {
        actor.room().and_then(|id| self.get(id)).ok_or_else(|| in_no_room(actor))
    }

    pub(crate) fn of_mut(&mut self, actor: &Actor) -> Result<&mut RoomEntry, Text> {
        actor.room().and_then(|id| self.get_mut(id)).ok_or_else(|| in_no_room(actor))
    }

    /// The actor's room, if they may do there what its owner may.
    pub(crate) fn managed_by(&mut self, actor: &Actor) -> Result<&mut RoomEntry, Text> {
        let room = self.of_mut(actor)?;
        room.access().check_manages(actor)?;
        Ok(room)
    }

    /// The actor's room, if they may change its settings and choose its maps.
    pub(crate) fn controlled_by(&mut self, actor: &Actor) -> Result<&mut RoomEntry, Text> {
        let room = self.of_mut(actor)?;
        room.access().check_controls(actor)?;
        Ok(room)
    }

    /// The actor's room, if they may choose its maps and it is free to go. Counts as a costly request.
    pub(crate) fn ready_to_travel(
        &mut self,
        members: &mut Members,
        actor: &Actor,
        now: Duration,
    ) -> Result<&mut RoomEntry, Text> {
        let room = self.controlled_by(actor)?;
        members.limit_costly_request(actor, now)?;
        room.check_idle()?;
        Ok(room)
    }

    /// The actor is answered when the room's world has been saved and released.
    pub(crate) fn close(&mut self, actor: &Actor, id: RoomId) -> Result<(), Text> {
        let room = self.get_mut(id).ok_or_else(|| Text::key("room-none"))?;
        room.access().check_closes(actor)?;
        room.close(actor.requester())
    }

    /// Moves a member into a room, with no check of whether they may enter.
    pub(crate) fn move_member(
        &mut self,
        members: &mut Members,
        id: MemberId,
        to: RoomId,
        observes: bool,
        now: Duration,
    ) {
        self.leave(members, id, now);
        let Some(member) = members.get_mut(id) else { return };
        for room in self.iter_mut() {
            if room.id() == to {
                room.add_member(member, observes);
            } else {
                // One seat is kept for a name, in the room that they were last in.
                room.vacate_seat(member.name());
            }
        }
    }

    /// Takes a member out of their room, to wait for one that is not open here.
    pub(crate) fn begin_journey(
        &mut self,
        members: &mut Members,
        id: MemberId,
        entrance: Entrance,
        world: &str,
        now: Duration,
    ) {
        self.leave(members, id, now);
        if let Some(member) = members.get_mut(id) {
            member.begin_journey(entrance, world, now);
        }
    }

    /// Moves a member to the lobby. They give up their seat.
    pub(crate) fn leave(&mut self, members: &mut Members, id: MemberId, now: Duration) {
        if let Some(room) = self.room_of_member(members, id) {
            room.remove_member(members, id, false, now);
        }
    }

    /// As [`leave`](Self::leave), for a member who may come back to their seat.
    pub(crate) fn leave_keeping_seat(
        &mut self,
        members: &mut Members,
        id: MemberId,
        now: Duration,
    ) {
        if let Some(room) = self.room_of_member(members, id) {
            room.remove_member(members, id, true, now);
        }
    }

    /// As [`leave`](Self::leave), and tells the member why.
    pub(crate) fn evict(
        &mut self,
        members: &mut Members,
        id: MemberId,
        reason: Text,
        now: Duration,
    ) {
        self.leave(members, id, now);
        if let Some(member) = members.get(id) {
            member.send(LobbyEvent::Refused(reason));
        }
    }

    /// Asks for the worlds to stand still, for as long as at most one player is connected.
    pub(crate) fn set_paused(&mut self, is_paused: bool) {
        self.wants_pause = is_paused;
    }

    /// Pauses rooms, closes deserted ones, and moves matches and rotations on.
    pub(crate) fn tick(&mut self, env: &Env, members: &Members) {
        let is_paused = self.wants_pause && members.count() <= 1;
        for room in self.iter_mut() {
            room.tick(env, members, is_paused);
        }
    }

    /// Whether anything that clients or rooms are told about rooms has changed since the last call.
    pub(crate) fn take_changed(&mut self) -> bool {
        let mut has_changed = std::mem::take(&mut self.has_changed);
        for room in self.iter_mut() {
            has_changed |= room.take_changed();
        }
        has_changed
    }

    fn room_of_member(&mut self, members: &Members, id: MemberId) -> Option<&mut RoomEntry> {
        self.get_mut(members.get(id)?.room()?)
    }
}

fn in_no_room(actor: &Actor) -> Text {
    Text::key(if actor.is_console() { "room-none-console" } else { "room-none" })
}
