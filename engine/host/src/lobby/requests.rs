//! What a client's screens ask for.

use std::{path::PathBuf, time::Duration};

use loam_net::Rate;
use loam_protocol::{
    CHAT_CHARS_MAX, LobbyRequest, MatchPhase, Privileges, RoomDraft, Text, clean_line,
};

use super::{Lobby, hall::room_password_hash, maps::Options};
use crate::messages::{MemberId, Requester, ToRoom};

/// More are refused.
const REQUESTS: Rate = Rate { each: Duration::from_millis(100), burst: 40 };
/// What costs the server much, such as a new room, travel or a replay. Operators are not limited.
const CHORES: Rate = Rate { each: Duration::from_secs(5), burst: 5 };

impl Lobby {
    pub(super) fn handle_request(&mut self, id: MemberId, request: LobbyRequest) {
        let requester = if matches!(request, LobbyRequest::Say(_)) {
            Requester::Chat(id)
        } else {
            Requester::Menu(id)
        };
        if let Err(reason) = self.grant(id, request) {
            self.answer(requester, Err(vec![reason]));
        }
    }

    fn grant(&mut self, id: MemberId, request: LobbyRequest) -> Result<(), Text> {
        let requester = Requester::Menu(id);
        let Some(member) = self.members.get_mut(&id) else { return Ok(()) };
        match request {
            LobbyRequest::Say(line) => self.hear(id, &line),
            _ if !member.requests.spend(self.now, REQUESTS) => Err(Text::key("chat-too-fast")),
            LobbyRequest::Create(_) | LobbyRequest::Join(_) if member.place.room.is_some() => {
                Err(Text::key("room-leave-first"))
            }
            LobbyRequest::Create(draft) => self.create_room(id, draft),
            LobbyRequest::Join(entrance) => {
                let room = self.room_named(entrance.room.as_deref().unwrap_or_default())?;
                self.join(id, room, &entrance)
            }
            LobbyRequest::Leave => self.room_of(requester).map(|_| _ = self.leave_room(id, false)),
            LobbyRequest::Kick(name) => self.kick_from_room(requester, name.as_str()),
            LobbyRequest::HandOver(name) => self.name_owner(requester, name.as_str()),
            LobbyRequest::Close => self.close_room(requester, self.room_of(requester)?),
            LobbyRequest::Travel(typed) => {
                self.travel(requester, &clean_line(&typed, CHAT_CHARS_MAX))
            }
            LobbyRequest::FillSeats => self.fill_seats(requester),
            LobbyRequest::Start => self.force_start(requester),
            LobbyRequest::Seat(seat, change) => self.change_seat(requester, seat, &change),
            LobbyRequest::Ready(is_ready) => self.set_ready(requester, is_ready),
            LobbyRequest::AskReplay => self.ask_replay(requester, false, None),
            LobbyRequest::LogOut => {
                let identity = member.name.identity();
                self.log_out(&identity);
                Ok(())
            }
        }
    }

    pub(super) fn afford_chore(&mut self, requester: Requester) -> Result<(), Text> {
        let limited = requester
            .member()
            .and_then(|id| self.members.get_mut(&id))
            .filter(|it| !it.privileges.contains(Privileges::SERVER));
        limited
            .is_none_or(|it| it.chores.spend(self.now, CHORES))
            .then_some(())
            .ok_or_else(|| Text::key("chat-too-fast"))
    }

    fn create_room(&mut self, id: MemberId, draft: RoomDraft) -> Result<(), Text> {
        let requester = Requester::Menu(id);
        let name = self.check_new_room(requester, &draft.name)?;
        self.afford_chore(requester)?;
        let seed =
            Some(draft.seed.trim()).filter(|it| !it.is_empty()).and_then(|it| it.parse().ok());
        let options = Options {
            mode: draft.mode,
            seed: None,
            players_max: draft.players_max.map(|max| max.max(1)),
        };
        let destination = match &draft.map {
            Some(map) => self.resolve(requester, map, options, false)?,
            None => self.new_map(requester, &name, Options { seed, ..options })?,
        };
        let observes = !self.privileges(requester).contains(Privileges::PLAY);
        let hall = self.open_room(requester, name, destination);
        (hall.password_hash, hall.observer_setting) =
            (room_password_hash(&draft.password), Some(draft.allows_observers));
        let room = hall.id;
        self.move_into(id, room, observes);
        Ok(())
    }

    pub(super) fn name_owner(&mut self, requester: Requester, name: &str) -> Result<(), Text> {
        let room = self.managed_room(requester)?;
        let heir = self.member_in(room, name)?.1.name.clone();
        // An owner can choose the map, and ownership passes on, so the server's rooms have none.
        self.hall(room)?.maker.as_ref().ok_or_else(|| Text::key("room-of-server"))?;
        self.hand_over(room, heir)
    }

    /// Revokes an account's tokens, and ends its connection.
    pub(super) fn log_out(&mut self, identity: &str) {
        if let Some(account) = self.records.accounts.edit(identity) {
            account.token_hashes.clear();
        }
        if let Some(&id) = self.identities.get(identity) {
            self.disconnect(id, &Text::key("end-logged-out"));
        }
    }

    /// A recording shows everything, so one of play that goes on is not for every player.
    pub(super) fn ask_replay(
        &mut self,
        requester: Requester,
        wants_last: bool,
        file: Option<PathBuf>,
    ) -> Result<(), Text> {
        let room = self.room_of(requester)?;
        self.afford_chore(requester)?;
        let hall = self.hall(room)?;
        let of_last_map = wants_last
            || match hall.game.as_ref().map(|game| game.phase) {
                Some(MatchPhase::Seating | MatchPhase::Starting(_)) => true,
                Some(MatchPhase::Playing) => {
                    !self.privileges(requester).contains(Privileges::MODERATE)
                }
                Some(MatchPhase::Over(_)) => false,
                None if hall.is_throwaway => self.check_manages(requester, room).is_err(),
                None if self.owns_world(requester, hall) => false,
                None => return Err(Text::key("replay-private")),
            };
        if hall.closer.is_some() || self.player(requester).is_ok_and(|(_, it)| it.replay.is_some())
        {
            return Err(Text::key("replay-busy"));
        }
        if let Some(id) = requester.member().filter(|_| of_last_map && !wants_last) {
            self.answer(Requester::Chat(id), Ok(vec![Text::key("replay-of-last-map")]));
        }
        let sees_all =
            self.privileges(requester).intersects(Privileges::MODERATE | Privileges::SERVER);
        let own_worlds = (!sees_all).then(|| self.own_world_dirs(requester));
        self.hall(room)?.handle.send(ToRoom::Replay { requester, of_last_map, own_worlds, file });
        self.console.is_on_errand |= requester == Requester::Console;
        Ok(())
    }
}
