//! Who may change a seat, and a match's course from the ready check to the next map.

use std::time::Duration;

use loam_protocol::{ChatKind, MatchPhase, Occupant, Privileges, RoomId, SeatChange, Text};

use super::{Lobby, table::Match};
use crate::messages::{MemberId, Requester, ToRoom};

const COUNTDOWN: Duration = Duration::from_secs(3);
/// With no owner to start a match, those who are ready wait this long for the rest.
const PATIENCE: Duration = Duration::from_secs(60);
/// How long a result is shown.
const INTERMISSION: Duration = Duration::from_secs(10);

impl Lobby {
    pub(super) fn game_mut(&mut self, room: RoomId) -> Result<&mut Match, Text> {
        self.hall_mut(room)?.game.as_mut().ok_or_else(|| Text::key("seat-no-match"))
    }

    pub(super) fn change_seat(
        &mut self,
        requester: Requester,
        seat: u8,
        change: &SeatChange,
    ) -> Result<(), Text> {
        let (room, at) = (self.room_of(requester)?, usize::from(seat));
        let (manages, own_name) = (
            self.check_manages(requester, room),
            self.player(requester).ok().map(|(_, it)| it.name.clone()),
        );
        let no_seat = || Text::key("seat-unknown").with("seat", at + 1);
        let occupant = self.game_mut(room)?.seats.get(at).ok_or_else(no_seat)?.occupant.clone();
        if *change != SeatChange::Take
            && (own_name.is_none() || occupant.name() != own_name.as_ref())
        {
            manages.clone().map_err(|_| Text::key("seat-not-yours"))?;
        }
        match change {
            SeatChange::Take if occupant.name().is_some() => Err(Text::key("seat-taken")),
            SeatChange::Take => self.sit(self.player(requester)?.0, room, at),
            SeatChange::Give(name) => {
                let id = self.member_in(room, name.as_str())?.0;
                match self.game_mut(room)?.seat_of(name) {
                    Some(_) => Err(Text::key("seat-not-observer").with("player", name)),
                    None => self.sit(id, room, at),
                }
            }
            SeatChange::Empty => self.replace_occupant(room, at, Occupant::Nobody),
            SeatChange::Computer => {
                manages.and_then(|_| self.replace_occupant(room, at, Occupant::Computer))
            }
            choice => self.game_mut(room)?.choose(at, choice),
        }
    }

    fn sit(&mut self, id: MemberId, room: RoomId, at: usize) -> Result<(), Text> {
        self.demand(Requester::Menu(id), Privileges::PLAY)?;
        let (name, info) =
            (self.player(Requester::Menu(id))?.1.name.clone(), self.info(self.hall(room)?));
        let game = self.game_mut(room)?;
        let adds_player = game.seat_of(&name).is_none()
            && !matches!(game.seats[at].occupant, Occupant::Player(_));
        if game.seat_of(&name).is_some() && !game.phase.is_before_play() {
            return Err(Text::key("seat-too-late"));
        } else if adds_player && info.players >= info.players_max {
            return Err(Text::key("room-full")
                .with("room", info.name)
                .with("max", info.players_max));
        }
        game.vacate(&name);
        self.members.entry(id).and_modify(|member| member.place.observes = false);
        self.replace_occupant(room, at, Occupant::Player(name))
    }

    fn replace_occupant(
        &mut self,
        room: RoomId,
        at: usize,
        occupant: Occupant,
    ) -> Result<(), Text> {
        let game = self.game_mut(room)?;
        let old = game.seats[at].occupant.clone();
        game.put(at, occupant);
        if let Occupant::Player(name) = old {
            let id = self.member_in(room, name.as_str())?.0;
            self.members.entry(id).and_modify(|member| member.place.observes = true);
        }
        Ok(())
    }

    pub(super) fn set_ready(&mut self, requester: Requester, is_ready: bool) -> Result<(), Text> {
        let name = self.player(requester)?.1.name.clone();
        let game = self.game_mut(self.room_of(requester)?)?;
        let at = game.seat_of(&name).ok_or_else(|| Text::key("seat-none"))?;
        game.phase
            .is_before_play()
            .then(|| game.seats[at].is_ready = is_ready)
            .ok_or_else(|| Text::key("seat-too-late"))
    }

