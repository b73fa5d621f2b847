//! What the lobby knows of one room, and what it asks of it.

use std::{path::Path, sync::Arc, time::Duration};

use loam_protocol::{
    ChatKind, Entrance, Lineup, MatchPhase, PlayerName, Privileges, RoomId, RoomInfo, Text,
    ToClient,
};
use loam_sim::{EndReason, Role};
use loam_store::{ReplicaState, Seed};

use super::{
    access::Access,
    blueprint::Blueprint,
    chat_log::ChatLog,
    rotation::Rotation,
    seats::{Match, MatchStep},
};
use crate::{
    destination::{Destination, is_same_folder},
    lobby::{
        env::Env,
        members::{Member, Members},
    },
    messages::{MemberId, Requester, RunningWorld, ToRoom},
    room::RoomHandle,
};

/// The room of the first world.
pub(crate) const MAIN_ROOM: RoomId = RoomId(1);
/// A room that has moved stays its owner's for this long, whoever is back first.
const OWNER_WAIT: Duration = Duration::from_secs(30);

pub(crate) struct RoomEntry {
    id: RoomId,
    name: String,
    handle: RoomHandle,
    access: Access,
    /// In the order in which they came.
    members: Vec<MemberId>,
    chat_log: ChatLog,
    /// Where the room is, or is first going.
    destination: Destination,
    /// `None` until play has begun in the room's first world.
    world: Option<RunningWorld>,
    /// `Some` in a mode that is played in matches.
    game: Option<Match>,
    rotation: Rotation,
    activity: Activity,
    /// How long each step of the last travel took.
    last_travel: Vec<(&'static str, Duration)>,
    occupied_at: Duration,
    awaits_owner_until: Option<Duration>,
    /// `None` unless the network's store has the room's world.
    replica: Option<ReplicaState>,
    is_suspended: bool,
    is_paused: bool,
    has_changed: bool,
}

/// What a room is busy with, and who is to be answered when that ends.
#[derive(Clone, Copy)]
enum Activity {
    Idle,
    Travelling(Requester),
    Closing(Requester),
    /// It closes here, to go on at another server.
    Moving,
}

impl RoomEntry {
    /// Sends the room to its first world. The requester is answered when that has opened, or has failed to.
    pub(super) fn open(
        id: RoomId,
        handle: RoomHandle,
        requester: Requester,
        Blueprint { name, access, map: destination, rotation, missing_maps, .. }: Blueprint,
        now: Duration,
    ) -> Self {
        handle.send(ToRoom::Travel(requester, destination.clone()));
        Self {
            id,
            name,
            handle,
            awaits_owner_until: access.owner().map(|_| now + OWNER_WAIT),
            replica: None,
            access,
            members: Vec::new(),
            chat_log: ChatLog::default(),
            destination,
            world: None,
            game: None,
            rotation: Rotation::new(rotation, missing_maps, now),
            activity: Activity::Travelling(requester),
            last_travel: Vec::new(),
            occupied_at: now,
            is_suspended: false,
            is_paused: false,
            has_changed: true,
        }
    }

    /// What would open the room as it is now.
    pub(crate) fn blueprint(&self) -> Blueprint {
        let (rotation, missing_maps) = self.rotation.maps_and_missing();
        Blueprint {
            name: self.name.clone(),
            is_main: self.id == MAIN_ROOM,
            access: self.access.without_kicks(),
            // The limit may have been changed since the room came here.
            map: Destination { players_max: None, ..self.destination.clone() },
            rotation,
            missing_maps,
        }
    }

    pub(crate) fn id(&self) -> RoomId {
        self.id
    }

    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    /// A room's name may be typed with `_` for each space, or as its number after `#`.
    pub(crate) fn is_called(&self, name: &str) -> bool {
        room_key(&self.name) == room_key(name)
            || name.strip_prefix('#').is_some_and(|id| id.parse() == Ok(self.id.0))
    }

    pub(crate) fn send(&self, message: ToRoom) {
        self.handle.send(message);
    }

    pub(crate) fn handle(&self) -> &RoomHandle {
        &self.handle
    }

    pub(crate) fn handle_mut(&mut self) -> &mut RoomHandle {
        &mut self.handle
    }

    pub(crate) fn access(&self) -> &Access {
        &self.access
    }

    pub(crate) fn access_mut(&mut self) -> &mut Access {
        self.has_changed = true;
        &mut self.access
    }

