//! Acting on what rooms report.

use std::time::Duration;

use loam_protocol::{ChatKind, MatchPhase, Privileges, RoomId, Text};

use super::{Lobby, MAIN_ROOM, MAIN_ROOM_NAME, hall::room_key, table::Match};
use crate::{
    HostError,
    room::{Asker, Destination, News, Stay},
};

impl Lobby {
    pub(crate) fn hear_rooms(&mut self) {
        crate::monitor::enter("news");
        // Only what is there now, so that busy rooms cannot keep the lobby from its own work.
        for (room, news) in Vec::from_iter(self.news.try_iter().take(self.news.len())) {
            self.hear_room(room, news);
        }
    }

    fn hear_room(&mut self, room: RoomId, news: News) -> Option<()> {
        let hall = self.halls.get_mut(&room)?;
        match news {
            News::Entered(id) => self.greet_in_room(room, id)?,
            News::Lost(id, reason) => self.disconnect(id, &reason),
            News::Request(id, request) => self.handle_request(id, request),
            News::Scheduled(line) => self.run_command(Asker::Timer(room), line),
            News::Answer(asker, answer) => self.answer(asker, answer),
            News::Notice(text) => self.announce(room, ChatKind::Notice, text),
            News::Told(kind, text) => hall.log.add(kind, text),
            News::Arrived { stay, destination, mode, is_arena, is_throwaway, reserved } => {
                // Leave to watch was for the world that it was given in.
                let is_elsewhere =
                    hall.mode.is_some() && hall.destination.world.dir != destination.world.dir;
                let was_throwaway = hall.mode.is_some() && hall.is_throwaway;
                if !is_throwaway && (is_elsewhere || was_throwaway) {
                    hall.observer_setting.take_if(|is_allowed| *is_allowed);
                }
                (hall.is_arena, hall.is_throwaway) = (is_arena, is_throwaway);
                if !is_throwaway && self.settings.owner.is_none() {
                    self.reserve_names(reserved);
                }
                self.arrive(room, stay, destination, mode)?
            }
            News::Travelled { asker, steps, result } => {
                let took: Duration = steps.iter().map(|(_, took)| *took).sum();
                let done =
                    Text::key(if hall.is_arena { "travel-done-arena" } else { "travel-done" })
                        .with("world", &hall.destination.name)
                        .with("ms", took.as_millis());
                let is_stuck = matches!(hall.game, Some(Match { phase: MatchPhase::Over(0), .. }));
                (hall.traveller, hall.last_travel) = (None, steps);
                self.conclude_errand(asker, result.map(|()| done));
                if is_stuck {
                    _ = self.end_match(room);
                }
            }
            News::Preloaded(asker, result) => {
                self.conclude_errand(asker, result.map(|()| Text::key("preload-done")))
            }
            News::MatchOver(stay, result) => {
                hall.game
                    .as_ref()
                    .filter(|game| stay == hall.stay && game.phase == MatchPhase::Playing)?;
                self.announce(room, ChatKind::Notice, result);
                self.end_match(room).ok()?
            }
            News::Replay(asker, file) => {
                _ = self.members.get_mut(&asker.member()?)?.replay.get_or_insert((file, 0))
            }
            News::Figures(figures) => self.note_figures(room, *figures)?,
            News::Suspended(is_suspended) => hall.is_suspended = is_suspended,
            News::StaysOpen(asker, cause) => {
                hall.closer = None;
                self.conclude_errand(asker, Err(cause));
            }
            News::Closed(outcome) => self.forget_room(room, outcome)?,
        }
        Some(())
    }

    fn arrive(
        &mut self,
        room: RoomId,
        stay: Stay,
        destination: Destination,
        mode: String,
    ) -> Option<()> {
        let (hall, lineup) = (self.halls.get_mut(&room)?, self.commons.games.lineup(&mode));
        let kept = hall.game.take().filter(|game| Some(&game.lineup) == lineup.as_ref());
        let has_seats = kept.is_some();
        hall.game = kept.or_else(|| lineup.map(Match::new));
        hall.game.iter_mut().for_each(Match::reset);
        hall.players_max = destination.players_max.or(hall.players_max);
        (hall.stay, hall.destination, hall.mode, hall.next) = (stay, destination, Some(mode), None);
        let mut places_left = hall.players_max.unwrap_or(u16::MAX);
        for id in &hall.members {
            let member = self.members.get_mut(id)?;
            member.place.cast = None;
            if let Some(game) = hall
                .game
                .as_mut()
                .filter(|_| !has_seats && !member.place.observes && places_left > 0)
            {
                game.seat_newcomer(&member.name);
                places_left -= 1;
            }
        }
        self.listing.is_stale = true;
        self.keep_room(room);
        if !std::mem::replace(&mut self.is_ready, true) {
            self.open_kept_rooms();
        }
        Some(())
    }

    fn forget_room(&mut self, room: RoomId, outcome: Result<(), HostError>) -> Option<()> {
        if room == MAIN_ROOM && !self.is_ready {
            self.failure = outcome.err();
            return self.halls.remove(&room).map(drop);
        }
        let hall = self.halls.get(&room)?;
        let key = match &outcome {
            Ok(()) => "room-closed",
            Err(HostError::Crashed) => "room-crashed",
            Err(_) => "room-failed",
        };
        let news = Text::key(key).with("room", &hall.name);
        hall.members.clone().into_iter().rev().for_each(|id| self.send_to_lobby(id, news.clone()));
        let hall = self.halls.remove(&room)?;
        self.listing.is_stale = true;
        self.call_off_console(room);
        self.forget_figures(room);
        match &outcome {
            Ok(()) => tracing::info!("the room {} has closed", hall.name),
            Err(cause) => {
                tracing::error!("the room {} has closed: {cause}", hall.name);
                self.tally.room_failures += 1;
                // One that never opened was a mistake of whoever asked for it, who is told.
                self.tally.failed_rooms.extend(
                    (hall.maker.is_none() && hall.mode.is_some()).then(|| hall.name.clone()),
                );
            }
        }
        // After a crash it opens again with the server.
        if outcome.is_ok() && hall.maker.is_none() && !hall.is_called(MAIN_ROOM_NAME) {
            self.records.rooms.remove(&room_key(&hall.name));
        }
        if let Some(console) = self.console.awaited_room(room) {
            self.answer(console, Err(vec![Text::key("command-called-off")]));
        }
        self.conclude_errand(hall.closer.or(hall.traveller)?, outcome.map(|()| news));
        Some(())
    }

    /// A cause may name the server's files, which is for operators alone.
    fn conclude_errand(&mut self, asker: Asker, result: Result<Text, HostError>) {
        let answer = result.map(|done| vec![done]).map_err(|cause| {
            match self.demand(asker, Privileges::SERVER) {
                Ok(()) => vec![Text::plain(cause.to_string())],
                Err(_) => {
                    tracing::warn!("{cause}");
                    vec![Text::key("travel-no-cause")]
                }
            }
        });
        match answer {
            Ok(lines) if asker == Asker::Console => self.answer_once_stored(asker, lines),
            answer => self.answer(asker, answer),
        }
    }
}
