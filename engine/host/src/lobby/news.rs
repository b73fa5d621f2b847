//! Acting on what rooms report.

use std::time::Duration;

use loam_protocol::{ChatKind, MatchPhase, Privileges, RoomId, Text};

use super::{Lobby, MAIN_ROOM, MAIN_ROOM_NAME, hall::room_key, table::Match};
use crate::messages::ToRoom;
use crate::{
    HostError,
    destination::Destination,
    messages::{Requester, ToLobby, WorldSerial},
};

impl Lobby {
    pub(crate) fn hear_rooms(&mut self) {
        crate::monitor::enter("news");
        // Only what is there now, so that busy rooms cannot keep the lobby from its own work.
        for (room, news) in Vec::from_iter(self.news.try_iter().take(self.news.len())) {
            self.hear_room(room, news);
        }
    }

    fn hear_room(&mut self, room: RoomId, news: ToLobby) -> Option<()> {
        let hall = self.halls.get_mut(&room)?;
        match news {
            ToLobby::Entered(id) => self.greet_in_room(room, id)?,
            ToLobby::Disconnected(id, reason) => self.disconnect(id, &reason),
            ToLobby::Request(id, request) => {
                self.handle_request(id, request);
                self.halls.get(&room)?.handle.send(ToRoom::RequestHandled(id))
            }
            ToLobby::ScheduledCommand(id, arguments) => self.run_scheduled(room, id, &arguments),
            ToLobby::Answer(requester, answer) => self.answer(requester, answer),
            ToLobby::Notice(text) => self.announce(room, ChatKind::Notice, text),
            ToLobby::GameChat(kind, text) => hall.log.add(kind, text),
            ToLobby::Arrived {
                world_serial,
                destination,
                mode,
                is_arena,
                is_throwaway,
                reserved,
            } => {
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
                self.arrive(room, world_serial, destination, mode)?
            }
            ToLobby::Travelled { requester, steps, result } => {
                let took: Duration = steps.iter().map(|(_, took)| *took).sum();
                let done =
                    Text::key(if hall.is_arena { "travel-done-arena" } else { "travel-done" })
                        .with("world", &hall.destination.name)
                        .with("ms", took.as_millis());
                let is_stuck = matches!(hall.game, Some(Match { phase: MatchPhase::Over(0), .. }));
                (hall.traveller, hall.last_travel) = (None, steps);
                self.conclude_errand(requester, result.map(|()| done));
                if is_stuck {
                    _ = self.end_match(room);
                }
            }
            ToLobby::Preloaded(requester, result) => {
                self.conclude_errand(requester, result.map(|()| Text::key("preload-done")))
            }
            ToLobby::MatchOver(world_serial, result) => {
                hall.game.as_ref().filter(|game| {
                    world_serial == hall.world_serial && game.phase == MatchPhase::Playing
                })?;
                self.announce(room, ChatKind::Notice, result);
                self.end_match(room).ok()?
            }
            ToLobby::Replay(requester, file) => {
                _ = self.members.get_mut(&requester.member()?)?.replay.get_or_insert((file, 0))
            }
            ToLobby::Metrics(figures) => self.note_figures(room, *figures)?,
            ToLobby::Suspended(is_suspended) => hall.is_suspended = is_suspended,
            ToLobby::CloseFailed(requester, cause) => {
                hall.closer = None;
                self.conclude_errand(requester, Err(cause));
            }
            ToLobby::Closed(outcome) => self.forget_room(room, outcome)?,
        }
        Some(())
    }

    fn arrive(
        &mut self,
        room: RoomId,
        world_serial: WorldSerial,
        destination: Destination,
        mode: String,
    ) -> Option<()> {
        let (hall, lineup) = (self.halls.get_mut(&room)?, self.services.games.lineup(&mode));
        let kept = hall.game.take().filter(|game| Some(&game.lineup) == lineup.as_ref());
        let has_seats = kept.is_some();
        hall.game = kept.or_else(|| lineup.map(Match::new));
        hall.game.iter_mut().for_each(Match::reset);
        hall.players_max = destination.players_max.or(hall.players_max);
        (hall.world_serial, hall.destination, hall.mode, hall.next) =
            (world_serial, destination, Some(mode), None);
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
    fn conclude_errand(&mut self, requester: Requester, result: Result<Text, HostError>) {
        let answer = result.map(|done| vec![done]).map_err(|cause| {
            match self.demand(requester, Privileges::SERVER) {
                Ok(()) => vec![Text::plain(cause.to_string())],
                Err(_) => {
                    tracing::warn!("{cause}");
                    vec![Text::key("travel-no-cause")]
                }
            }
        });
        match answer {
            Ok(lines) if requester == Requester::Console => {
                self.answer_once_stored(requester, lines)
            }
            answer => self.answer(requester, answer),
        }
    }
}