    pub(crate) fn rotation(&self) -> &Rotation {
        &self.rotation
    }

    pub(crate) fn rotation_mut(&mut self) -> &mut Rotation {
        &mut self.rotation
    }

    pub(crate) fn game(&self) -> Option<&Match> {
        self.game.as_ref()
    }

    /// Fails in a mode that has no matches.
    pub(crate) fn game_mut(&mut self) -> Result<&mut Match, Text> {
        self.has_changed = true;
        self.game.as_mut().ok_or_else(|| Text::key("seat-no-match"))
    }

    pub(crate) fn destination(&self) -> &Destination {
        &self.destination
    }

    pub(crate) fn world(&self) -> Option<&RunningWorld> {
        self.world.as_ref()
    }

    pub(crate) fn is_throwaway(&self) -> bool {
        self.world.as_ref().is_some_and(|world| world.is_throwaway)
    }

    pub(crate) fn is_arena(&self) -> bool {
        self.world.as_ref().is_some_and(|world| world.is_arena)
    }

    /// Whether the room is in the world of that folder, or plans to go there.
    pub(crate) fn needs_folder(&self, dir: &Path) -> bool {
        let mut destinations = [&self.destination].into_iter().chain(self.rotation.planned());
        destinations.any(|destination| is_same_folder(&destination.world.dir, dir))
    }

    pub(crate) fn is_suspended(&self) -> bool {
        self.is_suspended
    }

    pub(crate) fn set_suspended(&mut self, is_suspended: bool) {
        self.is_suspended = is_suspended;
    }

    /// Whether the network's store has the room's world.
    pub(crate) fn is_replicated(&self) -> bool {
        self.replica.is_some()
    }

    /// Whether the store lacks the world's last changes.
    pub(crate) fn is_behind(&self) -> bool {
        self.replica.is_some_and(|it| it != ReplicaState::Following)
    }

    pub(crate) fn set_replica(&mut self, state: Option<ReplicaState>) {
        self.replica = state;
    }

    pub(super) fn take_changed(&mut self) -> bool {
        std::mem::take(&mut self.has_changed)
    }

    pub(super) fn tick(&mut self, env: &Env, members: &Members, is_paused: bool) {
        if std::mem::replace(&mut self.is_paused, is_paused) != is_paused {
            self.send(ToRoom::Pause(is_paused));
        }
        if self.awaits_owner_until.take_if(|until| env.now() > *until).is_some() {
            self.pass_ownership_on(members);
        }
        self.close_if_deserted(env);
        self.advance_match(members, env.now());
        self.rotate_if_due(env);
    }
}

/// Members and their roles.
impl RoomEntry {
    pub(crate) fn members<'a>(&'a self, members: &'a Members) -> impl Iterator<Item = &'a Member> {
        self.members.iter().filter_map(|&id| members.get(id))
    }

    /// Call with a member who is in no room.
    pub(super) fn add_member(&mut self, member: &mut Member, observes: bool) {
        member
            .connection()
            .send_message(&ToClient::Travelling { world: self.destination.name.clone() });
        let lease = member.move_to(Some(self.id), observes);
        let name = member.name();
        self.send(ToRoom::Admit(member.id(), lease, name.clone()));
        self.members.push(member.id());
        if let Some(game) = self.game.as_mut().filter(|_| !observes) {
            game.seat_newcomer(name);
        }
        // The last owner left nobody to pass the room to.
        if !self.access.belongs_to_server()
            && self.members.len() == 1
            && self.awaits_owner_until.is_none()
        {
            self.access.set_owner(name.clone());
        }
        self.awaits_owner_until.take_if(|_| self.access.owner() == Some(name));
        self.has_changed = true;
    }

    /// Moves a member to the lobby. If they own the room, it passes to another.
    pub(super) fn remove_member(
        &mut self,
        members: &mut Members,
        id: MemberId,
        keeps_seat: bool,
        now: Duration,
    ) {
        let Some(member) = members.get_mut(id) else { return };
        let (name, was_announced) = (member.name().clone(), member.has_chat_log());
        member.move_to(None, false);
        self.send(ToRoom::Release(id));
        self.members.retain(|&other| other != id);
        match &mut self.game {
            Some(game) if keeps_seat => game.keep_seat(&name, now),
            Some(game) => game.vacate(&name),
            None => {}
        }
        self.has_changed = true;
        if was_announced {
            self.announce(members, Text::key("player-left").with("player", &name));
        }
        if self.access.owner() == Some(&name) {
            self.pass_ownership_on(members);
        }
    }

