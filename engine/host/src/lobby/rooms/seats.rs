//! The seats of one room, and how far its match has got.

use std::{collections::BTreeMap, time::Duration};

use loam_protocol::{Lineup, MatchPhase, Occupant, PlayerName, Seat, SeatChange, Text};
use loam_sim::Seating;

/// Before a match, a seat is kept this long for someone whose link was lost. In one, until it ends.
const KEPT_FOR: Duration = Duration::from_secs(120);
const COUNTDOWN: Duration = Duration::from_secs(3);
/// With no owner to start a match, those who are ready wait this long for the rest.
const READY_WAIT: Duration = Duration::from_secs(60);
/// How long a result is shown.
const INTERMISSION: Duration = Duration::from_secs(10);

/// What one tick has done to a match.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum MatchStep {
    Unchanged,
    Changed,
    Began,
    /// The result has been shown for long enough, and the room is to travel.
    Finished,
}

pub(crate) struct Match {
    lineup: Lineup,
    seats: Vec<Seat>,
    phase: MatchPhase,
    /// When a countdown runs out.
    due_at: Duration,
    /// Whether the owner has asked for the start, so nobody need be ready.
    is_forced: bool,
    /// Since when someone has been ready.
    ready_since: Option<Duration>,
    /// The computer players that the room has been told of.
    computers: Vec<Seating>,
    /// For each seat, the faction that it gets if it has chosen none.
    random_factions: Vec<u8>,
    /// By seat, since when its player has been away.
    away_since: BTreeMap<usize, Duration>,
}

impl Match {
    pub(super) fn new(lineup: Lineup) -> Self {
        let seat = |at: u8| Seat {
            occupant: Occupant::Nobody,
            team: at % lineup.teams.len().max(1) as u8,
            colour: at,
            faction: None,
            is_ready: false,
        };
        let (due_at, ready_since, is_forced, computers, random_factions, away_since) =
            Default::default();
        let seats = (0..lineup.seats).map(seat).collect();
        let mut game = Self {
            lineup,
            seats,
            phase: MatchPhase::Seating,
            due_at,
            ready_since,
            is_forced,
            computers,
            random_factions,
            away_since,
        };
        game.reset();
        game
    }

    /// Prepares for the next map. Everybody keeps their seat.
    pub(super) fn reset(&mut self) {
        (self.phase, self.is_forced, self.computers) = (MatchPhase::Seating, false, Vec::new());
        self.seats.iter_mut().for_each(|seat| seat.is_ready = false);
        let factions = self.lineup.factions.len().max(1) as u8;
        self.random_factions = self.seats.iter().map(|_| fastrand::u8(..factions)).collect();
    }

    pub(crate) fn lineup(&self) -> &Lineup {
        &self.lineup
    }

    pub(crate) fn seats(&self) -> &[Seat] {
        &self.seats
    }

    pub(crate) fn phase(&self) -> MatchPhase {
        self.phase
    }

    pub(crate) fn set_ready(&mut self, name: &PlayerName, is_ready: bool) -> Result<(), Text> {
        let at = self.seat_of(name).ok_or_else(|| Text::key("seat-none"))?;
        self.check_before_play()?;
        self.seats[at].is_ready = is_ready;
        Ok(())
    }

    /// Starts the countdown without waiting for everyone to be ready.
    pub(crate) fn force_start(&mut self) -> Result<(), Text> {
        self.check_before_play()?;
        if !self.has_opponents() {
            return Err(Text::key("seat-no-opponents"));
        }
        self.is_forced = true;
        Ok(())
    }

    pub(crate) fn check_before_play(&self) -> Result<(), Text> {
        if self.phase.is_before_play() { Ok(()) } else { Err(Text::key("seat-too-late")) }
    }

    /// Begins to show the result.
    pub(super) fn end(&mut self, now: Duration) {
        (self.phase, self.due_at) =
            (MatchPhase::Over(INTERMISSION.as_secs() as u8), now + INTERMISSION);
    }

    pub(super) fn advance(&mut self, now: Duration, has_owner: bool) -> MatchStep {
        let has_freed_seat = self.free_lapsed_seat(now);
        // Where no owner could add computer players, the server does.
        let may_start = self.has_opponents() || !has_owner;
        let is_overdue = self.waited(now) >= READY_WAIT && !has_owner;
        let is_set = may_start && (self.is_forced || is_overdue || self.is_everyone_ready());
        let left_s = self.due_at.saturating_sub(now).as_secs_f32().ceil() as u8;
        let before = self.phase;
        self.phase = match before {
            MatchPhase::Seating | MatchPhase::Starting(_) if !is_set => {
                self.is_forced = false;
                MatchPhase::Seating
            }
            MatchPhase::Seating => {
                self.due_at = now + COUNTDOWN;
                MatchPhase::Starting(COUNTDOWN.as_secs() as u8)
            }
            MatchPhase::Starting(_) if left_s > 0 => MatchPhase::Starting(left_s),
            MatchPhase::Starting(_) => {
                if !self.has_opponents() {
                    self.fill_with_computers();
                }
                MatchPhase::Playing
            }
            MatchPhase::Playing => MatchPhase::Playing,
            MatchPhase::Over(_) => MatchPhase::Over(left_s),
        };
        match self.phase {
            MatchPhase::Playing if before != MatchPhase::Playing => MatchStep::Began,
            MatchPhase::Over(0) => MatchStep::Finished,
            phase if phase != before || has_freed_seat => MatchStep::Changed,
            _ => MatchStep::Unchanged,
        }
    }

