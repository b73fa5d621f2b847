//! What a client's screens ask for.

use std::{path::PathBuf, time::Duration};

use loam_net::Rate;
use loam_protocol::{
    CHAT_CHARS_MAX, LobbyRequest, MatchPhase, Privileges, RoomDraft, Text, clean_line,
};

use super::{Lobby, hall::room_password_hash, maps::Options};
use crate::room::{Asker, MemberId, Order};

/// More are refused.
const REQUESTS: Rate = Rate { each: Duration::from_millis(100), burst: 40 };
/// What costs the server much, such as a new room, travel or a replay. Operators are not limited.
const CHORES: Rate = Rate { each: Duration::from_secs(5), burst: 5 };

impl Lobby {
    pub(super) fn handle_request(&mut self, id: MemberId, request: LobbyRequest) {
        let asker = if matches!(request, LobbyRequest::Say(_)) {
            Asker::Typed(id)
        } else {
            Asker::Screen(id)
        };
        if let Err(reason) = self.grant(id, request) {
            self.answer(asker, Err(vec![reason]));
        }
    }

    fn grant(&mut self, id: MemberId, request: LobbyRequest) -> Result<(), Text> {
        let asker = Asker::Screen(id);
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
            LobbyRequest::Leave => self.room_of(asker).map(|_| _ = self.leave_room(id, false)),
            LobbyRequest::Kick(name) => self.kick_from_room(asker, name.as_str()),
            LobbyRequest::HandOver(name) => self.name_owner(asker, name.as_str()),
            LobbyRequest::Close => self.close_room(asker, self.room_of(asker)?),
            LobbyRequest::Travel(typed) => self.travel(asker, &clean_line(&typed, CHAT_CHARS_MAX)),
            LobbyRequest::FillSeats => self.fill_seats(asker),
            LobbyRequest::Start => self.force_start(asker),
            LobbyRequest::Seat(seat, change) => self.change_seat(asker, seat, &change),
            LobbyRequest::Ready(is_ready) => self.set_ready(asker, is_ready),
            LobbyRequest::AskReplay => self.ask_replay(asker, false, None),
            LobbyRequest::LogOut => {
                let identity = member.name.identity();
                self.log_out(&identity);
                Ok(())
            }
        }
    }

    pub(super) fn afford_chore(&mut self, asker: Asker) -> Result<(), Text> {
        let limited = asker
            .member()
            .and_then(|id| self.members.get_mut(&id))
            .filter(|it| !it.privileges.contains(Privileges::SERVER));
        limited
            .is_none_or(|it| it.chores.spend(self.now, CHORES))
            .then_some(())
            .ok_or_else(|| Text::key("chat-too-fast"))
    }

    fn create_room(&mut self, id: MemberId, draft: RoomDraft) -> Result<(), Text> {
        let asker = Asker::Screen(id);
        let name = self.check_new_room(asker, &draft.name)?;
        self.afford_chore(asker)?;
        let seed =
            Some(draft.seed.trim()).filter(|it| !it.is_empty()).and_then(|it| it.parse().ok());
        let options = Options {
            mode: draft.mode,
            seed: None,
            players_max: draft.players_max.map(|max| max.max(1)),
        };
        let destination = match &draft.map {
            Some(map) => self.resolve(asker, map, options, false)?,
            None => self.new_map(asker, &name, Options { seed, ..options })?,
        };
        let observes = !self.privileges(asker).contains(Privileges::PLAY);
        let hall = self.open_room(asker, name, destination);
        (hall.password_hash, hall.observer_setting) =
            (room_password_hash(&draft.password), Some(draft.allows_observers));
        let room = hall.id;
        self.move_into(id, room, observes);
        Ok(())
    }

    pub(super) fn name_owner(&mut self, asker: Asker, name: &str) -> Result<(), Text> {
        let room = self.managed_room(asker)?;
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
        asker: Asker,
        wants_last: bool,
        file: Option<PathBuf>,
    ) -> Result<(), Text> {
        let room = self.room_of(asker)?;
        self.afford_chore(asker)?;
        let hall = self.hall(room)?;
        let of_last_map = wants_last
            || match hall.game.as_ref().map(|game| game.phase) {
                Some(MatchPhase::Seating | MatchPhase::Starting(_)) => true,
                Some(MatchPhase::Playing) => !self.privileges(asker).contains(Privileges::MODERATE),
                Some(MatchPhase::Over(_)) => false,
                None if hall.is_throwaway => self.check_manages(asker, room).is_err(),
                None if self.owns_world(asker, hall) => false,
                None => return Err(Text::key("replay-private")),
            };
        if hall.closer.is_some() || self.player(asker).is_ok_and(|(_, it)| it.replay.is_some()) {
            return Err(Text::key("replay-busy"));
        }
        if let Some(id) = asker.member().filter(|_| of_last_map && !wants_last) {
            self.answer(Asker::Typed(id), Ok(vec![Text::key("replay-of-last-map")]));
        }
        let sees_all = self.privileges(asker).intersects(Privileges::MODERATE | Privileges::SERVER);
        let own_worlds = (!sees_all).then(|| self.own_world_dirs(asker));
        self.hall(room)?.handle.order(Order::Replay { asker, of_last_map, own_worlds, file });
        self.console.is_on_errand |= asker == Asker::Console;
        Ok(())
    }
}