    fn pass_ownership_on(&mut self, members: &Members) {
        let heir = self
            .members(members)
            .find(|member| !member.observes())
            .or(self.members(members).next());
        if let Some(heir) = heir.map(|member| member.name().clone()) {
            self.hand_over(members, heir);
        }
    }

    pub(crate) fn hand_over(&mut self, members: &Members, heir: PlayerName) {
        let notice = Text::key("room-new-owner").with("player", &heir);
        self.access_mut().set_owner(heir);
        self.awaits_owner_until = None;
        self.announce(members, notice);
    }

    /// What brings a member back into this room, wherever it then is.
    pub(crate) fn entrance_for(&self, member: &Member) -> Entrance {
        let (room, code) = (Some(self.name.clone()), self.access.pass_for(member.name()));
        Entrance { room, code, observes: member.observes(), ..Entrance::default() }
    }

    pub(crate) fn has_seat(&self, name: &PlayerName) -> bool {
        self.game.as_ref().is_some_and(|game| game.seat_of(name).is_some())
    }

    pub(crate) fn vacate_seat(&mut self, name: &PlayerName) {
        if let Some(game) = &mut self.game {
            game.vacate(name);
            self.has_changed = true;
        }
    }

    /// Whether the member counts as a player, and not as an observer.
    pub(crate) fn is_player(&self, member: &Member) -> bool {
        if self.game.is_some() { self.has_seat(member.name()) } else { !member.observes() }
    }

    /// Whether the member observes while others play. Before and after a match nobody does.
    pub(crate) fn is_watching_play(&self, member: &Member) -> bool {
        !self.is_player(member)
            && self.game.as_ref().is_none_or(|game| game.phase() == MatchPhase::Playing)
    }

    /// An observer sees through walls, so a persistent world is closed to them until its owner says otherwise.
    pub(crate) fn allows_observers(&self) -> bool {
        self.access.observer_setting().unwrap_or(self.is_throwaway())
    }

    pub(crate) fn info(&self, env: &Env, members: &Members) -> RoomInfo {
        let players = self.members(members).filter(|member| self.is_player(member)).count();
        let seats = self.game.as_ref().map(|game| u16::from(game.lineup().seats));
        let server_max = env.settings().players_max.try_into().unwrap_or(u16::MAX);
        let mode =
            self.world.as_ref().map(|world| &world.mode).or(self.destination.world.mode.as_ref());
        RoomInfo {
            id: self.id,
            name: self.name.clone(),
            mode: mode.cloned().unwrap_or_default(),
            map: self.destination.name.clone(),
            owner: self.access.owner().cloned(),
            players: players as u16,
            players_max: self
                .access
                .players_max()
                .into_iter()
                .chain(seats)
                .fold(server_max, u16::min),
            observers: (self.members.len() - players) as u16,
            allows_observers: self.allows_observers(),
            has_password: self.access.has_password(),
            phase: self.game.as_ref().map(Match::phase),
        }
    }

    /// Tells the room of each change in its computer players, and in the role of a member.
    pub(crate) fn assign_roles(&mut self, members: &mut Members) {
        let Some(serial) = self.world.as_ref().map(|world| world.serial) else { return };
        if let Some(computers) = self.game.as_mut().and_then(Match::take_changed_computers) {
            self.send(ToRoom::SetComputers(serial, computers));
        }
        // Before a match everybody is an observer, and its rules can still be set.
        let is_preparing = self.game.as_ref().is_some_and(|game| game.phase().is_before_play());
        for &id in &self.members {
            let Some(member) = members.get_mut(id) else { continue };
            let role = match &self.game {
                Some(game) => game
                    .seat_of(member.name())
                    .and_then(|at| game.seating(at))
                    .map_or(Role::Observer, Role::Seated),
                None if member.observes() => Role::Observer,
                None => Role::Player,
            };
            let mut rights = Arc::clone(member.rights());
            let could_edit =
                rights.privileges.contains(Privileges::WORLD) || !rights.commands.is_empty();
            if role == Role::Observer && !is_preparing && could_edit {
                let watching = Arc::make_mut(&mut rights);
                watching.privileges -= Privileges::WORLD;
                watching.commands.clear();
            }
            if member
                .assigned_role()
                .is_none_or(|(old_role, old)| (*old_role, old) != (role, &rights))
            {
                member.set_assigned_role(Some((role, Arc::clone(&rights))));
                self.send(ToRoom::AssignRole(serial, id, role, rights));
            }
        }
    }
}

/// Chat.
impl RoomEntry {
    /// Sends a line to all in the room, and adds it to the chat log and the recording.
    pub(crate) fn publish(
        &mut self,
        members: &Members,
        speaker: Option<&PlayerName>,
        kind: ChatKind,
        text: Text,
    ) {
        self.chat_log.add(speaker, kind, text.clone());
        self.send(ToRoom::RecordChat(kind, text.clone()));
        members.broadcast(
            speaker,
            |member| member.room() == Some(self.id) && member.has_chat_log(),
            kind,
            text,
        );
    }