    pub(super) fn fill_seats(&mut self, requester: Requester) -> Result<(), Text> {
        self.game_mut(self.managed_room(requester)?).map(Match::fill_with_computers)
    }

    pub(super) fn force_start(&mut self, requester: Requester) -> Result<(), Text> {
        let game = self.game_mut(self.managed_room(requester)?)?;
        if !game.phase.is_before_play() {
            return Err(Text::key("seat-too-late"));
        }
        game.has_opponents()
            .then(|| game.is_forced = true)
            .ok_or_else(|| Text::key("seat-no-opponents"))
    }

    /// Also after a failed attempt to go on, so that the next map of a rotation is tried.
    pub(super) fn end_match(&mut self, room: RoomId) -> Result<(), Text> {
        let (due_at, next) = (self.now + INTERMISSION, self.next_map(room)?);
        let game = self.game_mut(room)?;
        (game.phase, game.due_at) = (MatchPhase::Over(INTERMISSION.as_secs() as u8), due_at);
        self.hall_mut(room)?.next = Some(next.clone());
        self.idle_hall(room)?.handle.send(ToRoom::Preload(Requester::Timer(room), next));
        Ok(())
    }

    pub(super) fn advance_match(&mut self, room: RoomId) -> Option<()> {
        let hall = self.halls.get_mut(&room).filter(|it| it.traveller.or(it.closer).is_none())?;
        let game = hall.game.as_mut()?;
        self.listing.is_stale |= game.free_lapsed_seats(self.now);
        // Where no owner could add computer players, the server does.
        let may_start = game.has_opponents() || hall.owner.is_none();
        let is_overdue = game.waited(self.now) >= PATIENCE && hall.owner.is_none();
        let is_set = may_start && (game.is_forced || is_overdue || game.is_everyone_ready());
        let left_s = game.due_at.saturating_sub(self.now).as_secs_f32().ceil() as u8;
        let phase = match game.phase {
            MatchPhase::Seating | MatchPhase::Starting(_) if !is_set => {
                game.is_forced = false;
                MatchPhase::Seating
            }
            MatchPhase::Seating => {
                game.due_at = self.now + COUNTDOWN;
                MatchPhase::Starting(COUNTDOWN.as_secs() as u8)
            }
            MatchPhase::Starting(_) if left_s > 0 => MatchPhase::Starting(left_s),
            MatchPhase::Starting(_) => {
                if !game.has_opponents() {
                    game.fill_with_computers();
                }
                hall.handle.send(ToRoom::StartMatch(hall.world_serial));
                MatchPhase::Playing
            }
            MatchPhase::Playing => MatchPhase::Playing,
            MatchPhase::Over(_) => MatchPhase::Over(left_s),
        };
        let before = std::mem::replace(&mut game.phase, phase);
        self.listing.is_stale |= before != phase;
        match phase {
            MatchPhase::Playing if before != phase => {
                self.announce(room, ChatKind::Notice, Text::key("match-begun"));
                None
            }
            MatchPhase::Over(0) => {
                let next = self.next_map(room).ok()?;
                self.send_room(Requester::Timer(room), room, next).ok()
            }
            _ => None,
        }
    }

    /// Where observers are not allowed, only moderators and a world's owner stay as such. Before and after a match, all may.
    pub(super) fn turn_out_observers(&mut self, room: RoomId) {
        let Some(hall) = self.halls.get(&room).filter(|hall| !hall.allows_observers()) else {
            return;
        };
        let must_go = |&id: &MemberId| {
            let observes = self.members.get(&id).is_some_and(|member| match &hall.game {
                Some(game) => {
                    game.phase == MatchPhase::Playing && game.seat_of(&member.name).is_none()
                }
                None => member.place.observes,
            });
            observes && !self.owns_world(Requester::Menu(id), hall)
        };
        let reason = Text::key("room-no-observers").with("room", &hall.name);
        for id in Vec::from_iter(hall.members.iter().copied().filter(must_go)) {
            self.send_to_lobby(id, reason.clone());
        }
    }
}