    /// The computer players, if they have changed since the last call.
    pub(super) fn take_changed_computers(&mut self) -> Option<Vec<Seating>> {
        let seatings = (0..self.seats.len()).filter_map(|at| self.seating(at));
        let computers = Vec::from_iter(seatings.filter(|seating| seating.is_computer));
        if computers == self.computers {
            return None;
        }
        self.computers.clone_from(&computers);
        Some(computers)
    }

    pub(crate) fn seat_of(&self, name: &PlayerName) -> Option<usize> {
        self.seats.iter().position(|seat| seat.occupant.name() == Some(name))
    }

    /// Where a newcomer would sit: in the team with the fewest people, and in a computer's place
    /// only if no other is free.
    pub(super) fn open_seat(&self) -> Option<usize> {
        let people = |team| {
            self.seats.iter().filter(|it| it.team == team && it.occupant.name().is_some()).count()
        };
        let open = self.seats.iter().enumerate().filter(|(_, seat)| seat.occupant.name().is_none());
        open.min_by_key(|(_, seat)| (seat.occupant == Occupant::Computer, people(seat.team)))
            .map(|(at, _)| at)
    }

    pub(super) fn seat_newcomer(&mut self, name: &PlayerName) {
        if let Some(at) = self.seat_of(name).or_else(|| self.open_seat()) {
            self.put(at, Occupant::Player(name.clone()));
        }
    }

    pub(crate) fn vacate(&mut self, name: &PlayerName) {
        if let Some(at) = self.seat_of(name) {
            self.put(at, Occupant::Nobody);
        }
    }

    pub(super) fn keep_seat(&mut self, name: &PlayerName, now: Duration) {
        if let Some(at) = self.seat_of(name) {
            self.put(at, Occupant::Away(name.clone()));
            self.away_since.insert(at, now);
        }
    }

    /// Frees one seat that has been kept for long enough, and returns whether there was one.
    fn free_lapsed_seat(&mut self, now: Duration) -> bool {
        let is_lapsed = |since: Duration| self.phase.is_before_play() && now > since + KEPT_FOR;
        let Some((&at, _)) = self.away_since.iter().find(|&(_, &since)| is_lapsed(since)) else {
            return false;
        };
        self.put(at, Occupant::Nobody);
        true
    }

    pub(crate) fn put(&mut self, at: usize, occupant: Occupant) {
        (self.seats[at].occupant, self.seats[at].is_ready) = (occupant, false);
        self.away_since.remove(&at);
    }

    pub(crate) fn fill_with_computers(&mut self) {
        for seat in self.seats.iter_mut().filter(|seat| seat.occupant == Occupant::Nobody) {
            seat.occupant = Occupant::Computer;
        }
    }

    fn has_opponents(&self) -> bool {
        let mut teams =
            self.seats.iter().filter(|it| it.occupant != Occupant::Nobody).map(|it| it.team);
        teams
            .next()
            .is_some_and(|first| self.lineup.teams.len() < 2 || teams.any(|team| team != first))
    }

    /// For how long those who are ready have been waiting.
    fn waited(&mut self, now: Duration) -> Duration {
        let is_anyone_ready =
            self.phase.is_before_play() && self.seats.iter().any(|seat| seat.is_ready);
        self.ready_since = is_anyone_ready.then(|| self.ready_since.unwrap_or(now));
        now.saturating_sub(self.ready_since.unwrap_or(now))
    }

    fn is_everyone_ready(&self) -> bool {
        let mut people =
            self.seats.iter().filter(|it| matches!(it.occupant, Occupant::Player(_))).peekable();
        people.peek().is_some() && people.all(|seat| seat.is_ready)
    }

    /// `None` before the match, when everybody only looks around.
    pub(super) fn seating(&self, at: usize) -> Option<Seating> {
        let seat = self.seats.get(at).filter(|_| !self.phase.is_before_play())?;
        Some(Seating {
            seat: at as u8,
            team: seat.team,
            colour: seat.colour,
            faction: seat.faction.unwrap_or(self.random_factions[at]),
            is_computer: seat.occupant == Occupant::Computer,
        })
    }

    /// Changes a seat's team, colour or faction.
    pub(crate) fn choose(&mut self, at: usize, choice: &SeatChange) -> Result<(), Text> {
        let has = |index: u8, count: usize| usize::from(index) < count;
        self.check_before_play()?;
        match *choice {
            SeatChange::Team(team) if has(team, self.lineup.teams.len()) => {
                self.seats[at].team = team
            }
            SeatChange::Colour(colour) if has(colour, self.lineup.colours.len()) => {
                let holder = self.seats.iter().position(|seat| seat.colour == colour).unwrap_or(at);
                self.seats[holder].colour = self.seats[at].colour;
                self.seats[at].colour = colour;
            }
            SeatChange::Faction(it) if it.is_none_or(|it| has(it, self.lineup.factions.len())) => {
                self.seats[at].faction = it
            }
            _ => return Err(Text::key("seat-bad-choice")),
        }
        Ok(())
    }
}