    pub(crate) fn announce(&mut self, members: &Members, text: Text) {
        self.publish(members, None, ChatKind::Notice, text);
    }

    /// Keeps a line that the room has sent itself, for those who join later.
    pub(crate) fn log_chat(&mut self, kind: ChatKind, text: Text) {
        self.chat_log.add(None, kind, text);
    }

    /// Call once a member is in the world: they then have the game's translations, and can read the chat log.
    pub(crate) fn greet(&mut self, members: &mut Members, id: MemberId) {
        let is_new = |member: &&Member| member.room() == Some(self.id) && !member.has_chat_log();
        let Some(member) = members.get(id).filter(is_new) else { return };
        for (kind, text) in self.chat_log.read(member.name(), member.ignored()) {
            member.tell(kind, text);
        }
        self.announce(members, Text::key("player-joined").with("player", member.shown_name()));
        if let Some(member) = members.get_mut(id) {
            member.mark_chat_log_sent();
        }
    }
}

/// Travel, the course of a match, and closing.
impl RoomEntry {
    pub(crate) fn is_travelling(&self) -> bool {
        matches!(self.activity, Activity::Travelling(_))
    }

    pub(crate) fn is_closing(&self) -> bool {
        matches!(self.activity, Activity::Closing(_) | Activity::Moving)
    }

    pub(crate) fn is_moving(&self) -> bool {
        matches!(self.activity, Activity::Moving)
    }

    /// Whether the room could go on at another server, and nobody would lose anything by that.
    pub(crate) fn can_move(&self) -> bool {
        match &self.game {
            _ if self.world.is_none() => false,
            _ if self.is_replicated() => !self.is_behind(),
            Some(game) => self.members.is_empty() || game.phase() == MatchPhase::Seating,
            None => self.is_throwaway() && self.members.is_empty(),
        }
    }

    /// Closes the room here, unless it is busy.
    pub(crate) fn begin_move(&mut self) {
        if self.close(Requester::Timer(self.id)).is_ok() {
            self.activity = Activity::Moving;
        }
    }

    /// Who waits for the room to end its travel, or to close.
    pub(crate) fn waiting_requester(&self) -> Option<Requester> {
        match self.activity {
            Activity::Idle | Activity::Moving => None,
            Activity::Travelling(requester) | Activity::Closing(requester) => Some(requester),
        }
    }

    pub(crate) fn check_idle(&self) -> Result<(), Text> {
        match self.activity {
            Activity::Idle => Ok(()),
            _ => Err(Text::key("room-busy")),
        }
    }

