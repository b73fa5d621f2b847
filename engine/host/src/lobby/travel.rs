//! Sending rooms to their maps: the first, the one that is asked for, and the next of a rotation.

use std::{collections::VecDeque, sync::Arc, time::Duration};

use loam_protocol::{RoomId, Text};
use loam_store::Seed;

use super::{Lobby, MAIN_ROOM, MAIN_ROOM_NAME, maps::Options, records::KeptRoom};
use crate::{
    HostError, Settings,
    destination::{Destination, Purpose},
    messages::{Requester, ToRoom},
};

/// Maps in one room's rotation.
const ROTATION_MAX: usize = 64;

impl Lobby {
    pub(super) fn open_main_room(&mut self) -> Result<(), HostError> {
        let rotation = self.plan_rotation(&Arc::clone(&self.settings))?;
        let world = self.first_world.clone();
        let kept = self.records.rooms.get(MAIN_ROOM_NAME).cloned();
        let players_max =
            kept.as_ref().and_then(|it| Options::parse(&it.destination).ok()?.1.players_max);
        let first = Destination { name: world.name(), world, purpose: Purpose::First, players_max };
        self.open_room(Requester::Timer(MAIN_ROOM), MAIN_ROOM_NAME.to_owned(), first).rotation =
            rotation;
        if let Some(kept) = kept {
            self.apply_kept(MAIN_ROOM, kept);
        }
        Ok(())
    }

    /// The main room's.
    pub(super) fn plan_rotation(
        &mut self,
        settings: &Settings,
    ) -> Result<VecDeque<(String, Destination)>, HostError> {
        let plan = |typed: &String| match self.understand(Requester::Console, typed) {
            Ok(destination) => Ok((typed.clone(), destination)),
            Err(cause) => Err(HostError::Rotation(self.english.translate(&cause))),
        };
        settings.rooms.rotation.iter().map(plan).collect()
    }

    /// One that does not open is logged, and tried again at the next start.
    pub(super) fn open_kept_rooms(&mut self) {
        for kept in Vec::from_iter(
            self.records
                .rooms
                .iter()
                .filter(|(key, _)| *key != MAIN_ROOM_NAME)
                .map(|(_, it)| it.clone()),
        ) {
            let found = Options::parse(&kept.destination).and_then(|(world, options)| {
                // A world that has gone missing is not quietly made anew.
                let is_match = options
                    .mode
                    .as_ref()
                    .is_some_and(|it| self.services.games.lineup(it).is_some());
                self.resolve(Requester::Console, world, options, is_match)
            });
            match found {
                Ok(destination) => {
                    let id = RoomId(self.last_room.0 + 1);
                    self.open_room(Requester::Timer(id), kept.name.clone(), destination);
                    self.apply_kept(id, kept);
                }
                Err(cause) => tracing::error!(
                    "the room {} stays closed: {}",
                    kept.name,
                    self.english.translate(&cause)
                ),
            }
        }
    }

    fn apply_kept(&mut self, room: RoomId, kept: KeptRoom) {
        let (mut rotation, mut missing_maps) = (Vec::new(), Vec::new());
        for typed in kept.rotation {
            match self.understand(Requester::Console, &typed) {
                Ok(destination) => rotation.push((typed, destination)),
                Err(cause) => {
                    tracing::warn!(
                        "the room {} passes over a map: {}",
                        kept.name,
                        self.english.translate(&cause)
                    );
                    missing_maps.push(typed);
                }
            }
        }
        if let Some(hall) = self.halls.get_mut(&room) {
            (hall.password_hash, hall.observer_setting) =
                (kept.password_hash, kept.allows_observers);
            hall.rotation.extend(rotation);
            hall.missing_maps = missing_maps;
        }
    }

    /// The requester is answered when it is over.
    pub(super) fn travel(&mut self, requester: Requester, typed: &str) -> Result<(), Text> {
        let room = self.steered_room(requester)?;
        let destination = self.understand(requester, typed)?;
        self.send_room(requester, room, destination)
    }

    pub(super) fn preload(&mut self, requester: Requester, typed: &str) -> Result<(), Text> {
        let room = self.steered_room(requester)?;
        let destination = self.understand(requester, typed)?;
        self.hall(room)?.handle.send(ToRoom::Preload(requester, destination));
        self.console.is_on_errand |= requester == Requester::Console;
        Ok(())
    }

    pub(super) fn add_to_rotation(
        &mut self,
        requester: Requester,
        typed: String,
    ) -> Result<(), Text> {
        let room = self.steered_room(requester)?;
        if self.hall(room)?.rotation.len() >= ROTATION_MAX {
            return Err(Text::key("rotation-full").with("max", ROTATION_MAX));
        }
        let destination = self.understand(requester, &typed)?;
        self.hall_mut(room)?.rotation.push_back((typed, destination));
        self.keep_room(room);
        Ok(())
    }

    /// The requester's room, if they may choose its maps and it is free to go.
    pub(super) fn steered_room(&mut self, requester: Requester) -> Result<RoomId, Text> {
        let room = self.check_controls(requester, self.room_of(requester)?)?;
        self.afford_chore(requester)?;
        self.idle_hall(room).map(|hall| hall.id)
    }

    pub(super) fn send_room(
        &mut self,
        requester: Requester,
        room: RoomId,
        destination: Destination,
    ) -> Result<(), Text> {
        let hall = self.idle_hall(room)?;
        hall.traveller = Some(requester);
        hall.handle.send(ToRoom::Travel(requester, destination));
        Ok(())
    }

    /// The next of the rotation; with none, the same map afresh, or another arena.
    pub(super) fn next_map(&mut self, room: RoomId) -> Result<Destination, Text> {
        let hall = self.hall_mut(room)?;
        if let Some(next) = hall.next.take() {
            return Ok(next);
        } else if let Some((_, next)) = hall.rotation.front().cloned() {
            hall.rotation.rotate_left(1);
            return Ok(next);
        }
        let mut again = Destination { players_max: None, ..hall.destination.clone() };
        again.world.seed = hall.is_arena.then(Seed::random);
        Ok(again)
    }

    pub(super) fn rotate_if_due(&mut self, room: RoomId) -> Option<()> {
        let period = Duration::from_secs(u64::from(self.settings().rooms.rotation_minutes) * 60);
        let hall = self.halls.get_mut(&room)?;
        let is_timed = !period.is_zero() && !hall.rotation.is_empty() && hall.game.is_none();
        if hall.members.is_empty() || hall.traveller.is_some() {
            hall.arrived_at = self.now;
        } else if is_timed && self.now >= hall.arrived_at + period {
            hall.arrived_at = self.now;
            let next = self.next_map(room).ok()?;
            self.send_room(Requester::Timer(room), room, next).ok()?;
        }
        Some(())
    }
}