    pub(crate) fn last_travel(&self) -> &[(&'static str, Duration)] {
        &self.last_travel
    }

    /// The requester is answered when the travel is over.
    pub(crate) fn travel(
        &mut self,
        requester: Requester,
        destination: Destination,
    ) -> Result<(), Text> {
        self.check_idle()?;
        self.activity = Activity::Travelling(requester);
        self.send(ToRoom::Travel(requester, destination));
        Ok(())
    }

    pub(crate) fn travel_to_next_map(&mut self, requester: Requester) -> Result<(), Text> {
        let next = self.take_next_map();
        self.travel(requester, next)
    }

    /// Play has begun in another world, whose mode has that `lineup`.
    pub(crate) fn arrive(
        &mut self,
        members: &mut Members,
        destination: Destination,
        world: RunningWorld,
        lineup: Option<Lineup>,
    ) {
        // Permission to observe was for the world that it was given in.
        let is_elsewhere = |old: &RunningWorld| {
            old.is_throwaway || self.destination.world.dir != destination.world.dir
        };
        if !world.is_throwaway && self.world.as_ref().is_some_and(is_elsewhere) {
            self.access.withdraw_observer_permission();
        }
        if let Some(max) = destination.players_max {
            self.access.set_players_max(max);
        }
        (self.destination, self.world, self.has_changed) = (destination, Some(world), true);
        self.rotation.set_reserved(None);

        let kept = self.game.take().filter(|game| Some(game.lineup()) == lineup.as_ref());
        let mut seats_to_fill =
            if kept.is_some() { 0 } else { self.access.players_max().unwrap_or(u16::MAX) };
        self.game = kept.or_else(|| lineup.map(Match::new));
        if let Some(game) = &mut self.game {
            game.reset();
        }
        for &id in &self.members {
            let Some(member) = members.get_mut(id) else { continue };
            member.set_assigned_role(None);
            if let Some(game) = &mut self.game
                && !member.observes()
                && seats_to_fill > 0
            {
                game.seat_newcomer(member.name());
                seats_to_fill -= 1;
            }
        }
    }

    /// Call when travel is over, whether or not the room has arrived.
    pub(crate) fn finish_travel(&mut self, steps: Vec<(&'static str, Duration)>, now: Duration) {
        (self.activity, self.last_travel) = (Activity::Idle, steps);
        // A match that is still over has failed to go on, so the next map of the rotation is tried.
        if self.game.as_ref().is_some_and(|game| game.phase() == MatchPhase::Over(0)) {
            self.end_match(now);
        }
    }

    /// Shows the result for a while, and opens the next map meanwhile.
    pub(crate) fn end_match(&mut self, now: Duration) {
        let next = self.take_next_map();
        if let Ok(game) = self.game_mut() {
            game.end(now);
        }
        self.rotation.set_reserved(Some(next.clone()));
        if self.check_idle().is_ok() {
            self.send(ToRoom::Preload(Requester::Timer(self.id), next));
        }
    }

    /// The requester is answered when the room's world has been saved and released.
    pub(crate) fn close(&mut self, requester: Requester) -> Result<(), Text> {
        self.check_idle()?;
        self.activity = Activity::Closing(requester);
        self.send(ToRoom::Close(requester, EndReason::RoomClosed));
        Ok(())
    }

    /// The room could not save its world, and stays open.
    pub(crate) fn cancel_closing(&mut self) {
        self.activity = Activity::Idle;
    }

    /// The next of the rotation; with none, the same map afresh, or another arena.
    fn take_next_map(&mut self) -> Destination {
        self.rotation.take_next().unwrap_or_else(|| {
            let mut again = Destination { players_max: None, ..self.destination.clone() };
            again.world.seed = self.is_arena().then(Seed::random);
            again
        })
    }

    fn close_if_deserted(&mut self, env: &Env) {
        let empty_for = Duration::from_secs(env.settings().rooms.close_empty_after_s.into());
        if !self.members.is_empty() {
            self.occupied_at = env.now();
        } else if !self.access.belongs_to_server() && env.now() > self.occupied_at + empty_for {
            // If closing fails, it is tried again after as long.
            self.occupied_at = env.now();
            _ = self.close(Requester::Timer(self.id));
        }
    }

    fn advance_match(&mut self, members: &Members, now: Duration) {
        let (Activity::Idle, Some(game), Some(world)) =
            (self.activity, &mut self.game, &self.world)
        else {
            return;
        };
        match game.advance(now, self.access.owner().is_some()) {
            MatchStep::Unchanged => return,
            MatchStep::Changed => {}
            MatchStep::Began => {
                self.send(ToRoom::StartMatch(world.serial));
                self.announce(members, Text::key("match-begun"));
            }
            MatchStep::Finished => _ = self.travel_to_next_map(Requester::Timer(self.id)),
        }
        self.has_changed = true;
    }

    fn rotate_if_due(&mut self, env: &Env) {
        let period = Duration::from_secs(u64::from(env.settings().rooms.rotation_minutes) * 60);
        if self.members.is_empty() || self.is_travelling() {
            self.rotation.restart_timer(env.now());
        } else if self.game.is_none() && self.rotation.is_due(period, env.now()) {
            self.rotation.restart_timer(env.now());
            _ = self.travel_to_next_map(Requester::Timer(self.id));
        }
    }
}

/// The form of a room's name by which it is compared and stored.
pub(crate) fn room_key(name: &str) -> String {
    name.trim().to_lowercase().replace(' ', "_")
}
